// Globals as a config's events. The two differ in two ways:
// - XPPAUT makes a global's assignments one after the other, while an event's all see the state before it.
// - In XPPAUT, a reset that throws the state across another global's zero fires that one too, at once.
// Networks
//   of integrate-and-fire neurons rely on it. An event needs a crossing, so such an avalanche is written out
//   as part of the event that sets it off.
#include <fmt/core.h>

#include <algorithm>

#include "config/xpp/draft.hpp"

namespace dynscan::xpp {
namespace {

using Kind = Definition::Kind;

// For all avalanches together. With n globals that all set each other's variables, there are about n^4.
constexpr std::size_t most_terms = 5000;
// A config's own limit.
constexpr std::size_t most_events = 128;
// A global that is closer than this to its zero is at it, and so fires as an event of its own.
constexpr double margin = 1e-10;

bool meet(const DefinitionSet& some, const DefinitionSet& others) {
  return std::any_of(some.begin(), some.end(), [&](const Definition* each) { return others.contains(each); });
}

class EventWriter : Job {
 public:
  EventWriter(const Job& job, Entries& terms) : Job(job), terms_(terms) {}

  std::vector<Event> events() {
    for (const Global& global : model.globals) {
      if (global.sign != 0) report.attempt(*global.statement, [&] { read(global); });
    }
    report.throw_errors();
    std::vector<Rounds> avalanches;
    std::size_t size = 0;
    for (const Trigger& trigger : triggers_) {
      avalanches.push_back(rounds_after(trigger));
      for (const auto& round : avalanches.back()) {
        for (const Trigger* next : round) size += 2 + next->global->assignments.size();
      }
    }
    std::vector<Event> events;
    for (std::size_t i = 0; i < triggers_.size(); ++i) {
      const Statement& statement = *triggers_[i].global->statement;
      if (size > most_terms && !avalanches[i].empty()) {
        report.warn_of_line(
            statement,
            "if this reset throws the state across another global's zero, XPPAUT fires that one too "
            "and dynscan does not; there are too many globals to write that out");
        avalanches[i].clear();
      }
      report.attempt(statement, [&] { events.push_back(event_of(triggers_[i], avalanches[i])); });
    }
    return events;
  }

 private:
  struct Trigger {
    const Global* global = nullptr;
    Expression zero;
    DefinitionSet reads, sets;  // by its condition, and by its assignments
    bool flows = false;         // its condition changes between resets
  };
  // The globals that may fire in each round of an avalanche.
  using Rounds = std::vector<std::vector<const Trigger*>>;

  void read(const Global& global) {
    const Statement& statement = *global.statement;
    if (options.discrete()) {
      statement.fail(
          "a map cannot have a global with the sign 1 or -1, for which XPPAUT interpolates between two "
          "iterates; "
          "write the reset with if(c)then(a)else(b)");
    }
    if (triggers_.size() == most_events)
      statement.fail(fmt::format("a model may have {} globals", most_events));
    const Translation zero = translator.translate(global.condition, statement);
    const Uses uses = translator.closure(zero.uses, statement, Fixed::recomputed);
    Trigger trigger{&global, zero.expression, uses.definitions, {}, uses.time};
    for (const Definition* used : uses.definitions)
      trigger.flows =
          trigger.flows || (used->kind == Kind::variable && translator.of(*used).expression.text != "0");
    for (const Assignment& assignment : global.assignments)
      trigger.sets.insert(&target_of(assignment, model));
    triggers_.push_back(std::move(trigger));
  }

  // Each global fires at most once, so there are no more rounds than globals that take part.
  Rounds rounds_after(const Trigger& first) const {
    Rounds rounds;
    std::set<const Trigger*> all;
    for (std::vector<const Trigger*> causes{&first};;) {
      std::vector<const Trigger*> round;
      for (const Trigger& next : triggers_) {
        const auto affects = [&](const Trigger* cause) {
          return cause != &next && meet(next.reads, cause->sets);
        };
        if (&next != &first && std::any_of(causes.begin(), causes.end(), affects)) round.push_back(&next);
      }
      all.insert(round.begin(), round.end());
      if (round.empty() || rounds.size() == all.size()) return rounds;
      rounds.push_back(causes = round);
    }
  }

  Expression term(const std::string& stem, const std::string& value, const Statement& origin) {
    terms_.push_back({model.free_name(fmt::format("{}_{}", stem, terms_.size() + 1)), value, &origin});
    return {terms_.back().key};
  }

  // Makes a global's assignments, where `condition` holds if there is one. Parameters change only once all
  // formulas have been evaluated.
  void assign(const Global& global, Bindings& state, const std::optional<Expression>& condition) {
    Bindings parameters;
    for (const Assignment& assignment : global.assignments) {
      const Definition& target = target_of(assignment, model);
      Translation value = translator.translate(assignment.formula, *global.statement, state);
      if (condition) {
        const Expression old =
            state.contains(target.key) ? state.at(target.key).expression : Expression{target.name};
        value = {term(target.name + "_reset", call_of("if", {*condition, value.expression, old}).text,
                      *global.statement)};
      }
      (target.made_variable ? parameters : state)[target.key] = std::move(value);
    }
    for (auto& [key, value] : parameters) state[key] = std::move(value);
  }

  // Whether the resets so far have thrown the state across this global's zero.
  Expression thrown_across(const Trigger& trigger, const Bindings& state) {
    const Global& global = *trigger.global;
    const Expression now =
        translator.translate(global.condition, *global.statement, state, Fixed::recomputed).expression;
    const bool up = global.sign > 0;
    if (trigger.flows) {
      const Expression before =
          infix(trigger.zero, up ? "<" : ">", {fmt::format("{}", up ? -margin : margin)});
      return infix(before, "&", infix(now, up ? ">=" : "<=", {"0"}));
    }
    const Expression crosses =
        infix(infix(trigger.zero, up ? "<=" : ">=", {"0"}), "&", infix(now, up ? ">=" : "<=", {"0"}));
    return infix(crosses, "&", infix(now, "!=", trigger.zero));
  }

  Event event_of(const Trigger& trigger, const Rounds& rounds) {
    const Statement& statement = *trigger.global->statement;
    Bindings state;
    assign(*trigger.global, state, std::nullopt);
    std::map<const Trigger*, Expression> has_fired;
    for (const auto& round : rounds) {
      std::vector<Expression> fires;
      for (const Trigger* next : round) {
        Expression across = thrown_across(*next, state);
        const auto earlier = has_fired.find(next);
        if (earlier != has_fired.end()) across = infix(across, "&", infix(earlier->second, "==", {"0"}));
        fires.push_back(term("fires", across.text, statement));
        has_fired[next] =
            earlier != has_fired.end() ? infix(earlier->second, "|", fires.back()) : fires.back();
      }
      for (std::size_t i = 0; i < round.size(); ++i) assign(*round[i]->global, state, fires[i]);
    }
    Event event{trigger.zero.text, trigger.global->sign > 0, {}, &statement};
    const auto add = [&](const std::string& key) {
      if (auto entry = state.extract(key))
        event.set.push_back({model.find(key)->name, entry.mapped().expression.text, &statement});
    };
    for (const Assignment& assignment : trigger.global->assignments) add(assignment.name);
    while (!state.empty()) add(std::string(state.begin()->first));
    return event;
  }

  Entries& terms_;
  std::vector<Trigger> triggers_;
};

}  // namespace

std::vector<Event> events_of(const Job& job, Entries& terms) { return EventWriter(job, terms).events(); }

}  // namespace dynscan::xpp
