#include "cluster/reducer.hpp"

#include "cluster/world.hpp"

namespace dynscan {

void gather_and_merge(const World& world, const Accumulator& accumulator, std::span<u64> words) {
  Packer own;
  for (std::size_t i = 0; i < words.size() && !world.is_root(); ++i) {
    if (words[i] != 0) own.put<u64>(i).put(words[i]);
  }
  for (const Bytes& bytes : world.gather(own.take())) {
    if (bytes.empty()) continue;
    Words theirs(words.size());
    for (Unpacker in(bytes); !in.empty();) {
      const auto place = in.get<u64>();
      theirs.at(place) = in.get<u64>();
    }
    merge_accumulator(accumulator, theirs.data(), words.data());
  }
}

}  // namespace dynscan
