// Nothing about how a scan of fields is run changes its results.
#include <csignal>

#include "field/columns.hpp"
#include "run/long_scan.hpp"

namespace dynscan::test {
namespace {

const std::string soups = R"yaml(
system:
  type: lattice
  shape: [37, 75]
  cells: bit
  parameters: {p: 0.3, born: 8}
  state: {c: uniform() < p}
  equations: {c: "bit(if(c, 12, born), moore(c))"}
scan: {born: [8, 72], p: {from: 0.1, to: 0.7, points: 5}}
orbit: {steps: 4001, transient: 3000}
analysis:
  statistics: [min, max, mean]
  snapshots: {count: 4, transient: 0}
  period: {}
  first_time: {when: mean(c) < 0.05, transient: 0}
)yaml";

const std::string voters = R"yaml(
system:
  type: lattice
  shape: [13, 35]
  cells: int
  boundary: [reflect, periodic]
  parameters: {p: 0.3}
  state: {c: floor(5*uniform())}
  equations: {c: "if(uniform() < p, c[1,0], c)"}
  margolus: {equations: {c: "if(uniform() < 0.5, c[0,1], c)"}, repeat: 3}
scan: {p: {from: 0, to: 0.01, points: 5, carry: true}}
orbit: {steps: 1301}
analysis: {statistics: [mean], last_states: {count: 2}}
)yaml";

const std::string waves = R"yaml(
system:
  type: pde
  parameters: {L: 22}
  domain: {x: {to: L, sites: 64}}
  state: {u: normal()}
  equations: {u: -u*u_x - u_xx - u_xxxx}
scan: {L: {from: 50, to: 60, points: 7}}
orbit: {time: 150.003, transient: 20, dt: 0.02, sample: 0.1}
analysis:
  statistics: [min, mean]
  last_states: {count: 3}
  lyapunov: {exponents: 2, error: true}
  spectrum: {count: 9}
)yaml";

// All threads, or the whole GPU, run each of these together.
const std::string sheets = R"yaml(
system:
  type: lattice
  shape: [91, 113]
  parameters: {a: 1.9}
  state: {x: uniform()}
  define: {f: 1 - a*x^2}
  equations: {x: 0.8*f + 0.04*neumann(f) + 0.04*mean(f)}
scan: {a: [1.7, 1.9]}
orbit: {steps: 1100, transient: 100}
analysis: {statistics: [max, mean], last_states: {}, lyapunov: {}, spectrum: {count: 2}, period: {max: 5}}
)yaml";

// Fluxes and boundaries of every kind, on a field that all threads run together.
const std::string heated = R"yaml(
system:
  type: pde
  parameters: {a: 1}
  domain: {x: {to: 30, sites: 67}, y: {to: 50, sites: 99}}
  boundary: [{low: {fixed: sin(a*t + y)}, high: {derivative: t - u^3}}, {low: reflect, high: {fixed: t}}]
  state: {u: uniform()}
  equations: {u: "div(if(x < y, 0.2, a)*grad(u) - u*vector(0.1, 0.2))"}
scan: {a: [0.5, 1]}
orbit: {time: 6.005, transient: 1, dt: 0.01, sample: 0.1}
analysis: {statistics: [max, mean], last_states: {}, lyapunov: {}, period: {max: 20}}
)yaml";

DYNSCAN_ON_BOTH_BACKENDS(SameField);

TEST_P(SameField, ForAnyRanksThreadsBatchesAndPauses) {
  for (const std::string& config : {soups, voters, waves, sheets, heated}) {
    const Data first = scan(config, {"--threads", "1"});
    EXPECT_EQ(first["status"], Values(first["status"].size(), 1)) << config;
    EXPECT_EQ(scan(config, {"--threads", "2", "--checkpoint-every", "1ms"}).differing(first), Names{})
        << config;
    EXPECT_EQ(scan(config, {"--threads", "1", "--batch-points", "3"}, 2).differing(first), Names{}) << config;
  }
}

TEST_P(SameField, AfterAKill) {
  const bool gpu = backend() == "cuda";
  for (const auto& [config, longer] : {std::pair{soups, gpu ? "orbit.steps=400001" : "orbit.steps=60001"},
                                       std::pair{waves, gpu ? "orbit.time=5000" : "orbit.time=1000"},
                                       std::pair{sheets, gpu ? "orbit.steps=15000" : "orbit.steps=5000"}}) {
    const Data unbroken = scan(config, {"--set", longer});
    std::filesystem::remove(path("scan.h5"));
    const auto process = start({run() + Names{"--set", longer, "--checkpoint-every", "10ms"}});
    ASSERT_TRUE(eventually([&] { return restart_files(path("scan.h5")).size() > 1 || !process->running(); }));
    process->kill_all();
    ASSERT_NE(process->wait().code, 0) << config;
    const Outcome resumed = dynscan({run() + Names{"--set", longer, "--threads", "1"}, 2});
    ASSERT_EQ(resumed.code, 0) << resumed.err;
    EXPECT_EQ(Data(path("scan.h5")).differing(unbroken), Names{}) << config;
  }
}

// Many small fields get a warp each on a GPU, and few get a block.
TEST_P(SameField, WhetherItIsOneOfFewOrOfMany) {
  for (const std::string precision : {"precision=single", "precision=double"}) {
    const Names shorter{"--set", precision, "--set", "orbit={time: 4.01, transient: 1, dt: 0.02}"};
    const Data few = scan(waves, shorter + Names{"--set", "scan.L.points=2"});
    const Data many = scan(waves, shorter + Names{"--set", "scan.L.points=513"});
    for (const std::string name : {"last_states", "lyapunov", "spectrum", "mean"}) {
      const auto size = static_cast<std::ptrdiff_t>(few[name].size() / 2);
      EXPECT_EQ(Values(few[name].begin(), few[name].begin() + size),
                Values(many[name].begin(), many[name].begin() + size))
          << name;
    }
  }
}

// On a GPU, the ring is in registers, and the rod in shared memory.
TEST_P(SameField, WithFluxesWhetherItIsOneOfFewOrOfMany) {
  for (const std::string boundary : {"periodic", "{low: {fixed: sin(t)}, high: {derivative: 1 - u^3}}"}) {
    const Names changes{"--set", "system.boundary=" + boundary,
                        "--set", "system.equations.u=div(if(x < 20, 1, 3)*grad(u) - u^2)",
                        "--set", "orbit={time: 2.01, transient: 1, dt: 0.02}"};
    const Data few = scan(waves, changes + Names{"--set", "scan.L.points=2"});
    const Data many = scan(waves, changes + Names{"--set", "scan.L.points=513"});
    EXPECT_EQ(few["status"], Values(2, 1));
    for (const std::string name : {"last_states", "lyapunov"})
      EXPECT_EQ(row(few[name], 0, 2), row(many[name], 0, 513)) << name;
  }
}

TEST_F(GpuTest, AutomataAreTheSameBitsAsOnTheCpu) {
  for (const std::string& config : {soups, voters}) {
    for (const std::string shape : {"system.shape=[37, 75]", "system.shape=[531, 515]"}) {
      const Names options{"--set", shape, "--set", "orbit={steps: 100}"};
      const Data gpu = scan(config, options);
      const Outcome cpu =
          dynscan({Names{"run", "scan.yaml", "-o", "cpu.h5", "--overwrite", "--backend", "cpu"} + options});
      ASSERT_EQ(cpu.code, 0) << cpu.err;
      EXPECT_EQ(gpu.differing(Data(path("cpu.h5"))), Names{}) << config << shape;
    }
  }
}

}  // namespace
}  // namespace dynscan::test
