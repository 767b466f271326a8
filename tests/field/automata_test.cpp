// Cellular automata against their known facts, and against a plain loop over cells.
#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "field/plain_lattice.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

std::string life(const std::string& shape, const std::string& start) {
  return fmt::format(R"(
system:
  type: lattice
  shape: {}
  cells: bit
  parameters: {{p: 0}}
  state:
    c: {}
  equations: {{c: moore(c) == 3 || c && moore(c) == 2}}
)",
                     shape, start);
}

double total(const Values& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

DYNSCAN_ON_BOTH_BACKENDS(Automata);

TEST_P(Automata, ABlinkerHasPeriodTwoAndAGliderCirclesItsTorus) {
  const std::string periods = "orbit: {steps: 300}\nanalysis: {period: {max: 200}}";
  EXPECT_EQ(scan(life("[5, 7]", "[[1, 1, 1]]") + periods)["period"], Values{2});
  EXPECT_EQ(scan(life("[37, 37]", "{rle: bo$2bo$3o!}") + periods)["period"], Values{4 * 37});
}

TEST_P(Automata, TheRPentominoSettlesWith116CellsAtStep1103) {
  write("r.rle", "#N R-pentomino\r\nx = 3, y = 3, rule = B3/S23\r\nb2o$2o$\r\nbo!\r\n");
  // Its six gliders must not meet.
  const Data data = scan(life("[640, 640]", "{file: r.rle}") + R"(
orbit: {steps: 1103, transient: 1102}
analysis: {last_states: {count: 1}, statistics: [mean]})");
  EXPECT_EQ(total(data["last_states"]), 116);
  EXPECT_EQ(data["mean"], Values{116.0 / (640 * 640)});
}

TEST_P(Automata, OneStepOfLifeGivesTheDensityThatChanceDemands) {
  const Data data = scan(life("[500, 500]", "uniform() < p") +
                         "scan: {p: [0.1, 0.35, 0.6]}\norbit: {steps: 1}\nanalysis: {statistics: [mean]}");
  Values expected;
  for (const double p : data["p"])
    expected.push_back(56 * std::pow(p, 3) * std::pow(1 - p, 5) + 28 * std::pow(p, 3) * std::pow(1 - p, 6));
  EXPECT_TRUE(agree(data["mean"], expected, 0.004));
}

TEST_P(Automata, EveryElementaryRuleIsItsTable) {
  const Data data = scan(R"yaml(
system:
  type: lattice
  shape: [45]
  cells: bit
  parameters: {rule: 30}
  state: {c: uniform() < 0.5}
  equations: {c: "bit(rule, 4*c[-1] + 2*c + c[1])"}
scan: {rule: {from: 0, to: 255, points: 256}}
orbit: {steps: 9}
analysis: {snapshots: {count: 2}, first_time: {when: mean(c) == 0}})yaml");
  for (int rule = 0; rule < 256; ++rule) {
    PlainLattice plain({1, 1, 45}, "periodic", data["snapshots"], 2 * rule);
    double empty_at = NAN;
    for (int step = 1; step <= 9; ++step) {
      plain.step([&](auto at) { return rule >> int(4 * at(0, 0, -1) + 2 * at(0, 0, 0) + at(0, 0, 1)) & 1; });
      if (std::isnan(empty_at) && total(plain.cells) == 0) empty_at = step;
    }
    EXPECT_EQ(plain.field_of(data["snapshots"], 2 * rule + 1), plain.cells) << rule;
    EXPECT_TRUE(agree({data["first_time"][rule]}, {empty_at})) << rule;
  }
}

TEST_P(Automata, AgreeWithAPlainLoopAtOddSizesAndAllEdges) {
  struct Case {
    std::array<int, 3> shape;
    std::string boundary, cells;
  };
  for (const Case& each : {Case{{1, 19, 701}, "periodic", "bit"}, Case{{1, 33, 95}, "reflect", "bit"},
                           Case{{1, 421, 640}, "{fixed: 1}", "bit"}, Case{{1, 547, 512}, "periodic", "bit"},
                           Case{{1, 101, 103}, "reflect", "int"}, Case{{1, 23, 64}, "periodic", "bit"},
                           Case{{1, 7, 33}, "{fixed: 1}", "real"}, Case{{5, 6, 37}, "periodic", "bit"},
                           // Rows of just one vector, or of a few, for each width of vectors.
                           Case{{1, 40, 128}, "reflect", "bit"}, Case{{1, 20, 256}, "{fixed: 1}", "bit"},
                           Case{{3, 8, 352}, "periodic", "bit"}, Case{{1, 8, 1600}, "reflect", "bit"}}) {
    const bool flat = each.shape[0] == 1;
    const std::string config = fmt::format(
        R"(
system:
  type: lattice
  shape: [{}]
  boundary: {}
  cells: {}
  state: {{c: uniform() < 0.4}}
  equations: {{c: "bit({}, moore(c)) != c[{}1,-2]"}}
orbit: {{steps: 5}}
analysis: {{snapshots: {{count: 2}}}})",
        fmt::join(each.shape.begin() + (flat ? 1 : 0), each.shape.end(), ", "), each.boundary, each.cells,
        0x2d6c, flat ? "" : "0,");
    const Data data = scan(config);
    PlainLattice plain(each.shape, each.boundary, data["snapshots"], 0);
    for (int step = 0; step < 5; ++step) {
      plain.step([&](auto at) {
        double count = -at(0, 0, 0);
        for (int i = flat ? 9 : 0; i < (flat ? 18 : 27); ++i)
          count += at(i / 9 - 1, i / 3 % 3 - 1, i % 3 - 1);
        return (0x2d6c >> int(count) & 1) != at(0, 1, -2);
      });
    }
    EXPECT_NEAR(total(plain.cells) / plain.cells.size(), 0.5, 0.1);
    EXPECT_TRUE(plain.field_of(data["snapshots"], 1) == plain.cells) << config;
  }
}

TEST_P(Automata, AWholeNumberThatDoesNotFitItsResultHasDiverged) {
  const Data data = scan(R"yaml(
system: {type: lattice, cells: int, shape: [2], parameters: {n: 1}, state: {x: 0}, equations: {x: "if(t == 0, n, 1)"}}
scan: {n: [2e9, 3e9]}
orbit: {steps: 2}
analysis: {snapshots: {count: 3}})yaml");
  EXPECT_EQ(data["status"], (Values{1, 2}));
  EXPECT_EQ(data["snapshots"], (Values{0, 0, 2e9, 2e9, 1, 1, 0, 0, 0, 0, 0, 0}));
}

TEST_P(Automata, ClaySharesItsExcessWithinABlockAndKeepsItsMass) {
  const std::string clay = read_file(source_path("configs/clay.yaml"));
  const Data block =
      scan(clay, {"--set", "system.shape=[2, 2]", "--set", "system.state={m: [[2, 0], [0, 0]], plate: 0}",
                  "--set", "system.margolus.repeat=1", "--set", "orbit.steps=1", "--set",
                  "system.equations={m: m, plate: 0}", "--set", "analysis={last_states: {}}"});
  EXPECT_EQ(block["last_states"], (Values{1.25, 0, 0.25, 0, 0.25, 0, 0.25, 0}));

  const Data pushed = scan(clay);
  const Values& cells = pushed["snapshots"];
  constexpr std::size_t sites = std::size_t{48} * 64;
  for (std::size_t snapshot = 0; snapshot < 5; ++snapshot) {
    double mass = 0, under_plate = 0, covered = 0;
    for (std::size_t i = snapshot * sites; i < (snapshot + 1) * sites; ++i) {
      mass += cells[2 * i];
      under_plate += cells[2 * i] * cells[2 * i + 1];
      covered += cells[2 * i + 1] * static_cast<double>(i % 64 == 48 - 4 * snapshot);
    }
    EXPECT_NEAR(mass, 24 * 32, 1e-9);
    EXPECT_EQ(under_plate, 0);
    EXPECT_EQ(covered, 10);
  }
}

TEST_P(Automata, ABlockRuleMovesAParticleAlongADiagonal) {
  const Data data = scan(R"yaml(
system:
  type: lattice
  shape: [6, 10]
  cells: bit
  state: {c: i == 2 && j == 4}
  margolus: {equations: {c: "c[1,1]"}}
orbit: {steps: 63}
analysis: {last_states: {}, period: {max: 40}})yaml");
  Values expected(60);
  expected[(2 + 63) % 6 * 10 + (4 + 63) % 10] = 1;
  EXPECT_EQ(data["last_states"], expected);
  EXPECT_EQ(data["period"], Values{30});
}

}  // namespace
}  // namespace dynscan::test
