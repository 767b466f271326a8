// The section `scan`: each of its items becomes an axis.
#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <set>

#include "config/ant/translation.hpp"
#include "config/arrays/array.hpp"
#include "config/text_file.hpp"
#include "config/tree.hpp"

namespace dynscan::ant {
namespace {

// An item with several objects is listed point by point, in a config that the output must be able to store.
constexpr u64 most_listed = 400'000;

class ItemReader {
 public:
  ItemReader(const FileReader& read, Translation& into) : read_(read), into_(into) {}

  void add(const Record& item, u64 index) {
    item.with_keys(
        "type points object min max first_object first_min first_max second_object second_min second_max "
        "first_center first_axis second_center second_axis min_angle max_angle external_data_filename "
        "number_of_columns subitem[]");
    const Setting type = item.value("type", "real_linear");
    if (type.text.value.starts_with("integer_"))
      type.fail("integer items are not supported; parameters and initial states take real_linear");
    const std::size_t kind =
        type.choice({"real_linear", "real_logarithmic", "real_linear_2d", "real_elliptic_2d", "from_file"});
    const std::string name =
        kind < 2 ? target(item, "object") : free_name(into_, "", "item" + std::to_string(index));
    Setting& axis = add_map(into_.axes, name, item.span());
    if (kind < 2) {
      put(axis, "from", item.number("min"));
      put(axis, "to", item.number("max"));
      put(axis, "points", item.number("points", "600"));
    }
    if (kind == 1) put(axis, "spacing", {"log", type.text.span});
    if (kind == 2) add_line(item, axis);
    if (kind == 3) add_ellipse(item, axis);
    if (kind == 4) add_file(item, axis);
    if (into_.carries) put(axis, "carry", {"true"});
  }

 private:
  // The name of what the item varies.
  std::string target(const Record& item, const std::string& key) {
    const Setting object = item.value(key);
    const auto found = into_.objects.find(object.text.value);
    if (found == into_.objects.end()) {
      Names known;
      for (const auto& each : into_.objects) known.push_back(each.first);
      object.fail(fmt::format("'{}' is neither a parameter nor an initial state, so it cannot be scanned; {}",
                              object.text.value, suggest(object.text.value, known)));
    }
    if (!scanned_.insert(found->second).second)
      object.fail(fmt::format("'{}' is scanned twice; remove one", object.text.value));
    Setting* variable = into_.state.find(found->second);
    if (variable == nullptr || !into_.carries) return found->second;
    item.warn(
        key,
        "as in AnT, reset_initial_states_from_orbit overwrites this initial state at every point but the "
        "first");
    std::string start = add_parameter(found->second + "_start");
    variable->text = {start};
    return start;
  }

  std::string add_parameter(const std::string& wanted) {
    std::string name = free_name(into_, wanted, wanted);
    put(into_.parameters, name, {"0"});
    return name;
  }

  // `value` is given each index.
  template <class F>
  void add_column(const Record& item, Setting& axis, const std::string& name, u64 points, const F& value) {
    listed_ += points;
    if (listed_ > most_listed) {
      item.fail("",
                fmt::format("items with several objects or from a file may have {} values in all; convert a "
                            "smaller one, and give the YAML a table",
                            grouped(most_listed)));
    }
    Setting& column = add_list(axis, name);
    for (u64 i = 0; i < points; ++i) put(column, "", {fmt::format("{}", value(i))});
  }

  // From one key's value to the other's.
  static auto evenly(const Record& item, const std::string& from, const std::string& to, u64 points) {
    const double first = item.value(from).number();
    const double step = (item.value(to).number() - first) / static_cast<double>(points - 1);
    return [=](u64 i) { return first + static_cast<double>(i) * step; };
  }

  void add_line(const Record& item, Setting& axis) {
    const u64 points = item.value("points", "600").count(2);
    for (const std::string which : {"first", "second"}) {
      add_column(item, axis, target(item, which + "_object"), points,
                 evenly(item, which + "_min", which + "_max", points));
    }
  }

  void add_ellipse(const Record& item, Setting& axis) {
    const u64 points = item.value("points", "600").count(2);
    const auto degrees = evenly(item, "min_angle", "max_angle", points);
    for (const std::string which : {"first", "second"}) {
      const double centre = item.value(which + "_center").number();
      const double radius = item.value(which + "_axis").positive_number();
      add_column(item, axis, target(item, which + "_object"), points, [&](u64 i) {
        const double angle = degrees(i) * (2 * std::numbers::pi) / 360;
        return centre + radius * (which == "first" ? std::cos(angle) : std::sin(angle));
      });
    }
    add_column(item, axis, add_parameter("angle"), points, degrees);  // AnT's rows have it too.
  }

  void add_file(const Record& item, Setting& axis) {
    const Text name = item.value("external_data_filename").text;
    const FileContent file = read_(name, largest_config);
    const Array table = read_text_array(decode_text(name.value, file.bytes()), largest_config);
    if (!item.has("subitem[0]"))
      item.fail("", "an item from a file needs subitem[0] = {object = ..., column = 1}");
    for (u64 k = 0; item.has(indexed("subitem", k)); ++k) {
      const Record subitem = item.record(indexed("subitem", k)).with_keys("object column");
      const u64 column = subitem.value("column", "1").count(1, table.shape[1]) - 1;
      add_column(item, axis, target(subitem, "object"), table.shape[0],
                 [&](u64 row) { return table.values[row * table.shape[1] + column]; });
    }
  }

  const FileReader& read_;
  Translation& into_;
  std::set<std::string> scanned_;
  u64 listed_ = 0;
};

}  // namespace

void translate_items(const Record& scan, const FileReader& read, Translation& into) {
  scan.with_keys("type mode item[] cas");
  Setting type = scan.value("type", "nested_items");
  if (type.choice({"nested_items", "nested_items_cas"}) == 1)
    type.fail(
        "a scan for coexisting attractors is not supported; convert it as nested_items, and use "
        "`attractors`");
  constexpr u64 most_items = 24;
  const u64 mode = scan.value("mode", "0").count(0, most_items);
  ItemReader reader(read, into);
  // item[0] varies fastest, as dynscan's last axis does.
  for (u64 i = mode; i-- > 0;) {
    const std::string key = indexed("item", i);
    if (!scan.has(key)) scan.fail("mode", fmt::format("mode is {}, but there is no {}", mode, key));
    reader.add(scan.record(key), i);
  }
}

}  // namespace dynscan::ant
