#include "model/mesh.hpp"

#include <cmath>

namespace dynscan {

bool is_flat(const Mesh& mesh, std::size_t cell) {
  const std::uint32_t* corners = &mesh.cells[cell * mesh.cell_nodes()];
  const auto at = [&](int corner, int axis) {
    return mesh.coordinates[std::size_t{corners[corner]} * mesh.dimension + axis];
  };
  double edges[3][3] = {{0, 0, 0}, {0, 0, 0}, {0, 0, 1}};
  for (int i = 0; i < mesh.dimension; ++i) {
    for (int axis = 0; axis < mesh.dimension; ++axis) edges[i][axis] = at(i + 1, axis) - at(0, axis);
  }
  double determinant = 0, size = 0;
  for (int i = 0; i < 3; ++i) {
    const double rising = edges[0][i] * edges[1][(i + 1) % 3] * edges[2][(i + 2) % 3];
    const double falling = edges[0][i] * edges[1][(i + 2) % 3] * edges[2][(i + 1) % 3];
    determinant += rising - falling;
    size += std::abs(rising) + std::abs(falling);
  }
  return !(std::abs(determinant) > 1e-14 * size);
}

}  // namespace dynscan
