#include "codegen/emitter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "codegen/pieces.hpp"
#include "kernels/philox.hpp"
#include "kernels/thresholds.hpp"

namespace dynscan {
namespace {

// Exact, and valid for NVRTC, which has no INFINITY or NAN.
std::string double_literal(double value) {
  if (std::isnan(value)) return "not_a_number()";
  if (std::isinf(value)) return value > 0 ? "infinity()" : "-infinity()";
  return fmt::format("{:a}", value);
}

// Compilers turn a division by one into a multiplication.
bool is_power_of_two(std::optional<double> literal) {
  int exponent = 0;
  return literal && std::abs(std::frexp(*literal, &exponent)) == 0.5;
}

std::string constant_member(const KernelSettings::Constant& constant, Target target) {
  using Form = KernelSettings::Constant::Form;
  const Integers& values = constant.values.on(target);
  if (constant.form == Form::flag)
    return fmt::format("  static constexpr bool {} = {};\n", constant.name, values[0] != 0);
  if (constant.form == Form::size)
    return fmt::format("  static constexpr i64 {} = {};\n", constant.name, values[0]);
  if (std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) == values.end() &&
      !values.empty())
    return fmt::format("  static constexpr int {}(int) {{ return {}; }}\n", constant.name, values[0]);
  // Device code cannot index a static array, so a list becomes a function.
  Names entries;
  for (const std::int64_t value : values) entries.push_back(std::to_string(value));
  return fmt::format("  static constexpr int {}(int i) {{ constexpr int v[] = {{{}}}; return v[i]; }}\n",
                     constant.name, join(entries));
}

std::string argument_member(const KernelSettings::Argument& argument, ArgumentBlock& block) {
  const auto member = [&](std::string_view type, const std::string& value) {
    return fmt::format("  static DYN_INLINE {} {}({}) {{ return {}; }}\n", type, argument.name,
                       argument.is_list ? "int i" : "", value);
  };
  using Type = KernelSettings::Argument::Type;
  if (argument.data.count != 0) return member("u64", block.address(argument.data));
  if (argument.type == Type::count)
    return member("u64", argument.is_list ? block.counts(argument.counts) : block.count(argument.counts[0]));
  if (argument.type == Type::number)
    return member("double",
                  argument.is_list ? block.numbers(argument.numbers) : block.number(argument.numbers[0]));
  return member("Scalar",
                argument.is_list ? block.rounded_list(argument.numbers) : block.rounded(argument.numbers[0]));
}

}  // namespace

bool Emitter::is_given(Node node) const { return fixed_.contains(node) && !graph_[node].is_condition(); }

bool Emitter::is_hoisted(Node node) const {
  const Term& term = graph_[node];
  return (term.depends & on_orbit) == 0 && !term.is_condition() && term.op != Op::negate && !is_given(node);
}

void Emitter::begin_function(bool cold) {
  cold_ = cold;
  calls_ = Calls::plain;
  passed_.clear();
  variables_.clear();
}

// A node's own number would change with the values that the graph has seen before it.
std::string Emitter::variable(Node node) {
  return fmt::format("v{}", variables_.try_emplace(node, variables_.size()).first->second);
}

std::string Emitter::given(Node node, bool exact) {
  const double value = fixed_.value(node, exact);
  const auto as_argument = [&] { return exact ? arguments_.number(value) : arguments_.rounded(value); };
  std::string text;
  if (graph_[node].op != Op::number) {
    std::string& known = term_arguments_[{node, exact}];
    if (known.empty()) known = as_argument();
    text = known;
  } else {
    // Starts and times are what users change, and outside the inner loop a literal would gain nothing. The
    // graph merges equal numbers, so each use gets an argument of its own.
    text = cold_ ? as_argument() : double_literal(value);
  }
  return fmt::format("{}({})", exact ? "Wide" : "Real", text);
}

std::string Emitter::given_or_variable(Node node, bool exact) {
  return is_given(node) ? given(node, exact) : variable(node);
}

std::string Emitter::random_key(int place) {
  std::string& key = random_keys_[place];
  if (key.empty()) key = arguments_.count(dyn::random_key(scan_.seed, place));
  return key;
}

std::optional<std::string> Emitter::inverse_for(const Term& quotient) {
  const Node divisor = quotient.operands[1];
  // A field's loop over sites runs best without branches.
  if (cold_ || scan_.system.is_field() || !(is_given(divisor) || is_hoisted(divisor))) return std::nullopt;
  if (is_hoisted(divisor)) {
    const auto [entry, added] = inverse_slots_.try_emplace(divisor, constants_);
    if (added) ++constants_;
    return fmt::format("c[{}]", entry->second);
  }
  const double value = fixed_.value(divisor, false);
  const bool is_literal = graph_[divisor].op == Op::number;
  const double limit = dyn::widest_divisor(scan_.single_precision);
  const double inverse = std::abs(value) < limit && std::abs(value) * limit > 1 ? 1 / value : NAN;
  std::string& known = given_inverses_[divisor];
  if (known.empty()) known = is_literal ? double_literal(inverse) : arguments_.rounded(inverse);
  return fmt::format("Real({})", known);
}

// In a flow the stages of a step share the choice, and in double precision the second addition would cost
// more than choosing does.
std::optional<std::size_t> Emitter::jump_in(const Term& sum) const {
  if (target_ != Target::gpu || !scan_.single_precision || !scan_.system.is<Map>() || cold_)
    return std::nullopt;
  for (const std::size_t side : {0, 1}) {
    const Term& choice = graph_[sum.operands[side]];
    if (choice.op == Op::select && (choice.depends & on_state) != 0 && !needs_no_line(sum.operands[side]) &&
        is_given(choice.operands[1]) && is_given(choice.operands[2]))
      return side;
  }
  return std::nullopt;
}

template <class NameOf>
std::string Emitter::definition(Node node, NameOf name_of, bool exact) {
  const Term& term = graph_[node];
  Names operands;
  for (const Node input : term.operands) {
    if (input != no_node) operands.push_back(name_of(input));
  }
  const auto infix = [&](std::string_view sign) { return join(operands, sign); };
  const auto call = [&](std::string_view name) { return fmt::format("{}({})", name, join(operands)); };
  const auto draw = [&](std::string_view name, std::string_view where) {
    return fmt::format("{}({}({}, {}))", exact ? "widen" : "", name, random_key(term.index), where);
  };
  const std::string value = [&]() -> std::string {
    switch (term.op) {
      case Op::truth: return term.value != 0 ? "all_lanes()" : "no_lanes()";
      case Op::input: return fmt::format("{}(input[{}])", exact ? "" : "narrow", term.index);
      case Op::state: return fmt::format("x[{}]", term.index);
      case Op::tangent: return fmt::format("in[k][{}]", term.index);
      case Op::mode: return fmt::format("at.mode[{}]", term.index);
      case Op::direction: return fmt::format("at.direction[{}]", term.index);
      case Op::shared: return fmt::format("at.shared[{}]", term.index);
      case Op::event: return "at.event";
      case Op::past: return fmt::format("recall<ScanSystem, false>({}, c, x, at)", term.index);
      case Op::past_rate: return fmt::format("recall<ScanSystem, true>({}, c, x, at)", term.index);
      case Op::wiener: return fmt::format("at.noise[{}]", term.index);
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
      case Op::add: {
        const auto jump = jump_in(term);
        if (!jump) return infix(" + ");
        const auto [condition, first, second] = graph_[term.operands[*jump]].operands;
        return fmt::format("add_either({}, {}, {}, {}, at.is_straggler)", operands[1 - *jump],
                           name_of(condition), name_of(first), name_of(second));
      }
      case Op::multiply: return infix(" * ");
      case Op::divide: {
        if (exact || is_power_of_two(graph_.number_of(term.operands[1]))) return infix(" / ");
        if (calls_ == Calls::apart && !scan_.single_precision) return call("apart::divide");
        const bool hurried = calls_ == Calls::hurried;
        if (const auto inverse = inverse_for(term))
          return fmt::format("{}divide_by({}, {})", hurried ? "hurry." : "", join(operands), *inverse);
        return hurried ? call("hurry.divide") : infix(" / ");
      }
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
      case Op::pair: return operands[0];
      case Op::gridded:
      case Op::gap: {
        // A term that stays the same along the orbit is written here only for prepare().
        Names arguments = (term.depends & on_orbit) != 0 ? grid_arguments(term) : Names{};
        for (const Node input : arguments.empty() ? graph_.arguments_of(term) : Nodes{})
          arguments.push_back(fmt::format("{}({})", exact ? "" : "widen", name_of(input)));
        return fmt::format("{}({}.value[0])", exact ? "" : "narrow", call_of_grid({node}, arguments));
      }
      case Op::table:
      case Op::table_slope:
      case Op::entry: return fmt::format("look_up({}, {})", view_of(term), join(operands));
      default: {
        const bool hurried = calls_ == Calls::hurried && can_be_hurried(term.op);
        const bool apart = calls_ == Calls::apart && !exact && is_in_library(term.op);
        return (hurried ? "hurry." : apart ? "apart::" : "") + call(find_builtin(term.op)->name);
      }
    }
  }();
  return fmt::format("    const {} {} = {};\n",
                     term.is_condition() ? "Mask"
                     : exact             ? "Wide"
                                         : "Real",
                     variable(node), value);
}

// In single precision, a forcing term would lose its phase within a few hundred periods. So terms of time
// and parameters alone are computed in double, and rounded where they meet the state.
bool Emitter::is_exact(Node node) const {
  return scan_.single_precision && (graph_[node].depends & on_orbit) == on_time;
}

std::string Emitter::operand(Node node, bool exact) {
  if (is_given(node)) return given(node, exact);
  if (const auto found = passed_.find(node); found != passed_.end())
    return fmt::format("t[{}]", found->second);
  const Term& term = graph_[node];
  if (exact && term.op == Op::negate && !is_exact(node)) return "(-" + operand(term.operands[0], true) + ")";
  if (!is_hoisted(node)) {
    return is_exact(node) && !exact && !term.is_condition() ? "narrow(" + variable(node) + ")"
                                                            : variable(node);
  }
  const auto [entry, added] = (exact ? exact_slots_ : slots_).try_emplace(node, constants_);
  if (added) constants_ += exact ? 3 : 1;
  return exact ? fmt::format("(widen(c[{0}]) + widen(c[{0} + 1]) + widen(c[{0} + 2]))", entry->second)
               : fmt::format("c[{}]", entry->second);
}

std::string Emitter::statements(Node node, std::set<Node>& defined) {
  const bool exact = is_exact(node);
  const auto name_of = [&](Node input) { return operand(input, exact); };
  const Term& term = graph_[node];
  defined.insert(node);
  if (term.op != Op::rarely) return definition(node, name_of, exact);

  std::string rare;
  Nodes local = graph_.usually_needed_by(
      {term.operands[1]}, [&](Node input) { return needs_no_line(input) || defined.contains(input); });
  std::erase_if(local, [&](Node input) { return needs_no_line(input) || defined.contains(input); });
  for (const Node input : local) rare += statements(input, defined);
  for (const Node input : local) defined.erase(input);
  const std::string condition = name_of(term.operands[0]);
  const std::string first = name_of(term.operands[1]);
  return fmt::format(
      "    {0} {1} = {2};\n    if (any({3})) {{\n{4}    {1} = select({3}, {5}, {1});\n    }}\n",
      exact ? "Wide" : "Real", variable(node), name_of(term.operands[2]), condition, rare, first);
}

std::string Emitter::members(const KernelSettings& settings) {
  std::string text;
  for (const KernelSettings::Constant& each : settings.constants) text += constant_member(each, target_);
  for (const KernelSettings::Argument& each : settings.arguments) text += argument_member(each, arguments_);
  for (const KernelSettings::Function& each : settings.functions) text += function(each);
  return text;
}

std::string Emitter::from_inputs(const Nodes& nodes, bool exact) {
  const auto name_of = [&](Node input) { return given_or_variable(input, exact); };
  std::string body;
  for (const Node node : graph_.needed_by(nodes, [&](Node input) { return is_given(input); })) {
    if (!is_given(node)) body += definition(node, name_of, exact);
  }
  return body;
}

std::string Emitter::prepare_function() {
  std::string body;
  for (const bool exact : {false, true}) {
    begin_function(true);
    Nodes hoisted;
    for (const auto& entry : exact ? exact_slots_ : slots_) hoisted.push_back(entry.first);
    body += "    {\n" + from_inputs(hoisted, exact);
    for (const auto& [node, slot] : exact ? exact_slots_ : slots_) {
      body += exact ? fmt::format("    split_exactly({}, c + {});\n", variable(node), slot)
                    : fmt::format("    c[{}] = {};\n", slot, variable(node));
    }
    body += "    }\n";
  }
  for (const auto& [node, slot] : inverse_slots_)
    body += fmt::format("    c[{}] = inverse_of_divisor(c[{}]);\n", slot, slots_.at(node));
  std::string grids;
  for (const auto& [index, members] : grids_)
    grids += fmt::format("  struct Data{} {{\n{}  }};\n", index, members);
  return fmt::format(
      "{}  static DYN_INLINE void prepare(const Wide* input, const u64* points, Real* c) {{\n{}  }}\n", grids,
      body);
}

}  // namespace dynscan
