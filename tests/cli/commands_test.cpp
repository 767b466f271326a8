#include <algorithm>

#include "base/process.hpp"
#include "support/configs.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

namespace fs = std::filesystem;

const std::string small =
    logistic + "scan: {r: [2.8, 3.2, 4.5]}\norbit: {steps: 1000}\nanalysis: {period: {}}\n";

using Commands = ProgramTest;

TEST_F(Commands, RunLeavesAFinishedOutputAloneAndRefusesAnotherScan) {
  write("scan.yaml", small);
  const Outcome first = dynscan({{"run", "scan.yaml", "--backend", "cpu", "--report", "report.json"}});
  ASSERT_EQ(first.code, 0) << first.err;
  EXPECT_TRUE(contains(first.err, "scan.h5 is complete: 3 points, 2 ok, 1 diverged"));
  EXPECT_EQ(first.out, "");
  EXPECT_EQ(json_field("report.json", "/ranks/0/points_computed"), "3");
  for (const std::string field : {"compile", "kernel", "write", "wall"}) {
    EXPECT_GT(std::stod(json_field("report.json", "/" + field + "_seconds")), 0) << field;
  }
  const Bytes before = read_file(path("scan.h5"));

  // The same scan in other words.
  const Outcome again = dynscan({run() + Names{"--set", "orbit={bound: 1e10, steps: 1e3}", "--set",
                                               "system.equations.x=(r * x)*(1.0-x)"},
                                 2});
  EXPECT_EQ(again.code, 0);
  EXPECT_EQ(again.err, "scan.h5 is complete already\n");

  const Outcome other = dynscan({run() + Names{"--set", "orbit.steps=2000"}});
  EXPECT_EQ(other.code, 2);
  EXPECT_TRUE(contains(
      other.err,
      "scan.h5 holds a different scan:\n  orbit.steps is 1000 in the output, but 2000 in the config"));
  EXPECT_EQ(read_file(path("scan.h5")), before);

  const Outcome replaced =
      dynscan({run() + Names{"--set", "scan.r=[3.2, 3.2, 3.2]", "--overwrite", "--quiet"}});
  EXPECT_EQ(replaced.err, "");
  EXPECT_EQ(Data(path("scan.h5"))["period"], (Values{2, 2, 2}));
}

TEST_F(Commands, RunNeverReplacesAFileThatIsNotItsOwn) {
  write("scan.yaml", small);
  write("notes.h5", "precious");
  for (const auto& [arguments, message] : std::vector<std::pair<Names, std::string>>{
           {run("notes.h5"), "notes.h5 is not a usable dynscan output: it is not an HDF5 file"},
           {run("scan.yaml") + Names{"--overwrite"}, "would destroy a file of this scan"},
           {run() + Names{"--report", "scan.h5"}, "would destroy a file of this scan"},
           {{"check", "scan.yaml", "--save-kernel", "scan.yaml"}, "would destroy a file of this scan"},
           {run(".") + Names{"--overwrite"}, "is not a plain file"},
           {{"resume", "absent.h5"}, "cannot open absent.h5: No such file"}}) {
    const Outcome outcome = dynscan({arguments});
    EXPECT_EQ(outcome.code, 2);
    EXPECT_TRUE(contains(outcome.err, message));
  }
  EXPECT_EQ(read_file(path("notes.h5")), "precious");
  EXPECT_EQ(read_file(path("scan.yaml")), small);
}

TEST_F(Commands, AnOutputKeepsItsTableAndMayHaveAnyName) {
  const std::string name = "a: $(touch x); 'b' é.h5";
  fs::create_directory(path("scratch"));
  fs::create_symlink("scratch/real.h5", path(name));
  write("scan.yaml", small);
  write("p.csv", "r\n2.8\n3.2\n4.5\n");
  const Names arguments = run(name) + Names{"--set", "scan={point: {file: p.csv}}"};
  ASSERT_EQ(dynscan({arguments + Names{"--time-limit", "1ms"}}).code, 75);
  write("p.csv", "r\n2.8\n3.2\n3.5\n");
  EXPECT_TRUE(contains(dynscan({arguments}).err, "scan.point: the table holds other points"));
  fs::remove(path("p.csv"));
  ASSERT_EQ(dynscan({{"resume", name}, 2}).code, 0);
  EXPECT_EQ(Data(path("scratch/real.h5"))["period"], (Values{1, 2, -1}));
  EXPECT_FALSE(exists("x"));
}

TEST_F(Commands, BadUsageIsExitTwoAndOneMessage) {
  for (const auto& [arguments, message] : std::vector<std::pair<Names, std::string>>{
           {{"rnu"}, "unknown command 'rnu'; did you mean 'run'?"},
           {{"run"}, "CONFIG is required"},
           {{"run", "a.yaml", "--threads", "0"}, "--threads is 0; it must be a whole number from 1"},
           {{"run", "a.yaml", "--time-limit", "soon"}, "--time-limit is 'soon'"},
           {{"run", "a.yaml", "--backend", "gpu"}, "--backend cannot be 'gpu'"},
           {{"run", "a.yaml"}, "cannot open a.yaml"}}) {
    const Outcome outcome = dynscan({arguments, 2});
    EXPECT_EQ(outcome.code, 2);
    EXPECT_EQ(occurrences(outcome.err, message), 1U) << outcome.err;
  }
}

TEST_F(Commands, WithoutAGpuAutoSaysSoAndCudaRefuses) {
  write("scan.yaml", small);
  const Outcome refused =
      dynscan({{"run", "scan.yaml", "--backend", "cuda"}, 1, {"CUDA_VISIBLE_DEVICES=-1"}});
  EXPECT_EQ(refused.code, 2);
  EXPECT_TRUE(contains(refused.err, "the cuda back end needs a GPU"));
  EXPECT_FALSE(exists("scan.h5"));
  const Outcome fallen_back = dynscan({{"run", "scan.yaml"}, 1, {"CUDA_VISIBLE_DEVICES=99"}});
  EXPECT_TRUE(contains(fallen_back.err, "warning: there are GPUs, but not every rank can use one"));
  EXPECT_TRUE(contains(fallen_back.err, "cpu back end"));
}

TEST_F(Commands, CheckInfoAndDevicesDescribe) {
  write("scan.yaml", small);
  const Outcome checked = dynscan({{"check", "scan.yaml", "--backend", "cpu"}});
  EXPECT_TRUE(contains(checked.out, "results   period (r: 3) int32"));
  EXPECT_TRUE(contains(checked.out, "estimate  0.0"));
  EXPECT_FALSE(exists("scan.h5"));
  ASSERT_EQ(dynscan({run()}).code, 0);
  EXPECT_TRUE(contains(dynscan({{"info", "scan.h5"}}).out, "state     complete, 3 of 3 points done"));
  EXPECT_EQ(info("scan.h5", "/results/period/shape"), "[3]");
  EXPECT_EQ(info("scan.h5", "/provenance/0/backend"), "cpu");
  EXPECT_TRUE(contains(dynscan({{"devices"}}).out, "cpu       "));
}

TEST_F(Commands, NoNameOfTheUsersReachesTheKernel) {
  write("scan.yaml", R"(
system: {type: map, state: {zebra: 0.5}, parameters: {yak: 1}, define: {okapi(gnu): gnu/2}, equations: {zebra: yak*okapi(zebra)}}
scan: {yak: [1]}
orbit: {steps: 10}
analysis: {symbols: {partition: {'"': zebra < 1, '\': otherwise}}})");
  ASSERT_EQ(dynscan({{"check", "scan.yaml", "--backend", "cpu", "--save-kernel", "kernel.cpp"}}).code, 0);
  for (const std::string name : {"zebra", "yak", "okapi", "gnu"})
    EXPECT_EQ(occurrences(read_file(path("kernel.cpp")), name), 0U);
}

TEST_F(Commands, ManyJobsShareOneCacheAndSurviveItsDamage) {
  write("scan.yaml", small);
  const Names cache{"DYNSCAN_CACHE=" + path("cache").string()};
  std::vector<std::unique_ptr<Process>> jobs;
  for (const std::string output : {"a.h5", "b.h5", "c.h5"}) jobs.push_back(start({run(output), 1, cache}));
  for (const auto& job : jobs) EXPECT_EQ(job->wait().code, 0);
  const std::vector<fs::directory_entry> entries(fs::directory_iterator(path("cache")), {});
  ASSERT_EQ(entries.size(), 1U);
  const auto size = entries[0].file_size();
  fs::resize_file(entries[0], size / 2);
  EXPECT_EQ(scan(small, {}, 1, cache)["period"], (Values{1, 2, -1}));
  EXPECT_EQ(fs::file_size(entries[0]), size);
  const Outcome uncached = dynscan({run(), 1, {"DYNSCAN_CACHE=" + path("scan.yaml").string()}});
  EXPECT_EQ(uncached.code, 0);
  EXPECT_TRUE(contains(uncached.err, "warning: the kernel was not cached"));
}

TEST_F(Commands, AWarmCacheNeedsNoCompilerAndKeepsToItsLimit) {
  const auto scan_with = [&](const std::string& rule, const Names& variables) {
    return scan(small, {"--set", "system.equations.x=" + rule}, 1, Names{"DYNSCAN_CACHE=cache"} + variables);
  };
  const Names no_compiler{"DYNSCAN_CXX=/no/such/compiler"};
  scan_with("sin(x)", {});
  const auto entry_bytes = static_cast<double>(fs::directory_iterator(path("cache"))->file_size());
  const std::string foreign = "cache/" + std::string(32, 'a');
  write(foreign, "named like an entry, but the user's");
  scan_with("cos(x)", {});
  scan_with("sin(x)", no_compiler);  // It is now the later to have been used.
  scan_with("tanh(x)", {"DYNSCAN_CACHE_MB=" + std::to_string(2.5 * entry_bytes / 1e6)});
  EXPECT_NO_THROW(scan_with("sin(x)", no_compiler));
  EXPECT_NO_THROW(scan_with("tanh(x)", no_compiler));
  EXPECT_THROW(scan_with("cos(x)", no_compiler), std::runtime_error);
  EXPECT_TRUE(exists(foreign));
  EXPECT_TRUE(contains(dynscan({run(), 1, {"DYNSCAN_CACHE_MB=lots"}}).err, "DYNSCAN_CACHE_MB is 'lots'"));
}

TEST_F(Commands, ADashReadsTheConfigFromStandardInput) {
  const auto piped = [&](const Names& arguments) {
    return dynscan({.arguments = arguments, .wrapper = {"sh", "-c", R"(cat config | "$0" "$@")"}});
  };
  write("config", small);
  ASSERT_EQ(piped({"run", "-", "--set", "scan.r=[3.5]"}).code, 0);
  EXPECT_EQ(Data(path("scan.h5"))["period"], Values{4});
  write("config", small + "orbits: {}\n");
  const Outcome refused = piped({"check", "-"});
  EXPECT_EQ(refused.code, 2);
  EXPECT_TRUE(contains(refused.err, "standard input:5:1: "));
}

// NVRTC can leave a member undefined if the braces that make its struct leave it out.
TEST_F(Commands, KernelsInitialiseEveryMember) {
  // The host's compiler reads a GPU's kernel, and needs to be told of what only a GPU has.
  write("gpu.hpp", R"(namespace dyn {
    struct Hurry { bool was_right(); template <class T> T sin(T); };
    namespace apart { template <class T> T sin(T); } })");
  for (const std::string name :
       {"basins", "border_collision", "izhikevich", "life", "kuramoto_sivashinsky"}) {
    const Outcome saved = dynscan({{"check", source_path("configs/" + name + ".yaml").string(), "--arch",
                                    "sm_90", "--save-kernel", "kernel.cpp"}});
    if (saved.err.find("without CUDA") != std::string::npos) GTEST_SKIP() << "built without CUDA";
    const Finished compiled = run_program({"c++", "-std=c++20", "-march=native", "-fsyntax-only", "-include",
                                           path("gpu.hpp").string(), "-Werror=missing-field-initializers",
                                           path("kernel.cpp").string()});
    EXPECT_TRUE(compiled.succeeded) << name << compiled.output;
  }
}

}  // namespace
}  // namespace dynscan::test
