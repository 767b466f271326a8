// Finite elements in time, and the analyses of a PDE's last field.
#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "elements/elements.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

constexpr double pi = std::numbers::pi;

class Disc : public BackendTest {
 protected:
  Disc() { fetch({"elements.yaml", "disc.msh"}); }

  void fetch(const Names& names) const {
    for (const std::string& name : names)
      std::filesystem::copy(source_path("tests/fixtures/format1/" + name), path(name));
  }

  Data cool(const std::string& orbit, const Names& options = {}) {
    return scan(read_file(path("elements.yaml")),
                Names{"--set", "scan.heat=[0, 4]", "--set", "orbit=" + orbit} + options);
  }
};

DYNSCAN_FIXTURE_ON_BOTH_BACKENDS(CurvedElements, Disc);

TEST_P(CurvedElements, CoolADiscAsBesselsFunctionsDo) {
  const Data early = cool("{time: 0.2, dt: 0.006}");
  EXPECT_NEAR(early["probes"][0], 0.348204, 5e-5);
  EXPECT_NEAR(early["probes"][2], 0, 1e-5);
  EXPECT_NEAR(early["integrals"][0], pi, 1e-5);
  // The mean is 16 exp(-a^2 t)/a^4, summed over the zeros a of J0. It passes 1/4 at t = 0.1128.
  EXPECT_NEAR(early["first_time"][0], 0.114, 1e-12);
  const double first = cool("{time: 1, dt: 0.01}")["integrals"][1];
  const double second = cool("{time: 1.5, dt: 0.01}")["integrals"][1];
  // On this mesh, the rate is too high by 9e-5, and these steps add 3e-5.
  EXPECT_NEAR(std::log(first / second) / 0.5, 5.783186, 1.5e-4);
}

// With that heat, 1 - r^2 stays as it is, and r du/dr is -2 r^2.
TEST_P(CurvedElements, HaveMeansOverTheVolumeAndGradientsAtTheNodes) {
  const Data data = cool("{time: 0.1, dt: 0.05}");
  const auto of_second = [&](const std::string& name) {
    return Values(data[name].begin() + 2, data[name].end());
  };
  EXPECT_TRUE(agree(of_second("mean"), {0.5, -1}, 1e-4));
  EXPECT_TRUE(agree(of_second("std"), {std::sqrt(1.0 / 12), std::sqrt(1.0 / 3)}, 1e-4));
  EXPECT_TRUE(agree(of_second("min"), {0, -2}, 5e-3));
  EXPECT_TRUE(agree(of_second("max"), {1, 0}, 5e-3));
  EXPECT_TRUE(std::isnan(data["first_time"][1]));
}

TEST_P(CurvedElements, AreDampedByAStepOfAnyLength) {
  EXPECT_NEAR(cool("{time: 1e9, dt: 1e9}")["probes"][0], 0, 1e-8);
  const Data underflown = cool("{time: 1e11, dt: 1e9}");
  EXPECT_EQ(underflown["status"], (Values{1, 1}));
  EXPECT_NEAR(underflown["probes"][0], 0, 1e-200);
}

// A reaction of second order turns `a` into `b`, far more quickly than a step. Their sum is conserved.
constexpr const char* fast_reaction = R"(
system:
  type: pde
  parameters: {k: 1e4}
  domain: {x: {to: 1, sites: 9}, y: {to: 1, sites: 9}, elements: p1}
  boundary: reflect
  state: {a: 1 + x, b: 2*y}
  equations: {a: 0.1*laplace(a) - k*a^2 + b, b: laplace(b) + k*a^2 - b}
orbit: {time: 5, dt: 0.1}
analysis: {integrals: {total: a + b, free: a}}
)";

DYNSCAN_ON_BOTH_BACKENDS(ImplicitEuler);

TEST_P(ImplicitEuler, IsAdvisedForAFastReactionAndFindsItsBalance) {
  write("fast.yaml", fast_reaction);
  EXPECT_TRUE(contains(dynscan({{"run", "fast.yaml", "--backend", backend()}}).err,
                       "set orbit.method to implicit_euler"));
  const Values integrals = scan(fast_reaction, {"--set", "orbit.method=implicit_euler"})["integrals"];
  EXPECT_NEAR(integrals[0], 2.5, 1e-8);
  EXPECT_NEAR(integrals[1], (std::sqrt(1 + 10 * 1e4) - 1) / 2e4, 1e-8);
}

// Each step takes the rate at its end, so the last, short one adds 0.1 * 0.5.
TEST_P(ImplicitEuler, TakesRatesAtTheEndsOfSteps) {
  const Data data = scan(fast_reaction, {"--set", "orbit={time: 0.5, dt: 0.2, method: implicit_euler}",
                                         "--set", "system.equations={a: -a, b: t}"});
  const double left = 1.5 / (1.2 * 1.2 * 1.1);
  EXPECT_TRUE(agree(data["integrals"], {left + 1 + 0.2 * 0.2 + 0.2 * 0.4 + 0.1 * 0.5, left}, 1e-9));
}

// These files are never made anew.
TEST_P(CurvedElements, OfTheFirstFormatOpenAndResumeButNotOnAnotherMesh) {
  fetch({"elements.h5", "elements_unfinished.h5", "elements_unfinished.h5.restart"});
  EXPECT_TRUE(contains(dynscan({{"run", "elements.yaml"}}).err, "elements.h5 is complete already"));
  EXPECT_EQ(info("elements_unfinished.h5", "/state"), "unfinished");
  std::string mesh = read_file(path("disc.msh"));
  write("disc.msh", mesh.replace(mesh.find("\n1 1 0 0\n"), 9, "\n1 1.001 0 0\n"));
  EXPECT_TRUE(contains(dynscan({{"run", "elements.yaml", "-o", "elements_unfinished.h5"}}).err,
                       "holds another mesh"));

  std::filesystem::remove(path("disc.msh"));
  const Outcome outcome = dynscan({{"resume", "elements_unfinished.h5", "--backend", backend()}});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_EQ(occurrences(outcome.err, "anew"), 0U) << outcome.err;
  EXPECT_EQ(
      Data(path("elements_unfinished.h5"))
          .differing(Data(path("elements.h5")), {"snapshots", "mean", "std", "max", "probes", "integrals"}),
      Names{});
}

DYNSCAN_ON_BOTH_BACKENDS(DrivenElements);

TEST_P(DrivenElements, ConvergeInTimeAndInSpace) {
  const auto error = [&](const Names& changes) {
    Names options;
    for (const std::string& change : changes) options = options + Names{"--set", change};
    const Values integrals = scan(driven_strip, options)["integrals"];
    EXPECT_NEAR(integrals[3], 1.5, 1e-14);
    return std::sqrt(integrals[2]);
  };
  // Boundary values that move leave any such method about its second order.
  const double fine = error({"orbit.dt=0.0125"});
  EXPECT_LT(fine, 2e-5);
  EXPECT_GT(error({"orbit.dt=0.025"}) / fine, 3.8);
  const Names wavy{"system.parameters.wave=0.2", "orbit.time=0.1", "orbit.dt=0.01"};
  const double coarse = error(wavy + Names{"system.domain.x.sites=8", "system.domain.y.sites=9"});
  EXPECT_GT(coarse / error(wavy + Names{"system.domain.x.sites=16", "system.domain.y.sites=17"}), 7);
}

TEST_P(DrivenElements, AreTheSameBitsHoweverTheyArePausedOrShared) {
  const Names longer{"--set", "orbit.dt=0.004"};
  const Data whole = scan(driven_strip, longer);
  EXPECT_EQ(
      scan(driven_strip, longer + Names{"--checkpoint-every", "1ms", "--threads", "1"}, 2).differing(whole),
      Names{});
}

TEST_P(DrivenElements, TellOfAnEmptyDomain) {
  write("scan.yaml", driven_strip);
  EXPECT_TRUE(contains(dynscan({run() + Names{"--set", "scan.height=[1, -1]"}}).err,
                       "(status 3) at height = -1: system.domain.y is empty"));
}

DYNSCAN_ON_BOTH_BACKENDS(FiniteDifferences);

TEST_P(FiniteDifferences, HaveProbesAndIntegrals) {
  const Data data = scan(R"(
system:
  type: pde
  parameters: {L: 2}
  domain: {x: {to: L, sites: 21}, y: {to: 1, sites: 40}}
  boundary: [reflect, periodic]
  state: {u: x^3 + sin(2*pi*y)}
  equations: {u: 1}
scan: {L: [2, 1]}
orbit: {time: 1, dt: 1}
analysis:
  probes: {at: [[0.33, 0.99], [L, 0.25], [1.97, 0]]}
  integrals: {area: 1, moment: x, mass: u}
)");
  const double between = 1 + std::pow(0.33, 3) + std::sin(2 * pi * 0.99);
  EXPECT_TRUE(agree(data["probes"], {between, 10, 1 + std::pow(1.97, 3), between, 3, NAN}, 1e-5));
  // The trapezoidal rule adds h^2/12 times the rise of the slope.
  EXPECT_TRUE(agree(data["integrals"], {2, 2, 6 + 0.01, 1, 0.5, 1.25 + 0.0025 / 4}, 1e-13));
  EXPECT_EQ(data.strings("integral"), (Names{"area", "moment", "mass"}));
}

}  // namespace
}  // namespace dynscan::test
