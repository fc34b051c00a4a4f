#include "report/matrix.h"

static void count_job(struct matrix_totals *totals, const struct job *job, enum verdict verdict)
{
    totals->jobs++;
    totals->passed += verdict == VERDICT_PASSED;
    totals->failed += verdict == VERDICT_FAILED;
    totals->incomplete += verdict == VERDICT_INCOMPLETE && !job->is_missing;
    totals->empty += verdict == VERDICT_EMPTY;
    totals->missing += job->is_missing;
    totals->seconds += job->footer.seconds;
    totals->longest = MAX(totals->longest, job->footer.seconds);
    totals->cache.is_known |= job->footer.cache.is_known;
    totals->cache.hits += job->footer.cache.hits;
    totals->cache.requests += job->footer.cache.requests;
}

static struct matrix_project *project_named(struct arena *arena, struct matrix *matrix,
                                            const char *name)
{
    VEC_EACH (project, &matrix->projects)
        if (str_equal(project->name, name))
            return project;
    VEC_PUSH(arena, &matrix->projects, (struct matrix_project){.name = name});
    return VEC_LAST(&matrix->projects);
}

static struct matrix_axis *axis_named(struct arena *arena, struct matrix_project *project,
                                      const char *name)
{
    VEC_EACH (axis, &project->axes)
        if (str_equal(axis->name, name))
            return axis;
    VEC_PUSH(arena, &project->axes, (struct matrix_axis){.name = name});
    return VEC_LAST(&project->axes);
}

static struct matrix_value *value_named(struct arena *arena, struct matrix_axis *axis,
                                        const char *name)
{
    VEC_EACH (value, &axis->values)
        if (str_equal(value->name, name))
            return value;
    VEC_PUSH(arena, &axis->values, (struct matrix_value){.name = name});
    return VEC_LAST(&axis->values);
}

static int compare_values(const void *a, const void *b)
{
    return str_compare_natural(((const struct matrix_value *)a)->name,
                               ((const struct matrix_value *)b)->name);
}

static int compare_axes(const void *left, const void *right)
{
    const struct matrix_axis *a = left;
    const struct matrix_axis *b = right;
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : strcmp(a->name, b->name);
}

static int compare_projects(const void *left, const void *right)
{
    const struct matrix_project *a = left;
    const struct matrix_project *b = right;
    int order = COMPARE(b->totals.jobs - b->totals.passed, a->totals.jobs - a->totals.passed);
    order = order ? order : COMPARE(b->totals.jobs, a->totals.jobs);
    return order ? order : strcmp(a->name, b->name);
}

/* The more an axis says about where the failures are, the lower its rank. */
static void rank_axis(struct matrix_axis *axis)
{
    size_t failing = 0;
    VEC_SORT(&axis->values, compare_values);
    VEC_EACH (value, &axis->values) {
        failing += value->totals.failed > 0;
        axis->suspect = value->totals.failed > 0 ? value->name : axis->suspect;
    }
    if (failing != 1 || axis->values.count == 1)
        axis->suspect = NULL;
    if (axis->suspect)
        axis->rank = 1;
    else if (failing >= 2 && failing < axis->values.count)
        axis->rank = 2;
    else
        axis->rank = failing == 1 ? 3 : 4;
}

struct matrix matrix_build(struct arena *arena, const struct report *report)
{
    struct matrix matrix = {0};
    /* Every job gets an `os` without asking, so it is an axis only where it varies. */
    str_list systems = {0};
    VEC_EACH (job, &report->jobs)
        if (tags_get(&(*job)->header.tags, "os"))
            str_list_add_once(arena, &systems, tags_get(&(*job)->header.tags, "os"));
    VEC_EACH (entry, &report->jobs) {
        const struct job *job = *entry;
        enum verdict verdict = job_summary(job).verdict;
        struct matrix_project *project =
            project_named(arena, &matrix, str_or(tags_get(&job->header.tags, "project"), ""));
        count_job(&matrix.totals, job, verdict);
        count_job(&project->totals, job, verdict);
        VEC_EACH (tag, &job->header.tags) {
            if (str_equal(tag->key, "project") || str_equal(tag->key, "runner") ||
                (str_equal(tag->key, "os") && systems.count < 2))
                continue;
            struct matrix_axis *axis = axis_named(arena, project, tag->key);
            count_job(&axis->totals, job, verdict);
            count_job(&value_named(arena, axis, tag->value)->totals, job, verdict);
        }
    }
    VEC_EACH (project, &matrix.projects) {
        VEC_EACH (axis, &project->axes)
            rank_axis(axis);
        VEC_SORT(&project->axes, compare_axes);
    }
    VEC_SORT(&matrix.projects, compare_projects);
    return matrix;
}

static int compare_by_detail(const void *a, const void *b)
{
    return COMPARE(((const tag_list *)b)->count, ((const tag_list *)a)->count);
}

/* Of the jobs that have all these tags and answer for no other entry, the one with the fewest more.
 */
static size_t find_answer(const struct report *report, size_t present, const size_t *taken,
                          const tag_list *wanted)
{
    size_t best = present;
    for (size_t i = 0; i < present; i++) {
        const tag_list *tags = &report->jobs.items[i]->header.tags;
        /* A matrix may have an entry for each shard, and the merged job answers for them all. */
        size_t shards = tags_get(wanted, "shard") ? report->jobs.items[i]->merged_shards : 0;
        bool fits = taken[i] < MAX(shards, 1) &&
                    (best == present || tags->count < report->jobs.items[best]->header.tags.count);
        VEC_EACH (tag, wanted)
            fits = fits && (str_equal(tags_get(tags, tag->key), tag->value) ||
                            (shards > 0 && str_equal(tag->key, "shard")));
        best = fits ? i : best;
    }
    return best;
}

bool matrix_add_missing(struct arena *arena, struct report *report, const cJSON *expected,
                        struct error *err)
{
    VEC(tag_list) entries = {0};
    const cJSON *item;
    if (!cJSON_IsArray(expected))
        return FAIL(err, "not a JSON array of tag objects");
    cJSON_ArrayForEach (item, expected) {
        if (!cJSON_IsObject(item))
            return FAIL(err, "item %zu is not an object of tags", entries.count + 1);
        VEC_PUSH(arena, &entries, tags_from_json(arena, item));
    }
    /* An entry with few tags must not take the only job of one with many. */
    VEC_SORT(&entries, compare_by_detail);
    size_t present = report->jobs.count;
    size_t *taken = ARENA_ARRAY(arena, size_t, present + 1);
    VEC_EACH (wanted, &entries) {
        size_t answer = find_answer(report, present, taken, wanted);
        taken[answer]++;
        if (answer < present)
            continue;
        struct job *job = job_create(arena);
        job->is_missing = true;
        job->header.tags = *wanted;
        VEC_PUSH(arena, &report->jobs, job);
        VEC_PUSH(arena, &report->notices,
                 (struct notice){.message =
                                     str_format(arena, "the job %s is missing: it left no journal",
                                                tags_format(arena, wanted)),
                                 .verdict = VERDICT_INCOMPLETE});
    }
    return true;
}
