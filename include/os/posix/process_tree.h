/* Finds what a child process started, even after it left its process group or lost its parent.
 * While rtest lives, only its descendants are considered. */
#ifndef RTEST_OS_POSIX_PROCESS_TREE_H
#define RTEST_OS_POSIX_PROCESS_TREE_H

#include <sys/types.h>

#include "os/process_tree.h"

struct process_tree {
    pid_t leader; /* also the process group; 0 for none */
    /* A prefix of PROCESS_TREE_VARIABLE's value; NULL takes in every descendant. */
    const char *mark;
    ino_t pipe;       /* the output pipe that members may hold; 0 for none */
    bool is_orphaned; /* rtest is gone, so only the mark tells its processes */
};

/* Makes rtest the parent of its orphaned descendants. */
void process_tree_adopt_orphans(void);

/* The value of PROCESS_TREE_VARIABLE that the process started with, or NULL. */
const char *process_tree_mark_of(struct arena *arena, pid_t pid);

/* The living members: those in the group, with the mark or the pipe, and their descendants. */
member_list process_tree_members(struct arena *arena, const struct process_tree *tree);

/* Whether a thread sleeps in the kernel, where no ordinary signal wakes it. */
bool process_tree_is_uninterruptible(pid_t thread);

/* Signals every living member and returns how many there were. Signal 0 only counts. */
size_t process_tree_signal(const struct process_tree *tree, int number);

#endif
