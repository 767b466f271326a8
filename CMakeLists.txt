cmake_minimum_required(VERSION 3.22)
project(dynscan VERSION 0.1.0 LANGUAGES C CXX)

option(DYNSCAN_CUDA "Build the CUDA back end if the toolkit is found" ON)
option(DYNSCAN_MPI "Let the command share a scan among MPI ranks" ON)
option(DYNSCAN_PYTHON "Build the Python module" OFF)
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

# The engine is compiled once, for the command, the shared library, the Python module and the tests.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/(cli|backend/cuda|cluster/mpi)/[^/]*$|/launcher.cpp$")
add_library(engine STATIC ${sources} ${PROJECT_BINARY_DIR}/kernel_headers.cpp)
add_library(dynscan::dynscan ALIAS engine)
set_target_properties(engine PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(engine PRIVATE -fno-semantic-interposition)
target_include_directories(engine PUBLIC include src ${PROJECT_SOURCE_DIR})
target_compile_definitions(engine PUBLIC
  DYNSCAN_VERSION="${PROJECT_VERSION}"
  DYNSCAN_BUILD_CXX="${CMAKE_CXX_COMPILER}"
  DYNSCAN_PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}")
target_link_libraries(engine PUBLIC dynscan_dependencies)

file(GLOB cuda_sources CONFIGURE_DEPENDS src/backend/cuda/*.cpp)
if(CUDAToolkit_FOUND)
  list(FILTER cuda_sources EXCLUDE REGEX "/absent.cpp$")
  target_link_libraries(engine PUBLIC CUDA::cudart_static)
  # NVRTC is loaded at run time, and looked for there among other places.
  target_compile_definitions(engine PRIVATE DYNSCAN_BUILD_CUDA="${nvrtc_folder}")
else()
  list(FILTER cuda_sources INCLUDE REGEX "/absent.cpp$")
endif()
target_sources(engine PRIVATE ${cuda_sources})
include(cmake/netcdf.cmake)
unite_sources(engine)

# What only a program of its own may do: start MPI, and catch signals.
add_library(job_control STATIC src/cli/stop.cpp src/cluster/launcher.cpp)
target_link_libraries(job_control PUBLIC engine)
if(DYNSCAN_MPI)
  target_sources(job_control PRIVATE
    src/cluster/mpi/chunk_file.cpp src/cluster/mpi/file.cpp src/cluster/mpi/mailbox.cpp src/cluster/mpi/world.cpp)
  target_link_libraries(job_control PUBLIC MPI::MPI_CXX)
  if(CUDAToolkit_FOUND AND NCCL_INCLUDE_DIR)
    target_sources(job_control PRIVATE src/cluster/mpi/nccl_reducer.cpp)
    target_include_directories(job_control SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
    target_compile_definitions(job_control PRIVATE DYNSCAN_NCCL)
  endif()
else()
  target_sources(job_control PRIVATE src/cluster/mpi/absent.cpp)
endif()
unite_sources(job_control)

file(GLOB commands CONFIGURE_DEPENDS src/cli/*.cpp)
list(FILTER commands EXCLUDE REGEX "/stop.cpp$")
add_executable(dynscan ${commands})
target_link_libraries(dynscan PRIVATE job_control CLI11::CLI11)
# The commands only read arguments and print, and CLI11 is slow to optimise.
target_compile_options(dynscan PRIVATE -O1)
unite_sources(dynscan)
configure_file(slurm/dynscan-job dynscan-job COPYONLY)

# pip installs only what python/CMakeLists.txt names.
if(NOT SKBUILD)
  include(cmake/library.cmake)
  include(cmake/install.cmake)
endif()
if(DYNSCAN_PYTHON)
  add_subdirectory(python)
endif()

if(DYNSCAN_TESTS)
  add_executable(grant_rate tools/grant_rate.cpp)
  target_link_libraries(grant_rate PRIVATE job_control)
  enable_testing()
  add_subdirectory(tests)
endif()
