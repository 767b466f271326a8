#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <charconv>

#include "config/arrays/array.hpp"

namespace dynscan {
namespace {

struct NpyParts {
  std::vector<u64> shape;
  std::size_t type = 0;  // 0 for float64
  std::string_view data;
};

[[noreturn]] void refuse_npy(const Setting& name, const char* cause) {
  name.fail(fmt::format("{} cannot be used: {}", name.text.value, cause));
}

NpyParts split_npy(const Setting& name, std::string_view bytes, u64 most_values) {
  const auto require = [&](bool holds, const char* cause) {
    if (!holds) refuse_npy(name, cause);
  };
  require(bytes.size() > 12, "it is cut short");
  const bool old = bytes[6] == 1;
  const u64 start = old ? 10 + Unpacker(bytes.substr(8)).get<std::uint16_t>()
                        : u64{12} + Unpacker(bytes.substr(8)).get<std::uint32_t>();
  const std::string_view header = bytes.substr(0, start);
  const auto after = [&](std::string_view key) {
    return header.substr(std::min(header.find(key), header.size() - std::min(header.size(), key.size())) +
                         std::min(header.size(), key.size()));
  };
  require(after("'fortran_order': ").starts_with("False"), "save numpy.ascontiguousarray(array)");
  std::vector<u64> shape;
  double values = 1;
  for (std::string_view rest = after("'shape': ("); !rest.empty() && rest[0] != ')'; rest = trim(rest)) {
    const auto parsed = std::from_chars(rest.data(), rest.data() + rest.size(), shape.emplace_back());
    require(parsed.ec == std::errc{} && parsed.ptr != rest.data() + rest.size(), "its header is damaged");
    rest.remove_prefix(static_cast<std::size_t>(parsed.ptr - rest.data()) + (*parsed.ptr == ',' ? 1 : 0));
    values *= static_cast<double>(shape.back());
  }
  const auto type =
      index_of({"<f8", "<f4", "<i8", "<i4", "|i1", "|u1", "|b1"}, after("'descr': '").substr(0, 3));
  require(type.has_value(), "save it as float64, float32, int64, int32, int8, uint8 or bool");
  const std::string_view data = bytes.substr(header.size());
  require(values > 0 && values <= static_cast<double>(std::max(most_values, most_array_values)) &&
              values * (after("'descr': '")[2] - '0') == static_cast<double>(data.size()),
          "it is empty, too large or cut short");
  require(values <= static_cast<double>(most_values), "it has more values than the field has sites");
  return {shape, *type, data};
}

template <class T>
std::vector<double> converted(std::string_view bytes) {
  std::vector<double> values(bytes.size() / sizeof(T));
  for (std::size_t i = 0; i < values.size(); ++i) {
    T value;
    std::memcpy(&value, &bytes[i * sizeof(T)], sizeof(T));
    values[i] = static_cast<double>(value);
  }
  return values;
}

std::vector<double> values_of(const NpyParts& parts) {
  return std::array{converted<double>,       converted<float>,       converted<std::int64_t>,
                    converted<std::int32_t>, converted<std::int8_t>, converted<std::uint8_t>,
                    converted<std::uint8_t>}[parts.type](parts.data);
}

void require_finite(const Setting& name, const Numbers& values) {
  if (!values.all_within(DBL_MAX)) refuse_npy(name, "not all its values are finite");
}

}  // namespace

bool is_npy(std::string_view bytes) { return bytes.starts_with("\x93NUMPY"); }

u64 NpyLayout::value_bytes() const { return std::array{8, 4, 8, 4, 1, 1, 1}.at(type); }

std::vector<double> NpyLayout::values(std::string_view file, u64 first, u64 count) const {
  return values_of({{}, type, file.substr(offset + first * value_bytes(), count * value_bytes())});
}

NpyLayout npy_layout(const Setting& name, std::string_view bytes) {
  const NpyParts parts = split_npy(name, bytes, largest_count);
  return {parts.shape, bytes.size() - parts.data.size(), parts.type};
}

Array read_npy(const Setting& name, std::string_view bytes, u64 most_values) {
  const NpyParts parts = split_npy(name, bytes, std::min(most_values, most_array_values));
  Array array{parts.shape, values_of(parts)};
  require_finite(name, {array.values, nullptr});
  return array;
}

NpyArray share_npy(const Setting& name, const FileContent& file) {
  const NpyParts parts = split_npy(name, file.bytes(), most_array_values);
  NpyArray array{.shape = parts.shape};
  if (parts.type == 0 && reinterpret_cast<std::uintptr_t>(parts.data.data()) % alignof(double) == 0) {
    array.values = {{reinterpret_cast<const double*>(parts.data.data()), parts.data.size() / sizeof(double)},
                    std::make_shared<FileContent>(file)};
  } else {
    array.values = values_of(parts);
  }
  require_finite(name, array.values);
  return array;
}

}  // namespace dynscan
