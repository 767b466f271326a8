// NVRTC's functions. It is loaded when needed, so that dynscan also starts without it.
#pragma once

#include <nvrtc.h>

namespace dynscan {

// Null if this NVRTC has none of that name. Throws an InputError if there is no NVRTC.
void* nvrtc_function(const char* name);
#define DYNSCAN_NVRTC(name) reinterpret_cast<decltype(&(name))>(nvrtc_function(#name))

}  // namespace dynscan
