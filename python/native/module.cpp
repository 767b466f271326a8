// dynscan._native: the library's public header, for Python. python/dynscan/_native.pyi declares it, and
// python/dynscan/running.py checks the arguments before they get here.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <dynscan/dynscan.hpp>
#include <numeric>
#include <system_error>

namespace nb = nanobind;
using namespace nb::literals;

namespace dynscan {
namespace {

using FilePath = std::filesystem::path;

// Messages quote file names, which need not be UTF-8.
nb::object to_text(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal(decoded);
}

void translate_error(const std::exception_ptr& thrown, void* /*unused*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const ConfigError& error) {
    const nb::object type = nb::module_::import_("dynscan.errors").attr("ConfigError");
    PyErr_SetObject(type.ptr(), to_text(error.what()).ptr());
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), to_text(error.what())).ptr());
  } catch (const std::bad_alloc&) {
    PyErr_SetString(PyExc_MemoryError, "the scan needs more memory than is available");
  } catch (const std::exception& error) {
    // Left to nanobind, std::invalid_argument would become a ValueError, which promises bad input.
    PyErr_SetObject(PyExc_RuntimeError, to_text(error.what()).ptr());
  }
}

std::string numpy_type(const Variable& variable) {
  const std::string size = std::to_string(variable.value_bytes);
  switch (variable.type) {
    case DataType::u8:
    case DataType::u64: return "u" + size;
    case DataType::i32:
    case DataType::i64: return "i" + size;
    case DataType::f32:
    case DataType::f64: return "f" + size;
    case DataType::text: return "S" + size;
    case DataType::label: break;
  }
  return "O";
}

// The labels, or the library's own memory as an array of bytes, which keeps that memory alive.
nb::object content_of(const Variable& variable) {
  if (variable.type == DataType::label) return nb::cast(variable.labels);
  if (!variable.data) return nb::none();
  using Owner = std::shared_ptr<void>;
  const nb::capsule owner(new Owner(variable.data),
                          [](void* held) noexcept { delete static_cast<Owner*>(held); });
  const std::size_t bytes =
      std::accumulate(variable.shape.begin(), variable.shape.end(), variable.value_bytes, std::multiplies());
  return nb::ndarray<nb::numpy, std::uint8_t>(variable.data.get(), {bytes}, owner).cast();
}

nb::dict to_dict(const Attributes& attributes) {
  nb::dict result;
  for (const auto& [name, value] : attributes) {
    const auto* text = std::get_if<std::string>(&value);
    result[name.c_str()] = text != nullptr ? to_text(*text) : nb::cast(value);
  }
  return result;
}

nb::tuple to_python(const Dataset& dataset) {
  nb::list variables;
  for (const auto* group : {&dataset.coordinates, &dataset.results}) {
    for (const Variable& variable : *group) {
      variables.append(nb::make_tuple(variable.name, variable.dimensions, variable.shape,
                                      numpy_type(variable), content_of(variable),
                                      to_dict(variable.attributes)));
    }
  }
  return nb::make_tuple(variables, to_dict(dataset.attributes));
}

// The library calls these without the GIL, on the thread that called it. A Python exception, such as the
// KeyboardInterrupt of a signal's handler, cancels the run and is raised once the run has stopped.
Callbacks callbacks_of(nb::handle observer) {
  return {.begun =
              [observer](const Dataset& dataset) {
                const nb::gil_scoped_acquire held;
                observer.attr("begun")(*to_python(dataset));
              },
          .progress =
              [observer](std::uint64_t done, std::uint64_t total) {
                const nb::gil_scoped_acquire held;
                observer.attr("progress")(done, total);
              },
          .note =
              [observer](const std::string& text) {
                const nb::gil_scoped_acquire held;
                observer.attr("note")(to_text(text));
              },
          .warning =
              [observer](const Warning& warning) {
                const nb::gil_scoped_acquire held;
                observer.attr("warning")(warning.name, to_text(warning.text));
              },
          .cancelled =
              [observer] {
                const nb::gil_scoped_acquire held;
                if (PyErr_CheckSignals() != 0) throw nb::python_error();
                return nb::cast<bool>(observer.attr("cancelled")());
              }};
}

// The values that follow a file's header.
using Content = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig>;

PlannedScan plan(const std::optional<FilePath>& path, std::string text,
                 const std::vector<std::string>& overrides,
                 const std::map<std::string, std::pair<nb::bytes, Content>>& files) {
  ConfigText config{.yaml = std::move(text)};
  for (const auto& [name, parts] : files) {
    const auto& [header, values] = parts;
    config.files[name] = FileContent::copy_of(
        {{header.c_str(), header.size()}, {reinterpret_cast<const char*>(values.data()), values.size()}});
  }
  const nb::gil_scoped_release released;
  return path ? PlannedScan::from_file(*path, overrides, config.files)
              : PlannedScan::from_text(config, overrides);
}

bool run(const PlannedScan& scan, const std::string& backend, const std::vector<int>& gpus, int threads,
         const std::optional<FilePath>& output, bool overwrite, const std::vector<FilePath>& nvrtc_folders,
         nb::handle observer) {
  const RunSettings settings{.backend = backend,
                             .gpus = gpus,
                             .threads = threads,
                             .output = output.value_or(FilePath()),
                             .overwrite = overwrite,
                             .nvrtc_folders = nvrtc_folders,
                             .callbacks = callbacks_of(observer)};
  const nb::gil_scoped_release released;
  return scan.run(settings).complete;
}

}  // namespace
}  // namespace dynscan

NB_MODULE(_native, module) {
  // Results may well be alive when the interpreter ends, which is no fault to report.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(dynscan::translate_error);
  using dynscan::PlannedScan;
  using Released = nb::call_guard<nb::gil_scoped_release>;
  nb::class_<PlannedScan>(module, "Scan")
      .def_static("plan", dynscan::plan, nb::kw_only(), "path"_a.none(), "text"_a, "overrides"_a, "files"_a)
      .def_static("from_output", &PlannedScan::from_output, Released())
      .def("changed", &PlannedScan::changed, Released())
      .def("reusing", &PlannedScan::reusing)
      .def("config", [](const PlannedScan& scan) { return dynscan::to_text(scan.config()); })
      .def("file_names", &PlannedScan::file_names)
      .def("describe", [](const PlannedScan& scan) { return dynscan::to_python(scan.describe()); })
      .def("run", dynscan::run, nb::kw_only(), "backend"_a, "gpus"_a, "threads"_a, "output"_a.none(),
           "overwrite"_a, "nvrtc_folders"_a, "observer"_a);
  module.def("release_caches", dynscan::release_caches, nb::call_guard<nb::gil_scoped_release>(),
             "Frees the kernels, and the memory on GPUs and on the host, that dynscan keeps between runs.");
  module.def("version", dynscan::version);
}
