// XPPAUT divides by a tiny number in place of 0, so that 0/0 is 0. Models rely on that unawares: variables
// start at 0 unless told otherwise, and a share such as x/(x+y) would end a config's orbit at once. Guarding
// every division would clutter the config, so this evaluates the model at its start to find those that need
// it.
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "config/xpp/model.hpp"

namespace dynscan::xpp {
namespace {

using Kind = Definition::Kind;

// The value of what is random, cyclic, too costly or wrong. The translator reports the errors.
constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
constexpr int deepest = 1500;
constexpr std::size_t most_work = 4'000'000;

struct Value {
  double number = unknown;
  // It rests on exp(0), sin(0), ln(1) or the like. A 0/0 of such values is a removable singularity, as in
  // x/(1-exp(-x)). That stays as it is written, so that dynscan can take its limit.
  bool expandable = false;
};

class Evaluator {
 public:
  Evaluator(Model& model, double time, Report& report) : model_(model), time_(time), report_(report) {}

  Value of(Definition& definition) {
    if (!values_.emplace(&definition, Value{}).second) return values_.at(&definition);
    auto& starts = model_.array_values.contains(definition.key) ? model_.array_values : model_.initial_values;
    if (definition.kind != Kind::variable) return values_[&definition] = body_of(definition, {});
    const auto start = starts.find(definition.key);
    return values_[&definition] =
               start == starts.end() ? Value{0} : within(start->second.formula, *start->second.statement, {});
  }

  Value body_of(Definition& definition, const std::vector<Value>& operands) {
    if (definition.obstacle || operands.size() != definition.arguments.size()) return {};
    std::map<std::string, Value> arguments;
    for (std::size_t i = 0; i < operands.size(); ++i) arguments[definition.arguments[i]] = operands[i];
    return within(definition.formula, *definition.statement, std::move(arguments));
  }

 private:
  Value within(Formula& formula, const Statement& statement, std::map<std::string, Value> arguments) {
    const Statement* outer = std::exchange(statement_, &statement);
    arguments_.swap(arguments);
    const Value result = evaluate(formula);
    arguments_.swap(arguments);
    statement_ = outer;
    return result;
  }

  Value evaluate(Formula& formula) {
    if (formula.kind == Formula::Kind::number) return {formula.number};
    if (depth_ == deepest || ++work_ > most_work) return {};
    ++depth_;
    const Value result = formula.kind == Formula::Kind::name ? name(formula.word) : apply(formula);
    --depth_;
    return result;
  }

  Value name(const std::string& word) {
    if (arguments_.contains(word)) return arguments_.at(word);
    if (word == "t" || word == "pi") return {word == "t" ? time_ : std::numbers::pi};
    Definition* definition = model_.find(word);
    return definition != nullptr ? of(*definition) : Value{};
  }

  Value apply(Formula& formula) {
    const std::string& word = formula.word;
    if (word == "if" && formula.operands.size() == 3) {
      const double condition = evaluate(formula.operands[0]).number;
      return std::isnan(condition) ? Value{} : evaluate(formula.operands[condition != 0 ? 1 : 2]);
    }
    std::vector<Value> values;
    std::vector<double> numbers;
    bool expandable = false;
    bool known = true;
    for (Formula& operand : formula.operands) {
      numbers.push_back(values.emplace_back(evaluate(operand)).number);
      expandable = expandable || values.back().expandable;
      known = known && !std::isnan(numbers.back());
    }
    if (Definition* function = model_.find(word)) return body_of(*function, values);
    if (word == "/" && numbers[1] == 0) {
      if (numbers[0] == 0 && expandable) return {};
      formula.divides_by_zero = true;
      report_.warn_of_line(*statement_,
                           "a divisor is 0 at the start; as in XPPAUT, 2.23e-15 stands in for 0 there");
      numbers[1] = least_divisor;
    }
    if (!known) return {};
    static const Names about_zero{"exp", "sin", "cos", "tan", "asin", "atan", "sinh", "cosh", "tanh"};
    static const Names about_one{"ln", "log", "log10"};
    return {applied(word, numbers).value_or(unknown), expandable || index_of(numbers[0] == 0   ? about_zero
                                                                             : numbers[0] == 1 ? about_one
                                                                                               : Names{},
                                                                             word)};
  }

  Model& model_;
  double time_;
  Report& report_;
  std::map<const Definition*, Value> values_;
  std::size_t work_ = 0;
  int depth_ = 0;

  // Of the formula in hand.
  const Statement* statement_ = nullptr;
  std::map<std::string, Value> arguments_;
};

}  // namespace

void mark_zero_divisors(Model& model, double start_time, Report& report) {
  Evaluator evaluator(model, start_time, report);
  for (Definition& definition : model.definitions) {
    if (definition.kind == Kind::variable || definition.kind == Kind::aux) evaluator.body_of(definition, {});
  }
}

}  // namespace dynscan::xpp
