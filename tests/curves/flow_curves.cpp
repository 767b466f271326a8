// The bifurcation curves of flows, against formulas and against AUTO.
//
// The values from AUTO were computed with Debian's auto-07p 0.9.2, with exact Jacobians and tolerances of
// 1e-11, and for cycles with 100 or 200 intervals of 5 collocation points.
#include <numbers>

#include "curves/curve_test.hpp"

namespace dynscan::test {
namespace {

using FlowCurves = CurveTest;

TEST_F(FlowCurves, LorenzHasItsSubcriticalHopf) {
  follow(R"(
system:
  type: ode
  state: {x: 1, y: 1, z: 1}
  parameters: {s: 10, r: 28, b: 8/3}
  equations: {x: s*(y - x), y: x*(r - z) - y, z: x*y - b*z}
scan: {s: {from: 6, to: 16, points: 6}, r: {from: 0.5, to: 40, points: 20}}
orbit: {time: 100, transient: 50, dt: 0.01}
analysis: {lyapunov: {exponents: 1}}
)",
         {"--lines", "2"});
  // The two equilibria share one curve, and their pitchfork at r = 1 is no fold.
  ASSERT_EQ(polylines.size(), 1);
  const Polyline hopf = only("hopf", 0);
  EXPECT_LT(hopf.error([](auto& at) {
    return at.second - at.first * (at.first + 8.0 / 3 + 3) / (at.first - 8.0 / 3 - 1);
  }),
            1e-8);
  EXPECT_EQ(hopf.rows.front().first, 6);
  EXPECT_EQ(hopf.rows.back().first, 16);
}

TEST_F(FlowCurves, RosslersFlipsAgreeWithAuto) {
  follow(R"(
system:
  type: ode
  state: {x: 1, y: 1, z: 0}
  parameters: {a: 0.2, c: 3}
  equations: {x: -y - z, y: x + a*y, z: 0.2 + z*(x - c)}
scan: {a: {from: 0.2, to: 0.25, points: 4}, c: {from: 2, to: 4, points: 20}}
orbit: {time: 600, transient: 400, dt: 0.02}
section: {maxima: x}
analysis: {period: {max: 8, tolerance: 1e-3}}
)",
         {"--lines", "2", "--max-period", "2"});
  const Polyline first = only("flip", 1);
  EXPECT_LT(first.end_distance(0.2, 2.832445), 5e-7);
  EXPECT_LT(first.end_distance(0.2, 2.8324450279), 1e-8);
  EXPECT_LT(first.end_distance(0.25, 2.2814357593), 1e-8);
  EXPECT_LT(only("flip", 2).end_distance(0.2, 3.8373581684), 1e-8);
  EXPECT_LT(only("flip", 2).end_distance(0.25, 3.3223669081), 1e-8);
  // The state lies on the section.
  EXPECT_LT(first.error([](auto& at) { return at.state[1] + at.state[2]; }), 1e-8);
}

TEST_F(FlowCurves, DuffingsResonanceAgreesWithAuto) {
  for (const char* section : {"section: {every: 2*pi/w}", ""}) {
    follow(std::string(R"(
system: {type: ode, state: {x: 0, v: 0}, parameters: {f: 0, w: 1}, equations: {x: v, v: -x - x^3 - 0.2*v + f*cos(w*t)}}
scan: {f: {from: 0.05, to: 1.2, points: 12}, w: {from: 1.1, to: 1.6, points: 6}}
orbit: {time: 200, dt: 0.05}
analysis: {statistics: [max]}
)") + section,
           {"--lines", "2"});
    // The two folds meet in a cusp.
    EXPECT_LT(only("fold", 1).end_distance(0.9033708993, 1.6), 1e-8);
    EXPECT_EQ(only("fold", 1).rows.front().second, only("fold", 1).rows.back().second);
  }
}

// From kick to kick it is the dissipative standard map, whose fixed point flips at k = 2g coth(g/2).
TEST_F(FlowCurves, AKickedRotorDoublesItsPeriod) {
  follow(R"(
system:
  type: ode
  state: {q: 0.2, v: 0}
  parameters: {k: 1, g: 1}
  equations: {q: v, v: -g*v}
  periodic: {q: 2*pi}
  events: [{zero: sin(pi*t), set: {v: v - k*sin(q)}}]
scan: {k: {from: 2, to: 7, points: 20}, g: {from: 0.5, to: 2, points: 3}}
orbit: {time: 100}
section: {every: 1}
analysis: {period: {max: 4}}
)",
         {"--max-period", "2"});
  const Polyline flip = only("flip", 1);
  EXPECT_LT(flip.error([](auto& at) { return at.first - 2 * at.second / std::tanh(at.second / 2); }), 1e-8);
  // Two of the searched lines are edges of the scan.
  EXPECT_EQ(flip.rows.front().second, 0.5);
  EXPECT_EQ(flip.rows.back().second, 2);
  EXPECT_EQ(all("flip", 2).size(), 1);
}

// The fold is at a = b^2/4, and the Hopf curve a = 0, b < 0 ends on it.
TEST_F(FlowCurves, AHopfCurveEndsAtTheBogdanovTakensPoint) {
  follow(R"(
system: {type: ode, state: {x: -0.2, y: 0}, parameters: {a: 0, b: 0}, equations: {x: y, y: a + b*x + x^2 - x*y}}
scan: {a: {from: -0.3, to: 0.3, points: 12}, b: {from: -1, to: 0.5, points: 12}}
orbit: {time: 200, dt: 0.05, bound: 100}
analysis: {statistics: [max]}
)",
         {"--lines", "2"});
  EXPECT_LT(only("fold", 0).error([](auto& at) { return at.first - at.second * at.second / 4; }), 1e-8);
  EXPECT_LT(only("hopf", 0).end_distance(0, 0), 1e-8);
  EXPECT_LT(only("hopf", 0).end_distance(0, -1), 1e-8);
}

// The radius follows r' = r(a + br^2 - r^4). Beside it, (u, v) turns, and grows where r^2 > 1. The stiff
// variable z only follows.
TEST_F(FlowCurves, AStiffFlowsCyclesFoldAndTurnIntoTori) {
  follow(R"(
system:
  type: ode
  state: {x: 1, y: 0, u: 0.1, v: 0, z: 0}
  parameters: {a: 0, b: 0}
  define: {s: x^2 + y^2, g: a + b*s - s^2, h: (s - 1)/5 - u^2 - v^2}
  equations: {x: g*x - y, y: g*y + x, u: h*u - 0.3*v, v: h*v + 0.3*u, z: 1e5*(x - z)}
scan: {a: {from: -0.3, to: 0.6, points: 8}, b: {from: -0.5, to: 1, points: 8}}
orbit: {time: 200, method: rosenbrock, rtol: 1e-4, atol: 1e-6}
section: {zero: y, direction: up}
analysis: {period: {max: 2}}
)",
         {"--lines", "2", "--max-period", "1"});
  EXPECT_LT(only("torus", 1).error([](auto& at) { return at.first + at.second - 1; }), 1e-8);
  const Polyline fold = only("fold", 1);
  EXPECT_LT(fold.error([](auto& at) { return at.first + at.second * at.second / 4; }), 1e-8);
  EXPECT_LT(fold.end_distance(-0.25, 1), 1e-8);
  EXPECT_LT(fold.end_distance(0, 0), 0.01);
}

// Without impacts, the amplitude is f/|1 - w^2 + 0.5iw|, and the wall is at 1.
TEST_F(FlowCurves, AnImpactOscillatorGrazes) {
  follow(R"(
system:
  type: ode
  state: {x: 0, v: 0}
  parameters: {f: 0, w: 1}
  equations: {x: v, v: -x - 0.5*v + f*cos(w*t)}
  events: [{zero: x - 1, direction: up, set: {v: -0.7*v}}]
scan: {f: {from: 0.3, to: 1, points: 10}, w: {from: 0.9, to: 1.2, points: 4}}
orbit: {time: 40*2*pi/w}
section: {every: 2*pi/w}
analysis: {period: {max: 4}}
)",
         {"--lines", "2", "--max-period", "1"});
  const Polyline grazing = only("border", 1);
  EXPECT_LT(
      grazing.error([](auto& at) { return at.first - std::hypot(1 - at.second * at.second, at.second / 2); }),
      1e-8);
  EXPECT_LT(grazing.end_distance(std::hypot(0.19, 0.45), 0.9), 1e-8);
}

// A leaky integrator that fires once in each period T = 1 of its force. The phase of firing exists while the
// force's response, of amplitude f/sqrt(1 + 4 pi^2), can make up for what the current c lacks.
TEST_F(FlowCurves, AResetLocksWithinATongue) {
  follow(R"(
system:
  type: ode
  state: {v: 0}
  parameters: {c: 1, f: 0}
  equations: {v: c - v + f*sin(2*pi*t)}
  events: [{zero: v - 1, direction: up, set: {v: 0}}]
scan: {c: {from: 1.48, to: 1.68, points: 20}, f: {from: 0.1, to: 0.4, points: 4}}
orbit: {time: 200}
section: {every: 1}
analysis: {period: {max: 4}}
)",
         {"--lines", "2", "--max-period", "1"});
  ASSERT_EQ(all("fold", 1).size(), 2);
  for (const Polyline& edge : all("fold", 1)) {
    EXPECT_LT(edge.error([](auto& at) {
      return std::abs(at.first - 1 / (1 - std::exp(-1.0))) - at.second / std::hypot(1, 2 * std::numbers::pi);
    }),
              1e-8);
  }
}

TEST_F(FlowCurves, AnEquilibriumCollidesWithASwitch) {
  follow(R"y(
system: {type: ode, state: {x: 0}, parameters: {a: 1, b: 0}, equations: {x: "b - a*x + if(x > 1, 0.5, 0)"}}
scan: {a: {from: 1, to: 2, points: 6}, b: {from: 0, to: 3, points: 12}}
orbit: {time: 50}
analysis: {statistics: [max]}
)y");
  const std::vector<Polyline> borders = all("border", 0);
  ASSERT_EQ(borders.size(), 2);
  for (const Polyline& border : borders)
    EXPECT_LT(border.error([](auto& at) { return std::abs(at.first - at.second - 0.25) - 0.25; }), 1e-8);
}

}  // namespace
}  // namespace dynscan::test
