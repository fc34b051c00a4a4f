#include "schedule/packing.h"

#include "plan/batch_request.h"

/* ctest's resource groups say what a test may run beside, and could be on several GPUs. */
static bool has_resource_groups(const struct workload *program)
{
    return program->roster->program->test && program->roster->program->test->resources.count > 0 &&
           program->roster->plan->pool.resources.path;
}

static double memory_of(const struct workload *program, size_t index)
{
    const struct history *history = program->roster->plan->options->history;
    if (program->cases.items[index].needs_own_gpu)
        return GPU_TO_ITSELF;
    if (!history_has_memory(history) || has_resource_groups(program))
        return 0;
    const struct case_history *past = history_case(
        history, program->roster->program->name, program->roster->catalog.cases.items[index].name);
    return past ? past->gpu_memory : 0;
}

double packing_memory_of(const struct workload *program, const index_list *cases)
{
    double most = 0;
    VEC_EACH (index, cases)
        most = fmax(most, memory_of(program, *index));
    return most;
}

static double memory_of_program(const struct workload *program)
{
    const struct case_history most =
        history_hungriest(program->roster->plan->options->history, program->roster->program->name);
    return most.needs_own_gpu ? GPU_TO_ITSELF : has_resource_groups(program) ? 0 : most.gpu_memory;
}

void packing_add_batch(struct workload *program, struct batch batch)
{
    struct arena *arena = &program->roster->arena;
    workload_catch_up(program);
    batch.gpu_memory = batch.asked.company == COMPANY_OTHER_GPUS ? GPU_TO_ITSELF
                       : batch.asked.is_whole                    ? fmax(memory_of_program(program),
                                                                        packing_memory_of(program, &batch.asked.cases))
                                              : packing_memory_of(program, &batch.asked.cases);
    if (!batch.trial)
        batch.asked.cases = index_list_copy(arena, &batch.asked.cases);
    program->first_runs += !batch.trial;
    VEC_PUSH(arena, &program->batches, batch);
}

struct batch *packing_add_first_run(struct workload *program, const index_list *cases)
{
    packing_add_batch(
        program,
        (struct batch){.asked = {*cases, .ordering = batch_request_ordering(program->roster)}});
    return VEC_LAST(&program->batches);
}

void packing_add_whole_run(struct workload *program)
{
    packing_add_batch(
        program, (struct batch){.asked = {.is_whole = true,
                                          .ordering = batch_request_ordering(program->roster)}});
}

struct demand packing_demand(const struct workload *program, double gpu_memory)
{
    const struct program *spec = program->roster->program;
    return (struct demand){
        spec->test, gpu_memory,
        has_resource_groups(program) ||
            devices_are_overridden(&program->roster->plan->options->devices, &spec->launch.env),
        .spares_gpu = program->timing.starts > 0 && !program->timing.uses_gpu};
}

struct demand packing_demand_of(const struct workload *program, const struct batch *batch)
{
    struct demand demand = packing_demand(program, batch->gpu_memory);
    demand.gpu = batch->asked.gpu;
    return demand;
}

/* How many cases of this size one GPU holds at once, or 0 if it holds one for each of its workers.
 * A case that needs it to itself is of a size of its own, SIZE_MAX. */
static size_t size_class(const struct pool *pool, double memory)
{
    size_t gpus = pool_count_gpus(pool);
    size_t workers = (pool->workers + gpus - 1) / gpus;
    double capacity = pool->workspace->gpu_memory;
    if (workers > 1 && memory == GPU_TO_ITSELF)
        return SIZE_MAX;
    bool fits = workers == 1 || capacity == 0 || memory * (double)workers <= capacity;
    return fits ? 0 : MAX((size_t)(capacity / memory), 1);
}

bool packing_has_large_cases(const struct workload *program)
{
    const struct plan *plan = program->roster->plan;
    return size_class(&plan->pool, memory_of_program(program)) > 0;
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
static void add_batches(struct workload *program, struct arena *scratch,
                        const struct large_case *cases, size_t count)
{
    double seconds = 0;
    for (size_t i = 0; i < count; i++)
        seconds += cases[i].seconds;
    size_t room = (cases->size_class == SIZE_MAX ? 1 : cases->size_class) *
                  pool_count_gpus(&program->roster->plan->pool);
    double share = MAX(seconds / (double)room, timing_start_cost(&program->timing).total);
    index_list taken_cases = {0};
    double taken = 0;
    for (size_t i = 0; i < count; i++) {
        VEC_PUSH(scratch, &taken_cases, cases[i].index);
        taken += cases[i].seconds;
        if (taken < share && i + 1 < count && program->split != SPLIT_PROCESS)
            continue;
        packing_add_first_run(program, &taken_cases);
        taken_cases.count = 0;
        taken = 0;
    }
}

void packing_set_large_apart(struct workload *program, index_list *cases)
{
    const struct plan *plan = program->roster->plan;
    if ((program->split != SPLIT_CASE && program->split != SPLIT_PROCESS) ||
        !history_has_memory(plan->options->history))
        return;
    struct arena scratch = {0};
    VEC(struct large_case) large = {0};
    size_t kept = 0;
    VEC_EACH (index, cases) {
        struct case_load *load = &program->cases.items[*index];
        size_t size = size_class(&plan->pool, memory_of(program, *index));
        if (size == 0 || catalog_has_twin(&program->roster->catalog, *index) ||
            program->roster->catalog.cases.items[*index].is_tied) {
            cases->items[kept++] = *index;
            continue;
        }
        VEC_PUSH(&scratch, &large, (struct large_case){size, *index, MAX(load->estimate, 0)});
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
