// Says in words how the scan in an output (`there`) differs from that of a config (`here`).
#include <fmt/core.h>

#include <algorithm>

#include "config/references.hpp"
#include "kinds/elements.hpp"
#include "model/data_array.hpp"
#include "model/syntax.hpp"
#include "scan/scan.hpp"

namespace dynscan {
namespace {

Names keys_of(const Setting& setting) {
  Names keys;
  for (const Setting& item : setting.items) keys.push_back(item.key.value);
  return keys;
}

bool same_tree(const Syntax& a, const Syntax& b) {
  return a.kind == b.kind && a.word == b.word && a.number == b.number &&
         std::equal(a.operands.begin(), a.operands.end(), b.operands.begin(), b.operands.end(), same_tree);
}

// Spacing, redundant brackets and the spelling of numbers make no difference.
bool same_meaning(const Text& a, const Text& b) {
  if (a.value == b.value) return true;
  try {
    return same_tree(parse_expression(a, ""), parse_expression(b, ""));
  } catch (const InputError&) {
    return false;
  }
}

std::string contrast(const std::string& subject, const std::string& there, const std::string& here) {
  return fmt::format("{} {} in the output, but {} in the config", subject, there, here);
}

// As it would be written in YAML, or its size where that would be long.
std::string shown(const Setting& setting) {
  constexpr std::size_t longest = 80;
  if (setting.kind == Setting::Kind::scalar) return setting.text.value;
  if (setting.items.empty()) return "empty";
  const bool list = setting.kind == Setting::Kind::list;
  std::string text;
  for (const Setting& item : setting.items) {
    text += (text.empty() ? "" : ", ") + (list ? "" : item.key.value + ": ") + shown(item);
    if (text.size() > longest)
      return list ? "a list of " + counted(setting.items.size(), "value")
                  : "a group of " + counted(setting.items.size(), "setting");
  }
  return list ? "[" + text + "]" : "{" + text + "}";
}

std::string only_in(const char* side, const char* other_side, const Setting& setting, const Setting& holder) {
  const std::string what = holder.path == "analysis"               ? "the analysis " + setting.key.value
                           : holder.path == "scan"                 ? "an axis " + setting.key.value
                           : setting.kind == Setting::Kind::scalar ? setting.path + " = " + setting.text.value
                                                                   : setting.path;
  return fmt::format("the {} has {}, but the {} does not", side, what, other_side);
}

void compare(const Setting& there, const Setting& here, const std::string& name, Names& found);

void compare_maps(const Setting& there, const Setting& here, Names& found) {
  const std::size_t before = found.size();
  for (const Setting& item : here.items) {
    if (there.find(item.key.value) == nullptr) found.push_back(only_in("config", "output", item, here));
  }
  for (const Setting& item : there.items) {
    if (here.find(item.key.value) == nullptr) found.push_back(only_in("output", "config", item, there));
  }
  if (here.ordered && found.size() == before && keys_of(there) != keys_of(here))
    found.push_back(
        contrast("the order of " + here.title() + " is", join(keys_of(there)), join(keys_of(here))));
  for (const Setting& item : here.items) {
    if (const Setting* other = there.find(item.key.value)) compare(*other, item, item.title(), found);
  }
}

void compare(const Setting& there, const Setting& here, const std::string& name, Names& found) {
  const bool same_kind = there.kind == here.kind;
  if (same_kind && here.kind == Setting::Kind::map) return compare_maps(there, here, found);
  if (same_kind && here.kind == Setting::Kind::list && there.items.size() == here.items.size()) {
    auto other = there.items.begin();
    std::size_t number = 0;
    for (const Setting& item : here.items)
      compare(*other++, item, fmt::format("item {} of {}", ++number, name), found);
    return;
  }
  if (same_kind && here.kind != Setting::Kind::list && same_meaning(there.text, here.text)) return;
  found.push_back(contrast(name + " is", shown(there), shown(here)) +
                  (here.is_default ? ", which leaves it to the default" : ""));
}

std::string table_difference(const Axis& there, const Axis& here) {
  if (there.targets != here.targets)
    return contrast("its columns are", join(there.targets), join(here.targets));
  if (there.points != here.points)
    return contrast("it has", counted(there.points, "row"), grouped(here.points));
  const auto [old, wanted] = std::mismatch(there.table.begin(), there.table.end(), here.table.begin());
  const auto index = static_cast<std::size_t>(old - there.table.begin());
  return contrast(fmt::format("in row {} of its numbers, {} is", index / here.targets.size() + 1,
                              here.targets[index % here.targets.size()]),
                  fmt::format("{}", *old), fmt::format("{}", *wanted));
}

// For scans whose configs agree.
Names file_differences(const Scan& there, const Scan& here) {
  Names found = changed_references(there.files, here.files);
  if (!found.empty()) return found;
  for (std::size_t i = 0; i < here.axes.size(); ++i) {
    const Axis& axis = here.axes[i];
    if (!axis.is_listed()) continue;
    if (axis.table == there.axes[i].table && axis.targets == there.axes[i].targets) continue;
    found.push_back(fmt::format("scan.{}: the {} holds other points; {}", axis.name,
                                axis.kind == Axis::Kind::table ? "table" : "array",
                                table_difference(there.axes[i], axis)));
  }
  if (here.system.is_field() && here.system.field().patterns != there.system.field().patterns)
    found.emplace_back("system.state: a file holds another array than the one that the output started from");
  if (!has_same_mesh(there.system, here.system))
    found.emplace_back("system.domain.mesh: the file holds another mesh than the output's copy");
  for (const auto& array : here.system.graph.arrays()) {
    const auto is_same = [&](auto& old) { return old->name == array->name && old->has_same_entries(*array); };
    if (std::ranges::none_of(there.system.graph.arrays(), is_same))
      found.push_back(
          fmt::format("system.data.{}: the file holds other numbers than the output's copy", array->name));
  }
  if (here.system.source && here.system.source->meaning != there.system.source->meaning)
    found.emplace_back(
        "system.source: the file holds other code than the output's copy, which dynscan info shows");
  return found;
}

}  // namespace

Names differences(const Setting& there, const Setting& here) {
  constexpr std::size_t most_listed = 8;
  Names found;
  compare(there, here, here.title(), found);
  if (found.size() <= most_listed) return found;
  const std::size_t more = found.size() - most_listed;
  found.resize(most_listed);
  found.push_back(fmt::format("and {} more", grouped(more)));
  return found;
}

Names differences(const Scan& there, const Scan& here) {
  const auto deciding = [](Setting resolved) {
    resolved.erase("gnuplot");
    return resolved;
  };
  const Names found = differences(deciding(there.resolved), deciding(here.resolved));
  return found.empty() ? file_differences(there, here) : found;
}

}  // namespace dynscan
