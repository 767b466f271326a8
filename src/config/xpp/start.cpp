// XPPAUT sets up an orbit in three rounds: the plain initial values, then those of arrays, which all see the
// plain ones, and then the globals with sign 0.
#include <fmt/core.h>

#include <algorithm>

#include "config/xpp/draft.hpp"

namespace dynscan::xpp {
namespace {

using Kind = Definition::Kind;

class Starter : Job {
 public:
  explicit Starter(const Job& job) : Job(job), t0_(options.number("t0", 0)) {}

  std::map<const Definition*, Entry> values() {
    const std::vector<const Global*> globals = firings();
    for (const auto& entry : model.array_values) ++remaining_[entry.first];
    for (const Global* global : globals) {
      for (const Assignment& assignment : global->assignments) ++remaining_[assignment.name];
    }
    report.throw_errors();
    seen_["t"] = {{fmt::format("{}", t0_), t0_ < 0 ? Expression::Level::sign : Expression::Level::atom}};
    set_plain_values();
    for (const auto& entry : model.array_values) set_variable(entry.second);
    publish();
    for (const Global* global : globals) report.attempt(*global->statement, [&] { fire(*global); });
    return std::move(entries_);
  }

 private:
  // XPPAUT tests a global with sign 0 for equality, at the start and at the end of each step. At the start it
  // has not yet evaluated the fixed quantities, which are 0.
  bool fires_at_start(const Global& global) {
    bool changes = false;
    const auto value = value_of(global.condition, [&](const std::string& word) -> std::optional<double> {
      const Definition* named = model.find(word);
      if (word != "t" && (named == nullptr || (named->kind != Kind::variable && named->kind != Kind::fixed)))
        return translator.value(named);
      changes = true;
      if (word == "t") return t0_;
      const auto& given = model.array_values.contains(word) ? model.array_values : model.initial_values;
      if (!given.contains(word)) return 0;
      return value_of(given.at(word).formula,
                      [&](const std::string& key) { return translator.value(model.find(key)); });
    });
    return changes && value == 0.0;
  }

  // XPPAUT tests its globals twice before the first step. That shows only if one reads a value and then sets
  // it.
  std::vector<const Global*> firings() {
    std::vector<const Global*> first, second;
    DefinitionSet read, set;
    bool repeat_matters = false;
    for (const Global& global : model.globals) {
      const Statement& statement = *global.statement;
      if (global.sign != 0) continue;
      report.attempt(statement, [&] {
        if (!fires_at_start(global)) {
          statement.fail(
              "a global with sign 0 is supported only if its condition is 0 at the start, as in global 0 t; "
              "later "
              "it depends on where XPPAUT's steps land. For crossings both ways write two, with the signs 1 "
              "and -1");
        }
        const DefinitionSet tested = translator.translate(global.condition, statement).uses.definitions;
        if (!tested.empty())
          report.warn(statement, "this global acts at the start, as in XPPAUT, and only there");
        first.push_back(&global);
        if (std::none_of(tested.begin(), tested.end(),
                         [](const Definition* each) { return each->is_state(); }))
          second.push_back(&global);
        for (const Assignment& assignment : global.assignments) {
          const Uses uses = translator.translate(assignment.formula, statement).uses;
          for (const Definition* used : translator.closure(uses, statement).definitions) {
            if (!set.contains(used) || used->kind != Kind::variable) read.insert(used);
          }
          const Definition* target = model.find(assignment.name);
          set.insert(target);
          repeat_matters = repeat_matters || read.contains(target);
        }
      });
    }
    if (!repeat_matters) return first;
    for (const Global* global : second) {
      report.warn(*global->statement, "this global acts twice at the start, as in XPPAUT");
      first.push_back(global);
    }
    return first;
  }

  void set_plain_values() {
    std::vector<const Definition*> starting;
    for (const Definition& definition : model.definitions) {
      if (!definition.is_state() && !definition.set_at_start) continue;
      starting.push_back(&definition);
      seen_[definition.key] = {{definition.name}};
    }
    for (const Definition* definition : starting) {
      if (definition->kind == Kind::variable) {
        unpublished_[definition] = {{"0"}};
      } else {
        report.attempt(*definition->statement,
                       [&] { set(*definition, definition->formula, *definition->statement); });
      }
    }
    for (const auto& entry : model.initial_values) {
      ++remaining_[entry.first];
      set_variable(entry.second);
    }
    publish();
  }

  void set(const Definition& target, const Formula& formula, const Statement& statement) {
    const Uses named = translator.closure(translator.translate(formula, statement).uses, statement);
    for (const Definition* used : named.definitions) {
      if (used->kind != Kind::fixed) continue;
      report.warn(statement,
                  used->name + " has its value at the start, although XPPAUT may still hold 0 for it");
    }
    Translation value = translator.translate(formula, statement, seen_, Fixed::recomputed);
    value.uses = translator.closure(value.uses, statement);
    entries_[&target] = {target.name, value.expression.text, &statement};
    unpublished_[&target] = std::move(value);
  }

  void set_variable(const Assignment& assignment) {
    report.attempt(*assignment.statement, [&] {
      const Definition* target = model.find(assignment.name);
      if (left_out.contains(target)) return;
      if (target == nullptr || target->kind != Kind::variable)
        assignment.statement->fail(
            fmt::format("'{}' is not a variable; it has no equation", assignment.name));
      --remaining_[assignment.name];
      set(*target, assignment.formula, *assignment.statement);
    });
  }

  // Lets later formulas see the values that have been set. A final value goes by its name, so that they
  // follow it when it is scanned or random.
  void publish(bool parameters_too = true) {
    std::erase_if(unpublished_, [&](const auto& entry) {
      const Definition& target = *entry.first;
      if (!parameters_too && target.kind != Kind::variable) return false;
      seen_[target.key] = remaining_[target.key] == 0 ? Translation{{target.name}} : entry.second;
      return true;
    });
  }

  void fire(const Global& global) {
    for (const Assignment& assignment : global.assignments) {
      const Definition& target = target_of(assignment, model);
      --remaining_[assignment.name];
      set(target, assignment.formula, *global.statement);
      publish(false);
    }
    publish();
  }

  double t0_;
  std::map<std::string, int> remaining_;  // by key: how often it will still be set
  Bindings seen_;
  std::map<const Definition*, Translation> unpublished_;
  std::map<const Definition*, Entry> entries_;
};

}  // namespace

std::map<const Definition*, Entry> start_values(const Job& job) { return Starter(job).values(); }

}  // namespace dynscan::xpp
