#include "model/elements/weak_form.hpp"

#include "model/chain_rule.hpp"

namespace dynscan {
namespace {

// Of two vectors. no_node if it is plainly 0.
Node inner_product(Graph& graph, const Nodes& a, const Nodes& b) {
  Sparse s(graph);
  Node sum = no_node;
  for (std::size_t i = 0; i < a.size(); ++i) sum = s.add(sum, s.multiply(s.sparse(a[i]), s.sparse(b[i])));
  return sum;
}

// The leaves of a vector, which follow one another.
Nodes vector_at(const PointTerms& terms, int first_leaf) {
  Nodes components;
  for (int axis = 0; axis < terms.layout.space; ++axis) components.push_back(terms.leaf(first_leaf + axis));
  return components;
}

// coth(x) - 1/x, for x >= 0. Near 0 that difference cancels, and its series takes over.
Node langevin(Graph& g, Node x) {
  const Node one = g.number(1);
  const Node square = g.multiply(x, x);
  Node series = g.number(2.0 / 93555);
  for (const double coefficient : {-1.0 / 4725, 2.0 / 945, -1.0 / 45, 1.0 / 3})
    series = g.add(g.multiply(series, square), g.number(coefficient));
  const Node is_small = g.compare(Op::less, x, g.number(0.1));
  const Node near = g.multiply(series, x);
  const Node cotangent = g.divide(one, g.call(Op::tanh, x));
  return g.select(is_small, near, g.subtract(cotangent, g.divide(one, x)));
}

// Streamline upwinding adds tau b . grad(test function) to each test function, where b is the velocity that
// carries the variable. This gives tau b, with tau = h/(2|b|) (coth(Pe) - 1/Pe) and Pe = |b| h/(2 k). There,
// k is the diffusivity along b, and h the cell's length along b, divided by the element's order.
Nodes upwind_shift(const PointTerms& terms, const Balance& balance, int variable, int order) {
  Graph& g = terms.graph;
  Sparse s(g);
  const dyn::PointLeaves& layout = terms.layout;
  const Nodes carried = terms.slopes(balance.flux, variable);
  Nodes velocity;
  for (int axis = 0; axis < layout.space; ++axis) {
    const Node drift = terms.slopes({balance.source}, layout.jet(variable, 1 + axis))[0];
    velocity.push_back(s.dense(s.negate(s.add(s.sparse(drift), s.sparse(carried[axis])))));
  }
  if (inner_product(g, velocity, velocity) == no_node) return velocity;

  // 2|b|/h, from the rates at which the flow changes the barycentric coordinates.
  Node pace = no_node;
  for (int corner = 0; corner <= layout.space; ++corner)
    pace =
        s.add(pace, g.call(Op::abs, inner_product(g, velocity, vector_at(terms, layout.slope(corner, 0)))));
  pace = s.multiply(g.number(order), pace);
  Nodes half_way;  // h/2 along the flow
  for (const Node component : velocity) half_way.push_back(s.dense(s.divide(s.sparse(component), pace)));
  Nodes conducted;
  for (int axis = 0; axis < layout.space; ++axis)
    conducted.push_back(
        s.dense(inner_product(g, terms.slopes(balance.flux, layout.jet(variable, 1 + axis)), half_way)));

  Node share = g.number(1);
  if (const Node diffusion = inner_product(g, conducted, half_way); diffusion != no_node) {
    const Node square = inner_product(g, half_way, half_way);
    const Node advection = g.multiply(pace, g.multiply(square, square));
    const Node peclet = g.divide(advection, g.call(Op::abs, diffusion));
    share = langevin(g, g.call(Op::min, peclet, g.number(1e17)));
  }
  const Node flows = g.compare(Op::less, g.number(1e-150), pace);
  for (Node& component : half_way)
    component = s.dense(s.select(flows, s.multiply(share, s.sparse(component)), no_node));
  return half_way;
}

void add_slopes(const PointTerms& terms, WeakForm& form) {
  const std::size_t columns = static_cast<std::size_t>(terms.layout.variables) * form.jet;
  form.slopes.resize(form.factors.size() * columns);
  for (int column = 0; column < static_cast<int>(columns); ++column) {
    const Nodes own = terms.slopes(form.factors, terms.layout.jet(column / form.jet, column % form.jet));
    for (std::size_t row = 0; row < own.size(); ++row) form.slopes[row * columns + column] = own[row];
  }
}

}  // namespace

Node outward_flux(const PointTerms& terms, const Nodes& flux, const Field::End& condition) {
  Graph& g = terms.graph;
  Sparse s(g);
  const Nodes normal = vector_at(terms, terms.layout.normal(0));
  std::map<Node, Node> corrected;
  for (int v = 0; v < terms.layout.variables; ++v) {
    if (condition.held[v]) continue;
    const Nodes gradient = vector_at(terms, terms.layout.jet(v, 1));
    const Node own = inner_product(g, normal, gradient);
    for (std::size_t axis = 0; axis < normal.size(); ++axis) {
      const Node along_face = g.subtract(gradient[axis], g.multiply(normal[axis], own));
      corrected[gradient[axis]] = s.add(along_face, s.multiply(normal[axis], s.sparse(condition.values[v])));
    }
  }
  const Nodes there = g.substituted(flux, [&](Node node) {
    return corrected.contains(node) ? std::optional(corrected.at(node)) : std::nullopt;
  });
  return s.dense(inner_product(g, there, normal));
}

// The residual is the integral of (rate - source) times the test function, plus flux . its gradient.
WeakForm form_in_cells(const PointTerms& terms, const Elements& elements) {
  Graph& g = terms.graph;
  Sparse s(g);
  const dyn::PointLeaves& layout = terms.layout;
  const bool second_order = elements.streamline_upwind && elements.order == 2;
  WeakForm form{.jet = second_order ? layout.second_order() : layout.first_order()};
  for (int v = 0; v < layout.variables; ++v) {
    const Balance& balance = elements.balances[v];
    Node rate = no_node;
    if (!elements.steady) {
      const Node change = g.subtract(terms.leaf(v), terms.leaf(layout.base(v)));
      rate = g.multiply(terms.leaf(layout.shift()), change);
    }
    const Node excess = s.add(rate, s.negate(s.sparse(balance.source)));
    form.factors.push_back(s.dense(excess));
    Nodes flux = balance.flux;
    if (elements.streamline_upwind) {
      // The added test function meets the whole equation, so that an exact solution stays one.
      Node residual = excess;
      for (int axis = 0; axis < layout.space; ++axis)
        residual = s.add(residual, s.negate(s.sparse(terms.derivative(flux[axis], axis, second_order))));
      const Nodes shift = upwind_shift(terms, balance, v, elements.order);
      for (int axis = 0; axis < layout.space; ++axis)
        flux[axis] = s.dense(s.add(s.sparse(flux[axis]), s.multiply(s.sparse(shift[axis]), residual)));
    }
    form.factors.insert(form.factors.end(), flux.begin(), flux.end());
  }
  add_slopes(terms, form);
  return form;
}

WeakForm form_on_faces(const PointTerms& terms, const Elements& elements) {
  WeakForm form{.jet = terms.layout.first_order()};
  for (const Balance& balance : elements.balances) form.factors.push_back(terms.graph.negate(balance.inflow));
  add_slopes(terms, form);
  return form;
}

}  // namespace dynscan
