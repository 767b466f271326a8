#include "store/hdf5.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include "base/shelf.hpp"

namespace dynscan::h5 {
namespace {

Handle file_access() {
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_file_locking(access, false, true));
  return access;
}

Handle ordered_links(hid_t kind) {
  Handle options(H5Pcreate(kind));
  check(H5Pset_link_creation_order(options, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  return options;
}

Handle make_attribute(hid_t object, const char* name, hid_t type, const Shape& shape) {
  return Handle(H5Acreate2(object, name, type, make_space(shape), H5P_DEFAULT, H5P_DEFAULT));
}

void write_attribute(hid_t object, const char* name, hid_t type, const void* value, const Shape& shape = {}) {
  check(H5Awrite(make_attribute(object, name, type, shape), type, value));
}

bool read_attribute(hid_t object, const char* name, hid_t type, void* value) {
  if (check(H5Aexists(object, name)) == 0) return false;
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  return H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) == 1 &&
         H5Aread(attribute, type, value) >= 0;
}

}  // namespace

Access::Access() : lock_(per_process<std::recursive_mutex>()) {
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Access::~Access() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }

void fail() {
  std::string cause = "HDF5 failed";
  const auto innermost = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, innermost, &cause);
  constexpr std::string_view marker = "error message = '";
  if (const std::size_t at = cause.find(marker); at != std::string::npos) {
    cause = cause.substr(at + marker.size(), cause.find('\'', at + marker.size()) - at - marker.size());
  }
  throw std::runtime_error(cause);
}

Handle access_for_writing() {
  Handle access = file_access();
  // The 1.8 format allows attributes of any size, and every reader in use knows it.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  return access;
}

// Closing a file writes to it. If that fails, as on a full disk, HDF5 leaves the file half closed, and
// crashes over it when the program exits. So the last writes go to a file in memory.
void give_up(hid_t file) {
  void* descriptor = nullptr;
  if (H5Pget_driver(Handle(H5Fget_access_plist(file))) != H5FD_SEC2 ||
      H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor) < 0)
    return;
  const int memory = memfd_create("dynscan-discarded", MFD_CLOEXEC);
  if (memory < 0) return;
  dup3(memory, *static_cast<int*>(descriptor), O_CLOEXEC);
  close(memory);
}

void write_new_file(const Path& path, const std::function<void(hid_t file)>& fill) {
  const Handle access = access_for_writing();
  // Large datasets start on a stripe's boundary.
  check(H5Pset_alignment(access, hsize_t{1} << 24, hsize_t{1} << 20));
  Handle file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, ordered_links(H5P_FILE_CREATE), access));
  try {
    fill(file);
  } catch (...) {
    give_up(file);
    throw;
  }
  file.close();
}

Handle open_file(const Path& path) { return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, file_access())); }

Handle make_space(const Shape& shape) {
  return Handle(shape.empty() ? H5Screate(H5S_SCALAR)
                              : H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
}

Shape shape_of(hid_t dataset) {
  const Handle space(H5Dget_space(dataset));
  Shape shape(static_cast<std::size_t>(check(H5Sget_simple_extent_ndims(space))));
  check(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
  return shape;
}

Handle text_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, H5T_VARIABLE));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

Handle make_dataset(hid_t parent, const std::string& name, hid_t type, const Shape& shape, hid_t options) {
  const Handle link(H5Pcreate(H5P_LINK_CREATE));
  check(H5Pset_char_encoding(link, H5T_CSET_UTF8));
  return Handle(H5Dcreate2(parent, name.c_str(), type, make_space(shape), link, options, H5P_DEFAULT));
}

Handle make_group(hid_t parent, const std::string& name) {
  return Handle(H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, ordered_links(H5P_GROUP_CREATE), H5P_DEFAULT));
}

Handle open(hid_t parent, const std::string& name) {
  return Handle(H5Oopen(parent, name.c_str(), H5P_DEFAULT));
}

bool exists(hid_t parent, const std::string& name) {
  return check(H5Lexists(parent, name.c_str(), H5P_DEFAULT)) > 0;
}

std::vector<std::string> children(hid_t group) {
  std::vector<std::string> names;
  const auto collect = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return herr_t{0};
  };
  check(H5Literate(group, H5_INDEX_CRT_ORDER, H5_ITER_INC, nullptr, collect, &names));
  return names;
}

Bytes read_bytes(hid_t dataset) {
  Bytes bytes(static_cast<std::size_t>(check(H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset))))),
              '\0');
  check(H5Dread(dataset, H5T_NATIVE_UINT8, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()));
  return bytes;
}

void set_attribute(hid_t object, const char* name, const std::string& text) {
  const char* characters = text.c_str();
  write_attribute(object, name, text_type(), &characters);
}
void set_attribute(hid_t object, const char* name, std::int64_t number) {
  write_attribute(object, name, H5T_NATIVE_INT64, &number);
}
void set_attribute(hid_t object, const char* name, double number) {
  write_attribute(object, name, H5T_NATIVE_DOUBLE, &number);
}
void set_attribute(hid_t object, const char* name, const std::vector<std::int64_t>& numbers,
                   hid_t stored_as) {
  check(
      H5Awrite(make_attribute(object, name, stored_as, {numbers.size()}), H5T_NATIVE_INT64, numbers.data()));
}
void set_attribute(hid_t object, const char* name, const std::vector<double>& numbers) {
  write_attribute(object, name, H5T_NATIVE_DOUBLE, numbers.data(), {numbers.size()});
}

std::optional<std::string> text_attribute(hid_t object, const char* name) {
  char* characters = nullptr;
  if (!read_attribute(object, name, text_type(), &characters) || characters == nullptr) return std::nullopt;
  std::string text = characters;
  H5free_memory(characters);
  return text;
}

std::optional<std::int64_t> integer_attribute(hid_t object, const char* name) {
  std::int64_t number = 0;
  if (!read_attribute(object, name, H5T_NATIVE_INT64, &number)) return std::nullopt;
  return number;
}

}  // namespace dynscan::h5
