// Operations on a field of `width` bits that starts at bit `offset`, bit 0 being the lowest.
// A field must fit its type: offset + width <= bit_count<T>. It may be empty or fill the type.
#ifndef SCANBITS_BIT_FIELD_HPP
#define SCANBITS_BIT_FIELD_HPP

#include <climits>
#include <type_traits>

#ifdef __CUDACC__
#define SCANBITS_HOST_DEVICE __host__ __device__
#else
#define SCANBITS_HOST_DEVICE
#endif

namespace scanbits
{

template <class T>
inline constexpr unsigned bit_count = sizeof(T) * CHAR_BIT;

namespace detail
{

// At least as wide as unsigned, because a narrower type would be promoted to signed int.
template <class T>
using word = std::common_type_t<std::make_unsigned_t<T>, unsigned>;

template <class T>
SCANBITS_HOST_DEVICE constexpr word<T> to_word(T value)
{
    return static_cast<std::make_unsigned_t<T>>(value);
}

} // namespace detail

// Returns a value in which only the field's bits are set.
template <class T>
SCANBITS_HOST_DEVICE constexpr T bit_mask(unsigned offset, unsigned width)
{
    using word = detail::word<T>;
    // A shift by a word's whole width is undefined, and an empty field would need one.
    if (width == 0)
        return 0;
    return static_cast<T>(~word{0} >> (bit_count<word> - width) << offset);
}

// Returns the field, moved down to bit 0. A signed type extends the field's top bit.
template <class T>
SCANBITS_HOST_DEVICE constexpr T bit_extract(T value, unsigned offset, unsigned width)
{
    using word = detail::word<T>;
    if (width == 0)
        return 0;
    word field = (detail::to_word(value) >> offset) & bit_mask<word>(0, width);
    if constexpr (std::is_signed_v<T>) {
        const word sign = word{1} << (width - 1);
        field = (field ^ sign) - sign;
    }
    return static_cast<T>(field);
}

// Returns `base` with the field replaced by the low `width` bits of `bits`.
template <class T>
SCANBITS_HOST_DEVICE constexpr T bit_insert(T base, T bits, unsigned offset, unsigned width)
{
    if (width == 0)
        return base;
    const auto mask = bit_mask<detail::word<T>>(offset, width);
    const auto field = (detail::to_word(bits) << offset) & mask;
    return static_cast<T>((detail::to_word(base) & ~mask) | field);
}

// Returns `value` with all its bits in the opposite order.
template <class T>
SCANBITS_HOST_DEVICE constexpr T bit_reverse(T value)
{
    auto bits = detail::to_word(value);
    auto low = bit_mask<detail::word<T>>(0, bit_count<T>);
    // Swapping halves, then quarters and so on takes log2(bit_count) steps, not bit_count.
    for (unsigned span = bit_count<T> / 2; span > 0; span /= 2) {
        low ^= low << span;
        bits = ((bits & low) << span) | ((bits >> span) & low);
    }
    return static_cast<T>(bits);
}

} // namespace scanbits

#endif
