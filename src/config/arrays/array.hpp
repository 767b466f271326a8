// The formats in which an array of numbers can be given. A small file can describe a huge array, so each
// reader is told the most values that are of any use, and refuses more before it makes room for them.
#pragma once

#include "base/numbers.hpp"
#include "dynscan/dynscan.hpp"
#include "scan/setting.hpp"

namespace dynscan {

// The most that an RLE pattern or a NumPy file may have.
constexpr u64 most_array_values = u64{1} << 27;

struct Array {
  std::vector<u64> shape;
  std::vector<double> values;  // row by row

  bool operator==(const Array&) const = default;
};

// [[0, 1], [1, 0]] in a config.
Array read_nested_lists(Setting& list);

// Life's run-length encoding: b or . is 0, o is 1, A to X are 1 to 24, $ ends a row and ! the pattern.
Array read_rle(const Text& text, u64 most_values);

bool is_npy(std::string_view bytes);
// `name` is the setting that names the file.
Array read_npy(const Setting& name, std::string_view bytes, u64 most_values);

struct NpyArray {
  std::vector<u64> shape;
  Numbers values;
};
// The same, but doubles stay where they lie in the file.
NpyArray share_npy(const Setting& name, const FileContent& file);

// Where a NumPy file has its values, for one that is read in parts. They may be NaN.
struct NpyLayout {
  std::vector<u64> shape;
  u64 offset = 0;
  u64 type = 0;

  u64 value_bytes() const;
  bool fits_floats() const { return type == 1 || value_bytes() == 1; }
  // `count` values from number `first` on. The file must hold them.
  std::vector<double> values(std::string_view file, u64 first, u64 count) const;
};
NpyLayout npy_layout(const Setting& name, std::string_view bytes);

// A row on each line.
Array read_text_array(const std::shared_ptr<const Source>& file, u64 most_values);

}  // namespace dynscan
