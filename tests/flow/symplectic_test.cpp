// Hamiltonian systems: symplectic steps, and the drift of a conserved quantity.
#include <cmath>

#include "flow/flows.hpp"

namespace dynscan::test {
namespace {

DYNSCAN_ON_BOTH_BACKENDS(Symplectic);

const std::string henon_heiles = ode(
    "x: 0, y: 0.1, px: sqrt(2/8 - y^2 + 2*y^3/3), py: 0", "x: px, y: py, px: -x - 2*x*y, py: -y - x^2 + y^2",
    "parameters: {T: 1}, define: {E: (px^2 + py^2 + x^2 + y^2)/2 + x^2*y - y^3/3}");
// Its kinetic energy depends on the position, and its angle goes round.
const std::string bead =
    ode("q: 1, p: 3", "q: p*(2 + cos(q)), p: (p^2/2 - 1)*sin(q)",
        "parameters: {T: 1, h: 1}, periodic: {q: 2*pi}, define: {E: p^2*(2 + cos(q))/2 - cos(q)}");

TEST_P(Symplectic, KeepsTheEnergyWhereRk4LosesIt) {
  const std::string config = henon_heiles + "scan: {T: [1e3, 1e6]}\nanalysis: {}\n";
  write("scan.yaml", config + "orbit: {time: T, dt: 0.1, method: symplectic, conserved: E}");
  EXPECT_EQ(occurrences(dynscan({run("kept.h5")}).err, "warning"), 0U);
  const Values kept = Data(path("kept.h5"))["drift"];
  EXPECT_LT(kept[1], 1e-7);
  EXPECT_LT(kept[1], 1.5 * kept[0]);

  write("scan.yaml", config + "orbit: {time: T, dt: 0.1, conserved: E}");
  EXPECT_TRUE(contains(dynscan({run()}).err, "orbit.conserved changed by over"));
  EXPECT_NEAR(Data(path("scan.h5"))["drift"][1] / 0.125, 0.3, 0.1);
}

TEST_P(Symplectic, KeepsItForAnyHamiltonianAndWhereAnglesGoRound) {
  const std::string pendulum = ode("q: 0, p: 2.5", "q: p, p: -sin(q)",
                                   "parameters: {T: 1}, periodic: {q: 2*pi}, define: {E: p^2/2 - cos(q)}");
  for (const std::string& system : {bead, pendulum}) {
    const Values drift = scan(system +
                              "scan: {T: [20, 2000]}\nanalysis: {}\n"
                              "orbit: {time: T, dt: 0.05, method: symplectic, conserved: E}")["drift"];
    EXPECT_LT(drift[1], 1.2 * drift[0]) << system;
    EXPECT_LT(drift[1], 0.01) << system;
  }
}

TEST_P(Symplectic, HasOrderFourAlsoWithAForce) {
  const std::string forced = ode("q: 1, p: 0", "q: p, p: cos(2*t) - q^3", "parameters: {h: 1}");
  for (const std::string& system : {bead, forced}) {
    const Values ends = scan(system +
                             "scan: {h: [0.05, 0.025, 0.001]}\nanalysis: {last_states: {}}\n"
                             "orbit: {time: 3, dt: h, method: symplectic}")["last_states"];
    const Values exact =
        scan(system + "analysis: {last_states: {}}\norbit: {time: 3, rtol: 1e-12}")["last_states"];
    EXPECT_NEAR(std::log2((ends[0] - ends[4]) / (ends[2] - ends[4])), 4, 0.3) << system;
    EXPECT_TRUE(agree({ends[4], ends[5]}, exact, 1e-8)) << system;
  }
}

TEST_P(Symplectic, CarriesTangentVectorsAndFindsASectionsPoints) {
  const Data data = scan(henon_heiles +
                         "scan: {y: [0.1, -0.25]}\nsection: {zero: x, direction: up}\n"
                         "orbit: {time: 3000, dt: 0.1, method: symplectic}\n"
                         "analysis: {sali: {}, megno: {}, lyapunov: {exponents: 1}, last_states: {}}");
  EXPECT_NEAR(data["megno"][0], 2, 0.2);
  EXPECT_NEAR(data["megno"][1] / (data["lyapunov"][1] * 3000 / 2), 1, 0.7);
  EXPECT_GT(data["sali"][0], 0.01);
  EXPECT_LT(data["sali"][1], 1e-12);
  EXPECT_NEAR(data["last_states"][0], 0, 1e-12);

  const Values pair =
      scan(bead + "orbit: {time: 200, dt: 0.02, method: symplectic}\nanalysis: {lyapunov: {}}")["lyapunov"];
  EXPECT_NEAR(pair[0] + pair[1], 0, 1e-5);
}

TEST_P(Symplectic, DriftIsAlsoMeasuredOnAMap) {
  const Data data = scan(
      "system: {type: map, state: {x: 1, y: 0}, parameters: {g: 1}, equations: {x: -g*y, y: g*x}}\n"
      "scan: {g: [1, 0.5]}\norbit: {steps: 3, transient: 2, conserved: x^2 + y^2}\nanalysis: {}");
  EXPECT_EQ(data["drift"], (Values{0, 1 - 1.0 / 64}));
}

}  // namespace
}  // namespace dynscan::test
