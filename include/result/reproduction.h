/* Chooses the commands that show a failure again. Where the program's own command would not, as
 * after an exit(0) in a case, rtest goes in front of it. */
#ifndef RTEST_RESULT_REPRODUCTION_H
#define RTEST_RESULT_REPRODUCTION_H

#include "plan/roster.h"
#include "result/origin.h"

/* `failure` gives the status and the visibility. `program` is NULL for the whole run, and
 * `test_case` for the whole program. The functions that return a command return NULL only for a run
 * that could not be read. */
const char *reproduction_alone(struct arena *arena, const struct plan *plan,
                               const struct program *program, const struct test_case *test_case,
                               const struct outcome *failure);

/* The first `count` cases of a process. */
const char *reproduction_of_process(struct arena *arena, struct roster *roster,
                                    const struct process_cases *process, size_t count,
                                    const struct outcome *failure);

/* Sets `reproduce` and `replay`, for a failure in a process. `index` is CATALOG_NONE if it belongs
 * to no case. */
void reproduction_add(struct arena *arena, struct roster *roster, size_t index,
                      const struct outcome *failure, struct process_cases *process,
                      struct detail *detail);

#endif
