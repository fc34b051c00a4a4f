/* Finds the lines of output that the failure-regex matches. */
#ifndef RTEST_JUDGE_SCANNER_H
#define RTEST_JUDGE_SCANNER_H

#include "format/line_regex.h"
#include "judge/evidence.h"

struct failure_regex {
    const struct line_regex *regex; /* NULL for none */
    bool is_default; /* it is only a guess, and so spares what cases and their framework print */
};

struct scanner {
    struct arena *arena;
    struct failure_regex failure_regex;
    match_list matches; /* the first of each stretch of lines that have one source */
};

/* Whether any of these whole lines matches. It is much faster than scanner_read on each. */
bool scanner_finds_any(const struct scanner *scanner, const char *lines, size_t length);

/* Takes a line and who wrote it, or several lines that are all the test's own. A match that lies
 * in the names which the framework prints does not count. */
void scanner_read(struct scanner *scanner, const char *text, size_t length, struct line_parts parts,
                  const char *printing_case);

#endif
