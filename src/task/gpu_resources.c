#include "task/gpu_resources.h"

#include "base/number.h"
#include "task/admission.h"

/* ctest gives a type no meaning. CMake's manual calls GPUs "gpus", and ROCm also by architecture.
 */
static bool is_gpu(const struct resource *resource)
{
    return str_starts(resource->type, "gpu") || str_starts(resource->type, "gfx");
}

static bool has_number(const struct resource *resource, size_t *number)
{
    return is_gpu(resource) && number_parse_count(resource->id, number);
}

/* An id beyond the end of --devices' list shows that the spec was written without that list. */
static bool counts_all_gpus(const struct resource_spec *spec, const struct devices *devices)
{
    size_t number;
    VEC_EACH (resource, &spec->resources)
        if (devices->entries.count > 0 && has_number(resource, &number) &&
            number >= devices->entries.count)
            return true;
    return false;
}

static bool is_left_out(const struct resource *resource, const struct devices *devices)
{
    size_t number;
    if (!has_number(resource, &number))
        return false;
    VEC_EACH (chosen, &devices->numbers)
        if (*chosen == number)
            return false;
    return true;
}

void gpu_resources_fit(struct pool *pool, bool is_generated)
{
    const struct devices *devices = pool->workspace->devices;
    size_t gpus = admission_count_gpus(pool);
    pool->spec_counts_all_gpus = !is_generated && counts_all_gpus(&pool->resources, devices);
    VEC_EACH (resource, &pool->resources.resources) {
        if (pool->spec_counts_all_gpus && is_left_out(resource, devices))
            resource->slots = 0;
        /* As without a spec, -j puts several processes on a GPU. */
        if (is_generated && is_gpu(resource) && !resource->states_slots)
            resource->layers = (pool->workers + gpus - 1) / gpus;
    }
}

bool gpu_resources_show(struct arena *arena, const struct pool *pool, const struct ctest_test *test,
                        str_list *env)
{
    if (!test || !(test->generated_spec || (pool->resources.path && test->resources.count > 0)))
        return false;
    if (!pool->spec_counts_all_gpus)
        devices_assign_all(arena, pool->workspace->devices, env);
    return true;
}

void gpu_resources_note(const struct pool *pool)
{
    if (pool->has_waited_for_resources)
        event_note(&pool->workspace->sink,
                   "the resource spec kept some of the %zu workers idle; more \"slots\" in it "
                   "would let more tests run at once",
                   pool->workers);
}
