// Analyses that several users share, each made when it is first asked for.

#ifndef CUDALINT_CORE_ANALYSISSET_H
#define CUDALINT_CORE_ANALYSISSET_H

#include <map>
#include <memory>

namespace cudalint {

class AnalysisSet {
public:
  template <typename Analysis> Analysis &get(auto &From) {
    static const char Key = 0;
    std::shared_ptr<void> &Slot = Made[&Key];
    if (!Slot)
      Slot = std::make_shared<Analysis>(From);
    return *static_cast<Analysis *>(Slot.get());
  }

private:
  std::map<const void *, std::shared_ptr<void>> Made;
};

} // namespace cudalint

#endif
