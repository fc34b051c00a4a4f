/* Commands of result/reproduction.h, put together for a failure that one try may not show. */
#ifndef RTEST_RESULT_REPRODUCTION_LOOP_H
#define RTEST_RESULT_REPRODUCTION_LOOP_H

#include "base/str.h"

/* Both run `own` until it fails, at most `tries` times. */
const char *reproduction_loop(struct arena *arena, const char *own, size_t tries);
const char *reproduction_loop_beside(struct arena *arena, const char *own, const str_list *others,
                                     size_t tries);

#endif
