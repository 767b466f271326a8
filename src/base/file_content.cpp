#include "base/pages.hpp"
#include "dynscan/dynscan.hpp"

namespace dynscan {

FileContent::FileContent(std::string bytes) {
  const auto own = std::make_shared<const std::string>(std::move(bytes));
  bytes_ = *own;
  owner_ = own;
}

FileContent FileContent::copy_of(const std::vector<std::string_view>& parts) {
  u64 size = 0;
  for (const std::string_view part : parts) size += part.size();
  const std::shared_ptr<void> block = take_block(size);
  char* place = static_cast<char*>(block.get());
  FileContent content;
  content.bytes_ = {place, size};
  content.owner_ = block;
  for (const std::string_view part : parts)
    copy_in_parallel(std::exchange(place, place + part.size()), part.data(), part.size());
  return content;
}

}  // namespace dynscan
