// Compiles a project's own sources with nvcc, away from the project.

#ifndef CUDALINT_VERIFY_SOURCETREE_H
#define CUDALINT_VERIFY_SOURCETREE_H

#include "cudalint/Cuda/ArchFlags.h"
#include "cudalint/Verify/Machine.h"
#include <map>

namespace cudalint {

/// All that nvcc may be told of a file. Paths are absolute.
struct SourceCompile {
  std::string Path;
  std::vector<std::string> Defines, IncludeDirs, ForcedIncludes;
  /// "17", or empty.
  std::string Standard;
  ArchSet Archs;
  bool IsRelocatable = false;
  /// It is part of a PyTorch extension, and gets what that builder adds.
  bool IsByTorch = false;
  /// Searched for headers after all others.
  std::vector<std::string> LastIncludeDirs;
  /// Unless this is empty, a program is made of the source with this after it.
  std::string NewMain;
};

struct CompilerError {
  /// In the project; empty if the error is in no file of it.
  std::string Path;
  unsigned Line = 0;
  std::string Message;
};

struct SourceOutcome {
  /// Empty if nvcc was run to its end.
  std::string WhySkipped;
  std::vector<CompilerError> Errors;
  /// Where the object or the program is.
  std::string Output;
};

/// A copy of a project, made of links but for the files that are replaced.
class SourceTree {
public:
  /// \p Folder is made. \p Replaced is by absolute path.
  static Expected<SourceTree>
  create(StringRef Root, StringRef Folder,
         const std::map<std::string, std::string> &Replaced);

  std::vector<SourceOutcome> compile(ArrayRef<SourceCompile> Sources,
                                     const InstalledNvcc &Nvcc, unsigned Jobs,
                                     raw_ostream *Progress) const;

private:
  SourceTree(StringRef Root, StringRef Folder) : Root(Root), Folder(Folder) {}

  std::string inCopy(StringRef Path) const;
  Expected<std::vector<std::string>> commandFor(const SourceCompile &Source,
                                                const InstalledNvcc &Nvcc,
                                                const std::string &Stem) const;
  std::vector<CompilerError> errorsIn(StringRef Output) const;

  std::string Root, Folder;
};

} // namespace cudalint

#endif
