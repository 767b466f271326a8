// What a rank asks of the file system and of other ranks must not grow with the workers or the batches.
#include <fmt/core.h>

#include <csignal>

#include "base/process.hpp"
#include "run/long_scan.hpp"
#include "run/merger.hpp"

namespace dynscan::test {
namespace {

class Scale : public ProgramTest {
 protected:
  int most_on_a_rank(const std::string& count, int ranks) const {
    int most = 0;
    for (int rank = 0; rank < ranks; ++rank)
      most = std::max(most, std::stoi(json_field("report.json", fmt::format("/ranks/{}/{}", rank, count))));
    return most;
  }
};

TEST_F(Scale, ThousandsOfBatchesShareAFewWritesAndSyncs) {
  const std::string config =
      logistic + "scan: {r: {from: 3, to: 4, points: 60000}}\norbit: {steps: 1000}\nanalysis: {lyapunov: {}}";
  const Data data = scan(
      config,
      {"--batch-points", "20", "--threads", "2", "--checkpoint-every", "1h", "--report", "report.json"}, 3);
  EXPECT_EQ(data.differing(scan(config)), Names{});
  EXPECT_GE(std::stoi(json_field("report.json", "/grants")), 3000);
  EXPECT_LE(most_on_a_rank("writes", 3), 100);
  EXPECT_LE(most_on_a_rank("syncs", 3), 8);
}

TEST_F(Scale, ARanksWorkersShareTheirRestartFiles) {
  write("scan.yaml", endless_scan);
  const Names options{"--set",      "scan.k={from: 1, to: 2, points: 24}", "--threads", "12", "--report",
                      "report.json"};
  ASSERT_EQ(dynscan({Names{"check", "scan.yaml", "--backend", "cpu"} + Names{options[0], options[1]}}).code,
            0);
  ASSERT_EQ(dynscan({run() + options + Names{"--time-limit", "3s"}, 2}).code, 75);
  EXPECT_EQ(read_output(path("scan.h5")).record.entries().size(), 24U);
  EXPECT_EQ(restart_files(path("scan.h5")).size(), 2U);
  EXPECT_EQ(most_on_a_rank("restart_files", 2), 1);

  // Those that newer ones have replaced go while the scan runs.
  const auto process = start({run() + options + Names{"--checkpoint-every", "100ms"}, 2});
  std::set<Path> seen;
  std::size_t most_at_once = 0;
  ASSERT_TRUE(eventually([&] {
    const std::vector<Path> files = restart_files(path("scan.h5"));
    seen.insert(files.begin(), files.end());
    most_at_once = std::max(most_at_once, files.size());
    return seen.size() >= 80;
  }));
  process->signal(SIGUSR1);
  EXPECT_EQ(occurrences(process->wait().err, "warning"), 0U);
  EXPECT_LE(most_at_once, 40U);
}

TEST_F(Scale, GridsAndCataloguesMergeThroughADeepTree) {
  const std::string config = henon + R"(
scan: {a: [1.066, 1.4], x: {from: -1.5, to: 1.5, points: 90}, y: {from: -0.4, to: 0.4, points: 30}}
orbit: {steps: 200000, transient: 100000}
analysis:
  attractors: {}
  density: {grid: {x: {from: -1.2, to: 1.3, bins: 300}, y: {from: -0.4, to: 0.4, bins: 200}}}
  bandcount: {grid: {x: {bins: 50}, y: {bins: 21}}})";
  const Names options{"--batch-points", "16", "--threads", "1", "--checkpoint-every", "400ms"};
  EXPECT_EQ(scan(config, options, 13).differing(scan(config)), Names{});
}

TEST_F(Scale, OnlyTheBundlesThatDoNotMakeARoundOfTheWorkersAreShared) {
  scan(henon + R"(
scan: {a: {from: 1.2, to: 1.4, points: 42}, x: {from: 0, to: 0.1, points: 2000}}
orbit: {steps: 2000}
analysis: {density: {grid: {x: {from: -1.5, to: 1.5, bins: 30}}}})",
       {"--threads", "2", "--report", "report.json"}, 4);
  EXPECT_LE(std::stoi(json_field("report.json", "/reductions")), 2);
}

TEST(MergeTree, HasEachHolderOnceAndGivesNoRankMoreThanFourGrids) {
  Ledger::Due due;
  for (int rank = 3; rank < 10'000; rank += 7) due.ranks.insert(rank);
  const std::map<int, MergeOrder> orders = plan_merge(1, due, 10'000, true);
  ASSERT_EQ(orders.size(), due.ranks.size() + 1);
  std::map<int, int> children;
  for (const int rank : due.ranks) {
    ++children[*orders.at(rank).parent];
    int depth = 0;
    for (int on = rank; on != 0; on = *orders.at(on).parent) ASSERT_LE(++depth, 8);
  }
  for (const auto& [rank, order] : orders) {
    EXPECT_EQ(order.children, children[rank]);
    EXPECT_LE(order.children, rank == 0 ? 1 : 4);
    EXPECT_FALSE(order.on_gpus);
  }
}

// NFS widens any other write to its page, and Open MPI cannot open a link on older Lustre clients.
TEST_F(Scale, SlotsAreWrittenSynchronouslyAndMpiGetsTheOutputsRealName) {
  if (!run_program({"strace", "-o", "/dev/null", "true"}).succeeded) GTEST_SKIP() << "cannot use strace";
  write("scan.yaml", logistic + "scan: {r: [3, 4]}\norbit: {steps: 10}\nanalysis: {last_states: {}}");
  std::filesystem::create_symlink("real.h5", path("scan.h5"));
  const Names wrapper{"strace", "-ff", "-A", "-s", "500", "-e", "trace=openat", "-o", "calls"};
  ASSERT_EQ(dynscan({run(), 2, {}, wrapper}).code, 0);
  std::string calls;
  for (const auto& entry : std::filesystem::directory_iterator(path(""))) {
    if (entry.path().stem() == "calls") calls += read_file(entry.path());
  }
  EXPECT_TRUE(contains(calls, "real.h5\", O_WRONLY|O_DSYNC"));
  const std::string real = std::filesystem::canonical(path("real.h5")).string();
  EXPECT_GE(occurrences(calls, real + "\", O_RDWR)"), 2U);  // dynscan's own calls add O_CLOEXEC
}

}  // namespace
}  // namespace dynscan::test
