# Catch2 for the example's cross-build. Debian's own file would add Linux's headers.
add_library(Catch2::Catch2 INTERFACE IMPORTED)
target_include_directories(Catch2::Catch2 INTERFACE "${PUPPETS}/include")
list(APPEND CMAKE_MODULE_PATH /usr/lib/cmake/Catch2)
