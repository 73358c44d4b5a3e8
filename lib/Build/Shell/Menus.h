// Branches that cannot be decided, and that give a compiler other
// architectures.

#ifndef CUDALINT_BUILD_SHELL_MENUS_H
#define CUDALINT_BUILD_SHELL_MENUS_H

#include "Script.h"

namespace cudalint::shell {

enum class MenuEntry : uint8_t {
  None,
  /// The user can choose another.
  Default,
  /// It is taken for the card that its test names.
  ForCard,
};

/// What each of \p Branches is at least, within \p Outer.
MenuEntry entryAmong(ArrayRef<Script> Branches, MenuEntry Outer);
/// What the one of them is that is taken under \p Test.
MenuEntry entryUnder(StringRef Test, MenuEntry Least);
/// Makes a flag for an architecture no choice of the script's.
void leaveToUser(Text &Word, MenuEntry Entry);
/// The words of all its commands.
std::string textOf(const Script &Commands);

} // namespace cudalint::shell

#endif
