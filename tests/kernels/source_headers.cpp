// Compiled for the compiler's and the linter's warnings. It stands alone, as OpenCL's constants clash with
// the C library's macros.
#include "kernels/analyses/nearby.hpp"
#include "kernels/elements/field.hpp"
