// The shapes of what a scan computes.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "kernels/attractors/catalogue.hpp"
#include "kernels/reduce/job.hpp"

namespace dynscan {

enum class ValueType { u8, i32, u64, f32, f64, text };

// A dimension that a result has besides the scan's axes. Its coordinates are `labels`, or the centres of
// equal bins over `range`, or else 0, 1, 2, ...
struct Dimension {
  std::string name;
  u64 size = 0;
  std::string_view role = "index";  // or site, bin, time or component; see docs/reference/format.md
  Names labels;
  std::optional<std::pair<double, double>> range;

  u64 intervals = 0;  // between a PDE's sites over `range`, which then has no bins

  double coordinate(u64 index) const;  // within `range`
};

// What an output says of a result, so that it can be read and drawn without knowing the analysis.
// docs/reference/format.md defines these attributes.
struct Meaning {
  std::string long_name;
  std::string plot;                                     // words that say how to draw it
  std::vector<std::pair<int, std::string_view>> codes;  // values that stand for a word
  std::string nan_meaning;
  std::string ancillary;  // the results that go with it, where the scan has them
  std::optional<double> resolution;
};

struct Result {
  enum class Role {
    data,
    marker,   // tells which rows are computed, so it is written after the data
    scratch,  // memory that an orbit needs, and that is not stored
  };

  std::string name;
  std::string description;
  Meaning meaning;
  ValueType type = ValueType::f64;
  std::vector<Dimension> dimensions;
  bool per_bundle = false;
  u64 text_length = 0;
  Role role = Role::data;
  bool is_late = false;  // It is blank until all points are done, and is then found from other results.

  u64 value_bytes() const;
  // For one point, or one bundle.
  u64 row_bytes() const;
  // Fills rows that have no value: with NaN, empty words, counts of 0, or `code` for an integer.
  void blank(std::span<char> rows, dyn::i32 code) const;
};

// The codes of integers that have no value at an inferred point, or none yet.
constexpr dyn::i32 code_inferred = -7;
constexpr dyn::i32 code_none = -1;

// Fills `rows` with copies of `value`.
void repeat_value(std::string_view value, std::span<char> rows);

// The marker of all results for bundles.
Result bundle_marker();

// What `reduce` makes of one result. The numbers are those of the scan's results.
struct Reduction {
  std::size_t rows = 0;
  dyn::ReducedColumns columns{};
  std::array<std::optional<std::size_t>, dyn::summary_kinds> summaries;
  std::size_t counts = 0;
};

// A survey finds what the orbits need to know of their bundle, and labelling what their results need.
enum class Pass { survey, main, label };

// Words that all orbits of a bundle contribute to. Every merge is exact and ignores order, and has
// zero as its identity.
struct Accumulator {
  // `digits` are sums too, but of the long numbers of kernels/reduce/digits.hpp.
  enum class Merge { sum, bit_or, max, catalogue, digits };

  Merge merge = Merge::sum;
  u64 words = 0;
  Pass pass = Pass::main;  // the pass that fills it; later ones only read it
  u64 offset = 0;
  dyn::CatalogueShape shape{};
};

void merge_accumulator(const Accumulator& accumulator, const u64* from, u64* into);
// Merges the accumulators of one pass.
void merge_accumulators(const std::vector<Accumulator>& layout, Pass pass, const Words& from, Words& into);

}  // namespace dynscan
