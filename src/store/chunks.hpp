// A finished output as the compressed chunks of its packed form.
#pragma once

#include "store/hdf5.hpp"
#include "store/output.hpp"

namespace dynscan {

// Makes the packed file with all but its chunks. Returns a recipe for each dataset that needs them.
std::vector<Bytes> create_packed_structure(const Path& from, const Output& content, const Path& to);

// The chunks of several datasets, numbered in one row. Any thread may use it.
class Chunks {
 public:
  Chunks(const Path& from, const std::vector<Bytes>& recipes);
  Chunks(const Chunks&) = delete;
  Chunks& operator=(const Chunks&) = delete;
  ~Chunks();

  u64 count() const { return count_; }
  const std::string& dataset_of(u64 chunk) const { return source_of(chunk).name; }
  h5::Shape start_of(u64 chunk) const;
  Bytes compressed(u64 chunk) const;

 private:
  struct Source {
    std::string name;  // in the packed file, whose dataset has this `shape` and `chunk`
    h5::Handle dataset;
    h5::Shape shape, chunk;
    h5::Shape whole, strides;  // the source's shape, and the steps at which it is taken
    u64 value_bytes;
    bool is_text;
    std::optional<u64> offset;  // of its values, if they lie in the file as they would in memory
    u64 first_chunk;
  };

  const Source& source_of(u64 chunk) const;
  Bytes read(const Source& source, const h5::Shape& start) const;
  Bytes read_raw(const Source& source, const h5::Shape& first, const h5::Shape& count) const;

  const File file_;
  std::vector<Source> sources_;
  u64 count_ = 0;
};

}  // namespace dynscan
