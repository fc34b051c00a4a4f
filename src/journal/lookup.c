#include "journal/lookup.h"

#include "format/case_pattern.h"
#include "journal/reader.h"
#include "journal/state.h"

enum {
    MOST_NESTING = 16 /* in case a journal names itself */
};

/* A damaged journal gives what it has. */
static struct job *read_job(struct arena *arena, const char *path)
{
    struct job *job = job_create(arena);
    const struct event_sink sink = job_sink(job);
    struct error ignored;
    job->source = path;
    journal_read(path, &sink, &ignored);
    job_settle(job);
    return job;
}

result_list lookup_matches(struct arena *arena, const struct job *job, const str_list *patterns,
                           bool by_substring)
{
    result_list found = {0};
    VEC_EACH (result, &job->results)
        if (patterns->count == 0 ||
            case_patterns_match(patterns, result->program, result->name, by_substring))
            VEC_PUSH(arena, &found, result);
    return found;
}

static void destroy(void *arena)
{
    arena_destroy(arena);
}

bool lookup_cases(struct arena *arena, const char *directory, const str_list *patterns,
                  struct found_cases *out, struct error *err)
{
    const str_list paths = state_journals(arena, directory);
    if (paths.count == 0)
        return FAIL(err, "there is no earlier run in %s; run the tests first", directory);
    for (size_t i = 0; i < 2 * paths.count; i++) {
        struct arena *own = arena_create();
        out->job = read_job(own, paths.items[i % paths.count]);
        out->results = lookup_matches(own, out->job, patterns, i >= paths.count);
        if (out->results.count > 0) {
            arena_defer(arena, destroy, own);
            return true;
        }
        arena_destroy(own);
    }
    return FAIL(err, "no run that is kept in %s has a case that matches %s", directory,
                str_join(arena, patterns, " or "));
}

/* Of several results with that name, one that ended alike. */
static const struct result *find_original(const struct job *job, const struct result *handed_up)
{
    const struct result *found = NULL;
    VEC_EACH (result, &job->results) {
        bool is_namesake = str_equal(result->name, handed_up->name);
        if (is_namesake && result->status == handed_up->status)
            return result;
        found = is_namesake && !found ? result : found;
    }
    return found;
}

bool lookup_inner(struct arena *arena, struct map *jobs, struct located_result *located,
                  struct error *err)
{
    for (size_t depth = 0; depth < MOST_NESTING; depth++) {
        const struct result *outer = located->result;
        const char *path = result_detail(outer)->inner_journal;
        if (!path)
            break;
        struct job *job = map_get(jobs, path);
        if (!job)
            map_put(arena, jobs, path, job = read_job(arena, path));
        const struct result *result = find_original(job, outer);
        if (!result)
            return FAIL(err,
                        "%s ran under an rtest of its own, which no longer keeps it in %s; run the "
                        "tests again",
                        outer->name, path);
        *located = (struct located_result){job, result};
    }
    return true;
}

static bool has_index(struct arena *arena, const char *indices, size_t index)
{
    const index_list list = indices_parse(arena, indices, index + 1);
    VEC_EACH (item, &list)
        if (*item == index)
            return true;
    return false;
}

process_list lookup_processes(struct arena *arena, const struct job *job,
                              const struct result *result)
{
    const char *log = result_detail(result)->log;
    process_list telling = {0};
    process_list others = {0};
    VEC_EACH (process, &job->processes) {
        bool is_of_run =
            result->place.program == PLACE_OUTSIDE && str_equal(process->program, result->program);
        if (process->kind != PROCESS_TESTS || process->place.run != result->place.run ||
            (process->place.program != result->place.program && !is_of_run))
            continue;
        if (result->is_case ? has_index(arena, process->failed, result->place.index)
                            : log && str_equal(process->log, log))
            VEC_PUSH(arena, &telling, process);
        else if (!result->is_case || !process->framework ||
                 (others.count == 0 && has_index(arena, process->cases, result->place.index)))
            VEC_PUSH(arena, &others, process);
    }
    return telling.count > 0 ? telling : others;
}

result_list lookup_cases_of(struct arena *arena, const struct job *job,
                            const struct process_record *process)
{
    const index_list indices = indices_parse(arena, process->cases, job_index_limit(job));
    result_list cases = {0};
    VEC_EACH (index, &indices) {
        const struct result *result = job_result_at(
            job, (struct place){process->place.run, process->place.program, (uint32_t)*index});
        if (result && result->is_case)
            VEC_PUSH(arena, &cases, result);
    }
    return cases;
}
