#include "schedule/forecast.h"

#include "schedule/queue.h"
#include "task/admission.h"
#include "task/task.h"

/* A case that has run for less than this is no surprise, whatever was expected. */
static const double NOTICEABLE_SECONDS = 1;

static double batch_seconds(const struct workload *program, const struct batch *batch, double mean)
{
    return batch->asked.is_whole ? program->recalled_seconds
                                 : (double)batch->asked.cases.count * mean;
}

static void count_work(const struct workload *program, double *of)
{
    double mean = timing_mean(&program->timing);
    double start = timing_start_cost(&program->timing).total;
    if (mean < 0 && program->recalled_seconds > 0)
        mean = program->recalled_seconds / (double)MAX(program->roster->selected, 1);
    of[BACKLOG_SECONDS] =
        program->queue.count > 0 ? start + queue_seconds(program, MAX(mean, 0)) : 0;
    of[BACKLOG_UNTIMED_CASES] = mean < 0 ? (double)program->queue.unestimated : 0;
    VEC_EACH (batch, &program->batches)
        of[batch->gpu_memory == GPU_TO_ITSELF ? BACKLOG_SERIAL_SECONDS : BACKLOG_SECONDS] +=
            start + batch_seconds(program, batch, MAX(mean, 0));
}

static struct backlog backlog_of(const struct workload *program)
{
    const struct timing *timing = &program->timing;
    size_t expected = program->stage == PROGRAM_DONE ? 0 : program->recalled_cases;
    struct backlog backlog = {{
        [BACKLOG_SELECTED] = (double)MAX(program->roster->selected, expected),
        [BACKLOG_FINISHED] = (double)program->finished,
        [BACKLOG_SEEN_SECONDS] = timing->seen_seconds,
        [BACKLOG_SEEN_CASES] = (double)timing->seen_cases,
        [BACKLOG_STARTED] = timing->seen.processes > 0,
        [BACKLOG_DONE] = timing->seen.processes > 0 && program->stage == PROGRAM_DONE,
        [BACKLOG_LISTINGS] = timing->listing > 0,
        [BACKLOG_LISTING_SECONDS] = timing->listing,
    }};
    backlog.of[program->stage < PROGRAM_ACTIVE ? BACKLOG_UNLISTED : BACKLOG_LISTED] = 1;
    if (timing->starts > 0)
        backlog.of[BACKLOG_CHEAP] = timing_starts_cheaply(timing, false) ? 1 : -1;
    if (program->roster->plan->pool.stop)
        return backlog;
    if (program->stage == PROGRAM_ACTIVE) {
        count_work(program, backlog.of);
    } else if (program->stage < PROGRAM_ACTIVE) {
        backlog.of[BACKLOG_SECONDS] =
            program->recalled_seconds + (timing->past ? timing->past->total : 0);
        backlog.of[BACKLOG_UNKNOWN] = program->recalled_seconds == 0;
    }
    return backlog;
}

void forecast_recount(struct schedule *schedule, struct workload *program)
{
    const struct backlog now = backlog_of(program);
    for (size_t i = 0; i < BACKLOG_ITEMS; i++)
        schedule->backlog.of[i] += now.of[i] - program->counted.of[i];
    program->counted = now;
}

double forecast_work(const struct schedule *schedule, double guess)
{
    const double *of = schedule->backlog.of;
    return MAX(of[BACKLOG_SECONDS], 0) + of[BACKLOG_UNTIMED_CASES] * guess;
}

double forecast_mean(const struct schedule *schedule)
{
    const double *of = schedule->backlog.of;
    return MAX(of[BACKLOG_SEEN_SECONDS], 0) / MAX(of[BACKLOG_SEEN_CASES], 1);
}

bool forecast_starts_cheaply(const struct schedule *schedule, const struct workload *program)
{
    return timing_starts_cheaply(&program->timing, schedule->backlog.of[BACKLOG_CHEAP] > 0);
}

/* For how long the worker's open case has run beyond what was expected of its batch. */
static double overrun_of(const struct schedule *schedule, size_t worker, double now)
{
    const struct assignment *assignment = &schedule->assignments[worker];
    const struct task *task = schedule->pool->tasks[worker];
    if (!assignment->program || !task)
        return 0;
    double open = now - task->activity_since;
    if (assignment->is_guess)
        return MAX(open - 2 * MAX(timing_mean(&assignment->program->timing), 0), 0);
    return MAX(MIN(open, now - assignment->started - assignment->expected_seconds), 0);
}

double forecast_free_in(const struct schedule *schedule, size_t worker, double now, double guess)
{
    const struct assignment *assignment = &schedule->assignments[worker];
    const struct task *task = schedule->pool->tasks[worker];
    if (!assignment->program || !task)
        return 0;
    const struct timing *timing = &assignment->program->timing;
    double mean = timing_mean(timing) >= 0 ? timing_mean(timing) : guess;
    double expected = assignment->expected_seconds >= 0
                          ? assignment->expected_seconds
                          : timing_start_cost(timing).total + (double)assignment->cases * mean;
    double left = assignment->started + expected - now;
    /* Once its cases are under way, their count tells more than the clock does. */
    if (task->cases_ended > 0 && assignment->cases > 0 && (assignment->is_guess || left < 0))
        left = (double)(assignment->cases - MIN(task->cases_ended, assignment->cases)) * mean;
    return MAX(left, 0);
}

double forecast_seconds_left(const struct schedule *schedule, double now)
{
    const double *of = schedule->backlog.of;
    size_t workers = schedule->pool->workers;
    double guess = forecast_mean(schedule);
    if (of[BACKLOG_FINISHED] == 0 && of[BACKLOG_UNTIMED_CASES] + of[BACKLOG_UNKNOWN] > 0)
        return -1;
    /* Programs that are not listed yet are taken to be like those that are. */
    double unseen_cases = of[BACKLOG_UNKNOWN] * of[BACKLOG_SELECTED] / MAX(of[BACKLOG_LISTED], 1);
    double work = forecast_work(schedule, guess) + unseen_cases * guess;
    double longest = 0;
    double overrun = 0;
    for (size_t worker = 0; worker < workers; worker++) {
        double left = forecast_free_in(schedule, worker, now, guess);
        longest = MAX(longest, left);
        overrun = fmax(overrun, overrun_of(schedule, worker, now));
        work += left;
    }
    double left = MAX(longest, work / (double)admission_count_usable(schedule->pool)) +
                  MAX(of[BACKLOG_SERIAL_SECONDS], 0);
    /* A case that has run long may well take as long again, and would then decide the end. */
    return overrun > MAX(left, NOTICEABLE_SECONDS) ? -1 : left;
}
