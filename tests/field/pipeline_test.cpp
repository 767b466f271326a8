// A pipeline takes several sweeps in one pass over a large field, and must give the bits of single sweeps.
#include <fmt/core.h>

#include "config/config.hpp"
#include "field/columns.hpp"
#include "run/long_scan.hpp"

namespace dynscan::test {
namespace {

// Each config caps a rate at `top`, which is never reached. With a mean in it, it rules out a pipeline.
const std::string single_sweeps = "system.define.top=1e30 + mean(u)";

const std::string plate = R"yaml(
system:
  type: pde
  parameters: {a: 1}
  domain: {x: {to: 150, sites: 149}, y: {to: 1300, sites: 1301}}
  define: {top: 1e30}
  state: {u: uniform(), v: sin(x + y)}
  equations:
    u: min(top, laplace(u) + 0.1*u_xy - a*u*v + sin(x - y + t))
    v: v_yy/9 + u - v^3
orbit: {time: 0.107, dt: 0.02, sample: 0.04}
analysis: {last_states: {count: 2}}
)yaml";

const std::string sheet = R"yaml(
system:
  type: lattice
  shape: [87, 2503]
  parameters: {a: 1.9}
  define: {top: 1e30, f: 1 - a*u^2}
  state: {u: uniform(), v: 0}
  equations:
    u: min(top, 0.6*f + 0.04*moore(f) + 0.01*(v + uniform()))
    v: "0.5*v[2,-1] + 0.1*u[0,3] + 0.001*mod(i + 3*j + t, 7)"
orbit: {steps: 31, sample: 15}
analysis: {last_states: {count: 3}}
)yaml";

class PipelineTest : public BackendTest {
 protected:
  // On a GPU, that for the largest shared memory.
  std::int64_t depth(const Names& settings) {
    const auto constants = load_config(path("scan.yaml"), settings).scan.plan.stepper.constants;
    const auto found = std::ranges::find(constants, "tile_depth", &KernelSettings::Constant::name);
    return found->values.on(backend() == "cuda" ? Target::gpu : Target::cpu).back();
  }

  void expect_same_as_single_sweeps(const std::string& config, const Names& settings) {
    Names options{"--threads", "2"};
    for (const std::string& setting : settings) options = options + Names{"--set", setting};
    const Data piped = scan(config, options);
    EXPECT_NE(depth(settings), 0) << join(settings);
    EXPECT_EQ(depth(settings + Names{single_sweeps}), 0) << join(settings);
    EXPECT_EQ(piped["status"], Values(piped["status"].size(), 1)) << join(settings);
    EXPECT_EQ(piped.differing(scan(config, options + Names{"--set", single_sweeps})), Names{})
        << join(settings);
  }
};

DYNSCAN_FIXTURE_ON_BOTH_BACKENDS(Pipelines, PipelineTest);

const std::string held_ends = "system.boundary={fixed: {u: sin(9*t + x), v: y/1300}}";
const std::string short_rows = "system.domain.y={to: 45, sites: 43}";

TEST_P(Pipelines, GiveAPdeTheBitsOfSingleSweeps) {
  expect_same_as_single_sweeps(plate, {});
  expect_same_as_single_sweeps(plate, {held_ends});
  expect_same_as_single_sweeps(
      plate, {"system.boundary=[{low: {fixed: t}, high: {derivative: -u}}, reflect]", "precision=single"});
}

TEST_P(Pipelines, GiveALatticeTheBitsOfSingleSweeps) {
  expect_same_as_single_sweeps(sheet, {});
  expect_same_as_single_sweeps(sheet,
                               {"system.boundary=[reflect, {fixed: {u: 0.3, v: -1}}]", "precision=single"});
}

TEST_P(Pipelines, WorkInThreeDimensions) {
  const Names solid{"system.shape=[41, 75, 133]",
                    "system.equations.u=min(top, 0.6*f + 0.05*neumann(f) + 0.01*v)",
                    "system.equations.v=0.5*v[1,0,-1] + 0.1*u[0,1,0] + 0.001*mod(i + 3*j + 5*k, 7)"};
  expect_same_as_single_sweeps(sheet, solid);
  expect_same_as_single_sweeps(sheet, solid + Names{"system.boundary=[{fixed: 0.1}, reflect, {fixed: 0.1}]"});
}

// There are more vectors than one pass takes, and the last group is not full.
TEST_P(Pipelines, CarryTangentVectors) {
  expect_same_as_single_sweeps(
      plate, {held_ends, "system.domain={x: {to: 400, sites: 421}, y: {to: 400, sites: 401}}",
              "system.equations.u=min(top, laplace(u) - u*v)", "analysis.lyapunov={exponents: 11}"});
  expect_same_as_single_sweeps(sheet, {"system.shape=[270, 530]", "system.boundary={fixed: 0.3}",
                                       "system.equations.v=0.5*v[2,-1] + 0.1*u", "analysis.lyapunov={}"});
}

// On a GPU, each of these fields has a block.
TEST_P(Pipelines, RunManyFieldsSideBySide) {
  expect_same_as_single_sweeps(
      plate, {short_rows, "system.domain.x={to: 50, sites: 47}", "scan={a: {from: 1, to: 2, points: 257}}"});
}

TEST_P(Pipelines, ResumeAfterAKill) {
  const std::string time = backend() == "cuda" ? "orbit.time=800.01" : "orbit.time=80.01";
  const Names longer{"--set", short_rows, "--set", "system.equations.u=laplace(u) - u^3 + sin(x - y + t)",
                     "--set", time};
  const Data unbroken = scan(plate, longer);
  ASSERT_EQ(unbroken["status"], Values{1});
  std::filesystem::remove(path("scan.h5"));
  const auto process = start({run() + longer + Names{"--checkpoint-every", "10ms"}});
  ASSERT_TRUE(eventually([&] { return restart_files(path("scan.h5")).size() > 1 || !process->running(); }));
  process->kill_all();
  ASSERT_NE(process->wait().code, 0);
  const Outcome resumed = dynscan({run() + longer + Names{"--threads", "1"}});
  ASSERT_EQ(resumed.code, 0) << resumed.err;
  EXPECT_EQ(Data(path("scan.h5")).differing(unbroken), Names{});
}

}  // namespace
}  // namespace dynscan::test
