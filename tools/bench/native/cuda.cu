// The plain baseline on a GPU: a thread an orbit, in one launch. Only the kernel is timed.
#include <cuda_runtime.h>

#include <memory>

#include "job.hpp"

constexpr unsigned block_threads = 128;

static void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class T>
static std::shared_ptr<T> device_zeros(size_t count) {
  T* data = nullptr;
  if (count != 0) {
    check(cudaMalloc(&data, count * sizeof(T)));
    check(cudaMemset(data, 0, count * sizeof(T)));
  }
  return {data, [](T* memory) { cudaFree(memory); }};
}

static std::shared_ptr<double> device_copy(const std::vector<double>& values) {
  auto copy = device_zeros<double>(values.size());
  check(cudaMemcpy(copy.get(), values.data(), values.size() * sizeof(double), cudaMemcpyHostToDevice));
  return copy;
}

__global__ void scan_kernel(Arrays arrays, Shape shape) {
  const size_t thread = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (thread >= shape.points) return;
  // Neighbouring threads take different bundles, or their atomic sums would queue for the same cells.
  const size_t bundles = shape.points / shape.bundle;
  const bool in_order = shape.bundle == 1 || Chosen::sums_in_warps;
  compute_point(arrays, shape, in_order ? thread : thread % bundles * shape.bundle + thread / bundles);
}

static double run(Job& job) {
  const auto first_axis = device_copy(job.first_axis);
  const auto last_axis = device_copy(job.last_axis);
  const auto results = device_zeros<Value>(job.results.size());
  const auto cells = device_zeros<unsigned>(job.shape.points * Chosen::cells);
  const Arrays arrays{first_axis.get(), last_axis.get(), results.get(), cells.get()};
  const auto blocks = static_cast<unsigned>((job.shape.points + block_threads - 1) / block_threads);
  cudaEvent_t start, end;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));

  scan_kernel<<<1, block_threads>>>(arrays, Shape{0, 1, 1});  // The first launch loads the kernel.
  check(cudaDeviceSynchronize());
  check(cudaEventRecord(start));
  scan_kernel<<<blocks, block_threads>>>(arrays, job.shape);
  check(cudaGetLastError());
  check(cudaEventRecord(end));
  check(cudaEventSynchronize(end));

  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, end));
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(end));
  check(cudaMemcpy(job.results.data(), results.get(), job.results.size() * sizeof(Value),
                   cudaMemcpyDeviceToHost));
  return milliseconds / 1e3;
}

int main(int count, char** arguments) { return drive(count, arguments, run); }
