#include "run/switchboard.hpp"

#include "base/clock.hpp"

namespace dynscan {

void Switchboard::post(Message message) {
  {
    const std::lock_guard lock(mutex_);
    outgoing_.push_back(std::move(message));
  }
  posted_.notify_one();
}

void Switchboard::fail(const std::string& cause) {
  post(make_message(0, Topic::failure, cause));
  stop();
}

std::optional<Grant> Switchboard::request(const Request& request) {
  ++awaiting_;
  post(to_root(Topic::request, request));
  std::unique_lock lock(mutex_);
  Line& line = lines_[request.worker];
  line.answered.wait(lock, [&] { return line.grant || stopping_; });
  --awaiting_;
  if (stopping_) return std::nullopt;
  return std::exchange(line.grant, std::nullopt);
}

void Switchboard::sign_off() {
  const std::lock_guard lock(mutex_);
  if (--working_ != 0) return;
  roused_ = true;
  posted_.notify_one();
}

std::deque<Message> Switchboard::collect(double wait_seconds) {
  std::unique_lock lock(mutex_);
  if (wait_seconds > 0)
    posted_.wait_for(lock, seconds(wait_seconds), [&] { return !outgoing_.empty() || roused_; });
  roused_ = false;
  return std::exchange(outgoing_, {});
}

void Switchboard::deliver(u64 worker, Grant grant) {
  const std::lock_guard lock(mutex_);
  lines_[worker].grant = std::move(grant);
  lines_[worker].answered.notify_one();
}

void Switchboard::stop() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  for (Line& line : lines_) line.answered.notify_one();
}

}  // namespace dynscan
