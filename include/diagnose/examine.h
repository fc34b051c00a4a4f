/* The experiments of rtest diagnose, and what follows from them.
 *
 * A failure that comes at random can look like any other kind. So each arrangement is tried several
 * times in a row, and tries that disagree make the failure intermittent. */
#ifndef RTEST_DIAGNOSE_EXAMINE_H
#define RTEST_DIAGNOSE_EXAMINE_H

#include "diagnose/diagnosis.h"
#include "diagnose/subject.h"

/* For an open subject. It returns what it has when the subject's deadline or a signal comes. */
struct diagnosis examine(struct subject *subject);

#endif
