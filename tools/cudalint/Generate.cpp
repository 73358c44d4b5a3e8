// `cudalint generate`: shell completion and the man page, from the commands and
// flags that the program has.

#include "Command.h"
#include "cudalint/Report/Report.h"
#include "cudalint/Rules/Rule.h"
#include "llvm/ADT/StringExtras.h"

namespace cudalint {

namespace cl = llvm::cl;

static Expected<ExitCode> runGenerate();

static Command Generate("generate", "Print shell completion or the man page",
                        runGenerate);
static cl::opt<std::string> Wanted(cl::Positional, cl::sub(Generate),
                                   cl::desc("bash|zsh|man"));

template <typename Range, typename Function>
static std::string wordsOf(const Range &Items, Function NameOf) {
  return llvm::join(llvm::map_range(Items, NameOf), " ");
}

static void printBash(raw_ostream &Out) {
  std::string Rules = wordsOf(
      allRules(), [](const Rule &Each) { return StringRef(Each.Name); });
  Out << "_cudalint() {\n"
         "  local word=${COMP_WORDS[COMP_CWORD]} choices=\n"
         "  if [[ $word == -* ]]; then\n"
         "    case ${COMP_WORDS[1]} in\n";
  auto PrintFlags = [&](StringRef Pattern, const Command &Each) {
    Out << "    " << Pattern << ") choices='--help "
        << wordsOf(Each.flags(), [](auto *Flag) { return spell(*Flag); })
        << "' ;;\n";
  };
  for (const Command *Each : Command::all())
    PrintFlags(Each->getName(), *Each);
  PrintFlags("*", *Command::find("check"));
  Out << "    esac\n"
         "  elif ((COMP_CWORD == 1)); then\n"
         "    choices='"
      << wordsOf(Command::all(), [](auto *Each) { return Each->getName(); })
      << "'\n"
         "  else\n"
         "    case ${COMP_WORDS[COMP_CWORD - 1]} in\n"
         "    explain | --select | --extend-select | --ignore) choices='"
      << Rules
      << "' ;;\n"
         "    --format) choices='"
      << wordsOf(allFormats(),
                 [](const Format &Each) { return StringRef(Each.Name); })
      << "' ;;\n"
         "    --fail-on) choices='error warning note' ;;\n"
         "    esac\n"
         "  fi\n"
         "  COMPREPLY=($(compgen -W \"$choices\" -- \"$word\"))\n"
         "}\n"
         "complete -o default -F _cudalint cudalint\n";
}

static std::string roff(StringRef Words) {
  // \& keeps a leading dot from being a request.
  std::string Result = "\\&";
  for (char C : Words)
    Result += C == '-' ? "\\-" : C == '\\' ? "\\e" : std::string(1, C);
  return Result + "\n";
}

static void printManPage(raw_ostream &Out) {
  Out << ".TH CUDALINT 1 \"\" \"cudalint " << version()
      << "\"\n.SH NAME\ncudalint \\- a linter for CUDA projects\n"
         ".SH SYNOPSIS\n.B cudalint\n[COMMAND] [OPTIONS] [PATH...]\n"
         ".SH DESCRIPTION\nFinds what will break in a CUDA project's sources "
         "and build files.\nIt needs no build, toolkit or GPU, and runs "
         "nothing of the project.\n.SH COMMANDS\n";
  for (const Command *Each : Command::all()) {
    Out << ".SS "
        << roff("cudalint " + Each->getName().str() + Each->synopsis())
        << roff(Each->getDescription());
    for (const cl::Option *Flag : Each->flags())
      Out << ".TP\n.B " << roff(spell(*Flag) + " " + Flag->ValueStr.str())
          << roff(Flag->HelpStr);
  }
  Out << ".SH RULES\n";
  for (const Rule &Each : allRules())
    Out << ".TP\n.B " << roff(Each.Name) << roff(Each.summary());
  Out << ".SH FILES\n.TP\n.B .cudalint.yaml\nThe settings; the closest one "
         "holds.\n.SH EXIT STATUS\n0 if no warning or error is left, 1 if some "
         "are, 2 if cudalint could not do its job.\n";
}

static Expected<ExitCode> runGenerate() {
  if (!llvm::is_contained({"bash", "zsh", "man"}, StringRef(Wanted)))
    return llvm::createStringError("name what to print: bash, zsh or man");
  if (Wanted == "zsh")
    output() << "autoload -U +X bashcompinit && bashcompinit\n";
  (Wanted == "man" ? printManPage : printBash)(output());
  return Clean;
}

} // namespace cudalint
