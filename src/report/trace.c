#include "report/trace.h"

#include "base/text.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"
#include "report/tally.h"

enum {
    MOST_FRAMES = 6,
    MOST_FRAMES_OF_OTHERS = 3,
    MOST_OTHERS = 4, /* different stacks */
    FEWEST_REPEATS = 3,
    FUNCTION_LIMIT = 120,
    LINE_LIMIT = 300,
};

const char *trace_path(struct arena *arena, const struct job *job, const char *file)
{
    const char *workspace = str_or(env_own("GITHUB_WORKSPACE"), fs_working_directory(arena));
    /* A compiler's path may start in the build directory. */
    if (!path_is_absolute(file) && job && job->header.directory) {
        const char *built = path_join(arena, job->header.directory, file);
        file = fs_exists(built) ? built : file;
    }
    return path_is_absolute(file)
               ? path_inside(fs_absolute(arena, file), fs_absolute(arena, workspace))
               : file;
}

const char *trace_place(struct arena *arena, const struct job *job, const struct result *result)
{
    const struct detail *detail = result_detail(result);
    return detail->file
               ? str_format(arena, "%s:%d", trace_path(arena, job, detail->file), detail->line)
               : NULL;
}

static bool has_own_frame(const frame_list *frames)
{
    VEC_EACH (frame, frames)
        if (frame->is_own)
            return true;
    return false;
}

static bool are_alike(const struct frame *a, const struct frame *b)
{
    return a->line == b->line && str_equal(a->function, b->function) &&
           str_equal(a->file, b->file) && str_equal(a->module, b->module);
}

/* The frames from some point on that repeat the first `period` of them. */
struct recursion {
    size_t period;
    size_t length;
};

/* Without one, both numbers are 1. */
static struct recursion find_recursion(const frame_list *frames, size_t start)
{
    for (size_t period = 1; period <= MOST_FRAMES; period++) {
        size_t end = start + period;
        while (end < frames->count && are_alike(&frames->items[end], &frames->items[end - period]))
            end++;
        if (end - start >= FEWEST_REPEATS * period)
            return (struct recursion){period, end - start};
    }
    return (struct recursion){1, 1};
}

static void add_frame(struct buffer *out, const struct job *job, struct frame frame)
{
    struct arena *arena = out->arena;
    frame.function = text_one_line(arena, frame_short_function(arena, &frame), FUNCTION_LIMIT);
    frame.file = frame.file ? trace_path(arena, job, frame.file) : NULL;
    buffer_printf(out, "\n  %s", text_one_line(arena, frame_describe(arena, &frame), LINE_LIMIT));
}

/* Each line has its line break before it. Foreign frames show only where none is the project's. */
static const char *describe_frames(struct arena *arena, const struct job *job,
                                   const frame_list *all, size_t limit)
{
    bool has_own = has_own_frame(all);
    frame_list frames = {0};
    VEC_EACH (frame, all)
        if (frame->is_own || !has_own)
            VEC_PUSH(arena, &frames, *frame);
    struct buffer out = buffer_new(arena);
    size_t at = 0;
    for (size_t shown = 0; at < frames.count && shown < limit;) {
        const struct recursion recursion = find_recursion(&frames, at);
        for (size_t i = 0; i < recursion.period; i++)
            add_frame(&out, job, frames.items[at + i]);
        if (recursion.period > 1)
            buffer_printf(&out, "\n  (the last %zu calls, %zu times)", recursion.period,
                          recursion.length / recursion.period);
        else if (recursion.length > 1)
            buffer_printf(&out, " (%zu calls)", recursion.length);
        shown += recursion.period;
        at += recursion.length;
    }
    if (at < frames.count)
        buffer_printf(&out, "\n  and %zu more", frames.count - at);
    return out.data;
}

/* Threads that read alike are counted together. They keep their order, so that a pool of idle
 * workers does not push out the one that holds a lock. */
static void add_other_threads(struct buffer *out, const struct job *job,
                              const struct stacks *stacks)
{
    struct tally tally = {.arena = out->arena};
    size_t left = 0;
    for (size_t i = 1; i < stacks->threads.count; i++) {
        const frame_list *frames = &stacks->threads.items[i].frames;
        if (has_own_frame(frames))
            tally_add(&tally, describe_frames(out->arena, job, frames, MOST_FRAMES_OF_OTHERS), 1,
                      NULL);
    }
    VEC_EACH (entry, &tally.rows) {
        const struct tally_row *row = *entry;
        if (row->order >= MOST_OTHERS)
            left += row->count;
        else if (row->count == 1)
            buffer_printf(out, "\nanother thread:%s", row->key);
        else
            buffer_printf(out, "\n%zu other threads:%s", row->count, row->key);
    }
    if (left > 0)
        buffer_printf(out, "\nand %zu more thread%s in the project's code", left, str_plural(left));
}

/* The stacks of a flaky result are those of its last failed attempt. */
static bool may_be_hang(const struct result *result)
{
    const attempt_list *attempts = &result_detail(result)->attempts;
    enum status status = result->status == STATUS_FLAKY && attempts->count > 0
                             ? VEC_LAST(attempts)->status
                             : (enum status)result->status;
    return status != STATUS_CRASHED;
}

const char *trace_describe(struct arena *arena, const struct job *job, const struct result *result)
{
    const struct stacks *stacks = result_detail(result)->stacks;
    if (!stacks)
        return "";
    struct buffer out = buffer_new(arena);
    if (stacks->kernels.count > 0)
        buffer_printf(&out, "\non the GPU:%s",
                      describe_frames(arena, job, &stacks->kernels, MOST_FRAMES));
    if (stacks->threads.count > 0 && stacks->threads.items[0].frames.count > 0)
        buffer_printf(&out, "\nstack:%s",
                      describe_frames(arena, job, &stacks->threads.items[0].frames, MOST_FRAMES));
    if (may_be_hang(result))
        add_other_threads(&out, job, stacks);
    return out.data + (out.length > 0);
}

const char *trace_append(struct arena *arena, const struct job *job, const struct result *result,
                         const char *text)
{
    const char *trace = trace_describe(arena, job, result);
    return *trace ? str_concat(arena, str_or(text, ""), str_is_empty(text) ? "" : "\n", trace)
                  : text;
}
