// div(...) against closed forms, and the warnings that point to it.
#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "config/config.hpp"
#include "field/columns.hpp"

namespace dynscan::test {
namespace {

using std::numbers::pi;

const std::string step_of_heat = R"yaml(
system:
  type: pde
  domain: {x: {from: 0, to: 1, sites: 21}}
  boundary: reflect
  state: {u: "if(x < 0.32, 1, 0)"}
  define: {q: u_x}
  equations: {u: q_x}
orbit: {time: 2, dt: 1e-4}
analysis: {last_states: {}}
)yaml";

DYNSCAN_ON_BOTH_BACKENDS(Flux);

TEST_P(Flux, LevelsAStepThatTwoFirstDifferencesLeaveAsASawtooth) {
  const Data data = scan(step_of_heat, {"--set", "system.equations.u=div(grad(u))"});
  EXPECT_TRUE(agree(data["last_states"], Values(21, 0.325), 1e-8));
}

TEST_P(Flux, MeansTheSameInEverySpelling) {
  const Data data = scan(R"yaml(
system:
  type: pde
  parameters: {D: 0.5}
  domain: {x: {to: 2*pi, sites: 32}}
  state: {a: sin(x), b: sin(x), c: sin(x), d: sin(x), e: sin(x), f: sin(x), g: sin(x), h: sin(x)}
  define: {J: -D*grad(d), half: e/2, "flow(w)": D*grad(w)}
  equations:
    a: D*div(grad(a))
    b: div(grad(b)*D)
    c: div(grad(c)/2)
    d: -div(J)
    e: div(grad(half))
    f: div(3*flow(f) - grad(f) + 0*f)
    g: div(vector(D*g_x))
    h: div(if(x < 2, grad(h), 0)/2 + (x >= 2)*D*grad(h))
orbit: {time: 1, dt: 0.005}
analysis: {last_states: {}})yaml");
  const double rate = 0.5 * std::pow(std::sin(pi / 32) / (pi / 32), 2);
  Values expected;
  for (const double x : data["x"]) expected.insert(expected.end(), 8, std::exp(-rate) * std::sin(x));
  EXPECT_TRUE(agree(data["last_states"], expected, 1e-11));
}

// The steady flux is the same in both layers. They meet at a site, and then at a face. What lies beyond the
// end plays no part.
TEST_P(Flux, IsExactThroughLayersInSeries) {
  const Data data = scan(R"yaml(
system:
  type: pde
  parameters: {at: 0.5}
  domain: {x: {to: 1, sites: 11}}
  boundary: {low: {fixed: 0}, high: {derivative: 0.1}}
  state: {u: 0}
  equations: {u: "div(if(x < at || x >= 1, 1, 10)*grad(u))"}
scan: {at: [0.3, 0.45]}
orbit: {time: 10, dt: 5e-4}
analysis: {last_states: {}})yaml");
  Values expected;
  for (const double at : {0.3, 0.45}) {
    for (const double x : data["x"]) expected.push_back(x < at ? x : at + 0.1 * (x - at));
  }
  EXPECT_TRUE(agree(data["last_states"], expected, 1e-10));
}

// With u = x^2/2, the divergence is the conductivity that the site's cell has along the layers.
TEST_P(Flux, IsExactAlongLayersSideBySide) {
  const Data data = scan(R"yaml(
system:
  type: pde
  domain: {x: {to: 1, sites: 5}, y: {to: 1, sites: 5}}
  boundary: [{derivative: x}, reflect]
  state: {u: x^2/2}
  define: {source: "div(if(y > 0 && y < 0.5, 1, 3)*grad(u))"}
  equations: {u: 0}
  record: [source]
orbit: {time: 1, dt: 1}
analysis: {last_states: {}})yaml");
  Values expected;
  for (int row = 0; row < 5; ++row) expected.insert(expected.end(), {1, 1, 2, 3, 3});
  EXPECT_TRUE(agree(column(data["last_states"], 1, 2), expected, 1e-13));
}

// The source and the boundary are made for u = 2 + exp(-t) sin(x + 2y).
TEST_P(Flux, IsOfSecondOrderWithEveryKindOfCoefficientAndEnd) {
  const auto error = [&](int sites) {
    const Data data = scan(fmt::format(R"yaml(
system:
  type: pde
  domain: {{x: {{to: 1, sites: {0}}}, y: {{from: -0.5, to: 0.25, sites: {0}}}}}
  define:
    s: exp(-t)*sin(x + 2*y)
    c: exp(-t)*cos(x + 2*y)
    exact: 2 + s
    made: (1 + x*t)*(5*c^2 - 5*exact*s) + t*exact*c - c + 2*c
    error: u - exact
  boundary:
    - {{low: {{fixed: exact}}, high: {{derivative: c + exact^2 - u^2}}}}
    - {{low: {{derivative: -2*c}}, high: {{derivative: 2*c + exact - u}}}}
  state: {{u: exact}}
  equations: {{u: "div((1 + x*t)*grad(u^2/2) - u*vector(1, -1)) - s - made"}}
  record: [error]
orbit: {{time: 0.2, dt: 5e-5}}
analysis: {{last_states: {{}}}})yaml",
                                       sites));
    return largest_size(column(data["last_states"], 1, 2));
  };
  const double coarse = error(11);
  EXPECT_LT(coarse, 0.01);
  EXPECT_NEAR(std::log2(coarse / error(21)), 2, 0.15);
}

TEST_P(Flux, ConservesMassBetweenWallsAndAcrossARingsSeam) {
  const Data data = scan(R"yaml(
system:
  type: pde
  domain: {x: {to: 3, sites: 13}, y: {to: 2, sites: 10}}
  boundary: [reflect, periodic]
  state: {u: 1 + uniform(), v: uniform()}
  define: {D: "if(x + y < 1.7, 0.2, 1)*(1 + y)*(1 + u^2/8)", mu: v^3 - v - 0.01*laplace(v)}
  equations:
    u: div(D*grad(u) - 0.7*u*grad(v) + u*grad(x*y) - u*vector(0.3, sin(t + y)))
    v: div((1 + x)*grad(mu))/10
orbit: {time: 1, dt: 5e-4}
analysis: {snapshots: {count: 2}})yaml");
  for (const std::size_t variable : {0, 1}) {
    const Values values = column(data["snapshots"], variable, 2);
    double gained = 0, moved = 0;
    for (std::size_t i = 0; i < 130; ++i) {
      const double change = values[130 + i] - values[i];
      gained += i < 10 || i >= 120 ? change / 2 : change;
      moved += std::abs(change);
    }
    EXPECT_GT(moved, 10);
    EXPECT_NEAR(gained, 0, 1e-12);
  }
}

// The drift piles u up against a wall, as exp(x), but carries it through an open end.
TEST_P(Flux, StopsAtAReflectingEndAndPassesOneWithoutSlope) {
  const std::string config = R"yaml(
system: {type: pde, domain: {x: {to: 1, sites: 21}}, boundary: reflect, state: {u: 1}, equations: {u: div(grad(u) - u)}}
orbit: {time: 3, dt: 0.001}
analysis: {last_states: {}})yaml";
  const Data closed = scan(config);
  Values expected;
  for (const double x : closed["x"]) expected.push_back(std::exp(x) / (std::numbers::e - 1));
  EXPECT_TRUE(agree(closed["last_states"], expected, 3e-4));
  EXPECT_EQ(scan(config, {"--set", "system.boundary={derivative: 0}"})["last_states"], Values(21, 1));
}

// About the flat state, a wave has the matrix of Keller and Segel, with the compact difference's wavenumber.
TEST_P(Flux, GivesChemotaxisItsExponents) {
  const Data data = scan(R"yaml(
system:
  type: pde
  domain: {x: {to: 2*pi, sites: 32}}
  state: {u: 2, v: 2}
  equations: {u: div(u/2*grad(u) - 0.75*u*grad(v)), v: div(grad(v)) + u - v}
orbit: {time: 60, transient: 50, dt: 0.01}
analysis: {lyapunov: {exponents: 3}})yaml");
  const double k2 = std::pow(std::sin(pi / 32) / (pi / 32), 2);
  const double wave = -k2 - 0.5 + std::sqrt(0.25 + 1.5 * k2);
  EXPECT_TRUE(agree(data["lyapunov"], {0, wave, wave}, 1e-8));
}

using PdeWarnings = ProgramTest;

TEST_F(PdeWarnings, NameTheCureWhereTheyAreDue) {
  write("scan.yaml", step_of_heat);
  const std::string nested = "Write the conservative form, as in div(D*grad(u))";
  const std::string two = "system.state={u: 'if(x < 0.32, 1, 0)', v: 0}";
  const std::string plane = "system.domain={x: {to: 1, sites: 9}, y: {to: 1, sites: 9}}";
  const std::string ring = "system.boundary=periodic";
  const std::string scanned = "system.parameters={a: 1}";
  const std::vector<std::pair<Names, std::string>> cases{
      {{}, nested},
      {{"system.define.q=(1 + x)*u^2*u_x"}, nested},
      {{"system.define.q=u/(1 - exp(-u))*u_x"}, nested},
      {{"system.define.q=-1e-4*u_xxx"}, nested},
      {{"system.equations.u=-1e-4*q_xxx"}, nested},
      {{"system.define={p: u_x, q: 'p[1]'}"}, nested},
      {{"system.define={p: u_x, r: p_x, q: tanh(r)}", "system.equations.u=-1e-4*q_xx"}, nested},
      {{"system.define.q=div(vector(u))"}, nested},
      {{plane, "system.define.q=u_y", "system.equations.u=u_xx + q_y"}, "along y of a term"},
      {{plane, "system.equations.u=laplace(u) + q_y"}, ""},
      {{"system.define={V: x^2, q: u*V_x}", "system.equations.u=u_xx + q_x"}, ""},
      {{"system.define={q: u_x, r: q_x}", "system.record=[r]", "system.equations.u=u_xx"}, ""},
      {{"system.equations.u=div(vector(q)) - u_x"}, ""},
      {{"system.equations.u=-u_x"}, "Add diffusion"},
      {{"system.equations.u=-u_x", ring}, ""},
      {{two, "system.equations={u: v_x, v: u_x}"}, "Hold one of them only"},
      {{two, "system.equations={u: v_x, v: u_x}", "system.boundary={fixed: {v: 0}, derivative: {u: 0}}"}, ""},
      {{two, "system.equations={u: v_x, v: 9*(u_x - v)}", ring}, "with div(grad(u))"},
      {{ring, "system.define.q=if(x < 0.5, 1, 2)*u", "system.equations.u=q_xx"}, "mod(x, L)"},
      {{ring, "system.define.q=if(mod(x, 1) < 0.5, 1, 2)*u", "system.equations.u=q_xx"}, ""},
      {{ring, "system.define.q=(2 + sin(2*pi*x))*u + x", "system.equations.u=q_xx"}, ""},
      {{"system.equations.u=u_xx", "precision=single", "analysis={period: {max: 8}}"},
       "lengthen orbit.sample"},
      {{"system.equations.u=u_xx", "analysis={period: {max: 8}}"}, ""},
      {{"system.equations.u=div(grad(u))", "orbit.dt=0.0017"}, ""},
      {{"system.equations.u=div(grad(u))", "orbit.dt=0.0018"}, "limit of about 0.00174"},
      {{"system.equations.u=div(if(abs(x - 0.6) < 0.05, 100, 1)*grad(u))"}, "stability limit"},
      {{"system.equations.u=div((1 + 10*t)*grad(u))"}, "stability limit"},
      {{"system.equations.u=div(grad(u))", "system.boundary={derivative: -1000*u}"}, "stability limit"},
      {{"system.equations.u=u_xx", scanned, "system.domain.x.to=a", "scan={a: [-1, 1]}"}, "empty at a = -1"}};
  for (const auto& [changes, expected] : cases) {
    const std::string warnings = join(load_config(path("scan.yaml"), changes).warnings);
    EXPECT_TRUE(contains(warnings, expected)) << join(changes);
    EXPECT_EQ(warnings.empty(), expected.empty()) << join(changes) << warnings;
  }
}

}  // namespace
}  // namespace dynscan::test
