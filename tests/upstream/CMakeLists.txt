# Programs that rtest's authors did not write: GoogleTest's own tests, from its source package, and
# the runners of Catch2 and doctest.
cmake_minimum_required(VERSION 3.16)
project(upstream C CXX)

set(GOOGLETEST_SOURCE /usr/src/googletest CACHE PATH "GoogleTest's source tree")
set(CMAKE_CXX_FLAGS -O0)
set(gtest_build_tests ON CACHE BOOL "")
set(BUILD_GMOCK OFF CACHE BOOL "")
add_subdirectory(${GOOGLETEST_SOURCE} googletest)

add_executable(catch2_cases catch2_cases.cpp)
find_package(Catch2 REQUIRED)
target_link_libraries(catch2_cases Catch2::Catch2)
add_executable(doctest_cases doctest_cases.cpp)

# The whole of GoogleTest's tests takes several minutes to build.
file(STRINGS googletest-programs.txt googletest_programs)
add_custom_target(programs)
add_dependencies(programs catch2_cases doctest_cases ${googletest_programs})
