// Values that are exact, or were computed independently in double precision.
#include <cmath>
#include <numbers>

#include "flow/flows.hpp"

namespace dynscan::test {
namespace {

DYNSCAN_ON_BOTH_BACKENDS(KnownFlows);

TEST_P(KnownFlows, LorenzSpectrumWhateverTheOrthonormalisationInterval) {
  const Values exponents =
      scan(lorenz +
           "orbit: {time: 5000, transient: 50, rtol: 1e-6}\nanalysis: {lyapunov: {every: 1000}}")["lyapunov"];
  EXPECT_TRUE(agree(exponents, {0.906, 0, -14.572}, 0.01));
  EXPECT_NEAR(exponents[1], 0, 0.002);
  EXPECT_NEAR(exponents[0] + exponents[1] + exponents[2], -41.0 / 3, 1e-9);
}

TEST_P(KnownFlows, RosslerSpectrumMatchesAnT) {
  const Data data = scan(example("rossler"), {"--set", "scan.c.points=100"});
  const Values reference = reference_values("rossler_lyapunov.txt");
  ASSERT_EQ(reference.size(), 400U);
  Values mean_difference(3);
  for (std::size_t i = 0; i < 100; ++i) {
    ASSERT_NEAR(data["c"][i], reference[4 * i], 1e-12);
    for (std::size_t k = 0; k < 3; ++k)
      mean_difference[k] += std::abs(data["lyapunov"][3 * i + k] - reference[4 * i + 1 + k]) / 100;
  }
  EXPECT_LT(mean_difference[0], 0.004);
  EXPECT_LT(mean_difference[1], 0.001);
  EXPECT_LT(mean_difference[2], 0.005);
}

TEST_P(KnownFlows, StepControlWatchesTheTangentVectors) {
  EXPECT_TRUE(agree(
      scan(ode("x: 1, y: 1", "x: -x, y: -y") + "orbit: {time: 1e4}\nanalysis: {lyapunov: {}}")["lyapunov"],
      {-1, -1}, 1e-6));
  const Data growth = scan(ode("x: 0, y: 0", "x: a*x, y: -9*y", "parameters: {a: 1}") +
                           "scan: {a: [-3, 0, 0.5, 7]}\norbit: {time: 300, transient: 10}\nanalysis: "
                           "{lyapunov: {exponents: 1}, ftle: {}}");
  EXPECT_TRUE(agree(growth["lyapunov"], {-3, 0, 0.5, 7}, 1e-6));
  EXPECT_TRUE(agree(growth["ftle"], {-3, 0, 0.5, 7}, 1e-6));  // The flow map reaches e^2000.
}

TEST_P(KnownFlows, ASwitchHasItsSaltationMatrix) {
  const std::string config = ode("x: 2, y: 0", "x: y, y: -x - 0.2*y + sign(y)") +
                             "orbit: {time: 3000, transient: 200}\nanalysis: {lyapunov: {}}";
  EXPECT_TRUE(agree(scan(config)["lyapunov"], {0, -0.1}, 2e-4));
  EXPECT_TRUE(agree(scan(config, {"--set", "orbit.dt=0.05", "--set",
                                  "system.equations.y=-x - 0.2*y + if(y < 0, -1, 1)"})["lyapunov"],
                    {0, -0.1}, 2e-4));
}

// Each has a threshold of its own, since a jump at one switch sets all the others right.
TEST_P(KnownFlows, ATermThatComesToRestOnItsSwitchThrowsIt) {
  const std::string config =
      ode("x: 0, a: 0, b: 0, c: 0, d: 0, e: 0",
          "x: 1, a: 'floor(min(x, 1))', b: 'min(t, 1.2) >= 1.2', c: 'sign(max(1.4 - x, 0))', "
          "d: '(1 + x)*max(abs(x - 2) - 0.3, 0) > 0', e: 'pulse(t) > 0'",
          "data: {pulse: [[0.1, 0], [0.3, 1], [0.6, 0]]}") +
      "orbit: {time: 3}\nanalysis: {last_states: {}, first_time: {when: 'min(x, 2.55) >= 2.55'}}";
  for (const Names& options : {Names{"--set", "orbit.dt=0.07"},
                               Names{"--set", "orbit={time: 3, dt: 0.2, rtol: 1e-9, method: tsit5}"}}) {
    const Data data = scan(config, options);
    EXPECT_TRUE(agree(data["last_states"], {3, 2, 1.8, 1.4, 2.4, 0.5}, 1e-8));
    EXPECT_TRUE(agree(data["first_time"], {2.55}, 1e-8));
  }
  EXPECT_TRUE(agree(scan(ode("x: 2, y: 0", "x: y, y: '-x - 0.2*y + if(max(y, 0) > 0, 1, -1)'") +
                         "orbit: {time: 3000, transient: 200}\nanalysis: {lyapunov: {}}")["lyapunov"],
                    {0, -0.1}, 2e-4));
}

TEST_P(KnownFlows, IntegrateAndFire) {
  const std::string config =
      ode("v: 0", "v: 2 - v", "events: [{zero: v - 1, direction: up, set: {v: 0}}]") + R"(
orbit: {time: 1000*log(2) + 0.3, transient: 0.3}
section: {zero: v - 1, direction: up}
analysis: {period: {}, lyapunov: {}, statistics: {}})";
  for (const Names& options : {Names{}, Names{"--set", "orbit.dt=0.01", "--set", "section={maxima: v}"}}) {
    const Data data = scan(config, options);
    EXPECT_EQ(data["period"], Values{1});
    EXPECT_TRUE(agree(data["period_time"], {std::numbers::ln2}, 1e-8));
    EXPECT_TRUE(agree(data["lyapunov"], {0}, 1e-7));
    EXPECT_TRUE(agree({data["min"][0], data["max"][0], data["mean"][0], data["wave_number"][0]},
                      {0, 1, 2 - 1 / std::numbers::ln2, 1 / std::numbers::ln2}, 1e-7));
  }
}

TEST_P(KnownFlows, AnOrbitEndsExactlyOnTime) {
  const Data data =
      scan(ode("x: 0", "x: 1") + "orbit: {time: 1, dt: 0.3}\nanalysis: {last_states: {count: 5}}");
  EXPECT_TRUE(agree(data["last_states"], {NAN, 0.3, 0.6, 0.9, 1}, 1e-15));
  EXPECT_TRUE(agree(data["last_times"], {NAN, 0.3, 0.6, 0.9, 1}, 1e-15));
  const Data single = scan(
      ode("x: 0", "x: 1") +
      "orbit: {start: 100, time: 1e-3, dt: 1e-6}\nprecision: single\nanalysis: {last_states: {count: 2}}");
  EXPECT_TRUE(agree(single["last_times"], {100.000999, 100.001}, 1e-12));
  EXPECT_NEAR(single["last_states"][1], 1e-3, 1e-7);
}

TEST_P(KnownFlows, AZeroAtTheStartIsNoCrossing) {
  const std::string config = ode("x: 0, y: 1, z: 0", "x: y, y: y*z - x, z: 1 - y^2") +
                             "scan: {y: [1, 0]}\norbit: {time: 20}\nanalysis: {last_states: {count: 8}, "
                             "period: {max: 8}, statistics: [max]}\n";
  const Data down = scan(config + "section: {zero: z, direction: down}");
  const Data up = scan(config + "section: {zero: z, direction: up}");
  ASSERT_EQ(present(down["last_times"]).size(), 4U);
  ASSERT_EQ(present(up["last_times"]).size(), 3U);
  EXPECT_NEAR(present(down["last_times"])[0], 3.01553, 1e-5);
  EXPECT_NEAR(present(up["last_times"])[0], 7.01777, 1e-5);
  EXPECT_EQ(up["status"], (Values{1, 5}));
  EXPECT_EQ(up["period"], (Values{-2, -2}));
  EXPECT_NEAR(up["max"][5], 20, 1e-12);
}

TEST_P(KnownFlows, OneStepCanSpanSeveralCrossings) {
  const std::string config =
      ode("y: -120", "y: 3*t^2 + 12*t - 4") +
      "orbit: {start: -8, time: 12}\nsection: {zero: y}\nanalysis: {last_states: {count: 4}}";
  EXPECT_TRUE(agree(scan(config)["last_times"], {NAN, -6, -2, 2}, 1e-9));
  EXPECT_TRUE(agree(scan(config, {"--set", "orbit.dt=12"})["last_times"], {NAN, -6, -2, 2}, 1e-9));
}

TEST_P(KnownFlows, PendulumFtleForwardAndBackward) {
  write("points.csv", "x,y,span\n0,0,10\npi,0,10\n1,0.5,10\n1,0.5,-10\n");
  const Data data = scan(ode("x: 0, y: 0", "x: y, y: -sin(x)", "parameters: {span: 1}") +
                         "scan: {point: {file: points.csv}}\norbit: {time: span}\nanalysis: {ftle: {}}");
  EXPECT_TRUE(agree(data["ftle"], {0, 1, 0.077786, 0.069284}, 1e-6));
}

TEST_P(KnownFlows, DoubleGyreAndAbcFtle) {
  write("p.csv", "x,y\n0.5,0.25\n1,0.5\n");
  EXPECT_TRUE(agree(scan(example("double_gyre"), {"--set", "scan={point: {file: p.csv}}"})["ftle"],
                    {0.315102, 0.069141}, 1e-6));
  EXPECT_TRUE(agree(scan(example("abc_flow"), {"--set", "scan={}"})["ftle"], {0.450346}, 1e-6));
}

TEST_P(KnownFlows, StiffVanDerPolPeriod) {
  const Names options{"--set", "scan.mu=[1000]"};
  const Data data = scan(example("van_der_pol"), options);
  EXPECT_EQ(data["period"], Values{1});
  // Dorodnitsyn's expansion, whose next terms are below 0.01.
  EXPECT_NEAR(data["period_time"][0], (3 - 2 * std::numbers::ln2) * 1000 + 3 * 2.338107 / 10, 0.01);

  const Outcome explicit_run =
      dynscan({run() + options + Names{"--set", "orbit.method=tsit5", "--set", "orbit.max_steps=1e5"}});
  EXPECT_TRUE(contains(explicit_run.err, "as the model is stiff. Use orbit.method: rosenbrock"));
  EXPECT_EQ(Data(path("scan.h5"))["status"], Values{3});
}

TEST_P(KnownFlows, FtleAndEscapeTimesOfMaps) {
  const Data cat = scan(R"yaml(
system: {type: map, state: {x: 0.1, y: 0.2}, periodic: {x: 1, y: 1}, equations: {x: 2*x + y, y: x + y}}
orbit: {steps: 5000}
analysis: {ftle: {}})yaml");
  EXPECT_TRUE(agree(cat["ftle"], {2 * std::log(std::numbers::phi)}, 1e-12));
  const Data quadratic = scan(R"(
system: {type: map, state: {x: 0}, parameters: {c: 0}, equations: {x: x^2 + c}}
scan: {c: [-1, 0.5, 1]}
orbit: {steps: 10000}
analysis: {first_time: {when: abs(x) > 2}})");
  EXPECT_TRUE(agree(quadratic["first_time"], {NAN, 5, 3}));
  EXPECT_EQ(quadratic["status"], (Values{1, 2, 2}));
}

}  // namespace
}  // namespace dynscan::test
