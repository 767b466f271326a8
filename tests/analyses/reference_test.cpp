// The program against the plain reference, on sizes that fit no vector, warp, block or word.
#include "analyses/reference.hpp"

#include <fmt/core.h>

#include "support/configs.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

using reference::Orbit;
using reference::State;

// With the fused multiply-add where the docs say that it is.
template <class T>
reference::Map henon_map(double a, double b = 0.3) {
  return [a = T(a), b = T(b)](const State& s) -> State {
    const T x = T(s[0]);
    return {std::fma(-a, x * x, T(1) + T(s[1])), b * x};
  };
}

// The orbits of `henon_bundles`, bundle by bundle.
template <class T>
std::vector<std::vector<Orbit>> henon_orbits(const Data& data, std::size_t steps) {
  std::vector<std::vector<Orbit>> bundles;
  for (const double a : data["a"]) {
    bundles.emplace_back();
    for (const double x : data["x"]) {
      for (const double y : data["y"])
        bundles.back().push_back(reference::iterate(henon_map<T>(a), {T(x), T(y)}, steps));
    }
  }
  return bundles;
}

constexpr std::size_t steps = 3331;
constexpr std::size_t transient = 777;
const std::string orbit = fmt::format("orbit: {{steps: {}, transient: {}}}\n", steps, transient);

template <class T>
void check_point_results(const Data& data, double period_tolerance, double rounding) {
  reference::Statistics statistics;
  Values status;
  Values states;
  Values periods;
  Values exponents;
  Values rotations;
  Names words;
  const auto bundles = henon_orbits<T>(data, steps);
  for (std::size_t i = 0; i < bundles.size(); ++i) {
    for (const Orbit& each : bundles[i]) {
      status.push_back(each.diverged ? 2 : 1);
      statistics.add(each, transient);
      reference::add_last_states(each, 5, states);
      const int period = reference::period(each, 16, period_tolerance);
      periods.push_back(period);
      const Values spectrum =
          reference::lyapunov(each, transient, 2, [a = data["a"][i]](const State& x, const State& v) {
            return State{v[1] - 2 * a * x[0] * v[0], 0.3 * v[0]};
          });
      exponents.insert(exponents.end(), spectrum.begin(), spectrum.end());
      std::string word;
      const std::size_t length = each.diverged ? 0 : period > 0 ? static_cast<std::size_t>(period) : 20;
      for (std::size_t n = steps + 1 - length; n <= steps; ++n) word += each.states[n][0] < 0 ? 'L' : 'R';
      words.push_back(reference::least_rotation(word));
      rotations.push_back(static_cast<double>(std::count(word.begin(), word.end(), 'L')) /
                          static_cast<double>(length));
    }
  }
  ASSERT_EQ(std::set<double>(periods.begin(), periods.end()), (std::set<double>{-1, 0, 4}));
  EXPECT_TRUE(agree(data["status"], status));
  EXPECT_TRUE(agree(data["min"], statistics.min));
  EXPECT_TRUE(agree(data["max"], statistics.max));
  EXPECT_TRUE(agree(data["mean"], statistics.mean, rounding));
  EXPECT_TRUE(agree(data["wave_number"], statistics.wave_number, rounding));
  EXPECT_TRUE(agree(data["last_states"], states));
  EXPECT_TRUE(agree(data["period"], periods));
  EXPECT_TRUE(agree(data["lyapunov"], exponents, rounding));
  EXPECT_EQ(data.strings("symbols"), words);
  EXPECT_TRUE(agree(data["rotation_number"], rotations, rounding));
}

// -1 outside.
int bin_of(double x, double from, double to, int bins) {
  return x >= from && x < to ? std::min(static_cast<int>((x - from) * (bins / (to - from))), bins - 1) : -1;
}

int fitted_bands(const std::vector<Orbit>& bundle, const std::vector<int>& bins) {
  State least(bins.size(), INFINITY);
  State most(bins.size(), -INFINITY);
  for (const Orbit& each : bundle) {
    for (std::size_t n = transient + 1; !each.diverged && n <= steps; ++n) {
      for (std::size_t i = 0; i < bins.size(); ++i) {
        least[i] = std::min(least[i], each.states[n][i]);
        most[i] = std::max(most[i], each.states[n][i]);
      }
    }
  }
  std::set<reference::Cell> cells;
  for (const Orbit& each : bundle) {
    for (std::size_t n = transient + 1; n < each.states.size(); ++n) {
      reference::Cell cell;
      for (std::size_t i = 0; i < bins.size(); ++i) {
        const double x = each.states[n][i];
        cell.push_back(x == most[i] ? bins[i] - 1 : bin_of(x, least[i], most[i], bins[i]));
      }
      if (std::count(cell.begin(), cell.end(), -1) == 0) cells.insert(cell);
    }
  }
  return reference::bands(cells);
}

DYNSCAN_ON_BOTH_BACKENDS(Reference);

TEST_P(Reference, AllAnalysesInDoublePrecision) {
  const Data data = scan(henon_bundles + orbit);
  check_point_results<double>(data, 1e-9, 1e-11);

  Values density;
  Values outside;
  Values bands;
  for (const std::vector<Orbit>& bundle : henon_orbits<double>(data, steps)) {
    const std::size_t first = density.size();
    density.resize(first + std::size_t{37} * 9);
    outside.push_back(static_cast<double>(bundle.size() * (steps - transient)));
    for (const Orbit& each : bundle) {
      for (std::size_t n = transient + 1; n < each.states.size(); ++n) {
        const int row = bin_of(each.states[n][0], -1.2, 1.3, 37);
        const int column = bin_of(each.states[n][1], -0.4, 0.4, 9);
        if (row < 0 || column < 0) continue;
        ++density[first + static_cast<std::size_t>(row * 9 + column)];
        --outside.back();
      }
    }
    bands.push_back(fitted_bands(bundle, {50, 21}));
  }
  EXPECT_TRUE(agree(data["density"], density));
  EXPECT_TRUE(agree(data["density_outside"], outside));
  EXPECT_TRUE(agree(data["bandcount"], bands));
  EXPECT_EQ(data.shape("density"), (std::vector<u64>{3, 37, 9}));
  EXPECT_EQ(data.shape("last_states"), (std::vector<u64>{3, 19, 11, 5, 2}));
}

TEST_P(Reference, PointAnalysesInSinglePrecision) {
  check_point_results<float>(scan(henon_bundles + orbit + "precision: single"), 1e-4, 2e-5);
}

TEST_P(Reference, BandcountsAndProjectedDensitiesOfSingleOrbits) {
  const Data data = scan(piecewise_linear + R"(
scan: {a: {from: 1.01, to: 1.9, points: 23}, u: {from: -0.9, to: 0.8, points: 13}}
analysis:
  bandcount: {grid: {x: {from: -2, to: 2, bins: 131}}}
  density: {grid: {x: {from: -1, to: 0.5, bins: 7}}, transient: 100}
)" + orbit);
  Values bands;
  Values density;
  for (const double a : data["a"]) {
    for (const double u : data["u"]) {
      const Orbit each = reference::iterate(
          [&](const State& x) { return State{std::fma(a, x[0], u) + (x[0] < 0 ? 1 : -1)}; }, {0.25}, steps);
      std::set<reference::Cell> cells;
      density.resize(density.size() + 7);
      for (std::size_t n = 101; n < each.states.size(); ++n) {
        if (const int bin = bin_of(each.states[n][0], -2, 2, 131); bin >= 0 && n > transient)
          cells.insert({bin});
        if (const int bin = bin_of(each.states[n][0], -1, 0.5, 7); bin >= 0) ++*(density.end() - 7 + bin);
      }
      bands.push_back(each.diverged ? -1 : reference::bands(cells));
    }
  }
  ASSERT_GT(std::set<double>(bands.begin(), bands.end()).size(), 5U);
  EXPECT_TRUE(agree(data["bandcount"], bands));
  EXPECT_TRUE(agree(data["density"], density));
  EXPECT_FALSE(data.has("status"));
}

TEST_P(Reference, SpectrumOfARingOfCoupledMaps) {
  for (const std::size_t size :
       {5U, 13U}) {  // Loops over the state are unrolled for one, and not for the other.
    std::string state;
    std::string equations;
    State start;
    for (std::size_t i = 0; i < size; ++i) {
      start.push_back(0.05 + 0.0625 * static_cast<double>(i));
      state += fmt::format("x{}: {}, ", i, start.back());
      equations += fmt::format("x{0}: 0.9375*f(x{0}) + 0.0625*f(x{1}), ", i, (i + 1) % size);
    }
    const Data data = scan(
        fmt::format("system: {{type: map, state: {{{}}}, define: {{f(v): 4*v*(1 - v)}}, equations: {{{}}}}}\n"
                    "orbit: {{steps: 12000, transient: 9000}}\nanalysis: {{lyapunov: {{}}}}",
                    state, equations));
    const auto couple = [&](const std::function<double(std::size_t)>& f) {
      State next;
      for (std::size_t i = 0; i < size; ++i) next.push_back(0.9375 * f(i) + 0.0625 * f((i + 1) % size));
      return next;
    };
    const Orbit each = reference::iterate(
        [&](const State& x) { return couple([&](std::size_t i) { return 4 * x[i] * (1 - x[i]); }); }, start,
        12000);
    EXPECT_TRUE(agree(data["lyapunov"],
                      reference::lyapunov(each, 9000, size,
                                          [&](const State& x, const State& v) {
                                            return couple(
                                                [&](std::size_t i) { return (4 - 8 * x[i]) * v[i]; });
                                          }),
                      1e-6));
  }
}

TEST_P(Reference, SequencesLongerThanTheMeasuredOrbitAndUnsortedSymbols) {
  const Data data = scan(R"(
system: {type: map, state: {x: 0}, define: {twice: 2*x}, record: [twice], equations: {x: x + 1}}
orbit: {steps: 5, transient: 2}
analysis:
  last_states: {count: 4}
  statistics: {names: [mean], transient: 0}
  symbols: {partition: {b: x == 3, a: twice > 9}, count: 6})");
  EXPECT_TRUE(agree(data["last_states"], {NAN, NAN, 3, 6, 4, 8, 5, 10}));
  EXPECT_EQ(data["mean"], (Values{3, 6}));
  EXPECT_EQ(data.strings("variable"), (Names{"x", "twice"}));
  EXPECT_EQ(data.strings("symbols"), Names{"b?a"});
  EXPECT_EQ(data["rotation_number"], Values{1.0 / 3});
}

TEST_P(Reference, SortingFollowsThePartitionsOrderAndAnglesWrap) {
  const Data data = scan(R"(
system: {type: map, state: {x: -1e-12}, parameters: {w: 0}, periodic: {x: 2*pi}, equations: {x: x + 2*pi*w}}
scan: {w: [2/5, 1, -1/3]}
orbit: {steps: 100}
analysis:
  period: {max: 8}
  last_states: {}
  symbols: {partition: {R: cos(x) < 0, L: otherwise}, sort: true})");
  EXPECT_EQ(data["period"], (Values{5, 1, 3}));
  EXPECT_EQ(data.strings("symbols"), (Names{"RLRLL", "L", "RRL"}));
  for (const double x : data["last_states"]) EXPECT_TRUE(x >= 0 && x < 2 * M_PI) << x;
}

TEST_P(Reference, AFixedPointIsOneBandOnAFittedGrid) {
  const Data data =
      scan(logistic +
           "scan: {r: [2, 2.9, 3.2, 4.5]}\norbit: {steps: 5000, transient: 4000}\nanalysis: {bandcount: {}}");
  EXPECT_EQ(data["bandcount"], (Values{1, 1, 2, -1}));
}

TEST_P(Reference, CountsGoPast32Bits) {
  const Data data = scan(logistic + R"(
scan: {r: [3.2], x: {from: 0.1, to: 0.9, points: 301}}
orbit: {steps: 1e12, transient: 1e6}
analysis: {density: {grid: {x: {from: 0, to: 0.7, bins: 2}}}})");
  EXPECT_EQ(data["density"], (Values{0, 301 * (1e12 - 1e6) / 2}));
  EXPECT_EQ(data["density_outside"], Values{301 * (1e12 - 1e6) / 2});
}

TEST_P(Reference, ACarriedSweepStartsEachPointWhereTheLastEnded) {
  const Data data = scan(henon + R"(
scan:
  b: {from: 0.1, to: 0.3, points: 35}
  a: {values: [1, 1.2, 3, 1.3, 1.1], carry: true}
analysis: {last_states: {}, bandcount: {grid: {x: {bins: 40}}}}
)" + orbit,
                         {"--checkpoint-every", "1ms"});
  Values states;
  Values bands;
  for (const double b : data["b"]) {
    State from{0.25, 0.25};
    for (const double a : data["a"]) {
      const Orbit each = reference::iterate(henon_map<double>(a, b), from, steps);
      reference::add_last_states(each, 1, states);
      bands.push_back(each.diverged ? -1 : fitted_bands({each}, {40}));
      from = each.diverged ? State{0.25, 0.25} : each.states.back();
    }
  }
  EXPECT_TRUE(agree(data["last_states"], states));
  EXPECT_TRUE(agree(data["bandcount"], bands));
}

}  // namespace
}  // namespace dynscan::test
