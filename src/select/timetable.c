#include "select/timetable.h"

/* All workers are busy until the last stretch starts. If that is a leader, it started at once. */
static double length_of(const struct run_time *run)
{
    double idle_share = 1 - 1 / (double)run->workers;
    return run->alone + MAX(run->longest, run->shared + idle_share * run->last);
}

/* Changes only the sums. A stretch that becomes a leader takes the place of the shortest one. */
static double extend(struct run_time *run, const struct chore *chore)
{
    double before = length_of(run);
    double stretch = chore->stretch->seconds + chore->seconds;
    if (chore->share >= 1) {
        run->alone += *chore->unpaid + chore->seconds;
    } else {
        run->shared += *chore->unpaid + chore->seconds * chore->share;
        run->longest = MAX(run->longest, stretch);
        if (!chore->stretch->is_leader)
            run->last = MAX(run->last, MIN(stretch, run->shortest_leader));
    }
    return length_of(run) - before;
}

double timetable_cost(const struct chore *chores, size_t count)
{
    struct run_time run = {0};
    double cost = 0;
    for (size_t i = 0; i < count; i++) {
        struct chore chore = chores[i];
        struct stretch follower = {chore.stretch->seconds, false};
        if (i == 0 || chore.run != chores[i - 1].run) {
            run = *chore.run;
        } else {
            /* The chore before may have changed the leaders, so this one assumes the worst. */
            chore.stretch = &follower;
            run.shortest_leader = run.longest;
        }
        cost += extend(&run, &chore);
    }
    return cost;
}

static struct stretch **find_shortest_leader(const struct run_time *run)
{
    struct stretch **shortest = run->leaders.items;
    VEC_EACH (leader, &run->leaders)
        shortest = (*leader)->seconds < (*shortest)->seconds ? leader : shortest;
    return shortest;
}

double timetable_add(struct arena *arena, const struct chore *chore)
{
    struct run_time *run = chore->run;
    struct stretch *stretch = chore->stretch;
    double cost = extend(run, chore);
    *chore->unpaid = 0;
    if (chore->share >= 1)
        return cost;
    stretch->seconds += chore->seconds;
    if (!stretch->is_leader && run->leaders.count < run->workers) {
        VEC_PUSH(arena, &run->leaders, stretch);
    } else if (stretch->seconds <= run->shortest_leader) {
        return cost;
    } else if (!stretch->is_leader) {
        struct stretch **shortest = find_shortest_leader(run);
        (*shortest)->is_leader = false;
        *shortest = stretch;
    }
    stretch->is_leader = true;
    if (run->leaders.count == run->workers)
        run->shortest_leader = (*find_shortest_leader(run))->seconds;
    return cost;
}
