// Files that released versions wrote must open, and resume, in every later one. Never make them anew:
// a change of format adds a folder to tests/fixtures, and a migration.
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

DYNSCAN_ON_BOTH_BACKENDS(Format1);

TEST_P(Format1, FinishedFilesOpenAndUnfinishedOnesResumeFromWhereTheyStand) {
  std::filesystem::copy(source_path("tests/fixtures/format1"), path(""),
                        std::filesystem::copy_options::recursive);
  EXPECT_EQ(info("map_packed.h5", "/state"), "complete");
  EXPECT_EQ(Data(path("map_packed.h5")).differing(Data(path("map.h5"))), Names{});
  for (const std::string kind :
       {"map", "flow", "basins", "automaton", "pde", "auto_map", "auto_flow", "auto_pde"}) {
    EXPECT_TRUE(contains(dynscan({{"run", kind + ".yaml"}}).err, kind + ".h5 is complete already"));

    // It has orbits in flight, and where there are grids, a finished and a partial one.
    const std::string unfinished = kind + "_unfinished.h5";
    EXPECT_EQ(info(unfinished, "/state"), "unfinished");
    const Outcome outcome = dynscan({{"run", kind + ".yaml", "-o", unfinished, "--backend", backend()}});
    ASSERT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_EQ(occurrences(outcome.err, "anew"), 0U) << outcome.err;
    const Data resumed(path(unfinished));
    const Data finished(path(kind + ".h5"));
    for (const std::string& name : resumed.differing(finished)) {
      // They end with a library's logarithm or sine, and revision 1 rounded a flow's mean over a step
      // otherwise.
      ASSERT_TRUE(name == "lyapunov" || name == "ftle" || name == "spectrum" ||
                  (name == "mean" && kind.ends_with("flow")))
          << name;
      EXPECT_TRUE(agree(resumed[name], finished[name], 1e-14));
    }
  }
}

TEST_P(Format1, AnOutputKeepsTheDefaultsThatItWasBegunWith) {
  std::filesystem::copy(source_path("tests/fixtures/format1"), path(""),
                        std::filesystem::copy_options::recursive);
  const Outcome outcome = dynscan({{"run", "flow.yaml", "-o", "flow_unfinished.h5", "--backend", backend()}});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_TRUE(contains(outcome.err, "keeps its stored orbit.atol = 1e-10"));
  EXPECT_EQ(dynscan({{"run", "flow.yaml", "--set", "orbit.atol=auto"}}).code, 2);
}

TEST_P(Format1, AFlowWithFixedStepsResumesToTheSameOrbitsAndExponents) {
  std::filesystem::copy(source_path("tests/fixtures/format1"), path(""),
                        std::filesystem::copy_options::recursive);
  const Outcome outcome = dynscan({{"resume", "steady_unfinished.h5", "--backend", backend()}});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_EQ(occurrences(outcome.err, "anew"), 0U) << outcome.err;
  const Data resumed(path("steady_unfinished.h5"));
  const Data finished(path("steady.h5"));
  EXPECT_EQ(resumed.differing(finished, {"last_states"}), Names{});
  // These files come from a release that orthogonalised and summed at every step. Its million additions
  // could round a sum of 14 by 1e-9.
  EXPECT_TRUE(agree(resumed["lyapunov"], finished["lyapunov"], 1e-9));
}

}  // namespace
}  // namespace dynscan::test
