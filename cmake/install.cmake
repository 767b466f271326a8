# The plot launcher, `cmake --install` and the CPack packages.
include(GNUInstallDirs)
set(data_folder ${CMAKE_INSTALL_DATADIR}/dynscan)

# The two paths are shell text, in which $here is the launcher's own folder.
function(write_launcher path launcher_packages launcher_venv)
  configure_file(${PROJECT_SOURCE_DIR}/tools/dynscan-plot.in ${path} @ONLY)
endfunction()
write_launcher(dynscan-plot "${PROJECT_SOURCE_DIR}/python" "$here/venv")
file(RELATIVE_PATH bin_to_data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/dynscan)
write_launcher(installed/dynscan-plot "$here/${bin_to_data}/python" "$here/${bin_to_data}/venv")

# MPI and HDF5 often lie where the loader does not look, so the program keeps their folders.
set_target_properties(dynscan PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS dynscan)
install(PROGRAMS slurm/dynscan-job ${PROJECT_BINARY_DIR}/installed/dynscan-plot TYPE BIN)
install(DIRECTORY python/dynscan DESTINATION ${data_folder}/python
  FILES_MATCHING PATTERN "*.py" PATTERN __pycache__ EXCLUDE)
install(DIRECTORY configs DESTINATION ${data_folder} PATTERN "*.h5*" EXCLUDE)
install(DIRECTORY slurm DESTINATION ${data_folder} FILES_MATCHING PATTERN "*.sbatch")
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
find_program(FILE_PROGRAM file)
if(DPKG_SHLIBDEPS AND FILE_PROGRAM)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Scans of dynamical systems on GPUs and CPUs")
set(CPACK_PACKAGE_CONTACT "The dynscan developers" CACHE STRING "The maintainer named in packages")
set(CPACK_PACKAGE_FILE_NAME dynscan-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The CPU back end compiles its kernels at run time, and several ranks need Open MPI's launcher.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++")
if(DYNSCAN_MPI)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", openmpi-bin")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-h5py, python3-matplotlib")
include(CPack)
