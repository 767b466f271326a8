// The expression graph. Equal terms are one node, operands come before their users, and the user's
// order of operations is kept.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

namespace dynscan {

struct DataArray;

// clang-format off
enum class Op : std::uint8_t {
  // Leaves. `index` tells which input, variable or place of drawing.
  number, truth, input, state, tangent, time, uniform, normal, point_uniform, point_normal,
  // For flows: the side of a switch (`time_mode` if time alone throws it), a component of a direction to
  // differentiate along, and an event's number.
  mode, time_mode, direction, event,
  // For flows too: a term that the stage of a step has computed already.
  shared,
  // The value that a variable had earlier, and the rate that it had then; `index` tells which of the graph's
  // delays. Also a white noise.
  past, past_rate, wiener,
  // In a network, while a sum is being read: a term of the node that it runs over.
  partner,
  // What a system file gives: a variable's next value or rate, and the code of the state's symbol.
  source, source_symbol,
  // Its operand's value. Nothing is folded or fused through it, so that a parameter gives the same
  // bits whether it is fixed or scanned.
  parameter,
  negate, add, multiply, divide, fma, select,
  // A select whose condition seldom holds, so that kernels compute its first choice only when it does.
  rarely,
  // A derivative, or 0 where that is not finite because the second operand is huge: 1/(1 + exp(x)) is flat
  // where exp(x) overflows.
  saturated,
  // Holds the last two of a call's four arguments, as a term has room for three. Its value means nothing.
  pair,
  less, less_equal, equal,
  // Conditions on a term's size, which depend on the precision and are no switches of a flow: it is so small
  // that a series beats a quotient of differences, or so large that it is about to overflow.
  near_zero, huge,
  both, either, invert,
  abs, sign, floor, ceil, round, mod, min, max, sqrt, cbrt, exp, log, log2, log10,
  sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh, hypot, pow,
  expm1, log1p, exprel, erf, erfc, lgamma,
  // Of the graph's array `index`: a table's broken line and the slope of that, and an entry by one or two indices.
  table, table_slope, entry,
  // Of gridded data: the derivative whose code is `value`, and the dyn::Gap that leaves them without one.
  gridded, gap,
};
// clang-format on

struct Builtin {
  std::string_view name;
  Op op;
  int arity;
  int cost;  // roughly, in multiplications
  double (*evaluate)(double, double);
};
std::span<const Builtin> builtins();
const Builtin* find_builtin(Op op);

using Node = std::int32_t;
using Nodes = std::vector<Node>;
constexpr Node no_node = -1;

enum Dependence : unsigned {
  on_point = 1,
  on_state = 2,
  on_time = 4,
  on_noise = 8,
  on_tangent = 16,
  on_orbit = on_state | on_time | on_noise | on_tangent,
};

struct Term {
  Op op = Op::number;
  std::array<Node, 3> operands{no_node, no_node, no_node};
  double value = 0;
  int index = 0;
  unsigned depends = 0;
  const DataArray* array = nullptr;  // if it reads one

  bool calls_grid() const { return op == Op::gridded || op == Op::gap; }
  bool is_condition() const { return op == Op::truth || (op >= Op::less && op <= Op::invert); }
};

struct Delay {
  int variable = 0;
  Node lag = no_node;

  bool operator==(const Delay&) const = default;
};

// A term's value from those of its operands. The precision only decides what counts as near zero or huge.
double evaluate(const Term& term, double a, double b, double c, bool single_precision = false);

// Operations on numbers alone are carried out at once, in double precision.
class Graph {
 public:
  const Term& operator[](Node node) const { return terms_[static_cast<std::size_t>(node)]; }
  std::size_t size() const { return terms_.size(); }
  std::optional<double> number_of(Node node) const;
  // Also through parameters, if none of them is scanned. What goes into a kernel must not depend on this.
  std::optional<double> fixed_value(Node node) const;
  // In double precision. `given` has the values of leaves, and of any other nodes that it likes.
  std::vector<double> values(const Nodes& outputs,
                             const std::function<std::optional<double>(Node)>& given) const;
  unsigned depends(const Nodes& nodes) const;
  // The nodes that `outputs` are made from, themselves included, operands first. What a `given` node is
  // made from is not needed.
  Nodes needed_by(const Nodes& outputs, const std::function<bool(Node)>& given = {}) const {
    return gather(outputs, given, true);
  }
  // Without those that only the first choice of a `rarely` needs.
  Nodes usually_needed_by(const Nodes& outputs, const std::function<bool(Node)>& given = {}) const {
    return gather(outputs, given, false);
  }
  int cost(const Nodes& outputs) const;

  Node number(double value);
  Node truth(bool value);
  Node leaf(Op op, int index = 0);
  // A variable's value `lag` earlier. It is a leaf, so the lag is not among what it is made from.
  Node delayed(int variable, Node lag);
  const std::vector<Delay>& delays() const { return delays_; }
  void add_array(std::shared_ptr<const DataArray> array) { arrays_.push_back(std::move(array)); }
  const std::vector<std::shared_ptr<const DataArray>>& arrays() const { return arrays_; }
  // Reads an array that was added. It is never carried out at once, as no data may get into a kernel's text.
  Node look_up(Op op, const DataArray& array, Node a, Node b = no_node);
  // The same for gridded data. The host never reads those, so to it the term is one that varies.
  Node call_grid(Op op, const DataArray& array, Nodes arguments, int code = 0);
  // Those of such a call.
  Nodes arguments_of(const Term& call) const;
  // Each call gives a node of its own, whatever the value, so that a scan's shape does not change where two
  // parameters happen to be equal.
  Node parameter(Node value);
  // The same, but equal terms give one node: for a term of dynscan's own that must keep its rounding.
  Node opaque(Node value) { return make(Op::parameter, value); }

  // The same operation on other operands.
  Node with_operands(Node node, const std::array<Node, 3>& operands);

  // The same terms with other nodes in place of those for which `replacement` gives one.
  Nodes substituted(const Nodes& outputs, const std::function<std::optional<Node>(Node)>& replacement);

  Node negate(Node a);
  // Becomes a fused multiply-add if exactly one side is a product. Fusing one of two products would
  // break the symmetry of a system such as two coupled maps.
  Node add(Node a, Node b);
  // Fuses even where both sides are products.
  Node fused_add(Node a, Node b);
  Node subtract(Node a, Node b) { return add(a, negate(b)); }
  Node multiply(Node a, Node b);
  Node divide(Node a, Node b);
  Node power(Node base, Node exponent);
  Node call(Op op, Node a, Node b = no_node);

  Node compare(Op op, Node a, Node b);
  Node combine(Op op, Node a, Node b);
  Node invert(Node a);
  Node select(Node condition, Node a, Node b);
  Node rarely(Node condition, Node a, Node b) { return a == b ? a : make(Op::rarely, condition, a, b); }
  Node saturated(Node rate, Node cause) { return make(Op::saturated, rate, cause); }
  Node near_zero(Node a) { return make(Op::near_zero, a); }
  Node huge(Node a) { return make(Op::huge, a); }

  // A condition counts as 1 or 0, and a number holds where it is not 0.
  Node as_real(Node a);
  Node as_condition(Node a);

 private:
  Nodes gather(const Nodes& outputs, const std::function<bool(Node)>& given, bool with_rare) const;
  int number_of_array(const DataArray& array) const;
  Node intern(Term term);
  Node make(Op op, Node a, Node b = no_node, Node c = no_node);
  std::optional<std::array<Node, 2>> factors(Node a);

  std::vector<Term> terms_;
  std::vector<Delay> delays_;
  std::vector<std::shared_ptr<const DataArray>> arrays_;
  int parameters_ = 0;
  std::map<std::tuple<Op, std::array<Node, 3>, std::uint64_t, int>, Node> known_;
};

}  // namespace dynscan
