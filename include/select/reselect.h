/* Tries a testset on cases that were listed before, so that no build is needed. */
#ifndef RTEST_SELECT_RESELECT_H
#define RTEST_SELECT_RESELECT_H

#include "select/inventory.h"

/* Adds to `out` the programs of its run number `position`, taken from `saved` and decided anew.
 * Fails if `saved` cannot tell. */
bool reselect_run(const struct inventory *saved, size_t position, const struct selector *selector,
                  struct inventory *out, struct error *err);

#endif
