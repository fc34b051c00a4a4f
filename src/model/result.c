#include "model/result.h"

static const char *const status_names[STATUS_COUNT] = {
    "passed", "failed",        "crashed",         "timeout", "skipped",
    "flaky",  "known_failure", "unexpected_pass", "not_run",
};
static const char *const cause_names[CAUSE_COUNT] = {
    NULL, "retry", "victim", "joining", "splitting", "memory", "contention", "device", "tracing"};
static const char *const verdict_names[] = {"passed", "empty", "incomplete", "failed"};

const char *status_name(enum status status)
{
    return status_names[status];
}

bool status_parse(const char *name, enum status *out)
{
    size_t index = str_find(status_names, STATUS_COUNT, name);
    if (index < STATUS_COUNT)
        *out = (enum status)index;
    return index < STATUS_COUNT;
}

bool status_is_failure(enum status status)
{
    return status == STATUS_FAILED || status == STATUS_CRASHED || status == STATUS_TIMEOUT;
}

const char *flaky_cause_name(enum flaky_cause cause)
{
    return cause_names[cause];
}

enum flaky_cause flaky_cause_named(const char *name)
{
    size_t index = str_find(cause_names, CAUSE_COUNT, name);
    return index < CAUSE_COUNT ? (enum flaky_cause)index : CAUSE_NONE;
}

const char *verdict_name(enum verdict verdict)
{
    return verdict_names[verdict];
}

bool verdict_parse(const char *name, enum verdict *out)
{
    size_t index = str_find(verdict_names, COUNT_OF(verdict_names), name);
    if (index < COUNT_OF(verdict_names))
        *out = (enum verdict)index;
    return index < COUNT_OF(verdict_names);
}

const struct detail *result_detail(const struct result *result)
{
    static const struct detail none;
    return result->detail ? result->detail : &none;
}

enum verdict result_verdict(const struct result *result)
{
    if (status_is_failure(result->status) || result->status == STATUS_UNEXPECTED_PASS ||
        result->refused)
        return VERDICT_FAILED;
    return result->status == STATUS_NOT_RUN ? VERDICT_INCOMPLETE : VERDICT_PASSED;
}

const char *result_title(struct arena *arena, const struct result *result)
{
    if (str_equal(result->name, result->program))
        return result->program;
    return str_format(arena, "%s: %s", result->program, result->name);
}

struct detail *detail_copy(struct arena *arena, const struct detail *detail)
{
    struct detail *copy = ARENA_NEW(arena, struct detail);
    *copy = (struct detail){
        .message = str_copy(arena, detail->message),
        .failures =
            detail->failures.count > 1 ? str_list_copy(arena, &detail->failures) : (str_list){0},
        .sanitizer_report = str_copy(arena, detail->sanitizer_report),
        .file = str_copy(arena, detail->file),
        .line = detail->line,
        .stacks = stacks_copy(arena, detail->stacks),
        .output = str_copy(arena, detail->output),
        .log = str_copy(arena, detail->log),
        .reproduce = str_copy(arena, detail->reproduce),
        .replay = str_copy(arena, detail->replay),
        .rounds = detail->rounds,
        .failed_rounds = detail->failed_rounds,
        .reason = str_copy(arena, detail->reason),
        .inner_journal = str_copy(arena, detail->inner_journal),
        .culprit = str_copy(arena, detail->culprit),
        .cause = detail->cause,
        .seed = detail->seed,
        .gpu_memory = detail->gpu_memory,
        .contention = detail->contention,
        .is_foreign = detail->is_foreign,
        .needs_own_gpu = detail->needs_own_gpu,
        .properties = tags_copy(arena, &detail->properties),
    };
    VEC_EACH (attempt, &detail->attempts) {
        VEC_PUSH(arena, &copy->attempts, *attempt);
        VEC_LAST(&copy->attempts)->message = str_copy(arena, attempt->message);
        VEC_LAST(&copy->attempts)->output = str_copy(arena, attempt->output);
    }
    return copy;
}

bool detail_is_empty(const struct detail *detail)
{
    return !detail->message && !detail->reason && detail->properties.count == 0 &&
           detail->gpu_memory == 0 && !detail->needs_own_gpu && detail->rounds == 0 &&
           detail->seed == 0 && !detail->inner_journal;
}
