// Writes graph nodes and settings as C++.
//
// A term gets into a generated function in one of four ways. A number in the equations is a *literal*. A term
// that is the same for the whole scan is an *argument*. One that stays the same along an orbit is *hoisted*:
// prepare() computes it once, into the array `c`. Any other gets a line of its own.
//
// A compiler's time grows faster than the size of a function, and each call of a generated one makes a copy.
// So a large one is cut into *pieces*, which are compiled once, and pass values on through an array.
#pragma once

#include <map>
#include <set>

#include "codegen/arguments.hpp"
#include "codegen/fixed_terms.hpp"
#include "scan/scan.hpp"

namespace dynscan {

class Emitter {
 public:
  Emitter(const Scan& scan, Target target, ArgumentBlock& arguments)
      : scan_(scan),
        graph_(scan.system.graph),
        target_(target),
        arguments_(arguments),
        fixed_(graph_, scan.single_precision) {}

  // The members of a struct.
  std::string members(const KernelSettings& settings);
  // Call it last.
  std::string prepare_function();
  std::size_t constants() const { return constants_; }

 private:
  std::string function(const KernelSettings::Function& function);
  // The lines for these nodes: those that all tangent vectors share, and those for each.
  std::array<std::string, 2> lines_for(const Nodes& nodes);
  // Adds the function's pieces to `definitions`, and returns the lines that call them.
  std::array<std::string, 2> lines_in_pieces(const KernelSettings::Function& function, const Nodes& nodes,
                                             std::string& definitions);
  static bool can_be_hurried(Op op) {
    return op == Op::exp || op == Op::sin || op == Op::cos || op == Op::divide;
  }
  bool gains_from_hurry(const Nodes& nodes) const;
  Nodes needed_by(const Nodes& outputs) const;
  std::string exact_function(const KernelSettings::Function& function);
  // Defines a node, and adds it to `defined`. What only a rare choice needs is computed in a branch.
  std::string statements(Node node, std::set<Node>& defined);
  // Defines the sine and the cosine of one angle.
  std::string sine_with_cosine(Node sine, Node cosine, std::set<Node>& defined);
  // Where `name_of` gives the operands' names.
  template <class NameOf>
  std::string definition(Node node, NameOf name_of, bool exact);
  // Computes `nodes` from the axes' values alone.
  std::string from_inputs(const Nodes& nodes, bool exact);

  // Whether it is a literal or an argument.
  bool is_given(Node node) const;
  bool is_hoisted(Node node) const;
  bool needs_no_line(Node node) const { return is_given(node) || is_hoisted(node) || passed_.contains(node); }
  bool is_exact(Node node) const;

  // These give the text for a node's value, in double precision if `exact`. The first is for a function of
  // the state, and the second for one of the axes' values.
  std::string operand(Node node, bool exact);
  std::string given_or_variable(Node node, bool exact);
  std::string given(Node node, bool exact);
  std::string variable(Node node);
  // The reciprocal that divide_by() needs, if that is the faster way to this quotient.
  std::optional<std::string> inverse_for(const Term& quotient);
  // Which operand of a sum is a choice between two numbers, if add_either() is the faster way to add it.
  std::optional<std::size_t> jump_in(const Term& sum) const;
  std::string random_key(int place);
  // What look_up() needs for a term that reads an array.
  std::string view_of(const Term& term);

  // The expression for some calls of gridded data at one place. Its member `value` has one for each.
  std::string call_of_grid(const Nodes& calls, const Names& arguments);
  Names grid_arguments(const Term& call);
  // Defines all of `nodes` that call the same data at the same place as `call`.
  std::string joint_calls(Node call, const Nodes& nodes, std::set<Node>& defined);

  // `cold` if it runs once an orbit.
  void begin_function(bool cold);

  const Scan& scan_;
  const Graph& graph_;
  const Target target_;
  ArgumentBlock& arguments_;
  const FixedTerms fixed_;

  std::map<std::pair<Node, bool>, std::string> term_arguments_;
  std::map<int, std::string> random_keys_;
  std::map<std::tuple<bool, bool, const DataArray*>, std::string> views_;  // by entry or table, and by arity
  std::map<int, std::string> grids_;  // for each gridded array that is called, the struct that makes its Grid
  std::map<Node, std::size_t> slots_;
  std::map<Node, std::string> given_inverses_;
  std::map<Node, std::size_t> inverse_slots_;
  std::map<Node, std::size_t> exact_slots_;  // three floats each, which add up to the double
  std::size_t constants_ = 0;

  // Of the function being written.
  bool cold_ = false;
  // How it calls the library on a GPU: inline, through kernels/lanes/hurry.hpp, or out of line.
  enum class Calls { plain, hurried, apart } calls_ = Calls::plain;
  std::map<Node, std::size_t> passed_;  // from earlier pieces, with their places in the array `t`
  std::map<Node, std::size_t> variables_;
};

}  // namespace dynscan
