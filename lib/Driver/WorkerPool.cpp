#include "WorkerPool.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Process.h"
#include <csignal>
#include <fcntl.h>
#include <fstream>
#include <numeric>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cudalint {

using Clock = std::chrono::steady_clock;
using llvm::sys::RetryAfterSignal;

static constexpr int OutOfMemoryStatus = 12;
/// Less than the time between two keystrokes.
static constexpr std::chrono::milliseconds OutdatedInterval{10};

static bool sendAll(int Socket, const void *Data, size_t Size) {
  for (const char *At = static_cast<const char *>(Data); Size;) {
    ssize_t Sent = RetryAfterSignal(-1, send, Socket, At, Size, MSG_NOSIGNAL);
    if (Sent <= 0)
      return false;
    At += Sent;
    Size -= Sent;
  }
  return true;
}

static bool receiveAll(int Socket, void *Data, size_t Size) {
  for (char *At = static_cast<char *>(Data); Size;) {
    ssize_t Received =
        RetryAfterSignal(-1, recv, Socket, At, Size, MSG_WAITALL);
    if (Received <= 0)
      return false;
    At += Received;
    Size -= Received;
  }
  return true;
}

/// Makes a worker's death quiet, and sure to come with its parent's.
static void confine(const WorkerLimits &Limits) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Huge pages would cost each worker megabytes, and win it no time.
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
  for (int Signal :
       {SIGSEGV, SIGABRT, SIGILL, SIGBUS, SIGTRAP, SIGFPE, SIGPROF})
    std::signal(Signal, SIG_DFL);
  llvm::remove_bad_alloc_error_handler();
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { _exit(OutOfMemoryStatus); });
  std::set_new_handler([] { _exit(OutOfMemoryStatus); });
  uint64_t Pages = 0;
  std::ifstream("/proc/self/statm") >> Pages;
  rlim_t Allowed =
      Pages * llvm::sys::Process::getPageSizeEstimate() + Limits.Memory;
  rlimit Memory{}, NoCore{0, 0};
  getrlimit(RLIMIT_AS, &Memory);
  Memory.rlim_cur = std::min(Memory.rlim_cur, Allowed);
  if (Pages)
    setrlimit(RLIMIT_AS, &Memory);
  setrlimit(RLIMIT_CORE, &NoCore);
}

[[noreturn]] static void serve(int Socket, const WorkerLimits &Limits,
                               function_ref<std::string(size_t)> Work) {
  for (size_t Job = 0; receiveAll(Socket, &Job, sizeof Job);) {
    itimerval Allowed{.it_value = {.tv_sec = Limits.TimePerJob.count()}};
    setitimer(ITIMER_PROF, &Allowed, nullptr);
    std::string Bytes = Work(Job);
    size_t Size = Bytes.size();
    if (!sendAll(Socket, &Size, sizeof Size) ||
        !sendAll(Socket, Bytes.data(), Size))
      break;
  }
  _exit(0);
}

static Error tookTooLong(std::chrono::seconds Limit) {
  return llvm::createStringError("its analysis took more than " +
                                 Twine(Limit.count()) + " s");
}

namespace {

class Worker {
public:
  Worker() = default;
  Worker(const Worker &) = delete;
  ~Worker() { stop(); }

  Error assign(size_t NewJob, const WorkerLimits &Limits,
               function_ref<std::string(size_t)> Work) {
    if (!Process)
      if (Error Failure = start(Limits, Work))
        return Failure;
    Job = NewJob;
    Deadline = Clock::now() + Limits.WaitPerJob;
    // If the worker is gone, collect() finds out.
    sendAll(Socket, &NewJob, sizeof NewJob);
    return Error::success();
  }

  Expected<std::string> collect(const WorkerLimits &Limits) {
    size_t Size = 0;
    if (receiveAll(Socket, &Size, sizeof Size)) {
      std::string Bytes(Size, '\0');
      if (receiveAll(Socket, Bytes.data(), Size))
        return Bytes;
    }
    int Status = stop();
    if (WIFEXITED(Status) && WEXITSTATUS(Status) == OutOfMemoryStatus)
      return llvm::createStringError("its analysis ran out of memory");
    if (WTERMSIG(Status) == SIGPROF)
      return tookTooLong(Limits.TimePerJob);
    // The kernel kills a process when the whole machine is short of memory.
    return llvm::createStringError(WTERMSIG(Status) == SIGKILL
                                       ? "its analysis was killed, perhaps "
                                         "for lack of memory"
                                       : "its analysis crashed");
  }

  /// Gives the status that waitpid() does.
  int stop() {
    int Status = 0;
    if (!Process)
      return Status;
    close(Socket);
    kill(Process, SIGKILL);
    RetryAfterSignal(-1, waitpid, std::exchange(Process, 0), &Status, 0);
    return Status;
  }

  int Socket = -1;
  std::optional<size_t> Job;
  Clock::time_point Deadline;
  /// The jobs that it is to do next are [Next, End).
  size_t Next = 0, End = 0;

private:
  Error start(const WorkerLimits &Limits,
              function_ref<std::string(size_t)> Work) {
    int Ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends))
      return cannotStart();
    pid_t Child = fork();
    if (Child == 0) {
      close(Ends[0]);
      confine(Limits);
      serve(Ends[1], Limits, Work);
    }
    Error Failure = Child < 0 ? cannotStart() : Error::success();
    close(Ends[1]);
    if (Child < 0)
      close(Ends[0]);
    Process = std::max(Child, 0);
    Socket = Ends[0];
    return Failure;
  }

  static Error cannotStart() {
    return llvm::createStringError("no worker process could be started: " +
                                   llvm::sys::StrError());
  }

  pid_t Process = 0;
};

} // namespace

/// Waits until a busy worker answers or runs out of time. Gives an entry for
/// each worker, or none if all are idle.
static std::vector<pollfd> waitForAny(ArrayRef<Worker> Workers,
                                      const WorkerLimits &Limits) {
  std::vector<pollfd> Sockets;
  Clock::time_point Earliest = Clock::time_point::max();
  for (const Worker &Each : Workers) {
    Sockets.push_back({Each.Job ? Each.Socket : -1, POLLIN, 0});
    if (Each.Job)
      Earliest = std::min(Earliest, Each.Deadline);
  }
  if (Earliest == Clock::time_point::max())
    return {};
  auto Wait =
      std::chrono::ceil<std::chrono::milliseconds>(Earliest - Clock::now());
  if (Limits.IsOutdated)
    Wait = std::min(Wait, OutdatedInterval);
  poll(Sockets.data(), Sockets.size(), std::max<int>(Wait.count(), 0));
  return Sockets;
}

/// Gives \p Idle the later half of the longest run that is left, if any is.
static bool takeOver(Worker &Idle, std::vector<Worker> &Workers) {
  Worker &Busiest = *std::ranges::max_element(
      Workers, {}, [](const Worker &Each) { return Each.End - Each.Next; });
  if (Busiest.Next == Busiest.End)
    return false;
  Idle.End = Busiest.End;
  Idle.Next = Busiest.End = std::midpoint(Busiest.Next, Busiest.End);
  return true;
}

void runInWorkers(size_t Count, const WorkerLimits &Limits,
                  function_ref<std::string(size_t)> Work,
                  function_ref<void(size_t, Expected<std::string>)> Done) {
  std::vector<Worker> Workers(std::min<size_t>(Limits.Processes, Count));
  // Neighbours share headers and kernels, so each worker gets a run of jobs.
  for (auto [Index, Each] : llvm::enumerate(Workers)) {
    Each.Next = Count * Index / Workers.size();
    Each.End = Count * (Index + 1) / Workers.size();
  }
  auto Feed = [&](Worker &Idle) {
    while (!Idle.Job && (Idle.Next < Idle.End || takeOver(Idle, Workers))) {
      size_t Job = Idle.Next++;
      if (Error Failure = Idle.assign(Job, Limits, Work))
        Done(Job, std::move(Failure));
    }
  };
  llvm::for_each(Workers, Feed);
  for (std::vector<pollfd> Sockets;
       !(Sockets = waitForAny(Workers, Limits)).empty();) {
    if (Limits.IsOutdated && Limits.IsOutdated())
      return;
    Clock::time_point Now = Clock::now();
    for (auto [Each, Polled] : llvm::zip(Workers, Sockets)) {
      if (!Each.Job || (!Polled.revents && Now < Each.Deadline))
        continue;
      size_t Job = *std::exchange(Each.Job, std::nullopt);
      if (!Polled.revents)
        Each.stop();
      Expected<std::string> Answer = Polled.revents
                                         ? Each.collect(Limits)
                                         : tookTooLong(Limits.WaitPerJob);
      // The worker goes on while its answer is read.
      Feed(Each);
      Done(Job, std::move(Answer));
    }
  }
}

} // namespace cudalint
