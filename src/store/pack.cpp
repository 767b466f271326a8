#include <fmt/core.h>

#include <algorithm>

#include "store/claim.hpp"
#include "store/structure.hpp"

namespace dynscan {
namespace {

using h5::check;
using h5::Handle;

// Whole trailing dimensions and a part of the one before, so that a chunk is one stretch of the source.
h5::Shape chunk_of(const Result& result, const h5::Shape& shape) {
  constexpr u64 chunk_bytes = u64{1} << 20;
  h5::Shape chunk(shape.size(), 1);
  u64 room = std::max<u64>(1, chunk_bytes / result.value_bytes());
  for (std::size_t i = shape.size(); i-- > 0;) {
    chunk[i] = divide_up(shape[i], divide_up(shape[i], room));
    room = chunk[i] == shape[i] ? room / chunk[i] : 1;
  }
  return chunk;
}

Handle compressed_storage(const Result& result, const h5::Shape& shape) {
  Handle options(H5Pcreate(H5P_DATASET_CREATE));
  if (shape.empty()) return options;
  check(H5Pset_chunk(options, static_cast<int>(shape.size()), chunk_of(result, shape).data()));
  if (result.type != ValueType::text) check(H5Pset_shuffle(options));
  check(H5Pset_deflate(options, 4));
  check(H5Pset_fletcher32(options));
  return options;
}

void copy_result(hid_t from, hid_t to, const Result& result) {
  const Handle source = h5::open(from, result.name);
  const Handle target = h5::open(to, result.name);
  const Handle type(H5Dget_type(target));
  const h5::Shape shape = h5::shape_of(target);
  const h5::Shape chunk = chunk_of(result, shape);
  const Handle space = h5::make_space(shape);
  h5::Shape start(shape.size(), 0);
  Bytes buffer;
  for (bool more = true; more;) {
    h5::Shape count(shape.size());
    u64 values = 1;
    for (std::size_t i = 0; i < shape.size(); ++i)
      values *= count[i] = std::min(chunk[i], shape[i] - start[i]);
    if (!shape.empty())
      check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
    buffer.resize(values * result.value_bytes());
    const Handle memory = h5::make_space(count);
    check(H5Dread(source, type, memory, space, H5P_DEFAULT, buffer.data()));
    check(H5Dwrite(target, type, memory, space, H5P_DEFAULT, buffer.data()));
    more = false;
    for (std::size_t i = shape.size(); !more && i-- > 0;) {
      start[i] += chunk[i];
      more = start[i] < shape[i];
      if (!more) start[i] = 0;
    }
  }
  check(H5Dflush(target));
}

}  // namespace

void pack_output(const Path& from, const Output& content, const Path& to) {
  Temporary draft(clear_draft_of(to));
  try {
    const h5::Access access;
    const Handle source = h5::open_file(from);
    h5::write_new_file(draft.path(), [&](hid_t file) {
      write_structure(file, content.scan, content.record.history.front(), compressed_storage);
      h5::set_attribute(file, "record", encode_record(content.record, content.scan.layout));
      for (const Result& result : content.scan.results) {
        if (result.role != Result::Role::scratch) copy_result(source, file, result);
      }
    });
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("cannot pack {} into {}: {}", from.string(), to.string(), error.what()));
  }
  draft.publish(to);
}

}  // namespace dynscan
