#include "schedule/timing.h"

static const double SHORTEST_CASE = 10e-6;
static const double INSTANT_CASE = 500e-6;
static const size_t BULK_CASES = 500;
static const double NOTICEABLE_DELAY = 1.3;
static const double CHEAP_START = 0.05;
/* So many long first cases are no chance. */
static const size_t CONVINCING_STARTS = 6;
static const double SHORTEST_START = 0.002;
/* The cases that a process gets through in this time are a sample to plan by. */
static const double SAMPLE_SECONDS = 0.15;
/* One slow first case may be just that, and not a GPU warming up. */
static const double LONGEST_UNCONFIRMED_WARM_UP = 1.0;

static double timed_mean(const struct timing *timing)
{
    return MAX(timing->timed_seconds / (double)MAX(timing->timed_cases, 1), SHORTEST_CASE);
}

double timing_mean(const struct timing *timing)
{
    if (timing->past_mean >= 0)
        return MAX(timing->past_mean, SHORTEST_CASE);
    return timing->has_sample ? timed_mean(timing) : -1;
}

bool timing_is_bulk(const struct timing *timing, size_t cases)
{
    double mean = timing_mean(timing);
    return cases >= BULK_CASES && mean >= 0 && mean < INSTANT_CASE;
}

struct start_cost timing_start_cost(const struct timing *timing)
{
    const struct start_cost *past = timing->past;
    struct start_cost cost = timing->seen;
    cost.total = timing->starts > 0 ? cost.total + timing->exit : timing->listing;
    bool is_measured = timing->starts > 0 && timing->exit > 0;
    if (past && (!is_measured || (!timing->started_alone && past->total < cost.total))) {
        cost.total = past->total;
        cost.warm_up = past->warm_up;
    }
    cost.total = MAX(cost.total, SHORTEST_START);
    /* Until shown otherwise, the part that a listing does not pay is taken to queue. But a `main`
     * may open the GPU before it lists. */
    double could_queue = MAX(cost.total - timing->listing, timing->uses_gpu ? cost.total / 2 : 0);
    double alone = cost.total - timing->exit;
    const struct overlap *slowest = &timing->slowest;
    if (slowest->count > 1 && slowest->took > alone * NOTICEABLE_DELAY)
        cost.queue =
            (slowest->finished - slowest->first_launch - alone) / (double)(slowest->count - 1) +
            timing->exit;
    else if (!timing->saw_overlap)
        cost.queue = past ? past->queue : could_queue;
    cost.queue = MIN(cost.queue, could_queue);
    return cost;
}

double timing_start_up(const struct timing *timing)
{
    return timing->listing > 0 || !timing->past ? timing->listing : timing->past->total;
}

bool timing_is_cheap(double start)
{
    return start < CHEAP_START;
}

bool timing_starts_cheaply(const struct timing *timing, bool others_are_cheap)
{
    const struct start_cost cost = timing_start_cost(timing);
    if (timing->uses_gpu)
        return false;
    if (timing->past || (timing->starts > 0 && cost.total < CHEAP_START))
        return cost.total < CHEAP_START;
    return others_are_cheap && timing->starts < CONVINCING_STARTS &&
           cost.total - cost.warm_up < CHEAP_START;
}

struct process_timing timing_launch(struct timing *timing, double now)
{
    struct start_cost cost = timing_start_cost(timing);
    if (timing->seen.processes++ == 0)
        timing->first_launch = now;
    timing->last_launch = now;
    timing->last_ready = MAX(now + cost.total, timing->last_ready + cost.queue);
    return (struct process_timing){.launched = now, .first_expected = -1};
}

static void note_gap(struct timing *timing, double gap)
{
    timing->seen.queue = timing->saw_overlap ? MIN(timing->seen.queue, gap) : gap;
    timing->saw_overlap = true;
}

static void note_start_up(struct timing *timing, const struct process_timing *process,
                          struct overlap *overlap, double now)
{
    double took = now - process->launched;
    bool overlaps = overlap->last && process->launched < overlap->finished;
    timing->started_alone |= !overlaps && timing->last_launch == process->launched;
    /* A start-up of quite another length is of another kind, such as one without a GPU. */
    if (!overlaps || MIN(took, overlap->took) * 4 < MAX(took, overlap->took)) {
        *overlap = (struct overlap){timing, took, process->launched, now, 1};
        return;
    }
    note_gap(timing, now - overlap->finished);
    note_gap(overlap->last, now - overlap->finished);
    *overlap = (struct overlap){timing, took, MIN(overlap->first_launch, process->launched), now,
                                overlap->count + 1};
    if (took > timing->slowest.took)
        timing->slowest = *overlap;
}

static void record_start(struct timing *timing, struct process_timing *process)
{
    double own = process->first_expected >= 0 ? process->first_expected : timed_mean(timing);
    double first = process->first_ended - process->first_started;
    /* A first case that was quicker than expected only shows the most that the warm-up can be. */
    double warm_up = first >= own ? first - own : MIN(first, timing->seen.warm_up);
    if (process->had_context > 0 && process->had_context <= process->first_ended)
        warm_up = MAX(warm_up, process->had_context - process->first_started);
    if (timing->starts == 0 && !timing->past)
        warm_up = MIN(warm_up, LONGEST_UNCONFIRMED_WARM_UP);
    double total = process->first_started - process->launched + warm_up;
    bool was_capped = timing->starts == 1 && timing->seen.warm_up == LONGEST_UNCONFIRMED_WARM_UP;
    if (timing->starts++ == 0 || total < timing->seen.total || was_capped) {
        timing->seen.total = total;
        timing->seen.warm_up = warm_up;
    }
    process->start_is_recorded = true;
}

static void follow_open_case(struct timing *timing, struct process_timing *process, size_t started,
                             double now)
{
    if (process->started > process->counted) {
        timing->seen_seconds += now - process->followed;
        timing->longest_case =
            MAX(timing->longest_case, now - MAX(process->last_ended, process->first_started));
    }
    timing->seen_cases += MAX(started, process->started) - process->started;
    process->started = MAX(started, process->started);
    process->followed = now;
}

void timing_follow(struct timing *timing, struct process_timing *process, struct overlap *overlap,
                   size_t started, size_t ended, double now)
{
    follow_open_case(timing, process, MAX(started, ended), now);
    if (started > 0 && process->first_started == 0)
        process->first_started = now;
    if (ended > process->counted) {
        if (process->counted == 0) {
            process->first_ended = now;
            process->first_started = process->first_started > 0 ? process->first_started : now;
            note_start_up(timing, process, overlap, now);
        } else {
            timing->timed_seconds += now - process->last_ended;
            timing->timed_cases += ended - process->counted;
        }
        process->last_ended = now;
        process->counted = ended;
    }
    if (process->counted == 0)
        return;
    timing->has_sample |=
        timing->timed_cases > 0 && (process->counted == process->cases ||
                                    process->last_ended >= process->first_ended + SAMPLE_SECONDS);
    if (!process->start_is_recorded && (process->first_expected >= 0 || timing->has_sample))
        record_start(timing, process);
}

void timing_finish(struct timing *timing, struct process_timing *process, size_t cases, double now)
{
    if (cases == 0)
        return;
    bool only_first = process->last_ended == process->first_ended;
    if (only_first && (timing->timed_cases == 0 || process->counted != 1)) {
        /* Nothing tells a warm-up from a case here, so it all counts as the cases' own time. */
        double from = process->first_started > 0 ? process->first_started
                                                 : process->launched + timing->listing;
        timing->timed_seconds += MAX((process->counted > 0 ? process->last_ended : now) - from, 0);
        timing->timed_cases += cases;
    }
    timing->has_sample = true;
    double exit = MAX(now - process->last_ended, SHORTEST_CASE);
    if (process->counted == cases)
        timing->exit = timing->exit > 0 ? MIN(timing->exit, exit) : exit;
    if (process->counted > 0 && !process->start_is_recorded)
        record_start(timing, process);
}
