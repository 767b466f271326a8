// What the two drivers share. Their command line is FIRST_AXIS LAST_AXIS RESULT_FILE RESULT_BYTES REPEATS.
// Axes are files of doubles. Each run's time is printed, in seconds.
#pragma once

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "flow_scans.hpp"
#include "other_kinds.hpp"
#include "peak.hpp"
#include "scans.hpp"

using Chosen = PLAIN_SCAN;
using Value = Chosen::Value;

struct Arrays {
  const double* first_axis;
  const double* last_axis;
  Value* results;
  unsigned* cells;
};

struct Shape {
  size_t points;
  size_t columns;
  size_t bundle;  // Points that share a result.
};

PLAIN void compute_point(const Arrays& arrays, const Shape& shape, size_t point) {
  const auto first = static_cast<Real>(arrays.first_axis[point / shape.columns]);
  const auto last = static_cast<Real>(arrays.last_axis[point % shape.columns]);
  Chosen::orbit({first, last}, arrays.results + point / shape.bundle * Chosen::width,
                arrays.cells + point * Chosen::cells);
}

struct Job {
  std::vector<double> first_axis, last_axis;
  std::vector<Value> results;
  Shape shape;
};

inline std::vector<double> read_axis(const char* path) {
  std::vector<double> values(std::filesystem::file_size(path) / sizeof(double));
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(values.data()), values.size() * sizeof(double));
  return values;
}

// `run` fills the job's results and returns how long the computing took.
inline int drive(int count, char** arguments, double (*run)(Job&)) try {
  if (count != 6) throw std::runtime_error("expected FIRST_AXIS LAST_AXIS RESULT_FILE RESULT_BYTES REPEATS");
  const size_t bytes = std::stoull(arguments[4]);
  Job job{read_axis(arguments[1]), read_axis(arguments[2]), {}, {}};
  const size_t points = job.first_axis.size() * job.last_axis.size();
  const size_t results = bytes / sizeof(Value) / Chosen::width;
  if (results == 0 || points == 0 || points % results != 0 ||
      results * sizeof(Value) * Chosen::width != bytes)
    throw std::runtime_error("the size of the results does not fit the scan");
  job.shape = {points, job.last_axis.size(), points / results};
  for (int left = std::stoi(arguments[5]); left > 0; --left) {
    job.results.assign(results * Chosen::width, Value{});
    const double seconds = run(job);
    std::printf("%.9f\n", seconds);
    if (seconds > 2) break;  // So long a run varies little.
  }
  for (size_t i = 0; i < results; ++i) Chosen::conclude(&job.results[i * Chosen::width], job.shape.bundle);
  std::ofstream file(arguments[3], std::ios::binary);
  if (!file.write(reinterpret_cast<const char*>(job.results.data()), bytes).flush())
    throw std::runtime_error("cannot write the results");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
