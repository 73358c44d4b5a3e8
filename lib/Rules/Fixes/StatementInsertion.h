// Adds code to a C++ file in the style of the lines around it.

#ifndef CUDALINT_LIB_RULES_FIXES_STATEMENTINSERTION_H
#define CUDALINT_LIB_RULES_FIXES_STATEMENTINSERTION_H

#include "cudalint/Source/Facts.h"

namespace cudalint {

/// `Head` alone, or `Head { Body }`.
struct NewStatement {
  std::string Head;
  std::vector<std::string> Body;
};

/// Puts \p Added after the launch, with braces around both if they are needed.
std::vector<Edit> insertAfter(const LaunchStatement &Place,
                              const NewStatement &Added);

/// Includes the standard \p Header, unconditionally and before \p Use.
Edit insertInclude(Span Use, StringRef Header);

} // namespace cudalint

#endif
