#include "cli/stop.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <cmath>
#include <csignal>
#include <ctime>
#include <map>

#include "base/clock.hpp"
#include "base/process.hpp"
#include "cluster/launcher.hpp"

namespace dynscan {
namespace {

constexpr std::array stop_signals{SIGUSR1, SIGTERM, SIGINT};
std::atomic<int> caught_signal{0};

std::optional<double> take_number(std::string_view& text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || text[0] == '-' || !std::isfinite(value)) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return value;
}

std::optional<double> slurm_seconds_left() {
  const auto job = slurm_job();
  if (!job) return std::nullopt;
  // The controller knows of extensions, which the variable, set since Slurm 23.02, does not.
  const Finished answer = run_program({"squeue", "--noheader", "--format=%L", "--jobs=" + *job});
  if (answer.succeeded) return parse_duration(std::string(trim(answer.output)));
  const auto end = parse_duration(environment("SLURM_JOB_END_TIME").value_or(""));
  if (!end) return std::nullopt;
  return *end - static_cast<double>(std::time(nullptr));
}

}  // namespace

void catch_stop_signals() {
  struct sigaction action {};
  action.sa_flags = SA_RESTART;
  action.sa_handler = [](int signal) { caught_signal = signal; };
  sigset_t caught;
  sigemptyset(&caught);
  for (const int signal : stop_signals) {
    sigaction(signal, &action, nullptr);
    sigaddset(&caught, signal);
  }
  // Libraries replace handlers: after its first compilation, NVRTC swallows SIGUSR1. Blocked signals reach
  // no handler and stay pending, and threads inherit the block. The handler is for any that lifts it.
  pthread_sigmask(SIG_BLOCK, &caught, nullptr);
  // A closed log must not end a scan.
  action.sa_handler = SIG_IGN;
  sigaction(SIGPIPE, &action, nullptr);
}

std::optional<double> parse_duration(const std::string& text) {
  std::string_view rest = text;
  const auto first = take_number(rest);
  if (!first) return std::nullopt;
  const std::map<std::string_view, double> units{{"", 1},     {"ms", 1e-3}, {"s", 1},    {"m", 60},
                                                 {"min", 60}, {"h", 3600},  {"d", 86400}};
  if (units.contains(trim(rest))) return *first * units.at(trim(rest));

  const bool has_days = rest[0] == '-';
  double clock = has_days ? 0 : *first;
  int fields = has_days ? 0 : 1;
  for (; !rest.empty(); ++fields) {
    if (rest[0] != (fields == 0 ? '-' : ':')) return std::nullopt;
    rest.remove_prefix(1);
    const auto field = take_number(rest);
    if (!field || fields == 3) return std::nullopt;
    clock = clock * 60 + *field;
  }
  return has_days ? *first * 86400 + clock * std::pow(60, 3 - fields) : clock;
}

StopRequests::StopRequests(double started, std::optional<double> time_limit, bool ask_slurm) {
  if (time_limit) limit_at_ = started + *time_limit;
  const auto left = ask_slurm ? slurm_seconds_left() : std::nullopt;
  // Time for the checkpoint, and for the job script to requeue.
  if (left) job_ends_at_ = now() + *left - std::clamp(*left / 4, 10.0, 30.0);
}

std::optional<std::string> stop_signal() {
  sigset_t pending;
  sigpending(&pending);
  int signal = caught_signal;
  for (const int each : stop_signals) signal = sigismember(&pending, each) == 1 ? each : signal;
  if (signal != 0) return signal == SIGUSR1 ? "SIGUSR1" : signal == SIGTERM ? "SIGTERM" : "SIGINT";
  return std::nullopt;
}

std::optional<std::string> StopRequests::reason() const {
  if (auto signal = stop_signal()) return signal;
  if (limit_at_ && now() >= *limit_at_) return "the time limit";
  if (job_ends_at_ && now() >= *job_ends_at_) return "the end of the Slurm job";
  return std::nullopt;
}

}  // namespace dynscan
