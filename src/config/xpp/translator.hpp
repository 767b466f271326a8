// XPPAUT's formulas as a config's expressions, with the same operations in the same order.
#pragma once

#include "config/xpp/expression.hpp"
#include "config/xpp/model.hpp"

namespace dynscan::xpp {

// What a formula names directly.
struct Uses {
  std::set<const Definition*> definitions;
  std::set<const Definition*> delayed;  // variables
  bool time = false;
  bool random = false;
  Obstacle obstacle;  // the first function in it that a config lacks
};

struct Translation {
  Expression expression;
  Uses uses;
};

// What names stand for in place of their definitions, by key.
using Bindings = std::map<std::string, Translation>;

// What becomes of the fixed quantities that depend on a bound name.
enum class Fixed { kept, recomputed };

class Translator {
 public:
  // Translates all definitions, and throws their errors. `time` is what t stands for.
  Translator(const Model& model, Expression time, Report& report);

  // Functions and derived parameters that read a bound name are written out, so that they see its value.
  Translation translate(const Formula& formula, const Statement& statement, const Bindings& bindings = {},
                        Fixed fixed = Fixed::kept);
  // Adds what the functions, derived parameters and recomputed fixed quantities among `uses` use in turn.
  Uses closure(Uses uses, const Statement& statement, Fixed fixed = Fixed::kept);

  // Of a parameter that is a simple constant.
  std::optional<double> value(const Definition* definition) const;
  const Translation& of(const Definition& definition) const { return defined_.at(&definition); }
  // How its name, with a function's arguments, is written in a config.
  std::string head_of(const Definition& definition) const;
  // Heads and bodies of the functions that stand in for XPPAUT's own.
  const std::map<std::string, std::string>& helpers() const { return helpers_; }

 private:
  Translation translated(const Formula& formula, const Statement& statement, const Bindings& bindings,
                         Fixed fixed, Bindings arguments);
  Bindings arguments_of(const Definition& function, const std::vector<Translation>& values) const;
  void define(const Definition& definition, const Bindings& bindings);
  bool must_write_out(const Definition& definition);
  Expression written_out(const Definition& definition, const std::vector<Translation>& values);
  Expression expression(const Formula& formula);
  Expression name(const std::string& word);
  Expression operation(const Formula& formula);
  Expression call(const Formula& formula);
  Expression delay(const Formula& formula);
  Expression sum(const Formula& formula);
  Expression shift(const Formula& formula);
  std::optional<double> constant(const Formula& formula, Names& parameters);
  // Nothing, and an obstacle, unless it is a constant.
  std::optional<long> whole_number(const Formula& formula, const std::string& what);
  std::string argument_name(const std::string& lower_name) const;
  void spend(std::size_t work);

  const Model& model_;
  Expression time_;
  Report& report_;
  std::map<const Definition*, Translation> defined_;
  std::map<const Definition*, double> values_;  // of the parameters that are simple constants
  // The two orders in which shift() counts.
  std::vector<const Definition*> states_, parameters_;
  std::map<std::string, std::string> helpers_;
  std::size_t work_ = 0;

  // Of the formula in hand.
  const Statement* statement_ = nullptr;
  const Bindings* bindings_ = nullptr;
  Bindings arguments_;  // of the function whose body this is
  Fixed fixed_ = Fixed::kept;
  int depth_ = 0;
  Uses uses_;
  std::optional<long> sum_index_;
};

}  // namespace dynscan::xpp
