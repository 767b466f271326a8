// The analyses of lattices and PDEs.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "scan/analyses/list.hpp"

namespace dynscan {
namespace {

KernelPart begin_part(const std::string& type, const std::string& header, Setting& options,
                      Planner& planner) {
  KernelPart part{.type = type, .header = "field/" + header + ".hpp"};
  planner.set_begin(part, options);
  return part;
}

// A PDE's sites have their coordinates, unless those change within the scan.
std::vector<Dimension> field_dimensions(Dimension first, const Planner& planner) {
  const Field& field = *planner.scan.system.field;
  const Graph& g = planner.scan.system.graph;
  std::vector<Dimension> dimensions{std::move(first)};
  for (int index = field.first_axis(); index < 3; ++index) {
    const Field::Axis& axis = field.axes[index];
    dimensions.push_back({.name = axis.name, .size = static_cast<u64>(axis.sites), .of_sites = true});
    if (!field.continuous || g.depends({axis.from, axis.to}) != 0) continue;
    dimensions.back().range = {*g.fixed_value(axis.from), *g.fixed_value(axis.to)};
    dimensions.back().intervals = static_cast<u64>(axis.intervals());
  }
  dimensions.push_back(planner.variable_dimension());
  return dimensions;
}

// Whole numbers have no NaN, so they are stored as such only if none can be missing.
void plan_records(KernelPart part, Result values, Result times, bool all_exist, Planner& planner) {
  const System& system = planner.scan.system;
  const Field::Cells cells =
      all_exist && system.observables == system.variables ? system.field->cells : Field::Cells::real;
  values.type = cells == Field::Cells::bit       ? ValueType::u8
                : cells == Field::Cells::integer ? ValueType::i32
                                                 : planner.scan.real_type();
  times.dimensions = {values.dimensions[0]};
  part.settings.set_integer("count", values.dimensions[0].size);
  part.settings.set_integer("stored_bytes", values.value_bytes());
  part.settings.set("whole_numbers", cells != Field::Cells::real);
  part.settings.set("values_result", planner.add_result(values));
  part.settings.set("times_result", times.name.empty() ? -1 : planner.add_result(times));
  planner.scan.plan.parts.push_back(part);
}

// Also within the means that the equations use.
bool jumps_with_field(const System& system) {
  const Field& field = *system.field;
  Nodes terms = system.equations;
  for (const std::size_t index : leaves_of(field, system.graph, system.equations)) {
    if (field.leaves[index].kind == dyn::leaf_mean)
      terms.push_back(field.mean_terms[field.leaves[index].index]);
  }
  const std::vector<std::size_t> read = leaves_of(field, system.graph, jumps_in(system.graph, terms));
  return std::any_of(read.begin(), read.end(),
                     [&](std::size_t index) { return field.leaves[index].kind == dyn::leaf_value; });
}

// All but those that a boundary holds.
u64 count_free_values(const System& system) {
  u64 total = 0;
  for (std::size_t variable = 0; variable < system.dimension(); ++variable) {
    u64 sites = 1;
    for (const Field::Axis& axis : system.field->axes) {
      const auto holds = [&](const Field::End& end) { return !end.held.empty() && end.held[variable]; };
      sites *= static_cast<u64>(axis.sites - std::count_if(axis.ends.begin(), axis.ends.end(), holds));
    }
    total += sites;
  }
  return total;
}

// Samples default to steps, which stability can make so short that any field seems to rest for `longest` of
// them. This warns if that goes for a field that changes by a tenth of its size over the orbit.
void warn_of_short_window(u64 longest, double tolerance, Scan& scan) {
  const Graph& g = scan.system.graph;
  const double window = static_cast<double>(longest) * g.fixed_value(scan.flow.interval).value_or(INFINITY);
  if (!(window < 10 * tolerance * g.fixed_value(scan.flow.time).value_or(0))) return;
  scan.system.field->warnings.push_back(fmt::format(
      "the period is sought over a time of only {:.3g}, in which a moving field can pass for a steady one; "
      "lengthen orbit.sample",
      window));
}

// A number is absolute. `auto` is a share of each variable's size, and 0 for whole numbers, which are exact.
void plan_period_tolerance(Setting& options, u64 longest, Scan& scan, KernelPart& part) {
  const System& system = scan.system;
  const Field& field = *system.field;
  const PeriodTolerance given = read_period_tolerance(options, scan);
  const bool relative = given.relative && field.cells == Field::Cells::real;
  const double tolerance = given.relative && !relative ? 0 : given.value;
  part.settings.set("tolerance", tolerance);
  part.settings.set("relative", relative);
  if (relative && field.continuous) warn_of_short_window(longest, tolerance, scan);
  // An exact return under a rule that never changes is bound to come again.
  const bool exact = tolerance == 0 || (field.cells != Field::Cells::real && tolerance < 1);
  const unsigned depends = system.graph.depends(system.equations) | system.graph.depends(field.block_rule) |
                           system.graph.depends(field.mean_terms) | system.graph.depends(field.held_state);
  part.settings.set("first_return_decides", exact && (depends & (on_time | on_noise)) == 0);
}

}  // namespace

void plan_field_last_states(Setting& options, Planner& planner) {
  const Scan& scan = planner.scan;
  options.as_map({"count", "transient"});
  const u64 count = options.get("count", "1").count(1, longest_sequence);
  KernelPart part = begin_part("FieldRecords", "records", options, planner);
  part.settings.set("spread", false);
  const bool lattice = !scan.system.field->continuous;
  const Graph& g = scan.system.graph;
  const bool all_exist =
      lattice && static_cast<double>(count - 1) * *g.number_of(scan.flow.interval) <
                     static_cast<double>(scan.steps) - *g.number_of(part.settings.functions[0].outputs[0]);
  plan_records(part,
               {.name = "last_states",
                .description = "the last measured fields, oldest first",
                .dimensions = field_dimensions({.name = "sample", .size = count}, planner)},
               {lattice ? "" : "last_times", "the times of the last states"}, all_exist, planner);
}

void plan_snapshots(Setting& options, Planner& planner) {
  options.as_map({"count", "transient"});
  const u64 count = options.get("count", "100").count(1, longest_sequence);
  KernelPart part = begin_part("FieldRecords", "records", options, planner);
  part.settings.set("spread", true);
  plan_records(part,
               {.name = "snapshots",
                .description = "fields from the transient's end to the orbit's",
                .dimensions = field_dimensions({.name = "snapshot", .size = count}, planner)},
               {"snapshot_times", "the steps or times of the snapshots"}, true, planner);
}

void plan_field_period(Setting& options, Planner& planner) {
  Scan& scan = planner.scan;
  const bool continuous = scan.system.field->continuous;
  options.as_map({"max", "tolerance", "refine", "transient"});
  Setting& max = options.get("max", "64");
  const u64 longest = max.count(1, longest_sequence);
  if (!continuous && static_cast<double>(longest) * *scan.system.graph.number_of(scan.flow.interval) >
                         static_cast<double>(scan.steps))
    max.fail(fmt::format("{} is {}, but the orbit has fewer samples; lower it, or raise orbit.steps",
                         max.title(), grouped(longest)));
  if (Setting& refine = options.get("refine", "false"); refine.flag())
    refine.fail("a field's periods are not refined; remove the key");
  KernelPart part = begin_part("FieldPeriod", "period", options, planner);
  plan_period_tolerance(options, longest, scan, part);
  part.settings.set_integer("longest", longest);
  part.settings.set("period_result",
                    planner.add_result({"period", "in samples; 0 none found, -1 diverged, -2 too few samples",
                                        ValueType::i32}));
  part.settings.set("period_time_result",
                    continuous ? planner.add_result({"period_time", "the time that one period takes"}) : -1);
  scan.plan.parts.push_back(part);
}

void plan_field_lyapunov(Setting& options, Planner& planner) {
  constexpr u64 most_exponents = 256;
  System& system = planner.scan.system;
  Field& field = *system.field;
  options.as_map({"exponents", "every", "base", "error", "kaplan_yorke", "transient"});
  if (field.cells != Field::Cells::real || field.block_passes != 0)
    options.fail("Lyapunov exponents need real cells, and no block rule");
  if (field.continuous && jumps_with_field(system)) {
    options.fail(
        "the PDE's right-hand side may jump with the field, and its exponents would then be wrong; write it "
        "with abs, min, max or tanh");
  }
  const u64 free_values = count_free_values(system);
  field.vectors = options.get("exponents", "1").count(1, std::min(free_values, most_exponents));

  KernelPart part = begin_part("FieldLyapunov", "lyapunov", options, planner);
  // A stable step of RK4 shrinks no direction much, while a map's can.
  double every = field.continuous ? (planner.scan.single_precision ? 8 : 16) : field.vectors == 1 ? 4 : 1;
  if (field.continuous && field.vectors == 1) every *= 4;
  Setting* own = options.find("every");
  part.settings.set_integer("longest_round", static_cast<u64>(every));
  part.settings.set("round_time", own != nullptr ? own->positive_number() : 0.0);
  part.settings.set("has_round_time", own != nullptr);
  part.settings.set_integer("exponents", field.vectors);
  part.settings.set("whole_spectrum", field.vectors == free_values);
  part.settings.set("last_from_volume", false);
  plan_spectrum(options, field.vectors, part, planner);
  planner.scan.plan.parts.push_back(part);
}

void plan_field_first_time(Setting& options, Planner& planner) {
  System& system = planner.scan.system;
  Graph& g = system.graph;
  options.as_map({"when", "transient"});
  Setting& when = options.require("when", "mean(x) > 2");
  const Node condition = planner.scope.condition(when.expression(), when.title());
  bool same_everywhere = (g[condition].depends & on_noise) == 0;
  for (const Node node : g.needed_by({condition})) {
    if (g[node].op == Op::state && system.field->leaves[g[node].index].kind != dyn::leaf_mean)
      same_everywhere = false;
  }
  KernelPart part = begin_part("FieldFirstTime", "first_time", options, planner);
  part.settings.functions.push_back({"holds", {g.as_real(condition)}});
  part.settings.set("holds_means", means_of(*system.field, g, {condition}));
  part.settings.set("same_everywhere", same_everywhere);
  part.settings.set(
      "first_time_result",
      planner.add_result({"first_time", "when the condition first held at a site; NaN if never"}));
  planner.scan.plan.parts.push_back(part);
}

void plan_power_spectrum(Setting& options, Planner& planner) {
  constexpr int largest_factor = 1024;
  Scan& scan = planner.scan;
  const Field& field = *scan.system.field;
  Graph& g = scan.system.graph;
  options.as_map({"count", "transient"});
  Nodes lengths(3, g.number(1));
  Node longest = g.number(0);
  u64 shells = 1;
  for (int index = field.first_axis(); index < 3; ++index) {
    const Field::Axis& axis = field.axes[index];
    lengths[index] = field.continuous ? g.multiply(g.number(axis.sites), axis.spacing) : g.number(axis.sites);
    longest = g.call(Op::max, longest, lengths[index]);
    shells = std::max(shells, static_cast<u64>(axis.sites) / 2 + 1);
    int rest = axis.sites;
    for (int factor = 2; factor <= largest_factor; rest % factor == 0 ? rest /= factor : ++factor) {
    }
    if (rest > 1)
      options.fail(fmt::format("a spectrum needs sizes without a prime factor above {}; {} has one",
                               largest_factor, axis.sites));
  }
  for (Node& length : lengths) length = g.divide(longest, length);

  KernelPart part = begin_part("FieldPower", "power", options, planner);
  part.settings.functions.push_back({"units", lengths, KernelSettings::Function::Kind::exact});
  part.settings.set_integer("count", options.get("count", "64").count(1, longest_sequence));
  part.settings.set_integer("shells", shells);
  part.settings.set(
      "spectrum_result",
      planner.add_result({"spectrum",
                          "mean power of the modes with each number of waves",
                          ValueType::f64,
                          {{.name = "wavenumber", .size = shells}, planner.variable_dimension()}}));
  scan.plan.field_bytes += 4 * sizeof(double) * field.sites();
  scan.plan.parts.push_back(part);
}

}  // namespace dynscan
