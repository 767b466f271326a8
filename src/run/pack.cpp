#include "run/pack.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "base/host.hpp"
#include "base/watchdog.hpp"
#include "cluster/placement.hpp"
#include "store/chunk_file.hpp"
#include "store/chunks.hpp"
#include "store/claim.hpp"

namespace dynscan {
namespace {

// For a round, in which a busy file system may hold up any rank.
constexpr double patience_seconds = 900;

// A rank's chunks of one round, which its threads compress while the round before is written.
class Compression {
 public:
  Compression(const Chunks& chunks, Range share, u64 threads)
      : done_(share.size()), threads_(threads, [this, &chunks, share](std::size_t) {
          for (u64 i = next_++; i < share.size(); i = next_++) done_[i] = chunks.compressed(share.begin + i);
        }) {}

  std::vector<Bytes> finish() {
    threads_.finish();
    return std::move(done_);
  }

 private:
  std::vector<Bytes> done_;
  std::atomic<u64> next_{0};
  Threads threads_;
};

// Deals the chunks out in rounds, each of which gives every rank a run of them.
class Rounds {
 public:
  Rounds(const World& world, u64 chunks, u64 threads) : chunks_(chunks) {
    const u64 appetite = std::max(2 * threads, std::min<u64>(8 * threads, 128));
    int rank = 0;
    for (const Bytes& bytes : world.all_gather(Packer().put(appetite).take())) {
      const auto theirs = Unpacker(bytes).get<u64>();
      if (rank++ == world.rank()) own_ = {size_, size_ + theirs};
      size_ += theirs;
    }
  }

  u64 count() const { return divide_up(chunks_, size_); }
  u64 first_of(u64 round) const { return std::min(round * size_, chunks_); }
  Range share_of(u64 round) const {
    const u64 first = first_of(round);
    const u64 all = first_of(round + 1) - first;
    return {first + all * own_.begin / size_, first + all * own_.end / size_};
  }

 private:
  u64 chunks_;
  u64 size_ = 0;
  Range own_;
};

bool write_chunks(const World& world, const Chunks& chunks, ChunkFile& file, u64 threads) {
  const Rounds rounds(world, chunks.count(), threads);
  std::optional<Compression> next;
  world.together([&] { next.emplace(chunks, rounds.share_of(0), threads); });
  for (u64 round = 0; round < rounds.count(); ++round) {
    const auto watchdog = world.watch(patience_seconds, "packing");
    std::vector<Bytes> own;
    world.together([&] {
      file.check();
      own = next->finish();
      next.emplace(chunks, rounds.share_of(round + 1), threads);
    });
    Words sizes;
    for (const Bytes& chunk : own) sizes.push_back(chunk.size());
    const Range share = rounds.share_of(round);
    const std::vector<Bytes> all_sizes =
        world.all_gather(host().stop_reason() ? "" : Packer().put_list(sizes).take());
    if (index_of(all_sizes, "")) return false;
    u64 chunk = rounds.first_of(round);
    for (const Bytes& of_rank : all_sizes) {
      for (const u64 size : Unpacker(of_rank).get_list<u64>()) {
        const bool is_own = chunk >= share.begin && chunk < share.end;
        file.write(chunks.dataset_of(chunk), chunks.start_of(chunk), size,
                   is_own ? own[chunk - share.begin].data() : nullptr);
        ++chunk;
      }
    }
    file.start_syncing();
  }
  const auto watchdog = world.watch(patience_seconds, "packing");
  world.together([&] { file.close(); });
  return true;
}

bool pack_with(const World& world, const Path& from, const Path& to, int threads) {
  namespace fs = std::filesystem;
  std::optional<Temporary> draft;
  const Names told = unpack_texts(world.from_root([&] {
    draft.emplace(clear_draft_of(to));
    Names texts{fs::absolute(from).string(), fs::absolute(draft->path()).string()};
    for (const Bytes& recipe : create_packed_structure(from, read_output(from), draft->path()))
      texts.push_back(recipe);
    return pack_texts(texts);
  }));
  std::optional<Chunks> chunks;
  world.together([&] { chunks.emplace(told[0], Names(told.begin() + 2, told.end())); });
  const int own_share = fair_threads(world);
  if (!write_chunks(world, *chunks, *world.open_chunk_file(told[1]),
                    static_cast<u64>(threads != 0 ? threads : own_share)))
    return false;
  world.from_root([&] {
    if (from == to) fs::permissions(draft->path(), fs::status(from).permissions());
    draft->publish(to);
    return Bytes();
  });
  return true;
}

}  // namespace

bool pack_output(const World& world, const Path& from, const Path& to, int threads) try {
  if (world.size() == 1 || h5::is_parallel) return pack_with(world, from, to, threads);
  const Bytes packed = world.from_root([&] {
    warn("serial_pack", "this dynscan was built with a serial HDF5, so only rank 0 packs");
    return Bytes(pack_with(World(), from, to, threads) ? "yes" : "");
  });
  return !packed.empty();
} catch (const InputError&) {
  throw;
} catch (const std::runtime_error& error) {
  throw std::runtime_error(fmt::format("cannot pack {}{}: {}", from.string(),
                                       from == to ? "" : " into " + to.string(), error.what()));
}

std::string describe_packing(const Path& packed, u64 former_bytes) {
  return fmt::format("{}: {}, from {}", packed.string(),
                     readable_bytes(static_cast<double>(std::filesystem::file_size(packed))),
                     readable_bytes(static_cast<double>(former_bytes)));
}

}  // namespace dynscan
