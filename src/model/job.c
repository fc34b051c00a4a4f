#include "model/job.h"
#include <stdlib.h>

struct job *job_create(struct arena *arena)
{
    struct job *job = ARENA_NEW(arena, struct job);
    job->arena = arena;
    return job;
}

static void record_header(struct job *job, const struct job_header *header)
{
    struct arena *arena = job->arena;
    job->header = (struct job_header){
        .started = header->started,
        .sets = str_list_copy(arena, &header->sets),
        .runs = str_list_copy(arena, &header->runs),
        .testset = str_copy(arena, header->testset),
        .directory = str_copy(arena, header->directory),
        .own_journal = str_copy(arena, header->own_journal),
        .selection = str_copy(arena, header->selection),
        .relative_directory = str_copy(arena, header->relative_directory),
        .commit = str_copy(arena, header->commit),
        .narrowed_by = str_copy(arena, header->narrowed_by),
        .seed = header->seed,
        .partial = header->partial,
        .allows_empty = header->allows_empty,
        .fail_on_skip = str_copy(arena, header->fail_on_skip),
        .build_failed = header->build_failed,
        .is_history = header->is_history,
        .shard = header->shard,
    };
    VEC_EACH (project, &header->projects)
        VEC_PUSH(arena, &job->header.projects,
                 (struct project_change){str_copy(arena, project->name), project->is_changed,
                                         project->is_affected});
    VEC_EACH (tag, &header->tags)
        tags_set(arena, &job->header.tags, tag->key, tag->value);
}

static void record_result(struct job *job, struct result result)
{
    struct arena *arena = job->arena;
    result.run = map_intern(arena, &job->names, result.run);
    result.program = map_intern(arena, &job->names, result.program);
    result.type_param = map_intern(arena, &job->names, result.type_param);
    result.value_param = map_intern(arena, &job->names, result.value_param);
    result.tags = map_intern(arena, &job->names, result.tags);
    result.device = map_intern(arena, &job->names, result.device);
    result.name = str_copy(arena, result.name);
    result.detail = result.detail ? detail_copy(arena, result.detail) : NULL;
    VEC_PUSH(arena, &job->results, result);
}

static void record_exclusion(struct job *job, struct exclusion excluded)
{
    excluded.reason = map_intern(job->arena, &job->names, excluded.reason);
    excluded.program = map_intern(job->arena, &job->names, excluded.program);
    excluded.names = str_list_copy(job->arena, &excluded.names);
    VEC_PUSH(job->arena, &job->exclusions, excluded);
}

void job_record(struct job *job, const struct event *event)
{
    switch (event->kind) {
    case EVENT_JOB_STARTED:
        record_header(job, &event->header);
        break;
    case EVENT_RESULT:
        record_result(job, event->result);
        break;
    case EVENT_PROPERTIES:
        VEC_PUSH(job->arena, &job->annotations,
                 (struct annotation){
                     event->annotation.place, tags_copy(job->arena, &event->annotation.properties),
                     map_intern(job->arena, &job->names, event->annotation.value_param)});
        job->settled = SIZE_MAX;
        break;
    case EVENT_NOTICE:
        VEC_PUSH(job->arena, &job->notices, event->notice);
        VEC_LAST(&job->notices)->message = str_copy(job->arena, event->notice.message);
        VEC_LAST(&job->notices)->details = str_copy(job->arena, event->notice.details);
        break;
    case EVENT_EXCLUDED:
        record_exclusion(job, event->excluded);
        break;
    case EVENT_EXECUTABLE:
        VEC_PUSH(job->arena, &job->executables,
                 (struct executable){map_intern(job->arena, &job->names, event->executable.program),
                                     map_intern(job->arena, &job->names, event->executable.name)});
        break;
    case EVENT_START_COST:
        VEC_PUSH(job->arena, &job->start_costs, event->start_cost);
        VEC_LAST(&job->start_costs)->program =
            map_intern(job->arena, &job->names, event->start_cost.program);
        break;
    case EVENT_DIVISION:
        VEC_PUSH(job->arena, &job->divisions, event->division);
        VEC_LAST(&job->divisions)->fingerprint = str_copy(job->arena, event->division.fingerprint);
        VEC_LAST(&job->divisions)->selection = str_copy(job->arena, event->division.selection);
        break;
    case EVENT_PROCESS:
        VEC_PUSH(job->arena, &job->processes, process_record_copy(job->arena, &event->process));
        break;
    case EVENT_JOB_FINISHED:
        job->footer = event->footer;
        job->finished = true;
        job->settled = SIZE_MAX;
        break;
    default:
        break;
    }
}

void job_replay(const struct job *job, const struct event_sink *sink)
{
    VEC_EACH (result, &job->results)
        event_emit(sink, &(struct event){EVENT_RESULT, .result = *result});
    VEC_EACH (notice, &job->notices)
        event_emit(sink, &(struct event){EVENT_NOTICE, .notice = *notice});
    VEC_EACH (excluded, &job->exclusions)
        event_emit(sink, &(struct event){EVENT_EXCLUDED, .excluded = *excluded});
    VEC_EACH (executable, &job->executables)
        event_emit(sink, &(struct event){EVENT_EXECUTABLE, .executable = *executable});
    VEC_EACH (cost, &job->start_costs)
        event_emit(sink, &(struct event){EVENT_START_COST, .start_cost = *cost});
    VEC_EACH (process, &job->processes)
        event_emit(sink, &(struct event){EVENT_PROCESS, .process = *process});
}

static void handle(void *job, const struct event *event)
{
    job_record(job, event);
}

struct event_sink job_sink(struct job *job)
{
    return (struct event_sink){handle, job};
}

static int compare_places(const struct place *a, const struct place *b)
{
    if (a->run != b->run)
        return COMPARE(a->run, b->run);
    return a->program != b->program ? COMPARE(a->program, b->program) : COMPARE(a->index, b->index);
}

/* While sorting, `occurrence` holds the order of arrival. */
static int compare_results(const void *left, const void *right)
{
    const struct result *a = left;
    const struct result *b = right;
    int order = compare_places(&a->place, &b->place);
    return order ? order : COMPARE(a->occurrence, b->occurrence);
}

/* Programs of one name need not be neighbours, so each run's results are chained by program, whose
 * name is interned, and one chain at a time is counted. That keeps the table small. */
static void number_occurrences(struct result *results, size_t count)
{
    struct arena scratch = {0};
    struct arena per_program = {0};
    struct map first_of = {0};
    struct result **next = ARENA_ARRAY(&scratch, struct result *, count);
    for (size_t i = count; i-- > 0;) {
        next[i] = map_get(&first_of, results[i].program);
        map_put(&scratch, &first_of, results[i].program, &results[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (map_get(&first_of, results[i].program) != &results[i])
            continue;
        struct map latest = {0};
        for (struct result *result = &results[i]; result; result = next[result - results]) {
            const struct result *before = map_get(&latest, result->name);
            bool repeats = before && before->place.run == result->place.run;
            result->occurrence = repeats ? before->occurrence + 1 : 0;
            map_put(&per_program, &latest, result->name, result);
        }
        arena_reset(&per_program);
    }
    arena_free(&per_program);
    arena_free(&scratch);
}

static int compare_with_place(const void *place, const void *result)
{
    return compare_places(place, &((const struct result *)result)->place);
}

struct result *job_result_at(const struct job *job, struct place place)
{
    return job->results.count == 0 ? NULL
                                   : bsearch(&place, job->results.items, job->results.count,
                                             sizeof *job->results.items, compare_with_place);
}

static void add_annotations(struct job *job)
{
    VEC_EACH (annotation, &job->annotations) {
        struct result *result = job_result_at(job, annotation->place);
        if (result)
            result->value_param = str_or(result->value_param, annotation->value_param);
        if (!result || annotation->properties.count == 0)
            continue;
        struct detail *detail = arena_copy(job->arena, result_detail(result), sizeof *detail);
        detail->properties = annotation->properties;
        result->detail = detail;
    }
    job->annotations.count = 0;
}

void job_settle(struct job *job)
{
    size_t count = job->results.count;
    if (job->settled == count)
        return;
    struct result *results = job->results.items;
    for (size_t i = 0; i < count; i++)
        results[i].occurrence = (uint32_t)i;
    VEC_SORT(&job->results, compare_results);

    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        bool replaced =
            i + 1 < count && compare_places(&results[i].place, &results[i + 1].place) == 0;
        if (!replaced && !(results[i].provisional && job->finished))
            results[kept++] = results[i];
    }
    job->results.count = job->settled = kept;
    number_occurrences(results, kept);
    add_annotations(job);
}

size_t job_index_limit(const struct job *job)
{
    size_t limit = 0;
    VEC_EACH (result, &job->results)
        if (result->place.index < PLACE_OUTSIDE)
            limit = MAX(limit, (size_t)result->place.index + 1);
    return limit;
}

struct summary job_summary(const struct job *job)
{
    struct summary summary = {.total = job->results.count,
                              .verdict = job->finished ? VERDICT_PASSED : VERDICT_INCOMPLETE};
    VEC_EACH (result, &job->results) {
        summary.counts[result->status]++;
        summary.reused += result->reused > 0 && result->status == STATUS_PASSED;
        if (result->status == STATUS_FLAKY)
            summary.flaky_causes[result_detail(result)->cause]++;
        summary.verdict = MAX(summary.verdict, result_verdict(result));
    }
    VEC_EACH (notice, &job->notices)
        summary.verdict = MAX(summary.verdict, notice->verdict);
    return summary;
}

void summary_add(struct summary *summary, const struct summary *more)
{
    summary->total += more->total;
    summary->reused += more->reused;
    for (size_t i = 0; i < STATUS_COUNT; i++)
        summary->counts[i] += more->counts[i];
    for (size_t i = 0; i < CAUSE_COUNT; i++)
        summary->flaky_causes[i] += more->flaky_causes[i];
    summary->verdict = MAX(summary->verdict, more->verdict);
}

void job_groups_add(struct arena *arena, struct map *groups, const char *key, struct job *job)
{
    job_list *group = map_get(groups, key);
    if (!group)
        map_put(arena, groups, key, group = ARENA_NEW(arena, job_list));
    VEC_PUSH(arena, group, job);
}
