#include "run/memory_sink.hpp"

#include <fmt/core.h>

#include <mutex>

#include "backend/cpu/cpu.hpp"
#include "base/pages.hpp"

namespace dynscan {
namespace {

class MemorySink final : public Sink {
 public:
  MemorySink(const Scan& scan, std::vector<char*> rows, Pool& pool)
      : scan_(scan), pool_(pool), values_(std::move(rows)) {}

  std::span<char> room(Delivery& delivery, std::size_t result) override {
    const Range rows = scan_.layout.rows_of(scan_.results[result], delivery.units);
    const u64 row_bytes = scan_.results[result].row_bytes();
    return {values_[result] + rows.begin * row_bytes, rows.size() * row_bytes};
  }
  void submit(Delivery delivery) override {
    pool_.add(std::move(delivery.piece));
    delivery.when_stored();
  }

  bool resumable() const override { return false; }
  RestartEntry set_aside(Aside /*kind*/, Bytes batch, Delivery& /*delivery*/) override {
    const std::lock_guard lock(mutex_);
    aside_.push_back(std::make_shared<const Bytes>(std::move(batch)));
    return {aside_.size(), aside_.back()->size()};
  }
  std::shared_ptr<const Bytes> take_up(RestartEntry entry) override {
    const std::lock_guard lock(mutex_);
    return aside_.at(entry.id - 1);
  }

 private:
  const Scan& scan_;
  Pool& pool_;
  std::vector<char*> values_;  // for each of the scan's results
  std::mutex mutex_;
  std::vector<std::shared_ptr<const Bytes>> aside_;
};

}  // namespace

std::vector<char*> allocate_results(const Scan& scan, Dataset& dataset) {
  // The system would promise the memory all the same, and kill the process once it is used.
  if (const auto memory = static_cast<double>(host_memory()); scan.output_bytes() > memory) {
    throw InputError(fmt::format(
        "the results need {}, but there are only {} of memory; name an output file, or scan fewer points",
        readable_bytes(scan.output_bytes()), readable_bytes(memory)));
  }
  std::vector<char*> rows(scan.results.size());
  for (Variable& variable : dataset.results) {
    u64 bytes = variable.value_bytes;
    for (const u64 size : variable.shape) bytes *= size;
    variable.data = take_block(bytes);
    rows[static_cast<std::size_t>(scan.result_index(variable.name))] = variable.values<char>();
  }
  return rows;
}

std::unique_ptr<Sink> make_memory_sink(const Scan& scan, const std::vector<char*>& rows, Pool& pool) {
  return std::make_unique<MemorySink>(scan, rows, pool);
}

}  // namespace dynscan
