#include "run/scheduler.h"

#include "os/clock.h"
#include "os/env.h"
#include "run/batch_task.h"
#include "run/dispatch.h"
#include "task/admission.h"

struct scheduler {
    struct arena arena;
    struct schedule schedule;
    void (*start)(struct program_run *program, struct batch batch);
    VEC(struct program_run *) news; /* programs that may be able to advance, from `next_news` on */
    size_t next_news;
    struct notes *notes;
    double followed; /* when the level was last updated */
};

static void add_news(struct scheduler *self, struct program_run *program)
{
    VEC_PUSH(&self->arena, &self->news, program);
}

/* Notices the tasks that have ended. The others have got on with their cases. */
static void release_workers(struct scheduler *self)
{
    struct schedule *schedule = &self->schedule;
    for (size_t worker = 0; worker < schedule->pool->workers; worker++) {
        struct program_run *program = schedule->assignments[worker].program;
        if (program && schedule->pool->tasks[worker]) {
            schedule_recount(schedule, program);
        } else if (program) {
            arena_free(&schedule->assignments[worker].arena);
            schedule->assignments[worker].program = NULL;
            program->running--;
            if (program->state == PROGRAM_LISTING)
                lifecycle_take_listing(program);
            add_news(self, program);
        }
    }
}

/* Even an excused failure of a fixture's set-up leaves its users without it. */
static const char *find_failed_set_up(const struct program_run *program)
{
    const struct program_run *all = program - program->program->position;
    VEC_EACH (set_up, &program->program->set_ups)
        if (all[*set_up].has_failed)
            return all[*set_up].program->name;
    return NULL;
}

static void advance(struct scheduler *self, struct program_run *program)
{
    if (pool_is_stopped(&program->run->plan.pool)) {
        schedule_recount(&self->schedule, program);
        return;
    }
    if (program->state == PROGRAM_NEW && program->awaited == 0)
        lifecycle_begin(program, find_failed_set_up(program));
    if (program->state == PROGRAM_ACTIVE)
        lifecycle_advance(program);
    dispatch_update(&self->schedule, program);
    if (program->state != PROGRAM_DONE || program->schedule.has_left)
        return;
    program->schedule.has_left = true;
    VEC_EACH (follower, &program->followers)
        if (--(*follower)->awaited == 0)
            add_news(self, *follower);
}

static void assign(struct scheduler *self, struct program_run *program, double now)
{
    struct schedule *schedule = &self->schedule;
    struct assignment assignment = {.program = program, .started = now};
    if (program->state == PROGRAM_UNLISTED)
        lifecycle_start_listing(program);
    else
        self->start(program, dispatch_take(schedule, &assignment));
    /* The new task is the one that has no assignment. There is none if the batch was dropped. */
    size_t worker = 0;
    while (worker < schedule->pool->workers &&
           (!schedule->pool->tasks[worker] || schedule->assignments[worker].program))
        worker++;
    if (worker < schedule->pool->workers) {
        schedule->assignments[worker] = assignment;
        program->running++;
    } else {
        arena_free(&assignment.arena);
    }
    add_news(self, program);
}

static bool has_free_worker(const struct schedule *schedule)
{
    return admission_choose_worker(schedule->pool, &(struct demand){.spares_gpu = true}) <
           schedule->pool->workers;
}

static void follow_level(struct scheduler *self)
{
    struct pool *pool = self->schedule.pool;
    double now = clock_now();
    size_t usable = admission_count_usable(pool);
    if (usable < pool->workers && self->followed > 0)
        notes_add_level(self->notes, usable, pool->workers, now - self->followed);
    self->followed = now;
    admission_update_level(pool, now);
}

static double fill(void *context)
{
    struct scheduler *self = context;
    double wake = NEVER;
    release_workers(self);
    follow_level(self);
    for (;;) {
        while (self->next_news < self->news.count)
            advance(self, self->news.items[self->next_news++]);
        self->next_news = self->news.count = 0;
        double now = clock_now();
        struct program_run *program =
            has_free_worker(&self->schedule) ? dispatch_choose(&self->schedule, now, &wake) : NULL;
        if (!program)
            return wake;
        assign(self, program, now);
    }
}

static void describe(void *context, struct progress *progress)
{
    const struct schedule *schedule = &((const struct scheduler *)context)->schedule;
    progress->seconds_left = schedule_seconds_left(schedule, clock_now());
    progress->done = (size_t)schedule->backlog.of[BACKLOG_FINISHED];
    progress->total = (size_t)schedule->backlog.of[BACKLOG_SELECTED];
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

static void finish_programs(struct run *run, const program_run_list *programs)
{
    struct pool *pool = &run->plan.pool;
    VEC_EACH (program, programs) {
        pool->is_cut_short |= pool->stop && lifecycle_has_work(program);
        if (program->state == PROGRAM_NEW && !pool->stop)
            lifecycle_fail(program, "its DEPENDS or fixtures form a cycle");
        if (program->state != PROGRAM_DONE)
            lifecycle_finish(program, pool->stop_reason);
    }
    warn_of_idle_tests(run, programs);
}

/* `programs` has a list for each run. */
static void run_together(struct run *const *runs, const program_run_list *programs, size_t count,
                         void (*start)(struct program_run *program, struct batch batch))
{
    const struct plan *plan = &runs[0]->plan;
    struct pool *pool = &runs[0]->plan.pool;
    struct scheduler self = {
        .schedule = {.pool = pool}, .start = start, .notes = &runs[0]->runner->notes};
    self.schedule.assignments = ARENA_ARRAY(&self.arena, struct assignment, pool->workers);
    self.schedule.waiting.arena = &self.arena;
    for (size_t i = 0; i < count; i++) {
        runs[i]->start_ups = &self.schedule.start_ups;
        VEC_EACH (program, &programs[i]) {
            program->schedule.rank =
                plan->options->seed > 0
                    ? (size_t)hash_text(plan->options->seed, program->program->name)
                    : self.news.count;
            add_news(&self, program);
        }
    }
    pool_run(pool,
             &(struct task_source){fill, plan->mode == MODE_AS_WRITTEN ? NULL : describe, &self});
    for (size_t i = 0; i < count; i++)
        finish_programs(runs[i], &programs[i]);
    arena_free(&self.arena);
}

void scheduler_run(struct run *run, program_run_list programs,
                   void (*start)(struct program_run *program, struct batch batch))
{
    run_together(&run, &programs, 1, start);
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

void scheduler_run_programs(struct run *const *runs, size_t count)
{
    program_run_list *programs = ARENA_ARRAY(runs[0]->plan.arena, program_run_list, count);
    for (size_t i = 0; i < count; i++)
        programs[i] = lifecycle_create_all(runs[i]);
    run_together(runs, programs, count, batch_task_start);
    for (size_t i = 0; i < count; i++)
        deliver_reports(runs[i], &programs[i]);
}
