// Seeds: tools/fuzz/seeds/*.msh
#include "config/mesh/gmsh.hpp"

#include <algorithm>

#define DYNSCAN_FUZZ_BYTES
#include "fuzz.hpp"

void dynscan::fuzz(const std::shared_ptr<const Source>& source) {
  const Mesh mesh = read_gmsh(source->name, source->text);
  const auto is_outside = [&](std::uint32_t node) { return node >= mesh.node_count(); };
  if (mesh.cell_count() == 0 || std::ranges::any_of(mesh.cells, is_outside)) std::abort();
  for (const Mesh::Group& group : mesh.groups) {
    if (group.corners.empty() || std::ranges::any_of(group.corners, is_outside)) std::abort();
  }
}
