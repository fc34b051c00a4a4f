#include "inquiry/budget.h"

static bool idles_other_workers(const struct experiment *experiment)
{
    return experiment->company == COMPANY_NONE || experiment->company == COMPANY_NEIGHBOURS;
}

bool budget_allows(const struct budget *budget, const struct experiment *experiment, double seconds)
{
    if (experiment->need == NEED_ALWAYS)
        return true;
    if (experiment->need == NEED_TO_FINISH && !budget->is_red)
        return budget->spent + seconds <= budget->earned + BUDGET_FINISHING_SECONDS;
    /* Such experiments run one after another, which would keep a red job's report waiting. */
    if (budget->is_red && idles_other_workers(experiment) &&
        budget->spent_alone + seconds > BUDGET_SPARE_SECONDS)
        return false;
    return budget->spent + seconds <= budget->earned + BUDGET_SPARE_SECONDS;
}

void budget_charge(struct budget *budget, const struct experiment *experiment, double seconds)
{
    if (experiment->need == NEED_ALWAYS)
        return;
    budget->spent += seconds;
    budget->spent_alone += budget->is_red && idles_other_workers(experiment) ? seconds : 0;
}
