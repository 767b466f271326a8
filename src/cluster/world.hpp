// The ranks of a run. Every method but the first three is collective.
#pragma once

#include <functional>
#include <optional>

#include "base/bytes.hpp"

namespace dynscan {

// The rank that mpirun or srun gave this process, known without starting MPI.
std::optional<int> launcher_rank();

class World {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }

  // From rank 0.
  Bytes broadcast(Bytes bytes) const;
  // Only rank 0 gets the list.
  std::vector<Bytes> gather(const Bytes& mine) const;
  std::vector<Bytes> all_gather(const Bytes& mine) const;
  void barrier() const;

  struct Neighbours {
    std::vector<Bytes> values;
    std::size_t own = 0;
  };
  // Among the ranks of this node.
  Neighbours gather_on_node(const Bytes& mine) const;

  // If `step` throws on any rank, all ranks throw the first such rank's error.
  void together(const std::function<void()>& step) const;
  // Rank 0 makes a value for all, or an error for all.
  Bytes from_root(const std::function<Bytes()>& make) const;

  // Ends all ranks, where they cannot agree on anything any more. Not collective.
  [[noreturn]] void abort(const std::string& cause) const;

 private:
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace dynscan
