// Programs that compare and compute: test, expr and bc.

#include "Utilities.h"
#include "cudalint/Core/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include <cmath>

namespace cudalint::shell {

using Truth = std::optional<bool>;

/// Longer expressions are unknown, which bounds the recursion.
static constexpr size_t MaxWords = 200;

template <typename T>
static Truth compare(const T &Left, StringRef Operator, const T &Right) {
  return llvm::StringSwitch<Truth>(Operator)
      .Cases({"-eq", "=", "=="}, Left == Right)
      .Cases({"-ne", "!="}, Left != Right)
      .Cases({"-lt", "<"}, Left < Right)
      .Cases({"-le", "<="}, Left <= Right)
      .Cases({"-gt", ">"}, Left > Right)
      .Cases({"-ge", ">="}, Left >= Right)
      .Default(std::nullopt);
}

static Truth testOne(const Query &Asked, StringRef Option, const Text &Value) {
  if (!Value.isKnown())
    return std::nullopt;
  if (Option == "-z" || Option == "-n")
    return Value.empty() == (Option == "-z");
  std::string Path = resolvePath(Asked.Directory, Value.str());
  if (Option != "-d" && programName(Path) == "nvcc")
    return true;
  if (!Asked.Files.isInProject(Path) || Asked.FilesMayAppear)
    return std::nullopt;
  return llvm::StringSwitch<Truth>(Option)
      .Case("-d", Asked.Files.isDirectory(Path))
      .Case("-f", Asked.Files.isFile(Path))
      .Cases({"-e", "-r"}, Asked.Files.exists(Path))
      .Default(std::nullopt);
}

static Truth testTwo(const Text &Left, StringRef Operator, const Text &Right) {
  if (!Left.isKnown() || !Right.isKnown())
    return std::nullopt;
  if (!Operator.starts_with("-"))
    return compare(Left.str(), Operator, Right.str());
  int64_t First = 0, Second = 0;
  if (Left.str().trim().getAsInteger(10, First) ||
      Right.str().trim().getAsInteger(10, Second))
    return std::nullopt;
  return compare(First, Operator, Second);
}

static Truth test(const Query &Asked, ArrayRef<Text> Words) {
  for (StringRef Joint : {"-o", "-a"}) {
    ArrayRef<Text> Head =
        Words.take_until([&](const Text &Word) { return Word.str() == Joint; });
    if (Head.size() == Words.size())
      continue;
    Truth Left = test(Asked, Head);
    Truth Right = test(Asked, Words.drop_front(Head.size() + 1));
    bool Deciding = Joint == "-o";
    if (Left == Deciding || Right == Deciding)
      return Deciding;
    return Left && Right ? Left : std::nullopt;
  }
  if (Words.size() > 1 && Words.front().str() == "!") {
    Truth Inner = test(Asked, Words.drop_front());
    return Inner ? Truth(!*Inner) : Inner;
  }
  switch (Words.size()) {
  case 0:
    return false;
  case 1:
    return testOne(Asked, "-n", Words[0]);
  case 2:
    return testOne(Asked, Words[0].str(), Words[1]);
  case 3:
    return testTwo(Words[0], Words[1].str(), Words[2]);
  default:
    return std::nullopt;
  }
}

/// Evaluates comparisons, sums and products, given as separate words.
static std::optional<double> calculate(ArrayRef<StringRef> Words) {
  double Number = 0;
  if (Words.size() == 1 && llvm::to_float(Words[0], Number))
    return Number;
  for (StringRef Level : {"<>=!", "+-", "*"}) {
    for (size_t At = Words.size(); At-- > 1;) {
      if (Words[At].empty() || !Words[At].ltrim(Level).empty())
        continue;
      std::optional<double> Left = calculate(Words.take_front(At));
      std::optional<double> Right = calculate(Words.drop_front(At + 1));
      if (!Left || !Right)
        return std::nullopt;
      if (Words[At] == "*")
        return *Left * *Right;
      if (Level == "+-")
        return Words[At] == "+" ? *Left + *Right : *Left - *Right;
      return compare(*Left, Words[At], *Right);
    }
  }
  return std::nullopt;
}

static Outcome printInteger(std::optional<double> Value) {
  if (!Value || *Value != std::floor(*Value) || std::abs(*Value) > 1e15)
    return Outcome::unknown();
  return {Text(std::to_string(int64_t(*Value)) + "\n"), *Value != 0};
}

static Outcome runExpr(ArrayRef<Text> Arguments) {
  SmallVector<StringRef> Words;
  for (const Text &Word : Arguments) {
    if (!Word.isKnown())
      return Outcome::unknown();
    Words.push_back(Word.str());
  }
  // expr compares as strings whatever is no integer, "12.6" included.
  auto IsInteger = [](StringRef Word) {
    return llvm::all_of(Word, llvm::isDigit);
  };
  if (Words.size() == 3 && !(IsInteger(Words[0]) && IsInteger(Words[2])))
    return printInteger(compare(Words[0], Words[1], Words[2]));
  return printInteger(calculate(Words));
}

static Outcome runBc(StringRef Input) {
  auto InNumber = [](char C) { return llvm::isDigit(C) || C == '.'; };
  SmallVector<StringRef> Words;
  for (Input = Input.trim(); !Input.empty() && Words.size() <= MaxWords;) {
    Words.push_back(Input.take_while([&](char C) {
      return !llvm::isSpace(C) && InNumber(C) == InNumber(Input.front());
    }));
    Input = Input.drop_front(Words.back().size()).ltrim();
  }
  if (!Input.empty())
    return Outcome::unknown();
  return {printInteger(calculate(Words)).Output};
}

std::optional<Outcome> runTest(const Query &Asked) {
  ArrayRef<Text> Words = Asked.Arguments;
  if (Words.size() > MaxWords)
    return std::nullopt;
  if (Asked.Program == "test")
    return Outcome{{}, test(Asked, Words)};
  if ((Asked.Program == "[" || Asked.Program == "[[") && !Words.empty())
    return Outcome{{}, test(Asked, Words.drop_back())};
  if (Asked.Program == "expr")
    return runExpr(Words);
  if (Asked.Program == "bc")
    return runBc(Asked.Input.str());
  return std::nullopt;
}

} // namespace cudalint::shell
