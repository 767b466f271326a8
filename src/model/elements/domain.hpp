// The mesh on which finite elements are solved, and the parts of it where boundary conditions hold.
#pragma once

#include <array>
#include <span>

#include "model/mesh.hpp"

namespace dynscan {

struct Domain {
  // A cell's side, named by the corner that it lacks.
  struct Facet {
    std::uint32_t cell;
    int opposite;

    auto operator<=>(const Facet&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
  };

  struct Region {
    Mesh::Indices nodes;
    std::vector<Facet> facets;  // on the boundary
  };

  Mesh mesh;                    // Its nodes are those of the elements.
  Mesh::Indices originals;      // for each node: itself, or the one that it repeats along a periodic axis
  std::vector<Region> regions;  // one for each condition
};

// With nodes on its edges, halfway if it had none, or without them.
Mesh with_order(Mesh mesh, int order);

// Whether any node on an edge lies off its middle.
bool is_curved(const Mesh& mesh);

struct BoxAxis {
  std::uint32_t cells = 1;
  bool periodic = false;
};
// The unit square or cube, with each cell cut along its rising diagonal. The regions are the low and the
// high end of each axis that is not periodic.
Domain box_domain(std::span<const BoxAxis> axes, int order);

// Finds regions of a mesh, which must outlive it.
class RegionFinder {
 public:
  explicit RegionFinder(const Mesh& mesh);

  Domain::Region whole_boundary() const;
  // A group of any dimension has nodes. Its facets are those of its members that are on the boundary.
  Domain::Region region_of(const Mesh::Group& group) const;

 private:
  using Corners = std::array<std::uint32_t, 3>;  // in order

  const Mesh& mesh_;
  std::vector<std::pair<Corners, Domain::Facet>> boundary_;  // in order
};

// The least barycentric coordinate of a position in the cell that holds it best: negative outside the mesh.
// Cells count as straight.
double depth_in(const Mesh& mesh, std::span<const double> position);

}  // namespace dynscan
