// A job's claim on its output, held in OUT.h5.lock. An exclusive lock on the output would keep readers out.
//
// The claim is a lock, which ends with its process. Some file systems have no locks, or only within a
// node, so the file also holds a heartbeat, and another host's claim counts until that has stopped.
//
// A hard link, or a rename during the run, gives the output a name with another lock file. So the job also
// marks the output itself, with a shared lock on one byte far beyond its end, which hinders nobody.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "base/error.hpp"
#include "base/files.hpp"

namespace dynscan {

struct Claimed : InputError {
  using InputError::InputError;
};

class Claim {
 public:
  // Throws Claimed while another job lives.
  explicit Claim(const Path& output);
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim();

  // Call it when a new file has taken the output's name.
  void mark_output();

 private:
  void beat(u64 count) const;

  Path output_;
  std::unique_ptr<File> file_;
  std::unique_ptr<File> marked_;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool released_ = false;
  std::thread heart_;
};

// Throws an InputError if `path` is, under any name, an output that another job is writing.
void refuse_if_claimed(const Path& path);

// OUT.h5.creating, cleared of what a killed job left there. The caller must hold the claim.
Path clear_draft_of(const Path& output);

}  // namespace dynscan
