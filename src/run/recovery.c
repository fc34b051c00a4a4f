#include "run/recovery.h"

#include "run/queue.h"

/* Rechecks this cheap are always affordable; the times of instant cases are mostly noise. */
static const double NEGLIGIBLE_SECONDS = 1;

enum {
    /* How often a recheck that cleared nothing is followed by another, because its first case
     * failed in a new way: as if two culprits stood side by side. */
    MOST_HUNCHES = 3
};

static void add_group(struct unit *unit, enum group_kind kind, const size_t *cases, size_t count)
{
    if (count == 0)
        return;
    index_list copy = {arena_copy(unit->arena, cases, count * sizeof *cases), count, count};
    VEC_PUSH(unit->arena, &unit->groups, (struct group){.kind = kind, .cases = copy});
}

static bool is_excused(const struct unit *unit, size_t index)
{
    const struct test_case *test_case = &unit->catalog.cases.items[index];
    const struct outcome *last = &unit->records.items[index].trouble->last;
    return turn_excuses(unit->turn, unit->program->name, test_case->name, test_case->type_param,
                        last->status, last->message);
}

/* A retry has a process to itself, so that its outcome is its own. */
static void believe(struct unit *unit, size_t index)
{
    struct trouble *trouble = unit->records.items[index].trouble;
    if (trouble->retries < unit->turn->options->retries && !is_excused(unit, index)) {
        trouble->retries++;
        add_group(unit, GROUP_RETRY, &index, 1);
    } else {
        unit_report_trouble(unit, index);
    }
}

static void believe_all(struct unit *unit, const index_list *cases)
{
    VEC_EACH (index, cases)
        believe(unit, *index);
}

static bool follows_hunch(struct unit *unit, bool failed_differently)
{
    return failed_differently && unit->hunches++ < MOST_HUNCHES;
}

/* The last suspect is the likeliest victim. If it passes alone, real failures stand in front of the
 * culprit, and halving finds the way past them. */
static void probe(struct unit *unit, const index_list *suspects)
{
    add_group(unit, GROUP_PROBE, VEC_LAST(suspects), 1);
    size_t count = suspects->count - 1;
    VEC_LAST(&unit->groups)->held_back = (index_list){
        arena_copy(unit->arena, suspects->items, count * sizeof(size_t)), count, count};
}

static void after_probe(struct unit *unit, const index_list *held_back, bool is_promising)
{
    size_t half = held_back->count / 2;
    if (!is_promising) {
        believe_all(unit, held_back);
        return;
    }
    add_group(unit, GROUP_RECHECK, held_back->items, half);
    add_group(unit, GROUP_RECHECK, held_back->items + half, held_back->count - half);
}

static int compare_failures(const void *a, const void *b)
{
    return COMPARE(((const struct failure *)a)->outcome.order,
                   ((const struct failure *)b)->outcome.order);
}

static void account(struct unit *unit, const struct aftermath *aftermath)
{
    double failing = 0;
    VEC_EACH (failure, &aftermath->failures)
        failing += failure->outcome.seconds;
    bool is_recheck =
        aftermath->group->kind == GROUP_RECHECK || aftermath->group->kind == GROUP_PROBE;
    if (is_recheck)
        unit->wasted_seconds += failing;
    if (!is_recheck || aftermath->cleared > 0)
        unit->useful_seconds += aftermath->seconds - (is_recheck ? failing : 0);
}

void recovery_review(struct unit *unit, struct aftermath *aftermath)
{
    const struct group *group = aftermath->group;
    struct arena scratch = {0};
    index_list suspects = {0};
    const char *culprit = NULL;
    bool differs = false;
    account(unit, aftermath);
    VEC_SORT(&aftermath->failures, compare_failures);
    VEC_EACH (failure, &aftermath->failures) {
        bool changed =
            unit_remember_failure(unit, failure->index, &failure->outcome, &failure->venue);
        if (!culprit || unit->as_written || group->kind == GROUP_BLIND ||
            is_excused(unit, failure->index)) {
            differs |= !culprit && changed;
            culprit = str_or(culprit, unit->catalog.cases.items[failure->index].name);
            believe(unit, failure->index);
        } else {
            unit->records.items[failure->index].trouble->culprit = culprit;
            VEC_PUSH(&scratch, &suspects, failure->index);
        }
    }

    bool is_affordable = unit->wasted_seconds <= MAX(unit->useful_seconds, NEGLIGIBLE_SECONDS);
    bool is_promising =
        group->kind == GROUP_FRESH || aftermath->cleared > 0 || follows_hunch(unit, differs);
    if (group->kind == GROUP_FRESH)
        queue_return(unit, &aftermath->unreached);
    else
        add_group(unit, group->kind, aftermath->unreached.items, aftermath->unreached.count);
    if (group->kind == GROUP_PROBE)
        after_probe(unit, &group->held_back, is_promising && is_affordable);
    if (group->kind == GROUP_FRESH || (is_promising && is_affordable))
        add_group(unit, GROUP_RECHECK, suspects.items, suspects.count);
    else if (group->kind == GROUP_RECHECK && is_affordable && suspects.count > 0)
        probe(unit, &suspects);
    else
        believe_all(unit, &suspects);
    arena_free(&scratch);
}
