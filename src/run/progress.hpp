// A bar on a terminal, or a plain line now and then in a log.
#pragma once

#include "base/bytes.hpp"

namespace dynscan {

class Progress {
 public:
  Progress(u64 total, u64 done_before, bool quiet);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  bool due() const;
  void show(u64 done);

 private:
  u64 total_;
  u64 done_before_;
  bool quiet_;
  bool terminal_;
  bool drawn_ = false;
  double started_;
  double next_;
};

}  // namespace dynscan
