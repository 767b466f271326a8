// Default tolerances follow the orbit, and a period holds for all the returns at hand.
#include <cmath>

#include "flow/flows.hpp"

namespace dynscan::test {
namespace {

DYNSCAN_ON_BOTH_BACKENDS(Units);

Values repeated(const Values& values, int times) {
  Values all;
  for (int i = 0; i < times; ++i) all.insert(all.end(), values.begin(), values.end());
  return all;
}

TEST_P(Units, AFlowsPeriodsAreTheSameInAnyUnits) {
  const std::string rossler = ode("x: s, y: s, z: 0", "x: -y - z, y: x + 0.2*y, z: 0.2*s + z*(x/s - c)",
                                  "parameters: {s: 1, c: 5.7}") +
                              "scan: {s: [1e-9, 1e-6, 1, 1e4, 1e8], c: [2.5, 3.5, 5.7]}\n"
                              "orbit: {time: 2000, transient: 1000}\nanalysis: {period: {}}\n";
  EXPECT_EQ(scan(rossler + "section: {maxima: x}")["period"], repeated({1, 2, 0}, 5));
  // Here x is 0 at every crossing, and so tells nothing of its size.
  EXPECT_EQ(scan(rossler + "section: {zero: x, direction: up}\nprecision: single")["period"],
            repeated({1, 2, 0}, 5));
  // A tolerance that is given is absolute, and wider than the whole attractor in the smallest units.
  EXPECT_EQ(scan(rossler + "section: {maxima: x}", {"--set", "analysis.period.tolerance=1e-6"})["period"][2],
            1);
}

TEST_P(Units, AMapsPeriodsAreTheSameInAnyUnitsAndFromAnyZero) {
  // Hénon's map, with a unit for each variable, beside a variable that dies away.
  const std::string henon = R"yaml(
system:
  type: map
  state: {x: zero + 0.1*sx, y: 0, w: 0}
  parameters: {a: 1, sx: 1, sy: 1, zero: 0}
  define: {u: (x - zero)/sx}
  equations: {x: zero + sx*(1 + y/sy - a*u^2), y: sy*0.3*u, w: "-0.9*w + sy*(u > 0.099 and u < 0.101)"}
scan: {units: {file: units.csv}, a: [0.2, 0.6, 1.0, 1.3]}
orbit: {steps: 20000}
analysis: {period: {}})yaml";
  write("units.csv", "sx,sy,zero\n1,1,0\n1e-12,1e-12,0\n1e8,1e-9,0\n1e-9,1e8,0\n1e-4,1,273.15\n");
  const Data data = scan(henon);
  EXPECT_EQ(data["period"], repeated({1, 2, 4, 7}, 5));
  EXPECT_EQ(data["status"], Values(20, 1));
  const Values& multipliers = data["multiplier"];
  EXPECT_TRUE(agree(multipliers, repeated(Values(multipliers.begin(), multipliers.begin() + 4), 5), 1e-6));
  EXPECT_EQ(scan(henon, {"--set", "scan.a=[1.4]"})["period"], Values(5, 0));
}

TEST_P(Units, AnOrbitThatDiesAwayIsAFixedPoint) {
  const std::string spiral = R"(
system: {type: map, state: {x: s, y: 0}, parameters: {s: 1, r: 0.9}, equations: {x: r*(0.6*x - 0.8*y), y: r*(0.8*x + 0.6*y)}}
scan: {s: [1e-12, 1, 1e8], r: [0.5, 0.99, 1]}
orbit: {steps: 5000}
analysis: {period: {}}
)";
  for (const std::string precision : {"precision: double", "precision: single"})
    EXPECT_EQ(scan(spiral + precision)["period"], repeated({1, 1, 0}, 3));
}

TEST_P(Units, ASpiralIntoAnEquilibriumIsNoCycle) {
  const Data data = scan(ode("x: c + 1, v: 0", "x: v, v: c - x - d*v", "parameters: {c: 0, d: 0}") +
                         "scan: {c: [0, 5], d: [0, 0.002, 0.02]}\norbit: {time: 1500}\nsection: {maxima: "
                         "x}\nanalysis: {period: {max: 8}}");
  EXPECT_EQ(data["period"], repeated({1, 0, 0}, 2));
}

TEST_P(Units, AChanceReturnIsNoPeriod) {
  // The orbit shadows an unstable cycle for a few crossings; which ones depends on every bit, and RK4 has no
  // library functions.
  const Data flow = scan(R"(
system:
  type: ode
  state: {x: 1, y: 1, z: 0}
  parameters: {a: 0.10256880733944955, b: 0.2, c: 11.009174311926605}
  equations: {x: -y - z, y: x + a*y, z: b + z*(x - c)}
orbit: {time: 1500, transient: 500, dt: 0.04}
section: {maxima: x}
analysis: {lyapunov: {exponents: 2}, period: {max: 16, tolerance: 1e-3}})");
  EXPECT_EQ(flow["period"], Values{0});
  // The reference state is within 1e-12 of the unstable fixed point 3/4, which it leaves within the window.
  const std::string map = R"(
system: {type: map, state: {x: 0.75 + 1e-12}, equations: {x: 4*x*(1 - x)}}
orbit: {steps: 64}
)";
  EXPECT_EQ(scan(map + "analysis: {period: {}}")["period"], Values{0});
  EXPECT_EQ(scan(map + "analysis: {period: {tolerance: 1e-9, refine: false}}")["period"], Values{0});
}

TEST_P(Units, AStateThatComesTwiceInACycleDoesNotShortenIt) {
  const Data data = scan(R"yaml(
system: {type: map, state: {x: 0}, parameters: {p: 5}, equations: {x: "mod(n, p) == 0"}}
scan: {p: [2, 3, 5, 7, 11]}
orbit: {steps: 1000}
analysis: {period: {}})yaml");
  EXPECT_EQ(data["period"], (Values{2, 3, 5, 7, 11}));
}

const std::string lotka_volterra =
    ode("x: 100, y: 50", "x: x*(0.1 - 0.02*y), y: y*(0.02*x - 0.4)") +
    "scan: {x: [10, 100, 200, 400]}\norbit: {time: 1000}\nanalysis: {statistics: [min, max]}\n";

TEST_P(Units, APopulationThatFallsFarAndReturnsIsFollowed) {
  for (const std::string change : {"method=tsit5", "method=rosenbrock", "atol=0", "atol={x: 1e-12}"}) {
    const Data data = scan(lotka_volterra, {"--set", "orbit." + change});
    const Values& max = data["max"];
    EXPECT_TRUE(agree({max[0], max[2], max[4], max[6]}, {86.680, 140.253, 236.871, 435.173}, 1e-3)) << change;
    for (const double least : data["min"]) EXPECT_GT(least, 0) << change;
  }
}

TEST_P(Units, APopulationThatCannotBeFollowedGivesAWarning) {
  const auto said = [&](const Names& options) {
    write("scan.yaml", lotka_volterra);
    return dynscan({run() + Names{"--overwrite"} + options}).err;
  };
  EXPECT_EQ(occurrences(said({}), "warning"), 0U);
  EXPECT_TRUE(contains(said({"--set", "orbit.atol=1e-10"}), "at 2 of 4 points, a population"));
  // From 800, y falls to 1e-64. What is left of it can have either sign, and if negative, the orbit diverges.
  const std::string single = said({"--set", "precision=single", "--set", "scan.x=[0, 100, 800]"});
  EXPECT_EQ(occurrences(single, "at 1 of 3 points, a population") +
                occurrences(single, "the population y fell below"),
            1U)
      << single;
}

TEST_P(Units, RobertsonsReactionOverElevenDecades) {
  // The reference solution of the problem ROBER in Mazzia and Magherini's Test Set for Initial Value Problem
  // Solvers.
  const Data data =
      scan(ode("a: 1, b: 0, c: 0", "a: 1e4*b*c - 0.04*a, b: 0.04*a - 1e4*b*c - 3e7*b^2, c: 3e7*b^2") +
           "orbit: {time: 1e11, method: rosenbrock, max_steps: 1e4}\nanalysis: {last_states: {}}");
  const Values& end = data["last_states"];
  EXPECT_TRUE(
      agree({end[0] / 2.083340149701255e-8, end[1] / 8.333360770334713e-14, end[2]}, {1, 1, 1}, 1e-5));
}

TEST_P(Units, APairThatFallsAndReturnsTogetherIsFollowed) {
  // A slow passage through a Hopf bifurcation: the amplitude falls to exp(-100), and is back at t = 20.
  const Data data = scan(ode("x: 1, y: 0", "x: 2*(t - 10)*x - y, y: x + 2*(t - 10)*y") +
                         "orbit: {time: 20}\nanalysis: {last_states: {}}");
  EXPECT_TRUE(agree(data["last_states"], {std::cos(20), std::sin(20)}, 1e-5));
}

TEST_P(Units, VariablesThatStartAtZeroOrComeToRestDoNotStallTheSteps) {
  // A late kink, a high power of t, a rate that is all rounding, and a decay to below the least number.
  const std::string system =
      ode("a: 0, b: 0, c: 1, d: 1", "a: 'max(t - 700, 0)', b: 8*(t/1000)^7, c: 1 - exp(c), d: -3*d");
  for (const std::string method : {"tsit5", "rosenbrock"}) {
    const Data data = scan(system + "orbit: {time: 1000, max_steps: 3e4}\nanalysis: {last_states: {}}",
                           {"--set", "orbit.method=" + method});
    EXPECT_TRUE(agree(data["last_states"], {45000, 1000, 0, 0}, 1e-3)) << method;
  }
}

TEST_P(Units, ADecayIsFollowedOnlyWhereItCanMatter) {
  const std::string orbit =
      "orbit: {time: 50, method: rosenbrock, max_steps: 3e4}\nanalysis: {last_states: {}}";
  const std::string kicks = "events: [{zero: sin(pi*(t - 0.5)), set: {s: s + 1}}]";
  // Fifty decays to the least number would take a million steps.
  const Data synapses = scan(
      ode("v: 0, s: 0, g: 0", "v: 1 + s, s: -1000*s, g: 500*(sin(t) > 0)*(1 - g) - 1000*g", kicks) + orbit);
  EXPECT_TRUE(agree(synapses["last_states"], {50.05, 0, 0}, 1e-7));
  // Here y grows from what the decay of s has left by t = 40, which is exp(-200).
  const Data seeded = scan(ode("s: 1, y: 0", "s: (t > 60) - 5*s, y: (t > 40)*(s + 20*y)") + orbit);
  EXPECT_NEAR(seeded["last_states"][1], 1.0 / 25, 1e-5);
}

TEST_P(Units, AScannedForceKeepsAllItsDigits) {
  const std::string duffing =
      ode("x: 1, y: 0", "x: y, y: x - x^3 - 0.3*y + f*cos(w*t)", "parameters: {f: 0.5, w: 1.2}") +
      "scan: {f: {from: 0.45, to: 0.5, points: 32}}\norbit: {time: 30000, dt: 0.01}\n"
      "analysis: {last_states: {}}\nprecision: single";
  EXPECT_EQ(scan(duffing)["last_states"], scan(duffing, {"--set", "scan.w=[1.2]"})["last_states"]);
}

TEST_P(Units, InitialValuesUseOneAnother) {
  const Data data = scan(R"(
system: {type: map, state: {z: y + x, y: twice, x: 1}, define: {twice: 2*x}, equations: {x: x, y: y, z: z}}
scan: {x: [3, 5]}
orbit: {steps: 1}
analysis: {last_states: {}})");
  EXPECT_EQ(data["last_states"], (Values{9, 6, 3, 15, 10, 5}));
}

}  // namespace
}  // namespace dynscan::test
