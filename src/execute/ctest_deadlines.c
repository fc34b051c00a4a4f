#include "execute/ctest_deadlines.h"

#include "execute/ctest_children.h"
#include "os/clock.h"
#include "os/hold.h"

/* All in seconds. A test that is over sooner costs no search for its process. */
static const double SEARCH_AGE = 1;
static const double SEARCH_INTERVAL = 0.1;
static const double LONGEST_LEAD = 2;  /* of the sample, before the limit */
static const double LEAD_SHARE = 0.02; /* of the limit */
static const double HOLD_LEAD = 0.05;
static const double MARGIN =
    0.02; /* after the limit, since a process's age is known only in ticks */
static const double RECHECK = 0.01;

static const struct program *program_of(const struct watched_test *test)
{
    return test->program->roster->program;
}

/* TIMEOUT_AFTER_MATCH moves the limit where rtest cannot see it. */
static double limit_of(const struct ctest_deadlines *self, const struct watched_test *test)
{
    const struct program *program = program_of(test);
    if (!capture_is_wanted(self->task->pool->workspace, OCCASION_TIMEOUT) ||
        str_starts(str_or(program->test->unsupported, ""), "TIMEOUT_AFTER_"))
        return 0;
    return program->timeout;
}

void ctest_deadlines_start(struct ctest_deadlines *self, struct watched_test *test)
{
    ctest_deadlines_end(self, test);
    test->round = (struct watched_round){.started = clock_now()};
    VEC_PUSH(self->task->arena, &self->running, test);
}

void ctest_deadlines_end(struct ctest_deadlines *self, struct watched_test *test)
{
    size_t kept = 0;
    VEC_EACH (other, &self->running)
        if (*other != test)
            self->running.items[kept++] = *other;
    self->running.count = kept;
}

static void find_processes(struct ctest_deadlines *self)
{
    struct arena scratch = {0};
    const member_list members = process_members(&scratch, self->task->process);
    double now = clock_now();
    running_test_list tests = {0};
    VEC_EACH (test, &self->running) {
        const str_list *words = &program_of(*test)->test->command;
        VEC_PUSH(&scratch, &tests,
                 (struct running_test){words->count > 0 ? words->items[0] : "",
                                       now - (*test)->round.started,
                                       .process.pid = (*test)->round.process});
    }
    if (!self->ctest)
        self->ctest = ctest_children_find_parent(&members, self->task->stops_last, &tests);
    ctest_children_pair(&members, self->ctest, &tests);
    for (size_t i = 0; i < tests.count; i++) {
        struct watched_round *round = &self->running.items[i]->round;
        if (!round->process && tests.items[i].process.pid)
            *round = (struct watched_round){now - tests.items[i].process.age,
                                            .process = tests.items[i].process.pid};
    }
    arena_free(&scratch);
}

static void capture_test(struct ctest_deadlines *self, struct watched_test *test,
                         enum occasion occasion)
{
    const struct program *program = program_of(test);
    const struct capture_request request = {
        occasion, process_tree_members_of(self->task->arena, test->round.process),
        .program = program->launch.path,
        .case_name = program->kind == PROGRAM_DISCOVERED ? program->discovered.items[0].case_name
                                                         : program->test->name};
    if (request.members.count > 0)
        test->round.capture = task_capture(self->task, request);
}

static void hold(struct ctest_deadlines *self, bool holds)
{
    if (holds != self->is_holding && !self->task->is_over)
        process_tree_suspend(self->ctest, holds);
    self->is_holding = holds;
}

/* For a test that runs alone. Returns whether ctest has to wait. */
static bool hold_for_more(struct ctest_deadlines *self, struct watched_test *test, double deadline)
{
    struct watched_round *round = &test->round;
    if (round->has_overrun)
        return round->capture && !capture_is_done(round->capture);
    if (clock_now() < deadline - HOLD_LEAD || !process_tree_lives(round->process) ||
        !capture_leaves_questions(round->capture))
        return false;
    round->has_overrun = self->is_holding && clock_now() >= deadline + MARGIN;
    if (round->has_overrun)
        capture_test(self, test, OCCASION_TIMEOUT);
    return true;
}

/* Returns when it needs attention again. */
static double follow_test(struct ctest_deadlines *self, struct watched_test *test, bool *holds)
{
    struct watched_round *round = &test->round;
    double limit = limit_of(self, test);
    double lead = MIN(MIN(MAX(limit * LEAD_SHARE, HOLD_SAMPLE_SECONDS), LONGEST_LEAD), limit / 2);
    if (limit == 0 || (!round->process && clock_now() > round->started + limit))
        return NEVER;
    double search = MAX(round->started + MIN(SEARCH_AGE, limit / 4), self->next_search);
    if (!round->process && clock_now() >= search) {
        find_processes(self);
        search = self->next_search = clock_now() + SEARCH_INTERVAL;
    }
    double deadline = round->started + limit;
    if (!round->process || clock_now() < deadline - lead)
        return round->process ? deadline - lead : search;
    if (!round->is_sampled)
        capture_test(self, test, OCCASION_SAMPLE);
    round->is_sampled = true;
    *holds = self->running.count == 1 && round->capture && hold_for_more(self, test, deadline);
    return *holds || clock_now() < deadline ? clock_now() + RECHECK : NEVER;
}

double ctest_deadlines_follow(struct ctest_deadlines *self)
{
    double wake = NEVER;
    bool holds = false;
    for (size_t i = 0; !self->task->stop && !self->task->is_over && i < self->running.count; i++) {
        double due = follow_test(self, self->running.items[i], &holds);
        wake = MIN(wake, due);
    }
    hold(self, holds);
    return wake;
}

void ctest_deadlines_capture_all(struct ctest_deadlines *self, enum occasion occasion)
{
    find_processes(self);
    VEC_EACH (entry, &self->running) {
        const struct watched_round *round = &(*entry)->round;
        bool is_in_progress = round->capture && !capture_is_done(round->capture);
        if (round->process && !round->has_overrun && !is_in_progress)
            capture_test(self, *entry, occasion);
    }
}

void ctest_deadlines_watch_dialogs(struct ctest_deadlines *self)
{
    struct arena scratch = {0};
    find_processes(self);
    VEC_EACH (entry, &self->running) {
        struct watched_round *round = &(*entry)->round;
        if (!round->process)
            continue;
        const member_list members = process_tree_members_of(&scratch, round->process);
        task_watch_dialogs(self->task, &round->dialog, &members);
        round->capture = round->dialog.cause ? round->dialog.capture : round->capture;
    }
    arena_free(&scratch);
}
