// Orders of convergence, sections, sampling, events, and the ways in which an orbit fails.
#include <cmath>
#include <numeric>

#include "flow/flows.hpp"

namespace dynscan::test {
namespace {

DYNSCAN_ON_BOTH_BACKENDS(Flows);

// A forced, nonlinear system with the solution x = sin t, y = exp(cos t). Its state, a crossing time and
// the flow map's derivative all converge at the method's order.
TEST_P(Flows, EachMethodShowsItsOrder) {
  const std::string config =
      ode("x: 0, y: exp(1)", "x: log(y) + (sin(t) - x)*y, y: -x*y", "parameters: {steps: 1}") + R"(
scan: {steps: [32, 64, 2048]}
orbit: {time: 2, dt: 2/steps}
analysis: {last_states: {}, first_time: {when: y < exp(cos(1 + 1/96))}, ftle: {}})";
  for (const auto& [method, order] :
       std::map<std::string, double>{{"rk4", 4}, {"tsit5", 5}, {"rosenbrock", 4}}) {
    const Data data = scan(config, {"--set", "orbit.method=" + method});
    const auto observed = [](double coarse, double fine, double exact) {
      return std::log2(std::abs((coarse - exact) / (fine - exact)));
    };
    const Values& states = data["last_states"];
    const auto error = [&](std::size_t i) {
      return std::hypot(states[i] - std::sin(2.0), states[i + 1] - std::exp(std::cos(2.0)));
    };
    EXPECT_NEAR(observed(error(0), error(2), 0), order + 0.3, 0.6) << method;
    EXPECT_NEAR(observed(data["ftle"][0], data["ftle"][1], data["ftle"][2]), order + 0.3, 0.6) << method;
    // The crossing lies a sixth, and then a third, into a step, which alone can move the ratio by a factor
    // of 3.
    EXPECT_GT(observed(data["first_time"][0], data["first_time"][1], 1 + 1.0 / 96), order - 1.6) << method;
    EXPECT_NEAR(data["first_time"][2], 1 + 1.0 / 96, 1e-12) << method;
  }
}

TEST_P(Flows, RosenbrockPivotsAndFindsAStiffSpectrum) {
  // The eigenvalues are -1 and -10,000.
  const Data data = scan(ode("x: 1, y: -1", "x: y, y: -10000*x - 10001*y") +
                         "orbit: {time: 10, transient: 1, method: rosenbrock, max_steps: 5000}\nanalysis: "
                         "{last_states: {}, lyapunov: {}}");
  EXPECT_TRUE(agree(data["last_states"], {std::exp(-10), -std::exp(-10)}, 1e-9));
  EXPECT_TRUE(agree(data["lyapunov"], {-1, -10000}, 1e-6));
}

TEST_P(Flows, StatisticsAndDensitiesFollowTimeNotSteps) {
  const Data data = scan(ode("x: 0, y: 1", "x: y, y: -x", "define: {square: x^2}, record: [square]") + R"(
orbit: {time: 1 + 20*pi, transient: 1, sample: 0.001}
analysis: {statistics: {}, density: {grid: {x: {from: -1.5, to: 0.5, bins: 2}}}, bandcount: {grid: {x: {bins: 30}, y: {bins: 30}}}})");
  EXPECT_TRUE(agree(data["min"], {-1, -1, 0}, 1e-7));
  EXPECT_TRUE(agree(data["max"], {1, 1, 1}, 1e-7));
  EXPECT_TRUE(agree(data["mean"], {0, 0, 0.5}, 1e-7));
  EXPECT_TRUE(agree(data["wave_number"], {0.5 / M_PI, 0.5 / M_PI, 1 / M_PI}, 1e-12));
  // A sine spends a third of its time in each of these ranges.
  EXPECT_TRUE(agree({data["density"][0], data["density"][1], data["density_outside"][0]},
                    Values(3, 62831 / 3.0), 12));
  EXPECT_EQ(data["density"][0] + data["density"][1] + data["density_outside"][0], 62831);
  EXPECT_EQ(data["bandcount"], Values{1});
}

TEST_P(Flows, MaximaGivePeriodsSymbolsAndBands) {
  const Data data =
      scan(example("rossler"),
           {"--set", "system.parameters.a=0.1", "--set", "system.parameters.b=0.1", "--set",
            "scan.c=[4, 6, 8.2, 12, 18]", "--set", "orbit={time: 2000, transient: 1500}", "--set",
            "section={maxima: x}", "--set",
            "analysis={period: {max: 16}, bandcount: {grid: {x: {from: 0, to: 40, bins: 400}}}, "
            "symbols: {partition: {S: x < 1.5*c, T: otherwise}, sort: true}}"});
  EXPECT_EQ(data["period"], (Values{1, 2, 4, 3, 0}));
  for (std::size_t i = 0; i < 4; ++i) {
    EXPECT_EQ(data["bandcount"][i], data["period"][i]);
    EXPECT_EQ(data.strings("symbols")[i].size(), data["period"][i]);
    EXPECT_NEAR(data["period_time"][i] / data["period"][i], 6.05, 0.15);
  }
}

TEST_P(Flows, AStroboscopeSeesTheLastPeriodToo) {
  const Data data = scan(ode("x: 0", "x: cos(w*t) - x", "parameters: {w: 1}") + R"(
scan: {w: {from: 0.7, to: 3, points: 41}}
orbit: {time: 50*2*pi/w, transient: 47*2*pi/w}
section: {every: 2*pi/w}
analysis: {last_states: {count: 4}, period: {max: 2}})");
  Values states;
  Values times;
  for (const double w : data["w"]) {
    states.insert(states.end(), {NAN, 1 / (1 + w * w), 1 / (1 + w * w), 1 / (1 + w * w)});
    times.insert(times.end(), {NAN, 96 * M_PI / w, 98 * M_PI / w, 100 * M_PI / w});
  }
  EXPECT_TRUE(agree(data["last_states"], states, 1e-7));
  EXPECT_TRUE(agree(data["last_times"], times, 1e-12));
  EXPECT_EQ(data["period"], Values(41, 1));
}

TEST_P(Flows, AFlowAtRestCrossesNothing) {
  const Data data = scan(lorenz + R"(
scan: {rho: [0.5, 5, 10, 15]}
orbit: {time: 400, transient: 300}
section: {maxima: z}
analysis: {period: {max: 2}, statistics: [mean, wave_number]})");
  EXPECT_EQ(data["status"], Values(4, 5));
  EXPECT_EQ(data["wave_number"], Values(12, 0));
  EXPECT_NEAR(data["mean"][11], 14, 1e-6);
}

TEST_P(Flows, SectionsAndSwitchesThatOutrunTheStateAreAllFound) {
  // The state alone would allow any step. It gains 0.01 from each pulse.
  const Data data = scan(ode("x: 0", "x: 'if(mod(t, 10) < 0.01, 1, 0)'") +
                         "orbit: {start: 1, time: 995}\nsection: {zero: sin(7*t), direction: up}\n"
                         "analysis: {statistics: [max], density: {grid: {x: {from: -1, to: 2, bins: 1}}}}");
  EXPECT_NEAR(data["max"][0], 0.99, 1e-9);
  EXPECT_EQ(data["density"], Values{std::floor(996 * 7 / (2 * M_PI)) - 1});
}

TEST_P(Flows, AnglesWrapInBothDirections) {
  const Data data = scan(ode("a: 0", "a: w - sin(a)", "parameters: {w: 2}, periodic: {a: 2*pi}") + R"(
scan: {w: [2, -2]}
orbit: {time: 100*2*pi/sqrt(3)}
section: {zero: a - 0.001}
analysis: {period: {max: 2}, lyapunov: {}, statistics: [min, max]})");
  EXPECT_TRUE(agree(data["period_time"], Values(2, 2 * M_PI / std::sqrt(3)), 1e-7));
  EXPECT_TRUE(agree(data["lyapunov"], {0, 0}, 1e-6));
  EXPECT_TRUE(agree(data["min"], {0, 0}, 1e-12));
  EXPECT_TRUE(agree(data["max"], {2 * M_PI, 2 * M_PI}, 1e-12));
}

TEST_P(Flows, ABouncingBallChattersToAStop) {
  // It first lands at time 1. With r = 1/2 it has made all its bounces by time 3.
  const std::string config = ode("x: floor_at + 1, v: 0", "x: v, v: -2",
                                 "parameters: {r: 1, floor_at: 0, span: 1}, events: [{zero: x - floor_at, "
                                 "direction: down, set: {v: -r*v}}]") +
                             "scan: {floor_at: [0, 3], r: [1, 0.5, 0], span: [2.25, 100]}\norbit: {time: "
                             "span}\nanalysis: {last_states: {}}";
  for (const Names& options : {Names{}, Names{"--set", "orbit.dt=0.003"}}) {
    const Data data = scan(config, options);
    EXPECT_EQ(data["status"], (Values{1, 1, 1, 3, 3, 3, 1, 1, 1, 3, 3, 3}));
    EXPECT_TRUE(agree(present(data["last_states"]),
                      {0.9375, -0.5, 1, 0, 0.0625, 0, 3.9375, -0.5, 4, 0, 3.0625, 0}, 1e-8));
  }
}

TEST_P(Flows, AnImpactsDerivativeMatchesNeighbouringOrbits) {
  // The wall moves, and the reset depends on time and state.
  write("p.csv", "x,v\n1,0\n1.000001,0\n0.999999,0\n1,1e-6\n1,-1e-6\n");
  const Data data =
      scan(ode("x: 1, v: 0", "x: v, v: -x + 0.3*cos(2*t)",
               "events: [{zero: x - 0.05*sin(t), direction: down, set: {v: 0.1*cos(t) - 0.9*v - 0.1*v^3}}]") +
           "scan: {point: {file: p.csv}}\norbit: {time: 12, rtol: 1e-12, atol: 1e-13}\nanalysis: "
           "{last_states: {}, ftle: {}}");
  const Values& end = data["last_states"];
  const Values slope{(end[2] - end[4]) / 2e-6, (end[3] - end[5]) / 2e-6, (end[6] - end[8]) / 2e-6,
                     (end[7] - end[9]) / 2e-6};
  const double squares = std::inner_product(slope.begin(), slope.end(), slope.begin(), 0.0);
  const double area = slope[0] * slope[3] - slope[1] * slope[2];
  EXPECT_NEAR(data["ftle"][0], std::log((squares + std::sqrt(squares * squares - 4 * area * area)) / 2) / 24,
              1e-6);
}

TEST_P(Flows, EventsAtTheSameInstantAllFireAndAResetCanEraseADirection) {
  const std::string events =
      "events: [{zero: u - 1, direction: up, set: {u: 0}}, {zero: v - 1, direction: up, set: {v: 0}}]";
  const std::string rest = "orbit: {time: 10.25}\nanalysis: {last_states: {}, lyapunov: {}}";
  EXPECT_TRUE(
      agree(scan(ode("u: 0, v: 0", "u: 1, v: 1", events) + rest)["last_states"], {0.25, 0.25}, 1e-12));
  const Values exponents = scan(
      ode("u: 0, v: 0", "u: 1, v: u - v", "events: [{zero: u - 1, set: {u: 0, v: 0.5}}]") + rest)["lyapunov"];
  EXPECT_NEAR(exponents[0], 0, 0.3);
  EXPECT_EQ(exponents[1], -INFINITY);
}

TEST_P(Flows, BlowUpSlidingAndBadTimesGetAStatus) {
  write("p.csv", "k,span\n0,5\n1,5\n2,5\n3,5\n4,5\n0,0\n");
  // Smooth; blows up at time 1; slides from time 1; leaves its domain; has a branch that ends at its switch.
  const std::string config = ode("x: 1",
                                 "x: 'k == 0 ? -x : k == 1 ? x^2 : k == 2 ? -sign(x) : k == 3 ? -1/sqrt(x) : "
                                 "if(x > 0, -sqrt(x), 0) - 1'",
                                 "parameters: {k: 0, span: 1}") +
                             "scan: {point: {file: p.csv}}\norbit: {time: span}\nanalysis: {last_states: {}, "
                             "first_time: {when: x > 2 and t > 0.1}}";
  const Data adaptive = scan(config, {"--set", "orbit.rtol=1e-9"});
  EXPECT_EQ(adaptive["status"], (Values{1, 2, 3, 3, 1, 3}));
  EXPECT_TRUE(
      agree(adaptive["last_states"], {std::exp(-5), NAN, NAN, NAN, 2 - 2 * std::log(2) - 5, NAN}, 1e-6));
  EXPECT_TRUE(agree(adaptive["first_time"], {NAN, 0.5, NAN, NAN, NAN, NAN}, 1e-8));
  EXPECT_EQ(scan(config, {"--set", "orbit.dt=0.01"})["status"], (Values{1, 2, 3, 2, 1, 3}));
}

TEST_P(Flows, ForcingKeepsItsPhaseInSinglePrecision) {
  const Data data = scan(example("duffing"),
                         {"--set", "precision=single", "--set", "scan.force=[0.2, 0.24, 0.28]", "--set",
                          "orbit={time: 4000*2*pi/w, transient: 3000*2*pi/w}", "--set", "scan.w=[1.2]"});
  EXPECT_EQ(data["period"], (Values{1, 1, 2}));
  const Data pulses =
      scan(ode("x: 0", "x: 'if(mod(t, 0.1) < 0.01, 1, 0) + sin(-w*t)'", "parameters: {w: 20*pi}") +
           "orbit: {start: 1e5 + 0.05, time: 1}\nprecision: single\nanalysis: {last_states: {}}");
  EXPECT_NEAR(pulses["last_states"][0], 0.1, 1e-5);
}

TEST_P(Flows, AnOrbitThatStartsOnAWallDoesNotPassThroughIt) {
  const Data data =
      scan(ode("x: 0, v: 0", "x: v, v: -2", "events: [{zero: x, direction: down, set: {v: -v}}]") +
           "scan: {v: [1, -1, 0]}\norbit: {time: 10.5}\nanalysis: {last_states: {}}");
  EXPECT_TRUE(agree(data["last_states"], {0.25, 0, 0.25, 0, NAN, NAN}, 1e-9));
  EXPECT_EQ(data["status"], (Values{1, 1, 3}));
}

TEST_P(Flows, AnAnglesWrapIsNoExtremeButCanBeItsSection) {
  const Data swinging = scan(
      ode("a: 0", "a: cos(t)", "periodic: {a: 2*pi}") +
      "orbit: {time: 40*pi}\nsection: {maxima: a}\nanalysis: {period: {max: 4}, statistics: [wave_number]}");
  EXPECT_EQ(swinging["period"], Values{1});
  EXPECT_TRUE(agree(swinging["wave_number"], {0.5 / M_PI}, 1e-12));
  const Data turning =
      scan(ode("a: 1", "a: w", "parameters: {w: 1}, periodic: {a: 2*pi}") +
           "scan: {w: [1, -1]}\norbit: {time: 13}\nsection: {zero: a}\nanalysis: {last_states: {count: 3}}");
  EXPECT_TRUE(agree(turning["last_times"], {NAN, 2 * M_PI - 1, 4 * M_PI - 1, NAN, 1, 1 + 2 * M_PI}, 1e-9));
}

TEST_P(Flows, SurfacesMetAtOnceEachHaveTheirSaltationMatrix) {
  const std::string rest = "orbit: {time: 2000, transient: 100}\nanalysis: {lyapunov: {}}";
  const std::string events =
      "events: [{zero: u - 1, direction: up, set: {u: 0}}, {zero: v - 1, direction: up, set: {v: 0}}]";
  EXPECT_TRUE(agree(scan(ode("u: 0, v: 0", "u: 2 - u, v: 2 - v", events) + rest)["lyapunov"], {0, 0}, 1e-3));
  // Two relays in step; the second's one switch is written as two.
  const std::string relays = "x: y, y: -x - 0.2*y + sign(y), p: q, q: -p - 0.2*q + (q >= 0) - (q < 0)";
  EXPECT_TRUE(
      agree(scan(ode("x: 2, y: 1, p: 2, q: 1", relays) + rest)["lyapunov"], {0, 0, -0.1, -0.1}, 1e-3));
}

TEST_P(Flows, ASpiralThatHasComeToRestHasNoPeriod) {
  const Data data = scan(ode("x: 1, y: 0", "x: y, y: -x - 0.1*y") +
                         "orbit: {time: 1000}\nsection: {maxima: x}\nanalysis: {period: {max: 4}}");
  EXPECT_EQ(data["period"], Values{0});
}

TEST_P(Flows, ACarriedSweepShowsHysteresis) {
  const Data data = scan(
      ode("x: -1", "x: r + x - x^3", "parameters: {r: 0}") +
      "scan: {r: {values: [0, 1, 0, -1, 0], carry: true}}\norbit: {time: 30}\nanalysis: {last_states: {}}");
  EXPECT_TRUE(agree(data["last_states"], {-1, 1.324717957, 1, -1.324717957, -1}, 1e-7));
}

}  // namespace
}  // namespace dynscan::test
