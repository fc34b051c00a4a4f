/* A copy of rtest that does one job beside it. */
#ifndef RTEST_OS_POSIX_HELPER_H
#define RTEST_OS_POSIX_HELPER_H

#include "os/process_tree.h"

typedef VEC(int) descriptor_list;

/* As fork. The copy has a process group of its own, blocks every signal, and keeps only the one
 * descriptor, so that it holds up neither a reader of rtest's output nor a journal. */
process_id helper_fork(const char *name, int kept);
process_id helper_fork_keeping(const char *name, const descriptor_list *kept);

/* Ends it, if it still lives. */
void helper_dismiss(process_id pid);

#endif
