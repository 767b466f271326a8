#include "data/netcdf_file.hpp"

#include <fmt/core.h>

#ifdef DYNSCAN_NETCDF
#include <dlfcn.h>
#include <fcntl.h>
#include <netcdf.h>

#include <array>

#include "data/classic_header.hpp"
#include "store/hdf5.hpp"

namespace dynscan {
namespace {

#ifdef DYNSCAN_NETCDF_LINKED
#define DYNSCAN_NC(function) ::function
#else
// It is the one that the build found, which uses the program's own HDF5.
void* netcdf_library() {
  static void* const library = [] {
    void* found = dlopen(DYNSCAN_NETCDF, RTLD_NOW | RTLD_LOCAL);
    if (found == nullptr) found = dlopen(Path(DYNSCAN_NETCDF).filename().c_str(), RTLD_NOW | RTLD_LOCAL);
    if (found != nullptr) return found;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): each thread has its own error
    throw InputError(fmt::format("the netCDF library cannot be loaded: {}", dlerror()));
  }();
  return library;
}

void* netcdf_function(const char* name) {
  void* found = dlsym(netcdf_library(), name);
  if (found == nullptr) throw InputError(fmt::format("the netCDF library has no {}; it is too old", name));
  return found;
}

#define DYNSCAN_NC(function) reinterpret_cast<decltype(&::function)>(netcdf_function(#function))
#endif

NetcdfFile::Type netcdf_type(nc_type type) {
  using Kind = NetcdfFile::Type::Kind;
  switch (type) {
    case NC_BYTE: return {Kind::signed_integer, 1, NC_FILL_BYTE};
    case NC_UBYTE: return {Kind::unsigned_integer, 1, NC_FILL_UBYTE};
    case NC_SHORT: return {Kind::signed_integer, 2, NC_FILL_SHORT};
    case NC_USHORT: return {Kind::unsigned_integer, 2, NC_FILL_USHORT};
    case NC_INT: return {Kind::signed_integer, 4, NC_FILL_INT};
    case NC_UINT: return {Kind::unsigned_integer, 4, NC_FILL_UINT};
    case NC_INT64: return {Kind::signed_integer, 8, static_cast<double>(NC_FILL_INT64)};
    case NC_UINT64: return {Kind::unsigned_integer, 8, static_cast<double>(NC_FILL_UINT64)};
    case NC_FLOAT: return {Kind::real, 4, NC_FILL_FLOAT};
    case NC_DOUBLE: return {Kind::real, 8, NC_FILL_DOUBLE};
    default: return {};
  }
}

// The library reads the missing end of a classic file as zeros, and words no cause for the other formats.
void require_whole_netcdf(const Path& path) {
  require_plain_file(path);
  const File file(path, O_RDONLY);
  const Bytes start = file.read_at(0, 512);
  if (start.empty()) throw std::runtime_error("it is empty");
  if (start.starts_with("CDF")) {
    const u64 needed = classic_file_size([&](u64 offset, u64 size) { return file.read_at(offset, size); });
    if (needed <= file.size()) return;
    throw std::runtime_error(fmt::format("it is cut short: it has {} bytes, but its header describes {}",
                                         grouped(file.size()), grouped(needed)));
  }
  try {
    h5::open_file(path);
  } catch (const std::runtime_error& error) {
    const std::string cause = error.what();
    if (cause.starts_with("truncated file")) throw std::runtime_error("it is cut short (" + cause + ")");
    if (start.starts_with("\x89HDF")) throw std::runtime_error("it is damaged (" + cause + ")");
    throw std::runtime_error(start.starts_with("GRIB")       ? "it is a GRIB file; convert it to netCDF"
                             : start.starts_with("\x1f\x8b") ? "it is compressed; unpack it with gunzip"
                                                             : "it is not a netCDF file");
  }
}

// Neither netCDF nor HDF5 serves two threads at once, so every call holds an h5::Access.
class LibraryFile final : public NetcdfFile {
 public:
  LibraryFile() = default;
  LibraryFile(const LibraryFile&) = delete;
  LibraryFile& operator=(const LibraryFile&) = delete;
  ~LibraryFile() override {
    const h5::Access access;
    if (close_ != nullptr) close_(id_);
  }

  void open(const Path& path) {
    const h5::Access access;
    try {
      require_whole_netcdf(path);
    } catch (const std::system_error& error) {
      throw InputError(error.what());
    } catch (const std::runtime_error& error) {
      fail(error.what());
    }
    // A canonical path begins with a slash and holds no two in a row, so the library cannot take it for a
    // URL.
    check(DYNSCAN_NC(nc_open)(std::filesystem::canonical(path).c_str(), NC_NOWRITE, &id_));
    close_ = DYNSCAN_NC(nc_close);
    int count = 0;
    check(DYNSCAN_NC(nc_inq_nvars)(id_, &count));
    for (int number = 0; number < count; ++number) variables.push_back(describe(number));
  }

  Attribute attribute(const Variable& variable, const char* key) const override {
    const h5::Access access;
    nc_type type = NC_NAT;
    std::size_t length = 0;
    const int state = DYNSCAN_NC(nc_inq_att)(id_, variable.number, key, &type, &length);
    if (state == NC_ENOTATT) return {};
    check(state);
    Attribute found{netcdf_type(type)};
    if (length == 0) return found;
    if (type == NC_CHAR) {
      std::string text(length, '\0');
      check(DYNSCAN_NC(nc_get_att_text)(id_, variable.number, key, text.data()));
      found.text = trim(text.substr(0, text.find('\0')));
    } else if (type == NC_STRING) {
      std::vector<char*> texts(length);
      check(DYNSCAN_NC(nc_get_att_string)(id_, variable.number, key, texts.data()));
      found.text = trim(texts[0] != nullptr ? texts[0] : "");
      DYNSCAN_NC(nc_free_string)(length, texts.data());
    } else if (found.type.kind != Type::Kind::other) {
      found.numbers.resize(length);
      check(DYNSCAN_NC(nc_get_att_double)(id_, variable.number, key, found.numbers.data()));
    }
    return found;
  }

  std::vector<double> read(const Variable& variable, const Box& box) const override {
    const h5::Access access;
    // A compressed chunk may span many boxes, and should be inflated once. Classic files have no chunks.
    if (std::exchange(cached_, variable.number) != variable.number && variable.shape.size() > 1)
      DYNSCAN_NC(nc_set_var_chunk_cache)(id_, variable.number, std::size_t{256} << 20, 10'007, 1);
    std::vector<double> values(box.volume());
    const int state = DYNSCAN_NC(nc_get_vara_double)(id_, variable.number, box.start.data(), box.count.data(),
                                                     values.data());
    if (state == NC_EHDFERR)
      fail(
          fmt::format("the values of {} are damaged, or compressed in a way that this "
                      "netCDF library lacks",
                      variable.name));
    check(state);
    return values;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(fmt::format("{} cannot be read: {}", name, cause));
  }
  void check(int state) const {
    if (state != NC_NOERR)
      fail(fmt::format("{}{}", state == NC_EHDFERR ? "it is damaged, or another program is writing it; " : "",
                       DYNSCAN_NC(nc_strerror)(state)));
  }

  Variable describe(int number) const {
    int rank = 0;
    check(DYNSCAN_NC(nc_inq_varndims)(id_, number, &rank));
    std::vector<int> dimensions(static_cast<std::size_t>(rank));
    std::array<char, NC_MAX_NAME + 1> text{};
    nc_type type = NC_NAT;
    check(DYNSCAN_NC(nc_inq_var)(id_, number, text.data(), &type, nullptr, dimensions.data(), nullptr));
    Variable variable{text.data(), number, netcdf_type(type)};
    for (const int dimension : dimensions) {
      check(DYNSCAN_NC(nc_inq_dim)(id_, dimension, text.data(), &variable.shape.emplace_back()));
      variable.dimensions.emplace_back(text.data());
    }
    return variable;
  }

  int id_ = 0;
  decltype(&nc_close) close_ = nullptr;  // once it is open
  mutable int cached_ = -1;              // the variable that was last given a chunk cache
};

}  // namespace

std::shared_ptr<const NetcdfFile> open_netcdf(const std::string& name, const Path& path) {
  const auto file = std::make_shared<LibraryFile>();
  file->name = name;
  file->open(path);
  return file;
}

}  // namespace dynscan
#else
namespace dynscan {

std::shared_ptr<const NetcdfFile> open_netcdf(const std::string& name, const Path& /*path*/) {
  throw InputError(fmt::format(
      "{} cannot be read, as this dynscan was built without the netCDF library; build it again with one that "
      "uses the same HDF5, or give the data as a .npy file or from Python",
      name));
}

}  // namespace dynscan
#endif
