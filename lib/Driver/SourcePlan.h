// Every way in which each source file is compiled.

#ifndef CUDALINT_LIB_DRIVER_SOURCEPLAN_H
#define CUDALINT_LIB_DRIVER_SOURCEPLAN_H

#include "CudaMentions.h"
#include "cudalint/Build/BuildModel.h"
#include "cudalint/Source/SourceAnalyzer.h"
#include "llvm/ADT/StringSet.h"
#include <map>

namespace cudalint {

struct SourceUse {
  const SourceFlags *Flags = nullptr;
  /// These are null for a file that no build names.
  const Build *Project = nullptr;
  const Configuration *Variant = nullptr;
  const Target *Output = nullptr;
  const Compile *Step = nullptr;
  /// It is in the first configuration of its build that compiles the file.
  bool IsDefault = true;
  /// Its configuration compiles CUDA.
  bool HasCuda = false;
  /// It is a default use, but is read only if it may show something new.
  bool IsDeferred = false;
  /// The file is to be analysed with these flags.
  bool IsWanted = true;
};

struct PlannedFile {
  std::vector<SourceUse> Uses;
  /// The macros of the configurations that are not judged.
  std::set<std::string> OtherMacros;
  /// Nothing ties it to CUDA code, so one set of flags stands for all.
  bool IsPlain = false;
  /// It is first read with just the directives of its headers.
  bool IsThin = false;
  /// As in SourceJob.
  std::vector<Unit::OutsideLaunch> LaunchesElsewhere;
  std::vector<Unit> Units;
  /// An index in Units for the flags that are done; NoIndex if they failed.
  std::map<const SourceFlags *, uint32_t> UnitOfFlags;

  /// Has it analysed anew, with the flags that are wanted.
  void forget() {
    Units.clear();
    UnitOfFlags.clear();
  }
  /// Null unless the file was analysed with just those flags.
  const Unit *unitOf(const SourceUse &Use) const;
  /// What the default uses compile its device code for, and the lower
  /// architectures of a switch that leaves their flags alone. Ascending.
  std::vector<Arch> defaultArchs() const;
  /// Tells \p Job what its builds decide, and what they leave open.
  void describeMacros(SourceJob &Job) const;
};

class SourcePlan {
public:
  explicit SourcePlan(FileStore &Store) : Store(Store) {}

  /// At first, only the default uses are wanted. Takes \p Only those files,
  /// unless that is null.
  void addBuild(const Build &Project, const llvm::StringSet<> *Only,
                MentionIndex &Index);
  void addLooseFile(const std::string &Path, Language Lang,
                    const Toolkit &Nvcc);
  /// Adds a use like \p Base, with macros that an absent header may define.
  void addSupposed(PlannedFile &File, SourceUse Base,
                   ArrayRef<std::string> Defines);

  /// By path.
  std::map<std::string, PlannedFile, std::less<>> Files;

private:
  const SourceFlags *flagsOf(const Compile &Step, const Toolkit &Nvcc,
                             bool HasMadeHeader);
  bool mayIncludeMadeHeader(const Compile &Step, StringRef Source,
                            MentionIndex &Index);
  void addCompile(TargetInBuild In, const Compile &Step,
                  ArrayRef<StringRef> Sources, MentionIndex &Index);
  void noteMacros(const Compile &Step);

  FileStore &Store;
  std::set<SourceFlags> FlagPool;
  /// By a source's path and a header's name.
  llvm::DenseMap<std::pair<StringRef, StringRef>, bool> MayInclude;
  /// For the build that is being added.
  llvm::StringMap<const Configuration *> DefaultOfFile;
  /// Of the build that is being added.
  llvm::DenseSet<const Configuration *> WithCuda;
};

} // namespace cudalint

#endif
