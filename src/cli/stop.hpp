// Reasons to stop early: signals, the time limit, and the end of a Slurm job.
#pragma once

#include <optional>
#include <string>

namespace dynscan {

// From here on SIGUSR1, SIGTERM and SIGINT only ask for a stop. Call it before any thread starts.
void catch_stop_signals();

// The name of one that has come.
std::optional<std::string> stop_signal();

// 90, 90s, 500ms, 5m, 2h, 1d, or as Slurm writes it: MM:SS, HH:MM:SS, D-HH:MM:SS.
std::optional<double> parse_duration(const std::string& text);

class StopRequests {
 public:
  // `started` is when the time limit began. Only rank 0 needs to ask Slurm.
  StopRequests(double started, std::optional<double> time_limit, bool ask_slurm);

  std::optional<std::string> reason() const;

 private:
  std::optional<double> limit_at_;
  std::optional<double> job_ends_at_;
};

}  // namespace dynscan
