// Sobol and random samples, and realisations.
#include <algorithm>
#include <cmath>
#include <set>

#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

// Each point's last state shows the values that the device gave it.
const std::string echo = R"(
system: {type: map, state: {x: 0, y: 0}, parameters: {a: 0}, equations: {x: a, y: y}}
orbit: {steps: 1}
analysis: {last_states: {}}
)";

Values every_other(const Values& values, std::size_t first) {
  Values some;
  for (std::size_t i = first; i < values.size(); i += 2) some.push_back(values[i]);
  return some;
}

DYNSCAN_ON_BOTH_BACKENDS(Samples);

// The numbers are those of scipy.stats.qmc.Sobol(64, scramble=False), in SciPy 1.17.
TEST_P(Samples, SobolPointsAreThePublishedOnes) {
  std::string parameters;
  std::string ranges;
  for (int column = 0; column < 64; ++column) {
    parameters += "p" + std::to_string(column) + ": 0, ";
    ranges += "p" + std::to_string(column) + ": [0, 4096], ";
  }
  const Data data = scan("system: {type: map, state: {x: 0}, equations: {x: p63}, parameters: {" +
                         parameters + "}}\nscan: {point: {sobol: 4096, ranges: {" + ranges +
                         "}}}\norbit: {steps: 1}\nanalysis: {last_states: {}}");
  EXPECT_EQ(data["last_states"], data["p63"]);
  Values row;
  for (const char* column : {"p0", "p1", "p2", "p5", "p31", "p63"}) row.push_back(data[column][1000]);
  EXPECT_EQ(row, (Values{900, 396, 2124, 3716, 596, 1828}));
  double weighted = 0;
  for (int column = 0; column < 64; ++column) {
    for (int i = 0; i < 4096; ++i) weighted += data["p" + std::to_string(column)][i] * (i + 1) * (column + 1);
  }
  EXPECT_EQ(weighted, 35742327734272.0);
}

TEST_P(Samples, RandomPointsFillTheirRangesAndFollowTheSeed) {
  const std::string yaml =
      echo + "scan: {point: {random: 4000, ranges: {a: [5, 3], y: {from: 1e-4, to: 1, spacing: log}}}}";
  const Data data = scan(yaml);
  EXPECT_EQ(every_other(data["last_states"], 0), data["a"]);
  EXPECT_EQ(every_other(data["last_states"], 1), data["y"]);
  Values quadrants(4);
  for (std::size_t i = 0; i < 4000; ++i) {
    ASSERT_TRUE(data["a"][i] > 3 && data["a"][i] <= 5 && data["y"][i] >= 1e-4 && data["y"][i] < 1) << i;
    ++quadrants[(data["a"][i] < 4 ? 2 : 0) + (data["y"][i] < 1e-2 ? 1 : 0)];
  }
  EXPECT_TRUE(agree(quadrants, Values(4, 1000), 100));
  const Values fewer = scan(yaml, {"--set", "scan.point.random=10", "--batch-points", "3"})["a"];
  EXPECT_EQ(fewer, Values(data["a"].begin(), data["a"].begin() + 10));
  EXPECT_NE(scan(yaml, {"--set", "seed=1"})["a"][0], data["a"][0]);
  EXPECT_TRUE(contains(dynscan({{"info", "scan1.h5"}}).out, "point: 4,000 random points over a, y"));
  EXPECT_TRUE(contains(dynscan({{"export", "scan1.h5", "status"}}).out, "point,a,y,status\n0,"));
}

TEST_P(Samples, RealisationsDifferOnlyInTheirDrawsAndShareADensity) {
  const std::string yaml = R"(
system: {type: map, state: {x: 0}, parameters: {a: 0}, equations: {x: a + uniform()}}
scan: {a: [0, 1], rep: {realisations: 50}}
orbit: {steps: 1}
analysis: {last_states: {}, density: {grid: {x: {from: 0, to: 2, bins: 2}}}})";
  const Data data = scan(yaml);
  EXPECT_EQ(data.shape("status"), (std::vector<u64>{2, 50}));
  EXPECT_EQ(data["rep"][49], 49);
  EXPECT_EQ(std::set(data["last_states"].begin(), data["last_states"].end()).size(), 100U);
  EXPECT_EQ(data["density"], (Values{50, 0, 0, 50}));
}

using SampleInput = ProgramTest;

TEST_F(SampleInput, IsRefusedOrQuestionedWhereItMakesNoSense) {
  for (const auto& [axes, message] : std::vector<std::pair<std::string, std::string>>{
           {"scan: {a: {realisations: 5}}", "needs a name of its own"},
           {"scan: {rep: {realizations: 5}}", "did you mean 'realisations'"},
           {"scan: {rep: {realisations: 0}}", "whole number from 1"},
           {"scan: {point: {sobol: 8}}", "has no 'ranges'"},
           {"scan: {point: {sobol: 8, random: 8, ranges: {a: [0, 1]}}}", "either `sobol` or `random`"},
           {"scan: {point: {sobol: 8, ranges: {b: [0, 1]}}}", "'b' is neither a parameter nor a variable"},
           {"scan: {point: {sobol: 8, ranges: {a: [0, 1, 2]}}}", "two ends of a range"},
           {"scan: {point: {sobol: 8, ranges: {a: {from: 0, to: 1, spacing: log}}}}", "one side of 0"},
           {"scan: {a: [1], point: {sobol: 8, ranges: {a: [0, 1]}}}", "both a and point set 'a'"},
           {"scan: {point: {random: 1e10, ranges: {a: [0, 1]}}}", "would take 80 GB"}}) {
    write("scan.yaml", echo + axes);
    const Outcome outcome = dynscan({run()});
    EXPECT_EQ(outcome.code, 2);
    EXPECT_TRUE(contains(outcome.err, message));
  }
  write("scan.yaml", echo + "scan: {rep: {realisations: 5}}");
  EXPECT_TRUE(contains(dynscan({run()}).err, "all realisations along rep are the same"));
}

}  // namespace
}  // namespace dynscan::test
