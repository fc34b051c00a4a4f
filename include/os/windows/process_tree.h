/* A job object holds a process and all that it starts, and none of them can leave it. Windows ends
 * them when the job's last handle closes, and so also when rtest is killed. */
#ifndef RTEST_OS_WINDOWS_PROCESS_TREE_H
#define RTEST_OS_WINDOWS_PROCESS_TREE_H

#include "os/process_tree.h"
#include "os/windows/system.h"

/* NULL on failure. */
HANDLE process_tree_create(void);

member_list process_tree_members(struct arena *arena, HANDLE job);
bool process_tree_is_empty(HANDLE job);

/* Sends Ctrl-Break to the group that this process leads, and returns whether that could be done. */
bool process_tree_ask_to_end(process_id leader);

/* Each leaves the exit code of a process that Ctrl-C has ended. */
void process_tree_end(HANDLE job);
bool process_tree_end_member(process_id pid, DWORD exit_code);

typedef VEC(process_id) thread_list;

thread_list process_tree_threads(struct arena *arena, const member_list *members);

#endif
