// A range of units in a device's memory, from their start to their results.
#pragma once

#include <utility>

#include "backend/device.hpp"
#include "scan/scan.hpp"

namespace dynscan {

// Raise it when the meaning of an orbit's record or of an accumulator changes, and migrate the old one.
constexpr u64 state_format = 1;

class Batch {
 public:
  Batch(const Scan& scan, Device& device, bool shortcuts);

  // The most units that the device's budget for one batch allows; at least 1.
  u64 capacity() const;

  // `seed` is empty, or the accumulators that the batch's one bundle starts with.
  void start(Range units, Pass pass, const Words& seed);
  // Takes up some or all of a snapshot's units.
  void restore(std::string_view snapshot, Range units, const Words& seed);
  void start_main_pass();

  // Runs one slice, and returns whether all orbits have ended. If `granule` is not 0, units that could
  // not be started in time are cut from the end of the batch, in multiples of it.
  bool advance(double slice_seconds, u64 granule);
  // The unfinished orbits, the rows so far and the accumulators, in a form that any back end can restore.
  Bytes snapshot();

  // The rows of ended orbits that await their labels. restore() takes them up, in the label pass.
  Bytes held_rows();

  // Adds the rows of ended orbits to the accumulators of `reduce`. Call it once.
  void add_rows();
  void finish_bundles();
  // After finish_bundles().
  void label_points();
  // Copies the batch's rows of one of the scan's results, which must fill `room`.
  void copy_rows(std::size_t result, std::span<char> room);
  void put_rows(std::size_t result, std::string_view rows);
  Words accumulators();

  Range units() const { return units_; }
  Pass pass() const { return pass_; }
  // The share of its steps that the batch has taken, roughly.
  double progress();
  // The record of the first unit, if its orbit is paused.
  std::vector<double> first_record();
  // Over all batches so far.
  const dyn::LaunchReport& totals() const { return totals_; }

 private:
  class Buffer {
   public:
    explicit Buffer(Engine& engine) : engine_(&engine) {}
    Buffer(Buffer&& other) noexcept
        : engine_(other.engine_), data_(std::exchange(other.data_, nullptr)), size_(other.size_) {}
    Buffer& operator=(Buffer&&) = delete;
    ~Buffer() { engine_->release(data_); }

    // The content is lost if it has to grow.
    void reserve(u64 bytes);
    template <class T = char>
    T* data() const {
      return static_cast<T*>(data_);
    }

   private:
    Engine* engine_;
    void* data_ = nullptr;
    u64 size_ = 0;
  };

  // A buffer with the same number of bytes for each unit, point or bundle.
  struct Section {
    const Buffer* buffer;
    u64 offset;  // of `units` within `of`
    u64 bytes;
  };
  std::vector<Section> saved_sections(Range units, Range of, Pass pass) const;
  Bytes pack(Pass pass, const std::vector<Section>& sections);
  u64 record_bytes() const { return u64{device_.traits.record_values} * sizeof(double); }
  // Fields that take turns share their working memory.
  u64 work_bytes_for_each() const { return device_.runs_fields_in_turn ? 0 : device_.traits.work_bytes; }
  u64 accumulator_bytes() const;
  void reserve_rows(bool per_bundle);
  dyn::Launch launch() const;
  dyn::ReduceJob job_for(const Reduction& reduction) const;

  const Scan& scan_;
  Device& device_;
  const bool shortcuts_;
  std::unique_ptr<Engine> engine_;
  Buffer tables_, records_, alive_, queue_, accumulators_, scratch_, work_, chosen_;
  std::vector<Buffer> results_;

  Range units_;
  Pass pass_ = Pass::main;
  bool fresh_ = true;
  u64 budget_spent_ = 0;
  dyn::LaunchReport totals_{};
};

// What one worker needs for the smallest possible batch, besides the orbits' records.
u64 least_batch_bytes(const Scan& scan);

}  // namespace dynscan
