/* Takes what can be learnt of a test's processes in their last moment: their stacks, their kernels
 * and the output of the --on-timeout command. Each step is a process beside the others, with a time
 * limit of its own, so nothing waits for it. */
#ifndef RTEST_TASK_CAPTURE_H
#define RTEST_TASK_CAPTURE_H

#include "judge/evidence.h"
#include "task/workspace.h"

enum occasion {
    OCCASION_CRASH,
    OCCASION_TIMEOUT,
    OCCASION_SAMPLE,       /* of the stacks of a test that may yet pass */
    OCCASION_CANCELLATION, /* which leaves time only for the stacks */
};

struct capture_request {
    enum occasion occasion;
    member_list members;
    const struct crash *crash; /* or NULL; it need not outlast capture_start */
    const char *program;       /* the path of the test program, or NULL */
    const char *case_name;     /* or NULL */
    const char *device;        /* or NULL */
    /* Optional. Called before the processes go on, for a debugger or the user's command. */
    void (*before_resuming)(void *context);
    void *context;
};

struct capture;

/* Whether the job's options leave anything to do. */
bool capture_is_wanted(const struct workspace *workspace, enum occasion occasion);

/* The arena must last until it is done. The processes are held until capture_release, except by a
 * sample. */
struct capture *capture_start(struct arena *arena, struct workspace *workspace,
                              struct capture_request request);

/* Enforces its limits, and returns when to call it again. */
double capture_advance(struct capture *self);

/* From now on it takes no longer than on a cancellation. */
void capture_hurry(struct capture *self);

/* Of a sample: whether a GPU's debugger or the user's command would add to it. */
bool capture_leaves_questions(const struct capture *self);

bool capture_is_done(const struct capture *self);

/* Lets the processes go on. It may be called again. */
void capture_release(struct capture *self);

/* Says why something could not be taken, unless that was the last thing said. */
void capture_note_lack(struct workspace *workspace, const char *what, const char *reason);

/* For main. If `words` show that a capture has started this rtest to read stacks, it does that and
 * returns true. */
bool capture_serve_as_reader(struct arena *arena, const str_list *words);

/* What it found. It takes NULL. */
struct last_moment capture_findings(const struct capture *self);

#endif
