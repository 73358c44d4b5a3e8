#include "cudalint/Core/WorkerPool.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MathExtras.h"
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

static bool sendMessage(int Socket, StringRef Bytes) {
  size_t Size = Bytes.size();
  return sendAll(Socket, &Size, sizeof Size) &&
         sendAll(Socket, Bytes.data(), Size);
}

static std::optional<std::string> receiveMessage(int Socket) {
  size_t Size = 0;
  if (!receiveAll(Socket, &Size, sizeof Size))
    return std::nullopt;
  std::string Bytes(Size, '\0');
  if (!receiveAll(Socket, Bytes.data(), Size))
    return std::nullopt;
  return Bytes;
}

/// Makes a worker's death quiet, and sure to come with its parent's.
static void confine(const WorkerLimits &Limits) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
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
                               const WorkerPool::Task &Work) {
  while (std::optional<std::string> Job = receiveMessage(Socket)) {
    itimerval Allowed{.it_value = {.tv_sec = Limits.TimePerJob.count()}};
    setitimer(ITIMER_PROF, &Allowed, nullptr);
    if (!sendMessage(Socket, Work(*Job)))
      break;
  }
  _exit(0);
}

static Error tookTooLong(std::chrono::seconds Limit) {
  return llvm::createStringError("its analysis took more than " +
                                 Twine(Limit.count()) + " s");
}

class WorkerPool::Worker {
public:
  Worker() = default;
  Worker(const Worker &) = delete;
  ~Worker() { stop(); }

  Error assign(size_t NewJob, StringRef Bytes, const WorkerLimits &Limits,
               const Task &Work) {
    // An idle worker says nothing, unless it is gone.
    if (pollfd Idle{Socket, POLLIN, 0}; Process && poll(&Idle, 1, 0) > 0)
      stop();
    if (!Process)
      if (Error Failure = start(Limits, Work))
        return Failure;
    Job = NewJob;
    Deadline = Clock::now() + Limits.WaitPerJob;
    // If the worker is gone, collect() finds out.
    sendMessage(Socket, Bytes);
    return Error::success();
  }

  Expected<std::string> collect(const WorkerLimits &Limits) {
    if (std::optional<std::string> Bytes = receiveMessage(Socket))
      return std::move(*Bytes);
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
    Job.reset();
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
  Error start(const WorkerLimits &Limits, const Task &Work) {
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

WorkerPool::WorkerPool(WorkerLimits Limits, Task Work)
    : Limits(std::move(Limits)), Work(std::move(Work)),
      Workers(this->Limits.Processes) {}

WorkerPool::~WorkerPool() = default;

void WorkerPool::stop(size_t Spared) {
  for (Worker &Each :
       llvm::drop_begin(Workers, std::min(Spared, Workers.size())))
    Each.stop();
}

/// Waits until a busy worker answers or runs out of time. Says of each worker
/// whether it has answered, or nothing if all are idle.
std::vector<bool> WorkerPool::waitForAny() const {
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
  auto Events = llvm::map_range(Sockets, std::mem_fn(&pollfd::revents));
  return {Events.begin(), Events.end()};
}

/// Gives \p Idle the later half of the longest run that is left, if any is.
bool WorkerPool::takeOver(Worker &Idle) {
  Worker &Busiest = *std::ranges::max_element(
      Workers, {}, [](const Worker &Each) { return Each.End - Each.Next; });
  if (Busiest.Next == Busiest.End)
    return false;
  Idle.End = Busiest.End;
  Idle.Next = Busiest.End = std::midpoint(Busiest.Next, Busiest.End);
  return true;
}

void WorkerPool::run(ArrayRef<std::string> Jobs,
                     function_ref<void(size_t, Expected<std::string>)> Done) {
  if (Workers.empty()) {
    for (auto [Index, Job] : llvm::enumerate(Jobs))
      Done(Index, Work(Job));
    return;
  }
  // Neighbours share headers and kernels, so each worker gets a run of jobs.
  for (auto [Index, Each] : llvm::enumerate(Workers)) {
    Each.Next = llvm::divideCeil(Jobs.size() * Index, Workers.size());
    Each.End = llvm::divideCeil(Jobs.size() * (Index + 1), Workers.size());
  }
  auto Feed = [&](Worker &Idle, bool TakesOver) {
    while (!Idle.Job &&
           (Idle.Next < Idle.End || (TakesOver && takeOver(Idle)))) {
      size_t Job = Idle.Next++;
      if (Error Failure = Idle.assign(Job, Jobs[Job], Limits, Work))
        Done(Job, std::move(Failure));
    }
  };
  for (Worker &Each : Workers)
    Feed(Each, /*TakesOver=*/false);
  for (std::vector<bool> Answers; !(Answers = waitForAny()).empty();) {
    if (Limits.IsOutdated && Limits.IsOutdated())
      return stop();
    Clock::time_point Now = Clock::now();
    for (auto [Each, HasAnswered] : llvm::zip(Workers, Answers)) {
      if (!Each.Job || (!HasAnswered && Now < Each.Deadline))
        continue;
      size_t Job = *std::exchange(Each.Job, std::nullopt);
      if (!HasAnswered)
        Each.stop();
      Expected<std::string> Answer =
          HasAnswered ? Each.collect(Limits) : tookTooLong(Limits.WaitPerJob);
      // The worker goes on while its answer is read.
      Feed(Each, /*TakesOver=*/true);
      Done(Job, std::move(Answer));
    }
  }
}

} // namespace cudalint
