#include "config/read_agents.hpp"

#include <fmt/core.h>

#include "config/read_scatter.hpp"
#include "kernels/field/order.hpp"
#include "model/turn.hpp"

namespace dynscan {
namespace {

constexpr double most_agents = 1 << 24;  // Their numbers are exact in single precision.
constexpr std::size_t most_values = 32;
constexpr std::size_t most_rules = 100;

class AgentReader {
 public:
  AgentReader(FieldTerms& terms, Scan& scan, Scope& scope)
      : terms_(terms),
        scan_(scan),
        system_(scan.system),
        graph_(scan.system.graph),
        scope_(scope),
        agents_(*terms.field.agents) {}

  void read(Setting& section) {
    read_exclusion(section);
    read_count(section.require("count", "100"));
    terms_.of_agent = true;
    read_start(section);
    Setting& rules = section.require("rules", "[{move: random}]").as_list("[{move: random}]");
    if (rules.items.size() > most_rules) rules.fail(fmt::format("agents may have {} rules", most_rules));
    for (Setting& rule : rules.items) located(rule, [&] { read_rule(rule); });
    located(rules, [&] { turn_.finish(); });
    terms_.of_agent = false;
  }

 private:
  template <class F>
  static void located(const Setting& place, const F& make) {
    try {
      make();
    } catch (const Scope::Extension::Refusal& refusal) {
      place.fail(fmt::format("{} in {}; {}", refusal.problem, place.title(), refusal.advice));
    }
  }

  // The step is known only where a neighbour is chosen, and after the move.
  Node read_term(Setting& text, bool knows_step = false) {
    const Node term = scope_.real(text.expression(), text.title());
    if (!knows_step && has_leaf(terms_, term, dyn::leaf_step))
      text.fail(text.title() +
                " uses the step of a move, which only `where`, `best`, `weight` and `then` know");
    return term;
  }

  void read_exclusion(Setting& section) {
    Setting& exclusive = section.get("exclusive", "true");
    agents_.exclusive = exclusive.flag();
    if (!agents_.exclusive && terms_.field.cells == Field::Cells::bit)
      exclusive.fail("a bit cannot count agents that share a site; use cells: int");
    agents_.taken.resize(system_.dimension() + 1);
    Setting* taken = section.find("take");
    if (taken == nullptr) return;
    for (const Setting& name : taken->as_list("[c]").items)
      agents_.taken[name.choice(system_.variables)] = true;
    if (!agents_.exclusive)
      taken->fail("agents that share a site cannot each take its cell; make them exclusive");
  }

  void read_count(Setting& count) {
    agents_.count = read_amount(count, scan_, graph_, scope_);
    const auto [most, place] = largest_amount(agents_.count, scan_);
    if (most < 1 || most > most_agents)
      count.fail(
          fmt::format("{} is {:.0f}{}; a lattice may have 1 to 2^24 agents", count.title(), most, place));
    agents_.most = static_cast<u64>(most);
    if (agents_.exclusive && agents_.most > terms_.field.sites()) {
      count.fail(
          fmt::format("{} is {}{}, but the lattice has {}; to let agents share one, set exclusive: false",
                      count.title(), agents_.most, place, counted(terms_.field.sites(), "site")));
    }
    std::size_t first_carried = scan_.inputs();
    auto axis = scan_.axes.rbegin();
    for (u64 points = 1; points < scan_.layout.line_points; ++axis) {
      points *= axis->points;
      first_carried -= axis->targets.size();
    }
    for (const Node part : graph_.needed_by({agents_.count})) {
      if (graph_[part].op == Op::input && static_cast<std::size_t>(graph_[part].index) >= first_carried)
        count.fail(count.title() +
                   " changes along a carried axis, which hands its agents on; remove `carry`");
    }
  }

  Node read_start_term(Setting& text) {
    const Node term = unpinned(terms_, read_term(text));
    if (has_leaf(terms_, term, dyn::leaf_own_value) || has_leaf(terms_, term, dyn::leaf_mean))
      text.fail(text.title() + " comes before the first step, so it cannot use an agent's values or a mean");
    return term;
  }

  void read_start(Setting& section) {
    Setting& start = section.get("start", "1");
    agents_.may_start = read_start_term(start);
    for (const std::size_t index : leaves_of(terms_.field, graph_, {agents_.may_start})) {
      const Leaf& leaf = terms_.field.leaves[index];
      if (leaf.kind == dyn::leaf_number || (leaf.kind == dyn::leaf_value && leaf.index == agents_.counter))
        start.fail(start.title() + " is a condition on the empty lattice, so it cannot use agent or agents");
    }
    graph_.leaf(Op::uniform, dyn::order_place);  // It tells that realisations differ.
    for (Setting& value : section.find("state")->items)
      agents_.initial_values.push_back(read_start_term(value));
  }

  Turn::Changes read_changes(Setting& entries, bool after_move) {
    Names targets = agents_.values;
    if (!after_move) targets.insert(targets.end(), system_.variables.begin(), system_.variables.end());
    Turn::Changes changes;
    for (Setting& entry : entries.as_open_map("{load: c, c: 0}", false).items) {
      const std::string& name = entry.key.value;
      if (!index_of(targets, name)) {
        entry.fail_at_key(fmt::format("{} cannot change '{}', which is not in system.agents.state{}; {}",
                                      entries.title(), name, after_move ? "" : " or system.state",
                                      targets.empty() ? "add it there" : suggest(name, targets)));
      }
      Node value = read_term(entry, after_move);
      if (const auto own = index_of(agents_.values, name)) {
        changes[terms_.leaf({dyn::leaf_own_value, static_cast<int>(*own)})] = value;
        continue;
      }
      const std::size_t variable = *index_of(system_.variables, name);
      if (system_.circumferences[variable] != no_node)
        value = graph_.call(Op::mod, value, system_.circumferences[variable]);
      changes[system_.observed[variable]] = as_cell(terms_.field, graph_, value);
    }
    return changes;
  }

  Turn::Step read_vector(Setting& list) {
    const Field& field = terms_.field;
    if (list.as_list("[1, 0]").items.size() != static_cast<std::size_t>(field.rank))
      list.fail(fmt::format("{} lists {}, but the lattice has {}; an expression with a comma needs quotes",
                            list.title(), list.items.size(),
                            counted(static_cast<u64>(field.rank), "dimension")));
    Turn::Step terms{};
    int axis = field.first_axis();
    for (Setting& entry : list.items) terms[axis++] = read_term(entry);
    return terms;
  }

  Turn::Step read_move(Setting& move) {
    if (move.kind == Setting::Kind::scalar) {
      move.choice({"random"});
      return turn_.step_to(NeighbourChoice{});
    }
    move.as_map({"by", "to", "among", "where", "best", "weight"});
    for (const std::string key : {"by", "to"}) {
      Setting* list = move.find(key);
      if (list == nullptr) continue;
      if (move.items.size() > 1)
        list->fail_at_key(
            fmt::format("`{}` states the whole move; put a condition under the rule's `when`", key));
      return key == "by" ? turn_.step_by(read_vector(*list)) : turn_.step_to(read_vector(*list));
    }
    if (move.find("best") != nullptr && move.find("weight") != nullptr)
      move.find("weight")->fail_at_key(
          "a move goes to the best neighbour, or to one drawn by weight; remove one");
    const auto optional = [&](std::string_view key) {
      return move.find(key) != nullptr ? read_term(*move.find(key), true) : no_node;
    };
    NeighbourChoice choice{
        move.get("among", "moore").choice({"moore", "neumann"}) == 0 ? dyn::group_moore : dyn::group_neumann,
        optional("where"), optional("best"), optional("weight")};
    if (choice.where != no_node) choice.where = graph_.as_condition(choice.where);
    return turn_.step_to(choice);
  }

  void read_rule(Setting& rule) {
    rule.as_map({"when", "set", "move", "then"});
    Setting* when = rule.find("when");
    Setting* move = rule.find("move");
    if (rule.find("set") == nullptr && move == nullptr)
      rule.fail(rule.title() + " does nothing; give it `set` or `move`");
    turn_.begin_rule(when != nullptr ? graph_.as_condition(read_term(*when)) : graph_.truth(true));
    if (Setting* set = rule.find("set")) turn_.set(read_changes(*set, false));
    if (move != nullptr) turn_.move(read_move(*move));
    if (Setting* then = rule.find("then")) {
      if (move == nullptr) then->fail_at_key("`then` follows a move; without one, write `set`");
      turn_.after_move(read_changes(*then, true));
    }
  }

  FieldTerms& terms_;
  const Scan& scan_;
  const System& system_;
  Graph& graph_;
  Scope& scope_;
  Agents& agents_;
  Turn turn_{terms_};
};

// It starts at 0, and only agents change it.
void add_counter(System& system) {
  Field& field = system.field();
  Graph& g = system.graph;
  const auto place = static_cast<std::ptrdiff_t>(system.dimension());
  const Node counter = g.leaf(Op::state, field.agents->counter);
  system.variables.emplace_back("agents");
  system.observables.insert(system.observables.begin() + place, "agents");
  system.observed.insert(system.observed.begin() + place, counter);
  system.circumferences.push_back(no_node);
  for (Nodes* values : {&system.initial, &field.beyond_edge}) values->push_back(g.number(0));
  for (Nodes* values : {&system.equations, &field.held_state}) values->push_back(counter);
  if (!field.block_rule.empty()) field.block_rule.push_back(counter);
  field.is_free.push_back(g.number(1));
}

}  // namespace

void declare_agents(Setting& section, FieldTerms& terms, System& system, Scope& scope) {
  section.as_map({"count", "start", "state", "exclusive", "take", "rules"});
  terms.field.agents = std::make_shared<Agents>();
  Agents& agents = *terms.field.agents;
  agents.counter = static_cast<int>(system.dimension());
  Setting& state = section.get("state", "").as_open_map("{load: 0}", true);
  if (state.items.size() > most_values) state.fail(fmt::format("an agent may carry {} values", most_values));
  for (const Setting& entry : state.items) {
    const std::string& name = entry.key.value;
    if (std::ranges::any_of(terms.field.axes, [&](const Field::Axis& axis) { return axis.name == name; }))
      entry.fail_at_key(fmt::format("'{}' is the agent's place along an axis; rename the value", name));
    const Node leaf = terms.leaf({dyn::leaf_own_value, static_cast<int>(agents.values.size())});
    scope.declare_variable(entry.key, system.graph[leaf].index);
    agents.values.push_back(name);
  }
}

void read_agents(Setting& section, FieldTerms& terms, Scan& scan, Scope& scope) {
  if (index_of(scan.system.observables, "agents")) {
    section.fail_at_key(
        "the lattice gets a variable 'agents', which counts them at each site and is always recorded; give "
        "no "
        "variable or recorded term that name");
  }
  AgentReader(terms, scan, scope).read(section);
  add_counter(scan.system);
}

}  // namespace dynscan
