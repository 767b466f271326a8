// What makes a system a field. Its expressions are those of one site, and all that they can be given of the
// field are *leaves*, which the graph knows as variables. The first leaves are the site's own variables.
#pragma once

#include <algorithm>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "kernels/field/edges.hpp"
#include "model/graph.hpp"

namespace dynscan {

struct Agents;

// There are always three axes. A field with fewer has the last ones.
using Offset = std::array<int, 3>;

struct Leaf {
  dyn::LeafKind kind = dyn::leaf_value;
  int index = 0;  // of the variable, axis, mean or pattern
  Offset offset{};

  auto operator<=>(const Leaf&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

// An array that gives initial values.
struct Pattern {
  Offset shape{1, 1, 1};
  Offset corner{};
  std::vector<double> values;

  bool operator==(const Pattern&) const = default;
};

// How a network computes one of its `mean_terms`.
struct Gathered {
  dyn::GatheredKind kind = dyn::gathered_mean;
  bool fixed = false;  // it stays the same along the orbit
  int coupling = -1;   // whose links a sum follows; -1 if it visits all nodes

  bool is_for_each_node() const { return kind == dyn::gathered_value || kind == dyn::gathered_sum; }
};

// A matrix that a network's sums read at each pair of nodes.
struct Coupling {
  std::shared_ptr<const DataArray> matrix;
  bool transposed = false;
  bool follows_links = false;  // its zeros are left out

  bool operator==(const Coupling&) const = default;
};

struct Field {
  enum class Cells { real, integer, bit };

  // The boundary conditions at one end of a PDE's axis.
  struct End {
    bool reflects = false;   // no flux passes
    std::vector<bool> held;  // whether each variable's value is given there, and not its outward derivative
    Nodes values;            // of the one or the other

    bool holds_all() const { return std::find(held.begin(), held.end(), false) == held.end(); }
  };

  struct Axis {
    std::string name;
    int sites = 1;
    dyn::Edge edge = dyn::edge_periodic;
    // Of a PDE.
    Node from = no_node;
    Node to = no_node;
    Node spacing = no_node;
    std::array<End, 2> ends{};  // the low and the high one, unless it is periodic
    Nodes differentiated{};     // the terms whose differences along it the equations take

    int intervals() const { return edge == dyn::edge_periodic ? sites : sites - 1; }
  };

  bool continuous = false;  // a PDE, or a network that flows
  bool network = false;
  Cells cells = Cells::real;
  int rank = 1;
  std::array<Axis, 3> axes;
  Nodes beyond_edge;  // each variable's value there, for a lattice
  Nodes is_free;      // for each variable: 0 at a PDE's held sites, else 1
  Nodes held_state;   // each variable, with the boundary's value at its held sites
  Names warnings;     // about how the equations are written

  std::vector<Leaf> leaves;
  Nodes mean_terms;
  std::vector<Gathered> gathered;  // of a network, for each of those
  std::vector<Coupling> couplings;
  std::vector<Pattern> patterns;
  std::map<Node, std::pair<dyn::GroupKind, int>> counts;  // the nodes that add up a variable's neighbours

  bool has_site_rule = true;
  Nodes block_rule;
  u64 block_passes = 0;
  u64 vectors = 0;                 // tangent vectors
  std::shared_ptr<Agents> agents;  // if the lattice has any

  bool has_dense_coupling() const {
    return std::any_of(couplings.begin(), couplings.end(), [](auto& each) { return !each.follows_links; });
  }
  int first_axis() const { return 3 - rank; }
  u64 sites() const { return u64(axes[0].sites) * u64(axes[1].sites) * u64(axes[2].sites); }
  u64 padded_sites() const { return sites() / u64(axes[2].sites) * divide_up(u64(axes[2].sites), 32) * 32; }
};

// Whether a leaf changes along the orbit, and so along a tangent vector.
bool moves(const Field& field, const Leaf& leaf);
bool is_same_everywhere(const Field& field, const Leaf& leaf);
// What a cell holds when it is given this value.
Node as_cell(const Field& field, Graph& graph, Node value);
// The leaves that `outputs` use, also within means.
std::vector<std::size_t> leaves_of(const Field& field, const Graph& graph, const Nodes& outputs);
// The operations among `outputs` at which a value can jump as its operands change.
Nodes jumps_in(const Graph& graph, const Nodes& outputs);
// A bit for each mean that `outputs` use.
std::int64_t means_of(const Field& field, const Graph& graph, const Nodes& outputs);

}  // namespace dynscan
