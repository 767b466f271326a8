#include "curves/follow.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace dynscan::curves {
namespace {

// In shares of the plane's sides.
struct Pace {
  double longest_step;
  double bend;
  double same;   // curves that are closer than this are one
  double crawl;  // after many steps in a row that are shorter, the curve is given up
  int most_points;
  u64 most_flow_steps;
};
constexpr Pace cheap_pace{0.01, 1e-5, 1e-10, 1e-7, 20'000, 1};
constexpr Pace costly_pace{0.05, 2e-4, 3e-8, 1.5e-3, 600, 600'000};

const Pace& pace_of(const Cycle& cycle) {
  return cycle.type == Cycle::Type::of_flow ? costly_pace : cheap_pace;
}

double gap_between(const Position& a, const Position& b) { return std::hypot(a[0] - b[0], a[1] - b[1]); }

// Positive if two tangents point the same way in the plane.
double agreement(const Solution& a, const Solution& b) {
  const Position first = position_of(a.tangent);
  const Position second = position_of(b.tangent);
  return first[0] * second[0] + first[1] * second[1];
}

bool lies_on(Model& model, const Seed& seed, std::span<const Solution> points, const Position& position) {
  const Pace& pace = pace_of(*seed.cycle);
  Continuation curve(model, *seed.cycle, seed.condition);
  for (std::size_t k = 1; k < points.size(); ++k) {
    const Position a = points[k - 1].position();
    const Position b = points[k].position();
    if (distance_from_segment(position, a, b) > std::min(10 * pace.bend, 0.2 * gap_between(a, b)) + pace.same)
      continue;
    if (std::min(gap_between(a, position), gap_between(b, position)) < pace.same) return true;
    const std::optional<Solution> there = curve.abreast(points[k - 1], points[k], position);
    if (there && gap_between(there->position(), position) < pace.same + 10 * there->error) return true;
  }
  return false;
}

class Follower {
 public:
  Follower(Model& model, const Seed& seed, const std::vector<Track>& known)
      : model_(model),
        seed_(seed),
        cycle_(*seed.cycle),
        known_(known),
        curve_(model, cycle_, seed.condition) {}

  std::optional<Track> run() {
    std::optional<Solution> first = curve_.begin(seed_.unknowns);
    if (!first || !first->lap.violated.empty() || !first->lap.watched_matters) return std::nullopt;
    const auto has_it = [&](const Track& track) { return passes_through(model_, track, first->position()); };
    if (std::any_of(known_.begin(), known_.end(), has_it) || has_collapsed(*first)) return std::nullopt;
    longest_lap_ = 10 * lap_time(cycle_, first->u);
    points_.push_back(std::move(*first));
    const Solution start = points_[0];
    if (!extend()) {
      std::reverse(points_.begin(), points_.end());
      for (Solution& point : points_) point.tangent = moved(point.tangent, -2, point.tangent);
      points_.back().lap = start.lap;
      extend();
    }
    if (points_.size() < 3) return std::nullopt;
    points_.back().lap = {};
    return Track{seed_, std::move(points_), cut_short_};
  }

 private:
  void add(Solution point) {
    if (curve_.distance(points_.back().u, point.u) < 1e-10) points_.pop_back();
    if (!points_.empty()) points_.back().lap = {};
    points_.push_back(std::move(point));
  }

  // Where the curve ends between two points, if it does: at an edge of the plane, at a border of the cycle,
  // or where its complex pair turns real.
  std::optional<Solution> end_between(const Solution& a, Solution b) {
    std::vector<Continuation::Measure> limits;
    for (const int side : {0, 1}) {
      limits.emplace_back([side](const Solution& at) { return at.position()[side]; });
      limits.emplace_back([side](const Solution& at) { return 1 - at.position()[side]; });
    }
    if (seed_.condition.kind == Bifurcation::torus || seed_.condition.kind == Bifurcation::hopf)
      limits.emplace_back([&](const Solution& at) { return pair_margin(cycle_, at.lap); });
    limits.emplace_back([](const Solution& at) { return at.lap.watched_matters ? INFINITY : -INFINITY; });
    for (const int margin : b.lap.violated)
      limits.emplace_back([margin](const Solution& at) { return at.lap.margins[margin]; });
    bool ends = false;
    for (const Continuation::Measure& limit : limits) {
      if (limit(b) >= (ends ? -1e-10 : -1e-13)) continue;
      b = curve_.locate(a, b, limit).at;
      ends = true;
    }
    return ends ? std::optional(std::move(b)) : std::nullopt;
  }

  // A fold of a doubled cycle ends where that shrinks to the undoubled one, whose flip solves the same
  // equations.
  bool has_collapsed(const Solution& point) {
    return seed_.condition.kind != Bifurcation::flip && is_multiple(model_, cycle_, point.u);
  }

  // Where another attempt at this curve was cut short, this one takes over, and must not repeat it.
  bool joins_known(const Solution& point) {
    return std::any_of(known_.begin(), known_.end(), [&](const Track& track) {
      return (track.cut_short || points_.size() < 3) && passes_through(model_, track, point.position());
    });
  }

  // The curve turns back in the plane at a cusp. It also does where its cycle passes through a more symmetric
  // one, but then it runs back over itself, and the tip is its end.
  bool runs_back(std::size_t tip, const Solution& point) {
    return lies_on(model_, seed_, std::span(points_).first(tip + 1), point.position());
  }

  // Closes the curve if the step to `next` passes one of its first points. Several are tried, so that one
  // failure does not send it round again.
  bool closes_with(const Solution& next) {
    const std::array<Solution, 2> step{points_.back(), next};
    for (std::size_t k = 0; k < 5 && k + 5 < points_.size(); ++k) {
      if (agreement(points_[k], next) <= 0 || !lies_on(model_, seed_, step, points_[k].position())) continue;
      points_.erase(points_.begin(), points_.begin() + static_cast<std::ptrdiff_t>(k));
      add(points_[0]);
      return true;
    }
    return false;
  }

  // Adds points at the back. True if the curve has closed.
  bool extend() {
    const Pace& pace = pace_of(cycle_);
    const u64 last_flow_step = model_.steps_taken + pace.most_flow_steps;
    std::size_t tip = 0;  // where it last turned back; 0 once that is settled
    double length = pace.longest_step / 8;
    int crawled = 0;
    bool ended = false;
    for (int count = 0; count < pace.most_points && model_.steps_taken < last_flow_step && !ended; ++count) {
      length = std::min(length, pace.longest_step);
      std::optional<Solution> next = curve_.advance(points_.back(), length, pace.bend);
      if (!next || lap_time(cycle_, next->u) > longest_lap_) break;
      const bool crawls =
          length < pace.crawl || gap_between(points_.back().position(), next->position()) < pace.crawl / 10;
      crawled = crawls ? crawled + 1 : std::max(crawled - 1, 0);
      if (crawled > 15) break;
      if (std::optional<Solution> end = end_between(points_.back(), *next)) {
        if (end->tangent.empty()) end->tangent = next->tangent;
        next = std::move(end);
        ended = true;
      }
      if (has_collapsed(*next) || joins_known(*next) || model_.distance(next->u, Vector(model_.n)) > 1e6) {
        ended = true;
        break;
      }
      if (!ended && agreement(points_.back(), *next) < 0) {
        const Solution before = points_.back();
        add(curve_
                .locate(
                    before, *next, [&](const Solution& at) { return agreement(before, at); }, true)
                .at);
        tip = points_.size() - 1;
      }
      if (tip > 0 && gap_between(points_[tip].position(), next->position()) > pace.longest_step / 2) {
        if (runs_back(tip, *next)) return end_at(tip);
        tip = 0;
      }
      if (closes_with(*next)) return true;
      add(std::move(*next));
    }
    if (tip > 0 && tip + 1 < points_.size() && runs_back(tip, points_[(tip + points_.size()) / 2]))
      return end_at(tip);
    cut_short_ = cut_short_ || (!ended && !is_at_edge(points_.back()));
    return false;
  }

  bool end_at(std::size_t tip) {
    points_.resize(tip + 1);
    return false;
  }

  static bool is_at_edge(const Solution& point) {
    const auto [a, b] = point.position();
    return std::min({a, b, 1 - a, 1 - b}) < 1e-4;
  }

  Model& model_;
  const Seed& seed_;
  const Cycle& cycle_;
  const std::vector<Track>& known_;
  Continuation curve_;
  std::vector<Solution> points_;
  double longest_lap_ = 0;
  bool cut_short_ = false;
};

}  // namespace

double distance_from_segment(const Position& position, const Position& a, const Position& b) {
  const Position chord{b[0] - a[0], b[1] - a[1]};
  const double lead = (position[0] - a[0]) * chord[0] + (position[1] - a[1]) * chord[1];
  const double share = std::clamp(lead / (chord[0] * chord[0] + chord[1] * chord[1] + 1e-300), 0.0, 1.0);
  const Position gap{a[0] + share * chord[0] - position[0], a[1] + share * chord[1] - position[1]};
  return std::sqrt(gap[0] * gap[0] + gap[1] * gap[1]);
}

bool passes_through(Model& model, const Track& track, const Position& position) {
  return lies_on(model, track.seed, track.points, position);
}

std::optional<Track> follow(Model& model, const Seed& seed, const std::vector<Track>& known) {
  return Follower(model, seed, known).run();
}

}  // namespace dynscan::curves
