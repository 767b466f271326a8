// No command loses a user's file, leaves half of its own, or leaves anything running.
#include <csignal>

#include "base/process.hpp"
#include "run/long_scan.hpp"
#include "store/output.hpp"

namespace dynscan::test {
namespace {

namespace fs = std::filesystem;

const std::string three_periods =
    logistic + "scan: {r: [2.8, 3.2, 4.5]}\norbit: {steps: 1000}\nanalysis: {period: {}}\n";

Names limited_by(const std::string& limit) {
  return {"sh", "-c", "ulimit " + limit + R"(; exec "$@")", "sh"};
}

class Files : public ProgramTest {
 protected:
  void SetUp() override { write("scan.yaml", three_periods); }
  std::string text(const std::string& name) const { return read_file(path(name)); }

  void expect_refusal(const Command& command, const std::string& message, int code = 2) const {
    const Outcome outcome = dynscan(command);
    EXPECT_EQ(outcome.code, code) << outcome.err;
    EXPECT_TRUE(contains(outcome.err, message));
  }
};

TEST_F(Files, ATextFileWithOtherContentIsKeptAndOneWithTheSameIsLeftAlone) {
  const Names named{"--set", "gnuplot.period=p.dat"};
  write("p.dat.creating", "mine");
  ASSERT_EQ(dynscan({run() + named}).code, 0);
  const std::string first = text("p.dat");
  EXPECT_EQ(occurrences(dynscan({run("copy.h5") + named + Names{"--threads", "1"}}).err, "kept"), 0U);
  write("p.dat", first + "# a note\n");
  ASSERT_EQ(dynscan({run() + named}).code, 0);
  EXPECT_EQ(text("p.dat"), first + "# a note\n");

  EXPECT_TRUE(
      contains(dynscan({run("other.h5") + named + Names{"--set", "scan.r=[3.2, 3.2, 3.2]", "--quiet"}}).err,
               "p.dat held something else, which is kept as p.dat.old"));
  EXPECT_EQ(text("p.dat.old"), first + "# a note\n");
  EXPECT_TRUE(contains(dynscan({{"resume", "scan.h5"}}).err, "kept as p.dat.old2"));
  EXPECT_EQ(text("p.dat"), first);
  EXPECT_EQ(text("p.dat.creating"), "mine");
}

TEST_F(Files, TextFilesMayNotBeDotFilesFoldersOrOutputs) {
  write(".profile", "mine");
  fs::create_directory(path("folder"));
  fs::create_directory_symlink("folder", path("link"));
  fs::copy_file(source_path("tests/fixtures/format1/map.h5"), path("data.bin"));
  for (const auto& [name, cause] :
       std::map<std::string, std::string>{{".profile", "begins with a dot"},
                                          {"folder", "is a folder"},
                                          {"link", "is a folder"},
                                          {"data.bin", "is an HDF5 file"},
                                          {"data.bin.lock", "that dynscan needs"}}) {
    const std::string change = "gnuplot.period=" + name;
    expect_refusal({run() + Names{"--set", change}}, cause);
    create_output(path("theirs.h5"), load_config(path("scan.yaml"), {change}).scan, {.backend = "cpu"});
    expect_refusal({{"resume", "theirs.h5"}}, cause);
    EXPECT_EQ(info("theirs.h5", "/text_files/0"), name);
    EXPECT_FALSE(exists(name + ".old"));
  }
  EXPECT_EQ(text(".profile"), "mine");
  EXPECT_EQ(dynscan({run("theirs.h5")}).code, 0);

  // A config's own hidden file is written, and written again.
  const Names hidden = run() + Names{"--overwrite", "--set", "gnuplot.period=.periods"};
  EXPECT_EQ(dynscan({hidden}).code, 0);
  EXPECT_EQ(dynscan({hidden}).code, 0);
  EXPECT_TRUE(exists(".periods"));
  expect_refusal({{"resume", "scan.h5"}}, "begins with a dot");
}

TEST_F(Files, InfoShowsWhatResumeWouldRunAndWrite) {
  write("m.c", "#program\nnstate0 = state0/2;  // \x1b[2K\n");
  write("scan.yaml",
        "system: {type: map, state: {x: 1}, source: m.c}\norbit: {steps: 99}\nanalysis: {period: "
        "{}}\ngnuplot: {period: p.dat}");
  create_output(path("theirs.h5"), load_config(path("scan.yaml"), {}).scan, {.backend = "cpu"});
  const std::string shown = dynscan({{"info", "theirs.h5"}}).out;
  EXPECT_TRUE(contains(shown, "writes    p.dat, a text file of period"));
  EXPECT_TRUE(contains(shown, "| nstate0 = state0/2;  // \\x1b[2K\n"));
  EXPECT_EQ(info("theirs.h5", "/source/text"), text("m.c"));
}

TEST_F(Files, AConfigsOutputReplacesNothingThatIsNotAnOutput) {
  for (const std::string name : {"notes", "poetry.lock", "draft.creating"}) write(name, "mine");
  const auto into = [](const std::string& name) {
    return Names{"run", "scan.yaml", "--backend", "cpu", "--overwrite", "--set", "output=" + name};
  };
  expect_refusal({into("notes")},
                 "a file that dynscan did not write; to replace it all the same, pass -o notes");
  expect_refusal({into("poetry")}, "needs the name poetry.lock");
  expect_refusal({into("draft")}, "needs the name draft.creating");
  for (const std::string name : {"notes", "poetry.lock", "draft.creating"}) EXPECT_EQ(text(name), "mine");
  EXPECT_EQ(dynscan({run("notes") + Names{"--overwrite"}}).code, 0);
  EXPECT_TRUE(contains(dynscan({into("notes")}).err, "--overwrite replaces notes"));
}

TEST_F(Files, AWriteThatFailsLeavesTheOldFile) {
  ASSERT_EQ(dynscan({run()}).code, 0);
  const std::string model = source_path("configs/antgpu/pws_period.cfg").string();
  write("old", "mine");
  for (const Names& arguments : {run() + Names{"--report", "old"},
                                 Names{"check", "scan.yaml", "--backend", "cpu", "--save-kernel", "old"},
                                 Names{"export", "scan.h5", "period", "-o", "old"},
                                 Names{"convert", model, "-o", "old", "--overwrite"},
                                 Names{"pack", "scan.h5", "-o", "old", "--overwrite"}}) {
    // The limit would cut the message short too, but for the pipe.
    const Outcome outcome =
        dynscan({arguments, 1, {}, {"sh", "-c", R"((ulimit -f 0; exec "$@") 2>&1 | cat)", "sh"}});
    EXPECT_TRUE(contains(outcome.out, "File too large")) << arguments[0];
    EXPECT_EQ(text("old"), "mine") << arguments[0];
  }
  for (const auto& entry : fs::directory_iterator(path(""))) EXPECT_NE(entry.path().extension(), ".tmp");

  fs::create_symlink("old", path("link"));
  ASSERT_EQ(dynscan({run() + Names{"--report", "link"}}).code, 0);
  EXPECT_EQ(json_field("old", "/state"), "complete");
  EXPECT_TRUE(contains(dynscan({run() + Names{"--report", "/dev/stdout"}}).out, "points_done"));
}

TEST_F(Files, AnInputThatIsTooLargeIsRefusedInLittleMemory) {
  write("large", "");
  fs::resize_file(path("large"), 1'200'000'000);
  write("fitting", "");
  fs::resize_file(path("fitting"), 990'000'000);
  write("field.yaml",
        "system: {type: lattice, shape: [8], state: {c: 0}, equations: {c: c}}\norbit: {steps: 1}\nanalysis: "
        "{last_states: {}}");
  const std::string too_large = "large is larger than the limit of 1 GB: it has 1,200,000,000 bytes";
  for (const auto& [arguments, message] : std::vector<std::pair<Names, std::string>>{
           {{"scan.yaml", "--set", "scan={point: {file: large}}"}, too_large},
           {{"field.yaml", "--set", "system.state.c={file: large}"}, too_large},
           {{"field.yaml", "--set", "system.state.c={rle: 130000000o!}"},
            "more cells than the field has sites"},
           {{"scan.yaml", "--set", "scan={point: {file: fitting}}"}, "too large for the memory"},
           {{"large"}, "larger than the limit of 16 MB"},
           {{"/dev/zero"}, "larger than the limit of 16 MB"}}) {
    expect_refusal({Names{"run", "--backend", "cpu"} + arguments, 1, {}, limited_by("-v 900000")}, message);
  }
}

TEST_F(Files, ARunningOutputIsRefusedUnderEveryName) {
  write("endless.yaml", endless_scan);
  auto first = start({{"run", "endless.yaml", "-o", "scan.h5", "--backend", "cpu", "--threads", "1"}});
  ASSERT_TRUE(eventually([&] { return first->errors_so_far().find("back end") != std::string::npos; }));
  fs::create_directory(path("elsewhere"));
  fs::create_hard_link(path("scan.h5"), path("elsewhere/hard.h5"));
  fs::create_symlink("elsewhere/hard.h5", path("soft.h5"));
  for (const Names& arguments : {Names{"resume", "elsewhere/hard.h5"}, run("soft.h5") + Names{"--overwrite"},
                                 run("new.h5") + Names{"--report", "scan.h5"}}) {
    expect_refusal({arguments + Names{"--time-limit", "1s"}}, "another job is writing");
  }
  EXPECT_FALSE(exists("elsewhere/hard.h5.lock"));
  first.reset();
  EXPECT_EQ(dynscan({{"resume", "elsewhere/hard.h5", "--time-limit", "1ms"}}).code, 75);
}

TEST_F(Files, HintsCanBePasted) {
  const Names search_path{"PATH=" + program_path().parent_path().string() + ":" + *environment("PATH")};
  // Runs the command that ends the message.
  const auto paste = [&](const std::string& message) {
    return dynscan({{}, 1, search_path, {"sh", "-c", message.substr(message.rfind(": dynscan ") + 2)}});
  };
  for (const std::string name : {"my scan $(touch x) 'é'.h5", "-z.h5"}) {
    const Outcome stopped =
        dynscan({{"run", "scan.yaml", "--backend", "cpu", "--output=" + name, "--time-limit", "1ms"}});
    ASSERT_EQ(stopped.code, 75);
    const std::string hint = stopped.err.substr(stopped.err.rfind(": dynscan "));
    EXPECT_TRUE(contains(dynscan({{"pack", "-o", "small.h5", "--", name}}).err, hint));
    EXPECT_TRUE(contains(dynscan({{"run", "--", name}}).err, hint));
    EXPECT_TRUE(contains(paste(hint).err, "is complete: 3 points"));
  }
  write("-a b.ode", "x'=-x\ninit x=1\ndone\n");
  EXPECT_EQ(paste(dynscan({{"run", "--", "-a b.ode"}}).err).code, 0);
  EXPECT_TRUE(exists("-a b.yaml"));
  EXPECT_FALSE(exists("x"));
}

TEST_F(Files, NoSignalLeavesACompilerRunningOrItsFilesBehind) {
  // The lock is free again only once the script and the program that it starts have both ended.
  write("slow",
        "#!/bin/sh\ntouch \"$TMPDIR/cc.o\"\nflock lock sh -c 'touch "
        "compiling; sleep 100'\n");
  fs::permissions(path("slow"), fs::perms::owner_all);
  fs::create_directory(path("tmp"));
  for (const auto& [command, signal] :
       std::vector<std::pair<std::string, int>>{{"run", SIGKILL}, {"run", SIGHUP}, {"check", SIGTERM}}) {
    fs::remove(path("compiling"));
    const auto process =
        start({{command, "scan.yaml", "--backend", "cpu"},
               1,
               {"DYNSCAN_CXX=./slow", "DYNSCAN_CACHE=empty", "TMPDIR=" + path("tmp").string()}});
    ASSERT_TRUE(eventually([&] { return exists("compiling"); }));
    if (signal == SIGKILL) {
      EXPECT_TRUE(eventually([&] { return process->errors_so_far().starts_with("compiling the kernel"); }));
    }
    process->signal(signal);
    EXPECT_EQ(process->wait().code, 128 + signal);
    EXPECT_TRUE(run_program({"flock", "--wait", "30", path("lock").string(), "true"}).succeeded);
    EXPECT_TRUE(eventually([&] { return fs::is_empty(path("tmp")); }));
  }
}

}  // namespace
}  // namespace dynscan::test
