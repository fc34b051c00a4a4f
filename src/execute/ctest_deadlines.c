#include "execute/ctest_deadlines.h"

#include "base/path.h"
#include "os/clock.h"

static const double LEAD = 0.25;      /* before the limit, when ctest is suspended */
static const double MARGIN = 0.02;    /* after it, since a process's age is known only in ticks */
static const double RECHECK = 0.01;   /* whether the test has ended in between */
static const double LINE_DELAY = 0.5; /* by which a test's process may follow its progress line */
/* Nobody reads a test's output while ctest is suspended, which may hold the test up. */
static const double HARMLESS_SECONDS = 1;

static const struct program *program_of(const struct watched_test *test)
{
    return test->program->roster->program;
}

void ctest_deadlines_start(struct ctest_deadlines *self, struct watched_test *test)
{
    bool is_wanted = capture_is_wanted(self->task->pool->workspace, OCCASION_TIMEOUT);
    test->deadline = clock_deadline(test->started, is_wanted ? program_of(test)->timeout : 0);
    VEC_PUSH(self->task->arena, &self->running, test);
}

void ctest_deadlines_end(struct ctest_deadlines *self, struct watched_test *test)
{
    size_t kept = 0;
    VEC_EACH (other, &self->running)
        if (*other != test)
            self->running.items[kept++] = *other;
    self->running.count = kept;
    /* A ctest that goes on may see the time before it sees that a test has ended. */
    test->was_paused |= test->has_overrun ? test->held > HARMLESS_SECONDS : test->held > 0;
}

static int compare_ages(const void *left, const void *right)
{
    const struct member *a = left;
    const struct member *b = right;
    return a->age != b->age ? COMPARE(b->age, a->age) : COMPARE(a->pid, b->pid);
}

/* A script of the same name may have started it. */
static pid_t find_ctest(const struct ctest_deadlines *self, const member_list *members)
{
    const char *name = self->task->stops_last;
    bool may_be_test = false;
    VEC_EACH (test, &self->running) {
        const str_list *words = &program_of(*test)->launch.argv;
        may_be_test |= words->count > 0 && str_equal(path_base(words->items[0]), name);
    }
    pid_t ctest = 0;
    VEC_EACH (member, members)
        if (str_equal(member->name, name) && (!ctest || (member->parent == ctest && !may_be_test)))
            ctest = member->pid;
    return ctest;
}

/* ctest does not say which process a test has, but its children start in the order of its lines. */
static void find_processes(struct ctest_deadlines *self)
{
    struct arena scratch = {0};
    const member_list members = process_members(&scratch, self->task->process);
    member_list children = {0};
    self->ctest = self->ctest ? self->ctest : find_ctest(self, &members);
    VEC_EACH (member, &members) {
        bool is_free = member->parent == self->ctest;
        VEC_EACH (test, &self->running)
            is_free &= (*test)->process != member->pid;
        if (is_free)
            VEC_PUSH(&scratch, &children, *member);
    }
    VEC_SORT(&children, compare_ages);
    size_t next = 0;
    VEC_EACH (entry, &self->running) {
        struct watched_test *test = *entry;
        if (test->process || next == children.count ||
            clock_now() - children.items[next].age > test->started + LINE_DELAY)
            continue;
        test->process = children.items[next].pid;
        if (test->deadline != NEVER)
            test->deadline = clock_now() - children.items[next].age + program_of(test)->timeout;
        next++;
    }
    arena_free(&scratch);
}

static void capture_test(struct ctest_deadlines *self, struct watched_test *test,
                         enum occasion occasion)
{
    const struct program *program = program_of(test);
    const struct capture_request request = {
        occasion, process_tree_members_of(self->task->arena, test->process),
        .program = program->launch.path,
        .case_name = program->kind == PROGRAM_DISCOVERED ? program->discovered.items[0].case_name
                                                         : program->test->name};
    test->capture = task_capture(self->task, request);
    test->deadline = NEVER;
}

static void hold(struct ctest_deadlines *self, bool holds)
{
    double now = clock_now();
    VEC_EACH (test, &self->running)
        if (self->held_since > 0 && !(*test)->has_overrun)
            (*test)->held += now - self->held_since;
    if (holds != (self->held_since > 0) && !self->task->is_over)
        process_tree_suspend(self->ctest, holds);
    self->held_since = holds ? now : 0;
}

double ctest_deadlines_follow(struct ctest_deadlines *self)
{
    double wake = NEVER;
    bool holds = false;
    for (size_t i = 0; !self->task->stop && !self->task->is_over && i < self->running.count; i++) {
        struct watched_test *test = self->running.items[i];
        if (!test->process && clock_now() >= test->deadline - LEAD)
            find_processes(self);
        bool is_near = clock_now() >= test->deadline - LEAD;
        /* A short limit may be near before the process is there. */
        if (is_near && (test->process ? !process_tree_lives(test->process)
                                      : clock_now() > test->started + LINE_DELAY))
            test->deadline = NEVER;
        if (test->process && clock_now() >= test->deadline + MARGIN) {
            hold(self, true);
            test->has_overrun = true;
            capture_test(self, test, OCCASION_TIMEOUT);
        }
        holds |= test->capture ? !capture_is_done(test->capture)
                               : is_near && test->process && test->deadline != NEVER;
        wake = MIN(wake, is_near ? clock_now() + RECHECK : test->deadline - LEAD);
    }
    hold(self, holds);
    return wake;
}

void ctest_deadlines_capture_all(struct ctest_deadlines *self, enum occasion occasion)
{
    find_processes(self);
    VEC_EACH (test, &self->running)
        if ((*test)->process && !(*test)->capture)
            capture_test(self, *test, occasion);
}
