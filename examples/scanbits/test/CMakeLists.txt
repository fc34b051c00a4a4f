find_package(GTest REQUIRED)

# One ctest test per program: rtest finds the cases inside it by itself.
function(scanbits_add_test name source)
    add_executable(test_${name} ${source})
    target_link_libraries(test_${name} PRIVATE scanbits::scanbits GTest::gtest_main)
    target_compile_options(test_${name} PRIVATE
        "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:-Wall;-Wextra>"
        "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-Wall,-Wextra>")
    add_test(NAME scanbits.${name} COMMAND test_${name})
endfunction()

scanbits_add_test(scan_by_key test_scan_by_key.cpp)
scanbits_add_test(bit_field test_bit_field.cpp)
scanbits_add_test(large_input test_large_input.cpp)

if(SCANBITS_CUDA)
    scanbits_add_test(device test_device.cu)
    target_compile_features(test_device PRIVATE cuda_std_17)
endif()
