// HDF5 with owned handles, and errors as exceptions.
#pragma once

#include <hdf5.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/files.hpp"

namespace dynscan::h5 {

// After a failed close, such as on a full disk, HDF5's own clean-up crashes. This keeps it from running at
// exit and, if it is called before MPI starts, when MPI ends.
void start();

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

Handle create_file(const Path& path);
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
