#include "task/gpu_roll.h"

#include <math.h>
#include <stdio.h>

/* A case may be broken for one architecture, or need more memory than the smaller GPU has. */
static bool are_alike(const struct gpu *a, const struct gpu *b)
{
    return str_equal(a->arch, b->arch) && fabs(a->vram - b->vram) <= MAX(a->vram, b->vram) / 10;
}

void gpu_roll_begin(struct workspace *workspace)
{
    const struct devices *devices = workspace->devices;
    for (size_t at = 0; at < devices->entries.count && gpu_number(at) != GPU_UNPLACED; at++) {
        struct gpu_state *state = &workspace->gpus.of[gpu_number(at)];
        const char *entry = devices->entries.items[at];
        if (str_is_digit(*entry))
            snprintf(state->name, sizeof state->name, "GPU %s", entry);
        else
            snprintf(state->name, sizeof state->name, "GPU %zu (%s)", devices->numbers.items[at],
                     entry);
        while (!are_alike(&devices->gpus.items[state->model], &devices->gpus.items[at]))
            state->model++;
    }
}

void gpu_roll_add_resource(struct workspace *workspace, size_t id)
{
    struct gpu_state *state = &workspace->gpus.of[gpu_number(id)];
    if (gpu_number(id) != GPU_UNPLACED && !*state->name)
        snprintf(state->name, sizeof state->name, "GPU %zu", id);
}

struct devices gpu_roll_in_use(struct arena *arena, const struct workspace *workspace)
{
    const struct devices *all = workspace->devices;
    struct devices left = {all->vendor, .variables = all->variables, .inherited = all->inherited};
    for (size_t at = 0; at < all->entries.count; at++) {
        if (workspace->gpus.of[gpu_number(at)].retirement)
            continue;
        VEC_PUSH(arena, &left.entries, all->entries.items[at]);
        VEC_PUSH(arena, &left.gpus, all->gpus.items[at]);
        VEC_PUSH(arena, &left.numbers, all->numbers.items[at]);
    }
    return left.entries.count == all->entries.count ? *all : left;
}

const char *gpu_roll_find_retired(const struct workspace *workspace)
{
    for (size_t gpu = 1; gpu < GPU_NUMBERS; gpu++)
        if (workspace->gpus.of[gpu].retirement)
            return workspace->gpus.of[gpu].name;
    return NULL;
}

void gpu_roll_announce(struct workspace *workspace)
{
    for (size_t gpu = 0; workspace->gpus.announced < workspace->gpus.retired; gpu++) {
        struct gpu_state *state = &workspace->gpus.of[gpu];
        if (!state->retirement || state->is_announced)
            continue;
        state->is_announced = true;
        workspace->gpus.announced++;
        event_note(&workspace->sink, "%s %s, so it gets no more cases",
                   gpu == GPU_UNPLACED ? "the GPU" : state->name,
                   state->retirement == GPU_STAYS_HUNG
                       ? "has not recovered from a hang that its driver reported"
                       : "is bad: it fails cases that pass on another GPU");
        if (!workspace->stop_reason && gpu_health_has_none_left(&workspace->gpus))
            workspace->stop_reason = "no working GPU is left";
    }
}
