// HDF5 with owned handles, and errors as exceptions.
#pragma once

#include <hdf5.h>

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/files.hpp"

namespace dynscan::h5 {

// Must live while HDF5 is used. Most builds of HDF5 serve one thread at a time, and print their errors. This
// keeps other threads out, and HDF5 silent, until it ends. A thread may hold several.
class Access {
 public:
  Access();
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;
  ~Access();

 private:
  std::unique_lock<std::recursive_mutex> lock_;
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

// Throws with HDF5's own account of the cause.
[[noreturn]] void fail();

template <class T>
T check(T result) {
  if (result < 0) fail();
  return result;
}

class Handle {
 public:
  explicit Handle(hid_t id) : id_(check(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor): it stands in for the id
  // For a file, where closing can fail and matters.
  void close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

 private:
  hid_t id_;
};

using Shape = std::vector<hsize_t>;

#ifdef H5_HAVE_PARALLEL
constexpr bool is_parallel = true;
#else
constexpr bool is_parallel = false;
#endif

Handle access_for_writing();
// Call it before closing a file in which a write may have failed.
void give_up(hid_t file);
// Creates a file, has `fill` write into it, and closes it.
void write_new_file(const Path& path, const std::function<void(hid_t file)>& fill);
// Read-only, and without a lock, so that it works while a job writes.
Handle open_file(const Path& path);

Handle make_space(const Shape& shape);
Shape shape_of(hid_t dataset);
Handle text_type();
Handle make_dataset(hid_t parent, const std::string& name, hid_t type, const Shape& shape,
                    hid_t options = H5P_DEFAULT);
Handle make_group(hid_t parent, const std::string& name);
Handle open(hid_t parent, const std::string& name);
bool exists(hid_t parent, const std::string& name);
// In the order of their creation.
std::vector<std::string> children(hid_t group);
Bytes read_bytes(hid_t dataset);

void set_attribute(hid_t object, const char* name, const std::string& text);
void set_attribute(hid_t object, const char* name, std::int64_t number);
void set_attribute(hid_t object, const char* name, double number);
void set_attribute(hid_t object, const char* name, const std::vector<std::int64_t>& numbers,
                   hid_t stored_as = H5T_NATIVE_INT64);
void set_attribute(hid_t object, const char* name, const std::vector<double>& numbers);
std::optional<std::string> text_attribute(hid_t object, const char* name);
std::optional<std::int64_t> integer_attribute(hid_t object, const char* name);

}  // namespace dynscan::h5
