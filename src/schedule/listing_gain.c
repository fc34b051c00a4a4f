#include "schedule/listing_gain.h"

#include "schedule/packing.h"
#include "task/admission.h"

/* A program of unknown length is reckoned to be this many times the mean, since few are long. */
static const double CAUTION = 4;
/* For such a program, a listing that adds less than this share is always worth the insurance. */
static const double INSURANCE = 0.1;
/* Beside cases that take this many seconds, a cheap start is no more than that share. */
static const double LONG_ENOUGH = 0.5;

/* In one process, it ends the run if it outlasts the workers' even share of all that is left. */
bool listing_gains(const struct prospect *prospect)
{
    double start = prospect->start;
    if (prospect->is_guess && (timing_is_cheap(start) || start <= prospect->cases * INSURANCE))
        return true;
    double whole = start + prospect->cases * (prospect->is_guess ? CAUTION : 1);
    double share = (whole + prospect->others) / (double)prospect->workers;
    double split = start + fmax(share + start / 2, start + prospect->longest);
    return whole > split;
}

bool listing_is_negligible(const struct workload *program)
{
    const struct start_cost *past = program->timing.past;
    return past && timing_is_cheap(past->total) && program->recalled_seconds > LONG_ENOUGH;
}

bool listing_pays(const struct schedule *schedule, const struct workload *program, double now)
{
    const double *of = schedule->backlog.of;
    const struct history *history = program->roster->plan->options->history;
    const struct start_cost *past = program->timing.past;
    double usual_start = of[BACKLOG_LISTING_SECONDS] / MAX(of[BACKLOG_LISTINGS], 1);
    double usual_cases = of[BACKLOG_SEEN_SECONDS] / MAX(of[BACKLOG_STARTED], 1);
    bool is_guess = !past && program->recalled_seconds == 0;
    if ((is_guess && of[BACKLOG_DONE] * of[BACKLOG_LISTINGS] == 0) ||
        packing_has_large_cases(program) ||
        (listing_is_negligible(program) && schedule->pool->workers > 1))
        return true;
    struct prospect prospect = {
        .start = past ? past->total : usual_start,
        /* Without a start cost, what is recalled is the time of a whole process. */
        .cases =
            is_guess ? usual_cases : MAX(program->recalled_seconds - (past ? 0 : usual_start), 0),
        .longest = history_longest_case(history, program->roster->program->name),
        .others = forecast_work(schedule, forecast_mean(schedule)) -
                  program->counted.of[BACKLOG_SECONDS] +
                  (of[BACKLOG_UNKNOWN] - program->counted.of[BACKLOG_UNKNOWN]) *
                      (usual_start + usual_cases),
        .workers = admission_count_usable(schedule->pool),
        .is_guess = is_guess,
    };
    for (size_t worker = 0; worker < schedule->pool->workers; worker++)
        prospect.others += forecast_free_in(schedule, worker, now, forecast_mean(schedule));
    return listing_gains(&prospect);
}
