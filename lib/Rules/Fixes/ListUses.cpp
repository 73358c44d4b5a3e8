#include "Fixes/ListUses.h"
#include "cudalint/Core/Strings.h"
#include "llvm/Support/Regex.h"

namespace cudalint {

/// Whether a call such as `flags.remove("...")` spells a string at the edit.
static bool isRemovedByText(Span Edited) {
  StringRef Contents = Edited.File->contents();
  return llvm::any_of(
      llvm::drop_begin(llvm::split(Contents, ".remove(")), [&](StringRef Rest) {
        StringRef Item = Rest.take_front(Rest.find(')'));
        size_t From =
            Edited.Begin - std::min<size_t>(Edited.Begin, Item.size());
        return Item.size() > 2 && StringRef("\"'").contains(Item.front()) &&
               Contents.slice(From, Edited.End + Item.size()).contains(Item);
      });
}

/// The text before the bracket that the edit is in, back to the start of its
/// line.
static StringRef headOfList(Span Edited) {
  StringRef Before = Edited.File->contents().take_front(Edited.Begin);
  size_t Open = Before.find_last_of("[(])");
  if (Open == StringRef::npos || !StringRef("[(").contains(Before[Open]))
    return {};
  return Before.slice(Before.rfind('\n', Open) + 1, Open);
}

static bool isIndexed(StringRef Head, StringRef Contents) {
  std::string Start = Head.ltrim().take_while(isNameChar).str() + "[";
  return Start.size() > 1 &&
         llvm::any_of(llvm::drop_begin(llvm::split(Contents, Start)),
                      [](StringRef Rest) {
                        return !Rest.empty() && llvm::isDigit(Rest.front()) &&
                               Rest.front() != '0';
                      });
}

bool suitOtherUses(std::vector<Edit> &Edits) {
  static const llvm::Regex WithLength("; *([0-9]+) *] *= *$");
  std::map<Span, int> Growth;
  for (const auto &[Old, New] : Edits) {
    StringRef Contents = Old.File->contents(), Head = headOfList(Old);
    if (isRemovedByText(Old) || (New.empty() && isIndexed(Head, Contents)))
      return false;
    if (SmallVector<StringRef> Groups; WithLength.match(Head, &Groups)) {
      auto Begin = uint32_t(Groups[1].begin() - Contents.begin());
      auto Items = [](StringRef Text) {
        return int(Text.contains('"') ? Text.count('"') / 2 : Text.count(','));
      };
      Growth[{Old.File, Begin, uint32_t(Begin + Groups[1].size())}] +=
          !Old.size() || New.empty() || Old.text().contains('"')
              ? Items(New) - Items(Old.text())
              : 0;
    }
  }
  for (auto [Length, More] : Growth)
    if (int Count = 0; More && llvm::to_integer(Length.text(), Count))
      Edits.push_back({Length, std::to_string(Count + More)});
  return true;
}

} // namespace cudalint
