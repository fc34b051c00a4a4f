# GoogleTest for the example's cross-build: the object that the puppet is linked with.
add_library(gtest_main STATIC "${GTEST_SOURCE}/src/gtest_main.cc" "${PUPPETS}/gtest.o")
target_include_directories(gtest_main SYSTEM PUBLIC "${GTEST_SOURCE}/include")
add_library(GTest::gtest_main ALIAS gtest_main)
