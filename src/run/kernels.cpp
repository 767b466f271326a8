#include "run/kernels.hpp"

#include <set>

#include "backend/cpu/cpu.hpp"
#include "backend/cuda/cuda.hpp"
#include "base/clock.hpp"
#include "base/host.hpp"

namespace dynscan {

Bytes compile_kernel(const KernelRecipe& recipe, const std::string& target, bool quiet) {
  constexpr double unremarkable_seconds = 3;
  Host telling = host();
  telling.waiting = [&, waiting = host().waiting, started = now()] {
    if (now() - started > unremarkable_seconds && !std::exchange(quiet, true))
      say("compiling the kernel for " + target + "; a large system can take minutes, and is then cached");
    waiting();
  };
  const Hosted hosted(std::move(telling));
  return recipe.binary();
}

double load_kernels(const World& world, const Scan& scan, Hardware& hardware, bool quiet) {
  Names own;
  for (const auto& device : hardware.devices) own.push_back(device->target);
  std::set<std::string> targets;
  for (const Bytes& bytes : world.all_gather(pack_texts(own))) {
    for (const std::string& target : unpack_texts(bytes)) targets.insert(target);
  }
  const bool on_gpus = hardware.backend == "cuda";
  const KernelSource source = generate_kernel(scan, on_gpus ? Target::gpu : Target::cpu);
  double compile_seconds = 0;
  for (const std::string& target : targets) {
    const KernelRecipe recipe = on_gpus ? cuda_recipe(source, target) : cpu_recipe(source, target);
    std::optional<Bytes> binary;
    const auto fetch = [&] {
      const double started = now();
      if (!binary) binary = world.from_root([&] { return compile_kernel(recipe, target, quiet); });
      compile_seconds += now() - started;
      return *binary;
    };
    // A rank that is alone may have the kernel loaded already. Many must all join in, whatever each has.
    if (world.size() > 1) fetch();
    world.together([&] {
      for (const auto& device : hardware.devices) {
        if (device->target == target) device->load({recipe.key, fetch}, source.arguments);
      }
    });
  }
  return compile_seconds;
}

}  // namespace dynscan
