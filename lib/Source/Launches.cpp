// Where a launch is spelt, and what a fix needs to know of its surroundings.

#include "BodyParser.h"
#include "Constants.h"
#include "Usage/LaunchShapes.h"
#include "cudalint/Cuda/Library.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

static bool hasWord(const TokenList &Tokens, Range Code,
                    function_ref<bool(StringRef)> Is) {
  return llvm::any_of(llvm::seq(Code.Begin, Code.End),
                      [&](uint32_t At) { return Is(Tokens[At].Text); });
}

bool readsLastErrorIn(const TokenList &Tokens, Range Code) {
  return hasWord(Tokens, Code, readsLastError);
}

bool synchronizesIn(const TokenList &Tokens, Range Code) {
  return hasWord(Tokens, Code,
                 [](StringRef Word) { return Word.ends_with("Synchronize"); });
}

/// The first token of the expression that names the kernel.
static uint32_t startOfKernel(const TokenList &Tokens, uint32_t Open) {
  uint32_t At = Open;
  while (true) {
    const Token &Before = Tokens[At - 1];
    if (Before.Text.starts_with(">")) {
      uint32_t Less = At - 1;
      while (Less > 0 && Less + 1000 > At && !Tokens[Less].is(";"))
        --Less;
      while (Less < At && Tokens.skipTemplateArguments(Less) != At)
        ++Less;
      if (Less == At)
        return At;
      At = Less;
    } else if (Before.isAny({")", "]"}) && Before.Partner != NoIndex &&
               !Tokens[Before.Partner - 1].isAny(
                   {"if", "for", "while", "constexpr"})) {
      At = Before.Partner;
    } else if (Before.isWord() && !isSyntaxKeyword(Before.Text)) {
      if (!Tokens[--At - 1].isAny({"::", ".", "->"}))
        return At;
      --At;
    } else {
      return At;
    }
  }
}

/// In a macro's definition the kernel is often a parameter, whose tokens are
/// spelt elsewhere. This finds `name<...>` in the text before the chevrons.
static uint32_t startOfKernelInText(Span Chevrons) {
  constexpr StringRef Blanks = " \t\r\n\\";
  StringRef Before =
      Chevrons.File->contents().take_front(Chevrons.Begin).rtrim(Blanks);
  for (StringRef Pair : {"<>", "()"}) {
    for (int Depth = 0; !Before.empty() && (Depth || Before.back() == Pair[1]);
         Before = Before.drop_back())
      Depth += (Before.back() == Pair[1]) - (Before.back() == Pair[0]);
  }
  if (Before.empty())
    return Chevrons.Begin;
  while (!Before.empty() && (llvm::isAlnum(Before.back()) ||
                             StringRef("_:#").contains(Before.back())))
    Before = Before.drop_back();
  return Before.size();
}

/// Whether \p Later is in the same file, and nothing but \p Earlier's own
/// statement can lie between.
static bool followsClosely(Span Earlier, Span Later) {
  return Earlier && Earlier.File == Later.File && Earlier.End <= Later.Begin &&
         !Span{Earlier.File, Earlier.End, Later.Begin}.text().contains(
             "#define");
}

uint32_t BodyParser::scanLaunch(uint32_t Open) {
  uint32_t Arguments = Tokens.skip(Open), End = Tokens.skip(Arguments);
  scan(Tokens.inside(Open));
  scan(Tokens.inside(Arguments));

  uint32_t Begin = startOfKernel(Tokens, Open);
  Span Chevrons = Places.spelling(Tokens[Open]);
  if (!Chevrons)
    Chevrons = Places.place(Tokens[Open]);
  if (!Chevrons)
    return End;
  Launch Made;
  Made.Where = Chevrons;
  bool IsInMacro = Places.isInMacroDefinition(Tokens[Open]);
  Span First = Places.place(Tokens[Begin]);
  if (!IsInMacro && followsClosely(First, Chevrons))
    Made.Where.Begin = First.Begin;
  else
    Made.Where.Begin = startOfKernelInText(Chevrons);
  Span Last = Places.spelling(Tokens[End - 1]);
  if (followsClosely(Chevrons, Last) &&
      IsInMacro == Places.isInMacroDefinition(Tokens[End - 1]))
    Made.Where.End = Last.End;
  Made.Kernel = Made.Where.text().split('<').first.trim(" \t\r\n\\");

  SmallVector<Range> Configuration = Tokens.splitAtCommas(Tokens.inside(Open));
  Made.GridMayBeEmpty =
      Configuration.empty() ||
      llvm::any_of(evaluateDimensions(
                       Tokens, Configuration.front(),
                       [&](StringRef Name) { return constantValue(Name); }),
                   [](auto Size) { return !Size || *Size < 1; });

  if (Flow.isReachable() && !Result.IsDeviceCode)
    addLaunchShape(Context, {Begin, Open}, Made.Where,
                   [&](StringRef Name) { return constantValue(Name); });
  Context.JudgedLaunches.insert(Open);
  Context.Facts.LaunchPositions.push_back({Made.Where, Open});
  Flow.add(FlowNode::Kind::Launch, Result.Launches.size());
  Result.Launches.push_back(std::move(Made));
  LastLaunch = {Begin, End};
  return End;
}

/// The launch that was read last is all of \p Statement, and a `;` follows.
void BodyParser::describeLaunchStatement(Range Statement, Header Owner) {
  Launch &Made = Result.Launches.back();
  const Token &Closing = Tokens[Statement.End - 1];
  if (Places.spelling(Closing).atEnd() != Made.Where.atEnd())
    return;
  LaunchStatement Place{Made.Where};
  Place.IsInMacroDefinition = Places.isInMacroDefinition(Closing);
  StringRef After = Made.Where.File->contents().substr(Made.Where.End);
  Span Semicolon = Places.spelling(Tokens[Statement.End]);
  if (Semicolon.File == Made.Where.File && Semicolon.Begin >= Made.Where.End &&
      After.take_front(Semicolon.Begin - Made.Where.End)
          .trim(" \t\r\n\\")
          .empty())
    Place.Where.End = Semicolon.End;
  else if (!Place.IsInMacroDefinition ||
           !After.split('\n').first.trim().empty())
    return;

  // A macro's other users may put it under an `if`.
  StringRef Before = Made.Where.File->contents()
                         .take_front(Made.Where.Begin)
                         .rtrim(" \t\r\n\\");
  Place.NeedsBraces = Place.IsInMacroDefinition
                          ? !Before.ends_with("{") && !Before.ends_with(";")
                          : Owner.has_value();
  if (Owner && !Place.IsInMacroDefinition &&
      !Places.isInMacroDefinition(Tokens[Owner->End - 1])) {
    Place.HeaderStart = Places.place(Tokens[Owner->Begin]);
    Place.Header = Places.spelling(Tokens[Owner->End - 1]);
  }
  Made.Statement = Place;
}

/// Records what the word at \p At relies on. Returns false if it ties the
/// statement to its function.
bool BodyParser::addNeeds(uint32_t At, Follower &Next) {
  const Token &Word = Tokens[At];
  if (Word.isAny({"return", "goto", "continue", "this"}))
    return false;
  if (Tokens[At - 1].isAny({".", "->"}))
    return true;
  bool IsQualified = Tokens[At - 1].is("::");
  StringRef Header = Word.isAny({"stderr", "stdout"})      ? "cstdio"
                     : Word.isAny({"cerr", "cout"})        ? "iostream"
                     : Word.Text.ends_with("stringstream") ? "sstream"
                     : Word.is("runtime_error")            ? "stdexcept"
                                                           : "";
  if (!Header.empty()) {
    // If its own unit has no such `#include`, a missing header supplies it.
    NameId Id = standardHeaderId(Header);
    if (llvm::any_of(Context.Facts.Names, [&](const Unit::Declared &Name) {
          return Name.Id == Id && Name.Position <= At;
        }))
      Next.Needs.push_back(Id);
    Next.StaysInFile |= !IsQualified && Header != "cstdio";
  }
  if (auto Known = Declared.Functions.find(Word.Text);
      Known != Declared.Functions.end() && Tokens[At + 1].isAny({"(", "<"})) {
    Next.Needs.push_back(Known->second.Id);
    if (!IsQualified && Known->second.Scope.size() > Next.Scope.size())
      Next.Scope = Known->second.Scope;
    return IsQualified || !Known->second.IsMethod;
  }
  // A macro from a missing header.
  if (Tokens[At + 1].isAny({"(", ";"}) && !IsQualified &&
      !Places.isInMacroDefinition(Word) && !libraryOfFunction(Word.Text))
    Next.StaysInFile = true;
  return true;
}

void BodyParser::describeFollower(Launch &Before, Range Statement,
                                  uint32_t FirstNode) {
  Span First = Places.expansion(Tokens[Statement.Begin]);
  Span Last = Places.expansion(Tokens[Statement.End - 1]);
  if (!First || First.File != Last.File || First.File != Before.Where.File ||
      First.Begin < Before.Where.End || Last.End < First.End)
    return;
  Follower Next;
  Span Whole{First.File, First.Begin, Last.End};
  // `CHECK_KERNEL;` may be a block and an empty statement.
  if (!Whole.text().ends_with(";") &&
      First.File->contents().substr(Whole.End).starts_with(";"))
    ++Whole.End;
  Next.Spelling = Whole.text();
  if (Whole.text().contains('\n') || Tokens[Statement.End].is("else") ||
      (Statement.End < Extent.End &&
       Places.expansion(Tokens[Statement.End]) == First))
    return;

  // The variables that the statement declares in a scope of its own go with it.
  llvm::DenseSet<StringRef> Own;
  bool HasScope = Tokens[Statement.Begin].isAny({"{", "do", "if"});
  for (uint32_t At = Statement.Begin; At < Statement.End; ++At) {
    const Token &Word = Tokens[At], &Previous = Tokens[At - 1];
    if (!Word.isWord() || Own.contains(Word.Text))
      continue;
    if (HasScope &&
        (Previous.isAny({"*", "&"}) ||
         (Previous.isWord() && !isSyntaxKeyword(Previous.Text))) &&
        Tokens[At + 1].isAny({"=", ";", "[", "{"}))
      Own.insert(Word.Text);
    else if ((findVariable(Word.Text) && !Previous.isAny({".", "->", "::"})) ||
             !addNeeds(At, Next))
      return;
  }
  const auto &Expansions = Context.Source.Expansions;
  for (auto Use = std::ranges::lower_bound(Expansions, Statement.Begin, {},
                                           &Unit::Declared::Position);
       Use != Expansions.end() && Use->Position < Statement.End; ++Use)
    Next.Needs.push_back(Use->Id);
  Next.AlwaysPrints = !Tokens.mentions(Statement, "if") &&
                      hasWord(Tokens, Statement, [](StringRef Word) {
                        return Word.ends_with("printf") || Word == "puts" ||
                               Word == "cout" || Word == "cerr";
                      });
  Next.MaySynchronize =
      synchronizesIn(Tokens, Statement) || !readsLastErrorIn(Tokens, Statement);
  Next.FirstNode = FirstNode;
  Next.EndNode = Flow.nodeCount();
  Before.Next = std::move(Next);
}

} // namespace cudalint
