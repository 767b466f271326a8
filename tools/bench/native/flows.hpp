// The systems of the `flow-` rows. Each is made from a point's values on the first and the last axis, and its
// call gives the derivative. Where tangent vectors are needed, they follow the variables in the state.
#pragma once

#include "vector.hpp"

constexpr Real pi = M_PI;

// It starts on the origin's unstable manifold.
struct LorenzSeparatrix {
  Real sigma, rho;
  PLAIN Vector<3> start() const {
    const Real rate = (std::sqrt((sigma - 1) * (sigma - 1) + 4 * sigma * rho) - sigma - 1) / 2;
    return {1e-8, Real(1e-8) * (sigma + rate) / sigma, 0};
  }
  PLAIN Vector<3> operator()(Vector<3> s) const {
    return {sigma * (s[1] - s[0]), s[0] * (rho - s[2]) - s[1], s[0] * s[1] - Real(8.0 / 3) * s[2]};
  }
  // The section, of the maxima of z, is where this rises through 0.
  PLAIN Real section(Vector<3> s) const { return -(*this)(s)[2]; }
};

struct HindmarshRose {
  Real current, b;
  PLAIN Vector<3> start() const { return {-1, -5, 2}; }
  PLAIN Vector<3> operator()(Vector<3> s) const {
    const Real x = s[0], y = s[1], z = s[2];
    return {y - x * x * x + b * x * x - z + current, 1 - 5 * x * x - y,
            Real(0.01) * (4 * (x + Real(1.6)) - z)};
  }
  PLAIN Real section(Vector<3> s) const { return s[0]; }
};

struct Izhikevich {
  Real amplitude, frequency;
  PLAIN Vector<2> start() const { return {-65, -13}; }
  PLAIN Vector<2> operator()(Vector<2> s, Real t) const {
    const Real v = s[0], u = s[1];
    const Real current = amplitude * std::sin(2 * pi * frequency * t);
    return {Real(0.04) * v * v + 5 * v + 150 - u + current, Real(0.02) * (Real(0.2) * v - u)};
  }
  PLAIN Vector<2> after_events(Vector<2> s) const { return s[0] >= 30 ? Vector<2>{-65, s[1] + 8} : s; }
};

struct HodgkinHuxley {
  Real current, potassium;
  PLAIN Vector<4> start() const { return {-65, 0.05, 0.6, 0.32}; }
  PLAIN Vector<4> operator()(Vector<4> s) const {
    const Real v = s[0], m = s[1], h = s[2], k = s[3];
    const auto decay = [v](Real offset, Real width) { return std::exp(-(v + offset) / width); };
    return {current - 120 * m * m * m * h * (v - 50) - potassium * k * k * k * k * (v + 77) -
                Real(0.3) * (v + Real(54.4)),
            Real(0.1) * (v + 40) / (1 - decay(40, 10)) * (1 - m) - 4 * decay(65, 18) * m,
            Real(0.07) * decay(65, 20) * (1 - h) - h / (1 + decay(35, 10)),
            Real(0.01) * (v + 55) / (1 - decay(55, 10)) * (1 - k) - Real(0.125) * decay(65, 80) * k};
  }
};

// With one tangent vector. The row's times count periods of the force.
struct Duffing {
  Real force, w;
  PLAIN Real step() const { return dt * 2 * pi / w; }
  PLAIN Vector<4> start() const { return {1, 0, 1, 0}; }
  PLAIN Vector<4> operator()(Vector<4> s, Real t) const {
    constexpr Real damping = 0.3;
    const Real x = s[0];
    return {s[1], x - x * x * x - damping * s[1] + force * std::cos(w * t),  //
            s[3], (1 - 3 * x * x) * s[2] - damping * s[3]};
  }
};

// With one tangent vector.
template <int N>
struct Lorenz96 {
  Real forcing, x0;
  PLAIN Real step() const { return dt; }
  PLAIN Vector<2 * N> start() const {
    Vector<2 * N> s;
    for (int i = 0; i < 2 * N; ++i) s[i] = i == 0 ? x0 : 1;
    return s;
  }
  PLAIN Vector<2 * N> operator()(const Vector<2 * N>& s) const {
    Vector<2 * N> slope;
    for (int i = 0; i < N; ++i) {
      const int next = (i + 1) % N, last = (i + N - 1) % N, before_last = (i + N - 2) % N;
      const Real gap = s[next] - s[before_last];
      slope[i] = gap * s[last] - s[i] + forcing;
      slope[N + i] = (s[N + next] - s[N + before_last]) * s[last] + gap * s[N + last] - s[N + i];
    }
    return slope;
  }
};

// With two tangent vectors.
struct DoubleGyre {
  Real y0, x0;
  PLAIN Vector<6> start() const { return {x0, y0, 1, 0, 0, 1}; }
  PLAIN Vector<6> operator()(Vector<6> s, Real t) const {
    constexpr Real speed = pi / 10;
    const Real sway = std::sin(pi / 5 * t) / 4;
    const Real f = (sway * s[0] + 1 - 2 * sway) * s[0];
    const Real f_x = 2 * sway * s[0] + 1 - 2 * sway;
    const auto [sin_f, cos_f] = sine_and_cosine(pi * f);
    const auto [sin_y, cos_y] = sine_and_cosine(pi * s[1]);
    // The Jacobian of the velocity (u, v). The flow keeps areas, so v_y is -u_x.
    const Real u_x = -speed * pi * cos_f * cos_y * f_x;
    const Real u_y = speed * pi * sin_f * sin_y;
    const Real v_x = speed * sin_y * (2 * sway * cos_f - pi * sin_f * f_x * f_x);
    return {-speed * sin_f * cos_y,  speed * cos_f * sin_y * f_x,  //
            u_x * s[2] + u_y * s[3], v_x * s[2] - u_x * s[3],      //
            u_x * s[4] + u_y * s[5], v_x * s[4] - u_x * s[5]};
  }

  struct Pair {
    Real sine, cosine;
  };
  static PLAIN Pair sine_and_cosine(double angle) {
    double sine, cosine;
    sincos(angle, &sine, &cosine);
    return {Real(sine), Real(cosine)};
  }
};
