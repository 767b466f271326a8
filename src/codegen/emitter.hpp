// Writes graph nodes and settings as C++. Values are named by their node's number.
#pragma once

#include <map>

#include "scan/scan.hpp"

namespace dynscan {

// Exact, and valid for NVRTC, which has no INFINITY or NAN.
std::string double_literal(double value);

class Emitter {
 public:
  explicit Emitter(const Scan& scan) : scan_(scan), graph_(scan.system.graph) {}

  // The members of a struct.
  std::string members(const KernelSettings& settings);

  // Terms that stay the same along an orbit are computed once, by the function that this writes. Call
  // it last.
  std::string prepare_function() const;
  std::size_t constants() const { return slots_.size(); }

 private:
  std::string function(const KernelSettings::Function& function);
  std::string operand(Node node);
  bool is_literal(Node node) const;
  bool is_hoisted(Node node) const;
  // Where `name_of` gives the operands' names.
  template <class NameOf>
  std::string definition(Node node, NameOf name_of, bool exact = false) const;
  std::string literal(Node node, bool exact = false) const;
  // Computes `nodes` from the axes' values alone; the values go to `array` at `places`.
  std::string from_inputs(const Nodes& nodes, const std::vector<std::size_t>& places, std::string_view array,
                          bool exact) const;

  const Scan& scan_;
  const Graph& graph_;
  std::map<Node, std::size_t> slots_;
};

}  // namespace dynscan
