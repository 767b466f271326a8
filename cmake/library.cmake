# libdynscan.so and its CMake package. It is shared and shows only the public header's names, so that a program
# which uses it need not find the libraries beneath, and may have other versions of its own.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(exported_names ${PROJECT_SOURCE_DIR}/cmake/exported_names.map)
add_library(shared_library SHARED $<TARGET_OBJECTS:engine>)
target_link_libraries(shared_library PRIVATE dynscan_dependencies $<TARGET_NAME_IF_EXISTS:CUDA::cudart_static>)
# Its threads are kept between runs, so it must never be unloaded.
target_link_options(shared_library PRIVATE LINKER:--version-script=${exported_names} LINKER:-z,nodelete)
target_compile_features(shared_library INTERFACE cxx_std_17)
set_target_properties(shared_library PROPERTIES
  OUTPUT_NAME dynscan
  EXPORT_NAME dynscan
  LINKER_LANGUAGE CXX
  LINK_DEPENDS ${exported_names}
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  INSTALL_RPATH_USE_LINK_PATH ON)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/dynscan)
install(TARGETS shared_library EXPORT dynscan INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/dynscan TYPE INCLUDE)
install(EXPORT dynscan NAMESPACE dynscan:: FILE dynscanConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(installed/dynscanConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/installed/dynscanConfigVersion.cmake DESTINATION ${package_folder})
# So that `cmake --install` also works where only the command was asked for.
add_dependencies(dynscan shared_library)
