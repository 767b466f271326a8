include(GoogleTest)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(dynscan_tests ${test_sources})
target_include_directories(dynscan_tests PRIVATE .)
target_compile_definitions(dynscan_tests PRIVATE DYNSCAN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The plain references round as written, and need no more speed than this.
target_compile_options(dynscan_tests PRIVATE -O1)
target_link_libraries(dynscan_tests PRIVATE job_control GTest::gtest)
set_source_files_properties(kernels/source_headers.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
unite_sources(dynscan_tests)
# The tests run the program that lies beside them.
set_target_properties(dynscan_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(dynscan_tests dynscan)
gtest_discover_tests(dynscan_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)

function(must_not_compile mistake message)
  add_test(NAME Hooks.${mistake} COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${PROJECT_SOURCE_DIR}
           -D${mistake} -x c++ ${CMAKE_CURRENT_SOURCE_DIR}/kernels/wrong_hooks.hpp)
  set_tests_properties(Hooks.${mistake} PROPERTIES PASS_REGULAR_EXPRESSION "failed[^\n]*${message}")
endfunction()
must_not_compile(MISSPELT "must list the hook observe ")
must_not_compile(UNLISTED "must list the hook settle ")
must_not_compile(SKIPS_STEPS "would miss the steps")

add_test(NAME Slurm.TwoNodes COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/slurm/two_nodes.sh ${PROJECT_BINARY_DIR})
add_test(NAME Network.FourHosts COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/cluster/four_hosts.sh ${PROJECT_BINARY_DIR})
add_test(NAME Library.Package
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/library/package.sh ${PROJECT_BINARY_DIR} ${CMAKE_COMMAND})
set(pytest bash ${CMAKE_CURRENT_SOURCE_DIR}/python/run.sh ${PROJECT_BINARY_DIR})
add_test(NAME Python.Xarray COMMAND ${pytest} --ignore=plot --ignore=package --ignore=test_install.py
  --ignore=explore --ignore=test_docs.py --ignore=test_pip.py)
add_test(NAME Python.Docs COMMAND ${pytest} test_docs.py)
add_test(NAME Python.Plot COMMAND ${pytest} plot)
add_test(NAME Python.Install COMMAND ${pytest} test_install.py)
set_tests_properties(Python.Install PROPERTIES ENVIRONMENT CMAKE_COMMAND=${CMAKE_COMMAND})
set_tests_properties(Slurm.TwoNodes Network.FourHosts Python.Xarray Python.Docs Python.Plot Python.Install
  PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 400 COST 100)
if(DYNSCAN_PYTHON)
  add_test(NAME Python.Package COMMAND ${pytest} package)
  add_test(NAME Python.Explore COMMAND ${pytest} explore --ignore=explore/test_orbit.py)
  add_test(NAME Python.Orbit COMMAND ${pytest} explore/test_orbit.py)
  set_tests_properties(Python.Package Python.Explore Python.Orbit
    PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 400 COST 100)
endif()
