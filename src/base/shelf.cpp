#include "base/shelf.hpp"

namespace dynscan {
namespace {

struct Clearers {
  std::mutex mutex;
  std::vector<std::function<void()>> all;
};

}  // namespace

void when_clearing_shelves(std::function<void()> clear) {
  auto& clearers = per_process<Clearers>();
  const std::lock_guard lock(clearers.mutex);
  clearers.all.push_back(std::move(clear));
}

void clear_shelves() {
  auto& clearers = per_process<Clearers>();
  const std::lock_guard lock(clearers.mutex);
  for (const auto& clear : clearers.all) clear();
}

}  // namespace dynscan
