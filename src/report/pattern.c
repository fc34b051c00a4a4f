#include "report/pattern.h"

#include <stdlib.h>

enum {
    MOST_TERMS = 3,
    MOST_ALTERNATIVES = 3,
    MOST_TAGS = 32,
};

/* Tag values that must all hold. */
struct clause {
    struct tag terms[MOST_TERMS];
    size_t count;
    size_t covers; /* chosen jobs that no earlier clause explains */
};

struct search {
    const struct report *report;
    const bool *chosen;
    bool *explained;
    struct clause best;
};

static bool holds(const struct clause *clause, const struct job *job)
{
    for (size_t i = 0; i < clause->count; i++)
        if (!str_equal(tags_get(&job->header.tags, clause->terms[i].key), clause->terms[i].value))
            return false;
    return true;
}

/* Returns whether more terms could help: the clause also takes in jobs that it should not. */
static bool consider(struct search *search, struct clause clause)
{
    bool is_too_wide = false;
    clause.covers = 0;
    for (size_t i = 0; i < search->report->jobs.count; i++) {
        const struct job *job = search->report->jobs.items[i];
        if (job->is_missing || !holds(&clause, job))
            continue;
        is_too_wide |= !search->chosen[i];
        clause.covers += search->chosen[i] && !search->explained[i];
    }
    const struct clause *best = &search->best;
    if (!is_too_wide && (clause.covers > best->covers ||
                         (clause.covers == best->covers && clause.count < best->count)))
        search->best = clause;
    return is_too_wide && clause.covers >= best->covers;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MOST_TERMS */
static void extend(struct search *search, struct clause clause, const struct tag *tags,
                   size_t count)
{
    clause.count++;
    for (size_t i = 0; i < count; i++) {
        clause.terms[clause.count - 1] = tags[i];
        if (consider(search, clause) && clause.count < MOST_TERMS)
            extend(search, clause, tags + i + 1, count - i - 1);
    }
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const struct tag *)a)->key, ((const struct tag *)b)->key);
}

/* Some clause has to explain this job, so it is made of this job's tags. */
static void find_clause_for(struct search *search, const struct job *job)
{
    struct tag tags[MOST_TAGS];
    size_t count = MIN(job->header.tags.count, MOST_TAGS);
    for (size_t i = 0; i < count; i++)
        tags[i] = job->header.tags.items[i];
    qsort(tags, count, sizeof *tags, compare_keys);
    search->best = (struct clause){0};
    extend(search, (struct clause){0}, tags, count);
}

const char *pattern_find(struct arena *arena, const struct report *report, const bool *chosen)
{
    struct search search = {.report = report,
                            .chosen = chosen,
                            .explained = ARENA_ARRAY(arena, bool, report->jobs.count)};
    struct buffer text = buffer_new(arena);
    size_t clauses = 0;
    bool has_others = false;
    for (size_t at = 0; at < report->jobs.count; at++) {
        has_others |= !chosen[at] && !report->jobs.items[at]->is_missing;
        if (!chosen[at] || search.explained[at])
            continue;
        find_clause_for(&search, report->jobs.items[at]);
        /* Several terms for each single job would describe the jobs, and explain nothing. */
        bool is_forced = clauses > 0 && search.best.covers == 1 && search.best.count > 1;
        if (search.best.covers == 0 || clauses++ == MOST_ALTERNATIVES || is_forced)
            return NULL;
        for (size_t i = 0; i < search.best.count; i++)
            buffer_printf(&text, "%s%s=%s",
                          i             ? " and "
                          : text.length ? ", or with "
                                        : "",
                          search.best.terms[i].key, search.best.terms[i].value);
        for (size_t i = 0; i < report->jobs.count; i++)
            search.explained[i] |= holds(&search.best, report->jobs.items[i]);
    }
    return has_others && clauses > 0 ? text.data : NULL;
}

const char *pattern_describe(struct arena *arena, const struct report *report)
{
    bool *failed = ARENA_ARRAY(arena, bool, report->jobs.count);
    size_t failures = 0;
    size_t present = 0;
    for (size_t i = 0; i < report->jobs.count; i++) {
        const struct job *job = report->jobs.items[i];
        failed[i] = !job->is_missing && job_summary(job).verdict != VERDICT_PASSED;
        failures += failed[i];
        present += !job->is_missing;
    }
    if (present < 2 || failures == 0)
        return NULL;
    if (failures == present)
        return "Every job that reported fails";
    const char *pattern = pattern_find(arena, report, failed);
    return pattern ? str_format(arena, "Exactly the jobs with %s fail", pattern)
                   : "There is no pattern in the tags of the jobs that fail";
}
