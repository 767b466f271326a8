#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "config/arrays/array.hpp"

namespace dynscan {
namespace {

template <class T>
void convert_values(std::string_view bytes, Array& array) {
  array.values.resize(bytes.size() / sizeof(T));
  for (std::size_t i = 0; i < array.values.size(); ++i) {
    T value;
    std::memcpy(&value, &bytes[i * sizeof(T)], sizeof(T));
    array.values[i] = static_cast<double>(value);
  }
}

}  // namespace

bool is_npy(std::string_view bytes) { return bytes.starts_with("\x93NUMPY"); }

Array read_npy(const Setting& name, std::string_view bytes, u64 most_values) {
  const auto require = [&](bool holds, const char* cause) {
    if (!holds) name.fail(fmt::format("{} cannot be used: {}", name.text.value, cause));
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
  Array array;
  double values = 1;
  for (std::string_view rest = after("'shape': ("); !rest.empty() && rest[0] != ')'; rest = trim(rest)) {
    const auto parsed = std::from_chars(rest.data(), rest.data() + rest.size(), array.shape.emplace_back());
    require(parsed.ec == std::errc{} && parsed.ptr != rest.data() + rest.size(), "its header is damaged");
    rest.remove_prefix(static_cast<std::size_t>(parsed.ptr - rest.data()) + (*parsed.ptr == ',' ? 1 : 0));
    values *= static_cast<double>(array.shape.back());
  }
  const auto type =
      index_of({"<f8", "<f4", "<i8", "<i4", "|i1", "|u1", "|b1"}, after("'descr': '").substr(0, 3));
  require(type.has_value(), "save it as float64, float32, int64, int32, int8, uint8 or bool");
  const std::string_view data = bytes.substr(header.size());
  require(values > 0 && values <= most_array_values &&
              values * (after("'descr': '")[2] - '0') == static_cast<double>(data.size()),
          "it is empty, too large or cut short");
  require(values <= static_cast<double>(most_values), "it has more values than the field has sites");
  std::array{convert_values<double>,       convert_values<float>,       convert_values<std::int64_t>,
             convert_values<std::int32_t>, convert_values<std::int8_t>, convert_values<std::uint8_t>,
             convert_values<std::uint8_t>}[*type](data, array);
  require(std::all_of(array.values.begin(), array.values.end(),
                      [](double value) { return std::isfinite(value); }),
          "not all its values are finite");
  return array;
}

}  // namespace dynscan
