#include "run/timing.h"

static const double SHORTEST_CASE = 10e-6;
static const double INSTANT_CASE = 500e-6;
static const size_t BULK_CASES = 500;
static const double NOTICEABLE_DELAY = 1.3;
static const double SHORTEST_START = 0.002;
/* The cases that a process gets through in this time are a sample to plan by. */
static const double SAMPLE_SECONDS = 0.15;
/* One slow first case may be just that, and not a GPU warming up. */
static const double LONGEST_UNCONFIRMED_WARM_UP = 1.0;

static double timed_mean(const struct pace *pace)
{
    return MAX(pace->timed_seconds / (double)MAX(pace->timed_cases, 1), SHORTEST_CASE);
}

double pace_mean(const struct pace *pace)
{
    if (pace->past_mean >= 0)
        return MAX(pace->past_mean, SHORTEST_CASE);
    return pace->has_sample ? timed_mean(pace) : -1;
}

bool pace_is_bulk(const struct pace *pace, size_t cases)
{
    double mean = pace_mean(pace);
    return cases >= BULK_CASES && mean >= 0 && mean < INSTANT_CASE;
}

struct start_cost pace_start_cost(const struct pace *pace)
{
    const struct start_cost *past = pace->past;
    struct start_cost cost = pace->seen;
    cost.total = pace->starts > 0 ? cost.total + pace->exit : pace->listing;
    bool is_measured = pace->starts > 0 && pace->exit > 0;
    if (past && (!is_measured || (!pace->started_alone && past->total < cost.total))) {
        cost.total = past->total;
        cost.warm_up = past->warm_up;
    }
    cost.total = MAX(cost.total, SHORTEST_START);
    /* Until shown otherwise, the part that a listing does not pay is taken to queue. */
    double could_queue = MAX(cost.total - pace->listing, 0);
    double alone = cost.total - pace->exit;
    const struct crowd *crowd = &pace->slowest;
    if (crowd->count > 1 && crowd->took > alone * NOTICEABLE_DELAY)
        cost.queue = (crowd->finished - crowd->first_launch - alone) / (double)(crowd->count - 1) +
                     pace->exit;
    else if (!pace->saw_overlap)
        cost.queue = past ? past->queue : could_queue;
    cost.queue = MIN(cost.queue, could_queue);
    return cost;
}

struct stopwatch pace_launch(struct pace *pace, double now)
{
    struct start_cost cost = pace_start_cost(pace);
    if (pace->seen.processes++ == 0)
        pace->first_launch = now;
    pace->last_launch = now;
    pace->gate = MAX(now + cost.total, pace->gate + cost.queue);
    return (struct stopwatch){.launched = now, .first_expected = -1};
}

static void note_gap(struct pace *pace, double gap)
{
    pace->seen.queue = pace->saw_overlap ? MIN(pace->seen.queue, gap) : gap;
    pace->saw_overlap = true;
}

static void join_crowd(struct pace *pace, const struct stopwatch *watch, struct crowd *last,
                       double now)
{
    double took = now - watch->launched;
    bool overlaps = last->pace && watch->launched < last->finished;
    pace->started_alone |= !overlaps && pace->last_launch == watch->launched;
    /* A start-up of quite another length is of another kind, such as one without a GPU. */
    if (!overlaps || MIN(took, last->took) * 4 < MAX(took, last->took)) {
        *last = (struct crowd){pace, took, watch->launched, now, 1};
        return;
    }
    note_gap(pace, now - last->finished);
    note_gap(last->pace, now - last->finished);
    *last =
        (struct crowd){pace, took, MIN(last->first_launch, watch->launched), now, last->count + 1};
    if (took > pace->slowest.took)
        pace->slowest = *last;
}

static void record_start(struct pace *pace, struct stopwatch *watch)
{
    double own = watch->first_expected >= 0 ? watch->first_expected : timed_mean(pace);
    double warm_up = MAX(watch->first_ended - watch->first_started - own, 0);
    if (pace->starts == 0 && !pace->past)
        warm_up = MIN(warm_up, LONGEST_UNCONFIRMED_WARM_UP);
    double total = watch->first_started - watch->launched + warm_up;
    bool was_capped = pace->starts == 1 && pace->seen.warm_up == LONGEST_UNCONFIRMED_WARM_UP;
    if (pace->starts++ == 0 || total < pace->seen.total || was_capped) {
        pace->seen.total = total;
        pace->seen.warm_up = warm_up;
    }
    watch->start_is_recorded = true;
}

void pace_watch(struct pace *pace, struct stopwatch *watch, struct crowd *last, size_t started,
                size_t ended, double now)
{
    if (started > 0 && watch->first_started == 0)
        watch->first_started = now;
    if (ended > watch->counted) {
        if (watch->counted == 0) {
            watch->first_ended = now;
            watch->first_started = watch->first_started > 0 ? watch->first_started : now;
            join_crowd(pace, watch, last, now);
        } else {
            pace->timed_seconds += now - watch->last_ended;
            pace->timed_cases += ended - watch->counted;
        }
        watch->last_ended = now;
        watch->counted = ended;
    }
    if (watch->counted == 0)
        return;
    pace->has_sample |=
        pace->timed_cases > 0 && (watch->counted == watch->cases ||
                                  watch->last_ended >= watch->first_ended + SAMPLE_SECONDS);
    if (!watch->start_is_recorded && (watch->first_expected >= 0 || pace->has_sample))
        record_start(pace, watch);
}

void pace_finish(struct pace *pace, struct stopwatch *watch, size_t cases, double now)
{
    if (cases == 0)
        return;
    bool only_first = watch->last_ended == watch->first_ended;
    if (only_first && (pace->timed_cases == 0 || watch->counted != 1)) {
        /* Nothing tells a warm-up from a case here, so it all counts as the cases' own time. */
        double from =
            watch->first_started > 0 ? watch->first_started : watch->launched + pace->listing;
        pace->timed_seconds += MAX((watch->counted > 0 ? watch->last_ended : now) - from, 0);
        pace->timed_cases += cases;
    }
    pace->has_sample = true;
    double exit = MAX(now - watch->last_ended, SHORTEST_CASE);
    if (watch->counted == cases)
        pace->exit = pace->exit > 0 ? MIN(pace->exit, exit) : exit;
    if (watch->counted > 0 && !watch->start_is_recorded)
        record_start(pace, watch);
}
