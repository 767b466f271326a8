// The kinds of system, each with its clock. src/kinds has what each of them does: how its orbit is read, when
// its analyses begin, and what its kernel is told.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "base/device_data.hpp"
#include "model/field.hpp"
#include "model/graph.hpp"

namespace dynscan {

// An orbit that is measured in steps.
struct Steps {
  u64 count = 0;  // with the transient
  u64 transient = 0;
};

// An orbit that is measured in time. These are nodes, since they may depend on parameters.
struct Times {
  Node start = no_node;
  Node time = no_node;  // with the transient; negative backward
  Node transient = no_node;
  Node dt = no_node;        // infinite if there is none
  Node interval = no_node;  // between samples, or stroboscopic points
};

struct Map {
  Steps steps;
};

// Where `zero` crosses 0, the state becomes `reset`.
struct Event {
  Node zero = no_node;
  int direction = 0;  // 1 up, -1 down, 0 both
  Nodes reset;
};

struct Ode {
  enum class Method { rk4, tsit5, rosenbrock, taylor, symplectic, heun, euler };
  enum class Section { none, zero, maxima, every };

  Times times;

  Method method = Method::tsit5;
  bool adaptive = true;
  double rtol = 1;
  std::vector<std::optional<double>> atol;  // for each variable; none if it follows the orbit
  u64 max_steps = 0;
  bool settles = false;  // an orbit that has converged leaps to near its end
  // For a symplectic method: whether each variable is a momentum; empty if they cannot be moved in turn.
  std::vector<bool> momenta;

  // For each white noise, its factor in each equation; no_node for none.
  std::vector<Nodes> diffusion;
  bool has_history = false;

  Section section = Section::none;
  Node section_zero = no_node;
  Node section_peak = no_node;  // the term whose maxima are wanted
  int section_direction = 0;
  bool sampled = false;  // an analysis needs samples at equal times

  // The equations hold each switch on the side that its mode leaf names.
  std::vector<Event> events;
  Nodes modes;                // the right mode of each switch at a state
  Nodes guards;               // not negative while the modes are right and the angles are in range
  bool hidden_jumps = false;  // the equations may also jump where no guard shows it

  // Whether a cubic follows a step closely enough to rule out crossings and extremes in it.
  bool has_short_steps() const { return method != Method::taylor; }
  bool smooth() const { return events.empty() && guards.empty(); }
  bool iterates_stages() const { return method == Method::symplectic && momenta.empty(); }
  // Whether its steps are all explicit, fixed and whole.
  bool steady() const {
    return !adaptive && method != Method::rosenbrock && !iterates_stages() && smooth() && !has_history;
  }
};

struct Lattice {
  Field field;
  Steps steps;
  Times times;  // The same, with steps of 1, so that both kinds of field can share one kernel.
};

struct Elements;

struct Pde {
  Field field{.continuous = true};
  Times times;
  std::shared_ptr<Elements> elements;  // none with finite differences
};

// The ends of orbits that another program has computed, from the points of a mesh.
struct FlowMap {
  double time = 0;
  DeviceData data;  // see kernels/analyses/mesh_ftle.hpp
};

using Kind = std::variant<Map, Ode, Lattice, Pde, FlowMap>;

}  // namespace dynscan
