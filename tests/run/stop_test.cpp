#include "cli/stop.hpp"

#include <csignal>

#include "backend/cuda/cuda.hpp"
#include "base/clock.hpp"
#include "run/long_scan.hpp"

namespace dynscan::test {
namespace {

// The first orbit's step number, from the layout at Batch::pack().
double saved_step(const Path& output) {
  const Bytes bytes = RestartFolder(output).read(read_output(output).record.entries().at(0)).value();
  Unpacker in(bytes);
  in.get<std::array<u64, 5>>();
  in.get_bytes();
  return in.get_list<double>().at(2);
}

DYNSCAN_ON_BOTH_BACKENDS(Stops);

TEST_P(Stops, InTheMiddleOfAnOrbitKeepItsProgress) {
  write("scan.yaml", endless_scan);
  const Names options{"--threads", "1", "--checkpoint-every", "200ms", "--set", "scan.k=[1]"};
  double reached = 0;
  for (const auto& [signal, ranks] :
       std::vector<std::pair<int, int>>{{SIGUSR1, 2}, {SIGTERM, 1}, {SIGINT, 1}}) {
    const std::vector<Path> before = restart_files(path("scan.h5"));
    const auto process = start({run() + options, ranks});
    ASSERT_TRUE(eventually([&] { return restart_files(path("scan.h5")).size() > before.size(); }))
        << process->errors_so_far();
    const double signalled = now();
    // Hydra exits with 0 once it has passed on a signal.
    ranks > 1 && launcher_is_hydra() ? static_cast<void>(kill(process->ranks().at(1), signal))
                                     : process->signal(signal);
    const Outcome outcome = process->wait();
    EXPECT_LT(now() - signalled, 10);
    EXPECT_EQ(outcome.code, 75) << outcome.err;
    EXPECT_EQ(occurrences(outcome.err, "dynscan resume scan.h5"), 1U) << outcome.err;
    ASSERT_EQ(restart_files(path("scan.h5")).size(), 1U);
    EXPECT_GT(saved_step(path("scan.h5")), reached);
    reached = saved_step(path("scan.h5"));
  }
  EXPECT_EQ(info("scan.h5", "/state"), "unfinished");
  EXPECT_EQ(info("scan.h5", "/provenance/0/runs"), "3");
  EXPECT_EQ(Data(path("scan.h5"))["status"], Values{0});
}

TEST_P(Stops, AtTheTimeLimitAddUpToTheWholeScan) {
  const Data unbroken = scan(long_scan);
  Outcome outcome = dynscan({run() + Names{"--time-limit", "1ms"}});
  EXPECT_EQ(outcome.code, 75);
  EXPECT_TRUE(contains(outcome.err, "stopped by the time limit"));
  std::filesystem::remove(path("scan.yaml"));
  // Starting up counts towards the limit, and takes different times on different machines.
  for (int round = 0; outcome.code == 75; ++round) {
    ASSERT_LT(round, 60);
    outcome = dynscan(
        {{"resume", "scan.h5", "--time-limit", std::to_string(0.3 + 0.1 * round), "--checkpoint-every", "1s"},
         1 + round % 2});
  }
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_EQ(Data(path("scan.h5")).differing(unbroken), Names{});
}

TEST_F(ProgramTest, ABundleThatOneWorkerSavedWholeIsDealtOutToMany) {
  const Names one_pass{"--set", "analysis.bandcount=null"};
  const Data unbroken = scan(long_scan, one_pass);
  const auto process = start(
      {run() + one_pass + Names{"--threads", "1", "--batch-points", "418", "--checkpoint-every", "20ms"}});
  ASSERT_TRUE(eventually([&] { return !restart_files(path("scan.h5")).empty(); }));
  process->signal(SIGUSR1);
  ASSERT_EQ(process->wait().code, 75);
  ASSERT_EQ(dynscan({{"resume", "scan.h5", "--threads", "4", "--report", "report.json"}, 2}).code, 0);
  EXPECT_GE(std::stoi(json_field("report.json", "/reductions")), 3);
  EXPECT_EQ(Data(path("scan.h5")).differing(unbroken), Names{});
}

TEST_F(ProgramTest, ASignalDoesNotWaitForASlowCompiler) {
  write("scan.yaml", endless_scan);
  write("slow", "#!/bin/sh\ntouch compiling\nexec sleep 100\n");
  std::filesystem::permissions(path("slow"), std::filesystem::perms::owner_all);
  const auto process =
      start({run(), 1, {"DYNSCAN_CXX=./slow", "DYNSCAN_CACHE=empty", "TMPDIR=" + path("").string()}});
  ASSERT_TRUE(eventually([&] { return exists("compiling"); }));
  process->signal(SIGTERM);
  const Outcome outcome = process->wait();
  EXPECT_EQ(outcome.code, 75);
  EXPECT_TRUE(contains(outcome.err, "stopped by SIGTERM before computing began"));
}

TEST_F(GpuTest, AChangeOfBackEndIsRecordedAndWarnedOf) {
  const Data unbroken = scan(long_scan);
  const auto process = start({run() + Names{"--batch-points", "20", "--checkpoint-every", "20ms"}});
  ASSERT_TRUE(eventually([&] { return !restart_files(path("scan.h5")).empty(); }));
  process->signal(SIGUSR1);
  ASSERT_EQ(process->wait().code, 75);
  EXPECT_TRUE(contains(dynscan({{"resume", "scan.h5", "--backend", "cpu"}}).err, "ran on the cuda back end"));
  EXPECT_EQ(info("scan.h5", "/provenance/1/backend"), "cpu");
  EXPECT_EQ(
      Data(path("scan.h5")).differing(unbroken, {"status", "mean", "last_states", "density", "bandcount"}),
      Names{});
}

TEST_F(ProgramTest, ATerabyteScanStartsStopsAndResumes) {
  write("scan.yaml", logistic + R"(
scan: {r: {from: 3, to: 4, points: 1e4}, x: {from: 0.1, to: 0.9, points: 1e8}}
orbit: {steps: 3000}
analysis: {period: {refine: false}})");
  u64 done = 0;
  for (int round = 0; round < 2; ++round) {
    const auto process = start({run() + Names{"--checkpoint-every", "100ms"}});
    ASSERT_TRUE(eventually([&] {
      return exists("scan.h5") && std::stoull(info("scan.h5", "/points_done")) > done;
    })) << process->errors_so_far();
    process->signal(SIGTERM);
    const Outcome outcome = process->wait();
    EXPECT_EQ(outcome.code, 75);
    if (std::filesystem::space(path("")).available < 4'000'000'000'000) {
      EXPECT_TRUE(contains(outcome.err, "warning: scan.h5 will not fit: it needs 5 TB more"));
    }
    done = std::stoull(info("scan.h5", "/points_done"));
  }
  EXPECT_EQ(info("scan.h5", "/points_total"), "1000000000000");
  EXPECT_GT(std::filesystem::file_size(path("scan.h5")), 5'000'000'000'000U);
}

TEST(SignalsDeathTest, StillAskForAStopAfterNvrtcHasRun) {
  if (find_gpus().problem.find("without CUDA") != std::string::npos) GTEST_SKIP() << "built without CUDA";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto compile_and_signal = [] {
    catch_stop_signals();
    {
      const Temporary cache = Temporary::folder();
      setenv("DYNSCAN_CACHE", cache.path().c_str(), 1);
      cuda_recipe({.own_text = "__global__ void nothing() {}"}, "sm_90").binary();
    }
    kill(getpid(), SIGUSR1);
    _exit(StopRequests(now(), {}, false).reason() == "SIGUSR1" ? 0 : 1);
  };
  EXPECT_EXIT(compile_and_signal(), testing::ExitedWithCode(0), "");
}

TEST_F(ProgramTest, AScanStopsBeforeItsSlurmJobEnds) {
  write("scan.yaml", endless_scan);
  write("squeue", "#!/bin/sh\necho 0:11\n");
  std::filesystem::permissions(path("squeue"), std::filesystem::perms::owner_all);
  const Outcome outcome =
      dynscan({run(), 1, {"SLURM_JOB_ID=7", "PATH=" + path(":").string() + *environment("PATH")}});
  EXPECT_EQ(outcome.code, 75);
  EXPECT_TRUE(contains(outcome.err, "stopped by the end of the Slurm job"));
}

TEST(Durations, AreReadAsPeopleAndSlurmWriteThem) {
  for (const auto& [text, value] : std::vector<std::pair<std::string, double>>{{"90", 90},
                                                                               {"60s", 60},
                                                                               {"500ms", 0.5},
                                                                               {"1.5h", 5400},
                                                                               {"5m", 300},
                                                                               {"2:30", 150},
                                                                               {"23:50:00", 85800},
                                                                               {"1-00:00:01", 86401},
                                                                               {"2-12", 216000}}) {
    EXPECT_EQ(parse_duration(text), value) << text;
  }
  for (const char* text : {"", "soon", "-5", "5x", "1:2:3:4", "1:", "inf", "UNLIMITED"})
    EXPECT_FALSE(parse_duration(text)) << text;
}

}  // namespace
}  // namespace dynscan::test
