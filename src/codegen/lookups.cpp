// The part of the Emitter that reads system.data. An array's size and address are arguments.
#include <fmt/core.h>

#include "codegen/emitter.hpp"
#include "model/data_array.hpp"

namespace dynscan {

std::string Emitter::view_of(const Term& term) {
  const bool one_operand = term.operands[1] == no_node;
  std::string& view = views_[{term.op == Op::entry, one_operand, term.array}];
  const std::shared_ptr<const DataArray> array = graph_.arrays()[static_cast<std::size_t>(term.index)];
  const auto address = [&](std::string_view type, std::string_view bytes) {
    const auto make = [block = DataBlock{bytes, array}] { return std::vector{block}; };
    return fmt::format("reinterpret_cast<const {}*>({})", type, arguments_.address({1, make}));
  };
  if (view.empty() && term.op != Op::entry) {
    view = join({address("Knot", bytes_of(array->knots)), arguments_.count(array->knots.size()),
                 arguments_.number(array->knot_density())});
  } else if (view.empty()) {
    const Numbers& values = array->values;
    Names members{address("double", {reinterpret_cast<const char*>(values.data()), values.size_bytes()})};
    if (array->is_sparse()) {
      members.push_back(address("u32", bytes_of(array->row_starts)));
      members.push_back(address("u32", bytes_of(array->entry_columns)));
    }
    members.push_back(arguments_.count(one_operand ? values.size() : array->rows));
    members.push_back(one_operand ? "1" : arguments_.count(array->columns));
    view = join(members);
  }
  return fmt::format("{}{{{}}}",
                     term.op == Op::table         ? "BrokenLine<false>"
                     : term.op == Op::table_slope ? "BrokenLine<true>"
                     : array->is_sparse()         ? "SparseEntries"
                                                  : "DenseEntries",
                     view);
}

}  // namespace dynscan
