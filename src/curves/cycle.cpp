#include "curves/cycle.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace dynscan::curves {
namespace {

// A leg gets about so many rough steps, as far as the unknowns stay below the limit.
constexpr std::size_t steps_of_leg = 4;
constexpr std::size_t most_unknowns = 100;

// The times at which a leg's steps begin and end. Empty if the orbit fails.
Vector step_times(Model& model, const Place& start, double duration) {
  Trajectory orbit(model, start, {rough_tolerance, true, true});
  Vector times{start.time};
  while (orbit.place.time != start.time + duration) {
    if (!orbit.step(start.time + duration)) return {};
    times.push_back(orbit.place.time);
  }
  return times;
}

// At the scan's starting time and whole periods of the force later. At a kick, that is the state after it.
std::optional<std::vector<Vector>> strobed_states(Model& model, const Cycle& cycle, const Vector& unknowns) {
  constexpr double slack = 1e-8;  // in periods
  const auto periods_at = [&](int leg) {
    return (start_of_leg(model, cycle, unknowns, leg).time - model.start_time()) / model.force_period() -
           slack;
  };
  std::vector<Vector> states;
  for (int k = 0, leg = 0; k < cycle.period; ++k) {
    const double periods = std::ceil(periods_at(0)) + k;
    while (leg + 1 < std::ssize(cycle.legs) && periods_at(leg + 1) <= periods) ++leg;
    Trajectory orbit(model, start_of_leg(model, cycle, unknowns, leg), {fine_tolerance, true});
    if (!orbit.run(model.start_time() + periods * model.force_period())) return std::nullopt;
    states.push_back(model.wrapped(orbit.place.x));
  }
  return states;
}

}  // namespace

Place start_of_leg(const Model& model, const Cycle& cycle, const Vector& unknowns, int leg) {
  const auto node = unknowns.begin() + leg * node_size(model);
  return {{node, node + model.n}, model.is_forced ? node[model.n] : 0, cycle.legs[leg].modes};
}

double lap_time(const Cycle& cycle, const Vector& unknowns) {
  if (cycle.type != Cycle::Type::of_flow) return 0;
  return std::accumulate(unknowns.end() - 2 - std::ssize(cycle.legs), unknowns.end() - 2, 0.0);
}

Vector units_of(const Model& model, const Cycle& cycle, const Vector& unknowns) {
  const int nodes = cycle.type == Cycle::Type::of_flow ? static_cast<int>(cycle.legs.size()) : 1;
  // Many nodes together count as much as one.
  const double many = std::sqrt(nodes);
  Vector units(unknowns.size(), 2 * std::abs(lap_time(cycle, unknowns)));
  for (int j = 0; j < nodes * node_size(model); ++j) {
    const int i = j % node_size(model);
    if (i < model.n)
      units[j] = 3 * std::max(model.sizes[i], model.circumference(i) > 0 ? 0 : std::abs(unknowns[j]));
    units[j] *= many;
  }
  units.end()[-1] = units.end()[-2] = 1;
  return units;
}

// Legs that end on planes get equal numbers of steps, and all others equal times.
bool split_legs(Model& model, Cycle& cycle, Vector& unknowns) {
  model.move_to(position_of(unknowns));
  std::vector<Vector> times;
  std::size_t steps = 0;
  for (int k = 0; k < std::ssize(cycle.legs); ++k) {
    times.push_back(
        step_times(model, start_of_leg(model, cycle, unknowns, k), duration_of_leg(cycle, unknowns, k)));
    if (times.back().empty()) return false;
    steps += times.back().size();
  }
  const std::size_t most_legs = std::max<std::size_t>(most_unknowns / (node_size(model) + 1), 1);
  const std::size_t each = std::max<std::size_t>(steps_of_leg, divide_up(steps, most_legs));
  std::vector<Leg> legs;
  Vector nodes;
  Vector durations;
  for (int k = 0; k < std::ssize(cycle.legs); ++k) {
    const Leg& whole = cycle.legs[k];
    const Vector& at = times[k];
    const std::size_t parts = std::max<std::size_t>(at.size() / each, 1);
    Trajectory orbit(model, start_of_leg(model, cycle, unknowns, k), {rough_tolerance, true});
    for (std::size_t part = 1; part <= parts; ++part) {
      const double end =
          cycle.is_smooth() && !model.is_forced
              ? at[part * (at.size() - 1) / parts]
              : std::lerp(at.front(), at.back(), static_cast<double>(part) / static_cast<double>(parts));
      nodes.insert(nodes.end(), orbit.place.x.begin(), orbit.place.x.end());
      if (model.is_forced) nodes.push_back(orbit.place.time);
      durations.push_back(end - orbit.place.time);
      legs.push_back(part == parts ? whole : Leg{whole.modes, true});
      legs.back().begins_on = part == 1 ? whole.begins_on : std::vector<bool>{};
      if (!orbit.run(end)) return false;
    }
  }
  nodes.insert(nodes.end(), durations.begin(), durations.end());
  nodes.insert(nodes.end(), unknowns.end() - 2, unknowns.end());
  unknowns = std::move(nodes);
  cycle.legs = std::move(legs);
  return true;
}

std::optional<std::vector<Vector>> states_of(Model& model, const Cycle& cycle, const Vector& unknowns) {
  model.move_to(position_of(unknowns));
  if (model.is_forced) return strobed_states(model, cycle, unknowns);
  std::vector<Vector> states;
  if (cycle.type != Cycle::Type::of_flow) {
    Place place = start_of_leg(model, cycle, unknowns, 0);
    for (const Leg& leg : cycle.legs) {
      place.modes = leg.modes;
      states.push_back(model.wrapped(place.x));
      place.x = model.equations.values.run(place);
    }
    return states;
  }
  // A leg may begin on the section, and that point must count just once. So unless a jump parts two legs,
  // the second takes over a little later.
  const int legs = static_cast<int>(cycle.legs.size());
  const auto lead = [&](int k) {
    return cycle.legs[(k + legs - 1) % legs].margin < 0 ? 0.00731 * duration_of_leg(cycle, unknowns, k % legs)
                                                        : 0;
  };
  for (int k = 0; k < legs; ++k) {
    const Place start = start_of_leg(model, cycle, unknowns, k);
    Trajectory orbit(model, start, {fine_tolerance, true, false, true});
    if (!orbit.run(start.time + duration_of_leg(cycle, unknowns, k) + lead(k + 1))) return std::nullopt;
    orbit.reset(cycle.legs[k].resets);
    for (const Place& crossing : orbit.crossings) {
      if (crossing.time >= start.time + lead(k)) states.push_back(model.wrapped(crossing.x));
    }
  }
  return states;
}

bool is_multiple(Model& model, const Cycle& cycle, const Vector& unknowns) {
  if (cycle.period < 2) return false;
  const std::vector<Vector> states = states_of(model, cycle, unknowns).value_or(std::vector<Vector>{});
  const double accuracy = cycle.type == Cycle::Type::of_flow ? 2e-5 : 1e-7;
  for (std::size_t shift = 1; shift < states.size(); ++shift) {
    bool same = states.size() % shift == 0;
    for (std::size_t k = shift; k < states.size() && same; ++k)
      same = model.distance(states[k], states[k - shift]) < accuracy;
    if (same) return true;
  }
  return false;
}

}  // namespace dynscan::curves
