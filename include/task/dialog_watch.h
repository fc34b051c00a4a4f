/* Ends a test that waits at a dialog box, which nobody is there to close. That counts as a crash.
 */
#ifndef RTEST_TASK_DIALOG_WATCH_H
#define RTEST_TASK_DIALOG_WATCH_H

#include "os/dialog.h"
#include "task/capture.h"

/* Of one test. Zeroed, it is ready. */
struct dialog_watch {
    struct dialog_sighting seen;
    struct capture *capture; /* of the stacks that led to the box, or NULL */
    const char *cause;       /* once the test is ended, as in struct process_end; else NULL */
};

/* When to look first at a process that starts now. */
double dialog_watch_start(void);

/* Whether the time *look_at has come, and there is a box to look at. It moves that time on. */
bool dialog_watch_is_due(double *look_at);

/* `members` are the test's processes. Returns a capture that it has started, for the caller to
 * advance, or NULL. */
struct capture *dialog_watch_look(struct dialog_watch *self, struct arena *arena,
                                  struct workspace *workspace, const member_list *members);

#endif
