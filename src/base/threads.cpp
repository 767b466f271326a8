#include "base/threads.hpp"

#include <pthread.h>
#include <sched.h>

#include <array>
#include <cfenv>
#include <condition_variable>
#include <csignal>
#include <system_error>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/shelf.hpp"

namespace dynscan {

// It sleeps between its tasks.
class Threads::Thread {
 public:
  explicit Thread(u64 stack_bytes) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    // A thread inherits its mask. Signals for the process are to reach the host program's own threads.
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF}) sigdelset(&blocked, signal);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    const auto begin = [](void* self) -> void* {
      static_cast<Thread*>(self)->serve();
      return nullptr;
    };
    const int error = pthread_create(&handle_, &attributes, begin, this);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    pthread_attr_destroy(&attributes);
    if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a thread");
  }
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread() {
    change([&] { closing_ = true; });
    pthread_join(handle_, nullptr);
  }

  void start(const std::function<void(std::size_t)>& task, std::size_t number) {
    change([&] {
      task_ = &task;
      number_ = number;
    });
  }

  bool ends_by(double deadline) {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, seconds(deadline - now()), [&] { return task_ == nullptr; });
  }

  // What the task threw.
  std::exception_ptr wait() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return task_ == nullptr; });
    return std::exchange(error_, nullptr);
  }

 private:
  template <class F>
  void change(const F& how) {
    {
      const std::lock_guard lock(mutex_);
      how();
    }
    changed_.notify_all();
  }

  void serve() {
    // The host program may have chosen another rounding, or to flush small numbers to zero.
    std::fesetenv(FE_DFL_ENV);
    while (true) {
      {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return task_ != nullptr || closing_; });
        if (task_ == nullptr) return;
      }
      try {
        (*task_)(number_);
      } catch (...) {
        error_ = std::current_exception();
      }
      change([&] { task_ = nullptr; });
    }
  }

  pthread_t handle_{};
  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void(std::size_t)>* task_ = nullptr;
  std::size_t number_ = 0;
  std::exception_ptr error_;
  bool closing_ = false;
};

Cores allowed_cores() {
  std::array<cpu_set_t, 16> mask{};  // One set ends at 1,024 cores.
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) fail_with_errno("cannot read the CPU affinity");
  const auto count = static_cast<std::size_t>(CPU_COUNT_S(sizeof mask, mask.data()));
  Cores cores;
  for (int core = 0; cores.size() < count; ++core) {
    if (CPU_ISSET_S(core, sizeof mask, mask.data())) cores.push_back(core);
  }
  return cores;
}

Threads::Threads(std::size_t count, std::function<void(std::size_t)> task, u64 stack_bytes)
    : task_(std::move(task)) {
  if (count == 0) return;
  constexpr u64 most_kept = 512;
  auto& shelf = per_process<Shelf<Thread>>(most_kept);
  // A thread stays bound to the cores of the thread that started it.
  const std::string kind = Packer().put(stack_bytes).put_list(allowed_cores()).take();
  while (threads_.size() < count)
    threads_.push_back(shelf.lend(kind, [&] { return std::make_unique<Thread>(stack_bytes); }));
  for (std::size_t i = 0; i < count; ++i) threads_[i]->start(task_, i);
}

Threads::~Threads() {
  for (const auto& thread : threads_) thread->wait();
}

bool Threads::end_within(double wait_seconds) {
  const double deadline = now() + wait_seconds;
  return std::all_of(threads_.begin(), threads_.end(),
                     [&](const auto& thread) { return thread->ends_by(deadline); });
}

void Threads::finish() {
  std::exception_ptr first;
  for (const auto& thread : threads_) {
    const std::exception_ptr error = thread->wait();
    if (!first) first = error;
  }
  if (first) std::rethrow_exception(first);
}

void in_parallel(u64 size, const std::function<void(u64 begin, u64 end)>& visit) {
  constexpr u64 least_share = u64{1} << 16;
  if (size < 2 * least_share) return visit(0, size);
  const u64 count = std::min<u64>(size / least_share, allowed_cores().size());
  const auto visit_share = [&](u64 i) { visit(size * i / count, size * (i + 1) / count); };
  Threads others(count - 1, visit_share);
  visit_share(count - 1);
  others.finish();
}

}  // namespace dynscan
