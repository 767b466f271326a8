// The two models of configs/ants_*.yaml as plain loops on one core, with a quick generator of their own.
// Its command line is lumer_faieta|a4c COLONIES GENERATIONS FILE. It writes each colony's last lattice to the
// file, a byte for each cell, and prints the processor time of the generations in seconds.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <numeric>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace {

constexpr int side = 100, objects = 1000, ants = 1000;
constexpr double kp = 0.1, kd = 0.15, beta = 0.1, alpha = 1.25 * objects / (objects - 1);
constexpr int down[8] = {-1, -1, -1, 0, 0, 1, 1, 1}, right[8] = {-1, 0, 1, -1, 1, -1, 0, 1};

struct Ant {
  int row, column, load;
};

int wrapped(int index) { return index < 0 ? index + side : index >= side ? index - side : index; }

struct Colony {
  std::uint8_t cell[side][side] = {}, taken[side][side] = {};
  std::vector<Ant> members;
  std::uint64_t state;

  Colony(unsigned seed, bool objects_are_ants) : state(0x9e3779b97f4a7c15 * (seed + 1)) {
    std::mt19937 random(seed);
    std::vector<int> sites(side * side);
    std::iota(sites.begin(), sites.end(), 0);
    std::shuffle(sites.begin(), sites.end(), random);
    for (int i = 0; i < objects; ++i) cell[sites[i] / side][sites[i] % side] = 1 + i % 4;
    if (!objects_are_ants) std::shuffle(sites.begin(), sites.end(), random);
    for (int i = 0; i < ants; ++i) {
      members.push_back({sites[i] / side, sites[i] % side, 0});
      taken[sites[i] / side][sites[i] % side] = 1;
    }
  }

  // Vigna's xorshift64*.
  double uniform() {
    state ^= state >> 12;
    state ^= state << 25;
    state ^= state >> 27;
    return static_cast<double>(state * 0x2545f4914f6cdd1d >> 11) * 0x1p-53;
  }

  double fitness(int row, int column, int object) const {
    int neighbours = 0, differences = 0;
    for (int k = 0; k < 8; ++k) {
      const int other = cell[wrapped(row + down[k])][wrapped(column + right[k])];
      neighbours += other != 0 ? 1 : 0;
      differences += other != 0 ? std::abs(other - object) : 0;
    }
    return 1.0 / 9 * std::max(0.0, neighbours - 1 / alpha * differences);
  }

  void lumer_faieta(Ant& ant) {
    std::uint8_t& here = cell[ant.row][ant.column];
    if (ant.load == 0 && here != 0) {
      const double share = kp / (kp + fitness(ant.row, ant.column, here));
      if (uniform() < share * share) ant.load = std::exchange(here, 0);
    } else if (ant.load != 0 && here == 0) {
      const double f = fitness(ant.row, ant.column, ant.load);
      if (uniform() < (f < kd ? 2 * f : 1)) here = std::exchange(ant.load, 0);
    }
    const int k = static_cast<int>(8 * uniform());
    const int row = wrapped(ant.row + down[k]), column = wrapped(ant.column + right[k]);
    if (taken[row][column] != 0) return;
    std::swap(taken[row][column], taken[ant.row][ant.column]);
    ant = {row, column, ant.load};
  }

  void a4c(Ant& ant) {
    const int object = cell[ant.row][ant.column];
    const double f = fitness(ant.row, ant.column, object);
    if (uniform() >= beta * beta / (beta * beta + f * f)) return;
    std::array<Ant, 8> best{};
    int ties = 0;
    double top = -1;
    for (int k = 0; k < 8; ++k) {
      const int row = wrapped(ant.row + down[k]), column = wrapped(ant.column + right[k]);
      if (cell[row][column] != 0) continue;
      const double there = fitness(row, column, object);
      if (there > top) ties = 0;
      if (there >= top) best[ties++] = {row, column, 0};
      top = std::max(top, there);
    }
    if (ties == 0) return;
    const Ant next = best[static_cast<int>(ties * uniform())];
    std::swap(cell[next.row][next.column], cell[ant.row][ant.column]);
    ant = next;
  }
};

}  // namespace

int main(int count, char** arguments) {
  if (count != 5) {
    std::fprintf(stderr, "expected lumer_faieta|a4c COLONIES GENERATIONS FILE\n");
    return 1;
  }
  const bool is_a4c = std::string(arguments[1]) == "a4c";
  std::ofstream file(arguments[4], std::ios::binary);
  std::clock_t ticks = 0;
  for (int seed = 0; seed < std::stoi(arguments[2]); ++seed) {
    Colony colony(seed, is_a4c);
    const std::clock_t start = std::clock();
    for (int left = std::stoi(arguments[3]); left > 0; --left) {
      for (Ant& ant : colony.members) is_a4c ? colony.a4c(ant) : colony.lumer_faieta(ant);
    }
    ticks += std::clock() - start;
    file.write(reinterpret_cast<const char*>(colony.cell), sizeof colony.cell);
  }
  std::printf("%.6f\n", static_cast<double>(ticks) / CLOCKS_PER_SEC);
  return file.flush() ? 0 : 1;
}
