// Gmsh's mesh files: the formats 2.2 and 4.1, as text or binary.
#pragma once

#include <string_view>

#include "model/mesh.hpp"

namespace dynscan {

// The cells are the file's elements of the highest dimension, in either orientation. Nodes that no cell has
// are left out, and so are groups that have no members then. `name` is what errors call the file.
Mesh read_gmsh(const std::string& name, std::string_view bytes);

}  // namespace dynscan
