#include "report/causes.h"

#include "base/text.h"
#include "judge/complaint.h"
#include "os/path.h"
#include "report/baseline.h"
#include "report/pattern.h"

enum {
    SIGNATURE_LIMIT = 300,
    MOST_PATTERNS = 30, /* for the causes that a reader will get to */
    RUNAWAY_DEPTH = 100,
    WRAPPER_DEPTH = 3,
};

/* Adds the text without its numbers, and without the names of the result itself. */
static void add_gist(struct buffer *out, const char *text, const struct result *result)
{
    size_t limit = out->length + SIGNATURE_LIMIT;
    for (const char *at = text, *rest; *at && out->length < limit; at = rest) {
        rest = at == text || !str_is_word(at[-1])
                   ? str_or(str_after(at, result->name), str_after(at, result->program))
                   : NULL;
        if (rest && rest > at && !str_is_word(*rest))
            continue;
        rest = at + (str_is_digit(*at) ? strspn(at, "0123456789abcdefx.") : 1);
        if (!str_is_digit(*at))
            buffer_add_char(out, *at);
    }
}

/* Only a file's last name counts, since each job of a matrix may have its own checkout. */
static const char *name_place(struct arena *arena, const struct frame *frame)
{
    if (frame->file && frame->line > 0)
        return str_format(arena, "%s:%d", path_base(frame->file), frame->line);
    return frame_describe(arena, frame);
}

/* Chance decides in which call of a runaway recursion the stack runs out. So the recursion is known
 * by the first in the alphabet of the calls that recur. NULL if there is none. */
static const char *name_recursion(struct arena *arena, const frame_list *frames)
{
    struct map seen = {0};
    const char *first = NULL;
    for (size_t i = frames->count / 2; frames->count >= RUNAWAY_DEPTH && i < frames->count; i++) {
        const char *place = name_place(arena, &frames->items[i]);
        if (frames->items[i].is_own && (*map_counter(arena, &seen, place))++ > 1 &&
            (!first || strcmp(place, first) < 0))
            first = place;
    }
    return first;
}

static bool has_aborted(const frame_list *frames)
{
    VEC_EACH (frame, frames)
        if (!frame->is_own && str_ends(str_or(frame->function, ""), "abort"))
            return true;
    return false;
}

/* A project waits and aborts through wrappers of its own, which unrelated faults share. So there
 * the callers count too, except the outermost, which is the case. */
static const char *name_own_place(struct arena *arena, const frame_list *frames, bool is_waiting)
{
    size_t depth = is_waiting || has_aborted(frames) ? WRAPPER_DEPTH : 1;
    str_list places = {0};
    VEC_EACH (frame, frames)
        if (frame->is_own && places.count <= depth)
            VEC_PUSH(arena, &places, name_place(arena, frame));
    places.count -= places.count > 1;
    return places.count > 0 ? str_or(name_recursion(arena, frames), str_join(arena, &places, " "))
                            : NULL;
}

/* A failed assert knows its line, although the stack of a program without debug information does
 * not. */
static bool is_at_assert(struct arena *arena, const struct detail *detail)
{
    return detail->output && complaint_of_abort(arena, detail->output).line == detail->line;
}

/* Where a case crashed or stood still, or where a sanitizer found fault with it; or NULL. */
static const char *name_fault(struct arena *arena, const struct result *result)
{
    const struct detail *detail = result_detail(result);
    const struct stacks *stacks = detail->stacks;
    const char *place = stacks ? name_own_place(arena, &stacks->kernels, false) : NULL;
    if (!place && stacks && stacks->threads.count > 0)
        place = name_own_place(arena, &stacks->threads.items[0].frames,
                               result->status == STATUS_TIMEOUT);
    if (result->status == STATUS_CRASHED && detail->file && detail->line > 0 &&
        (!place || is_at_assert(arena, detail)))
        place = name_place(arena, &(struct frame){.file = detail->file, .line = detail->line});
    return place;
}

bool cause_is_a_place(struct arena *arena, const struct result *result)
{
    return name_fault(arena, result) != NULL;
}

const char *cause_signature(struct arena *arena, const struct result *result)
{
    const struct detail *detail = result_detail(result);
    const char *fault = name_fault(arena, result);
    if (fault)
        return str_format(arena, "%d at %s", result->status, fault);
    struct buffer text = buffer_new(arena);
    buffer_printf(&text, "%d %s:%d ", result->status, path_base(str_or(detail->file, "")),
                  detail->line);
    add_gist(&text, str_or(detail->message, ""), result);
    /* "Exited with status 1" alone makes no two failures alike. */
    if (!detail->file && detail->output) {
        buffer_printf(&text, "\n%s\n", result->is_case ? result->program : "");
        add_gist(&text, text_last_lines(detail->output, 1), result);
    }
    /* Nor does a silent crash, except in the instances of one typed or parameterised test. */
    if (!detail->file && !detail->output && result->is_case &&
        (result->status == STATUS_CRASHED || result->status == STATUS_TIMEOUT)) {
        buffer_printf(&text, "\n%s\n", result->program);
        add_gist(&text, result->name, &(struct result){.program = "", .name = ""});
    }
    return text.data;
}

static int compare_causes(const void *left, const void *right)
{
    const struct cause *a = *(const struct cause *const *)left;
    const struct cause *b = *(const struct cause *const *)right;
    if (a->is_new != b->is_new)
        return COMPARE(b->is_new, a->is_new);
    return a->results != b->results ? COMPARE(b->results, a->results) : COMPARE(a->order, b->order);
}

struct grouper {
    struct arena *arena;
    struct arena scratch;
    cause_list causes;
    struct map by_signature;
    struct map tests;
    struct map old_failures; /* by address */
};

static const char *address_of(struct arena *arena, const struct result *result)
{
    return str_format(arena, "%p", (const void *)result);
}

static void add_failure(struct grouper *self, const struct report *report, size_t job,
                        const struct result *result)
{
    struct arena *arena = self->arena;
    arena_reset(&self->scratch);
    const char *signature = cause_signature(&self->scratch, result);
    struct cause *cause = map_get(&self->by_signature, signature);
    if (!cause) {
        cause = ARENA_NEW(arena, struct cause);
        *cause = (struct cause){.example = result,
                                .in_job = ARENA_ARRAY(arena, bool, report->jobs.count),
                                .order = self->causes.count};
        map_put(arena, &self->by_signature, str_copy(arena, signature), cause);
        VEC_PUSH(arena, &self->causes, cause);
    }
    const char *title = result_title(&self->scratch, result);
    const char *key = str_format(&self->scratch, "%zu %s", cause->order, title);
    struct failing_test *test = map_get(&self->tests, key);
    if (!test) {
        test = ARENA_NEW(arena, struct failing_test);
        test->title = str_copy(arena, title);
        test->type_param = result->type_param;
        map_put(arena, &self->tests, str_copy(arena, key), test);
        VEC_PUSH(arena, &cause->tests, test);
    }
    if (test->jobs.count == 0 || *VEC_LAST(&test->jobs) != job)
        VEC_PUSH(arena, &test->jobs, job);
    cause->in_job[job] = true;
    cause->is_new |= !map_get(&self->old_failures, address_of(&self->scratch, result)) &&
                     !baseline_lacks(report->baseline, report->jobs.items[job]);
    cause->results++;
}

static cause_list group(struct arena *arena, const struct report *report,
                        bool (*counts)(const struct result *))
{
    struct grouper self = {.arena = arena};
    if (report->baseline)
        VEC_EACH (old, &report->baseline->changes[CHANGE_OLD_FAILURE])
            map_put(arena, &self.old_failures, address_of(arena, old->now), old);
    for (size_t job = 0; job < report->jobs.count; job++)
        VEC_EACH (result, &report->jobs.items[job]->results)
            if (counts(result))
                add_failure(&self, report, job, result);
    arena_free(&self.scratch);
    VEC_SORT(&self.causes, compare_causes);
    for (size_t i = 0; i < MIN(self.causes.count, MOST_PATTERNS); i++)
        self.causes.items[i]->pattern = pattern_find(arena, report, self.causes.items[i]->in_job);
    return self.causes;
}

static bool has_failed(const struct result *result)
{
    return result_verdict(result) == VERDICT_FAILED;
}

cause_list causes_find(struct arena *arena, const struct report *report)
{
    return group(arena, report, has_failed);
}

static bool was_stopped(const struct result *result)
{
    return result->status == STATUS_NOT_RUN && result_detail(result)->stacks;
}

cause_list causes_find_stopped(struct arena *arena, const struct report *report)
{
    return group(arena, report, was_stopped);
}

const struct job *cause_first_job(const struct report *report, const struct cause *cause)
{
    return report->jobs.items[cause->tests.items[0]->jobs.items[0]];
}
