/* Makes an outcome of the errors that the log has for one case or fixture. The log itself gives no
 * verdict. */
#ifndef RTEST_FRAMEWORK_BOOST_TEST_ATTEMPT_H
#define RTEST_FRAMEWORK_BOOST_TEST_ATTEMPT_H

#include "base/buffer.h"
#include "framework/boost_test/line.h"
#include "framework/outcome.h"

struct boost_attempt {
    struct arena *arena;
    struct outcome outcome;
    struct buffer error; /* the last, to which further lines may belong */
    const char *file;    /* of the first error that has a place */
    int line;
    size_t errors;
    bool was_aborted;
};

/* `name` is NULL for a fixture. */
struct boost_attempt *boost_attempt_create(struct arena *arena, const char *name);

/* Takes an error, or a line that belongs to the last one. */
void boost_attempt_read(struct boost_attempt *self, const struct boost_line *line);

/* A case may have as many failed checks as it expects, unless one of them ended it. */
struct outcome boost_attempt_finish(struct boost_attempt *self, size_t expected_failures);

#endif
