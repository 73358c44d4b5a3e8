// Follows recipes into commands, and into the makes that they start.

#ifndef CUDALINT_BUILD_MAKE_RECIPES_H
#define CUDALINT_BUILD_MAKE_RECIPES_H

#include "Context.h"

namespace cudalint::make {

/// Everything that the makefile at \p Path can build in one scenario.
std::vector<Target> evaluateMakefile(Context &Shared, StringRef Path);

/// What a command line of make asks for.
struct Arguments {
  std::string Directory;
  std::vector<std::string> Makefiles;
  std::map<std::string, Text, std::less<>> Variables;
  std::vector<Text> Goals;
};

Arguments parseArguments(ArrayRef<Text> Words, StringRef Directory);

/// The names that make looks for, in its order.
ArrayRef<StringRef> defaultMakefileNames();

} // namespace cudalint::make

#endif
