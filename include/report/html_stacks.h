/* Stacks as the page gets them. Crashes at one place and idle threads repeat the same frames, so
 * each frame and each stack is spelled out once, and from then on is its number. */
#ifndef RTEST_REPORT_HTML_STACKS_H
#define RTEST_REPORT_HTML_STACKS_H

#include "base/map.h"
#include "model/stacks.h"

/* What the page has been given so far. It starts zeroed, but for the arena. */
struct html_stacks {
    struct arena *arena;
    struct map frames;
    struct map stacks;
};

/* Adds `threads` and `kernels` to a result's `detail`, and what is new in them to the tables of its
 * `block`. html/data.js describes both. `stacks` may be NULL. */
void html_stacks_add(struct html_stacks *known, struct arena *arena, cJSON *block, cJSON *detail,
                     const struct stacks *stacks);

#endif
