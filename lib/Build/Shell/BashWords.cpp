// What bash adds to words: braces, and the elements of arrays.

#include "Interpreter.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint::shell {

/// The items of bash's `{a,b}` or `{1..3}`, whose braces hold \p Body.
static std::vector<Text> itemsOfBraces(const Text &Body) {
  // A longer range counts rounds, and would only use up the steps.
  constexpr unsigned MaxLength = 16;
  if (Body.str().contains(','))
    return Body.split(',', /*KeepEmpty=*/true);
  std::vector<Text> Items;
  auto [From, To] = Body.str().split("..");
  unsigned First = 0, Last = 0;
  if (llvm::to_integer(From, First, 10) && llvm::to_integer(To, Last, 10) &&
      Last - First < MaxLength)
    for (unsigned Step = 0; Step <= Last - First; ++Step)
      Items.push_back(
          Text::derived(std::to_string(First + Step), Body.origin()));
  return Items;
}

std::vector<Text> expandBraces(const Text &Word) {
  StringRef Typed = Word.str();
  if (!Typed.contains('{'))
    return {};
  for (size_t Open = 0; Open < Typed.size();
       Open = std::min(skipConstruct(Typed, Open), Typed.size())) {
    size_t Close = Typed[Open] == '{'
                       ? Typed.find_first_of("{}$'\"`\\", Open + 1)
                       : StringRef::npos;
    if (Close == StringRef::npos || Typed[Close] != '}')
      continue;
    std::vector<Text> Words = itemsOfBraces(Word.slice(Open + 1, Close));
    for (Text &Each : Words)
      Each = Word.slice(0, Open) + Each + Word.slice(Close + 1);
    if (!Words.empty())
      return Words;
  }
  return {};
}

std::optional<std::vector<Text>> Interpreter::elementsOf(StringRef Name,
                                                         Span Where) {
  Text Array = valueOf(Name, Where);
  if (!Array.isKnown() || HasWideElement.contains(Name))
    return std::nullopt;
  return Array.words();
}

Text Interpreter::indicesOf(StringRef Name, Span Where) {
  std::optional<std::vector<Text>> Elements = elementsOf(Name, Where);
  Text Indices = Elements ? Text() : Text::unknown(Where);
  for (size_t Index = 0; Elements && Index < Elements->size(); ++Index)
    Indices += Text::derived(std::to_string(Index) + " ", Where);
  return Indices;
}

Text Interpreter::elementOf(StringRef Name, const Text &Subscript, Span Where) {
  std::optional<std::vector<Text>> Elements = elementsOf(Name, Where);
  size_t Index = 0;
  return Elements &&
                 llvm::to_integer(evaluateArithmetic(Subscript).str(), Index) &&
                 Index < Elements->size()
             ? (*Elements)[Index]
             : Text::unknown(Where, valueOf(Name, Where).traits());
}

Text Interpreter::withElement(StringRef Name, const Text &Subscript,
                              Text Value) {
  std::optional<std::vector<Text>> Elements =
      elementsOf(Name, Subscript.origin());
  size_t Index = 0;
  if (!Elements ||
      !llvm::to_integer(evaluateArithmetic(Subscript).str(), Index) ||
      Index > Elements->size())
    return Text::unknown(Subscript.origin());
  if (Value.words().size() != 1)
    HasWideElement.insert(Name);
  Elements->resize(std::max(Elements->size(), Index + 1));
  (*Elements)[Index] = std::move(Value);
  return Text::join(*Elements, " ");
}

} // namespace cudalint::shell
