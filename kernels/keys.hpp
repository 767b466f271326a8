// The contract between the host and a kernel template.
//
// A template gets its settings as the members of a generated struct. Its header declares them as *keys*, in a
// struct named after it, and its planner on the host includes that header and gives each key a value. So a
// key that is misspelt, or a value of the wrong type, does not compile.
//
// A key is part of the scan's *shape* or one of its *arguments*. The shape is written into the kernel's text,
// where it can size an array or choose a branch at compile time, and a new shape means compiling again.
// Arguments are copied into the loaded kernel before it runs. Whatever a user changes from one run to the
// next must therefore be an argument.
#pragma once

#include "kernels/portable.hpp"

namespace dyn::key {

struct Key {
  const char* name;
};

// The shape. Kernels read `Settings::name`, and `Settings::name(i)` of a list.
struct Flag : Key {};
struct Size : Key {};
struct Sizes : Key {};
// The number of a result, or -1 if it is not wanted.
using Result = Size;

// Arguments. Kernels read `Settings::name()`, and `Settings::name(i)` of a list.
struct Count : Key {};  // a u64
struct Counts : Key {};
struct Number : Key {};  // a double
struct Numbers : Key {};
// A Scalar: rounded to the scan's precision by the host, so that an inner loop need not convert it.
struct Rounded : Key {};
struct RoundedList : Key {};
// The addresses, each a u64, of large blocks that the device holds.
struct Data : Key {};
// Where an accumulator lies among a bundle's words.
using Offset = Count;

// Functions, generated from nodes of the expression graph.
// name(constants, x, moment, out)
struct Terms : Key {};
// The same for terms that are computed once an orbit. Their numbers are arguments.
struct StartTerms : Key {};
// name<Count>(constants, x, moment, in, out) applies a linear map to each of `Count` tangent vectors.
struct TangentTerms : Key {};
// The same for one vector, with the outputs computed one after the other, so that no value is kept for long.
struct JointTerms : Key {};
// name(inputs, points, out) gives terms of the parameters alone, in double precision. Their numbers are
// arguments.
struct ExactTerms : Key {};

}  // namespace dyn::key

#define DYN_KEY(Kind, name)         \
  static constexpr key::Kind name { \
    { #name }                       \
  }
