// Small programs made of both headers. Catch2 2 and 3 both build this.
#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
#endif

#include <cstdint>
#include <vector>

#include "scanbits/bit_field.hpp"
#include "scanbits/scan_by_key.hpp"

using Numbers = std::vector<unsigned>;

TEST_CASE("recipe: rank within a group", "[scan]")
{
    const Numbers groups = {4, 4, 4, 9, 2, 2};
    Numbers ranks(groups.size(), 1);
    scanbits::exclusive_scan_by_key(groups.begin(), groups.end(), ranks.begin(), ranks.begin(), 0U);
    CHECK(ranks == Numbers{0, 1, 2, 0, 0, 1});
}

TEST_CASE("recipe: a colour in 5, 6 and 5 bits", "[bits]")
{
    const std::uint16_t orange = 0xFC00;
    SECTION("is unpacked")
    {
        CHECK(scanbits::bit_extract(orange, 11, 5) == 31);
        CHECK(scanbits::bit_extract(orange, 5, 6) == 32);
    }
    SECTION("loses its green")
    {
        CHECK(scanbits::bit_insert<std::uint16_t>(orange, 0, 5, 6) == 0xF800);
    }
}

TEST_CASE("recipe: offsets of fields, by record", "[scan][bits]")
{
    const Numbers records = {0, 0, 0, 1, 1};
    const Numbers widths = {5, 6, 5, 24, 8};
    Numbers offsets(widths.size());
    scanbits::exclusive_scan_by_key(records.begin(), records.end(), widths.begin(), offsets.begin(),
                                    0U);
    CHECK(offsets == Numbers{0, 5, 11, 0, 24});
    CHECK(scanbits::bit_mask<std::uint32_t>(offsets.back(), widths.back()) == 0xFF000000);
}
