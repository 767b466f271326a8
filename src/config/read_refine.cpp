#include "config/read_refine.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/launch.hpp"

namespace dynscan {
namespace {

constexpr std::size_t most_refined_axes = 3;
constexpr u64 largest_audit = 100'000'000;

// What `by` may name.
Names discrete_results(const Scan& scan) {
  Names names;
  for (const Result& result : scan.results) {
    const bool is_discrete = result.type == ValueType::i32 || result.type == ValueType::text;
    if (!is_discrete || result.role != Result::Role::data || !result.dimensions.empty()) continue;
    if (result.name != "winding_p") names.push_back(result.name == "winding_q" ? "winding" : result.name);
  }
  return names;
}

// Leaves a list in the order of the results, so that all spellings are the same scan.
std::vector<std::size_t> read_by(Setting& refine, const Scan& scan) {
  const Names choices = discrete_results(scan);
  if (choices.empty()) {
    refine.fail_at_key(
        "refine follows the borders of a discrete result, and the scan stores none; add an analysis such as "
        "period, bandcount, symbols, winding or attractors");
  }
  Setting& by = refine.require("by", choices.front());
  const auto index = [&](const Setting& item) {
    const std::string& name = item.word().value;
    if (!index_of(choices, name) && scan.result_index(name) >= 0)
      item.fail(fmt::format("{} has no regions of equal value; refine by {}", name, join(choices, " or ")));
    return item.choice(choices);
  };
  std::vector<bool> chosen(choices.size());
  if (by.kind == Setting::Kind::scalar) {
    chosen[index(by)] = true;
  } else {
    if (by.as_list("[" + choices.front() + "]").items.empty())
      by.fail("refine.by is empty; choose from " + join(choices));
    for (const Setting& item : by.items) chosen[index(item)] = true;
  }
  by.kind = Setting::Kind::list;
  by.items.clear();
  std::vector<std::size_t> results;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (!chosen[i]) continue;
    append_word(by, choices[i]);
    for (const std::string& name :
         choices[i] == "winding" ? Names{"winding_p", "winding_q"} : Names{choices[i]})
      results.push_back(static_cast<std::size_t>(scan.result_index(name)));
  }
  return results;
}

// Whether it is the starts that are refined, or the bundles.
void choose_sites(const Setting& by, const Setting& analyses, const Scan& scan, Refine& plan) {
  const auto of_points = [&](std::size_t result) { return !scan.results[result].per_bundle; };
  const bool names_labels =
      std::ranges::count(plan.by, static_cast<std::size_t>(scan.result_index("attractor"))) != 0;
  if (scan.layout.bundle_points == 1) {
    if (names_labels)
      by.fail("attractors are told apart among the starts at one set of parameters; scan initial values too");
    return;
  }
  if (std::ranges::none_of(plan.by, of_points)) {
    plan.site_points = scan.layout.bundle_points;
    return;
  }
  if (!std::ranges::all_of(plan.by, of_points))
    by.fail("refine.by mixes results of points with results of bundles; name only one of the two kinds");
  for (const char* name : {"density", "bandcount", "dimensions"}) {
    if (analyses.find(name) != nullptr)
      by.fail(fmt::format("{} needs every start, but refining by a result of points leaves some out", name));
  }
  if (!scan.reductions.empty())
    by.fail("reduce needs every point, but refining by a result of points leaves some out");
  if (!names_labels)
    by.fail("the attractors' shares need a label at every start; add attractor to refine.by");
  plan.by_labels = true;
}

void choose_axes(const Setting& refine, const Scan& scan, Refine& plan) {
  if (scan.layout.line_points > 1)
    refine.fail_at_key(
        "a carried sweep needs every point of its lines, so it cannot be refined; remove carry");
  Names names;
  for (const Axis& axis : scan.axes) {
    const bool is_refined = plan.by_labels ? axis.in_bundle : plan.site_points == 1 || !axis.in_bundle;
    if (!is_refined || axis.points == 1) continue;
    if (axis.is_numbered()) {
      refine.fail_at_key(fmt::format(
          "the points of {} have no neighbours, so it cannot be refined; use ranges or lists", axis.name));
    }
    names.push_back(axis.name);
    plan.shape.push_back(axis.points);
  }
  if (names.empty()) refine.fail_at_key("the scan has no axis to refine; add a range under `scan`");
  if (names.size() > most_refined_axes)
    refine.fail_at_key(fmt::format("up to 3 axes can be refined, and not {}; fix some of them", join(names)));
}

void describe_inferred(const Refine& plan, Scan& scan) {
  for (std::size_t i = 0; i < scan.results.size(); ++i) {
    Result& result = scan.results[i];
    if (plan.by_labels && result.per_bundle) {
      result.is_late = result.is_late || result.name == "attractors/share";
    } else if (result.role == Result::Role::marker) {
      result.meaning.codes.emplace_back(dyn::status_inferred, "inferred");
      result.description += ", 7 inferred";
    } else if (std::ranges::count(plan.by, i) != 0) {
      result.meaning.plot += result.meaning.plot.empty() ? "filled" : " filled";
    } else if (result.type == ValueType::i32 && !result.is_late) {
      result.meaning.codes.emplace_back(code_inferred, "inferred");
    }
  }
}

}  // namespace

void read_refine(Setting& refine, const Setting& analyses, Scan& scan) {
  refine.as_map({"by", "start", "audit"});
  Refine plan{.by = read_by(refine, scan)};
  choose_sites(*refine.find("by"), analyses, scan, plan);
  choose_axes(refine, scan, plan);
  plan.start = refine.get("start", Names{"4097", "257", "65"}[plan.shape.size() - 1]).count(2);
  if (Setting& audit = refine.get("audit", "auto"); audit.word().value != "auto")
    plan.audit = audit.count(0, largest_audit);
  describe_inferred(plan, scan);
  scan.plan.chooses_units = true;
  scan.refine = plan;
}

}  // namespace dynscan
