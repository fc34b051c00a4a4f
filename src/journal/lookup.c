#include "journal/lookup.h"

#include "format/case_pattern.h"
#include "journal/reader.h"
#include "journal/state.h"

static struct found_cases read_cases(struct arena *arena, const char *path,
                                     const str_list *patterns, bool by_substring)
{
    struct found_cases found = {.job = job_create(arena)};
    const struct event_sink sink = job_sink(found.job);
    struct error ignored; /* an earlier job may have the case */
    found.job->source = path;
    journal_read(path, &sink, &ignored);
    job_settle(found.job);
    VEC_EACH (result, &found.job->results)
        if (case_patterns_match(patterns, result->program, result->name, by_substring))
            VEC_PUSH(arena, &found.results, result);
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
        *out = read_cases(own, paths.items[i % paths.count], patterns, i >= paths.count);
        if (out->results.count > 0) {
            arena_defer(arena, destroy, own);
            return true;
        }
        arena_destroy(own);
    }
    return FAIL(err, "no run that is kept in %s has a case that matches %s", directory,
                str_join(arena, patterns, " or "));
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
    size_t limit = 0;
    VEC_EACH (result, &job->results)
        if (result->place.index < PLACE_OUTSIDE)
            limit = MAX(limit, (size_t)result->place.index + 1);
    const index_list indices = indices_parse(arena, process->cases, limit);
    result_list cases = {0};
    VEC_EACH (index, &indices) {
        const struct result *result = job_result_at(
            job, (struct place){process->place.run, process->place.program, (uint32_t)*index});
        if (result && result->is_case)
            VEC_PUSH(arena, &cases, result);
    }
    return cases;
}
