#include "execute/neighbours.h"

#include "os/clock.h"

struct past_case {
    uint32_t index;
    float started; /* seconds into its process */
    float seconds;
};

struct past_process {
    struct workload *program;
    struct moment time;
    const struct past_case *cases; /* in the program's arena */
    size_t count;
};

struct retired_program {
    struct roster *roster;
    double since;
};

/* Another program's fixtures may have been cleaned up by now. */
bool neighbours_may_meet(const struct roster *a, const struct roster *b)
{
    return plan_splits(a->plan) &&
           (a == b || (a->plan->command.ctest.parallel <= 1 &&
                       b->program->set_ups.count + b->program->serves.count == 0));
}

bool neighbours_overlap(struct moment moment, double started, double seconds)
{
    return started < moment.to + NEIGHBOURS_SLACK_SECONDS &&
           started + seconds > moment.from - NEIGHBOURS_SLACK_SECONDS;
}

void neighbourhood_add(struct neighbourhood *self, struct workload *program,
                       const struct trial *trial)
{
    const struct moment time = {trial->origin, trial->started, trial->started + trial->seconds};
    size_t count = trial->asked.is_whole ? 0 : trial->cases.count;
    struct past_case *cases = ARENA_ARRAY(&program->roster->arena, struct past_case, count);
    for (size_t i = 0; i < count; i++) {
        const struct sighting *sighting = &trial->cases.items[i];
        cases[i] =
            (struct past_case){(uint32_t)sighting->index, sighting->started, sighting->seconds};
    }
    VEC_PUSH(&self->arena, &self->processes, (struct past_process){program, time, cases, count});
    if (sightings_have_bad(&trial->cases) || sightings_have_bad(&trial->own))
        VEC_PUSH(&self->arena, &self->failures, time);
}

/* A process that was in none of its cases may have held something while it started or ended. */
static void add_cases(struct arena *arena, const struct past_process *process, struct moment moment,
                      neighbour_list *found)
{
    size_t before = found->count;
    for (const struct past_case *at = process->cases; at < process->cases + process->count; at++)
        if (neighbours_overlap(moment, process->time.from + at->started, at->seconds))
            VEC_PUSH(arena, found,
                     (struct neighbour){process->program, at->index, process,
                                        moment.from - process->time.from - at->started});
    if (found->count == before)
        VEC_PUSH(arena, found,
                 (struct neighbour){process->program,
                                    process->count > 0 ? process->cases[0].index : CATALOG_NONE,
                                    process, 0});
}

neighbour_list neighbourhood_find(struct arena *arena, const struct neighbourhood *self,
                                  const struct workload *program, struct moment moment)
{
    neighbour_list found = {0};
    struct moment own = moment;
    VEC_EACH (process, &self->processes)
        own = process->time.origin == moment.origin && process->program == program ? process->time
                                                                                   : own;
    VEC_EACH (process, &self->processes) {
        const struct moment *time = &process->time;
        if (time->origin != moment.origin && time->from < own.to && time->to > own.from &&
            neighbours_overlap(moment, time->from, time->to - time->from) &&
            neighbours_may_meet(program->roster, process->program->roster))
            add_cases(arena, process, moment, &found);
    }
    return found;
}

void neighbourhood_retire(struct neighbourhood *self, struct roster *roster)
{
    VEC_PUSH(&self->arena, &self->retired, (struct retired_program){roster, clock_now()});
}

static bool was_beside_failure(const struct neighbourhood *self,
                               const struct retired_program *program)
{
    for (size_t i = self->failures.count;
         i-- > 0 && self->failures.items[i].to > program->roster->began;)
        if (self->failures.items[i].from < program->since)
            return true;
    return false;
}

void neighbourhood_release(struct neighbourhood *self, double oldest)
{
    for (; self->released < self->retired.count; self->released++) {
        const struct retired_program *program = &self->retired.items[self->released];
        if (program->since >= oldest)
            return;
        if (!was_beside_failure(self, program))
            roster_free(program->roster);
    }
}
