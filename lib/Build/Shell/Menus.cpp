#include "Menus.h"
#include "cudalint/Core/Strings.h"
#include "cudalint/Cuda/MachineNames.h"
#include <set>

namespace cudalint::shell {

static bool isArchFlag(StringRef Word) {
  return containsAny(Word, {"arch=", "sm_", "compute_"});
}

std::string textOf(const Script &Commands) {
  std::string All;
  for (const Pipeline &Line : Commands)
    for (const Command &Each : Line.Commands) {
      All += Text::join(Each.Words, " ").str().str() + " ";
      for (const Script &Part : Each.Parts)
        All += textOf(Part);
    }
  return All;
}

MenuEntry entryAmong(ArrayRef<Script> Branches, MenuEntry Outer) {
  if (Outer != MenuEntry::None)
    return Outer;
  std::set<std::string> Choices;
  for (const Script &Each : Branches) {
    std::string Words = textOf(Each);
    std::string Flags;
    for (StringRef Word : llvm::split(Words, ' '))
      if (isArchFlag(Word))
        Flags += Word;
    if (!Flags.empty())
      Choices.insert(std::move(Flags));
  }
  return Choices.size() < 2 ? MenuEntry::None : MenuEntry::Default;
}

MenuEntry entryUnder(StringRef Test, MenuEntry Least) {
  return Least != MenuEntry::None && mayNameMachine(Test) ? MenuEntry::ForCard
                                                          : Least;
}

void leaveToUser(Text &Word, MenuEntry Entry) {
  size_t Value = std::min(Word.str().find("sm_"), Word.str().find("compute_"));
  if (Value == StringRef::npos || Word.str().contains('.') ||
      Word.str().contains('/'))
    return;
  if (Entry == MenuEntry::ForCard)
    Word =
        Word.slice(0, Value) + Text::unknown(Word.origin(), Text::Overridable);
  else
    Word.mark(Text::Overridable);
}

} // namespace cudalint::shell
