// A job's claim on its output, held in OUT.h5.lock. A lock on the output itself would keep readers out.
//
// The claim is a lock, which ends with its process. Some file systems have no locks, or only within a
// node, so the file also holds a heartbeat, and another host's claim counts until that has stopped.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "base/files.hpp"

namespace dynscan {

class Claim {
 public:
  // Throws an InputError while another job lives.
  explicit Claim(const Path& output);
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim();

 private:
  void beat(u64 count) const;

  std::unique_ptr<File> file_;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool released_ = false;
  std::thread heart_;
};

}  // namespace dynscan
