// Agents against known results, and move for move against a loop over one agent after the other.
#include <fmt/core.h>

#include <algorithm>
#include <complex>
#include <numeric>
#include <set>

#include "agents/plain_colony.hpp"

namespace dynscan::test {
namespace {

using Agent = PlainColony::Agent;

std::string example(const std::string& name) { return read_file(source_path("configs/" + name + ".yaml")); }

double mean_of(const Values& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

// The states after the first step and after the last, which is what a PlainColony needs.
Names two_samples(int steps) {
  return {"--set", fmt::format("orbit={{steps: {}, sample: {}}}", steps, steps - 1), "--set",
          "analysis={clusters: {}, last_states: {count: 2}, last_agents: {count: 2}}"};
}

double fitness(const PlainLattice& cells, Place site, double object) {
  double neighbours = 0, differences = 0;
  for (const Place& step : adjacent(2)) {
    const double other = cells.at(site + step);
    neighbours += other != 0 ? 1 : 0;
    differences += other != 0 ? std::abs(other - object) : 0;
  }
  return std::max(0.0, (neighbours - differences / (1.25 * 1000 / 999)) / 9);
}

DYNSCAN_ON_BOTH_BACKENDS(Agents);

TEST_P(Agents, LumerAndFaietasAntsLeaveAbout113Clusters) {
  // The mean of 8 colonies is known to about 4, both here and in the reference.
  EXPECT_NEAR(mean_of(scan(example("ants_lumer_faieta"), two_samples(10'000))["clusters"]), 113, 12);

  // So many ants are often in each other's way.
  const Data data =
      scan(example("ants_lumer_faieta"), two_samples(60) + Names{"--set", "system.agents.count=5001"});
  for (const int point : {0, 7}) {
    PlainColony plain(data, point, {1, 100, 100}, "periodic");
    for (u64 step = 2; step <= 60; ++step) {
      plain.act(step, [&](Agent& ant) {
        double& cell = plain.cell(ant);
        double& load = ant.values[0];
        const double f = fitness(plain.cells, ant.site, load + cell);
        if ((load == 0 && cell != 0 && ant.draws[0] < std::pow(0.1 / (0.1 + f), 2)) ||
            (load != 0 && cell == 0 && ant.draws[1] < (f < 0.15 ? 2 * f : 1)))
          std::swap(cell, load);
        plain.move(ant, adjacent(2)[static_cast<int>(8 * ant.draws[2])], true);
      });
    }
    plain.expect_as_in(data);
  }
}

TEST_P(Agents, SleepingAntsLeaveAbout104Clusters) {
  const Names three{"--set", "scan.colony.realisations=3"};
  EXPECT_NEAR(mean_of(scan(example("ants_a4c"), two_samples(10'000) + three)["clusters"]), 104, 8);

  const Data data = scan(example("ants_a4c"), two_samples(100) + three);
  PlainColony plain(data, 2, {1, 100, 100}, "periodic");
  for (u64 step = 2; step <= 100; ++step) {
    plain.act(step, [&](Agent& ant) {
      double& cell = plain.cell(ant);
      if (ant.draws[0] >= 0.1 * 0.1 / (0.1 * 0.1 + std::pow(fitness(plain.cells, ant.site, cell), 2))) return;
      std::map<double, std::vector<Place>> steps;
      for (const Place& to : adjacent(2)) {
        if (plain.cells.at(ant.site + to) == 0)
          steps[fitness(plain.cells, ant.site + to, cell)].push_back(to);
      }
      if (steps.empty()) return;
      const std::vector<Place>& best = steps.rbegin()->second;
      plain.move(ant, best[static_cast<int>(static_cast<double>(best.size()) * ant.draws[1])], true);
      std::swap(cell, plain.cell(ant));
    });
  }
  plain.expect_as_in(data);
}

TEST_P(Agents, LangtonsAntBuildsItsHighwayAfterAbout10000Steps) {
  const Data data = scan(example("langton_ant"), {"--set", "analysis.last_agents.count=11500"});
  const Values rows = column_of(data, "last_agents", 0), columns = column_of(data, "last_agents", 1);
  std::set<std::pair<double, double>> black;
  std::complex<double> site{64, 64}, heading{-1, 0};
  for (std::size_t step = 0; step < 11'500; ++step) {
    const bool was_white = black.emplace(site.real(), site.imag()).second;
    if (!was_white) black.erase({site.real(), site.imag()});
    heading *= std::complex<double>(0, was_white ? -1 : 1);
    site += heading;
    ASSERT_EQ(std::complex(rows[step], columns[step]), site) << step;
  }
  // On the highway, it is two sites further along a diagonal every 104 steps.
  std::size_t first = 11'500 - 104;
  while (first > 0 && rows[first + 103] - rows[first - 1] == 2 &&
         columns[first + 103] - columns[first - 1] == -2)
    --first;
  EXPECT_NEAR(static_cast<double>(first), 10'000, 50);
  EXPECT_EQ(data.strings("agent_value"), (Names{"i", "j", "down", "right"}));
}

TEST_P(Agents, ThatShareSitesInThreeDimensionsFollowAScentWhichSpreads) {
  const Data data = scan(R"yaml(
system:
  type: lattice
  shape: [5, 6, 35]
  boundary: reflect
  cells: int
  state: {c: {scatter: {40: 100}}}
  equations: {c: "floor((2*c + neumann(c))/9) + agents"}
  agents:
    count: 150
    exclusive: false
    start: i == 0 && k < 2
    state: {tired: "mod(agent, 7)", heading: j}
    rules:
      - {when: "c[0,0,-1] < 50", set: {c: c + 9, tired: tired + 1}}
      - {when: tired > 20 + (mean(c) > 5), set: {tired: 0}, move: {by: [0, heading, 2]}}
      - move: {among: neumann, where: agents < 3, weight: "c[-1,0,0] + 8*(dj == heading)"}
        then: {heading: dj + di}
scan: {colony: {realisations: 2}})yaml",
                         two_samples(200));
  PlainColony plain(data, 1, {5, 6, 35}, "reflect");
  for (u64 step = 2; step <= 200; ++step) {
    const double mean = mean_of(plain.cells.cells);
    plain.act(step, [&](Agent& agent) {
      double& tired = agent.values[0];
      double& heading = agent.values[1];
      if (plain.cells.at(agent.site + Place{0, 0, -1}) < 50) plain.cell(agent) += 9, tired += 1;
      if (tired > 20 + (mean > 5 ? 1 : 0)) {
        tired = 0;
        plain.move(agent, {0, static_cast<int>(heading), 2}, false);
        return;
      }
      std::vector<Place> lots;  // as many of each step as its weight
      for (const Place& to : adjacent(3, false)) {
        if (number_of(plain.cells, agent.site + to) < 0 || plain.crowd.at(agent.site + to) >= 3) continue;
        const double weight = plain.cells.at(agent.site + to + Place{-1, 0, 0}) + (to[1] == heading ? 8 : 0);
        lots.insert(lots.end(), static_cast<std::size_t>(weight), to);
      }
      if (lots.empty()) return;
      const Place to = lots[static_cast<int>(static_cast<double>(lots.size()) * agent.draws[0])];
      if (plain.move(agent, to, false)) heading = to[1] + to[0];
    });
    auto crowd = plain.crowd.cells.begin();
    plain.cells.step([&](auto at) {
      double sum = 2 * at(0, 0, 0);
      for (const auto& [i, j, k] : adjacent(3, false)) sum += at(i, j, k);
      return std::floor(sum / 9) + *crowd++;
    });
  }
  plain.expect_as_in(data);
}

// They begin on a copy in bytes, which their heaps or their crowd then outgrow.
const std::string heapers = R"yaml(
system:
  type: lattice
  shape: [50, 70]
  boundary: {fixed: 1}
  parameters: {gift: 1, pull: 0, room: 50, ants: 300}
  state: {c: {scatter: {-3: 500}}}
  agents:
    count: ants
    exclusive: false
    start: i < room
    rules:
      - {when: "c[1,0] != 1 && uniform() < 0.7", set: {c: c + gift}}
      - {when: uniform() < pull, move: {to: [20, 69]}}
      - move: random
)yaml";

TEST_P(Agents, GoOnWithValuesOfAnySize) {
  const Data data =
      scan(heapers + "scan: {gift: [0, 1, 20, 0.25], pull: [0, 0.6], room: [50]}", two_samples(150));
  for (int point = 0; point < 8; ++point) {
    PlainColony plain(data, point, {1, 50, 70}, "fixed");
    for (u64 step = 2; step <= 150; ++step) {
      plain.act(step, [&](Agent& agent) {
        if (plain.cells.at(agent.site + Place{0, 1, 0}) != 1 && agent.draws[0] < 0.7)
          plain.cell(agent) += data["gift"][point / 2];
        const Place home{0, 20 - agent.site[1], 69 - agent.site[2]};
        const bool pulled = agent.draws[1] < data["pull"][point % 2];
        plain.move(agent, pulled ? home : adjacent(2)[static_cast<int>(8 * agent.draws[2])], false);
      });
    }
    plain.expect_as_in(data);
  }
}

TEST_P(Agents, FailWhereTheyHaveNoRoomOrWriteTooMuch) {
  write("scan.yaml", heapers + "scan: {gift: [1, 1e10], pull: [0], room: [0, 1]}");
  const Outcome outcome = dynscan({run() + two_samples(150)});
  EXPECT_TRUE(contains(outcome.err, "too few sites"));
  const Data data(path("scan.h5"));
  EXPECT_EQ(data["status"], (Values{3, 1, 3, 2}));
  EXPECT_EQ(data["clusters"][0], -1);
}

// Each hops to the right with a small chance if there is room, so the order in which they act hardly matters.
const std::string exclusion = R"yaml(
system:
  type: lattice
  shape: [200]
  parameters: {density: 0.5, chance: 0.05}
  state: {wear: 0}
  agents:
    count: 200*density
    state: {hops: 0}
    rules: [{when: uniform() < chance, move: {by: [1]}, then: {hops: hops + 1}}]
scan: {density: [0.1, 0.5, 0.8], ring: {realisations: 4}, chance: {values: [0.02, 0.03], carry: true}}
orbit: {steps: 20000}
analysis: {last_agents: {}}
precision: single
)yaml";

TEST_P(Agents, OfAnExclusionProcessFlowAsTheirDensityDemands) {
  const Data data = scan(exclusion);
  const Values sites = column_of(data, "last_agents", 0), hops = column_of(data, "last_agents", 1);
  ASSERT_EQ(hops.size(), 3U * 4 * 2 * 160);
  for (std::size_t i = 0; i < 3; ++i) {
    const auto count = static_cast<std::size_t>(std::round(200 * data["density"][i]));
    double total = 0;
    for (std::size_t ring = 0; ring < 4; ++ring) {
      const std::size_t first = ((4 * i + ring) * 2 + 1) * 160;
      total += std::accumulate(&hops[first], &hops[first] + count, 0.0);
      EXPECT_EQ(std::set(&sites[first], &sites[first] + count).size(), count);
      EXPECT_EQ(std::isnan(hops[first + 159]), count < 160);
    }
    // All placings are equally likely, so that is how often the next site is free. Both points of a line
    // count.
    const double expected = (0.02 + 0.03) * 20'000 * static_cast<double>(200 - count) / 199;
    EXPECT_NEAR(total / 4 / static_cast<double>(count), expected, 0.03 * expected) << count;
  }
  EXPECT_EQ(scan(exclusion, {"--batch-points", "4", "--checkpoint-every", "2ms"}, 2).differing(data),
            Names{});
  if (backend() == "cuda") {
    EXPECT_EQ(scan(exclusion, {"--backend", "cpu"}).differing(data), Names{});
  }
}

TEST_P(Agents, AreNotNeededToScatterCellsAndCountTheirClusters) {
  const Data data = scan(R"yaml(
system:
  type: lattice
  shape: [9, 37]
  boundary: reflect
  cells: bit
  parameters: {ones: 0}
  state: {c: {scatter: {1: ones}}}
  equations: {c: c}
scan: {ones: [0, 1, 111, 333], soup: {realisations: 300}}
orbit: {steps: 1}
analysis: {clusters: {}, last_states: {}})yaml");
  Values times_set(333);
  double pairs = 0;
  for (int point = 0; point < 1200; ++point) {
    const PlainLattice plain({1, 9, 37}, "reflect", data["last_states"], point);
    ASSERT_EQ(std::ranges::count(plain.cells, 1), data["ones"][point / 300]);
    ASSERT_EQ(data["clusters"][point], count_clusters(plain)) << point;
    for (std::size_t site = 0; site < 333 && point / 300 == 2; ++site) {
      times_set[site] += plain.cells[site];
      pairs += plain.cells[site] * plain.cells[(site + 1) % 333];
    }
  }
  // No site is preferred, and none goes with the next: both are within four deviations of chance.
  double chi_square = 0;
  for (const double times : times_set) chi_square += std::pow(times - 100, 2) / (300 * 2.0 / 9);
  EXPECT_NEAR(chi_square, 333, 4 * std::sqrt(2 * 333.0));
  EXPECT_NEAR(pairs / 300, 111.0 * 110 / 332, 4 * 4.1 / std::sqrt(300.0));
}

}  // namespace
}  // namespace dynscan::test
