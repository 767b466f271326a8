// What a PDE does in planning a scan if it has finite elements.
#pragma once

#include "kinds/kinds.hpp"

namespace dynscan {

bool is_steady(const System& system);
// For systems whose configs agree. True if they have no mesh from a file.
bool has_same_mesh(const System& one, const System& other);

// Reads what the orbit says of Newton's method. Returns whether it asks for a steady state, whose clock is
// then set too.
bool read_implicit_orbit(Pde& pde, Setting& orbit, Graph& graph);
// Refuses those that make no sense on a mesh, or for a steady state.
void check_analyses_of_elements(const Setting& analyses, const System& system);
void plan_elements(const Setting& section, Scan& scan);

// The blocks of dyn::MeshTable.
std::vector<DataBlock> make_mesh_tables(const Elements& elements, std::size_t variables);

}  // namespace dynscan
