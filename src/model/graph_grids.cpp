// The part of the Graph that holds calls of gridded data.
#include <algorithm>

#include "data/gridded.hpp"
#include "model/data_array.hpp"
#include "model/graph.hpp"

namespace dynscan {

int Graph::number_of_array(const DataArray& array) const {
  const auto own = std::ranges::find_if(arrays_, [&](auto& each) { return each.get() == &array; });
  return static_cast<int>(own - arrays_.begin());
}

Node Graph::call_grid(Op op, const DataArray& array, Nodes arguments, int code) {
  const unsigned of_arguments = depends(arguments);
  if (arguments.size() == 4) arguments[2] = make(Op::pair, arguments[2], arguments[3]);
  arguments.resize(3, no_node);
  return intern({.op = op,
                 .operands = {arguments[0], arguments[1], arguments[2]},
                 .value = static_cast<double>(code),
                 .index = number_of_array(array),
                 .depends = of_arguments | on_point,
                 .array = &array});
}

Nodes Graph::arguments_of(const Term& call) const {
  const auto [a, b, c] = call.operands;
  const std::size_t rank = call.array->gridded->axes.size();
  if (rank < 4) return {call.operands.begin(), call.operands.begin() + rank};
  if ((*this)[c].op != Op::pair) throw std::logic_error("the arguments of gridded data were taken apart");
  return {a, b, (*this)[c].operands[0], (*this)[c].operands[1]};
}

}  // namespace dynscan
