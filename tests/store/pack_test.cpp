// Packing, alone and on several ranks. Data reads through HDF5's own filters, which check every chunk.
#include <fmt/core.h>

#include "base/process.hpp"
#include "support/configs.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

namespace fs = std::filesystem;

// 41 MB in many chunks, of which those at the edges are not full.
const std::string large = logistic + R"(
scan: {r: {from: 3, to: 4, points: 3}, x: {from: 0.1, to: 0.9, points: 45001}}
orbit: {steps: 100}
analysis:
  last_states: {count: 35}
  symbols: {partition: {L: x < 0.5, R: otherwise}, count: 19}
  density: {grid: {x: {from: 0, to: 1, bins: 7}}}
)";

class Pack : public ProgramTest {
 protected:
  bool left_litter(const std::string& name) const {
    return exists(name + ".creating") || exists(name + ".lock");
  }
};

TEST_F(Pack, KeepsEveryBitInLessSpace) {
  const Data whole = scan(henon_bundles + "orbit: {steps: 3331, transient: 777}\n",
                          {"--set", "analysis.last_states.count=301"});
  ASSERT_EQ(dynscan({{"pack", "scan1.h5", "-o", "packed.h5"}}).code, 0);
  EXPECT_EQ(Data(path("packed.h5")).differing(whole), Names{});
  EXPECT_LT(fs::file_size(path("packed.h5")), fs::file_size(path("scan1.h5")) * 3 / 4);
  EXPECT_EQ(info("packed.h5", "/state"), "complete");
  EXPECT_EQ(info("packed.h5", "/provenance"), info("scan1.h5", "/provenance"));
  EXPECT_TRUE(contains(dynscan({{"resume", "packed.h5"}}).err, "complete already"));
  EXPECT_TRUE(contains(dynscan({{"pack", "scan1.h5", "-o", "packed.h5"}}).err, "packed.h5 exists"));
  EXPECT_EQ(dynscan({{"pack", "scan1.h5", "-o", "scan1.h5", "--overwrite"}}).code, 2);

  ASSERT_EQ(dynscan({run() + Names{"--time-limit", "1ms"}}).code, 75);
  const Outcome unfinished = dynscan({{"pack", "scan.h5", "-o", "no.h5"}, 2});
  EXPECT_EQ(unfinished.code, 2);
  EXPECT_EQ(occurrences(unfinished.err, "scan.h5 is unfinished"), 1U);
}

TEST_F(Pack, GivesTheSameValuesOnAnyRanksAndThreadsUnderAnyName) {
  const Data whole = scan(large);
  std::string from = "scan1.h5";
  // Each packs what the one before has made.
  for (const auto& [ranks, threads, name] :
       std::vector<std::tuple<int, std::string, std::string>>{{3, "1", "a.h5"},
                                                              {1, "3", "b.h5"},
                                                              {2, "7", "ufs:c at 12:00.h5"},
                                                              {5, "1", std::string(240, 'd')}}) {
    const Outcome outcome = dynscan({{"pack", from, "-o", name, "--threads", threads}, ranks});
    ASSERT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_EQ(occurrences(outcome.err, "\n"), 1U) << outcome.err;
    EXPECT_EQ(Data(path(name)).differing(whole), Names{}) << name;
    EXPECT_NEAR(static_cast<double>(fs::file_size(path(name))),
                static_cast<double>(fs::file_size(path("a.h5"))), 1e4);
    EXPECT_FALSE(left_litter(name));
    from = name;
  }
}

TEST_F(Pack, TakesAScanOfOnePointOnMoreRanksThanChunks) {
  const Data whole = scan(logistic + "orbit: {steps: 100}\nanalysis: {last_states: {}, period: {}}");
  ASSERT_EQ(dynscan({{"pack", "scan1.h5", "-o", "packed.h5"}, 4}).code, 0);
  EXPECT_EQ(Data(path("packed.h5")).differing(whole), Names{});
}

TEST_F(Pack, AtTheEndOfARunReplacesTheOutput) {
  const Data whole = scan(large);
  const Outcome outcome = dynscan({run() + Names{"--pack"}, 3});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_EQ(info("scan.h5", "/packed"), "true");
  EXPECT_EQ(Data(path("scan.h5")).differing(whole), Names{});
  EXPECT_EQ(occurrences(dynscan({run() + Names{"--pack"}}).err, "packed"), 0U);

  fs::permissions(path("scan1.h5"), fs::perms::owner_read | fs::perms::owner_write);
  // The time limit has passed, so this stops at once.
  EXPECT_EQ(dynscan({{"resume", "scan1.h5", "--pack", "--time-limit", "1ms"}, 2}).code, 75);
  EXPECT_EQ(info("scan1.h5", "/packed"), "false");
  EXPECT_FALSE(left_litter("scan1.h5"));
  EXPECT_EQ(dynscan({{"resume", "scan1.h5", "--pack"}}).code, 0);
  EXPECT_EQ(info("scan1.h5", "/packed"), "true");
  EXPECT_EQ(fs::status(path("scan1.h5")).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Pack, ThatIsKilledLeavesTheOutputWhole) {
  const Data whole = scan(large);
  const Names arguments{"resume", "scan1.h5", "--pack", "--threads", "1"};
  for (const int ranks : {1, 2}) {
    const auto process = start({arguments, ranks});
    ASSERT_TRUE(eventually([&] {
      std::error_code missing;
      return fs::file_size(path("scan1.h5.creating"), missing) > 2'000'000 && !missing;
    }));
    process->kill_all();
    process->wait();
    EXPECT_EQ(Data(path("scan1.h5")).differing(whole), Names{});
    EXPECT_EQ(info("scan1.h5", "/packed"), "false");
    if (ranks == 1) fs::remove(path("scan1.h5.creating"));
  }
  ASSERT_EQ(dynscan({arguments}).code, 0);
  EXPECT_EQ(Data(path("scan1.h5")).differing(whole), Names{});
  EXPECT_FALSE(left_litter("scan1.h5"));
}

TEST_F(Pack, OntoAFullDiskSaysSoAndLeavesNothing) {
  scan(large);
  fs::create_directory(path("small"));
  if (!run_program({"unshare", "-rm", "mount", "-t", "tmpfs", "none", path("small").string()}).succeeded)
    GTEST_SKIP() << "cannot mount a small file system in a private namespace";
  for (const std::string size : {"100k", "6m"}) {
    for (const std::string& launcher : Names{"", join(launcher_words(3), " ")}) {
      const std::string script = fmt::format(
          R"(mount -t tmpfs -o size={} none small && {{ {} "$@"; code=$?; ls small; exit $code; }})", size,
          launcher);
      const Outcome outcome = dynscan({{"pack", "scan1.h5", "-o", "small/packed.h5"},
                                       1,
                                       launcher_environment(),
                                       {"unshare", "-rm", "sh", "-c", script, "sh"}});
      EXPECT_EQ(outcome.code, 1) << size << launcher;
      EXPECT_EQ(occurrences(outcome.err, "error: cannot pack scan1.h5 into small/packed.h5"), 1U)
          << outcome.err;
      EXPECT_TRUE(contains(outcome.err, "No space left on device"));
      EXPECT_EQ(occurrences(outcome.out, "packed.h5"), 0U) << outcome.out;
    }
  }
}

}  // namespace
}  // namespace dynscan::test
