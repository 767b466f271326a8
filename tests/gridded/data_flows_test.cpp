// Flows whose equations call gridded data, or that move on a sphere.
#include <numbers>

#include "gridded/grids.hpp"

namespace dynscan::test {
namespace {

class DataFlowTest : public BackendTest {
 protected:
  // A saddle whose rate grows with time, beside an island. From t = 0 to 1, x grows by e^1.5.
  std::string saddle(const std::string& rest) const {
    const TestGrid grid{
        {{"t", {-1, 0, 0.3, 1, 2}}, {"y", evenly(2, -2, 9)}, {"x", {-5, -4, -1, 0, 2, 3, 5}}}};
    write("u.npy",
          grid.npy([](const Values& p) { return p[1] == 2 && p[2] == -4 ? NAN : (1 + p[0]) * p[2]; }));
    write("v.npy", grid.npy([](const Values& p) { return -(1 + p[0]) * p[1]; }));
    return fmt::format(
        "system:\n  type: ode\n  state: {{x: 0, y: 0}}\n  parameters: {{t0: 0}}\n  data: {{{}, {}}}\n"
        "  equations: {{x: 'u(t, y, x)', y: 'v(t, y, x)'}}\n{}",
        grid.entry("u"), grid.entry("v"), rest);
  }
};

DYNSCAN_FIXTURE_ON_BOTH_BACKENDS(DataFlows, DataFlowTest);

TEST_P(DataFlows, GiveTheFtleForwardAndBackwardAndTellWhyOrbitsEnd) {
  const double growth = std::exp(1.5);
  // The third ends a hair from the edge, where stages overshoot.
  const std::vector<Values> starts{
      {0.5, 1, 0}, {0, 2, 0}, {4.999 / growth, 0, 0}, {1.2, 0, 0}, {-0.9, 1.9, 0.9}, {0, 0, 1.5}, {7, 0, 0}};
  const std::string yaml = saddle(listed_points({"x", "y", "t0"}, starts) +
                                  "orbit: {time: 1, start: t0}\nanalysis: {ftle: {}, last_states: {}}\n");
  write("scan.yaml", yaml);
  const Outcome outcome = dynscan({run()});
  const Data data(path("scan.h5"));
  EXPECT_EQ(data["status"], (Values{1, 1, 1, 6, 6, 6, 6}));
  EXPECT_TRUE(agree(data["ftle"], {1.5, 1.5, 1.5, NAN, NAN, NAN, NAN}, 1e-7));
  EXPECT_NEAR(data["last_states"][0], 0.5 * growth, 1e-7);
  EXPECT_NEAR(data["last_states"][1], 1 / growth, 1e-7);
  for (const char* cause :
       {"crossed their edge", "at the start, u(t, y, x) needs x = 7", "met a missing value",
        "at the end, u(t, y, x) needs t = 2.5, but the data have only -1 to 2"})
    EXPECT_TRUE(contains(outcome.err, cause));

  for (const std::string orbit : {"{time: -1, start: 1}", "{time: -1, start: 1, dt: 0.002}"}) {
    const Data back =
        scan(yaml, {"--set", "orbit=" + orbit, "--set", "scan.point.y=[0.2, 0, 0, 0, 0, 1, 0]"});
    EXPECT_TRUE(agree(back["ftle"], {1.5, 1.5, 1.5, 1.5, 1.5, NAN, NAN}, 1e-7)) << orbit;
    EXPECT_EQ(back["status"], (Values{1, 1, 1, 1, 1, 6, 6})) << orbit;
  }
}

TEST_P(DataFlows, AnOrbitKeepsItsBitsWhateverElseIsLoadedAndOnAnyRanks) {
  const std::string rest = "orbit: {time: 1, start: t0}\nanalysis: {ftle: {}, last_states: {}}\n";
  std::vector<Values> starts(70, {0.3, 0.7, -0.25});
  const Data alone = scan(saddle(listed_points({"x", "y", "t0"}, starts) + rest));
  for (std::size_t i = 1; i < starts.size(); ++i)
    starts[i] = {0.03 * static_cast<double>(i), 0.1, i % 2 == 0 ? -1. : 1.};
  const std::string yaml = saddle(listed_points({"x", "y", "t0"}, starts) + rest);
  const Data among_others = scan(yaml);
  EXPECT_EQ(among_others["ftle"][0], alone["ftle"][0]);
  EXPECT_EQ(scan(yaml, {"--batch-points", "9"}, 2).differing(among_others), Names{});
}

TEST_P(DataFlows, SinglePrecisionKeepsALateTimeAndAComparisonDoesNotHideAGap) {
  const TestGrid hours{{{"t", {1e9, 1e9 + 1, 1e9 + 2}}, {"x", {0, 10}}}};
  write("u.npy", hours.npy<float>([](const Values& p) { return p[0] - 1e9; }));
  const Data data = scan(fmt::format(R"yaml(
system:
  type: ode
  state: {{x: 0}}
  data: {{{}, depth: {{values: [9, 1], coordinates: {{x: [0, 4]}}}}}}
  equations: {{x: "if(depth(x) > 0, u(t/60, x)/60, 0)"}}
scan: {{x: [1, 3]}}
orbit: {{time: 120, start: 6e10}}
analysis: {{last_states: {{}}}}
precision: single)yaml",
                                     hours.entry("u")));
  EXPECT_TRUE(agree(data["last_states"], {3, NAN}, 1e-5));
  EXPECT_EQ(data["status"], (Values{1, 6}));
}

// About an axis through the equator, in a quarter turn. Without the metric the FTLE would be up to 0.4.
TEST_P(DataFlows, ARigidRotationOfTheSphereStretchesNothing) {
  const Data data = scan(R"(
system:
  type: ode
  state: {lon: 0, lat: 0}
  parameters: {R: 7}
  periodic: {lon: 360}
  define: {a: lon*pi/180, b: lat*pi/180}
  sphere: {longitude: lon, latitude: lat, radius: R}
  equations: {lon: -R*sin(b)*cos(a), lat: R*sin(a)}
scan: {point: {lon: [30, 5, 200, 10], lat: [0, 60, -50, 90]}}
orbit: {time: pi/2}
analysis: {ftle: {}, last_states: {}, lyapunov: {}})");
  EXPECT_TRUE(agree(data["ftle"], {0, 0, 0, NAN}, 1e-6));
  EXPECT_TRUE(agree(data["lyapunov"], {0, 0, 0, 0, 0, 0, NAN, NAN}, 1e-6));
  EXPECT_NEAR(data["last_states"][1], 30, 1e-5);
  EXPECT_EQ(data["status"], (Values{1, 1, 1, 3}));
  EXPECT_TRUE(contains(info("scan1.h5", "/warnings/0"), "at a pole"));
}

TEST_P(DataFlows, AnOutputRefersToItsDataAndRefusesThemOnceChanged) {
  namespace fs = std::filesystem;
  const std::string yaml = saddle(listed_points({"x", "y", "t0"}, std::vector<Values>(40, {0.3, 0.7, 0})) +
                                  "orbit: {time: 1, start: t0}\nanalysis: {ftle: {}, last_states: {}}\n");
  const Data whole = scan(yaml);
  const Bytes original = read_file(path("u.npy"));
  EXPECT_EQ(info("scan1.h5", "/references/0/xxh128"), digest(original));
  EXPECT_EQ(read_file(path("scan1.h5")).find(original.substr(200, 200)), std::string::npos);
  ASSERT_EQ(dynscan({run() + Names{"--time-limit", "1ms"}}).code, 75);

  // Even with its old size and time.
  const auto modified = fs::last_write_time(path("u.npy"));
  write("u.npy", original.substr(0, 300) + "x" + original.substr(301));
  fs::last_write_time(path("u.npy"), modified);
  for (const Names& command : {run(), Names{"resume", "scan.h5"}}) {
    const Outcome refused = dynscan({command});
    EXPECT_EQ(refused.code, 2);
    EXPECT_TRUE(contains(refused.err, "u.npy has changed since"));
  }
  write("u.npy", original);

  fs::create_directory(path("moved"));
  for (const char* name : {"scan.h5", "scan.h5.restart", "u.npy"}) {
    if (exists(name)) fs::rename(path(name), path("moved") / name);
  }
  fs::rename(path("v.npy"), path("elsewhere.npy"));
  EXPECT_TRUE(contains(dynscan({{"resume", "moved/scan.h5"}}).err, "v.npy, which is gone"));
  fs::rename(path("elsewhere.npy"), path("moved/v.npy"));
  ASSERT_EQ(dynscan({{"resume", "moved/scan.h5"}}).code, 0);
  EXPECT_EQ(Data(path("moved/scan.h5")).differing(whole, {"ftle", "last_states", "status"}), Names{});

  for (const char* name : {"moved/u.npy", "moved/v.npy"}) fs::remove(path(name));
  for (const Names& command : std::vector<Names>{{"info", "scan1.h5"},
                                                 {"resume", "scan1.h5"},
                                                 {"export", "scan1.h5", "ftle"},
                                                 {"pack", "scan1.h5", "-o", "packed.h5"},
                                                 {"info", "packed.h5"}})
    EXPECT_EQ(dynscan({command}).code, 0) << command[0];
}

}  // namespace
}  // namespace dynscan::test
