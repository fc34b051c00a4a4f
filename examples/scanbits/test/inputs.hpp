// Generated inputs. Every call seeds its own generator, so a case sees the same data whether it
// runs alone, in a shard or with all the others.
#ifndef SCANBITS_TEST_INPUTS_HPP
#define SCANBITS_TEST_INPUTS_HPP

#include <climits>
#include <cstddef>
#include <limits>
#include <ostream>
#include <random>
#include <vector>

namespace inputs
{

// Segments of 1 to 16 keys. Keys come back later, which must not join their segments.
template <class Key = int>
std::vector<Key> keys(std::size_t size)
{
    std::minstd_rand random(1);
    std::vector<Key> result;
    for (int key = 0; result.size() < size; key = (key + 1) % 3)
        result.resize(result.size() + 1 + random() % 16, static_cast<Key>(key));
    result.resize(size);
    return result;
}

// Whole numbers from 0 to 6, so that a segment's sum is exact in every type, int8_t and float too.
template <class T>
std::vector<T> values(std::size_t size)
{
    std::minstd_rand random(2);
    std::vector<T> result(size);
    for (T &value : result)
        value = static_cast<T>(random() % 7);
    return result;
}

// The extremes of T, then `count` random bit patterns.
template <class T>
std::vector<T> words(std::size_t count)
{
    using limits = std::numeric_limits<T>;
    std::mt19937_64 random(3);
    std::vector<T> result{0, 1, static_cast<T>(-1), limits::min(), limits::max()};
    for (std::size_t i = 0; i < count; ++i)
        result.push_back(static_cast<T>(random()));
    return result;
}

struct Field {
    unsigned offset;
    unsigned width;
};

inline std::ostream &operator<<(std::ostream &stream, Field field)
{
    return stream << "offset " << field.offset << ", width " << field.width;
}

// Every field that fits in T, the empty ones included.
template <class T>
std::vector<Field> fields()
{
    constexpr unsigned bits = sizeof(T) * CHAR_BIT;
    std::vector<Field> result;
    for (unsigned offset = 0; offset <= bits; ++offset)
        for (unsigned width = 0; offset + width <= bits; ++width)
            result.push_back({offset, width});
    return result;
}

} // namespace inputs

#endif
