// The builds that scripts, images and presets start with variables of their
// own.

#ifndef CUDALINT_LIB_BUILD_SCRIPTS_STARTEDBUILDS_H
#define CUDALINT_LIB_BUILD_SCRIPTS_STARTEDBUILDS_H

#include "cudalint/Build/Readers.h"

namespace cudalint::scripts {

/// Where commands run.
struct Machine {
  ArrayRef<Toolkit> Toolkits;
  bool KnowsToolkit = true;
  /// An image that is being built, and that sets no architectures by itself.
  bool IsImage = false;

  /// Follows what \p Description says of the toolkit: `/opt/cuda-12.4/bin`,
  /// `module load cuda/11.8`, `nvidia/cuda:12.2.0`. False if it says nothing.
  bool adoptToolkitIn(StringRef Description);
  void stamp(Build &Result) const;
};

struct BuildRequest {
  BuildSystem System = BuildSystem::Make;
  std::string Path;
  /// With StartedAt, Arguments and Environment filled in.
  BuildOptions Options;
  Machine On;
};

/// The architectures that the command \p Words plainly asks of a build that
/// cannot be read.
ArchSet givenArchs(const BuildRequest &Asked, ArrayRef<Text> Words);

class StartedBuilds {
public:
  StartedBuilds(FileStore &Files, const BuildOptions &Options)
      : Files(Files), Options(Options) {}

  /// Reads the build, unless it would show nothing new.
  void start(BuildRequest Asked);
  /// The command at \p Where edits a file in place, whose path has that ending.
  void noteEdit(Span Where, std::string Ending) {
    Edits.emplace(Where, std::move(Ending));
  }
  /// Without the builds whose starter edits their files first.
  std::vector<Build> finish() &&;

  FileStore &Files;
  const BuildOptions &Options;
  /// The scripts' own builds too.
  std::vector<Build> Builds;

private:
  std::set<std::string> Seen;
  std::set<std::pair<Span, std::string>> Edits;
};

void readShellScript(const SourceFile &File, StartedBuilds &Into);
void readDockerfile(const SourceFile &File, StartedBuilds &Into);
void readWorkflow(const SourceFile &File, StartedBuilds &Into);
void readPyProject(const SourceFile &File, StartedBuilds &Into);
void readPresets(const SourceFile &File, StartedBuilds &Into);

} // namespace cudalint::scripts

#endif
