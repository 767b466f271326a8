#include "curves/continuation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace dynscan::curves {
namespace {

// Newton's method ends with an error below one of the first two. If rounding stops it before, the last two
// must hold.
constexpr double converged = 2e-11;
constexpr double roughly_converged = 2e-7;
constexpr double state_accuracy = 3e-9;
constexpr double plane_accuracy = 2e-10;

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// The lap's Jacobian and further rows, for unknowns in their units. Each row is divided by its largest entry,
// and so are the entries of `sides`.
Matrix balanced(const Lap& lap, const std::vector<const Vector*>& rows, const Vector& units, Vector& sides) {
  Matrix matrix = lap.jacobian;
  for (const Vector* row : rows) matrix.entries.insert(matrix.entries.end(), row->begin(), row->end());
  matrix.rows += static_cast<int>(rows.size());
  sides.resize(matrix.rows);
  for (int i = 0; i < matrix.rows; ++i) {
    double largest = 1e-300;
    for (int j = 0; j < matrix.columns; ++j) largest = std::max(largest, std::abs(matrix(i, j) *= units[j]));
    for (int j = 0; j < matrix.columns; ++j) matrix(i, j) /= largest;
    sides[i] /= largest;
  }
  return matrix;
}

std::vector<Vector> free_directions(const Lap& lap, const std::vector<const Vector*>& rows,
                                    const Vector& units) {
  Vector unused;
  std::vector<Vector> basis = null_space(balanced(lap, rows, units, unused));
  for (Vector& direction : basis) {
    for (std::size_t j = 0; j < units.size(); ++j) direction[j] *= units[j];
  }
  return basis;
}

Vector unit_vector(std::size_t size, std::size_t index, double length = 1) {
  Vector vector(size);
  vector[index] = length;
  return vector;
}

}  // namespace

double Continuation::condition_at(const Vector& u, const Lap& lap) const {
  if (!condition_.kind) return position_of(u)[condition_.fixed_side] - condition_.fixed_at;
  return condition_.kind == Bifurcation::border ? lap.margins[condition_.margin]
                                                : test(*condition_.kind, lap);
}

std::optional<Lap> Continuation::lap_at(const Vector& u, const Vector& anchor) {
  return run_lap(model_,
                 {cycle_, u, anchor, condition_.margin, is_rough() ? rough_tolerance : fine_tolerance});
}

Vector Continuation::normal_to(const Vector& direction, const Vector& u) const {
  Vector normal = units_of(model_, cycle_, u);
  for (std::size_t j = 0; j < normal.size(); ++j) normal[j] = direction[j] / normal[j] / normal[j];
  return normal;
}

double Continuation::distance(const Vector& a, const Vector& b) const {
  const Vector gap = moved(b, -1, a);
  return std::sqrt(dot(gap, normal_to(gap, a)));
}

// The cycle's own equations have exact derivatives. Those of the condition are estimates, which Broyden's
// rule improves; they decide how fast the solution is reached, and not where it lies.
std::optional<Solution> Continuation::correct(const Vector& guess, const Vector& normal, Vector gradient,
                                              double reach) {
  const Vector units = units_of(model_, cycle_, guess);
  const int count = static_cast<int>(guess.size());
  // A flow's gradient is known only along the cycles, so its first correction only returns to those.
  const int trusted_from = condition_.kind && cycle_.type == Cycle::Type::of_flow ? 1 : 0;
  Vector u = guess;
  Vector change;
  double value_before = 0;
  double size_before = INFINITY;
  for (int iteration = 0; iteration < 14; ++iteration) {
    std::optional<Lap> lap = lap_at(u, guess);
    if (!lap) return std::nullopt;
    const double value = condition_at(u, *lap);
    if (condition_.kind && iteration > trusted_from && size_before > 1e-9) {
      const Vector along = normal_to(change, guess);
      gradient = moved(gradient, (value - value_before - dot(gradient, change)) / dot(along, change), along);
    }
    Matrix step(count, 1);
    step.entries = lap->residual;
    step.entries.insert(step.entries.end(),
                        {iteration < trusted_from ? 0 : value, dot(normal, moved(u, -1, guess))});
    Lu lu;
    lu.factor(balanced(*lap, {&gradient, &normal}, units, step.entries));
    lu.solve(step);
    if (!all_finite(step.entries)) return std::nullopt;
    double size = 0;
    for (const double each : step.entries) size = std::max(size, std::abs(each));
    change = units;
    for (int j = 0; j < count; ++j) change[j] *= -step.entries[j] / std::max(1.0, size / 0.2);
    Vector before = std::exchange(u, moved(u, 1, change));
    const double in_plane = std::hypot(change[count - 2], change[count - 1]);
    const bool stalls = iteration > trusted_from + 1 && size > 0.5 * size_before;
    const bool is_costly = cycle_.type == Cycle::Type::of_flow;
    // While the corrections shrink fast, the next would be smaller again by about the last ratio.
    const double left =
        is_costly && iteration > trusted_from ? size * std::clamp(size / size_before, 0.02, 1.0) : size;
    if (iteration >= trusted_from && (left < (is_rough() ? roughly_converged : converged) ||
                                      (stalls && size < state_accuracy && in_plane < plane_accuracy)))
      return Solution{std::move(u), std::move(*lap), std::move(gradient), {},
                      {},           in_plane,        std::move(before),   guess};
    if (distance(guess, u) > reach || (stalls && size > size_before && iteration > (is_costly ? 2 : 4)))
      return std::nullopt;
    // Only stable cycles are sought along a line, and the multipliers soon show one that is far from it.
    if (is_rough() && iteration > 0 &&
        std::any_of(lap->spectrum.begin(), lap->spectrum.end(), [](auto each) { return std::abs(each) > 4; }))
      return std::nullopt;
    value_before = value;
    size_before = size;
  }
  return std::nullopt;
}

bool Continuation::add_gradient(Solution& solution) {
  const std::size_t count = solution.u.size();
  if (!condition_.kind) {
    solution.gradient = unit_vector(count, count - 2 + condition_.fixed_side);
    return true;
  }
  // A flow's laps are costly, so only the two directions in which the cycle stays one are tried.
  const bool is_costly = cycle_.type == Cycle::Type::of_flow;
  const Vector units = units_of(model_, cycle_, solution.u);
  std::vector<Vector> directions =
      is_costly ? free_directions(solution.lap, {}, units) : std::vector<Vector>{};
  for (std::size_t j = 0; j < count && !is_costly; ++j) directions.push_back(unit_vector(count, j, units[j]));
  const Vector& from = solution.lap_unknowns;
  const double nudge = is_costly ? 3e-7 : 1e-8;
  solution.gradient.assign(count, 0);
  for (const Vector& direction : directions) {
    const Vector u = moved(from, nudge, direction);
    const std::optional<Lap> there = lap_at(u, solution.anchor);
    if (!there) return false;
    const double slope = (condition_at(u, *there) - condition_at(from, solution.lap)) / nudge;
    solution.gradient = moved(solution.gradient, slope, normal_to(direction, solution.u));
  }
  return all_finite(solution.gradient);
}

bool Continuation::add_tangent(Solution& solution, const Vector& orientation) {
  if (!add_gradient(solution)) return false;
  solution.tangent =
      free_directions(solution.lap, {&solution.gradient}, units_of(model_, cycle_, solution.u))[0];
  if (dot(normal_to(orientation, solution.u), solution.tangent) < 0) {
    for (double& each : solution.tangent) each = -each;
  }
  return all_finite(solution.tangent);
}

std::optional<Solution> Continuation::solve(const Vector& guess) {
  const std::size_t first = guess.size() - 2;
  const Vector gradient = unit_vector(guess.size(), first + condition_.fixed_side);
  return correct(guess, unit_vector(guess.size(), first + 1 - condition_.fixed_side), gradient, 1);
}

std::optional<Solution> Continuation::begin(const Vector& guess) {
  std::optional<Lap> lap = lap_at(guess, guess);
  if (!lap) return std::nullopt;
  Solution rough{.u = guess, .lap = std::move(*lap), .lap_unknowns = guess, .anchor = guess};
  Vector upward(guess.size());
  upward.end()[-2] = upward.end()[-1] = 1;
  if (!add_tangent(rough, upward)) return std::nullopt;
  std::optional<Solution> first = correct(guess, normal_to(rough.tangent, guess), rough.gradient, 3e-3);
  // A guess on an edge of the plane must not be moved across it.
  for (std::size_t j = guess.size() - 2; j < guess.size() && first && condition_.kind; ++j) {
    Vector inside = first->u;
    inside[j] = std::clamp(inside[j], 0.0, 1.0);
    if (std::abs(inside[j] - first->u[j]) > 1e-12)
      first = correct(inside, unit_vector(inside.size(), j), rough.gradient, 3e-3);
  }
  if (first) first->tangent = rough.tangent;
  return first;
}

std::optional<Solution> Continuation::advance(const Solution& from, double& length, double bend) {
  const double most_turn = cycle_.type == Cycle::Type::of_flow ? 0.45 : 0.3;  // of the tangent, in radians
  const double shortest = cycle_.type == Cycle::Type::of_flow ? 1e-5 : 1e-9;
  const Vector normal = normal_to(from.tangent, from.u);
  for (double most_growth = 2; length > shortest; length *= 0.5, most_growth = 1.1) {
    const Vector ahead = moved(from.u, length, from.tangent);
    const Vector guess = from.curvature.empty() ? ahead : moved(ahead, length * length / 2, from.curvature);
    std::optional<Solution> next = correct(guess, normal, from.gradient, most_turn * length);
    if (!next) continue;
    const Position a = from.position();
    const Position b = next->position();
    const Position aim = position_of(ahead);
    // A parabola strays from its chord by a quarter of what it strays from its tangent.
    const double chord = std::hypot(b[0] - a[0], b[1] - a[1]);
    const double stray =
        std::abs((aim[0] - a[0]) * (b[1] - a[1]) - (aim[1] - a[1]) * (b[0] - a[0])) / (4 * chord + 1e-300);
    if (stray > 2 * bend || !add_tangent(*next, from.tangent)) continue;
    const double turn = distance(from.u, moved(from.u, 1, moved(next->tangent, -1, from.tangent)));
    if (turn > most_turn && length > 10 * shortest) continue;
    next->curvature =
        moved(Vector(guess.size()), 1 / distance(from.u, next->u), moved(next->tangent, -1, from.tangent));
    length *= std::clamp(std::min(0.6 * most_turn / (turn + 1e-9), std::sqrt(bend / (stray + 1e-300))), 0.5,
                         most_growth);
    return next;
  }
  return std::nullopt;
}

// On the cubic that has the two solutions' tangents.
Vector Continuation::between(const Solution& a, const Solution& b, double share) const {
  const Vector chord = moved(b.u, -1, a.u);
  const Vector normal = normal_to(chord, a.u);
  Vector u = moved(a.u, share, chord);
  for (const auto& [end, weight] : {std::pair(&a, 1 - share), std::pair(&b, -share)}) {
    if (end->tangent.empty()) continue;
    const Vector swerve =
        moved(Vector(u.size()), dot(chord, normal) / dot(end->tangent, normal), end->tangent);
    if (all_finite(swerve)) u = moved(std::move(u), share * (1 - share) * weight, moved(swerve, -1, chord));
  }
  return u;
}

// By the Illinois variant of regula falsi, and by halving where the measure gives no slope.
Continuation::Root Continuation::locate(const Solution& a, const Solution& b, const Measure& measure,
                                        bool with_tangents) {
  const double length = distance(a.u, b.u);
  const Vector normal = normal_to(moved(b.u, -1, a.u), a.u);
  std::array<double, 2> shares{0, 1};
  std::array<double, 2> values{std::max(measure(a), 0.0), measure(b)};
  Root root{a};
  double spread = 0;
  bool failed = false;
  const int most_iterations = cycle_.type == Cycle::Type::of_flow ? 16 : 40;
  for (int iteration = 0, last_end = -1; iteration < most_iterations; ++iteration) {
    const bool has_slope = std::isfinite(values[0] - values[1]) && !failed;
    if (has_slope && spread == 0) spread = values[0] - values[1];
    const double share =
        shares[0] + (shares[1] - shares[0]) * (has_slope ? values[0] / (values[0] - values[1]) : 0.5);
    std::optional<Solution> found = correct(between(a, b, share), normal, a.gradient, 0.3 * length + 1e-9);
    if (found && with_tangents && !add_tangent(*found, a.tangent)) found.reset();
    failed = failed || !found;
    const double value = found ? measure(*found) : -INFINITY;
    if (std::abs(value) * length <= (with_tangents || is_rough() ? 1e-6 : 1e-11) * spread && found)
      return {std::move(*found), true};
    const int end = value >= 0 ? 0 : 1;
    if (end == 0) root.at = std::move(*found);
    if (end == last_end) values[1 - end] /= 2;
    shares[end] = share;
    values[end] = value;
    last_end = end;
    if ((shares[1] - shares[0]) * length < (is_rough() ? 1e-7 : 1e-11)) break;
  }
  // Rounding may keep a measure from getting smaller.
  root.exact = std::abs(measure(root.at)) * length <= (is_rough() ? 1e-5 : 1e-7) * spread;
  return root;
}

std::optional<Solution> Continuation::abreast(const Solution& a, const Solution& b,
                                              const Position& position) {
  Vector normal(a.u.size());
  const std::size_t first = normal.size() - 2;
  for (const std::size_t j : {first, first + 1}) normal[j] = b.u[j] - a.u[j];
  const auto lead = [&](const Vector& u) {
    return (u[first] - position[0]) * normal[first] + (u[first + 1] - position[1]) * normal[first + 1];
  };
  double low = -0.2;
  double high = 1.2;
  for (int k = 0; k < 20; ++k) (lead(between(a, b, (low + high) / 2)) < 0 ? low : high) = (low + high) / 2;
  Vector guess = between(a, b, low);
  guess = moved(guess, -lead(guess) / dot(normal, normal), normal);
  return correct(guess, normal, a.gradient, distance(a.u, b.u));
}

}  // namespace dynscan::curves
