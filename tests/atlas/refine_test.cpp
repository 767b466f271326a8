// A refined scan, beside the dense one.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "refine/levels.hpp"
#include "support/configs.hpp"
#include "support/fixture.hpp"

namespace dynscan::test {
namespace {

constexpr double inferred = 7;

struct Agreement {
  double computed = 0;  // shares of all rows
  double wrong = 0;
};

// Computed rows have the dense scan's values. Inferred ones have none, but for the results in `by`.
Agreement compare(const Data& refined, const Data& dense, const Names& by, const Names& others,
                  const std::string& marker = "status") {
  const Values& status = refined[marker];
  Agreement found;
  for (std::size_t row = 0; row < status.size(); ++row) {
    const auto has_dense_bits = [&](const std::string& name) {
      const std::size_t bytes = dense.bits(name).size() / status.size();
      return refined.bits(name).compare(row * bytes, bytes, dense.bits(name), row * bytes, bytes) == 0;
    };
    if (status[row] != inferred) {
      for (const std::string& name : by + others + Names{marker})
        EXPECT_TRUE(has_dense_bits(name)) << name << row;
      found.computed += 1.0 / static_cast<double>(status.size());
    } else {
      for (const std::string& name : others) {
        const double value = refined[name][row * (refined[name].size() / status.size())];
        EXPECT_TRUE(std::isnan(value) || value == -7) << name << row;
      }
      found.wrong += std::ranges::all_of(by, has_dense_bits) ? 0 : 1.0 / static_cast<double>(status.size());
    }
    if (testing::Test::HasFailure()) break;
  }
  return found;
}

const std::string henon_plane = henon + R"(
scan: {b: {from: -0.5, to: 0.5, points: 601}, a: {from: 0, to: 2.5, points: 515}}
orbit: {steps: 600}
analysis: {period: {max: 16}, first_time: {when: x < -1}}
)";

DYNSCAN_ON_BOTH_BACKENDS(Refining);

TEST_P(Refining, ComputesAlongTheBordersAndItsAuditCoversTheTruth) {
  const Data dense = scan(henon_plane);
  const Names refine{"--set", "refine={by: period, start: 40, audit: 20000}"};
  const Data refined = scan(henon_plane, refine);
  const Agreement found = compare(refined, dense, {"period"}, {"multiplier", "first_time"});
  EXPECT_LT(found.computed, 0.3);
  EXPECT_LT(found.wrong, 2e-3);
  const auto figure = [&](const std::string& name) { return std::stod(info("scan2.h5", "/refine/" + name)); };
  EXPECT_EQ(figure("inferred"), std::ranges::count(refined["status"], inferred));
  EXPECT_EQ(info("scan2.h5", "/status_counts/inferred"), info("scan2.h5", "/refine/inferred"));
  EXPECT_EQ(std::stod(info("scan2.h5", "/status_counts/diverged")), std::ranges::count(refined["status"], 2));
  EXPECT_NEAR(figure("sampled"), 20000, 400);
  EXPECT_FALSE(exists("scan2.h5.restart"));
  EXPECT_GT(std::stoi(info("scan2.h5", "/checkpoints")), std::stoi(info("scan1.h5", "/checkpoints")) + 4);

  EXPECT_EQ(scan(henon_plane, refine + Names{"--batch-points", "1777"}, 3).differing(refined), Names{});
  EXPECT_EQ(info("scan3.h5", "/refine"), info("scan2.h5", "/refine"));

  constexpr int seeds = 8;
  double wrong = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    dynscan({run() + refine + Names{"--overwrite", "--set", "seed=" + std::to_string(seed)}});
    wrong += std::stod(info("scan.h5", "/refine/wrong"));
  }
  const double expected = seeds * figure("sampled") * found.wrong / (1 - found.computed);
  EXPECT_NEAR(wrong, expected, 3 * std::sqrt(expected));
}

// The period is 2 in a ball, and 1 around it.
const std::string ball = R"yaml(
system:
  type: map
  state: {x: 1, z: uniform()}
  parameters: {a: 0, b: 0, c: 0, radius: 0.6}
  equations: {x: "if(a^2 + b^2 + c^2 < radius^2, -x, x)", z: z}
orbit: {steps: 8}
analysis: {period: {max: 4, refine: false}, last_states: {}}
)yaml";

TEST_P(Refining, FindsASmoothBorderExactlyInOneToThreeAxesOfAnySizesAndKeepsRandomDraws) {
  const auto range = [](const char* name, int points) {
    return std::string(name) + ": {from: -1, to: 0.9, points: " + std::to_string(points) + "}, ";
  };
  for (const std::string& axes :
       {range("a", 10007), range("a", 3) + range("b", 1000), range("a", 700) + "b: [0, 0.5]",
        range("a", 50) + range("b", 131) + range("c", 77)}) {
    const std::string yaml = fmt::format("{}scan: {{{}}}\n", ball, axes);
    const Data dense = scan(yaml);
    EXPECT_EQ(std::ranges::minmax(dense["period"]).max - std::ranges::minmax(dense["period"]).min, 1) << axes;
    const Agreement found =
        compare(scan(yaml + "refine: {by: period, start: 12}"), dense, {"period"}, {"last_states"});
    EXPECT_EQ(found.wrong, 0) << axes;
    EXPECT_LT(found.computed, 0.25) << axes;
  }
}

TEST_P(Refining, ReportsAnIslandThatTheCoarsestGridMisses) {
  const std::string yaml =
      ball + "scan: {a: {from: -1, to: 3, points: 201}, b: {from: -1, to: 3, points: 201}}\n";
  write("scan.yaml", yaml + "refine: {by: period, start: 3}");
  EXPECT_TRUE(contains(dynscan({run()}).err, "were wrong: a share of 0.0"));
  const double island = M_PI * 0.36 / 16;
  EXPECT_LT(std::stod(info("scan.h5", "/refine/wrong_share_95/0")), island);
  EXPECT_GT(std::stod(info("scan.h5", "/refine/wrong_share_95/1")), island);
  EXPECT_LT(std::stod(info("scan.h5", "/refine/wrong_share_95/1")), 1.5 * island);
}

TEST_P(Refining, FollowsWordsAndRatios) {
  const std::string yaml = R"(
system:
  type: map
  state: {theta: 0.1}
  parameters: {Omega: 0.5, K: 1}
  equations: {theta: theta + 2*pi*Omega - K*sin(theta)}
  periodic: {theta: 2*pi}
scan: {Omega: {from: 0, to: 0.5, points: 300}, K: {from: 0.7, to: 1, points: 70}}
orbit: {steps: 600, transient: 300}
analysis: {winding: {of: theta, max: 4}, period: {max: 4, refine: false}, symbols: {partition: {L: theta < 3, R: otherwise}, sort: true}}
)";
  const Data dense = scan(yaml);
  const Agreement ratios = compare(scan(yaml + "refine: {by: winding, start: 20}"), dense,
                                   {"winding_p", "winding_q"}, {"winding", "period"});
  EXPECT_LT(ratios.computed, 0.4);
  EXPECT_LT(ratios.wrong, 2e-3);
  EXPECT_LT(compare(scan(yaml + "refine: {by: [symbols, period], start: 20}"), dense, {"symbols", "period"},
                    {"winding_q"})
                .wrong,
            2e-3);
}

TEST_P(Refining, InfersWholeBundles) {
  const std::string yaml = piecewise_linear + R"(
scan: {a: {from: 1.05, to: 1.7, points: 90}, u: {from: -0.2, to: 0.2, points: 45}, x: [0.1, 0.2, 0.3]}
orbit: {steps: 3000, transient: 500}
analysis: {bandcount: {grid: {x: {from: -2, to: 2, bins: 32}}}, statistics: [max]}
)";
  const Data refined = scan(yaml + "refine: {by: bandcount, start: 17}", {"--batch-points", "50"}, 2);
  const Agreement found = compare(refined, scan(yaml), {"bandcount"}, {"max"}, "bundle_status");
  EXPECT_LT(found.computed, 0.8);
  EXPECT_LT(found.wrong, 5e-3);
  EXPECT_EQ(std::ranges::count(refined["status"], inferred),
            3 * std::ranges::count(refined["bundle_status"], inferred));
}

TEST_P(Refining, LabelsBasinsAsTheDenseScanDoesAndCountsInferredPointsInTheShares) {
  const std::string yaml = henon + R"(
scan: {a: [1.0, 1.066], x: {from: -2, to: 2, points: 200}, y: {from: -1, to: 1, points: 150}}
orbit: {steps: 3000}
analysis: {attractors: {max: 4, max_period: 32}}
)";
  const Data dense = scan(yaml);
  const Data refined = scan(yaml + "refine: {by: attractor, start: 20}");
  EXPECT_EQ(refined["attractor_count"], dense["attractor_count"]);
  const std::size_t starts = std::size_t{200} * 150;
  const auto period = [&](const Data& data, std::size_t point) {
    const double label = data["attractor"][point];
    return label < 0 ? label
                     : data["attractors/period"][point / starts * 4 + static_cast<std::size_t>(label)];
  };
  Values shares(8);
  int wrong = 0;
  for (std::size_t point = 0; point < 2 * starts; ++point) {
    wrong += period(refined, point) != period(dense, point) ? 1 : 0;
    ASSERT_TRUE(refined["status"][point] == inferred || period(refined, point) == period(dense, point))
        << point;
    if (const double label = refined["attractor"][point]; label >= 0)
      shares[point / starts * 4 + static_cast<std::size_t>(label)] += 1.0 / starts;
  }
  EXPECT_LT(wrong, 120);
  EXPECT_GT(std::ranges::count(refined["status"], inferred), starts);
  EXPECT_TRUE(agree(refined["attractors/share"], shares, 1e-12));
  EXPECT_EQ(
      scan(yaml + "refine: {by: attractor, start: 20}", {"--batch-points", "333"}, 3).differing(refined),
      Names{});
}

using BadRefine = ProgramTest;

TEST_F(BadRefine, IsRefusedWithItsCause) {
  const std::string plane = "scan: {a: [1, 1.1], x: [0, 0.1]}\n";
  for (const auto& [rest, message] : std::vector<std::pair<std::string, std::string>>{
           {plane + "analysis: {lyapunov: {}}\nrefine: {by: lyapunov}", "the scan stores none"},
           {plane + "analysis: {period: {}}\nrefine: {by: multiplier}",
            "has no regions of equal value; refine by period"},
           {plane + "analysis: {period: {}}\nrefine: {by: perod}", "did you mean 'period'"},
           {plane + "analysis: {period: {}}\nrefine: {by: period, start: 1}", "refine.start"},
           {plane + "analysis: {period: {}, bandcount: {}}\nrefine: {by: period}",
            "bandcount needs every start"},
           {plane + "analysis: {period: {}, attractors: {}}\nrefine: {by: period}",
            "add attractor to refine.by"},
           {"scan: {a: [1, 2]}\nanalysis: {attractors: {}}\nrefine: {by: attractor}",
            "scan initial values too"},
           {"scan: {a: {values: [1, 2], carry: true}}\nanalysis: {period: {}}\nrefine: {by: period}",
            "remove carry"},
           {"scan: {p: {sobol: 8, ranges: {a: [1, 2]}}}\nanalysis: {period: {}}\nrefine: {by: period}",
            "no neighbours"},
           {"scan: {a: [1, 2], b: [1, 2], x: [1, 2], y: [1, 2]}\nanalysis: {period: {}}\nrefine: {by: "
            "period}",
            "up to 3 axes"},
           {"analysis: {period: {}}\nrefine: {by: period}", "no axis to refine"}}) {
    write("scan.yaml", (henon + "orbit: {steps: 5000}\n").append(rest));
    const Outcome outcome = dynscan({run()});
    EXPECT_EQ(outcome.code, 2) << rest;
    EXPECT_TRUE(contains(outcome.err, message));
  }
}

TEST(RefinementLevels, TheHalvesOfACellHoldJustItsSites) {
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): seeded on purpose
  for (int trial = 0; trial < 300; ++trial) {
    Refine refine{.start = 2 + random() % 5};
    for (u64 axes = 1 + random() % 3; axes > 0; --axes) refine.shape.push_back(2 + random() % 20);
    const Levels levels(refine);
    const auto sites_of = [&](int level, const Runs& cells) {
      const Extents& extents = levels.cells(level);
      std::vector<Stroke> strokes;
      for (const Range& run : cells) {
        for_each_line(run, extents, [&](u64 i, u64 j, Range part) {
          const u64 line = (i * extents[1] + j) * extents[2];
          strokes.push_back({{line + part.begin, line + part.end}});
        });
      }
      Runs sites;
      paint(levels, {{level, strokes}}, {0, levels.sites()}, [&](Range part, u64) { extend(sites, part); });
      return sites;
    };
    for (int level = 0; level < levels.finest(); ++level) {
      const Extents& extents = levels.cells(level);
      const Runs all{{0, extents[0] * extents[1] * extents[2]}};
      ASSERT_EQ(sites_of(level, all), (Runs{{0, levels.sites()}}));
      Runs some;
      for (u64 cell = 0; cell < all[0].end; ++cell) {
        if (random() % 3 == 0) extend(some, {cell, cell + 1});
      }
      ASSERT_EQ(sites_of(level + 1, levels.halved(level, some)), sites_of(level, some));
      ASSERT_EQ(united(subtracted(all, some), some), all);
      ASSERT_EQ(subtracted(some, levels.widened(level, some, 1)), Runs{});
    }
  }
}

}  // namespace
}  // namespace dynscan::test
