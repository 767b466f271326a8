#include "curves/model.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/error.hpp"
#include "curves/curves.hpp"
#include "model/chain_rule.hpp"
#include "model/derivative.hpp"

namespace dynscan::curves {
namespace {

// A flow's terms as they were written, without the modes that its kernel holds.
Nodes as_written(Graph& graph, const System& system, const Nodes& terms) {
  return graph.substituted(terms, [&](Node node) -> std::optional<Node> {
    if (graph[node].op != Op::mode && graph[node].op != Op::time_mode) return std::nullopt;
    return system.ode().modes[graph[node].index];
  });
}

// All that a flow's future depends on. An event's term may change its sign from one period to the next.
Nodes with_events(Graph& graph, Nodes terms, const std::vector<Event>& events) {
  for (const Event& event : events) {
    terms.push_back(event.direction == 0 ? graph.call(Op::abs, event.zero) : event.zero);
    for (int i = 0; i < std::ssize(event.reset); ++i)
      terms.push_back(graph.subtract(event.reset[i], graph.leaf(Op::state, i)));
  }
  return terms;
}

// The events that keep a variable between 0 and `circumference`. An earlier event may have moved it already.
void add_wrapping(Graph& g, std::vector<Event>& events, int n, int variable, Node circumference) {
  const Node angle = g.leaf(Op::state, variable);
  const Node is_high = g.compare(Op::less, g.multiply(g.number(0.5), circumference), angle);
  Nodes state;
  for (int i = 0; i < n; ++i) state.push_back(g.leaf(Op::state, i));
  state[variable] = g.select(is_high, g.subtract(angle, circumference), angle);
  events.push_back({g.subtract(angle, circumference), 1, state});
  state[variable] = g.select(is_high, angle, g.add(angle, circumference));
  events.push_back({angle, -1, state});
}

}  // namespace

Model::Model(const Scan& of)
    : scan(of),
      axes(parameter_axes(of)),
      sides{Side(of.axes[axes[0]]), Side(of.axes[axes[1]])},
      n(static_cast<int>(of.system.dimension())),
      is_flow(of.system.is<Ode>()),
      sizes(n, 1) {
  for (std::size_t i = 0; i < scan.axes.size(); ++i) {
    for (const int k : {0, 1}) scanned_[k] = i == axes[k] ? static_cast<int>(inputs_.size()) : scanned_[k];
    for (std::size_t column = 0; column < scan.axes[i].targets.size(); ++column)
      inputs_.push_back(scan.axes[i].value(0, column));
  }
  inputs_.resize(inputs_.size() + 2);

  Graph graph = scan.system.graph;
  Nodes terms = is_flow ? as_written(graph, scan.system, scan.system.equations) : scan.system.equations;
  std::vector<Event> events = is_flow ? scan.system.ode().events : std::vector<Event>{};
  Nodes fixed = find_angles(graph, terms, events);
  const Nodes everything = with_events(graph, terms, events);
  is_forced = (graph.depends(everything) & on_time) != 0;
  fixed.push_back(is_forced ? find_force_period(graph, everything) : graph.number(0));
  fixed.push_back(is_forced ? scan.system.times().start : graph.number(0));
  constants_ = differentiate(graph, fixed);
  if (is_flow) section = Tape(graph, section_terms(graph, terms, fixed[n]));

  const Nodes held = with_modes(graph, terms, switches);
  for (const Event& event : events) {
    resets.push_back({static_cast<int>(switches.size()), event.direction, differentiate(graph, event.reset)});
    add_switch(graph, switches, {.argument = event.zero});
  }
  Nodes arguments;
  Nodes modes;
  for (const Switch& each : switches) {
    arguments.push_back(each.argument);
    modes.push_back(each.mode);
  }
  equations = differentiate(graph, held);
  surfaces = differentiate(graph, arguments);
  modes_ = Tape(graph, modes, switches);
  move_to({0.5, 0.5});
}

Function Model::differentiate(Graph& graph, const Nodes& terms) const {
  const int columns = n + 3;
  Nodes table(terms.size() * (columns + 1));
  const Nodes needed = graph.needed_by(terms);
  for (int column = 0; column < columns; ++column) {
    const int side = column - n - 1;
    const Node by = column < n    ? graph.leaf(Op::state, column)
                    : column == n ? graph.leaf(Op::time)
                                  : graph.leaf(Op::input, scanned_[side]);
    const Node rate =
        side < 0 ? graph.number(1) : graph.leaf(Op::input, static_cast<int>(inputs_.size()) - 2 + side);
    ChainRule rule(graph);
    for (const Node node : needed) rule.visit(node, node == by ? rate : no_node);
    for (std::size_t row = 0; row < terms.size(); ++row) {
      table[row * (columns + 1)] = terms[row];
      table[row * (columns + 1) + 1 + column] = Sparse(graph).dense(rule.rate(terms[row]));
    }
  }
  return {Tape(graph, terms, switches), Tape(graph, table, switches), columns};
}

bool Model::repeats(const Graph& graph, const Nodes& terms, const Nodes& moduli, int variable, Node shift) {
  Nodes lengths = moduli;
  lengths.push_back(shift);
  Tape tape(graph, terms);
  Tape length_tape(graph, lengths);
  constexpr int trials = 64;
  const auto scattered = [](int k) { return std::fmod(std::sqrt(2.0 + k) * 1e3 * std::numbers::e, 1.0); };
  for (int trial = 0, drawn = 0; trial < trials; ++trial) {
    set_inputs({scattered(drawn++), scattered(drawn++)});
    tape.set_inputs(inputs_);
    length_tape.set_inputs(inputs_);
    const Vector length = length_tape.run({});
    Place place{Vector(n)};
    for (double& x : place.x) x = scattered(drawn++);
    double& shifted = variable < n ? place.x[variable] : place.time;
    shifted = scattered(drawn++) * length.back();
    const Vector before = tape.run(place);
    shifted += length.back();
    const Vector& after = tape.run(place);
    for (std::size_t i = 0; i < terms.size(); ++i) {
      const double modulus = i < moduli.size() ? length[i] : 0;
      const double change =
          modulus > 0 ? std::remainder(after[i] - before[i], modulus) : after[i] - before[i];
      if (std::abs(change) > 1e-8 * (std::abs(before[i]) + modulus)) return false;
    }
  }
  return true;
}

// A variable that wraps is an angle if the equations do not notice a whole turn. It is then left to run on,
// as its wrapping is no border. Any other that wraps jumps there. Returns the angles' circumferences.
Nodes Model::find_angles(Graph& graph, Nodes& terms, std::vector<Event>& events) {
  const Node none = graph.number(0);
  Nodes circumferences = scan.system.circumferences;
  for (int i = 0; i < n; ++i) {
    const Term term = graph[terms[i]];
    const bool wraps = !is_flow && term.op == Op::mod && (graph[term.operands[1]].depends & on_orbit) == 0;
    if (wraps && circumferences[i] == no_node) {
      terms[i] = term.operands[0];
      circumferences[i] = term.operands[1];
    }
    if (circumferences[i] == no_node) circumferences[i] = none;
  }
  for (int i = 0; i < n; ++i) {
    if (circumferences[i] == none) continue;
    const Nodes moduli = is_flow ? Nodes{} : circumferences;
    if (repeats(graph, with_events(graph, terms, events), moduli, i, circumferences[i])) continue;
    if (is_flow) add_wrapping(graph, events, n, i, circumferences[i]);
    if (!is_flow) terms[i] = graph.call(Op::mod, terms[i], circumferences[i]);
    circumferences[i] = none;
    i = -1;  // The earlier ones may have relied on this one's turns.
  }
  return circumferences;
}

// The stroboscopic section's interval, or else the period of one of the force's terms.
Node Model::find_force_period(Graph& graph, const Nodes& terms) {
  const Ode& ode = scan.system.ode();
  Nodes candidates;
  if (ode.section == Ode::Section::every) candidates.push_back(ode.times.interval);
  for (const Node node : ode.section == Ode::Section::every ? Nodes{} : graph.needed_by(terms)) {
    const Term term = graph[node];
    if ((term.op != Op::sin && term.op != Op::cos && term.op != Op::mod) || (term.depends & on_time) == 0)
      continue;
    const Node speed = derivatives(graph, {term.operands[0]}, Nodes(n, no_node), graph.number(1))[0];
    const Node turn = term.op == Op::mod ? term.operands[1] : graph.number(2 * std::numbers::pi);
    const Node period = graph.call(Op::abs, graph.divide(turn, speed));
    if ((graph[period].depends & on_orbit) == 0) candidates.push_back(period);
  }
  for (const Node period : candidates) {
    if (repeats(graph, terms, {}, n, period)) return period;
  }
  throw InputError(ode.section == Ode::Section::every
                       ? "curves needs a periodic force, but the equations do not repeat after section.every"
                       : "curves needs a periodic force, and finds no period in these equations' use of t; "
                         "if they have one, scan with section: {every: PERIOD}");
}

// A forced flow is seen once a period. Any other keeps its section, or gets the first variable's maxima.
Nodes Model::section_terms(Graph& graph, const Nodes& rates, Node period) {
  const Ode& ode = scan.system.ode();
  if (is_forced) {
    const Node elapsed = graph.subtract(graph.leaf(Op::time), ode.times.start);
    const Node periods = graph.subtract(graph.divide(elapsed, period), graph.number(search_phase));
    return Nodes(2, graph.call(Op::sin, graph.multiply(graph.number(std::numbers::pi), periods)));
  }
  const bool has_own = ode.section_zero != no_node && (graph[ode.section_zero].depends & on_time) == 0;
  section_direction = has_own ? ode.section_direction : -1;
  section_has_maxima = !has_own || ode.section == Ode::Section::maxima;
  if (has_own) return as_written(graph, scan.system, {ode.section_zero, ode.section_peak});
  const Node first = graph.leaf(Op::state, 0);
  if (scan.system.circumferences[0] == no_node) return {rates[0], first};
  // An angle that goes round has no maxima, but its sine has.
  const Node phase =
      graph.multiply(graph.divide(graph.number(2 * std::numbers::pi), scan.system.circumferences[0]), first);
  return {graph.multiply(rates[0], graph.call(Op::cos, phase)), graph.call(Op::sin, phase)};
}

void Model::set_inputs(const Position& position) {
  for (const int k : {0, 1}) {
    inputs_[scanned_[k]] = sides[k].value(position[k]);
    inputs_[inputs_.size() - 2 + k] = sides[k].slope(position[k]);
  }
}

void Model::move_to(const Position& position) {
  if (position == position_) return;
  set_inputs(position_ = position);
  const auto prepare = [&](Function& function) {
    function.values.set_inputs(inputs_);
    function.with_slopes.set_inputs(inputs_);
  };
  for (Function* function : {&equations, &surfaces, &constants_}) prepare(*function);
  for (Reset& reset : resets) prepare(reset.map);
  section.set_inputs(inputs_);
  modes_.set_inputs(inputs_);
  constant_values_ = constants_.values.run({});
}

Place Model::free_place(Vector x, double time) const {
  return {std::move(x), time, Vector(switches.size(), NAN)};
}

Vector Model::modes_at(const Place& at) { return modes_.run(at); }

std::vector<Model::Margin> Model::margins_at(const Place& at) {
  std::vector<Margin> found(margins());
  if (found.empty()) return found;
  const Function::Expansion arguments = surfaces.expand(at);
  const Vector& velocity = equations.values.run(at);
  for (int k = 0; k < std::ssize(switches); ++k) {
    double rate = arguments.slope(k, n);
    double steepness = std::abs(rate) * force_period();
    for (int i = 0; i < n; ++i) {
      rate += arguments.slope(k, i) * velocity[i];
      steepness += std::abs(arguments.slope(k, i)) * sizes[i];
    }
    // At a smooth extreme, as that of a force, the slope vanishes, and the size of the term must serve.
    steepness = std::max(steepness + std::abs(arguments.value(k)) * 1e-3, 1e-300);
    const double mode = at.modes[k];
    const bool whole = switches[k].rule == Switch::Rule::whole_part;
    for (const int above : {0, 1}) {
      if (!whole && (mode < 0) != (above == 1)) continue;
      const double level = whole ? mode + above : 0;
      const double factor = (above == 1 ? -1 : 1) / steepness;
      found[2 * k + above] = {factor * (arguments.value(k) - level), factor * rate, level};
    }
  }
  return found;
}

bool Model::matters(const Place& at, int margin) {
  const int k = margin / 2;
  if (std::any_of(resets.begin(), resets.end(), [&](const Reset& each) { return each.surface == k; }))
    return true;
  Place place = free_place(at.x, at.time);
  place.modes[k] = at.modes[k];
  const Vector here = equations.with_slopes.run(place);
  place.modes[k] += (switches[k].rule == Switch::Rule::whole_part ? 1 : 2) * (margin % 2 == 1 ? 1 : -1);
  const Vector& there = equations.with_slopes.run(place);
  for (int i = 0; i < n; ++i) {
    // An angle that jumps by whole turns does not jump.
    const int value = i * (equations.columns + 1);
    const bool turns = !is_flow && circumference(i) > 0;
    const double jump = here[value] - there[value];
    if (turns ? std::abs(std::remainder(jump, circumference(i))) > 1e-12 * circumference(i) : jump != 0)
      return true;
    if (!std::equal(&here[value + 1], &here[value + 1] + n, &there[value + 1])) return true;
  }
  return false;
}

double Model::distance(const Vector& a, const Vector& b) const {
  double largest = 0;
  for (int i = 0; i < n; ++i) {
    const double gap = circumference(i) > 0 ? std::remainder(a[i] - b[i], circumference(i)) : a[i] - b[i];
    if (!std::isfinite(gap)) return INFINITY;
    largest = std::max(largest, std::abs(gap) / sizes[i]);
  }
  return largest;
}

Vector Model::wrapped(Vector x) const {
  for (int i = 0; i < n; ++i) {
    if (circumference(i) > 0) x[i] -= circumference(i) * std::floor(x[i] / circumference(i));
  }
  return x;
}

}  // namespace dynscan::curves
