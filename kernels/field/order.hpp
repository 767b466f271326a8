// Random orders of a field's sites. Each site can find its own place in one, without memory or the help of
// others, so a start can put exact numbers of things on distinct sites.
#pragma once

#include "kernels/philox.hpp"

namespace dyn {

// The places of drawing that the config's expressions have are numbered from 0.
constexpr int order_place = -1;
constexpr int agents_place = -2;

constexpr u32 side_of_square(u32 least_area) {
  u32 side = 16;  // A smaller square would be mixed too little.
  while (side * side < least_area) side += side / 64 + 1;
  return side;
}

// One of a point's random permutations of the numbers below Count, applied to `number`. A Feistel network
// permutes the cells of a square that holds all numbers, and is applied again until it arrives at one of them
// (Black and Rogaway's cycle walking).
template <u32 Count>
DYN_INLINE u32 shuffled(u64 key, u64 point, u32 which, u32 number) {
  constexpr u32 side = side_of_square(Count);
  const u64 seed = philox(key, point, which).first;
  do {
    u32 row = number / side;
    u32 column = number % side;
    DYN_ROLLED
    for (u32 round = 0; round < 12; ++round) {
      const u64 bits = random_key(seed, static_cast<int>(round * side + column)) >> 32;
      const u32 moved = row + static_cast<u32>(bits * side >> 32);
      row = column;
      column = moved < side ? moved : moved - side;
    }
    number = row * side + column;
  } while (number >= Count);
  return number;
}

}  // namespace dyn
