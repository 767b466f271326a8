#include "curves/curves.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>

#include "base/threads.hpp"
#include "curves/census.hpp"

namespace dynscan::curves {
namespace {

// Calls `task` with each number below `count`, and with a model of its own.
void for_each_task(const Model& model, std::size_t count, int threads,
                   const std::function<void(Model&, std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  const std::size_t wanted = threads > 0 ? threads : allowed_cores().size();
  Threads(std::clamp<std::size_t>(count, 1, wanted), [&](std::size_t) {
    for (std::size_t k = next++; k < count; k = next++) {
      Model own = model;
      task(own, k);
    }
  }).finish();
}

double coordinate_of(const Model& model, int side, u64 index) {
  return std::clamp(model.sides[side].coordinate(model.scan.axes[model.axes[side]].value(index)), 0.0, 1.0);
}

// Evenly spread rows and columns. They keep off the edges, where a parameter often has a degenerate value.
std::vector<Line> lines_of(const Model& model, const LabelGrid& grid, std::size_t wanted) {
  std::vector<Line> lines;
  for (const int along : {0, 1}) {
    const std::size_t available = grid.indices[1 - along].size();
    const std::size_t count = std::min(wanted, available);
    for (std::size_t number = 0; number < count; ++number) {
      std::array<std::size_t, 2> cell{};
      cell[1 - along] = (2 * number + 1) * available / (2 * count);
      Line line{along, coordinate_of(model, 1 - along, grid.indices[1 - along][cell[1 - along]])};
      for (; cell[along] < grid.indices[along].size(); ++cell[along]) {
        const std::array<u64, 2> indices{grid.indices[0][cell[0]], grid.indices[1][cell[1]]};
        const std::size_t place = cell[0] * grid.indices[1].size() + cell[1];
        line.cells.push_back({coordinate_of(model, along, indices[along]), indices, grid.labels.at(place),
                              grid.periods.empty() ? 0 : grid.periods.at(place)});
      }
      std::stable_sort(line.cells.begin(), line.cells.end(),
                       [](const auto& a, const auto& b) { return a.at < b.at; });
      lines.push_back(std::move(line));
    }
  }
  return lines;
}

std::vector<std::pair<Position, u64>> sample_points(const Model& model, const LabelGrid& grid) {
  constexpr std::size_t side = 5;
  std::vector<std::pair<Position, u64>> points;
  for (std::size_t k = 0; k < side * side; ++k) {
    const std::array<u64, 2> indices{
        grid.indices[0][(2 * (k / side) + 1) * grid.indices[0].size() / (2 * side)],
        grid.indices[1][(2 * (k % side) + 1) * grid.indices[1].size() / (2 * side)]};
    points.emplace_back(Position{coordinate_of(model, 0, indices[0]), coordinate_of(model, 1, indices[1])},
                        point_at(model.scan, model.axes, indices, k));
  }
  return points;
}

// Each group of seeds is followed in its order by one thread, so that the threads cannot change the result.
std::vector<Track> follow_all(const Model& model, const std::vector<LineSearch>& searches, int threads) {
  std::map<std::pair<int, Bifurcation>, std::vector<const Seed*>> by_kind;
  for (const LineSearch& search : searches) {
    for (const Seed& seed : search.seeds)
      by_kind[{seed.cycle->period, *seed.condition.kind}].push_back(&seed);
  }
  std::vector<std::vector<const Seed*>> groups;
  groups.reserve(by_kind.size());
  for (auto& [key, seeds] : by_kind) groups.push_back(std::move(seeds));
  std::vector<std::vector<Track>> followed(groups.size());
  for_each_task(model, groups.size(), threads, [&](Model& own, std::size_t number) {
    const std::size_t group = groups.size() - 1 - number;  // Long cycles take longest, so they begin.
    for (const Seed* seed : groups[group]) {
      if (auto track = follow(own, *seed, followed[group])) followed[group].push_back(std::move(*track));
    }
  });
  // An autonomous flow's cycle may gain a crossing along a curve, which two groups then share. And the cycles
  // on both sides of a grazing lead to the same curve.
  Model own = model;
  std::vector<Track> tracks;
  for (std::vector<Track>& group : followed) {
    for (Track& track : group) {
      const auto covers = [&](const Track& whole, const Track& part) {
        const auto has = [&](std::size_t k) { return passes_through(own, whole, part.points[k].position()); };
        return whole.seed.condition.kind == part.seed.condition.kind &&
               whole.seed.cycle->type == part.seed.cycle->type &&
               (!model.is_forced || whole.seed.cycle->period == part.seed.cycle->period) &&
               has(part.points.size() / 4) && has(part.points.size() * 3 / 4);
      };
      if (model.is_flow) {
        if (std::any_of(tracks.begin(), tracks.end(),
                        [&](const Track& other) { return covers(other, track); }))
          continue;
        std::erase_if(tracks, [&](const Track& other) { return covers(track, other); });
      }
      tracks.push_back(std::move(track));
    }
  }
  return tracks;
}

Curve curve_of(Model& model, const Track& track) {
  Curve curve{*track.seed.condition.kind, {}, track.cut_short};
  const Cycle& cycle = *track.seed.cycle;
  for (const Solution& solution : track.points) {
    const auto states = states_of(model, cycle, solution.u);
    if (!states) continue;
    CurvePoint point{.period = cycle.type == Cycle::Type::equilibrium ? 0 : static_cast<int>(states->size())};
    for (const int side : {0, 1}) {
      const double coordinate = solution.position()[side];
      const double edge = coordinate < 0.5 ? 0 : 1;
      point.parameters[side] =
          model.sides[side].value(std::abs(coordinate - edge) < 2e-11 ? edge : coordinate);
    }
    // Of a flow's points, the one that continues the row before. Of a map's, the one on the border, if any.
    auto chosen = states->begin();
    if (cycle.type == Cycle::Type::of_map && curve.kind == Bifurcation::border)
      chosen += track.seed.condition.margin / model.margins();
    if (cycle.type == Cycle::Type::of_flow && !curve.points.empty()) {
      chosen = std::min_element(states->begin(), states->end(), [&](const Vector& a, const Vector& b) {
        return model.distance(a, curve.points.back().state) < model.distance(b, curve.points.back().state);
      });
    }
    point.state =
        states->empty() ? model.wrapped({solution.u.begin(), solution.u.begin() + model.n}) : *chosen;
    curve.points.push_back(std::move(point));
  }
  if (!curve.points.empty() && curve.points.back().parameters < curve.points.front().parameters)
    std::reverse(curve.points.begin(), curve.points.end());
  return curve;
}

}  // namespace
}  // namespace dynscan::curves

namespace dynscan {

std::string_view name_of(Bifurcation kind) {
  constexpr std::array<std::string_view, 5> names{"fold", "flip", "torus", "hopf", "border"};
  return names.at(static_cast<std::size_t>(kind));
}

Curves find_curves(const Scan& scan, const LabelGrid& grid, const CurveOptions& options) {
  curves::Model model(scan);
  measure_sizes(model, curves::sample_points(model, grid));
  const int max_period = options.max_period > 0 ? options.max_period : model.is_flow ? 4 : 8;
  const int wanted = options.lines > 0 ? options.lines : model.is_flow ? 8 : 128;
  const std::vector<curves::Line> lines = curves::lines_of(model, grid, wanted);
  std::vector<curves::LineSearch> searches(lines.size());
  curves::for_each_task(model, lines.size(), options.threads, [&](curves::Model& own, std::size_t k) {
    searches[k] = search_line(own, lines[k], max_period);
  });
  const std::vector<curves::Track> tracks = curves::follow_all(model, searches, options.threads);
  Curves found{std::vector<Curve>(tracks.size()), count_borders(lines, searches, tracks, max_period),
               max_period};
  curves::for_each_task(model, tracks.size(), options.threads, [&](curves::Model& own, std::size_t k) {
    found.curves[k] = curves::curve_of(own, tracks[k]);
  });
  std::erase_if(found.curves, [](const Curve& curve) { return curve.points.size() < 2; });
  return found;
}

}  // namespace dynscan
