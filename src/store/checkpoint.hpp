// The record's two slots in the output. They are written in turn, so a kill in the middle of one write
// leaves the other whole.
#pragma once

#include "store/restart_folder.hpp"

namespace dynscan {

constexpr u64 slot_bytes = 8192;

class Checkpoint {
 public:
  // `offset` is where the slots lie in the file.
  Checkpoint(Path output, u64 offset, const Layout& layout);

  // Both slots, for a short record in a file that is being made.
  static Bytes fresh_slots(const Record& record, const Layout& layout);

  // The newer of the whole records. Throws if neither is whole.
  Record load();
  const RestartFolder& folder() const { return folder_; }
  bool slot_was_damaged() const { return damaged_; }

  // Gives the record the next sequence number, and brings it to the disk.
  void commit(Record record);
  // The restart files that either slot names.
  std::set<u64> named_files() const;
  // Removes every restart file that neither slot names. Only while no worker writes.
  void sweep() const;

 private:
  Path output_;
  std::shared_ptr<const File> file_;  // from the first commit on
  u64 offset_;
  Layout layout_;
  RestartFolder folder_;
  u64 sequence_ = 0;
  std::size_t next_slot_ = 0;
  std::array<std::set<u64>, 2> files_;
  std::array<RestartEntry, 2> spilled_;
  bool damaged_ = false;
};

}  // namespace dynscan
