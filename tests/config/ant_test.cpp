// AnT's configs and system files, run by the real program.
#include <cmath>
#include <csignal>

#include "config/ant_files.hpp"

namespace dynscan::test {
namespace {

class AntScan : public BackendTest {
 protected:
  Outcome run_ant(const Names& changes = {}, const Names& options = {}, int ranks = 1) const {
    return dynscan({Names{"run", "scan.ant", "--system", "model.cpp", "--backend", backend()} +
                        setting_each(changes) + options,
                    ranks});
  }
  void run_well(const Names& changes = {}) const {
    const Outcome outcome = run_ant(changes, {"--overwrite"});
    ASSERT_EQ(outcome.code, 0) << outcome.err;
  }
  std::vector<Values> rows(const std::string& name) const { return rows_of(read_file(path(name))); }
  Values column(const std::string& name, std::size_t index) const {
    Values values;
    for (const Values& row : rows(name)) values.push_back(row.at(index));
    return values;
  }

  void take_example() const {
    write("model.cpp", read_file(source_path("configs/ant/two_slopes.cpp")));
    write("scan.ant", read_file(source_path("tests/data/ant/two_slopes.ant")));
  }

  // The state stays on its side of u, so it tells where the sweep has been.
  void take_latch() const {
    write("model.cpp", ant_system("RHS[0] = x[0] > p[0] ? 1 : -1;"));
    write("scan.ant", R"(
dynamical_system = {type = map, initial_state = (1), number_of_iterations = 10,
  reset_initial_states_from_orbit = true, parameter_space_dimension = 2, parameters = {
    parameter[0] = {name = "u", value = 0}, parameter[1] = {name = "row", value = 0}}},
scan = {mode = 2, item[0] = {object = "u", min = 0, max = 2, points = 2},
                  item[1] = {object = "row", min = 1, max = 3, points = 3}},
investigation_methods = {period_analysis = {is_active = true, max_period = 2, cyclic_asymptotic_set = true}})");
  }

  // x'' = -w^2 x - 2 d x', from x = 1 at rest.
  void take_oscillator(const std::string& more_methods) const {
    write("model.cpp",
          ant_system("RHS[0] = x[1]; RHS[1] = -sq(p[0]) * x[0] - 2 * p[1] * x[1];", "", "ODE_Proxy"));
    write("scan.ant", R"(
dynamical_system = {type = ode, state_space_dimension = 2, initial_state = (1, 0), number_of_iterations = 1000,
  parameter_space_dimension = 2, parameters = {array = (1, 0)}, integration = {step_size = 0.01}},
scan = {mode = 1, item[0] = {type = real_logarithmic, object = "array[0]", min = 1, max = 4, points = 3}},
investigation_methods = {general_trajectory_evaluations = {is_active = yes, transient = 200,
  saving = {is_active = yes, points_step = 100}, min_max_values = {is_active = yes},
  wave_numbers = {is_active = yes}})" +
                          more_methods + "}");
  }

  void expect_cosines() const {
    ASSERT_EQ(rows("orbit.tna").size(), 24U);
    EXPECT_TRUE(agree(rows("orbit.tna")[9], {2, 3.01, std::cos(6.02), -2 * std::sin(6.02)}, 1e-7));
    EXPECT_TRUE(agree(column("min.tna", 2), {-1, -2, -4}, 1e-3));
    // cos(4t) has five minima between t = 2 and 10.
    EXPECT_TRUE(agree({rows("wave_number.tna")[2][1]}, {5.0 / 800}, 2e-5));
  }
};
INSTANTIATE_TEST_SUITE_P(, AntScan, testing::Values("cpu", "cuda"),
                         [](const auto& each) { return each.param; });

// tests/data/ant/two_slopes.txt has the rows of each file, below its name.
TEST_P(AntScan, WritesWhatAnTWrites) {
  take_example();
  run_well();
  std::istringstream reference(read_file(source_path("tests/data/ant/two_slopes.txt")));
  std::map<std::string, std::string> files;
  std::string name;
  for (std::string line; std::getline(reference, line);) {
    if (line.ends_with(".tna")) name = line;
    if (!line.ends_with(".tna") && line[0] != '#') files[name] += line + "\n";
  }
  ASSERT_EQ(files.size(), 8U);
  const auto letters = [](std::string text) {
    std::erase_if(text, [](char c) { return std::string_view("LR()").find(c) == std::string_view::npos; });
    return text;
  };
  for (const auto& [file, text] : files) {
    const std::vector<Values> wanted = rows_of(text);
    const std::vector<Values> found = rows(file);
    ASSERT_EQ(found.size(), wanted.size()) << file;
    for (std::size_t i = 0; i < wanted.size(); ++i)
      EXPECT_TRUE(agree(found[i], wanted[i], 1e-7)) << file << i;
    EXPECT_EQ(letters(read_file(path(file))), letters(text)) << file;
  }
  const std::string words = read_file(path("periodic_symbolic_sequence.tna"));
  EXPECT_TRUE(contains(words, " periodical sequence not found\n"));
  EXPECT_TRUE(contains(words, " L (1)\n"));
}

TEST_P(AntScan, ConvertsToAScanWithTheSameBitsAndFilesOnTwoRanks) {
  take_example();
  run_well();
  std::filesystem::create_directory(path("new"));
  ASSERT_EQ(dynscan({{"convert", "scan.ant", "--system", "model.cpp", "-o", "new/scan.yaml"}}).code, 0);
  const Outcome outcome = dynscan(
      {{"run", "new/scan.yaml", "-o", "new/scan.h5", "--backend", backend(), "--batch-points", "3", "--pack"},
       2});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_EQ(Data(path("scan.h5")).differing(Data(path("new/scan.h5")), {"period", "symbols", "last_states"}),
            Names{});
  EXPECT_EQ(rows("new/bif_cyclic.tna"), rows("bif_cyclic.tna"));

  // The output holds all that is needed to write a file again.
  for (const std::string name : {"model.cpp", "scan.ant", "new/regions_period.tna"})
    std::filesystem::remove(path(name));
  EXPECT_EQ(dynscan({{"resume", "new/scan.h5"}}).code, 0);
  EXPECT_EQ(rows("new/regions_period.tna"), rows("regions_period.tna"));
}

TEST_P(AntScan, RunsInSinglePrecision) {
  take_example();
  const Names few{"scan.item[0].min=-0.1", "scan.item[0].max=0.1", "scan.item[0].points=2",
                  "scan.item[1].max=0.5", "scan.item[1].points=2"};
  run_well(few + Names{"precision=single", "investigation_methods.period_analysis.compare_precision=1e-5"});
  EXPECT_EQ(column("period.tna", 2), Values(4, 2));
  // The 2-cycle's points are u/(1 - a) ± 1/(1 + a).
  const Values x = column("bif_cyclic.tna", 2);
  EXPECT_NEAR(std::max(x.at(6), x.at(7)), 0.2 + 1 / 1.5, 1e-6);
}

// 0.5^n comes within 1e-9 of its predecessor only after 30 steps.
TEST_P(AntScan, APeriodIsJudgedByTheLastState) {
  take_example();
  const Names slow{"scan.item[0].min=2", "scan.item[0].max=3", "scan.item[0].points=2",
                   "scan.item[1].max=0.5", "scan.item[1].points=2"};
  run_well(slow + Names{"dynamical_system.number_of_iterations=33"});
  EXPECT_EQ(column("period.tna", 2), Values(4, 1));
  run_well(slow + Names{"dynamical_system.number_of_iterations=27"});
  EXPECT_EQ(column("period.tna", 2), (Values{1, 1, 0, 0}));
  run_well(slow + Names{"scan.item[1].max=3"});
  EXPECT_EQ(column("period.tna", 2), (Values{1, 1, -1, -1}));
  EXPECT_TRUE(contains(read_file(path("periodic_symbolic_sequence.tna")), "3.000000000000000e+00 (-1)\n"));
}

TEST_P(AntScan, TheStateIsCarriedFromRowToRow) {
  take_latch();
  EXPECT_TRUE(contains(run_ant().err, "--set scan.row.carry=false"));
  EXPECT_EQ(column("bif_cyclic.tna", 2), (Values{1, -1, -1, -1, -1, -1}));
  EXPECT_EQ(column("bif_cyclic.tna", 1), (Values{1, 1, 2, 2, 3, 3}));
  run_well({"scan.row.carry=false"});
  EXPECT_EQ(column("bif_cyclic.tna", 2), (Values{1, -1, 1, -1, 1, -1}));
  // Only the first point starts from a scanned state.
  run_well({"scan.item[1].object=initial_state[0][0]"});
  EXPECT_EQ(column("bif_cyclic.tna", 2), (Values{1, -1, -1, -1, -1, -1}));
}

// Each point takes the state on by 10^7, so a lost or repeated step would show at the end.
TEST_P(AntScan, ACarriedScanGoesOnAfterAStopAndAKill) {
  if (backend() == "cuda") GTEST_SKIP() << "one thread of a GPU is too slow";
  take_latch();
  write("model.cpp", ant_system("RHS[0] = x[0] + 1;"));
  const Names changes{"dynamical_system.number_of_iterations=1e7",
                      "investigation_methods.period_analysis={is_active = true, max_period = 2, "
                      "acyclic_last_states = true, using_last_points = 1}"};
  const Names command =
      Names{"run", "scan.ant", "--system", "model.cpp", "--backend", "cpu"} + setting_each(changes);
  auto process = start({command});
  ASSERT_TRUE(eventually([&] { return occurrences(process->errors_so_far(), "6 points;") != 0; }));
  process->signal(SIGTERM);
  EXPECT_EQ(process->wait().code, 75);
  process = start({command + Names{"--checkpoint-every", "0.05s"}});
  ASSERT_TRUE(eventually([&] { return occurrences(process->errors_so_far(), "resuming") != 0; }));
  process->kill_all();
  process->wait();
  EXPECT_EQ(dynscan({{"resume", "scan.h5"}}).code, 0);
  EXPECT_EQ(column("bif_acyclic.tna", 2), (Values{1e7 + 1, 2e7 + 1, 3e7 + 1, 4e7 + 1, 5e7 + 1, 6e7 + 1}));
}

TEST_P(AntScan, IntegratesAnOde) {
  take_oscillator("");
  run_well();
  expect_cosines();
  EXPECT_TRUE(agree({Data(path("scan.h5"))["last_times"].back()}, {10}, 1e-12));
}

TEST_P(AntScan, GivesAnOdesExponentsForAUnitOfTime) {
  take_oscillator(
      ", lyapunov_exponents_analysis = {is_active = true, number_of_exponents = 2, transient = 500}");
  run_well();
  expect_cosines();
  // The roots of s^2 + 10 s + w^2.
  run_well({"dynamical_system.parameters.array=(1, 5)"});
  EXPECT_TRUE(agree(rows("lyapunov.tna")[2], {4, -2, -8}, 1e-4));
}

TEST_P(AntScan, TakesTheCppThatSuchFilesUse) {
  write("model.cpp", ant_system(R"(
  static real_t weights[] = {0.25, 0.75};
  static const real_t half = sqrt(0.25);
  if (p[0] == 2) { cerr << "no solution for " << p[0] << endl; return false; }
  RHS = x;
  RHS[0] = std::max(help::twice(weights[1]), sign(-1.0)) * cos(Pi * third) * 2 * half + x[int(p[0]) / 3];
#if defined(SHIFT) && \
    SHIFT > 0
  RHS[0] -= SHIFT * x[x.getTotalSize() - 1];
#else
  RHS[7] = 0;
#endif)",
                                R"(
#include <cmath>
using namespace std;
#define SHIFT 1
real_t two = 2.0;
static const double third = 1.0 / 3;
real_t sign(real_t);
namespace help { template <class T = int> T twice(T value) { return two * value; } }
real_t sign(real_t value) { return value < 0 and not isnan(value) ? -1 : 1; })"));
  write("scan.ant", R"(
dynamical_system = {type = map, initial_state = (0), parameter_space_dimension = 1, parameters = {array = (1)},
  number_of_iterations = 5},
scan = {mode = 1, item[0] = {object = array[0], min = 1, max = 3, points = 3}},
investigation_methods = {period_analysis = {is_active = true, max_period = 2, period = true,
  cyclic_asymptotic_set = true}})");
  run_well();
  // The second point returns false, and the third reads beyond the state.
  EXPECT_EQ(column("period.tna", 1), (Values{1, -1, -1}));
  EXPECT_TRUE(agree(column("bif_cyclic.tna", 1), {0.75}, 1e-15));
}

}  // namespace
}  // namespace dynscan::test
