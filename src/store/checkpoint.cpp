#include "store/checkpoint.hpp"

#include <fcntl.h>

namespace dynscan {
namespace {

// A slot is a checksum of the rest of it, a restart file, and a text with its length. The text is the
// record, unless that is too long: then the file holds it.
//
//    0  XXH3-64 of the rest         16  that file's size, or 0      32  the text, then zeros
//    8  the file's id, or 0         24  the text's length
//
// Integers here and in restart files are 64-bit unsigned, in the writer's byte order. The whole slot with the
// higher `sequence` counts. Outside readers rely on the text's place; see docs/reference/format.md.
constexpr u64 longest_inline = slot_bytes - 4 * sizeof(u64);

std::set<u64> ids_of(const Record& record, RestartEntry spilled) {
  std::set<u64> ids;
  for (const RestartEntry& file : record.entries()) ids.insert(file.id);
  if (spilled) ids.insert(spilled.id);
  return ids;
}

Bytes slot_with(std::string_view text, RestartEntry spilled) {
  Bytes rest = Packer().put(spilled.id).put(spilled.bytes).put_bytes(spilled ? "" : text).take();
  rest.resize(slot_bytes - sizeof(u64));
  return Packer().put(checksum(rest)).take() + rest;
}

}  // namespace

Bytes Checkpoint::fresh_slots(const Record& record, const Layout& layout) {
  const Bytes slot = slot_with(encode_record(record, layout), {});
  return slot + slot;
}

Checkpoint::Checkpoint(Path output, u64 offset, const Layout& layout)
    : output_(std::move(output)), offset_(offset), layout_(layout), folder_(output_) {}

Record Checkpoint::load() {
  const Bytes slots = File(output_, O_RDONLY).read_at(offset_, 2 * slot_bytes);
  std::optional<Record> newest;
  damaged_ = false;
  for (std::size_t slot = 0; slot < 2 && slots.size() == 2 * slot_bytes; ++slot) {
    const std::string_view bytes = std::string_view(slots).substr(slot * slot_bytes, slot_bytes);
    Unpacker in(bytes);
    std::optional<Bytes> text;
    RestartEntry spilled;
    if (in.get<u64>() == checksum(bytes.substr(sizeof(u64)))) {
      spilled.id = in.get<u64>();
      spilled.bytes = in.get<u64>();
      text = spilled ? folder_.read(spilled) : Bytes(in.get_bytes());
    }
    damaged_ = damaged_ || !text;
    if (!text) continue;
    Record record = decode_record(*text, layout_);
    files_[slot] = ids_of(record, spilled);
    spilled_[slot] = spilled;
    if (newest && newest->sequence > record.sequence) continue;
    sequence_ = record.sequence;
    next_slot_ = 1 - slot;
    newest = std::move(record);
  }
  if (!newest) throw std::runtime_error("both copies of its checkpoint record are damaged");
  return *newest;
}

std::set<u64> Checkpoint::named_files() const {
  std::set<u64> named = files_[0];
  named.insert(files_[1].begin(), files_[1].end());
  return named;
}

void Checkpoint::commit(Record record) {
  // NFS widens other writes to whole pages, and a large page also holds results that other nodes have
  // written.
  if (!file_) file_ = std::make_shared<const File>(output_, O_WRONLY | O_DSYNC);
  // Ranks write to the file that they opened, so another of the same name has none of their results.
  if (!file_->still_named())
    throw std::runtime_error(output_.string() + " was moved, removed or replaced while the scan ran");
  record.sequence = ++sequence_;
  const std::string text = encode_record(record, layout_);
  RestartEntry spilled;
  if (text.size() > longest_inline) {
    RestartFile file(folder_);
    spilled = file.add(text);
    file.sync();
  }
  file_->write_at(offset_ + next_slot_ * slot_bytes, slot_with(text, spilled));

  files_[next_slot_] = ids_of(record, spilled);
  if (const RestartEntry former = std::exchange(spilled_[next_slot_], spilled)) folder_.remove(former.id);
  next_slot_ = 1 - next_slot_;
}

void Checkpoint::sweep() const { folder_.keep_only(named_files()); }

}  // namespace dynscan
