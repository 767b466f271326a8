// Advances a field of finite elements: in time, or towards its steady state.
#pragma once

#include "kernels/elements/newton.hpp"

namespace dyn {

template <class System>
struct ElementStepper : Newton<System> {
  using Base = Newton<System>;
  using Base::Base, Base::team, Base::work, Base::work_array, Base::variables, Base::failure;
  using Mesh = MeshOf<System>;

  FieldClock clock{};
  u64 n = 0;
  u64 passes = 0;  // 1 once a steady state is found

  // Up to step `end`. A steady solve takes one Jacobian in each step, so that it can pause between them.
  DYN_INLINE void advance(u64 end, int /*layers*/) {
    DYN_ROLLED
    for (; n < end && failure == 0; ++n) {
      // Orbits pause at these steps, and what follows must not depend on whether this one did.
      if (System::steady || n % System::pause_steps() == 0) this->discard_factors();
      if constexpr (System::steady) {
        if (n == 0) this->begin_solve();
        if (passes == 0 && this->improve()) passes = 1;
        if (passes == 0 && n + 1 == clock.steps) this->fail(failure_unsolved);
      } else {
        take_step(n + 1 == clock.steps && clock.ends_short() ? clock.last_step() : clock.dt);
      }
    }
  }

  DYN_INLINE void place_nodes(const Site& site, Real* x) const {
    const double* coordinates = Mesh::template table<double>(table_coordinates) + site.offset;
    DYN_UNROLL
    for (int a = 0; a < Mesh::space; ++a)
      x[Mesh::leaf().position(a)] = this->box.position(load(coordinates + a * Mesh::pitch()), a);
  }

  // Gives the values that the boundary holds their values at a time. It synchronises.
  DYN_PHASE void hold(double time) const {
    Sites<System>::each(team, [&](const Site& site) {
      DYN_ROLLED
      for (u32 v = 0; v < variables; ++v) {
        const u32 index = v * Mesh::pitch() + site.offset;
        const Real condition = load(Mesh::template table<double>(table_held) + index);
        if (!any(condition != Real(0))) continue;
        typename Base::Leaves x;
        place_nodes(site, x);
        x[Mesh::leaf().condition()] = condition;
        Real values[variables];
        System::held_values(this->context.constant, x, this->moment(time), values);
        store(select(condition != Real(0), values[v], load(work + index)), work + index);
      }
    });
    team.sync();
    if (Mesh::layout().places == Mesh::nodes()) return;
    // The far end of a periodic axis repeats the near one.
    this->each_value([&](int, u32 node, u32 index) {
      const u32 original = Mesh::table(table_place_nodes)[Mesh::table(table_node_places)[node]];
      if (original != node) work[index] = work[index - node + original];
    });
    team.sync();
  }

 private:
  // Alexander's diagonally implicit Runge-Kutta method (SIAM J. Numer. Anal. 14 (1977) 1006): of third order,
  // L-stable, and with one matrix for its three stages. Each stage's rate is (state - base)/(gamma dt), so
  // the mass matrix is never inverted, and the last stage is the step's result.
  // The implicit Euler method is the case of one stage.
  DYN_INLINE void take_step(double dt) {
    constexpr int stages = System::implicit_euler ? 1 : 3;
    constexpr double gamma = System::implicit_euler ? 1 : 0.43586652150845899942;
    constexpr double middle = (1 + gamma) / 2;
    constexpr double first_weight = -(6 * gamma * gamma - 16 * gamma + 1) / 4;
    constexpr double second_weight = 1 - gamma - first_weight;
    const double shift = 1 / (gamma * dt);
    if (shift != this->shift) this->factored = false;
    this->shift = shift;
    double* base = work_array(work_base);
    double* last_base = work_array(work_last_base);
    DYN_ROLLED
    for (int stage = 0; stage < stages && failure == 0; ++stage) {
      this->each_value([&](int, u32, u32 i) {
        if (stage == 0) {
          base[i] = work[i];
          return;
        }
        const double rise = (work[i] - base[i]) * (1 / gamma);
        if (stage == 1) last_base[i] = base[i] + first_weight * rise;
        base[i] = stage == 1 ? base[i] + (middle - gamma) * rise : last_base[i] + second_weight * rise;
      });
      team.sync();
      this->stage_time =
          stage == stages - 1 ? clock.time(n + 1) : clock.time(n) + (stage == 0 ? gamma : middle) * dt;
      hold(this->stage_time);
      this->begin_solve();
      DYN_ROLLED
      for (u64 iteration = 1; !this->improve(); ++iteration) {
        if (iteration >= System::iterations() && this->fail(failure_unsolved)) break;
      }
    }
  }
};

}  // namespace dyn
