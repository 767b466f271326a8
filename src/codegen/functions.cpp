// The part of the Emitter that puts the lines of terms together into functions.
#include <fmt/core.h>

#include <algorithm>

#include "codegen/emitter.hpp"
#include "codegen/pieces.hpp"

namespace dynscan {

std::string Emitter::sine_with_cosine(Node sine, Node cosine, std::set<Node>& defined) {
  const bool exact = is_exact(sine);
  defined.insert({sine, cosine});
  const std::string first = variable(sine);
  const std::string second = variable(cosine);
  return fmt::format("    {0} {1}, {2};\n    {4}sin_cos({3}, {1}, {2});\n", exact ? "Wide" : "Real", first,
                     second, operand(graph_[sine].operands[0], exact),
                     calls_ == Calls::hurried ? "hurry." : "");
}

std::string Emitter::exact_function(const KernelSettings::Function& function) {
  begin_function(true);
  std::string body = from_inputs(function.outputs, true);
  for (std::size_t i = 0; i < function.outputs.size(); ++i)
    body += fmt::format("    out[{}] = {};\n", i, given_or_variable(function.outputs[i], true));
  return fmt::format(
      "  static DYN_INLINE void {}(const Wide* input, const u64* points, Wide* out) {{\n{}  }}\n",
      function.name, body);
}

bool Emitter::gains_from_hurry(const Nodes& nodes) const {
  // Calls of gridded data would be compiled twice, and outweigh the gain.
  if (std::ranges::any_of(nodes, [&](Node node) { return graph_[node].calls_grid(); })) return false;
  return target_ == Target::gpu && !scan_.single_precision && !cold_ &&
         std::any_of(nodes.begin(), nodes.end(), [&](Node node) { return can_be_hurried(graph_[node].op); });
}

Nodes Emitter::needed_by(const Nodes& outputs) const {
  Nodes nodes = graph_.usually_needed_by(outputs, [&](Node input) { return needs_no_line(input); });
  std::erase_if(nodes, [&](Node node) { return needs_no_line(node); });
  return nodes;
}

std::array<std::string, 2> Emitter::lines_for(const Nodes& nodes) {
  const auto is_circular = [&](Node node) {
    return (graph_[node].op == Op::sin || graph_[node].op == Op::cos) && calls_ != Calls::apart;
  };
  std::map<Node, Nodes> of_angle;
  for (const Node node : nodes) {
    if (is_circular(node)) of_angle[graph_[node].operands[0]].push_back(node);
  }
  std::array<std::string, 2> lines;
  bool called = false;
  std::set<Node> defined;
  for (const Node node : nodes) {
    const Term& term = graph_[node];
    if (defined.contains(node)) continue;
    if (term.op == Op::source && !std::exchange(called, true))
      lines[0] += "    Real next[ScanSystem::dimension];\n    source_step<ScanSystem>(c, x, at, next);\n";
    if (is_circular(node) && of_angle[term.operands[0]].size() == 2) {
      const Node other = of_angle[term.operands[0]][1];
      lines[0] += term.op == Op::sin ? sine_with_cosine(node, other, defined)
                                     : sine_with_cosine(other, node, defined);
    } else if (term.op == Op::gridded) {
      lines[0] += joint_calls(node, nodes, defined);
    } else {
      lines[(term.depends & on_tangent) != 0 ? 1 : 0] += statements(node, defined);
    }
  }
  return lines;
}

std::array<std::string, 2> Emitter::lines_in_pieces(const KernelSettings::Function& function,
                                                    const Nodes& nodes, std::string& definitions) {
  if (target_ == Target::gpu) calls_ = Calls::apart;
  const bool tangent = function.takes_vectors();
  const auto can_be_passed = [&](Node node) {
    return !graph_[node].is_condition() && !is_exact(node) && graph_[node].op != Op::pair;
  };
  std::array<std::string, 2> calls;
  std::size_t places = function.outputs.size();
  std::size_t number = 0;
  for (const Piece& piece : cut_into_pieces(graph_, nodes, function.outputs, can_be_passed)) {
    variables_.clear();
    Nodes wanted = piece.passes;
    for (const std::size_t output : piece.outputs) wanted.push_back(function.outputs[output]);
    const auto [shared, each_vector] = lines_for(needed_by(wanted));
    std::string body = shared + each_vector;
    for (const std::size_t output : piece.outputs)
      body += fmt::format("    t[{}] = {};\n", output, operand(function.outputs[output], false));
    for (const Node node : piece.passes) {
      body += fmt::format("    t[{}] = {};\n", places, operand(node, false));
      passed_[node] = places++;
    }
    const std::string name = fmt::format("{}_piece{}", function.name, number++);
    definitions += fmt::format(
        "  static DYN_APART void {}(const Real* c, const Real* x, const Moment& at, {}Real* __restrict__ t) "
        "{{\n{}  }}\n",
        name, piece.of_vector ? fmt::format("const Real (*in)[{}], int k, ", scan_.system.arguments()) : "",
        body);
    calls[piece.of_vector ? 1 : 0] +=
        fmt::format("    {}(c, x, at, {}t);\n", name, piece.of_vector ? "in, k, " : "");
  }
  calls[0].insert(0, fmt::format("    Real t[{}];\n", places));
  calls[1] += fmt::format("    DYN_ROLLED\n    for (int i = 0; i < {}; ++i) out{}[i] = t[i];\n",
                          function.outputs.size(), tangent ? "[k]" : "");
  return calls;
}

std::string Emitter::function(const KernelSettings::Function& function) {
  using Form = KernelSettings::Function::Kind;
  if (function.kind == Form::exact_terms) return exact_function(function);
  begin_function(function.kind == Form::start_terms);
  const bool tangent = function.takes_vectors();
  const Nodes nodes = needed_by(function.outputs);
  std::string pieces;
  std::array<std::string, 2> lines;
  // All values are computed before any is stored, so the output may be the input.
  const auto stores = [&] {
    std::string text;
    for (std::size_t i = 0; i < function.outputs.size(); ++i)
      text +=
          fmt::format("    out{}[{}] = {};\n", tangent ? "[k]" : "", i, operand(function.outputs[i], false));
    return text;
  };
  // A system file is one call, and a field's functions must be inlined into its loop over sites.
  const bool is_free = !scan_.system.source && !scan_.system.is_field();
  if (is_free && needs_pieces(graph_, nodes, function.outputs)) {
    lines = lines_in_pieces(function, nodes, pieces);
  } else if (function.kind == Form::joint_terms) {
    std::set<Node> defined;
    for (const Node output : function.outputs) {
      for (const Node node : needed_by({output}))
        lines[1] += defined.contains(node) ? "" : statements(node, defined);
    }
    lines[1] += stores();
  } else if (is_free && !tangent && gains_from_hurry(nodes)) {
    calls_ = Calls::hurried;
    lines[0] = "    {\n    Hurry hurry;\n" + lines_for(nodes)[0];
    lines[0] +=
        "    if (__builtin_expect(hurry.was_right(), 1)) {\n" + stores() + "    return;\n    }\n    }\n";
    calls_ = Calls::apart;
    lines[0] += lines_for(nodes)[0];
    lines[1] = stores();
  } else {
    lines = lines_for(nodes);
    lines[1] += stores();
  }
  if (!tangent) {
    return fmt::format(
        "{}  static DYN_INLINE void {}(const Real* c, const Real* x, const Moment& at, Real* out) {{\n{}{}  "
        "}}\n",
        pieces, function.name, lines[0], lines[1]);
  }
  return fmt::format(
      "{0}  template <int Count>\n"
      "  static DYN_INLINE void {1}(const Real* c, const Real* x, const Moment& at, const Real (*in)[{2}], "
      "Real (*out)[{3}]) {{\n"
      "{4}    DYN_UNROLL_VECTORS\n    for (int k = 0; k < Count; ++k) {{\n{5}    }}\n  }}\n",
      pieces, function.name, scan_.system.arguments(), function.outputs.size(), lines[0], lines[1]);
}

}  // namespace dynscan
