#include "schedule/batch_size.h"

#include <stdint.h>

#include "base/arena.h"

/* A share of more than this many start-ups is halved, to leave room for wrong estimates. */
static const double STARTS_WORTH_HEDGING = 10;
static const double SMALLEST_SHARE = 0.01;

/* How many starts a batch of unknown cases is to last, which bounds what the starts add. */
static const double CHEAP_STARTS_PER_BATCH = 30;
static const double DEAR_STARTS_PER_BATCH = 100;

enum {
    FEW_DEATHS = 8,
    LARGEST_PROBE = 200,
};

static double first_ready(const struct outlook *outlook)
{
    return MAX(outlook->start, outlook->last_ready + outlook->queue);
}

/* Spreads the work evenly over the workers, each from the moment its next process would be ready. A
 * worker that would be ready only after the rest are done gets nothing, so starts that do not pay
 * are not made. */
double batch_size_finish(const struct outlook *outlook)
{
    double ready = first_ready(outlook);
    double filled = outlook->work + ready;
    size_t used = 1;
    for (; used < outlook->workers; used++) {
        ready = MAX(outlook->free_at[used] + outlook->start, ready + outlook->queue);
        if (filled / (double)used <= ready)
            break;
        filled += ready;
    }
    return filled / (double)used;
}

double batch_size_share(const struct outlook *outlook)
{
    double share = batch_size_finish(outlook) - first_ready(outlook);
    double smallest = MAX(outlook->start / 2, SMALLEST_SHARE);
    double hedged = MAX(share / 2, STARTS_WORTH_HEDGING * MAX(outlook->start, SMALLEST_SHARE));
    /* Holding back less than a start or two leaves no room for anything. */
    share = MAX(share - hedged < 2 * outlook->start ? share : hedged, smallest);
    return outlook->own_work - share < smallest ? outlook->own_work : share;
}

size_t batch_size_cautious(double start, bool is_cheap, double mean)
{
    double seconds = start * (is_cheap ? CHEAP_STARTS_PER_BATCH : DEAR_STARTS_PER_BATCH);
    return seconds >= mean * INT32_MAX ? SIZE_MAX : MAX((size_t)(seconds / mean), 1);
}

size_t batch_size_trusted(size_t own_cases, size_t seen_cases, size_t workers)
{
    return MAX((own_cases + workers - 1) / workers, seen_cases);
}

size_t batch_size_after_deaths(size_t own_cases, size_t deaths)
{
    return deaths <= FEW_DEATHS ? SIZE_MAX
                                : MAX(own_cases * FEW_DEATHS / deaths, SMALL_PROGRAM_CASES);
}

size_t batch_size_probe(size_t own_cases, size_t all_cases, size_t workers)
{
    size_t size = MIN(MAX(own_cases / workers, SMALL_PROGRAM_CASES), LARGEST_PROBE);
    size = MAX(MIN(size, all_cases / (2 * workers)), 1);
    return own_cases * 4 <= size * 5 ? own_cases : size;
}
