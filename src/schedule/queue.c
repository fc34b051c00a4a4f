#include "schedule/queue.h"

#include "base/map.h"
#include "schedule/batch_size.h"
#include "schedule/packing.h"

/* A case is very long if it takes this many times the program's mean. */
static const double VERY_LONG = 8;

static double seconds_of(const struct workload *self, size_t index, double mean)
{
    float estimate = self->cases.items[index].estimate;
    return estimate >= 0 ? estimate : mean;
}

static void push(struct workload *self, size_t index)
{
    struct case_load *load = &self->cases.items[index];
    load->is_queued = true;
    self->queue.count++;
    self->queue.unestimated += load->estimate < 0;
    self->queue.seconds += MAX(load->estimate, 0);
    VEC_PUSH(&self->roster->arena, &self->queue.order, index);
}

/* The case's entry stays in `order`, and is passed over when it comes up. */
void queue_remove(struct workload *self, size_t index)
{
    struct case_load *load = &self->cases.items[index];
    load->is_queued = false;
    self->queue.count--;
    self->queue.unestimated -= load->estimate < 0;
    self->queue.seconds -= MAX(load->estimate, 0);
}

void queue_return(struct workload *self, const index_list *cases)
{
    for (size_t i = cases->count; i-- > 0;)
        push(self, cases->items[i]);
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

static bool stay_together(const struct workload *self, size_t a, size_t b)
{
    const struct test_case *cases = self->roster->catalog.cases.items;
    return self->split == SPLIT_NONE ||
           (self->split == SPLIT_SUITE &&
            framework_same_suite(self->roster->program->framework, &cases[a], &cases[b]));
}

/* The framework shuffles the cases of each process, and this mixes them among processes. */
static void fill_shuffled(struct workload *self, const index_list *cases, uint32_t seed)
{
    struct arena scratch = {0};
    index_list mixed = index_list_copy(&scratch, cases);
    for (size_t i = mixed.count; i > 1; i--) {
        size_t other =
            hash_text(seed, self->roster->catalog.cases.items[cases->items[i - 1]].name) % i;
        size_t index = mixed.items[other];
        mixed.items[other] = mixed.items[i - 1];
        mixed.items[i - 1] = index;
    }
    queue_return(self, &mixed);
    arena_free(&scratch);
}

void queue_fill(struct workload *self, const index_list *cases)
{
    self->queue.gpu_memory = packing_memory_of(self, cases);
    if (self->roster->plan->options->seed > 0 && self->split != SPLIT_SUITE) {
        fill_shuffled(self, cases, self->roster->plan->options->seed);
        return;
    }
    double mean = self->timing.past_mean;
    if (mean < 0)
        mean = queue_seconds_of(self, cases, 0) / (double)MAX(cases->count, 1);
    if (mean == 0) {
        queue_return(self, cases);
        return;
    }
    /* Cases in listing order make short filters, so only the very long ones are moved. */
    struct arena scratch = {0};
    VEC(struct stretch) pieces = {0};
    for (size_t i = 0; i < cases->count; i++) {
        if (i == 0 || !stay_together(self, cases->items[i - 1], cases->items[i]))
            VEC_PUSH(&scratch, &pieces, (struct stretch){.first = i});
        VEC_LAST(&pieces)->end = i + 1;
        /* Cases that slowed each other on a GPU must not all be started at the same time. */
        if (!self->cases.items[cases->items[i]].was_contended)
            VEC_LAST(&pieces)->seconds += seconds_of(self, cases->items[i], mean);
    }
    double total = mean * (double)cases->count;
    double threshold = MAX(MIN(VERY_LONG * mean, total / 50), 0.01);
    VEC_EACH (piece, &pieces)
        piece->seconds = piece->seconds >= threshold ? piece->seconds : 0;
    VEC_SORT(&pieces, compare_stretches);
    VEC_EACH (piece, &pieces)
        queue_return(self,
                     &(index_list){cases->items + piece->first, piece->end - piece->first, 0});
    arena_free(&scratch);
}

static void claim(struct arena *arena, struct workload *self, size_t index, index_list *taken)
{
    struct catalog *catalog = &self->roster->catalog;
    for (size_t at = catalog_first_of_group(catalog, index); at != CATALOG_NONE;
         at = catalog_next_of_group(catalog, at)) {
        if (!self->cases.items[at].is_queued)
            continue;
        queue_remove(self, at);
        VEC_PUSH(arena, taken, at);
    }
}

static void drop_stale_entries(struct workload *self)
{
    while (self->queue.order.count > 0 &&
           !self->cases.items[*VEC_LAST(&self->queue.order)].is_queued)
        self->queue.order.count--;
}

index_list queue_take(struct arena *arena, struct workload *self, double seconds, size_t cases,
                      double mean)
{
    index_list taken = {0};
    if (self->split == SPLIT_PROCESS)
        cases = 1;
    size_t most = batch_size_after_deaths(self->roster->selected, self->queue.deaths);
    for (drop_stale_entries(self); self->queue.order.count > 0; drop_stale_entries(self)) {
        size_t next = *VEC_LAST(&self->queue.order);
        double own = seconds_of(self, next, mean);
        bool is_full = own / 2 > seconds || taken.count >= cases;
        if (taken.count >= most ||
            (taken.count > 0 && is_full && !stay_together(self, *VEC_LAST(&taken), next)))
            break;
        seconds -= own;
        claim(arena, self, next, &taken);
    }
    return taken;
}

static void drop_all_stale_entries(struct workload *self)
{
    index_list *order = &self->queue.order;
    size_t kept = 0;
    VEC_EACH (index, order)
        if (self->cases.items[*index].is_queued)
            order->items[kept++] = *index;
    order->count = kept;
}

index_list queue_take_sample(struct arena *arena, struct workload *self, size_t cases)
{
    const index_list *order = &self->queue.order;
    if (self->split != SPLIT_CASE || cases >= self->queue.count)
        return queue_take(arena, self, HUGE_VAL, cases, 0);
    if (order->count > 2 * self->queue.count)
        drop_all_stale_entries(self);
    /* One from each stretch, at a place that does not fall in step with a suite's period. */
    index_list taken = {0};
    for (size_t i = cases; i-- > 0 && self->queue.count > 0;) {
        size_t at = i * order->count / cases +
                    (size_t)hash_text(i + self->queue.count, "") % MAX(order->count / cases, 1);
        while (!self->cases.items[order->items[at]].is_queued)
            at = at + 1 < order->count ? at + 1 : 0;
        claim(arena, self, order->items[at], &taken);
    }
    drop_stale_entries(self);
    return taken;
}

bool queue_next_is_estimated(const struct workload *self)
{
    return self->queue.count > 0 && self->cases.items[*VEC_LAST(&self->queue.order)].estimate >= 0;
}

double queue_seconds(const struct workload *self, double mean)
{
    return self->queue.count ? MAX(self->queue.seconds, 0) + (double)self->queue.unestimated * mean
                             : 0;
}

double queue_next_seconds(const struct workload *self, double mean)
{
    if (self->split == SPLIT_NONE)
        return queue_seconds(self, mean);
    return self->queue.count ? seconds_of(self, *VEC_LAST(&self->queue.order), mean) : 0;
}

double queue_seconds_of(const struct workload *self, const index_list *cases, double mean)
{
    double seconds = 0;
    VEC_EACH (index, cases)
        seconds += seconds_of(self, *index, mean);
    return seconds;
}
