// Assigning variables and expanding references to them.

#include "Evaluator.h"
#include "Functions.h"
#include "cudalint/Core/Strings.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudalint::make {

using Operator = Statement::Operator;
using Origin = Variable::Origin;

bool namesToolkitVersion(StringRef Name) {
  return containsAnyInsensitive(Name, {"cuda", "nvcc"}) &&
         (containsAnyInsensitive(Name,
                                 {"version", "major", "minor", "release"}) ||
          Name.ends_with_insensitive("ver")) &&
         !containsAnyInsensitive(
             Name, {"arch", "compute", "sm_", "gpu", "driver", "flag"});
}

void Evaluator::define(StringRef Name, Text Value, Origin From) {
  Globals[Name] =
      std::make_shared<Variable>(Variable{{{nullptr, std::move(Value)}}, From});
}

void Evaluator::assign(const Statement &Line) {
  Text Expanded = expand(Line.Left);
  StringRef Name = Expanded.str().trim();
  if (Line.IsExported)
    Exports[Name] = true;
  std::shared_ptr<Variable> Global = Globals.lookup(Name);
  if (Global && Global->From >= Origin::CommandLine && !Line.IsOverride &&
      (!Line.Targets || Global->From == Origin::CommandLine))
    return;
  if (!Line.Targets)
    return assignIn(Globals, Name, Line);

  for (Text &Target : fileNames(expand(*Line.Targets))) {
    if (!Shared.spend(8))
      return;
    VariableTable &Table = Target.str().contains('%')
                               ? PatternVariables[Target.str().str()]
                               : TargetVariables[Target.str()];
    Job Owner{std::move(Target)};
    Owner.Scopes.push_back(&Table);
    llvm::SaveAndRestore<const Job *> Within(Current, &Owner);
    assignIn(Table, Name, Line);
  }
}

Variable::Part Evaluator::partFor(const Statement &Line, bool IsDeferred) {
  if (Line.Assigns == Operator::Shell)
    return {nullptr, shellOutput(expand(Line.Right), Line.Where)};
  return IsDeferred ? Variable::Part{&Line.Right}
                    : Variable::Part{nullptr, expand(Line.Right)};
}

void Evaluator::assignIn(VariableTable &Table, StringRef Name,
                         const Statement &Line) {
  if (Line.Assigns == Operator::Default && isDefined(Name))
    return;
  bool Appends = Line.Assigns == Operator::Append;
  bool IsGlobal = &Table == &Globals;
  bool IsRecursive = Line.Assigns != Operator::Simple;
  if (auto Old = Table.find(Name); Appends && Old != Table.end())
    IsRecursive = Old->second->IsRecursive;
  Variable::Part Added = partFor(Line, IsRecursive);
  Added.IsDefault = Line.Assigns == Operator::Default || isDefaultFor(Name);

  std::shared_ptr<Variable> &Slot = Table[Name];
  if (!Appends || !Slot) {
    Slot = std::make_shared<Variable>();
    Slot->IsRecursive = IsRecursive;
    Slot->Extends = Appends && !IsGlobal;
    if (Appends && IsGlobal && MissesMakefile)
      Slot->Parts.push_back({nullptr, Text::unknown(Line.Where)});
  } else if (Slot.use_count() > 1) {
    Slot = std::make_shared<Variable>(*Slot);
    Slot->IsBeingExpanded = false;
  }
  Slot->From = Line.IsOverride ? Origin::Override : Assigning;
  Slot->IsPrivate |= Line.IsPrivate;
  bool IsTyped = Line.Right.isLiteral() && Line.Assigns != Operator::Shell &&
                 Locals.empty();
  Slot->IsSetting = !Appends && (Added.IsDefault || IsTyped);
  Slot->SetWithin = Added.IsDefault || Open.empty() ? 0 : Open.back().Id;
  Slot->Parts.push_back(std::move(Added));
}

Evaluator::Lookup Evaluator::find(StringRef Name, size_t Below) const {
  size_t Scope = Current ? std::min(Below, Current->Scopes.size()) : 0;
  while (Scope--) {
    std::shared_ptr<Variable> Found = Current->Scopes[Scope]->lookup(Name);
    if (Found && (!Found->IsPrivate || Scope >= Current->InheritedScopes))
      return {std::move(Found), Scope};
  }
  std::shared_ptr<Variable> Found = Globals.lookup(Name);
  return {Found && Found->IsPrivate && Current ? nullptr : Found};
}

const Text *Evaluator::findLocal(StringRef Name) const {
  bool IsArgument = !Name.empty() && llvm::all_of(Name, llvm::isDigit);
  for (const Local &Each : llvm::reverse(Locals)) {
    if (Each.Name == Name)
      return &Each.Value;
    // A call hides the arguments of the calls around it.
    if (IsArgument && Each.Name == "0")
      break;
  }
  return nullptr;
}

static Text joinUnique(ArrayRef<Text> Words) {
  llvm::StringSet<> Seen;
  return mapWords(Text::join(Words, " "), [&](const Text &Word) {
    return Seen.insert(Word.str()).second || !Word.isKnown() ? Word : Text();
  });
}

std::optional<Text> Evaluator::automaticValue(StringRef Name) const {
  if (Name.empty() || !StringRef("@<^+?|*%").contains(Name.front()))
    return std::nullopt;
  if (!Current)
    return Text();
  if (Name.substr(1) == "F")
    return mapWords(*automaticValue(Name.take_front()), fileNameOf);
  if (Name.substr(1) == "D")
    return mapWords(*automaticValue(Name.take_front()), [](const Text &Path) {
      Text Folder = directoryOf(Path);
      return Folder.slice(0, Folder.size() - 1);
    });
  ArrayRef<Text> Needed = Current->Prerequisites;
  switch (Name.size() == 1 ? Name.front() : '%') {
  case '@':
    return Current->Name;
  case '*':
    return Current->Stem;
  case '<':
    return Text::join(Needed.take_front(), " ");
  case '+':
    return Text::join(Needed, " ");
  case '|':
    return joinUnique(Current->OrderOnly);
  case '%':
    return Text();
  default:
    return joinUnique(Needed);
  }
}

/// Most values have one part, which need not be copied.
static void append(Text &Whole, Text Part) {
  if (Whole.empty())
    Whole = std::move(Part);
  else
    Whole += Part;
}

Text Evaluator::expand(const Expr &Source) {
  Text Result;
  for (const Node &Each : Source.Nodes) {
    if (Each.Type == Node::Kind::Literal) {
      Result += Each.Literal;
      continue;
    }
    append(Result, expandNode(Each));
    if (Result.size() > MaxValueSize) {
      Shared.Run.addGap(Each.Where, "this expands to too much text");
      Shared.IsUnwinding = Shared.Depth > 0;
      return Text::unknown(Each.Where);
    }
  }
  Shared.spend(Result.size() / 32 + Result.pieces().size() / 4);
  return Result;
}

Text Evaluator::expandNode(const Node &Source) {
  Nesting Level(Shared, Source.Where);
  if (Source.Type == Node::Kind::Invalid)
    Shared.Run.addGap(
        Source.Where,
        "this reference is not closed, lacks arguments, or nests too deeply");
  if (!Level || Source.Type == Node::Kind::Invalid)
    return Text::unknown(Source.Where);
  if (Source.Type == Node::Kind::Variable)
    return expandReference(Source);
  SmallVector<Text, 3> Arguments;
  if (Source.Callee->ExpandsArguments)
    for (const Expr &Argument : Source.Arguments)
      Arguments.push_back(expand(Argument));
  return Source.Callee->Run({*this, Source, Arguments});
}

Text Evaluator::expandReference(const Node &Source) {
  const Expr &Typed = Source.Arguments.front();
  if (Typed.isLiteral() && !Typed.Raw.str().contains(':'))
    return valueOf(Typed.Raw.str(), Source.Where);
  Text Body = expand(Typed);
  auto [Name, Substitution] = Body.str().split(':');
  if (!Substitution.contains('=')) {
    // Whoever may choose the GPU, as in `$(FLAGS_$(GPU))`, chooses the value.
    Text Value = valueOf(Body.str(), Source.Where);
    if (Body.has(Text::Overridable) &&
        (llvm::any_of(Body.str(), llvm::isDigit) ||
         containsAnyInsensitive(Typed.Raw.str().split('$').second,
                                {"gpu", "arch", "card", "device"})))
      Value.mark(Text::Overridable);
    return Value;
  }
  auto [From, To] = Substitution.split('=');
  Text Stem(From.contains('%') ? "" : "%");
  return substitutePattern(Stem + Body.slice(From), Stem + Body.slice(To),
                           valueOf(Name, Source.Where));
}

Text Evaluator::undefinedValue(StringRef Name, Span Where) {
  if (std::optional<Text> Made =
          Shared.Maker ? Shared.Maker->valueOf(Name, Where) : std::nullopt)
    return Made->str().contains('$') ? expand(parseExpr(*Made)) : *Made;
  if (namesToolkitVersion(Name))
    return Text::unknown(Where, Text::AboutToolkit);
  if (isOneOf(Name, {"HOME", "USER", "PATH"}))
    return Text::unknown(Where, Text::Unrelated);
  // Without its program a command would be taken for one that ignores errors.
  bool IsProgram = Current && !InTest &&
                   (Name.ends_with("CC") || Name.ends_with("CXX") ||
                    Name.ends_with("COMPILER") || Name.ends_with("LINKER"));
  bool IsArgument = llvm::all_of(Name, llvm::isDigit);
  if (IsProgram || Name.contains(Text::UnknownChar) ||
      (!IsArgument && Name != "VPATH" &&
       (MissesMakefile || std::ranges::binary_search(Shared.Exported, Name))))
    return Text::unknown(Where);
  return {};
}

Text Evaluator::valueOf(StringRef Name, Span Where) {
  if (const Text *Value = findLocal(Name))
    return *Value;
  if (std::optional<Text> Value = automaticValue(Name))
    return *Value;
  Lookup Entry = find(Name);
  if (!Entry.Found)
    return undefinedValue(Name, Where);
  if (Entry.Found->IsBeingExpanded) {
    Shared.Run.addGap(Where, "'" + Name + "' refers to itself");
    return Text::unknown(Where);
  }
  llvm::SaveAndRestore Busy(Entry.Found->IsBeingExpanded, true);
  Text Value = expandVariable(Name, Entry, Where);
  // Nobody typed the value of a `-D` in a file, so findings go to its use.
  if (Entry.Found->From == Origin::CommandLine && !Value.origin() &&
      Shared.Run.options().Variables.contains(Name))
    return Text::derived(Value.str(), Where, Value.traits());
  return Value;
}

Text Evaluator::expandVariable(StringRef Name, const Lookup &Entry,
                               Span Where) {
  Text Result;
  if (Entry.Found->Extends) {
    Lookup Outer = find(Name, Entry.Scope);
    Result = Outer.Found ? expandVariable(Name, Outer, Where)
                         : undefinedValue(Name, Where);
  }
  for (const Variable::Part &Each : Entry.Found->Parts) {
    Text Value = Each.Deferred ? expand(*Each.Deferred) : Each.Value;
    if (Each.IsDefault)
      Value.mark(Text::Overridable);
    if (!Result.empty() && !Value.empty())
      Result += " ";
    append(Result, std::move(Value));
    if (Result.size() > MaxValueSize)
      break;
  }
  return Result;
}

Text Evaluator::withLocals(std::vector<Local> Bound,
                           function_ref<Text()> Body) {
  size_t Outer = Locals.size();
  std::ranges::move(Bound, std::back_inserter(Locals));
  Text Result = Body();
  Locals.resize(Outer);
  return Result;
}

Text Evaluator::call(ArrayRef<Text> Arguments, Span Where) {
  StringRef Name = Arguments.front().str().trim();
  Lookup Entry = find(Name);
  if (!Entry.Found)
    return undefinedValue(Name, Where);
  std::vector<Local> Bound;
  for (const Text &Argument : Arguments)
    Bound.push_back({std::to_string(Bound.size()), Argument});
  return withLocals(std::move(Bound),
                    [&] { return expandVariable(Name, Entry, Where); });
}

Text Evaluator::rawValueOf(StringRef Name) const {
  if (const Text *Value = findLocal(Name))
    return *Value;
  std::vector<Text> Parts;
  if (Lookup Entry = find(Name); Entry.Found)
    for (const Variable::Part &Each : Entry.Found->Parts)
      if (const Text &Raw = Each.Deferred ? Each.Deferred->Raw : Each.Value;
          !Raw.empty())
        Parts.push_back(Raw);
  return Text::join(Parts, " ");
}

std::vector<std::string> Evaluator::variableNames() const {
  std::vector<std::string> Names;
  for (const auto &[Name, Value] : Globals)
    if (Value->From == Origin::File)
      Names.push_back(Name.str());
  llvm::sort(Names);
  return Names;
}

StringRef Evaluator::originOf(StringRef Name) const {
  static constexpr StringRef Spellings[] = {"default", "environment", "file",
                                            "command line", "override"};
  if (findLocal(Name))
    return "automatic";
  Lookup Entry = find(Name);
  return Entry.Found ? Spellings[size_t(Entry.Found->From)] : "undefined";
}

StringRef Evaluator::flavorOf(StringRef Name) const {
  Lookup Entry = find(Name);
  if (!Entry.Found)
    return "undefined";
  return Entry.Found->IsRecursive ? "recursive" : "simple";
}

bool Evaluator::isExported(StringRef Name) const {
  Lookup Entry = find(Name);
  if (!Entry.Found || Entry.Found->IsBeingExpanded)
    return false;
  auto Setting = Exports.find(Name);
  if (Setting != Exports.end())
    return Setting->second;
  return ExportsAll && Entry.Found->From != Origin::Default;
}

std::optional<Text> Evaluator::exportedValue(StringRef Name) {
  return isExported(Name) ? std::optional(valueOf(Name, {})) : std::nullopt;
}

Bindings Evaluator::exportedVariables() {
  // Names come first, since an expansion may define more variables.
  Bindings Exported;
  for (StringRef Name : Globals.keys())
    if (isExported(Name))
      Exported[Name.str()];
  for (StringRef Name : Exports.keys())
    if (isExported(Name))
      Exported[Name.str()];
  for (auto &[Name, Copy] : Exported) {
    Copy = {{{nullptr, valueOf(Name, {})}}, Origin::Environment};
    Copy.IsSetting = isSwitch(Name) && !AssignedElsewhere.contains(Name);
  }
  return Exported;
}

} // namespace cudalint::make
