#include "kinds/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kernels/delay/history.hpp"
#include "kinds/clock.hpp"
#include "model/derivative.hpp"
#include "scan/field/corners.hpp"

namespace dynscan {
namespace {

constexpr double most_history_bytes = 1 << 30;
// A lag in steps must be exact in single precision.
constexpr double most_history_steps = 1 << 24;

bool varies(const Graph& g, Node lag) { return (g[lag].depends & on_orbit) != 0; }

// Over the corners of the scan, with random parameters at either end of their range.
double largest_value(const Scan& scan, const Nodes& terms) {
  const Graph& g = scan.system.graph;
  double largest = 0;
  for (const Corner& corner : corners_of(scan)) {
    for (const double draw : {0.0, 1.0}) {
      const auto given = [&](Node node) -> std::optional<double> {
        if (g[node].op == Op::input) return corner.inputs[g[node].index];
        if (g[node].op == Op::point_uniform) return draw;
        return g[node].op == Op::point_normal ? std::optional(12 * draw - 6) : std::nullopt;
      };
      for (const double value : g.values(terms, given))
        largest = std::isfinite(value) ? std::max(largest, value) : largest;
    }
  }
  return largest;
}

// For each lag, itself or its bound.
Nodes limits_of(const System& system, const std::vector<int>& delays) {
  Nodes limits;
  for (const int delay : delays) {
    const Node lag = system.graph.delays()[delay].lag;
    if (const Node limit = varies(system.graph, lag) ? system.history.lag_bound : lag; limit != no_node)
      limits.push_back(limit);
  }
  return limits;
}

std::vector<int> delays_of_analyses(const Scan& scan) {
  const System& system = scan.system;
  Nodes terms = system.observed;
  if (system.is<Ode>()) terms.push_back(system.ode().section_zero);
  for (const KernelPart& part : scan.plan.parts) {
    for (const KernelSettings::Function& function : part.settings.functions)
      terms.insert(terms.end(), function.outputs.begin(), function.outputs.end());
  }
  return delays_in(system.graph, terms);
}

// The distinct lags and delayed variables.
struct DelayTable {
  Nodes lags;
  Integers variables;
};

template <class T>
std::int64_t place_in(std::vector<T>& list, T value) {
  const auto place = std::find(list.begin(), list.end(), value) - list.begin();
  if (place == std::ssize(list)) list.push_back(value);
  return place;
}

DelayTable plan_delays(const std::vector<int>& used, const Setting& section, Scan& scan) {
  System& system = scan.system;
  Graph& g = system.graph;
  DelayTable found;
  Integers lag_of(g.delays().size(), -1);
  Integers channel_of(g.delays().size(), 0);
  for (const int delay : used) {
    lag_of[delay] = place_in(found.lags, g.delays()[delay].lag);
    channel_of[delay] = place_in<std::int64_t>(found.variables, g.delays()[delay].variable);
  }
  Integers varying;
  Nodes lags;
  for (const Node lag : found.lags) {
    varying.push_back(varies(g, lag) ? 1 : 0);
    if (const double steps = g.fixed_value(lag).value_or(0); system.is<Map>() && steps != std::round(steps))
      section.fail(fmt::format("a map's delay counts steps, so it cannot be {}; round it", steps));
    lags.push_back(system.is<Map>() ? g.call(Op::round, lag) : lag);
  }
  const bool any_varies = std::count(varying.begin(), varying.end(), 1) != 0;
  if (any_varies && system.history.lag_bound == no_node) {
    section.fail(
        "a delay changes along the orbit, so its history needs a limit; give the longest that it can be, "
        "as in orbit.max_delay: 10");
  }
  KernelSettings& settings = scan.plan.stepper;
  settings.set(dyn::HistoryKeys::delays, g.delays().size());
  settings.set(dyn::HistoryKeys::lag_of, lag_of);
  settings.set(dyn::HistoryKeys::channel_of, channel_of);
  settings.set(dyn::HistoryKeys::channels, found.variables.size());
  settings.set(dyn::HistoryKeys::variable_of, found.variables);
  settings.set(dyn::HistoryKeys::lag_count, lags.size());
  settings.set(dyn::HistoryKeys::lags, lags);
  settings.set(dyn::HistoryKeys::lag_varies, varying);
  settings.set(dyn::HistoryKeys::has_varying_lags, any_varies);
  if (any_varies) settings.set(dyn::HistoryKeys::lag_bound, {system.history.lag_bound});
  if (system.is<Ode>())
    settings.set(dyn::HistoryKeys::lag_rates, directional_derivatives(g, lags, system.dimension()));
  return found;
}

// A variable's name in a history stands for its initial value, as it was computed or drawn at the start.
void plan_values_before(const Integers& variables, Scan& scan) {
  System& system = scan.system;
  Graph& g = system.graph;
  const Node start = system.is<Ode>() ? system.ode().times.start : g.number(0);
  const Nodes initial = g.substituted(system.initial, [&](Node node) -> std::optional<Node> {
    const Term term = g[node];
    if (term.op == Op::time) return start;
    if (term.op != Op::uniform && term.op != Op::normal) return std::nullopt;
    return g.leaf(term.op == Op::uniform ? Op::point_uniform : Op::point_normal, term.index);
  });
  Nodes before;
  for (const std::int64_t i : variables) {
    const Node given = system.history.before[i];
    const Node value = given == no_node ? initial[i] : g.substituted({given}, [&](Node node) {
      return g[node].op == Op::state ? std::optional(initial[g[node].index]) : std::nullopt;
    })[0];
    const Node full = system.circumferences[i];
    before.push_back(given != no_node && full != no_node ? g.call(Op::mod, value, full) : value);
  }
  const Nodes rates = derivatives(g, before, {}, g.number(1));
  before.insert(before.end(), rates.begin(), rates.end());
  scan.plan.stepper.set(dyn::HistoryKeys::before, before);
}

// What the ring holds for each step.
struct HistoryShape {
  double steps = 0;
  u64 knot_values = 1;
  u64 tangent_terms = 1;
};

// With several lags, the breaks of each generation are all sums of that many lags. So that they do not come
// to outnumber the steps, fewer generations are followed.
std::pair<int, double> generations_and_breaks(int wanted, std::size_t lags) {
  constexpr double most_breaks = 130;
  int generations = 0;
  double breaks = 1;
  for (; generations < wanted; ++generations) {
    const double more = breaks * static_cast<double>(lags + generations + 1) / (generations + 1);
    if (generations > 0 && more > most_breaks) break;
    breaks = more;
  }
  return {generations, breaks};
}

// How many adaptive or cut steps a delay will span is not known beforehand. Few orbits can afford more of
// them.
double spare_steps(const HistoryShape& room, std::size_t channels, const Scan& scan) {
  constexpr double values_for_all = 1 << 23;
  const u64 tangent_values =
      scan.system.dimension() * scan.system.history.tangent_vectors * room.tangent_terms;
  const auto values = static_cast<double>(1 + channels * room.knot_values + tangent_values);
  return std::max(values_for_all / values / static_cast<double>(scan.layout.units()), 1024.0);
}

HistoryShape plan_knots(const std::vector<int>& used, const DelayTable& table, Scan& scan) {
  System& system = scan.system;
  Graph& g = system.graph;
  const Ode& ode = system.ode();
  const bool is_fifth_order = ode.method == Ode::Method::tsit5;
  const bool is_rough =
      !system.noises.empty() || ode.method == Ode::Method::heun || ode.method == Ode::Method::euler;
  // One less than the order.
  const int wanted = !system.noises.empty() || ode.method == Ode::Method::euler ? 0
                     : is_rough                                                 ? 1
                     : is_fifth_order                                           ? 4
                                                                                : 3;
  const auto [generations, breaks] = generations_and_breaks(wanted, table.lags.size());
  const u64 seeds = system.history.tangent_vectors == 0 ? 0 : 2 * system.history.tangent_vectors + 2;
  HistoryShape room{.knot_values = is_rough         ? 1U
                                   : is_fifth_order ? 3U
                                                    : 2U,
                    .tangent_terms = is_fifth_order ? 5U : 4U};
  KernelSettings& settings = scan.plan.stepper;
  settings.set(dyn::HistoryKeys::analyses_recall, !delays_of_analyses(scan).empty());
  settings.set(dyn::HistoryKeys::break_rank, generations);
  const bool is_continuous =
      std::ranges::all_of(system.history.before, [](Node given) { return given == no_node; });
  settings.set(dyn::HistoryKeys::start_rank,
               is_continuous && generations == wanted ? std::max(wanted - 1, 0) : generations);
  settings.set(dyn::HistoryKeys::seed_knots, seeds);

  // A break takes up to two knots, or some ten if it has to be found.
  const bool any_varies =
      std::any_of(used.begin(), used.end(), [&](int k) { return varies(g, g.delays()[k].lag); });
  room.steps = breaks * (any_varies ? 12 : 2) + static_cast<double>(seeds) + 8;
  if (ode.adaptive || !ode.smooth()) room.steps += spare_steps(room, table.variables.size(), scan);
  // The ring need not be longer than the orbit, unless the next orbit carries on from it.
  const Node length = scan.layout.line_points > 1 ? g.number(INFINITY) : ode.times.time;
  Nodes fixed_steps;
  for (const Node limit : limits_of(system, used))
    fixed_steps.push_back(g.divide(g.call(Op::min, limit, length), ode.times.dt));
  room.steps += largest_value(scan, fixed_steps) * (ode.smooth() ? 1 : 1.5);
  if (system.history.steps) room.steps = static_cast<double>(*system.history.steps + seeds);
  room.steps = 16 * std::ceil(room.steps / 16);
  return room;
}

void plan_memory(const HistoryShape& room, std::size_t channels, const Setting& section, Scan& scan) {
  const System& system = scan.system;
  const u64 vectors = system.history.tangent_vectors;
  const double words_for_value = scan.single_precision ? 0.5 : 1;
  const double times = room.steps * static_cast<double>(channels * room.knot_values) * words_for_value;
  const double ranks = times + (system.is<Ode>() ? room.steps : 0);
  const double tangents = ranks + (system.is<Ode>() ? room.steps / 8 : 0);
  const auto tangent_values = static_cast<double>(vectors * system.dimension() * room.tangent_terms);
  const double header = 2 * static_cast<double>(vectors) + 1;
  const double words = 4 * std::ceil((tangents + header + room.steps * tangent_values * words_for_value) / 4);
  if (8 * words > most_history_bytes || room.steps > most_history_steps) {
    section.fail(fmt::format(
        "each orbit's history would take {} for {:.3g} steps, but may have {} and {}; shorten the delays{}{}",
        readable_bytes(8 * words), room.steps, readable_bytes(most_history_bytes),
        counted(static_cast<u64>(most_history_steps), "step"),
        system.is<Ode>() ? ", or take longer steps" : "", vectors > 0 ? ", or ask for fewer exponents" : ""));
  }
  KernelSettings& settings = scan.plan.stepper;
  settings.set(dyn::HistoryKeys::knot_values, room.knot_values);
  const bool step_together = system.is<Map>() || (!system.ode().adaptive && system.ode().smooth());
  settings.set(dyn::HistoryKeys::may_interleave, step_together && !scan.plan.stops_early);
  settings.set(dyn::HistoryKeys::history_steps, static_cast<u64>(room.steps));
  settings.set(dyn::HistoryKeys::history_words, static_cast<u64>(words));
  settings.set(dyn::HistoryKeys::history_times, static_cast<u64>(times));
  settings.set(dyn::HistoryKeys::history_ranks, static_cast<u64>(ranks));
  settings.set(dyn::HistoryKeys::history_tangents, static_cast<u64>(tangents));
  scan.plan.field_bytes = 8 * static_cast<u64>(words);
}

}  // namespace

void read_history_limits(Setting& orbit, Scan& scan, Scope& scope) {
  History& history = scan.system.history;
  if (Setting* bound = orbit.find("max_delay")) {
    history.lag_bound = read_time(*bound, scan, scope);
    if (scan.system.graph.fixed_value(history.lag_bound).value_or(0) < 0)
      bound->fail("orbit.max_delay is negative; give the longest that a delay can be");
  }
  if (Setting* steps = orbit.find("history_steps")) history.steps = steps->count(4);
}

double longest_lag(const Scan& scan, const std::vector<int>& delays) {
  return largest_value(scan, limits_of(scan.system, delays));
}

std::vector<int> delays_in_use(const Scan& scan) {
  const System& system = scan.system;
  if (system.graph.delays().empty()) return {};
  std::vector<int> used = delays_of_analyses(scan);
  for (const int delay : system.history.driving) place_in(used, delay);
  return used;
}

void plan_history(const Setting& section, Scan& scan) {
  const System& system = scan.system;
  const std::vector<int> used = delays_in_use(scan);
  Plan& plan = scan.plan;
  plan.stepper.set(dyn::SystemKeys::has_history, !used.empty());
  if (used.empty()) {
    if (const Setting* history = section.find("history"); history != nullptr && system.graph.delays().empty())
      history->fail_at_key("system.history is for delays, and no term uses delay(x, tau); remove it");
    plan.stepper_types.emplace_back("History", "NoHistory");
    return;
  }
  plan.headers.emplace_back(system.is<Ode>() ? "delay/flow_history.hpp" : "delay/map_history.hpp");
  plan.stepper_types.emplace_back("History",
                                  system.is<Ode>() ? "FlowHistory<ScanSystem>" : "MapHistory<ScanSystem>");
  const DelayTable found = plan_delays(used, section, scan);
  plan_values_before(found.variables, scan);
  HistoryShape room;
  if (system.is<Ode>()) {
    room = plan_knots(used, found, scan);
  } else {
    const double longest = std::round(longest_lag(scan, used));
    room.steps = std::exp2(std::ceil(std::log2(longest + 2)));
    plan.stepper.set(dyn::HistoryKeys::longest_lag, static_cast<u64>(std::min(longest, most_history_steps)));
  }
  plan_memory(room, found.variables.size(), section, scan);
  plan.step_cost += 16 * static_cast<int>(used.size());
}

}  // namespace dynscan
