#include "diagnosis/retrace.hpp"

#include <algorithm>
#include <cmath>

namespace dynscan {
namespace {

double largest_size(const State& x) {
  double largest = 0;
  for (const double value : x) largest = std::isnan(value) ? INFINITY : std::max(largest, std::abs(value));
  return largest;
}

// About a tenth of a second's worth.
int affordable_evaluations(const System& system) {
  return std::clamp(10'000'000 / static_cast<int>(system.graph.needed_by(system.equations).size()), 100,
                    100'000);
}

Retraced retrace_map(PointModel& model, Place at, double span, double bound, const Watcher& watcher) {
  const Scan& scan = model.scan;
  constexpr double steps_between_tests = 512;
  const double end = std::min(at.time + span, static_cast<double>(scan.system.steps().count));
  std::optional<Place> escape;  // where it went beyond the bound, if it has not come back
  for (int left = affordable_evaluations(scan.system); at.time < end; --left) {
    if (left == 0) return {Retraced::Kind::too_slow, at};
    if (watcher && watcher(at)) return {Retraced::Kind::watched, at};
    const Place next{at.time + 1, model.values(scan.system.equations, at)};
    if (!std::isfinite(largest_size(next.x))) {
      if (escape) return {Retraced::Kind::beyond_bound, *escape};
      return {Retraced::Kind::undefined, at, 0, model.blame(scan.system.equations, at, "the equation for")};
    }
    at = next;
    if (largest_size(at.x) <= bound) {
      escape.reset();
    } else if (!escape) {
      escape = at;
    }
    if (escape && (std::fmod(at.time, steps_between_tests) == 0 || at.time == end))
      return {Retraced::Kind::beyond_bound, *escape};
  }
  return {Retraced::Kind::survived, at};
}

// RK4, whose error is that of one step beside two of half its length.
class CarefulFlow {
 public:
  CarefulFlow(PointModel& model, const Place& from)
      : model_(model), system_(model.scan.system), ending_{.place = from} {
    for (const double value : from.x) peak_.push_back(std::abs(value));
  }

  Retraced follow(double span, double bound, const Watcher& watcher) {
    const Times& flow = system_.times();
    Place& at = ending_.place;
    const double length = model_.fixed_value(flow.time);
    const double start = model_.fixed_value(flow.start);
    const double heading = length < 0 ? -1 : 1;
    const double end = heading * std::min(heading * at.time + span, heading * (start + length));
    double& size = ending_.step = std::abs(end - at.time) * 1e-9;
    for (int left = affordable_evaluations(system_) / 8; heading * at.time < heading * end; --left) {
      const double shortest = 1e-13 * std::max(std::abs(at.time - start), 1e-12 * std::abs(length));
      if (left == 0) return ended(Retraced::Kind::too_slow);
      if (watcher && watcher(at)) return ended(Retraced::Kind::watched);
      size = std::max(size, shortest);
      const double error = attempt(heading * std::min(size, std::abs(end - at.time)), size < 1e4 * shortest);
      if (error > 1 && size == shortest)
        return ended(std::isinf(error) ? Retraced::Kind::undefined : Retraced::Kind::singular);
      if (largest_size(at.x) > bound) return ended(Retraced::Kind::beyond_bound);
      size *= std::clamp(0.8 * std::pow(error, -0.2), 0.3, 3.0);
    }
    return ended(Retraced::Kind::survived);
  }

 private:
  Retraced ended(Retraced::Kind kind) {
    ending_.kind = kind;
    return ending_;
  }

  std::optional<Place> rk4(const Place& from, double h) {
    Place stage = from;
    Place end{from.time + h, from.x};
    for (const auto& [weight, next] : {std::pair{1.0, 0.5}, {2.0, 0.5}, {2.0, 1.0}, {1.0, 0.0}}) {
      const State slope = model_.values(system_.equations, stage);
      if (!std::isfinite(largest_size(slope))) {
        ending_.blame = model_.blame(system_.equations, stage, "the equation for");
        return std::nullopt;
      }
      stage.time = from.time + next * h;
      for (std::size_t i = 0; i < slope.size(); ++i) {
        end.x[i] += h * weight / 6 * slope[i];
        stage.x[i] = from.x[i] + next * h * slope[i];
      }
    }
    return end;
  }

  // Takes the step if it can. Returns its error over the tolerance, which is infinite if a term is not
  // finite. A step over an event is refused until it is `short_enough` to place the reset at its end.
  double attempt(double h, bool short_enough) {
    const Place from = ending_.place;
    const std::optional<Place> whole = rk4(from, h);
    const std::optional<Place> half = whole ? rk4(from, h / 2) : std::nullopt;
    std::optional<Place> to = half ? rk4(*half, h / 2) : std::nullopt;
    if (!whole || !to) return INFINITY;
    const double tolerance = model_.scan.single_precision ? 1e-5 : 1e-7;
    const double least = 1e-9 * std::max(largest_size(peak_), largest_size(to->x)) + 1e-300;
    double error = 0;
    for (std::size_t i = 0; i < peak_.size(); ++i)
      error = std::max(error, std::abs(to->x[i] - whole->x[i]) /
                                  (tolerance * (std::abs(to->x[i]) + 1e-3 * peak_[i] + least)));
    if (error > 1) return std::min(error, 1e300);
    for (const Event& event : system_.ode().events) {
      const double before = model_.values({event.zero}, from)[0];
      const double after = model_.values({event.zero}, *to)[0];
      if (!(before * after < 0) || after * event.direction < 0) continue;
      if (!short_enough) return 32;
      if ((ending_.blame = model_.blame(event.reset, *to, "an event's value for"))) return INFINITY;
      to->x = model_.values(event.reset, *to);
    }
    for (std::size_t i = 0; i < peak_.size(); ++i) {
      if (system_.circumferences[i] != no_node) {
        const double full = model_.fixed_value(system_.circumferences[i]);
        to->x[i] -= full * std::floor(to->x[i] / full);
      }
      peak_[i] = std::max(peak_[i], std::abs(to->x[i]));
    }
    ending_.place = *to;
    return error;
  }

  PointModel& model_;
  const System& system_;
  Retraced ending_;
  State peak_;
};

}  // namespace

Retraced retrace(PointModel& model, const Place& from, double span, double bound, const Watcher& watcher) {
  return model.scan.system.is<Ode>() ? CarefulFlow(model, from).follow(span, bound, watcher)
                                     : retrace_map(model, from, span, bound, watcher);
}

// The Jacobian's largest eigenvalue is found by the power method.
bool is_stiff(PointModel& model, const Place& at, double step) {
  constexpr int rounds = 40;
  State vector;
  for (std::size_t i = 0; i < at.x.size(); ++i) vector.push_back(std::sin(static_cast<double>(i + 1)));
  double log_growth = 0;
  for (int round = -rounds; round < rounds; ++round) {
    vector = model.tangent_image(at, vector);
    const double growth = largest_size(vector);
    if (!std::isnormal(growth)) return false;
    for (double& component : vector) component /= growth;
    if (round >= 0) log_growth += std::log(growth);
  }
  return step * std::exp(log_growth / rounds) > 1;
}

}  // namespace dynscan
