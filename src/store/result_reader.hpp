// Reads a stored result piece by piece, from a finished, unfinished or packed output.
#pragma once

#include <memory>

#include "store/output.hpp"

namespace dynscan {

// What the bytes of a stored value mean.
enum class ValueKind { signed_integer, unsigned_integer, real, text };

struct StoredValue {
  ValueKind kind;
  std::string_view bytes;
  bool computed;
};

// Holds about a megabyte of the result at a time, so it is fast only when read in order.
class ResultReader {
 public:
  // `content` is what read_output() gave for `path`.
  ResultReader(const Path& path, const Output& content, const Result& result);
  ResultReader(ResultReader&&) noexcept;
  ~ResultReader();

  // The number of values in all.
  u64 size() const;
  ValueKind kind() const;
  // `index` is row-major. The bytes last until the next call.
  StoredValue at(u64 index);
  // Appends the bytes of `count` values, whether or not they are computed.
  void append(u64 index, u64 count, Bytes& to);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Throws an InputError that lists the results if there is none of that name.
const Result& stored_result(const Scan& scan, std::string_view name);

// Whether the file is HDF5, and so perhaps the only copy of a scan.
bool is_hdf5_file(const Path& path);

}  // namespace dynscan
