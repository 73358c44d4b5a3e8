#include "FatalTrouble.h"
#include "Command.h"
#include "llvm/Support/ErrorHandling.h"
#include <csignal>
#include <unistd.h>

namespace cudalint {

[[noreturn]] static void giveUp(StringRef Message) {
  std::ignore = write(STDERR_FILENO, Message.data(), Message.size());
  _exit(CouldNotRun);
}

static void onOutOfMemory() { giveUp("cudalint: error: out of memory\n"); }

static void onCrash(int) {
  giveUp("cudalint: error: cudalint crashed, which is a bug in it\n");
}

void reportFatalTrouble() {
  std::set_new_handler(onOutOfMemory);
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { onOutOfMemory(); });
  std::signal(SIGXFSZ, SIG_IGN);

  // The handler needs a stack of its own, since the crash may be an overflow.
  static char Spare[64 << 10];
  stack_t Stack{.ss_sp = Spare, .ss_size = sizeof Spare};
  sigaltstack(&Stack, nullptr);
  struct sigaction Action{};
  Action.sa_handler = onCrash;
  Action.sa_flags = SA_ONSTACK;
  for (int Signal : {SIGSEGV, SIGABRT, SIGILL, SIGBUS, SIGTRAP, SIGFPE})
    sigaction(Signal, &Action, nullptr);
}

} // namespace cudalint
