#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <fstream>

#include "base/error.hpp"
#include "base/host.hpp"
#include "base/text.hpp"
#include "base/watchdog.hpp"
#include "cluster/launcher.hpp"
#include "cluster/mpi/mpi.hpp"
#include "cluster/mpi/parts.hpp"
#include "store/chunk_file.hpp"

namespace dynscan {
namespace {

std::vector<Bytes> gather_in(MPI_Comm ranks, const Bytes& mine, bool to_all) {
  int size = 0;
  int rank = 0;
  MPI_Comm_size(ranks, &size);
  MPI_Comm_rank(ranks, &rank);
  const int count = mpi_count(mine.size());
  std::vector<int> counts(static_cast<std::size_t>(size));
  check_mpi(MPI_Allgather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, ranks), "gathering");
  std::vector<int> offsets;
  std::size_t total = 0;
  for (const int each : counts) {
    offsets.push_back(mpi_count(total));
    total += static_cast<std::size_t>(each);
  }
  const bool receives = to_all || rank == 0;
  Bytes all(receives ? total : 0, '\0');
  check_mpi(to_all ? MPI_Allgatherv(mine.data(), count, MPI_BYTE, all.data(), counts.data(), offsets.data(),
                                    MPI_BYTE, ranks)
                   : MPI_Gatherv(mine.data(), count, MPI_BYTE, all.data(), counts.data(), offsets.data(),
                                 MPI_BYTE, 0, ranks),
            "gathering");
  std::vector<Bytes> values;
  for (std::size_t i = 0; receives && i < counts.size(); ++i) {
    values.push_back(all.substr(static_cast<std::size_t>(offsets[i]), static_cast<std::size_t>(counts[i])));
  }
  return values;
}

Bytes broadcast_from(int root, Bytes bytes) {
  u64 size = bytes.size();
  check_mpi(MPI_Bcast(&size, 1, MPI_UINT64_T, root, MPI_COMM_WORLD), "broadcasting");
  bytes.resize(size);
  check_mpi(MPI_Bcast(bytes.data(), mpi_count(size), MPI_BYTE, root, MPI_COMM_WORLD), "broadcasting");
  return bytes;
}

// Open MPI 4 aborts in a Slurm step that has no process manager for it, with a page of text.
void tell_of_missing_pmi() {
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION <= 4
  if (launcher_rank() == 0 && !has_process_manager())
    say("srun gave these tasks no PMIx or PMI; if MPI fails to start, pass srun --mpi=pmix, or use mpirun");
#endif
}

// After an abort, Open MPI's mpirun waits for a word from every node: a quarter of an hour for one that is
// cut off. Two signals in a row tell it not to. The other nodes then end their ranks, as they have lost it.
void dismiss_mpirun() {
  if (!environment("OMPI_COMM_WORLD_RANK")) return;
  for (pid_t ancestor = getppid(); ancestor > 1;) {
    std::ifstream status(fmt::format("/proc/{}/stat", ancestor));
    std::string name;
    std::string state;
    pid_t own = 0;
    if (!(status >> own >> name >> state >> ancestor)) return;
    if (!index_of({"(mpirun)", "(mpiexec)", "(orterun)", "(prterun)", "(mpirun.openmpi)"}, name)) continue;
    std::this_thread::sleep_for(std::chrono::seconds(1));  // It has yet to pass on the cause.
    for (const int signal : {SIGTERM, SIGINT}) kill(own, signal);
    return;
  }
}

class MpiWorld final : public World {
 public:
  MpiWorld() {
    // Without locks on ranges, Open MPI before 4.1.7 and 5.0.6 can corrupt neighbouring writes.
    default_environment("OMPI_MCA_fs_ufs_lock_algorithm", "3");
    // Shared file pointers are never used, and these kinds leave files beside the output.
    default_environment("OMPI_MCA_sharedfp", "^lockedfile,individual");
    // Probing for OpenCL devices and displays only slows the start.
    default_environment("HWLOC_COMPONENTS", "-opencl,-gl");
    tell_of_missing_pmi();
    const Watchdog waiting(30, [] {
      if (launcher_rank() != 0) return;
      static_cast<void>(
          std::fputs("waiting for the other tasks to start MPI; if this one is meant to work on its "
                     "own, set DYNSCAN_ALONE=1\n",
                     stderr));
    });
    int provided = 0;
    check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided), "starting MPI");
    if (provided < MPI_THREAD_MULTIPLE)
      throw std::runtime_error("this MPI library lacks MPI_THREAD_MULTIPLE");
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  ~MpiWorld() override { MPI_Finalize(); }

  Bytes broadcast(Bytes bytes) const override { return broadcast_from(0, std::move(bytes)); }
  std::vector<Bytes> gather(const Bytes& mine) const override {
    return gather_in(MPI_COMM_WORLD, mine, false);
  }
  std::vector<Bytes> all_gather(const Bytes& mine) const override {
    return gather_in(MPI_COMM_WORLD, mine, true);
  }

  void barrier() const override {
    MPI_Request request = MPI_REQUEST_NULL;
    check_mpi(MPI_Ibarrier(MPI_COMM_WORLD, &request), "waiting for other ranks");
    wait_calmly(request);
  }

  Neighbours gather_on_node(const Bytes& mine) const override {
    MPI_Comm node = MPI_COMM_NULL;
    check_mpi(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node),
              "finding a node's ranks");
    int own = 0;
    MPI_Comm_rank(node, &own);
    Neighbours neighbours{gather_in(node, mine, true), static_cast<std::size_t>(own)};
    MPI_Comm_free(&node);
    return neighbours;
  }

  void together(const std::function<void()>& step) const override {
    Bytes error;  // its kind, then its text
    const std::string prefix = is_root() ? "" : fmt::format("rank {}: ", rank_);
    try {
      step();
    } catch (const InputError& caught) {
      error = "i" + prefix + caught.what();
    } catch (const std::exception& caught) {
      error = "f" + prefix + caught.what();
    }
    int first = error.empty() ? size_ : rank_;
    barrier();
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD), "comparing ranks");
    if (first == size_) return;
    error = broadcast_from(first, error);
    if (error[0] == 'i') throw InputError(error.substr(1));
    throw std::runtime_error(error.substr(1));
  }

  std::unique_ptr<Mailbox> open_mailbox() const override { return open_mpi_mailbox(*this); }
  std::unique_ptr<File> open_output(const Path& path) const override { return open_mpi_file(path); }

#ifdef H5_HAVE_PARALLEL
  std::unique_ptr<ChunkFile> open_chunk_file(const Path& path) const override {
    return open_mpi_chunk_file(*this, path);
  }
#endif
#ifdef DYNSCAN_NCCL
  std::unique_ptr<GpuReducer> make_gpu_reducer(int gpu) const override {
    return make_nccl_reducer(*this, gpu);
  }
#endif

  // Any thread may call it, so it cannot count on a host to print the cause.
  void abort_if_many(const std::string& cause) const override {
    if (size_ == 1) return;
    static_cast<void>(std::fputs(fmt::format("error: rank {}: {}\n", rank_, cause).c_str(), stderr));
    dismiss_mpirun();
    MPI_Abort(MPI_COMM_WORLD, 1);
    _exit(1);
  }
};

}  // namespace

bool has_mpi() { return true; }

std::unique_ptr<World> start_mpi_world() { return std::make_unique<MpiWorld>(); }

}  // namespace dynscan
