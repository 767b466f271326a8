// What the rest of the program knows of a back end.
#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "backend/cache.hpp"
#include "base/device_data.hpp"
#include "kernels/launch.hpp"
#include "scan/results.hpp"

namespace dynscan {

// One worker thread's use of a device. Every call has finished when it returns.
class Engine {
 public:
  virtual ~Engine() = default;

  virtual void* allocate(u64 bytes) = 0;
  virtual void release(void* memory) noexcept = 0;
  virtual void zero(void* memory, u64 bytes) = 0;
  virtual void upload(void* to, const void* from, u64 bytes) = 0;
  virtual void download(void* to, const void* from, u64 bytes) = 0;

  // The engine supplies the launch's report.
  virtual dyn::LaunchReport advance(Pass pass, dyn::Launch launch, u64 bundle_points) = 0;
  // The launch's scratch has room for `teams` teams.
  virtual void finish(const dyn::Launch& launch, u64 bundles, u64 teams, u64 words_each) = 0;
  virtual void label(const dyn::Launch& launch, u64 points) = 0;
  // Runs one of the entries of kernels/reduce/reduce.hpp.
  virtual void reduce(const char* entry, const dyn::ReduceJob& job, u64 tasks) = 0;
};

// The time during which at least one kernel was running.
class BusyTime {
 public:
  class Interval {
   public:
    explicit Interval(BusyTime& of);
    Interval(const Interval&) = delete;
    Interval& operator=(const Interval&) = delete;
    ~Interval();

    // By the device's clock, which leaves out the time that the host took to notice the end.
    void lasted(double seconds) { seconds_ = seconds; }

   private:
    BusyTime& of_;
    double begin_;
    std::optional<double> seconds_;
  };

  double seconds() const { return total_; }

 private:
  std::mutex mutex_;
  int running_ = 0;
  std::vector<std::pair<double, double>>
      ended_;  // apart from one another; a running interval may overlap them
  double total_ = 0;
};

// How many loaded kernels each back end keeps between runs.
constexpr u64 most_kept_kernels = 64;

// A GPU, or the CPU cores of one rank.
class Device {
 public:
  virtual ~Device() = default;

  // Loaded kernels are kept for later runs, so the recipe is followed only if the process has none of its key
  // to spare. A kernel holds its arguments in a global, and therefore serves one device at a time.
  virtual void load(const KernelRecipe& recipe, const KernelArguments& arguments) = 0;
  // While this is set, launches pause their orbits as if their slice were over. Any thread may call it.
  virtual void set_interrupted(bool /*interrupted*/) {}
  // Call it on the thread that will use it.
  virtual std::unique_ptr<Engine> make_engine() = 0;

  std::string name;
  std::string target;  // what kernels are compiled for
  int workers = 1;
  u64 memory = 0;
  bool can_be_interrupted = false;

  // Known after load().
  dyn::KernelTraits traits{};
  u64 parallel_orbits = 1;  // enough to keep one worker's share of the device busy
  u64 batch_bytes = 0;      // what one worker's batch should stay within
  u64 most_teams = 1;
  bool runs_fields_in_turn = true;

  BusyTime busy;
};

using Devices = std::vector<std::unique_ptr<Device>>;

}  // namespace dynscan
