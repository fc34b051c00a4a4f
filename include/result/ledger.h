/* Puts the findings about one program into words, and reports them as its results. */
#ifndef RTEST_RESULT_LEDGER_H
#define RTEST_RESULT_LEDGER_H

#include "inquiry/inquiry.h"
#include "plan/roster.h"
#include "result/origin.h"
#include "result/run.h"

/* Zeroed but for its first two members, it is ready. */
struct ledger {
    struct run *run;
    struct roster *roster;
    struct map own_places; /* a finding's key -> 1 + the index of its place */
    bool has_first_case;   /* so the place with index 0 is taken */
    bool has_failed;       /* excused or not */
    bool has_passed;
    bool is_red;
    bool has_skip;  /* a result whose outcome counts_as_skip */
    bool has_other; /* and any other result */
    bool has_started_case;
    bool has_result;      /* other than `not_run` */
    bool has_inner_rtest; /* that gave results */
};

void ledger_report(struct ledger *self, const struct finding *finding);

/* For an outcome that needs no inquiry. Outside the cases, each message is one result. */
void ledger_report_outcome(struct ledger *self, size_t index, const struct outcome *outcome,
                           const struct origin *origin);

/* When the program is done: an entry that names its whole test is wrong if nothing failed. */
void ledger_check_known_test(struct ledger *self);

#endif
