// What the baselines for fields and networks share: files, copies to the GPU if there is one, and the clock.
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

#ifdef __CUDACC__
inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}
template <class T>
T* send(std::vector<T>& values) {
  T* copy = nullptr;
  check(cudaMalloc(&copy, values.size() * sizeof(T)));
  check(cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyDefault));
  return copy;
}
template <class T>
void fetch(const T* copy, std::vector<T>& values) {
  check(cudaMemcpy(values.data(), copy, values.size() * sizeof(T), cudaMemcpyDefault));
}
inline void finish() {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}
#else
template <class T>
T* send(std::vector<T>& values) {
  return values.data();
}
template <class T>
void fetch(const T* copy, std::vector<T>& values) {
  values = std::vector<T>(copy, copy + values.size());
}
inline void finish() {}
#endif

template <class T>
std::vector<T> read(const char* path, size_t count) {
  std::vector<T> values(count);
  if (!std::ifstream(path).read(reinterpret_cast<char*>(values.data()), count * sizeof(T))) std::exit(1);
  return values;
}

template <class T>
void write(const char* path, const std::vector<T>& values) {
  std::ofstream(path).write(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

template <class F>
void print_time(F&& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  finish();
  std::printf("%g\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}
