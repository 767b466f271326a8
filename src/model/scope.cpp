#include "model/scope.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "model/stable/stabiliser.hpp"

namespace dynscan {
namespace {

constexpr int deepest_expansion = 4000;
constexpr long most_work = 1'000'000;

}  // namespace

Scope::Scope(Graph& graph) : graph_(graph), stabiliser_(std::make_unique<Stabiliser>(graph)) {}
Scope::~Scope() = default;

Node Scope::parameter(const std::string& name) { return stabilised(value_of(symbols_.at(name))); }
Node Scope::stabilised(Node term) { return stabiliser_->stabilised(term); }

std::string Scope::Symbol::what() const {
  return (kind == Kind::parameter ? "the value of " : "the definition of ") + name.value;
}

void Scope::Frame::fail(const Syntax& at, const std::string& problem, const std::string& advice) const {
  throw InputError(text.part(at.offset, at.size), fmt::format("{} in {}; {}", problem, what, advice));
}

void Scope::declare(Symbol symbol) {
  const Text& name = symbol.name;
  if (!is_name(name.value)) {
    throw InputError(name.whole(),
                     fmt::format("'{}' cannot be a name; use letters, digits and '_', begin with a "
                                 "letter, and avoid and, or and not",
                                 name.value));
  }
  if (symbols_.contains(name.value)) {
    throw InputError(name.whole(), fmt::format("'{}' is declared twice among the variables, parameters{} and "
                                               "definitions; rename one",
                                               name.value, symbol.array ? ", data" : ""));
  }
  if (symbol.kind != Symbol::Kind::variable && !symbol.array)
    symbol.tree = parse_expression(symbol.body, symbol.what());
  declared_.push_back(name.value);
  symbols_.emplace(declared_.back(), std::move(symbol));
}

void Scope::declare_variable(const Text& name, int index) {
  declare({.kind = Symbol::Kind::variable, .name = name, .node = graph_.leaf(Op::state, index)});
}

void Scope::declare_noise(const Text& name, int index) {
  declare({.kind = Symbol::Kind::variable, .name = name, .node = graph_.leaf(Op::wiener, index)});
}

void Scope::declare_parameter(const Text& name, const Text& value) {
  declare({.kind = Symbol::Kind::parameter, .name = name, .body = value});
}

void Scope::declare_definition(const Text& head, const Text& body) {
  if (head.value.find('(') == std::string::npos) return declare({.name = head, .body = body});
  const Frame frame{head, "the head of a function", {}};
  const Syntax call = parse_expression(head, frame.what);
  if (call.kind != Syntax::Kind::call) frame.fail(call, "an operation", "write it as f(u, v)");
  Names arguments;
  for (const Syntax& argument : call.operands) {
    if (argument.kind != Syntax::Kind::name || index_of(arguments, argument.word)) {
      frame.fail(argument, "a bad argument", "give each a name of its own, as in f(u, v)");
    }
    arguments.push_back(argument.word);
  }
  declare(
      {.kind = Symbol::Kind::function, .name = {call.word, head.span}, .body = body, .arguments = arguments});
}

void Scope::check_declarations() {
  for (const std::string& name : declared_) {
    Symbol& symbol = symbols_.at(name);
    if (symbol.checked || symbol.array) continue;
    if (symbol.kind != Symbol::Kind::function) {
      value_of(symbol);
      continue;
    }
    // A function may hand its argument on to delay(), which needs a variable.
    const Node example = has_delay_ ? graph_.leaf(Op::state, 0) : graph_.number(1);
    checking_ = true;
    expand(symbol, Nodes(symbol.arguments.size(), example), false);
    checking_ = false;
  }
}

void Scope::forget_terms() {
  for (auto& [name, symbol] : symbols_) {
    const bool of_no_site = symbol.node != no_node && (graph_[symbol.node].depends & on_state) == 0;
    if (symbol.kind == Symbol::Kind::term && !of_no_site) symbol.node = no_node;
  }
}

Node Scope::read(const Text& text, const std::string& what) {
  const Syntax tree = parse_expression(text, what);
  const Frame frame{text, what, {}};
  const Node node = lower(tree, frame);
  try {
    return extension_ ? extension_->finish(node, *stabiliser_) : stabiliser_->stabilised(node);
  } catch (const Extension::Refusal& refusal) {
    frame.fail(tree, refusal.problem, refusal.advice);
  }
}

void Scope::require_fixed(Node node, const Text& text, const std::string& what) const {
  if ((graph_[node].depends & on_orbit) == 0) return;
  throw InputError(text.whole(),
                   fmt::format("{} changes along the orbit; it may use parameters only. A term of "
                               "variables or time belongs under `define`",
                               what));
}

Node Scope::fixed(const Text& text, const std::string& what) {
  const Node node = graph_.as_real(lower(parse_expression(text, what), Frame{text, what, {}, true}));
  require_fixed(node, text, what);
  return stabiliser_->stabilised(node);
}

Node Scope::expand(const Symbol& symbol, const Nodes& operands, bool draws_once) {
  if (const auto first = index_of(expanding_, symbol.name.value)) {
    Names cycle(expanding_.begin() + static_cast<std::ptrdiff_t>(*first), expanding_.end());
    cycle.push_back(symbol.name.value);
    throw InputError(symbol.name.whole(),
                     fmt::format("cyclic definition: {}; give one of them a value that does "
                                 "not use the others",
                                 join(cycle, " -> ")));
  }
  Frame frame{symbol.body, symbol.what(), {}, draws_once};
  for (std::size_t i = 0; i < operands.size(); ++i) frame.arguments[symbol.arguments[i]] = operands[i];
  expanding_.push_back(symbol.name.value);
  const Node node = lower(symbol.tree, frame);
  expanding_.pop_back();
  symbols_.at(symbol.name.value).checked = symbol.kind != Symbol::Kind::parameter;
  return node;
}

Node Scope::value_of(Symbol& symbol) {
  if (symbol.node != no_node) return symbol.node;
  if (symbol.kind != Symbol::Kind::parameter) return symbol.node = expand(symbol, {}, false);
  const Node own = graph_.as_real(expand(symbol, {}, true));
  require_fixed(own, symbol.body, symbol.what());
  if (!std::isfinite(graph_.number_of(own).value_or(0))) {
    throw InputError(symbol.body.whole(),
                     symbol.what() + " is not a finite number; check for a division by zero");
  }
  return symbol.node = graph_.parameter(symbol.scanned != no_node ? symbol.scanned : own);
}

Node Scope::lower(const Syntax& tree, const Frame& frame) {
  if (++depth_ > deepest_expansion || ++work_ > most_work) {
    frame.fail(
        tree, "too many operations",
        fmt::format("with functions written out, a system may have {} in all and {} inside one another",
                    grouped(most_work), grouped(deepest_expansion)));
  }
  try {
    const Node node = lower_by_kind(tree, frame);
    --depth_;
    return node;
  } catch (const Extension::Refusal& refusal) {
    frame.fail(tree, refusal.problem, refusal.advice);
  }
}

Node Scope::lower_by_kind(const Syntax& tree, const Frame& frame) {
  if (tree.kind == Syntax::Kind::number) return graph_.number(tree.number);
  if (tree.kind == Syntax::Kind::name) return lower_name(tree, frame);
  if (tree.word == "[" && tree.operands[0].kind == Syntax::Kind::name) {
    if (const DataArray* array = array_named(tree.operands[0].word, frame))
      return lower_entry(tree, frame, *array);
  }
  const auto own = symbols_.find(tree.word);
  const bool hidden =
      own != symbols_.end() && (own->second.kind == Symbol::Kind::function || own->second.array);
  if (const auto index =
          tree.word == "sum" && extension_ && !hidden ? extension_->index_of_sum(tree) : std::nullopt) {
    Frame within = frame;
    within.arguments[tree.operands[0].word] = *index;
    return lower_call(tree, frame, {*index, lower(tree.operands[1], within)});
  }
  Nodes operands;
  for (const Syntax& operand : tree.operands) operands.push_back(lower(operand, frame));
  return tree.kind == Syntax::Kind::call ? lower_call(tree, frame, operands)
                                         : lower_operation(tree.word, operands);
}

Names Scope::known_names(bool functions, const Frame& frame) const {
  Names names = extension_ ? extension_->known_names(functions) : Names{};
  for (const std::string& name : declared_) {
    const Symbol& symbol = symbols_.at(name);
    if (symbol.array || (symbol.kind == Symbol::Kind::function) == functions) names.push_back(name);
  }
  if (functions) {
    for (const Builtin& builtin : builtins()) names.emplace_back(builtin.name);
    names.insert(names.end(), {"if", "uniform", "normal"});
    if (has_delay_) names.emplace_back("delay");
    return names;
  }
  for (const auto& entry : frame.arguments) names.push_back(entry.first);
  for (const auto& entry : provided_) names.push_back(entry.first);
  names.emplace_back("pi");
  return names;
}

std::optional<Node> Scope::find_name(const std::string& name, const Frame& frame) {
  if (frame.arguments.contains(name)) return frame.arguments.at(name);
  if (const DataArray* array = array_named(name, frame)) return lower_whole_array(*array);
  const auto symbol = symbols_.find(name);
  if (symbol != symbols_.end() && symbol->second.kind != Symbol::Kind::function)
    return value_of(symbol->second);
  if (provided_.contains(name)) return provided_.at(name);
  if (name == "pi" || name == "π") return graph_.number(std::numbers::pi);
  if (!extension_) return std::nullopt;
  return extension_->name(name, [&](const std::string& other) { return find_name(other, frame); });
}

Node Scope::lower_name(const Syntax& tree, const Frame& frame) {
  const std::string& name = tree.word;
  if (const auto node = find_name(name, frame)) return *node;
  if (index_of(known_names(true, frame), name)) {
    frame.fail(tree, fmt::format("the function '{}' has no arguments", name),
               fmt::format("write {}(...)", name));
  }
  frame.fail(tree, fmt::format("unknown name '{}'", name), suggest(name, known_names(false, frame)));
}

Node Scope::lower_call(const Syntax& tree, const Frame& frame, const Nodes& operands) {
  const std::string& name = tree.word;
  const auto require_arity = [&](std::size_t arity) {
    if (operands.size() == arity) return;
    frame.fail(tree, fmt::format("'{}' is given {}", name, counted(operands.size(), "argument")),
               fmt::format("it takes {}", arity));
  };
  const auto symbol = symbols_.find(name);
  if (symbol != symbols_.end() && symbol->second.kind == Symbol::Kind::function) {
    require_arity(symbol->second.arguments.size());
    return expand(symbol->second, operands, frame.draws_once);
  }
  if (DataArray* array = array_named(name, frame)) return lower_table(*array, operands);
  if (const auto node = extension_ ? extension_->call(name, operands) : std::nullopt) return *node;
  if (name == "[")
    frame.fail(
        tree, "unexpected '['",
        "only a lattice or a PDE has neighbours, and only system.data has entries; to group, write ( )");
  if (name == "if") {
    require_arity(3);
    return lower_operation("?", operands);
  }
  if (name == "delay") {
    require_arity(2);
    return lower_delay(tree, frame, operands);
  }
  if (name == "uniform" || name == "normal") {
    require_arity(0);
    const Op once = name == "uniform" ? Op::point_uniform : Op::point_normal;
    const Op each_step = name == "uniform" ? Op::uniform : Op::normal;
    return graph_.leaf(frame.draws_once ? once : each_step, draws_++);
  }
  for (const Builtin& builtin : builtins()) {
    if (builtin.name != name) continue;
    const bool chains = (builtin.op == Op::min || builtin.op == Op::max) && operands.size() > 2;
    if (!chains) require_arity(static_cast<std::size_t>(builtin.arity));
    Node node = graph_.as_real(operands[0]);
    if (builtin.arity == 1) return graph_.call(builtin.op, node);
    for (std::size_t i = 1; i < operands.size(); ++i)
      node = graph_.call(builtin.op, node, graph_.as_real(operands[i]));
    return node;
  }
  if (index_of(known_names(false, frame), name)) {
    frame.fail(tree, fmt::format("'{}' is used as a function", name),
               fmt::format("to multiply, write {}*(...)", name));
  }
  frame.fail(tree, fmt::format("unknown function '{}'", name),
             name == "ln" ? "the natural logarithm is 'log'" : suggest(name, known_names(true, frame)));
}

Node Scope::lower_delay(const Syntax& tree, const Frame& frame, const Nodes& operands) {
  if (!has_delay_) frame.fail(tree, "delay()", "only a map or an ODE has delays");
  const Term variable = graph_[operands[0]];
  if (variable.op != Op::state)
    frame.fail(tree, "the delay of a term", "delay each of its variables, as in sin(delay(x, tau))");
  const Node lag = stabiliser_->stabilised(graph_.as_real(operands[1]));
  for (const Node part : graph_.needed_by({lag})) {
    const Op op = graph_[part].op;
    if (op == Op::past || op == Op::wiener || op == Op::uniform || op == Op::normal) {
      frame.fail(tree, op == Op::past ? "a delay within a delay" : "a random delay",
                 "a delay may use parameters, t and the present state");
    }
  }
  if (const double length = graph_.fixed_value(lag).value_or(0); !(length >= 0) || std::isinf(length))
    frame.fail(tree, fmt::format("a delay of {}", length), "it must be finite, and not negative");
  return graph_.delayed(variable.index, lag);
}

Node Scope::lower_operation(const std::string& word, const Nodes& operands) {
  if (const auto node = extension_ ? extension_->operation(word, operands) : std::nullopt) return *node;
  Graph& g = graph_;
  if (word == "not") return g.invert(g.as_condition(operands[0]));
  if (word == "negate") return g.negate(g.as_real(operands[0]));
  if (word == "and" || word == "or" || word == "?") {
    const Node first = g.as_condition(operands[0]);
    if (word != "?")
      return g.combine(word == "and" ? Op::both : Op::either, first, g.as_condition(operands[1]));
    const Node chosen = g.as_real(operands[1]);
    return g.select(first, chosen, g.as_real(operands[2]));
  }
  const Node a = g.as_real(operands[0]);
  const Node b = g.as_real(operands[1]);
  if (word == "+") return g.add(a, b);
  if (word == "-") return g.subtract(a, b);
  if (word == "*") return g.multiply(a, b);
  if (word == "/") return g.divide(a, b);
  if (word == "^") return g.power(a, b);
  if (word == "<") return g.compare(Op::less, a, b);
  if (word == ">") return g.compare(Op::less, b, a);
  if (word == "<=") return g.compare(Op::less_equal, a, b);
  if (word == ">=") return g.compare(Op::less_equal, b, a);
  const Node equal = g.compare(Op::equal, a, b);
  return word == "==" ? equal : g.invert(equal);
}

double constant_value(const Text& text, const std::string& what) {
  Graph graph;
  const auto value = graph.number_of(Scope(graph).real(text, what + ", which must be a constant"));
  if (!value || !std::isfinite(*value)) {
    throw InputError(text.whole(),
                     what + " is not a finite constant; write a number, or arithmetic such as 8/3");
  }
  return *value;
}

}  // namespace dynscan
