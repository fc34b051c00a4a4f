/* Tells a framework which cases a process is to run. */
#ifndef RTEST_PLAN_BATCH_REQUEST_H
#define RTEST_PLAN_BATCH_REQUEST_H

#include "inquiry/trial.h"
#include "plan/roster.h"

/* All but the process's files and its port. */
struct batch_request batch_request_for(struct arena *arena, struct roster *roster,
                                       const struct experiment *asked);

/* The ordering of a first run. */
struct ordering batch_request_ordering(const struct roster *roster);

/* For the observer of a process that runs as its command says. */
struct expectation batch_request_expect(struct roster *roster, const struct experiment *asked);

/* Whether one process can be asked for all these cases. */
bool batch_request_fits(struct roster *roster, const struct experiment *asked);

#endif
