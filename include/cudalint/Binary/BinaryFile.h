// The GPU code and the symbols in a built file. Nothing is ever executed, and
// the bytes may be anything.

#ifndef CUDALINT_BINARY_BINARYFILE_H
#define CUDALINT_BINARY_BINARYFILE_H

#include "cudalint/Core/ObjectSymbols.h"
#include "cudalint/Cuda/Architecture.h"
#include "llvm/Support/MemoryBufferRef.h"
#include <vector>

namespace cudalint {

/// The GPU code of one compile or one device link: a fat binary.
struct GpuModule {
  enum class Kind {
    /// The driver loads it as it is.
    Whole,
    /// Built with `-rdc`, as an input of a device link.
    Relocatable,
    /// The output of a device link.
    Linked,
  };

  Kind Type = Kind::Whole;
  /// The archive member that holds it; empty outside an archive.
  std::string Member;
  /// The source file's name; empty if the file does not tell.
  std::string Source;
  /// Machine code and PTX, in the order of the file.
  std::vector<GpuCode> Images;
  /// The architectures of its code for link-time optimisation.
  std::vector<Arch> LtoImages;
  /// Mangled and sorted.
  std::vector<std::string> Kernels;
  /// False if it defines no function and no variable, so that it is never
  /// loaded.
  bool HasDeviceCode = false;
};

struct BinaryFile {
  enum class Kind { Executable, SharedLibrary, Object, Archive, FatBinary };

  Kind Type = Kind::Object;
  std::vector<GpuModule> Modules;
  /// The symbols that it needs and no part of it defines, sorted. Weak ones,
  /// which may stay undefined, are left out.
  std::vector<std::string> UndefinedSymbols;
  /// The shared libraries that are loaded with it: "libcuda.so.1".
  std::vector<std::string> NeededLibraries;
  /// The driver's functions whose names are among its strings, sorted. Only a
  /// linked file is searched.
  std::vector<std::string> DriverFunctionStrings;
  /// Whether a string names the driver's file, as `dlopen` needs.
  bool NamesDriverFile = false;
};

/// Reads a 64-bit little-endian ELF file, an archive of them, or a fat binary.
/// The members of a thin archive are read from beside the buffer's name.
Expected<BinaryFile> readBinary(llvm::MemoryBufferRef Bytes);
Expected<BinaryFile> readBinaryFile(StringRef Path);

/// The symbols of an object, or of each member of an archive.
Expected<std::vector<ObjectSymbols>>
readObjectSymbols(llvm::MemoryBufferRef Bytes);

} // namespace cudalint

#endif
