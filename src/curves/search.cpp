#include "curves/search.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

namespace dynscan::curves {
namespace {

using End = Stretch::End;

bool has_slow_multiplier(const Lap& lap) {
  return std::any_of(lap.spectrum.begin(), lap.spectrum.end(), [](auto each) { return each.real() > 0.3; });
}

class LineSearcher {
 public:
  LineSearcher(Model& model, const Line& line, int max_period)
      : model_(model), line_(line), max_period_(max_period), has_bundles_(has_bundles()) {}

  LineSearch run() {
    for (const std::size_t cell : cells_to_probe()) {
      const Line::Cell& chosen = line_.cells[cell];
      const int starts = !has_bundles_ ? 1 : model_.is_flow ? 2 : 4;
      if (!has_bundles_ && is_covered(chosen)) continue;
      for (int k = 0; k < starts; ++k) {
        model_.move_to(line_.position(chosen.at));
        const u64 start = (chosen.indices[0] + chosen.indices[1] * 7) * starts + k;
        examine(chosen.at, start_at(model_, point_at(model_.scan, model_.axes, chosen.indices, start)));
      }
    }
    // What is born at a bifurcation may fill less than a cell, or coexist with what the scan shows.
    for (int left = model_.is_flow ? 12 : 64; left > 0 && !beyond_.empty(); --left, beyond_.pop_front())
      examine(beyond_.front().first, beyond_.front().second);
    return std::move(found_);
  }

 private:
  bool has_bundles() const {
    const Scan& scan = model_.scan;
    return scan.layout.points > scan.axes[model_.axes[0]].points * scan.axes[model_.axes[1]].points;
  }

  // The middle of each run of equal labels, the longest first, and evenly spaced cells within long runs.
  std::vector<std::size_t> cells_to_probe() {
    const std::vector<Line::Cell>& cells = line_.cells;
    std::vector<Range> runs;
    for (u64 k = 0; k < cells.size(); ++k) {
      if (k == 0 || cells[k].label != cells[k - 1].label) runs.push_back({k, k});
      ++runs.back().end;
    }
    std::erase_if(runs, [&](const Range& run) { return cells[run.begin].period > max_period_; });
    const auto rank = [&](const Range& run) { return std::pair(cells[run.begin].period > 0, run.size()); };
    std::stable_sort(runs.begin(), runs.end(),
                     [&](const Range& a, const Range& b) { return rank(a) > rank(b); });
    runs.resize(std::min<std::size_t>(runs.size(), model_.is_flow ? 20 : 200));
    const u64 spacing = divide_up(cells.size(), model_.is_flow ? 8 : 32);
    found_.examined.resize(cells.size());
    std::vector<std::size_t> chosen;
    for (const Range& run : runs) {
      const u64 count = divide_up(run.size(), spacing);
      for (u64 k = 0; k < count; ++k) chosen.push_back(run.begin + (2 * k + 1) * run.size() / (2 * count));
      for (u64 k = run.begin; k < run.end; ++k) found_.examined[k] = true;
    }
    return chosen;
  }

  // A flow's probe is costly, and is left out where a cycle of the scan's period is known already.
  bool is_covered(const Line::Cell& cell) const {
    return model_.is_flow &&
           std::any_of(found_.stretches.begin(), found_.stretches.end(), [&](const Stretch& each) {
             return cell.period > 0 && each.cycle->period == cell.period &&
                    each.samples.front().at < cell.at && cell.at < each.samples.back().at;
           });
  }

  bool is_known(const Attractor& attractor, double at) const {
    const auto matches = [&](const Stretch& stretch) {
      const Cycle& cycle = *stretch.cycle;
      const bool counts_vary = cycle.type == Cycle::Type::of_flow && !model_.is_forced;
      if (cycle.type != attractor.cycle.type || (!counts_vary && cycle.period != attractor.cycle.period))
        return false;
      for (std::size_t k = 1; k < stretch.samples.size(); ++k) {
        const Stretch::Sample& a = stretch.samples[k - 1];
        const Stretch::Sample& b = stretch.samples[k];
        if (at < a.at - 1e-9 || at > b.at + 1e-9) continue;
        for (int i = 0; i < model_.n; ++i) {
          const double miss = std::abs(attractor.solution.lap.mean[i] - (a.mean[i] + b.mean[i]) / 2);
          if (miss > std::abs(a.mean[i] - b.mean[i]) + 1e-3) return false;
        }
        return true;
      }
      return false;
    };
    return std::any_of(found_.stretches.begin(), found_.stretches.end(), matches);
  }

  void examine(double at, const Place& start) {
    for (Attractor& attractor : probe(model_, line_.position(at), start, max_period_)) {
      if (is_known(attractor, at)) continue;
      Stretch stretch{std::make_shared<const Cycle>(attractor.cycle), {{at, attractor.solution.lap.mean}}};
      Continuation branch(model_, *stretch.cycle, {.fixed_side = 1 - line_.along, .fixed_at = line_.across});
      std::optional<Solution> first = branch.begin(attractor.solution.u);
      if (!first) continue;
      std::array<Vector, 2> last;
      for (const int side : {0, 1}) {
        if ((heading(*first) > 0) != (side == 1)) first->tangent = moved(first->tangent, -2, first->tangent);
        stretch.ends[side] = walk(branch, *first, stretch, last[side]);
        if (side == 0) std::reverse(stretch.samples.begin(), stretch.samples.end());
      }
      for (const int side : {0, 1}) look_beyond(stretch, side, last[side]);
      found_.stretches.push_back(std::move(stretch));
    }
  }

  void look_beyond(const Stretch& stretch, int side, const Vector& unknowns) {
    if (stretch.ends[side] == End::edge) return;
    const std::array<double, 2> ends{stretch.samples.front().at, stretch.samples.back().at};
    // A doubled cycle lasts for about a fifth as long. Close to a pitchfork, orbits leave too slowly.
    const bool branches = stretch.ends[side] == End::branch_point;
    const double gap = std::min(0.08 * (ends[1] - ends[0]), branches ? 0.04 : 0.01);
    const double at = ends[side] + (side == 0 ? -gap : gap);
    if (at < 0 || at > 1) return;
    Place start = start_of_leg(model_, *stretch.cycle, unknowns, 0);
    if (stretch.cycle->type == Cycle::Type::of_flow) {
      // A leg may begin on an event's surface, where a new orbit would set the event off again.
      model_.move_to(position_of(unknowns));
      Trajectory orbit(model_, start, {rough_tolerance, true});
      if (!orbit.run(start.time + duration_of_leg(*stretch.cycle, unknowns, 0) / 2)) return;
      start = orbit.place;
    }
    for (int i = 0; i < model_.n; ++i) start.x[i] += 0.01 * model_.sizes[i] / (i + 1);
    beyond_.emplace_back(at, model_.free_place(start.x, start.time));
  }

  double along(const Solution& solution) const { return solution.position()[line_.along]; }
  double heading(const Solution& solution) const { return position_of(solution.tangent)[line_.along]; }

  // What happens between two points of a branch.
  struct Finding {
    Solution at;
    End end = End::lost;
    Condition condition;
    bool is_last = false;  // the branch does not go on
  };

  // In the order in which they are met.
  std::vector<Finding> findings(Continuation& branch, const Cycle& cycle, const Solution& a,
                                const Solution& b) {
    std::vector<Finding> all;
    const bool rests = cycle.type == Cycle::Type::equilibrium;
    const bool turns_back = (heading(a) > 0) != (heading(b) > 0);
    using enum Bifurcation;
    for (const Bifurcation kind : rests ? std::vector{fold, hopf} : std::vector{fold, flip, torus}) {
      const double sign = branch.test(kind, a.lap) < 0 ? -1 : 1;
      const auto measure = [&](const Solution& at) { return sign * branch.test(kind, at.lap); };
      // At a fold, a multiplier passes 1 and the branch turns back. With only one of the two, it meets
      // another.
      if (kind == fold && turns_back && measure(b) >= 0) all.push_back({b, End::branch_point});
      if (measure(b) >= 0) continue;
      Continuation::Root root = branch.locate(a, b, measure);
      if (kind == fold && !turns_back) {
        all.push_back({std::move(root.at), End::branch_point});
        continue;
      }
      if ((kind == torus || kind == hopf) && pair_margin(cycle, root.at.lap) <= 0) continue;
      all.push_back({std::move(root.at), root.exact ? End::bifurcation : End::lost, {kind}});
    }
    for (const int margin : b.lap.violated) {
      Continuation::Root root =
          branch.locate(a, b, [&](const Solution& at) { return at.lap.margins[margin]; });
      const bool collides = root.exact && a.lap.margins[margin] > -1e-9;
      all.push_back({std::move(root.at), collides ? End::bifurcation : End::lost, {border, margin}, true});
    }
    // A switch within a branch that was not taken is beyond its margin already when that branch is entered.
    const auto collides = [](const Finding& each) { return each.is_last && each.end == End::bifurcation; };
    if (std::any_of(all.begin(), all.end(), collides))
      std::erase_if(all, [](const Finding& each) { return each.is_last && each.end == End::lost; });
    std::stable_sort(all.begin(), all.end(), [&](const Finding& first, const Finding& second) {
      return branch.distance(a.u, first.at.u) < branch.distance(a.u, second.at.u);
    });
    return all;
  }

  // Follows a cycle while it is stable. An equilibrium is cheap, and is followed further.
  End walk(Continuation& branch, Solution here, Stretch& stretch, Vector& last) {
    const Cycle& cycle = *stretch.cycle;
    const bool is_costly = cycle.type == Cycle::Type::of_flow;
    const double longest_lap = 10 * lap_time(cycle, here.u);
    std::optional<End> end;
    const auto note = [&](const Solution& stable) {
      if (end) return;
      stretch.samples.push_back({along(stable), stable.lap.mean});
      last = stable.u;
    };
    last = here.u;
    double length = 0.005;
    for (int steps = 0; steps < (is_costly ? 120 : 1000); ++steps) {
      length = std::min(length, is_costly ? 0.06 : 0.02);
      std::optional<Solution> next = branch.advance(here, length, 1);
      if (!next) break;
      // A step over the birth of a doubled cycle may land on the undoubled one.
      if (has_slow_multiplier(here.lap) && is_multiple(model_, cycle, next->u)) return End::branch_point;
      for (const Finding& finding : findings(branch, cycle, here, *next)) {
        const bool is_inside = along(finding.at) >= 0 && along(finding.at) <= 1;
        if (finding.end == End::bifurcation && is_inside)
          found_.seeds.push_back({stretch.cycle, finding.condition, finding.at.u});
        note(finding.at);
        if (!end) end = is_inside ? finding.end : End::edge;
        if (finding.is_last || cycle.type != Cycle::Type::equilibrium) return *end;
      }
      if (!end && !is_stable(cycle, next->lap) && !is_stable(cycle, here.lap)) return End::lost;
      here = std::move(*next);
      note(here);
      if (along(here) < 0 || along(here) > 1) return end.value_or(End::edge);
      if (lap_time(cycle, here.u) > longest_lap) break;
      // The cycle of a linear piece runs off to infinity where its multiplier reaches 1.
      if (model_.distance(here.u, Vector(model_.n)) > 1e6) break;
    }
    return end.value_or(End::lost);
  }

  Model& model_;
  const Line& line_;
  int max_period_;
  bool has_bundles_;
  LineSearch found_;
  std::deque<std::pair<double, Place>> beyond_;
};

}  // namespace

LineSearch search_line(Model& model, const Line& line, int max_period) {
  return LineSearcher(model, line, max_period).run();
}

}  // namespace dynscan::curves
