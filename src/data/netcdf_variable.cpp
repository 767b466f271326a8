#include "data/netcdf_variable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace dynscan {

using NumberKind = NetcdfFile::Type::Kind;

NetcdfVariable::NetcdfVariable(std::shared_ptr<const NetcdfFile> file, const std::string& name)
    : file_(std::move(file)) {
  Names names;
  for (const NetcdfFile::Variable& variable : file_->variables) {
    if (variable.name == name) variable_ = &variable;
    names.push_back(variable.name);
  }
  if (variable_ == nullptr) {
    throw InputError(fmt::format("{} has no variable '{}'; {}", file_->name, name,
                                 names.empty() ? "it has none outside groups" : suggest(name, names)));
  }
  const NetcdfFile::Type type = variable_->type;
  if (type.kind == NumberKind::other) fail("does not hold numbers");
  if (type.kind == NumberKind::signed_integer && index_of({"true", "True", "TRUE"}, text("_Unsigned")))
    unsigned_span_ = std::ldexp(1.0, 8 * type.bytes);
  read_packing();
  read_limits();
  missing_ = numbers("_FillValue");
  // All values of a byte are needed, so it has no fill value unless it says so.
  if (missing_.empty() && type.bytes > 1 && unsigned_span_ == 0) missing_.push_back(type.default_fill);
  for (const double value : numbers("missing_value")) missing_.push_back(value);
}

void NetcdfVariable::fail(const std::string& problem) const {
  throw InputError(fmt::format("the variable {} of {} {}", variable_->name, file_->name, problem));
}

std::vector<double> NetcdfVariable::numbers(const char* attribute, std::size_t count) const {
  NetcdfFile::Attribute found = file_->attribute(*variable_, attribute);
  if (!found.text.empty()) {  // Some programs write numbers as text.
    std::ranges::replace(found.text, ',', ' ');
    std::istringstream words(found.text);
    for (double value = 0; words >> value;) found.numbers.push_back(value);
  }
  if (count != 0 && found.numbers.size() != count && (!found.numbers.empty() || !found.text.empty()))
    fail(fmt::format("has a {} that is not {}", attribute, counted(count, "number")));
  const bool is_packing = index_of({"scale_factor", "add_offset"}, attribute).has_value();
  if (is_packing || is_of_unpacked_values(attribute)) return found.numbers;
  const bool in_floats = variable_->type.kind == NumberKind::real && variable_->type.bytes == 4;
  for (double& value : found.numbers) value = in_floats ? static_cast<float>(value) : as_unsigned(value);
  return found.numbers;
}

// The conventions want limits in the packed type, but some files give them in that of the unpacked values.
bool NetcdfVariable::is_of_unpacked_values(const char* attribute) const {
  return variable_->type.kind != NumberKind::real &&
         file_->attribute(*variable_, attribute).type.kind == NumberKind::real;
}

void NetcdfVariable::read_packing() {
  const NetcdfFile::Type type = variable_->type;
  fits_floats_ = type.bytes <= (type.kind == NumberKind::real ? 4 : 2);
  for (const auto& [attribute, value] : {std::pair{"scale_factor", &scale_}, {"add_offset", &offset_}}) {
    const std::vector<double> found = numbers(attribute, 1);
    if (found.empty() || found[0] == *value) continue;
    *value = found[0];
    // The attribute's type is that of the unpacked values.
    fits_floats_ = fits_floats_ && file_->attribute(*variable_, attribute).type.bytes == 4;
  }
  if (!std::isnormal(scale_) || !std::isfinite(offset_))
    fail(fmt::format("has the scale_factor {} and the add_offset {}, which cannot unpack it", scale_,
                     offset_));
}

void NetcdfVariable::read_limits() {
  for (const std::string attribute : {"valid_range", "valid_min", "valid_max"}) {
    const std::vector<double> found = numbers(attribute.c_str(), attribute == "valid_range" ? 2 : 1);
    if (found.empty()) continue;
    const bool unpacked = is_of_unpacked_values(attribute.c_str());
    // A packed value may have been rounded to just beyond an unpacked limit.
    const double slack = unpacked ? std::abs(scale_) / 2 : 0;
    Limits& limits = unpacked ? unpacked_limits_ : stored_limits_;
    // A negative scale_factor can leave a range's ends in either order.
    if (attribute != "valid_max") limits.least = std::ranges::min(found) - slack;
    if (attribute != "valid_min") limits.most = std::ranges::max(found) + slack;
  }
}

std::vector<double> NetcdfVariable::read(const Box& box) const {
  std::vector<double> values = file_->read(*variable_, box);
  for (double& value : values) {
    const double stored = as_unsigned(value);
    value = stored * scale_ + offset_;
    bool valid = stored >= stored_limits_.least && stored <= stored_limits_.most &&
                 value >= unpacked_limits_.least && value <= unpacked_limits_.most;
    for (const double missing : missing_) valid = valid && stored != missing;
    if (!valid) value = NAN;
  }
  return values;
}

// The variable of the dimension's own name, or the only one along it among those that `coordinates` lists.
std::optional<std::string> NetcdfVariable::coordinates_of(const std::string& dimension) const {
  Names listed;
  std::istringstream words(text("coordinates"));
  for (std::string word; words >> word;) listed.push_back(word);
  Names found;
  for (const NetcdfFile::Variable& other : file_->variables) {
    if (other.dimensions != Names{dimension} || other.type.kind == NumberKind::other) continue;
    if (other.name == dimension) return dimension;
    if (index_of(listed, other.name)) found.push_back(other.name);
  }
  return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
}

std::vector<SourceAxis> NetcdfVariable::axes(const std::map<std::string, std::string>& named) const {
  if (variable_->shape.empty()) fail("is a single number, without dimensions");
  std::vector<SourceAxis> found;
  for (const std::string& dimension : variable_->dimensions) {
    const std::size_t size = variable_->shape[found.size()];
    if (size == 0 || size > most_axis_nodes)
      fail(fmt::format("has {} along {}; an axis may have 1 to {}", counted(size, "value"), dimension,
                       grouped(most_axis_nodes)));
    SourceAxis& axis = found.emplace_back(SourceAxis{dimension, size});
    const auto holder = named.contains(dimension) ? named.at(dimension) : coordinates_of(dimension);
    if (!holder) continue;
    NetcdfVariable coordinates(file_, *holder);
    if (coordinates.variable_->dimensions != Names{dimension}) {
      coordinates.fail(fmt::format("has the dimensions ({}), so it cannot give the coordinates along {}",
                                   join(coordinates.variable_->dimensions), dimension));
    }
    // These are often left over from the file that this one was cut from.
    coordinates.stored_limits_ = coordinates.unpacked_limits_ = {};
    axis.coordinates = coordinates.read({{0}, {size}});
    if (!std::ranges::all_of(axis.coordinates, [](double x) { return std::isfinite(x); }))
      coordinates.fail("has missing values, but holds coordinates; was the file written to its end?");
    axis.units = coordinates.text("units");
    axis.calendar = coordinates.text("calendar");
    axis.role = role_of_axis(*holder, axis.units);
  }
  return found;
}

}  // namespace dynscan
