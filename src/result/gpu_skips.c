#include "result/gpu_skips.h"

struct skip_reason {
    const char *example; /* the name of a test that gave it */
    size_t count;
    bool was_on[GPU_NUMBERS];
};

void gpu_skips_add(struct gpu_skips *self, size_t gpu, const char *reason, const char *name)
{
    if (gpu == GPU_UNPLACED)
        return;
    struct skip_reason *known = map_get(&self->by_reason, reason);
    if (!known) {
        known = ARENA_NEW(self->arena, struct skip_reason);
        known->example = str_copy(self->arena, name);
        map_put(self->arena, &self->by_reason, str_copy(self->arena, reason), known);
        VEC_PUSH(self->arena, &self->reasons, known);
    }
    known->count++;
    known->was_on[gpu] = true;
}

static bool was_on_sound_gpu(const struct skip_reason *reason, const struct gpu_health *health)
{
    for (size_t gpu = 0; gpu < GPU_NUMBERS; gpu++)
        if (reason->was_on[gpu] && !health->of[gpu].retirement)
            return true;
    return false;
}

void gpu_skips_check(const struct gpu_skips *self, const struct gpu_health *health,
                     const struct event_sink *sink)
{
    const char *example = NULL;
    size_t count = 0;
    VEC_EACH (reason, &self->reasons) {
        if (was_on_sound_gpu(*reason, health))
            continue;
        example = str_or(example, (*reason)->example);
        count += (*reason)->count;
    }
    if (example)
        event_notice(sink, VERDICT_INCOMPLETE,
                     "%zu test%s skipped on a bad GPU for a reason that no other GPU gave, such as "
                     "%s; run again without that GPU",
                     count, str_plural(count), example);
}
