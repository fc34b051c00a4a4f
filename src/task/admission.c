#include "task/admission.h"

#include "os/clock.h"
#include "task/gpu_resources.h"
#include "task/task.h"

/* A measurement older than this says nothing. */
static const double STALE_SECONDS = 0.5;

static bool is_retired(const struct pool *pool, size_t position)
{
    return pool->workspace->gpus.of[gpu_number(position)].retirement != GPU_IN_USE;
}

/* With fewer workers than devices, those that no worker has take over from the retired ones. */
static size_t own_device(const struct pool *pool, size_t worker)
{
    size_t gpus = pool_count_gpus(pool);
    size_t devices = pool->workspace->devices->entries.count;
    size_t spare = gpus - 1;
    if (devices == 0 || !is_retired(pool, worker % gpus))
        return worker % gpus;
    for (size_t position = 0; position <= worker % gpus; position++)
        if (is_retired(pool, position))
            for (spare++; spare < devices && is_retired(pool, spare);)
                spare++;
    return spare < devices ? spare : SIZE_MAX;
}

/* The position of the device that the demand names, or SIZE_MAX if any will do. */
static size_t wanted_device(const struct pool *pool, const struct demand *demand)
{
    size_t position = demand->gpu - 1;
    return !demand->chooses_gpu && position < pool->workspace->devices->entries.count &&
                   !is_retired(pool, position)
               ? position
               : SIZE_MAX;
}

/* Any worker may take a task to a device that has no worker of its own. */
size_t admission_device_of(const struct pool *pool, const struct demand *demand, size_t worker)
{
    size_t own = own_device(pool, worker);
    size_t wanted = wanted_device(pool, demand);
    if (own == SIZE_MAX || wanted == SIZE_MAX || wanted == own)
        return own;
    for (size_t other = 0; other < pool_count_gpus(pool); other++)
        if (own_device(pool, other) == wanted)
            return SIZE_MAX;
    return wanted;
}

static bool meets(const struct task *task, const struct demand *demand, size_t worker)
{
    size_t gpus = pool_count_gpus(task->pool);
    return task->demand.chooses_gpu || demand->chooses_gpu || task->worker % gpus == worker % gpus;
}

bool admission_share_gpu(const struct task *a, const struct task *b)
{
    return meets(a, &b->demand, b->worker);
}

bool admission_is_idle(const struct pool *pool)
{
    for (size_t worker = 0; worker < pool->workers; worker++)
        if (pool->tasks[worker])
            return false;
    return true;
}

/* The tasks on one GPU. */
struct load {
    size_t tasks;
    size_t contenders; /* those that may use it */
    double memory;
    bool is_saturated;
};

static struct load load_of(const struct pool *pool, const struct demand *demand, size_t worker)
{
    struct load load = {0};
    for (size_t other = 0; other < pool->workers; other++) {
        const struct task *task = pool->tasks[other];
        if (!task || !meets(task, demand, worker))
            continue;
        load.tasks++;
        load.contenders += !task->demand.spares_gpu;
        load.memory += task->demand.gpu_memory;
        /* Of a task that chose its GPU, it is not known which is meant. */
        load.is_saturated |= task->saturated_at > 0 && !task->demand.chooses_gpu &&
                             clock_now() < task->saturated_at + STALE_SECONDS;
    }
    return load;
}

size_t admission_count_contenders(const struct task *task)
{
    const struct load load = load_of(task->pool, &task->demand, task->worker);
    return load.is_saturated && !task->demand.chooses_gpu ? load.contenders : 0;
}

size_t admission_count_usable(const struct pool *pool)
{
    size_t level = pool->workspace->level.limit;
    size_t gpus = pool_count_gpus(pool);
    size_t usable = 0;
    for (size_t gpu = 0; gpu < gpus; gpu++) {
        size_t workers = (pool->workers - gpu + gpus - 1) / gpus;
        if (own_device(pool, gpu) != SIZE_MAX)
            usable += level > 0 ? MIN(level, workers) : workers;
    }
    return MAX(usable, 1);
}

void admission_update_level(struct pool *pool, double now)
{
    size_t gpus = pool_count_gpus(pool);
    size_t saturated = 0;
    size_t contenders = 0;
    for (size_t gpu = 0; gpu < gpus; gpu++) {
        const struct load load = load_of(pool, &(struct demand){0}, gpu);
        saturated += load.is_saturated;
        contenders = MAX(contenders, load.contenders);
    }
    level_update(&pool->workspace->level, saturated * 2 > gpus, contenders,
                 (pool->workers + gpus - 1) / gpus, now);
}

/* An empty GPU takes any task. */
static const char *obstacle_on(const struct pool *pool, const struct demand *demand,
                               const struct load *load)
{
    double capacity = pool->workspace->gpu_memory;
    double memory = load->memory + demand->gpu_memory;
    if (load->tasks > 0 && (memory == GPU_TO_ITSELF || (capacity > 0 && memory > capacity)))
        return demand->gpu_memory == GPU_TO_ITSELF ? "a GPU to itself" : "GPU memory";
    size_t level = pool->workspace->level.limit;
    bool would_contend = !demand->spares_gpu && !demand->chooses_gpu;
    return would_contend && level > 0 && load->contenders >= level ? "a busy GPU" : NULL;
}

/* Returns NULL and sets *best, or says why there is no worker. */
static const char *find_worker(const struct pool *pool, const struct demand *demand, size_t *best)
{
    size_t gpus = pool_count_gpus(pool);
    size_t fewest = SIZE_MAX;
    const char *obstacle = "a worker";
    *best = pool->workers;
    for (size_t gpu = 0; gpu < gpus; gpu++) {
        size_t worker = gpu;
        while (worker < pool->workers && pool->tasks[worker])
            worker += gpus;
        if (worker >= pool->workers || admission_device_of(pool, demand, worker) == SIZE_MAX)
            continue;
        const struct load load = load_of(pool, demand, worker);
        const char *own = obstacle_on(pool, demand, &load);
        obstacle = str_or(own, obstacle);
        if (!own && load.tasks < fewest) {
            *best = worker;
            fewest = load.tasks;
        }
    }
    return *best < pool->workers ? NULL : obstacle;
}

size_t admission_choose_worker(const struct pool *pool, const struct demand *demand)
{
    size_t worker;
    find_worker(pool, demand, &worker);
    return worker;
}

static size_t slots_of(const struct pool *pool, const struct ctest_test *test)
{
    return !test ? 1 : test->serial ? pool->workers : MIN(test->processors, pool->workers);
}

static const char *find_shared_lock(const struct ctest_test *a, const struct ctest_test *b)
{
    if (a && b)
        VEC_EACH (lock, &a->locks)
            if (str_list_has(&b->locks, *lock))
                return *lock;
    return NULL;
}

const char *admission_obstacle(struct pool *pool, const struct demand *demand)
{
    const struct ctest_test *test = demand->test;
    size_t slots = slots_of(pool, test);
    for (size_t worker = 0; worker < pool->workers; worker++) {
        const struct ctest_test *other =
            pool->tasks[worker] ? pool->tasks[worker]->demand.test : NULL;
        const char *lock = find_shared_lock(test, other);
        if (lock)
            return lock;
        slots += pool->tasks[worker] ? slots_of(pool, other) : 0;
    }
    gpu_resources_offer(pool, demand);
    /* A test that can never have its resources must not wait for them. */
    bool lacks_resources = test && !resources_are_free(&pool->resources, &test->resources) &&
                           resources_suffice(&pool->resources, &test->resources);
    const char *lack_of_worker = find_worker(pool, demand, &(size_t){0});
    pool->has_waited_for_resources |= lacks_resources && slots <= pool->workers && !lack_of_worker;
    if ((lacks_resources || lack_of_worker) && demand->gpu != GPU_UNPLACED)
        return pool->workspace->gpus.of[demand->gpu].name;
    if (lacks_resources || slots > pool->workers)
        return test ? test->shares : "";
    return lack_of_worker;
}
