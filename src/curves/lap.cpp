// The equations of a cycle and their derivatives.
#include <algorithm>
#include <cmath>

#include "curves/cycle.hpp"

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
        node_(node_size(model)),
        map_(node_, node_) {
    model.move_to(position_of(u_));
    for (int i = 0; i < node_; ++i) map_(i, i) = 1;
    lap_.residual.resize(count_ - 2);
    lap_.jacobian = Matrix(count_ - 2, count_);
    lap_.mean.resize(n_);
  }

  std::optional<Lap> run() {
    if (cycle_.type == Cycle::Type::of_flow) {
      for (int k = 0; k < std::ssize(cycle_.legs); ++k) {
        if (!take_leg(k)) return std::nullopt;
      }
    } else {
      begin_at(0);
      for (const Leg& leg : cycle_.legs) take_map_step(leg);
      join(0, 0);
      extend_map(0, -1);
    }
    if (!all_finite(lap_.residual) || !all_finite(lap_.jacobian.entries)) return std::nullopt;
    lap_.spectrum = eigenvalues(map_);
    return lap_.spectrum.empty() ? std::nullopt : std::optional(std::move(lap_));
  }

 private:
  void begin_at(int leg) {
    place_ = start_of_leg(model_, cycle_, u_, leg);
    slopes_ = Matrix(n_ + 3, count_);
    for (int i = 0; i < node_; ++i) slopes_(i, leg * node_ + i) = 1;
    slopes_(n_ + 1, count_ - 2) = slopes_(n_ + 2, count_ - 1) = 1;
  }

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

  void take_map_step(const Leg& leg) {
    place_.modes = leg.modes;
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
    const int legs = static_cast<int>(cycle_.legs.size());
    const int unknown = legs * node_ + k;
    const double time = lap_time(cycle_, u_);
    if (time <= 0) return false;
    begin_at(k);
    Trajectory orbit(model_, place_, {request_.tolerance, true, true});
    place_ = orbit.place;
    add_end_margins(leg.begins_on, 1);
    if (k > 0 && cycle_.legs[k - 1].goes_on) orbit.dips = std::move(dips_);
    if (!orbit.run(place_.time + u_[unknown])) return false;
    place_ = orbit.place;
    dips_ = std::move(orbit.dips);
    lap_.mean = moved(std::move(lap_.mean), 1 / time, orbit.integral);
    chain_state([&](int i, int column) { return orbit.slopes(i, column); });
    const Vector& velocity = model_.equations.values.run(place_);
    for (int i = 0; i < n_; ++i) slopes_(i, unknown) += velocity[i];
    slopes_(n_, unknown) += 1;
    add_end_margins(leg.ends_on, -1);
    for (int j = 0; j < model_.margins() && !leg.goes_on; ++j) add_margin(dips_[j].value, dips_[j].place, j);
    if (leg.margin >= 0) add_margin(u_[unknown] / time, place_, -1);

    const int next = (k + 1) % legs;
    const bool has_planes = cycle_.is_smooth() && !model_.is_forced;
    const bool shares_time = leg.goes_on && !has_planes;
    if (shares_time) {
      lap_.residual[unknown] = u_[unknown] - u_[unknown + 1];
      lap_.jacobian(unknown, unknown) = 1;
      lap_.jacobian(unknown, unknown + 1) = -1;
    } else {
      end_on_surface(leg, next, unknown);
    }
    for (const int reset : leg.resets) apply(model_.resets[reset].map);
    join(k, next);
    extend_map(k, shares_time ? -1 : unknown);
    return true;
  }

  // The surface is a switch's, or the end of the force's periods, or the plane on which the next leg begins.
  void end_on_surface(const Leg& leg, int next, int row) {
    Vector slope(n_ + 3);
    double& residual = lap_.residual[row];
    const Function::Expansion constants = model_.constants();
    if (leg.margin >= 0) {
      const Function::Expansion surfaces = model_.surfaces.expand(place_);
      residual = surfaces.value(leg.margin / 2) - leg.level;
      for (int k = 0; k < n_ + 3; ++k) slope[k] = surfaces.slope(leg.margin / 2, k);
    } else if (model_.is_forced) {
      const double periods = cycle_.period + search_phase;
      residual = place_.time - model_.start_time() - periods * model_.force_period();
      for (int k = 0; k < n_ + 3; ++k)
        slope[k] = (k == n_ ? 1 : 0) - constants.slope(n_ + 1, k) - periods * constants.slope(n_, k);
    } else {
      const Vector anchor = start_of_leg(model_, cycle_, request_.anchor, next).x;
      const Vector& across = model_.equations.values.run(model_.free_place(anchor));
      for (int i = 0; i < n_; ++i) {
        const double turns = next == 0 ? cycle_.turns[i] : 0;
        slope[i] = across[i] / model_.sizes[i] / model_.sizes[i];
        residual += slope[i] * (place_.x[i] - turns * constants.value(i) - anchor[i]);
        for (const int k : {n_ + 1, n_ + 2}) slope[k] -= slope[i] * turns * constants.slope(i, k);
      }
    }
    for (int j = 0; j < count_; ++j) lap_.jacobian(row, j) = chained([&](int k) { return slope[k]; }, j);
  }

  // The equations that make a leg end where the next begins.
  void join(int leg, int next) {
    const Function::Expansion constants = model_.constants();
    const double own = cycle_.type == Cycle::Type::equilibrium ? 0 : 1;
    for (int i = 0; i < node_; ++i) {
      const int row = leg * node_ + i;
      const int target = next * node_ + i;
      const double turns = next > 0 ? 0 : i < n_ ? cycle_.turns[i] : cycle_.period;
      lap_.residual[row] =
          (i < n_ ? place_.x[i] : place_.time) - own * u_[target] - turns * constants.value(i);
      for (int j = 0; j < count_; ++j) lap_.jacobian(row, j) = slopes_(i, j) - (j == target ? own : 0);
      for (const int k : {1, 2}) lap_.jacobian(row, count_ - 3 + k) -= turns * constants.slope(i, n_ + k);
    }
  }

  // Multiplies the return map's derivative by a leg's. The unknown `duration`, if there is one, adapts to
  // keep the leg's end on its surface, which gives the saltation at a jump.
  void extend_map(int leg, int duration) {
    const auto size = [&](int i) { return i < n_ ? model_.sizes[i] : model_.force_period(); };
    Matrix product(node_, node_);
    for (int k = 0; k < node_; ++k) {
      const int start = leg * node_ + k;
      const double delay =
          duration < 0 ? 0 : -lap_.jacobian(duration, start) / lap_.jacobian(duration, duration);
      for (int i = 0; i < node_; ++i) {
        const double entry = slopes_(i, start) + (duration < 0 ? 0 : slopes_(i, duration) * delay);
        for (int j = 0; j < node_; ++j) product(i, j) += entry * size(k) / size(i) * map_(k, j);
      }
    }
    map_ = std::move(product);
  }

  Model& model_;
  const LapRequest& request_;
  const Cycle& cycle_;
  const Vector& u_;
  int n_;
  int count_;  // of the unknowns
  int node_;
  Matrix map_;  // the return map's derivative so far, in sizes of the variables
  std::vector<Trajectory::Dip> dips_;
  Place place_;
  Matrix slopes_;  // of the state, the time and the coordinates
  Lap lap_;
};

}  // namespace

std::optional<Lap> run_lap(Model& model, const LapRequest& request) {
  return LapRunner(model, request).run();
}

}  // namespace dynscan::curves
