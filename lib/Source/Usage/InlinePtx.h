// The instructions in an `asm` statement.

#ifndef CUDALINT_LIB_SOURCE_USAGE_INLINEPTX_H
#define CUDALINT_LIB_SOURCE_USAGE_INLINEPTX_H

#include "Usage/Code.h"

namespace cudalint {

struct PtxInstruction {
  /// With its modifiers: `cp.async.wait_all`.
  std::string Opcode;
  /// The string in which it starts.
  uint32_t Token = 0;
  /// The opcode, or else all of that string.
  Span Where;

  StringRef mnemonic() const { return StringRef(Opcode).split('.').first; }
  bool hasModifier(StringRef Modifier) const;
  /// Whether the opcode is \p Parts, with or without more modifiers.
  bool startsWith(StringRef Parts) const;
};

/// Empty unless such a statement starts at \p At.
std::vector<PtxInstruction> instructionsAt(const Code &In, uint32_t At);

} // namespace cudalint

#endif
