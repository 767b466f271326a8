#include "config/xpp/translator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace dynscan::xpp {
namespace {

using Kind = Definition::Kind;
using Level = Expression::Level;

// In characters written, roughly.
constexpr std::size_t most_work = 8'000'000;

constexpr int deepest_writing = 1500;

const Names unsupported{"del_shft", "ishift", "besselj", "bessely", "besseli", "poisson", "hom_bcs"};

bool follows_bindings(const Definition& definition, Fixed fixed) {
  return definition.kind == Kind::function ||
         (definition.kind == Kind::derived && !definition.made_variable) ||
         (definition.kind == Kind::fixed && fixed == Fixed::recomputed);
}

void merge(Uses& uses, const Uses& more) {
  uses.definitions.insert(more.definitions.begin(), more.definitions.end());
  uses.delayed.insert(more.delayed.begin(), more.delayed.end());
  uses.time = uses.time || more.time;
  if (!uses.obstacle) uses.obstacle = more.obstacle;
}

}  // namespace

Translator::Translator(const Model& model, Expression time, Report& report)
    : model_(model), time_(std::move(time)), report_(report) {
  for (const Kind kind : {Kind::variable, Kind::fixed}) {
    for (const Definition& definition : model.definitions) {
      if (definition.kind == kind && !definition.added) states_.push_back(&definition);
    }
  }
  for (const Definition& definition : model.definitions) {
    if (definition.kind != Kind::parameter && definition.kind != Kind::derived) continue;
    parameters_.push_back(&definition);
    const auto number =
        value_of(definition.formula, [&](const std::string& word) { return value(model.find(word)); });
    if (number && !definition.made_variable && !definition.set_at_start) values_[&definition] = *number;
  }
  for (const Definition& definition : model.definitions)
    report.attempt(*definition.statement, [&] { define(definition, {}); });
  report.throw_errors();
  // These may have to write out functions, and so come once it is known what each function reads.
  for (const Definition& definition : model.definitions) {
    Bindings earlier;
    for (const auto& [key, keeper] : definition.remembered)
      earlier[key] = {{model.find(keeper)->name}, {{model.find(keeper)}}};
    if (!earlier.empty()) define(definition, earlier);
  }
}

std::optional<double> Translator::value(const Definition* definition) const {
  const auto found = values_.find(definition);
  return found != values_.end() ? std::optional(found->second) : std::nullopt;
}

void Translator::spend(std::size_t work) {
  if ((work_ += work) <= most_work) return;
  statement_->fail("the model is too large; with sums and resets written out its formulas may take " +
                   readable_bytes(most_work));
}

Translation Translator::translate(const Formula& formula, const Statement& statement,
                                  const Bindings& bindings, Fixed fixed) {
  return translated(formula, statement, bindings, fixed, {});
}

Translation Translator::translated(const Formula& formula, const Statement& statement,
                                   const Bindings& bindings, Fixed fixed, Bindings arguments) {
  statement_ = &statement;
  bindings_ = &bindings;
  arguments_ = std::move(arguments);
  fixed_ = fixed;
  depth_ = 0;
  uses_ = {};
  sum_index_.reset();
  Expression text = expression(formula);
  return {std::move(text), std::move(uses_)};
}

// A config reserves three words that XPPAUT allows.
std::string Translator::argument_name(const std::string& lower_name) const {
  return index_of({"and", "or", "not"}, lower_name) ? model_.free_name(lower_name + "_argument") : lower_name;
}

// An argument also goes by its place, as arg1.
Bindings Translator::arguments_of(const Definition& function, const std::vector<Translation>& values) const {
  Bindings arguments;
  for (std::size_t i = 0; i < values.size(); ++i) {
    arguments[function.arguments[i]] = values[i];
    if (const std::string formal = fmt::format("arg{}", i + 1); model_.find(formal) == nullptr)
      arguments.emplace(formal, values[i]);
  }
  return arguments;
}

void Translator::define(const Definition& definition, const Bindings& bindings) {
  std::vector<Translation> names;
  for (const std::string& argument : definition.arguments) names.push_back({{argument_name(argument)}});
  Translation translation = translated(definition.formula, *definition.statement, bindings, Fixed::kept,
                                       arguments_of(definition, names));
  if (definition.obstacle) translation.uses.obstacle = definition.obstacle;
  defined_[&definition] = std::move(translation);
}

std::string Translator::head_of(const Definition& definition) const {
  Names arguments;
  for (const std::string& argument : definition.arguments) arguments.push_back(argument_name(argument));
  return arguments.empty() ? definition.name : definition.name + "(" + join(arguments) + ")";
}

Uses Translator::closure(Uses uses, const Statement& statement, Fixed fixed) {
  statement_ = &statement;
  std::vector<const Definition*> waiting(uses.definitions.begin(), uses.definitions.end());
  while (!waiting.empty()) {
    const Definition& next = *waiting.back();
    waiting.pop_back();
    if (!follows_bindings(next, fixed)) continue;
    const Uses& inner = of(next).uses;
    spend(inner.definitions.size());
    uses.time = uses.time || inner.time;
    uses.random = uses.random || (inner.random && next.kind == Kind::function);
    for (const Definition* used : inner.definitions) {
      if (uses.definitions.insert(used).second) waiting.push_back(used);
    }
  }
  return uses;
}

bool Translator::must_write_out(const Definition& definition) {
  if (bindings_->empty() || !follows_bindings(definition, fixed_)) return false;
  const Uses uses = closure({{&definition}}, *statement_, fixed_);
  return (uses.time && bindings_->contains("t")) ||
         std::any_of(uses.definitions.begin(), uses.definitions.end(),
                     [&](const Definition* used) { return bindings_->contains(used->key); });
}

Expression Translator::written_out(const Definition& definition, const std::vector<Translation>& values) {
  Bindings outer = std::exchange(arguments_, arguments_of(definition, values));
  const std::optional<long> index = std::exchange(sum_index_, std::nullopt);
  Expression body = expression(definition.formula);
  arguments_ = std::move(outer);
  sum_index_ = index;
  return body;
}

Expression Translator::expression(const Formula& formula) {
  spend(formula.word.size() + 2);
  if (++depth_ > deepest_writing)
    statement_->fail("with what it uses written out, this is too deeply nested");
  Expression text = formula.kind == Formula::Kind::number ? Expression{formula.word}
                    : formula.kind == Formula::Kind::name ? name(formula.word)
                    : formula.kind == Formula::Kind::call ? call(formula)
                                                          : operation(formula);
  --depth_;
  return text;
}

Expression Translator::name(const std::string& word) {
  for (const Bindings* bindings : {&std::as_const(arguments_), bindings_}) {
    const auto bound = bindings->find(word);
    if (bound == bindings->end()) continue;
    const Translation& value = bound->second;
    spend(value.expression.text.size());
    if (value.uses.random) statement_->fail("the random value of " + word + " cannot be used a second time");
    merge(uses_, value.uses);
    return value.expression;
  }
  uses_.time = uses_.time || word == "t";
  if (word == "t") return time_;
  if (word == "pi") return {"pi"};
  if (word == "i'") {
    if (!sum_index_) statement_->fail("i' has a value only inside sum(first,last)of(term)");
    return {std::to_string(*sum_index_), *sum_index_ < 0 ? Level::sign : Level::atom};
  }
  const Definition* definition = model_.find(word);
  if (definition == nullptr) {
    Names known;
    for (const auto& entry : model_.indices) known.push_back(entry.first);
    const bool aux = std::any_of(model_.definitions.begin(), model_.definitions.end(),
                                 [&](const Definition& each) { return lower_case(each.name) == word; });
    statement_->fail(
        aux ? fmt::format("formulas cannot use the aux quantity '{}'; define it without aux too", word)
            : fmt::format("unknown name '{}'; {}", word, suggest(word, known)));
  }
  if (definition->kind == Kind::function || definition->kind == Kind::table)
    statement_->fail(fmt::format("the function '{0}' has no arguments; write {0}(...)", word));
  if (must_write_out(*definition)) return written_out(*definition, {});
  uses_.definitions.insert(definition);
  return {definition->name};
}

Expression Translator::operation(const Formula& formula) {
  const bool logical = formula.word == "&" || formula.word == "|" || formula.word == "not";
  for (const Formula& operand : formula.operands) {
    if (operand.bracketed || !operand.is_comparison() || logical) continue;
    report_.warn(*statement_,
                 "XPPAUT compares before it adds or multiplies, so that a+b<c means a+(b<c); that meaning "
                 "is kept");
  }
  Expression first = expression(formula.operands[0]);
  if (formula.word == "negate") return {"-" + operand_text(std::move(first), Level::power), Level::sign};
  if (formula.word == "not") return {"not " + operand_text(std::move(first), Level::atom), Level::negation};
  Expression second = expression(formula.operands[1]);
  if (formula.divides_by_zero) {
    const std::string helper = model_.free_name("xpp_divisor");
    helpers_[helper + "(x)"] = fmt::format("if(x == 0, {}, x)", least_divisor);
    second = call_of(helper, {second});
  }
  return infix(std::move(first), formula.word, std::move(second));
}

Expression Translator::delay(const Formula& formula) {
  const Formula& operand = formula.operands[0];
  const bool is_name = operand.kind == Formula::Kind::name && !arguments_.contains(operand.word);
  const Definition* variable = is_name ? model_.find(operand.word) : nullptr;
  if (variable == nullptr || variable->kind != Kind::variable) {
    merge(uses_, {.obstacle = {"delay needs the name of a variable", statement_}});
    return {"0"};
  }
  if (!model_.keeps_past) {
    report_.warn(
        *statement_,
        "as in XPPAUT, delay gives the present value, since no option such as @ delay=10 keeps the past");
    return expression(operand);
  }
  merge(uses_, {.definitions = {variable}, .delayed = {variable}});
  return call_of("delay", {{variable->name}, expression(formula.operands[1])});
}

Expression Translator::call(const Formula& formula) {
  const std::string& word = formula.word;
  const Definition* own = model_.find(word);
  if (own != nullptr ? own->kind == Kind::unsupported : index_of(unsupported, word).has_value()) {
    merge(uses_, own != nullptr
                     ? Uses{{own}}
                     : Uses{.obstacle = {"the function " + word + " is not supported", statement_}});
    return {"0"};
  }
  if (own != nullptr && own->kind != Kind::function && own->kind != Kind::table)
    statement_->fail(fmt::format("'{0}' is used as a function; to multiply, write {0}*(...)", word));
  const std::size_t arity = own == nullptr             ? arity_of(word)
                            : own->kind == Kind::table ? 1
                                                       : own->arguments.size();
  if (arity == 0) statement_->fail(fmt::format("unknown function '{}'", word));
  if (formula.operands.size() != arity) {
    statement_->fail(fmt::format("'{}' is given {}; it takes {}", word,
                                 counted(formula.operands.size(), "argument"), arity));
  }
  if (word == "delay" && own == nullptr) return delay(formula);
  if (word == "sum") return sum(formula);
  if (word == "shift") return shift(formula);
  if (own != nullptr && must_write_out(*own)) {
    std::vector<Translation> values;
    for (const Formula& operand : formula.operands) {
      const bool outer = std::exchange(uses_.random, false);
      values.push_back({expression(operand), {.random = uses_.random}});
      uses_.random = uses_.random || outer;
    }
    return written_out(*own, values);
  }
  std::vector<Expression> operands;
  for (const Formula& operand : formula.operands) operands.push_back(expression(operand));
  if (own != nullptr) {
    uses_.definitions.insert(own);
    return call_of(own->name, operands);
  }
  if (word == "ran" || word == "normal") {
    uses_.random = true;
    if (word == "ran") return infix(operands[0], "*", {"uniform()"});
    return infix(operands[0], "+", infix(operands[1], "*", {"normal()"}));
  }
  if (word == "heav") helpers_["heav(x)"] = "if(x < 0, 0, 1)";
  if (Names parameters; word == "mod" && !(constant(formula.operands[1], parameters) > 0.0)) {
    // The two programs agree only for positive divisors. XPPAUT adds the divisor to a negative remainder.
    const std::string helper = model_.free_name("xpp_mod");
    helpers_[helper + "(a, b)"] = "if(b > 0 or a >= 0, mod(a, abs(b)), mod(a, b) + if(mod(a, b) < 0, b, 0))";
    return call_of(helper, operands);
  }
  return call_of(word == "ln" ? "log" : word == "flr" ? "floor" : word, operands);
}

}  // namespace dynscan::xpp
