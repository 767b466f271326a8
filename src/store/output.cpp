#include "store/output.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "base/replace.hpp"
#include "config/pattern.hpp"
#include "store/checkpoint.hpp"
#include "store/claim.hpp"
#include "store/stored_mesh.hpp"
#include "store/structure.hpp"

namespace dynscan {
namespace {

using h5::check;
using h5::Handle;

// The space is set aside but not written, so the file is made at once whatever its size, and reads as zeros.
Handle unfilled_storage() {
  Handle options(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_alloc_time(options, H5D_ALLOC_TIME_EARLY));
  check(H5Pset_fill_time(options, H5D_FILL_TIME_NEVER));
  return options;
}

// HDF5 would find that a file cannot be so large only while closing it, and does not recover from that.
void require_size(const Path& path, double bytes) {
  const File file(path, O_WRONLY | O_CREAT);
  if (ftruncate(file.descriptor(), static_cast<off_t>(std::min(bytes, 9e18))) != 0)
    throw std::system_error(errno, std::generic_category());
}

u64 offset_of(hid_t file, const std::string& name, u64 bytes) {
  const Handle dataset = h5::open(file, name);
  const haddr_t offset = H5Dget_offset(dataset);
  if (offset == HADDR_UNDEF || H5Dget_storage_size(dataset) != bytes) {
    throw std::runtime_error(fmt::format("its dataset '{}' was rewritten by another program", name));
  }
  return offset;
}

StoredScan read_stored_scan(hid_t file, const std::string& config) {
  StoredScan stored{config, {}};
  if (!h5::exists(file, "inputs")) return stored;
  const Handle inputs = h5::open(file, "inputs");
  for (const std::string& child : h5::children(inputs)) {
    const Handle dataset = h5::open(inputs, child);
    const std::string name = h5::text_attribute(dataset, "name").value_or(child);
    const h5::Shape shape = h5::shape_of(dataset);
    if (shape.size() != 1 || shape[0] > largest_table)
      throw std::runtime_error(
          fmt::format("its copy of {} is damaged, or larger than an input may be", name));
    stored.files[name] = h5::read_bytes(dataset);
  }
  if (h5::integer_attribute(file, "arithmetic_revision").value_or(first_revision) == first_revision)
    migrate_text_arrays(config, stored.files);
  return stored;
}

Output read_content(const Path& path) {
  const h5::Access access;
  const Handle file = h5::open_file(path);
  const auto version = h5::integer_attribute(file, "format_version");
  const auto config = h5::text_attribute(file, "config");
  if (!version || !config) throw std::runtime_error("it is an HDF5 file, but has no dynscan scan in it");
  if (*version > format_version) {
    throw std::runtime_error(fmt::format("its format {} is newer than this version's {}; upgrade dynscan",
                                         *version, format_version));
  }
  Output output{.scan = from_stored(read_stored_scan(file, *config), "its config"), .version = *version};
  // The files that the mesh came from may be gone.
  if (const auto nodes = nodes_of(output.scan)) {
    output.scan.mesh = [path = std::filesystem::absolute(path), count = nodes->second] {
      return std::make_shared<const Mesh>(read_stored_mesh(path, count));
    };
  }
  const Layout& layout = output.scan.layout;
  if (const auto record = h5::text_attribute(file, "record")) {
    output.record = decode_record(*record, layout);
    return output;
  }
  output.offsets.record = offset_of(file, "checkpoint/record", 2 * slot_bytes);
  Checkpoint checkpoint(path, output.offsets.record, layout);
  output.record = checkpoint.load();
  output.slot_was_damaged = checkpoint.slot_was_damaged();
  for (const Result& result : output.scan.results) {
    const bool written = result.role != Result::Role::scratch && !output.record.complete();
    const u64 bytes = layout.rows_of(result, {0, layout.units()}).size() * result.row_bytes();
    output.offsets.results.push_back(written ? offset_of(file, result.name, bytes) : 0);
  }
  return output;
}

}  // namespace

void skip_store_cleanup() {
  H5dont_atexit();
  H5open();  // If it first starts while MPI runs, it has MPI call it at the end.
}

Path output_path(const Path& name) {
  Path path = follow_links(name);
  if (!path.has_filename() || (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path))) {
    throw InputError(
        fmt::format("the output '{}' is not a plain file; name one, as in scan.h5", name.string()));
  }
  return path;
}

void create_output(const Path& path, const Scan& scan, const Provenance& provenance, const Path& reused) {
  // The claim makes a fixed name safe, and the next job then clears what a killed one left.
  Temporary draft(clear_draft_of(path));
  u64 record_offset = 0;
  try {
    require_size(draft.path(), scan.output_bytes());
    const h5::Access access;
    h5::write_new_file(draft.path(), [&](hid_t file) {
      h5::make_dataset(h5::make_group(file, "checkpoint"), "record", H5T_NATIVE_UINT8, {2, slot_bytes},
                       unfilled_storage());
      record_offset = offset_of(file, "checkpoint/record", 2 * slot_bytes);
      write_structure(file, scan, provenance,
                      [](const Result&, const h5::Shape&) { return unfilled_storage(); });
    });
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("cannot create {} ({}): {}", path.string(),
                                         readable_bytes(scan.output_bytes()), error.what()));
  }
  Checkpoint checkpoint(draft.path(), record_offset, scan.layout);
  Record record = fresh_record(scan);
  record.history = {provenance};
  record.staging.reuses = reused.string();
  record.history[0].runs = 0;
  checkpoint.commit(record);
  checkpoint.commit(record);
  RestartFolder(path).remove_stages();
  draft.publish(path);
}

bool may_be_output(const Path& path) {
  if (read_file(path, 4) != "\x89HDF") return std::filesystem::is_empty(path);
  try {
    const h5::Access access;
    return h5::integer_attribute(h5::open_file(path), "format_version").has_value();
  } catch (const std::runtime_error&) {
    return true;  // It is cut short, and of no use to any program.
  }
}

Output read_output(const Path& path) {
  try {
    const File readable(path, O_RDONLY | O_NONBLOCK);
  } catch (const std::system_error& error) {
    throw InputError(error.what());
  }
  try {
    if (!std::filesystem::is_regular_file(path)) throw std::runtime_error("it is not a plain file");
    return read_content(path);
  } catch (const std::bad_alloc&) {
    throw std::runtime_error("there is not enough memory for the tables and arrays in " + path.string());
  } catch (const std::exception& error) {
    const std::string cause = error.what();
    throw InputError(fmt::format("{} is not a usable dynscan output: {}", path.string(),
                                 cause == "file signature not found" ? "it is not an HDF5 file" : cause));
  }
}

}  // namespace dynscan
