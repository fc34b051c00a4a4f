#include "diagnose/contention.h"

#include "inquiry/narrow.h"

/* Seconds. The recorded times of cases are only so exact. */
static const double SLACK = 0.25;

enum {
    FIRST_TRIES = 10,
    ENOUGH_FAILURES = 3,
    TRIES_TO_REDUCE = 2,
    COMMAND_TRIES = 20,
};

struct neighbour {
    struct member member;
    const struct process_record *process; /* NULL for the target itself */
};

struct contention {
    struct examination *examination;
    const struct trial *own;
    VEC(struct neighbour) neighbours;
    struct trial failing;
};

typedef VEC(struct trial) trial_list;

/* When the target failed, in seconds into the job. */
static struct attempt failed_attempt(const struct result *result)
{
    const attempt_list *attempts = &result_detail(result)->attempts;
    return result->status == STATUS_FLAKY && attempts->count > 0
               ? *VEC_LAST(attempts)
               : (struct attempt){.seconds = result->seconds, .started = result->started};
}

static bool overlaps(const struct attempt *failure, double started, double seconds)
{
    return started < failure->started + failure->seconds + SLACK &&
           started + seconds > failure->started - SLACK;
}

static void add_process(struct contention *self, const struct process_record *process,
                        const struct attempt *failure)
{
    struct subject *subject = self->examination->subject;
    struct program_run *program = subject_program(subject, process);
    size_t before = self->neighbours.count;
    if (!program)
        return;
    const result_list cases = subject_can_choose(program)
                                  ? lookup_cases_of(subject->arena, subject->job, process)
                                  : (result_list){0};
    /* A case that ran again has the times of its last attempt. */
    VEC_EACH (result, &cases) {
        size_t index = subject_find_case(program, *result);
        if (index != CATALOG_NONE && (overlaps(failure, (*result)->started, (*result)->seconds) ||
                                      result_detail(*result)->attempts.count > 0))
            VEC_PUSH(subject->arena, &self->neighbours,
                     (struct neighbour){{program, index}, process});
    }
    if (self->neighbours.count == before && program != subject->target.program)
        VEC_PUSH(subject->arena, &self->neighbours,
                 (struct neighbour){{program, CATALOG_NONE}, process});
}

static void find_neighbours(struct contention *self)
{
    struct subject *subject = self->examination->subject;
    const struct process_record *own = subject->process;
    const struct attempt failure = failed_attempt(subject->result);
    VEC_EACH (process, &subject->job->processes)
        if (own && process->kind == PROCESS_TESTS && process->worker != own->worker &&
            process->place.run == own->place.run &&
            process->started < own->started + own->seconds &&
            process->started + process->seconds > own->started &&
            overlaps(&failure, process->started, process->seconds))
            add_process(self, process, &failure);
    if (self->neighbours.count == 0 && self->examination->clashes > 0)
        VEC_PUSH(subject->arena, &self->neighbours, (struct neighbour){subject->target, NULL});
}

/* One for each process that has any of these neighbours. */
static trial_list trials_of(const struct contention *self, const index_list *positions)
{
    struct arena *arena = self->examination->subject->arena;
    const struct neighbour *previous = NULL;
    trial_list trials = {0};
    VEC_EACH (position, positions) {
        const struct neighbour *neighbour = &self->neighbours.items[*position];
        if (previous && previous->process == neighbour->process) {
            VEC_PUSH(arena, &VEC_LAST(&trials)->before, previous->member.index);
            VEC_LAST(&trials)->target = neighbour->member;
        } else {
            VEC_PUSH(arena, &trials,
                     (struct trial){neighbour->member,
                                    .runs_whole = neighbour->member.index == CATALOG_NONE});
        }
        previous = neighbour;
    }
    return trials;
}

static size_t count_failures(struct contention *self, const index_list *positions, size_t tries,
                             size_t enough)
{
    struct examination *examination = self->examination;
    struct subject *subject = examination->subject;
    const trial_list others = trials_of(self, positions);
    /* Where several took turns on one worker, each try has another part of them. */
    size_t room = MIN(others.count, subject->run.plan.pool.workers - 1);
    size_t failures = 0;
    for (size_t i = 0; i < tries && failures < enough && !examination->is_stopped; i++) {
        struct trial trial = *self->own;
        trial_run_beside(subject, &trial, others.items + i / 2 % (others.count - room + 1), room,
                         i % 2 == 0);
        series_count(examination, NULL, &trial);
        failures += trial.end == TRIAL_FAILED;
        self->failing = trial.end == TRIAL_FAILED ? trial : self->failing;
    }
    return failures;
}

static bool test(void *context, const index_list *lists, size_t count, bool *shows)
{
    struct contention *self = context;
    for (size_t i = 0; i < count; i++)
        shows[i] = count_failures(self, &lists[i], TRIES_TO_REDUCE, 1) > 0;
    return !self->examination->is_stopped;
}

static void describe(const struct contention *self, const index_list *positions)
{
    struct subject *subject = self->examination->subject;
    struct diagnosis *diagnosis = &self->examination->diagnosis;
    const trial_list others = trials_of(self, positions);
    struct buffer command = buffer_new(subject->arena);
    VEC_EACH (position, positions) {
        const struct member member = self->neighbours.items[*position].member;
        VEC_PUSH(
            subject->arena, &diagnosis->with,
            member.index == CATALOG_NONE
                ? member.program->program->name
                : str_copy(subject->arena, member.program->catalog.cases.items[member.index].name));
    }
    /* Who gets there first may decide who fails, so the pause differs from try to try. */
    buffer_printf(&command, "(for i in $(seq %d); do ", COMMAND_TRIES);
    VEC_EACH (other, &others)
        buffer_printf(&command, "%s > /dev/null 2>&1 & ",
                      trial_command(subject, other, &(struct outcome){0}));
    buffer_printf(&command, "sleep 0.0$((i %% 4 * 3)); %s || { wait; exit 1; }; wait; done)",
                  trial_command(subject, &self->failing, &self->failing.failure));
    diagnosis->reproduce = command.data;
}

size_t contention_examine(struct examination *examination, const struct trial *own)
{
    struct subject *subject = examination->subject;
    struct contention self = {examination, .own = own};
    if (!own->target.program || subject->run.plan.pool.workers < 2)
        return 0;
    find_neighbours(&self);
    index_list all = {0};
    for (size_t i = 0; i < self.neighbours.count; i++)
        VEC_PUSH(subject->arena, &all, i);
    if (all.count == 0)
        return 0;
    examination_tell(examination, "running it beside other workers");
    size_t failures = count_failures(&self, &all, FIRST_TRIES, ENOUGH_FAILURES);
    if (failures == 0)
        return 0;
    index_list fewest = all;
    /* Timing can hide the failure from any of the tests, and mislead the search. */
    if (failures == ENOUGH_FAILURES && all.count > 1 &&
        narrow(subject->arena, &(struct narrower){test, &self, 1}, &fewest) &&
        count_failures(&self, &fewest, FIRST_TRIES, 1) == 0)
        fewest = all;
    describe(&self, &fewest);
    return failures;
}
