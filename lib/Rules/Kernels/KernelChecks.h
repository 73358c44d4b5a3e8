// Runs the rules that look inside kernels. They share the passes over a unit
// and the traces of a launch, and a kernel is judged once in each worker.

#ifndef CUDALINT_LIB_RULES_KERNELS_KERNELCHECKS_H
#define CUDALINT_LIB_RULES_KERNELS_KERNELCHECKS_H

#include "Kernels/Trace.h"
#include "SourceRule.h"

namespace cudalint::kernels {

/// One kernel with one launch, which may be a supposed one.
class Launched {
public:
  Launched(Code &Device, Arch Target, const KernelInstance &Instance,
           const KernelLaunch &Launch)
      : Device(Device), Target(Target), Instance(Instance),
        Setting(*Instance.Form, Launch, false) {}

  Trace &generous();
  /// The generous one itself, if nothing is supposed.
  Trace &modest();
  /// Adds the launch to the finding: as a note, and for `verify`.
  void attach(Finding &Found, Trace &In, Model &Values, Test Asked,
              StringRef Tool) const;
  /// Leaves it unjudged, if it asserts something of numbers that are supposed.
  void withdrawIfAsserted(std::vector<Finding> &Found);
  /// Keeps the first reason.
  void leaveUnjudged(Span Where, const Twine &Why);

  Code &Device;
  Arch Target;
  const KernelInstance &Instance;
  const Scenarios Setting;
  std::string WhyUnjudged;

private:
  std::optional<Trace> Generous, Modest;
  bool HasCompared = false;
};

struct Check {
  /// A unit is passed over unless some file of it has one of these words.
  ArrayRef<StringRef> Words;
  /// Adds tokens that every kernel with a finding leads to.
  void (*FindSuspects)(Code &Device, llvm::SmallVectorImpl<uint32_t> &Tokens);
  void (*Run)(Launched &Judged, std::vector<Finding> &Found);
  /// It judges a device function that no kernel is seen to call, too.
  bool TakesHelpers = false;
};

/// Each is in its rule's file.
extern const Check SharedRaces, DivergentBarriers, DivergentWarps, Overruns;

std::vector<Finding> findingsOf(const Check &Wanted, Code &In);
template <const Check &Own> std::vector<Finding> findingsOf(Code &In) {
  return findingsOf(Own, In);
}

/// Another file may show the block that a finding only supposes.
void askForLaunches(RuleContext &Context);

template <const Check &Own>
inline constexpr RuleSteps StepsOf = {[](RuleContext &Context) {
                                        askForLaunches(Context);
                                        reportAsRead<findingsOf<Own>>(Context);
                                      },
                                      Reading<findingsOf<Own>>};

} // namespace cudalint::kernels

#endif
