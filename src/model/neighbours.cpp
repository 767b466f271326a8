#include "model/neighbours.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>

#include "base/threads.hpp"
#include "kernels/mesh/gradient.hpp"

namespace dynscan {
namespace {

// The cells at each node.
Neighbours cells_at_nodes(const Mesh& mesh) {
  Neighbours cells{std::vector<u64>(mesh.node_count() + 2), Mesh::Indices(mesh.cells.size())};
  for (const std::uint32_t node : mesh.cells) ++cells.firsts[node + 2];
  std::partial_sum(cells.firsts.begin(), cells.firsts.end(), cells.firsts.begin());
  const auto corners = static_cast<u64>(mesh.cell_nodes());
  for (u64 cell = 0, place = 0; place < mesh.cells.size(); ++cell) {
    for (const u64 end = place + corners; place < end; ++place)
      cells.nodes[cells.firsts[mesh.cells[place] + 1]++] = static_cast<std::uint32_t>(cell);
  }
  cells.firsts.pop_back();
  return cells;
}

template <int N>
class NeighbourChoice {
 public:
  NeighbourChoice(const Mesh& mesh, const Neighbours& cells) : mesh_(mesh), cells_(cells) {}

  void append(u64 node, Mesh::Indices& chosen) {
    find_edges(node);
    // The hub of a fan has no pairs to speak of, and so many edges that comparing all would take too long.
    constexpr std::size_t most_compared = 64;
    dyn::GradientFit<N> all, paired;
    for (auto one = edges_.begin(); one != edges_.end() && edges_.size() <= most_compared; ++one) {
      for (auto other = one + 1; other != edges_.end() && !one->is_paired; ++other) {
        if (!other->is_paired && face_each_other(*one, *other)) one->is_paired = other->is_paired = true;
      }
      all.add(one->along, one->along);
      if (one->is_paired) paired.add(one->along, one->along);
    }
    const bool pairs_suffice = paired.spread() > all.spread() / 4;
    for (const Edge& edge : edges_) {
      if (edge.is_paired || !pairs_suffice) chosen.push_back(edge.to);
    }
  }

 private:
  struct Edge {
    std::uint32_t to = 0;
    bool is_paired = false;
    double along[N] = {};
    double square = 0;
  };

  void find_edges(u64 node) {
    nodes_.clear();
    for (u64 i = cells_.firsts[node]; i < cells_.firsts[node + 1]; ++i) {
      const auto* corners = &mesh_.cells[u64{cells_.nodes[i]} * (N + 1)];
      std::copy_if(corners, corners + N + 1, std::back_inserter(nodes_),
                   [&](u64 other) { return other != node; });
    }
    std::ranges::sort(nodes_);
    nodes_.erase(std::unique(nodes_.begin(), nodes_.end()), nodes_.end());
    edges_.clear();
    for (const std::uint32_t other : nodes_) {
      Edge edge{other};
      for (int k = 0; k < N; ++k) {
        edge.along[k] = mesh_.coordinates[u64{other} * N + k] - mesh_.coordinates[node * N + k];
        edge.square += edge.along[k] * edge.along[k];
      }
      if (edge.square > 0) edges_.push_back(edge);
    }
  }

  // To a tenth of their length, which allows for a graded grid.
  static bool face_each_other(const Edge& a, const Edge& b) {
    double miss = 0;
    for (int k = 0; k < N; ++k) miss += (a.along[k] + b.along[k]) * (a.along[k] + b.along[k]);
    return miss < 0.01 * a.square;
  }

  const Mesh& mesh_;
  const Neighbours& cells_;
  Mesh::Indices nodes_;
  std::vector<Edge> edges_;
};

template <int N>
Neighbours choose_neighbours(const Mesh& mesh) {
  Neighbours chosen{.firsts = std::vector<u64>(mesh.node_count() + 1)};
  std::map<u64, Mesh::Indices> parts;
  {
    const Neighbours cells = cells_at_nodes(mesh);
    std::mutex mutex;
    in_parallel(mesh.node_count(), [&](u64 begin, u64 end) {
      NeighbourChoice<N> choice(mesh, cells);
      Mesh::Indices part;
      for (u64 node = begin; node < end; ++node) {
        const std::size_t before = part.size();
        choice.append(node, part);
        chosen.firsts[node + 1] = part.size() - before;
      }
      const std::lock_guard lock(mutex);
      parts[begin] = std::move(part);
    });
  }
  std::partial_sum(chosen.firsts.begin(), chosen.firsts.end(), chosen.firsts.begin());
  chosen.nodes.reserve(chosen.firsts.back());
  for (const auto& [begin, part] : parts) chosen.nodes.insert(chosen.nodes.end(), part.begin(), part.end());
  return chosen;
}

}  // namespace

Neighbours gradient_neighbours(const Mesh& mesh) {
  return mesh.dimension == 2 ? choose_neighbours<2>(mesh) : choose_neighbours<3>(mesh);
}

}  // namespace dynscan
