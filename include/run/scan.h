/* The failure-regex in case mode. It sees the tests' own output, but a match in an attempt that
 * failed does not count: that attempt is either excused or fails the run anyway. */
#ifndef RTEST_RUN_SCAN_H
#define RTEST_RUN_SCAN_H

#include "base/map.h"
#include "run/turn.h"

struct scan_match {
    const char *printing_case; /* the case that printed the line, or NULL */
    const char *fault;
};

struct scan {
    struct arena *arena;
    struct turn *turn;
    VEC(struct scan_match) matches; /* the first of each stretch of one printing_case */
    struct map failed;
};

void scan_line(struct scan *scan, const char *printing_case, const char *line, size_t length);
void scan_note_failure(struct scan *scan, const char *name);

/* Charges the first match that counts to the run. Without speakers, a line cannot be told from a
 * failed attempt's. */
void scan_conclude(struct scan *scan, bool shows_cases, const char *log);

#endif
