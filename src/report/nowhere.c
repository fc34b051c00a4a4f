#include "report/nowhere.h"

#include "base/text.h"
#include "model/packed_names.h"
#include "report/tally.h"

enum {
    MOST_REASONS = 3, /* of each kind in a group's heading */
    REASON_LIMIT = 200,
};

/* A run, or all the programs that are one executable. */
struct unit {
    struct unit *same_as; /* the unit that it was joined to, or NULL */
    struct map cases;     /* a name -> its struct candidate */
    index_list jobs;      /* that know more of it than that it was left out whole */
    bool has_run_whole;   /* somewhere it passed without telling its cases */
};

/* What some job left out. */
struct candidate {
    struct unrun_case unrun;
    struct unit *unit;
    bool is_whole;   /* it stands for all of a run or a program */
    index_list jobs; /* that left it out, if it is whole */
    bool has_run;
};

struct search {
    struct arena *arena;
    struct map runs;       /* a name -> its struct unit */
    struct map programs;   /* likewise, also for the names of executables */
    struct map whole_runs; /* a name -> its struct candidate */
    struct map whole_programs;
    VEC(struct candidate *) candidates;
};

static struct unit *unit_of(struct search *search, struct map *units, const char *name)
{
    struct unit *unit = map_get(units, name);
    if (!unit)
        map_put(search->arena, units, name, unit = ARENA_NEW(search->arena, struct unit));
    for (; unit->same_as; unit = unit->same_as)
        if (unit->same_as->same_as)
            unit->same_as = unit->same_as->same_as;
    return unit;
}

/* A ctest tree may run one executable under another test's name for each GPU. */
static void join_programs(struct search *search, const struct job *job)
{
    VEC_EACH (alias, &job->executables) {
        struct unit *program = unit_of(search, &search->programs, alias->program);
        struct unit *executable = unit_of(search, &search->programs, alias->name);
        if (program != executable)
            program->same_as = executable;
    }
}

/* Jobs come in their order. */
static void add_job(struct arena *arena, index_list *jobs, size_t job)
{
    if (jobs->count == 0 || *VEC_LAST(jobs) != job)
        VEC_PUSH(arena, jobs, job);
}

static struct candidate *candidate_in(struct search *search, struct map *known, const char *key,
                                      struct candidate fresh)
{
    struct candidate *candidate = map_get(known, key);
    if (candidate)
        return candidate;
    candidate = arena_copy(search->arena, &fresh, sizeof fresh);
    map_put(search->arena, known, key, candidate);
    VEC_PUSH(search->arena, &search->candidates, candidate);
    return candidate;
}

static struct unrun_case *leave_case(struct search *search, size_t job, const char *program,
                                     const char *name)
{
    struct unit *unit = unit_of(search, &search->programs, program);
    add_job(search->arena, &unit->jobs, job);
    const struct candidate fresh = {{.program = program, .name = name}, .unit = unit};
    return &candidate_in(search, &unit->cases, name, fresh)->unrun;
}

/* `run` is NULL if it is a program that was left out. */
static struct unrun_case *leave_whole(struct search *search, size_t job, const char *run,
                                      const char *program)
{
    const char *key = str_or(run, program);
    const struct candidate fresh = {{.program = program, .name = program},
                                    unit_of(search, run ? &search->runs : &search->programs, key),
                                    .is_whole = true};
    struct candidate *candidate =
        candidate_in(search, run ? &search->whole_runs : &search->whole_programs, key, fresh);
    add_job(search->arena, &candidate->jobs, job);
    return &candidate->unrun;
}

static bool stands_for_run(const struct result *result)
{
    return !result->is_case && result->place.program == PLACE_OUTSIDE;
}

static void omit(struct arena *arena, struct unrun_case *unrun, struct omission omission)
{
    str_list_add_once(arena, omission.is_excluded ? &unrun->excluded : &unrun->skipped,
                      omission.reason);
    VEC_PUSH(arena, &unrun->omissions, omission);
}

static void gather_left_out(struct search *search, size_t position, const struct job *job)
{
    struct arena *arena = search->arena;
    VEC_EACH (result, &job->results) {
        if (result->status != STATUS_SKIPPED)
            continue;
        struct unrun_case *unrun =
            result->is_case
                ? leave_case(search, position, result->program, result->name)
                : leave_whole(search, position, stands_for_run(result) ? result->run : NULL,
                              result->program);
        const char *message = result_detail(result)->message;
        const char *reason = str_is_empty(message) ? "no reason given" : message;
        omit(arena, unrun, (struct omission){reason, (uint32_t)position, .is_excluded = false});
    }
    VEC_EACH (exclusion, &job->exclusions) {
        const char *program = exclusion->program;
        if (!program)
            continue;
        const struct omission omission = {exclusion->reason, (uint32_t)position,
                                          .is_excluded = true};
        if (exclusion->is_whole)
            omit(arena, leave_whole(search, position, NULL, program), omission);
        const str_list names = packed_names_unpack(arena, &exclusion->names);
        VEC_EACH (name, &names)
            omit(arena, leave_case(search, position, program, *name), omission);
    }
}

/* `results` are those of one program of one run. */
static void strike_off(struct search *search, size_t job, const struct result *results,
                       size_t count)
{
    struct unit *unit = unit_of(search, &search->programs, results->program);
    struct candidate *whole = map_get(&search->whole_programs, results->program);
    bool has_cases = false;
    bool has_passed = false;
    for (const struct result *result = results; result < results + count; result++) {
        bool is_skipped = result->status == STATUS_SKIPPED;
        if (!is_skipped || !stands_for_run(result))
            add_job(search->arena, &unit_of(search, &search->runs, result->run)->jobs, job);
        if (is_skipped && !result->is_case)
            continue;
        has_cases |= result->is_case;
        has_passed |= result->status == STATUS_PASSED || result->status == STATUS_FLAKY;
        add_job(search->arena, &unit->jobs, job);
        if (whole)
            whole->has_run = true;
        struct candidate *own =
            result->is_case && !is_skipped ? map_get(&unit->cases, result->name) : NULL;
        if (own)
            own->has_run = true;
    }
    unit->has_run_whole |= has_passed && !has_cases;
}

static void strike_off_job(struct search *search, size_t position, const struct job *job)
{
    const struct result *results = job->results.items;
    for (size_t first = 0, end; first < job->results.count; first = end) {
        for (end = first + 1; end < job->results.count; end++)
            if (results[end].place.run != results[first].place.run ||
                !str_equal(results[end].program, results[first].program))
                break;
        strike_off(search, position, results + first, end - first);
    }
}

static bool has_job(const index_list *jobs, size_t job)
{
    VEC_EACH (own, jobs)
        if (*own == job)
            return true;
    return false;
}

/* What was left out whole gives way to what another job knows of it. A job that left it out does
 * not count, since its other results are of another part of the same executable or run's name. */
static bool ran_nowhere(const struct candidate *candidate)
{
    if (candidate->has_run || !candidate->is_whole)
        return !candidate->has_run && !candidate->unit->has_run_whole;
    VEC_EACH (job, &candidate->unit->jobs)
        if (!has_job(&candidate->jobs, *job))
            return false;
    return true;
}

static void add_reasons(struct buffer *text, const char *kind, const str_list *reasons)
{
    for (size_t i = 0; i < MIN(reasons->count, MOST_REASONS); i++)
        buffer_printf(text, "%s%s: %s", text->length > 0 ? "; " : "", kind,
                      text_one_line(text->arena, reasons->items[i], REASON_LIMIT));
    if (reasons->count > MOST_REASONS)
        buffer_printf(text, "; and %zu more", reasons->count - MOST_REASONS);
}

static void group_by_reasons(struct arena *arena, struct nowhere *nowhere)
{
    struct tally tally = {.arena = arena};
    struct map reasons = {0};
    struct buffer text = buffer_new(arena);
    VEC_EACH (unrun, &nowhere->cases) {
        buffer_truncate(&text, 0);
        add_reasons(&text, "excluded", &(*unrun)->excluded);
        add_reasons(&text, "skipped", &(*unrun)->skipped);
        struct tally_row *row = tally_add(&tally, map_intern(arena, &reasons, text.data), 1, NULL);
        if (!row->first)
            row->first = ARENA_NEW(arena, unrun_list);
        VEC_PUSH(arena, (unrun_list *)row->first, *unrun);
    }
    tally_sort(&tally);
    VEC_EACH (row, &tally.rows)
        VEC_PUSH(arena, &nowhere->groups,
                 (struct unrun_group){(*row)->key, *(const unrun_list *)(*row)->first});
}

static const char *describe_gaps(struct arena *arena, const struct report *report)
{
    bool lacks_results = false;
    bool lacks_names = false;
    VEC_EACH (notice, &report->notices)
        lacks_results |= notice->verdict == VERDICT_INCOMPLETE;
    VEC_EACH (job, &report->jobs) {
        lacks_results |= !(*job)->finished || job_summary(*job).counts[STATUS_NOT_RUN] > 0;
        VEC_EACH (notice, &(*job)->notices)
            lacks_results |= notice->verdict == VERDICT_INCOMPLETE;
        VEC_EACH (exclusion, &(*job)->exclusions)
            lacks_names |= !exclusion->program;
    }
    str_list gaps = {0};
    if (lacks_results)
        VEC_PUSH(arena, &gaps, "Jobs that are missing or incomplete might have run some of these.");
    if (lacks_names)
        VEC_PUSH(arena, &gaps,
                 "Journals of an older rtest do not name the cases that they excluded.");
    return gaps.count > 0 ? str_join(arena, &gaps, " ") : NULL;
}

struct nowhere nowhere_find(struct arena *arena, const struct report *report)
{
    struct nowhere nowhere = {0};
    struct search search = {.arena = arena};
    if (report->jobs.count < 2)
        return nowhere;
    VEC_EACH (job, &report->jobs)
        join_programs(&search, *job);
    for (size_t i = 0; i < report->jobs.count; i++)
        gather_left_out(&search, i, report->jobs.items[i]);
    for (size_t i = 0; search.candidates.count > 0 && i < report->jobs.count; i++)
        strike_off_job(&search, i, report->jobs.items[i]);
    VEC_EACH (candidate, &search.candidates) {
        if (!ran_nowhere(*candidate))
            continue;
        struct unrun_case *unrun = &(*candidate)->unrun;
        str_list_sort(&unrun->skipped);
        str_list_sort(&unrun->excluded);
        VEC_PUSH(arena, &nowhere.cases, unrun);
    }
    group_by_reasons(arena, &nowhere);
    nowhere.caveat = describe_gaps(arena, report);
    return nowhere;
}

const char *nowhere_title(struct arena *arena, const struct unrun_case *unrun)
{
    return result_title(arena,
                        &(struct result){.program = unrun->program,
                                         .name = unrun->name,
                                         .is_case = !str_equal(unrun->name, unrun->program)});
}
