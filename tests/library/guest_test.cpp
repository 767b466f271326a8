// The library as a guest in another program: cancelling, threads, forks, and what it leaves behind.
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <csignal>
#include <future>

#include "backend/cuda/cuda.hpp"
#include "base/host.hpp"
#include "config/config.hpp"
#include "library/fixture.hpp"

namespace dynscan::test {
namespace {

long entries_in(const Path& folder) { return std::distance(std::filesystem::directory_iterator(folder), {}); }

DYNSCAN_FIXTURE_ON_BOTH_BACKENDS(AsAGuest, LibraryTest);

TEST_P(AsAGuest, CancellingOrThrowingEndsEndlessOrbits) {
  const PlannedScan endless = PlannedScan::from_text({endless_scan});
  int reports = 0;
  RunSettings own = settings();
  own.callbacks = {.progress = [&](u64, u64) { ++reports; }, .cancelled = [&] { return reports >= 2; }};
  const RunResult result = endless.run(own);
  EXPECT_FALSE(result.complete);
  EXPECT_TRUE(result.dataset.results.empty());
  own.callbacks = {.progress = [](u64, u64) { throw std::domain_error("the caller's own"); }};
  EXPECT_THROW(endless.run(own), std::domain_error);
  EXPECT_EQ(mean_of_counting(1, 99'999), 50'000);
}

TEST_P(AsAGuest, ACancelledFileIsResumedToTheSameBits) {
  const Data unbroken = scan(long_scan);
  const PlannedScan planned = PlannedScan::from_text({long_scan});
  RunSettings own = settings();
  own.output = path("scan.h5");
  own.checkpoint_seconds = 0.02;
  own.callbacks.cancelled = [&] { return !restart_files(path("scan.h5")).empty(); };
  ASSERT_FALSE(planned.run(own).complete);
  EXPECT_EQ(info("scan.h5", "/state"), "unfinished");
  own.callbacks = {};
  own.checkpoint_seconds = 60;
  ASSERT_TRUE(planned.run(own).complete);
  EXPECT_EQ(Data(path("scan.h5")).differing(unbroken), Names{});
  EXPECT_EQ(info("scan.h5", "/provenance/0/runs"), "2");
  EXPECT_FALSE(exists("scan.h5.lock") || exists("scan.h5.restart"));
}

TEST_P(AsAGuest, CancellingDoesNotWaitForTheCompilerAndKeepsTheOldOutput) {
  write("slow", "#!/bin/sh\ntouch " + path("compiling").string() + "\nexec sleep 1000\n");
  std::filesystem::permissions(path("slow"), std::filesystem::perms::owner_all);
  write("scan.h5", "precious");
  release_caches();
  const ScopedVariable cache("DYNSCAN_CACHE", path("cache"));
  const ScopedVariable compiler("DYNSCAN_CXX", path("slow"));
  int asked = 0;
  RunSettings own = settings();
  own.output = path("scan.h5");
  own.overwrite = true;
  own.callbacks.cancelled = [&] { return backend() == "cpu" ? exists("compiling") : ++asked > 3; };
  EXPECT_FALSE(counting(1, 9).run(own).complete);
  EXPECT_EQ(read_file(path("scan.h5")), "precious");
  EXPECT_FALSE(exists("cache"));
}

TEST_P(AsAGuest, ThreadsThatRunOneShapeKeepTheirOwnNumbers) {
  ASSERT_EQ(mean_of_counting(1, 9), 5);
  std::vector<std::future<void>> threads;
  for (int k = 1; k <= 4; ++k) {
    threads.push_back(std::async(std::launch::async, [this, k] {
      for (int round = 0; round < 25; ++round) EXPECT_EQ(mean_of_counting(k, 9999), 5000 * k);
      EXPECT_TRUE(counting(k, 9).run({.backend = backend(), .output = path(std::to_string(k))}).complete);
      release_caches();
    }));
  }
  for (auto& thread : threads) thread.get();
  for (int k = 1; k <= 4; ++k) EXPECT_EQ(Data(path(std::to_string(k)))["mean"][0], 5 * k);
}

TEST_P(AsAGuest, TheChildOfAForkComputesToo) {
  ASSERT_EQ(mean_of_counting(1, 9), 5);
  const pid_t child = fork();
  if (child == 0) _exit(static_cast<int>(counting(3, 9).run().dataset.at("mean").values<double>()[0]));
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_TRUE(testing::ExitedWithCode(15)(status));
  EXPECT_EQ(mean_of_counting(2, 9), 10);
}

TEST_P(AsAGuest, TheCallersRoundingIsKeptAndChangesNothing) {
  const auto mean = [&] {
    return PlannedScan::from_text({endless_scan}, {"scan.k=[1/3]", "orbit.steps=999"})
        .run(settings())
        .dataset.at("mean")
        .values<double>()[0];
  };
  const double usual = mean();
  release_caches();
  std::fesetround(FE_UPWARD);
  const double upward = mean();
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(upward, usual);
}

TEST_P(AsAGuest, ManyRunsLeaveNothingBehind) {
  const auto run_often = [&] {
    for (int round = 0; round < 300; ++round) ASSERT_EQ(mean_of_counting(round, 9), 5 * round);
  };
  run_often();
  const long descriptors = entries_in("/proc/self/fd");
  const long threads = entries_in("/proc/self/task");
  const std::size_t heap = mallinfo2().uordblks;
  run_often();
  EXPECT_EQ(entries_in("/proc/self/fd"), descriptors);
  EXPECT_EQ(entries_in("/proc/self/task"), threads);
  // Freed blocks that malloc keeps for a thread count as used.
  EXPECT_LT(mallinfo2().uordblks, heap + 100'000);
}

using Nvrtc = ProgramTest;

TEST_F(Nvrtc, CanBeCancelledAndLeavesTheHandlersOfSignalsAlone) {
  if (const std::string problem = load_nvrtc({}); !problem.empty()) GTEST_SKIP() << problem;
  const auto handlers = [] {
    std::vector<void (*)(int)> all;
    for (int signal = 1; signal <= SIGSYS; ++signal) {
      struct sigaction action {};
      sigaction(signal, nullptr, &action);
      all.push_back(action.sa_handler);
    }
    return all;
  };
  const ScopedVariable cache("DYNSCAN_CACHE", path("cache"));
  const auto before = handlers();
  EXPECT_FALSE(cuda_recipe({.own_text = "__global__ void nothing() {}"}, "sm_90").binary().empty());
  EXPECT_EQ(handlers(), before);
  const KernelSource source = generate_kernel(parse_config({long_scan}, {}).scan, Target::gpu);
  // NVRTC's own handler for Ctrl-C would end the process. It is there for a moment, which a look may just
  // hit.
  int looks = 0;
  int foreign = 0;
  const Hosted hosted({.waiting = [&] {
    foreign += handlers()[SIGINT - 1] == before[SIGINT - 1] ? 0 : 1;
    if (++looks == 12) throw Cancelled();
  }});
  EXPECT_THROW(cuda_recipe(source, "sm_90").binary(), Cancelled);
  EXPECT_LT(foreign, 4);
}

}  // namespace
}  // namespace dynscan::test
