// The edits for a removed name that are made from the syntax tree.

#include "RemovedUses.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Source/Calls.h"
#include "cudalint/Source/Variables.h"

namespace cudalint {

using namespace syntax;
using RowKind = RemovedApi::Kind;
using Edits = std::optional<std::vector<Edit>>;

/// The text of the tokens, if both ends are typed in one place.
static Span typedSpan(const Code &In, Range Part) {
  const Token &First = In.tokens()[Part.Begin],
              &Last = In.tokens()[Part.End - 1];
  Span Begin = In.spelling(Part.Begin), End = In.spelling(Part.End - 1);
  if (Part.empty() || !Begin || Begin.File != End.File ||
      Begin.Begin > End.Begin ||
      In.source().isFromMacro(First) != In.source().isFromMacro(Last) ||
      In.source().isInMacroDefinition(First) !=
          In.source().isInMacroDefinition(Last))
    return {};
  Span Whole{Begin.File, Begin.Begin, End.End};
  return Whole.text().contains('#') ? Span() : Whole;
}

/// With its lines, if nothing but a comment is on them.
static Span withLines(Span Typed) {
  const SourceFile &File = *Typed.File;
  unsigned First = Typed.line(), Last = Typed.atEnd().line();
  StringRef After = File.contents().substr(Typed.End).split('\n').first.trim();
  if (File.columnOf(Typed.Begin) > File.indentAt(Typed.Begin).size() + 1 ||
      !(After.empty() || After.starts_with("//")) || Last == File.lineCount())
    return Typed;
  return {&File, std::max(File.lineStart(First), File.textStart()),
          File.lineStart(Last + 1)};
}

/// `facts.clockRate` as `deviceAttribute(facts, cudaDevAttrClockRate)`.
static Edits askForAttribute(const Code &In, const Name &Field,
                             StringRef Attribute) {
  const auto *Access = as<Member>(Field.Parent);
  const auto *Assignment = as<Binary>(Access->Parent);
  const auto *Operation = as<Unary>(Access->Parent);
  uint32_t Operator = Access->Object->Tokens.End;
  Span Whole = typedSpan(In, {Access->Object->Tokens.Begin, Field.At + 1});
  Span Tail = typedSpan(In, {Operator, Field.At + 1});
  if (!Whole || !Tail || isInDeviceCode(Field) ||
      (Assignment && Assignment->IsAssignment && Assignment->Left == Access) ||
      (Operation && isOneOf(Operation->Operator, {"&", "++", "--"})))
    return std::nullopt;
  return {{{Whole.atBegin(),
            Access->IsArrow ? "deviceAttribute(*" : "deviceAttribute("},
           {Tail, (", " + Attribute + ")").str()}}};
}

static Edits dropBase(Code &In, const Name &Named) {
  const auto *Derived = enclosing<Class>(Named);
  if (!Derived || !Derived->Members || !Named.Arguments)
    return std::nullopt;
  const auto *Base = llvm::find_if(Derived->Bases, [&](const TypeId *Each) {
    return Each->Type.Named == &Named;
  });
  // A constructor or a `using` may name the base.
  if (Base == Derived->Bases.end() ||
      In.tokens().mentions(Named.Spelling, Derived->Body))
    return std::nullopt;
  Range Dropped = (*Base)->Tokens;
  while (Dropped.Begin && !In.tokens()[Dropped.Begin].isAny({":", ","}))
    --Dropped.Begin;
  // The colon stays for the other bases.
  bool KeepsColon = Base == Derived->Bases.begin() && Derived->Bases.size() > 1;
  Dropped = {Dropped.Begin + KeepsColon, Dropped.End + KeepsColon};
  Span Typed = typedSpan(In, Dropped),
       Brace = In.spelling(Derived->Body.Begin - 1);
  if (!Typed || In.source().isFromMacro(In.tokens()[Named.At]))
    return std::nullopt;
  Typed.Begin = In.spelling(Dropped.Begin - 1).End;
  std::string Typedefs;
  auto Keep = [&](StringRef Alias, size_t Argument) {
    if (In.tokens().mentions(Alias) &&
        Derived->Members->named(In.tokens().numberOf(Alias)).empty() &&
        (*Named.Arguments)[Argument])
      Typedefs += llvm::formatv(
          "{0}{1}  typedef {2} {3};", Brace.File->newline(),
          Brace.File->indentAt(In.spelling(Derived->At).Begin),
          In.spellingBeside(Named.At, *(*Named.Arguments)[Argument]).text(),
          Alias);
  };
  Keep(Named.Arguments->size() == 2 ? "argument_type" : "first_argument_type",
       0);
  if (Named.Arguments->size() > 2)
    Keep("second_argument_type", 1);
  Keep("result_type", Named.Arguments->size() - 1);
  if (Typedefs.empty())
    return {{{Typed, ""}}};
  bool IsPrivate = In.tokens()[Derived->Tokens.Begin].is("class");
  return {{{Typed, ""},
           {Brace.atEnd(),
            IsPrivate ? " public:" + Typedefs + " private:" : Typedefs}}};
}

/// The variables whose own type is written as \p Named.
static SmallVector<const Variable *, 1> variablesOfType(const Name &Named) {
  SmallVector<const Decl *, 1> Candidates;
  if (const auto *Around = enclosing<Variable>(Named))
    Candidates.push_back(Around);
  else if (const auto *Statement = enclosing<Declaration>(Named))
    llvm::append_range(Candidates, Statement->Declared);
  SmallVector<const Variable *, 1> Found;
  for (const Decl *Each : Candidates)
    if (const auto *Object = as<Variable>(Each);
        Object && Object->Type.Named == &Named)
      Found.push_back(Object);
  return Found;
}

/// The host's `table.filterMode` as `textureModes(table)->filterMode`.
static bool redirectModes(const Code &In, const Variable &Texture,
                          std::vector<Edit> &Into) {
  for (const Name *Mention : mentionsOf(Texture, In.frame())) {
    const auto *Access = as<Member>(Mention->Parent);
    if (!Access || Access->Object != Mention)
      continue;
    Span Object = typedSpan(In, Mention->Tokens),
         Dot = In.spelling(Mention->Tokens.End);
    if (!Object ||
        !typedSpan(In, {Mention->Tokens.Begin, Mention->Tokens.End + 1}) ||
        Access->IsArrow ||
        !isOneOf(Access->Field->Spelling, {"normalized", "sRGB", "filterMode",
                                           "addressMode", "channelDesc"}))
      return false;
    Into.push_back({{Object.File, Object.Begin, Dot.End},
                    ("textureModes(" + Object.text() + ")->").str()});
  }
  return true;
}

/// Puts the references of the type that is written as \p Named in constant
/// memory. \p NewName takes the place of that name, unless it is an alias's.
static bool declareObjects(const Code &In, const Name &Named, StringRef NewName,
                           std::vector<Edit> &Into) {
  SmallVector<const Variable *, 1> Objects = variablesOfType(Named);
  Span Typed = typedSpan(In, {Named.Tokens.Begin, Named.At + 1});
  if (Objects.empty() || !Typed)
    return false;
  StringRef Specifiers = Objects.front()->Use != Variable::Role::Global ? ""
                         : Objects.front()->has(Static)
                             ? "__constant__ "
                             : "static __constant__ ";
  Into.push_back(
      {Typed, (Specifiers + (NewName.empty() ? Typed.text() : NewName)).str()});
  return llvm::all_of(Objects, [&](const Variable *Each) {
    return !Each->Initializer && !Each->has(Extern) &&
           Each->Use != Variable::Role::Field && redirectModes(In, *Each, Into);
  });
}

/// A reference becomes an object under the same name.
static Edits replaceReference(const Code &In, const Name &Named,
                              const RemovedUse &Use) {
  std::vector<Edit> Made;
  const auto *Statement = enclosing<Declaration>(Named);
  const auto *Other = Statement && Statement->Declared.size() == 1
                          ? as<Alias>(Statement->Declared.front())
                          : nullptr;
  if (!Other || Other->Type.Named != &Named)
    return declareObjects(In, Named, Use.row().Replacement, Made)
               ? Edits(Made)
               : std::nullopt;
  Made.push_back({Use.Where, Use.row().Replacement.str()});
  for (const Name *Each : In.tree().namesOf(Other->Spelling))
    if (Each->Meant == Other && !Each->isDeclared() &&
        !variablesOfType(*Each).empty() && !declareObjects(In, *Each, "", Made))
      return std::nullopt;
  return Made;
}

/// The shim has the calls that bind a reference, so they need no edit.
static void shareFixOfReference(const Code &In, const Invocation &Call,
                                RemovedUse &Use) {
  for (const Node *Argument : Call.Arguments->Children.take_front(2)) {
    const auto *Address = as<Unary>(Argument);
    const auto *Named = as<Name>(
        Address && Address->Operator == "&" ? Address->Operand : Argument);
    const auto *Object = Named ? as<Variable>(Named->Meant) : nullptr;
    const Name *Kind = Object ? Object->Type.Named : nullptr;
    if (const auto *Other = Kind ? as<Alias>(Kind->Meant) : nullptr)
      Kind = Other->Type.Named;
    if (!Kind || !isOneOf(Kind->Spelling, {"texture", "surface"}))
      continue;
    Use.MendedWith = In.spelling(Kind->At);
    if (Address)
      Use.Wants.push_back("&" + Use.Name);
  }
}

/// Drops a variable that is only passed to calls which lose that argument.
static Edits dropState(const Code &In, const Name &Named) {
  SmallVector<const Variable *, 1> Objects = variablesOfType(Named);
  const auto *Statement = enclosing<Declaration>(Named);
  if (Objects.size() != 1 || !Statement || Statement->Declared.size() != 1 ||
      Statement->Declared.front() != Objects.front())
    return std::nullopt;
  for (const Name *Mention : mentionsOf(*Objects.front(), In.frame())) {
    const auto *Call =
        Mention->Parent ? as<Invocation>(Mention->Parent->Parent) : nullptr;
    if (!Mention->isDeclared() &&
        (!Call || (*Call->Arguments)[0] != Mention ||
         llvm::none_of(removedApisNamed(Call->foreignName()), [](unsigned Row) {
           return removedApis()[Row].DroppedArgument == 1;
         })))
      return std::nullopt;
  }
  Span Typed = typedSpan(In, Statement->Tokens);
  return Typed ? Edits({{withLines(Typed), ""}}) : std::nullopt;
}

static Edits rename(const Code &In, const Name &Named, const RemovedUse &Use) {
  const RemovedApi &Row = Use.row();
  std::vector<Edit> Made;
  const auto *Access =
      Row.Type == RowKind::Method ? as<Member>(Named.Parent) : nullptr;
  Span Typed = typedSpan(In, {Access             ? Access->Object->Tokens.Begin
                              : Named.isMember() ? Named.At
                                                 : Named.Tokens.Begin,
                              Named.At + 1});
  if (!Typed || Use.Arguments.size() < Row.DroppedArgument)
    return std::nullopt;
  // A using-declaration cannot name a template's instance.
  if (In.tokens()[Named.Tokens.Begin - 1].is("using") &&
      Row.Replacement.ends_with(">"))
    return {{{Typed, (Named.Spelling + " = " + Row.Replacement).str()}}};
  // A wrapper that has the new name would call itself.
  if (const Routine *Around = enclosingFunction(Named);
      Around && Around->Spelling == Row.Replacement && !Named.isMember() &&
      !Typed.text().starts_with("::"))
    return Around->Owner->path().empty()
               ? std::nullopt
               : Edits({{Typed, "::" + Row.Replacement.str()}});
  if (!Row.Replacement.starts_with("::") && Typed.text().starts_with("::"))
    Typed.Begin += 2;
  if (!Row.Replacement.empty())
    Made.push_back({Typed, Row.Replacement.str()});
  if (size_t Number = Row.DroppedArgument) {
    Span Dropped = Use.Arguments[Number - 1];
    if (Number < Use.Arguments.size())
      Dropped.End = Use.Arguments[Number].Begin;
    else if (Number > 1)
      Dropped.Begin = Use.Arguments[Number - 2].End;
    Made.push_back({Dropped, ""});
  }
  return Made.empty() && Row.Shim.empty() ? std::nullopt : Edits(Made);
}

void prepareFix(Code &In, const Name &Named, ShimPlaces &Places,
                RemovedUse &Use) {
  const RemovedApi &Row = Use.row();
  if (Row.Type == RowKind::Signature)
    Use.Statement = linesOfStatement(In, Named);
  if (Row.Type == RowKind::Signature || Row.isWarpOperation())
    return;
  if (Row.Type == RowKind::Field && !Row.Shim.empty())
    Use.Edits = askForAttribute(In, Named, Row.Replacement);
  else if (Row.Type == RowKind::Base)
    Use.Edits = dropBase(In, Named);
  else if (Row.Type == RowKind::Template)
    Use.Edits = replaceReference(In, Named, Use);
  else if (Row.Type == RowKind::State)
    Use.Edits = dropState(In, Named);
  else
    Use.Edits = rename(In, Named, Use);
  if (const Invocation *Call = invocationOf(Named);
      Call && isOneOf(Use.Name, {"cudaBindTexture", "cudaBindTexture2D",
                                 "cudaBindTextureToArray", "cudaUnbindTexture",
                                 "cudaBindSurfaceToArray"}))
    shareFixOfReference(In, *Call, Use);
  if (!Use.Edits || Row.Shim.empty())
    return;
  Use.ShimAt = Places.before(Named.At, Row.Shim);
  // Only the shim for fields is C too.
  if (!Use.ShimAt ||
      (In.flags().Lang == Language::C && Row.Type != RowKind::Field))
    Use.Edits.reset();
}

/// Whether the unit uses one of the samples' helpers that the shim lacks.
static bool needsOtherHelpers(const Code &In) {
  return llvm::any_of(In.tokens().words(), [&](StringRef Word) {
    bool IsHelper =
        (Word.starts_with("sdk") && !Word.contains("Timer")) ||
        containsAny(Word, {"CmdLine", "_ConvertSMVer", "gpuGetMaxGflops",
                           "gpuDeviceInit", "_cudaGetErrorEnum"}) ||
        isOneOf(Word, {"checkCudaCapabilities", "printLastCudaError",
                       "findIntegratedGPU", "compareData", "EXIT_WAIVED",
                       "DEVICE_RESET", "MAX", "MIN", "ftoi", "STRCASECMP"});
    return IsHelper && In.tree().declared(Word).empty();
  });
}

void prepareFix(Code &In, const ForeignInclude &Include, RemovedUse &Use) {
  const RemovedApi &Row = Use.row();
  const SourceFile &File = *Include.Where.File;
  unsigned Line = Include.Where.line();
  Span Directive =
      withLines({&File, std::max(File.lineStart(Line), File.textStart()),
                 Include.Where.End + 1});
  if (!Row.Shim.empty() && In.flags().Lang != Language::C &&
      !needsOtherHelpers(In)) {
    Use.Edits.emplace();
    Use.ShimAt = Directive;
  }
  if (Row.Replacement.empty())
    return;
  bool IsRepeated =
      llvm::any_of(In.directives().Includes, [&](const ForeignInclude &Other) {
        return &Other < &Include && Other.Where.File == &File &&
               Other.Enclosing == Include.Enclosing &&
               Other.Where.text() == Row.Replacement;
      });
  Use.Edits = {IsRepeated ? Edit{Directive, ""}
                          : Edit{Include.Where, Row.Replacement.str()}};
}

} // namespace cudalint
