cmake_minimum_required(VERSION 3.22)
project(dynscan VERSION 0.1.0 LANGUAGES C CXX)

option(DYNSCAN_CUDA "Build the CUDA back end if the toolkit is found" ON)
option(DYNSCAN_TESTS "Build the tests and benchmarks" ON)
option(DYNSCAN_WERROR "Treat compiler warnings as errors" OFF)
option(DYNSCAN_UNITY "Compile sources in groups: faster from nothing, slower after an edit" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The time goes into generated kernels, so the host's code need not be optimised harder than this.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
# The host computes coordinates with the kernels' own code, and must round as they do.
add_compile_options(-ffp-contract=off -fno-tree-vectorize -Wall -Wextra -Wno-missing-field-initializers)
if(DYNSCAN_WERROR)
  add_compile_options(-Werror)
endif()

include(cmake/dependencies.cmake)
include(cmake/unity.cmake)

file(GLOB_RECURSE kernel_headers CONFIGURE_DEPENDS kernels/*.hpp)
add_custom_command(
  OUTPUT kernel_headers.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=kernel_headers.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${kernel_headers} cmake/embed.cmake
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/(cli/|backend/cuda/|cluster/nccl_)[^/]*$")
add_library(engine STATIC ${sources} ${PROJECT_BINARY_DIR}/kernel_headers.cpp)
target_include_directories(engine PUBLIC include src ${PROJECT_SOURCE_DIR})
target_compile_definitions(engine PUBLIC
  DYNSCAN_VERSION="${PROJECT_VERSION}"
  DYNSCAN_BUILD_CXX="${CMAKE_CXX_COMPILER}"
  DYNSCAN_PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}")
target_link_libraries(engine PUBLIC dynscan_dependencies)

if(CUDAToolkit_FOUND)
  target_sources(engine PRIVATE src/backend/cuda/compiler.cpp src/backend/cuda/device.cpp)
  target_link_libraries(engine PUBLIC CUDA::cudart_static CUDA::nvrtc)
  if(NCCL_INCLUDE_DIR)
    target_sources(engine PRIVATE src/cluster/nccl_reducer.cpp)
    target_include_directories(engine SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
    target_compile_definitions(engine PRIVATE DYNSCAN_NCCL)
  endif()
else()
  target_sources(engine PRIVATE src/backend/cuda/absent.cpp)
endif()
unite_sources(engine)

file(GLOB commands CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(dynscan ${commands})
target_link_libraries(dynscan PRIVATE engine CLI11::CLI11)
# The commands only read arguments and print, and CLI11 is slow to optimise.
target_compile_options(dynscan PRIVATE -O1)
unite_sources(dynscan)
configure_file(slurm/dynscan-job dynscan-job COPYONLY)
include(cmake/install.cmake)

if(DYNSCAN_TESTS)
  add_executable(grant_rate tools/grant_rate.cpp)
  target_link_libraries(grant_rate PRIVATE engine)
  enable_testing()
  add_subdirectory(tests)
endif()
