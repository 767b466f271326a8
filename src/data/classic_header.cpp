#include "data/classic_header.hpp"

#include <algorithm>
#include <array>

namespace dynscan {
namespace {

void require_of_header(bool holds) {
  if (!holds) throw std::runtime_error("its header is damaged");
}

// a * b + c, which must stay within what a file can have.
u64 checked_size(u64 a, u64 b, u64 c = 0) {
  require_of_header(static_cast<double>(a) * static_cast<double>(b) + static_cast<double>(c) < 0x1p62);
  return a * b + c;
}

u64 padded(u64 bytes) { return 4 * divide_up(bytes, 4); }

// All numbers are big-endian, and every item is padded to 4 bytes.
class HeaderReader {
 public:
  explicit HeaderReader(const std::function<Bytes(u64, u64)>& read_at) : read_at_(read_at) {
    const u64 version = number(4) & 0xff;
    require_of_header(version == 1 || version == 2 || version == 5);
    count_bytes_ = version == 5 ? 8 : 4;
    offset_bytes_ = version == 1 ? 4 : 8;
  }

  u64 count() { return number(count_bytes_); }
  u64 offset() { return number(offset_bytes_); }
  u64 place() const { return place_; }

  // Returns the number of its items.
  u64 begin_list(u64 tag) {
    const u64 found = number(4);
    const u64 items = count();
    require_of_header(found == tag || (found == 0 && items == 0));
    return items;
  }

  void skip_name() {
    constexpr u64 longest_name = 256;
    const u64 length = count();
    require_of_header(length > 0 && length <= longest_name);
    place_ += padded(length);
  }

  u64 size_of_type() {
    constexpr std::array<u64, 11> sizes{1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    const u64 type = number(4);
    require_of_header(type >= 1 && type <= sizes.size());
    return sizes[type - 1];
  }

  void skip_attributes() {
    for (u64 left = begin_list(12); left > 0; --left) {
      skip_name();
      const u64 size = size_of_type();
      const u64 values = count();
      place_ = padded(checked_size(values, size, place_));
    }
  }

 private:
  u64 number(u64 size) {
    const Bytes bytes = read_at_(place_, size);
    if (bytes.size() != size)
      throw std::runtime_error("it is cut short within its header, or that is damaged");
    place_ += size;
    u64 value = 0;
    for (const char byte : bytes) value = value << 8 | static_cast<unsigned char>(byte);
    return value;
  }

  const std::function<Bytes(u64, u64)>& read_at_;
  u64 place_ = 0;
  u64 count_bytes_ = 4;
  u64 offset_bytes_ = 4;
};

}  // namespace

u64 classic_file_size(const std::function<Bytes(u64 offset, u64 size)>& read_at) {
  constexpr u64 most_dimensions = 1024;
  HeaderReader header(read_at);
  const u64 records = header.count();
  std::vector<u64> lengths;  // 0 for the unlimited dimension
  for (u64 left = header.begin_list(10); left > 0; --left) {
    header.skip_name();
    lengths.push_back(header.count());
  }
  header.skip_attributes();

  // Variables with the unlimited dimension lie interleaved, a record at a time.
  u64 end_of_fixed = 0;
  u64 end_of_first_record = 0;
  std::vector<u64> in_record;
  for (u64 left = header.begin_list(11); left > 0; --left) {
    header.skip_name();
    u64 values = 1;
    bool has_records = false;
    const u64 rank = header.count();
    require_of_header(rank <= most_dimensions);
    for (u64 k = 0; k < rank; ++k) {
      const u64 dimension = header.count();
      require_of_header(dimension < lengths.size());
      has_records = has_records || lengths[dimension] == 0;
      values = checked_size(values, std::max<u64>(lengths[dimension], 1));
    }
    header.skip_attributes();
    const u64 bytes = checked_size(values, header.size_of_type());
    header.count();  // The same, but too narrow for a large variable.
    u64& end = has_records ? end_of_first_record : end_of_fixed;
    end = std::max(end, checked_size(header.offset(), 1, bytes));
    if (has_records) in_record.push_back(bytes);
  }
  u64 record_bytes = 0;
  for (const u64 bytes : in_record)
    record_bytes = checked_size(in_record.size() == 1 ? bytes : padded(bytes), 1, record_bytes);
  const u64 end_of_records = records == 0 ? 0 : checked_size(records - 1, record_bytes, end_of_first_record);
  return std::max({header.place(), end_of_fixed, end_of_records});
}

}  // namespace dynscan
