// The baselines for delays, white noise, ensembles and symplectic steps.
#pragma once

#ifdef __CUDACC__
#include <curand_kernel.h>
#else
#include <random>
#endif

#include "scans.hpp"

// The largest value of the Mackey-Glass equation, by RK4. Past values and slopes lie in a ring, for Hermite's
// interpolation.
struct MackeyGlass {
  Real tau, beta;
};

struct DelayMaximum : Scan<Real, 1> {
  static constexpr int ring_size = 512;

  static PLAIN void orbit(MackeyGlass system, Real* result, unsigned*) {
    const Real start = 0.9;
    const Real lag = system.tau / dt;
    Vector<2> ring[ring_size];
    // The supply at a share of a step past `step`, which is 0 or 1/2.
    const auto supply = [&](int step, Real share) {
      const int back = static_cast<int>(std::ceil(lag - share));
      const Real u = back - (lag - share), v = 1 - u;
      Real x = start;
      if (step >= back) {
        const Vector<2> a = ring[(step - back) % ring_size], b = ring[(step - back + 1) % ring_size];
        x = a[0] + u * u * (3 - 2 * u) * (b[0] - a[0]) + dt * u * v * v * a[1] - dt * u * u * v * b[1];
      }
      const Real square = x * x, fourth = square * square;
      return system.beta * x / (1 + fourth * fourth * square);
    };
    Real x = start, high = 0, now = supply(0, 0);
    for (int step = 0; step < steps; ++step) {
      const Real k1 = now - Real(0.1) * x;
      ring[step % ring_size] = {x, k1};
      const Real halfway = supply(step, 0.5);
      now = supply(step + 1, 0);
      const Real k2 = halfway - Real(0.1) * (x + dt / 2 * k1);
      const Real k3 = halfway - Real(0.1) * (x + dt / 2 * k2);
      const Real k4 = now - Real(0.1) * (x + dt * k3);
      x += dt / 6 * (k1 + 2 * k2 + 2 * k3 + k4);
      high = step < transient || x > high ? x : high;
    }
    *result = high;
  }
};

// The platform's usual generator, seeded by the point.
class Normals {
 public:
#ifdef __CUDACC__
  PLAIN Normals(Real first, Real last) { curand_init(seed_of(first, last), 0, 0, &state_); }
  PLAIN Real operator()() {
    return sizeof(Real) == 4 ? curand_normal(&state_) : curand_normal_double(&state_);
  }
#else
  Normals(Real first, Real last) : engine_(seed_of(first, last)) {}
  Real operator()() { return normal_(engine_); }
#endif

 private:
  static PLAIN unsigned long long seed_of(double first, double last) {
    return static_cast<unsigned long long>(std::abs(first) * 1e9) << 32 ^
           static_cast<unsigned long long>(std::abs(last) * 1e9);
  }
#ifdef __CUDACC__
  curandStatePhilox4_32_10_t state_;
#else
  std::mt19937_64 engine_;
  std::normal_distribution<Real> normal_;
#endif
};

struct DoubleWell {
  Real intensity, start;

  // Heun's method.
  PLAIN Real step(Real x, Real kick) const {
    const Real drift = x - x * x * x;
    const Real guess = x + dt * drift + kick;
    return x + dt / 2 * (drift + guess - guess * guess * guess) + kick;
  }

  PLAIN Real end(Normals normal) const {
    const Real size = std::sqrt(2 * intensity * dt);
    Real x = start;
    for (int i = 0; i < steps; ++i) x = step(x, size * normal());
    return x;
  }
};

struct EscapeTime : Scan<double, 1> {
  static PLAIN void orbit(DoubleWell well, double* result, unsigned*) {
    Normals normal(well.intensity, well.start);
    const Real size = std::sqrt(2 * well.intensity * dt);
    const Real threshold = 1 - Real(0.5826) * size;  // for the passages within a step
    Real x = well.start;
    int step = 0;
    for (; step < steps && x <= threshold; ++step) x = well.step(x, size * normal());
    *result = x > threshold ? step * static_cast<double>(dt) : NAN;
  }
};

struct NoisyEnd : Scan<Real, 1> {
  static PLAIN void orbit(DoubleWell well, Real* result, unsigned*) {
    *result = well.end(Normals(well.intensity, well.start));
  }
};

// The mean and the deviation of that end over the realisations, from rounded sums. A warp adds its values up
// before it touches those of the ensemble, whose size must be a multiple of 32.
struct EnsembleEnd : Scan<double, 2> {
  static constexpr bool sums_in_warps = true;

  struct Realisation {
    Real intensity, number;
  };

  static PLAIN void orbit(Realisation member, double* sums, unsigned*) {
    const DoubleWell well{member.intensity, -1};
    const double x = well.end(Normals(member.intensity, member.number * Real(1e-7)));
    add(x, sums);
    add(x * x, sums + 1);
  }

  static void conclude(double* sums, double count) {
    const double mean = sums[0] / count;
    sums[1] = std::sqrt((sums[1] - mean * sums[0]) / (count - 1));
    sums[0] = mean;
  }

  static PLAIN void add(double value, double* sum) {
#ifdef __CUDA_ARCH__
    for (int distance = 16; distance != 0; distance /= 2) value += __shfl_down_sync(~0U, value, distance);
    if (threadIdx.x % 32 == 0) atomicAdd(sum, value);
#else
    *sum += value;
#endif
  }
};

// The largest change of the Hénon-Heiles system's energy, under Blanes and Moan's splitting S6.
struct HenonHeiles {
  Real y, energy;
};

struct EnergyDrift : Scan<Real, 1> {
  static PLAIN void orbit(HenonHeiles start, Real* result, unsigned*) {
    constexpr Real a1 = 0.0792036964311957, a2 = 0.353172906049774, a3 = -0.0420650803577195;
    constexpr Real b1 = 0.209515106613362, b2 = -0.143851773179818, b3 = Real(0.5) - b1 - b2;
    constexpr Real kicks[] = {a2, a3, 1 - 2 * (a1 + a2 + a3), a3, a2, a1},
                   drifts[] = {b1, b2, b3, b3, b2, b1};
    Vector<2> q = {0, start.y};
    Vector<2> p = {std::sqrt(2 * start.energy - q[1] * q[1] + Real(2.0 / 3) * q[1] * q[1] * q[1]), 0};
    const auto force = [&] { return Vector<2>{-q[0] - 2 * q[0] * q[1], -q[1] - q[0] * q[0] + q[1] * q[1]}; };
    const auto energy = [&] {
      return (dot(p, p) + dot(q, q)) / 2 + q[0] * q[0] * q[1] - q[1] * q[1] * q[1] * Real(1.0 / 3);
    };
    const Real first = energy();
    Real drift = 0;
    for (int step = 0; step < steps; ++step) {
      p = p + a1 * dt * force();
#pragma unroll
      for (int i = 0; i < 6; ++i) {
        q = q + drifts[i] * dt * p;
        p = p + kicks[i] * dt * force();
      }
      drift = std::fmax(drift, std::abs(energy() - first));
    }
    *result = drift;
  }
};
