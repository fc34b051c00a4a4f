/* Takes a case of an earlier job through inquiry/diagnosis.h, and puts the answer into words. */
#ifndef RTEST_DIAGNOSE_EXAMINE_H
#define RTEST_DIAGNOSE_EXAMINE_H

#include "diagnose/explanation.h"
#include "diagnose/subject.h"

/* For an open subject. It returns what it has when the subject's deadline or a signal comes. */
struct explanation examine(struct subject *subject);

/* The key of report/causes.h for a failure whose place is known; else NULL. `failure` may be NULL.
 */
const char *examine_place_of(struct arena *arena, const struct outcome *failure);
/* That of one try of the subject alone. */
const char *examine_place_alone(struct subject *subject);

#endif
