// Runge-Kutta methods. Those with a fixed step turn a flow into a map.
#pragma once

#include "vector.hpp"

template <class System>
using StateOf = decltype(System{}.start());

template <class Flow, int N>
PLAIN Vector<N> slope_of(const Flow& flow, const Vector<N>& x, Real t) {
  if constexpr (requires { flow(x, t); }) {
    return flow(x, t);
  } else {
    return flow(x);
  }
}

// One step of length `h` from the time `t`, which only a forced flow is told.
template <class Flow, int N>
PLAIN Vector<N> rk4_step(const Flow& flow, const Vector<N>& x, Real t, Real h) {
  const auto k1 = slope_of(flow, x, t);
  const auto k2 = slope_of(flow, x + h / 2 * k1, t + h / 2);
  const auto k3 = slope_of(flow, x + h / 2 * k2, t + h / 2);
  const auto k4 = slope_of(flow, x + h * k3, t + h);
  return x + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4);
}

template <class Flow>
struct Rk4 {
  using State = StateOf<Flow>;
  Flow f;

  PLAIN State start() const { return f.start(); }
  PLAIN State operator()(State x) const { return rk4_step(f, x, 0, dt); }
};

template <class Flow>
struct Tsit5 {
  using State = StateOf<Flow>;
  Flow f;

  PLAIN State start() const { return f.start(); }
  PLAIN State operator()(State x) const {
    const State k1 = f(x);
    const State k2 = f(x + dt * 0.161 * k1);
    const State k3 = f(x + dt * -0.008480655492356989 * k1 + dt * 0.335480655492357 * k2);
    const State k4 =
        f(x + dt * 2.8971530571054935 * k1 + dt * -6.359448489975075 * k2 + dt * 4.3622954328695815 * k3);
    const State k5 = f(x + dt * 5.325864828439257 * k1 + dt * -11.748883564062828 * k2 +
                       dt * 7.4955393428898365 * k3 + dt * -0.09249506636175525 * k4);
    const State k6 =
        f(x + dt * 5.86145544294642 * k1 + dt * -12.92096931784711 * k2 + dt * 8.159367898576159 * k3 +
          dt * -0.071584973281401 * k4 + dt * -0.028269050394068383 * k5);
    return x + dt * 0.09646076681806523 * k1 + dt * 0.01 * k2 + dt * 0.4798896504144996 * k3 +
           dt * 1.379008574103742 * k4 + dt * -3.290069515436081 * k5 + dt * 2.324710524099774 * k6;
  }
};

// The state at time `end` by the Cash-Karp pair, with `tolerance` as both the absolute and the relative one.
template <class Flow, int N>
PLAIN Vector<N> cash_karp(const Flow& f, Vector<N> x, Real end) {
  Real h = dt;
  for (Real left = end; left > 0 && h > 0;) {
    h = std::fmin(h, left);
    const auto k1 = f(x);
    const auto k2 = f(x + h * Real(0.2) * k1);
    const auto k3 = f(x + h * (3.0 / 40 * k1 + 9.0 / 40 * k2));
    const auto k4 = f(x + h * (0.3 * k1 - 0.9 * k2 + 1.2 * k3));
    const auto k5 = f(x + h * (-11.0 / 54 * k1 + 2.5 * k2 - 70.0 / 27 * k3 + 35.0 / 27 * k4));
    const auto k6 = f(x + h * (1631.0 / 55296 * k1 + 175.0 / 512 * k2 + 575.0 / 13824 * k3 +
                               44275.0 / 110592 * k4 + 253.0 / 4096 * k5));
    const auto fifth = 37.0 / 378 * k1 + 250.0 / 621 * k3 + 125.0 / 594 * k4 + 512.0 / 1771 * k6;
    const auto fourth =
        2825.0 / 27648 * k1 + 18575.0 / 48384 * k3 + 13525.0 / 55296 * k4 + 277.0 / 14336 * k5 + 0.25 * k6;
    Real error = 0;
    for (int i = 0; i < N; ++i) {
      error =
          std::fmax(error, std::abs(h * (fifth[i] - fourth[i])) / (tolerance + tolerance * std::abs(x[i])));
    }
    if (error <= 1) {
      x = x + h * fifth;
      left -= h;
    }
    h *= std::fmin(Real(5), std::fmax(Real(0.1), Real(0.9) * std::pow(error, Real(-0.2))));
  }
  return x;
}
