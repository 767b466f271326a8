// How an output holds the mesh that its results lie on; docs/reference/format.md describes it.
#pragma once

#include "base/files.hpp"
#include "model/mesh.hpp"
#include "scan/scan.hpp"

namespace dynscan {

constexpr const char* mesh_cells_name = "mesh_cells";
// Those of the nodes' coordinates.
Names mesh_coordinate_names(int dimension);

// Where the mesh's nodes stand among a result's dimensions, axes included; none if it does not lie on a mesh.
std::optional<std::size_t> place_of_nodes(const Scan& scan, const Result& result);
// The name and the size of that dimension; none if no stored result has it.
std::optional<std::pair<std::string, u64>> nodes_of(const Scan& scan);

// Adds the coordinates of the nodes, which `dimension` counts, and the cells.
void describe_mesh(const Mesh& mesh, const std::string& dimension, std::vector<Variable>& coordinates);
// Throws an InputError if it is damaged.
Mesh read_stored_mesh(const Path& output, u64 nodes);

}  // namespace dynscan
