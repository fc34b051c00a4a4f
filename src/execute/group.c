#include "execute/group.h"

#include <math.h>

#include "execute/batch_task.h"
#include "os/clock.h"
#include "schedule/packing.h"
#include "task/admission.h"

static const double POLL_SECONDS = 0.002;

struct seat {
    const struct entrant *entrant;
    const struct task *task; /* NULL unless it runs */
    size_t worker;
    bool has_started;
};

struct group {
    struct pool *pool;
    const struct task_source *outer;
    struct seat *seats;
    size_t count;
    size_t most;
    size_t neighbours; /* how many of the first seats only run beside the last */
    bool waits;        /* the last starts once the others have reached their cases */
    double not_before; /* and then not before this time */
};

static bool neighbours_are_ready(const struct group *self)
{
    for (const struct seat *seat = self->seats; seat < self->seats + self->neighbours; seat++)
        if (seat->task && seat->entrant->program->roster->program->framework &&
            !seat->task->activity && seat->task->cases_ended == 0)
            return false;
    return true;
}

static double fill(void *context)
{
    struct group *self = context;
    size_t running = 0;
    for (struct seat *seat = self->seats; seat < self->seats + self->count; seat++) {
        seat->task = seat->task ? self->pool->tasks[seat->worker] : NULL;
        running += seat->task != NULL;
    }
    for (size_t i = 0; i < self->count && running < self->most && !pool_is_stopped(self->pool);
         i++) {
        struct seat *seat = &self->seats[i];
        const struct entrant *entrant = seat->entrant;
        const struct demand demand = packing_demand_of(entrant->program, &entrant->batch);
        bool comes_again =
            i < self->neighbours && !seat->task && self->seats[self->neighbours].task;
        if (!seat->has_started && i == self->neighbours && self->waits &&
            !neighbours_are_ready(self))
            return clock_now() + POLL_SECONDS;
        if (!seat->has_started && i == self->neighbours && running > 0 &&
            clock_now() < self->not_before)
            return self->not_before;
        if ((seat->has_started && !comes_again) ||
            admission_obstacle(&entrant->program->roster->plan->pool, &demand))
            continue;
        seat->task = batch_task_start(entrant->program, entrant->batch, entrant->sink);
        seat->worker = seat->task->worker;
        seat->has_started = true;
        running++;
    }
    return NEVER;
}

static void describe(void *context, struct progress *progress)
{
    const struct task_source *outer = ((const struct group *)context)->outer;
    outer->describe(outer->context, progress);
}

static void run(const entrant_list *entrants, struct group self)
{
    struct arena scratch = {0};
    self.pool = &VEC_LAST(entrants)->program->roster->plan->pool;
    self.count = entrants->count;
    self.seats = ARENA_ARRAY(&scratch, struct seat, entrants->count);
    for (size_t i = 0; i < entrants->count; i++)
        self.seats[i].entrant = &entrants->items[i];
    loop_run(self.pool, &(struct task_source){fill, self.outer->describe ? describe : NULL, &self});
    arena_free(&scratch);
}

void group_run(const entrant_list *entrants, size_t most, const struct task_source *outer)
{
    if (entrants->count > 0)
        run(entrants, (struct group){.outer = outer, .most = most});
}

entrant_list group_of_neighbours(struct arena *arena, const neighbour_list *neighbours,
                                 const struct experiment *asked)
{
    const index_list *chosen = &asked->neighbours;
    const void *process = NULL;
    entrant_list entrants = {0};
    for (size_t i = 0; i < (chosen->count > 0 ? chosen->count : neighbours->count); i++) {
        const struct neighbour *next = &neighbours->items[chosen->count > 0 ? chosen->items[i] : i];
        if (entrants.count == 0 || next->process != process)
            VEC_PUSH(arena, &entrants,
                     (struct entrant){next->program,
                                      .batch.asked = {.is_whole = next->index == CATALOG_NONE,
                                                      .role = ROLE_PROBE}});
        if (next->index != CATALOG_NONE)
            VEC_PUSH(arena, &VEC_LAST(&entrants)->batch.asked.cases, next->index);
        process = next->process;
    }
    return entrants;
}

static void add_seconds(struct batch_run *run, const struct evidence *evidence,
                        const struct judgement *judgement)
{
    (void)judgement;
    *(double *)run->sink.context += evidence->seconds;
}

/* A clash may need the two to meet within milliseconds. So the delays lie around the lead that the
 * neighbour had. Multiples of the golden ratio spread them evenly, however many there are. */
static double delay_for(size_t timing, const neighbour_list *neighbours,
                        const struct entrant *first)
{
    const index_list *cases = &first->batch.asked.cases;
    double lead = 0;
    VEC_EACH (neighbour, neighbours)
        if (cases->count > 0 && neighbour->program == first->program &&
            neighbour->index == cases->items[0])
            lead = MAX(neighbour->lead, 0);
    double from = MAX(lead - NEIGHBOURS_SLACK_SECONDS, 0);
    return from + fmod((double)timing * 0.618034, 1) * (lead + NEIGHBOURS_SLACK_SECONDS - from);
}

/* The GPU of each worker that a neighbour may have. One is left for the subject, on its own GPU. */
static index_list gpus_beside(struct arena *arena, const struct entrant *subject)
{
    const struct pool *pool = &subject->program->roster->plan->pool;
    const struct demand demand = packing_demand_of(subject->program, &subject->batch);
    bool is_placed = demand.gpu != GPU_UNPLACED && !demand.chooses_gpu;
    size_t own = admission_choose_worker(pool, &demand);
    index_list gpus = {0};
    for (size_t step = 1; step < pool->workers; step++) {
        size_t position =
            admission_device_of(pool, &(struct demand){0}, (own + step) % pool->workers);
        if (position != SIZE_MAX)
            VEC_PUSH(arena, &gpus, is_placed ? gpu_number(position) : GPU_UNPLACED);
    }
    return gpus;
}

/* Who gets there first may decide who fails. So of every eight timings, the first lets the
 * neighbours go ahead, the second starts all at once, and the others delay the subject. Where more
 * neighbours took turns than there are workers, each pair of timings has another part of them. */
double group_run_beside(struct entrant subject, const neighbour_list *neighbours,
                        const struct task_source *outer)
{
    struct arena scratch = {0};
    const struct experiment *asked = &subject.batch.asked;
    const entrant_list all = group_of_neighbours(&scratch, neighbours, asked);
    const index_list gpus = gpus_beside(&scratch, &subject);
    size_t room = MIN(all.count, gpus.count);
    size_t style = asked->timing % 8;
    double seconds = 0;
    entrant_list entrants = {0};
    for (size_t i = 0; i < room; i++) {
        struct entrant entrant = all.items[(asked->timing / 2 * room + i) % all.count];
        entrant.batch.asked.gpu = gpus.items[i];
        entrant.sink = (struct batch_sink){.take = add_seconds, .context = &seconds};
        VEC_PUSH(&scratch, &entrants, entrant);
    }
    VEC_PUSH(&scratch, &entrants, subject);
    run(&entrants,
        (struct group){.outer = outer,
                       .most = room + 1,
                       .neighbours = room,
                       .waits = style == 1,
                       .not_before =
                           style != 1 && style != 2
                               ? clock_now() + delay_for(asked->timing, neighbours, entrants.items)
                               : 0});
    arena_free(&scratch);
    return seconds;
}
