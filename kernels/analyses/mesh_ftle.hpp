// The finite-time Lyapunov exponent of a flow map that is known at the points of a mesh. The map's Jacobian
// is fitted to the point's neighbours by least squares, which is exact for a linear map on any mesh.
#pragma once

#include "kernels/analyses/ftle.hpp"
#include "kernels/mesh/gradient.hpp"

namespace dyn {

struct MeshFtleKeys {
  DYN_KEY(Result, ftle_result);
  DYN_KEY(Number, length);  // of the time
  DYN_KEY(Data, mesh_data);
};

// The blocks of `mesh_data`.
enum FlowMapBlock {
  block_of_starts,  // doubles: the coordinates of each point
  block_of_ends,    // and where the map takes it
  block_of_firsts,  // u64: where each point's neighbours begin, and where the last one's end
  block_of_neighbours,
  blocks_in_flow_map
};

template <class Settings>
struct MeshFtle : Analysis<Settings> {
  using System = typename Settings::System;
  static constexpr int dimension = System::dimension;
  static constexpr Hooks hooks = Hook::finish;

  DYN_INLINE void finish(const Context<System>& context, int index, Outcome& outcome) const {
    const u64 point = context.point[index];
    const u64* firsts = block<u64>(block_of_firsts) + point;
    const double* starts = block<double>(block_of_starts);
    const double* ends = block<double>(block_of_ends);
    GradientFit<dimension> fit;
    bool lacks_an_end = false;
    for (u64 i = firsts[0]; i < firsts[1]; ++i) {
      const u64 other = block<u32>(block_of_neighbours)[i];
      double edge[dimension], image[dimension], size = 0;
      DYN_UNROLL
      for (int k = 0; k < dimension; ++k) {
        edge[k] = starts[other * dimension + k] - starts[point * dimension + k];
        image[k] = ends[other * dimension + k] - ends[point * dimension + k];
        size += scalar::abs(image[k]);
      }
      if (size < infinity()) {
        fit.add(edge, image);
      } else {
        lacks_an_end = true;
      }
    }
    double jacobian[dimension][dimension];
    const double growth = fit.solve(jacobian) ? log_of_stretching(jacobian) : not_a_number();
    if (!(growth < infinity()))
      outcome = Outcome(marker_of(lacks_an_end ? failure_missing_value : failure_derivative));
    *context.template result<Scalar>(Settings::ftle_result, index) =
        outcome.stored(growth < infinity() ? growth / Settings::length() : not_a_number());
  }

 private:
  template <class T>
  static DYN_INLINE const T* block(FlowMapBlock which) {
    return reinterpret_cast<const T*>(Settings::mesh_data(which));  // NOLINT(performance-no-int-to-ptr)
  }

  // The logarithm of the largest singular value.
  static DYN_INLINE double log_of_stretching(const double (&a)[dimension][dimension]) {
    if constexpr (dimension == 2) {
      // The sizes of the parts that turn and that mirror add up to it, with nothing to cancel.
      const auto size = [](double x, double y) { return scalar::sqrt(x * x + y * y); };
      return scalar::log(
          (size(a[0][0] + a[1][1], a[0][1] - a[1][0]) + size(a[0][0] - a[1][1], a[0][1] + a[1][0])) / 2);
    } else {
      double gram[dimension][dimension] = {};
      DYN_UNROLL
      for (int i = 0; i < dimension * dimension; ++i) {
        DYN_UNROLL
        for (const auto& row : a)
          gram[i / dimension][i % dimension] += row[i / dimension] * row[i % dimension];
      }
      return log_of_largest_eigenvalue(gram) / 2;
    }
  }
};

}  // namespace dyn
