/* What a failing process said was wrong: a sanitizer's report, a failed assert, or an exception
 * that nothing caught. A complaint explains a failure, and never decides whether there is one. */
#ifndef RTEST_JUDGE_COMPLAINT_H
#define RTEST_JUDGE_COMPLAINT_H

#include "judge/sanitizer.h"
#include "model/stacks.h"

struct complaint {
    /* Its own, but for process ids and addresses, so that a second run has the same. NULL if there
     * was no complaint. */
    const char *words;
    const char *file; /* NULL unless it names a line of the project's code */
    int line;
    const struct stacks *stacks; /* or NULL */
};

struct complaint complaint_of_report(struct arena *arena, const struct sanitizer_report *report);

/* The last thing that the C or C++ runtime says in this output before it aborts a process. */
struct complaint complaint_of_abort(struct arena *arena, const char *output);

/* An assert in a GPU's kernel, which ends the kernel and not the process. */
struct complaint complaint_of_kernel(struct arena *arena, const char *output);

#endif
