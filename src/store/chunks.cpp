#include "store/chunks.hpp"

#include <fcntl.h>

#include <algorithm>
#include <numeric>

#include "store/filters.hpp"
#include "store/structure.hpp"

namespace dynscan {
namespace {

using h5::check;
using h5::Handle;

u64 product_of(const h5::Shape& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), u64{1}, std::multiplies());
}

// Whole trailing dimensions and a part of the one before, so that a chunk is one stretch of the source.
h5::Shape chunk_of(u64 value_bytes, const h5::Shape& shape) {
  constexpr u64 chunk_bytes = u64{1} << 20;
  h5::Shape chunk(shape.size(), 1);
  u64 room = std::max<u64>(1, chunk_bytes / value_bytes);
  for (std::size_t i = shape.size(); i-- > 0;) {
    chunk[i] = divide_up(shape[i], divide_up(shape[i], room));
    room = chunk[i] == shape[i] ? room / chunk[i] : 1;
  }
  return chunk;
}

Handle compressed_storage(const Result& result, const h5::Shape& shape) {
  Handle options(H5Pcreate(H5P_DATASET_CREATE));
  if (shape.empty()) return options;
  check(H5Pset_chunk(options, static_cast<int>(shape.size()), chunk_of(result.value_bytes(), shape).data()));
  if (result.type != ValueType::text) check(H5Pset_shuffle(options));
  check(H5Pset_deflate(options, deflate_level));
  check(H5Pset_fletcher32(options));
  return options;
}

Handle type_in_memory(hid_t dataset) {
  return Handle(H5Tget_native_type(Handle(H5Dget_type(dataset)), H5T_DIR_DEFAULT));
}

void copy_value(hid_t source, hid_t target) {
  const Handle type = type_in_memory(target);
  Bytes value(H5Tget_size(type), '\0');
  check(H5Dread(source, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, value.data()));
  check(H5Dwrite(target, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, value.data()));
}

}  // namespace

Names create_packed_structure(const Path& from, const Output& content, const Path& to) {
  Names chunked;
  const h5::Access access;
  const Handle source = h5::open_file(from);
  h5::write_new_file(to, [&](hid_t file) {
    write_structure(file, content.scan, content.record.history.front(), compressed_storage);
    h5::set_attribute(file, "record", encode_record(content.record, content.scan.layout));
    for (const Result& result : content.scan.results) {
      if (result.role == Result::Role::scratch) continue;
      const Handle original = h5::open(source, result.name);
      const Handle target = h5::open(file, result.name);
      const h5::Shape shape = h5::shape_of(target);
      if (h5::shape_of(original) != shape ||
          check(H5Tequal(type_in_memory(original), type_in_memory(target))) == 0)
        throw std::runtime_error("its dataset '" + result.name + "' was changed by another program");
      if (shape.empty()) {
        copy_value(original, target);
        continue;
      }
      // Parallel HDF5 would fill a dataset with chunks of zeros on opening it, unless it has one already.
      check(H5Dwrite_chunk(target, H5P_DEFAULT, 0, h5::Shape(shape.size()).data(), 1, ""));
      chunked.push_back(result.name);
    }
  });
  return chunked;
}

Chunks::Chunks(const Path& from, const Names& datasets) : file_(from, O_RDONLY) {
  const h5::Access access;
  const Handle file = h5::open_file(from);
  for (const std::string& name : datasets) {
    Handle dataset = h5::open(file, name);
    const Handle type = type_in_memory(dataset);
    const u64 value_bytes = H5Tget_size(type);
    const h5::Shape shape = h5::shape_of(dataset);
    const h5::Shape chunk = chunk_of(value_bytes, shape);
    const haddr_t offset = H5Dget_offset(dataset);
    const bool raw = offset != HADDR_UNDEF && H5Tequal(type, Handle(H5Dget_type(dataset))) > 0;
    sources_.push_back({name, std::move(dataset), shape, chunk, value_bytes, H5Tget_class(type) == H5T_STRING,
                        raw ? std::optional<u64>(offset) : std::nullopt, count_});
    u64 chunks = 1;
    for (std::size_t i = 0; i < shape.size(); ++i) chunks *= divide_up(shape[i], chunk[i]);
    count_ += chunks;
  }
}

Chunks::~Chunks() {
  const h5::Access access;
  sources_.clear();
}

const Chunks::Source& Chunks::source_of(u64 chunk) const {
  return *std::find_if(sources_.rbegin(), sources_.rend(),
                       [&](const Source& source) { return source.first_chunk <= chunk; });
}

h5::Shape Chunks::start_of(u64 chunk) const {
  const Source& source = source_of(chunk);
  h5::Shape start(source.shape.size());
  u64 rest = chunk - source.first_chunk;
  for (std::size_t i = start.size(); i-- > 0;) {
    const u64 along = divide_up(source.shape[i], source.chunk[i]);
    start[i] = rest % along * source.chunk[i];
    rest /= along;
  }
  return start;
}

Bytes Chunks::read(const Source& source, const h5::Shape& start) const {
  h5::Shape count(start.size());
  u64 first = 0;
  for (std::size_t i = 0; i < start.size(); ++i) {
    count[i] = std::min(source.chunk[i], source.shape[i] - start[i]);
    first = first * source.shape[i] + start[i];
  }
  const u64 size = product_of(count) * source.value_bytes;
  if (source.offset) {  // HDF5 would serve one thread at a time.
    Bytes values = file_.read_at(*source.offset + first * source.value_bytes, size);
    if (values.size() != size) throw std::runtime_error(file_.path().string() + " is cut short");
    return values;
  }
  Bytes values(size, '\0');
  const h5::Access access;
  const Handle space = h5::make_space(source.shape);
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  check(H5Dread(source.dataset, type_in_memory(source.dataset), h5::make_space(count), space, H5P_DEFAULT,
                values.data()));
  return values;
}

Bytes Chunks::compressed(u64 chunk) const {
  const Source& source = source_of(chunk);
  Bytes values = read(source, start_of(chunk));
  values.resize(product_of(source.chunk) * source.value_bytes);  // A chunk at the edge is stored whole.
  return apply_filters(values, source.is_text ? 1 : source.value_bytes);
}

}  // namespace dynscan
