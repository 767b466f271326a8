#include "config/read_tna.hpp"

#include <fmt/core.h>

#include <set>

#include "model/c_sections.hpp"

namespace dynscan {
namespace {

struct TnaKind {
  Tna::Rows rows;
  std::string result;
  bool needs_period = false;
  Names options;  // beside `file`
};

const std::map<std::string, TnaKind> special_kinds{
    {"periodic_states", {Tna::Rows::periodic_states, "last_states", true}},
    {"acyclic_states", {Tna::Rows::acyclic_states, "last_states", true, {"last"}}},
    {"periodic_cobweb", {Tna::Rows::periodic_cobweb, "last_states", true}},
    {"cobweb", {Tna::Rows::cobweb, "last_states", false, {"last"}}},
    {"orbit", {Tna::Rows::orbit, "last_states", false, {"last", "every", "scale"}}},
    {"periodic_symbols", {Tna::Rows::periodic_symbols, "symbols", true}},
    {"symbols", {Tna::Rows::symbols, "symbols", false, {"last"}}},
    {"regions", {Tna::Rows::regions, "period", true}}};

TnaKind kind_of(const Setting& file, const Scan& scan) {
  const std::string& key = file.key.value;
  if (special_kinds.contains(key)) return special_kinds.at(key);
  if (numbered(key, "period_")) return {Tna::Rows::selection, "period", true};
  Names known;
  for (const auto& kind : special_kinds) known.push_back(kind.first);
  for (const Result& result : scan.results) {
    const bool fits =
        result.role == Result::Role::data && !result.per_bundle && result.type != ValueType::text;
    if (fits && result.name == key) return {Tna::Rows::values, key, false, {"scale"}};
    if (fits) known.push_back(result.name);
  }
  file.fail_at_key(fmt::format("unknown key '{}' in gnuplot; {}", key, suggest(key, known)));
}

// How many last states or symbols a point has.
u64 stored_count(const Result& result) {
  return result.type == ValueType::text ? result.text_length
         : result.dimensions.empty()    ? 1
                                        : result.dimensions[0].size;
}

// Returns the result from which the file is written.
const Result& check_needs(const Setting& file, const TnaKind& kind, Setting& root, const Scan& scan) {
  using Rows = Tna::Rows;
  const auto require = [&](bool holds, const std::string& need) {
    if (!holds) file.fail_at_key(fmt::format("the text file for {} needs {}", file.key.value, need));
  };
  require(scan.result_index(kind.result) >= 0, "the analysis " + kind.result);
  require(!kind.needs_period || scan.result_index("period") >= 0, "the analysis period");
  const Result& result = scan.results[static_cast<std::size_t>(scan.result_index(kind.result))];
  if (kind.rows == Rows::regions) require(scan.axes.size() == 2, "a scan with two axes");
  if (kind.rows == Rows::cobweb || kind.rows == Rows::periodic_cobweb)
    require(scan.system.observables.size() == 1, "a system with one variable");
  if (kind.rows == Rows::symbols) require(!scan.system.has_rates(), "a map");
  Setting& analyses = *root.find("analysis");
  if (kind.result == "symbols")
    require(!analyses.find("symbols")->find("sort")->flag(), "symbols that are not sorted");
  if (file.key.value.starts_with("periodic_")) {
    const u64 longest = analyses.find("period")->find("max")->count(1);
    require(stored_count(result) >= longest,
            fmt::format("{}.count to be at least period.max, which is {}", kind.result, grouped(longest)));
  }
  return result;
}

}  // namespace

const std::string& text_file_name(const Setting& file) {
  const std::string& name = file.word().value;
  if (name.empty() || name == "." || name == ".." ||
      name.find_first_of(std::string("/\0", 2)) != std::string::npos)
    file.fail("this file is written beside the output; name it without a folder");
  return name;
}

void read_tna_files(Setting& root, Scan& scan) {
  Setting& files = *root.find("gnuplot");
  files.find("layout")->choice({"ant"});
  if (scan.system.is_field()) files.fail("AnT's layout is for maps and ODEs");
  std::set<std::string> names;
  for (Setting& file : files.items) {
    if (file.key.value == "layout") continue;
    TnaKind kind = kind_of(file, scan);
    const u64 stored = stored_count(check_needs(file, kind, root, scan));
    Tna tna{.rows = kind.rows, .last = stored, .period = numbered(file.key.value, "period_").value_or(0)};
    const bool has_options = file.kind == Setting::Kind::map;
    kind.options.emplace_back("file");
    const Setting& name = has_options ? file.as_map(kind.options).require("file", "NAME.tna") : file;
    if (Setting* last = file.find("last")) tna.last = std::min(last->count(1), stored);
    if (Setting* every = file.find("every")) tna.every = every->count(1);
    if (Setting* scale = file.find("scale")) tna.scale = scale->number();
    if (!names.insert(text_file_name(name)).second) name.fail("two text files have this name; rename one");
    scan.gnuplot_files.push_back({.name = name.text.value, .result = kind.result, .tna = tna});
  }
}

}  // namespace dynscan
