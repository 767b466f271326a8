// Plain baselines for fields, as CUDA or as C++. A ring gets a block and its shared memory, a cell of
// Life a byte and a thread, and a site of Gray-Scott a thread in each stage's launch.
//
//   fields ring FIELDS.bin COUNT STEPS DT LENGTHS.bin
//   fields life|gray-scott FIELDS.bin SIDE STEPS
//
// It steps the fields in the file, writes them back, and prints the seconds. The side of a square is a power
// of two, and at least 256. `Real` is given with -D.
#include "transfer.hpp"

constexpr int sites = 256;
using Cell = unsigned char;

struct KuramotoSivashinsky {
  Real first, second, fourth;

  ANYWHERE explicit KuramotoSivashinsky(double h)
      : first(1 / (12 * h)), second(1 / (12 * h * h)), fourth(1 / (h * h * h * h)) {}

  ANYWHERE Real slope(const Real* u, unsigned i) const {
    const Real a = u[(i - 2) % sites], b = u[(i - 1) % sites], c = u[i], d = u[(i + 1) % sites],
               e = u[(i + 2) % sites];
    return -c * (8 * (d - b) + a - e) * first - (16 * (b + d) - (a + e) - 30 * c) * second -
           (a + e - 4 * (b + d) + 6 * c) * fourth;
  }
};

ANYWHERE Cell life(const Cell* cells, int side, int row, int column) {
  int count = 0;
  for (int i = row - 1; i <= row + 1; ++i) {
    for (int j = column - 1; j <= column + 1; ++j) count += cells[(i & (side - 1)) * side + (j & (side - 1))];
  }
  return count == 3 || (count == 4 && cells[row * side + column] != 0);
}

// One stage of RK4 for scans/gray_scott_torus.yaml, whose step is 1. Each array holds all of u, then all of
// v.
struct GrayScottStage {
  const Real* start;  // The field before the step.
  const Real* from;   // Where the slope is taken.
  Real* to;           // The next stage's `from`, or after the last stage the new field.
  Real* sum;          // Of the weighted slopes so far.
  int side;
  int stage;

  ANYWHERE Real laplace(const Real* field, int row, int column) const {
    const auto at = [&](int i, int j) { return field[(i & (side - 1)) * side + (j & (side - 1))]; };
    const auto cross = [&](int reach) {
      return at(row - reach, column) + at(row + reach, column) + at(row, column - reach) +
             at(row, column + reach);
    };
    constexpr double spacing = 0.01;
    return (16 * cross(1) - cross(2) - 60 * field[row * side + column]) * Real(1 / (12 * spacing * spacing));
  }

  ANYWHERE void advance(int place, Real slope) const {
    const Real weight = stage == 0 || stage == 3 ? Real(1.0 / 6) : Real(1.0 / 3);
    const Real total = (stage == 0 ? 0 : sum[place]) + weight * slope;
    to[place] = start[place] + (stage == 3 ? total : stage == 2 ? slope : slope / 2);
    if (stage < 3) sum[place] = total;
  }

  ANYWHERE void operator()(int row, int column) const {
    const int area = side * side, site = row * side + column;
    const Real u = from[site], v = from[area + site];
    const Real u_slope = Real(2e-5) * laplace(from, row, column) - u * v * v + Real(0.04) * (1 - u);
    const Real v_slope = Real(1e-5) * laplace(from + area, row, column) + u * v * v - Real(0.1) * v;
    advance(site, u_slope);
    advance(area + site, v_slope);
  }
};

#ifdef __CUDACC__
__global__ void ring_kernel(Real* rings, const double* lengths, int steps, Real dt) {
  __shared__ Real stages[2][sites];
  const KuramotoSivashinsky system(lengths[blockIdx.x] / sites);
  const auto slope = [&](int buffer, Real value) {
    stages[buffer][threadIdx.x] = value;
    __syncthreads();
    return system.slope(stages[buffer], threadIdx.x);
  };
  Real u = rings[blockIdx.x * sites + threadIdx.x];
  for (int step = 0; step < steps; ++step) {
    const Real a = slope(0, u), b = slope(1, u + dt / 2 * a), c = slope(0, u + dt / 2 * b),
               d = slope(1, u + dt * c);
    u += dt / 6 * (a + 2 * (b + c) + d);
  }
  rings[blockIdx.x * sites + threadIdx.x] = u;
}

__global__ void life_kernel(const Cell* from, Cell* to, int side) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  to[blockIdx.y * side + column] = life(from, side, blockIdx.y, column);
}

__global__ void gray_scott_kernel(GrayScottStage stage) {
  stage(blockIdx.y * blockDim.y + threadIdx.y, blockIdx.x * blockDim.x + threadIdx.x);
}

void step_rings(Real* rings, const double* lengths, int count, int steps, Real dt) {
  ring_kernel<<<count, sites>>>(rings, lengths, steps, dt);
}
void step_life(const Cell* from, Cell* to, int side) {
  life_kernel<<<dim3(side / 256, side), 256>>>(from, to, side);
}
void take_stage(const GrayScottStage& stage) {
  gray_scott_kernel<<<dim3(stage.side / 32, stage.side / 8), dim3(32, 8)>>>(stage);
}
#else
void step_rings(Real* rings, const double* lengths, int count, int steps, Real dt) {
  Real stage[sites], slopes[4][sites];
  for (Real* u = rings; u < rings + count * sites; u += sites) {
    const KuramotoSivashinsky system(*lengths++ / sites);
    for (int step = 0; step < steps; ++step) {
      for (int s = 0; s < 4; ++s) {
        for (int i = 0; i < sites; ++i)
          stage[i] = s == 0 ? u[i] : u[i] + (s == 3 ? dt : dt / 2) * slopes[s - 1][i];
        for (int i = 0; i < sites; ++i) slopes[s][i] = system.slope(stage, i);
      }
      for (int i = 0; i < sites; ++i)
        u[i] += dt / 6 * (slopes[0][i] + 2 * (slopes[1][i] + slopes[2][i]) + slopes[3][i]);
    }
  }
}
void step_life(const Cell* from, Cell* to, int side) {
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) to[row * side + column] = life(from, side, row, column);
  }
}
void take_stage(const GrayScottStage& stage) {
  for (int row = 0; row < stage.side; ++row) {
    for (int column = 0; column < stage.side; ++column) stage(row, column);
  }
}
#endif

void run_gray_scott(const char* path, int side, int steps) {
  auto values = read<Real>(path, 2 * side * side);
  std::vector<Real> spare[3] = {values, values, values};
  Real *field = send(values), *odd = send(spare[0]), *even = send(spare[1]), *sum = send(spare[2]);
  take_stage({field, field, odd, sum, side, 0});  // Loads the kernel.
  finish();
  print_time([&] {
    for (int step = 0; step < steps; ++step) {
      take_stage({field, field, odd, sum, side, 0});
      take_stage({field, odd, even, sum, side, 1});
      take_stage({field, even, odd, sum, side, 2});
      take_stage({field, odd, field, sum, side, 3});
    }
  });
  fetch(field, values);
  write(path, values);
}

int main(int, char** arguments) {
  const int count = std::stoi(arguments[3]), steps = std::stoi(arguments[4]);
  if (arguments[1] == std::string("ring")) {
    auto rings = read<Real>(arguments[2], count * sites);
    auto lengths = read<double>(arguments[6], count);
    Real* there = send(rings);
    const double* lengths_there = send(lengths);
    step_rings(there, lengths_there, count, 0, 0);  // Loads the kernel.
    finish();
    print_time([&] { step_rings(there, lengths_there, count, steps, std::stod(arguments[5])); });
    fetch(there, rings);
    write(arguments[2], rings);
  } else if (arguments[1] == std::string("gray-scott")) {
    run_gray_scott(arguments[2], count, steps);
  } else {
    auto cells = read<Cell>(arguments[2], count * count), spare = cells;
    Cell *from = send(cells), *to = send(spare);
    print_time([&] {
      for (int step = 0; step < steps; ++step, std::swap(from, to)) step_life(from, to, count);
    });
    fetch(from, cells);
    write(arguments[2], cells);
  }
}
