/* Tries a case beside what the other workers ran when it failed. */
#ifndef RTEST_DIAGNOSE_CONTENTION_H
#define RTEST_DIAGNOSE_CONTENTION_H

#include "diagnose/series.h"

/* Returns how often it failed there, and then sets the diagnosis's `with` and `reproduce`.
 * `own` is how it passes by itself. */
size_t contention_examine(struct examination *examination, const struct trial *own);

#endif
