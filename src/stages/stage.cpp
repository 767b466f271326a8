#include "stages/stage.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.hpp"
#include "store/checkpoint.hpp"

namespace dynscan {
namespace {

// A stage is a file in OUT.h5.restart/dynscan-stages/. After the slots come a header with a checksum, the
// sorted numbers of the sites, and the rows of each result. A stage that is missing, or holds other sites
// than the run asks for, is computed anew.
constexpr u64 header_offset = 2 * slot_bytes;
constexpr u64 sites_offset = 4 * slot_bytes;
// Ranks that write different results then share no page.
constexpr u64 page_bytes = 4096;

Path path_of_descriptor(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

std::unique_ptr<File> file_in_memory() {
  const int descriptor = memfd_create("dynscan-stage", MFD_CLOEXEC);
  if (descriptor < 0) fail_with_errno("cannot make room for a stage");
  const std::unique_ptr<const int, void (*)(const int*)> closer(&descriptor,
                                                                [](const int* open) { close(*open); });
  return std::make_unique<File>(path_of_descriptor(descriptor), O_RDWR);
}

std::shared_ptr<char> mapped(const File& file, u64 size, bool writable) {
  void* memory =
      mmap(nullptr, size, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, file.descriptor(), 0);
  if (memory == MAP_FAILED) fail_with_errno("cannot map " + file.path().string());
  return {static_cast<char*>(memory), [size](char* begin) { munmap(begin, size); }};
}

void write_stage(const File& file, const StageFolder::Shape& shape, const StageFolder::Writer& write) {
  u64 size = sites_offset + shape.sites.size_bytes();
  Words offsets;
  for (const u64 bytes : shape.site_bytes) {
    size = divide_up(size, page_bytes) * page_bytes;
    offsets.push_back(bytes == 0 ? 0 : size);
    size += bytes * shape.sites.size();
  }
  if (ftruncate(file.descriptor(), static_cast<off_t>(size)) != 0)
    fail_with_errno("cannot make room in " + file.path().string());
  Packer header;
  header.put(size).put<u64>(shape.sites.size()).put(shape.site_points);
  Bytes text = header.put_list(offsets).put_bytes(pack_texts(shape.analyses)).take();
  text.resize(sites_offset - header_offset - sizeof(u64));
  write_sealed_at(file, header_offset, {text});
  file.write_at(sites_offset, {reinterpret_cast<const char*>(shape.sites.data()), shape.sites.size_bytes()});
  write(file, offsets);
}

}  // namespace

StageFolder::StageFolder(const Path& output) : output_(output) {}

Stage StageFolder::create(const std::string& name, const Shape& shape, const Writer& write) {
  if (is_in_memory()) {
    write_stage(*(in_memory_[name] = file_in_memory()), shape, write);
    return open(name);
  }
  const Path folder = RestartFolder(output_).stages();
  if (std::filesystem::create_directories(folder)) {
    sync_folder(folder_of(folder));
    sync_folder(folder_of(output_));
  }
  Temporary draft(folder / (name + ".creating"));
  write_stage(File(draft.path(), O_RDWR | O_CREAT | O_TRUNC), shape, write);
  draft.publish(folder / name);
  return open(name);
}

std::optional<Stage> StageFolder::find(const std::string& name) const {
  if (is_in_memory() && !in_memory_.contains(name)) return std::nullopt;
  Stage stage{.name = name,
              .path = is_in_memory() ? path_of_descriptor(in_memory_.at(name)->descriptor())
                                     : RestartFolder(output_).stages() / name};
  if (!std::filesystem::exists(stage.path)) return std::nullopt;
  const File file(stage.path, is_in_memory() ? O_RDWR : O_RDONLY);
  const std::optional<Bytes> text = unsealed(file.read_at(header_offset, sites_offset - header_offset));
  if (!text) return std::nullopt;
  Unpacker header(*text);
  const auto size = header.get<u64>();
  if (file.size() != size) return std::nullopt;
  stage.content = mapped(file, size, is_in_memory());
  stage.sites = {reinterpret_cast<const u64*>(stage.content.get() + sites_offset), header.get<u64>()};
  stage.site_points = header.get<u64>();
  stage.offsets = header.get_list<u64>();
  stage.analyses = unpack_texts(header.get_bytes());
  return stage;
}

Stage StageFolder::open(const std::string& name) const {
  if (std::optional<Stage> stage = find(name)) return *stage;
  throw std::runtime_error((RestartFolder(output_).stages() / name).string() + " is missing or damaged");
}

void StageFolder::clear() { is_in_memory() ? in_memory_.clear() : RestartFolder(output_).remove_stages(); }

Words without(std::span<const u64> sites, std::span<const u64> others) {
  Words rest;
  std::ranges::set_difference(sites, others, std::back_inserter(rest));
  return rest;
}

}  // namespace dynscan
