#include "store/result_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "store/hdf5.hpp"

namespace dynscan {
namespace {

using h5::check;
using h5::Handle;

constexpr const char* rewritten = "it was rewritten by another program";

// HDF5 reads ahead unless told not to. Values that it fetched before a running job wrote them would then be
// paired with markers that it fetches afterwards.
Handle open_unbuffered(const Path& path) {
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_file_locking(access, false, true));
  check(H5Pset_sieve_buf_size(access, 0));
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
}

ValueKind kind_of(hid_t type) {
  const std::size_t bytes = H5Tget_size(type);
  const H5T_class_t family = H5Tget_class(type);
  if (family == H5T_STRING && H5Tis_variable_str(type) == 0) return ValueKind::text;
  if (family == H5T_FLOAT && (bytes == sizeof(float) || bytes == sizeof(double))) return ValueKind::real;
  if (family != H5T_INTEGER || bytes > sizeof(u64)) throw std::runtime_error(rewritten);
  return H5Tget_sign(type) == H5T_SGN_NONE ? ValueKind::unsigned_integer : ValueKind::signed_integer;
}

// A slab seldom ends where a packed chunk does, and the chunk should not be inflated twice.
Handle cached_access() {
  Handle access(H5Pcreate(H5P_DATASET_ACCESS));
  check(H5Pset_chunk_cache(access, H5D_CHUNK_CACHE_NSLOTS_DEFAULT, std::size_t{8} << 20, 1));
  return access;
}

// A dataset, seen as one row of values.
class FlatDataset {
 public:
  FlatDataset(hid_t file, const Scan& scan, const Result& result)
      : dataset_(H5Dopen2(file, result.name.c_str(), cached_access())),
        type_(H5Tget_native_type(Handle(H5Dget_type(dataset_)), H5T_DIR_DEFAULT)),
        kind_(kind_of(type_)),
        value_bytes_(H5Tget_size(type_)) {
    for (const auto& dimension : dimensions_of(scan, result)) {
      shape_.push_back(dimension.second);
      size_ *= dimension.second;
    }
    if (h5::shape_of(dataset_) != shape_) throw std::runtime_error(rewritten);
  }

  u64 size() const { return size_; }
  ValueKind kind() const { return kind_; }
  u64 value_bytes() const { return value_bytes_; }

  Bytes read(u64 first, u64 count) const {
    Bytes bytes(count * value_bytes_, '\0');
    for (u64 done = 0; done < count;)
      done += read_box(first + done, count - done, bytes.data() + done * value_bytes_);
    return bytes;
  }

 private:
  // Reads the longest stretch from `first` that is a box, and returns its length.
  u64 read_box(u64 first, u64 most, char* into) const {
    h5::Shape start(shape_.size());
    h5::Shape count(shape_.size(), 1);
    u64 values = 1;
    bool whole = true;
    for (std::size_t i = shape_.size(); i-- > 0;) {
      start[i] = first % shape_[i];
      first /= shape_[i];
      if (!whole) continue;
      count[i] = std::min<u64>(shape_[i] - start[i], most / values);
      values *= count[i];
      whole = count[i] == shape_[i];
    }
    const Handle space = h5::make_space(shape_);
    if (!shape_.empty())
      check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
    check(H5Dread(dataset_, type_, h5::make_space(count), space, H5P_DEFAULT, into));
    return values;
  }

  Handle dataset_;
  Handle type_;
  ValueKind kind_;
  u64 value_bytes_;
  h5::Shape shape_;
  u64 size_ = 1;
};

std::optional<FlatDataset> markers_of(hid_t file, const Output& content, const Result& result) {
  if (content.record.complete() || result.role == Result::Role::marker) return std::nullopt;
  for (const Result& marker : content.scan.results) {
    if (marker.role == Result::Role::marker && marker.per_bundle == result.per_bundle)
      return FlatDataset(file, content.scan, marker);
  }
  return std::nullopt;
}

}  // namespace

struct ResultReader::State {
  State(const Path& path, const Output& content, const Result& result)
      : title(fmt::format("{} in {}", result.name, path.string())),
        file(open_unbuffered(path)),
        values(file, content.scan, result),
        markers(markers_of(file, content, result)),
        row_values(markers ? values.size() / markers->size() : 1) {}

  u64 slab_values() const { return divide_up(u64{1} << 20, values.value_bytes()); }

  void load(u64 index) {
    first = index;
    end = index + std::min(values.size() - index, slab_values());
    first_row = first / row_values;
    try {
      // A running job writes a marker after its data, so what is marked before they are read is whole.
      if (markers) slab_markers = markers->read(first_row, divide_up(end, row_values) - first_row);
      slab = values.read(first, end - first);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("cannot read {}: {}", title, error.what()));
    }
  }

  h5::Access access;
  std::string title;
  Handle file;
  FlatDataset values;
  std::optional<FlatDataset> markers;  // none if all is computed
  u64 row_values;                      // how many values share one marker

  u64 first = 0;
  u64 end = 0;
  u64 first_row = 0;
  Bytes slab;
  Bytes slab_markers;
};

ResultReader::ResultReader(const Path& path, const Output& content, const Result& result) {
  try {
    state_ = std::make_unique<State>(path, content, result);
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("cannot read {} in {}: {}", result.name, path.string(), error.what()));
  }
}

ResultReader::ResultReader(ResultReader&&) noexcept = default;
ResultReader::~ResultReader() = default;

u64 ResultReader::size() const { return state_->values.size(); }

ValueKind ResultReader::kind() const { return state_->values.kind(); }

StoredValue ResultReader::at(u64 index) {
  State& held = *state_;
  if (index < held.first || index >= held.end) held.load(index);
  const u64 bytes = held.values.value_bytes();
  return {kind(), std::string_view(held.slab).substr((index - held.first) * bytes, bytes),
          !held.markers || held.slab_markers[index / held.row_values - held.first_row] != 0};
}

void ResultReader::append(u64 index, u64 count, Bytes& to) {
  State& held = *state_;
  const u64 bytes = held.values.value_bytes();
  for (const u64 end = index + count; index < end; index = held.end) {
    // Slabs with fixed borders serve a reader that goes backward too.
    if (index < held.first || index >= held.end) held.load(index - index % held.slab_values());
    to.append(held.slab, (index - held.first) * bytes, (std::min(end, held.end) - index) * bytes);
  }
}

const Result& stored_result(const Scan& scan, std::string_view name) {
  Names names;
  for (const Result& result : scan.results) {
    if (result.role == Result::Role::scratch) continue;
    if (result.name == name) return result;
    names.push_back(result.name);
  }
  throw InputError(fmt::format("the scan has no result '{}'; {}", name, suggest(name, names)));
}

bool is_hdf5_file(const Path& path) {
  const h5::Access access;
  return std::filesystem::is_regular_file(path) && H5Fis_hdf5(path.c_str()) > 0;
}

}  // namespace dynscan
