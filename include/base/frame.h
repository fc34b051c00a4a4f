/* One call in a stack. */
#ifndef RTEST_BASE_FRAME_H
#define RTEST_BASE_FRAME_H

#include "base/str.h"

/* Any string may be NULL. */
struct frame {
    const char *function; /* demangled, and otherwise whole */
    const char *file;
    int line;
    bool is_own;        /* it is the project's code, as judge/own_code.h decides */
    const char *module; /* the path of the executable or the library */
};

/* From the innermost call outwards. */
typedef VEC(struct frame) frame_list;

/* The function without its result type, its parameters and its template arguments, as in
 * "db::Table<>::find". "??" if it is unknown. */
const char *frame_short_function(struct arena *arena, const struct frame *frame);

/* "db::Table<>::find at src/table.h:12", or "in libdb.so" where there is no line. */
const char *frame_describe(struct arena *arena, const struct frame *frame);

#endif
