// Catch2's own runner, with one case for each way that its JUnit can show a case.
#if __has_include(<catch2/catch.hpp>)
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
#else
#include <catch2/catch_all.hpp>
int main(int argc, char **argv)
{
    return Catch::Session().run(argc, argv);
}
#endif

#include <iostream>

// NOLINTBEGIN: the framework's macros are not ours to lint
TEST_CASE("asserts thrice")
{
    for (int i = 0; i < 3; i++)
        CHECK(i < 3);
}

TEST_CASE("may fail", "[!mayfail]")
{
    CHECK(1 == 2);
}

TEST_CASE("fails twice", "[bad]")
{
    std::cout << "the device was reset\n";
    CHECK(9 == 27);
    CHECK(4 == 16);
}
// NOLINTEND
