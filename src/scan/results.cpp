#include "scan/results.hpp"

#include <algorithm>

namespace dynscan {

u64 Result::value_bytes() const {
  switch (type) {
    case ValueType::u8: return 1;
    case ValueType::i32:
    case ValueType::f32: return 4;
    case ValueType::text: return text_length;
    default: return 8;
  }
}

u64 Result::row_bytes() const {
  u64 bytes = value_bytes();
  for (const Dimension& dimension : dimensions) bytes *= dimension.size;
  return bytes;
}

void merge_accumulators(const std::vector<Accumulator>& layout, Pass pass, const Words& from, Words& into) {
  for (const Accumulator& accumulator : layout) {
    if (accumulator.pass != pass) continue;
    for (u64 i = accumulator.offset; i < accumulator.offset + accumulator.words; ++i) {
      switch (accumulator.merge) {
        case Accumulator::Merge::sum: into[i] += from[i]; break;
        case Accumulator::Merge::bit_or: into[i] |= from[i]; break;
        case Accumulator::Merge::max: into[i] = std::max(into[i], from[i]); break;
      }
    }
  }
}

}  // namespace dynscan
