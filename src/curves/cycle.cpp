#include "curves/cycle.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace dynscan::curves {
namespace {

// An orbit may rest on a surface, so rounding must not put it beyond.
constexpr double margin_noise = 1e-9;

// Goes once round a cycle, and carries the derivatives of its place by the unknowns.
class LapRunner {
 public:
  LapRunner(Model& model, const LapRequest& request)
      : model_(model),
        request_(request),
        cycle_(request.cycle),
        u_(request.unknowns),
        n_(model.n),
        count_(static_cast<int>(u_.size())),
        closing_(n_ + (cycle_.type == Cycle::Type::of_flow && model.is_forced ? 1 : 0)),
        place_{{u_.begin(), u_.begin() + n_}, closing_ > n_ ? u_[n_] : 0, {}},
        slopes_(n_ + 3, count_) {
    model.move_to(position_of(u_));
    for (int i = 0; i < closing_; ++i) slopes_(i, i) = 1;
    slopes_(n_ + 1, count_ - 2) = slopes_(n_ + 2, count_ - 1) = 1;
    lap_.residual.resize(count_ - 2);
    lap_.jacobian = Matrix(count_ - 2, count_);
    lap_.mean.resize(n_);
  }

  std::optional<Lap> run() {
    for (int k = 0; k < std::ssize(cycle_.legs); ++k) {
      place_.modes = cycle_.legs[k].modes;
      if (cycle_.type != Cycle::Type::of_flow) {
        take_map_step();
      } else if (!take_leg(k)) {
        return std::nullopt;
      }
    }
    close();
    if (!all_finite(lap_.residual) || !all_finite(lap_.jacobian.entries)) return std::nullopt;
    lap_.spectrum = eigenvalues(return_map());
    return lap_.spectrum.empty() ? std::nullopt : std::optional(std::move(lap_));
  }

 private:
  // The derivative by an unknown of a term whose own derivatives are `slope`.
  template <class Slope>
  double chained(const Slope& slope, int unknown) const {
    double sum = 0;
    for (int k = 0; k < n_ + 3; ++k) sum += slopes_(k, unknown) == 0 ? 0 : slope(k) * slopes_(k, unknown);
    return sum;
  }

  template <class Slope>
  void chain_state(const Slope& slope) {
    Matrix next = slopes_;
    for (int i = 0; i < n_; ++i) {
      for (int j = 0; j < count_; ++j) next(i, j) = chained([&](int k) { return slope(i, k); }, j);
    }
    slopes_ = std::move(next);
  }

  void apply(Function& function) {
    const Function::Expansion f = function.expand(place_);
    chain_state([&](int i, int k) { return f.slope(i, k); });
    for (int i = 0; i < n_; ++i) place_.x[i] = f.value(i);
  }

  void add_margin(double value, const Place& at, int margin, bool can_be_violated = true) {
    const int index = static_cast<int>(lap_.margins.size());
    lap_.margins.push_back(value);
    if (value < -margin_noise && can_be_violated) lap_.violated.push_back(index);
    if (index == request_.watched && margin >= 0 && std::isfinite(value))
      lap_.watched_matters = model_.matters(at, margin);
  }

  void take_map_step() {
    const std::vector<Model::Margin> margins = model_.margins_at(place_);
    bool differs = false;
    if (std::any_of(margins.begin(), margins.end(), [](const auto& each) { return each.value < 0; })) {
      const Vector held = model_.equations.values.run(place_);
      const Vector& right = model_.equations.values.run(model_.free_place(place_.x));
      differs = model_.is_flow ? held != right : model_.distance(held, right) > 1e-14;
    }
    for (int k = 0; k < model_.margins(); ++k) add_margin(margins[k].value, place_, k, differs);
    lap_.mean = moved(std::move(lap_.mean), 1.0 / cycle_.legs.size(), signature(model_, place_.x));
    apply(model_.equations);
  }

  // On a surface that it is meant to touch, a leg must go the right way. From any other it must stay away.
  void add_end_margins(const std::vector<bool>& touches, double direction) {
    const std::vector<Model::Margin> margins = model_.margins_at(place_);
    for (int k = 0; k < std::ssize(touches); ++k) {
      const double speed = direction * margins[k].rate * lap_time(cycle_, u_);
      add_margin(model_.switches[k / 2].is_kink ? INFINITY
                 : touches[k]                   ? speed
                                                : margins[k].value,
                 place_, k);
    }
  }

  bool take_leg(int k) {
    const Leg& leg = cycle_.legs[k];
    const int unknown = closing_ + k;
    const double duration = u_[unknown];
    if (lap_time(cycle_, u_) <= 0) return false;
    Trajectory orbit(model_, place_, {request_.tolerance, true, true});
    place_ = orbit.place;
    add_end_margins(leg.begins_on, 1);
    if (!orbit.run(place_.time + duration)) return false;
    place_ = orbit.place;
    lap_.mean = moved(std::move(lap_.mean), 1 / lap_time(cycle_, u_), orbit.integral);
    chain_state([&](int i, int column) { return orbit.slopes(i, column); });
    const Vector& velocity = model_.equations.values.run(place_);
    for (int i = 0; i < n_; ++i) slopes_(i, unknown) += velocity[i];
    slopes_(n_, unknown) += 1;
    add_end_margins(leg.ends_on, -1);
    for (int j = 0; j < model_.margins(); ++j) add_margin(orbit.dips[j], orbit.dip_places[j], j);
    add_margin(duration / lap_time(cycle_, u_), place_, -1);
    end_leg(leg, unknown);
    for (const int reset : leg.resets) apply(model_.resets[reset].map);
    return true;
  }

  // The equation of the surface on which a leg ends.
  void end_leg(const Leg& leg, int row) {
    Vector slope(n_ + 3);
    double& residual = lap_.residual[row];
    if (leg.margin >= 0) {
      const Function::Expansion surfaces = model_.surfaces.expand(place_);
      residual = surfaces.value(leg.margin / 2) - leg.level;
      for (int k = 0; k < n_ + 3; ++k) slope[k] = surfaces.slope(leg.margin / 2, k);
    } else if (model_.is_forced) {
      const Function::Expansion constants = model_.constants();
      residual = place_.time - model_.start_time() - cycle_.period * model_.force_period();
      for (int k = 0; k < n_ + 3; ++k)
        slope[k] = (k == n_ ? 1 : 0) - constants.slope(n_ + 1, k) - cycle_.period * constants.slope(n_, k);
    } else {
      const Vector& anchor = request_.anchor;
      const Vector& across =
          model_.equations.values.run(model_.free_place({anchor.begin(), anchor.begin() + n_}));
      const Function::Expansion constants = model_.constants();
      for (int i = 0; i < n_; ++i) {
        slope[i] = across[i] / model_.sizes[i] / model_.sizes[i];
        residual += slope[i] * (place_.x[i] - cycle_.turns[i] * constants.value(i) - anchor[i]);
        for (const int k : {n_ + 1, n_ + 2}) slope[k] -= slope[i] * cycle_.turns[i] * constants.slope(i, k);
      }
    }
    for (int j = 0; j < count_; ++j) lap_.jacobian(row, j) = chained([&](int k) { return slope[k]; }, j);
  }

  void close() {
    const Function::Expansion constants = model_.constants();
    const double own = cycle_.type == Cycle::Type::equilibrium ? 0 : 1;
    for (int i = 0; i < closing_; ++i) {
      const double turns = i < n_ ? cycle_.turns[i] : cycle_.period;
      lap_.residual[i] = (i < n_ ? place_.x[i] : place_.time) - own * u_[i] - turns * constants.value(i);
      for (int j = 0; j < count_; ++j) lap_.jacobian(i, j) = slopes_(i, j) - (i == j ? own : 0);
      for (const int k : {1, 2}) lap_.jacobian(i, count_ - 3 + k) -= turns * constants.slope(i, n_ + k);
    }
  }

  // The derivative of the map from the start to the end, when the durations adapt to keep each leg's end on
  // its surface. That includes the saltation at each jump.
  Matrix return_map() const {
    const int legs = count_ - 2 - closing_;
    Matrix by_durations(legs, legs);
    Matrix durations(legs, closing_);
    for (int row = 0; row < legs; ++row) {
      for (int j = 0; j < legs; ++j) by_durations(row, j) = lap_.jacobian(closing_ + row, closing_ + j);
      for (int j = 0; j < closing_; ++j) durations(row, j) = -lap_.jacobian(closing_ + row, j);
    }
    Lu lu;
    lu.factor(by_durations);
    lu.solve(durations);
    const auto size = [&](int i) { return i < n_ ? model_.sizes[i] : model_.force_period(); };
    Matrix map(closing_, closing_);
    for (int i = 0; i < closing_; ++i) {
      for (int j = 0; j < closing_; ++j) {
        double entry = slopes_(i, j);
        for (int k = 0; k < legs; ++k) entry += slopes_(i, closing_ + k) * durations(k, j);
        map(i, j) = entry * size(j) / size(i);
      }
    }
    return map;
  }

  Model& model_;
  const LapRequest& request_;
  const Cycle& cycle_;
  const Vector& u_;
  int n_;
  int count_;    // of the unknowns
  int closing_;  // the unknowns that return after a lap
  Place place_;
  Matrix slopes_;  // of the state, the time and the coordinates
  Lap lap_;
};

}  // namespace

std::optional<Lap> run_lap(Model& model, const LapRequest& request) {
  return LapRunner(model, request).run();
}

double lap_time(const Cycle& cycle, const Vector& unknowns) {
  if (cycle.type != Cycle::Type::of_flow) return 0;
  return std::accumulate(unknowns.end() - 2 - std::ssize(cycle.legs), unknowns.end() - 2, 0.0);
}

Vector units_of(const Model& model, const Cycle& cycle, const Vector& unknowns) {
  Vector units(unknowns.size(), 2 * std::abs(lap_time(cycle, unknowns)));
  for (int i = 0; i < model.n; ++i)
    units[i] = 3 * std::max(model.sizes[i], model.circumference(i) > 0 ? 0 : std::abs(unknowns[i]));
  units.end()[-1] = units.end()[-2] = 1;
  return units;
}

std::optional<std::vector<Vector>> states_of(Model& model, const Cycle& cycle, const Vector& unknowns) {
  model.move_to(position_of(unknowns));
  Place place{{unknowns.begin(), unknowns.begin() + model.n}, 0, {}};
  const bool is_flow_cycle = cycle.type == Cycle::Type::of_flow;
  const bool is_smooth = cycle.legs[0].margin < 0;
  if (is_flow_cycle && model.is_forced) place.time = is_smooth ? model.start_time() : unknowns[model.n];
  std::vector<Vector> states;
  auto duration = unknowns.end() - 2 - (is_flow_cycle ? std::ssize(cycle.legs) : 0);
  // A smooth cycle may begin on the section, and must count that point just once. So it is taken from a
  // little later on.
  const double lead = is_flow_cycle && is_smooth ? 0.00731 * *duration / std::max(cycle.period, 1) : 0;
  const double begin = place.time + lead;
  for (const Leg& leg : cycle.legs) {
    place.modes = leg.modes;
    if (!is_flow_cycle) {
      states.push_back(model.wrapped(place.x));
      place.x = model.equations.values.run(place);
      continue;
    }
    Trajectory orbit(model, place, {1e-7, true, false, true});
    if (!orbit.run(place.time + *duration++ + lead)) return std::nullopt;
    orbit.reset(leg.resets);
    place = orbit.place;
    for (const Place& crossing : orbit.crossings) {
      if (crossing.time >= begin) states.push_back(model.wrapped(crossing.x));
    }
  }
  return states;
}

bool repeats_itself(const Model& model, const std::vector<Vector>& states) {
  for (std::size_t shift = 1; shift < states.size(); ++shift) {
    bool same = states.size() % shift == 0;
    for (std::size_t k = shift; k < states.size() && same; ++k)
      same = model.distance(states[k], states[k - shift]) < 1e-6;
    if (same) return true;
  }
  return false;
}

}  // namespace dynscan::curves
