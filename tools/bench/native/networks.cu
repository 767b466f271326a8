// Plain baselines for Kuramoto's oscillators, as CUDA or as C++. All of them expand sin(a - b) by hand, and
// so take one sine and one cosine for each node. A small network gets a block, with a thread for each node.
// The large one has compressed rows, a thread for each, and two launches for each stage.
//
//   networks mean-field|dense|sparse PHASES.bin COUNT STEPS DT NODES MATRIX.bin COUPLINGS.bin
//
// It steps the phases in the file, writes them back, and prints the seconds. MATRIX.bin has doubles: a dense
// matrix row by row, or each entry's row, column and value. `Real` is given with -D.
#include <cmath>
#include <filesystem>

#include "transfer.hpp"

constexpr int small = 200;
constexpr int usual_links = 16;

ANYWHERE Real frequency(int node, int nodes) { return 2 * (node + Real(0.5)) / nodes - 1; }

struct Phasor {
  Real sine, cosine;

  Phasor() = default;
  ANYWHERE Phasor(Real s, Real c) : sine(s), cosine(c) {}
  ANYWHERE explicit Phasor(Real angle) {
    if constexpr (sizeof(Real) == 4) {
      sincosf(angle, reinterpret_cast<float*>(&sine), reinterpret_cast<float*>(&cosine));
    } else {
      sincos(angle, reinterpret_cast<double*>(&sine), reinterpret_cast<double*>(&cosine));
    }
  }
  ANYWHERE void add(Real weight, const Phasor& other) {
    sine += weight * other.sine;
    cosine += weight * other.cosine;
  }
  ANYWHERE Real pull_of(const Phasor& sum) const { return cosine * sum.sine - sine * sum.cosine; }
};

// The arrays of RK4, for one network.
struct Stages {
  Real *phases, *stage, *sum;
  Phasor* phasors;
  int nodes;
  Real dt;

  ANYWHERE void take_phasor(int i, int s) const { phasors[i] = Phasor(s == 0 ? phases[i] : stage[i]); }
  ANYWHERE void advance(int i, int s, Real strength, const Phasor& input) const {
    const Real slope = frequency(i, nodes) + strength * phasors[i].pull_of(input);
    sum[i] = s == 0 ? slope : sum[i] + (s == 3 ? 1 : 2) * slope;
    (s == 3 ? phases : stage)[i] = phases[i] + (s == 3 ? dt / 6 * sum[i] : (s == 2 ? dt : dt / 2) * slope);
  }
};

struct Rows {
  const int *starts, *columns;
  const Real* weights;

  ANYWHERE Phasor input(int i, const Phasor* phasors) const {
    Phasor total(0, 0);
    for (int k = starts[i]; k < starts[i + 1]; ++k) total.add(weights[k], phasors[columns[k]]);
    return total;
  }
};

#ifdef __CUDACC__
constexpr int warps = (small + 31) / 32;

// `columns` is the transposed matrix, so that neighbouring threads read neighbouring words.
template <bool Dense>
__global__ void small_kernel(Real* all, const double* couplings, const Real* __restrict__ columns, int steps,
                             Real dt) {
  __shared__ Phasor shared[2][Dense ? 32 * warps : warps];
  const int i = threadIdx.x;
  const Real omega = frequency(i, small), strength = couplings[blockIdx.x] / small;
  const auto slope = [&](int buffer, Real phase) {
    const Phasor own(phase);
    Phasor part = i < small ? own : Phasor(0, 0), input(0, 0);
    for (int distance = 16; !Dense && distance != 0; distance /= 2)
      part.add(1, {__shfl_xor_sync(~0U, part.sine, distance), __shfl_xor_sync(~0U, part.cosine, distance)});
    if (Dense || i % 32 == 0) shared[buffer][Dense ? i : i / 32] = part;
    __syncthreads();
    for (int j = 0; i < small && j < (Dense ? small : warps); ++j)
      input.add(Dense ? columns[j * small + i] : 1, shared[buffer][j]);
    return omega + strength * own.pull_of(input);
  };
  Real x = i < small ? all[blockIdx.x * small + i] : 0;
  for (int step = 0; step < steps; ++step) {
    const Real a = slope(0, x), b = slope(1, x + dt / 2 * a), c = slope(0, x + dt / 2 * b);
    x += dt / 6 * (a + 2 * (b + c) + slope(1, x + dt * c));
  }
  if (i < small) all[blockIdx.x * small + i] = x;
}

__global__ void phasor_kernel(Stages stages, int s) {
  if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < stages.nodes) stages.take_phasor(i, s);
}
__global__ void row_kernel(Stages stages, Rows rows, int s, Real strength) {
  if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < stages.nodes)
    stages.advance(i, s, strength, rows.input(i, stages.phasors));
}

void step_small(Real* all, const double* couplings, const Real* columns, int count, int steps, Real dt) {
  (columns != nullptr ? small_kernel<true> : small_kernel<false>)<<<count, 32 * warps>>>(all, couplings,
                                                                                         columns, steps, dt);
}
void take_large_stage(const Stages& stages, const Rows& rows, int s, Real strength) {
  phasor_kernel<<<stages.nodes / 256 + 1, 256>>>(stages, s);
  row_kernel<<<stages.nodes / 256 + 1, 256>>>(stages, rows, s, strength);
}
#else
void step_small(Real* all, const double* couplings, const Real* columns, int count, int steps, Real dt) {
  Real stage[small], sum[small];
  Phasor phasors[small];
  for (int point = 0; point < count; ++point) {
    const Stages stages{all + point * small, stage, sum, phasors, small, dt};
    const Real strength = couplings[point] / small;
    for (int s = 0; s < 4 * steps; ++s) {
      for (int i = 0; i < small; ++i) stages.take_phasor(i, s % 4);
      Phasor total(0, 0);
      for (int j = 0; columns == nullptr && j < small; ++j) total.add(1, phasors[j]);
      // In this order, the compiler makes vectors of the inner loop.
      Real sines[small] = {}, cosines[small] = {};
      for (int j = 0; columns != nullptr && j < small; ++j) {
        for (int i = 0; i < small; ++i) {
          sines[i] += columns[j * small + i] * phasors[j].sine;
          cosines[i] += columns[j * small + i] * phasors[j].cosine;
        }
      }
      for (int i = 0; i < small; ++i)
        stages.advance(i, s % 4, strength, columns == nullptr ? total : Phasor(sines[i], cosines[i]));
    }
  }
}
void take_large_stage(const Stages& stages, const Rows& rows, int s, Real strength) {
  for (int i = 0; i < stages.nodes; ++i) stages.take_phasor(i, s);
  for (int i = 0; i < stages.nodes; ++i) stages.advance(i, s, strength, rows.input(i, stages.phasors));
}
#endif

void run_large(Real* phases, const std::vector<double>& entries, int nodes, int steps, Real dt,
               Real strength) {
  std::vector<int> starts(nodes + 1), columns;
  std::vector<Real> weights, stage(nodes), sum(nodes);
  std::vector<Phasor> phasors(nodes);
  for (size_t k = 0; k < entries.size(); k += 3) {
    ++starts[entries[k] + 1];
    columns.push_back(entries[k + 1]);
    weights.push_back(entries[k + 2]);
  }
  for (int i = 0; i < nodes; ++i) starts[i + 1] += starts[i];
  const Stages stages{phases, send(stage), send(sum), send(phasors), nodes, dt};
  const Rows rows{send(starts), send(columns), send(weights)};
  take_large_stage(stages, rows, 0, strength);  // Loads the kernels.
  finish();
  print_time([&] {
    for (int s = 0; s < 4 * steps; ++s) take_large_stage(stages, rows, s % 4, strength);
  });
}

int main(int, char** arguments) {
  const std::string kind = arguments[1];
  const int count = std::stoi(arguments[3]), steps = std::stoi(arguments[4]), nodes = std::stoi(arguments[6]);
  const Real dt = std::stod(arguments[5]);
  auto phases = read<Real>(arguments[2], count * nodes);
  auto couplings = read<double>(arguments[8], count);
  std::vector<double> matrix;
  if (kind != "mean-field") matrix = read<double>(arguments[7], std::filesystem::file_size(arguments[7]) / 8);
  Real* there = send(phases);
  if (kind == "sparse") {
    run_large(there, matrix, nodes, steps, dt, couplings[0] / usual_links);
  } else {
    std::vector<Real> transposed(matrix.size());
    for (size_t k = 0; k < matrix.size(); ++k) transposed[k % small * small + k / small] = matrix[k];
    const Real* columns = matrix.empty() ? nullptr : send(transposed);
    const double* couplings_there = send(couplings);
    step_small(there, couplings_there, columns, count, 0, 0);  // Loads the kernel.
    finish();
    print_time([&] { step_small(there, couplings_there, columns, count, steps, dt); });
  }
  fetch(there, phases);
  write(arguments[2], phases);
}
