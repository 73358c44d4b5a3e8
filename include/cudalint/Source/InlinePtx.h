// The instructions in an `asm` statement.

#ifndef CUDALINT_SOURCE_INLINEPTX_H
#define CUDALINT_SOURCE_INLINEPTX_H

#include "cudalint/Core/SourceFile.h"

namespace cudalint {

class Code;
namespace syntax {
struct Asm;
} // namespace syntax

struct PtxInstruction {
  /// With its modifiers: `cp.async.wait_all`.
  std::string Opcode;
  /// The opcode, or else all of the string in which it starts.
  Span Where;
  /// The real compiler might not see it.
  bool IsDoubtful = false;

  StringRef mnemonic() const { return StringRef(Opcode).split('.').first; }
  bool hasModifier(StringRef Modifier) const;
  /// Whether the opcode is \p Parts, with or without more modifiers.
  bool startsWith(StringRef Parts) const;
};

std::vector<PtxInstruction> instructionsOf(const Code &In,
                                           const syntax::Asm &Statement);
/// The `asm` statements for whose text and first token \p Matters holds.
SmallVector<const syntax::Asm *>
findAssembly(const Code &In, function_ref<bool(StringRef, uint32_t)> Matters);

} // namespace cudalint

#endif
