// An object, a shared library or an executable for the host.

#ifndef CUDALINT_LIB_BINARY_HOSTELF_H
#define CUDALINT_LIB_BINARY_HOSTELF_H

#include "cudalint/Binary/BinaryFile.h"
#include <set>

namespace cudalint {

/// Global symbols, gathered over the members of an archive.
struct SymbolUses {
  std::set<std::string> Defined;
  std::set<std::string> Needed;
};

enum class ReadDepth { SymbolsOnly, Everything };

/// Leaves UndefinedSymbols empty, and adds to \p Symbols instead.
Expected<BinaryFile> readHostElf(StringRef Bytes, ReadDepth Depth,
                                 SymbolUses &Symbols);

} // namespace cudalint

#endif
