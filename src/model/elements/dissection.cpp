#include "model/elements/dissection.hpp"

#include <algorithm>
#include <numeric>

namespace dynscan {
namespace {

using Index = std::uint32_t;

class Dissector {
 public:
  Dissector(const Domain& domain, Index panel)
      : domain_(domain),
        panel_(panel),
        mesh_(domain.mesh),
        cell_nodes_(static_cast<std::size_t>(mesh_.cell_nodes())),
        cells_at_(mesh_.node_count()),
        marks_(mesh_.node_count()) {
    for (const Index node : mesh_.cells) ++cells_at_[domain.originals[node]];
    result_.cells.resize(mesh_.cell_count());
    std::iota(result_.cells.begin(), result_.cells.end(), 0);
    for (int axis = 0; axis < mesh_.dimension; ++axis) reach_.push_back(reach_along(axis));
  }

  Dissection run() {
    add_piece(0, static_cast<Index>(mesh_.cell_count()), 0);
    return std::move(result_);
  }

 private:
  // A node, and how many of a piece's cells have it. Lists of these are in the order of the nodes.
  using Shares = std::vector<std::pair<Index, Index>>;
  using Cells = std::span<Index>;

  // The cells whose reach along an axis is at most a limit, and the others.
  struct Cut {
    int axis = 0;
    double limit = 0;
  };

  // Each cell's largest coordinate. A cut by that passes along the sides of cells, not through their rows.
  std::vector<double> reach_along(int axis) const {
    std::vector<double> reach;
    for (std::size_t first = 0; first < mesh_.cells.size(); first += cell_nodes_) {
      double most = -std::numeric_limits<double>::infinity();
      for (const Index node : std::span(mesh_.cells).subspan(first, mesh_.dimension + 1))
        most = std::max(most, mesh_.coordinates[std::size_t{node} * mesh_.dimension + axis]);
      reach.push_back(most);
    }
    return reach;
  }

  template <class F>
  void each_node(Index cell, F&& visit) const {
    for (std::size_t i = 0; i < cell_nodes_; ++i)
      visit(domain_.originals[mesh_.cells[cell * cell_nodes_ + i]]);
  }

  bool is_before(Index cell, const Cut& cut) const { return reach_[cut.axis][cell] <= cut.limit; }

  // The nodes that both sides have, with a penalty for sides of unequal size. None if one is very small.
  std::optional<double> cost_of(Cells cells, const Cut& cut) {
    mark_ += 2;
    double before = 0, shared = 0;
    for (const Index cell : cells) {
      if (!is_before(cell, cut)) continue;
      before += 1;
      each_node(cell, [&](Index node) { marks_[node] = mark_; });
    }
    const double share = before / static_cast<double>(cells.size());
    if (share < 0.2 || share > 0.8) return std::nullopt;
    for (const Index cell : cells) {
      if (is_before(cell, cut)) continue;
      each_node(cell, [&](Index node) {
        if (marks_[node] != mark_) return;
        marks_[node] = mark_ + 1;
        shared += 1;
      });
    }
    return shared / (share * (1 - share));
  }

  // Reorders the cells, and returns how many the first half has.
  Index bisect(Cells cells) {
    std::optional<std::pair<double, Cut>> best;
    for (int axis = 0; axis < mesh_.dimension; ++axis) {
      keys_.clear();
      for (const Index cell : cells) keys_.push_back(reach_[axis][cell]);
      const auto middle = keys_.begin() + (std::ssize(keys_) - 1) / 2;
      std::nth_element(keys_.begin(), middle, keys_.end());
      const Cut cut{axis, *middle};
      const std::optional<double> cost = cost_of(cells, cut);
      if (cost && (!best || *cost < best->first)) best = {*cost, cut};
    }
    if (!best) return static_cast<Index>(cells.size() / 2);
    const auto second = std::stable_partition(cells.begin(), cells.end(),
                                              [&](Index cell) { return is_before(cell, best->second); });
    return static_cast<Index>(second - cells.begin());
  }

  // Smaller pieces would have too few pivots to be worth a matrix.
  Index most_cells_uncut() const {
    return mesh_.dimension == 2 ? (mesh_.quadratic ? 12 : 40) : (mesh_.quadratic ? 16 : 100);
  }

  // Returns the shares of the piece's rest.
  Shares add_piece(Index first, Index count, int depth) {
    const Cells cells = Cells(result_.cells).subspan(first, count);
    Dissection::Piece piece{first, count, depth};
    Shares shares;
    if (count <= most_cells_uncut()) {
      for (const Index cell : cells) each_node(cell, [&](Index node) { shares.emplace_back(node, 1); });
      std::sort(shares.begin(), shares.end());
    } else {
      const Index half = bisect(cells);
      const Shares left = add_piece(first, half, depth + 1);
      const Index left_piece = last_piece();
      const Shares right = add_piece(first + half, count - half, depth + 1);
      piece.halves = {left_piece, last_piece()};
      std::merge(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(shares));
    }
    Shares rest;
    for (auto share = shares.begin(); share != shares.end();) {
      const Index node = share->first;
      Index seen = 0;
      for (; share != shares.end() && share->first == node; ++share) seen += share->second;
      (seen == cells_at_[node] ? piece.pivots : piece.rest).push_back(node);
      if (seen != cells_at_[node]) rest.emplace_back(node, seen);
    }
    const std::size_t odd = piece.pivots.size() % panel_;
    for (std::size_t i = 0; i < odd && 8 * odd <= 3 * std::size_t{panel_} && depth > 0; ++i) {
      const Shares::value_type deferred{piece.pivots.back(), cells_at_[piece.pivots.back()]};
      piece.pivots.pop_back();
      piece.rest.push_back(deferred.first);
      rest.insert(std::lower_bound(rest.begin(), rest.end(), deferred), deferred);
    }
    result_.pieces.push_back(std::move(piece));
    return rest;
  }

  Index last_piece() const { return static_cast<Index>(result_.pieces.size()) - 1; }

  const Domain& domain_;
  const Index panel_;
  const Mesh& mesh_;
  const std::size_t cell_nodes_;
  Mesh::Indices cells_at_;  // for each node
  std::vector<std::vector<double>> reach_;
  std::vector<double> keys_;
  Mesh::Indices marks_;
  Index mark_ = 0;
  Dissection result_;
};

}  // namespace

Dissection dissect(const Domain& domain, std::uint32_t panel) { return Dissector(domain, panel).run(); }

}  // namespace dynscan
