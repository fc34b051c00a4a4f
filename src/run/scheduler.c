#include "run/scheduler.h"

#include "os/clock.h"
#include "os/env.h"
#include "run/batch_task.h"
#include "run/dispatch.h"

struct scheduler {
    struct schedule schedule;
    void (*start)(struct program_run *program, struct batch batch);
    bool has_news; /* since the programs last advanced */
};

/* Notices the tasks that have ended. */
static void release_workers(struct scheduler *self)
{
    struct schedule *schedule = &self->schedule;
    for (size_t worker = 0; worker < schedule->workers; worker++) {
        struct program_run *program = schedule->assignments[worker].program;
        if (!program || schedule->run->plan.pool.tasks[worker])
            continue;
        schedule->assignments[worker].program = NULL;
        program->running--;
        if (program->state == PROGRAM_LISTING)
            lifecycle_take_listing(program);
        self->has_news = true;
    }
}

static void begin_if_free(const struct schedule *schedule, struct program_run *program)
{
    const struct program_run *all = schedule->programs.items;
    const char *failed_set_up = NULL;
    VEC_EACH (other, &program->program->after)
        if (all[*other].state != PROGRAM_DONE)
            return;
    /* Even an excused failure of a fixture's set-up leaves its users without it. */
    VEC_EACH (set_up, &program->program->set_ups)
        if (all[*set_up].has_failed && !failed_set_up)
            failed_set_up = all[*set_up].program->name;
    lifecycle_begin(program, failed_set_up);
}

static void advance_programs(struct scheduler *self)
{
    struct schedule *schedule = &self->schedule;
    while (self->has_news) {
        self->has_news = false;
        for (size_t i = schedule->first_open; i < schedule->programs.count; i++) {
            struct program_run *program = &schedule->programs.items[i];
            if (program->state == PROGRAM_NEW)
                begin_if_free(schedule, program);
            if (program->state == PROGRAM_ACTIVE) {
                lifecycle_advance(program);
                self->has_news |= program->state == PROGRAM_DONE && program->is_awaited;
            }
            schedule->first_open += i == schedule->first_open && program->state == PROGRAM_DONE;
        }
    }
}

static void assign(struct scheduler *self, struct program_run *program, size_t worker, double now)
{
    struct assignment assignment = {program, now, 0, 0};
    if (program->state == PROGRAM_UNLISTED) {
        lifecycle_start_listing(program);
    } else {
        const struct batch batch =
            dispatch_take(&self->schedule, program, now, &assignment.expected_seconds);
        assignment.cases = batch.cases.count;
        self->start(program, batch);
    }
    program->running++;
    self->schedule.assignments[worker] = assignment;
}

static double fill(void *context)
{
    struct scheduler *self = context;
    struct pool *pool = &self->schedule.run->plan.pool;
    double wake = NEVER;
    for (;;) {
        release_workers(self);
        advance_programs(self);
        double now = clock_now();
        size_t worker = pool_free_worker(pool);
        struct program_run *program = worker < pool->workers && !pool_is_stopped(pool)
                                          ? dispatch_choose(&self->schedule, now, &wake)
                                          : NULL;
        if (!program)
            return wake;
        assign(self, program, worker, now);
    }
}

static void describe(void *context, struct progress *progress)
{
    const struct schedule *schedule = &((const struct scheduler *)context)->schedule;
    progress->seconds_left = dispatch_seconds_left(schedule, clock_now());
    VEC_EACH (program, &schedule->programs) {
        progress->done += program->finished;
        progress->total += program->selected;
    }
}

/* A filter that is shared by all tests is expected to empty some of them, but not all. */
static void warn_of_idle_tests(const struct run *run, const program_run_list *programs)
{
    const char *first = NULL;
    size_t idle = 0;
    size_t tests = 0;
    bool is_expected = true;
    VEC_EACH (self, programs) {
        const struct program *program = self->program;
        if (!program->framework || !program->test)
            continue;
        tests++;
        if (self->finished + self->dropped + self->own_messages.count > 0 ||
            !select_may_run(&run->plan.selector, self->selection))
            continue;
        idle++;
        first = str_or(first, program->name);
        const char *variable = program->framework->filter_variable;
        is_expected &= variable && env_get(&run->plan.command.launch.env, variable);
    }
    if (idle > 0 && run->results > 0 && (idle == tests || !is_expected))
        event_warning(run->sink, "%zu of ctest's tests passed without running any case, such as %s",
                      idle, first);
}

void scheduler_run(struct run *run, program_run_list programs,
                   void (*start)(struct program_run *program, struct batch batch))
{
    struct plan *plan = &run->plan;
    struct pool *pool = &plan->pool;
    struct scheduler self = {{run, programs, 0,
                              ARENA_ARRAY(plan->arena, struct assignment, pool->workers),
                              pool->workers},
                             start,
                             true};
    pool_run(pool,
             &(struct task_source){fill, plan->mode == MODE_AS_WRITTEN ? NULL : describe, &self});
    release_workers(&self);
    VEC_EACH (program, &programs) {
        pool->is_cut_short |= pool->stop && lifecycle_has_work(program);
        if (program->state == PROGRAM_NEW && !pool->stop)
            lifecycle_fail(program, "its DEPENDS or fixtures form a cycle");
        if (program->state != PROGRAM_DONE)
            lifecycle_finish(program, pool->stop_reason);
    }
    warn_of_idle_tests(run, &programs);
}

/* A file that the command asks its programs to write is put together from their results. */
static void deliver_reports(const struct run *run, const program_run_list *programs)
{
    struct arena *arena = run->plan.arena;
    const char *junit = run->plan.command.ctest.junit;
    VEC(struct report_request) requests = {0};
    if (junit)
        VEC_PUSH(arena, &requests, (struct report_request){.path = junit, .run = run->position});
    VEC_EACH (program, programs) {
        const char *path = program->program->request.report;
        if (!path || program->has_written_report)
            continue;
        size_t at = 0;
        while (at < requests.count && !str_equal(requests.items[at].path, path))
            at++;
        if (at == requests.count)
            VEC_PUSH(
                arena, &requests,
                (struct report_request){.path = path,
                                        .run = run->position,
                                        .suite_length = program->program->request.suite_length});
        VEC_PUSH(arena, &requests.items[at].programs, program->program->position);
    }
    VEC_EACH (request, &requests)
        event_emit(run->sink, &(struct event){EVENT_REPORT_WANTED, .report = *request});
}

void scheduler_run_programs(struct run *run)
{
    const program_run_list programs = lifecycle_create_all(run);
    scheduler_run(run, programs, batch_task_start);
    deliver_reports(run, &programs);
}
