#include "Command.h"
#include "FatalTrouble.h"
#include "cudalint/Core/Wording.h"
#include "cudalint/Cuda/CompilerArguments.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include <deque>

using namespace cudalint;
namespace cl = llvm::cl;

static ExitCode fail(StringRef Messages) {
  for (StringRef Message : llvm::split(Messages, '\n'))
    llvm::errs() << "cudalint: error: " << toPrintable(Message) << '\n';
  return CouldNotRun;
}

static void printHelp(const Command &Chosen, bool WasNamed) {
  constexpr unsigned Width = 29;
  raw_ostream &Out = output();
  Out << (WasNamed ? Chosen.getDescription() : "A linter for CUDA projects")
      << "\n\nusage: cudalint " << (WasNamed ? Chosen.getName() : "[COMMAND]")
      << Chosen.synopsis() << '\n';
  if (!WasNamed) {
    Out << "\ncommands:\n";
    for (const Command *Each : Command::all())
      Out << "  " << llvm::left_justify(Each->getName(), Width)
          << Each->getDescription() << '\n';
  }
  Out << "\noptions:\n";
  for (const cl::Option *Flag : Chosen.flags())
    Out << "  "
        << llvm::left_justify(spell(*Flag) + " " + Flag->ValueStr.str(), Width)
        << Flag->HelpStr << '\n';
  Out << "  " << llvm::left_justify("-h, --help", Width) << "Print this help\n"
      << "  " << llvm::left_justify("--version", Width)
      << "Print the version\n";
}

/// LLVM's parser would suggest its own options, and takes any other for a path
/// once it has seen one.
static Error checkFlagNames(const Command &Chosen,
                            ArrayRef<const char *> Arguments) {
  std::vector<std::string> Valid = {"--help", "--version"};
  for (const cl::Option *Flag : Chosen.flags())
    Valid.push_back(spell(*Flag));
  while (!Arguments.empty() && StringRef(Arguments.front()) != "--") {
    StringRef Word = Arguments.consume_front();
    if (!Word.starts_with("-") || Word == "-")
      continue;
    StringRef Name =
        Word.starts_with("--") ? Word.split('=').first : Word.take_front(2);
    if (!llvm::is_contained(Valid, Name))
      return llvm::createStringError("unknown flag '" + Word.split('=').first +
                                     "'" +
                                     suggestName(Word.split('=').first, Valid));
    const cl::Option *Flag = Chosen.OptionsMap.lookup(Name.ltrim('-'));
    if (Word == Name && !Arguments.empty() && Flag &&
        Flag->getValueExpectedFlag() == cl::ValueRequired)
      Arguments.consume_front();
  }
  return Error::success();
}

/// A first word that is neither a path nor a command is a misspelt one of them.
static Error checkFirstWord(StringRef Word) {
  if (Word.empty() || Word.starts_with("-") || llvm::sys::fs::exists(Word))
    return Error::success();
  for (const Command *Each : Command::all())
    if (Word.edit_distance(Each->getName()) <= 2)
      return llvm::createStringError(
          "'" + Word + "' is no command, file or folder; did you mean '" +
          Each->getName() + "'?");
  return Error::success();
}

/// Removes what follows `--`, unless that starts with a path to lint.
static std::vector<std::string>
takeCommand(std::vector<const char *> &Arguments) {
  auto Dashes = llvm::find(Arguments, StringRef("--"));
  if (Arguments.end() - Dashes < 3 ||
      (llvm::sys::fs::exists(Dashes[1]) && !classifyCompiler(Dashes[1])))
    return {};
  std::vector<std::string> Words(Dashes + 1, Arguments.end());
  Arguments.erase(Dashes, Arguments.end());
  return Words;
}

static Expected<ExitCode> run(std::vector<const char *> Arguments) {
  if (Arguments.size() > 1 && StringRef(Arguments[1]) == "help" &&
      !llvm::sys::fs::exists("help")) {
    Arguments.erase(Arguments.begin() + 1);
    Arguments.push_back("--help");
  }
  StringRef First = Arguments.size() > 1 ? Arguments[1] : "";
  bool WasNamed = Command::find(First);
  if (!WasNamed) {
    if (Error Failure = checkFirstWord(First))
      return Failure;
    Arguments.insert(Arguments.begin() + 1, "check");
  }
  Command &Chosen = *Command::find(Arguments[1]);
  for (StringRef Word : ArrayRef(Arguments).take_until(
           [](StringRef Word) { return Word == "--"; })) {
    if (Word == "--help" || Word == "-h") {
      printHelp(Chosen, WasNamed);
      return Clean;
    }
    if (Word == "--version") {
      output() << "cudalint " << version() << " (knows "
               << describeToolkits(allToolkits()) << ")\n";
      return Clean;
    }
  }
  if (Error Failure = checkFlagNames(Chosen, ArrayRef(Arguments).drop_front(2)))
    return Failure;
  if (Chosen.getName() == "check")
    Chosen.Trailing = takeCommand(Arguments);
  // LLVM reads `@name` as a file of arguments, and here it is a path.
  std::deque<std::string> Paths;
  for (const char *&Word : Arguments)
    if (Word[0] == '@')
      Word = Paths.emplace_back(std::string("./") + Word).c_str();
  if (!cl::ParseCommandLineOptions(Arguments.size(), Arguments.data(), "",
                                   &llvm::errs()))
    return CouldNotRun;
  return Chosen.Run();
}

int main(int Count, const char **Arguments) {
  reportFatalTrouble();
  Expected<ExitCode> Code = run({Arguments, Arguments + Count});
  llvm::outs().flush();
  if (std::error_code Failure = llvm::outs().error()) {
    llvm::outs().clear_error();
    llvm::consumeError(Code.takeError());
    return fail("the output could not be written: " + Failure.message());
  }
  return Code ? *Code : fail(llvm::toString(Code.takeError()));
}
