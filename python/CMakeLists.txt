# The Python package. pip builds it through pyproject.toml; in any other build, BUILD/python can be imported from.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "The Python module needs nanobind: ${Python_EXECUTABLE} -m pip install nanobind")
endif()

# The linters read the compile commands, and should leave nanobind's own sources alone.
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
nanobind_add_module(_native STABLE_ABI NB_SUPPRESS_WARNINGS native/module.cpp)
set_target_properties(_native PROPERTIES EXPORT_COMPILE_COMMANDS ON)
target_link_libraries(_native PRIVATE dynscan::dynscan)
# Other modules bring their own fmt, HDF5 or CUDA runtime, whose symbols must not meet ours.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)

if(SKBUILD)
  # HDF5 and the others often lie where the loader does not look, so both keep their folders.
  set_target_properties(_native dynscan PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS _native DESTINATION dynscan)
  install(TARGETS dynscan DESTINATION dynscan/bin)
else()
  # Links to the sources, so that an edit needs no build.
  set(package ${CMAKE_CURRENT_BINARY_DIR}/dynscan)
  set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  file(MAKE_DIRECTORY ${package})
  file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/dynscan dynscan/[a-z]* dynscan/_*.py*)
  foreach(entry IN LISTS entries)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/dynscan/${entry} ${package}/${entry} SYMBOLIC)
  endforeach()
endif()
