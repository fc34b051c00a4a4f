#include "job/scheduler.h"

#include <math.h>

#include "execute/batch_task.h"
#include "execute/group.h"
#include "job/experiment.h"
#include "job/idle_tests.h"
#include "job/intake.h"
#include "job/lending.h"
#include "job/unlisted.h"
#include "os/clock.h"
#include "schedule/dispatch.h"
#include "schedule/listing_gain.h"
#include "task/admission.h"
#include "task/gpu_resources.h"
#include "task/loop.h"

/* How long the other processes may keep the examination of a failure waiting. */
static const double PATIENCE_SECONDS = 3;

struct scheduler {
    struct arena arena;
    struct schedule schedule;
    struct neighbourhood neighbourhood;
    struct lending lending;
    struct task_source source;
    struct batch_sink sink;
    batch_starter *start;
    VEC(struct program_run *) news; /* programs that may be able to advance, from `next_news` on */
    size_t next_news;
    VEC(struct program_run *) in_line; /* that wait for their turn to begin */
    struct notes *notes;
    double followed;      /* when the level was last updated */
    double sampled;       /* when the idle workers were last counted */
    size_t open_failures; /* that may yet stand, and stop the job */
    double waiting_since; /* for room for their experiments; 0 while one runs */
};

static void add_news(struct scheduler *self, struct program_run *program)
{
    VEC_PUSH(&self->arena, &self->news, program);
}

/* The first runs wait while enough failures are open to stop the job. */
static void update_hold(struct scheduler *self, struct program_run *program)
{
    const struct plan *plan = program->roster.plan;
    size_t open = program->policy.is_urgent && program->workload.stage != PROGRAM_DONE
                      ? program->suspicions + inquiry_open_failures(program->inquiry)
                      : 0;
    size_t enough = plan->command.ctest.stop_on_failure ? 1 : MAX(plan_failures_left(plan), 1);
    self->open_failures += open - program->open_failures;
    program->open_failures = open;
    self->schedule.pool->workspace->holds_first_runs = self->open_failures >= enough;
}

/* Notices the tasks that have ended. The others have got on with their cases. */
static void release_workers(struct scheduler *self)
{
    struct schedule *schedule = &self->schedule;
    double oldest = NEVER;
    for (size_t worker = 0; worker < schedule->pool->workers; worker++) {
        struct assignment *assignment = &schedule->assignments[worker];
        struct workload *program = assignment->program;
        if (program && schedule->pool->tasks[worker]) {
            forecast_recount(schedule, program);
            update_hold(self, program_run_of(program));
            oldest = MIN(oldest, assignment->started);
        } else if (program) {
            arena_free(&assignment->arena);
            assignment->program = NULL;
            program->running--;
            if (program->stage == PROGRAM_LISTING)
                lifecycle_take_listing(program_run_of(program));
            add_news(self, program_run_of(program));
            if (program_run_of(program)->lent_to)
                add_news(self, program_run_of(program)->lent_to);
            program_run_of(program)->lent_to = NULL;
        }
    }
    neighbourhood_release(&self->neighbourhood, oldest);
}

/* Even an excused failure of a fixture's set-up leaves its users without it. */
static const char *find_failed_set_up(const struct program_run *program)
{
    const struct program_run *all = program - program->roster.program->position;
    VEC_EACH (set_up, &program->roster.program->set_ups)
        if (all[*set_up].ledger.has_failed)
            return all[*set_up].roster.program->name;
    return NULL;
}

/* With one worker, a test may count on what the tests before it write, although it does not say so.
 * So its inputs are compared with the store only when its turn has come. */
static bool waits_in_line(struct scheduler *self, struct program_run *program)
{
    const struct pool *pool = self->schedule.pool;
    if (!pool->workspace->reuse || pool->workers > 1 || program->has_queued_up)
        return false;
    program->has_queued_up = true;
    VEC_PUSH(&self->arena, &self->in_line, program);
    return true;
}

/* Returns whether any was waiting. */
static bool call_next_in_line(struct scheduler *self)
{
    struct program_run **first = self->in_line.items;
    if (self->in_line.count == 0)
        return false;
    VEC_EACH (program, &self->in_line)
        first = (*program)->workload.rank < (*first)->workload.rank ? program : first;
    add_news(self, *first);
    *first = self->in_line.items[--self->in_line.count];
    return true;
}

static void advance(struct scheduler *self, struct program_run *program)
{
    struct workload *workload = &program->workload;
    if (pool_is_stopped(&program->roster.plan->pool)) {
        forecast_recount(&self->schedule, workload);
        program->policy.is_urgent = false;
        update_hold(self, program);
        return;
    }
    if (workload->stage == PROGRAM_NEW && program->awaited == 0 && !waits_in_line(self, program))
        lifecycle_begin(program, find_failed_set_up(program));
    if (workload->stage == PROGRAM_ACTIVE)
        lifecycle_advance(program);
    update_hold(self, program);
    dispatch_update(&self->schedule, workload);
    lending_update(&self->lending, program);
    if (workload->stage != PROGRAM_DONE || program->has_left)
        return;
    program->has_left = true;
    if (!lending_keep(&self->lending, program))
        neighbourhood_retire(&self->neighbourhood, &program->roster);
    VEC_EACH (follower, &program->followers)
        if (--(*follower)->awaited == 0)
            add_news(self, *follower);
}

static void start_batch(struct scheduler *self, struct program_run *program, struct batch batch)
{
    if (gpu_resources_are_lost(&program->roster.plan->pool, program->roster.program->test)) {
        batch_run_refuse(&program->workload, batch, self->sink,
                         "its RESOURCE_GROUPS need a GPU that is bad");
        return;
    }
    if (batch.trial && !experiment_admit(program, batch, self->sink))
        return;
    if (batch.asked.company == COMPANY_NONE || batch.asked.company == COMPANY_NEIGHBOURS)
        experiment_run_alone(program, batch, self->sink, &self->source);
    else
        self->start(&program->workload, batch, self->sink);
}

/* The new task is the one that has no assignment. There is none if the batch is over already. */
static void record(struct schedule *schedule, struct assignment assignment)
{
    size_t worker = 0;
    while (worker < schedule->pool->workers &&
           (!schedule->pool->tasks[worker] || schedule->assignments[worker].program))
        worker++;
    if (worker < schedule->pool->workers) {
        schedule->assignments[worker] = assignment;
        assignment.program->running++;
    } else {
        arena_free(&assignment.arena);
    }
}

static void assign(struct scheduler *self, struct program_run *program, double now)
{
    struct schedule *schedule = &self->schedule;
    struct assignment assignment = {.program = &program->workload, .started = now};
    if (program->workload.stage != PROGRAM_UNLISTED)
        start_batch(self, program, dispatch_take(schedule, &assignment));
    else if (!listing_pays(schedule, &program->workload, now) && unlisted_can_run(program))
        unlisted_run(program);
    else
        lifecycle_start_listing(program);
    record(schedule, assignment);
    add_news(self, program);
}

/* Returns whether a program has got its witness, or has been refused one. */
static bool lend(struct scheduler *self, bool is_last_call, double now)
{
    struct program_run *borrower = lending_serve(&self->lending, is_last_call);
    if (borrower && borrower->borrowing)
        record(&self->schedule,
               (struct assignment){.program = &borrower->lender->workload,
                                   .started = now,
                                   .expected_seconds = borrower->lender->witness.seconds});
    else if (borrower)
        add_news(self, borrower);
    return borrower != NULL;
}

/* Where rtest sees no cases, a second start could hide a failure that the first had reached. */
static bool can_interrupt(const struct workload *workload)
{
    const struct program *program = workload->roster->program;
    return program->framework && !program_is_judged_whole(program) &&
           !(program->test && program->test->fixtures_setup.count > 0);
}

/* A failure most likely stands, and then the job would end the other processes anyway. So if
 * they are slow to make room for its examination, they are ended now. A program that goes on
 * failing gets no such patience. Returns when the others are due. */
static double make_room(struct scheduler *self, double now)
{
    const struct schedule *schedule = &self->schedule;
    bool is_held = schedule->pool->workspace->holds_first_runs;
    bool is_waiting = is_held;
    for (size_t worker = 0; worker < schedule->pool->workers && is_waiting; worker++) {
        const struct assignment *assignment = &schedule->assignments[worker];
        is_waiting = !assignment->program || assignment->is_first_run ||
                     assignment->program->stage == PROGRAM_LISTING;
    }
    self->waiting_since = !is_waiting ? 0 : self->waiting_since > 0 ? self->waiting_since : now;
    double due = is_waiting ? self->waiting_since + PATIENCE_SECONDS : NEVER;
    for (size_t worker = 0; worker < schedule->pool->workers && is_held; worker++) {
        const struct assignment *assignment = &schedule->assignments[worker];
        if (assignment->program && assignment->is_first_run && can_interrupt(assignment->program) &&
            (now >= due || program_run_of(assignment->program)->suspicions > 1))
            task_stop(schedule->pool->tasks[worker], STOP_INTERRUPTED);
    }
    return now < due ? due : NEVER;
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
    if (pool->workspace->level.limit > 0 && usable < pool->workers && self->followed > 0)
        notes_add_level(self->notes, usable, pool->workers, now - self->followed);
    self->followed = now;
    admission_update_level(pool, now);
}

/* Call it when nothing more can start. */
static void sample_idleness(struct scheduler *self, double now)
{
    const struct pool *pool = self->schedule.pool;
    struct idle_span span = {.end = now,
                             .seconds = self->sampled > 0 ? now - self->sampled : 0,
                             .idle = admission_count_usable(pool),
                             .workers = pool->workers,
                             .lacks_resources = pool->has_waited_for_resources};
    self->sampled = now;
    for (size_t worker = 0; worker < pool->workers && span.idle > 0; worker++)
        span.idle -= pool->tasks[worker] != NULL;
    for (size_t worker = 0; worker < pool->workers && span.idle > 0; worker++) {
        const struct assignment *assignment = &self->schedule.assignments[worker];
        const struct task *task = pool->tasks[worker];
        if (!task || !assignment->program || !assignment->is_first_run)
            continue;
        const struct program *program = assignment->program->roster->program;
        bool is_case =
            task->activity && program->split != SPLIT_NONE && !program_is_judged_whole(program);
        idleness_add(&self->notes->idleness, &span,
                     &(struct busy_worker){worker, program->name, program->test,
                                           is_case ? task->activity : NULL,
                                           is_case ? task->activity_since : task->started});
    }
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
        if (lend(self, false, now))
            continue;
        struct workload *program =
            has_free_worker(&self->schedule) ? dispatch_choose(&self->schedule, now, &wake) : NULL;
        if (!program && admission_is_idle(self->schedule.pool) &&
            (call_next_in_line(self) || lend(self, true, now)))
            continue;
        if (!program) {
            sample_idleness(self, now);
            return fmin(wake, make_room(self, now));
        }
        assign(self, program_run_of(program), now);
    }
}

static void describe(void *context, struct progress *progress)
{
    const struct schedule *schedule = &((const struct scheduler *)context)->schedule;
    progress->seconds_left = forecast_seconds_left(schedule, clock_now());
    progress->done = (size_t)schedule->backlog.of[BACKLOG_FINISHED];
    progress->total = (size_t)schedule->backlog.of[BACKLOG_SELECTED];
}

static void finish_programs(struct run *run, const program_run_list *programs)
{
    struct pool *pool = &run->plan.pool;
    VEC_EACH (program, programs) {
        pool->is_cut_short |= pool->stop && lifecycle_has_work(program);
        if (program->workload.stage == PROGRAM_NEW && !pool->stop)
            lifecycle_fail(program, "its DEPENDS or fixtures form a cycle");
        if (program->workload.stage != PROGRAM_DONE)
            lifecycle_finish(program, str_or(pool->stop_reason, "no process was left to run it"));
        roster_free(&program->roster);
    }
    idle_tests_report(run, programs);
}

/* `programs` has a list for each run. */
static void run_together(struct run *const *runs, const program_run_list *programs, size_t count,
                         batch_starter *start)
{
    const struct plan *plan = &runs[0]->plan;
    struct pool *pool = &runs[0]->plan.pool;
    struct scheduler self = {.schedule = {.pool = pool},
                             .start = start,
                             .notes = &runs[0]->totals->notes,
                             .sink = intake_sink};
    self.source =
        (struct task_source){fill, plan->mode == MODE_AS_WRITTEN ? NULL : describe, &self};
    self.sink.start_ups = &self.schedule.start_ups;
    self.sink.neighbourhood = &self.neighbourhood;
    self.schedule.assignments = ARENA_ARRAY(&self.arena, struct assignment, pool->workers);
    self.schedule.waiting.arena = self.lending.arena = &self.arena;
    for (size_t i = 0; i < count; i++) {
        VEC_EACH (program, &programs[i]) {
            program->workload.rank =
                plan->options->seed > 0
                    ? (size_t)hash_text(plan->options->seed, program->roster.program->name)
                    : self.news.count;
            add_news(&self, program);
        }
    }
    loop_run(pool, &self.source);
    pool->workspace->holds_first_runs = false;
    for (size_t i = 0; i < count; i++)
        finish_programs(runs[i], &programs[i]);
    arena_free(&self.neighbourhood.arena);
    arena_free(&self.arena);
}

void scheduler_run(struct run *run, program_run_list programs, batch_starter *start)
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
        const char *path = program->roster.program->request.report;
        if (!path || program->roster.has_written_report)
            continue;
        size_t at = 0;
        while (at < requests.count && !str_equal(requests.items[at].path, path))
            at++;
        if (at == requests.count)
            VEC_PUSH(arena, &requests,
                     (struct report_request){.path = path,
                                             .run = run->position,
                                             .suite_length =
                                                 program->roster.program->request.suite_length});
        VEC_PUSH(arena, &requests.items[at].programs, program->roster.program->position);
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
