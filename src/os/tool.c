#include "os/tool.h"

#include "base/number.h"
#include "base/text.h"
#include "os/clock.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"
#include "os/signals.h"
#include "os/watch.h"

enum {
    OUTPUT_LIMIT = 1024 * 1024 * 1024,
    QUOTED_LINES = 8,
};

struct collector {
    lines_handler *handler;
    void *context;       /* the handler's */
    struct arena *arena; /* for the footprint of a launch that is watched */
    struct ending ending;
    bool over;
};

static void add_within_limit(void *context, const char *bytes, size_t length)
{
    struct buffer *output = context;
    if (output->length <= OUTPUT_LIMIT)
        buffer_add_bytes(output, bytes, length);
}

static void collect(void *context, const char *bytes, size_t length)
{
    const struct collector *collector = context;
    collector->handler(collector->context, bytes, length);
}

static void note_end(void *context, const struct ending *ending)
{
    struct collector *collector = context;
    collector->ending = *ending;
    if (ending->footprint)
        collector->ending.footprint = footprint_copy(collector->arena, ending->footprint);
    collector->over = true;
}

static const struct process_handlers handlers = {.output = collect, .ended = note_end};

bool tool_find(struct arena *arena, const char *const *argv, struct launch *out, struct error *err)
{
    *out = (struct launch){.env = env_inherited(arena), .directory = fs_working_directory(arena)};
    out->path = fs_find_program(arena, argv[0], env_own("PATH"), out->directory);
    for (const char *const *word = argv; *word; word++)
        VEC_PUSH(arena, &out->argv, *word);
    return out->path || FAIL(err, "%s is not on PATH", argv[0]);
}

bool tool_run(struct supervisor *supervisor, const struct launch *launch, double time_limit,
              struct buffer *output, struct error *err)
{
    const struct footprint *none;
    return tool_watch(supervisor, launch, time_limit, output, &none, err);
}

bool tool_watch(struct supervisor *supervisor, const struct launch *launch, double time_limit,
                struct buffer *output, const struct footprint **footprint, struct error *err)
{
    struct collector collector = {
        .handler = add_within_limit, .context = output, .arena = output->arena};
    /* A tool that starts after the signal is there to clean up, and may finish. */
    bool interruptible = !signals_stop_requested() && !launch->outlasts_signals;
    struct process *process = process_start(supervisor, launch, NULL, &handlers, &collector, err);
    if (!process)
        return false;

    struct arena *arena = output->arena;
    double deadline = clock_deadline(clock_now(), time_limit);
    const char *cause = NULL;
    while (!collector.over) {
        if (!cause && interruptible && signals_stop_requested())
            cause = "was interrupted";
        if (!cause && clock_now() >= deadline)
            cause =
                str_format(arena, "took more than %s", number_format_duration(arena, time_limit));
        if (!cause && output->length > OUTPUT_LIMIT)
            cause = "printed more than 1 GiB";
        if (cause)
            process_stop(process);
        supervisor_wait(supervisor, cause ? NEVER : deadline);
    }
    *footprint = collector.ending.footprint;
    if (cause)
        return FAIL(err, "%s %s", path_base(launch->path), cause);
    if (ending_is_clean(&collector.ending))
        return true;
    const char *said = str_trim(arena, text_last_lines(output->data, QUOTED_LINES));
    return FAIL(err, "%s %s%s%s", path_base(launch->path),
                ending_describe(arena, &collector.ending), *said ? ": " : "", said);
}

bool tool_stream(struct supervisor *supervisor, const struct launch *launch, lines_handler *handler,
                 void *context, struct ending *out, struct error *err)
{
    struct collector collector = {.handler = handler, .context = context};
    struct process *process = process_start(supervisor, launch, NULL, &handlers, &collector, err);
    while (process && !collector.over) {
        if (signals_stop_requested())
            process_stop(process);
        supervisor_wait(supervisor, NEVER);
    }
    *out = collector.ending;
    return collector.over;
}
