// The last symbols of an orbit under a partition of the state space, and its rotation number.
#pragma once

#include "kernels/analyses/ring.hpp"
#include "kernels/orbit/analysis.hpp"

namespace dyn {

struct SymbolKeys : RingKeys {
  DYN_KEY(Flag, sort);          // give a cycle's word in its least rotation
  DYN_KEY(Terms, region);       // the number of the state's region
  DYN_KEY(Sizes, letter);       // of each region
  DYN_KEY(Size, first_region);  // whose share is the rotation number
  DYN_KEY(Result, symbols_result);
  DYN_KEY(Result, rotation_number_result);
};

// Where the least rotation of a word starts. Two candidates are compared; the loser, and every start
// within the part that matched, cannot be least.
DYN_INLINE u32 least_rotation(const u8* word, u32 size) {
  const auto at = [&](u32 i) { return word[i < size ? i : i - size]; };
  u32 first = 0;
  u32 second = 1;
  u32 matched = 0;
  while (first < size && second < size && matched < size) {
    const u8 a = at(first + matched);
    const u8 b = at(second + matched);
    if (a == b) {
      ++matched;
      continue;
    }
    if (a > b) {
      first += matched + 1;
    } else {
      second += matched + 1;
    }
    if (first == second) ++second;
    matched = 0;
  }
  return smaller(first, second);
}

// On a GPU each thread writes to a row of its own, so that a store of one byte costs as much as one of eight.
DYN_INLINE void write_zeros(u8* from, const u8* end) {
  if constexpr (DYN_GPU) {
    for (; from != end && reinterpret_cast<u64>(from) % 8 != 0; ++from) *from = 0;
    for (; end - from >= 8; from += 8) *reinterpret_cast<u64*>(from) = 0;
  }
  for (; from != end; ++from) *from = 0;
}

// The row holds the numbers of the regions while the orbit runs, and their letters when it has ended.
template <class Settings>
struct Symbols : Analysis<Settings> {
  using System = typename Settings::System;
  using Here = Context<System>;
  static constexpr Hooks hooks = observer;

  Ring ring;

  template <class Visitor>
  DYN_INLINE void serialise(Visitor& visit) {
    ring.serialise(visit);
  }
  DYN_INLINE void reset(const Here&) { ring.reset(); }

  DYN_INLINE void observe(const Here& context, const Sample<System>& seen, const Mask& live) {
    Real region[1];
    Settings::region(context.constant, seen.value, seen.at, region);
    ring.push(Settings::ring_size(), live, [&](int index, u32 place) {
      row(context, index)[place] = static_cast<u8>(lane(region[0], index));
    });
  }

  DYN_INLINE void finish(const Here& context, int index, Outcome& outcome) {
    const auto count = static_cast<u32>(Settings::count());
    u8* word = row(context, index);
    u32 size = outcome.whole ? ring.entries(count, index) : 0;
    if (size == count) rotate(word, count, ring.end(index));

    const auto period = static_cast<u32>(larger(outcome.period, 0));
    const u32 counted = period != 0 && period <= size ? period : size;
    u32 firsts = 0;
    for (u32 i = size - counted; i < size; ++i) firsts += word[i] == Settings::first_region ? 1 : 0;
    *context.template result<Scalar>(Settings::rotation_number_result, index) =
        outcome.stored(static_cast<double>(firsts) / counted);

    if constexpr (Settings::sort) {
      for (u32 i = 0; counted != size && i < counted; ++i) word[i] = word[size - counted + i];
      size = counted;
      if (size != 0) rotate(word, size, least_rotation(word, size));
    }
    for (u32 i = 0; i < size; ++i) word[i] = static_cast<u8>(Settings::letter(word[i]));
    write_zeros(word + size, word + count);
  }

 private:
  static DYN_INLINE u8* row(const Here& context, int index) {
    return context.template result<u8>(Settings::symbols_result, index, Settings::count());
  }
};

}  // namespace dyn
