/* The time that a job may spend on examining its failures. It is as much as the tests themselves
 * took, plus a few seconds. All times are sums over processes. */
#ifndef RTEST_INQUIRY_BUDGET_H
#define RTEST_INQUIRY_BUDGET_H

#include "inquiry/trial.h"

#define BUDGET_SPARE_SECONDS 5.0
/* The spare time for finishing a proof, while that can still turn the job green. */
#define BUDGET_FINISHING_SECONDS 20.0

/* All programs of a job share one. Zeroed, it is ready. */
struct budget {
    double earned;
    double spent;
    double spent_alone; /* with the other workers idle, since the job turned red */
    bool is_red;        /* so experiments can only improve the report */
};

/* Whether an experiment that is expected to take this long may start. */
bool budget_allows(const struct budget *budget, const struct experiment *experiment,
                   double seconds);

/* `seconds` is negative to take back an estimate that was too high. */
void budget_charge(struct budget *budget, const struct experiment *experiment, double seconds);

#endif
