#include "scan/results.hpp"

#include <algorithm>
#include <limits>

#include "kernels/axis.hpp"
#include "kernels/launch.hpp"

namespace dynscan {

double Dimension::coordinate(u64 index) const {
  return intervals != 0 ? dyn::linear_value(range->first, range->second, intervals, index)
                        : dyn::linear_value(range->first, range->second, 2 * size, 2 * index + 1);
}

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

void repeat_value(std::string_view value, std::span<char> rows) {
  if (rows.empty()) return;
  std::memcpy(rows.data(), value.data(), value.size());
  for (std::size_t done = value.size(); done < rows.size(); done *= 2)
    std::memcpy(rows.data() + done, rows.data(), std::min(done, rows.size() - done));
}

void Result::blank(std::span<char> rows, dyn::i32 code) const {
  Packer value;
  switch (type) {
    case ValueType::i32: value.put(code); break;
    case ValueType::f32: value.put(std::numeric_limits<float>::quiet_NaN()); break;
    case ValueType::f64: value.put(std::numeric_limits<double>::quiet_NaN()); break;
    default: value.put('\0');
  }
  repeat_value(value.take(), rows);
}

Result bundle_marker() {
  return {.name = "bundle_status",
          .description = "0 not computed, 1 computed",
          .meaning = {"status of the bundle",
                      "flags aside",
                      {{dyn::status_not_computed, "not_computed"}, {dyn::status_ok, "ok"}}},
          .type = ValueType::u8,
          .per_bundle = true,
          .role = Result::Role::marker};
}

void merge_accumulator(const Accumulator& accumulator, const u64* from, u64* into) {
  using Merge = Accumulator::Merge;
  if (accumulator.merge == Merge::catalogue) {
    // Kernels spell the 64-bit type differently, so the words are copied, not cast.
    std::vector<dyn::u64> theirs(from, from + accumulator.words);
    std::vector<dyn::u64> own(into, into + accumulator.words);
    dyn::Catalogue(own.data(), accumulator.shape).absorb({theirs.data(), accumulator.shape});
    std::copy(own.begin(), own.end(), into);
    return;
  }
  for (u64 i = 0; i < accumulator.words; ++i) {
    into[i] = accumulator.merge == Merge::max      ? std::max(into[i], from[i])
              : accumulator.merge == Merge::bit_or ? into[i] | from[i]
                                                   : into[i] + from[i];
  }
  if (accumulator.merge == Merge::digits) dyn::carry(into, accumulator.words);
}

void merge_accumulators(const std::vector<Accumulator>& layout, Pass pass, const Words& from, Words& into) {
  for (const Accumulator& accumulator : layout) {
    if (accumulator.pass == pass)
      merge_accumulator(accumulator, &from[accumulator.offset], &into[accumulator.offset]);
  }
}

}  // namespace dynscan
