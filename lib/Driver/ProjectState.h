// What a lint has read of one selection, and what the next may take over.

#ifndef CUDALINT_LIB_DRIVER_PROJECTSTATE_H
#define CUDALINT_LIB_DRIVER_PROJECTSTATE_H

#include "CacheFolder.h"
#include "CudaMentions.h"
#include "Outlines.h"
#include "Selection.h"
#include "SourceRunner.h"

namespace cudalint {

class ProjectState {
public:
  /// That of an earlier lint, if \p Request has a memory of it and only sources
  /// have changed. \p Purpose stands for the options of builds and sources.
  static std::shared_ptr<ProjectState>
  of(const LintRequest &Request, const Selection &Selected, StringRef Purpose);

  ProjectState(const LintRequest &Request, const Selection &Selected,
               StringRef Purpose);

  bool hasBuilds() const { return BuildInputs.has_value(); }
  /// They may lean on all that has been read so far.
  void setBuilds(BuildModel Builds);

  /// The one runner, which gets \p Inputs for what it does next.
  SourceRunner &runner(SourceInputs Inputs);
  MentionIndex &mentions();
  OutlineIndex &outlines();

  /// Ends a lint: writes to the cache, and gives back memory.
  void rest();

  const std::shared_ptr<LintedProject> Project;
  /// As in Selection.
  const std::vector<std::string> All, Included;
  CacheFolder Folder;
  /// As in SourceInputs.
  std::vector<FactReader> Readers;
  /// No later lint may take it over.
  bool IsSpent = false;

private:
  /// Makes \p Files see what \p Request does.
  void prepare(FileStore &Files, const LintRequest &Request);
  /// Takes in the edits since the last lint, unless more than sources differs.
  bool catchUp(const LintRequest &Request);

  std::string Purpose;
  std::shared_ptr<FileStamps> Stamps;
  /// How many of the store's inputs the builds lean on.
  std::optional<size_t> BuildInputs;
  std::vector<std::string> Overlaid;
  /// Of all versions of the edited files, which are kept.
  size_t EditedBytes = 0;
  std::optional<MentionIndex> Mentions;
  std::optional<OutlineIndex> Outlines;
  std::optional<SourceRunner> Runner;
};

} // namespace cudalint

#endif
