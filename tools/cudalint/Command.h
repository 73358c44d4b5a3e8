// The commands of the `cudalint` program.

#ifndef CUDALINT_TOOLS_CUDALINT_COMMAND_H
#define CUDALINT_TOOLS_CUDALINT_COMMAND_H

#include "cudalint/Core/LLVM.h"
#include "llvm/Support/CommandLine.h"

namespace cudalint {

enum ExitCode { Clean = 0, HasFindings = 1, CouldNotRun = 2 };

/// A static object of this class adds a command. An error that it returns is
/// printed, and the program exits with CouldNotRun.
class Command : public llvm::cl::SubCommand {
public:
  Command(StringRef Name, StringRef Description, Expected<ExitCode> (*Run)());

  /// Sorted by name.
  static ArrayRef<Command *> all();
  /// Null if there is none.
  static Command *find(StringRef Name);

  /// Sorted by name, and without the hidden ones and those that LLVM's own
  /// libraries register.
  std::vector<const llvm::cl::Option *> flags() const;
  /// What may follow the command's name: " [OPTIONS] [PATH...]".
  std::string synopsis() const;

  Expected<ExitCode> (*const Run)();
  /// The words after `--`, if they are a command and not paths.
  std::vector<std::string> Trailing;
};

/// "--fix", "-j".
std::string spell(const llvm::cl::Option &Flag);

/// "0.1.0".
StringRef version();

/// Standard output, with colours if it is a terminal that wants them.
llvm::raw_fd_ostream &output();

/// Reads `--format` for a command that prints either text or JSON.
Expected<bool> isJsonFormat(StringRef Name);

} // namespace cudalint

#endif
