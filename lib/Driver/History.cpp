#include "cudalint/Driver/History.h"
#include "GitTree.h"
#include "Selection.h"
#include "cudalint/Driver/ProjectRoot.h"

namespace cudalint {

static Expected<LintResult> lintAt(StringRef Ref, const std::string &Root,
                                   LintRequest Request) {
  StringRef Checkout = findCheckout(Root);
  if (Checkout.empty())
    return errorIn(Request, Root, " it is not in a git checkout");
  if (Error Failure = readMergeBase(Checkout, Ref).moveInto(Request.Disk))
    return Failure;
  // All of the project, because a requested file may have had another name.
  Request.Paths = {Root};
  Request.Flags.Baseline = "";
  Request.ChecksFixes = Request.Suppresses = false;
  Request.Overlays.clear();
  return lint(Request);
}

Expected<std::vector<KnownFinding>> findingsAt(StringRef Ref,
                                               const LintRequest &Request) {
  Expected<std::vector<Selection>> Selections = selectFiles(Request);
  if (!Selections)
    return Selections.takeError();
  std::set<std::string> Roots;
  for (const Selection &Each : *Selections)
    Roots.insert(Each.Root);
  std::vector<KnownFinding> Known;
  for (const std::string &Root : Roots) {
    Expected<LintResult> Old = lintAt(Ref, Root, Request);
    if (!Old)
      return Old.takeError();
    for (const Finding &Found : Old->Outcome.Findings)
      Known.push_back(KnownFinding::of(Found));
  }
  return Known;
}

} // namespace cudalint
