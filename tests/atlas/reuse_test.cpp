// A run that reuses an earlier output gives what a fresh one does.
#include "support/configs.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

class ReusingRuns : public BackendTest {
 protected:
  void run_earlier(const std::string& yaml, const Names& options = {}) {
    write("scan.yaml", yaml);
    const Outcome outcome = dynscan({run("old.h5") + Names{"--overwrite"} + options});
    ASSERT_EQ(outcome.code, 0) << outcome.err;
  }

  // Returns the number of points that it reused.
  int check_reusing(const Names& options, int ranks = 1) {
    EXPECT_EQ(dynscan({run("fresh.h5") + Names{"--overwrite"} + options}).code, 0);
    const Outcome outcome = dynscan(
        {run("new.h5") + Names{"--overwrite", "--reuse", "old.h5", "--report", "report.json"} + options,
         ranks});
    messages = outcome.err;
    EXPECT_EQ(outcome.code, 0) << messages;
    EXPECT_EQ(Data(path("new.h5")).differing(Data(path("fresh.h5"))), Names{}) << join(options, " ");
    EXPECT_EQ(info("new.h5", "/status_counts"), info("fresh.h5", "/status_counts"));
    EXPECT_FALSE(exists("new.h5.restart"));
    return occurrences(messages, "nothing is reused") != 0 ? 0 : std::stoi(info("new.h5", "/reuse/points"));
  }
  int computed() const { return std::stoi(json_field("report.json", "/points_computed")); }

  std::string messages;
};

DYNSCAN_FIXTURE_ON_BOTH_BACKENDS(Reusing, ReusingRuns);

const std::string plane = henon + R"(
scan: {a: {from: 0, to: 2, points: 33}, b: {from: 0, to: 0.5, points: 17}}
orbit: {steps: 400, transient: 100}
analysis: {period: {max: 16}, lyapunov: {}}
)";

TEST_P(Reusing, ComputesOnlyThePointsThatAreNew) {
  run_earlier(plane);
  EXPECT_EQ(
      check_reusing({"--set", "scan.a.points=65", "--set", "scan.b.points=33", "--batch-points", "100"}, 3),
      33 * 17);
  EXPECT_EQ(computed(), 65 * 33 - 33 * 17);
  EXPECT_EQ(info("new.h5", "/warnings"), info("fresh.h5", "/warnings"));
  EXPECT_EQ(check_reusing({"--set", "scan.a={from: 3, to: 1, points: 33}"}), 17 * 17);
  EXPECT_EQ(check_reusing({"--set", "scan.b=[0.25, 0.3, 0]"}), 2 * 33);

  ASSERT_EQ(dynscan({{"pack", "fresh.h5", "-o", "old.h5", "--overwrite"}}).code, 0);
  EXPECT_EQ(check_reusing({}), 2 * 33);
  run_earlier(plane, {"--set", "scan.b={from: 0.1, to: 0.4, points: 31}"});
  const int reused = check_reusing({"--set", "scan.b={from: 0.1, to: 0.7, points: 61}"});
  EXPECT_TRUE(contains(messages,
                       std::to_string(31 - reused / 33) + " values of b miss those in old.h5 by a rounding"));
}

TEST_P(Reusing, RunsOnlyTheAnalysesThatAreNew) {
  // Rounding puts the orbit from 1/2 at r = 4 on an unstable fixed point, and at r = 0 no exponent is finite.
  run_earlier(logistic +
              "scan: {r: {from: 0, to: 4.5, points: 19}}\norbit: {steps: 900, transient: 100}\n"
              "analysis: {period: {max: 16}, statistics: [mean]}");
  EXPECT_EQ(check_reusing({"--set", "analysis.lyapunov={}", "--set", "scan.r.points=37"}, 2), 19);
  EXPECT_EQ(info("new.h5", "/status_counts/unstable_cycle"), "1");
  EXPECT_EQ(check_reusing({"--set", "analysis.symbols={partition: {L: x < 0.5, R: otherwise}, sort: true}"}),
            18);
  EXPECT_EQ(check_reusing({"--set", "analysis.period=null"}), 18);
  EXPECT_EQ(computed(), 1);

  run_earlier(R"(
system: {type: ode, state: {x: 1, y: 0, z: 0}, parameters: {c: 4}, equations: {x: -y - z, y: x + 0.2*y, z: 0.2 + z*(x - c)}}
scan: {c: {from: 2, to: 6, points: 9}}
orbit: {time: 300, transient: 100, dt: 0.02}
section: {maxima: x}
analysis: {lyapunov: {}, statistics: [mean, max]})");
  EXPECT_EQ(check_reusing({"--set", "analysis.period={max: 8}"}), 9);
}

TEST_P(Reusing, TakesWholeBundlesAndCarriedLines) {
  const std::string starts = henon + R"(
scan: {a: [1.0, 1.066, 1.4], x: {from: -1.5, to: 1.5, points: 10}, y: {from: -0.4, to: 0.4, points: 5}}
orbit: {steps: 3000}
analysis: {attractors: {max_period: 32}, density: {grid: {x: {from: -1.5, to: 1.5, bins: 9}}}})";
  run_earlier(starts);
  EXPECT_EQ(check_reusing({"--set", "scan.a=[1.0, 1.03, 1.066, 1.2]", "--set",
                           "analysis.attractors.match=true", "--batch-points", "21"},
                          2),
            100);
  EXPECT_EQ(check_reusing({"--set", "scan.x.points=19"}), 0);
  EXPECT_TRUE(contains(messages, "each bundle's result depends on all values of x"));

  run_earlier(plane, {"--set", "scan.b.carry=true"});
  EXPECT_EQ(check_reusing({"--set", "scan.b.carry=true", "--set", "scan.a.points=65"}), 33 * 17);
  EXPECT_EQ(check_reusing({"--set", "scan.b.carry=true", "--set", "scan.b.points=33"}), 0);
}

TEST_P(Reusing, ServesARefinedScanAndTakesOnlyItsComputedPoints) {
  const Names refine{"--set", "refine={by: period, start: 9}"};
  run_earlier(plane, refine);
  const int had = std::stoi(info("old.h5", "/refine/computed"));
  EXPECT_LT(had, 33 * 17);
  EXPECT_EQ(check_reusing({}), had);
  EXPECT_GT(check_reusing(refine + Names{"--set", "scan.a.points=65", "--set", "scan.b.points=33"}), had / 2);
}

TEST_P(Reusing, SaysWhyItCannotAndComputes) {
  run_earlier(plane);
  EXPECT_EQ(check_reusing({"--set", "orbit.steps=500"}), 0);
  EXPECT_TRUE(contains(messages, "orbit.steps is 400 in the output, but 500 in the config"));
  EXPECT_EQ(check_reusing({"--set", "scan.b=[0.3]"}), 0);
  EXPECT_TRUE(contains(messages, "none of the values of b"));

  run_earlier(henon + "scan: {a: [1, 1.1], b: [0.1, 0.2]}\norbit: {steps: 9}\nanalysis: {last_states: {}}",
              {"--set", "system.state.x=uniform()"});
  EXPECT_EQ(check_reusing({"--set", "system.state.x=uniform()", "--set", "scan.a=[1, 1.1, 1.2]"}), 4);
  EXPECT_EQ(check_reusing({"--set", "system.state.x=uniform()", "--set", "scan.b=[0.1, 0.2, 0.3]"}), 2);
  EXPECT_TRUE(contains(messages, "random draws depend on a point's number"));

  run_earlier(
      "system: {type: ode, state: {x: 1}, parameters: {k: 1}, equations: {x: -k*x}}\n"
      "scan: {k: [1, 2]}\norbit: {time: 1}\nanalysis: {statistics: [mean]}");
  EXPECT_EQ(check_reusing({"--set", "analysis.first_time={when: x < 0.5}"}), 0);
  EXPECT_TRUE(contains(messages, "first_time steers the adaptive steps"));
}

using BadReuse = ProgramTest;

TEST_F(BadReuse, LosesNothing) {
  scan(plane);
  const Bytes before = read_file(path("scan1.h5"));
  EXPECT_TRUE(contains(dynscan({run("scan1.h5") + Names{"--overwrite", "--reuse", "./scan1.h5"}}).err,
                       "would destroy"));
  for (const char* old : {"missing.h5", "scan.yaml"}) {
    const Outcome outcome = dynscan({run("scan1.h5") + Names{"--overwrite", "--reuse", old}});
    EXPECT_EQ(outcome.code, 2);
    EXPECT_TRUE(contains(outcome.err, old));
  }
  EXPECT_EQ(read_file(path("scan1.h5")), before);
}

}  // namespace
}  // namespace dynscan::test
