// Programs that compare and compute: test, expr and bc.

#include "Utilities.h"
#include "cudalint/Core/Paths.h"
#include "cudalint/Core/Strings.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Regex.h"

namespace cudalint::shell {

using Truth = std::optional<bool>;

/// Longer expressions are unknown, which bounds the recursion.
static constexpr size_t MaxWords = 200;

static Truth testOne(const Query &Asked, StringRef Option, const Text &Value) {
  if (!Value.isKnown())
    return std::nullopt;
  if (Option == "-z" || Option == "-n")
    return Value.empty() == (Option == "-z");
  std::string Path = resolvePath(Asked.Directory, Value.str());
  if (Option != "-d" && programName(Path) == "nvcc")
    return true;
  if (!Asked.Files.isInProject(Path))
    return Asked.Run.toolkitHas(Path);
  if (Asked.FilesMayAppear)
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

static Truth matchesRegex(const Text &Subject, const Text &Pattern) {
  // Back-references and counted repeats could take very long.
  constexpr size_t MaxSize = 200;
  if (!Subject.isKnown() || !Pattern.isKnown() ||
      Subject.size() + Pattern.size() > MaxSize ||
      Pattern.str().find_first_of("\\{") != StringRef::npos)
    return std::nullopt;
  llvm::Regex Compiled(Pattern.str());
  return Compiled.isValid() ? Truth(Compiled.match(Subject.str()))
                            : std::nullopt;
}

static Truth test(const Query &Asked, ArrayRef<Text> Words) {
  for (StringRef Joint : {"||", "&&", "-o", "-a"}) {
    int Depth = 0;
    ArrayRef<Text> Head = Words.take_until([&](const Text &Word) {
      Depth += (Word.str() == "(") - (Word.str() == ")");
      return !Depth && Word.str() == Joint;
    });

    if (Head.size() == Words.size())
      continue;
    Truth Left = test(Asked, Head);
    Truth Right = test(Asked, Words.drop_front(Head.size() + 1));
    bool Deciding = Joint == "||" || Joint == "-o";
    if (Left == Deciding || Right == Deciding)
      return Deciding;
    return Left && Right ? Left : std::nullopt;
  }
  if (Words.size() > 1 && Words.front().str() == "!") {
    Truth Inner = test(Asked, Words.drop_front());
    return Inner ? Truth(!*Inner) : Inner;
  }
  if (Words.size() > 2 && Words.front().str() == "(" &&
      Words.back().str() == ")")
    return test(Asked, Words.drop_front().drop_back());
  // Within `[[ ]]`, the right side is a pattern.
  if (Asked.Program == "[[" && Words.size() == 3 &&
      isOneOf(Words[1].str(), {"=", "==", "!="}) && Words[0].isKnown() &&
      Words[2].isKnown())
    return matchesPattern(Words[2].str(), Words[0].str()) ==
           (Words[1].str() != "!=");
  if (Asked.Program == "[[" && Words.size() == 3 && Words[1].str() == "=~")
    return matchesRegex(Words[0], Words[2]);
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

static Outcome printInteger(std::optional<int64_t> Value) {
  if (!Value)
    return Outcome::unknown();
  return {Text(std::to_string(*Value) + "\n"), *Value != 0};
}

static Outcome runExpr(ArrayRef<Text> Words) {
  std::string Formula;
  for (const Text &Word : Words) {
    // To expr, `|` and `&` choose an operand.
    if (!Word.isKnown() || Word.str() == "|" || Word.str() == "&")
      return Outcome::unknown();
    Formula += (Word.str() == "=" ? "==" : Word.str()).str() + " ";
  }
  // expr compares as strings whatever is no integer, "12.6" included.
  auto IsInteger = [](const Text &Word) {
    return llvm::all_of(Word.str(), llvm::isDigit);
  };
  if (Words.size() == 3 && !(IsInteger(Words[0]) && IsInteger(Words[2])))
    return printInteger(
        compare(Words[0].str(), Words[1].str(), Words[2].str()));
  return printInteger(calculate(Formula));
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
  // To bc, `^` is a power.
  if (Asked.Program == "bc" && !Asked.Input.str().contains('^'))
    return Outcome{printInteger(calculate(Asked.Input.str(),
                                          /*DividesWhole=*/Words.empty()))
                       .Output};
  return std::nullopt;
}

} // namespace cudalint::shell
