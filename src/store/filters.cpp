#include "store/filters.hpp"

#include <memory>

#ifdef DYNSCAN_LIBDEFLATE
#include <libdeflate.h>
#else
#include <zlib.h>
#endif

namespace dynscan {
namespace {

// The first bytes of all values, then their second bytes, and so on.
Bytes shuffled(std::string_view chunk, u64 value_bytes) {
  const u64 values = chunk.size() / value_bytes;
  Bytes planes(chunk.size(), '\0');
  for (u64 place = 0; place < value_bytes; ++place) {
    char* plane = planes.data() + place * values;
    for (u64 i = 0; i < values; ++i) plane[i] = chunk[i * value_bytes + place];
  }
  return planes;
}

Bytes deflated(std::string_view bytes) {
#ifdef DYNSCAN_LIBDEFLATE
  // On results, its quickest level does about as well as zlib's `deflate_level`.
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  Bytes stream(libdeflate_zlib_compress_bound(compressor.get(), bytes.size()), '\0');
  const u64 size =
      libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(), stream.data(), stream.size());
#else
  uLongf size = compressBound(bytes.size());
  Bytes stream(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(stream.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()),
                bytes.size(), deflate_level) != Z_OK)
    throw std::bad_alloc();
#endif
  stream.resize(size);
  return stream;
}

// Over big-endian pairs of bytes. Both sums are taken modulo 65,535, but only a sum of nothing is 0.
std::uint32_t fletcher_32(std::string_view bytes) {
  const auto byte = [&](u64 i) -> u64 { return i < bytes.size() ? static_cast<unsigned char>(bytes[i]) : 0; };
  const auto reduced = [](u64 sum) { return sum == 0 ? 0 : (sum - 1) % 0xffff + 1; };
  constexpr u64 safe_bytes = u64{1} << 20;
  u64 sum = 0;
  u64 sum_of_sums = 0;
  for (u64 begin = 0; begin < bytes.size(); begin += safe_bytes) {
    for (u64 i = begin; i < std::min<u64>(begin + safe_bytes, bytes.size()); i += 2) {
      sum += byte(i) << 8 | byte(i + 1);
      sum_of_sums += sum;
    }
    sum = reduced(sum);
    sum_of_sums = reduced(sum_of_sums);
  }
  return static_cast<std::uint32_t>(sum_of_sums << 16 | sum);
}

}  // namespace

Bytes apply_filters(std::string_view chunk, u64 value_bytes) {
  Bytes stream = value_bytes > 1 ? deflated(shuffled(chunk, value_bytes)) : deflated(chunk);
  const std::uint32_t sum = fletcher_32(stream);
  for (int shift = 0; shift < 32; shift += 8) stream.push_back(static_cast<char>(sum >> shift));
  return stream;
}

}  // namespace dynscan
