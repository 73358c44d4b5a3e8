#include "TestedMacros.h"
#include "HeaderFileSystem.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Source/DirectiveText.h"

namespace cudalint {

static bool isOrder(char Mark) { return Mark == '<' || Mark == '>'; }

static bool isArithmetic(StringRef Mark) {
  return isOneOf(Mark, {"*", "/", "%"});
}

/// A value with which the comparison that \p After begins would turn.
static std::string valueToTurn(StringRef After) {
  StringRef Operand = After.ltrim("=!<> \t");
  unsigned Number = 0;
  if (Operand.size() == After.size() || Operand.consumeInteger(0, Number))
    return "1";
  bool Exceeds = After.starts_with("<=") ||
                 (After.starts_with(">") && !After.starts_with(">="));
  return std::to_string(std::max(Number + Exceeds, 1U));
}

/// Whether an odd number of `!` bears on the operand that follows \p Before.
static bool isNegated(StringRef Before) {
  SmallVector<bool> Enclosing = {false};
  bool Pending = false;
  for (auto [At, Mark] : llvm::enumerate(Before)) {
    if (Mark == '!' && !Before.substr(At).starts_with("!="))
      Pending = !Pending;
    else if (Mark == '(')
      Enclosing.push_back(Enclosing.back() != std::exchange(Pending, false));
    else if (Mark == ')' && Enclosing.size() > 1)
      Enclosing.pop_back();
    else if (Mark == '&' || Mark == '|')
      Pending = false;
  }
  return Enclosing.back() != Pending;
}

void noteUndefinedMacros(Guard &Opened, bool Holds,
                         function_ref<bool(StringRef)> IsDefined) {
  // Far longer than any real test; the work is quadratic.
  StringRef Test = Opened.Test.text().take_front(4096);
  forEachWord(Test, [&](StringRef Word) {
    if (llvm::isDigit(Word[0]) ||
        isOneOf(Word, {"defined", "true", "false", "and", "or", "not"}))
      return;
    Opened.MissesMacro |= Word == "__has_include";
    if (IsDefined(Word) || isForeignMacro(Word))
      return;
    StringRef Before = Test.take_front(Word.data() - Test.data());
    StringRef After = Test.substr(Before.size() + Word.size()).ltrim();
    bool AsksDefined = Opened.Directive.ends_with("def") ||
                       Before.rtrim("( \t").ends_with("defined");
    StringRef Operator = Before.rtrim("= \t");
    bool IsOrdered = (!After.empty() && isOrder(After.front())) ||
                     (!Operator.empty() && isOrder(Operator.back()));
    // Nobody computes with a macro that is meant to be undefined.
    bool IsOperand = isArithmetic(After.take_front()) ||
                     isArithmetic(Before.rtrim().take_back());
    Opened.MissesMacro |=
        Word == "__CUDA_ARCH__" ||
        (!AsksDefined && (IsOrdered || IsOperand || After.starts_with("(")));
    bool IsCompared = IsOrdered || After.starts_with("==") ||
                      After.starts_with("!=") || Before.rtrim().ends_with("=");
    bool MakesTrue = isNegated(Before) == (Opened.Directive == "ifndef");
    // The rest with an underscore are the compiler's to define.
    if (!Word.starts_with("_") && !After.starts_with("(") &&
        (IsCompared || MakesTrue != Holds))
      Opened.Turners.push_back({Word, valueToTurn(After)});
  });
}

std::vector<StringRef> wordsTestedIn(const SourceFile &File) {
  std::vector<StringRef> Words;
  for (StringRef Rest = File.contents();
       !(Rest = Rest.split('#').second.ltrim(" \t")).empty();)
    if (Rest.starts_with("if") || Rest.starts_with("elif"))
      forEachWord(continuedLine(Rest.drop_while(isNameChar)),
                  [&](StringRef Word) { Words.push_back(Word); });
  llvm::sort(Words);
  Words.erase(llvm::unique(Words), Words.end());
  return Words;
}

} // namespace cudalint
