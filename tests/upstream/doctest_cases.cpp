// doctest's own runner, with one case for each way that its JUnit can show a case.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

// NOLINTBEGIN: the framework's macros are not ours to lint
TEST_CASE("asserts thrice")
{
    for (int i = 0; i < 3; i++)
        CHECK(i < 3);
}

TEST_CASE("fails twice")
{
    CHECK(9 == 27);
    CHECK(4 == 16);
}
// NOLINTEND
