// Nothing about how a scan is run changes its results.
#include "support/configs.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

const std::string bundles = henon_bundles + "orbit: {steps: 3331, transient: 777}\n";

// Every analysis here can skip repeats, and in single precision even chaotic orbits repeat.
const std::string repeating = piecewise_linear + R"(
scan: {a: {from: 0.1, to: 1.7, points: 33}, u: {from: -0.9, to: 0.9, points: 37}}
orbit: {steps: 70001, transient: 20003}
analysis:
  statistics: [min, max]
  last_states: {count: 3}
  period: {max: 40, refine: false}
  density: {grid: {x: {from: -1.5, to: 1.5, bins: 11}}}
  bandcount: {grid: {x: {from: -2, to: 2, bins: 128}}, transient: 9000}
)";

DYNSCAN_ON_BOTH_BACKENDS(SameBits);

TEST_P(SameBits, ForAnyRanksThreadsAndBatches) {
  const Data first = scan(bundles, {"--threads", "1"});
  EXPECT_EQ(scan(bundles, {"--threads", "3", "--batch-points", "37"}).differing(first), Names{});
  EXPECT_EQ(scan(bundles, {"--batch-points", "209", "--checkpoint-every", "1ms"}).differing(first), Names{});
  EXPECT_EQ(scan(bundles, {"--batch-points", "1"}, 2).differing(first), Names{});
  EXPECT_EQ(scan(bundles, {}, 3).differing(first), Names{});
  EXPECT_EQ(scan(bundles, {"--threads", "2", "--batch-points", "50", "--report", "report.json"}, 3)
                .differing(first),
            Names{});
  EXPECT_EQ(json_field("report.json", "/reduced_with"), "MPI");
  EXPECT_EQ(json_field("report.json", "/points_computed"), "627");
}

TEST_P(SameBits, WithAndWithoutShortcuts) {
  for (const std::string precision : {"precision: single", "precision: double"}) {
    const Data plain = scan(repeating + precision, {"--no-shortcuts"});
    EXPECT_EQ(scan(repeating + precision).differing(plain), Names{});
    EXPECT_EQ(
        scan(repeating + precision, {"--batch-points", "3", "--checkpoint-every", "1ms"}).differing(plain),
        Names{});
  }
}

TEST_P(SameBits, WhereACycleLeavesTheBoundBetweenTests) {
  // The bound is tested every 512 steps, which meets this cycle's one large state only at step 51,200.
  const std::string config = R"yaml(
system: {type: map, state: {x: 7}, equations: {x: "mod(x + 1, 101)"}}
orbit: {steps: 100000, bound: 99.5}
analysis: {last_states: {}})yaml";
  EXPECT_EQ(scan(config, {"--no-shortcuts"})["status"], Values{2});
  EXPECT_EQ(scan(config)["status"], Values{2});
}

TEST_P(SameBits, WhicheverOtherAnalysesAreOnAndWhetherAParameterIsScanned) {
  const Data all = scan(bundles);
  const Data few =
      scan(bundles, {"--set", "analysis={statistics: [mean], lyapunov: {}}", "--set", "scan.b=[0.3]"});
  EXPECT_TRUE(agree(few["mean"], all["mean"]));
  EXPECT_TRUE(agree(few["lyapunov"], all["lyapunov"]));
}

TEST_F(ProgramTest, SameBitsOnEveryInstructionSet) {
  const std::string single = bundles + "precision: single";
  const Data best = scan(single);
  for (const std::string target : {"avx2", "baseline"}) {
    EXPECT_EQ(scan(single, {}, 1, {"DYNSCAN_CPU_TARGET=" + target}).differing(best), Names{}) << target;
  }
}

TEST_F(GpuTest, SameBitsAsTheCpu) {
  for (const std::string& config : {bundles, repeating}) {
    for (const std::string precision : {"precision: single", "precision: double"}) {
      Names differing = scan(config + precision).differing(scan(config + precision, {"--backend", "cpu"}));
      std::erase(differing, "lyapunov");  // It ends with a logarithm.
      EXPECT_EQ(differing, Names{});
    }
  }
}

TEST_F(GpuTest, SameBitsAsTheCpuOnLargeGrids) {
  const std::string config = henon + R"(
scan: {a: [1.07, 1.4], x: {from: 0, to: 0.1, points: 3001}}
orbit: {steps: 700, transient: 300}
analysis:
  density: {grid: {x: {from: -1.5, to: 1.5, bins: 301}, y: {from: -0.5, to: 0.5, bins: 299}}}
  bandcount: {grid: {x: {bins: 2001}, y: {bins: 1999}}})";
  EXPECT_EQ(scan(config).differing(scan(config, {"--backend", "cpu"})), Names{});
}

TEST_F(GpuTest, TwoDeviceWorkersInOneRank) {
  EXPECT_EQ(scan(bundles, {"--gpus", "0,0", "--batch-points", "50", "--report", "report.json"})
                .differing(scan(bundles)),
            Names{});
  EXPECT_EQ(json_field("report.json", "/workers"), "4");
}

// NCCL takes ranks that share a GPU only if each seems to be on a host of its own.
Names as_hosts_with(const std::string& interface) {
  return {"sh", "-c",
          "R=" + rank_variable() + "; NCCL_SOCKET_IFNAME=" + interface + R"( NCCL_HOSTID=host$R exec "$@")",
          "sh"};
}

TEST_F(GpuTest, RanksAgreeOnMpiWhereNcclFailsOnOneOfThem) {
  const Data alone = scan(bundles);
  const Outcome outcome = dynscan({run() + Names{"--batch-points", "13", "--report", "report.json"},
                                   3,
                                   {},
                                   as_hosts_with("$([ $R = 1 ] && echo =missing || echo lo)")});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_EQ(occurrences(outcome.err, "warning: NCCL failed (rank 1: "), 1U) << outcome.err;
  EXPECT_EQ(json_field("report.json", "/reduced_with"), "MPI");
  EXPECT_EQ(Data(path("scan.h5")).differing(alone), Names{});
}

TEST_F(GpuTest, SameBitsWithoutMemoryPools) {
  EXPECT_EQ(scan(bundles, {"--batch-points", "50"}, 1, {"DYNSCAN_GPU_POOLS=0"}).differing(scan(bundles)),
            Names{});
}

TEST_F(GpuTest, FourRanksReduceThroughNccl) {
  const Data alone = scan(bundles);
  const Outcome outcome =
      dynscan({run() + Names{"--batch-points", "13", "--report", "report.json"}, 4, {}, as_hosts_with("lo")});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_EQ(json_field("report.json", "/reduced_with"), "NCCL");
  for (const std::string rank : {"0", "1", "2", "3"})
    EXPECT_NE(json_field("report.json", "/ranks/" + rank + "/points_computed"), "0");
  EXPECT_EQ(Data(path("scan.h5")).differing(alone), Names{});
}

}  // namespace
}  // namespace dynscan::test
