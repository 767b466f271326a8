// The values of gridded data, as one step of a map gives them.
#include <numbers>
#include <random>

#include "gridded/grids.hpp"

namespace dynscan::test {
namespace {

DYNSCAN_ON_BOTH_BACKENDS(Interpolation);

std::string probe(const std::string& data, const std::string& call, const Names& arguments,
                  const std::vector<Values>& places) {
  return fmt::format(
      "system: {{type: map, state: {{x: 0}}, parameters: {{{}: 0}}, data: {{{}}}, equations: {{x: '{}'}}}}\n"
      "{}orbit: {{steps: 1}}\nanalysis: {{last_states: {{count: 1}}}}\n",
      join(arguments, ": 0, "), data, call, listed_points(arguments, places));
}

TEST_P(Interpolation, IsExactForPolynomialsOfItsDegreeInFourUnevenDimensions) {
  const TestGrid grid{{{"a", {0, 0.1, 0.5, 0.6, 2}},
                       {"b", {3, 1, 0.9, -1}},
                       {"c", {-1, 0, 2}},
                       {"d", {-2, -1.9, -1, 0, 0.2, 1.5, 2}}}};
  // Three nodes give a parabola.
  const Formula cubic = [](const Values& p) {
    return (p[0] * p[0] * p[0] - p[0]) * (1 + p[1] * p[1] * p[1]) + p[2] * p[2] * p[3] * p[3] * (p[3] - p[0]);
  };
  const Formula linear = [](const Values& p) { return (1 + p[0]) * (2 - p[1]) * p[2] * (p[3] + 3) + p[1]; };
  write("f.npy", grid.npy(cubic));
  write("g.npy", grid.npy(linear));
  std::vector<Values> places{{0, 3, -1, -2}, {2, -1, 2, 2}, {0.5, 0.9, 0, 0.2}};
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): seeded on purpose
  const auto within = [&](double from, double to) {
    return std::uniform_real_distribution(from, to)(random);
  };
  while (places.size() < 70) places.push_back({within(0, 2), within(-1, 3), within(-1, 2), within(-2, 2)});
  const auto both = [&](Values place, double shift) {
    place[3] += shift;
    return cubic(place) + 3 * linear(place);
  };
  Values expected, slopes;
  for (const Values& place : places) {
    expected.push_back(both(place, 0));
    slopes.push_back(std::abs(both(place, 1e-5) - both(place, -1e-5)) / 2e-5);
  }
  // The last argument is the state, so one step's FTLE is the logarithm of the slope along it.
  const Data data = scan(probe(grid.entry("f", ", interpolation: cubic") + ", " + grid.entry("g"),
                               "f(a, b, c, x) + 3*g(a, b, c, x)", {"a", "b", "c", "x"}, places),
                         {"--set", "system.parameters={a: 0, b: 0, c: 0}", "--set", "analysis.ftle={}",
                          "--set", "analysis.density={grid: {x: {from: 0, to: 1, bins: 2}}}"});
  EXPECT_TRUE(agree(data["last_states"], expected, 1e-10));
  for (std::size_t i = 0; i < places.size(); ++i)
    EXPECT_NEAR(std::exp(data["ftle"][i]), slopes[i], 1e-7) << i;
}

TEST_P(Interpolation, ASplineGoesRoundAPeriodicAxisWhicheverPartIsLoaded) {
  const TestGrid grid{{{"lon", evenly(180, -180, 73)}}};
  const Formula wave = [](const Values& p) { return std::sin(p[0] * std::numbers::pi / 180 + 1); };
  write("f.npy", grid.npy(wave));
  for (const std::vector<Values>& places :
       {std::vector<Values>{{-900}, {-180}, {-179}, {179}, {180}, {357.1}},
        {{176}, {181}, {184}},
        {{-541}},
        {{35}}}) {
    Values expected;
    for (const Values& place : places) expected.push_back(wave(place));
    const Data data = scan(probe(grid.entry("f", ", interpolation: cubic"), "f(a)", {"a"}, places));
    EXPECT_TRUE(agree(data["last_states"], expected, 2e-7)) << places[0][0];
  }
}

TEST_P(Interpolation, AMissingValueSpoilsOnlyTheCellsThatTouchIt) {
  const TestGrid grid{{{"a", evenly(0, 4, 5)}, {"b", evenly(0, 0.4, 5)}}};
  write("f.npy", grid.npy([](const Values& p) { return p[0] == 2 && p[1] == 0.2 ? NAN : p[0] + p[1]; }));
  const std::vector<Values> places{{1, 0.15},  {3, 0.25},   {1.5, 0.1}, {2, 0.3},   {4, 0.4},
                                   {-1e-9, 0}, {1.5, 0.15}, {2, 0.25},  {-0.01, 0}, {0, 0.41}};
  const std::string yaml = probe(grid.entry("f"), "f(a, b)", {"a", "b"}, places);
  const Data data = scan(yaml);
  EXPECT_TRUE(agree(data["last_states"], {1.15, 3.25, 1.6, 2.3, 4.4, 0, NAN, NAN, NAN, NAN}, 1e-14));
  EXPECT_EQ(data["status"], (Values{1, 1, 1, 1, 1, 1, 6, 6, 6, 6}));
  EXPECT_EQ(info("scan1.h5", "/status_counts/left_data"), "4");
  EXPECT_TRUE(
      contains(info("scan1.h5", "/warnings/0"), "f(a, b) needs a = -0.01, but the data have only 0 to 4"));

  const Data filled = scan(yaml, {"--set", "system.data.f.missing=0"});
  EXPECT_NEAR(filled["last_states"][7], 2.3 / 2, 1e-14);
  const Data cropped = scan(yaml, {"--set", "system.data.f.within={a: [0.5, 2.5]}"});
  EXPECT_EQ(cropped["status"], (Values{1, 1, 1, 1, 6, 1, 6, 6, 6, 6}));
}

using GriddedConfigs = ProgramTest;

TEST_F(GriddedConfigs, MistakesAreNamed) {
  write("scan.yaml", R"yaml(
system:
  type: ode
  state: {lon: 0, lat: 0}
  data: {u: {values: [[[0, 1, 2], [1, 2, 3]]], coordinates: {z: [5], lat: [0, 1], lon: [0, 1, 2]}}}
  sphere: {longitude: lon, latitude: lat, radius: 1}
  equations: {lon: "u(lat, lon)", lat: 0}
orbit: {time: 1}
analysis: {ftle: {}})yaml");
  write("short.npy", TestGrid{{{"x", {0, 1}}}}.npy([](const Values&) { return 0; }).substr(0, 140));
  for (const auto& [change, message] : std::vector<std::pair<std::string, std::string>>{
           {"system.equations.lon=u(lon)", "write u(lat, lon)"},
           {"system.equations.lon=u", "are called as u(lat, lon)"},
           {"system.equations.lon=u[0]", "is given indices"},
           {"system.equations.lon=u(lon, lat)", "is given lon where it takes a latitude"},
           {"system.equations.lon=u(6, lat, lon)", "it has only z = 5"},
           {"system.data.u.coordinates.lon=[0, 2, 1]", "must rise or fall throughout, but 1 follows 2"},
           {"system.data.u.coordinates.lon=[0, 2]", "but the data have 3"},
           {"system.data.u.coordinates={x: [0]}", "the array has 3 dimensions"},
           {"system.data.u.interpolation=cubik", "cubic"},
           {"system.data.u.periodic={lon: 1}", "its coordinates span 2"},
           {"system.data.u.within={lat: [5, 6]}", "keeps nothing of lat"},
           {"system.data.u={file: 'https://example.invalid/u.nc'}", "must be a local file"},
           {"system.data.u={file: 'u*.nc'}", "no file matches"},
           {"system.data.u={file: short.npy, coordinates: {x: [0, 1]}}", "cut short"},
           {"system.sphere.radius=0", "must be greater than 0"},
           {"system.sphere.latitude=lon", "must be two variables"},
           {"orbit.method=taylor", "taylor needs smooth equations"},
           {"orbit.method=rosenbrock", "on a sphere, tangent vectors"}}) {
    const Outcome outcome = dynscan({run() + Names{"--set", change}});
    EXPECT_EQ(outcome.code, 2) << change;
    EXPECT_TRUE(contains(outcome.err, message)) << change;
  }
}

}  // namespace
}  // namespace dynscan::test
