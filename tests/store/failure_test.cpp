// Full disks, second jobs and damaged checkpoints.
#include <fcntl.h>
#include <sys/resource.h>

#include <csignal>

#include "base/process.hpp"
#include "run/long_scan.hpp"
#include "store/checkpoint.hpp"
#include "store/output.hpp"

namespace dynscan::test {
namespace {

namespace fs = std::filesystem;

const std::string bulky_scan =
    logistic +
    "scan: {r: {from: 3, to: 4, points: 20000}}\norbit: {steps: 100}\nanalysis: {last_states: {count: 100}}";

void flip_byte(const Path& path, u64 offset) {
  const File file(path, O_RDWR);
  file.write_at(offset, std::string(1, static_cast<char>(~file.read_at(offset, 1)[0])));
}

class Failure : public ProgramTest {
 protected:
  // Leaves scan.h5 with orbits in flight and a partial grid. Returns the unbroken run's results.
  Data interrupt() {
    Data unbroken = scan(long_scan);
    const auto process = start({run() + Names{"--batch-points", "64", "--checkpoint-every", "20ms"}});
    EXPECT_TRUE(eventually([&] {
      if (!exists("scan.h5")) return false;
      const Record record = read_output(path("scan.h5")).record;
      return !record.shared.empty() && record.shared[0].grid && record.shared[0].pass == Pass::main &&
             record.entries().size() > 1;
    }));
    process->signal(SIGUSR1);
    EXPECT_EQ(process->wait().code, 75);
    return unbroken;
  }

  void damage_entries(const Record& record) const {
    const RestartFolder folder(path("scan.h5"));
    for (const RestartEntry& entry : record.entries())
      flip_byte(folder.path_of(entry.id), entry.offset + entry.bytes / 2);
  }

  void expect_resumes_to(const Data& unbroken, const std::string& message) const {
    const Outcome outcome = dynscan({{"resume", "scan.h5"}});
    EXPECT_EQ(outcome.code, 0) << outcome.err;
    EXPECT_TRUE(contains(outcome.err, message));
    EXPECT_EQ(Data(path("scan.h5")).differing(unbroken), Names{});
  }
};

TEST_F(Failure, AFullDiskEndsEveryRankAndLeavesAResumableFile) {
  const Data unbroken = scan(bulky_scan);
  fs::create_directory(path("small"));
  if (!run_program({"unshare", "-rm", "mount", "-t", "tmpfs", "none", path("small").string()}).succeeded) {
    GTEST_SKIP() << "cannot mount a small file system in a private namespace";
  }
  // The mount exists only for this script, which copies the output out of it.
  const std::string script = "mount -t tmpfs -o size=4m none small && { " + join(launcher_words(2), " ") +
                             R"( "$@"; code=$?; cp -r small/* .; exit $code; })";
  const Outcome outcome =
      dynscan({run("small/scan.h5") + Names{"--batch-points", "500", "--checkpoint-every", "1ms"},
               1,
               launcher_environment(),
               {"unshare", "-rm", "sh", "-c", script, "sh"}});
  EXPECT_EQ(outcome.code, 1);
  EXPECT_TRUE(contains(outcome.err, "warning: small/scan.h5 will not fit"));
  EXPECT_EQ(occurrences(outcome.err, "scan.h5: No space left on device\nOnce that is put right"), 1U)
      << outcome.err;
  expect_resumes_to(unbroken, "resuming with");
}

TEST_F(Failure, AWriteErrorOnOneRankEndsAll) {
  const Data unbroken = scan(long_scan);
  const auto process = start({run() + Names{"--batch-points", "32", "--threads", "1"}, 2});
  ASSERT_TRUE(eventually([&] { return exists("scan.h5"); }));
  // From here on, one rank may not write past the first 4 kB of any file.
  const rlimit limit{4096, 4096};
  ASSERT_EQ(prlimit(process->ranks().at(1), RLIMIT_FSIZE, &limit, nullptr), 0);
  const Outcome outcome = process->wait();
  EXPECT_EQ(outcome.code, 1);
  EXPECT_EQ(occurrences(outcome.err, "error: rank 1: cannot write"), 1U) << outcome.err;
  EXPECT_TRUE(contains(outcome.err, "File too large"));
  expect_resumes_to(unbroken, "resuming with");
}

TEST_F(Failure, AnOutputThatCannotBeMadeIsNamedOnceAndLeavesNothing) {
  write("scan.yaml", bulky_scan);
  const Outcome nowhere = dynscan({run("missing/scan.h5"), 2});
  EXPECT_EQ(nowhere.code, 1);
  EXPECT_EQ(occurrences(nowhere.err, "cannot write missing/scan.h5: No such file or directory"), 1U)
      << nowhere.err;

  const Outcome too_large = dynscan({run(), 1, {}, {"sh", "-c", R"(ulimit -f 8192; exec "$@")", "sh"}});
  EXPECT_EQ(too_large.code, 1);
  EXPECT_TRUE(contains(too_large.err, "cannot create scan.h5 (16 MB): File too large"));
  EXPECT_FALSE(exists("scan.h5") || exists("scan.h5.creating") || exists("scan.h5.lock"));
}

TEST_F(Failure, ASecondJobIsRefusedWhileTheFirstLives) {
  write("scan.yaml", endless_scan);
  auto first = start({run() + Names{"--threads", "1"}});
  ASSERT_TRUE(eventually([&] { return exists("scan.h5"); }));
  for (const Names& arguments : {Names{"resume", "scan.h5"}, run() + Names{"--overwrite"}}) {
    const Outcome second = dynscan({arguments});
    EXPECT_EQ(second.code, 2);
    EXPECT_TRUE(contains(second.err, "another job (host "));
  }
  EXPECT_EQ(info("scan.h5", "/state"), "unfinished");
  EXPECT_EQ(Data(path("scan.h5"))["bundle_status"], (Values{0, 0}));
  first.reset();
  ASSERT_TRUE(exists("scan.h5.lock"));
  EXPECT_EQ(dynscan({run() + Names{"--time-limit", "1ms"}}).code, 75);
}

TEST_F(Failure, AnotherHostsClaimCountsWhileItsHeartBeats) {
  write("scan.yaml", bulky_scan);
  write("scan.h5.lock", "host elsewhere, process 1\nbeat 1");
  const auto refused = start({run()});
  ASSERT_TRUE(eventually([&] { return refused->errors_so_far().find("sign of life") != std::string::npos; }));
  write("scan.h5.lock", "host elsewhere, process 1\nbeat 2");
  EXPECT_TRUE(contains(refused->wait().err, "another job (host elsewhere, process 1) is writing scan.h5"));
  EXPECT_EQ(dynscan({run()}).code, 0);
}

TEST_F(Failure, LostRestartFilesCostOnlyTime) {
  const Data unbroken = interrupt();
  const std::vector<Path> files = restart_files(path("scan.h5"));
  ASSERT_FALSE(files.empty());
  fs::resize_file(files[0], 100);
  expect_resumes_to(unbroken, "is missing or damaged; that work starts anew");
}

TEST_F(Failure, ADamagedRestartFileIsNeverUsed) {
  const Data unbroken = interrupt();
  damage_entries(read_output(path("scan.h5")).record);
  expect_resumes_to(unbroken, "is missing or damaged; that work starts anew");
}

TEST_F(Failure, OrbitsThatAWorkerFindsDamagedStopTheRunAndStartAnew) {
  const Data unbroken = scan(long_scan);
  const auto first =
      start({run() + Names{"--threads", "6", "--batch-points", "209", "--checkpoint-every", "20ms"}});
  ASSERT_TRUE(eventually(
      [&] { return exists("scan.h5") && read_output(path("scan.h5")).record.entries().size() >= 4; }));
  first->signal(SIGUSR1);
  ASSERT_EQ(first->wait().code, 75);

  const Record saved = read_output(path("scan.h5")).record;

  // One worker takes them up in turn, after the start has found them whole.
  const auto second = start({{"resume", "scan.h5", "--threads", "1", "--batch-points", "1"}});
  ASSERT_TRUE(eventually([&] { return second->errors_so_far().find("back end") != std::string::npos; }));
  second->signal(SIGSTOP);
  damage_entries(saved);
  second->signal(SIGCONT);
  const Outcome outcome = second->wait();
  EXPECT_EQ(outcome.code, 75);
  EXPECT_TRUE(contains(outcome.err, ".state, whose orbits will start anew"));
  expect_resumes_to(unbroken, "that work starts anew");
}

TEST_F(Failure, AnOutputThatIsReplacedDuringTheRunIsNotCalledComplete) {
  const Data unbroken = scan(long_scan);
  const auto process = start({run() + Names{"--threads", "1"}});
  ASSERT_TRUE(eventually([&] { return process->errors_so_far().find("back end") != std::string::npos; }));
  fs::copy_file(path("scan.h5"), path("copy.h5"));
  fs::rename(path("copy.h5"), path("scan.h5"));
  const Outcome outcome = process->wait();
  EXPECT_EQ(outcome.code, 1);
  EXPECT_TRUE(contains(outcome.err, "scan.h5 was moved, removed or replaced while the scan ran"));
  expect_resumes_to(unbroken, "resuming with");
}

TEST_F(Failure, ARankThatHangsIsTakenForDeadAlsoDuringAReduction) {
  write("scan.yaml", long_scan);
  const auto process =
      start({run() + Names{"--batch-points", "32", "--threads", "1", "--checkpoint-every", "100ms"}, 2});
  ASSERT_TRUE(eventually([&] { return !restart_files(path("scan.h5")).empty(); }));
  kill(process->ranks().at(1), SIGSTOP);
  const Outcome outcome = process->wait();
  EXPECT_EQ(outcome.code, 1);
  EXPECT_TRUE(contains(outcome.err, "is taken for dead"));
  EXPECT_EQ(info("scan.h5", "/state"), "unfinished");
}

TEST_F(Failure, ADamagedRecordOrATruncatedFileIsDetected) {
  const Data unbroken = interrupt();
  const u64 record = read_output(path("scan.h5")).offsets.record;
  flip_byte(path("scan.h5"), record + 40);
  fs::copy_file(path("scan.h5"), path("both.h5"));
  fs::copy_file(path("scan.h5"), path("short.h5"));
  expect_resumes_to(unbroken, "one of the two checkpoint records in scan.h5 is damaged");

  flip_byte(path("both.h5"), record + slot_bytes + 40);
  fs::resize_file(path("short.h5"), fs::file_size(path("short.h5")) - 1);
  for (const auto& [name, cause] : std::map<std::string, std::string>{
           {"both.h5", "both copies of its checkpoint record are damaged"}, {"short.h5", "truncated file"}}) {
    const Outcome outcome = dynscan({run(name)});
    EXPECT_EQ(outcome.code, 2);
    EXPECT_TRUE(contains(outcome.err, cause));
  }
}

TEST_F(Failure, ARecordTooLongForItsSlotGoesToTheRestartFolder) {
  write("slots", Bytes(2 * slot_bytes, '\0'));
  const Layout layout{.points = 1'000'000'000'000};
  Record record{.history = {{}}};
  for (u64 i = 0; i < 5000; ++i) record.unfinished.push_back({{i * 100'000'000, i * 100'000'000 + 7}, {}});
  Checkpoint checkpoint(path("slots"), 0, layout);
  for (int i = 0; i < 3; ++i) checkpoint.commit(record);
  EXPECT_EQ(restart_files(path("slots")).size(), 2U);
  EXPECT_EQ(Checkpoint(path("slots"), 0, layout).load().points_done(layout), layout.points - 35'000);
}

}  // namespace
}  // namespace dynscan::test
