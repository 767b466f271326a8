// Which orbits count as one attractor, and that the answer does not depend on units.
#include <algorithm>

#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

// The rows of a result, which has `rows` of them, must all be `expected`.
void expect_in_each(const Values& values, std::size_t rows, const Values& expected) {
  Values repeated;
  for (std::size_t row = 0; row < rows; ++row)
    repeated.insert(repeated.end(), expected.begin(), expected.end());
  EXPECT_EQ(values, repeated);
}

DYNSCAN_ON_BOTH_BACKENDS(AttractorSets);

TEST_P(AttractorSets, TwoChaoticOnesThatInterleaveAreTwo) {
  for (const std::string tolerance : {"auto", "1e-6"}) {
    const Data data = scan(R"(
system: {type: map, state: {x: 0, y: 0}, equations: {x: 1 + y - 1.078*x^2, y: 0.3*x}}
scan: {x: {from: -1.5, to: 1.5, points: 40}, y: {from: -0.5, to: 0.5, points: 40}}
orbit: {steps: 20000}
analysis: {attractors: {max: 3}}
)",
                           {"--set", "analysis.attractors.tolerance=" + tolerance});
    EXPECT_EQ(data["attractors/kind"], (Values{2, 2, 0}));
    EXPECT_EQ(data["attractors/share"], (Values{0.7475, 0.215, 0}));
  }
}

// The mirror images merge at a = 2.59808. The map has one attractor above that, in one band or in several.
TEST_P(AttractorSets, MirrorImagesThatNearlyTouchAreTwoAndSingleOnesAreNotSplit) {
  const Data data = scan(R"(
system: {type: map, state: {x: 1}, parameters: {a: 2}, equations: {x: a*x - x^3}}
scan: {a: [2.31, 2.32, 2.35, 2.5, 2.597, 2.598, 2.61, 2.65, 2.75, 2.9, 2.99], x: [-1.1, -0.7, 0.3, 0.9]}
orbit: {steps: 20000}
analysis: {attractors: {}}
)");
  EXPECT_EQ(data["attractor_count"], (Values{2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1}));
  EXPECT_EQ(*std::min_element(data["attractor"].begin(), data["attractor"].end()), 0);
}

TEST_P(AttractorSets, OrbitsThatAreStillClosingInAreNone) {
  const Data data = scan(R"(
system:
  type: ode
  state: {th: 0, v: 0}
  equations: {th: v, v: -0.2*v - sin(th) + 1.66*cos(t)}
  periodic: {th: 2*pi}
scan: {th: {from: -pi, to: pi, points: 80}, v: {from: -4, to: 4, points: 80}}
orbit: {time: 100*2*pi, dt: 2*pi/60}
section: {every: 2*pi}
analysis: {attractors: {max: 4}}
)");
  EXPECT_EQ(data["attractors/kind"], (Values{1, 1, 1, 0}));
  const auto unsettled = std::count(data["attractor"].begin(), data["attractor"].end(), -2);
  EXPECT_GT(unsettled, 0);
  EXPECT_LT(unsettled, 100);
}

// Rows of `units` give x and y their own, from tiny to huge, and the last moves x far from zero. The start is
// taken from `s`, in those units, and z decays to zero.
const std::string units = R"yaml(
  parameters:
    units: 0
    sx: "if(units == 1, 1e-9, if(units == 2, 1e8, 1))"
    sy: "if(units == 1, 1e8, if(units == 2, 1e-9, 1))"
    offset: "if(units == 3, far, 0)"
)yaml";

TEST_P(AttractorSets, OfAMapAreTheSameInAnyUnits) {
  const std::string config = R"(
system:
  type: map
  state: {z: sy, x: sx*(offset + s), y: 0, s: 0}
  define: {u: x/sx - offset}
  equations: {z: 0.99*z, x: sx*(offset + 1 + y/sy - a*u^2), y: sy*0.3*u, s: 0})" +
                             units + R"(    a: 1
    far: 1e6
scan: {units: [0, 1, 2, 3], a: [0.2, 0.5, 1.07, 1.3, 1.4], s: [0, 0.2, 0.4, 0.8, -0.3, 1.1, 0.5, -0.7]}
orbit: {steps: 20000, bound: 1e20}
analysis: {attractors: {max: 2}}
)";
  const Data data = scan(config);
  expect_in_each(data["attractors/kind"], 4, {1, 0, 1, 0, 2, 1, 1, 0, 2, 0});
  expect_in_each(data["attractors/period"], 4, {1, 0, 2, 0, 0, 6, 7, 0, 0, 0});
  expect_in_each(data["attractor"], 4, Values(data["attractor"].begin(), data["attractor"].begin() + 40));
  const Data single = scan(config, {"--set", "precision=single", "--set", "system.parameters.far=30", "--set",
                                    "scan.a=[0.2, 0.5, 1.3]"});
  expect_in_each(single["attractors/period"], 4, {1, 0, 2, 0, 7, 0});
  expect_in_each(single["attractors/share"], 4, {1, 0, 1, 0, 1, 0});
}

// Two wells, an equilibrium at the origin, and a limit cycle.
TEST_P(AttractorSets, OfAFlowAreTheSameInAnyUnits) {
  for (const std::string precision : {"double", "single"}) {
    const Data data = scan(R"yaml(
system:
  type: ode
  state: {z: sy, x: sx*(offset + s), y: 0, s: 0}
  define: {u: x/sx - offset, v: y/sy}
  equations:
    z: -z
    s: -s
    x: sx*v
    y: sy*if(model == 0, u - u^3 - v/4, if(model == 1, -u - v/4, (1 - u^2)*v - u)))yaml" +
                               units + "    model: 0\n    far: " + (precision == "double" ? "300" : "3") + R"(
scan: {units: [0, 1, 2, 3], model: [0, 1, 2], s: [-1.2, -0.5, 0.3, 0.9]}
orbit: {time: 300, bound: 1e20}
analysis: {attractors: {max: 2}})",
                           {"--set", "precision=" + precision});
    expect_in_each(data["attractors/kind"], 4, {3, 3, 3, 0, 1, 0});
    expect_in_each(data["attractors/share"], 4, {0.5, 0.5, 1, 0, 1, 0});
  }
}

// Nothing but rounding moves v, where an orbit begins at the bottom of a well.
TEST_P(AttractorSets, AnOrbitThatBeginsAtRestHasTheSameLabelAsThoseThatArrive) {
  for (const std::string orbit : {"{time: 300}", "{time: 300, dt: 0.05}"}) {
    const Data data = scan(R"(
system: {type: ode, state: {x: 0, v: 0}, equations: {x: v, v: 2*x - x^3 - 0.3*v}}
scan: {x: [-sqrt(2), -1, sqrt(2), sqrt(2) + 1e-13, 1.4142, 1, 0]}
analysis: {attractors: {}}
orbit: )" + orbit);
    EXPECT_EQ(data["attractor"], (Values{0, 0, 1, 1, 1, 1, -2}));
  }
}

TEST_P(AttractorSets, OfTheRosslerFlowAreTheSameInAnyUnits) {
  const Data data = scan(R"(
system:
  type: ode
  parameters: {s: 1, c: 5.7}
  state: {x: s, y: s, z: 0}
  equations: {x: -y - z, y: x + 0.2*y, z: 0.2*s + z*(x/s - c)}
scan: {s: [1e-9, 1e-6, 1, 1e4, 1e8], c: [2.5, 3.5, 5.7]}
orbit: {time: 2000, transient: 1000}
section: {maxima: x}
analysis: {attractors: {}, bandcount: {}}
)");
  expect_in_each(data["attractors/kind"], 5, {1, 1, 2});
  expect_in_each(data["attractors/period"], 5, {1, 2, 0});
  expect_in_each(data["bandcount"], 5, {1, 2, 1});
}

TEST_P(AttractorSets, AnOffsetThatDrownsTheOrbitIsWarnedOf) {
  write("scan.yaml", R"(
system: {type: map, state: {x: 10000.3}, equations: {x: 10000 + 3.9*(x - 10000)*(10001 - x)}}
orbit: {steps: 4000}
precision: single
analysis: {attractors: {}}
)");
  EXPECT_TRUE(contains(dynscan({run()}).err, "varies so little beside its offset"));
}

const std::string rotors = R"(
system:
  type: ode
  state: {a: 0, b: 0, u: 0, v: 0}
  equations: {a: u, b: v, u: 1 - 0.1*u - 4*sin(a - b), v: -1 - 0.1*v + 4*sin(a - b)}
  periodic: {a: 2*pi, b: 2*pi}
scan: {u: {from: -12, to: 12, points: 7}, v: {from: -12, to: 12, points: 7}}
orbit: {time: 1000}
analysis: {attractors: {max: 32}}
)";

TEST_P(AttractorSets, ChosenTermsSeeThroughACommonPhase) {
  write("scan.yaml", rotors);
  EXPECT_TRUE(contains(dynscan({run()}).err, "as in attractors: {by: ["));
  const Data data = scan(rotors, {"--set", "analysis.attractors={by: [u, v], max: 3}"});
  Values kinds = data["attractors/kind"];
  std::sort(kinds.begin(), kinds.end());
  EXPECT_EQ(kinds, (Values{0, 1, 3}));
  // Here the angles grow without end, and a recorded term tells the regimes apart.
  const Data recorded =
      scan(rotors, {"--set", "system.periodic=null", "--set", "system.define.slip=u - v", "--set",
                    "system.record=[slip]", "--set", "analysis.attractors={by: [slip], max: 3}"});
  EXPECT_EQ(recorded.differing(data, {"attractor", "attractors/kind"}), Names{});
}

TEST_P(AttractorSets, ChosenTermsOfAMapIgnoreACounterButNotARepeller) {
  const Data data = scan(R"(
system: {type: map, state: {sum: 0, x: 1}, parameters: {a: 2}, equations: {sum: sum + x, x: a*x - x^3}}
scan: {a: [1.5, 2.2, 2.5], x: [-1, 0, 0.5, 1.1]}
orbit: {steps: 5000}
analysis: {attractors: {by: [x], max: 2}}
)");
  expect_in_each(data["attractor"], 3, {0, -2, 1, 1});
  EXPECT_EQ(data["attractors/period"], (Values{1, 1, 2, 2, 0, 0}));
}

TEST_F(ProgramTest, TheTermsThatTellAttractorsApartAreChecked) {
  write("scan.yaml", rotors);
  for (const auto& [by, message] : std::map<std::string, std::string>{
           {"[w]", "'w' in analysis.attractors.by is neither a variable nor a term in system.record"},
           {"[u, u]", "names 'u' twice"},
           {"[]", "must name 1 to 64"},
           {"u", "must be a list"}}) {
    const Outcome outcome = dynscan({run() + Names{"--set", "analysis.attractors.by=" + by}});
    EXPECT_NE(outcome.code, 0);
    EXPECT_TRUE(contains(outcome.err, message));
  }
}

}  // namespace
}  // namespace dynscan::test
