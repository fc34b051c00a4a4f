#ifndef SCANBITS_TEST_SAME_ELEMENTS_HPP
#define SCANBITS_TEST_SAME_ELEMENTS_HPP

#include <gtest/gtest.h>

#include <cstddef>
#include <vector>

// Names the first difference. EXPECT_EQ prints only the start of a long vector, and may miss it.
template <class T>
testing::AssertionResult same_elements(const std::vector<T> &actual, const std::vector<T> &expected)
{
    if (actual.size() != expected.size())
        return testing::AssertionFailure()
               << "expected " << expected.size() << " elements, got " << actual.size();
    for (std::size_t i = 0; i < actual.size(); ++i) {
        // Unary plus makes 8-bit types print as numbers.
        if (actual[i] != expected[i])
            return testing::AssertionFailure()
                   << "element " << i << " of " << actual.size() << ": expected " << +expected[i]
                   << ", got " << +actual[i];
    }
    return testing::AssertionSuccess();
}

#endif
