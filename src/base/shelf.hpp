// Keeps things that are slow to make from one run to the next: threads, memory, loaded kernels, streams.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "base/bytes.hpp"

namespace dynscan {

// The process's one T. It is never destroyed, since other threads may use it while the process exits. The
// child of a fork has neither its parent's threads nor its GPUs, and may find a lock held for ever, so it
// gets a new T.
template <class T, class... Argument>
T& per_process(const Argument&... arguments) {
  struct Owned {
    pid_t process;
    T value;
  };
  static std::atomic<Owned*> current{nullptr};
  Owned* found = current;
  if (found != nullptr && found->process == getpid()) return found->value;
  std::unique_ptr<Owned> made(new Owned{getpid(), T(arguments...)});
  return current.compare_exchange_strong(found, made.get()) ? made.release()->value : found->value;
}

// Has clear_shelves() call `clear`, for the rest of the process's life.
void when_clearing_shelves(std::function<void()> clear);
// Destroys all that is not lent just now.
void clear_shelves();

// Lends each thing to one user at a time. When the things that have come back weigh more than the capacity,
// those that have lain longest are destroyed. A shelf must live as long as the process.
template <class T>
class Shelf {
 public:
  explicit Shelf(u64 capacity) : capacity_(capacity) {}

  // Calls `make` for a unique_ptr if nothing lies under `key`. The thing comes back when the last copy of the
  // pointer is gone.
  template <class Make>
  std::shared_ptr<T> lend(const std::string& key, const Make& make, u64 weight = 1) {
    std::call_once(registered_, [this] { when_clearing_shelves([this] { shrink_to(0); }); });
    auto loan = std::make_shared<Loan>(*this);
    {
      const std::lock_guard lock(mutex_);
      const auto found =
          std::find_if(items_.begin(), items_.end(), [&](const Item& item) { return item.key == key; });
      if (found != items_.end()) {
        weight_ -= found->weight;
        loan->item.splice(loan->item.begin(), items_, found);
      }
    }
    if (loan->item.empty()) loan->item.push_back({key, make(), weight});
    return {loan, loan->item.front().thing.get()};
  }

 private:
  struct Item {
    std::string key;
    std::unique_ptr<T> thing;
    u64 weight;
  };
  // It holds its item in a list, so that giving it back needs no memory and cannot fail.
  struct Loan {
    explicit Loan(Shelf& from) : shelf(from) {}
    ~Loan() {
      if (!item.empty()) shelf.take_back(item);
    }

    Shelf& shelf;
    std::list<Item> item;
  };

  void take_back(std::list<Item>& item) {
    if (getpid() != process_ || item.front().weight > capacity_) return;
    {
      const std::lock_guard lock(mutex_);
      weight_ += item.front().weight;
      items_.splice(items_.begin(), item);
    }
    shrink_to(capacity_);
  }

  void shrink_to(u64 weight) {
    std::list<Item> surplus;  // Destroying can be slow, so it happens after the lock is released.
    const std::lock_guard lock(mutex_);
    while (weight_ > weight) {
      weight_ -= items_.back().weight;
      surplus.splice(surplus.end(), items_, std::prev(items_.end()));
    }
  }

  const u64 capacity_;
  const pid_t process_ = getpid();
  std::once_flag registered_;
  std::mutex mutex_;
  std::list<Item> items_;  // the last to come back is first
  u64 weight_ = 0;
};

}  // namespace dynscan
