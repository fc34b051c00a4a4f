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
    const bool *counts; /* it is chosen, or it ran to a verdict on its tests */
    str_list ignored;   /* keys */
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
        if (!search->counts[i] || !holds(&clause, job))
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
    size_t count = 0;
    VEC_EACH (tag, &job->header.tags)
        if (count < MOST_TAGS && !str_list_has(&search->ignored, tag->key))
            tags[count++] = *tag;
    qsort(tags, count, sizeof *tags, compare_keys);
    search->best = (struct clause){0};
    extend(search, (struct clause){0}, tags, count);
}

static const char *explain(struct arena *arena, struct search search)
{
    const job_list *jobs = &search.report->jobs;
    struct buffer text = buffer_new(arena);
    size_t clauses = 0;
    search.explained = ARENA_ARRAY(arena, bool, jobs->count);
    for (size_t at = 0; at < jobs->count; at++) {
        if (!search.chosen[at] || search.explained[at])
            continue;
        find_clause_for(&search, jobs->items[at]);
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
        for (size_t i = 0; i < jobs->count; i++)
            search.explained[i] |= holds(&search.best, jobs->items[i]);
    }
    return clauses > 0 ? text.data : NULL;
}

/* The keys whose value no two jobs share. */
static str_list find_unique_keys(struct arena *arena, const struct report *report)
{
    struct map uses = {0};
    struct map shared = {0};
    str_list keys = {0};
    VEC_EACH (job, &report->jobs)
        VEC_EACH (tag, &(*job)->header.tags)
            if ((*map_counter(arena, &uses, str_concat(arena, tag->key, "=", tag->value)))++ > 0)
                map_put(arena, &shared, tag->key, *job);
    VEC_EACH (job, &report->jobs)
        VEC_EACH (tag, &(*job)->header.tags)
            if (!map_get(&shared, tag->key))
                str_list_add_once(arena, &keys, tag->key);
    return keys;
}

const char *pattern_find(struct arena *arena, const struct report *report, const bool *chosen)
{
    bool *counts = ARENA_ARRAY(arena, bool, report->jobs.count);
    bool has_others = false;
    for (size_t i = 0; i < report->jobs.count; i++) {
        enum verdict verdict = job_summary(report->jobs.items[i]).verdict;
        counts[i] = chosen[i] || verdict == VERDICT_PASSED || verdict == VERDICT_FAILED;
        has_others |= counts[i] && !chosen[i];
    }
    if (!has_others)
        return NULL;
    /* A tag that differs in every job fits any failure, so it is the last resort. A machine's name
     * is not even that. */
    struct search search = {.report = report,
                            .chosen = chosen,
                            .counts = counts,
                            .ignored = find_unique_keys(arena, report)};
    const char *pattern = explain(arena, search);
    if (pattern || search.ignored.count == 0)
        return pattern;
    bool names_machines = str_list_has(&search.ignored, "runner");
    search.ignored = (str_list){0};
    if (names_machines)
        VEC_PUSH(arena, &search.ignored, "runner");
    return explain(arena, search);
}

/* Such as ", 2 incomplete jobs aside": they might have gone either way. */
static const char *describe_undecided(struct arena *arena, size_t incomplete, size_t empty)
{
    if (incomplete + empty == 0)
        return "";
    return str_format(arena, ", %zu %s job%s aside", incomplete + empty,
                      !empty        ? "incomplete"
                      : !incomplete ? "empty"
                                    : "incomplete or empty",
                      str_plural(incomplete + empty));
}

const char *pattern_describe(struct arena *arena, const struct report *report)
{
    enum verdict *verdicts = ARENA_ARRAY(arena, enum verdict, report->jobs.count);
    size_t counts[VERDICT_FAILED + 1] = {0};
    enum verdict worst = VERDICT_PASSED;
    for (size_t i = 0; i < report->jobs.count; i++) {
        if (report->jobs.items[i]->is_missing)
            continue;
        verdicts[i] = job_summary(report->jobs.items[i]).verdict;
        counts[verdicts[i]]++;
        worst = MAX(worst, verdicts[i]);
    }
    if (worst == VERDICT_PASSED || counts[worst] + counts[VERDICT_PASSED] < 2)
        return NULL;
    const char *aside =
        describe_undecided(arena, worst > VERDICT_INCOMPLETE ? counts[VERDICT_INCOMPLETE] : 0,
                           worst > VERDICT_EMPTY ? counts[VERDICT_EMPTY] : 0);
    bool fails = worst == VERDICT_FAILED;
    if (counts[VERDICT_PASSED] == 0)
        return str_format(arena, "Every job that reported %s%s%s", fails ? "fails" : "is ",
                          fails ? "" : verdict_name(worst), aside);
    bool *chosen = ARENA_ARRAY(arena, bool, report->jobs.count);
    for (size_t i = 0; i < report->jobs.count; i++)
        chosen[i] = verdicts[i] == worst;
    const char *pattern = pattern_find(arena, report, chosen);
    if (!pattern)
        return fails ? "There is no pattern in the tags of the jobs that fail" : NULL;
    return str_format(arena, "Exactly the jobs with %s %s%s%s", pattern, fails ? "fail" : "are ",
                      fails ? "" : verdict_name(worst), aside);
}
