/* Finds what a child process started, even after it left its process group or lost its parent.
 * Only descendants of rtest are ever considered. */
#ifndef RTEST_OS_FAMILY_H
#define RTEST_OS_FAMILY_H

#include <sys/types.h>

#include "base/str.h"

#define FAMILY_VARIABLE "RTEST_PROCESS"

struct family {
    pid_t leader;     /* also the process group; 0 for none */
    const char *mark; /* a prefix of FAMILY_VARIABLE's value; NULL takes in every descendant */
    ino_t pipe;       /* the output pipe that members may hold; 0 for none */
};

struct relative {
    pid_t pid;
    const char *name;
};

typedef VEC(struct relative) relative_list;

/* Makes rtest the parent of its orphaned descendants. */
void family_adopt_orphans(void);

/* The living members: those in the group, with the mark or the pipe, and their descendants. */
relative_list family_members(struct arena *arena, const struct family *family);

/* Signals every living member and returns how many there were. Signal 0 only counts. */
size_t family_signal(const struct family *family, int number);

#endif
