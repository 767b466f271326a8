// Lanes on the CPU: DYN_VECTORS hardware vectors side by side, so that one's latency hides behind the
// others' work. lanes/scalar.hpp offers the same names.
#pragma once

#include "kernels/lanes/native.hpp"
#include "kernels/lanes/precision.hpp"

#if !DYN_GPU
#ifndef DYN_VECTORS
#define DYN_VECTORS 2
#endif
#define DYN_UNROLL_PARTS _Pragma("GCC unroll 16")

// DYN_FOR_PARTS(count, statement) writes the statement out for i = 0 to count - 1. A loop would keep all
// lanes in memory until the compiler unrolls it, which doubles the time that a kernel takes to compile.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are statements
#define DYN_PARTS_1(first, count, ...) \
  if constexpr (first < count) {       \
    constexpr int i = first;           \
    __VA_ARGS__;                       \
  }
#define DYN_PARTS_2(first, ...) DYN_PARTS_1(first, __VA_ARGS__) DYN_PARTS_1(first + 1, __VA_ARGS__)
#define DYN_PARTS_4(first, ...) DYN_PARTS_2(first, __VA_ARGS__) DYN_PARTS_2(first + 2, __VA_ARGS__)
#define DYN_PARTS_8(first, ...) DYN_PARTS_4(first, __VA_ARGS__) DYN_PARTS_4(first + 4, __VA_ARGS__)
#define DYN_JOIN(a, b) a##b
#define DYN_PARTS(number) DYN_JOIN(DYN_PARTS_, number)
#ifdef DYN_SINGLE  // Doubles then take twice as many vectors.
#define DYN_FOR_PARTS(...) \
  DYN_PARTS(DYN_VECTORS)(0, __VA_ARGS__) DYN_PARTS(DYN_VECTORS)(DYN_VECTORS, __VA_ARGS__)
#else
#define DYN_FOR_PARTS(...) DYN_PARTS(DYN_VECTORS)(0, __VA_ARGS__)
#endif
// NOLINTEND(bugprone-macro-parentheses)

namespace dyn {

constexpr int lane_count = DYN_VECTORS * native::width<Scalar>;
static_assert(lane_count <= 64, "a mask must fit in 64 bits");

// One flag for each lane, laid out to suit values of type T.
template <class T>
struct MaskFor {
  static constexpr int parts = lane_count / native::width<T>;
  mutable native::Flags<T> part[parts];

  static DYN_INLINE MaskFor from_bits(u64 bits) {
    MaskFor mask;
    DYN_FOR_PARTS(parts, mask.part[i] = native::from_bits<T>(bits >> (i * native::width<T>)));
    return mask;
  }
  DYN_INLINE u64 bits() const {
    u64 all = 0;
    DYN_FOR_PARTS(parts, all |= native::to_bits<T>(part[i]) << (i * native::width<T>));
    return all;
  }
  template <class U>
  DYN_INLINE MaskFor<U> as() const {
    if constexpr (sizeof(U) == sizeof(T)) {
      MaskFor<U> mask;
      DYN_FOR_PARTS(parts, mask.part[i] = part[i]);
      return mask;
    } else {
      return MaskFor<U>::from_bits(bits());
    }
  }
};
using Mask = MaskFor<Scalar>;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and whole expressions
#define DYN_EACH_PART(Result, expression) \
  Result result;                          \
  DYN_FOR_PARTS(Result::parts, result.part[i] = expression)
#define DYN_ARITHMETIC(op)                                              \
  friend DYN_INLINE Lanes operator op(const Lanes& a, const Lanes& b) { \
    DYN_EACH_PART(Lanes, a.part[i] op b.part[i]);                       \
    return result;                                                      \
  }
#define DYN_NATIVE_ARITHMETIC(op, name)                                 \
  friend DYN_INLINE Lanes operator op(const Lanes& a, const Lanes& b) { \
    DYN_EACH_PART(Lanes, native::name(a.part[i], b.part[i]));           \
    return result;                                                      \
  }
#define DYN_RELATION(op, name, first, second)                               \
  friend DYN_INLINE Mask operator op(const Lanes& a, const Lanes& b) {      \
    DYN_EACH_PART(MaskFor<T>, native::name(first.part[i], second.part[i])); \
    return result.template as<Scalar>();                                    \
  }
// NOLINTEND(bugprone-macro-parentheses)

DYN_INLINE Mask operator&&(const Mask& a, const Mask& b) {
  DYN_EACH_PART(Mask, a.part[i] & b.part[i]);
  return result;
}
DYN_INLINE Mask operator||(const Mask& a, const Mask& b) {
  DYN_EACH_PART(Mask, a.part[i] | b.part[i]);
  return result;
}
DYN_INLINE Mask operator!(const Mask& a) {
  DYN_EACH_PART(Mask, ~a.part[i]);
  return result;
}

template <class T>
struct Lanes {
  static constexpr int parts = lane_count / native::width<T>;
  mutable native::Vector<T> part[parts];  // GCC would keep a constant aggregate in memory.

  Lanes() = default;
  DYN_INLINE Lanes(T value) {  // Implicit, so that kernels read the same for both back ends.
    DYN_FOR_PARTS(parts, part[i] = value - native::Vector<T>{});
  }

  DYN_ARITHMETIC(+)
  DYN_ARITHMETIC(-)
  DYN_NATIVE_ARITHMETIC(*, product)
  DYN_ARITHMETIC(/)
  DYN_ARITHMETIC(&)
  DYN_ARITHMETIC(|)
  DYN_ARITHMETIC(^)
  DYN_NATIVE_ARITHMETIC(<<, shifted_left)
  DYN_NATIVE_ARITHMETIC(>>, shifted_right)
  DYN_RELATION(<, less, a, b)
  DYN_RELATION(>, less, b, a)
  DYN_RELATION(<=, less_equal, a, b)
  DYN_RELATION(>=, less_equal, b, a)
  DYN_RELATION(==, equal, a, b)
  friend DYN_INLINE Mask operator!=(const Lanes& a, const Lanes& b) { return !(a == b); }
  friend DYN_INLINE Lanes operator-(const Lanes& a) {
    DYN_EACH_PART(Lanes, -a.part[i]);
    return result;
  }
};

using Real = Lanes<Scalar>;
using Wide = Lanes<double>;
using Int = Lanes<native::Integer<Scalar>>;

DYN_INLINE u64 lane_bits(const Mask& mask) { return mask.bits(); }
DYN_INLINE Mask mask_of(u64 bits) { return Mask::from_bits(bits); }
DYN_INLINE bool any(const Mask& mask) { return mask.bits() != 0; }
DYN_INLINE Mask known_live(const Mask& mask) { return mask; }
DYN_INLINE bool neighbours_agree(bool wish) { return wish; }

template <class T>
DYN_INLINE Lanes<T> select(const Mask& mask, const Lanes<T>& a, const Lanes<T>& b) {
  const MaskFor<T> fitted = mask.as<T>();
  DYN_EACH_PART(Lanes<T>, native::select(fitted.part[i], a.part[i], b.part[i]));
  return result;
}

// Indexing pins a value to memory. Inner loops use spill() on a copy instead.
template <class T>
DYN_INLINE T lane(const Lanes<T>& lanes, int index) {
  T value;
  __builtin_memcpy(&value, reinterpret_cast<const char*>(&lanes) + index * sizeof value, sizeof value);
  return value;
}
template <class T, class V>
DYN_INLINE void set_lane(Lanes<T>& lanes, int index, V value) {
  const auto converted = static_cast<T>(value);
  __builtin_memcpy(reinterpret_cast<char*>(&lanes) + index * sizeof(T), &converted, sizeof(T));
}
template <class T>
DYN_INLINE void spill(const Lanes<T>& lanes, T* out) {
  DYN_FOR_PARTS(Lanes<T>::parts, const native::Vector<T> part = lanes.part[i];
                __builtin_memcpy(out + i * native::width<T>, &part, sizeof part));
}

// Each lane's value from of_lane(index). A vector that is set lane by lane would go through memory, and
// reading it back whole has to wait for all those stores.
template <class Vector, int... Lane, class F>
DYN_INLINE Vector gather_part(int first, F& of_lane) {
  if constexpr (sizeof...(Lane) * sizeof(Vector{}[0]) == sizeof(Vector)) {
    return Vector{of_lane(first + Lane)...};
  } else {
    return gather_part<Vector, Lane..., sizeof...(Lane)>(first, of_lane);
  }
}
template <class Result, class F>
DYN_INLINE Result gather(F&& of_lane) {
  using Value = decltype(lane(Result(), 0));
  DYN_EACH_PART(Result, gather_part<native::Vector<Value>>(i * native::width<Value>, of_lane));
  return result;
}

template <class To, class From>
DYN_INLINE Lanes<To> convert(const Lanes<From>& from) {
  if constexpr (sizeof(To) == sizeof(From)) {
    DYN_EACH_PART(Lanes<To>, __builtin_convertvector(from.part[i], native::Vector<To>));
    return result;
  } else {
    constexpr int step = native::width<double>;
    From in[lane_count];
    To out[lane_count];
    spill(from, in);
    DYN_UNROLL_PARTS
    for (int i = 0; i < lane_count; i += step) {
      typename native::VectorOf<From, step * sizeof(From)>::Type piece;
      __builtin_memcpy(&piece, in + i, sizeof piece);
      const auto converted =
          __builtin_convertvector(piece, typename native::VectorOf<To, step * sizeof(To)>::Type);
      __builtin_memcpy(out + i, &converted, sizeof converted);
    }
    return bit_cast<Lanes<To>>(out);
  }
}
DYN_INLINE Wide widen(const Real& a) { return convert<double>(a); }
DYN_INLINE Wide widen(const Int& a) { return convert<double>(a); }
DYN_INLINE Real narrow(const Wide& a) { return convert<Scalar>(a); }
// For values below 2^31. Most instruction sets convert only to 32 bits in one step.
DYN_INLINE Int truncate(const Real& a) {
  using Short = native::VectorOf<i32, native::width<Scalar> * sizeof(i32)>::Type;
  using Long = native::Vector<native::Integer<Scalar>>;
  DYN_EACH_PART(Int, __builtin_convertvector(__builtin_convertvector(a.part[i], Short), Long));
  return result;
}

DYN_INLINE Int bits_of(const Real& a) {
  DYN_EACH_PART(Int, (native::Vector<native::Integer<Scalar>>)a.part[i]);
  return result;
}
DYN_INLINE Int sign_word(const Real& a) { return bits_of(a); }
DYN_INLINE Int upper_word(const Real& a) {
  if constexpr (sizeof(Scalar) == 4) return bits_of(a) & Int(0x7fffffff);
  using Bits = native::Vector<native::Integer<Scalar>>;
  DYN_EACH_PART(Int, (Bits)((native::Vector<u64>)a.part[i] >> 32) & 0x7fffffff);
  return result;
}
DYN_INLINE Real from_upper_word(const Int& word) {
  DYN_EACH_PART(Real, (native::Vector<Scalar>)(word.part[i] << (fraction_bits - upper_fraction_bits)));
  return result;
}
DYN_INLINE Mask same_bits(const Real& a, const Real& b) { return bits_of(a) == bits_of(b); }
DYN_INLINE Int exponent_field(const Real& a) {
  const Int bits = bits_of(a);
  DYN_EACH_PART(Int, (bits.part[i] >> fraction_bits) & (2 * exponent_bias + 1));
  return result;
}
DYN_INLINE Real from_exponent_field(const Int& field) {
  DYN_EACH_PART(Real, (native::Vector<Scalar>)(field.part[i] << fraction_bits));
  return result;
}

template <class T>
DYN_INLINE Lanes<T> abs(const Lanes<T>& a) {
  using Bits = native::Vector<native::Integer<T>>;
  const Bits sign = (Bits)(-native::Vector<T>{});
  DYN_EACH_PART(Lanes<T>, (native::Vector<T>)((Bits)a.part[i] & ~sign));
  return result;
}
template <class T>
DYN_INLINE Lanes<T> lesser(const Lanes<T>& a, const Lanes<T>& b) {
  DYN_EACH_PART(Lanes<T>, native::lesser(a.part[i], b.part[i]));
  return result;
}
template <class T>
DYN_INLINE Lanes<T> greater(const Lanes<T>& a, const Lanes<T>& b) {
  DYN_EACH_PART(Lanes<T>, native::greater(a.part[i], b.part[i]));
  return result;
}

// The largest size among the values shown; it overlooks NaN.
struct Peak {
  Real size = Real(0);

  DYN_INLINE void show(const Real& a) { size = greater(abs(a), size); }
  DYN_INLINE Mask plainly_below(double limit) const { return size < Real(static_cast<Scalar>(limit)); }
};

template <class T>
DYN_INLINE Lanes<T> fma(const Lanes<T>& a, const Lanes<T>& b, const Lanes<T>& c) {
  DYN_EACH_PART(Lanes<T>, native::fma(a.part[i], b.part[i], c.part[i]));
  return result;
}

#define DYN_UNARY(name)                               \
  template <class T>                                  \
  DYN_INLINE Lanes<T> name(const Lanes<T>& a) {       \
    DYN_EACH_PART(Lanes<T>, native::name(a.part[i])); \
    return result;                                    \
  }
#define DYN_LIBRARY_UNARY(name, accuracy) \
  namespace native {                      \
  DYN_NATIVE_UNARY(name, accuracy)        \
  }                                       \
  DYN_UNARY(name)
#define DYN_LIBRARY_PERIODIC DYN_LIBRARY_UNARY
// SLEEF's joint function rounds otherwise than its sine and cosine.
#define DYN_LIBRARY_SIN_COS                                                      \
  template <class T>                                                             \
  DYN_INLINE void sin_cos(const Lanes<T>& a, Lanes<T>& sine, Lanes<T>& cosine) { \
    sine = sin(a);                                                               \
    cosine = cos(a);                                                             \
  }
#define DYN_LIBRARY_BINARY(name, accuracy)                         \
  namespace native {                                               \
  DYN_NATIVE_BINARY(name, accuracy)                                \
  }                                                                \
  template <class T>                                               \
  DYN_INLINE Lanes<T> name(const Lanes<T>& a, const Lanes<T>& b) { \
    DYN_EACH_PART(Lanes<T>, native::name(a.part[i], b.part[i]));   \
    return result;                                                 \
  }

DYN_UNARY(sqrt)
DYN_UNARY(floor)

}  // namespace dyn
#endif
