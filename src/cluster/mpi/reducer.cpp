#include <algorithm>

#include "cluster/mpi/mpi.hpp"
#include "cluster/mpi/parts.hpp"

namespace dynscan {
namespace {

class MpiReducer final : public Reducer {
 public:
  explicit MpiReducer(const World& world) : world_(world) {}

  std::string name() const override { return "MPI"; }

  void reduce(Accumulator::Merge merge, std::span<u64> words) override {
    if (world_.size() == 1) return;
    // Some MPI libraries take the maximum of unsigned words as if they were signed, so it is asked of
    // signed ones, with the top bit turned.
    const bool maximum = merge == Accumulator::Merge::max;
    const auto turn_top_bits = [&] {
      for (u64& word : words) word ^= u64{1} << 63;
    };
    if (maximum) turn_top_bits();
    constexpr std::size_t most_at_once = std::size_t{1} << 22;
    for (std::size_t done = 0; done < words.size(); done += most_at_once) {
      u64* part = words.data() + done;
      check_mpi(MPI_Reduce(world_.is_root() ? MPI_IN_PLACE : part, part,
                           mpi_count(std::min(most_at_once, words.size() - done)),
                           maximum ? MPI_INT64_T : MPI_UINT64_T,
                           maximum                            ? MPI_MAX
                           : merge == Accumulator::Merge::sum ? MPI_SUM
                                                              : MPI_BOR,
                           0, MPI_COMM_WORLD),
                "reducing a grid");
    }
    if (maximum) turn_top_bits();
  }

 private:
  const World& world_;
};

}  // namespace

std::unique_ptr<Reducer> make_mpi_reducer(const World& world) { return std::make_unique<MpiReducer>(world); }

#ifndef DYNSCAN_NCCL
std::unique_ptr<Reducer> make_nccl_reducer(const World& /*world*/, int /*gpu*/) { return nullptr; }
#endif

}  // namespace dynscan
