/* One try at a case: a process that runs it after some others, judged as any process is. */
#ifndef RTEST_DIAGNOSE_TRIAL_H
#define RTEST_DIAGNOSE_TRIAL_H

#include "diagnose/subject.h"

enum trial_end {
    TRIAL_UNFINISHED, /* the budget ran out, or a signal came */
    TRIAL_PASSED,
    TRIAL_UNCLEAR, /* as after a skip */
    TRIAL_FAILED,
};

struct trial {
    struct member target; /* without a program, the subject's whole run is tried */
    index_list before;    /* loses the cases that end the process before the target */
    struct ordering ordering;
    bool runs_whole; /* whatever the command selects, since no cases can be chosen */

    enum trial_end end;
    struct outcome failure;
    const char *sanitizer_report; /* the first, with the lines after it; or NULL */
    double seconds;
};

/* Runs up to `subject->jobs` at once. Returns whether all have finished. */
bool trials_run(struct subject *subject, struct trial *trials, size_t count);

/* Runs one while the others run again and again. It starts together with them, or once they have
 * reached their cases if it `waits`. */
bool trial_run_beside(struct subject *subject, struct trial *trial, struct trial *others,
                      size_t count, bool waits);

/* The cases of its process, in their order. */
index_list trial_cases(struct arena *arena, const struct trial *trial);

/* The shell command that does the same. `failure` says what it takes to see that. */
const char *trial_command(struct subject *subject, const struct trial *trial,
                          const struct outcome *failure);

#endif
