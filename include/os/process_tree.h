/* The processes that descend from one that rtest has started. */
#ifndef RTEST_OS_PROCESS_TREE_H
#define RTEST_OS_PROCESS_TREE_H

#include "base/str.h"

/* Each has this variable, unless one of them has removed it. */
#define PROCESS_TREE_VARIABLE "RTEST_PROCESS"

/* The seconds between asking them to end and ending them. */
#define PROCESS_TREE_GRACE 1.5

/* Also that of a thread. */
typedef int process_id;

struct member {
    process_id pid;
    process_id parent;
    const char *name;
    double age; /* seconds */
};

/* A parent comes before its children. */
typedef VEC(struct member) member_list;

/* Names the first few for a person. None is "a process that rtest did not start". */
const char *members_describe(struct arena *arena, const member_list *members);

/* Whether its name is that of this program, of which the system may keep only the start. */
bool member_runs(const struct member *member, const char *program);

/* A descendant of rtest, if it lives, and its own. */
member_list process_tree_members_of(struct arena *arena, process_id pid);

bool process_tree_lives(process_id pid);

/* Stops just this process, or lets it go on. The two calls must alternate. */
void process_tree_suspend(process_id pid, bool suspends);

#endif
