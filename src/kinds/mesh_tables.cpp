// Makes the tables that tell a kernel its mesh; kernels/elements/tables.hpp describes them.
#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

#include "kinds/elements.hpp"
#include "model/elements/dissection.hpp"
#include "model/elements/elements.hpp"
#include "model/elements/quadrature.hpp"

namespace dynscan {
namespace {

using dyn::u32;

u64 in_whole_strips(u64 count) { return divide_up(count, dyn::strip_items) * dyn::strip_items; }

class MeshTables {
 public:
  MeshTables(const Elements& elements, u32 variables)
      : elements_(elements),
        domain_(elements.domain()),
        mesh_(domain_->mesh),
        variables_(variables),
        cell_nodes_(static_cast<u32>(mesh_.cell_nodes())),
        dissection_(dissect(*domain_, dyn::panel_nodes(variables))) {}

  std::vector<DataBlock> make() {
    describe_nodes();
    describe_items();
    describe_incidences();
    describe_fronts();
    describe_rules();
    lay_out_work();
    put(dyn::table_layout, std::vector{layout_});
    return blocks_;
  }

 private:
  template <class T>
  void put(dyn::MeshTable which, const std::vector<T>& values) {
    std::copy(values.begin(), values.end(),
              reinterpret_cast<T*>(blocks_[which].fill_with_zeros<char>(values.size() * sizeof(T))));
  }

  void describe_nodes() {
    const u64 pitch = in_whole_strips(mesh_.node_count());
    std::vector<double> coordinates(pitch * mesh_.dimension), held(pitch * variables_);
    for (std::size_t i = 0; i < mesh_.coordinates.size(); ++i)
      coordinates[i % mesh_.dimension * pitch + i / mesh_.dimension] = mesh_.coordinates[i];
    for (std::size_t i = 0; i < elements_.conditions.size(); ++i) {
      for (u32 v = 0; v < variables_; ++v) {
        if (!elements_.conditions[i].held[v]) continue;
        for (const u32 node : domain_->regions[i].nodes) held[v * pitch + node] = static_cast<double>(i + 1);
      }
    }
    Mesh::Indices place_nodes;
    places_.resize(mesh_.node_count());
    for (const Dissection::Piece& piece : dissection_.pieces) {
      for (const u32 node : piece.pivots) {
        places_[node] = static_cast<u32>(place_nodes.size());
        place_nodes.push_back(node);
      }
    }
    for (std::size_t node = 0; node < places_.size(); ++node)
      places_[node] = places_[domain_->originals[node]];
    layout_.places = static_cast<u32>(place_nodes.size());
    put(dyn::table_coordinates, coordinates);
    put(dyn::table_held, held);
    put(dyn::table_node_places, places_);
    put(dyn::table_place_nodes, place_nodes);
  }

  // The item has the cell's nodes, turned so that the corner `last` comes last.
  void add_item(u32 cell, int last, double condition) {
    const u32* own = &mesh_.cells[u64{cell} * cell_nodes_];
    const int corners = mesh_.dimension + 1;
    const auto turned = [&](int i) { return i == last ? corners - 1 : i == corners - 1 ? last : i; };
    for (int i = 0; i < corners; ++i) item_nodes_.push_back(own[turned(i)]);
    for (u32 edge = 0; edge + corners < cell_nodes_; ++edge) {
      const int a = turned(edge_corners[edge][0]), b = turned(edge_corners[edge][1]);
      const auto* found =
          std::find_if(std::begin(edge_corners), std::end(edge_corners),
                       [&](const auto& ends) { return std::minmax(ends[0], ends[1]) == std::minmax(a, b); });
      item_nodes_.push_back(own[corners + (found - std::begin(edge_corners))]);
    }
    conditions_.push_back(condition);
  }

  // The lanes past the last item compute some cell again, for nothing.
  void fill_strip() {
    while (conditions_.size() % dyn::strip_items != 0) add_item(0, mesh_.dimension, 0);
  }

  void describe_items() {
    std::map<Domain::Facet, std::size_t> condition_of;
    for (std::size_t i = 0; i < elements_.conditions.size(); ++i) {
      for (const Domain::Facet& facet : domain_->regions[i].facets) condition_of[facet] = i;
    }
    for (const u32 cell : dissection_.cells) add_item(cell, mesh_.dimension, 0);
    layout_.cells = static_cast<u32>(conditions_.size());
    fill_strip();
    layout_.first_face = static_cast<u32>(conditions_.size());
    for (const auto& [facet, condition] : condition_of) {
      if (!elements_.lets_flux_pass[condition]) continue;
      faces_of_.emplace(facet.cell, conditions_.size());
      add_item(facet.cell, facet.opposite, static_cast<double>(condition + 1));
    }
    layout_.items = static_cast<u32>(conditions_.size());
    fill_strip();
    Mesh::Indices in_strips(item_nodes_.size());
    for (u32 item = 0; item < conditions_.size(); ++item) {
      for (u32 i = 0; i < cell_nodes_; ++i)
        in_strips[dyn::item_slot(item, cell_nodes_) + u64{i} * dyn::strip_items] = node_of(item, i);
    }
    put(dyn::table_item_nodes, in_strips);
    put(dyn::table_conditions, conditions_);
  }

  u32 node_of(u32 item, u32 which) const { return item_nodes_[u64{item} * cell_nodes_ + which]; }

  void describe_incidences() {
    const auto each_incidence = [&](auto&& visit) {
      for (u32 item = 0; item < layout_.items; ++item) {
        if (item >= layout_.cells && item < layout_.first_face) continue;
        for (u32 i = 0; i < cell_nodes_; ++i)
          visit(places_[node_of(item, i)], item * dyn::incidence_radix + i);
      }
    };
    Mesh::Indices starts(layout_.places + 1);
    each_incidence([&](u32 place, u32 /*incidence*/) { ++starts[place + 1]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    put(dyn::table_incidence_starts, starts);
    Mesh::Indices incidences(starts.back());
    each_incidence([&](u32 place, u32 incidence) { incidences[starts[place]++] = incidence; });
    put(dyn::table_incidences, incidences);
  }

  // The pieces in the order of their fronts: task after task, and then those above. A block of a GPU has
  // eight squads, and a large mesh may get a whole device.
  Mesh::Indices order_pieces() {
    const u32 wanted = std::clamp(layout_.cells / 1024, 8U, 512U);
    task_depth_ = static_cast<int>(std::bit_width(wanted)) - 1;
    Mesh::Indices order, above, starts{0};
    for (u32 i = 0; i < dissection_.pieces.size(); ++i) {
      const Dissection::Piece& piece = dissection_.pieces[i];
      (piece.depth < task_depth_ && piece.halves ? above : order).push_back(i);
      if (is_task(piece)) starts.push_back(static_cast<u32>(order.size()));
    }
    layout_.tasks = static_cast<u32>(starts.size()) - 1;
    layout_.fronts = static_cast<u32>(dissection_.pieces.size());
    put(dyn::table_task_starts, starts);
    order.insert(order.end(), above.begin(), above.end());
    return order;
  }

  bool is_task(const Dissection::Piece& piece) const {
    return piece.depth == task_depth_ || (piece.depth < task_depth_ && !piece.halves);
  }

  void append_unknowns(u32 position, Mesh::Indices& list) const {
    for (u32 v = 0; v < variables_; ++v) list.push_back(position * variables_ + v);
  }

  void describe_fronts() {
    const Mesh::Indices order = order_pieces();
    std::vector<dyn::Front> fronts;
    Mesh::Indices front_of(order.size()), position(layout_.places);
    Mesh::Indices rest_unknowns, rest_in_parent, items, item_in_front;
    for (const u32 index : order) {
      const Dissection::Piece& piece = dissection_.pieces[index];
      front_of[index] = static_cast<u32>(fronts.size());
      u32 count = 0;
      for (const Mesh::Indices* nodes : {&piece.pivots, &piece.rest}) {
        for (const u32 node : *nodes) position[places_[node]] = count++;
      }
      dyn::Front front{.size = count * variables_,
                       .pivots = static_cast<u32>(piece.pivots.size()) * variables_,
                       .first_pivot = piece.pivots.empty() ? 0 : places_[piece.pivots[0]] * variables_,
                       .rest = static_cast<u32>(rest_unknowns.size()),
                       .children = {dyn::no_front, dyn::no_front},
                       .first_item = static_cast<u32>(items.size())};
      for (const u32 node : piece.rest) append_unknowns(places_[node], rest_unknowns);
      rest_in_parent.resize(rest_unknowns.size());
      for (std::size_t side = 0; side < 2 && piece.halves; ++side) {
        const u32 half = (*piece.halves)[side];
        front.children[side] = front_of[half];
        Mesh::Indices own;
        for (const u32 node : dissection_.pieces[half].rest) append_unknowns(position[places_[node]], own);
        std::copy(own.begin(), own.end(), rest_in_parent.begin() + fronts[front_of[half]].rest);
      }
      if (!piece.halves) append_items(piece, items);
      front.items = static_cast<u32>(items.size()) - front.first_item;
      for (const u32 item : std::span(items).subspan(front.first_item)) {
        for (u32 i = 0; i < cell_nodes_; ++i)
          append_unknowns(position[places_[node_of(item, i)]], item_in_front);
      }
      fronts.push_back(front);
    }
    place_fronts(order, fronts);
    put(dyn::table_fronts, fronts);
    put(dyn::table_rest_unknowns, rest_unknowns);
    put(dyn::table_rest_in_parent, rest_in_parent);
    put(dyn::table_front_items, items);
    put(dyn::table_item_in_front, item_in_front);
  }

  void append_items(const Dissection::Piece& piece, Mesh::Indices& items) const {
    for (u32 item = piece.first_cell; item < piece.first_cell + piece.cells; ++item) {
      items.push_back(item);
      const auto [first, last] = faces_of_.equal_range(dissection_.cells[item]);
      for (auto face = first; face != last; ++face) items.push_back(face->second);
    }
  }

  // A matrix is needed until its parent has been added up. So all first halves of one depth can share their
  // memory, and all second halves. Only the tops of tasks wait for longer, and have their own.
  void place_fronts(const Mesh::Indices& order, std::vector<dyn::Front>& fronts) {
    using Slot = std::pair<int, u32>;
    std::vector<u32> side(fronts.size());
    for (const dyn::Front& front : fronts) {
      if (front.children[1] != dyn::no_front) side[front.children[1]] = 1;
    }
    const auto slot_of = [&](u32 i) {
      const Dissection::Piece& piece = dissection_.pieces[order[i]];
      return is_task(piece) ? Slot{-1, i} : Slot{piece.depth, side[i]};
    };
    std::map<Slot, u64> sizes, offsets;
    for (u32 i = 0; i < fronts.size(); ++i) {
      const u64 size = fronts[i].size;
      const u64 with_panel =
          size * dyn::front_pitch(fronts[i].size) + (size + dyn::panel_width) * dyn::panel_width;
      sizes[slot_of(i)] = std::max(sizes[slot_of(i)], in_whole_strips(with_panel));
    }
    for (const auto& [slot, size] : sizes) {
      dyn::u64& used = slot.first > task_depth_ ? layout_.stack_size : sizes_[dyn::work_front_matrices];
      offsets[slot] = std::exchange(used, used + size);
    }
    for (u32 i = 0; i < fronts.size(); ++i) {
      dyn::Front& front = fronts[i];
      front.on_stack = slot_of(i).first > task_depth_ ? 1 : 0;
      front.matrix = offsets[slot_of(i)];
      front.vectors = static_cast<u32>(sizes_[dyn::work_front_vectors]);
      sizes_[dyn::work_front_vectors] += u64{2} * dyn::front_pitch(front.size);
      front.factors = sizes_[dyn::work_factors];
      sizes_[dyn::work_factors] += u64{front.pivots} * dyn::front_pitch(front.size) +
                                   u64{front.size - front.pivots} * dyn::front_pitch(front.pivots);
    }
  }

  void describe_rules() {
    std::vector<double> all;
    for (int purpose = 0; purpose < dyn::quadrature_rules; ++purpose) {
      const auto rule = quadrature_rule(dyn::QuadratureRule(purpose), mesh_.dimension, elements_.order);
      all.insert(all.end(), rule.begin(), rule.end());
      layout_.rule_starts[purpose + 1] = static_cast<u32>(all.size()) / (mesh_.dimension + 2);
    }
    put(dyn::table_rules, all);
  }

  void lay_out_work() {
    const u64 state = variables_ * in_whole_strips(mesh_.node_count());
    const u64 unknowns = u64{variables_} * layout_.places;
    const u64 item_unknowns = conditions_.size() * cell_nodes_ * variables_;
    sizes_[dyn::work_state] = sizes_[dyn::work_previous] = state;
    sizes_[dyn::work_base] = sizes_[dyn::work_last_base] = elements_.steady ? 0 : state;
    sizes_[dyn::work_gradients] = state * mesh_.dimension;
    sizes_[dyn::work_residual] = sizes_[dyn::work_step] = sizes_[dyn::work_next_step] = unknowns;
    sizes_[dyn::work_row_sums] = unknowns * variables_;
    sizes_[dyn::work_item_vectors] = item_unknowns * variables_;
    sizes_[dyn::work_item_matrices] = item_unknowns * cell_nodes_ * variables_;
    // A spare strip follows each array, as whole vectors are read.
    for (int i = 0; i < dyn::work_stacks; ++i)
      layout_.offset[i + 1] = layout_.offset[i] + in_whole_strips(sizes_[i]) + dyn::strip_items;
  }

  const Elements& elements_;
  const std::shared_ptr<const Domain> domain_;
  const Mesh& mesh_;
  const u32 variables_;
  const u32 cell_nodes_;
  const Dissection dissection_;

  Mesh::Indices places_;  // for each node
  Mesh::Indices item_nodes_;
  std::vector<double> conditions_;    // for each item
  std::multimap<u32, u32> faces_of_;  // from cells to items
  int task_depth_ = 0;
  std::array<dyn::u64, dyn::work_arrays> sizes_{};
  dyn::MeshLayout layout_{};
  std::vector<DataBlock> blocks_{dyn::mesh_tables};
};

}  // namespace

std::vector<DataBlock> make_mesh_tables(const Elements& elements, std::size_t variables) {
  return MeshTables(elements, static_cast<u32>(variables)).make();
}

}  // namespace dynscan
