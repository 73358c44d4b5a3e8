// Conditionals. A test of a variable that the user may set offers a switch to
// the explorer, and a test of an unknown value is left to it.

#include "Evaluator.h"
#include "Functions.h"
#include "cudalint/Core/Strings.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudalint::make {

using Kind = Statement::Kind;

/// As a switch's value: whatever the user likes.
static constexpr StringRef AnyValue(&Text::UnknownChar, 1);

namespace {

/// An operand that is one variable, with perhaps literal text around it.
struct TestedVariable {
  StringRef Name;
  StringRef Prefix;
  StringRef Suffix;
  /// The operand is `$(origin Name)`.
  bool AsksOrigin = false;
};

} // namespace

static std::optional<TestedVariable> testedVariable(const Expr &Operand) {
  ArrayRef<Node> Nodes = Operand.Nodes;
  TestedVariable Result;
  if (!Nodes.empty() && Nodes.front().Type == Node::Kind::Literal)
    Result.Prefix = Nodes.consume_front().Literal.str().trim();
  if (!Nodes.empty() && Nodes.back().Type == Node::Kind::Literal)
    Result.Suffix = Nodes.consume_back().Literal.str().trim();
  if (Nodes.size() != 1 || Nodes.front().Arguments.size() != 1)
    return std::nullopt;
  const Expr &Inner = Nodes.front().Arguments.front();
  StringRef Callee = Nodes.front().Callee ? Nodes.front().Callee->Name : "";
  if (Callee == "strip") {
    std::optional<TestedVariable> Stripped = testedVariable(Inner);
    if (!Stripped)
      return std::nullopt;
    Result.Name = Stripped->Name;
    return Result;
  }
  Result.Name = Inner.Raw.str().trim();
  Result.AsksOrigin = Callee == "origin";
  if (!Inner.isLiteral() || Result.Name.contains(':') ||
      (!Callee.empty() && !Result.AsksOrigin))
    return std::nullopt;
  return Result;
}

/// The variable that \p Line compares with a literal, and that literal.
static std::optional<std::pair<TestedVariable, StringRef>>
comparedVariable(const Statement &Line) {
  bool IsReversed = Line.Left.isLiteral();
  const Expr &Literal = IsReversed ? Line.Left : Line.Right;
  std::optional<TestedVariable> Tested =
      testedVariable(IsReversed ? Line.Right : Line.Left);
  StringRef Wanted = Literal.Raw.str().trim();
  if (!Tested || !Literal.isLiteral() ||
      !Wanted.consume_front(Tested->Prefix) ||
      !Wanted.consume_back(Tested->Suffix) || Wanted == "\"\"")
    return std::nullopt;
  return std::pair(*Tested, Wanted);
}

/// A value for a setting that is now \p Value, which turns it the other way.
static StringRef oppositeOf(StringRef Value) {
  static constexpr std::pair<StringRef, StringRef> Pairs[] = {
      {"0", "1"},        {"no", "yes"},     {"NO", "YES"},
      {"n", "y"},        {"off", "on"},     {"OFF", "ON"},
      {"false", "true"}, {"FALSE", "TRUE"}, {"False", "True"}};
  for (auto [Off, On] : Pairs)
    if (Value == Off || Value == On)
      return Value == Off ? On : Off;
  return AnyValue;
}

static bool isFromConfigure(const Variable::Part &Each) {
  Span Origin =
      (Each.Deferred ? Each.Deferred->Raw : Each.Value).trim().origin();
  StringRef Path = Origin ? Origin.File->path() : "";
  return Path.ends_with(".m4") ||
         Path.rsplit('/').second.starts_with("configure");
}

bool Evaluator::isSwitch(StringRef Name) const {
  if (Name.empty() || llvm::isDigit(Name.front()) || Name.front() == '.' ||
      findLocal(Name) || automaticValue(Name) || namesToolkitVersion(Name) ||
      Name.contains(Text::UnknownChar))
    return false;
  std::shared_ptr<Variable> Found = find(Name).Found;
  if (!Found)
    return !AssignedElsewhere.contains(Name);
  // What `configure` has filled in goes with its other results.
  if (Shared.Maker && llvm::any_of(Found->Parts, isFromConfigure))
    return false;
  return Found->IsSetting && Found->From != Variable::Origin::Override &&
         (!Found->SetWithin || llvm::any_of(Open, [&](const Conditional &Each) {
           return Each.Id == Found->SetWithin;
         }));
}

void Evaluator::offerSwitch(StringRef Name, StringRef Value, Span Where) {
  // One that is emptied, to be set in a branch, is a result of that test.
  if (!Where || !isSwitch(Name) ||
      (Value == AnyValue && AssignedElsewhere.contains(Name) &&
       find(Name).Found))
    return;
  if (Name == "OS" && Value == "Windows_NT" && !isDefined(Name))
    Shared.Run.offerPlatform(Platform::Windows, Where);
  else
    Shared.Run.offerSwitch(Name, Value, Where, Name == GoalsVariable);
}

void Evaluator::offerSwitchesFor(const Node &Search) {
  if (!InTest || Search.Arguments.size() != 2)
    return;
  bool IsReversed = !Search.Arguments[0].isLiteral();
  const Expr &Literal = Search.Arguments[IsReversed];
  std::optional<TestedVariable> Tested =
      testedVariable(Search.Arguments[!IsReversed]);
  if (!Tested || !Literal.isLiteral())
    return;
  Text Present = rawValueOf(Tested->Name).trim();
  for (const Text &Word : Literal.Raw.words())
    if (!Word.str().contains('%') && !Word.str().starts_with("-"))
      offerSwitch(Tested->Name,
                  Word.str() == Present.str() ? oppositeOf(Word.str())
                                              : Word.str(),
                  Search.Where);
}

/// Calls \p Visit with each piece of \p Value and its characters.
static void
forEachPiece(const Text &Value,
             function_ref<void(const Text::Piece &, StringRef)> Visit) {
  StringRef Rest = Value.str();
  for (const Text::Piece &Each : Value.pieces()) {
    Visit(Each, Rest.take_front(Each.Length));
    Rest = Rest.drop_front(Each.Length);
  }
}

/// \p Value with each unknown piece replaced by the expression that gave it, so
/// that one question gets one answer wherever it is asked.
static std::string describe(const Text &Value, Span Where) {
  std::string Result;
  forEachPiece(Value, [&](const Text::Piece &Each, StringRef Chars) {
    Result += Chars.contains(Text::UnknownChar)
                  ? (Each.Origin ? Each.Origin : Where).text()
                  : Chars;
  });
  return Result;
}

/// Whether something is there for certain: known text, or the user's value.
static bool isSurelyNonEmpty(const Text &Value) {
  bool Result = false;
  forEachPiece(Value, [&](const Text::Piece &Each, StringRef Chars) {
    Result |= !Chars.trim(" \t\n\x01").empty() ||
              (Chars.contains(Text::UnknownChar) && !Each.Origin);
  });
  return Result;
}

bool Evaluator::decide(const Text &Left, const Text &Right, bool Likely,
                       Span Where) {
  // Past a limit values are unknown for no reason that another run could vary.
  if (!Where || Shared.IsUnwinding || !Shared.spend(0))
    return Likely;
  std::string First = describe(Left, Where), Second = describe(Right, Where);
  return Shared.Run.decide(std::min(First, Second) +
                               " == " + std::max(First, Second),
                           Likely, Where, (Left + Right).traits(), Right.str());
}

bool Evaluator::isNonEmpty(const Text &Value, bool Likely, Span Where) {
  if (Value.isKnown())
    return !Value.empty();
  return isSurelyNonEmpty(Value) || !decide(Value, {}, !Likely, Where);
}

Text Evaluator::expandTest(const Expr &Test) {
  llvm::SaveAndRestore Testing(InTest, true);
  Text Value = expand(Test).trim();
  if (std::optional<TestedVariable> Tested = testedVariable(Test))
    offerSwitch(Tested->Name, Value.empty() ? AnyValue : "", Test.Raw.origin());
  return Value;
}

/// Whether \p Unknown is likely to be \p Literal: if that says that a tool was
/// found, or that it is recent.
static bool isLikelyEqual(const Text &Unknown, StringRef Literal) {
  std::string Source = describe(Unknown, {});
  bool IsStatus = containsAny(Source, {"$$?"});
  bool MeansYes =
      Literal == (IsStatus ? "0" : "1") ||
      isOneOf(Literal.lower(), {"y", "yes", "true", "ok", "found", "exists"});
  bool AsksOlder = containsAny(Source, {"-lt", "-le ", "\\<", "<=", " < "});
  bool AsksNewer = containsAny(Source, {"-gt", "-ge ", "\\>", ">=", " > 1"});
  if (!AsksOlder && !AsksNewer)
    return MeansYes && Literal != "1" && Literal != "true";
  if (!MeansYes && Literal != "0" && Literal != "1" && Literal != "false")
    return false;
  return MeansYes != AsksOlder;
}

bool Evaluator::areEqual(const Text &Left, const Text &Right,
                         const Statement &Line) {
  if ((Left.isKnown() && Right.isKnown()) || Left == Right)
    return Left.str() == Right.str();
  StringRef First = Left.str(), Second = Right.str();
  auto AreKnown = [](char One, char Other) {
    return One != Text::UnknownChar && Other != Text::UnknownChar;
  };
  while (!First.empty() && !Second.empty()) {
    if (AreKnown(First.front(), Second.front())) {
      if (!First.consume_front(Second.take_front()))
        return false;
      Second = Second.drop_front();
    } else if (AreKnown(First.back(), Second.back())) {
      if (!First.consume_back(Second.take_back()))
        return false;
      Second = Second.drop_back();
    } else {
      break;
    }
  }

  Text Unknown = Left.slice(First), Other = Right.slice(Second);
  if (Unknown.isKnown())
    std::swap(Unknown, Other);
  if (Other.empty() && isSurelyNonEmpty(Unknown))
    return false;
  bool Likely = !Other.empty() && isLikelyEqual(Unknown, Other.str());
  if (Line.FailsIfTrue != Line.FailsIfFalse)
    Likely = Line.FailsIfFalse != Line.IsNegated;
  return decide(Unknown, Other, Likely, Line.Where);
}

bool Evaluator::testEqual(const Statement &Line, Conditional &State) {
  llvm::SaveAndRestore Testing(InTest, true);
  auto Compared = comparedVariable(Line);
  if (!Compared) {
    Text Left = expand(Line.Left);
    return areEqual(Left, expand(Line.Right), Line);
  }
  auto [Tested, Wanted] = *Compared;
  Text Left = expand(Line.Left), Right = expand(Line.Right);
  // A makefile that asks whether it has the version is about to compute it.
  bool IsUnset = Wanted.empty() && !isDefined(Tested.Name) &&
                 namesToolkitVersion(Tested.Name);
  bool Equal = IsUnset || areEqual(Left, Right, Line);
  if (Tested.AsksOrigin || Wanted.empty()) {
    State.Tested = Tested.Name;
    State.UnsetMeans = Wanted != "command line" && Wanted != "environment";
  }
  Shared.Run.noteChoice(Tested.Name, Wanted);
  if (Tested.AsksOrigin)
    offerSwitch(Tested.Name, AnyValue, Line.Where);
  else
    offerSwitch(Tested.Name, Equal ? oppositeOf(Wanted) : Wanted, Line.Where);
  return Equal;
}

bool Evaluator::testDefined(const Statement &Line, Conditional &State) {
  Text Expanded = expand(Line.Left);
  StringRef Name = Expanded.str().trim();
  State.Tested = Name;
  State.UnsetMeans = false;
  bool Defined = isNonEmpty(
      Expanded.isKnown() ? rawValueOf(Name) : Expanded,
      Line.IsNegated ? !Line.FailsIfFalse : !Line.FailsIfTrue, Line.Where);
  offerSwitch(Name, Defined ? "" : AnyValue, Line.Where);
  return Defined;
}

void Evaluator::takeBranch(const Statement &Line) {
  // The test may evaluate statements, which must not count as skipped.
  Conditional State = Open.back();
  Open.back().IsActive = true;
  if (!State.Tested.empty() && !State.UnsetMeans)
    State.Unset.push_back(State.Tested);
  State.Tested.clear();
  bool Holds = true;
  if (Line.Tests == Statement::Test::Equal)
    Holds = testEqual(Line, State);
  else if (Line.Tests == Statement::Test::Defined)
    Holds = testDefined(Line, State);
  State.UnsetMeans ^= Line.IsNegated;
  State.IsActive = State.IsSettled = Holds != Line.IsNegated;
  Open.back() = std::move(State);
}

void Evaluator::runConditional(const Statement &Line, size_t Floor) {
  if (Line.Type == Kind::If) {
    bool IsSkipped = isSkipping();
    Open.push_back({++ConditionalCount, false, IsSkipped});
    if (!IsSkipped)
      takeBranch(Line);
  } else if (Open.size() == Floor) {
    Shared.Run.addGap(Line.Where, "this belongs to no conditional");
  } else if (Line.Type == Kind::EndIf) {
    Open.pop_back();
  } else if (!Open.back().IsSettled) {
    takeBranch(Line);
  } else {
    Open.back().IsActive = false;
    // A run that sets the variable to something else cannot set it again, so
    // the later values of a chain are offered now.
    bool IsReached = Open.size() == 1 || Open[Open.size() - 2].IsActive;
    auto Compared = comparedVariable(Line);
    if (IsReached && Line.Tests == Statement::Test::Equal && Compared &&
        !Compared->first.AsksOrigin)
      offerSwitch(Compared->first.Name, Compared->second, Line.Where);
  }
}

bool Evaluator::isDefaultFor(StringRef Name) const {
  return llvm::any_of(Open, [&](const Conditional &Each) {
    return (Each.UnsetMeans && Each.Tested == Name) ||
           llvm::is_contained(Each.Unset, Name);
  });
}

} // namespace cudalint::make
