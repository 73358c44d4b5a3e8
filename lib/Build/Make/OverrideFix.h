// The fix that lets the user override a makefile's architectures.

#ifndef CUDALINT_BUILD_MAKE_OVERRIDEFIX_H
#define CUDALINT_BUILD_MAKE_OVERRIDEFIX_H

#include "cudalint/Build/BuildEditor.h"

namespace cudalint::make {

std::optional<Fix> makeOverridable(TargetInBuild In, const Compile &Step);

} // namespace cudalint::make

#endif
