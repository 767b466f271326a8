#include <fmt/core.h>

#include "backend/batch.hpp"
#include "backend/cuda/cuda.hpp"
#include "base/clock.hpp"
#include "base/replace.hpp"
#include "cli/commands.hpp"
#include "cli/listing.hpp"
#include "export/gnuplot_files.hpp"
#include "run/estimate.hpp"
#include "run/kernels.hpp"
#include "run/session.hpp"

namespace dynscan {
namespace {

void print_plan(const Config& config) {
  const Scan& scan = config.scan;
  print_scan(scan);
  print_field("output", fmt::format("{}, {}", config.output.string(), readable_bytes(scan.output_bytes())));
  if (scan.accumulators.empty()) return;
  print_field(
      "bundles",
      fmt::format("{} of {}, with {} of {} each{}", grouped(scan.layout.points / scan.layout.bundle_points),
                  counted(scan.layout.bundle_points, "orbit"),
                  readable_bytes(static_cast<double>(scan.accumulator_words * sizeof(u64))),
                  scan.reductions.empty() ? "grids" : "sums",
                  scan.first_pass() == Pass::survey ? "; a first pass fits the grids" : ""));
}

void check_on(const World& world, const CheckRequest& request) {
  Config config = read_config_on_root(world, request.config);
  share_scan(world, config.scan);
  const Scan& scan = config.scan;
  const bool offline =
      !request.architecture.empty() || (request.devices.backend == "cuda" && find_gpus().gpus.empty());
  Hardware hardware;
  if (!offline) hardware = choose_hardware(world, scan, request.devices);
  world.from_root([&] {
    protect_inputs(config.inputs, {config.output, request.kernel});
    check_gnuplot_files(config.output, scan.gnuplot_files, NamedBy::config);
    if (!request.kernel.empty()) {
      refuse_if_claimed(request.kernel);
      replace_file(
          request.kernel,
          generate_kernel(scan, offline || hardware.backend == "cuda" ? Target::gpu : Target::cpu).text());
    }
    print_plan(config);
    if (!offline) return Bytes();
    const std::string target = request.architecture.empty() ? "sm_90" : request.architecture;
    const double started = now();
    const KernelSource source = generate_kernel(scan, Target::gpu);
    compile_kernel(cuda_recipe(source, target), target, false);
    print_field("kernel", fmt::format("compiled for {} in {}; an estimate needs the GPU", target,
                                      readable_seconds(now() - started)));
    return Bytes();
  });
  if (offline) return;
  const double compile_seconds = load_kernels(world, scan, hardware);
  world.from_root([&] {
    Device& device = *hardware.devices[0];
    const double share = static_cast<double>(device.workers) / static_cast<double>(hardware.workers_in_all);
    print_field("runs on", hardware.summary);
    print_field("kernel", "compiled in " + readable_seconds(compile_seconds));
    print_field(
        "estimate",
        fmt::format("{} of computing, projected from a sample; writing is not included{}",
                    readable_seconds(estimate_seconds(scan, device, request.shortcuts) * share),
                    scan.refine ? ". That is for all points, of which refining computes a part" : ""));
    return Bytes();
  });
}

}  // namespace

ExitCode check_command(const CheckRequest& request) {
  return on_all_ranks([&](const World& world) {
    check_on(world, request);
    return exit_complete;
  });
}

}  // namespace dynscan
