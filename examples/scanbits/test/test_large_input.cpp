// A program of its own, so that a test set can leave the slow cases out by one ctest name.
#include "inputs.hpp"
#include "reference.hpp"
#include "same_elements.hpp"

#include <scanbits/scan_by_key.hpp>

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

using scanbits::exclusive_scan_by_key;
using scanbits::inclusive_scan_by_key;

namespace
{

using Value = std::int64_t;

constexpr Value init = 7;

class LargeInput : public testing::TestWithParam<std::size_t>
{
protected:
    const std::size_t size = GetParam();
    const std::vector<int> keys = inputs::keys(size);
    std::vector<Value> values = inputs::values<Value>(size);
};

TEST_P(LargeInput, Inclusive)
{
    std::vector<Value> out(size);
    inclusive_scan_by_key(keys.begin(), keys.end(), values.begin(), out.begin());
    EXPECT_TRUE(same_elements(out, reference::inclusive_sums(keys, values)));
}

TEST_P(LargeInput, Exclusive)
{
    std::vector<Value> out(size);
    exclusive_scan_by_key(keys.begin(), keys.end(), values.begin(), out.begin(), init);
    EXPECT_TRUE(same_elements(out, reference::exclusive_sums(keys, values, init)));
}

TEST_P(LargeInput, InclusiveInPlace)
{
    const auto expected = reference::inclusive_sums(keys, values);
    inclusive_scan_by_key(keys.begin(), keys.end(), values.begin(), values.begin());
    EXPECT_TRUE(same_elements(values, expected));
}

TEST_P(LargeInput, ExclusiveInPlace)
{
    const auto expected = reference::exclusive_sums(keys, values, init);
    exclusive_scan_by_key(keys.begin(), keys.end(), values.begin(), values.begin(), init);
    EXPECT_TRUE(same_elements(values, expected));
}

TEST_P(LargeInput, OneSegment)
{
    // The reference is quadratic in a segment's length; with one segment a plain scan will do.
    std::vector<Value> expected(size);
    std::partial_sum(values.begin(), values.end(), expected.begin());
    const std::vector<int> one_key(size, 1);
    inclusive_scan_by_key(one_key.begin(), one_key.end(), values.begin(), values.begin());
    EXPECT_TRUE(same_elements(values, expected));
}

// Named by size, not by position, so that adding a size renames no case.
INSTANTIATE_TEST_SUITE_P(Sizes, LargeInput,
                         testing::Values(1'000, 4'096, 10'000, 32'768, 65'535, 65'536, 65'537,
                                         100'000, 200'000, 262'144, 400'000, 524'288),
                         testing::PrintToStringParamName());

} // namespace
