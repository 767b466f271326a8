#include "run/hardware.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "backend/batch.hpp"
#include "backend/cpu/cpu.hpp"
#include "backend/cuda/cuda.hpp"
#include "base/clock.hpp"
#include "base/watchdog.hpp"
#include "cluster/placement.hpp"

namespace dynscan {
namespace {

Bytes pack_names(const Names& names) {
  Packer out;
  for (const std::string& name : names) out.put_bytes(name);
  return out.take();
}

Names unpack_names(const Bytes& bytes) {
  Names names;
  for (Unpacker in(bytes); !in.empty();) names.emplace_back(in.get_bytes());
  return names;
}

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

// Empty unless every rank has a GPU.
std::vector<Gpu> usable_gpus(const World& world, const DeviceOptions& options) {
  if (options.backend == "cpu") return {};
  const bool required = options.backend == "cuda" || !options.gpus.empty();
  GpuSearch search;
  world.together([&] {
    search = find_gpus();
    search.gpus = named_gpus(search, options.gpus);
    if (search.gpus.empty() && required) {
      throw InputError(fmt::format(
          "the cuda back end needs a GPU, but {}; to compute on the CPU, use --backend cpu", search.problem));
    }
  });
  std::string problem;
  bool expected = false;
  for (const Bytes& bytes :
       world.all_gather(pack_names({search.problem, !search.gpus.empty() || gpus_expected() ? "yes" : ""}))) {
    const Names answer = unpack_names(bytes);
    if (problem.empty()) problem = answer[0];
    expected = expected || !answer[1].empty();
  }
  if (problem.empty()) return search.gpus;
  if (expected && world.is_root())
    warn("there are GPUs, but not every rank can use one (" + problem + "); computing on the CPU");
  return {};
}

void require_memory(const Scan& scan, u64 workers, u64 memory, const std::string& device) {
  // A grid is also held as results on their way to the disk, and as rank 0's sum.
  const u64 needed = least_batch_bytes(scan) * workers;
  if (needed <= memory / 2) return;
  throw InputError(fmt::format(
      "the scan's grids and results cannot fit: they need {} on {}, over half of its {}; use fewer bins or "
      "sites",
      readable_bytes(static_cast<double>(needed)), device, readable_bytes(static_cast<double>(memory))));
}

void choose_gpus(const World& world, const Scan& scan, const std::vector<Gpu>& visible, Hardware& hardware) {
  // A GPU that --gpus names twice counts as two.
  Names identities;
  std::map<std::string, int> seen;
  for (const Gpu& gpu : visible) identities.push_back(fmt::format("{}/{}", gpu.uuid, seen[gpu.uuid]++));
  const World::Neighbours node = world.gather_on_node(pack_names(identities));
  std::vector<Names> lists;
  for (const Bytes& bytes : node.values) lists.push_back(unpack_names(bytes));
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
  if (std::set<Bytes>(places.begin(), places.end()).size() == places.size()) hardware.nccl_gpu = first.index;
}

bool runs_as_team(const World& world, const Scan& scan, int threads) {
  return scan.plan.spans_device &&
         scan.layout.units() < 2 * static_cast<u64>(threads) * static_cast<u64>(world.size());
}

int choose_threads(const World& world, const Scan& scan, const DeviceOptions& options) {
  const World::Neighbours node = world.gather_on_node(Packer().put_list(allowed_cores()).take());
  std::vector<Cores> ranks;
  std::set<int> used;
  for (const Bytes& bytes : node.values) {
    ranks.push_back(Unpacker(bytes).get_list<int>());
    used.insert(ranks.back().begin(), ranks.back().end());
  }
  const u64 memory = host_memory() / ranks.size();
  world.together([&] {
    require_memory(
        scan, runs_as_team(world, scan, options.threads) ? 1 : static_cast<u64>(std::max(options.threads, 1)),
        memory, "this rank's share of the node");
  });

  int threads = options.threads != 0 ? options.threads : fair_threads(ranks, node.own);
  const u64 fitting = memory / 2 / least_batch_bytes(scan);
  if (static_cast<u64>(threads) > fitting && !runs_as_team(world, scan, threads)) {
    threads = static_cast<int>(fitting);
    if (world.is_root())
      warn(fmt::format("memory for grids allows only {} for each rank", counted(fitting, "thread")));
  }
  const bool bound = environment("OMPI_MCA_orte_bound_at_launch") || environment("PRTE_BOUND_AT_LAUNCH");
  const bool cramped = options.threads == 0 ? static_cast<long>(used.size()) < sysconf(_SC_NPROCESSORS_ONLN)
                                            : static_cast<std::size_t>(threads) > ranks[node.own].size();
  if (bound && cramped && world.is_root()) {
    warn(fmt::format(
        "mpirun has bound this node's ranks to {} of its {} cores; to use all, pass --bind-to none to mpirun",
        used.size(), sysconf(_SC_NPROCESSORS_ONLN)));
  }
  return threads;
}

void choose_cpu(const World& world, const Scan& scan, const DeviceOptions& options, Hardware& hardware) {
  std::string best;
  world.together([&] { best = best_cpu_target(); });
  // All ranks run one kernel, so that their results cannot differ.
  std::size_t level = cpu_targets.size();
  for (const Bytes& target : world.all_gather(best)) level = std::min(level, *index_of(cpu_targets, target));
  const int threads = choose_threads(world, scan, options);
  hardware.devices.push_back(
      make_cpu_device(cpu_targets[level], threads, runs_as_team(world, scan, threads)));
  hardware.threads = static_cast<u64>(threads);
  hardware.backend = "cpu";
  hardware.arithmetic = cpu_arithmetic(cpu_targets[level]);
}

}  // namespace

u64 Hardware::workers() const {
  u64 count = 0;
  for (const auto& device : devices) count += static_cast<u64>(device->workers);
  return count;
}

Hardware choose_hardware(const World& world, const Scan& scan, const DeviceOptions& options) {
  Hardware hardware;
  const std::vector<Gpu> gpus = usable_gpus(world, options);
  if (gpus.empty()) {
    choose_cpu(world, scan, options, hardware);
  } else {
    choose_gpus(world, scan, gpus, hardware);
  }
  u64 devices = 0;
  for (const Bytes& bytes :
       world.all_gather(Packer()
                            .put(hardware.workers())
                            .put<u64>(gpus.empty() ? hardware.threads : hardware.devices.size())
                            .take())) {
    Unpacker in(bytes);
    hardware.workers_in_all += in.get<u64>();
    devices += in.get<u64>();
  }
  const Device& first = *hardware.devices[0];
  hardware.summary =
      fmt::format("{} back end, {} ({}, {}), {}", hardware.backend,
                  gpus.empty() ? counted(devices, "thread")
                               : counted(devices, "GPU") + (hardware.nccl_gpu ? "" : ", some the same"),
                  first.name, first.target, counted(static_cast<u64>(world.size()), "rank"));
  return hardware;
}

Bytes compile_kernel(const Scan& scan, const std::string& backend, const std::string& target, bool quiet) {
  constexpr double unremarkable_seconds = 3;
  const Watchdog notice(unremarkable_seconds, [&] {
    if (!quiet)
      say("compiling the kernel for " + target + "; a large system can take minutes, and is then cached");
  });
  const KernelSource source = generate_kernel(scan, backend == "cuda" ? Target::gpu : Target::cpu);
  return backend == "cuda" ? compile_for_cuda(source, target) : compile_for_cpu(source, target);
}

double load_kernels(const World& world, const Scan& scan, Hardware& hardware, bool quiet) {
  Names own;
  for (const auto& device : hardware.devices) own.push_back(device->target);
  std::set<std::string> targets;
  for (const Bytes& bytes : world.all_gather(pack_names(own))) {
    for (const std::string& target : unpack_names(bytes)) targets.insert(target);
  }
  double compile_seconds = 0;
  for (const std::string& target : targets) {
    const double started = now();
    const Bytes binary =
        world.from_root([&] { return compile_kernel(scan, hardware.backend, target, quiet); });
    compile_seconds += now() - started;
    world.together([&] {
      for (const auto& device : hardware.devices) {
        if (device->target == target) device->load(binary, generate_kernel(scan, Target::cpu).arguments);
      }
    });
  }
  return compile_seconds;
}

std::unique_ptr<Reducer> make_reducer(const World& world, const Hardware& hardware) {
  const bool allowed = world.broadcast(environment("DYNSCAN_REDUCE").value_or("")) != "mpi";
  if (allowed && hardware.nccl_gpu && world.size() > 1) {
    if (auto reducer = make_nccl_reducer(world, *hardware.nccl_gpu)) return reducer;
  }
  return make_mpi_reducer(world);
}

}  // namespace dynscan
