#include "report/reasons.h"

/* Those up to KNOWN are routine. */
enum kind {
    EXCLUDED,
    SKIPPED,
    KNOWN,
    RETRIED,
    VICTIM,
    JOINED,
    SPLIT,
    MEMORY,
    CONTENTION,
    DEVICE,
    TRACING,
    NOT_RUN,
};

static const enum kind kind_of_cause[CAUSE_COUNT] = {
    [CAUSE_NONE] = RETRIED,          [CAUSE_RETRY] = RETRIED,   [CAUSE_VICTIM] = VICTIM,
    [CAUSE_JOINING] = JOINED,        [CAUSE_SPLITTING] = SPLIT, [CAUSE_MEMORY] = MEMORY,
    [CAUSE_CONTENTION] = CONTENTION, [CAUSE_DEVICE] = DEVICE,   [CAUSE_TRACING] = TRACING};

static void count_exclusions(struct tally *tally, const struct job *job)
{
    VEC_EACH (exclusion, &job->exclusions)
        tally_add(tally, exclusion->reason, exclusion->cases, NULL);
}

struct reasons *reasons_count(struct arena *arena, const struct report *report)
{
    static const char *const titles[REASON_KINDS] = {
        [EXCLUDED] = "Excluded",
        [SKIPPED] = "Skipped",
        [KNOWN] = "Known failures",
        [RETRIED] = "Flaky",
        [VICTIM] = "Flaky, victims of another case",
        [JOINED] = "Flaky, from being joined in one process",
        [SPLIT] = "Flaky, from being split into batches",
        [MEMORY] = "Flaky, for lack of memory beside other workers",
        [CONTENTION] = "Flaky, from clashing with another process",
        [DEVICE] = "Flaky, from a bad GPU",
        [TRACING] = "Flaky, from being traced",
        [NOT_RUN] = "Not run"};
    struct reasons *all = ARENA_ARRAY(arena, struct reasons, REASON_KINDS);
    for (size_t i = 0; i < REASON_KINDS; i++)
        all[i] = (struct reasons){titles[i], {.arena = arena}, i <= KNOWN};
    VEC_EACH (job, &report->jobs) {
        count_exclusions(&all[EXCLUDED].tally, *job);
        VEC_EACH (result, &(*job)->results) {
            const struct detail *detail = result_detail(result);
            const char *message = str_or(detail->message, "no reason given");
            if (result->status == STATUS_SKIPPED)
                tally_add(&all[SKIPPED].tally, message, 1, NULL);
            else if (result->status == STATUS_KNOWN_FAILURE)
                tally_add(&all[KNOWN].tally, str_or(detail->reason, message), 1, result);
            else if (result->status == STATUS_FLAKY)
                tally_add(&all[kind_of_cause[detail->cause]].tally, message, 1, result);
            else if (result->status == STATUS_NOT_RUN)
                tally_add(&all[NOT_RUN].tally, message, 1, result);
        }
    }
    for (size_t i = 0; i < REASON_KINDS; i++)
        tally_sort(&all[i].tally);
    return all;
}

void reasons_add_exclusions(struct arena *arena, cJSON *object, const struct job *job)
{
    struct tally tally = {.arena = arena};
    count_exclusions(&tally, job);
    cJSON *array = json_add_array(arena, object, "excluded");
    VEC_EACH (row, &tally.rows) {
        cJSON *item = json_add_object(arena, array, NULL);
        json_add_string(arena, item, "reason", (*row)->key);
        json_add_count(arena, item, "cases", (*row)->count);
    }
}
