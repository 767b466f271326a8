// The amplitude spectrum of a block of samples, and its peaks. kernels/analyses/frequency.hpp gathers the
// blocks.
#pragma once

#include "kernels/lanes.hpp"

namespace dyn {

// The threads that transform a block together: those of a warp that happen to be here, or one CPU thread.
// What they compute does not depend on how many they are.
struct Helpers {
  u32 rank;
  u32 size;
  u32 members;

  DYN_INLINE void sync() const {
#if DYN_GPU
    __syncwarp(members);
#endif
  }
};

// One orbit's memory: `size` samples, and then the amplitudes at 0 to size/2 cycles in a block.
struct SampleBlock {
  Scalar* samples;
  const double* cosines;  // of 2 pi k/size
  u32 size;               // a power of two

  DYN_INLINE Scalar* amplitudes() const { return samples + size; }

  // Destroys the samples. The amplitudes become the root mean square of theirs and those of `earlier` blocks.
  DYN_APART void transform(Helpers helpers, double mean, double earlier) const {
    helpers.sync();
    // Hann's window, scaled so that a sine of amplitude 1 gives 1.
    const double scale = 2.0 / size;
    for (u32 i = helpers.rank; i < size; i += helpers.size)
      samples[i] = static_cast<Scalar>((samples[i] - mean) * (scale - scale * cosines[i]));

    // Pairs of samples are taken as complex numbers. Halving their frequencies over and over leaves the
    // transform in the order of reversed bits.
    const u32 pairs = size / 2;
    for (u32 half = pairs / 2, stride = 2; half != 0; half /= 2, stride *= 2) {
      helpers.sync();
      for (u32 i = helpers.rank; i < pairs / 2; i += helpers.size) {
        const u32 within = i & (half - 1);
        Scalar* a = samples + 2 * (2 * i - within);
        Scalar* b = a + 2 * half;
        const Scalar re = a[0] - b[0], im = a[1] - b[1];
        a[0] += b[0];
        a[1] += b[1];
        const auto cosine = static_cast<Scalar>(cosines[within * stride]);
        const auto sine = static_cast<Scalar>(sine_of(within * stride));
        b[0] = re * cosine + im * sine;
        b[1] = im * cosine - re * sine;
      }
    }
    helpers.sync();
    const double share = 1 / (earlier + 1);
    for (u32 k = helpers.rank; k <= pairs; k += helpers.size) {
      const double before = earlier > 0 ? amplitudes()[k] : 0;
      amplitudes()[k] = static_cast<Scalar>(scalar::sqrt((earlier * before * before + power_at(k)) * share));
    }
    helpers.sync();
  }

 private:
  DYN_INLINE double sine_of(u32 k) const { return cosines[(k - size / 4) & (size - 1)]; }

  DYN_INLINE const Scalar* pair_at(u32 k) const {
    k = (k & 0x55555555) << 1 | (k >> 1 & 0x55555555);
    k = (k & 0x33333333) << 2 | (k >> 2 & 0x33333333);
    k = (k & 0x0f0f0f0f) << 4 | (k >> 4 & 0x0f0f0f0f);
    k = k << 24 | (k & 0xff00) << 8 | (k >> 8 & 0xff00) | k >> 24;
    return samples + 2 * (k >> (33 - scalar::lowest_bit(size)));
  }

  // The transforms of the even and the odd samples are untangled from the pairs', and joined.
  DYN_INLINE double power_at(u32 k) const {
    const u32 last = size / 2 - 1;
    const Scalar* a = pair_at(k & last);
    const Scalar* b = pair_at((0 - k) & last);
    const double odd_re = double{a[1]} + b[1], odd_im = double{b[0]} - a[0];
    const double re = (double{a[0]} + b[0]) + (odd_re * cosines[k] + odd_im * sine_of(k));
    const double im = (double{a[1]} - b[1]) + (odd_im * cosines[k] - odd_re * sine_of(k));
    return (re * re + im * im) / 4;
  }
};

// The strongest peaks of a spectrum, in an orbit's rows of the results.
struct PeakList {
  Scalar* frequencies;
  Scalar* amplitudes;
  u32 room;

  // `interval` lies between two samples, and up to `noise` an amplitude is no peak. Places that are left over
  // get NaN with an amplitude of 0. A change too slow for the block to resolve takes its place by its
  // strength too, with NaN for both.
  //
  // Returns the longest interval that would do for these peaks.
  DYN_APART double find(SampleBlock block, double interval, double noise) const {
    // The window smears the mean over the first bins, and the tails of a peak have faint bumps.
    constexpr u32 first_resolved = 3;
    constexpr double faintest = 1e-5;
    const Scalar* at = block.amplitudes();
    const u32 last = block.size / 2;
    const bool defined = at[1] < infinity();
    for (u32 i = 0; i < room; ++i) {
      frequencies[i] = static_cast<Scalar>(not_a_number());
      amplitudes[i] = defined ? 0 : frequencies[i];
    }
    if (!defined) return infinity();

    // The first bin also holds what is left of a faster peak's mean, which is under a tenth of that peak.
    const double drift = larger(at[1], at[2] >= at[3] ? at[2] : Scalar(0));
    double power = 0;
    for (u32 k = first_resolved; k <= last; ++k) {
      const double before = at[k - 1], here = at[k], after = at[k < last ? k + 1 : k - 1];
      power += here * here;
      if (!(here > before && here >= after && here > noise) || 2 * here < amplitudes[room - 1]) continue;
      // Under this window, a sine's three nearest bins tell its frequency and amplitude exactly.
      const double offset = 2 * (after - before) / (before + 2 * here + after);
      insert((k + offset) / (block.size * interval), k == last ? here / 2 : here / response(offset));
    }
    // A drift may die away. So a peak that stands out of the noise must stay in reach, even if it has no
    // place.
    const bool stands_out = amplitudes[0] > 5 * scalar::sqrt(power / last);
    const double in_reach = stands_out ? 1.0 / 4 / frequencies[0] : infinity();
    if (drift > noise && drift > 0.1 * amplitudes[0]) insert(not_a_number(), drift);
    for (u32 i = room; i-- > 0;) {
      if (amplitudes[i] <= faintest * amplitudes[0]) {
        frequencies[i] = static_cast<Scalar>(not_a_number());
        amplitudes[i] = 0;
      } else if (!(frequencies[i] > 0)) {
        amplitudes[i] = frequencies[i];
      }
    }
    return smaller(in_reach, longest_interval());
  }

 private:
  // The longest interval at which the strongest peak has 32 samples in a cycle, and every other one 4.
  DYN_INLINE double longest_interval() const {
    double longest = infinity();
    for (u32 i = 0; i < room; ++i) {
      if (frequencies[i] > 0) longest = smaller(longest, (i == 0 ? 1.0 / 32 : 1.0 / 4) / frequencies[i]);
    }
    return longest;
  }

  // sin(pi d)/(pi d (1 - d^2)): the share of a sine's amplitude in a bin that is d bins away. It is summed as
  // a series, which has the same bits on every back end.
  static DYN_INLINE double response(double distance) {
    const double square = 9.869604401089358 * distance * distance;
    double sum = 1;
    for (int n = 20; n != 0; n -= 2) sum = 1 - sum * square * (1.0 / (n * (n + 1)));
    return sum / (1 - distance * distance);
  }

  DYN_INLINE void insert(double frequency, double amplitude) const {
    auto own_frequency = static_cast<Scalar>(frequency);
    auto own_amplitude = static_cast<Scalar>(amplitude);
    for (u32 i = 0; i < room; ++i) {
      if (!(own_amplitude > amplitudes[i])) continue;
      exchange(own_frequency, frequencies[i]);
      exchange(own_amplitude, amplitudes[i]);
    }
  }
};

}  // namespace dyn
