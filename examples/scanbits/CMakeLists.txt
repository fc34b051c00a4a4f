cmake_minimum_required(VERSION 3.21)
project(scanbits VERSION 1.0 LANGUAGES CXX)

option(SCANBITS_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SCANBITS_CUDA "Also build the tests that run on an NVIDIA GPU" OFF)

add_library(scanbits INTERFACE)
add_library(scanbits::scanbits ALIAS scanbits)
target_include_directories(scanbits INTERFACE include)
target_compile_features(scanbits INTERFACE cxx_std_17)

if(SCANBITS_TESTS)
    if(SCANBITS_CUDA)
        enable_language(CUDA)
    endif()
    enable_testing()
    add_subdirectory(test)
endif()
