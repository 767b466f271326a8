// Files that released versions wrote must open, and resume, in every later one. Never make them anew:
// a change of format adds a folder to tests/fixtures, and a migration.
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

class ReleasedFiles : public BackendTest {
 protected:
  ReleasedFiles() {
    std::filesystem::copy(source_path("tests/fixtures/format1"), path(""),
                          std::filesystem::copy_options::recursive);
  }

  void check_resumes(const std::string& kind) const {
    const std::string unfinished = kind + "_unfinished.h5";
    const Outcome outcome = dynscan({{"run", kind + ".yaml", "-o", unfinished, "--backend", backend()}});
    ASSERT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_EQ(occurrences(outcome.err, "anew"), 0U) << outcome.err;
    const Data resumed(path(unfinished));
    const Data finished(path(kind + ".h5"));
    for (const std::string& name : resumed.differing(finished))
      EXPECT_TRUE(agree(resumed[name], finished[name], 1e-6)) << kind << ", " << name;
  }
};

DYNSCAN_FIXTURE_ON_BOTH_BACKENDS(Format1, ReleasedFiles);

TEST_P(Format1, FinishedFilesOpenAndUnfinishedOnesResumeFromWhereTheyStand) {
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
    // Adaptive steps are chosen otherwise than when these files were made, so flows agree to their tolerance.
    const bool is_flow = kind.ends_with("flow");
    for (const std::string& name : resumed.differing(finished)) {
      // These end with a library's logarithm or sine.
      ASSERT_TRUE(is_flow || name == "lyapunov" || name == "ftle" || name == "spectrum") << name;
      // One attractor is chaotic, and is known only from where an orbit happened to go.
      const double of_flow = name == "attractors/point"                             ? 0.1
                             : name == "attractors/min" || name == "attractors/max" ? 1e-3
                                                                                    : 1e-6;
      EXPECT_TRUE(agree(resumed[name], finished[name], is_flow ? of_flow : 1e-14)) << kind << ", " << name;
    }
  }
}

TEST_P(Format1, AnOutputKeepsTheDefaultsThatItWasBegunWith) {
  const Outcome outcome = dynscan({{"run", "flow.yaml", "-o", "flow_unfinished.h5", "--backend", backend()}});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_TRUE(contains(outcome.err, "keeps its stored orbit.atol = 1e-10"));
  EXPECT_EQ(dynscan({{"run", "flow.yaml", "--set", "orbit.atol=auto"}}).code, 2);
}

TEST_P(Format1, AFlowWithFixedStepsResumesToTheSameOrbitsAndExponents) {
  const Outcome outcome = dynscan({{"resume", "steady_unfinished.h5", "--backend", backend()}});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_EQ(occurrences(outcome.err, "anew"), 0U) << outcome.err;
  const Data resumed(path("steady_unfinished.h5"));
  const Data finished(path("steady.h5"));
  // Steps round otherwise than when these files were made. That leaves an equilibrium and a cycle as they
  // are, and of the chaotic orbit between them its exponents, to their statistical error.
  for (std::size_t i = 0; i < 9; ++i) {
    const bool is_chaotic = i / 3 == 1;
    EXPECT_NEAR(resumed["lyapunov"][i], finished["lyapunov"][i], is_chaotic ? 1e-2 : 1e-8) << i;
    if (is_chaotic) continue;
    EXPECT_NEAR(resumed["last_states"][i], finished["last_states"][i], 1e-6) << i;
  }
}

// Each has three batches of orbits, which are saved as entries of one restart file.
TEST_P(Format1, OrbitsOfTaylorsMethodAndSettlingOnesResumeFromASharedRestartFile) {
  for (const std::string kind : {"series", "settling"}) check_resumes(kind);
}

TEST_P(Format1, OrbitsWithAHistoryWithNoiseAndWithSymplecticStepsResume) {
  for (const std::string kind : {"delay_flow", "delay_map", "noise", "symplectic"}) check_resumes(kind);
}

// Its data have moved since it was begun.
TEST_P(Format1, AFlowFromDataResumes) { check_resumes("gridded"); }

TEST_P(Format1, AFlowMapResumes) { check_resumes("flowmap"); }

// It has finished stages, and orbits in flight in another.
TEST_P(Format1, ARefinedScanResumes) { check_resumes("refined"); }

TEST_P(Format1, AgentsResume) { check_resumes("agents"); }

}  // namespace
}  // namespace dynscan::test
