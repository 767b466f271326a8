#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "kernels/analyses/statistics.hpp"
#include "kinds/taylor.hpp"
#include "model/derivative.hpp"
#include "scan/analyses/list.hpp"

namespace dynscan {
namespace {

// Gauss's nodes are the zeros of a Legendre polynomial, which Newton's method finds from those of a cosine.
void plan_gauss_rule(const Ode& ode, KernelSettings& settings) {
  const auto count = static_cast<unsigned>(ode.has_short_steps() ? 3 : taylor_order(ode.rtol) / 2 + 1);
  const auto slope = [&](double x) {
    return count * (x * std::legendre(count, x) - std::legendre(count - 1, x)) / (x * x - 1);
  };
  std::vector<double> nodes;
  std::vector<double> weights;
  for (unsigned k = 0; k < count; ++k) {
    double x = std::cos(std::numbers::pi * (k + 0.75) / (count + 0.5));
    for (int round = 0; round < 6; ++round) x -= std::legendre(count, x) / slope(x);
    nodes.push_back((1 - x) / 2);
    weights.push_back(1 / ((1 - x * x) * slope(x) * slope(x)));
  }
  settings.set(dyn::StatisticsKeys::gauss_nodes, count);
  settings.set(dyn::StatisticsKeys::gauss_node, nodes);
  settings.set(dyn::StatisticsKeys::gauss_weight, weights);
}

void plan_long_steps(System& system, KernelSettings& settings) {
  plan_gauss_rule(system.ode(), settings);
  settings.set(dyn::StatisticsKeys::observed_rate,
               derivatives(system.graph, system.observed, system.equations, system.graph.number(1)));
}

// It is a part of its own, so that the others cost what they do without it.
void plan_deviation(Setting& options, Planner& planner) {
  const System& system = planner.scan.system;
  const auto observables = static_cast<int>(system.observables.size());
  KernelPart part{.type = system.is_field()  ? "FieldDeviation"
                          : system.is<Ode>() ? "FlowDeviation"
                                             : "Deviation",
                  .header = system.is_field() ? "field/deviation.hpp" : "deviation.hpp",
                  .cost = 4 * observables,
                  .registers = 3 * observables};
  planner.set_begin(part, options);
  if (system.is<Ode>()) plan_gauss_rule(system.ode(), part.settings);
  part.settings.set(dyn::StatisticsKeys::std_result, planner.add_result({"std",
                                                                         "standard deviation",
                                                                         {"standard deviation"},
                                                                         planner.scan.real_type(),
                                                                         {planner.variable_dimension()}}));
  planner.scan.plan.parts.push_back(part);
}

}  // namespace

void plan_statistics(Setting& options, Planner& planner) {
  const Names all{"min", "max", "mean", "wave_number", "std"};
  constexpr std::size_t wave_number = 3, deviation = 4;
  const std::array keys{dyn::StatisticsKeys::min_result, dyn::StatisticsKeys::max_result,
                        dyn::StatisticsKeys::mean_result, dyn::StatisticsKeys::wave_number_result};
  const Names long_names{"min", "max", "mean", "wave number"};
  const Names descriptions{"least value", "greatest value", "mean value",
                           "strict local minima per step or unit time"};
  if (options.kind == Setting::Kind::list) {  // Short for {names: [...]}.
    Setting names = options;
    options.items.clear();
    options.kind = Setting::Kind::map;
    Setting& moved = options.append({"names", options.key.span});
    moved.kind = Setting::Kind::list;
    moved.items = std::move(names.items);
  }
  options.as_map({"names", "transient"});
  Setting& names = options.get("names", "").as_list("[min, max]");
  std::vector<bool> wanted(all.size(), names.is_default);
  wanted[deviation] = false;
  for (const Setting& name : names.items) wanted[name.choice(all)] = true;
  if (planner.scan.system.is_field()) {
    if (wanted[wave_number] && !names.is_default)
      options.fail("a field has no wave_number; `spectrum` gives its waves");
    wanted[wave_number] = false;
  }
  if (names.items.empty() && !names.is_default)
    options.fail("statistics names none; choose from " + join(all));
  names.items.clear();
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (wanted[i]) append_word(names, all[i]);
  }

  const auto observables = static_cast<int>(planner.scan.system.observables.size());
  System& system = planner.scan.system;
  KernelPart part{.type = "Statistics", .header = "statistics.hpp"};
  if (system.is<Ode>()) {
    part = {.type = "FlowStatistics", .header = "flow_statistics.hpp"};
    part.settings.set(dyn::StatisticsKeys::observed_noise,
                      sensitivities(system.graph, system.observed, system.dimension()));
    // An angle is observed within its range.
    const auto& circumferences = system.circumferences;
    part.settings.set(dyn::StatisticsKeys::of_variables,
                      system.ode().has_short_steps() && system.observed.size() == system.dimension() &&
                          std::all_of(circumferences.begin(), circumferences.end(),
                                      [](Node each) { return each == no_node; }));
    if (!system.ode().has_short_steps()) plan_long_steps(system, part.settings);
  }
  if (system.is_field()) part = {.type = "FieldStatistics", .header = "field/statistics.hpp"};
  planner.set_begin(part, options);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    std::int64_t id = no_result;
    if (wanted[i]) {
      id = planner.add_result({all[i],
                               descriptions[i],
                               {long_names[i]},
                               planner.scan.real_type(),
                               {planner.variable_dimension()}});
      part.cost += 2 * observables;
      part.registers += observables;
    }
    part.settings.set(keys[i], id);
  }
  if (names.items.size() > (wanted[deviation] ? 1 : 0)) planner.scan.plan.parts.push_back(part);
  if (wanted[deviation]) plan_deviation(options, planner);
}

void plan_field_statistics(Setting& options, Planner& planner) { plan_statistics(options, planner); }

}  // namespace dynscan
