#include "inputs.hpp"
#include "reference.hpp"
#include "same_elements.hpp"

#include <scanbits/scan_by_key.hpp>

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <iterator>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

using scanbits::exclusive_scan_by_key;
using scanbits::inclusive_scan_by_key;

namespace
{

using Keys = std::vector<int>;

constexpr std::size_t sizes[] = {1, 2, 17, 256, 1000};

template <class T, class... Options>
std::vector<T> inclusive(const Keys &keys, const std::vector<T> &values, Options... options)
{
    std::vector<T> out(keys.size());
    inclusive_scan_by_key(keys.begin(), keys.end(), values.begin(), out.begin(), options...);
    return out;
}

template <class T, class Sum, class... Options>
std::vector<Sum> exclusive(const Keys &keys, const std::vector<T> &values, Sum init,
                           Options... options)
{
    std::vector<Sum> out(keys.size());
    exclusive_scan_by_key(keys.begin(), keys.end(), values.begin(), out.begin(), init, options...);
    return out;
}

template <class T>
class ScanByKey : public testing::Test
{
};

// Add types at the end: a case's name holds its type's position, and filters rely on the name.
using Numbers = testing::Types<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                               std::uint32_t, float, double>;
TYPED_TEST_SUITE(ScanByKey, Numbers);

TYPED_TEST(ScanByKey, Inclusive)
{
    const std::vector<TypeParam> values{3, 4, 5, 6, 7, 8};
    EXPECT_TRUE(same_elements(inclusive({1, 1, 1, 2, 3, 3}, values), {3, 7, 12, 6, 7, 15}));
}

TYPED_TEST(ScanByKey, Exclusive)
{
    const Keys keys{1, 1, 1, 2, 3, 3};
    const std::vector<TypeParam> values{3, 4, 5, 6, 7, 8};
    EXPECT_TRUE(same_elements(exclusive(keys, values, TypeParam{0}), {0, 3, 7, 0, 0, 7}));
    EXPECT_TRUE(same_elements(exclusive(keys, values, TypeParam{10}), {10, 13, 17, 10, 10, 17}));
}

TYPED_TEST(ScanByKey, EmptyInput)
{
    const Keys keys;
    const std::vector<TypeParam> values;
    std::vector<TypeParam> out{42};
    EXPECT_TRUE(inclusive_scan_by_key(keys.begin(), keys.end(), values.begin(), out.begin()) ==
                out.begin());
    EXPECT_TRUE(exclusive_scan_by_key(keys.begin(), keys.end(), values.begin(), out.begin(),
                                      TypeParam{1}) == out.begin());
    EXPECT_TRUE(same_elements(out, {42}));
}

TYPED_TEST(ScanByKey, OneElement)
{
    const std::vector<TypeParam> values{9};
    EXPECT_TRUE(same_elements(inclusive({5}, values), {9}));
    EXPECT_TRUE(same_elements(exclusive({5}, values, TypeParam{2}), {2}));
}

TYPED_TEST(ScanByKey, OneSegment)
{
    const Keys keys{7, 7, 7, 7};
    const std::vector<TypeParam> values{1, 2, 3, 4};
    EXPECT_TRUE(same_elements(inclusive(keys, values), {1, 3, 6, 10}));
    EXPECT_TRUE(same_elements(exclusive(keys, values, TypeParam{0}), {0, 1, 3, 6}));
}

TYPED_TEST(ScanByKey, DistinctKeys)
{
    const Keys keys{4, 3, 2, 1};
    const std::vector<TypeParam> values{1, 2, 3, 4};
    EXPECT_TRUE(same_elements(inclusive(keys, values), values));
    EXPECT_TRUE(same_elements(exclusive(keys, values, TypeParam{5}), {5, 5, 5, 5}));
}

TYPED_TEST(ScanByKey, ReturningKeyStartsAgain)
{
    const Keys keys{1, 1, 2, 1, 1};
    const std::vector<TypeParam> values{1, 2, 3, 4, 5};
    EXPECT_TRUE(same_elements(inclusive(keys, values), {1, 3, 3, 4, 9}));
    EXPECT_TRUE(same_elements(exclusive(keys, values, TypeParam{0}), {0, 1, 0, 0, 4}));
}

TYPED_TEST(ScanByKey, CustomOperator)
{
    const Keys keys{1, 1, 1, 2, 2};
    const std::vector<TypeParam> values{2, 3, 4, 5, 6};
    const std::equal_to<> same;
    const std::multiplies<> times;
    EXPECT_TRUE(same_elements(inclusive(keys, values, same, times), {2, 6, 24, 5, 30}));
    EXPECT_TRUE(same_elements(exclusive(keys, values, TypeParam{1}, same, times), {1, 2, 6, 1, 5}));
}

TYPED_TEST(ScanByKey, CustomPredicate)
{
    // Neither symmetric nor transitive, so it shows which keys are compared, and in what order.
    const auto follows = [](int previous, int next) { return next == previous + 1; };
    const Keys keys{1, 2, 3, 2, 3};
    const std::vector<TypeParam> values{1, 2, 3, 4, 5};
    EXPECT_TRUE(same_elements(inclusive(keys, values, follows), {1, 3, 6, 4, 9}));
    EXPECT_TRUE(same_elements(exclusive(keys, values, TypeParam{0}, follows), {0, 1, 3, 0, 4}));
}

TYPED_TEST(ScanByKey, StopsAtEndOfOutput)
{
    const Keys keys{1, 1};
    const std::vector<TypeParam> values{1, 2, 3};
    std::vector<TypeParam> out{42, 42, 42};
    auto end = inclusive_scan_by_key(keys.begin(), keys.end(), values.begin(), out.begin());
    EXPECT_EQ(end - out.begin(), 2);
    EXPECT_TRUE(same_elements(out, {1, 3, 42}));
    end =
        exclusive_scan_by_key(keys.begin(), keys.end(), values.begin(), out.begin(), TypeParam{0});
    EXPECT_EQ(end - out.begin(), 2);
    EXPECT_TRUE(same_elements(out, {0, 1, 42}));
}

TYPED_TEST(ScanByKey, InclusiveInPlace)
{
    const Keys keys{1, 1, 1, 2, 2};
    std::vector<TypeParam> values{3, 4, 5, 6, 7};
    inclusive_scan_by_key(keys.begin(), keys.end(), values.begin(), values.begin());
    EXPECT_TRUE(same_elements(values, {3, 7, 12, 6, 13}));
}

TYPED_TEST(ScanByKey, ExclusiveInPlace)
{
    const Keys keys{1, 1, 1, 2, 2};
    std::vector<TypeParam> values{3, 4, 5, 6, 7};
    exclusive_scan_by_key(keys.begin(), keys.end(), values.begin(), values.begin(), TypeParam{0});
    EXPECT_TRUE(same_elements(values, {0, 3, 7, 0, 6}));
}

TYPED_TEST(ScanByKey, InclusiveOverwritesKeys)
{
    std::vector<TypeParam> keys{1, 1, 1, 2, 2};
    const std::vector<TypeParam> values{3, 4, 5, 6, 7};
    inclusive_scan_by_key(keys.begin(), keys.end(), values.begin(), keys.begin());
    EXPECT_TRUE(same_elements(keys, {3, 7, 12, 6, 13}));
}

TYPED_TEST(ScanByKey, ExclusiveOverwritesKeys)
{
    std::vector<TypeParam> keys{1, 1, 1, 2, 2};
    const std::vector<TypeParam> values{3, 4, 5, 6, 7};
    exclusive_scan_by_key(keys.begin(), keys.end(), values.begin(), keys.begin(), TypeParam{0});
    EXPECT_TRUE(same_elements(keys, {0, 3, 7, 0, 6}));
}

TYPED_TEST(ScanByKey, InclusiveMatchesReference)
{
    for (std::size_t size : sizes) {
        const auto keys = inputs::keys(size);
        const auto values = inputs::values<TypeParam>(size);
        EXPECT_TRUE(
            same_elements(inclusive(keys, values), reference::inclusive_sums(keys, values)));
    }
}

TYPED_TEST(ScanByKey, ExclusiveMatchesReference)
{
    const TypeParam init = 3;
    for (std::size_t size : sizes) {
        const auto keys = inputs::keys(size);
        const auto values = inputs::values<TypeParam>(size);
        EXPECT_TRUE(same_elements(exclusive(keys, values, init),
                                  reference::exclusive_sums(keys, values, init)));
    }
}

TEST(ScanByKeySemantics, FoldsFromTheLeft)
{
    using Strings = std::vector<std::string>;
    const Keys keys{1, 1, 1, 2};
    const Strings values{"a", "b", "c", "d"};
    EXPECT_EQ(inclusive(keys, values), (Strings{"a", "ab", "abc", "d"}));
    EXPECT_EQ(exclusive(keys, values, std::string(">")), (Strings{">", ">a", ">ab", ">"}));
}

TEST(ScanByKeySemantics, InclusiveSumsInValueType)
{
    const std::vector<std::uint8_t> values{200, 100};
    EXPECT_TRUE(same_elements(inclusive({1, 1}, values), {200, 44}));
}

TEST(ScanByKeySemantics, ExclusiveSumsInInitType)
{
    const std::vector<std::uint8_t> values{200, 100, 1};
    EXPECT_TRUE(same_elements(exclusive({1, 1, 1}, values, 0), {0, 200, 300}));
}

TEST(ScanByKeySemantics, NanKeysStandAlone)
{
    const std::vector<double> keys(3, std::numeric_limits<double>::quiet_NaN());
    std::vector<int> values{1, 2, 3};
    inclusive_scan_by_key(keys.begin(), keys.end(), values.begin(), values.begin());
    EXPECT_TRUE(same_elements(values, {1, 2, 3}));
}

TEST(ScanByKeySemantics, SinglePassIterators)
{
    using Reader = std::istream_iterator<int>;
    std::istringstream keys("1 1 2 2");
    std::istringstream values("5 -6 7 8");
    std::vector<int> out;
    inclusive_scan_by_key(Reader(keys), Reader(), Reader(values), std::back_inserter(out));
    EXPECT_TRUE(same_elements(out, {5, -1, 7, 15}));
}

} // namespace
