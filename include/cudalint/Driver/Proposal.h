// Settings that a project's own files suggest.

#ifndef CUDALINT_DRIVER_PROPOSAL_H
#define CUDALINT_DRIVER_PROPOSAL_H

#include "cudalint/Cuda/Toolkit.h"
#include <set>

namespace cudalint {

/// Paths are relative to the project's folder.
struct Proposal {
  /// From the oldest to the newest that a Dockerfile or a CI job names.
  ArrayRef<Toolkit> Toolkits;
  /// The files that name one.
  std::set<std::string> ToolkitSources;
  /// Folders whose names say that they hold other people's code.
  std::set<std::string> Vendored;
  /// Sources that a program wrote. A folder that holds no others ends in `/`.
  std::set<std::string> Generated;
};

Proposal proposeSettings(const std::string &Directory);

} // namespace cudalint

#endif
