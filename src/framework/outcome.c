#include "framework/outcome.h"

#include "base/buffer.h"
#include "base/source_place.h"

enum {
    MESSAGE_LIMIT = 4096,
    MOST_FAILURES = 64, /* distinct ones of one case */
};

struct outcome outcome_copy(struct arena *arena, const struct outcome *outcome)
{
    struct outcome copy = *outcome;
    copy.name = str_copy(arena, outcome->name);
    copy.type_param = str_copy(arena, outcome->type_param);
    copy.value_param = str_copy(arena, outcome->value_param);
    copy.tags = str_copy(arena, outcome->tags);
    copy.reason = str_copy(arena, outcome->reason);
    copy.message = str_copy(arena, outcome->message);
    copy.failures = str_list_copy(arena, &outcome->failures);
    copy.sanitizer_report = str_copy(arena, outcome->sanitizer_report);
    copy.file = source_place_file(arena, str_copy(arena, outcome->file));
    copy.stacks = stacks_copy(arena, outcome->stacks);
    copy.output = str_copy(arena, outcome->output);
    copy.properties = tags_copy(arena, &outcome->properties);
    return copy;
}

void outcome_add_message(struct arena *arena, struct outcome *outcome, const char *file, int line,
                         const char *message)
{
    if (!outcome->file && !outcome->message && !str_is_empty(file) && line > 0) {
        outcome->file = source_place_file(arena, str_copy(arena, file));
        outcome->line = line;
    }
    struct arena scratch = {0};
    struct buffer text = buffer_new(&scratch);
    buffer_add_bytes(&text, message, strnlen(message, MESSAGE_LIMIT));
    buffer_drop_returns(&text);
    message = str_trim(&scratch, text.data);
    if (*message && outcome->failures.count < MOST_FAILURES &&
        !str_list_has(&outcome->failures, message))
        VEC_PUSH(arena, &outcome->failures, str_copy(arena, message));
    if (*message && strlen(str_or(outcome->message, "")) < MESSAGE_LIMIT)
        outcome->message = outcome->message ? str_concat(arena, outcome->message, "\n", message)
                                            : str_copy(arena, message);
    arena_free(&scratch);
}

struct test_case outcome_case(const struct outcome *outcome)
{
    return (struct test_case){.name = outcome->name,
                              .type_param = outcome->type_param,
                              .value_param = outcome->value_param,
                              .tags = outcome->tags,
                              .suite = outcome->suite};
}

/* Frameworks round their times, so 0 can be a measurement, but only of such an outcome. */
static bool ran_to_its_end(const struct outcome *outcome)
{
    return outcome->status == STATUS_PASSED ||
           (outcome->order > 0 && outcome->status != STATUS_CRASHED &&
            outcome->status != STATUS_TIMEOUT && outcome->status != STATUS_NOT_RUN);
}

struct result outcome_to_result(const struct outcome *outcome, const char *log,
                                struct detail *detail)
{
    bool failed = status_is_failure(outcome->status);
    const char *fallback =
        outcome->status == STATUS_SKIPPED ? "skipped without a reason" : "failed without a message";
    *detail = (struct detail){
        .message = outcome->status == STATUS_PASSED ? NULL : str_or(outcome->message, fallback),
        .failures = outcome->failures,
        .sanitizer_report = outcome->sanitizer_report,
        .is_foreign = outcome->is_foreign,
        .reason = outcome->reason,
        .visibility = outcome->visibility,
        .file = outcome->file,
        .line = outcome->line,
        .stacks = outcome->stacks,
        .output = failed && !str_is_empty(outcome->output) ? outcome->output : NULL,
        .log = failed ? log : NULL,
        .properties = outcome->properties,
        .gpu_memory = outcome->gpu_memory,
        .contention = outcome->contention,
        .cause = outcome->status == STATUS_FLAKY ? MAX(outcome->cause, CAUSE_RETRY) : CAUSE_NONE,
    };
    return (struct result){.name = outcome->name,
                           .is_case = outcome->name != NULL,
                           .type_param = outcome->type_param,
                           .value_param = outcome->value_param,
                           .tags = outcome->tags,
                           .status = (uint8_t)outcome->status,
                           .seconds = outcome->is_untimed ? 0 : outcome->seconds,
                           .is_untimed = outcome->is_untimed ||
                                         (outcome->seconds == 0 && !ran_to_its_end(outcome)),
                           .reused = (uint32_t)outcome->reused,
                           .planned = outcome->planned,
                           .provisional = outcome->provisional,
                           .detail = detail_is_empty(detail) ? NULL : detail};
}
