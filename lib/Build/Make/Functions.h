// Make's built-in functions.

#ifndef CUDALINT_BUILD_MAKE_FUNCTIONS_H
#define CUDALINT_BUILD_MAKE_FUNCTIONS_H

#include "Syntax.h"

namespace cudalint::make {

class Evaluator;

struct Call {
  Evaluator &Make;
  const Node &Syntax;
  /// Empty for a function that expands its arguments itself.
  ArrayRef<Text> Arguments;

  const Text &operator[](size_t Index) const { return Arguments[Index]; }
  /// An unknown result that is about whatever the arguments are about.
  Text unknown() const;
};

struct Function {
  StringRef Name;
  unsigned MinArguments;
  /// Later commas belong to the last argument.
  unsigned MaxArguments;
  Text (*Run)(const Call &);
  bool ExpandsArguments = true;
};

const Function *findFunction(StringRef Name);

/// The functions that work on text and file names alone.
ArrayRef<Function> textFunctions();

/// What the `%` of \p Pattern stands for in \p Word, if it matches.
std::optional<StringRef> matchPattern(StringRef Pattern, StringRef Word);
/// \p Pattern with \p Stem in place of its `%`, if it has one.
Text fillPattern(const Text &Pattern, const Text &Stem);
Text substitutePattern(const Text &Pattern, const Text &Replacement,
                       const Text &List);

/// The directory with its slash, or "./".
Text directoryOf(const Text &Path);
Text fileNameOf(const Text &Path);

/// Applies \p Change to each word, and drops those that become empty.
Text mapWords(const Text &List, function_ref<Text(const Text &)> Change);

} // namespace cudalint::make

#endif
