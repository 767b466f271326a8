// Networks with known answers, and all that must not change their results.
#include <algorithm>
#include <array>
#include <numbers>

#include "codegen/kernel_source.hpp"
#include "config/config.hpp"
#include "network/networks.hpp"
#include "run/long_scan.hpp"

namespace dynscan::test {
namespace {

std::string kuramoto_example() { return read_file(source_path("configs/kuramoto.yaml")); }

// Phases and amplitudes, with every kind of sum and every analysis.
const std::string oscillators = R"yaml(
system:
  type: network
  nodes: 45
  parameters: {K: 1}
  data: {A: {file: A.mtx}}
  state: {theta: 7*uniform(), u: 1}
  periodic: {theta: 2*pi}
  define: {omega: quenched(normal()), r: "hypot(mean(cos(theta)), mean(sin(theta)))"}
  equations:
    theta: omega*u + K*sum(j, A[i,j]*sin(theta[j] - theta))
    u: r - u + sum(j, (abs(i - j) < 3)*(u[j] - u))
  record: [r]
scan: {K: {from: 0, to: 0.5, points: 5}}
orbit: {time: 20.01, transient: 5, dt: 0.05, sample: 0.5}
analysis:
  statistics: [min, max, mean]
  last_states: {count: 2}
  snapshots: {count: 3, nodes: 2}
  lyapunov: {exponents: 2}
  period: {max: 4}
  first_time: {when: theta > 6.2}
  spectrum: {count: 2}
)yaml";

DYNSCAN_ON_BOTH_BACKENDS(Networks);

// The values solve r = mean(sqrt(1 - (omega/(K r))^2)) over the 200 frequencies.
TEST_P(Networks, KuramotosOscillatorsLockWithTheKnownOrderParameter) {
  std::string ones;
  for (int i = 0; i < 200 * 200; ++i) ones += i % 200 == 199 ? "1\n" : "1 ";
  write("A.txt", ones);
  const Names shorter{"--set", "scan.K=[1.5, 2]", "--set", "orbit={time: 120, transient: 110, dt: 0.2}"};
  for (const Names& form :
       {Names{}, Names{"--set", "precision=single"},
        Names{"--set", "system.data={A: {file: A.txt}}", "--set",
              "system.equations.theta=omega + K/200*sum(j, A[i,j]*sin(theta[j] - theta))"}}) {
    const Values mean = scan(kuramoto_example(), shorter + form)["mean"];
    EXPECT_TRUE(agree({mean[1], mean[3]}, {0.898615, 0.951896}, 1e-6)) << join(form);
  }
}

// Around the synchronous state, all modes but the common phase decay at the rate K.
TEST_P(Networks, IdenticalOscillatorsSynchroniseAtTheCouplingsRateAndStayOnTheCircle) {
  const Data data = scan(kuramoto_example(),
                         {"--set", "system.define.omega=3", "--set", "system.state.theta=uniform()", "--set",
                          "scan.K=[0.5]", "--set", "orbit={time: 100, transient: 60, dt: 0.05}", "--set",
                          "analysis={lyapunov: {exponents: 3}, statistics: [min, max]}"});
  EXPECT_TRUE(agree(data["lyapunov"], {0, -0.5, -0.5}, 1e-6));
  EXPECT_TRUE(agree(data["min"], {0.075, 1}, 0.075));
  EXPECT_TRUE(agree(data["max"], {2 * std::numbers::pi - 0.075, 1}, 0.075));
}

// On a ring, a wave decays at the rate 2 - 2 cos(2 pi waves/N).
TEST_P(Networks, AHundredThousandNodesDiffuseAlongTheirLinks) {
  constexpr int nodes = 100'000;
  std::string links =
      fmt::format("%%MatrixMarket matrix coordinate pattern symmetric\n{0} {0} {0}\n{0} 1\n", nodes);
  for (int i = 1; i < nodes; ++i) links += fmt::format("{} {}\n", i + 1, i);
  write("ring.mtx", links);
  const std::string yaml = R"yaml(
system:
  type: network
  nodes: 1e5
  data: {A: {file: ring.mtx}}
  state: {x: 1 + cos(2*pi*i/4)}
  equations: {x: "sum(j, A[i,j]*(x[j] - x)) + mean(x) - 1"}
orbit: {time: 0.5, dt: 0.01}
analysis: {last_states: {}}
)yaml";
  const Data data = scan(yaml, {"--threads", "2"});
  Values expected;
  for (int i = 0; i < nodes; ++i)
    expected.push_back(1 + std::exp(-1) * std::cos(std::numbers::pi * (i % 4) / 2));
  EXPECT_TRUE(agree(data["last_states"], expected, 1e-8));
  EXPECT_EQ(data["node"].back(), nodes - 1);
  EXPECT_EQ(scan(yaml, {"--threads", "1"}).differing(data), Names{});
}

TEST_P(Networks, AreTheSameForAnyRanksThreadsBatchesAndPauses) {
  write("A.mtx", links_as_matrix_market(45));
  const Data first = scan(oscillators, {"--threads", "1"});
  EXPECT_EQ(first["status"], Values(5, 1));
  EXPECT_EQ(first.shape("snapshots"), (std::vector<u64>{5, 3, 2, 3}));
  EXPECT_EQ(first["snapshot_node"], (Values{0, 1}));
  // The last snapshot is the last state, of two nodes.
  const Values& all = first["last_states"];
  EXPECT_EQ(Values(first["snapshots"].end() - 6, first["snapshots"].end()),
            Values(all.end() - 135, all.end() - 129));
  EXPECT_EQ(scan(oscillators, {"--threads", "2", "--checkpoint-every", "1ms"}).differing(first), Names{});
  EXPECT_EQ(scan(oscillators, {"--threads", "1", "--batch-points", "2"}, 2).differing(first), Names{});
}

// On a GPU, the first has all multiprocessors or a block. The second has a block or a warp's registers.
TEST_P(Networks, AreTheSameWhetherOneOfFewOrOfMany) {
  for (const auto& [example, nodes, axis, many] :
       {std::array{"chimera", "1100", "alpha", "9"}, std::array{"kuramoto", "200", "K", "512"}}) {
    const std::string yaml = read_file(source_path(fmt::format("configs/{}.yaml", example)));
    const Names changes{
        "--set", fmt::format("system.nodes={}", nodes), "--set",     "orbit={time: 1.05, dt: 0.1}",
        "--set", "analysis={last_states: {}}",          "--threads", "2",
        "--set"};
    const std::string range = fmt::format("scan.{}={{from: 1, to: 2, points: ", axis);
    const Values one = scan(yaml, changes + Names{range + "1}"})["last_states"];
    const Values all = scan(yaml, changes + Names{range + many + "}"})["last_states"];
    EXPECT_GT(one[0], 0);
    EXPECT_TRUE(std::equal(one.begin(), one.end(), all.begin())) << example;
  }
}

TEST_P(Networks, ResumeAfterAKillWithoutTheirFiles) {
  write("A.mtx", links_as_matrix_market(45));
  const Names longer{"--set", backend() == "cuda" ? "orbit.time=600" : "orbit.time=200"};
  const Data unbroken = scan(oscillators, longer);
  const auto process =
      start({run("killed.h5") + longer + Names{"--threads", "1", "--checkpoint-every", "10ms"}});
  ASSERT_TRUE(eventually([&] { return restart_files(path("killed.h5")).size() > 1 || !process->running(); }));
  process->kill_all();
  ASSERT_NE(process->wait().code, 0);
  std::filesystem::remove(path("A.mtx"));
  const Outcome resumed = dynscan({{"resume", "killed.h5", "--backend", backend(), "--threads", "1"}, 2});
  ASSERT_EQ(resumed.code, 0) << resumed.err;
  EXPECT_EQ(Data(path("killed.h5")).differing(unbroken), Names{});
}

// These files are never made anew.
TEST_P(Networks, OfTheFirstFormatOpenAndResume) {
  for (const std::string name : {"network.yaml", "network.mtx", "network.h5", "network_unfinished.h5",
                                 "network_unfinished.h5.restart"})
    std::filesystem::copy(source_path("tests/fixtures/format1/" + name), path(name));
  EXPECT_TRUE(contains(dynscan({{"run", "network.yaml"}}).err, "network.h5 is complete already"));
  EXPECT_EQ(info("network_unfinished.h5", "/state"), "unfinished");
  const Outcome outcome = dynscan({{"resume", "network_unfinished.h5", "--backend", backend()}});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_EQ(occurrences(outcome.err, "anew"), 0U) << outcome.err;
  const Data resumed(path("network_unfinished.h5"));
  const Data finished(path("network.h5"));
  EXPECT_EQ(resumed.differing(finished, {"last_states", "mean", "status"}), Names{});
  // These end with a library's logarithm.
  EXPECT_TRUE(agree(resumed["lyapunov"], finished["lyapunov"], 1e-13));
}

TEST(NetworkConfigs, GiveAKernelWhoseTextDoesNotGrowWithTheNodes) {
  const auto size = [](const std::string& nodes) {
    const Config config = load_config(source_path("configs/chimera.yaml"), {"system.nodes=" + nodes});
    return static_cast<double>(generate_kernel(config.scan, Target::gpu).own_text.size());
  };
  EXPECT_NEAR(size("100000"), size("10"), 200);
}

TEST(NetworkConfigs, AreRefusedWithTheCause) {
  const std::string rate = "system.equations.theta=";
  const std::string matrix = "system.data={A: [[0, 1], [1, 0]], w: [1, 2, 3]}";
  for (const auto& [changes, message] : std::vector<std::pair<Names, std::string>>{
           {{rate + "theta[j]"}, "the index j outside a sum"},
           {{rate + "sum(theta)"}, "write it as in sum(j, x[j])"},
           {{rate + "sum(i, theta[i])"}, "that is the node itself"},
           {{rate + "sum(j, theta)"}, "does not use j"},
           {{rate + "sum(j, sum(k, theta[j]*theta[k]))"}, "the index j within a sum over k"},
           {{rate + "sum(j, theta[i + j])"}, "both indices"},
           {{rate + "sum(j, mean(theta[j]))"}, "within mean"},
           {{rate + "sum(j, uniform()*theta[j])"}, "a random number within a sum"},
           {{rate + "normal()"}, "write quenched(normal())"},
           {{rate + "mean(normal())"}, "write quenched(normal())"},
           {{rate + "quenched(theta)"}, "changes along the orbit"},
           {{rate + "theta[-1]"}, "nodes run from 0 to 199"},
           {{rate + "theta[i/2]"}, "the index 0.5 at node 1"},
           {{rate + "theta[i + K]"}, "not known beforehand"},
           {{rate + "theta[i][j]"}, "as in A[i,j]"},
           {{rate + "delay(theta, 1)"}, "have delays"},
           {{matrix, rate + "sum(j, A[i,j])"}, "it is a matrix of 2 x 2, but there are 200 nodes"},
           {{matrix, rate + "w"}, "it is a vector of 3 values, but there are 200 nodes"},
           {{matrix, "system.nodes=3", "system.state.i=0", "system.equations.i=w[i]",
             "system.define.omega=1"},
            "write node"},
           {{rate + "sum(j, theta[j] > theta)", "analysis={lyapunov: {}}"}, "may jump"},
           {{"system.wiener=[w]"}, "a network cannot have system.wiener; only type: ode can"},
           {{"system.nodes=K"}, "cannot be scanned"},
           {{"system.nodes=1e7"}, "1,000,000"},
           {{"orbit.method=tsit5"}, "a network takes fixed steps of rk4"},
           {{"orbit.steps=10"}, "a network with orbit.steps is a map"},
           {{"analysis={last_states: {nodes: 201}}"}, "200"}}) {
    try {
      load_config(source_path("configs/kuramoto.yaml"), changes);
      ADD_FAILURE() << "accepted: " << join(changes);
    } catch (const InputError& error) {
      EXPECT_TRUE(contains(error.what(), message));
    }
  }
}

}  // namespace
}  // namespace dynscan::test
