#include "run/dispatch.h"

#include "os/clock.h"
#include "run/batch_size.h"
#include "run/queue.h"

static const double GUESSED_CASE = 0.01;
/* While a program's first cases have not ended, its processes double this often. */
static const double RAMP_SECONDS = 0.3;
/* Starts cheaper than this are spent freely on guarding against a sample that misled. */
static const double CHEAP_START = 0.05;

static double mean_or(const struct program_run *program, double guess)
{
    double mean = timing_mean(&program->timing);
    return mean >= 0 ? mean : guess;
}

/* When one more process of the program may start. */
static double earliest_start(const struct program_run *program)
{
    const struct timing *timing = &program->timing;
    if (program->running == 0 || program->batches.count > 0 || program->split == SPLIT_PROCESS)
        return 0;
    if (timing_mean(timing) < 0)
        return timing->first_launch + timing->listing +
               RAMP_SECONDS * floor(log2(2 * (double)program->running));
    /* Start-ups that queue are served in no certain order, so the larger share goes well ahead. */
    return timing->last_launch + timing_start_cost(timing).queue / 2;
}

/* Listings come first, since they tell what work there is; then the longest way to the end. */
static double urgency(const struct schedule *schedule, const struct program_run *program)
{
    const struct ctest_test *test = program->program->test;
    double cost = test && schedule->workers > 1 ? test->cost : 0;
    if (!plan_splits(&schedule->run->plan))
        return cost;
    if (program->state == PROGRAM_UNLISTED || program->batches.count > 0 || program->is_awaited)
        return HUGE_VAL;
    double mean = timing_mean(&program->timing);
    if (mean < 0)
        return program->running > 0 ? -1 : 1e9 + 1e9 * cost + (double)program->queue.count;
    return queue_next_seconds(program, mean) +
           queue_seconds(program, mean) / (double)schedule->workers;
}

struct program_run *dispatch_choose(struct schedule *schedule, double now, double *wake)
{
    struct program_run *best = NULL;
    double best_urgency = 0;
    for (size_t i = schedule->first_open; i < schedule->programs.count; i++) {
        struct program_run *program = &schedule->programs.items[i];
        bool has_work = program->state == PROGRAM_UNLISTED ||
                        (program->state == PROGRAM_ACTIVE &&
                         (program->batches.count > 0 || program->queue.count > 0));
        if (!has_work)
            continue;
        double own = urgency(schedule, program);
        if ((best && own <= best_urgency) ||
            !pool_has_room(&schedule->run->plan.pool, program->program->test))
            continue;
        double earliest = earliest_start(program);
        if (earliest > now) {
            *wake = MIN(*wake, earliest);
            continue;
        }
        best = program;
        best_urgency = own;
    }
    return best;
}

static double unassigned_work(const struct schedule *schedule, const struct program_run *except,
                              double guess)
{
    double work = 0;
    for (size_t i = schedule->first_open; i < schedule->programs.count; i++) {
        const struct program_run *program = &schedule->programs.items[i];
        if (program->state < PROGRAM_ACTIVE)
            work += history_program_seconds(schedule->run->plan.options->history,
                                            program->program->name);
        else if (program->state == PROGRAM_ACTIVE && program->queue.count > 0)
            work += queue_seconds(program, mean_or(program, guess)) +
                    (program == except ? 0 : timing_start_cost(&program->timing).total);
    }
    return work;
}

static double seconds_left_of(const struct assignment *assignment, double now, double guess)
{
    if (!assignment->program)
        return 0;
    double expected = assignment->expected_seconds;
    if (expected < 0)
        expected = timing_start_cost(&assignment->program->timing).total +
                   (double)assignment->cases * mean_or(assignment->program, guess);
    return MAX(assignment->started + expected - now, 0);
}

static int compare_seconds(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

static double share_of(const struct schedule *schedule, const struct program_run *program,
                       double mean, double now)
{
    struct arena scratch = {0};
    double *free_at = ARENA_ARRAY(&scratch, double, schedule->workers);
    for (size_t i = 0; i < schedule->workers; i++)
        free_at[i] = seconds_left_of(&schedule->assignments[i], now, mean);
    vec_sort(free_at, schedule->workers, sizeof *free_at, compare_seconds);
    const struct start_cost cost = timing_start_cost(&program->timing);
    const struct outlook outlook = {
        .work = unassigned_work(schedule, program, mean),
        .own_work = queue_seconds(program, mean),
        .free_at = free_at,
        .workers = schedule->workers,
        .start = cost.total,
        .queue = cost.queue,
        .last_ready = program->timing.last_ready - now,
    };
    double share = batch_size_share(&outlook);
    arena_free(&scratch);
    return share >= outlook.own_work ? HUGE_VAL : share;
}

/* Programs that are still being listed count as being of the same size as the others. */
static size_t expected_cases(const struct schedule *schedule)
{
    size_t cases = 0;
    size_t listed = 0;
    size_t unlisted = 0;
    VEC_EACH (program, &schedule->programs) {
        cases += program->selected;
        listed += program->state >= PROGRAM_ACTIVE;
        unlisted += program->state < PROGRAM_ACTIVE;
    }
    return cases + unlisted * MIN(cases / MAX(listed, 1), SMALL_PROGRAM_CASES);
}

static index_list take_cases(struct schedule *schedule, struct program_run *program, double now)
{
    if (program->split == SPLIT_NONE || program->split == SPLIT_PROCESS)
        return queue_take(program, 0, 1, 0);
    double mean = timing_mean(&program->timing);
    if (mean < 0)
        return queue_take_sample(
            program,
            batch_size_probe(program->queue.count, expected_cases(schedule), schedule->workers));
    size_t most = SIZE_MAX;
    if (program->queue.unestimated * 2 > program->queue.count &&
        timing_start_cost(&program->timing).total < CHEAP_START)
        most = (program->selected + schedule->workers - 1) / schedule->workers;
    return queue_take(program, share_of(schedule, program, mean, now), most, mean);
}

struct batch dispatch_take(struct schedule *schedule, struct program_run *program, double now,
                           double *seconds)
{
    struct batch batch =
        program->batches.count > 0
            ? program->batches.items[--program->batches.count]
            : (struct batch){BATCH_FIRST, .cases = take_cases(schedule, program, now)};
    const struct start_cost cost = timing_start_cost(&program->timing);
    double mean = timing_mean(&program->timing);
    *seconds = mean < 0 ? -1
                        : MAX(cost.total, program->timing.last_ready + cost.queue - now) +
                              queue_seconds_of(program, &batch.cases, mean);
    return batch;
}

double dispatch_seconds_left(const struct schedule *schedule, double now)
{
    /* Programs that have not started are taken to be like those that have. */
    double seconds = 0;
    size_t cases = 0;
    bool has_history = false;
    VEC_EACH (program, &schedule->programs) {
        seconds += program->timing.timed_seconds;
        cases += program->timing.timed_cases;
        has_history |= program->timing.past_mean >= 0;
    }
    if (cases == 0 && !has_history)
        return -1;
    double guess = cases > 0 ? seconds / (double)cases : GUESSED_CASE;
    double work = unassigned_work(schedule, NULL, guess);
    double longest = 0;
    for (size_t i = 0; i < schedule->workers; i++) {
        double left = seconds_left_of(&schedule->assignments[i], now, guess);
        longest = MAX(longest, left);
        work += left;
    }
    return MAX(longest, work / (double)schedule->workers);
}
