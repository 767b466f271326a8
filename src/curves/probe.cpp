#include "curves/probe.hpp"

#include <algorithm>
#include <cmath>

#include "diagnosis/point_model.hpp"

namespace dynscan::curves {
namespace {

// A return within this share of the variables' sizes is worth trying Newton's method on.
constexpr double close_return = 0.03;
constexpr double probe_tolerance = 2e-4;

// No orbit need be much longer than the scan's own. A forced one is limited by its count of periods.
double orbit_time(const Model& model) {
  return model.is_forced ? INFINITY : PointModel(model.scan, 0).fixed_value(model.scan.system.times().time);
}

class Prober {
 public:
  Prober(Model& model, const Position& position, int max_period)
      : model_(model), position_(position), max_period_(max_period) {
    model.move_to(position);
  }

  void run_map(Place place) {
    for (const int steps : {60, 300, 1500}) {
      std::vector<Place> last;
      for (int k = steps + max_period_; k >= 0; --k) {
        if (k <= max_period_) last.push_back(place);
        place.x = model_.wrapped(model_.equations.values.run(place));
      }
      if (!all_finite(place.x) || try_returns(last, {})) return;
    }
  }

  void run_flow(const Place& start) {
    Trajectory orbit(model_, start, {probe_tolerance, false, false, true});
    const double until = start.time + 2 * orbit_time(model_);
    for (int round = 0; round < 4; ++round) {
      const std::size_t wanted = orbit.crossings.size() + max_period_ + 4 + 8 * round;
      bool ended = false;
      for (int steps = 0; steps < 1500 && !ended && orbit.crossings.size() < wanted; ++steps) {
        if (!orbit.step(until)) return;
        ended = orbit.place.time == until;
      }
      if (!model_.is_forced && try_equilibrium(orbit.place.x)) return;
      if (try_returns(orbit.crossings, orbit.jumps) || ended) return;
    }
  }

  std::vector<Attractor> found;

 private:
  bool try_cycle(Cycle cycle, Vector guess) {
    guess.insert(guess.end(), position_.begin(), position_.end());
    std::optional<Solution> solution = Continuation(model_, cycle, {.fixed_at = position_[0]}).solve(guess);
    bool good = solution && solution->lap.violated.empty() && is_stable(cycle, solution->lap);
    // Newton's method may have changed the number of crossings.
    if (good && cycle.type == Cycle::Type::of_flow)
      cycle.period =
          static_cast<int>(states_of(model_, cycle, solution->u).value_or(std::vector<Vector>{}).size());
    good = good && cycle.period <= max_period_ && !is_multiple(model_, cycle, solution->u) &&
           !is_at_rest(cycle, solution->u) &&
           (cycle.type != Cycle::Type::of_flow || split_legs(model_, cycle, solution->u));
    model_.move_to(position_);
    if (!good) return false;
    cycle.rate = 0;
    for (const auto each : solution->lap.spectrum) cycle.rate = std::max(cycle.rate, std::abs(each));
    found.push_back({std::move(cycle), std::move(*solution)});
    return true;
  }

  // An equilibrium closes after any time.
  bool is_at_rest(const Cycle& cycle, const Vector& u) {
    if (cycle.type != Cycle::Type::of_flow || model_.is_forced) return false;
    const Vector& velocity = model_.equations.values.run(model_.free_place(u));
    for (int i = 0; i < model_.n; ++i) {
      if (std::abs(velocity[i]) * lap_time(cycle, u) > 1e-5 * model_.sizes[i]) return false;
    }
    return true;
  }

  // True if the orbit has reached it.
  bool try_equilibrium(const Vector& x) {
    const Leg leg{model_.modes_at(model_.free_place(x))};
    if (found.empty()) try_cycle({Cycle::Type::equilibrium, 0, {leg}, Vector(model_.n)}, x);
    return !found.empty() && model_.distance(x, found[0].solution.u) < 1e-3;
  }

  Vector turns_between(const Vector& first, const Vector& last) const {
    Vector turns(model_.n);
    for (int i = 0; i < model_.n; ++i)
      turns[i] = model_.circumference(i) > 0 ? std::round((last[i] - first[i]) / model_.circumference(i)) : 0;
    return turns;
  }

  bool try_map_cycle(int period, const Place& first) {
    Cycle cycle{Cycle::Type::of_map, period};
    Place place = first;
    for (int k = 0; k < period; ++k) {
      cycle.legs.push_back({model_.modes_at(place)});
      place.x = model_.equations.values.run(place);
    }
    cycle.turns = turns_between(first.x, place.x);
    return try_cycle(std::move(cycle), first.x);
  }

  // A cycle with jumps begins just after one.
  bool try_flow_cycle(int period, Place first, Place last, const std::vector<Trajectory::Jump>& jumps) {
    Cycle cycle{Cycle::Type::of_flow, period};
    const double duration = last.time - first.time;
    Vector guess;
    Vector durations;
    const auto add_node = [&](const Place& at) {
      guess.insert(guess.end(), at.x.begin(), at.x.end());
      if (model_.is_forced) guess.push_back(at.time);
    };
    if (jumps.empty() || jumps.back().after.time < first.time) {
      cycle.legs.push_back({last.modes});
      add_node(first);
      durations.push_back(duration);
    } else {
      last = jumps.back().after;
      const auto miss = [&](const Trajectory::Jump& jump) {
        return std::abs(last.time - duration - jump.after.time);
      };
      auto jump = std::min_element(jumps.begin(), jumps.end(),
                                   [&](const auto& a, const auto& b) { return miss(a) < miss(b); });
      for (first = jump->after; ++jump != jumps.end();) {
        cycle.legs.push_back(jump->leg);
        add_node(jump[-1].after);
        durations.push_back(jump->after.time - jump[-1].after.time);
      }
      if (durations.empty()) return false;
    }
    cycle.turns = turns_between(first.x, last.x);

    if (cycle.is_smooth() && model_.is_forced) {
      // The modes of the force's own switches would be those of a later period.
      guess.back() = model_.start_time() + search_phase * model_.force_period();
      cycle.legs[0].modes = model_.modes_at(model_.free_place(first.x, guess.back()));
    }
    guess.insert(guess.end(), durations.begin(), durations.end());
    return try_cycle(std::move(cycle), std::move(guess));
  }

  // An orbit that converges slowly to a flip returns best after two laps, so divisors are tried too.
  bool try_returns(const std::vector<Place>& states, const std::vector<Trajectory::Jump>& jumps) {
    std::vector<bool> tried(max_period_ + 1);
    double best = close_return;
    for (int lag = 1; lag <= max_period_ && lag < std::ssize(states); ++lag) {
      const double gap = model_.distance(states.back().x, states.end()[-1 - lag].x);
      if (gap >= best) continue;
      best = model_.is_flow ? gap / 2 : best;
      for (int period = 1; period <= lag; ++period) {
        if (lag % period != 0 || tried[period]) continue;
        tried[period] = true;
        const Place& first = states.end()[-1 - period];
        if (model_.is_flow ? try_flow_cycle(period, first, states.back(), jumps)
                           : try_map_cycle(period, first))
          return true;
      }
    }
    return false;
  }

  Model& model_;
  Position position_;
  int max_period_;
};

// The largest size of each variable in both halves of a short orbit. None if it fails.
std::optional<std::array<Vector, 2>> sizes_along(Model& model, Place place) {
  constexpr int steps = 600;
  std::array<Vector, 2> largest{Vector(model.n), Vector(model.n)};
  std::optional<Trajectory> orbit;
  if (model.is_flow) orbit.emplace(model, place, Trajectory::Settings{probe_tolerance});
  const double until = model.is_flow ? place.time + orbit_time(model) : 0;
  for (int k = 0; k < steps; ++k) {
    for (int i = 0; i < model.n; ++i) {
      if (!(std::abs(place.x[i]) <= model.scan.bound)) return std::nullopt;
      largest[2 * k / steps][i] = std::max(largest[2 * k / steps][i], std::abs(place.x[i]));
    }
    if (orbit && orbit->place.time != until && !orbit->step(until)) return std::nullopt;
    place.x = orbit ? orbit->place.x : model.equations.values.run(place);
  }
  return largest;
}

}  // namespace

Place start_at(const Model& model, u64 point) {
  return model.free_place(model.wrapped(PointModel(model.scan, point).start().x), model.start_time());
}

std::vector<Attractor> probe(Model& model, const Position& position, Place start, int max_period) {
  Prober prober(model, position, max_period);
  if (model.is_flow) {
    prober.run_flow(start);
  } else {
    prober.run_map(std::move(start));
  }
  return std::move(prober.found);
}

void measure_sizes(Model& model, const std::vector<std::pair<Position, u64>>& points) {
  const Vector first = start_at(model, points[0].second).x;
  double largest = 0;
  for (const double each : first) largest = std::max(largest, std::abs(each));
  for (int i = 0; i < model.n; ++i)
    model.sizes[i] = first[i] != 0 ? std::abs(first[i]) : largest > 0 ? largest : 1;
  std::vector<Vector> early(model.n);
  std::vector<Vector> late(model.n);
  for (const auto& [position, point] : points) {
    model.move_to(position);
    const auto sizes = sizes_along(model, start_at(model, point));
    for (int i = 0; i < model.n && sizes; ++i) {
      const auto& [before, after] = *sizes;
      if (before[i] > 0) early[i].push_back(before[i]);
      // A variable that dies away says nothing of its size.
      if (after[i] > 1e-4 * before[i]) late[i].push_back(after[i]);
    }
  }
  for (int i = 0; i < model.n; ++i) {
    Vector& seen = late[i].empty() ? early[i] : late[i];
    std::sort(seen.begin(), seen.end());
    if (!seen.empty()) model.sizes[i] = seen[seen.size() * 2 / 3];
    if (model.circumference(i) > 0) model.sizes[i] = model.circumference(i) / 4;
  }
}

}  // namespace dynscan::curves
