#include "diagnosis/term_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/data_array.hpp"

namespace dynscan {
namespace {

// How tightly a text holds together, from a sum up to a name or a call.
enum Binding { binds_as_sum, binds_as_product, binds_as_power, binds_as_name };

struct Written {
  std::string text;
  Binding binding = binds_as_name;

  std::string within(Binding outer) const { return binding < outer ? "(" + text + ")" : text; }
};

Written sum_of(const Written& a, const Written& b) {
  if (a.text.starts_with('-') && !b.text.starts_with('-')) return sum_of(b, a);
  return {a.text + (b.text.starts_with('-') ? " - " + b.text.substr(1) : " + " + b.text), binds_as_sum};
}

Written product_of(const Written& a, const Written& b) {
  if (a.text == b.text) return {a.within(binds_as_name) + "^2", binds_as_power};
  if (a.text == "-" + b.within(binds_as_product))
    return {"-" + b.within(binds_as_name) + "^2", binds_as_product};
  return {a.within(binds_as_product) + "*" + b.within(binds_as_product), binds_as_product};
}

Written written(const System& system, Node node, int depth) {
  if (depth == 0) return {"..."};
  const Term& term = system.graph[node];
  const auto operand = [&](std::size_t i) { return written(system, term.operands[i], depth - 1); };
  switch (term.op) {
    case Op::number:
      return {fmt::format("{:.6g}", term.value), term.value < 0 ? binds_as_product : binds_as_name};
    case Op::state: {
      // A field's further leaves are its neighbours and coordinates.
      const auto index = static_cast<std::size_t>(term.index);
      return {index < system.dimension() ? system.variables[index] : "..."};
    }
    case Op::time: return {system.is<Ode>() ? "t" : "n"};
    case Op::past: {
      const Delay& delay = system.graph.delays()[term.index];
      return {fmt::format("delay({}, {})", system.variables[delay.variable],
                          written(system, delay.lag, depth - 1).text)};
    }
    case Op::uniform:
    case Op::point_uniform: return {"uniform()"};
    case Op::normal:
    case Op::point_normal: return {"normal()"};
    case Op::input: {
      const auto scanned = std::find(system.initial.begin(), system.initial.end(), node);
      return {scanned == system.initial.end()
                  ? "..."
                  : system.variables[static_cast<std::size_t>(scanned - system.initial.begin())]};
    }
    case Op::parameter: {
      // A factor that dynscan has derived has no name.
      const Nodes& all = system.parameter_values;
      if (std::count(all.begin(), all.end(), node) != 1) return operand(0);
      return {
          system.parameters[static_cast<std::size_t>(std::find(all.begin(), all.end(), node) - all.begin())]};
    }
    case Op::rarely: return written(system, term.operands[2], depth);
    case Op::negate:
      return {"-" + written(system, term.operands[0], depth).within(binds_as_product), binds_as_product};
    case Op::add: return sum_of(operand(0), operand(1));
    case Op::multiply: return product_of(operand(0), operand(1));
    case Op::fma: return sum_of(product_of(operand(0), operand(1)), operand(2));
    case Op::divide:
      return {operand(0).within(binds_as_product) + "/" + operand(1).within(binds_as_power),
              binds_as_product};
    case Op::pow:
      return {operand(0).within(binds_as_name) + "^" + operand(1).within(binds_as_name), binds_as_power};
    case Op::select: return {fmt::format("if(..., {}, {})", operand(1).text, operand(2).text)};
    case Op::table: return {fmt::format("{}({})", term.array->name, operand(0).text)};
    case Op::gridded: {
      Names arguments;
      for (const Node argument : system.graph.arguments_of(term))
        arguments.push_back(written(system, argument, depth - 1).text);
      return {fmt::format("{}({})", term.array->name, join(arguments))};
    }
    case Op::entry:
      return {fmt::format("{}[{}{}]", term.array->name, operand(0).text,
                          term.operands[1] != no_node ? "," + operand(1).text : "")};
    default: break;
  }
  const Builtin* function = find_builtin(term.op);
  if (function == nullptr) return {"..."};
  return {fmt::format("{}({}{})", function->name, operand(0).text,
                      function->arity == 2 ? ", " + operand(1).text : "")};
}

}  // namespace

std::string term_text(const System& system, Node node) {
  constexpr std::size_t longest = 100;
  for (int depth = 8;; --depth) {
    std::string text = written(system, node, depth).text;
    if (text.size() <= longest || depth == 2) return text;
  }
}

}  // namespace dynscan
