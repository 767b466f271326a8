// Commands that a launcher starts, where its tasks do not simply share one scan.
#include "support/configs.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

const std::string small = logistic + "scan: {r: [3.2, 3.5]}\norbit: {steps: 2000}\nanalysis: {period: {}}";

// Runs a shell script on each rank, with the program as $1 and the rank as $R.
Names on_each_rank(const std::string& script) {
  return {"sh", "-c", "R=" + rank_variable() + "; " + script, "sh"};
}

using Tasks = ProgramTest;

TEST_F(Tasks, EachDoTheirOwnCommands) {
  write("scan.yaml", small);
  write("model.ode", "x'=-x\ninit x=1\ndone\n");
  const Outcome outcome = dynscan({{}, 3, {}, on_each_rank(R"(set -e
    DYNSCAN_ALONE=1 "$1" run scan.yaml --backend cpu -o $R.h5 --set orbit.steps=200$R
    "$1" export $R.h5 period > $R.csv
    "$1" info $R.h5 --json > $R.json
    "$1" convert model.ode -o $R.yaml
    "$1" pack $R.h5 -o packed$R.h5)")});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  for (const std::string rank : {"0", "1", "2"}) {
    EXPECT_EQ(read_file(path(rank + ".csv")), dynscan({{"export", "0.h5", "period"}}).out);
    EXPECT_TRUE(contains(json_field(rank + ".json", "/config"), "200" + rank));
    EXPECT_TRUE(contains(read_file(path(rank + ".yaml")), "type: ode"));
    EXPECT_TRUE(contains(info("packed" + rank + ".h5", "/config"), "200" + rank));
  }
}

TEST_F(Tasks, ThatHaveSharedAScanCanGoOnToPackIt) {
  write("scan.yaml", small);
  const Outcome outcome = dynscan(
      {{}, 2, {}, on_each_rank(R"("$1" run scan.yaml --backend cpu && "$1" pack scan.h5 -o packed.h5)")});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_EQ(Data(path("packed.h5")).differing(Data(path("scan.h5"))), Names{});
}

TEST_F(Tasks, TellOfTheirOwnFailures) {
  scan(small);
  const Outcome outcome = dynscan({{}, 2, {}, on_each_rank(R"(exec "$1" info scan$((R + 1)).h5)")});
  EXPECT_EQ(outcome.code, 2);
  EXPECT_TRUE(contains(outcome.err, "scan2.h5"));
  const Outcome shared =
      dynscan({{}, 2, {}, on_each_rank(R"(exec "$1" run scan.yaml --backend cpu -o $R.h5)")});
  EXPECT_TRUE(contains(shared.err, "the ranks were given different outputs"));
}

TEST_F(Tasks, ThatAllHaveTheLaunchersCommandLineDoItOnce) {
  if (launcher_is_hydra()) GTEST_SKIP() << "Hydra does not tell its command line";
  scan(small);
  const Names arguments{"export", "scan1.h5", "period"};
  EXPECT_EQ(dynscan({arguments, 3}).out, dynscan({arguments}).out);
}

// A launcher of another MPI leaves each task alone, as srun without PMIx does with Open MPI 5.
TEST_F(Tasks, ThatMpiCannotConnectSaySo) {
  write("scan.yaml", logistic + "orbit: {steps: 1e15}\nanalysis: {lyapunov: {}}");
  const auto first = start({run()});
  ASSERT_TRUE(eventually([&] { return exists("scan.h5"); }));
  const Names foreign = launcher_is_hydra()
                            ? Names{"OMPI_COMM_WORLD_RANK=1", "OMPI_COMM_WORLD_SIZE=4"}
                            : Names{"PMI_RANK=1", "PMI_SIZE=4", "OMPI_MCA_ess_singleton_isolated=1"};
  const Outcome outcome = dynscan({run(), 1, foreign + launcher_environment()});
  EXPECT_EQ(outcome.code, 2);
  EXPECT_TRUE(contains(outcome.err, "the launcher started 4 tasks, but MPI cannot connect them"));
}

}  // namespace
}  // namespace dynscan::test
