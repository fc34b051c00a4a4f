#include "run/queue.h"

#include "base/map.h"

/* A case is very long if it takes this many times the program's mean. */
static const double VERY_LONG = 8;
static const double SHORTEST_ESTIMATE = 10e-6; /* GoogleTest counts whole milliseconds */

static double seconds_of(const struct unit *unit, size_t index, double mean)
{
    float estimate = unit->records.items[index].estimate;
    return estimate >= 0 ? estimate : mean;
}

static void push(struct unit *unit, size_t index)
{
    struct case_record *record = &unit->records.items[index];
    record->state = CASE_WAITING;
    unit->waiting++;
    unit->waiting_unknown += record->estimate < 0;
    unit->waiting_seconds += MAX(record->estimate, 0);
    VEC_PUSH(unit->arena, &unit->queue, index);
}

/* The case's entry stays in `queue`, and is passed over when it comes up. */
void queue_remove(struct unit *unit, size_t index)
{
    struct case_record *record = &unit->records.items[index];
    record->state = CASE_CLAIMED;
    unit->waiting--;
    unit->waiting_unknown -= record->estimate < 0;
    unit->waiting_seconds -= MAX(record->estimate, 0);
}

void queue_return(struct unit *unit, const index_list *cases)
{
    for (size_t i = cases->count; i-- > 0;)
        push(unit, cases->items[i]);
}

static void estimate_cases(struct unit *unit, const index_list *cases)
{
    double sum = 0;
    size_t known = 0;
    VEC_EACH (index, cases) {
        const struct case_history *past =
            history_case(unit->turn->options->history, unit->program->name,
                         unit->catalog.cases.items[*index].name);
        if (!past)
            continue;
        unit->records.items[*index].estimate = (float)MAX(past->seconds, SHORTEST_ESTIMATE);
        sum += past->seconds;
        known++;
    }
    if (known > 0 && known * 2 >= cases->count)
        unit->pace.past_mean = sum / (double)known;
}

/* Neighbours in the queue that stay together. */
struct stretch {
    size_t first;
    size_t end;
    double seconds;
};

static int compare_stretches(const void *left, const void *right)
{
    const struct stretch *a = left;
    const struct stretch *b = right;
    return a->seconds != b->seconds ? COMPARE(a->seconds, b->seconds) : COMPARE(b->first, a->first);
}

static bool stay_together(const struct unit *unit, size_t a, size_t b)
{
    const struct test_case *cases = unit->catalog.cases.items;
    return unit->split == SPLIT_NONE ||
           (unit->split == SPLIT_SUITE && case_same_suite(cases[a].name, cases[b].name));
}

void queue_fill(struct unit *unit, const index_list *cases)
{
    estimate_cases(unit, cases);
    double mean = unit->pace.past_mean;
    if (mean <= 0) {
        queue_return(unit, cases);
        return;
    }
    /* Cases in listing order make short filters, so only the very long ones are moved. */
    struct arena scratch = {0};
    VEC(struct stretch) pieces = {0};
    for (size_t i = 0; i < cases->count; i++) {
        if (i == 0 || !stay_together(unit, cases->items[i - 1], cases->items[i]))
            VEC_PUSH(&scratch, &pieces, (struct stretch){.first = i});
        VEC_LAST(&pieces)->end = i + 1;
        VEC_LAST(&pieces)->seconds += seconds_of(unit, cases->items[i], mean);
    }
    double total = mean * (double)cases->count;
    double threshold = MAX(MIN(VERY_LONG * mean, total / 50), 0.01);
    VEC_EACH (piece, &pieces)
        piece->seconds = piece->seconds >= threshold ? piece->seconds : 0;
    VEC_SORT(&pieces, compare_stretches);
    VEC_EACH (piece, &pieces)
        queue_return(unit,
                     &(index_list){cases->items + piece->first, piece->end - piece->first, 0});
    arena_free(&scratch);
}

/* One name runs all its twins, so they go together. */
static void claim(struct unit *unit, size_t index, struct group *group)
{
    for (size_t twin = catalog_find(&unit->catalog, unit->catalog.cases.items[index].name);
         twin != CATALOG_NONE; twin = catalog_next_twin(&unit->catalog, twin)) {
        if (unit->records.items[twin].state != CASE_WAITING)
            continue;
        queue_remove(unit, twin);
        VEC_PUSH(unit->arena, &group->cases, twin);
    }
}

static void drop_stale_entries(struct unit *unit)
{
    while (unit->queue.count > 0 &&
           unit->records.items[*VEC_LAST(&unit->queue)].state != CASE_WAITING)
        unit->queue.count--;
}

struct group queue_take(struct unit *unit, double seconds, size_t cases, double mean)
{
    struct group group = {.kind = GROUP_FRESH};
    if (unit->split == SPLIT_PROCESS)
        cases = 1;
    for (drop_stale_entries(unit); unit->queue.count > 0; drop_stale_entries(unit)) {
        size_t next = *VEC_LAST(&unit->queue);
        double own = seconds_of(unit, next, mean);
        bool is_full = own / 2 > seconds || group.cases.count >= cases;
        if (group.cases.count > 0 && is_full && !stay_together(unit, *VEC_LAST(&group.cases), next))
            break;
        seconds -= own;
        claim(unit, next, &group);
    }
    return group;
}

struct group queue_take_sample(struct unit *unit, size_t cases)
{
    if (unit->split != SPLIT_CASE || cases >= unit->waiting)
        return queue_take(unit, 0, cases, 0);
    /* One from each stretch, at a place that does not fall in step with a suite's period. */
    struct group group = {.kind = GROUP_FRESH};
    size_t stretch = unit->queue.count / cases;
    for (size_t i = cases; i-- > 0;) {
        size_t offset = (size_t)hash_text(i + unit->waiting, "") % stretch;
        claim(unit, unit->queue.items[i * unit->queue.count / cases + offset], &group);
    }
    drop_stale_entries(unit);
    return group.cases.count > 0 ? group : queue_take(unit, 0, cases, 0);
}

double queue_seconds(const struct unit *unit, double mean)
{
    return unit->waiting ? MAX(unit->waiting_seconds, 0) + (double)unit->waiting_unknown * mean : 0;
}

double queue_next_seconds(const struct unit *unit, double mean)
{
    if (unit->split == SPLIT_NONE)
        return queue_seconds(unit, mean);
    return unit->waiting ? seconds_of(unit, *VEC_LAST(&unit->queue), mean) : 0;
}

double queue_group_seconds(const struct unit *unit, const struct group *group, double mean)
{
    double seconds = 0;
    VEC_EACH (index, &group->cases)
        seconds += seconds_of(unit, *index, mean);
    return seconds;
}
