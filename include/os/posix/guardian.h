/* Ends the tests if rtest is killed. They have process groups of their own, so nothing else would.
 * The guardian is a child process that only waits for its pipe to rtest to close. */
#ifndef RTEST_OS_POSIX_GUARDIAN_H
#define RTEST_OS_POSIX_GUARDIAN_H

#include <stdbool.h>
#include <sys/types.h>

/* Zeroed, it is not running. */
struct guardian {
    pid_t pid;
    int pipe;
    pid_t *groups; /* shared with the guardian; 0 where a slot is free */
};

/* Does nothing if it is running. `mark` is as in struct process_tree, for all that rtest starts.
 * Without the resources for it, rtest does without. */
void guardian_start(struct guardian *guardian, const char *mark);

/* Replaces a process group among those to end. Either may be 0. */
void guardian_replace_group(struct guardian *guardian, pid_t old, pid_t new);

/* Sends it away without its ending anything. */
void guardian_dismiss(struct guardian *guardian);

#endif
