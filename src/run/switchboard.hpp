// Joins a rank's workers and its writer to the one thread that talks to other ranks.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "run/protocol.hpp"

namespace dynscan {

struct Grant {
  Job job;
  Words seed;
};

class Switchboard {
 public:
  explicit Switchboard(std::size_t workers) : lines_(workers), working_(workers) {}

  // For workers and the writer.
  void post(Message message);
  void fail(const std::string& cause);
  // Waits for work; nothing once the run is stopping.
  std::optional<Grant> request(const Request& request);
  // A worker's last call.
  void sign_off();
  bool stopping() const { return stopping_; }

  // For the rank's own thread. Waits up to `wait_seconds` for something to be posted, or for the last worker
  // to sign off.
  std::deque<Message> collect(double wait_seconds);
  void deliver(u64 worker, Grant grant);
  void stop();
  bool all_signed_off() const { return working_ == 0; }
  bool awaits_grant() const { return awaiting_ != 0; }

 private:
  struct Line {
    std::condition_variable answered;
    std::optional<Grant> grant;
  };

  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<Message> outgoing_;
  std::vector<Line> lines_;
  std::atomic<std::size_t> working_;
  bool roused_ = false;
  std::atomic<bool> stopping_{false};
  std::atomic<int> awaiting_{0};
};

}  // namespace dynscan
