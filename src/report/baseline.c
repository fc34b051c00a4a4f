#include "report/baseline.h"

#include "base/number.h"

/* Much slower is both of these, since short cases are noisy. */
static const double SLOWER_FACTOR = 2;
static const double SLOWER_SECONDS = 0.25;

struct earlier_case {
    const struct job *job;
    const struct result *result;
    bool is_matched;
};

const char *change_kind_key(enum change_kind kind)
{
    static const char *const keys[CHANGE_KIND_COUNT] = {"new_failures",
                                                        "old_failures",
                                                        "fixed",
                                                        "vanished",
                                                        "slower",
                                                        "failures_without_baseline",
                                                        "jobs_without_baseline"};
    return keys[kind];
}

const char *change_kind_title(enum change_kind kind)
{
    static const char *const titles[CHANGE_KIND_COUNT] = {"New failures",
                                                          "Already failing in the baseline",
                                                          "Fixed",
                                                          "Vanished",
                                                          "Much slower",
                                                          "Failures without a baseline",
                                                          "Jobs without a baseline"};
    return titles[kind];
}

const char *change_describe(struct arena *arena, const struct report *report, enum change_kind kind,
                            const struct change *change)
{
    const char *job = report_job_name(arena, report, change->job);
    if (report->jobs.count == 1 && change->job != report->jobs.items[0])
        job = tags_format(arena, &change->job->header.tags);
    if (kind == CHANGE_UNCOMPARED_JOB)
        return *job ? job : tags_format(arena, &change->job->header.tags);
    const char *text = result_title(arena, change->now ? change->now : change->before);
    if (kind == CHANGE_SLOWER && change->before && change->now)
        text = str_format(arena, "%s, from %s to %s", text,
                          number_format_duration(arena, change->before->seconds),
                          number_format_duration(arena, change->now->seconds));
    return *job ? str_format(arena, "%s [%s]", text, job) : text;
}

/* Without the run, whose name another format of the same results would not have. */
static const char *key_of(struct arena *arena, struct map *counts, const struct result *result)
{
    const char *key = str_concat(arena, result->program, "\n", result->name);
    size_t *count = map_counter(arena, counts, key);
    return (*count)++ ? str_format(arena, "%s\n%zu", key, *count) : key;
}

bool baseline_is_much_slower(double before, double now)
{
    return now >= before * SLOWER_FACTOR && now >= before + SLOWER_SECONDS;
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
    bool is_slower = before->status == STATUS_PASSED && !before->is_untimed && !now->is_untimed &&
                     baseline_is_much_slower(before->seconds, now->seconds);
    return is_slower ? CHANGE_SLOWER : CHANGE_KIND_COUNT;
}

static void compare_cell(struct arena *arena, struct baseline *baseline, const job_list *now,
                         const job_list *before)
{
    struct arena scratch = {0};
    struct map by_key = {0};
    struct map counts[2] = {{0}};
    VEC(struct earlier_case) cases = {0};
    VEC_EACH (job, before)
        VEC_EACH (result, &(*job)->results)
            VEC_PUSH(&scratch, &cases, (struct earlier_case){*job, result, false});
    VEC_EACH (entry, &cases)
        map_put(&scratch, &by_key, key_of(&scratch, &counts[0], entry->result), entry);
    VEC_EACH (job, now) {
        VEC_EACH (result, &(*job)->results) {
            struct earlier_case *match = map_get(&by_key, key_of(&scratch, &counts[1], result));
            const struct change change = {*job, result, match ? match->result : NULL};
            enum change_kind kind = classify(result, change.before);
            if (match)
                match->is_matched = true;
            if (kind != CHANGE_KIND_COUNT)
                VEC_PUSH(arena, &baseline->changes[kind], change);
        }
    }
    VEC_EACH (entry, &cases)
        if (!entry->is_matched)
            VEC_PUSH(arena, &baseline->changes[CHANGE_VANISHED],
                     (struct change){now->count ? now->items[0] : entry->job, NULL, entry->result});
    arena_free(&scratch);
}

static void add_uncompared(struct arena *arena, struct baseline *baseline, const struct job *job)
{
    VEC_PUSH(arena, &baseline->changes[CHANGE_UNCOMPARED_JOB], (struct change){.job = job});
    VEC_EACH (result, &job->results)
        if (result_verdict(result) == VERDICT_FAILED)
            VEC_PUSH(arena, &baseline->changes[CHANGE_UNCOMPARED_FAILURE],
                     (struct change){job, result, NULL});
}

bool baseline_lacks(const struct baseline *baseline, const struct job *job)
{
    if (baseline)
        VEC_EACH (change, &baseline->changes[CHANGE_UNCOMPARED_JOB])
            if (change->job == job)
                return true;
    return false;
}

/* Several files may fill one cell of the matrix. */
static struct map find_cells(struct arena *arena, const struct report *report)
{
    struct map cells = {0};
    VEC_EACH (job, &report->jobs)
        if (!(*job)->is_missing)
            job_groups_add(arena, &cells, tags_cell(arena, &(*job)->header.tags), *job);
    return cells;
}

static job_list cell_of(struct arena *arena, const struct map *cells, const struct job *job)
{
    const job_list *cell = map_get(cells, tags_cell(arena, &job->header.tags));
    return cell ? *cell : (job_list){0};
}

static bool is_reported_missing(const struct report *report, const struct job *earlier)
{
    VEC_EACH (job, &report->jobs) {
        bool fits = (*job)->is_missing;
        VEC_EACH (tag, &(*job)->header.tags)
            fits = fits && str_equal(tags_get(&earlier->header.tags, tag->key), tag->value);
        if (fits)
            return true;
    }
    return false;
}

struct baseline *baseline_compare(struct arena *arena, const struct report *report,
                                  const struct report *earlier)
{
    struct baseline *baseline = ARENA_NEW(arena, struct baseline);
    const struct map cells = find_cells(arena, report);
    const struct map earlier_cells = find_cells(arena, earlier);
    const job_list first = cell_of(arena, &earlier_cells, earlier->jobs.items[0]);
    bool has_one_cell = first.count == earlier->jobs.count;
    VEC_EACH (job, &report->jobs) {
        const job_list now = cell_of(arena, &cells, *job);
        const job_list own = cell_of(arena, &earlier_cells, *job);
        const job_list before = has_one_cell ? first : own;
        if ((*job)->is_missing)
            continue;
        if (has_one_cell && own.count == 0)
            baseline->shared = earlier->jobs.items[0];
        if (before.count == 0)
            add_uncompared(arena, baseline, *job);
        else if (now.count > 0 && now.items[0] == *job)
            compare_cell(arena, baseline, &now, &before);
    }
    VEC_EACH (job, &earlier->jobs) {
        const job_list now = cell_of(arena, &cells, *job);
        const job_list before = cell_of(arena, &earlier_cells, *job);
        if (!has_one_cell && now.count == 0 && before.count > 0 && before.items[0] == *job &&
            !is_reported_missing(report, *job))
            compare_cell(arena, baseline, &now, &before);
    }
    return baseline;
}
