#include "run/dispatch.h"

#include "os/clock.h"
#include "run/batch_size.h"
#include "run/queue.h"

static const double GUESSED_CASE = 0.01;
/* While a program's first cases have not ended, its processes double this often. */
static const double RAMP_SECONDS = 0.3;
/* Starts cheaper than this are spent freely on guarding against a sample that misled. */
static const double CHEAP_START = 0.05;

static size_t slots_of(const struct crew *crew, const struct unit *unit)
{
    const struct ctest_test *test = unit->program->test;
    return !test ? 1 : test->serial ? crew->workers : MIN(test->processors, crew->workers);
}

static bool share_a_lock(const struct unit *a, const struct unit *b)
{
    if (a->program->test && b->program->test)
        VEC_EACH (lock, &a->program->test->locks)
            if (str_list_has(&b->program->test->locks, *lock))
                return true;
    return false;
}

static bool has_room(const struct crew *crew, const struct unit *unit)
{
    size_t slots = slots_of(crew, unit);
    for (size_t i = 0; i < crew->workers; i++) {
        const struct task *task = crew->tasks[i];
        if (task && share_a_lock(unit, task->unit))
            return false;
        slots += task ? slots_of(crew, task->unit) : 0;
    }
    return slots <= crew->workers;
}

static double mean_or(const struct unit *unit, double guess)
{
    double mean = pace_mean(&unit->pace);
    return mean >= 0 ? mean : guess;
}

/* When one more process of the unit may start. */
static double earliest_start(const struct unit *unit)
{
    const struct pace *pace = &unit->pace;
    if (unit->running == 0 || unit->groups.count > 0 || unit->split == SPLIT_PROCESS)
        return 0;
    if (pace_mean(pace) < 0)
        return pace->first_launch + pace->listing +
               RAMP_SECONDS * floor(log2(2 * (double)unit->running));
    /* Start-ups that queue are served in no certain order, so the larger share goes well ahead. */
    return pace->last_launch + pace_start_cost(pace).queue / 2;
}

/* Listings come first, since they tell what work there is; then the longest way to the end. */
static double urgency(const struct crew *crew, const struct unit *unit)
{
    const struct ctest_test *test = unit->program->test;
    double cost = test && crew->workers > 1 ? test->cost : 0;
    if (!crew->splits)
        return cost;
    if (unit->state == UNIT_UNLISTED || unit->groups.count > 0 || unit->is_awaited)
        return HUGE_VAL;
    double mean = pace_mean(&unit->pace);
    if (mean < 0)
        return unit->running > 0 ? -1 : 1e9 + 1e9 * cost + (double)unit->waiting;
    return queue_next_seconds(unit, mean) + queue_seconds(unit, mean) / (double)crew->workers;
}

struct unit *dispatch_choose(struct crew *crew, double now, double *wake)
{
    struct unit *best = NULL;
    double best_urgency = 0;
    for (size_t i = crew->first_open; i < crew->units.count; i++) {
        struct unit *unit = &crew->units.items[i];
        bool has_work = unit->state == UNIT_UNLISTED ||
                        (unit->state == UNIT_READY &&
                         (unit->groups.count > 0 || (unit->waiting > 0 && !unit->is_unstable)));
        if (!has_work)
            continue;
        double own = urgency(crew, unit);
        if ((best && own <= best_urgency) || !has_room(crew, unit))
            continue;
        double earliest = earliest_start(unit);
        if (earliest > now) {
            *wake = MIN(*wake, earliest);
            continue;
        }
        best = unit;
        best_urgency = own;
    }
    return best;
}

static double unassigned_work(const struct crew *crew, const struct unit *except, double guess)
{
    double work = 0;
    for (size_t i = crew->first_open; i < crew->units.count; i++) {
        const struct unit *unit = &crew->units.items[i];
        if (unit->state < UNIT_READY)
            work += history_program_seconds(crew->turn->options->history, unit->program->name);
        else if (unit->state == UNIT_READY && unit->waiting > 0)
            work += queue_seconds(unit, mean_or(unit, guess)) +
                    (unit == except ? 0 : pace_start_cost(&unit->pace).total);
    }
    return work;
}

static double seconds_left_of(const struct task *task, double now, double guess)
{
    if (!task)
        return 0;
    double expected = task->expected_seconds;
    if (expected < 0)
        expected = pace_start_cost(&task->unit->pace).total +
                   (double)task->cases * mean_or(task->unit, guess);
    return MAX(task->started + expected - now, 0);
}

static int compare_seconds(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

static double share_of(const struct crew *crew, const struct unit *unit, double mean, double now)
{
    struct arena scratch = {0};
    double *free_at = ARENA_ARRAY(&scratch, double, crew->workers);
    for (size_t i = 0; i < crew->workers; i++)
        free_at[i] = seconds_left_of(crew->tasks[i], now, mean);
    vec_sort(free_at, crew->workers, sizeof *free_at, compare_seconds);
    const struct start_cost cost = pace_start_cost(&unit->pace);
    const struct outlook outlook = {
        .work = unassigned_work(crew, unit, mean),
        .own_work = queue_seconds(unit, mean),
        .free_at = free_at,
        .workers = crew->workers,
        .start = cost.total,
        .queue = cost.queue,
        .gate = unit->pace.gate - now,
    };
    double share = batch_size_share(&outlook);
    arena_free(&scratch);
    return share >= outlook.own_work ? HUGE_VAL : share;
}

/* Programs that are still being listed count as being of the same size as the others. */
static size_t expected_cases(const struct crew *crew)
{
    size_t cases = 0;
    size_t listed = 0;
    size_t unlisted = 0;
    VEC_EACH (unit, &crew->units) {
        cases += unit->selected;
        listed += unit->state >= UNIT_READY;
        unlisted += unit->state < UNIT_READY;
    }
    return cases + unlisted * MIN(cases / MAX(listed, 1), SMALL_PROGRAM_CASES);
}

static struct group take(struct crew *crew, struct unit *unit, double now)
{
    if (unit->groups.count > 0)
        return unit->groups.items[--unit->groups.count];
    if (unit->split == SPLIT_NONE || unit->split == SPLIT_PROCESS)
        return queue_take(unit, 0, 1, 0);
    double mean = pace_mean(&unit->pace);
    if (mean < 0)
        return queue_take_sample(
            unit, batch_size_probe(unit->waiting, expected_cases(crew), crew->workers));
    size_t most = SIZE_MAX;
    if (unit->waiting_unknown * 2 > unit->waiting &&
        pace_start_cost(&unit->pace).total < CHEAP_START)
        most = (unit->selected + crew->workers - 1) / crew->workers;
    return queue_take(unit, share_of(crew, unit, mean, now), most, mean);
}

struct group dispatch_take(struct crew *crew, struct unit *unit, double now, double *seconds)
{
    struct group group = take(crew, unit, now);
    const struct start_cost cost = pace_start_cost(&unit->pace);
    double mean = pace_mean(&unit->pace);
    *seconds = mean < 0 ? -1
                        : MAX(cost.total, unit->pace.gate + cost.queue - now) +
                              queue_group_seconds(unit, &group, mean);
    return group;
}

double dispatch_seconds_left(const struct crew *crew, double now)
{
    /* Programs that have not started are taken to be like those that have. */
    double seconds = 0;
    size_t cases = 0;
    bool has_history = false;
    VEC_EACH (unit, &crew->units) {
        seconds += unit->pace.timed_seconds;
        cases += unit->pace.timed_cases;
        has_history |= unit->pace.past_mean >= 0;
    }
    if (cases == 0 && !has_history)
        return -1;
    double guess = cases > 0 ? seconds / (double)cases : GUESSED_CASE;
    double work = unassigned_work(crew, NULL, guess);
    double longest = 0;
    for (size_t i = 0; i < crew->workers; i++) {
        double left = seconds_left_of(crew->tasks[i], now, guess);
        longest = MAX(longest, left);
        work += left;
    }
    return MAX(longest, work / (double)crew->workers);
}
