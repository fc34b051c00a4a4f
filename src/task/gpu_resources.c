#include "task/gpu_resources.h"

#include "base/number.h"
#include "task/gpu_roll.h"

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
    size_t gpus = pool_count_gpus(pool);
    pool->spec_counts_all_gpus = !is_generated && counts_all_gpus(&pool->resources, devices);
    VEC_EACH (resource, &pool->resources.resources) {
        if (pool->spec_counts_all_gpus && is_left_out(resource, devices))
            resource->slots = 0;
        /* As without a spec, -j puts several processes on a GPU. */
        if (is_generated && is_gpu(resource) && !resource->states_slots)
            resource->layers = (pool->workers + gpus - 1) / gpus;
    }
}

/* As in judge/gpu_health.h. */
static size_t number_of(const struct pool *pool, const struct resource *resource)
{
    const index_list *chosen = &pool->workspace->devices->numbers;
    size_t id;
    if (!has_number(resource, &id))
        return GPU_UNPLACED;
    if (chosen->count == 0 || !pool->spec_counts_all_gpus)
        return chosen->count == 0 || id < chosen->count ? gpu_number(id) : GPU_UNPLACED;
    VEC_EACH (number, chosen)
        if (*number == id)
            return gpu_number((size_t)(number - chosen->items));
    return GPU_UNPLACED;
}

/* Returns whether the test can still have what it needs. */
static bool offer_only(struct pool *pool, const struct ctest_test *test, size_t wanted)
{
    VEC_EACH (resource, &pool->resources.resources) {
        size_t gpu = number_of(pool, resource);
        if (gpu != GPU_UNPLACED && resource->slots > 0)
            gpu_roll_add_resource(pool->workspace, gpu - 1);
        resource->is_withheld = gpu != GPU_UNPLACED && (pool->workspace->gpus.of[gpu].retirement ||
                                                        (wanted != GPU_UNPLACED && gpu != wanted));
    }
    return resources_suffice(&pool->resources, &test->resources);
}

void gpu_resources_offer(struct pool *pool, const struct demand *demand)
{
    if (demand->test && demand->test->resources.count > 0 &&
        !offer_only(pool, demand->test, demand->gpu))
        offer_only(pool, demand->test, GPU_UNPLACED);
}

bool gpu_resources_are_lost(struct pool *pool, const struct ctest_test *test)
{
    if (!test || test->resources.count == 0)
        return false;
    bool is_short = !offer_only(pool, test, GPU_UNPLACED);
    VEC_EACH (resource, &pool->resources.resources)
        resource->is_withheld = false;
    return is_short && resources_suffice(&pool->resources, &test->resources);
}

size_t gpu_resources_locate(const struct pool *pool, const index_list *taken)
{
    size_t found = GPU_UNPLACED;
    VEC_EACH (position, taken) {
        size_t gpu = number_of(pool, &pool->resources.resources.items[*position]);
        if (gpu != GPU_UNPLACED && found != GPU_UNPLACED && gpu != found)
            return GPU_UNPLACED;
        found = MAX(found, gpu);
    }
    return found;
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
