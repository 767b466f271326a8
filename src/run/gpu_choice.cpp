#include <fmt/core.h>
#include <unistd.h>

#include <map>
#include <set>

#include "base/host.hpp"
#include "cluster/placement.hpp"
#include "run/device_choice.hpp"

namespace dynscan {
namespace {

bool gpus_expected() {
  const std::string visible = environment("CUDA_VISIBLE_DEVICES").value_or("-1");
  const bool hidden =
      std::getenv("CUDA_VISIBLE_DEVICES") != nullptr && (visible == "-1" || visible == "NoDevFiles");
  return !hidden && (visible != "-1" || environment("SLURM_JOB_GPUS") || environment("SLURM_STEP_GPUS") ||
                     access("/dev/nvidiactl", F_OK) == 0);
}

std::vector<Gpu> named_gpus(const GpuSearch& search, const std::vector<int>& numbers) {
  if (numbers.empty() || search.gpus.empty()) return search.gpus;
  std::vector<Gpu> named;
  for (const int number : numbers) {
    if (number < 0 || number >= static_cast<int>(search.gpus.size())) {
      throw InputError(
          fmt::format("--gpus names GPU {}, but only 0 to {} can be seen; `dynscan devices` lists them",
                      number, search.gpus.size() - 1));
    }
    named.push_back(search.gpus[static_cast<std::size_t>(number)]);
  }
  return named;
}

}  // namespace

std::vector<Gpu> usable_gpus(const World& world, const DeviceOptions& options) {
  if (options.backend == "cpu") return {};
  const bool required = options.backend == "cuda" || !options.gpus.empty();
  GpuSearch search;
  world.together([&] {
    search = find_gpus();
    search.gpus = named_gpus(search, options.gpus);
    const std::string lacking = search.gpus.empty() ? "" : load_nvrtc(options.nvrtc_folders);
    if (!lacking.empty() && required)
      throw InputError(lacking + "; to compute on the CPU, use --backend cpu");
    if (!lacking.empty()) search.problem = lacking;
    if (search.gpus.empty() && required) {
      throw InputError(fmt::format(
          "the cuda back end needs a GPU, but {}; to compute on the CPU, use --backend cpu", search.problem));
    }
  });
  std::string problem;
  bool expected = false;
  for (const Bytes& bytes :
       world.all_gather(pack_texts({search.problem, !search.gpus.empty() || gpus_expected() ? "yes" : ""}))) {
    const Names answer = unpack_texts(bytes);
    if (problem.empty()) problem = answer[0];
    expected = expected || !answer[1].empty();
  }
  if (problem.empty()) return search.gpus;
  if (expected && world.is_root())
    warn("gpus_unused",
         "there are GPUs, but not every rank can use one (" + problem + "); computing on the CPU");
  return {};
}

void choose_gpus(const World& world, const Scan& scan, const std::vector<Gpu>& visible, Hardware& hardware) {
  // A GPU that --gpus names twice counts as two.
  Names identities;
  std::map<std::string, int> seen;
  for (const Gpu& gpu : visible) identities.push_back(fmt::format("{}/{}", gpu.uuid, seen[gpu.uuid]++));
  const World::Neighbours node = world.gather_on_node(pack_texts(identities));
  std::vector<Names> lists;
  for (const Bytes& bytes : node.values) lists.push_back(unpack_texts(bytes));
  const std::vector<std::size_t> own = share_gpus(lists)[node.own];
  for (const std::size_t place : own) hardware.devices.push_back(make_cuda_device(visible[place]));
  hardware.backend = "cuda";
  hardware.arithmetic = cuda_arithmetic();
  world.together([&] {
    for (const auto& device : hardware.devices)
      require_memory(scan, static_cast<u64>(device->workers), device->memory, device->name);
  });

  // NCCL refuses two ranks on one GPU, unless it is told that they are on different hosts.
  const Gpu& first = visible[own[0]];
  const std::vector<Bytes> places = world.all_gather(first.uuid + environment("NCCL_HOSTID").value_or(""));
  hardware.shares_gpus = std::set<Bytes>(places.begin(), places.end()).size() != places.size();
  if (world.broadcast(environment("DYNSCAN_REDUCE").value_or("")) != "mpi" && !hardware.shares_gpus)
    hardware.nccl_gpu = first.index;
}

}  // namespace dynscan
