// The part of the Scope that reads uses of system.data.
#include <fmt/core.h>

#include "model/data_array.hpp"
#include "model/scope.hpp"

namespace dynscan {

void Scope::declare_data(const Text& name, const std::shared_ptr<DataArray>& array) {
  declare({.kind = Symbol::Kind::data, .name = name, .array = array});
  graph_.add_array(array);
}

DataArray* Scope::array_named(const std::string& name, const Frame& frame) const {
  const auto symbol = symbols_.find(name);
  return symbol == symbols_.end() || frame.arguments.contains(name) ? nullptr : symbol->second.array.get();
}

Node Scope::lower_whole_array(const DataArray& array) {
  if (array.gridded)
    throw Extension::Refusal{fmt::format("'{}' has no arguments", array.name),
                             "it is " + array.description()};
  if (const auto node = extension_ ? extension_->whole_array(array) : std::nullopt) return *node;
  const std::string example = array.is_vector() ? "write {0}[0] for its first"
                              : array.columns == 2
                                  ? "write {0}(t) to interpolate it, or {0}[0,1] for an entry"
                                  : "write {0}[0,1] for an entry";
  throw Extension::Refusal{fmt::format("'{}' is {}", array.name, array.description()),
                           fmt::format(fmt::runtime(example), array.name)};
}

Node Scope::lower_entry(const Syntax& tree, const Frame& frame, const DataArray& array) {
  const std::size_t count = tree.operands.size() - 1;
  if (array.gridded)
    frame.fail(tree, fmt::format("'{}' is given indices", array.name), "it is " + array.description());
  if (count > 2 || (count == 1 && !array.is_vector())) {
    frame.fail(tree, fmt::format("'{}' is given {}", array.name, count == 1 ? "1 index" : "too many indices"),
               fmt::format("it is {}", array.description()));
  }
  Nodes indices(2, no_node);
  for (std::size_t i = 0; i < count; ++i) {
    const Syntax& written = tree.operands[i + 1];
    indices[i] = graph_.as_real(lower(written, frame));
    const u64 size = count == 1 ? array.values.size() : i == 0 ? array.rows : array.columns;
    // A function is checked with made-up arguments, which need not suit the array.
    if (checking_) continue;
    if (const double index = graph_.fixed_value(indices[i]).value_or(0); !dyn::is_index(index, size)) {
      frame.fail(written, fmt::format("the index {} of '{}'", index, array.name),
                 fmt::format("it must be a whole number from 0 to {}", size - 1));
    }
    if (extension_) extension_->check_index(array, written, indices[i], size);
  }
  return graph_.look_up(Op::entry, array, indices[0], indices[1]);
}

Node Scope::lower_table(DataArray& array, const Nodes& operands) {
  if (array.gridded) return lower_gridded(array, operands);
  if (const auto obstacle = array.make_function())
    throw Extension::Refusal{fmt::format("'{}' is used as a function", array.name), *obstacle};
  if (operands.size() != 1) {
    throw Extension::Refusal{
        fmt::format("'{}' is given {}", array.name, counted(operands.size(), "argument")),
        fmt::format("a table takes 1, and an entry is written {}[0,1]", array.name)};
  }
  return graph_.look_up(Op::table, array, graph_.as_real(operands[0]));
}

}  // namespace dynscan
