#include "config/xpp/convert.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "config/xpp/draft.hpp"

namespace dynscan::xpp {
namespace {

using Kind = Definition::Kind;

// A config's events can only set variables, and its parameters cannot depend on initial values.
void mark_parameters_that_change(Model& model, Report& report) {
  const auto is_no_parameter = [&](const std::string& word) {
    const Definition* named = model.find(word);
    return named != nullptr && (named->is_state() || named->kind == Kind::fixed);
  };
  for (const Global& global : model.globals) {
    for (const Assignment& assignment : global.assignments) {
      Definition* target = model.find(assignment.name);
      if (target == nullptr || target->kind != Kind::parameter) continue;
      target->set_at_start = target->set_at_start || global.sign == 0;
      if (global.sign == 0 && !names_any(assignment.formula, is_no_parameter)) continue;
      target->made_variable = true;
      report.warn(*target->statement, "a global sets " + target->name + ", so it becomes a variable");
    }
  }
  const auto is_variable = [&](const std::string& word) {
    return word == "t" || (model.find(word) != nullptr && model.find(word)->kind == Kind::variable);
  };
  for (Definition& definition : model.definitions) {
    if (definition.kind != Kind::derived || !names_any(definition.formula, is_variable)) continue;
    definition.made_variable = true;
    report.warn(*definition.statement,
                definition.name + " is computed once, from the initial values, so it becomes a variable");
  }
}

std::string file_name(const std::string& path) { return std::filesystem::path(path).filename().string(); }

const Statement& first_equation_of(const Model& model, const std::string& file) {
  for (const Definition& definition : model.definitions) {
    if (definition.kind == Kind::variable) return *definition.statement;
  }
  // A Markov variable makes a model for XPPAUT.
  for (const Definition& definition : model.definitions) {
    if (definition.obstacle) definition.obstacle.statement->fail(definition.obstacle.reason);
  }
  throw InputError(file + " has no equation, such as x'=-x; is it an XPPAUT model?");
}

// In a config, a map's t counts from 0.
Expression time_of(const Options& options) {
  const double start = options.number("t0", 0);
  if (!options.discrete() || start == 0) return {"t"};
  return {fmt::format("t {} {}", start < 0 ? '-' : '+', std::abs(start)), Expression::Level::sum};
}

}  // namespace

Conversion convert(const std::shared_ptr<const Source>& source) {
  Report report;
  Statements lines = read_lines(source, report);
  rewrite_old_style(lines, report);
  const Statements statements = expand_arrays(lines, report);
  Model model = read_model(statements, report);
  const Statement& first_equation = first_equation_of(model, source->name);
  read_tables(model, Path(source->name).parent_path(), report);
  solve_conditions(model);
  mark_parameters_that_change(model, report);
  const std::string extension = std::filesystem::path(source->name).extension().string();
  model.has_difference_equation = model.has_difference_equation || extension == ".dis" || extension == ".dif";
  const Options options(model, report);
  model.keeps_past = options.number("delay", 0) > 0;
  mark_zero_divisors(model, options.number("t0", 0), report);
  if (options.discrete()) {
    Translator first_reading(model, time_of(options), report);
    remember_earlier_values(model, first_reading, report);
  }
  Translator translator(model, time_of(options), report);
  const DefinitionSet needed = needed_by_orbit(model, translator, report);
  const DefinitionSet left_out = leave_out_obstacles(model, options, needed, translator, report);
  report.throw_errors();
  check_order(model, options, needed, left_out, translator, report);

  Draft draft;
  draft.add_comments(0, statements.front());
  const Job job{model, options, translator, left_out, report, draft};
  write_system(job);
  report.throw_errors();
  write_run(job);
  for (const Statement& statement : statements) draft.add_comments(0, statement);
  draft.add(0, "");
  draft.add_comment(0, "Converted from " + file_name(source->name));
  Names warnings;
  for (const auto& [file, line, message] : report.warnings()) {
    warnings.push_back(fmt::format("{}:{}: {}", file, line, message));
    draft.add_comment(
        0, fmt::format("Line {}{}: {}", line, file == source->name ? "" : " of " + file_name(file), message));
  }
  draft.check(first_equation);
  return {draft.text(), warnings};
}

}  // namespace dynscan::xpp
