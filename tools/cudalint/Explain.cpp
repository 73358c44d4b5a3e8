// `cudalint explain` and `cudalint rules`.

#include "Command.h"
#include "cudalint/Rules/Rule.h"
#include "llvm/Support/Format.h"

namespace cudalint {

namespace cl = llvm::cl;

static Expected<ExitCode> runExplain();
static Expected<ExitCode> runRules();

static Command Explain("explain", "Print the page of a rule", runExplain);
static cl::opt<std::string> RuleName(cl::Positional, cl::sub(Explain),
                                     cl::desc("RULE"));
static Command Rules("rules", "List the rules", runRules);

static Expected<ExitCode> runExplain() {
  if (RuleName.empty())
    return llvm::createStringError(
        "name a rule to explain; `cudalint rules` lists them");
  Expected<const Rule &> Found = findRule(RuleName);
  if (!Found)
    return Found.takeError();
  output() << Found->page();
  return Clean;
}

static Expected<ExitCode> runRules() {
  size_t Width = 0;
  for (const Rule &Each : allRules())
    Width = std::max(Width, Each.Name.size() + 2);
  for (const Rule &Each : allRules())
    output() << llvm::left_justify(Each.Name, Width)
             << llvm::left_justify(Each.IsOnByDefault
                                       ? severityName(Each.DefaultLevel)
                                       : "off",
                                   9)
             << Each.summary() << '\n';
  return Clean;
}

} // namespace cudalint
