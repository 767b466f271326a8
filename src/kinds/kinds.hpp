// What each kind of system does in planning a scan. A new kind is a struct in model/kinds.hpp, and a file
// here with its three functions.
#pragma once

#include "model/scope.hpp"
#include "scan/scan.hpp"

namespace dynscan {

// These call the function of the scan's kind.

// Reads the config's `orbit` and `section`.
void read_orbit(Setting& root, Scan& scan, Scope& scope);
// Tells a part when it begins to measure: after its own `transient`, if it has one, or else the orbit's, and
// no sooner than it must to see the `last` so many states.
void set_begin(KernelPart& part, Setting* transient, std::optional<u64> last, Scan& scan, Scope& scope);
// Completes the plan, once all expressions are read and all analyses planned. Errors point at `section`.
void plan_stepper(const Setting& section, Scan& scan);

// What those functions are given.
struct OrbitRequest {
  Setting& orbit;
  Setting* section;
  Scan& scan;
  Scope& scope;
};

struct BeginRequest {
  KernelPart& part;
  Setting* transient;
  std::optional<u64> last;
  Scan& scan;
  Scope& scope;
};

void read_orbit(Map& map, const OrbitRequest& request);
void set_begin(const Map& map, const BeginRequest& request);
void plan_stepper(const Map& map, const Setting& section, Scan& scan);

void read_orbit(Ode& ode, const OrbitRequest& request);
void set_begin(const Ode& ode, const BeginRequest& request);
void plan_stepper(const Ode& ode, const Setting& section, Scan& scan);

void read_orbit(Lattice& lattice, const OrbitRequest& request);
void set_begin(const Lattice& lattice, const BeginRequest& request);
void plan_stepper(const Lattice& lattice, const Setting& section, Scan& scan);

void read_orbit(Pde& pde, const OrbitRequest& request);
void set_begin(const Pde& pde, const BeginRequest& request);
void plan_stepper(const Pde& pde, const Setting& section, Scan& scan);

void read_orbit(FlowMap& map, const OrbitRequest& request);
void set_begin(const FlowMap& map, const BeginRequest& request);
void plan_stepper(const FlowMap& map, const Setting& section, Scan& scan);

// The most variables that the Rosenbrock method takes.
constexpr std::size_t largest_implicit_state = 100;

}  // namespace dynscan
