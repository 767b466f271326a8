// The bifurcation curves of maps, against formulas.
#include <numbers>

#include "curves/curve_test.hpp"

namespace dynscan::test {
namespace {

using MapCurves = CurveTest;

constexpr const char* henon_plane = R"(
system: {type: map, state: {x: 0, y: 0}, parameters: {a: 1, b: 0.3}, equations: {x: 1 + y - a*x^2, y: b*x}}
scan: {a: {from: -0.5, to: 1.9, points: 120}, b: {from: -0.3, to: 0.4, points: 40}}
orbit: {steps: 1000}
analysis: {period: {max: 16, refine: false}}
)";

TEST_F(MapCurves, HenonHasItsFoldAndFlips) {
  follow(henon_plane);
  EXPECT_EQ(header, "curve,kind,period,a,b,x,y");
  const auto square = [](double x) { return x * x; };
  EXPECT_LT(only("fold", 1).error([&](auto& at) { return at.first + square(1 - at.second) / 4; }), 1e-8);
  const Polyline flip = only("flip", 1);
  EXPECT_LT(flip.error([&](auto& at) { return at.first - 3 * square(1 - at.second) / 4; }), 1e-8);
  EXPECT_LT(flip.error([](auto& at) { return at.state[0] - 2 / (3 * (1 - at.second)); }), 1e-8);
  // Both ends lie on the edges, and the rows between are in order.
  EXPECT_EQ(flip.rows.front().second, 0.4);
  EXPECT_EQ(flip.rows.back().second, -0.3);
  EXPECT_TRUE(
      std::is_sorted(flip.rows.begin(), flip.rows.end(), [](auto& a, auto& b) { return a.first < b.first; }));
  EXPECT_LT(only("flip", 2).error(
                [&](auto& at) { return at.first - square(1 - at.second) - square(1 + at.second) / 4; }),
            1e-8);
  // The 3-cycle's fold runs on through regions in which the scan shows another cycle.
  const Polyline hidden = only("fold", 3);
  EXPECT_LT(
      hidden.error([&](auto& at) { return at.first - (7 + 10 * at.second + 7 * square(at.second)) / 4; }),
      1e-8);
  EXPECT_EQ(hidden.rows.front().second, -0.3);
  // Where the 2-cycle is born its multiplier is 1, but that is no fold.
  EXPECT_TRUE(all("fold", 2).empty());
  EXPECT_TRUE(contains(outcome.err, "as at a crisis"));
  EXPECT_TRUE(contains(outcome.err, "cycles longer than 8"));
}

TEST_F(MapCurves, ThreadsAndPackingChangeNothing) {
  follow(henon_plane, {"--threads", "1"});
  ASSERT_EQ(dynscan({{"pack", "scan.h5", "-o", "packed.h5"}}).code, 0);
  ASSERT_EQ(dynscan({{"curves", "packed.h5", "--threads", "5", "-o", "curves.csv"}}).code, 0);
  EXPECT_TRUE(read_file(path("curves.csv")) == outcome.out);
}

TEST_F(MapCurves, TheDelayedLogisticMapHasATorusFromExponentsAlone) {
  follow(R"(
system: {type: map, state: {x: 0.3, y: 0.3}, parameters: {r: 2, k: 1}, equations: {x: r*x*(1 - k*y), y: x}}
scan: {k: {from: 1, to: 2, points: 10}, r: {from: 0.5, to: 2.15, points: 80}}
orbit: {steps: 3000, transient: 1000}
analysis: {lyapunov: {}}
)");
  const Polyline torus = only("torus", 1);
  EXPECT_LT(torus.error([](auto& at) { return at.second - 2; }), 1e-8);
  EXPECT_LT(torus.end_distance(1, 2) + torus.end_distance(2, 2), 1e-8);
  // Two fixed points cross at r = 1, which is no fold.
  EXPECT_TRUE(all("fold", 1).empty());
}

TEST_F(MapCurves, ADiscontinuousMapHasBorderCollisions) {
  follow(R"y(
system: {type: map, state: {x: 0.1}, parameters: {a: 0.5, u: 0}, equations: {x: "a*x + u + if(x < 0, 1, -1)"}}
scan: {a: {from: 0.1, to: 0.9, points: 20}, u: {from: -1.2, to: 1.2, points: 100}}
orbit: {steps: 1000}
analysis: {period: {max: 16, refine: false}}
)y",
         {"--max-period", "3"});
  const std::vector<Polyline> borders = all("border", 2);
  ASSERT_EQ(borders.size(), 2);
  EXPECT_LT(borders[0].rows[0].second * borders[1].rows[0].second, 0);
  for (const Polyline& border : borders) {
    EXPECT_LT(border.error([](auto& at) { return std::abs(at.second) - (1 - at.first) / (1 + at.first); }),
              1e-8);
    EXPECT_LT(border.error([](auto& at) { return at.state[0]; }), 1e-8);
  }
  EXPECT_EQ(polylines.size(), 2 + 2 + 4);
}

TEST_F(MapCurves, KinksAndRemaindersAreBorders) {
  const auto plane = [](int form) {
    return R"y(
system:
  type: map
  state: {x: 0.1}
  parameters: {a: 0.5, u: 0, form: )y" +
           std::to_string(form) + R"y(}
  define:
    bordered: if(form == 0, mod(a*x + u, 1), if(form == 1, min(a*x + u, 1), a + u - a*abs(x - 1)))
  equations:
    x: if(form < 3, bordered, if(x < 9, a*x + u, if(x < 1, 0, 1)))
scan: {a: {from: 0.1, to: 0.8, points: 12}, u: {from: 0.05, to: 0.95, points: 40}}
orbit: {steps: 500}
analysis: {period: {max: 4, refine: false}})y";
  };
  // In each, the fixed point u/(1 - a) reaches 1.
  for (const int form : {0, 1, 2}) {
    follow(plane(form), {"--max-period", "1"});
    EXPECT_LT(only("border", 1).error([](auto& at) { return at.first + at.second - 1; }), 1e-8) << form;
  }
  // Here it passes 1 too, but only in branches that are not taken.
  follow(plane(3));
  EXPECT_TRUE(polylines.empty());
}

TEST_F(MapCurves, TonguesGoRoundTheCircle) {
  for (const char* wrapping : {"equations: {x: x + w - k*sin(2*pi*x)/(2*pi)}, periodic: {x: 1}",
                               "equations: {x: 'mod(x + w - k*sin(2*pi*x)/(2*pi), 1)'}"}) {
    follow(std::string("system: {type: map, state: {x: 0.1}, parameters: {w: 0, k: 1}, ") + wrapping + R"(}
scan: {w: {from: 0, to: 1, points: 100}, k: {from: 0.2, to: 1, points: 12}}
orbit: {steps: 1000, transient: 500}
analysis: {winding: {of: x}})",
           {"--max-period", "3"});
    EXPECT_EQ(polylines.size(), 2 + 2 + 4);
    ASSERT_EQ(all("fold", 1).size(), 2);
    for (const Polyline& edge : all("fold", 1))
      EXPECT_LT(edge.error([](auto& at) {
        return std::min(at.first, 1 - at.first) - at.second / (2 * std::numbers::pi);
      }),
                1e-8);
  }
}

TEST_F(MapCurves, AFoldPassesThroughItsCuspOnce) {
  follow(R"(
system: {type: map, state: {x: 0.1}, parameters: {a: 0, b: 0}, equations: {x: x + (a + b*x - x^3)/4}}
scan: {a: {from: -1, to: 1, points: 40}, b: {from: -0.5, to: 1, points: 40}, x: [-1, 1]}
orbit: {steps: 2000, transient: 1000}
analysis: {attractors: {}}
)");
  const Polyline fold = only("fold", 1);
  EXPECT_LT(fold.error([](auto& at) {
    return std::hypot(at.first + 2 * std::pow(at.state[0], 3), at.second - 3 * std::pow(at.state[0], 2));
  }),
            1e-8);
  EXPECT_LT(fold.end_distance(2 / std::sqrt(27), 1) + fold.end_distance(-2 / std::sqrt(27), 1), 1e-8);
  EXPECT_TRUE(std::any_of(fold.rows.begin(), fold.rows.end(), [](auto& at) { return at.second < 1e-8; }));
}

TEST_F(MapCurves, AClosedCurveGoesRoundOnce) {
  follow(R"(
system: {type: map, state: {x: 0.4}, parameters: {a: 0, b: 0}, equations: {x: (3.25 - a^2 - b^2)*x*(1 - x)}}
scan: {a: {from: -0.7, to: 0.7, points: 30}, b: {from: -0.7, to: 0.8, points: 30}}
orbit: {steps: 100}
analysis: {statistics: [max]}
)");
  const Polyline circle = only("flip", 1);
  EXPECT_LT(circle.error([](auto& at) { return std::hypot(at.first, at.second) - 0.5; }), 1e-8);
  double length = 0;
  for (std::size_t k = 1; k < circle.rows.size(); ++k)
    length += std::hypot(circle.rows[k].first - circle.rows[k - 1].first,
                         circle.rows[k].second - circle.rows[k - 1].second);
  EXPECT_NEAR(length, std::numbers::pi, 1e-3);
  EXPECT_EQ(circle.rows.front().first, circle.rows.back().first);
}

// The 2-cycle of x' = -(1 + a)x + bx^3 + x^5 has x^4 + bx^2 = a, so it folds at a = -b^2/4 where b < 0.
TEST_F(MapCurves, ADoubledCyclesFoldEndsOnTheFlip) {
  follow(R"(
system: {type: map, state: {x: 0.6}, parameters: {a: 0, b: 0}, equations: {x: -(1 + a)*x + b*x^3 + x^5}}
scan: {a: {from: -0.1, to: 0.1, points: 60}, b: {from: -0.5, to: 0.3, points: 30}}
orbit: {steps: 3000}
analysis: {period: {max: 4, refine: false}}
)");
  const Polyline fold = only("fold", 2);
  EXPECT_LT(fold.error([](auto& at) { return at.first + at.second * at.second / 4; }), 1e-8);
  EXPECT_LT(fold.end_distance(-0.0625, -0.5), 1e-8);
  EXPECT_LT(fold.end_distance(0, 0), 1e-3);
}

TEST_F(MapCurves, UnitsAxesAndPrecisionDoNotMatter) {
  follow(R"(
system:
  type: map
  state: {x: 0, y: 0}
  parameters: {a: 1e-9, kind: 3e11, c: 2}
  equations: {x: 1e-6*c + 1e-14*y - 1e15*a*x^2, y: 1e2*kind*x}
scan:
  kind: {from: 4e11, to: 1e9, points: 20, spacing: log}
  c: [1]
  a: {from: 1e-11, to: 1e-9, points: 60, spacing: log}
orbit: {steps: 1000}
precision: single
analysis: {period: {max: 4, refine: false}}
)");
  EXPECT_EQ(header, "curve,kind,period,kind_,a,x,y");
  const Polyline flip = only("flip", 1);
  EXPECT_LT(flip.error([](auto& at) { return 1e9 * at.second - 0.75 * std::pow(1 - 1e-12 * at.first, 2); }),
            1e-8);
  EXPECT_EQ(flip.rows.front().first, 1e9);
  EXPECT_EQ(flip.rows.back().first, 4e11);
}

TEST_F(MapCurves, WhatCannotBeFollowedIsRefused) {
  const auto refusal = [&](const std::string& change) {
    write("scan.yaml", henon_plane);
    EXPECT_EQ(dynscan({run() + Names{"--overwrite", "--set", change}}).code, 0);
    const Outcome refused = dynscan({{"curves", "scan.h5", "-o", "curves.csv"}});
    EXPECT_EQ(refused.code, 2);
    EXPECT_FALSE(exists("curves.csv"));
    return refused.err;
  };
  EXPECT_TRUE(contains(refusal("scan.b.points=1"), "exactly two parameters, but this one varies 1: a"));
  EXPECT_TRUE(contains(refusal("system.equations.y=b*normal()"), "noise"));
  EXPECT_TRUE(contains(refusal("system.equations.y=b*delay(x, 2)"), "delays"));
}

TEST_F(MapCurves, AnUnfinishedScanIsRefused) {
  write("scan.yaml", henon_plane);
  const Names endless{"--set", "orbit.steps=1e12", "--time-limit", "0.1s"};
  ASSERT_EQ(dynscan({run() + endless}).code, 75);
  const Outcome refused = dynscan({{"curves", "scan.h5"}});
  EXPECT_EQ(refused.code, 2);
  EXPECT_TRUE(contains(refused.err, "is unfinished"));
}

TEST_F(MapCurves, AnOutputIsNeverReplaced) {
  follow(henon_plane, {"--max-period", "1"});
  const Bytes before = read_file(path("scan.h5"));
  const Outcome refused = dynscan({{"curves", "scan.h5", "-o", "./scan.h5"}});
  EXPECT_EQ(refused.code, 2);
  EXPECT_TRUE(contains(refused.err, "is an HDF5 file"));
  EXPECT_TRUE(read_file(path("scan.h5")) == before);
}

}  // namespace
}  // namespace dynscan::test
