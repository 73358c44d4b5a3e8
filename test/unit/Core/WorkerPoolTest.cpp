#include "cudalint/Core/WorkerPool.h"
#include <csignal>
#include <gmock/gmock.h>
#include <unistd.h>

namespace cudalint {
namespace {

/// The answers to three jobs in one worker, of which the second does \p
/// Trouble.
std::vector<std::string> answersAround(void (*Trouble)(),
                                       const WorkerLimits &Limits = {}) {
  std::vector<std::string> Answers(3);
  WorkerPool Pool(Limits, [&](StringRef Job) {
    if (Job == "trouble")
      Trouble();
    return std::string("done");
  });
  Pool.run({"", "trouble", ""}, [&](size_t Job, Expected<std::string> Answer) {
    Answers[Job] = Answer ? *Answer : llvm::toString(Answer.takeError());
  });
  return Answers;
}

auto onlyTheSecondSays(const char *Words) {
  return testing::ElementsAre("done", testing::HasSubstr(Words), "done");
}

TEST(WorkerPool, ACrashCostsOneJob) {
  EXPECT_THAT(answersAround([] { std::raise(SIGSEGV); }),
              onlyTheSecondSays("crashed"));
}

TEST(WorkerPool, AWorkerKeepsWhatItHasUntilItIsStopped) {
  std::string Seen, Last;
  WorkerPool Pool({}, [&](StringRef Job) { return Seen += Job; });
  auto Done = [&](size_t, Expected<std::string> Answer) {
    Last = llvm::cantFail(std::move(Answer));
  };
  Pool.run({"a"}, Done);
  Pool.run({"b"}, Done);
  EXPECT_EQ(Last, "ab");
  Pool.stop();
  Pool.run({"c"}, Done);
  EXPECT_EQ(Last, "c");
}

TEST(WorkerPool, AHangCostsOneJob) {
  // On a busy machine a sound job may be late too, so here all of them hang.
  std::vector<std::string> Answers;
  WorkerPool Pool({.WaitPerJob = std::chrono::seconds(1)},
                  [](StringRef) { return std::to_string(pause()); });
  Pool.run({"", ""}, [&](size_t, Expected<std::string> Answer) {
    Answers.push_back(llvm::toString(Answer.takeError()));
  });
  auto IsLate = testing::HasSubstr("took more than 1 s");
  EXPECT_THAT(Answers, testing::ElementsAre(IsLate, IsLate));
}

TEST(WorkerPool, AnEndlessLoopCostsOneJob) {
  auto Spin = [] {
    while (getpid())
      ;
  };
  EXPECT_THAT(answersAround(Spin, {.TimePerJob = std::chrono::seconds(1)}),
              onlyTheSecondSays("took more than 1 s"));
}

TEST(WorkerPool, WaitingIsNotCountedAsWork) {
  EXPECT_THAT(
      answersAround([] { sleep(2); }, {.TimePerJob = std::chrono::seconds(1)}),
      testing::Each("done"));
}

TEST(WorkerPool, ALackOfMemoryCostsOneJob) {
  EXPECT_THAT(
      answersAround([] { llvm::nulls() << std::string(3ULL << 30, 'x'); }),
      onlyTheSecondSays("ran out of memory"));
}

} // namespace
} // namespace cudalint
