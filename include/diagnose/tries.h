/* Runs the experiments of a diagnosis, and reads from each process how the target fared. */
#ifndef RTEST_DIAGNOSE_TRIES_H
#define RTEST_DIAGNOSE_TRIES_H

#include "diagnose/subject.h"
#include "execute/neighbours.h"
#include "inquiry/lab.h"

/* Runs all that the lab is waiting for. When time runs out or a signal comes, it closes the lab. */
void tries_run(struct subject *subject, struct target target, struct lab *lab,
               const neighbour_list *neighbours);

/* Runs one experiment, and returns the target's failure or NULL. */
const struct outcome *tries_run_one(struct subject *subject, struct target target,
                                    struct experiment experiment);

/* The shell command that does the same as an experiment. `failure` says what it takes to see that.
 */
const char *tries_command(struct subject *subject, struct program_run *program,
                          const struct experiment *asked, const struct outcome *failure);

#endif
