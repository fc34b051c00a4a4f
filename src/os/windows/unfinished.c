/* TODO: what the port still lacks. This file goes once it is empty. */
#include "os/process.h"
#include "os/unwind.h"

struct frozen freeze(struct arena *arena, const member_list *members, struct crash crash)
{
    (void)arena, (void)members, (void)crash;
    return (struct frozen){0};
}

struct frozen freeze_sample(struct arena *arena, const member_list *members)
{
    return freeze(arena, members, (struct crash){0});
}

void freeze_release(struct frozen *frozen)
{
    (void)frozen;
}

struct unwound *unwind(struct arena *arena, struct frozen_process *process, struct crash crash)
{
    (void)arena, (void)process, (void)crash;
    return NULL;
}

frame_list unwound_frames(struct unwound *self, size_t thread, enum detail_level level)
{
    (void)self, (void)thread, (void)level;
    return (frame_list){0};
}

const char *unwound_unflushed(const struct unwound *self)
{
    (void)self;
    return NULL;
}

struct process *process_fork(struct supervisor *supervisor, struct helper_job job,
                             const struct process_handlers *handlers, void *context,
                             struct error *err)
{
    (void)supervisor, (void)job, (void)handlers, (void)context;
    error_write(err, "not ported yet");
    return NULL;
}
