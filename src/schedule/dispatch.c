#include "schedule/dispatch.h"

#include "plan/batch_request.h"
#include "schedule/batch_size.h"
#include "schedule/listing_gain.h"
#include "schedule/packing.h"
#include "schedule/queue.h"
#include "task/admission.h"

/* While a program's first cases have not ended, its processes double this often. */
static const double RAMP_SECONDS = 0.3;
/* A program that has shown a case as long as this is likely to have more of them. */
static const double LONG_CASE = 1;
/* Above any number of seconds. */
static const double UNTRIED = 1e9;

enum {
    /* A larger batch takes neighbouring cases, which make a short filter. */
    LARGEST_SAMPLE = 200
};

static bool has_work(const struct workload *program)
{
    return program->stage == PROGRAM_UNLISTED ||
           (program->stage == PROGRAM_ACTIVE && program->batches.count + program->queue.count > 0);
}

static bool lacks_times(const struct workload *program)
{
    return program->queue.unestimated * 2 > program->queue.count;
}

static const char *obstacle_to(const struct workload *program, struct demand demand)
{
    return admission_obstacle(&program->roster->plan->pool, &demand);
}

/* The cases that have not run wait while failures are examined that may stop the job. */
static const char *obstacle_to_batch(const struct workload *program, const struct batch *batch)
{
    const struct pool *pool = &program->roster->plan->pool;
    enum company company = batch->asked.company;
    if (!batch->trial && pool->workspace->holds_first_runs)
        return "the examination of a failure";
    if (company == COMPANY_NONE || company == COMPANY_NEIGHBOURS)
        return admission_is_idle(pool) ? NULL : "idle workers";
    if (program->running > 0 &&
        (company == COMPANY_OTHER_PROGRAMS || program->is_reserved || program->runs_in_turn ||
         program->roster->catalog.may_ignore_filter))
        return "its own processes";
    return obstacle_to(program, packing_demand_of(program, batch));
}

static bool meet_same_obstacles(const struct batch *a, const struct batch *b)
{
    return a->gpu_memory == b->gpu_memory && a->asked.company == b->asked.company &&
           a->asked.gpu == b->asked.gpu && !a->trial == !b->trial;
}

/* The last batch that can start, or NULL. */
static struct batch *next_batch(const struct workload *program)
{
    const struct batch *refused = NULL;
    for (size_t i = program->batches.count; i-- > 0;) {
        struct batch *batch = &program->batches.items[i];
        if (!(refused && meet_same_obstacles(batch, refused)) && !obstacle_to_batch(program, batch))
            return batch;
        refused = batch;
    }
    return NULL;
}

static const char *obstacle_of(const struct workload *program)
{
    if (program->stage == PROGRAM_UNLISTED)
        return obstacle_to(program,
                           packing_demand(program, program->roster->selection->listing.gpu_memory));
    if (next_batch(program))
        return NULL;
    /* While the first runs are held back, it is an experiment that can start next. */
    VEC_EACH (batch, &program->batches)
        if (batch->trial && program->roster->plan->pool.workspace->holds_first_runs)
            return obstacle_to_batch(program, batch);
    return obstacle_to_batch(program,
                             program->queue.count == 0 && program->batches.count > 0
                                 ? program->batches.items
                                 : &(struct batch){.gpu_memory = program->queue.gpu_memory});
}

/* When one more process of a running program may start. */
static double earliest_start(const struct schedule *schedule, const struct workload *program)
{
    const struct timing *timing = &program->timing;
    if (next_batch(program) || program->split == SPLIT_PROCESS)
        return 0;
    if (timing_mean(timing) < 0 && !forecast_starts_cheaply(schedule, program))
        return timing->first_launch + timing->listing +
               RAMP_SECONDS * floor(log2(2 * (double)program->running));
    /* Start-ups that queue are served in no certain order, so the larger share goes well ahead. On
     * a GPU each also gets the time to show whether that is saturated. */
    return timing->last_launch + timing_start_cost(timing).queue * (timing->uses_gpu ? 1 : 0.5);
}

/* Without times, long cases have to be found before they can be started early. So every program
 * keeps a process going, and those that have shown a long case come even before that. */
static double urgency_of_search(const struct workload *program, double way_to_end)
{
    double longest = program->timing.longest_case;
    double tie_break = (double)program->queue.count / UNTRIED;
    return fmax(fmax(longest, program->running == 0 ? LONG_CASE + tie_break : 0), way_to_end);
}

/* Splitting cannot shorten a program by more than it lasts beyond a few starts. */
static double urgency_by_history(const struct workload *program, double workers)
{
    const struct plan *plan = program->roster->plan;
    double start = program->timing.past ? program->timing.past->total : 0;
    double seconds = program->recalled_seconds;
    double split = history_longest_case(plan->options->history, program->roster->program->name) +
                   seconds / workers;
    return start + fmax(split, fmin(seconds, 2 * start));
}

/* The longest way to the end comes first, and before it whatever tells what work there is. */
static double urgency(const struct schedule *schedule, const struct workload *program)
{
    const struct plan *plan = program->roster->plan;
    const struct ctest_test *test = program->roster->program->test;
    double workers = (double)plan->pool.workers;
    double cost = test && workers > 1 ? test->cost : 0;
    if (!plan_splits(plan))
        return cost != 0 || workers == 1 ? cost : program->recalled_seconds;
    if (program->stage == PROGRAM_UNLISTED && program->roster->processes == 0 &&
        (program->timing.past || program->recalled_seconds > 0) && !program->has_followers &&
        !listing_is_negligible(program))
        return urgency_by_history(program, workers);
    /* Where listings are dear, the first programs' cases show whether further ones would pay. */
    bool is_sample = program->roster->processes == 0 && schedule->backlog.of[BACKLOG_DONE] == 0 &&
                     !program->timing.past && !timing_is_cheap(program->timing.listing);
    if (program->stage == PROGRAM_UNLISTED || program->has_followers || is_sample ||
        (program->batches.count > 0 && (program->running == 0 || next_batch(program))))
        return HUGE_VAL;
    double mean = timing_mean(&program->timing);
    if (lacks_times(program) && program->split == SPLIT_CASE && cost == 0 &&
        program->roster->processes > 0 && forecast_starts_cheaply(schedule, program))
        return urgency_of_search(program, program->recalled_seconds / workers);
    if (mean < 0)
        return program->running > 0
                   ? -1
                   : UNTRIED * (1 + (cost != 0 ? cost : program->recalled_seconds)) +
                         (double)program->queue.count;
    return queue_next_seconds(program, mean) + queue_seconds(program, mean) / workers;
}

void dispatch_update(struct schedule *schedule, struct workload *program)
{
    forecast_recount(schedule, program);
    if (program->running == 0 && !program->line && has_work(program))
        waiting_add(&schedule->waiting, (struct candidate){program, urgency(schedule, program)});
}

struct workload *dispatch_choose(struct schedule *schedule, double now, double *wake)
{
    struct candidate best = waiting_first(&schedule->waiting, obstacle_of);
    for (size_t worker = 0; worker < schedule->pool->workers; worker++) {
        struct workload *program = schedule->assignments[worker].program;
        if (!program || !has_work(program) || pool_is_stopped(&program->roster->plan->pool))
            continue;
        const struct candidate own = {program, urgency(schedule, program)};
        if (!candidate_precedes(&own, &best) || obstacle_of(program))
            continue;
        double earliest = earliest_start(schedule, program);
        if (earliest > now)
            *wake = MIN(*wake, earliest);
        else
            best = own;
    }
    if (best.program && best.program->line)
        waiting_remove(best.program);
    return best.program;
}

static int compare_seconds(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

static double share_of(const struct schedule *schedule, const struct workload *program, double mean,
                       double now)
{
    struct arena scratch = {0};
    size_t workers = schedule->pool->workers;
    double *free_at = ARENA_ARRAY(&scratch, double, workers);
    for (size_t i = 0; i < workers; i++)
        free_at[i] = forecast_free_in(schedule, i, now, mean);
    vec_sort(free_at, workers, sizeof *free_at, compare_seconds);
    /* The workers that the level leaves out are the first to be free, apart from this one. */
    size_t unused = program->timing.uses_gpu ? workers - admission_count_usable(schedule->pool) : 0;
    free_at[unused] = 0;
    const struct start_cost cost = timing_start_cost(&program->timing);
    const struct outlook outlook = {
        .work = forecast_work(schedule, mean) - cost.total,
        .own_work = queue_seconds(program, mean),
        .free_at = free_at + unused,
        .workers = workers - unused,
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
    const double *of = schedule->backlog.of;
    double mean = floor(of[BACKLOG_SELECTED] / MAX(of[BACKLOG_LISTED], 1));
    return (size_t)(of[BACKLOG_SELECTED] + of[BACKLOG_UNLISTED] * MIN(mean, SMALL_PROGRAM_CASES));
}

/* The most cases to take while their own times are unknown. Until some program has been seen to
 * start, a cheap listing is taken for a cheap start, since that risks one start for each worker. */
static size_t limit_without_times(const struct schedule *schedule, const struct workload *program)
{
    const struct timing *timing = &program->timing;
    const struct start_cost cost = timing_start_cost(timing);
    bool is_cheap =
        timing_starts_cheaply(timing, schedule->backlog.of[BACKLOG_CHEAP] >= (timing->starts > 0));
    double own_mean = fmax(timing->seen_seconds / (double)MAX(timing->seen_cases, 1),
                           program->recalled_seconds / (double)program->roster->selected);
    bool is_measured = timing->starts > 0 || schedule->backlog.of[BACKLOG_CHEAP] > 0;
    size_t most = is_measured
                      ? batch_size_cautious(cost.total - (is_cheap ? cost.warm_up : 0), is_cheap,
                                            fmax(own_mean, forecast_mean(schedule)))
                      : SIZE_MAX;
    return is_cheap ? MIN(most, batch_size_trusted(program->roster->selected, timing->seen_cases,
                                                   schedule->pool->workers))
                    : most;
}

static index_list take_cases(struct arena *arena, struct schedule *schedule,
                             struct workload *program, double now)
{
    if (program->split == SPLIT_NONE || program->split == SPLIT_PROCESS)
        return queue_take(arena, program, 0, 1, 0);
    double mean = timing_mean(&program->timing);
    if (!lacks_times(program) || (queue_next_is_estimated(program) && mean >= 0))
        return queue_take(arena, program, share_of(schedule, program, MAX(mean, 0), now), SIZE_MAX,
                          MAX(mean, 0));
    if (queue_next_is_estimated(program))
        return queue_take(arena, program, 0, 1, 0);
    size_t most = limit_without_times(schedule, program);
    if (mean < 0)
        return queue_take_sample(
            arena, program,
            MIN(most, batch_size_probe(program->queue.count, expected_cases(schedule),
                                       schedule->pool->workers)));
    /* Long cases tend to be neighbours, so a small batch takes its cases from all over. */
    double share = share_of(schedule, program, mean, now);
    double count = fmin(fmax(round(share / mean), 1), (double)most);
    if (count <= LARGEST_SAMPLE && forecast_starts_cheaply(schedule, program))
        return queue_take_sample(arena, program, (size_t)count);
    return queue_take(arena, program, share, most, mean);
}

static struct batch remove_batch(struct workload *program, struct batch *batch)
{
    const struct batch taken = *batch;
    for (; batch < VEC_LAST(&program->batches); batch++)
        batch[0] = batch[1];
    program->batches.count--;
    return taken;
}

struct batch dispatch_take(struct schedule *schedule, struct assignment *assignment)
{
    struct workload *program = assignment->program;
    double now = assignment->started;
    struct batch *waiting = next_batch(program);
    struct batch batch = {.asked.ordering = batch_request_ordering(program->roster)};
    if (waiting) {
        batch = remove_batch(program, waiting);
    } else {
        batch.asked.cases = take_cases(&assignment->arena, schedule, program, now);
        program->first_runs++;
        batch.gpu_memory = program->queue.gpu_memory;
    }
    /* What does not fit into one process's filter waits for another. */
    for (index_list *cases = &batch.asked.cases;
         !batch.trial && !batch_request_fits(program->roster, &batch.asked);) {
        size_t half = cases->count / 2;
        packing_add_first_run(program, &(index_list){cases->items + half, cases->count - half, 0});
        cases->count = half;
    }
    program->is_reserved = batch.asked.company == COMPANY_OTHER_PROGRAMS;

    const struct start_cost cost = timing_start_cost(&program->timing);
    double mean = timing_mean(&program->timing);
    assignment->is_first_run = !batch.trial;
    assignment->cases = batch.asked.cases.count;
    assignment->is_guess = program->timing.past_mean < 0;
    double ready = MAX(cost.total, program->timing.last_ready + cost.queue - now);
    if (batch.asked.is_whole && program->recalled_seconds > 0)
        assignment->expected_seconds = ready + program->recalled_seconds;
    else
        assignment->expected_seconds =
            mean < 0 ? -1 : ready + queue_seconds_of(program, &batch.asked.cases, mean);
    return batch;
}
