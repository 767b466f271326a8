#include <dlfcn.h>
#include <nccl.h>

#include <algorithm>
#include <thread>

#include "backend/cuda/runtime.hpp"
#include "cluster/mpi/parts.hpp"

namespace dynscan {
namespace {

// NCCL is large and slow to load, and most scans never share a grid.
void* nccl_library() {
  static void* const library = dlopen("libnccl.so.2", RTLD_NOW);
  return library;
}
#define DYNSCAN_NCCL_FUNCTION(name) reinterpret_cast<decltype(&(name))>(dlsym(nccl_library(), #name))

void check_nccl(ncclResult_t result) {
  if (result == ncclSuccess) return;
  throw std::runtime_error(std::string("NCCL failed (DYNSCAN_REDUCE=mpi avoids it): ") +
                           DYNSCAN_NCCL_FUNCTION(ncclGetErrorString)(result));
}

class NcclReducer final : public Reducer {
 public:
  NcclReducer(const World& world, int gpu)
      : world_(world), stream_(make_stream(gpu)), buffer_(allocate_on_gpu(buffer_bytes)) {
    const Bytes id = world.from_root([] {
      ncclUniqueId made{};
      check_nccl(DYNSCAN_NCCL_FUNCTION(ncclGetUniqueId)(&made));
      return Packer().put(made).take();
    });
    check_nccl(DYNSCAN_NCCL_FUNCTION(ncclCommInitRank)(&ranks_, world.size(),
                                                       Unpacker(id).get<ncclUniqueId>(), world.rank()));
  }
  NcclReducer(const NcclReducer&) = delete;
  NcclReducer& operator=(const NcclReducer&) = delete;
  // Abort does not wait for other ranks, which may have failed; no reduction is under way.
  ~NcclReducer() override { DYNSCAN_NCCL_FUNCTION(ncclCommAbort)(ranks_); }

  std::string name() const override { return "NCCL"; }

  void reduce(Accumulator::Merge merge, std::span<u64> words) override {
    const bool bits = merge == Accumulator::Merge::bit_or;
    const std::size_t most = buffer_bytes / (bits ? 64 : sizeof(u64));
    for (std::size_t done = 0; done < words.size(); done += most) {
      const std::span<u64> part = words.subspan(done, std::min(most, words.size() - done));
      if (bits) {
        reduce_bits(part);
      } else {
        reduce_values(part, ncclUint64, merge == Accumulator::Merge::sum ? ncclSum : ncclMax);
      }
    }
  }

 private:
  static constexpr std::size_t buffer_bytes = std::size_t{32} << 20;

  // NCCL has no bitwise or, so each bit travels as a byte, of which the maximum is taken.
  void reduce_bits(std::span<u64> words) {
    std::vector<std::uint8_t> bytes(64 * words.size());
    for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = (words[i / 64] >> (i % 64)) & 1U;
    reduce_values(std::span(bytes), ncclUint8, ncclMax);
    for (std::size_t i = 0; i < bytes.size(); ++i) words[i / 64] |= u64{bytes[i]} << (i % 64);
  }

  template <class T>
  void reduce_values(std::span<T> values, ncclDataType_t type, ncclRedOp_t operation) {
    void* buffer = buffer_.get();
    check_cuda(cudaMemcpyAsync(buffer, values.data(), values.size_bytes(), cudaMemcpyDefault, stream_.get()),
               "reducing a grid");
    check_nccl(DYNSCAN_NCCL_FUNCTION(ncclReduce)(buffer, buffer, values.size(), type, operation, 0, ranks_,
                                                 stream_.get()));
    wait();
    if (!world_.is_root()) return;
    check_cuda(cudaMemcpyAsync(values.data(), buffer, values.size_bytes(), cudaMemcpyDefault, stream_.get()),
               "reducing a grid");
    wait();
  }

  // Polls, so that a rank that has failed shows as an error and not as a hang.
  void wait() {
    cudaError_t state = cudaSuccess;
    while ((state = cudaStreamQuery(stream_.get())) == cudaErrorNotReady) {
      ncclResult_t remote = ncclSuccess;
      check_nccl(DYNSCAN_NCCL_FUNCTION(ncclCommGetAsyncError)(ranks_, &remote));
      check_nccl(remote);
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
    check_cuda(state, "reducing a grid");
  }

  const World& world_;
  Stream stream_;
  GpuMemory buffer_;
  ncclComm_t ranks_ = nullptr;
};

}  // namespace

std::unique_ptr<Reducer> make_nccl_reducer(const World& world, int gpu) {
  const std::vector<Bytes> have = world.all_gather(nccl_library() != nullptr ? "yes" : "");
  if (std::find(have.begin(), have.end(), "") != have.end()) return nullptr;
  return std::make_unique<NcclReducer>(world, gpu);
}

}  // namespace dynscan
