#include "backend/cuda/cuda.hpp"
#include "base/error.hpp"

namespace dynscan {
namespace {

constexpr const char* absent = "this dynscan was built without CUDA";

}  // namespace

GpuSearch find_gpus() { return {{}, absent}; }
std::string cuda_arithmetic() { throw InputError(absent); }
std::string load_nvrtc(const std::vector<Path>& /*folders*/) { return absent; }
KernelRecipe cuda_recipe(const KernelSource& /*source*/, const std::string& /*target*/) {
  throw InputError(absent);
}
std::unique_ptr<Device> make_cuda_device(const Gpu& /*gpu*/) { throw InputError(absent); }

}  // namespace dynscan
