// Each analysis of a map, written plainly from its definition, over stored orbits.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "support/data.hpp"

namespace dynscan::test::reference {

using State = Values;
using Map = std::function<State(const State&)>;

struct Orbit {
  std::vector<State> states;  // x_0 ... x_N, or up to the test that found it diverged
  bool diverged = false;
};

inline Orbit iterate(const Map& map, const State& start, std::size_t steps, double bound = 1e10) {
  Orbit orbit{{start}};
  for (std::size_t n = 1; n <= steps && !orbit.diverged; ++n) {
    const State& x = orbit.states.emplace_back(map(orbit.states.back()));
    const bool tested = n % 512 == 0 || n == steps;
    orbit.diverged =
        tested && !std::all_of(x.begin(), x.end(), [&](double v) { return std::abs(v) <= bound; });
  }
  return orbit;
}

struct Statistics {
  Values min, max, mean, wave_number;

  void add(const Orbit& orbit, std::size_t transient) {
    const std::vector<State>& x = orbit.states;
    for (std::size_t i = 0; i < x[0].size(); ++i) {
      double least = INFINITY;
      double most = -least;
      double sum = 0;
      double minima = 0;
      for (std::size_t n = transient + 1; n < x.size(); ++n) {
        least = std::min(least, x[n][i]);
        most = std::max(most, x[n][i]);
        sum += x[n][i];
        if (n + 1 < x.size() && x[n][i] < x[n - 1][i] && x[n][i] < x[n + 1][i]) ++minima;
      }
      const double count = static_cast<double>(x.size() - 1 - transient);
      min.push_back(orbit.diverged ? NAN : least);
      max.push_back(orbit.diverged ? NAN : most);
      mean.push_back(orbit.diverged ? NAN : sum / count);
      wave_number.push_back(orbit.diverged ? NAN : minima / count);
    }
  }
};

inline void add_last_states(const Orbit& orbit, std::size_t count, Values& to) {
  for (std::size_t back = count; back > 0; --back) {
    for (std::size_t i = 0; i < orbit.states[0].size(); ++i) {
      to.push_back(orbit.diverged ? NAN : orbit.states[orbit.states.size() - back][i]);
    }
  }
}

inline int period(const Orbit& orbit, std::size_t max, double tolerance) {
  if (orbit.diverged) return -1;
  const std::size_t from = orbit.states.size() - 1 - max;
  for (std::size_t p = 1; p <= max; ++p) {
    const auto close = [&](double u, double v) { return std::abs(u - v) <= tolerance; };
    bool holds = true;
    for (std::size_t n = from; n + p < orbit.states.size(); ++n)
      holds = holds &&
              std::equal(orbit.states[n].begin(), orbit.states[n].end(), orbit.states[n + p].begin(), close);
    if (holds) return static_cast<int>(p);
  }
  return 0;
}

// Benettin's method. `image` is the Jacobian at a state, times a vector.
inline Values lyapunov(const Orbit& orbit, std::size_t transient, std::size_t count,
                       const std::function<State(const State& x, const State& v)>& image) {
  Values sums(count, orbit.diverged ? NAN : 0);
  if (orbit.diverged) return sums;
  const std::size_t dimension = orbit.states[0].size();
  std::vector<State> basis(count, State(dimension));
  for (std::size_t i = 0; i < count * dimension; ++i)
    basis[i / dimension][i % dimension] = std::sin(1.0 + static_cast<double>(i * i));
  const auto dot = [](const State& a, const State& b) {
    double sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
    return sum;
  };
  const std::size_t steps = orbit.states.size() - 1;
  for (std::size_t n = 0; n < steps; ++n) {
    for (std::size_t k = 0; k < count; ++k) {
      State& v = basis[k] = image(orbit.states[n], basis[k]);
      for (std::size_t j = 0; j < k; ++j) {
        const double share = dot(v, basis[j]);
        for (std::size_t i = 0; i < dimension; ++i) v[i] -= share * basis[j][i];
      }
      const double length = std::sqrt(dot(v, v));
      for (double& component : v) component /= length;
      if (n >= transient) sums[k] += std::log(length) / static_cast<double>(steps - transient);
    }
  }
  std::sort(sums.rbegin(), sums.rend());
  return sums;
}

using Cell = std::vector<int>;

// Floods each group of cells in turn.
inline int bands(std::set<Cell> cells) {
  int count = 0;
  for (; !cells.empty(); ++count) {
    std::vector<Cell> front{cells.extract(cells.begin()).value()};
    while (!front.empty()) {
      const Cell cell = front.back();
      front.pop_back();
      std::erase_if(cells, [&](const Cell& other) {
        const bool touches = std::equal(cell.begin(), cell.end(), other.begin(),
                                        [](int a, int b) { return std::abs(a - b) <= 1; });
        if (touches) front.push_back(other);
        return touches;
      });
    }
  }
  return count;
}

inline std::string least_rotation(std::string word) {
  std::string least = word;
  for (std::size_t i = 0; i < word.size(); ++i) {
    std::rotate(word.begin(), word.begin() + 1, word.end());
    least = std::min(least, word);
  }
  return least;
}

}  // namespace dynscan::test::reference
