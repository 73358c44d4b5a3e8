#include "Command.h"
#include "cudalint/Core/Wording.h"

namespace cudalint {

static std::vector<Command *> &registry() {
  static std::vector<Command *> Commands;
  return Commands;
}

Command::Command(StringRef Name, StringRef Description,
                 Expected<ExitCode> (*Run)())
    : SubCommand(Name, Description), Run(Run) {
  registry().insert(
      std::ranges::upper_bound(registry(), Name, {}, &Command::getName), this);
}

ArrayRef<Command *> Command::all() { return registry(); }

Command *Command::find(StringRef Name) {
  for (Command *Each : all())
    if (Each->getName() == Name)
      return Each;
  return nullptr;
}

std::vector<const llvm::cl::Option *> Command::flags() const {
  std::vector<const llvm::cl::Option *> Flags;
  for (const auto &Entry : OptionsMap)
    if (Entry.second->Subs.contains(this) &&
        Entry.second->getOptionHiddenFlag() == llvm::cl::NotHidden)
      Flags.push_back(Entry.second);
  std::ranges::sort(Flags, {}, &llvm::cl::Option::ArgStr);
  return Flags;
}

std::string Command::synopsis() const {
  std::string Words = flags().empty() ? "" : " [OPTIONS]";
  for (const llvm::cl::Option *Operand : PositionalOpts)
    Words += " " + Operand->HelpStr.str();
  return Words;
}

std::string spell(const llvm::cl::Option &Flag) {
  return (Flag.ArgStr.size() == 1 ? "-" : "--") + Flag.ArgStr.str();
}

StringRef version() { return CUDALINT_VERSION; }

static bool isSet(const char *Variable) {
  const char *Value = std::getenv(Variable);
  return Value && *Value;
}

llvm::raw_fd_ostream &output() {
  llvm::raw_fd_ostream &Out = llvm::outs();
  Out.enable_colors(!isSet("NO_COLOR") &&
                    (Out.has_colors() || isSet("FORCE_COLOR")));
  return Out;
}

Expected<bool> isJsonFormat(StringRef Name) {
  if (Name == "text" || Name == "json")
    return Name == "json";
  return llvm::createStringError("unknown format '" + Name + "'" +
                                 suggestName(Name, {"text", "json"}));
}

} // namespace cudalint
