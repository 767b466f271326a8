// How a batch hands its rows to the kernels of `reduce`.
#include <algorithm>

#include "backend/batch.hpp"

namespace dynscan {

dyn::ReduceJob Batch::job_for(const Reduction& reduction) const {
  // A GPU thread takes enough rows to outweigh clearing its own sums and handing them in.
  constexpr u64 warp = 32;
  constexpr u64 thread_rows = 128;
  const u64 rows = std::min(units_.size(), scan_.layout.bundle_points);
  const bool shared = device_.traits.lanes == 1 && rows > 4 * thread_rows;
  dyn::ReduceJob job{
      .columns = reduction.columns,
      .accumulators = accumulators_.data<dyn::u64>(),
      .bundle_words = scan_.accumulator_words,
      .rows = results_[reduction.rows].data<dyn::u8>(),
      .markers = results_[static_cast<std::size_t>(scan_.result_index("status"))].data<dyn::u8>(),
      .bundle_rows = rows,
      .shares = shared ? warp * divide_up(rows, warp * thread_rows) : 1,
      .counts = results_[reduction.counts].data<dyn::u64>()};
  for (int kind = 0; kind < dyn::summary_kinds; ++kind) {
    if (const auto id = reduction.summaries[kind]) job.summaries[kind] = results_[*id].data<double>();
  }
  return job;
}

void Batch::add_rows() {
  for (const Reduction& reduction : scan_.reductions) {
    const dyn::ReduceJob job = job_for(reduction);
    engine_->reduce("dynscan_add_rows", job,
                    scan_.layout.bundles_of(units_).size() * job.columns.count * job.shares);
  }
}

}  // namespace dynscan
