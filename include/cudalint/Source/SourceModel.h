// The facts of a whole project.

#ifndef CUDALINT_SOURCE_SOURCEMODEL_H
#define CUDALINT_SOURCE_SOURCEMODEL_H

#include "cudalint/Core/ObjectSymbols.h"
#include "cudalint/Source/Facts.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include <deque>
#include <map>

namespace cudalint {

struct Compile;

struct SourceModel {
  std::deque<Unit> Units;
  /// The units of each compile in the build model. A unit of no compile is a
  /// file that no build names.
  llvm::DenseMap<const Compile *, std::vector<const Unit *>> UnitsOfCompile;
  /// Likewise, with macros that an absent header may define.
  llvm::DenseMap<const Compile *, std::vector<const Unit *>> SupposedOfCompile;
  /// Each file as the first configuration that compiles it has it, in the
  /// order of Units. The rest exist only under some switch.
  std::vector<const Unit *> DefaultUnits;
  /// Folders with a setup.py or a pyproject.toml.
  std::vector<std::string> PythonPackages;
  /// The sources in languages that may call C functions, such as Rust and Go.
  std::vector<std::string> ForeignSources;
  /// The prebuilt objects and archives that could be read, by path.
  std::map<std::string, std::vector<ObjectSymbols>> Prebuilt;

  ArrayRef<const Unit *> unitsOf(const Compile &Step) const {
    auto Found = UnitsOfCompile.find(&Step);
    return Found == UnitsOfCompile.end() ? ArrayRef<const Unit *>()
                                         : ArrayRef(Found->second);
  }
};

} // namespace cudalint

#endif
