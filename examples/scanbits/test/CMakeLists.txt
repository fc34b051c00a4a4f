find_package(GTest REQUIRED)

# One ctest test per program: rtest finds the cases inside it by itself.
function(scanbits_add_test name source)
    add_executable(test_${name} ${source})
    target_link_libraries(test_${name} PRIVATE scanbits::scanbits GTest::gtest_main)
    target_compile_options(test_${name} PRIVATE
        "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:-Wall;-Wextra>"
        # Typed tests can have more sections than an object file of Windows holds by default.
        "$<$<COMPILE_LANG_AND_ID:CXX,MSVC>:/W3;/bigobj>"
        "$<$<AND:$<COMPILE_LANG_AND_ID:CXX,GNU>,$<PLATFORM_ID:Windows>>:-Wa,-mbig-obj>"
        "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=-Wall,-Wextra>")
    add_test(NAME scanbits.${name} COMMAND test_${name})
endfunction()

scanbits_add_test(scan_by_key test_scan_by_key.cpp)
scanbits_add_test(bit_field test_bit_field.cpp)
scanbits_add_test(large_input test_large_input.cpp)

# One ctest test per case, which rtest joins into one process under -j.
find_package(Catch2 QUIET)
if(Catch2_FOUND)
    add_executable(test_recipes test_recipes.cpp)
    target_link_libraries(test_recipes PRIVATE scanbits::scanbits
        "$<IF:$<VERSION_LESS:${Catch2_VERSION},3>,Catch2::Catch2,Catch2::Catch2WithMain>")
    include(Catch)
    catch_discover_tests(test_recipes)
endif()

if(SCANBITS_CUDA)
    scanbits_add_test(device test_device.cu)
    target_compile_features(test_device PRIVATE cuda_std_17)
endif()
