// A dynamical system, as nodes of one expression graph.
#pragma once

#include "base/text.hpp"
#include "model/c_system.hpp"
#include "model/history.hpp"
#include "model/kinds.hpp"
#include "model/sphere.hpp"

namespace dynscan {

struct System {
  Kind kind;
  Graph graph;
  Names variables;
  Names parameters;
  Names observables;  // the variables, then the recorded terms

  Nodes parameter_values;
  Nodes initial;
  Nodes equations;
  Nodes observed;
  Nodes circumferences;  // no_node where the variable is no angle

  std::optional<CSystem> source;
  History history;
  Names noises;
  Node conserved = no_node;
  std::optional<Sphere> sphere;

  template <class One>
  bool is() const {
    return std::holds_alternative<One>(kind);
  }
  bool is_field() const { return is<Lattice>() || is<Pde>(); }
  bool is_delayed() const { return !history.driving.empty(); }
  bool has_steps() const { return is<Map>() || is<Lattice>(); }
  bool has_rates() const { return is<Ode>() || is<Pde>(); }
  // None unless it is a PDE with finite elements.
  Elements* elements() const { return is<Pde>() ? std::get<Pde>(kind).elements.get() : nullptr; }

  // The parts that some kinds have. It is a mistake to ask another kind for one.
  Ode& ode() { return std::get<Ode>(kind); }
  const Ode& ode() const { return std::get<Ode>(kind); }
  Field& field() { return is<Pde>() ? std::get<Pde>(kind).field : std::get<Lattice>(kind).field; }
  const Field& field() const { return const_cast<System&>(*this).field(); }
  const Steps& steps() const { return is<Map>() ? std::get<Map>(kind).steps : std::get<Lattice>(kind).steps; }
  const Times& times() const {
    return is<Ode>() ? ode().times : is<Pde>() ? std::get<Pde>(kind).times : std::get<Lattice>(kind).times;
  }

  // What a generated function is given of the state, or of a tangent vector.
  std::size_t arguments() const {
    return is_field() ? field().leaves.size() : variables.size() + (is_delayed() ? graph.delays().size() : 0);
  }
  std::size_t dimension() const { return variables.size(); }
};

}  // namespace dynscan
