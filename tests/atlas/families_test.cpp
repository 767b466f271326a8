// Attractors across parameters, and the entropy of their basins.
#include <cmath>
#include <set>

#include "support/configs.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

// The families of the table's rows that pass the test, and the number of those rows.
template <class Test>
std::pair<std::set<double>, int> families_where(const Data& data, Test passes) {
  std::pair<std::set<double>, int> found;
  for (std::size_t row = 0; row < data["attractors/kind"].size(); ++row) {
    EXPECT_EQ(data["attractors/kind"][row] == 0, data["attractors/family"][row] == -1);
    if (data["attractors/kind"][row] == 0 || !passes(row)) continue;
    found.first.insert(data["attractors/family"][row]);
    ++found.second;
  }
  return found;
}

DYNSCAN_ON_BOTH_BACKENDS(Families);

TEST_P(Families, HenonsSixCycleKeepsOneBesideTheChaoticAttractor) {
  const std::string yaml = henon + R"(
scan: {a: {from: 1.064, to: 1.070, points: 7}, x: {from: -1.5, to: 1.5, points: 40}, y: {from: -0.4, to: 0.4, points: 20}}
orbit: {steps: 20000}
analysis: {attractors: {match: true}})";
  const Data data = scan(yaml);
  const auto [six, rows] =
      families_where(data, [&](std::size_t row) { return data["attractors/period"][row] == 6; });
  EXPECT_EQ(rows, 7);
  ASSERT_EQ(six.size(), 1U);
  const auto others =
      families_where(data, [&](std::size_t row) { return data["attractors/period"][row] != 6; }).first;
  EXPECT_EQ(others.size(), 1U);
  EXPECT_FALSE(others.contains(*six.begin()));
  EXPECT_EQ(scan(yaml, {"--batch-points", "300"}, 2).differing(data), Names{});
}

TEST_P(Families, EachBranchOfAHysteresisKeepsItsOwnOverTwoParameters) {
  // The first start reaches the lower branch while there is one, so the upper one changes its label.
  const Data data = scan(R"(
system: {type: map, state: {x: 0}, parameters: {h: 0, k: 1}, equations: {x: x + 0.1*(h + k*x - x^3)}}
scan: {k: [1, 1.1, 1.2], h: {from: -0.8, to: 0.8, points: 17}, x: {from: -2, to: 2, points: 20}}
orbit: {steps: 4000}
analysis: {attractors: {match: true}})");
  for (const double side : {-1, 1}) {
    const auto branch =
        families_where(data, [&](std::size_t row) { return side * data["attractors/point"][row] > 0; });
    EXPECT_EQ(branch.first, std::set<double>{side < 0 ? 0.0 : 1.0});
  }
}

TEST_P(Families, WellsKeepTheirsThoughTheirBasinsTradePlacesAndAVariableRestsAtZero) {
  const Data data = scan(R"(
system: {type: map, state: {x: 0, v: 0}, parameters: {drag: 0, k: 1}, equations: {x: x + 0.05*v, v: v + 0.05*(k*x - x^3 - drag*v)}}
scan: {k: [1, 2.2], drag: [0.4, 0.9], x: {from: -3, to: 3, points: 12}, v: {from: -3, to: 3, points: 12}}
orbit: {steps: 6000}
analysis: {attractors: {match: true}})");
  for (const double side : {-1, 1}) {
    const auto [families, rows] =
        families_where(data, [&](std::size_t row) { return side * data["attractors/point"][2 * row] > 0; });
    EXPECT_EQ(rows, 4);
    EXPECT_EQ(families.size(), 1U);
  }
}

TEST_P(Families, EntropiesAreThoseOfTheBoxes) {
  // Of the 2 x 3 whole boxes, the cut at 2 parts three into 2/5 and 3/5. That at 5 parts none.
  const Data data = scan(R"yaml(
system: {type: map, state: {x: 0, y: 0}, parameters: {cut: 0}, equations: {x: "if(x < cut, -1, 20)", y: 0}}
scan: {cut: [2, 5], x: {from: 0, to: 11, points: 12}, y: {from: 0, to: 1, points: 17}}
orbit: {steps: 200}
analysis: {attractors: {entropy: {box: 5}}})yaml");
  const double parted = -0.4 * std::log(0.4) - 0.6 * std::log(0.6);
  EXPECT_TRUE(agree(data["basin_entropy"], {parted / 2, 0}, 1e-15));
  EXPECT_TRUE(agree(data["boundary_entropy"], {parted, NAN}, 1e-15));
  EXPECT_TRUE(
      agree(scan(read_file(path("scan.yaml")), {"--set", "analysis.attractors.max=1"})["basin_entropy"],
            {NAN, NAN}));
  EXPECT_TRUE(contains(dynscan({run("large.h5") + Names{"--set", "analysis.attractors.entropy.box=13"}}).err,
                       "does not fit the 12 points of x"));
}

}  // namespace
}  // namespace dynscan::test
