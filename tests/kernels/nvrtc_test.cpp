// The examples compile for GPUs that this machine need not have, with the oldest NVRTC and the toolkit's.
#include <set>

#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

namespace fs = std::filesystem;

class GpuKernels : public ProgramTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (dynscan({{"devices"}}).out.find("built without CUDA") != std::string::npos)
      GTEST_SKIP() << "built without CUDA";
  }

  Outcome compile(const Path& config, const std::string& target, const Names& settings,
                  const Names& environment = {}) {
    Names arguments{"check", config.string(), "--arch", target};
    for (const std::string& setting : settings) arguments = arguments + Names{"--set", setting};
    return dynscan({arguments, 1, environment});
  }
};

TEST_P(GpuKernels, OfAnAntSystemCompile) {
  const Outcome outcome = compile(source_path("configs/ant/two_slopes.ant"), "sm_90",
                                  {"system.source=two_slopes.cpp", "precision=" + GetParam()});
  EXPECT_EQ(outcome.code, 0) << outcome.err;
}

TEST_P(GpuKernels, OfEveryExampleCompileWithTheOldestNvrtcForTheOldestGpu) {
  // scripts/test.sh puts NVIDIA's wheel there.
  const Path wheel = program_path().parent_path() / "oldest-nvrtc";
  if (!fs::exists(wheel)) GTEST_SKIP() << "there is no " << wheel;
  std::set<Path> examples;
  for (const auto& entry : fs::recursive_directory_iterator(source_path("configs"))) {
    if (index_of({".yaml", ".cfg"}, entry.path().extension().string())) examples.insert(entry.path());
  }
  EXPECT_GE(examples.size(), 50U);
  // The examples take turns with the precisions.
  bool is_own = GetParam() == "single";
  for (const Path& example : examples) {
    if (!std::exchange(is_own, !is_own)) continue;
    // Only NVRTC 12 knows sm_70, and finite elements know only double precision.
    const bool has_elements = read_file(example).find("elements: p") != std::string::npos;
    const Outcome outcome = compile(example, "sm_70", {"precision=" + (has_elements ? "double" : GetParam())},
                                    {"DYNSCAN_NVRTC_PATH=" + wheel.string()});
    EXPECT_EQ(outcome.code, 0) << example << outcome.err;
  }
}

TEST_P(GpuKernels, OfEachKindCompileForOldAndNewGpus) {
  const std::string target = GetParam() == "single" ? "sm_120" : "sm_75";
  for (const auto& [name, settings] :
       std::vector<std::pair<std::string, Names>>{{"basins.yaml", {}},
                                                  {"henon_atlas.yaml", {}},
                                                  {"pws_bandcount.yaml", {}},
                                                  {"antgpu/rossler.cfg", {}},
                                                  {"izhikevich.yaml", {}},
                                                  {"van_der_pol.yaml", {}},
                                                  {"double_gyre.yaml", {}},
                                                  {"duffing.yaml", {"orbit.method=taylor"}},
                                                  {"hindmarsh_rose.yaml", {"orbit.settle=true"}},
                                                  {"life.yaml", {}},
                                                  {"logistic_lattice.yaml", {}},
                                                  {"gray_scott.yaml", {}},
                                                  {"pde/pd8.yaml", {}}}) {
    const Outcome outcome =
        compile(source_path("configs/" + name), target, settings + Names{"precision=" + GetParam()});
    if (outcome.err.find("CUDA 12.") != std::string::npos &&
        outcome.err.find("cannot compile for") != std::string::npos)
      GTEST_SKIP() << "this toolkit is older than " << target;
    EXPECT_EQ(outcome.code, 0) << name << outcome.err;
  }
}

INSTANTIATE_TEST_SUITE_P(, GpuKernels, testing::Values("single", "double"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace dynscan::test
