#include "inputs.hpp"
#include "reference.hpp"

#include <scanbits/bit_field.hpp>

#include <gtest/gtest.h>

#include <cstdint>
#include <type_traits>

using scanbits::bit_count;
using scanbits::bit_extract;
using scanbits::bit_insert;
using scanbits::bit_mask;
using scanbits::bit_reverse;

namespace
{

template <class T>
constexpr T all_ones = static_cast<T>(-1);

template <class T>
class BitField : public testing::Test
{
};

// Add types at the end: a case's name holds its type's position, and filters rely on the name.
using Integers = testing::Types<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                                std::uint16_t, std::uint32_t, std::uint64_t>;
TYPED_TEST_SUITE(BitField, Integers);

TYPED_TEST(BitField, Mask)
{
    EXPECT_EQ(bit_mask<TypeParam>(0, 1), TypeParam{0b0000'0001});
    EXPECT_EQ(bit_mask<TypeParam>(2, 3), TypeParam{0b0001'1100});
}

TYPED_TEST(BitField, Extract)
{
    EXPECT_EQ(bit_extract<TypeParam>(0b0110'1101, 2, 3), TypeParam{0b011});
}

TYPED_TEST(BitField, ExtractExtendsSign)
{
    const auto expected = static_cast<TypeParam>(std::is_signed_v<TypeParam> ? -3 : 5);
    EXPECT_EQ(bit_extract<TypeParam>(0b0001'0100, 2, 3), expected);
}

TYPED_TEST(BitField, Insert)
{
    EXPECT_EQ(bit_insert<TypeParam>(0b0110'1001, 0b101, 2, 3), TypeParam{0b0111'0101});
}

TYPED_TEST(BitField, InsertDropsExcessBits)
{
    EXPECT_EQ(bit_insert<TypeParam>(0, all_ones<TypeParam>, 4, 2), TypeParam{0b0011'0000});
}

TYPED_TEST(BitField, Reverse)
{
    const auto reversed = static_cast<TypeParam>(0b1101'0000ull << (bit_count<TypeParam> - 8));
    EXPECT_EQ(bit_reverse<TypeParam>(0b0000'1011), reversed);
    EXPECT_EQ(bit_reverse(reversed), TypeParam{0b0000'1011});
}

TYPED_TEST(BitField, ZeroWidth)
{
    for (unsigned offset = 0; offset <= bit_count<TypeParam>; ++offset) {
        SCOPED_TRACE(offset);
        EXPECT_EQ(bit_mask<TypeParam>(offset, 0), TypeParam{0});
        EXPECT_EQ(bit_extract(all_ones<TypeParam>, offset, 0), TypeParam{0});
        EXPECT_EQ(bit_insert<TypeParam>(0x5a, all_ones<TypeParam>, offset, 0), TypeParam{0x5a});
    }
}

TYPED_TEST(BitField, FullWidth)
{
    constexpr unsigned width = bit_count<TypeParam>;
    EXPECT_EQ(bit_mask<TypeParam>(0, width), all_ones<TypeParam>);
    for (TypeParam word : inputs::words<TypeParam>(4)) {
        EXPECT_EQ(bit_extract(word, 0, width), word);
        EXPECT_EQ(bit_insert<TypeParam>(0x5a, word, 0, width), word);
    }
}

TYPED_TEST(BitField, TopBit)
{
    constexpr unsigned top = bit_count<TypeParam> - 1;
    const auto word = static_cast<TypeParam>(1ull << top);
    const auto field = static_cast<TypeParam>(std::is_signed_v<TypeParam> ? -1 : 1);
    EXPECT_EQ(bit_mask<TypeParam>(top, 1), word);
    EXPECT_EQ(bit_insert<TypeParam>(0, 1, top, 1), word);
    EXPECT_EQ(bit_extract(word, top, 1), field);
}

TYPED_TEST(BitField, InsertUndoesExtract)
{
    for (TypeParam word : inputs::words<TypeParam>(4)) {
        const TypeParam field = bit_extract(word, 3, 5);
        EXPECT_EQ(bit_insert(bit_insert<TypeParam>(word, 0, 3, 5), field, 3, 5), word);
    }
}

TYPED_TEST(BitField, MaskMatchesReference)
{
    for (inputs::Field field : inputs::fields<TypeParam>())
        ASSERT_EQ(bit_mask<TypeParam>(field.offset, field.width),
                  reference::bit_mask<TypeParam>(field.offset, field.width))
            << field;
}

TYPED_TEST(BitField, ExtractMatchesReference)
{
    for (TypeParam word : inputs::words<TypeParam>(4))
        for (inputs::Field field : inputs::fields<TypeParam>())
            ASSERT_EQ(bit_extract(word, field.offset, field.width),
                      reference::bit_extract(word, field.offset, field.width))
                << "word " << +word << ", " << field;
}

TYPED_TEST(BitField, InsertMatchesReference)
{
    const auto base = static_cast<TypeParam>(0x0123'4567'89ab'cd5a);
    for (TypeParam word : inputs::words<TypeParam>(4))
        for (inputs::Field field : inputs::fields<TypeParam>())
            ASSERT_EQ(bit_insert(base, word, field.offset, field.width),
                      reference::bit_insert(base, word, field.offset, field.width))
                << "word " << +word << ", " << field;
}

TYPED_TEST(BitField, ReverseMatchesReference)
{
    for (TypeParam word : inputs::words<TypeParam>(1000))
        ASSERT_EQ(bit_reverse(word), reference::bit_reverse(word)) << "word " << +word;
}

TEST(BitFieldExamples, FloatExponent)
{
    const std::uint32_t minus_six = 0xc0c0'0000; // -1.5 * 2^2, with an exponent bias of 127
    EXPECT_EQ(bit_extract(minus_six, 23, 8), 129u);
}

TEST(BitFieldExamples, PackRgb565)
{
    std::uint16_t orange = 0;
    orange = bit_insert<std::uint16_t>(orange, 31, 11, 5);
    orange = bit_insert<std::uint16_t>(orange, 41, 5, 6);
    EXPECT_EQ(orange, 0xfd20);
}

TEST(BitFieldExamples, ReflectCrc32Polynomial)
{
    constexpr auto reflected = bit_reverse<std::uint32_t>(0x04c1'1db7);
    EXPECT_EQ(reflected, 0xedb8'8320u);
}

} // namespace
