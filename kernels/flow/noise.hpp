// White noise. Over each step of the grid, a noise is held at its Wiener process's increment divided by the
// step. The equations are then an ODE within the step, so tangent vectors, events and sections need nothing
// new. src/kinds/noise.cpp corrects the drift where the method would follow another calculus than the scan's.
#pragma once

#include "kernels/flow/normals.hpp"
#include "kernels/orbit/context.hpp"

namespace dyn {

struct NoiseKeys {
  DYN_KEY(Count, noise_key);
};

// Puts a step's values into the context. They depend on the seed, the point and the step's number alone, so a
// paused orbit keeps nothing of this.
template <class System>
class Noise {
 public:
  DYN_INLINE Noise() {
    fill(held_, Real(0));
    fill(ahead_, Real(0));
  }

  // For a step of this length.
  static DYN_INLINE Real scale_for(const Real& length) { return Real(1) / sqrt(length); }

  // For any step.
  DYN_INLINE void draw(const Context<System>& context, const Wide& step, const Real& scale,
                       const Mask& lanes) {
    if constexpr (steps_in_batch == 1) {
      generate(context, step, held_);
      use(context, scale);
    } else {
      const Wide batch = floor(step * Wide(1.0 / steps_in_batch));
      const Mask moves = both(lanes, batch != held_batch_);
      // Lanes may be at different places in their batches. If one needs a new batch, the others fetch their
      // next, so that this work comes no more often than for a single orbit.
      if (!neighbours_agree(!any(both(moves, batch != ahead_batch_)))) {
        ahead_batch_ = select(moves, batch, batch + Wide(1.0));
        generate(context, ahead_batch_, ahead_);
      }
      copy_where(moves, ahead_, held_);
      held_batch_ = select(moves, batch, held_batch_);
      const Real place = narrow(fma(batch, Wide(-1.0 * steps_in_batch), step));
      DYN_UNROLL_STAGES
      for (int k = 0; k < count; ++k) {
        Real normal = held_[k];
        DYN_UNROLL_STAGES
        for (int i = 1; i < steps_in_batch; ++i)
          normal = select(place == Real(static_cast<Scalar>(i)), held_[i * count + k], normal);
        context.noise[k] = normal * scale;
      }
    }
  }

  // The same with less work, for steps `first` + 0, 1, 2, ... in turn, where `first` is a multiple of 4.
  DYN_INLINE void draw_in_turn(const Context<System>& context, const Wide& first, u32 number,
                               const Real& scale) {
    if (number % steps_in_batch == 0)
      generate(context, (first + Wide(static_cast<double>(number))) * Wide(1.0 / steps_in_batch), held_);
    use(context, scale);
    DYN_UNROLL_STAGES
    for (int i = count; i < count * steps_in_batch; ++i) held_[i - count] = held_[i];
  }

 private:
  // A batch is the numbers for one step, or for several if one block of four holds enough.
  static constexpr int count = System::noises;
  static constexpr int blocks = (count + 3) / 4;
  static constexpr int steps_in_batch = count <= 2 ? 4 / count : 1;

  Real held_[4 * blocks], ahead_[4];
  Wide held_batch_ = -1.0, ahead_batch_ = -1.0;

  static DYN_INLINE void generate(const Context<System>& context, const Wide& batch, Real* out) {
    DYN_UNROLL
    for (int i = 0; i < blocks; ++i) {
      const Wide block = blocks == 1 ? batch : fma(batch, Wide(1.0 * blocks), Wide(1.0 * i));
      four_normals(System::noise_key(), context.point, block, out + 4 * i);
    }
  }

  DYN_INLINE void use(const Context<System>& context, const Real& scale) const {
    DYN_UNROLL
    for (int k = 0; k < count; ++k) context.noise[k] = held_[k] * scale;
  }
};

template <class System>
using NoiseOf = Either<(System::noises > 0), Noise<System>, Absent>;

}  // namespace dyn
