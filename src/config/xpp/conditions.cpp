// Algebraic conditions, 0=f(x, u), which XPPAUT solves for the unknowns u by Newton's method at every
// evaluation. A config has no such solver. But conditions that are linear in u, such as those of a mass
// matrix, have a closed solution: Cramer's rule, which unlike elimination needs no choice of pivots.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "config/xpp/model.hpp"

namespace dynscan::xpp {
namespace {

using Kind = Definition::Kind;

// A determinant has up to 120 terms.
constexpr std::size_t most_unknowns = 5;
constexpr int deepest_formula = 1000;

// An absent formula is 0.
using Term = std::optional<Formula>;
// A coefficient for each unknown, and then the part that has none.
using Linear = std::vector<Term>;

Formula name_of(const std::string& key) { return {.kind = Formula::Kind::name, .word = key}; }

Formula operation(const std::string& word, std::vector<Formula> operands) {
  return {.kind = Formula::Kind::operation, .word = word, .operands = std::move(operands), .bracketed = true};
}

Term combined(const Term& left, const std::string& word, const Term& right) {
  if (word == "*" && left && left->word == "1") return right;
  if (word == "*" && right && right->word == "1") return left;
  if (left && right) return operation(word, {*left, *right});
  if (word == "*" || word == "/") return std::nullopt;
  if (!right) return left;
  return word == "-" ? operation("negate", {*right}) : right;
}

class Solver {
 public:
  explicit Solver(Model& model) : model_(model), size_(model.unknowns.size()) {}

  Obstacle solve() {
    const Statement* first = model_.conditions[0].statement;
    if (size_ > most_unknowns)
      return {fmt::format("more than {} algebraic conditions are not supported", most_unknowns), first};
    for (const Condition& condition : model_.conditions) {
      statement_ = condition.statement;
      const std::optional<Linear> row = linear(condition.formula, 0);
      if (!row) {
        return {
            fmt::format("algebraic conditions are supported only if they are linear in their unknowns ({}), "
                        "outside any function",
                        join(model_.unknowns)),
            statement_};
      }
      rows_.push_back(named(*row, fmt::format("condition{}", rows_.size() + 1)));
    }
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; i < size_; ++i) columns.push_back(i);
    const Term divisor = named(determinant(columns), "determinant");
    if (!divisor) return {"these algebraic conditions do not determine their unknowns", first};
    for (std::size_t i = 0; i < size_; ++i) {
      columns[i] = size_;
      const Term value = combined(std::nullopt, "-", combined(determinant(columns), "/", divisor));
      if (value) model_.find(model_.unknowns[i])->formula = *value;
      columns[i] = i;
    }
    return {};
  }

 private:
  // Gives a term a name, so that it is written only once.
  Term named(const Term& term, const std::string& name) {
    if (!term || term->operands.empty()) return term;
    return name_of(
        model_.add({.kind = Kind::fixed, .name = name, .formula = *term, .statement = statement_}));
  }

  Linear named(Linear row, const std::string& stem) {
    for (std::size_t i = 0; i <= size_; ++i)
      row[i] = named(row[i], stem + "_" + (i < size_ ? model_.unknowns[i] : "rest"));
    return row;
  }

  // Of these columns and as many of the last rows.
  Term determinant(const std::vector<std::size_t>& columns) const {
    const Linear& row = rows_[size_ - columns.size()];
    if (columns.size() == 1) return row[columns[0]];
    Term total;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      std::vector<std::size_t> others = columns;
      others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
      total = combined(total, i % 2 == 0 ? "+" : "-", combined(row[columns[i]], "*", determinant(others)));
    }
    return total;
  }

  bool has_unknown(const Linear& form) const {
    return std::any_of(form.begin(), form.end() - 1, [](const Term& term) { return term.has_value(); });
  }

  // Of a fixed quantity or of a function's body.
  std::optional<Linear> linear_definition(const std::string& key, int depth) {
    const Definition* definition = model_.find(key);
    if (definition == nullptr || (definition->kind != Kind::fixed && definition->kind != Kind::function))
      return Linear(size_ + 1);
    // The first entry stands while the formula is read, and so ends a cycle, which is refused later.
    if (!forms_.emplace(key, Linear(size_ + 1)).second) return forms_.at(key);
    // Copies, because naming a term moves the definitions.
    const Definition copy = *definition;
    const Names outer = std::exchange(arguments_, copy.arguments);
    std::optional<Linear> form = linear(copy.formula, depth + 1);
    arguments_ = outer;
    if (form && has_unknown(*form))
      form = copy.kind == Kind::fixed ? std::optional(named(*form, key)) : std::nullopt;
    return forms_[key] = form;
  }

  // Nothing if the formula is not linear in the unknowns.
  std::optional<Linear> linear(const Formula& formula, int depth) {
    if (depth > deepest_formula) statement_->fail("this condition is too deeply nested");
    Linear form(size_ + 1);
    const bool is_argument = formula.kind == Formula::Kind::name && index_of(arguments_, formula.word);
    if (const auto unknown = index_of(model_.unknowns, formula.word); unknown && !is_argument) {
      form[*unknown] = Formula{.word = "1", .number = 1};
      return form;
    }
    if (!is_argument) {
      auto inner = linear_definition(formula.word, depth);
      if (!inner || has_unknown(*inner)) return inner;
    }
    std::vector<Linear> parts;
    for (const Formula& operand : formula.operands) {
      auto part = linear(operand, depth + 1);
      if (!part) return std::nullopt;
      parts.push_back(std::move(*part));
    }
    if (std::none_of(parts.begin(), parts.end(), [&](const Linear& part) { return has_unknown(part); })) {
      form[size_] = formula;
      return form;
    }
    const std::string& word = formula.word;
    for (std::size_t i = 0; i <= size_; ++i) {
      if (formula.kind != Formula::Kind::operation) return std::nullopt;
      if (word == "negate") {
        form[i] = combined(std::nullopt, "-", parts[0][i]);
      } else if (word == "+" || word == "-") {
        form[i] = combined(parts[0][i], word, parts[1][i]);
      } else if ((word == "*" || word == "/") && !has_unknown(parts[1])) {
        form[i] = combined(parts[0][i], word, parts[1][size_]);
      } else if (word == "*" && !has_unknown(parts[0])) {
        form[i] = combined(parts[0][size_], word, parts[1][i]);
      } else {
        return std::nullopt;
      }
    }
    return form;
  }

  Model& model_;
  std::size_t size_;
  const Statement* statement_ = nullptr;
  std::vector<Linear> rows_;
  std::map<std::string, std::optional<Linear>> forms_;  // of definitions, by key
  Names arguments_;                                     // of the function in hand
};

}  // namespace

void solve_conditions(Model& model) {
  if (model.conditions.empty() && model.unknowns.empty()) return;
  if (model.conditions.size() != model.unknowns.size()) {
    (model.conditions.empty() ? model.find(model.unknowns[0])->statement : model.conditions[0].statement)
        ->fail(fmt::format(
            "algebraic conditions (0=...) and their unknowns (solv) must be as many; there are {} "
            "and {}",
            model.conditions.size(), model.unknowns.size()));
  }
  const Obstacle obstacle = Solver(model).solve();
  for (const std::string& key : model.unknowns) model.find(key)->obstacle = obstacle;
}

}  // namespace dynscan::xpp
