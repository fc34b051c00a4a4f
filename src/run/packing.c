#include "run/packing.h"

#include "task/admission.h"

/* ctest's resource groups say what a test may run beside, and could be on several GPUs. */
static bool has_resource_groups(const struct program_run *program)
{
    return program->program->test && program->program->test->resources.count > 0 &&
           program->run->plan.pool.resources.path;
}

static double memory_of(const struct program_run *program, size_t index)
{
    const struct history *history = program->run->plan.options->history;
    if (program->records.items[index].needs_own_gpu)
        return GPU_TO_ITSELF;
    if (!history_has_memory(history) || has_resource_groups(program))
        return 0;
    const struct case_history *past =
        history_case(history, program->program->name, program->catalog.cases.items[index].name);
    return past ? past->gpu_memory : 0;
}

double packing_memory_of(const struct program_run *program, const index_list *cases)
{
    double most = 0;
    VEC_EACH (index, cases)
        most = fmax(most, memory_of(program, *index));
    return most;
}

struct demand packing_demand(const struct program_run *program, double gpu_memory)
{
    const struct program *spec = program->program;
    return (struct demand){
        spec->test, gpu_memory,
        has_resource_groups(program) ||
            devices_are_overridden(&program->run->plan.options->devices, &spec->launch.env),
        program->timing.starts > 0 && !program->timing.uses_gpu};
}

/* How many cases of this size one GPU holds at once, or 0 if it holds one for each of its workers.
 * A case that needs it to itself is of a size of its own, SIZE_MAX. */
static size_t size_class(const struct pool *pool, double memory)
{
    size_t gpus = admission_count_gpus(pool);
    size_t workers = (pool->workers + gpus - 1) / gpus;
    double capacity = pool->workspace->gpu_memory;
    if (workers > 1 && memory == GPU_TO_ITSELF)
        return SIZE_MAX;
    bool fits = workers == 1 || capacity == 0 || memory * (double)workers <= capacity;
    return fits ? 0 : MAX((size_t)(capacity / memory), 1);
}

struct large_case {
    size_t size_class;
    size_t index;
    double seconds;
};

/* The largest come last, since the last batch starts first. */
static int compare_large_cases(const void *left, const void *right)
{
    const struct large_case *a = left;
    const struct large_case *b = right;
    return a->size_class != b->size_class ? COMPARE(b->size_class, a->size_class)
                                          : COMPARE(a->index, b->index);
}

/* Cuts cases of one size into as many batches as can run side by side, if they are worth the
 * starts. */
static void add_batches(struct program_run *program, struct arena *scratch,
                        const struct large_case *cases, size_t count)
{
    double seconds = 0;
    for (size_t i = 0; i < count; i++)
        seconds += cases[i].seconds;
    size_t room = (cases->size_class == SIZE_MAX ? 1 : cases->size_class) *
                  admission_count_gpus(&program->run->plan.pool);
    double share = MAX(seconds / (double)room, timing_start_cost(&program->timing).total);
    struct batch batch = {.kind = BATCH_LARGE};
    double taken = 0;
    for (size_t i = 0; i < count; i++) {
        VEC_PUSH(scratch, &batch.cases, cases[i].index);
        taken += cases[i].seconds;
        if (taken < share && i + 1 < count && program->split != SPLIT_PROCESS)
            continue;
        program_run_add_batch(program, batch);
        batch.cases.count = 0;
        taken = 0;
    }
}

void packing_set_large_apart(struct program_run *program, index_list *cases)
{
    const struct plan *plan = &program->run->plan;
    if ((program->split != SPLIT_CASE && program->split != SPLIT_PROCESS) ||
        !history_has_memory(plan->options->history))
        return;
    struct arena scratch = {0};
    VEC(struct large_case) large = {0};
    size_t kept = 0;
    VEC_EACH (index, cases) {
        struct case_record *record = &program->records.items[*index];
        size_t size = size_class(&plan->pool, memory_of(program, *index));
        if (size == 0 || catalog_has_twin(&program->catalog, *index)) {
            cases->items[kept++] = *index;
            continue;
        }
        record->state = CASE_CLAIMED;
        VEC_PUSH(&scratch, &large, (struct large_case){size, *index, MAX(record->estimate, 0)});
    }
    cases->count = kept;
    VEC_SORT(&large, compare_large_cases);
    for (size_t first = 0, end = 0; first < large.count; first = end) {
        while (end < large.count && large.items[end].size_class == large.items[first].size_class)
            end++;
        add_batches(program, &scratch, large.items + first, end - first);
    }
    arena_free(&scratch);
}
