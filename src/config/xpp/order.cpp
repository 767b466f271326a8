// XPPAUT evaluates the fixed quantities from the top down, before the equations. One that is used above its
// definition therefore has its value from the evaluation before, and 0 at first.
//
// In an ODE the evaluation before is at most a step away, so this is an error of the integration that
// vanishes with the step. The config takes the present value, which is that limit.
//
// In a map it is a whole step, and so part of the model. But if the model has an aux quantity, XPPAUT
// evaluates the fixed quantities once more for each row of output, at the state from which the next step
// starts. With a row at every step, a single look ahead then finds the present value after all.
#include <fmt/core.h>

#include <algorithm>

#include "config/xpp/needs.hpp"

namespace dynscan::xpp {
namespace {

using Kind = Definition::Kind;

bool has_aux(const Model& model) {
  return std::any_of(model.definitions.begin(), model.definitions.end(),
                     [](const Definition& each) { return each.kind == Kind::aux; });
}

// The fixed quantities that this one uses before XPPAUT has evaluated them.
std::vector<const Definition*> used_early(const Definition& user, Translator& translator) {
  std::vector<const Definition*> early;
  if (user.kind != Kind::fixed || user.added) return early;
  for (const Definition* used : translator.closure(translator.of(user).uses, *user.statement).definitions) {
    if (used->kind == Kind::fixed && !used->added && used >= &user) early.push_back(used);
  }
  return early;
}

Uses all_uses(const Definition& definition, Translator& translator) {
  return translator.closure({{&definition}}, *definition.statement, Fixed::recomputed);
}

bool varies(const Uses& uses, const Translator& translator) {
  return uses.time || uses.random ||
         std::any_of(uses.definitions.begin(), uses.definitions.end(), [&](const Definition* used) {
           return used->is_state() || (used->kind == Kind::fixed && translator.of(*used).uses.random);
         });
}

}  // namespace

void remember_earlier_values(Model& model, Translator& translator, Report& report) {
  if (has_aux(model)) return;
  std::vector<std::pair<std::string, std::string>> early_uses;  // the keys of the user and of the used
  for (const Definition* user : needed_by_orbit(model, translator, report)) {
    for (const Definition* used : used_early(*user, translator))
      early_uses.emplace_back(user->key, used->key);
  }
  std::map<std::string, std::string> keepers;
  for (const auto& [user, used] : early_uses) {
    const std::string name = model.find(used)->name;
    if (!keepers.contains(used)) {
      keepers[used] = model.add({.name = name + "_before",
                                 .formula = {.kind = Formula::Kind::name, .word = used},
                                 .statement = model.find(used)->statement});
    }
    model.find(user)->remembered[used] = keepers[used];
    report.warn(
        *model.find(user)->statement,
        fmt::format("{} is not yet evaluated here, so XPPAUT takes it from the step before; the variable {} "
                    "keeps that value",
                    name, model.find(keepers[used])->name));
  }
}

void check_order(const Model& model, const Options& options, const DefinitionSet& needed,
                 const DefinitionSet& left_out, Translator& translator, Report& report) {
  Uses recorded;
  for (const Definition& definition : model.definitions) {
    if (definition.kind != Kind::aux || left_out.contains(&definition)) continue;
    const DefinitionSet& used = translator.of(definition).uses.definitions;
    recorded.definitions.insert(used.begin(), used.end());
  }
  if (!recorded.definitions.empty())
    recorded = translator.closure(recorded, *model.definitions[0].statement, Fixed::recomputed);

  for (const Definition& user : model.definitions) {
    const bool steers = needed.contains(&user);
    // In an ODE, only what the orbit needs can add up to more than one step's change.
    if (!steers && !(options.discrete() && recorded.definitions.contains(&user))) continue;
    for (const Definition* used : used_early(user, translator)) {
      const Uses uses = all_uses(*used, translator);
      if (!varies(uses, translator)) continue;
      const std::string early =
          fmt::format("this uses a quantity that line {} defines later", used->statement->line);
      if (!options.discrete()) {
        report.warn_of_line(*user.statement,
                            early +
                                ". XPPAUT takes its value from the evaluation before, an error that shrinks "
                                "with the step; dynscan takes the present one");
        continue;
      }
      const bool lags_twice =
          std::any_of(uses.definitions.begin(), uses.definitions.end(),
                      [&](const Definition* each) { return !used_early(*each, translator).empty(); });
      if (steers && (lags_twice || options.number("nout", 1) != 1)) {
        report.refuse(*user.statement, early +
                                           ", so XPPAUT's orbit depends on when it writes output; move that "
                                           "line up, or remove the aux quantities");
      } else if (recorded.definitions.contains(&user)) {
        report.warn_of_line(*user.statement, early +
                                                 ". XPPAUT's aux quantities show its value from the step "
                                                 "before; dynscan records the present one");
      }
    }
  }
}

}  // namespace dynscan::xpp
