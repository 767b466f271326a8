#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kernels/analyses/attractors.hpp"
#include "kinds/clock.hpp"
#include "model/derivative.hpp"
#include "scan/analyses/basins.hpp"
#include "scan/analyses/list.hpp"

namespace dynscan {
namespace {

constexpr std::size_t most_variables = 64;
constexpr std::size_t most_features = 6;
constexpr u64 most_labels = 4096;
constexpr u64 longest_window = u64{1} << 50;
constexpr u64 cells_for_each_orbit = 8;

// The observables that tell attractors apart: those in `by`, or else all variables.
std::vector<std::size_t> read_terms(Setting& options, const System& system) {
  std::vector<std::size_t> terms;
  Setting* by = options.find("by");
  if (by == nullptr) {
    for (std::size_t i = 0; i < system.dimension(); ++i) terms.push_back(i);
    return terms;
  }
  const std::string example = fmt::format("[{}]", system.variables[0]);
  if (by->as_list(example).items.empty() || by->items.size() > most_variables) {
    by->fail(fmt::format("{} must name 1 to {} variables or recorded terms, as in {}", by->title(),
                         most_variables, example));
  }
  for (const Setting& item : by->items) {
    const std::string& name = item.word().value;
    const auto term = index_of(system.observables, name);
    if (!term) {
      item.fail(fmt::format("'{}' in {} is neither a variable nor a term in system.record; {}", name,
                            by->title(), suggest(name, system.observables)));
    }
    if (std::find(terms.begin(), terms.end(), *term) != terms.end())
      item.fail(fmt::format("{} names '{}' twice", by->title(), name));
    terms.push_back(*term);
  }
  return terms;
}

// What the kernel sees of the terms. An angle becomes its distances from two fixed angles, which do not jump.
struct Features {
  Nodes values;
  Nodes circumferences;  // 0 for the others
  Integers of_angle;     // 1 or 0
  Integers variable;     // -1 for a recorded term
};

Features features_of(const std::vector<std::size_t>& terms, System& system) {
  Graph& g = system.graph;
  Features features;
  for (const std::size_t term : terms) {
    const bool recorded = term >= system.dimension();
    const Node x = recorded ? system.observed[term] : g.leaf(Op::state, static_cast<int>(term));
    const Node full = recorded ? no_node : system.circumferences[term];
    const auto add = [&](Node value) {
      features.values.push_back(value);
      features.circumferences.push_back(full == no_node ? g.number(0) : full);
      features.of_angle.push_back(full == no_node ? 0 : 1);
      features.variable.push_back(recorded ? -1 : static_cast<std::int64_t>(term));
    };
    if (full == no_node) add(x);
    for (int k = 0; k < 2 && full != no_node; ++k) {
      const Node apart = g.call(Op::abs, g.subtract(x, g.multiply(g.number(k == 0 ? 0.382 : 0.618), full)));
      add(g.call(Op::min, apart, g.subtract(full, apart)));
    }
  }
  return features;
}

// Sums make sense only where one tolerance serves all variables, so that they have about the same units.
Nodes mixed_down(const Nodes& features, Graph& g) {
  if (features.size() <= most_features) return features;
  Nodes mixed(features.begin(), features.begin() + most_features);
  for (std::size_t i = most_features; i < features.size(); ++i) {
    const double weight = 0.5 + std::fmod(0.6180339887 * static_cast<double>(i), 1.0);
    mixed[i % most_features] = g.add(mixed[i % most_features], g.multiply(g.number(weight), features[i]));
  }
  return mixed;
}

double read_share(Setting& setting) {
  if (setting.positive_number() < 1e-15 || setting.number() > 1)
    setting.fail(setting.title() + " must lie between 1e-15 and 1");
  return setting.number();
}

bool is_relative(Setting& options) { return options.get("tolerance", "auto").word().value == "auto"; }
bool is_scaled(Setting& options) { return is_relative(options) || options.find("by") != nullptr; }

// Tells the kernel what to compare, and how closely. Returns the number of a cell's coordinates.
std::size_t plan_comparison(Setting& options, KernelPart& part, Planner& planner) {
  System& system = planner.scan.system;
  KernelSettings& settings = part.settings;
  const bool relative = is_relative(options);
  const double usual =
      planner.scan.single_precision ? (system.is<Ode>() ? 1e-3 : 1e-4) : (system.is<Ode>() ? 1e-4 : 1e-6);
  const double tolerance = relative ? usual : read_share(*options.find("tolerance"));
  settings.set(dyn::FingerprintKeys::tolerance, tolerance);
  settings.set(dyn::FingerprintKeys::per_tolerance, 1 / tolerance);
  settings.set(dyn::FingerprintKeys::exact_tolerance, tolerance);
  settings.set(dyn::FingerprintKeys::resolution, read_share(options.get("resolution", "1/128")));

  const std::vector<std::size_t> terms = read_terms(options, system);
  const bool scaled = is_scaled(options);
  const Features features = features_of(terms, system);
  const Nodes values = scaled ? features.values : mixed_down(features.values, system.graph);
  const bool records = *std::max_element(terms.begin(), terms.end()) >= system.dimension();
  settings.set(dyn::FingerprintKeys::relative, relative);
  settings.set(dyn::FingerprintKeys::scaled, scaled);
  settings.set(dyn::FingerprintKeys::chosen_terms, records || terms.size() < system.dimension());
  settings.set(dyn::FingerprintKeys::records, records);

  settings.set(dyn::FingerprintKeys::of_angle, features.of_angle);
  settings.set(dyn::FingerprintKeys::variable, features.variable);
  settings.set(dyn::FingerprintKeys::features, values.size());
  settings.set(dyn::FingerprintKeys::coordinates, values.size() + (scaled ? 1 : 0));
  settings.set(dyn::FingerprintKeys::wanderers,
               scaled ? planner.add_accumulator({Accumulator::Merge::sum, 1}) : 0);
  settings.set(dyn::FingerprintKeys::feature, values);
  if (scaled) settings.set(dyn::FingerprintKeys::feature_circumference, features.circumferences);
  if (system.is<Ode>() && records) {
    settings.set(dyn::FingerprintKeys::feature_rate,
                 derivatives(system.graph, values, system.equations, system.graph.number(1)));
  }
  return values.size() + (scaled ? 1 : 0);
}

u64 default_longest(const Planner& planner) {
  Setting* period = planner.analyses.find("period");
  return std::max<u64>(512, period != nullptr ? period->find("max")->count(1) : 0);
}

KernelPart plan_for_map(Setting& options, Planner& planner) {
  const Steps& steps = planner.scan.system.steps();
  Setting* own = options.find("transient");
  const u64 measured = steps.count - (own != nullptr ? read_transient(*own, steps.count) : steps.transient);
  if (measured < 2) options.fail("attractors need at least 2 measured steps; shorten the transient");
  u64 room = std::min(measured, std::max<u64>(steps.count / 2, 2));
  if (Setting* window = options.find("window")) room = window->count(2, std::min(measured, longest_window));
  Setting& max = options.get(
      "max_period", std::to_string(std::min({default_longest(planner), room / 2, longest_sequence / 2})));
  const u64 longest = max.count(1, longest_sequence / 2);
  if (2 * longest > (options.find("window") != nullptr ? room : measured)) {
    max.fail(fmt::format("a cycle must be seen twice, which takes {}; lower {}, or measure more steps",
                         counted(2 * longest, "step"), max.title()));
  }
  const u64 usual = std::max(2 * longest, std::min(room, std::clamp<u64>(steps.count / 8, 1024, 8192)));

  KernelPart part{.type = "Attractors", .header = "attractors.hpp"};
  const u64 window = options.get("window", std::to_string(usual)).count(2);
  const u64 window_from = steps.count - window;
  const u64 search_from = steps.count - 2 * longest;
  // Sizes are measured just before the search for a cycle, over as many steps as the longest one has.
  const u64 lead_in = is_scaled(options) ? std::min(std::max<u64>(longest, 16), search_from) : 0;
  part.begin = {search_from - lead_in, Onset::Tie::search};
  part.prepare = {std::min(window_from, part.begin.step), Onset::Tie::window};
  using Keys = dyn::MapAttractorKeys;
  part.settings.set(Keys::window, window);
  part.settings.set(Keys::longest, longest);
  part.settings.set(Keys::longest_lap, static_cast<double>(longest));
  part.settings.set(Keys::window_from, window_from);
  part.settings.set(Keys::middle_of_lead_in, (part.begin.step + search_from) / 2);
  part.settings.set(Keys::search_from, search_from);
  part.settings.set(Keys::last_lap_from, steps.count - longest);
  return part;
}

KernelPart plan_for_flow(Setting& options, Planner& planner) {
  Scan& scan = planner.scan;
  Graph& g = scan.system.graph;
  KernelPart part{.type = "FlowAttractors", .header = "flow_attractors.hpp"};
  planner.set_begin(part, options);
  const Node time = g.call(Op::abs, scan.system.times().time);
  Node window = g.multiply(g.number(0.5), time);
  if (Setting* own = options.find("window")) {
    window = read_time(*own, scan, planner.scope);
    if (g.fixed_value(window).value_or(1) <= 0) own->fail(own->title() + " must be greater than 0");
  }
  part.after = g.call(Op::max, part.after, g.subtract(time, window));
  const u64 longest =
      options.get("max_period", std::to_string(default_longest(planner))).count(1, longest_sequence - 1);
  part.settings.set(dyn::FingerprintKeys::longest_lap, static_cast<double>(longest));
  return part;
}

void plan_labels(KernelPart& part, Planner& planner) {
  using Keys = dyn::LabelKeys;
  const Meaning label{.long_name = "attractor",
                      .plot = "labels",
                      .codes = {{dyn::label_diverged, "diverged"},
                                {dyn::label_unsettled, "not_settled"},
                                {dyn::label_past_cap, "past_the_cap"}},
                      .ancillary = "bundle_status"};
  part.settings.set(Keys::attractor_result,
                    planner.add_result(
                        {"attractor", "label within the bundle; -1 diverged, -2 not settled, -3 past the cap",
                         label, ValueType::i32}));
  part.settings.set(Keys::key_result,
                    planner.add_result({.type = ValueType::u64, .role = Result::Role::scratch}));
  const Meaning count{"attractors", "counts", {{dyn::label_past_cap, "too_many_to_count"}}};
  part.settings.set(Keys::count_result,
                    planner.add_result({"attractor_count",
                                        "attractors that the bundle reached; -3 too many to count",
                                        count,
                                        ValueType::i32,
                                        {},
                                        true}));
}

void plan_table(u64 labels, KernelPart& part, Planner& planner) {
  using Keys = dyn::LabelKeys;
  const System& system = planner.scan.system;
  const Dimension label{.name = "label", .size = labels};
  // Recorded terms are not in the table, so with any it needs a dimension of its own.
  const Dimension variable{.name = system.observables == system.variables ? "variable" : "state_variable",
                           .size = system.dimension(),
                           .role = "component",
                           .labels = system.variables};
  const auto add = [&](dyn::key::Result key, Result column) {
    column.name = "attractors/" + column.name;
    column.dimensions.insert(column.dimensions.begin(), label);
    column.per_bundle = true;
    part.settings.set(key, planner.add_result(column));
  };
  const Meaning kind{"kind",
                     "flags aside",
                     {{dyn::kind_none, "none"},
                      {dyn::kind_cycle, "cycle"},
                      {dyn::kind_aperiodic, "aperiodic"},
                      {dyn::kind_equilibrium, "equilibrium"}}};
  add(Keys::kind_result, {"kind", "0 none, 1 cycle, 2 aperiodic, 3 equilibrium", kind, ValueType::u8});
  add(Keys::period_result, {"period",
                            "of a cycle, in steps or crossings of the section; else 0",
                            {"period", "counts aside", {{0, "no_cycle"}}},
                            ValueType::i32});
  if (system.is<Ode>()) {
    add(Keys::period_time_result,
        {"period_time", "the time that a cycle takes", {"duration of a period", "jumps aside"}});
  } else {
    part.settings.set(Keys::period_time_result, no_result);
  }
  add(Keys::share_result, {"share", "of the bundle's points", {"share of the bundle", "aside"}});
  add(Keys::point_result,
      {"point", "a state on the attractor", {"point", "aside"}, ValueType::f64, {variable}});
  add(Keys::min_result, {"min", "least value", {"min", "aside"}, ValueType::f64, {variable}});
  add(Keys::max_result, {"max", "greatest value", {"max", "aside"}, ValueType::f64, {variable}});
}

}  // namespace

void plan_attractors(Setting& options, Planner& planner) {
  Scan& scan = planner.scan;
  System& system = scan.system;
  options.as_map(
      {"by", "max", "max_period", "tolerance", "resolution", "window", "transient", "match", "entropy"});
  if (system.dimension() > most_variables)
    options.fail(fmt::format("attractors are told apart in up to {} variables", most_variables));
  if (!system.noises.empty())
    options.fail_at_key("white noise lets no orbit settle on an attractor; use density, or first_time");
  if (system.is_delayed() && system.is<Map>()) {
    options.fail_at_key(
        "attractors are not told apart in a map with delays; for a short delay, keep the earlier values as "
        "variables of their own");
  }
  if (system.is_delayed() && system.dimension() == 1 && system.ode().section == Ode::Section::zero &&
      options.find("by") == nullptr) {
    options.fail_at_key(
        "the only variable can be the same at all crossings of this section; use a section of maxima, or "
        "record "
        "a delayed value and name it under `by`");
  }
  KernelPart part = system.is<Ode>() ? plan_for_flow(options, planner) : plan_for_map(options, planner);

  const std::size_t coordinates = plan_comparison(options, part, planner);
  const bool derivatives = !system.source && !system.is_delayed() &&
                           system.dimension() <= largest_dense_state &&
                           (system.graph.depends(system.equations) & (on_time | on_noise)) == 0;
  part.settings.set(dyn::FingerprintKeys::has_derivatives, derivatives);
  if (derivatives) planner.add_tangent_function(part);

  const u64 orbits = scan.layout.bundle_points;
  const u64 most = options.get("max", orbits == scan.layout.points ? "1024" : "32").count(1, most_labels);
  const u64 cells =
      std::min(cells_for_each_orbit * std::min(orbits, most_labels * 16), std::max<u64>(8192, 16 * most));
  const dyn::CatalogueShape shape{static_cast<dyn::u32>(cells), static_cast<dyn::u32>(coordinates),
                                  static_cast<dyn::u32>(system.dimension())};
  part.settings.set(dyn::FingerprintKeys::cells, cells);
  part.settings.set(dyn::FingerprintKeys::labels, std::min(most, orbits));
  part.settings.set(dyn::FingerprintKeys::catalogue,
                    planner.add_accumulator(
                        {.merge = Accumulator::Merge::catalogue, .words = shape.words(), .shape = shape}));
  scan.scratch_words = std::max(scan.scratch_words, u64{shape.scratch_words()});
  scan.last_pass = Pass::label;
  plan_labels(part, planner);
  plan_table(std::min(most, orbits), part, planner);
  plan_basin_results(options, read_terms(options, system), planner);
  scan.plan.parts.push_back(part);
}

}  // namespace dynscan
