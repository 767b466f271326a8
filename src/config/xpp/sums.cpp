// The translator's sum() and shift(). A config has no indices, so both are written out.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "config/xpp/translator.hpp"

namespace dynscan::xpp {

using Kind = Definition::Kind;

constexpr long most_terms = 1000;

// Lists the parameters on whose present values the result rests.
std::optional<double> Translator::constant(const Formula& formula, Names& parameters) {
  return value_of(formula, [&](const std::string& word) -> std::optional<double> {
    spend(1);
    if (word == "i'") return sum_index_;
    const auto found = values_.find(model_.find(word));
    if (arguments_.contains(word) || bindings_->contains(word) || found == values_.end()) return std::nullopt;
    parameters.push_back(found->first->name);
    return found->second;
  });
}

std::optional<long> Translator::whole_number(const Formula& formula, const std::string& what) {
  Names parameters;
  const auto value = constant(formula, parameters);
  if (!value || std::abs(*value) > 1e9) {
    // An unsupported name in it is an obstacle of its own, and the true one.
    expression(formula);
    const bool has_obstacle = names_any(formula, [&](const std::string& word) {
      return model_.find(word) != nullptr && model_.find(word)->kind == Kind::unsupported;
    });
    if (!has_obstacle && !uses_.obstacle) {
      uses_.obstacle = {
          what + " must be a constant here, made of numbers, parameters, built-in functions and i'",
          statement_};
    }
    return std::nullopt;
  }
  for (const std::string& parameter : parameters) {
    report_.warn(*statement_,
                 fmt::format("{} is written out for the present value of {}, and will not follow it", what,
                             parameter));
  }
  return static_cast<long>(*value);
}

Expression Translator::sum(const Formula& formula) {
  if (sum_index_) statement_->fail("sums cannot be nested, as they share the index i'");
  const auto first = whole_number(formula.operands[0], "the start of a sum");
  const auto last = whole_number(formula.operands[1], "the end of a sum");
  if (!first || !last) return {"0"};
  if (*last - *first >= most_terms)
    statement_->fail(fmt::format("a sum may have {} terms", grouped(most_terms)));
  Expression total{"0"};
  for (long i = *first; i <= *last; ++i) {
    sum_index_ = i;
    Expression term = expression(formula.operands[2]);
    total = i == *first ? std::move(term) : infix(std::move(total), "+", std::move(term));
  }
  sum_index_.reset();
  return total;
}

Expression Translator::shift(const Formula& formula) {
  const Formula& base = formula.operands[0];
  const Definition* from = base.kind == Formula::Kind::name ? model_.find(base.word) : nullptr;
  if (from == nullptr || from->kind == Kind::function)
    statement_->fail("shift must start from a variable or a parameter");
  if (from->kind == Kind::unsupported) return name(from->key);
  if (from->added) statement_->fail("shift cannot start from an unknown of an algebraic condition");
  const auto& row = from->kind == Kind::variable || from->kind == Kind::fixed ? states_ : parameters_;
  const long at = std::find(row.begin(), row.end(), from) - row.begin();
  spend(static_cast<std::size_t>(at) / 256);
  const auto distance = whole_number(formula.operands[1], "the distance of a shift");
  if (!distance) return {"0"};
  const long to = at + *distance;
  if (to < 0 || to >= std::ssize(row))
    statement_->fail(fmt::format("shift({}, {}) reaches past the model's names", base.word, to - at));
  const std::string& word = row[to]->key;
  if (arguments_.contains(word))
    statement_->fail(fmt::format("shift reaches {}, which an argument hides; rename the argument", word));
  return name(word);
}

}  // namespace dynscan::xpp
