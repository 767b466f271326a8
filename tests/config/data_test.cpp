// system.data: arrays by index, and tables as functions.
#include <fmt/core.h>

#include <cmath>

#include "codegen/kernel_source.hpp"
#include "config/arrays/matrix_market.hpp"
#include "config/config.hpp"
#include "config/text_file.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

Values entries_of(const std::string& text) {
  const DataArray matrix = read_matrix_market(decode_text("a.mtx", "%%MatrixMarket matrix " + text));
  Values all;
  for (u64 row = 0; row < matrix.rows; ++row) {
    for (u64 column = 0; column < matrix.columns; ++column)
      all.push_back(matrix.entry(static_cast<double>(row), static_cast<double>(column)));
  }
  return all;
}

template <class F>
std::string refusal_of(F&& read) {
  try {
    read();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(MatrixMarket, ReadsEachFormatAndSymmetry) {
  EXPECT_EQ(entries_of(
                "coordinate real general\r\n% a note\r\n\r\n2 3 4\r\n2 3 -1e0\r\n1\t1  .5\r\n1 1 2\r\n2 1 0"),
            (Values{2.5, 0, 0, 0, 0, -1}));
  EXPECT_EQ(entries_of("Coordinate Pattern Symmetric\n2 2 2\n2 1\n2 2\n"), (Values{0, 1, 1, 1}));
  EXPECT_EQ(entries_of("coordinate integer skew-symmetric\n2 2 1\n2 1 3\n"), (Values{0, -3, 3, 0}));
  EXPECT_EQ(entries_of("coordinate real general\n1 2 0\n"), (Values{0, 0}));
  EXPECT_EQ(entries_of("array real general\n2 2\n1\n2\n3\n4\n"), (Values{1, 3, 2, 4}));
  EXPECT_EQ(entries_of("array real symmetric\n2 2\n1\n2\n3\n"), (Values{1, 2, 2, 3}));
  EXPECT_EQ(entries_of("array real skew-symmetric\n2 2\n5"), (Values{0, -5, 5, 0}));
}

TEST(MatrixMarket, NamesWhatIsWrong) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"coordinate complex general\n", "'complex' cannot be read"},
           {"coordinate real\n", "the first line must be like"},
           {"coordinate real general\n", "cut short"},
           {"coordinate real general\n2 2 2\n1 1 1\n", "cut short"},
           {"coordinate real general\n2 2 1\n1 1 1\n2 2 1\n", "a.mtx:4:1: the file has more entries"},
           {"coordinate real general\n2 2 1\n0 1 1\n", "a.mtx:3:1: a row must be a whole number from 1 to 2"},
           {"coordinate real general\n2 2 1\n1 1 nan\n", "a finite number"},
           {"coordinate real general\n2 2 1\n1 1\n", "an entry needs 3 numbers"},
           {"coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n", "one triangle only"},
           {"coordinate real symmetric\n2 3 0\n", "must be square"},
           {"coordinate real general\n1e9 1 0\n", "from 1 to 16,777,216"},
           {"array real general\n10000 10000\n1\n", "cut short"}}) {
    EXPECT_TRUE(contains(refusal_of([&, text = text] { entries_of(text); }), message));
  }
}

std::string map_with(const std::string& data, const std::string& equation) {
  return fmt::format(
      "system: {{type: map, state: {{x: 0}}, data: {{{}}}, equations: {{x: '{}'}}}}\n"
      "orbit: {{steps: 1}}\nanalysis: {{last_states: {{count: 1}}, lyapunov: {{}}}}\n",
      data, equation);
}

TEST(SystemData, IsRefusedWhereItMakesNoSense) {
  const std::string all = "f: [[0, 0], [1, 2]], w: [1, 2, 3]";
  const std::string flow = "system: {type: ode, state: {x: 0}, data: {" + all + "}, equations: {x: f(t)}}\n";
  for (const auto& [yaml, message] : std::vector<std::pair<std::string, std::string>>{
           {map_with(all, "w"), "'w' is a vector of 3 values"},
           {map_with(all, "w(x)"), "needs two columns"},
           {map_with(all, "w[3]"), "from 0 to 2"},
           {map_with(all, "w[0.5]"), "the index 0.5 of 'w'"},
           {map_with(all, "f[1]"), "it is a matrix of 2 x 2"},
           {map_with(all, "f(x, x)"), "a table takes 1"},
           {map_with("f: [[0, 0], [1, 2], [1, 3], [2, 0]]", "f(x)"), "row 3 has 1 after 1. For a jump"},
           {map_with("f: [[0, 0], [2, 2], [1, 3]]", "f(x)"), "must rise"},
           {map_with("f: [[0, 0], [2]]", "x"), "the same, non-zero length"},
           {map_with("f: [[[1]]]", "x"), "has 3 dimensions"},
           {map_with("f: f.txt", "x"), "needs either file or values"},
           {map_with("f: {file: absent.txt}", "x"), "absent.txt"},
           {map_with("x: [1]", "x"), "declared twice"},
           {flow + "orbit: {time: 1, method: taylor}\nanalysis: {last_states: {}}",
            "the table f has kinks"}}) {
    EXPECT_TRUE(contains(refusal_of([yaml = yaml] { parse_config({yaml}, {}); }), message));
  }
}

TEST(SystemData, IsNoPartOfTheKernel) {
  const auto text = [](const std::string& data) {
    return generate_kernel(parse_config({map_with(data, "f(x) + f(1) + w[1]")}, {}).scan, Target::gpu).text();
  };
  EXPECT_EQ(text("f: [[0, 0], [1, 1]], w: [0, 0]"), text("f: [[9, 2], [3, 7], [2.5, 1]], w: [1, 2, 3]"));
}

DYNSCAN_ON_BOTH_BACKENDS(Tables);

TEST_P(Tables, GiveTheBrokenLineAndItsSlopeForAnySpacing) {
  const std::string yaml =
      map_with("f: {file: f.csv}", "f(x)") + "scan: {x: [-9, 0, 0.25, 1, 1.5, 3, 63, 64, 99]}";
  for (const std::string rows : {"0,1\n1,3\n2,2\n64,33\n", "time;current\n64;33\n2;2\n1;3\n0;1\n"}) {
    write("f.csv", rows);
    for (const std::string precision : {"precision=double", "precision=single"}) {
      const Data data = scan(yaml, {"--set", precision});
      EXPECT_EQ(data["last_states"], (Values{1, 1, 1.5, 3, 2.5, 2.5, 32.5, 33, 33}));
      const double two = std::log(2);
      const Values& exponents = data["lyapunov"];
      EXPECT_TRUE(agree({&exponents[1], &exponents[7]}, {two, two, 0, 0, -two, -two}, 1e-6));
      EXPECT_LT(exponents[0], -30);
    }
  }
  // Tenths are not exact, so a guess from the spacing can be one off.
  std::string rows;
  for (int k = 0; k <= 100; ++k) rows += fmt::format("{} {}\n", k / 10.0, k * k);
  write("f.csv", rows);
  const Data even = scan(yaml, {"--set", "scan.x={from: 0, to: 10, points: 201}"});
  for (int k = 0; k <= 200; ++k) EXPECT_NEAR(even["last_states"][k], k * k / 4.0 + k % 2 / 4.0, 1e-10) << k;
}

TEST_P(Tables, DriveAFlowAndOutliveTheirFile) {
  const std::string yaml = R"yaml(
system:
  type: ode
  state: {q: 0, x: 1, s: 0}
  parameters: {k: 0}
  data: {I: {file: I.txt}, f: [[0, 0], [4, -2]], A: {file: A.mtx}}
  equations: {q: I(t), x: f(x), s: "A[k, min(floor(t), 2)]"}
scan: {k: [0, 1]}
orbit: {time: 3, rtol: 1e-10}
analysis: {last_states: {count: 1}, ftle: {}}
)yaml";
  write("I.txt", "0.5 0\n1 4\n2.5 2\n");
  write("A.mtx", "%%MatrixMarket matrix coordinate real general\n2 3 3\n1 3 5\n2 1 1\n2 2 -3\n");
  const Data data = scan(yaml);
  EXPECT_TRUE(agree(data["last_states"], {6.5, std::exp(-1.5), 5, 6.5, std::exp(-1.5), -2}, 1e-7));
  EXPECT_EQ(scan(yaml, {"--threads", "1"}, 2).differing(data), Names{});

  ASSERT_EQ(dynscan({run("kept.h5")}).code, 0);
  write("I.txt", "0.5 0\n1 4\n2.5 3\n");
  EXPECT_TRUE(contains(dynscan({run("kept.h5")}).err, "system.data.I: the file holds other numbers"));
  std::filesystem::remove(path("I.txt"));
  EXPECT_EQ(info("kept.h5", "/state"), "complete");
}

TEST_P(Tables, ServeFieldsToo) {
  const Data data = scan(R"yaml(
system:
  type: lattice
  shape: [5]
  state: {x: "w[i]"}
  data: {w: [4, 3, 2, 1, 0], f: [[1, 10], [3, 20]]}
  equations: {x: "f(x[1])"}
orbit: {steps: 1}
analysis: {last_states: {}}
)yaml");
  EXPECT_EQ(data["last_states"], (Values{20, 15, 10, 10, 20}));
}

}  // namespace
}  // namespace dynscan::test
