// The library's operations, written straight from their definitions. They are slow, and share
// neither code nor method with it, so that one mistake is unlikely to appear in both.
#ifndef SCANBITS_TEST_REFERENCE_HPP
#define SCANBITS_TEST_REFERENCE_HPP

#include <bitset>
#include <climits>
#include <cstddef>
#include <type_traits>
#include <vector>

namespace reference
{

template <class Key>
std::size_t segment_start(const std::vector<Key> &keys, std::size_t index)
{
    while (index > 0 && keys[index - 1] == keys[index])
        --index;
    return index;
}

template <class Key, class T>
std::vector<T> exclusive_sums(const std::vector<Key> &keys, const std::vector<T> &values, T init)
{
    std::vector<T> sums(keys.size(), init);
    for (std::size_t i = 0; i < keys.size(); ++i)
        for (std::size_t j = segment_start(keys, i); j < i; ++j)
            sums[i] += values[j];
    return sums;
}

template <class Key, class T>
std::vector<T> inclusive_sums(const std::vector<Key> &keys, const std::vector<T> &values)
{
    std::vector<T> sums = exclusive_sums(keys, values, T{0});
    for (std::size_t i = 0; i < sums.size(); ++i)
        sums[i] += values[i];
    return sums;
}

template <class T>
using Bits = std::bitset<sizeof(T) * CHAR_BIT>;

template <class T>
T bit_mask(unsigned offset, unsigned width)
{
    Bits<T> result;
    for (unsigned i = 0; i < width; ++i)
        result.set(offset + i);
    return static_cast<T>(result.to_ullong());
}

template <class T>
T bit_extract(T value, unsigned offset, unsigned width)
{
    const Bits<T> source(value);
    const bool negative = std::is_signed_v<T> && width > 0 && source.test(offset + width - 1);
    Bits<T> result;
    for (unsigned i = 0; i < result.size(); ++i)
        result.set(i, i < width ? source.test(offset + i) : negative);
    return static_cast<T>(result.to_ullong());
}

template <class T>
T bit_insert(T base, T bits, unsigned offset, unsigned width)
{
    const Bits<T> source(bits);
    Bits<T> result(base);
    for (unsigned i = 0; i < width; ++i)
        result.set(offset + i, source.test(i));
    return static_cast<T>(result.to_ullong());
}

template <class T>
T bit_reverse(T value)
{
    const Bits<T> source(value);
    Bits<T> result;
    for (unsigned i = 0; i < result.size(); ++i)
        result.set(i, source.test(source.size() - 1 - i));
    return static_cast<T>(result.to_ullong());
}

} // namespace reference

#endif
