#include "os/hold.h"

#include "base/buffer.h"
#include "os/posix/process.h"
#include "os/posix/unwind.h"

const double HOLD_SAMPLE_SECONDS = 0.25;

struct hold {
    struct arena *arena;
    struct frozen frozen;
    reading_printer *print;
};

static struct hold *wrap(struct arena *arena, struct frozen frozen)
{
    return arena_copy(arena, &(struct hold){.arena = arena, .frozen = frozen}, sizeof(struct hold));
}

struct hold *hold_take(struct arena *arena, const member_list *members, const struct crash *crash)
{
    return wrap(arena, freeze(arena, members, crash ? *crash : (struct crash){0}));
}

struct hold *hold_sample(struct arena *arena, const member_list *members)
{
    return wrap(arena, freeze_sample(arena, members));
}

const char *hold_refusal(const struct hold *hold)
{
    return hold->frozen.refusal;
}

void hold_release(struct hold *hold)
{
    freeze_release(&hold->frozen);
}

static struct reading read_at(const struct hold *hold, struct unwound *const *unwound,
                              enum detail_level level)
{
    struct reading reading = {0};
    for (size_t i = 0; i < hold->frozen.processes.count; i++) {
        const struct frozen_process *process = &hold->frozen.processes.items[i];
        for (size_t thread = 0; thread < process->threads.count; thread++)
            VEC_PUSH(hold->arena, &reading.threads,
                     (struct read_thread){process->id, process->threads.items[thread].id,
                                          unwound_frames(unwound[i], thread, level)});
    }
    return reading;
}

/* In the reader. It prints a reading for each level of detail, since the later ones may take too
 * long. From the first on, it no longer needs the processes. */
static void read_all(void *context, FILE *output)
{
    struct hold *hold = context;
    VEC(struct unwound *) unwound = {0};
    struct buffer unflushed = buffer_new(hold->arena);
    VEC_EACH (process, &hold->frozen.processes) {
        struct unwound *one = unwind(hold->arena, process, hold->frozen.crash);
        VEC_PUSH(hold->arena, &unwound, one);
        buffer_add(&unflushed, str_or(unwound_unflushed(one), ""));
    }
    for (enum detail_level level = WITH_MODULES; unwound.count > 0 && level <= WITH_LINES;
         level++) {
        struct reading reading = read_at(hold, unwound.items, level);
        reading.unflushed = unflushed.data;
        hold->print(hold->arena, &reading, output);
    }
}

struct process *hold_start_reader(struct supervisor *supervisor, struct hold *hold,
                                  reading_printer *print, const struct process_handlers *handlers,
                                  void *context, struct error *err)
{
    struct helper_job job = {.name = "stack-reader", .run = read_all, .context = hold};
    hold->print = print;
    VEC_EACH (process, &hold->frozen.processes)
        VEC_PUSH(hold->arena, &job.kept, process->memory);
    return process_fork(supervisor, job, handlers, context, err);
}

bool hold_serve_as_reader(struct arena *arena, const str_list *words, reading_printer *print)
{
    (void)arena, (void)words, (void)print;
    return false;
}
