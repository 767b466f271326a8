// Raw bytes: checksums, and packing plain values for messages and restart files.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace dynscan {

using u64 = std::uint64_t;
using Bytes = std::string;
using Words = std::vector<u64>;

u64 checksum(std::string_view bytes);
// 128 bits of hash, in hexadecimal.
std::string digest(std::string_view bytes);
// Never zero, and for all purposes never the same twice.
u64 random_id();

constexpr u64 divide_up(u64 a, u64 b) { return a / b + (a % b != 0 ? 1 : 0); }

template <class T>
std::string_view bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

class Packer {
 public:
  template <class T>
  Packer& put(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    return *this;
  }
  Packer& put_bytes(std::string_view bytes) {
    put<u64>(bytes.size());
    bytes_.append(bytes);
    return *this;
  }
  template <class T>
  Packer& put_list(const std::vector<T>& values) {
    return put_bytes(bytes_of(values));
  }
  // Like put_bytes(), for the caller to fill in at once.
  char* put_room(u64 size) {
    put<u64>(size);
    bytes_.resize(bytes_.size() + size);
    return bytes_.data() + bytes_.size() - size;
  }
  void reserve(u64 size) { bytes_.reserve(size); }
  Bytes take() { return std::move(bytes_); }

 private:
  Bytes bytes_;
};

class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

  template <class T>
  T get() {
    T value;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  std::string_view get_bytes() { return take(get<u64>()); }
  template <class T>
  std::vector<T> get_list() {
    const std::string_view bytes = get_bytes();
    std::vector<T> values(bytes.size() / sizeof(T));
    if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
    return values;
  }
  bool empty() const { return rest_.empty(); }

 private:
  std::string_view take(u64 size) {
    if (size > rest_.size()) throw std::runtime_error("packed data end too early");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
};

Bytes pack_texts(const std::vector<std::string>& texts);
std::vector<std::string> unpack_texts(std::string_view bytes);

}  // namespace dynscan
