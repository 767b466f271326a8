// Normally distributed numbers for white noise, four from each random block.
//
// A step takes so little else that the library's logarithm, sine and cosine would be most of its work. The
// polynomials here are within 1e-9, about the resolution of the random words, and give the same bits on all
// back ends.
#pragma once

#include "kernels/lanes.hpp"
#include "kernels/philox.hpp"

namespace dyn {

// Four whole numbers below 2^32 for each lane, which depend on the key, its point and its `block` alone.
DYN_INLINE void random_words(u64 key, const u64* points, const Wide& block, Real (&out)[4]) {
#if DYN_GPU
  const RandomBits bits = philox(key, points[0], bit_cast<u64>(block));
  DYN_UNROLL_STAGES
  for (int k = 0; k < 4; ++k)
    out[k] = static_cast<Real>(static_cast<u32>((k < 2 ? bits.first : bits.second) >> (k % 2 * 32)));
#else
  using Words = native::Vector<u64>;
  Wide words[4];
  DYN_UNROLL_PARTS
  for (int i = 0; i < Wide::parts; ++i) {
    Words point;
    __builtin_memcpy(&point, points + i * native::width<u64>, sizeof point);
    Words c[4] = {point, point >> 32, (Words)block.part[i], (Words)block.part[i] >> 32};
    scramble(key, c, [](Words word, u32 factor) { return native::whole_product(word, factor); });
    // As the last digits of 2^52, a word needs no conversion.
    DYN_UNROLL_STAGES
    for (int k = 0; k < 4; ++k)
      words[k].part[i] = (native::Doubles)((c[k] & 0xffffffff) | bit_cast<u64>(0x1p52)) - 0x1p52;
  }
  DYN_UNROLL_STAGES
  for (int k = 0; k < 4; ++k) out[k] = narrow(words[k]);
#endif
}

// The coefficients come with the highest power first.
template <class... Coefficient>
DYN_INLINE Real polynomial(const Real& x, double highest, Coefficient... lower) {
  Real sum = Real(static_cast<Scalar>(highest));
  ((sum = fma(sum, x, Real(static_cast<Scalar>(lower)))), ...);
  return sum;
}

// The Box-Muller transform.
DYN_INLINE void normal_pair(const Real& radial, const Real& angular, Real* out) {
  // The uniform number (radial + 1/2) / 2^32 is (1 + f) 2^exponent, with f from -1/4 to 1/2.
  const Real centre = radial + Real(0.5);
  Int exponent = Int(-32);
  const Real f = fma(centre, take_exponent(centre * Real(4.0 / 3), exponent), Real(-1));
  constexpr Scalar counter = 1.5 * (1 << upper_fraction_bits);  // Its upper word counts in ones.
  const Real doublings = from_upper_word(upper_word(Real(counter)) + exponent) - Real(counter);
  const Real series = polynomial(f, 0.0608833973918, -0.158098502514, 0.211182962528, -0.22840669055,
                                 0.25009297883, -0.285333184754, 0.333297995662, -0.400009163369,
                                 0.500000951945, -0.666666586427, 0.99999999434, -2.00000000013);
  const Real radius = sqrt(fma(f, series, doublings * Real(-1.3862943611198906)));

  // The size of `turn` chooses an angle on a half circle, and its sign which half.
  const Real turn = fma(angular, Real(0x1p-31), Real(0x1p-32 - 1));
  const Real t = abs(turn) - Real(0.5);
  const Real sine = t * polynomial(t * t, -0.00702830365238, 0.0820503500314, -0.599252186482, 2.55016331793,
                                   -5.16771276459, 3.14159265354);
  const Real cosine = polynomial(t * t, -0.024395931956, 0.234937068497, -1.33521194937, 4.05870915476,
                                 -4.93480213693, 0.999999999779);
  out[0] = radius * sine;
  out[1] = select(turn < Real(0), -radius, radius) * cosine;
}

DYN_INLINE void four_normals(u64 key, const u64* points, const Wide& block, Real* out) {
  Real words[4];
  random_words(key, points, block, words);
  normal_pair(words[0], words[1], out);
  normal_pair(words[2], words[3], out + 2);
}

}  // namespace dyn
