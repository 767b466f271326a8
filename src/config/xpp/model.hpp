// What a model's statements declare. It refers to those statements.
#pragma once

#include <map>

#include "base/files.hpp"
#include "config/xpp/formula.hpp"

namespace dynscan::xpp {

// Something that a config cannot state. It stops the conversion only if the orbit depends on it.
struct Obstacle {
  std::string reason;  // empty if there is none
  const Statement* statement = nullptr;

  explicit operator bool() const { return !reason.empty(); }
};

struct Definition {
  // `unsupported` is a name that has only an obstacle, such as a Markov variable.
  enum class Kind { variable, parameter, derived, fixed, function, aux, noise, table, unsupported };

  Kind kind = Kind::variable;
  std::string name;  // spelt as where it is declared, unless a config cannot have that name
  Names arguments;
  Formula formula;
  const Statement* statement = nullptr;
  std::string key;  // its name in the model, in lower case
  Obstacle obstacle;
  bool made_variable = false;  // a parameter that has to become a variable
  bool set_at_start = false;   // by a global with sign 0
  // Made by the converter. It has no place in XPPAUT's order of evaluation, and shift() does not count it.
  bool added = false;
  // In a map: the keys of the fixed quantities that it reads from the step before, each with that of the
  // variable which keeps the value.
  std::map<std::string, std::string> remembered;
  // Of a table: what follows its name, and then the rows that this gives.
  std::string source;
  std::vector<std::pair<double, double>> rows;

  bool is_state() const { return kind == Kind::variable || made_variable; }
};

struct Assignment {
  std::string name;  // in lower case
  Formula formula;
  const Statement* statement = nullptr;
};

struct Global {
  int sign = 0;
  Formula condition;
  std::vector<Assignment> assignments;
  const Statement* statement = nullptr;
};

struct Option {
  std::string name;  // in lower case
  std::string value;
  const Statement* statement = nullptr;
};

// 0=formula
struct Condition {
  Formula formula;
  const Statement* statement = nullptr;
};

struct Model {
  std::vector<Definition> definitions;
  // By key. Formulas cannot use aux quantities, so they are not here.
  std::map<std::string, std::size_t> indices;
  // Those of the form x[1..3](0)=... are apart, because XPPAUT applies them after all others.
  std::map<std::string, Assignment> initial_values, array_values;
  // Only the form x(0)=... also gives a variable its values before the start.
  std::map<std::string, Assignment> histories;
  std::vector<Global> globals;
  std::vector<Option> options;
  std::vector<Condition> conditions;
  Names unknowns;  // the keys of what the conditions determine
  bool has_difference_equation = false;
  bool keeps_past = false;  // it has the option delay

  const Definition* find(const std::string& key) const;
  Definition* find(const std::string& key);
  // `wanted`, with as many underscores after it as make it no other name of the model.
  std::string free_name(std::string wanted) const;
  // Adds a definition of the converter's own, under a free name, and returns its key.
  std::string add(Definition definition);
};

// What a global's assignment sets, which must be a variable or a parameter.
const Definition& target_of(const Assignment& assignment, const Model& model);

Model read_model(const Statements& statements, Report& report);
// Makes each table a function or gives it its rows, or else an obstacle. Files are sought in `folder`.
void read_tables(Model& model, const Path& folder, Report& report);
// Turns the unknowns of algebraic conditions into fixed quantities, or else gives them an obstacle.
void solve_conditions(Model& model);
// Marks the divisions whose divisor is 0 in the initial state.
void mark_zero_divisors(Model& model, double start_time, Report& report);
// What XPPAUT divides by in place of 0.
constexpr double least_divisor = 2.23e-15;

}  // namespace dynscan::xpp
