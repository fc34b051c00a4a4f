#include "report/baseline.h"

#include "base/number.h"

/* Much slower is both of these, since short cases are noisy. */
static const double SLOWER_FACTOR = 2;
static const double SLOWER_SECONDS = 0.25;

struct earlier_case {
    const struct result *result;
    bool is_matched;
};

const char *change_kind_key(enum change_kind kind)
{
    static const char *const keys[CHANGE_KIND_COUNT] = {"new_failures", "old_failures", "fixed",
                                                        "vanished", "slower"};
    return keys[kind];
}

const char *change_kind_title(enum change_kind kind)
{
    static const char *const titles[CHANGE_KIND_COUNT] = {
        "New failures", "Already failing in the baseline", "Fixed", "Vanished", "Much slower"};
    return titles[kind];
}

const char *change_describe(struct arena *arena, const struct report *report, enum change_kind kind,
                            const struct change *change)
{
    const char *text = result_title(arena, change->now ? change->now : change->before);
    const char *job = report_job_name(arena, report, change->job);
    if (kind == CHANGE_SLOWER && change->before && change->now)
        text = str_format(arena, "%s, from %s to %s", text,
                          number_format_duration(arena, change->before->seconds),
                          number_format_duration(arena, change->now->seconds));
    return *job ? str_format(arena, "%s [%s]", text, job) : text;
}

static const struct job *counterpart(const struct report *earlier, const struct job *job)
{
    VEC_EACH (other, &earlier->jobs)
        if (report_same_cell(&job->header.tags, &(*other)->header.tags))
            return *other;
    return earlier->jobs.count == 1 ? earlier->jobs.items[0] : NULL;
}

/* Without the run, whose name another format of the same results would not have. */
static const char *key_of(struct arena *arena, struct map *counts, const struct result *result)
{
    const char *key = str_concat(arena, result->program, "\n", result->name);
    size_t *count = map_counter(arena, counts, key);
    return (*count)++ ? str_format(arena, "%s\n%zu", key, *count) : key;
}

static enum change_kind classify(const struct result *now, const struct result *before)
{
    bool failed_before = before && result_verdict(before) == VERDICT_FAILED;
    if (result_verdict(now) == VERDICT_FAILED)
        return failed_before ? CHANGE_OLD_FAILURE : CHANGE_NEW_FAILURE;
    if (!before || now->status != STATUS_PASSED)
        return CHANGE_KIND_COUNT;
    if (failed_before)
        return CHANGE_FIXED;
    bool is_slower = before->status == STATUS_PASSED &&
                     now->seconds >= before->seconds * SLOWER_FACTOR &&
                     now->seconds >= before->seconds + SLOWER_SECONDS;
    return is_slower ? CHANGE_SLOWER : CHANGE_KIND_COUNT;
}

static void compare_job(struct arena *arena, struct baseline *baseline, const struct job *job,
                        const struct job *before)
{
    struct arena scratch = {0};
    struct map by_key = {0};
    struct map counts[2] = {{0}};
    size_t count = before ? before->results.count : 0;
    struct earlier_case *cases = ARENA_ARRAY(&scratch, struct earlier_case, count);
    for (size_t i = 0; i < count; i++) {
        cases[i].result = &before->results.items[i];
        map_put(&scratch, &by_key, key_of(&scratch, &counts[0], cases[i].result), &cases[i]);
    }
    VEC_EACH (result, &job->results) {
        struct earlier_case *match = map_get(&by_key, key_of(&scratch, &counts[1], result));
        const struct change change = {job, result, match ? match->result : NULL};
        enum change_kind kind = classify(result, change.before);
        if (match)
            match->is_matched = true;
        if (kind != CHANGE_KIND_COUNT)
            VEC_PUSH(arena, &baseline->changes[kind], change);
    }
    for (size_t i = 0; i < count; i++)
        if (!cases[i].is_matched)
            VEC_PUSH(arena, &baseline->changes[CHANGE_VANISHED],
                     (struct change){job, NULL, cases[i].result});
    arena_free(&scratch);
}

struct baseline *baseline_compare(struct arena *arena, const struct report *report,
                                  const struct report *earlier)
{
    struct baseline *baseline = ARENA_NEW(arena, struct baseline);
    VEC_EACH (job, &report->jobs)
        if (!(*job)->is_missing)
            compare_job(arena, baseline, *job, counterpart(earlier, *job));
    return baseline;
}
