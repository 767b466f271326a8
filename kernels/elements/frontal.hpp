// Factors the Jacobian and solves with it, by the multifrontal method.
//
// The host has cut the mesh in halves again and again (src/model/elements/dissection.hpp). Each piece has a
// front. The smallest pieces add up their items' matrices, and the others what their two halves have left.
// So no sparse matrix is ever formed, and no two threads add to one entry at a time.
#pragma once

#include "kernels/elements/sweep.hpp"

namespace dyn {

template <class System>
class Frontal {
  using Mesh = MeshOf<System>;

 public:
  DYN_INLINE Frontal(const Launch& launch, FieldTeam<System>& team, double* work)
      : launch_(launch), team_(team), work_(work) {}

  // One for each squad that can have a task.
  static DYN_INLINE u32 stacks() {
    const u32 tasks = Mesh::layout().tasks;
    return System::spans_device ? tasks : smaller<u32>(tasks, System::team_threads / squad_threads);
  }

  // From the items' matrices and the row sums. Returns false if a pivot vanished. It synchronises.
  DYN_INLINE bool factor() const {
    bool regular = true;
    upward([&](auto& group, const Front& front) { regular &= factor_front(group, front); });
    return !team_.any(!regular);
  }

  // It synchronises.
  DYN_PHASE void solve(const double* right_side, double* solution) const {
    upward([&](auto& group, const Front& front) { forward(group, front, right_side); });
    const MeshLayout& layout = Mesh::layout();
    const u32* starts = Mesh::table(table_task_starts);
    for (u32 i = layout.fronts; i-- > starts[layout.tasks];) backward(team_, front_at(i), solution);
    each_task([&](auto& squad, u32 task) {
      for (u32 i = starts[task + 1]; i-- > starts[task];) backward(squad, front_at(i), solution);
    });
  }

 private:
  const Launch& launch_;
  FieldTeam<System>& team_;
  double* work_;

  static DYN_INLINE const Front& front_at(u32 index) {
    return Mesh::template table<Front>(table_fronts)[index];
  }
  DYN_INLINE double* array(WorkArray which) const { return work_ + Mesh::layout().offset[which]; }
  DYN_INLINE u32 squad_number() const { return team_.scattered_rank() / squad_threads; }
  DYN_INLINE double* matrix_of(const Front& front) const {
    return front.matrix + (front.on_stack != 0
                               ? array(work_stacks) + squad_number() * Mesh::layout().stack_size
                               : array(work_front_matrices));
  }

  // It synchronises.
  template <class F>
  DYN_INLINE void each_task(F&& visit) const {
    auto squad = own_squad<System>(launch_);
    DYN_ROLLED
    for (u32 task = squad_number(); task < Mesh::layout().tasks; task += team_.size() / squad_threads)
      visit(squad, task);
    team_.sync();
  }

  // Calls visit(group, front) on children before their parents. That must end by synchronising the group.
  template <class F>
  DYN_INLINE void upward(F&& visit) const {
    const MeshLayout& layout = Mesh::layout();
    const u32* starts = Mesh::table(table_task_starts);
    each_task([&](auto& squad, u32 task) {
      for (u32 i = starts[task]; i < starts[task + 1]; ++i) visit(squad, front_at(i));
    });
    for (u32 i = starts[layout.tasks]; i < layout.fronts; ++i) visit(team_, front_at(i));
  }

  template <class Group>
  DYN_PHASE bool factor_front(Group& group, const Front& front) const {
    double* matrix = matrix_of(front);
    const u32 size = front.size;
    const u32 pivots = front.pivots;
    const u32 pitch = front_pitch(size);
    share(group, size * pitch / lane_count, [&](u32 i) { store(Real(0), matrix + i * lane_count); });
    group.sync();
    add_items(group, front, matrix);
    for (const u32 child : front.children) {
      if (child != no_front) add_child(group, front_at(child), matrix, pitch);
    }
    const bool regular = sweep_front(group, front, matrix, RowSizes<Mesh::variables>{array(work_row_sums)});

    // Solving needs the pivots' lines, and the other lines' entries for the pivots.
    double* factors = array(work_factors) + front.factors;
    share(group, pivots * pitch / lane_count,
          [&](u32 i) { store(load(matrix + i * lane_count), factors + i * lane_count); });
    factors += pivots * pitch;
    share_lines(group, size - pivots, vectors_for(pivots), [&](u32 line, u32 begin, u32 end) {
      for (u32 i = begin * lane_count; i < end * lane_count; i += lane_count)
        store(load(matrix + (pivots + line) * pitch + i), factors + line * front_pitch(pivots) + i);
    });
    group.sync();
    return regular;
  }

  template <class Group>
  DYN_INLINE void add_items(Group& group, const Front& front, double* matrix) const {
    constexpr u32 unknowns = Mesh::cell_unknowns;
    const u32 pitch = front_pitch(front.size);
    const double* matrices = array(work_item_matrices);
    DYN_ROLLED
    for (u32 k = front.first_item, last = k + front.items; k < last; ++k) {
      const double* entries = matrices + item_slot(Mesh::table(table_front_items)[k], unknowns * unknowns);
      const u32* into = Mesh::table(table_item_in_front) + u64{k} * unknowns;
      share_lines(group, unknowns, unknowns, [&](u32 line, u32 begin, u32 end) {
        double* target = matrix + into[line] * pitch;
        DYN_UNROLL
        for (u32 i = begin; i < end; ++i) target[into[i]] += entries[(line * unknowns + i) * strip_items];
      });
      group.sync();
    }
  }

  template <class Group>
  DYN_INLINE void add_child(Group& group, const Front& child, double* matrix, u32 pitch) const {
    const u32 rest = child.size - child.pivots;
    const u32 own_pitch = front_pitch(child.size);
    const double* left = matrix_of(child) + child.pivots * own_pitch + child.pivots;
    const u32* into = Mesh::table(table_rest_in_parent) + child.rest;
    constexpr u32 together = 4;
    share_lines(group, rest / together, rest, [&](u32 which, u32 begin, u32 end) {
      double* target[together];
      DYN_UNROLL_STAGES
      for (u32 k = 0; k < together; ++k) target[k] = matrix + into[which * together + k] * pitch;
      const double* source = left + which * together * own_pitch;
      for (u64 i = begin; i < end; ++i) {
        double sums[together];
        DYN_UNROLL_STAGES
        for (u64 k = 0; k < together; ++k) sums[k] = target[k][into[i]] + source[k * own_pitch + i];
        DYN_UNROLL_STAGES
        for (u32 k = 0; k < together; ++k) target[k][into[i]] = sums[k];
      }
    });
    share_lines(group, rest % together, rest, [&](u32 from_last, u32 begin, u32 end) {
      const u32 line = rest - 1 - from_last;
      double* target = matrix + into[line] * pitch;
      const double* source = left + line * own_pitch;
      for (u64 i = begin; i < end; ++i) target[into[i]] += source[i];
    });
    group.sync();
  }

  // The sum of factor(k) times line k, over so many lines.
  template <class Factor>
  static DYN_INLINE Real combine_lines(const double* entries, u32 pitch, u32 lines, Factor&& factor) {
    Real sums[4] = {Real(0), Real(0), Real(0), Real(0)};
    u32 k = 0;
    DYN_ROLLED
    for (; k + 4 <= lines; k += 4, entries += 4 * u64{pitch}) {
      DYN_UNROLL_STAGES
      for (u64 i = 0; i < 4; ++i) sums[i] = fma(Real(factor(k + i)), load(entries + i * pitch), sums[i]);
    }
    DYN_ROLLED
    for (; k < lines; ++k, entries += pitch) sums[0] = fma(Real(factor(k)), load(entries), sums[0]);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  // A front's first vector gathers its right side. The second gets the pivots' values if the rest were 0,
  // and then what remains of the right side for the parent.
  DYN_INLINE double* vector_of(const Front& front, u32 which) const {
    return array(work_front_vectors) + front.vectors + which * front_pitch(front.size);
  }

  template <class Group>
  DYN_PHASE void forward(Group& group, const Front& front, const double* right_side) const {
    const u32 pivots = front.pivots;
    double* gathered = vector_of(front, 0);
    share(group, vectors_for(front.size), [&](u32 i) {
      const u32 at = i * lane_count;
      const Real own = at < pivots ? load(right_side + front.first_pivot + at) : Real(0);
      store(select(among(at, 0, pivots), own, Real(0)), gathered + at);
    });
    group.sync();
    for (const u32 index : front.children) {
      if (index == no_front) continue;
      const Front& child = front_at(index);
      const double* left = vector_of(child, 1) + child.pivots;
      const u32* into = Mesh::table(table_rest_in_parent) + child.rest;
      share(group, child.size - child.pivots, [&](u32 i) { gathered[into[i]] += left[i]; });
      group.sync();
    }
    const double* factors = array(work_factors) + front.factors;
    double* result = vector_of(front, 1);
    const u32 pitch = front_pitch(front.size);
    share(group, vectors_for(front.size), [&](u32 i) {
      const u32 at = i * lane_count;
      const Real sum = combine_lines(factors + at, pitch, pivots, [&](u32 k) { return gathered[k]; });
      store(select(among(at, 0, pivots), sum, load(gathered + at) - sum), result + at);
    });
    group.sync();
  }

  template <class Group>
  DYN_PHASE void backward(Group& group, const Front& front, double* solution) const {
    const u32 pivots = front.pivots;
    const u32 rest = front.size - pivots;
    const double* factors = array(work_factors) + front.factors + pivots * front_pitch(front.size);
    const u32* unknowns = Mesh::table(table_rest_unknowns) + front.rest;
    const double* alone = vector_of(front, 1);
    double* own = solution + front.first_pivot;
    share(group, vectors_for(pivots), [&](u32 i) {
      const u32 at = i * lane_count;
      const auto known = [&](u32 k) { return solution[unknowns[k]]; };
      double values[lane_count];
      store(load(alone + at) + combine_lines(factors + at, front_pitch(pivots), rest, known), values);
      for (u32 k = 0; k < lane_count && at + k < pivots; ++k) own[at + k] = values[k];
    });
    group.sync();
  }
};

}  // namespace dyn
