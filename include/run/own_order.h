/* The order in which a program's own command would have run its selected cases. */
#ifndef RTEST_RUN_OWN_ORDER_H
#define RTEST_RUN_OWN_ORDER_H

#include "run/program_run.h"

/* The cases of the process that would run `last`, up to that one. A case that has ended a process
 * for good is left out, since it would only keep the others from being seen. */
index_list own_order_up_to(struct program_run *program, size_t last);

/* For a program that is one process. CATALOG_NONE counts all its cases. */
size_t own_order_position(struct program_run *program, size_t index);

/* Whether the case's last failure came after just those cases. */
bool own_order_was_kept(struct program_run *program, size_t index);

#endif
