// A lattice with agents. In each step they act, on the team's first squad, and then any rules are applied to
// the sites, by the whole team.
#pragma once

#include "kernels/agents/turns.hpp"
#include "kernels/field/orbit.hpp"

namespace dyn {

template <class System>
struct AgentField : DenseField<System> {
  using Dense = DenseField<System>;
  using Dense::context, Dense::team, Dense::n, Dense::variables, Dense::beyond_edge;
  using Grid = Sites<System>;
  static constexpr bool has_rules = System::has_site_rule || System::has_block_rule;
  static constexpr u32 buffers = has_rules ? 2 : 1;

  Colony<System> colony;

  DYN_INLINE AgentField(const Context<System>& here, FieldTeam<System>& threads, double* room, Scalar* memory)
      : Dense(here, threads, room, memory), colony{nullptr} {}

  static DYN_INLINE u32 colony_values() { return Colony<System>::record_values(); }

  DYN_INLINE void start() {
    for (u32 i = team.rank(); i < colony_values(); i += team.size()) colony.record[i] = 0;
    Dense::start();
    const bool diverged = !Dense::bounded();
    if (in_squad()) populate(diverged);
    team.sync();
  }

  // It synchronises, as does the next.
  DYN_INLINE bool has_all_agents() { return !team.any(colony.count() < 0); }

  // What agents write is tested at once, so that a few of them on a large lattice need no sweeps at all.
  DYN_INLINE bool bounded() { return !team.any(colony.diverged() != 0) && (!has_rules || Dense::bounded()); }

  DYN_INLINE void advance(u64 end, int used) {
    team.sync();  // Agents change the present buffer, which an analysis may still be reading.
    DYN_ROLLED
    while (n < end) {
      const u64 from = n;
      const u64 stop = Board<System>::agents_alone ? end : from + 1;
      this->template take_means<System::turn_means>();
      if (in_squad()) act(stop);
      team.sync();
      n = has_rules ? from : stop;
      if constexpr (has_rules) Dense::advance(stop, used);
    }
  }

 private:
  DYN_INLINE bool in_squad() const { return team.rank() < Squad::threads; }

  DYN_HOT_LOOP void act(u64 end) {
    const auto count = static_cast<u32>(colony.count());
    Board<System> board(this->array(0, 0), static_cast<double>(end - n) * count);
    bool diverged = false;
    DYN_ROLLED
    for (; n < end; ++n) {
      DYN_ROLLED
      for (u32 first = 0; first < count;) {
        Turns<System> turns;
        first += turns.take(*this, board, first, count - first, diverged);
      }
    }
    board.give_up_copy();
    if (diverged) colony.diverged() = 1;
  }

  DYN_COLD void populate(bool diverged) {
    Wide wanted[1];
    System::agent_count(context.input, context.point, wanted);
    const double count = lane(wanted[0], 0);
    Board<System> board(this->array(0, 0), 0);
    const bool is_count = count >= 0 && count <= static_cast<double>(System::most_agents());
    const u32 agents = is_count ? static_cast<u32>(count) : 0;
    const u32 sites = find_sites(board, agents);
    const bool placed = is_count && (sites == agents || (sites != 0 && !System::exclusive));
    if (team.leads()) {
      colony.count() = placed ? count : -1;
      colony.diverged() = diverged ? 1 : 0;
      if (placed) occupy(sites, agents);
    }
    Squad::sync();
    for (u32 first = 0; placed && first < agents; first += Squad::width)
      give_values(board, first + Squad::own_lane());
    Squad::sync();
  }

  // Goes through the sites in a random order, and gives those that are allowed to the agents. Returns how
  // many have got one.
  DYN_INLINE u32 find_sites(Board<System>& board, u32 agents) {
    u32 found = 0;
    DYN_ROLLED
    for (u32 first = 0; first < Grid::count && found < agents; first += Squad::width) {
      const u32 own = first + Squad::own_lane();
      Places<System> places = Places<System>::origin();
      for (int i = 0; i < lane_count; ++i) {
        const u32 number = shuffled<Grid::count>(System::order_key(), context.point[0], 0,
                                                 smaller(own + i, Grid::count - 1));
        const Site site = Grid::at(number / Grid::columns * Grid::pitch + number % Grid::columns);
        Places<System>::each_axis(
            [&](auto axis) { set_lane(places.index[axis.value], i, site.at[axis.value]); });
      }
      View<System, used_in_site> view;
      view.look(*this, board, places, own, 0);
      Real allowed[1];
      System::may_start(context.constant, view.x, view.moment(0, 0), allowed);
      const u32 chosen = Squad::vote(allowed[0] != Real(0)) & Squad::first(Grid::count - first);
      for_each_lane(Squad::mask(chosen), [&](int i) {
        const u32 agent = found + scalar::count_bits(chosen & Squad::first(Squad::own_lane() + i));
        if (agent >= agents) return;
        Places<System>::each_axis(
            [&](auto axis) { colony.places(axis.value)[agent] = lane(places.index[axis.value], i); });
      });
      found += scalar::count_bits(chosen);
    }
    Squad::sync();
    return smaller(found, agents);
  }

  // If there are fewer sites than agents, the others go round those again.
  DYN_INLINE void occupy(u32 sites, u32 agents) {
    DYN_ROLLED
    for (u32 agent = 0; agent < agents; ++agent) {
      int index[3] = {};
      Places<System>::each_axis([&](auto axis) {
        Scalar* places = colony.places(axis.value);
        if (agent >= sites) places[agent] = places[agent - sites];
        index[axis.value] = static_cast<int>(places[agent]);
      });
      this->array(0, variables - 1)[Grid::offset_of(index[0], index[1], index[2])] += 1;
    }
  }

  DYN_INLINE void give_values(Board<System>& board, u32 own) {
    if constexpr (System::own_values > 0) {
      View<System, used_in_start> view;
      view.look(*this, board, colony.places_from(own), own, 0);
      Real values[System::own_values];
      System::initial_values(context.constant, view.x, view.moment(0, 0), values);
      unrolled<System::own_values>([&](auto k) { store(values[k.value], colony.values(k.value) + own); });
    }
  }
};

}  // namespace dyn
