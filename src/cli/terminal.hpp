// The command as the engine's host: it prints to standard error.
#pragma once

#include "base/host.hpp"

namespace dynscan {

// Any thread may call it.
void print_message(const std::string& text);

Host terminal_host();

// A bar on a terminal, or a plain line now and then in a log.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  void update(u64 done, u64 total);
  // Makes room for a message.
  void clear();

 private:
  std::optional<double> started_;
  u64 done_before_ = 0;
  bool terminal_ = false;
  bool drawn_ = false;
  double next_ = 0;
};

}  // namespace dynscan
