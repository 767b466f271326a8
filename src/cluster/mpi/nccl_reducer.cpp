// NCCL can fail on some ranks only, as where Slurm hides a node's GPUs from each other or they are MIG
// slices, and the other ranks then wait for ever. So no call here blocks, and the ranks compare notes through
// MPI until all are done or one has failed.
#include <dlfcn.h>
#include <nccl.h>

#include <algorithm>

#include "backend/cuda/runtime.hpp"
#include "base/clock.hpp"
#include "cluster/mpi/mpi.hpp"
#include "cluster/mpi/parts.hpp"

namespace dynscan {
namespace {

// NCCL is large and slow to load, and most scans never share a grid.
void* nccl_library() {
  static void* const library = dlopen("libnccl.so.2", RTLD_NOW);
  return library;
}
#define DYNSCAN_NCCL_FUNCTION(name) reinterpret_cast<decltype(&(name))>(dlsym(nccl_library(), #name))

// Returns whether the call has ended.
bool check_nccl(ncclResult_t result) {
  if (result == ncclSuccess || result == ncclInProgress) return result == ncclSuccess;
  throw std::runtime_error(DYNSCAN_NCCL_FUNCTION(ncclGetErrorString)(result));
}

class NcclReducer final : public GpuReducer {
 public:
  NcclReducer(const World& world, int gpu) : world_(world), gpu_(gpu) {}
  NcclReducer(const NcclReducer&) = delete;
  NcclReducer& operator=(const NcclReducer&) = delete;
  // Abort does not wait for other ranks, and ends a kernel that does.
  ~NcclReducer() override {
    if (ranks_ != nullptr) DYNSCAN_NCCL_FUNCTION(ncclCommAbort)(ranks_);
  }

  void reduce(Accumulator::Merge merge, std::span<u64> words) override {
    if (ranks_ == nullptr) connect();
    const bool bits = merge == Accumulator::Merge::bit_or;
    const std::size_t most = buffer_bytes / (bits ? 64 : sizeof(u64));
    for (std::size_t done = 0; done < words.size(); done += most) {
      const std::span<u64> part = words.subspan(done, std::min(most, words.size() - done));
      if (bits) {
        reduce_bits(part);
      } else {
        const Words merged = reduced(Words(part.begin(), part.end()), ncclUint64,
                                     merge == Accumulator::Merge::sum ? ncclSum : ncclMax);
        std::copy(merged.begin(), merged.end(), part.begin());
      }
      if (!world_.is_root()) std::fill(part.begin(), part.end(), 0);
    }
  }

 private:
  static constexpr std::size_t buffer_bytes = std::size_t{32} << 20;
  static constexpr double patience_seconds = 300;  // Connecting many nodes can take minutes.

  // Collective. Calls `begin`, and then `has_ended` until that holds on all ranks. If either throws on any
  // rank, this throws on all.
  void on_all_ranks(const std::function<void()>& begin, const std::function<bool()>& has_ended) const {
    enum State : int { ended, under_way, failed };
    std::exception_ptr error;
    int own = under_way;
    const auto attempt = [&](const std::function<void()>& step) {
      try {
        step();
      } catch (const std::exception&) {
        error = std::current_exception();
        own = failed;
      }
    };
    attempt(begin);
    int worst = under_way;
    for (const double started = now(); worst == under_way;) {
      if (own == under_way) {
        attempt([&] {
          if (has_ended()) own = ended;
          if (own != ended && now() - started > patience_seconds) throw std::runtime_error("it hangs");
        });
      }
      MPI_Request request = MPI_REQUEST_NULL;
      check_mpi(MPI_Iallreduce(&own, &worst, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request),
                "comparing ranks");
      wait_calmly(request);
      if (worst == under_way) std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
    if (worst == ended) return;
    world_.together([&] {
      if (error) std::rethrow_exception(error);
    });
  }

  bool is_ready() const {
    ncclResult_t state = ncclSuccess;
    check_nccl(DYNSCAN_NCCL_FUNCTION(ncclCommGetAsyncError)(ranks_, &state));
    return check_nccl(state);
  }

  void connect() {
    auto id = Unpacker(world_.from_root([] {
                ncclUniqueId made{};
                check_nccl(DYNSCAN_NCCL_FUNCTION(ncclGetUniqueId)(&made));
                return Packer().put(made).take();
              })).get<ncclUniqueId>();
    on_all_ranks(
        [&] {
          stream_ = make_stream(gpu_);
          buffer_ = allocate_on_gpu(buffer_bytes);
          ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
          config.blocking = 0;
          check_nccl(DYNSCAN_NCCL_FUNCTION(ncclCommInitRankConfig)(&ranks_, world_.size(), id, world_.rank(),
                                                                   &config));
        },
        [&] { return is_ready(); });
  }

  // NCCL has no bitwise or, so each bit travels as a byte, of which the maximum is taken.
  void reduce_bits(std::span<u64> words) {
    std::vector<std::uint8_t> bytes(64 * words.size());
    for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = (words[i / 64] >> (i % 64)) & 1U;
    bytes = reduced(std::move(bytes), ncclUint8, ncclMax);
    for (std::size_t i = 0; i < bytes.size(); ++i) words[i / 64] |= u64{bytes[i]} << (i % 64);
  }

  // Only rank 0's values change.
  template <class T>
  std::vector<T> reduced(std::vector<T> values, ncclDataType_t type, ncclRedOp_t operation) {
    const auto copy = [&](void* to, const void* from) {
      check_cuda(cudaMemcpyAsync(to, from, values.size() * sizeof(T), cudaMemcpyDefault, stream_.get()),
                 "reducing a grid");
      check_cuda(cudaStreamSynchronize(stream_.get()), "reducing a grid");
    };
    on_all_ranks(
        [&] {
          check_cuda(cudaSetDevice(gpu_), "opening the GPU");
          copy(buffer_.get(), values.data());
          check_nccl(DYNSCAN_NCCL_FUNCTION(ncclReduce)(buffer_.get(), buffer_.get(), values.size(), type,
                                                       operation, 0, ranks_, stream_.get()));
        },
        [&] {
          if (!is_ready()) return false;
          const cudaError_t state = cudaStreamQuery(stream_.get());
          if (state == cudaErrorNotReady) return false;
          check_cuda(state, "reducing a grid");
          if (!is_ready()) return false;  // An error also ends the kernel.
          if (world_.is_root()) copy(values.data(), buffer_.get());
          return true;
        });
    return values;
  }

  const World& world_;
  const int gpu_;
  Stream stream_;
  GpuMemory buffer_;
  ncclComm_t ranks_ = nullptr;
};

}  // namespace

std::unique_ptr<GpuReducer> make_nccl_reducer(const World& world, int gpu) {
  const bool has_nccl =
      nccl_library() != nullptr && dlsym(nccl_library(), "ncclCommInitRankConfig") != nullptr;
  if (index_of(world.all_gather(has_nccl ? "yes" : ""), "")) return nullptr;
  return std::make_unique<NcclReducer>(world, gpu);
}

}  // namespace dynscan
