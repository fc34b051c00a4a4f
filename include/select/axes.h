/* Reads what varies among the cases of a test. An axis is one such thing, as the type or the third
 * member of a parameter's tuple, and each case has one value on it. */
#ifndef RTEST_SELECT_AXES_H
#define RTEST_SELECT_AXES_H

#include "framework/framework.h"

struct axis_value {
    size_t axis; /* the same number means the same axis within a suite */
    const char *text;
};

struct case_axes {
    const char *test;  /* the case's name without its type and parameter */
    const char *suite; /* likewise; "" if it has none */
    VEC(struct axis_value) values;
};

/* `framework` may be NULL. */
struct case_axes axes_read(struct arena *arena, const struct framework *framework,
                           const struct test_case *test_case);

#endif
