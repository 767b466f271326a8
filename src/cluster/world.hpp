// The ranks of a run. This class is a world of one process, in which the library runs; src/cluster/mpi
// extends it and its parts to many. Every method but the first three is collective, unless it says otherwise.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/files.hpp"
#include "cluster/mailbox.hpp"
#include "cluster/reducer.hpp"

namespace dynscan {

class ChunkFile;
class Watchdog;

class World {
 public:
  World() = default;
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  virtual ~World() = default;

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }

  // From rank 0.
  virtual Bytes broadcast(Bytes bytes) const { return bytes; }
  // Only rank 0 gets the list.
  virtual std::vector<Bytes> gather(const Bytes& mine) const { return {mine}; }
  virtual std::vector<Bytes> all_gather(const Bytes& mine) const { return {mine}; }
  virtual void barrier() const {}

  struct Neighbours {
    std::vector<Bytes> values;
    std::size_t own = 0;
  };
  // Among the ranks of this node.
  virtual Neighbours gather_on_node(const Bytes& mine) const { return {{mine}, 0}; }

  // If `step` throws on any rank, all ranks throw the first such rank's error.
  virtual void together(const std::function<void()>& step) const { step(); }
  // Rank 0 makes a value for all, or an error for all.
  Bytes from_root(const std::function<Bytes()>& make) const;

  virtual std::unique_ptr<Mailbox> open_mailbox() const { return std::make_unique<Mailbox>(); }
  // Each rank must name a GPU of its own. Nothing if any rank lacks NCCL.
  virtual std::unique_ptr<GpuReducer> make_gpu_reducer(int /*gpu*/) const { return nullptr; }
  // Several ranks need a parallel HDF5 for this.
  virtual std::unique_ptr<ChunkFile> open_chunk_file(const Path& path) const;
  // For writing results. Not collective: ranks write independently, and never wait for one another.
  virtual std::unique_ptr<File> open_output(const Path& path) const;

  // Ends all ranks, where they cannot agree on anything any more. A rank that is alone can simply throw, so
  // for that one it returns. Not collective.
  virtual void abort_if_many(const std::string& /*cause*/) const {}
  // Does that if it lives for too long. Not collective.
  std::unique_ptr<Watchdog> watch(double patience_seconds, const std::string& doing) const;

 protected:
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace dynscan
