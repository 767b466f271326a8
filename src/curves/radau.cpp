#include "curves/radau.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace dynscan::curves {
namespace {

constexpr int stages = RadauStep::stages;
using Stages = std::array<double, stages>;

// On [0, 1].
long double legendre(int degree, long double share) {
  long double before = 0;
  long double value = 1;
  for (int k = 0; k < degree; ++k)
    before = std::exchange(value, ((2 * k + 1) * (2 * share - 1) * value - k * before) / (k + 1));
  return value;
}

struct Tableau {
  Tableau() {
    // The nodes are the zeros of the difference of two Legendre polynomials. The last is 1.
    std::array<long double, stages> c{};
    const auto is_positive = [](long double x) { return legendre(stages, x) > legendre(stages - 1, x); };
    constexpr int pieces = 200;
    for (int piece = 0, found = 0; piece < pieces - 1; ++piece) {
      long double low = static_cast<long double>(piece) / pieces;
      long double high = static_cast<long double>(piece + 1) / pieces;
      if (is_positive(low) == is_positive(high)) continue;
      for (int k = 0; k < 64; ++k)
        (is_positive((low + high) / 2) == is_positive(low) ? low : high) = (low + high) / 2;
      c[found++] = low;
    }
    c.back() = 1;
    for (int j = 0; j < stages; ++j) {
      // Lagrange's polynomial of node j, by its coefficients.
      std::array<long double, stages> lagrange{1};
      for (int k = 0; k < stages; ++k) {
        for (int power = stages - 1; power >= 0 && k != j; --power)
          lagrange[power] = ((power > 0 ? lagrange[power - 1] : 0) - c[k] * lagrange[power]) / (c[j] - c[k]);
      }
      nodes[j] = static_cast<double>(c[j]);
      leading[j] = static_cast<double>(lagrange.back() / c[j]);
      for (int i = 0; i < stages; ++i) {
        long double integral = 0;
        for (int power = stages - 1; power >= 0; --power)
          integral = (integral + lagrange[power] / (power + 1)) * c[i];
        weights[i][j] = static_cast<double>(integral);
      }
    }
  }

  Stages nodes{};
  std::array<Stages, stages> weights{};
  Stages leading{};  // what each stage's change adds to the polynomial's highest coefficient
};

const Tableau& tableau() {
  static const Tableau made;
  return made;
}

// The integral from the start to a node of what has these values at the nodes.
double integral_to(const Stages& weights, const Stages& values) {
  double sum = 0;
#pragma GCC unroll 7
  for (int j = 0; j < stages; ++j) sum += weights[j] * values[j];
  return sum;
}

// The size of the last Chebyshev term of the polynomial that is 0 at the start and `change` at the nodes.
template <class Change>
double last_term(const Change& change) {
  const Stages& leading = tableau().leading;
  double sum = 0;
  for (int j = 0; j < stages; ++j) sum += leading[j] * change(j);
  return std::abs(sum) / (1 << (2 * stages - 1));
}

}  // namespace

void RadauStep::interpolate(double share, double* change) const {
  const Tableau& t = tableau();
  std::fill_n(change, model_.n, 0);
  for (int j = 0; j < stages; ++j) {
    double weight = t.leading[j] * share;
#pragma GCC unroll 7
    for (int k = 0; k < stages; ++k) weight *= k == j ? 1 : share - t.nodes[k];
    for (int i = 0; i < model_.n; ++i) change[i] += weight * changes_(j, i);
  }
}

Place RadauStep::at(double share) const {
  Place place = from_;
  interpolate(share, place.x.data());
  for (int i = 0; i < model_.n; ++i)
    place.x[i] = from_.x[i] + (share == 1 ? changes_(stages - 1, i) : place.x[i]);
  place.time += share * length_;
  return place;
}

void RadauStep::integrate(const std::function<Vector(const Vector&)>& of, Vector& sum) const {
  Vector x(model_.n);
  for (int j = 0; j < stages; ++j) {
    for (int i = 0; i < model_.n; ++i) x[i] = from_.x[i] + changes_(j, i);
    sum = moved(std::move(sum), length_ * tableau().weights.back()[j], of(x));
  }
}

// With the slopes, it also factors the Jacobian of the stages' equations.
void RadauStep::evaluate_stages(bool with_slopes) {
  const Tableau& t = tableau();
  const int n = model_.n;
  for (int j = 0; j < stages; ++j) {
    for (int i = 0; i < n; ++i) stage_.x[i] = from_.x[i] + changes_(j, i);
    stage_.time = from_.time + t.nodes[j] * length_;
    if (!with_slopes) {
      std::copy_n(model_.equations.values.run(stage_).begin(), n, &rates_(j, 0));
      continue;
    }
    const Function::Expansion f = model_.equations.expand(stage_);
    for (int i = 0; i < n; ++i) {
      rates_(j, i) = f.value(i);
      for (int k = 0; k < f.columns; ++k) slopes_(j * n + i, k) = f.slope(i, k);
      for (int row = 0; row < stages; ++row) {
        const double factor = -length_ * t.weights[row][j];
        for (int k = 0; k < n; ++k) newton_(row * n + i, j * n + k) = factor * f.slope(i, k);
      }
      newton_(j * n + i, j * n + i) += 1;
    }
  }
  if (with_slopes) lu_.factor(newton_);
}

bool RadauStep::take(const Place& from, double length) {
  const Tableau& t = tableau();
  const int n = model_.n;
  ++model_.steps_taken;
  Matrix guess(stages, n);
  const bool same_start = solved_ && from.x == from_.x && from.time == from_.time;
  const bool goes_on =
      solved_ && !same_start && from.time == from_.time + length_ && from.modes == from_.modes;
  for (int j = 0; j < stages && (same_start || goes_on) && std::abs(length) < 3 * std::abs(length_); ++j) {
    interpolate((goes_on ? 1 : 0) + t.nodes[j] * length / length_, &guess(j, 0));
    for (int i = 0; i < n && goes_on; ++i) guess(j, i) -= changes_(stages - 1, i);
  }
  if (rates_.rows == 0) {
    rates_ = Matrix(stages, n);
    slopes_ = Matrix(stages * n, n + 3);
    newton_ = Matrix(stages * n, stages * n);
    sides_ = Matrix(stages * n, 1);
  }
  changes_ = std::move(guess);
  stage_ = from_ = from;
  length_ = length;
  solved_ = false;
  // A small variable keeps its digits for a while, since a population may come back.
  const auto size = [&](int i) {
    if (model_.circumference(i) > 0) return model_.sizes[i];
    return std::abs(from.x[i]) + std::abs(changes_(stages - 1, i)) + 1e-4 * model_.sizes[i];
  };
  double before = INFINITY;
  for (int iteration = 0; iteration < 12 && !solved_; ++iteration) {
    evaluate_stages(iteration % 5 == 0);
    for (int i = 0; i < n; ++i) {
      Stages rates{};
      for (int j = 0; j < stages; ++j) rates[j] = rates_(j, i);
      for (int row = 0; row < stages; ++row)
        sides_(row * n + i, 0) = length * integral_to(t.weights[row], rates) - changes_(row, i);
    }
    lu_.solve(sides_);
    if (!all_finite(sides_.entries)) return false;
    double correction = 0;
    for (int k = 0; k < stages * n; ++k) changes_.entries[k] += sides_.entries[k];
    for (int i = 0; i < n; ++i) {
      const double weight = 1 / size(i);
      for (int j = 0; j < stages; ++j)
        correction = std::max(correction, std::abs(sides_(j * n + i, 0)) * weight);
    }
    const double left = iteration == 0 ? correction : correction * std::min(1.0, 3 * correction / before);
    const bool stalls = correction > 0.7 * before;
    solved_ = left < 0.1 * tolerance_ * tolerance_ || (stalls && correction < 1e-10);
    if (stalls && !solved_ && iteration > 1) return false;
    before = correction;
  }
  error_ = 0;
  for (int i = 0; i < n; ++i)
    error_ = std::max(error_, last_term([&](int j) { return changes_(j, i); }) / size(i) / tolerance_);
  return solved_;
}

Matrix RadauStep::carry(const Matrix& slopes) {
  const Tableau& t = tableau();
  const int n = model_.n;
  const int width = slopes.columns;
  evaluate_stages(true);
  Matrix changes(stages * n, width);
  for (int i = 0; i < n; ++i) {
    for (int column = 0; column < width; ++column) {
      Stages rates{};
      for (int j = 0; j < stages; ++j) {
        double rate = column < n ? 0 : slopes_(j * n + i, column);
        for (int k = 0; k < n; ++k) rate += slopes_(j * n + i, k) * slopes(k, column);
        rates[j] = rate;
      }
      for (int row = 0; row < stages; ++row)
        changes(row * n + i, column) = length_ * integral_to(t.weights[row], rates);
    }
  }
  lu_.solve(changes);
  Matrix result = slopes;
  double largest = 1e-300;
  double error = 0;
  for (int i = 0; i < n; ++i) {
    for (int column = 0; column < width; ++column) result(i, column) += changes((stages - 1) * n + i, column);
    for (int column = 0; column < n; ++column) {
      const double unit = model_.sizes[column] / model_.sizes[i];
      largest = std::max({largest, unit * std::abs(result(i, column)), unit * std::abs(slopes(i, column))});
      error = std::max(error, unit * last_term([&](int j) { return changes(j * n + i, column); }));
    }
  }
  error_ = all_finite(result.entries) ? std::max(error_, error / largest / tolerance_) : INFINITY;
  return result;
}

}  // namespace dynscan::curves
