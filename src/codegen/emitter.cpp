#include "codegen/emitter.hpp"

#include <fmt/core.h>

#include <cmath>

#include "kernels/philox.hpp"

namespace dynscan {
namespace {

// Device code cannot index a static array, so an array becomes a function.
std::string array_function(std::string_view type, const std::string& name, const Names& values) {
  return fmt::format("  static constexpr {0} {1}(int i) {{ constexpr {0} v[] = {{{2}}}; return v[i]; }}\n",
                     type, name, join(values));
}

std::string constant_member(const std::string& name, const KernelSettings::Value& value) {
  if (const auto* flag = std::get_if<bool>(&value))
    return fmt::format("  static constexpr bool {} = {};\n", name, *flag);
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    return fmt::format("  static constexpr i64 {} = {};\n", name, *integer);
  }
  if (const auto* real = std::get_if<double>(&value)) {
    return fmt::format("  static constexpr double {} = {};\n", name, double_literal(*real));
  }
  Names values;
  if (const auto* integers = std::get_if<KernelSettings::Integers>(&value)) {
    for (const std::int64_t integer : *integers) values.push_back(std::to_string(integer));
    return array_function("int", name, values);
  }
  for (const double real : std::get<std::vector<double>>(value)) values.push_back(double_literal(real));
  return array_function("double", name, values);
}

std::string variable_name(Node node) { return fmt::format("v{}", node); }

}  // namespace

std::string double_literal(double value) {
  if (std::isnan(value)) return "not_a_number()";
  if (std::isinf(value)) return value > 0 ? "infinity()" : "-infinity()";
  return fmt::format("{:a}", value);
}

bool Emitter::is_literal(Node node) const {
  const Term& term = graph_[node];
  return term.op == Op::number || (term.op == Op::parameter && is_literal(term.operands[0]));
}

bool Emitter::is_hoisted(Node node) const {
  const Term& term = graph_[node];
  return (term.depends & on_orbit) == 0 && !term.is_condition() && term.op != Op::negate && !is_literal(node);
}

std::string Emitter::literal(Node node, bool exact) const {
  const Term& term = graph_[node];
  if (term.op == Op::parameter) return literal(term.operands[0], exact);
  if (exact) return fmt::format("Wide({})", double_literal(term.value));
  return fmt::format("Real({})",
                     double_literal(scan_.single_precision ? static_cast<float>(term.value) : term.value));
}

template <class NameOf>
std::string Emitter::definition(Node node, NameOf name_of, bool exact) const {
  const Term& term = graph_[node];
  Names operands;
  for (const Node input : term.operands) {
    if (input != no_node) operands.push_back(is_literal(input) ? literal(input, exact) : name_of(input));
  }
  const auto infix = [&](std::string_view sign) { return join(operands, sign); };
  const auto call = [&](std::string_view name) { return fmt::format("{}({})", name, join(operands)); };
  const auto draw = [&](std::string_view name, std::string_view where) {
    return fmt::format("{}({}({:#x}ULL, {}))", exact ? "widen" : "", name,
                       dyn::random_key(scan_.seed, term.index), where);
  };
  const std::string value = [&]() -> std::string {
    switch (term.op) {
      case Op::truth: return term.value != 0 ? "all_lanes()" : "no_lanes()";
      case Op::input: return fmt::format("{}(input[{}])", exact ? "" : "narrow", term.index);
      case Op::state: return fmt::format("x[{}]", term.index);
      case Op::tangent: return fmt::format("in[k][{}]", term.index);
      case Op::mode: return fmt::format("at.mode[{}]", term.index);
      case Op::direction: return fmt::format("at.direction[{}]", term.index);
      case Op::event: return "at.event";
      case Op::source: return fmt::format("next[{}]", term.index);
      case Op::source_symbol: return "source_symbol<ScanSystem>(c, x, at)";
      case Op::time_mode: return fmt::format("{}(at.mode[{}])", exact ? "widen" : "", term.index);
      case Op::time: return "at.time";
      case Op::uniform: return draw("uniform", "at.points, at.step");
      case Op::normal: return draw("normal", "at.points, at.step");
      case Op::point_uniform: return draw("uniform", "points, 0");
      case Op::point_normal: return draw("normal", "points, 0");
      case Op::parameter: return operands[0];
      case Op::negate: return "-" + operands[0];
      case Op::invert: return "!" + operands[0];
      case Op::add: return infix(" + ");
      case Op::multiply: return infix(" * ");
      case Op::divide: return infix(" / ");
      case Op::less: return infix(" < ");
      case Op::less_equal: return infix(" <= ");
      case Op::equal: return infix(" == ");
      case Op::both: return infix(" && ");
      case Op::either: return infix(" || ");
      case Op::fma: return call("fma");
      case Op::select:
      case Op::rarely: return call("select");
      case Op::saturated: return call("saturated");
      case Op::near_zero: return call("near_zero");
      case Op::huge: return call("huge");
      default: return call(find_builtin(term.op)->name);
    }
  }();
  return fmt::format("    const {} {} = {};\n",
                     term.is_condition() ? "Mask"
                     : exact             ? "Wide"
                                         : "Real",
                     variable_name(node), value);
}

// In single precision, a forcing term would lose its phase within a few hundred periods. So terms of time
// and parameters alone are computed in double, and rounded where they meet the state.
bool Emitter::is_exact(Node node) const {
  return scan_.single_precision && (graph_[node].depends & on_orbit) == on_time;
}

std::string Emitter::operand(Node node, bool exact) {
  if (is_literal(node)) return literal(node, exact);
  const Term& term = graph_[node];
  if (exact && term.op == Op::negate && !is_exact(node)) return "(-" + operand(term.operands[0], true) + ")";
  if (!is_hoisted(node)) {
    return is_exact(node) && !exact && !term.is_condition() ? "narrow(" + variable_name(node) + ")"
                                                            : variable_name(node);
  }
  const auto [entry, added] = (exact ? exact_slots_ : slots_).try_emplace(node, constants_);
  if (added) constants_ += exact ? 3 : 1;
  return exact ? fmt::format("(widen(c[{0}]) + widen(c[{0} + 1]) + widen(c[{0} + 2]))", entry->second)
               : fmt::format("c[{}]", entry->second);
}

bool Emitter::needs_no_line(Node node) const { return is_literal(node) || is_hoisted(node); }

std::string Emitter::statements(Node node, std::set<Node>& defined) {
  const bool exact = is_exact(node);
  const auto name_of = [&](Node input) { return operand(input, exact); };
  const Term& term = graph_[node];
  defined.insert(node);
  if (term.op != Op::rarely) return definition(node, name_of, exact);

  std::string rare;
  Nodes local = graph_.usually_needed_by(
      {term.operands[1]}, [&](Node input) { return is_hoisted(input) || defined.contains(input); });
  std::erase_if(local, [&](Node input) { return needs_no_line(input) || defined.contains(input); });
  for (const Node input : local) rare += statements(input, defined);
  for (const Node input : local) defined.erase(input);
  const std::string condition = name_of(term.operands[0]);
  const std::string first = name_of(term.operands[1]);
  return fmt::format(
      "    {0} {1} = {2};\n    if (any({3})) {{\n{4}    {1} = select({3}, {5}, {1});\n    }}\n",
      exact ? "Wide" : "Real", variable_name(node), name_of(term.operands[2]), condition, rare, first);
}

std::string Emitter::function(const KernelSettings::Function& function) {
  if (function.kind == KernelSettings::Function::Kind::exact) {
    std::string stores;
    for (std::size_t i = 0; i < function.outputs.size(); ++i) {
      const Node node = function.outputs[i];
      stores +=
          fmt::format("    out[{}] = {};\n", i, is_literal(node) ? literal(node, true) : variable_name(node));
    }
    return fmt::format(
        "  static DYN_INLINE void {}(const Wide* input, const u64* points, Wide* out) {{\n{}  }}\n",
        function.name, from_inputs(function.outputs, stores, true));
  }
  std::string shared;
  std::string each_vector;
  bool called = false;
  std::set<Node> defined;
  for (const Node node :
       graph_.usually_needed_by(function.outputs, [&](Node input) { return is_hoisted(input); })) {
    if (needs_no_line(node)) continue;
    if (graph_[node].op == Op::source && !std::exchange(called, true))
      shared += "    Real next[ScanSystem::dimension];\n    source_step<ScanSystem>(c, x, at, next);\n";
    ((graph_[node].depends & on_tangent) != 0 ? each_vector : shared) += statements(node, defined);
  }
  // All values are computed before any is stored, so the output may be the input.
  const bool tangent = function.kind == KernelSettings::Function::Kind::tangent;
  std::string stores;
  for (std::size_t i = 0; i < function.outputs.size(); ++i) {
    stores +=
        fmt::format("    out{}[{}] = {};\n", tangent ? "[k]" : "", i, operand(function.outputs[i], false));
  }
  if (!tangent) {
    return fmt::format(
        "  static DYN_INLINE void {}(const Real* c, const Real* x, const Moment& at, Real* out) {{\n{}{}  "
        "}}\n",
        function.name, shared, stores);
  }
  return fmt::format(
      "  template <int Count>\n"
      "  static DYN_INLINE void {0}(const Real* c, const Real* x, const Moment& at, const Real (*in)[{1}], "
      "Real (*out)[{2}]) {{\n"
      "{3}    DYN_UNROLL\n    for (int k = 0; k < Count; ++k) {{\n{4}{5}    }}\n  }}\n",
      function.name, scan_.system.arguments(), function.outputs.size(), shared, each_vector, stores);
}

std::string Emitter::members(const KernelSettings& settings) {
  std::string text;
  for (const auto& [name, value] : settings.constants) text += constant_member(name, value);
  for (const KernelSettings::Function& each : settings.functions) text += function(each);
  return text;
}

std::string Emitter::from_inputs(const Nodes& nodes, const std::string& stores, bool exact) const {
  std::string body;
  for (const Node node : graph_.needed_by(nodes)) {
    if (!is_literal(node)) body += definition(node, variable_name, exact);
  }
  return "    {\n" + body + stores + "    }\n";
}

std::string Emitter::prepare_function() const {
  std::string body;
  for (const bool exact : {false, true}) {
    Nodes hoisted;
    std::string stores;
    for (const auto& [node, slot] : exact ? exact_slots_ : slots_) {
      hoisted.push_back(node);
      stores += exact ? fmt::format("    split_exactly({}, c + {});\n", variable_name(node), slot)
                      : fmt::format("    c[{}] = {};\n", slot, variable_name(node));
    }
    body += from_inputs(hoisted, stores, exact);
  }
  return fmt::format(
      "  static DYN_INLINE void prepare(const Wide* input, const u64* points, Real* c) {{\n{}  }}\n", body);
}

}  // namespace dynscan
