#include "judge/gpu_health.h"

enum {
    /* Fewer may be cases that hang by themselves, or that met the GPU while it was being reset. */
    TIMEOUTS_OF_A_HUNG_GPU = 3
};

/* Processes are judged in the order in which they end, so the times have to say what came first. */
void gpu_health_see(struct gpu_health *health, size_t gpu, struct gpu_event event)
{
    struct gpu_state *state = &health->of[gpu];
    bool may_be_hung = state->has_hung && state->last_pass < state->hang_to;
    if (event.status == STATUS_PASSED && event.is_telling) {
        state->has_passed = true;
        state->last_pass = MAX(state->last_pass, event.from);
    } else if (event.says_hang && !may_be_hung) {
        state->has_hung = true;
        state->hang_from = event.from;
        state->hang_to = event.to;
        state->timeouts = 0;
    } else if (event.status == STATUS_TIMEOUT && event.is_telling && may_be_hung &&
               event.from > state->hang_from && ++state->timeouts == TIMEOUTS_OF_A_HUNG_GPU) {
        gpu_health_retire(health, gpu, GPU_STAYS_HUNG);
    }
}

void gpu_health_retire(struct gpu_health *health, size_t gpu, enum retirement reason)
{
    if (health->of[gpu].retirement)
        return;
    health->of[gpu].retirement = reason;
    health->retired++;
}

static bool is_in_use(const struct gpu_state *state)
{
    return *state->name && !state->retirement;
}

bool gpu_health_is_peer(const struct gpu_health *health, size_t gpu, size_t other)
{
    return gpu != GPU_UNPLACED && other != gpu && is_in_use(&health->of[other]) &&
           health->of[other].model == health->of[gpu].model;
}

/* Processes that rtest does not place cannot be kept off their GPU. */
bool gpu_health_has_none_left(const struct gpu_health *health)
{
    bool has_other = false;
    for (size_t gpu = 0; gpu < GPU_NUMBERS; gpu++)
        has_other |= is_in_use(&health->of[gpu]);
    return health->retired > 0 && (!has_other || health->of[GPU_UNPLACED].retirement);
}
