// Bandcounts without given bins.
#include <algorithm>

#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

const std::string skew_tent = R"yaml(
system: {type: map, state: {x: 0.1}, parameters: {a: 0.9, b: -1}, equations: {x: "1 + if(x < 0, a, b)*x"}}
orbit: {steps: 20000, transient: 1000}
analysis: {bandcount: {}}
)yaml";
const std::string doubt = "the bandcount is uncertain";

DYNSCAN_ON_BOTH_BACKENDS(Bandcounts);

TEST_P(Bandcounts, AConvergingFixedPointAndABandWithThinPartsAreOne) {
  write("scan.yaml", skew_tent + "scan: {b: [-0.99, -15, -0.999, -0.9999]}");
  EXPECT_EQ(occurrences(dynscan({run()}).err, "warning"), 0U);
  EXPECT_EQ(Data(path("scan.h5"))["bandcount"], Values(4, 1));
  EXPECT_EQ(scan(skew_tent + "scan: {b: [-0.99, -15]}",
                 {"--set", "analysis.bandcount.grid={x: {bins: 1000}}"})["bandcount"],
            (Values{193, 5}));
}

TEST_P(Bandcounts, AnOrbitThatHasHardlyBegunToConvergeIsWarnedOf) {
  write("scan.yaml", skew_tent + "scan: {b: [-0.99999, -0.5]}");
  EXPECT_TRUE(contains(dynscan({run()}).err, "in 1 of 2 bundles, " + doubt));
}

TEST_P(Bandcounts, AgreeWithThePlainCountOfLongOrbits) {
  const std::string plane =
      skew_tent + "scan: {a: {from: 0.2, to: 0.95, points: 16}, b: {from: -18, to: -1.3, points: 16}}";
  const Values usual = scan(plane)["bandcount"];
  const Values long_run = scan(
      plane, {"--set", "orbit.steps=2e6", "--set", "analysis.bandcount.grid={x: {bins: 1000}}"})["bandcount"];
  int differing = 0;
  for (std::size_t i = 0; i < usual.size(); ++i) differing += usual[i] != long_run[i] ? 1 : 0;
  EXPECT_LE(differing, 5);
  EXPECT_GT(std::count_if(usual.begin(), usual.end(), [](double bands) { return bands > 1; }), 50);
}

// The logistic map's cycles and bands, in units of `s` from an offset. Period 128 has very close points.
TEST_P(Bandcounts, OfTheLogisticMapInAnyUnitsAndPrecision) {
  const std::string config = R"(
system:
  type: map
  state: {x: s*(offset + 0.3)}
  parameters: {r: 3, s: 1, offset: 0}
  equations: {x: s*(offset + r*(x/s - offset)*(1 - (x/s - offset)))}
orbit: {steps: 20000, transient: 2000}
analysis: {bandcount: {}}
scan:
  s: [1e-9, 1, 1e6]
)";
  const Values all = scan(
      config +
      "  offset: [0, 1000]\n  r: [0.9, 2.9, 3.01, 3.5, 3.83, 3.5699, 3.5708, 3.58, 3.6, 3.9]")["bandcount"];
  const Values expected{1, 1, 2, 4, 3, 128, 16, 4, 2, 1};
  for (std::size_t i = 0; i < all.size(); ++i) EXPECT_EQ(all[i], expected[i % expected.size()]) << i;
  const Values single =
      scan(config + "  r: [2.9, 3.5, 3.83, 3.58, 3.6, 3.9]\nprecision: single")["bandcount"];
  EXPECT_EQ(single, (Values{1, 4, 3, 4, 2, 1, 1, 4, 3, 4, 2, 1, 1, 4, 3, 4, 2, 1}));
}

const std::string henon_bands = R"(
system: {type: map, state: {x: 0, y: 0}, parameters: {a: 1}, equations: {x: 1 + y - a*x^2, y: 0.3*x}}
orbit: {steps: 20000, transient: 2000}
analysis: {bandcount: {}}
)";

TEST_P(Bandcounts, OfTheHenonMap) {
  EXPECT_EQ(scan(henon_bands + "scan: {a: [1.4, 1.1, 1.07, 1.268, 1.24, 0.2]}")["bandcount"],
            (Values{1, 2, 4, 7, 7, 1}));
  // Half of the bands lie in this range.
  EXPECT_EQ(scan(henon_bands + "scan: {a: [1.1, 1.07, 1]}",
                 {"--set", "analysis.bandcount.grid={x: {from: 0.6, to: 2}, y: {}}"})["bandcount"],
            (Values{1, 2, 2}));
}

// A fixed point, a 2-cycle, and 4 bands beside a 6-cycle and then beside 6 bands.
TEST_P(Bandcounts, OfBundlesAddUpTheirAttractorsInAnyOrderOfWork) {
  const std::string config =
      henon_bands + "scan: {a: [0.2, 0.5, 1.07, 1.078], x: {from: -1.2, to: 1.2, points: 40}}";
  const Data whole = scan(config);
  EXPECT_EQ(whole["bandcount"], (Values{1, 2, 10, 10}));
  EXPECT_EQ(scan(config, {"--batch-points", "7", "--no-shortcuts"}, 2).differing(whole), Names{});
}

TEST_P(Bandcounts, MirrorImagesOfACycleBothCount) {
  const Data data = scan(R"(
system: {type: map, state: {x: 1}, parameters: {a: 2}, equations: {x: a*x - x^3}}
scan: {a: [0.5, 1.5, 1.999, 2.2, 2.5], x: [-1, -0.5, 0.4, 1.1]}
orbit: {steps: 20000, transient: 1000}
analysis: {bandcount: {}}
)");
  EXPECT_EQ(data["bandcount"], (Values{1, 2, 2, 4, 2}));
}

// The angle's fixed point, its band and its torus all lie across the place where it wraps.
TEST_P(Bandcounts, AnAngleWraps) {
  write("points.csv", "k,w\n1.99,0\n2.5,0\n4.2,0\n0.5,1\n");
  const Data data = scan(R"(
system:
  type: map
  state: {r: 1, phi: 0.1}
  parameters: {k: 1, w: 0}
  equations: {r: 0.5*r + 1 + 0.1*cos(phi), phi: phi + w - k*sin(phi)}
  periodic: {phi: 2*pi}
scan: {point: {file: points.csv}}
orbit: {steps: 20000, transient: 1000}
analysis: {bandcount: {}}
)");
  EXPECT_EQ(data["bandcount"], (Values{1, 2, 1, 1}));
}

// x is zero on the section but for noise, which must not spread the points.
TEST_P(Bandcounts, OfAFlowsSection) {
  const Data data = scan(R"(
system:
  type: ode
  parameters: {c: 5.7}
  state: {x: 1, y: 1, z: 0}
  equations: {x: -y - z, y: x + 0.2*y, z: 0.2 + z*(x - c)}
scan: {c: [2.5, 3.5, 4.1, 4.3, 5.7]}
orbit: {time: 6000, transient: 1000}
section: {zero: x, direction: up}
analysis: {bandcount: {}}
)");
  EXPECT_EQ(data["bandcount"], (Values{1, 2, 4, 2, 1}));
}

TEST_F(ProgramTest, AutomaticBinsDoNotMixWithGivenOnes) {
  write("scan.yaml", henon_bands);
  const Outcome outcome =
      dynscan({run() + Names{"--set", "analysis.bandcount.grid={x: {bins: auto}, y: {bins: 9}}"}});
  EXPECT_NE(outcome.code, 0);
  EXPECT_TRUE(contains(outcome.err, "give numbers of bins on all axes, or on none"));
}

}  // namespace
}  // namespace dynscan::test
