#include "store/chunks.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "store/filters.hpp"
#include "store/overviews.hpp"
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

h5::Shape thinned(h5::Shape shape, const Words& strides) {
  for (std::size_t i = 0; i < shape.size(); ++i) shape[i] = divide_up(shape[i], strides[i]);
  return shape;
}

// Returns the recipe for a new dataset's chunks.
Bytes begin_chunks(hid_t target, const std::string& name, const Result& result, const Words& strides) {
  // Parallel HDF5 would fill a dataset with chunks of zeros on opening it, unless it has one already.
  check(H5Dwrite_chunk(target, H5P_DEFAULT, 0, h5::Shape(strides.size()).data(), 1, ""));
  return pack_texts({name, result.name, Packer().put_list(strides).take()});
}

Bytes begin_overview(hid_t file, hid_t whole, const Result& result, const Words& strides,
                     std::size_t number) {
  if (!h5::exists(file, overview_group)) h5::make_group(file, overview_group);
  const std::string name = fmt::format("{}/level{}", overview_group, number);
  const h5::Shape shape = thinned(h5::shape_of(whole), strides);
  const Handle level =
      h5::make_dataset(file, name, type_in_memory(whole), shape, compressed_storage(result, shape));
  h5::set_attribute(level, "result", result.name);
  h5::set_attribute(level, "strides", std::vector<std::int64_t>(strides.begin(), strides.end()));
  return begin_chunks(level, name, result, strides);
}

}  // namespace

std::vector<Bytes> create_packed_structure(const Path& from, const Output& content, const Path& to) {
  std::vector<Bytes> recipes;
  std::size_t levels = 0;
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
      recipes.push_back(begin_chunks(target, result.name, result, Words(shape.size(), 1)));
      for (const Words& strides : overview_strides(content.scan, result))
        recipes.push_back(begin_overview(file, target, result, strides, levels++));
    }
  });
  return recipes;
}

Chunks::Chunks(const Path& from, const std::vector<Bytes>& recipes) : file_(from, O_RDONLY) {
  const h5::Access access;
  const Handle file = h5::open_file(from);
  for (const Bytes& recipe : recipes) {
    const Names parts = unpack_texts(recipe);
    const auto strides = Unpacker(parts[2]).get_list<u64>();
    Handle dataset = h5::open(file, parts[1]);
    const Handle type = type_in_memory(dataset);
    const u64 value_bytes = H5Tget_size(type);
    const h5::Shape whole = h5::shape_of(dataset);
    const h5::Shape shape = thinned(whole, strides);
    const h5::Shape chunk = chunk_of(value_bytes, shape);
    const haddr_t offset = H5Dget_offset(dataset);
    const bool raw = offset != HADDR_UNDEF && H5Tequal(type, Handle(H5Dget_type(dataset))) > 0;
    sources_.push_back({parts[0], std::move(dataset), shape, chunk, whole,
                        h5::Shape(strides.begin(), strides.end()), value_bytes,
                        H5Tget_class(type) == H5T_STRING, raw ? std::optional<u64>(offset) : std::nullopt,
                        count_});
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

// A chunk is one stretch of its dataset, and so a stretch of the source for each point that is not skipped.
Bytes Chunks::read_raw(const Source& source, const h5::Shape& first, const h5::Shape& count) const {
  const auto read_exactly = [&](u64 offset, u64 size) {
    Bytes values = file_.read_at(*source.offset + offset, size);
    if (values.size() != size) throw std::runtime_error(file_.path().string() + " is cut short");
    return values;
  };
  h5::Shape gaps(first.size());  // in bytes, between the points that are taken
  u64 corner = 0, bytes = source.value_bytes;
  for (std::size_t i = first.size(); i-- > 0; bytes *= source.whole[i]) {
    corner += first[i] * bytes;
    gaps[i] = source.strides[i] * bytes;
  }
  const u64 size = product_of(count) * source.value_bytes;
  if (source.shape == source.whole) return read_exactly(corner, size);

  std::size_t along = first.size() - 1;
  u64 stretch = source.value_bytes;
  while (source.strides[along] == 1) stretch *= count[along--];
  // Reading through a short gap is faster than another call.
  const u64 at_once = gaps[along] > 8192 ? 1 : (u64{1} << 20) / gaps[along];
  Bytes values;
  for (u64 line = 0; values.size() < size; ++line) {
    u64 offset = corner, rest = line;
    for (std::size_t i = along; i-- > 0; rest /= count[i]) offset += rest % count[i] * gaps[i];
    for (u64 done = 0; done < count[along]; done += at_once) {
      const u64 points = std::min<u64>(at_once, count[along] - done);
      const Bytes part = read_exactly(offset + done * gaps[along], (points - 1) * gaps[along] + stretch);
      for (u64 point = 0; point < points; ++point) values.append(part, point * gaps[along], stretch);
    }
  }
  return values;
}

Bytes Chunks::read(const Source& source, const h5::Shape& start) const {
  h5::Shape first(start.size()), count(start.size());
  for (std::size_t i = 0; i < start.size(); ++i) {
    first[i] = start[i] * source.strides[i];
    count[i] = std::min(source.chunk[i], source.shape[i] - start[i]);
  }
  if (source.offset) return read_raw(source, first, count);  // HDF5 would serve one thread at a time.
  Bytes values(product_of(count) * source.value_bytes, '\0');
  const h5::Access access;
  const Handle space = h5::make_space(source.whole);
  check(
      H5Sselect_hyperslab(space, H5S_SELECT_SET, first.data(), source.strides.data(), count.data(), nullptr));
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
