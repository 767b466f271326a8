#include "config/xpp/needs.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace dynscan::xpp {
namespace {

using Kind = Definition::Kind;

constexpr std::size_t most_names_listed = 8;

// Finds definitions that use themselves, by a depth-first search that keeps its own stack.
void find_cycles(const Model& model, const Translator& translator,
                 std::map<const Definition*, Obstacle>& obstacles) {
  std::map<const Definition*, bool> on_path;  // of all that have been reached
  std::vector<std::pair<const Definition*, DefinitionSet::const_iterator>> path;
  const auto enter = [&](const Definition* definition) {
    if (definition->is_state()) return;
    const auto [entry, is_new] = on_path.emplace(definition, true);
    if (is_new) {
      path.emplace_back(definition, translator.of(*definition).uses.definitions.begin());
    } else if (entry->second) {
      const char* why = definition->kind == Kind::function
                            ? "a config's functions cannot be recursive"
                            : "XPPAUT gives it the value from whichever evaluation came before";
      obstacles.emplace(definition,
                        Obstacle{fmt::format("cyclic definition: {} uses itself; {}", definition->name, why),
                                 definition->statement});
    }
  };
  for (const Definition& root : model.definitions) {
    for (enter(&root); !path.empty();) {
      auto& [definition, next] = path.back();
      if (next != translator.of(*definition).uses.definitions.end()) {
        enter(*next++);
      } else {
        on_path[definition] = false;
        path.pop_back();
      }
    }
  }
}

bool shows_noise(const Definition& definition, Translator& translator) {
  if (definition.kind != Kind::aux) return definition.kind == Kind::noise;
  const DefinitionSet used =
      translator.closure(translator.of(definition).uses, *definition.statement, Fixed::recomputed)
          .definitions;
  return std::any_of(used.begin(), used.end(),
                     [](const Definition* each) { return each->kind == Kind::noise; });
}

// One warning for each line and cause.
void name_in_warnings(const std::map<const Definition*, std::string>& causes, Report& report) {
  std::map<std::tuple<const Source*, std::size_t, std::string>, std::vector<const Definition*>> groups;
  for (const auto& [definition, cause] : causes) {
    const Statement& statement = *definition->statement;
    groups[{statement.where.source.get(), statement.line, cause}].push_back(definition);
  }
  for (const auto& [key, group] : groups) {
    Names names;
    for (const Definition* definition : group) names.push_back(definition->name);
    if (names.size() > most_names_listed) names = {names.front() + " to " + names.back()};
    report.warn_of_line(*group[0]->statement,
                        fmt::format("{} {} left out, which does not change the orbit: {}", join(names),
                                    group.size() > 1 ? "are" : "is", std::get<2>(key)));
  }
}

}  // namespace

DefinitionSet needed_by_orbit(const Model& model, Translator& translator, Report& report) {
  std::vector<const Definition*> waiting;
  const auto need = [&](const Formula& formula, const Statement& statement) {
    report.attempt(statement, [&] {
      const Uses uses = translator.translate(formula, statement).uses;
      if (uses.obstacle) statement.fail(uses.obstacle.reason);
      waiting.insert(waiting.end(), uses.definitions.begin(), uses.definitions.end());
    });
  };
  for (const Definition& definition : model.definitions) {
    if (definition.is_state()) waiting.push_back(&definition);
  }
  for (const auto* values : {&model.initial_values, &model.array_values}) {
    for (const auto& entry : *values) need(entry.second.formula, *entry.second.statement);
  }
  for (const Global& global : model.globals) {
    need(global.condition, *global.statement);
    for (const Assignment& assignment : global.assignments) need(assignment.formula, *global.statement);
  }
  DefinitionSet needed;
  while (!waiting.empty()) {
    const Definition* next = waiting.back();
    waiting.pop_back();
    const DefinitionSet& used = translator.of(*next).uses.definitions;
    if (needed.insert(next).second) waiting.insert(waiting.end(), used.begin(), used.end());
  }
  return needed;
}

DefinitionSet leave_out_obstacles(const Model& model, const Options& options, const DefinitionSet& needed,
                                  Translator& translator, Report& report) {
  std::map<const Definition*, Obstacle> obstacles;
  std::map<const Definition*, std::vector<const Definition*>> users;
  for (const Definition& definition : model.definitions) {
    const Uses& uses = translator.of(definition).uses;
    for (const Definition* used : uses.definitions) users[used].push_back(&definition);
    // Where the orbit needs a random value, the config's own check tells whether it may have one.
    const bool follows_orbit = definition.kind == Kind::fixed || definition.kind == Kind::aux;
    if (uses.obstacle) {
      obstacles[&definition] = uses.obstacle;
    } else if (follows_orbit && !options.discrete() && !needed.contains(&definition) &&
               translator.closure(uses, *definition.statement).random) {
      obstacles[&definition] = {"an ODE can have random values only at its start", definition.statement};
    } else if (!options.discrete() && !needed.contains(&definition) && shows_noise(definition, translator)) {
      obstacles[&definition] = {"white noise has no value outside the equations", definition.statement};
    }
  }
  find_cycles(model, translator, obstacles);

  std::map<const Definition*, std::string> causes;
  std::vector<std::pair<const Definition*, const Definition*>> waiting;  // each with the obstacle's owner
  for (const auto& [definition, obstacle] : obstacles) {
    if (needed.contains(definition)) {
      report.refuse(*obstacle.statement, obstacle.reason);
    } else {
      causes[definition] = obstacle.reason;
      waiting.emplace_back(definition, definition);
    }
  }
  DefinitionSet left_out;
  while (!waiting.empty()) {
    const auto [next, owner] = waiting.back();
    waiting.pop_back();
    left_out.insert(next);
    for (const Definition* user : users[next]) {
      if (causes.emplace(user, fmt::format("what line {} defines is missing", owner->statement->line)).second)
        waiting.emplace_back(user, owner);
    }
  }
  name_in_warnings(causes, report);
  return left_out;
}

}  // namespace dynscan::xpp
