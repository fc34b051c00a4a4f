/* Settles the failures of one process, in their order, by trying the rows of inquiry/causes.h. A
 * failure stands when no row is left that could excuse it. */
#ifndef RTEST_INQUIRY_QUESTION_H
#define RTEST_INQUIRY_QUESTION_H

#include "inquiry/state.h"

enum question_state {
    QUESTION_WAITS,
    QUESTION_POSTPONED, /* until the first runs are over */
    QUESTION_CLOSED,
};

/* Adds a failure to the question. */
void question_add(struct question *question, struct arena *arena, struct failure *failure);

/* Whether any row may excuse the failure. */
bool question_may_excuse(struct inquiry *inquiry, struct question *question,
                         const struct failure *failure);

/* Goes on as far as the trials so far allow. */
enum question_state question_advance(struct inquiry *inquiry, struct question *question,
                                     bool has_first_runs);

#endif
