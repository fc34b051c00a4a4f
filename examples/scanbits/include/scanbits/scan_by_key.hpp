// Prefix scans that start again at each segment: a run of keys in which `same(previous, next)`
// holds for all neighbours. Both return the end of the output, which may overwrite either input.
#ifndef SCANBITS_SCAN_BY_KEY_HPP
#define SCANBITS_SCAN_BY_KEY_HPP

#include <functional>
#include <iterator>
#include <utility>

namespace scanbits
{

// Each output folds its segment's values up to and including its own, in the values' type.
//     keys 1 1 1 2 2, values 3 4 5 6 7  ->  3 7 12 6 13
template <class KeyIt, class ValueIt, class OutIt, class Same = std::equal_to<>,
          class Op = std::plus<>>
OutIt inclusive_scan_by_key(KeyIt key, KeyIt keys_end, ValueIt value, OutIt out, Same same = {},
                            Op op = {})
{
    using Key = typename std::iterator_traits<KeyIt>::value_type;
    using Sum = typename std::iterator_traits<ValueIt>::value_type;

    if (key == keys_end)
        return out;
    // A copy, because the output may overwrite the key.
    Key previous = *key;
    Sum sum = *value;
    *out++ = sum;
    while (++key != keys_end) {
        Key current = *key;
        ++value;
        sum = same(previous, current) ? static_cast<Sum>(op(sum, *value)) : Sum(*value);
        *out++ = sum;
        previous = std::move(current);
    }
    return out;
}

// Each output folds `init` and its segment's values before its own, in the type of `init`.
//     keys 1 1 1 2 2, values 3 4 5 6 7, init 0  ->  0 3 7 0 6
template <class KeyIt, class ValueIt, class OutIt, class Sum, class Same = std::equal_to<>,
          class Op = std::plus<>>
OutIt exclusive_scan_by_key(KeyIt key, KeyIt keys_end, ValueIt value, OutIt out, Sum init,
                            Same same = {}, Op op = {})
{
    using Key = typename std::iterator_traits<KeyIt>::value_type;
    using Value = typename std::iterator_traits<ValueIt>::value_type;

    if (key == keys_end)
        return out;
    // Copies, because the output may overwrite the key or the value.
    Key previous = *key;
    Value pending = *value;
    Sum sum = init;
    *out++ = sum;
    while (++key != keys_end) {
        Key current = *key;
        // A segment's last value is never folded in, so it cannot overflow the sum.
        sum = same(previous, current) ? static_cast<Sum>(op(sum, pending)) : init;
        pending = *++value;
        *out++ = sum;
        previous = std::move(current);
    }
    return out;
}

} // namespace scanbits

#endif
