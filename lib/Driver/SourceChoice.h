// Chooses the sources that the verdicts on a few files need: at first those
// that hold the files, and then those that can answer the rules' questions.

#ifndef CUDALINT_LIB_DRIVER_SOURCECHOICE_H
#define CUDALINT_LIB_DRIVER_SOURCECHOICE_H

#include "Outlines.h"
#include "cudalint/Build/BuildModel.h"
#include "cudalint/Rules/Focus.h"
#include "cudalint/Source/SourceModel.h"

namespace cudalint {

class SourceChoice {
public:
  SourceChoice(FileStore &Files, OutlineIndex &Index, const BuildModel &Builds,
               ArrayRef<std::string> ProjectFiles,
               const llvm::StringSet<> &Wanted);

  /// Says whether the rules must run again.
  bool answer(Focus::Questions &Asked, const SourceModel &Read);

  const llvm::StringSet<> &paths() const { return Chosen; }
  /// Whether some wanted file is, or may be, included by another.
  bool hasHeader() const { return HasHeader; }
  /// The wanted files, and one includer of each.
  const llvm::StringSet<> &fewestPaths() const { return Fewest; }
  /// Those that are chosen only to answer a question.
  const llvm::StringSet<> &consulted() const { return Consulted; }

private:
  bool isSource(StringRef Path) const;
  /// The sources that may include the file, the nearest first; or the headers,
  /// if no source does.
  std::vector<StringRef> includersOf(StringRef Path);
  void indexIncludes();
  /// Sees to it that some unit has the file.
  void show(StringRef Path, const SourceModel &Read);
  void showLaunches(const SourceModel &Read);

  FileStore &Files;
  ArrayRef<std::string> ProjectFiles;
  OutlineIndex &Index;
  llvm::StringSet<> Compiled, Chosen, Fewest, Consulted;
  /// The sources and the headers.
  std::vector<StringRef> Code;
  /// By the last component of the included path.
  llvm::StringMap<SmallVector<StringRef, 2>> Includers;
  StringRef FirstWanted;
  bool HasHeader = false;
  Focus::Questions Answered;
};

} // namespace cudalint

#endif
