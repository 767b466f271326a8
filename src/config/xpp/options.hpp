// A model's @ options.
#pragma once

#include "config/xpp/model.hpp"

namespace dynscan::xpp {

class Options {
 public:
  // Warns of those that have no counterpart.
  Options(const Model& model, Report& report);

  // By the name that XPPAUT matches, such as "meth" for method. The last one given counts.
  const Option* find(const std::string& name) const;
  double number(const std::string& name, double otherwise) const;
  // Its value's first letter in lower case, which is all that XPPAUT reads of a choice.
  char letter(const std::string& name, char otherwise) const;
  // Where it is given; null if it is not.
  const Statement* statement(const std::string& name) const;

  bool discrete() const { return model_.has_difference_equation || letter("meth", 'r') == 'd'; }
  // The variables that fold names.
  const std::vector<const Option*>& folds() const { return folds_; }

 private:
  const Model& model_;
  std::map<std::string, const Option*> given_;
  std::map<std::string, double> numbers_;
  std::vector<const Option*> folds_;
};

}  // namespace dynscan::xpp
