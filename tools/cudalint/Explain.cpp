// `cudalint explain` and `cudalint rules`.

#include "Command.h"
#include "Troubleshooting.h"
#include "cudalint/Rules/Rule.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/MemoryBuffer.h"

namespace cudalint {

namespace cl = llvm::cl;

static Expected<ExitCode> runExplain();
static Expected<ExitCode> runRules();

static Command Explain("explain",
                       "Explain a rule, or an error of a CUDA build or program",
                       runExplain);
static cl::list<std::string> Words(cl::Positional, cl::sub(Explain),
                                   cl::desc("RULE | \"ERROR TEXT\" | -"));
static Command Rules("rules", "List the rules", runRules);

static Expected<ExitCode> explainRule(StringRef Name) {
  Expected<const Rule &> Found = findRule(Name);
  if (!Found)
    return Found.takeError();
  output() << Found->page();
  return Clean;
}

static Expected<ExitCode> explainError(StringRef Pasted) {
  std::vector<StringRef> Sections = sectionsAbout(Pasted);
  if (Sections.empty())
    return llvm::createStringError(
        "that holds none of the errors that cudalint knows: " +
        llvm::join(knownErrors(), "; "));
  output() << "## " << llvm::join(Sections, "\n## ");
  return Clean;
}

static Expected<ExitCode> runExplain() {
  std::string Given = llvm::join(Words, " ");
  if (Given.empty())
    return llvm::createStringError("name a rule (`cudalint rules` lists them), "
                                   "or paste an error; - reads standard input");
  if (Given == "-") {
    auto Input = llvm::MemoryBuffer::getSTDIN();
    if (!Input)
      return llvm::errorCodeToError(Input.getError());
    return explainError((*Input)->getBuffer());
  }
  bool IsName = !StringRef(Given).contains(' ') && sectionsAbout(Given).empty();
  return IsName ? explainRule(Given) : explainError(Given);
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
