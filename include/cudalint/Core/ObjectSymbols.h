// What a linker sees of an object file.

#ifndef CUDALINT_CORE_OBJECTSYMBOLS_H
#define CUDALINT_CORE_OBJECTSYMBOLS_H

#include <string>
#include <vector>

namespace cudalint {

struct ObjectSymbols {
  std::vector<std::string> Needed;
  std::vector<std::string> Defined;
};

} // namespace cudalint

#endif
