// Writes graph nodes and settings as C++. Values are named by their node's number.
#pragma once

#include <map>
#include <set>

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
  std::size_t constants() const { return constants_; }

 private:
  std::string function(const KernelSettings::Function& function);
  // Defines a node, and adds it to `defined`. What only a rare choice needs is computed in a branch.
  std::string statements(Node node, std::set<Node>& defined);
  bool needs_no_line(Node node) const;
  std::string operand(Node node, bool exact);
  bool is_exact(Node node) const;
  bool is_literal(Node node) const;
  bool is_hoisted(Node node) const;
  // Where `name_of` gives the operands' names.
  template <class NameOf>
  std::string definition(Node node, NameOf name_of, bool exact = false) const;
  std::string literal(Node node, bool exact = false) const;
  // Computes `nodes` from the axes' values alone, in a block of its own that ends with `stores`.
  std::string from_inputs(const Nodes& nodes, const std::string& stores, bool exact) const;

  const Scan& scan_;
  const Graph& graph_;
  std::map<Node, std::size_t> slots_;
  std::map<Node, std::size_t> exact_slots_;  // three floats each, which add up to the double
  std::size_t constants_ = 0;
};

}  // namespace dynscan
