#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "config/ant_files.hpp"
#include "config/antgpu/cfg.hpp"
#include "config/config.hpp"
#include "config/text_file.hpp"
#include "support/configs.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

// The share of values that differ by more than `tolerance`, after the first are multiplied by `factor`.
double share_apart(const Values& a, const Values& b, double tolerance, double factor = 1) {
  EXPECT_EQ(a.size(), b.size());
  double apart = 0;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i)
    apart += agree({a[i] * factor}, {b[i]}, tolerance) ? 0 : 1;
  return apart / static_cast<double>(a.size());
}

class Twins : public BackendTest {
 protected:
  // An appendix scan from its .cfg and from its YAML, both made smaller. Each axis is named both ways.
  std::pair<Data, Data> twins(const std::string& name, const std::vector<Names>& axes, Names of_cfg = {},
                              Names of_yaml = {}) {
    const std::string folder = source_path("configs/");
    for (const Names& axis : axes) {
      of_cfg.push_back("scan." + axis[0] + ".points=" + axis[2]);
      of_yaml.push_back("scan." + axis[1] + ".points=" + axis[2]);
    }
    of_yaml.emplace_back("precision=single");
    const auto result = [&](const std::string& config, const Names& changes, const std::string& output) {
      const Outcome outcome = dynscan(
          {Names{"run", folder + config, "-o", output, "--backend", backend()} + setting_each(changes)});
      EXPECT_EQ(outcome.code, 0) << outcome.err;
      EXPECT_EQ(occurrences(outcome.err, ".cfg:"), 0U) << outcome.err;
      return Data(path(output));
    };
    return {result("antgpu/" + name + ".cfg", of_cfg, "cfg.h5"), result(name + ".yaml", of_yaml, "yaml.h5")};
  }
};
INSTANTIATE_TEST_SUITE_P(, Twins, testing::Values("cpu", "cuda"),
                         [](const auto& each) { return each.param; });

// Expressions fuse multiply-adds and C does not, so where they have any, chaotic orbits part ways.

TEST_P(Twins, ModifiedLogistic) {
  const auto [cfg, yaml] = twins("modified_logistic", {{"param0", "a", "12"}, {"state0", "x", "7"}});
  EXPECT_EQ(cfg["param0"], yaml["a"]);
  EXPECT_LT(share_apart(cfg["min"], yaml["min"], 1e-3), 0.03);
  EXPECT_LT(share_apart(cfg["max"], yaml["max"], 1e-3), 0.03);
  const std::vector<Values> rows = rows_of(read_file(path("maxvalues.csv")));
  ASSERT_EQ(rows.size(), 84U);
  EXPECT_TRUE(agree(rows[8], {cfg["state0"][1], cfg["param0"][1], cfg["max"][8]}, 1e-6));
}

TEST_P(Twins, Gingerbread) {
  const auto [cfg, yaml] = twins("gingerbread", {{"state0", "x", "21"}, {"state1", "y", "21"}});
  EXPECT_EQ(cfg["period"], yaml["period"]);
  EXPECT_GT(std::count(cfg["period"].begin(), cfg["period"].end(), 6), 0);
}

TEST_P(Twins, HenonInBaseTwo) {
  // Three steps can shrink the second offset below what single precision resolves.
  const auto [cfg, yaml] = twins("henon_lyapunov", {{"param0", "a", "10"}, {"param1", "b", "6"}},
                                 {"scan.param1.from=0.25"}, {"scan.b.from=0.25"});
  EXPECT_EQ(cfg["status"], yaml["status"]);
  EXPECT_LT(share_apart(cfg["lyapunov"], yaml["lyapunov"], 0.02, std::numbers::ln2), 0.05);
}

TEST_P(Twins, RosslerPerIteration) {
  const auto [cfg, yaml] =
      twins("rossler", {{"param2", "c", "8"}}, {"precision=double", "lyapunov_eps=1e-6"});
  EXPECT_TRUE(agree(cfg["param2"], yaml["c"]));
  EXPECT_EQ(share_apart(cfg["lyapunov"], yaml["lyapunov"], 0.02, std::numbers::ln2 / 0.01), 0);
}

TEST_P(Twins, TentDensity) {
  const auto [cfg, yaml] = twins("tent_density", {{"param0", "a", "3"}, {"state0", "x", "301"}});
  EXPECT_EQ(cfg["density"], yaml["density"]);
  const std::vector<Values> rows = rows_of(read_file(path("densityMatrixList.csv")));
  ASSERT_EQ(rows.size(), 3000U);
  EXPECT_EQ(rows[1500], (Values{0, cfg["param0"][1], cfg["state0_bin"][500], cfg["density"][1500]}));
}

TEST_P(Twins, Bandcount) {
  const auto [cfg, yaml] =
      twins("pws_bandcount", {{"param0", "a", "9"}, {"param1", "u", "7"}},
            {"scan_iterations=100000", "scan.param0.from=1.05"}, {"orbit.steps=100000", "scan.a.from=1.05"});
  EXPECT_LT(share_apart(cfg["bandcount"], yaml["bandcount"], 0), 0.05);
}

TEST_P(Twins, Periods) {
  const auto [cfg, yaml] = twins("pws_period", {{"param0", "a", "17"}, {"param1", "u", "19"}},
                                 {"scan.param1.from=-0.99"}, {"scan.u.from=-0.99"});
  EXPECT_EQ(cfg["period"], yaml["period"]);
}

TEST_P(Twins, Symbols) {
  const auto [cfg, yaml] = twins("pws_symbols", {{"param0", "a", "17"}, {"param1", "u", "19"}},
                                 {"scan.param1.from=-0.99"}, {"scan.u.from=-0.99"});
  EXPECT_EQ(cfg.strings("symbols"), yaml.strings("symbols"));
  EXPECT_EQ(cfg["rotation_number"], yaml["rotation_number"]);
}

DYNSCAN_ON_BOTH_BACKENDS(SystemFile);

// The Hénon map with y in a variable that lasts, beside counters that a float could not hold.
const std::string remembering_henon = R"(
#include <math.h>
#define X state0
#define KEEP(v) (param1*(v))
constant float one[] = {1.0f};
float square(float new) { return pown(new, 2) > 1e9 ? INFINITY : new*new; }
#vardef
const int N = 3;
float y = 0.25, history[N];
ulong big = 1UL << 60;
uint count;
for (int i = 0; i < N; i++) { history[i] = i; }
#program
history[count++ % N] = X;
big += 1;
nstate0 = big - (1UL << 60) == count && count == _i + 1 ? one[0] + y - param0*square(X) : NAN;
y = KEEP(history[(count - 1) % N]);
#symbol
count = 0;
_symbol = y < 0 ? 'n' : 'p';
)";

TEST_P(SystemFile, VariablesLastOverPausesRanksAndNearbyOrbits) {
  write("model.c", remembering_henon);
  const std::string yaml = R"(
system: {type: map, source: model.c, state: {x: 0.25}, parameters: {a: 1.4, b: 0.3}}
scan: {a: [1.4, 1.0, 0.2, 3]}
orbit: {steps: 400000, transient: 1000}
analysis: {lyapunov: {}, last_states: {count: 2}, period: {}, symbols: {count: 1}}
)";
  const Data data = scan(yaml);
  EXPECT_EQ(data["status"], (Values{1, 1, 1, 2}));
  EXPECT_EQ(data["period"], (Values{0, 4, 1, -1}));
  EXPECT_NEAR(data["lyapunov"][0], 0.4192, 0.003);
  double x = 0.25;
  double y = 0.25;
  for (int i = 0; i < 400000; ++i) y = 0.3 * std::exchange(x, 1 + y - 1.4 * (x * x));
  EXPECT_EQ(data["last_states"][1], x);
  EXPECT_EQ(data.strings("symbols")[0], y < 0 ? "n" : "p");
  EXPECT_EQ(scan(yaml, {"--checkpoint-every", "4ms", "--batch-points", "1"}, 2).differing(data), Names{});
}

TEST_P(SystemFile, GivesTheRatesOfAFlow) {
  write("model.c",
        "#vardef\nfloat square = param0*param0;\n#program\nnstate0 = state1;\nnstate1 = -square*state0;");
  const Data data = scan(R"(
system: {type: ode, source: model.c, state: {x: 1, v: 0, idle: 7}, parameters: {w: 2}}
orbit: {time: 3}
analysis: {last_states: {}}
)");
  EXPECT_TRUE(agree(data["last_states"], {std::cos(6), -2 * std::sin(6), 7}, 1e-6));
}

TEST_P(SystemFile, HasTheFunctionsOfOpenCl) {
  const std::vector<std::pair<std::string, double>> cases{
      {"clamp(x, 1, 2.0) + mix(1, 3, x) + step(0.5, x) + sign(-x)", 1 + 1.5 + 0 - 1},
      {"mad(x, 4, 1) + native_sqrt(x) + rsqrt(x) + half_recip(x)", 2 + 0.5 + 2 + 4},
      {"sinpi(2*x) + cospi(2*x) + atan2pi(x, x) + degrees(M_PI_F*x)", 1 + 0 + 0.25 + 45},
      {"rootn(-8, 3) + exp10(2) + maxmag(x, -3) + ldexp(x, 3) + tgamma(5) + erf(0.0)", -2 + 100 - 3 + 2 + 24},
      {"fract(-x, &other) + fmod(7, 2) + smoothstep(0, 0.5, x) + isnan(NAN) + 7/2", 0.75 + 1 + 0.5 + 1 + 3},
      {"popcount(-1) + clz(1u) + rotate(0x80000001u, 1) + abs(-2) + convert_int(2.9) + min(1, 2)",
       32 + 31 + 8}};
  std::string program = "#program\nfloat x = param0, other;\n";
  Names state;
  Values expected;
  for (const auto& [expression, value] : cases) {
    program += "nstate" + std::to_string(state.size()) + " = " + expression + ";\n";
    state.push_back("v" + std::to_string(state.size()) + ": 0");
    expected.push_back(value);
  }
  write("model.c", program);
  const Data data =
      scan("system: {type: map, source: model.c, parameters: {x: 0.25}, state: {" + join(state) +
           "}}\norbit: {steps: 1}\nanalysis: {last_states: {}}\nprecision: single");
  EXPECT_TRUE(agree(data["last_states"], expected, 2e-5));
}

class AntGpu : public ProgramTest {
 protected:
  const std::string program = "#program\nnstate0 = param0*state0*(1 - state0);\n";
  const std::string cfg = R"(type = map
name = model
state_dim = 1
initial_state[0] = (0.25)
parameter_dim = 1
parameter_state[0] = (3.2, 4.6, 2, lin)  # 3.2 and 3.9
scan_iterations = 1000
calc_last_states = true
last_states_num = 2
calc_period = true
max_period_length = 8
save_periodic_trajectories = true
save_acyclic_trajectories = true
period_length_file = p.csv
)";

  void SetUp() override {
    write("model.c", program);
    write("scan.cfg", cfg);
  }
  Config load(const std::string& text, const std::string& code) const {
    write("scan.cfg", text);
    write("model.c", code);
    return load_config(path("scan.cfg"), {});
  }
  std::string refusal(const std::string& text, const std::string& code) const {
    try {
      load(text, code);
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  }
};

TEST_F(AntGpu, WritesItsFilesBesideTheOutputAndLosesNone) {
  std::filesystem::create_directory(path("out"));
  write("out/p.csv", "from an older program\n");
  const Names command{"run", "scan.cfg", "-o", "out/scan.h5"};
  ASSERT_EQ(dynscan({command}).code, 0);
  EXPECT_EQ(read_file(path("out/p.csv.old")), "from an older program\n");
  const std::string periods = read_file(path("out/p.csv"));
  EXPECT_TRUE(contains(periods, "# state0 param0 period\n0.25 3.2 2\n0.25 3.9 0\n"));
  for (const auto& [name, r] : {std::pair{"out/periods.csv", 3.2}, {"out/acyclic.csv", 3.9}}) {
    const std::vector<Values> rows = rows_of(read_file(path(name)));
    ASSERT_EQ(rows.size(), 2U);
    EXPECT_TRUE(agree(rows[1], {0.25, r, r * rows[0][2] * (1 - rows[0][2])}, 1e-6));
  }

  // As after a kill between the last checkpoint and the text files.
  std::filesystem::remove(path("out/p.csv"));
  EXPECT_EQ(dynscan({{"resume", "out/scan.h5"}}).code, 0);
  EXPECT_EQ(read_file(path("out/p.csv")), periods);

  write("model.c", "// A comment changes nothing.\n" + program);
  EXPECT_EQ(dynscan({command + setting_each({"period_length_file=q.csv"})}).code, 0);
  EXPECT_EQ(read_file(path("out/q.csv")), periods);
  EXPECT_TRUE(
      contains(dynscan({command + setting_each({"period_length_file=scan.h5"})}).err, "would destroy"));
  write("model.c", program + "nstate0 += 1;");
  EXPECT_TRUE(contains(dynscan({command}).err, "system.source: the file holds other code"));
}

TEST_F(AntGpu, ConvertsToTheSameScan) {
  std::filesystem::create_directory(path("new"));
  ASSERT_EQ(dynscan({{"convert", "scan.cfg", "-o", "new/scan.yaml"}}).code, 0);
  EXPECT_EQ(differences(load_config(path("scan.cfg"), {}).scan, load_config(path("new/scan.yaml"), {}).scan),
            Names{"system.source is model.c in the output, but ../model.c in the config"});
}

TEST_F(AntGpu, CompileErrorsPointAtTheUsersLine) {
  write("model.c", "#define X state0\n/* two\n lines */\n#program\nnstate0 = X;\n  nstate0 *= rate;\n");
  std::vector<Names> commands{{"run", "scan.cfg", "--backend", "cpu"}};
  if (dynscan({{"devices"}}).out.find("without CUDA") == std::string::npos)
    commands.push_back({"check", "scan.cfg", "--arch", "sm_90"});
  for (const Names& command : commands) {
    const Outcome outcome = dynscan({command});
    EXPECT_EQ(outcome.code, 2);
    EXPECT_TRUE(contains(outcome.err, "model.c:6:3: "));
    EXPECT_TRUE(contains(outcome.err, "\n  nstate0 *= rate;\n"));
  }
  EXPECT_FALSE(exists("scan.h5"));
}

TEST_F(AntGpu, MistakesAreNamed) {
  const auto changed = [&](const std::string& old, const std::string& text) {
    return std::string(cfg).replace(cfg.find(old), old.size(), text);
  };
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {changed("(0.25)", "(0,25)"), "scan.cfg:4:20: initial_state[0] has 2 items"},
           {changed("state_dim = 1", "state_dim = 2"), "has no initial_state[1]"},
           {changed("lin)", "cubic)"), "scan.cfg:6:36: "},
           {changed("name = model", "name = other"), "scan.cfg:2:8: cannot open"},
           {changed("name = model", "name: model"), "scan.cfg:2:1: this line is not key = value"},
           {cfg + "scan_iterations = 5\n", "given twice"},
           {cfg + "calc_symbolics = true\n", "a #symbol section"},
           {cfg + "calc_density = maybe\n", "must be true or false"},
           {cfg + "calc_density = true\n", "has no density_grid_bounds[0]"}}) {
    EXPECT_TRUE(contains(refusal(text, program), message));
  }
  for (const auto& [code, message] : std::vector<std::pair<std::string, std::string>>{
           {"nstate0 = 1;", "has no #program"},
           {"#program\nnstate1 = 1;", "model.c:2:1: there is no nstate1: the system has 1 variable"},
           {"#program\nif (1) {\n#symbol\n}", "model.c:2:8: this '{' is not closed in #program"},
           {"#vardef\nfloat 11;\n" + program, "model.c:2:7: '11' cannot be a variable's name"},
           {"#vardef\nfloat *p;\n" + program, "a pointer cannot last"},
           {"#include \"other.c\"\n" + program, "must stand alone"},
           {"#programm\n", "did you mean 'program'?"},
           {"#define A B\n#define B A\n#program\nA;", "run in a circle"},
           {"#program\n" + std::string(300, '('), "more than 200 levels"}}) {
    EXPECT_TRUE(contains(refusal(cfg, code), message));
  }
}

TEST_F(AntGpu, WarnsOfWhatItIgnores) {
  const std::string warnings = join(
      load("type = diff" + cfg.substr(10) +
               "calc_mean_value = false\noutput_format = antstudio\ninitial_state[1] = 2\npath = C:\\maps\n",
           program)
          .warnings);
  for (const char* part :
       {"scan.cfg:15:1: the unknown key 'calc_mean_value' is ignored; did you mean", "iterated as a map",
        "antstudio", "initial_state[1] is ignored", "beside the config"}) {
    EXPECT_TRUE(contains(warnings, part));
  }
}

TEST_F(AntGpu, ADefinitionThatNamesAVariableIsReplacedOnce) {
  const auto meaning = [&](const std::string& code) { return load(cfg, code).scan.system.source->meaning; };
  EXPECT_EQ(meaning("#define X Y\n#define Y Z\n#program\nfloat X; float Y; XY = 'X';"),
            meaning("#program\nfloat Y; float Z; XY = 'X';"));
  EXPECT_EQ(meaning("#define X Y\n#define Y state0\n#program\nnstate0 = X;"),
            meaning("#program\nnstate0=state0;"));
}

TEST_F(AntGpu, OrderAndLayoutChangeNothing) {
  const Scan clean = load(cfg, program).scan;
  std::mt19937 random(7);  // NOLINT(cert-msc51-cpp): seeded on purpose
  Names lines;
  std::istringstream text(cfg);
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  for (int round = 0; round < 50; ++round) {
    std::shuffle(lines.begin(), lines.end(), random);
    std::string saved = round % 2 == 0 ? "\xef\xbb\xbf" : "A title\r\n";
    for (std::string line : lines) {
      line.replace(line.find(" = "), 3, Names{"=", "\t=\t", "\u00a0=  "}[random() % 3]);
      if (round % 5 == 0 && line.starts_with("parameter_state"))
        line = "parameter_state[ 0 ] = (3,2; 4,6; 2; lin)";
      saved += line + Names{"\n", "\r\n", " # = note\n\n", "\r"}[random() % 4];
    }
    EXPECT_EQ(differences(clean,
                          load(saved, "\xef\xbb\xbf#program\r\nnstate0=param0*state0*(1\u2212state0);").scan),
              Names{});
  }
}

TEST_F(AntGpu, DamagedFilesAreReadOrRefused) {
  std::mt19937 random(11);  // NOLINT(cert-msc51-cpp): seeded on purpose
  const auto damaged = [&](std::string text) {
    for (int i = 0; i < 3; ++i) {
      const std::string piece = text.substr(random() % text.size(), random() % 6);
      text.replace(random() % text.size(), random() % 6, piece);
    }
    return text;
  };
  int refused = 0;
  for (int round = 0; round < 600; ++round) {
    Names none;
    try {
      if (round % 2 == 0) read_c_system(decode_text("model.c", damaged(remembering_henon)), {1, 2});
      if (round % 2 == 1) read_antgpu(decode_text("scan.cfg", damaged(cfg)), ".", none, none);
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
  EXPECT_LT(refused, 550);
}

}  // namespace
}  // namespace dynscan::test
