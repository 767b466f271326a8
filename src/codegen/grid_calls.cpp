// The part of the Emitter that calls gridded data. Only their number of axes, the interpolation and the type
// of their values are part of the kernel's shape.
#include <fmt/core.h>

#include "codegen/emitter.hpp"
#include "data/gridded.hpp"
#include "model/data_array.hpp"

namespace dynscan {
namespace {

// The body of the struct that kernels/data/calls.hpp takes.
std::string grid_maker(const std::shared_ptr<const Gridded>& data, ArgumentBlock& arguments) {
  const std::string block = arguments.address({1 + 2 * data->axes.size(), [data] { return data->load(); }});
  const std::string_view type = data->in_floats ? "float" : "double";
  Names widths;
  Names axes;
  for (std::size_t k = 0; k < data->axes.size(); ++k) {
    const dyn::GridAxis view = data->view_of(k);
    Names members{fmt::format("reinterpret_cast<const GridCell*>(block({}))", 2 * k + 1),
                  fmt::format("reinterpret_cast<const SplineCell*>(block({}))", 2 * k + 2),
                  arguments.count(view.stride)};
    for (const double number : {view.last_cell, view.first, view.last, view.low, view.high, view.density,
                                view.period, view.per_period, view.origin})
      members.push_back(arguments.number(number));
    axes.push_back("{" + join(members) + "}");
    widths.emplace_back(data->axes[k].cubic ? "4" : "2");
  }
  return fmt::format(
      "    static DYN_INLINE u64 block(int i) {{ return {0}; }}\n"
      "    static DYN_INLINE DataGrid<{1}, {2}> make() {{\n"
      "      return {{reinterpret_cast<const {1}*>(block(0)), {{{3}}}}};\n    }}\n",
      block, type, join(widths), join(axes));
}

}  // namespace

std::string Emitter::call_of_grid(const Nodes& calls, const Names& arguments) {
  const Term& first = graph_[calls[0]];
  if (!grids_.contains(first.index)) grids_[first.index] = grid_maker(first.array->gridded, arguments_);
  Names parameters{fmt::format("ScanSystem::Data{}", first.index)};
  for (const Node call : first.op == Op::gap ? Nodes{} : calls)
    parameters.push_back(fmt::format("{}", static_cast<int>(graph_[call].value)));
  return fmt::format("{}<{}>({{{{{}}}}})", first.op == Op::gap ? "find_gaps" : "interpolate",
                     join(parameters), join(arguments));
}

// In single precision, a time such as hours since 1900 would lose its minutes.
Names Emitter::grid_arguments(const Term& call) {
  Names arguments;
  for (const Node node : graph_.arguments_of(call)) {
    const bool exact = scan_.single_precision && (graph_[node].depends & on_orbit & ~on_time) == 0;
    arguments.push_back(exact ? operand(node, true) : "widen(" + operand(node, false) + ")");
  }
  return arguments;
}

std::string Emitter::joint_calls(Node call, const Nodes& nodes, std::set<Node>& defined) {
  const Term& term = graph_[call];
  Nodes calls;
  for (const Node node : nodes) {
    const Term& other = graph_[node];
    if (other.op == term.op && other.array == term.array && other.operands == term.operands)
      calls.push_back(node);
  }
  // The nodes' own order would depend on what else the graph has seen.
  std::ranges::sort(calls, {}, [&](Node node) { return graph_[node].value; });
  const std::string found = variable(call) + "_all";
  std::string lines =
      fmt::format("    const auto {} = {};\n", found, call_of_grid(calls, grid_arguments(term)));
  const bool exact = is_exact(call);
  for (std::size_t i = 0; i < calls.size(); ++i) {
    defined.insert(calls[i]);
    lines += fmt::format("    const {} {} = {}({}.value[{}]);\n", exact ? "Wide" : "Real", variable(calls[i]),
                         exact ? "" : "narrow", found, i);
  }
  return lines;
}

}  // namespace dynscan
