#include "schedule/waiting.h"

struct waiting_queue {
    const char *obstacle;
    VEC(struct candidate) heap;
    bool is_listed; /* in `queues` */
};

bool candidate_precedes(const struct candidate *a, const struct candidate *b)
{
    if (!a->program || !b->program)
        return a->program != NULL;
    return a->urgency != b->urgency ? a->urgency > b->urgency : a->program->rank < b->program->rank;
}

static void push(struct waiting *waiting, const char *obstacle, struct candidate candidate)
{
    struct waiting_queue *queue = map_get(&waiting->by_obstacle, obstacle);
    if (!queue) {
        queue = ARENA_NEW(waiting->arena, struct waiting_queue);
        queue->obstacle = obstacle;
        map_put(waiting->arena, &waiting->by_obstacle, obstacle, queue);
    }
    if (!queue->is_listed)
        VEC_PUSH(waiting->arena, &waiting->queues, queue);
    queue->is_listed = true;
    candidate.program->line = queue;
    VEC_PUSH(waiting->arena, &queue->heap, candidate);
    struct candidate *heap = queue->heap.items;
    size_t at = queue->heap.count - 1;
    for (; at > 0 && candidate_precedes(&candidate, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = candidate;
}

static struct candidate pop(struct waiting_queue *queue)
{
    struct candidate *heap = queue->heap.items;
    const struct candidate first = heap[0];
    const struct candidate last = heap[--queue->heap.count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < queue->heap.count; at = child) {
        child +=
            child + 1 < queue->heap.count && candidate_precedes(&heap[child + 1], &heap[child]);
        if (!candidate_precedes(&heap[child], &last))
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

void waiting_add(struct waiting *waiting, struct candidate candidate)
{
    push(waiting, "nothing yet", candidate);
}

static struct candidate first_of(struct waiting *waiting, struct waiting_queue *queue,
                                 const char *(*obstacle_of)(const struct workload *))
{
    while (queue->heap.count > 0) {
        const struct workload *program = queue->heap.items[0].program;
        if (pool_is_stopped(&program->roster->plan->pool)) {
            pop(queue);
            continue;
        }
        const char *obstacle = obstacle_of(program);
        if (!obstacle)
            return queue->heap.items[0];
        if (str_equal(obstacle, queue->obstacle))
            break;
        push(waiting, obstacle, pop(queue));
    }
    return (struct candidate){0};
}

struct candidate waiting_first(struct waiting *waiting,
                               const char *(*obstacle_of)(const struct workload *))
{
    struct candidate best = {0};
    for (size_t i = 0; i < waiting->queues.count;) {
        struct waiting_queue *queue = waiting->queues.items[i];
        const struct candidate first = first_of(waiting, queue, obstacle_of);
        best = candidate_precedes(&first, &best) ? first : best;
        queue->is_listed = queue->heap.count > 0;
        if (queue->is_listed)
            i++;
        else
            waiting->queues.items[i] = waiting->queues.items[--waiting->queues.count];
    }
    return best;
}

/* It was the first of its queue, but more urgent programs may have moved there since. */
void waiting_remove(struct workload *program)
{
    struct waiting_queue *queue = program->line;
    struct candidate *heap = queue->heap.items;
    size_t at = 0;
    while (heap[at].program != program)
        at++;
    for (; at > 0; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    pop(queue);
    program->line = NULL;
}
