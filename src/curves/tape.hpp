// Terms of the graph as a flat list of operations, which the host runs in double precision.
#pragma once

#include "curves/linear.hpp"
#include "model/graph.hpp"

namespace dynscan::curves {

// A place where the equations change their form. Its *mode* says which form holds: the sign of the argument,
// or the argument's whole part. With the modes held, the equations are smooth, also beyond the switch.
struct Switch {
  enum class Rule { positive, not_negative, whole_part };

  Node argument = no_node;
  Node mode = no_node;  // the leaf that stands for it in the equations
  Rule rule = Rule::positive;
  bool is_kink = false;  // it comes from abs, min or max, so the equations are continuous across it
};

// The same terms with a mode in place of each comparison, rounding and kink of the state or of time, which
// it adds to `switches`.
Nodes with_modes(Graph& graph, const Nodes& terms, std::vector<Switch>& switches);
void add_switch(Graph& graph, std::vector<Switch>& switches, Switch added);

// A mode that is NaN is not held: it follows its argument.
struct Place {
  Vector x;
  double time = 0;
  Vector modes;
};

class Tape {
 public:
  Tape() = default;
  Tape(const Graph& graph, const Nodes& outputs, const std::vector<Switch>& switches = {});

  // Computes all that does not change along an orbit.
  void set_inputs(const Vector& inputs);
  // The outputs, which last until the next call.
  const Vector& run(const Place& at);

 private:
  struct Operation {
    Op op = Op::number;
    Switch::Rule rule = Switch::Rule::positive;
    int result = 0;
    int a = 0, b = 0, c = 0;  // the operands' places in `values_`
    int index = 0;
    double (*function)(double, double) = nullptr;
  };

  std::vector<Operation> fixed_, moving_;
  std::vector<Term> terms_;  // like `values_`
  std::vector<int> output_places_;
  Vector values_, outputs_;
};

}  // namespace dynscan::curves
