#include "journal/failures.h"

#include "journal/reader.h"
#include "journal/state.h"
#include "journal/writer.h"

/* In place of the selection in which the open failures were seen, where that is not one. */
#define MIXED_SELECTIONS "mixed"

/* Jobs share their failures if this is equal. */
static const char *key_of(struct arena *arena, const struct job_header *header)
{
    return str_join(arena, header->sets.count > 0 ? &header->sets : &header->runs,
                    header->sets.count > 0 ? "," : "\n");
}

static const char *path_of(struct arena *arena, const char *directory,
                           const struct job_header *header)
{
    return str_format(arena, "%s/runs/failures-%s.jsonl", directory,
                      hash_format(arena, hash_text(header->sets.count, key_of(arena, header))));
}

static const char *identify(struct buffer *text, const struct result *result)
{
    buffer_truncate(text, 0);
    buffer_printf(text, "%s\n%s\n%s", result->run, result->program,
                  result->is_case ? result->name : "");
    return text->data;
}

/* Whether a failure that the job has no result for is gone, and not merely left out. */
static bool would_have_run(const struct job *job, const struct job *open,
                           const struct result *failure)
{
    const struct job_header *header = &job->header;
    if (!job->finished || job->footer.signal || header->shard.count > 1 ||
        !str_list_has(&header->runs, failure->run))
        return false;
    if (header->narrowed_by)
        return str_equal(header->narrowed_by, NARROWED_BY_RERUN);
    return (header->selection || !header->partial) &&
           str_equal(header->selection, open->header.selection);
}

static const char *identify_program(struct arena *arena, const struct result *result)
{
    return str_concat(arena, result->run, "\n", result->program);
}

static void add_open(struct job *open, struct result result)
{
    result.place =
        (struct place){.program = result.place.program < PLACE_OUTSIDE ? 0 : PLACE_OUTSIDE,
                       .index = (uint32_t)open->results.count};
    const struct detail *detail = result_detail(&result);
    const struct detail kept = {.message = result.status == STATUS_FAILED ? detail->message : NULL,
                                .file = detail->file,
                                .line = detail->line,
                                .seed = detail->seed};
    result.detail = kept.message || kept.seed > 0 ? &kept : NULL;
    result.provisional = false;
    job_record(open, &(struct event){EVENT_RESULT, .result = result});
}

enum news {
    NO_NEWS,
    SKIPPED_ITSELF, /* which shows nothing */
    HAS_PASSED,
    FAILED_AGAIN,
};

/* What the job says of each open failure, by its identity. */
static struct map gather_news(struct arena *arena, const struct job *open, const struct job *job)
{
    struct buffer key = buffer_new(arena);
    struct map news = {0};
    struct map unseen = {0};
    VEC_EACH (failure, &open->results)
        *map_counter(arena, &news, identify(&key, failure)) = NO_NEWS;
    for (size_t i = 0; open->results.count > 0 && i < job->results.count; i++) {
        const struct result *result = &job->results.items[i];
        size_t *item = map_get(&news, identify(&key, result));
        bool shows_nothing =
            result->status == STATUS_SKIPPED && result_verdict(result) == VERDICT_PASSED;
        if (item)
            *item = MAX(*item, shows_nothing                              ? SKIPPED_ITSELF
                               : result_verdict(result) == VERDICT_PASSED ? HAS_PASSED
                                                                          : FAILED_AGAIN);
        /* Such a result stands for cases of which nothing was seen. */
        if (!result->is_case && result->status != STATUS_PASSED && result->status != STATUS_FLAKY)
            *map_counter(arena, &unseen,
                         str_concat(arena, result->run, "\n",
                                    result->place.program < PLACE_OUTSIDE ? result->program : "")) =
                1;
    }
    VEC_EACH (failure, &open->results) {
        size_t *item = map_get(&news, identify(&key, failure));
        if (failure->is_case &&
            (map_get(&unseen, str_concat(arena, failure->run, "\n", failure->program)) ||
             map_get(&unseen, str_concat(arena, failure->run, "\n", ""))))
            *item = MAX(*item, SKIPPED_ITSELF);
    }
    return news;
}

/* A case that failed after others is only cleared by a pass after those. So a job that lacks one of
 * them leaves its program's failures open, and they are kept for as long as any is. */
static void carry_over(struct arena *scratch, const struct job *open, const struct job *job,
                       struct job *next)
{
    const struct map news = gather_news(scratch, open, job);
    struct buffer key = buffer_new(scratch);
    struct map lacking = {0};
    struct map still_open = {0};
    VEC_EACH (entry, &open->results)
        if (failures_is_predecessor(entry) &&
            *(const size_t *)map_get(&news, identify(&key, entry)) == NO_NEWS &&
            !would_have_run(job, open, entry))
            map_intern(scratch, &lacking, identify_program(scratch, entry));
    VEC_EACH (entry, &open->results) {
        size_t item = *(const size_t *)map_get(&news, identify(&key, entry));
        const char *program = identify_program(scratch, entry);
        bool lacks_one = map_get(&lacking, program) != NULL;
        bool stays = item == SKIPPED_ITSELF || (item == HAS_PASSED && lacks_one) ||
                     (item == NO_NEWS && !would_have_run(job, open, entry));
        if (!failures_is_predecessor(entry) && (stays || (item == FAILED_AGAIN && lacks_one)))
            map_intern(scratch, &still_open, program);
        if (!failures_is_predecessor(entry) && stays)
            add_open(next, *entry);
    }
    VEC_EACH (entry, &open->results)
        if (failures_is_predecessor(entry) &&
            map_get(&still_open, identify_program(scratch, entry)))
            add_open(next, *entry);
}

enum {
    IS_PREDECESSOR = 1,
    IS_VOUCHED_FOR = 2,
    HAS_LATER_FAILURE = 4,
};

/* The positions in the job's results of some cases of a process. */
static index_list find_results(struct arena *arena, const struct job *job,
                               const struct process_record *process, const char *cases,
                               size_t limit)
{
    const index_list indices = indices_parse(arena, cases, limit);
    index_list positions = {0};
    VEC_EACH (index, &indices) {
        const struct result *result = job_result_at(
            job, (struct place){process->place.run, process->place.program, (uint32_t)*index});
        if (result && result->is_case)
            VEC_PUSH(arena, &positions, (size_t)(result - job->results.items));
    }
    return positions;
}

/* Such a victim is excused only because another failure made the job red, and mending that one
 * leaves it as it is. `failed` has the names of the cases that did not pass. */
static bool is_victim_of_a_pass(const struct result *result, const struct map *failed)
{
    const struct detail *detail = result_detail(result);
    return detail->cause == CAUSE_VICTIM && detail->culprit && !map_get(failed, detail->culprit);
}

/* For each result. A failure's predecessors are those of the last process in which it failed. */
static const uint8_t *mark_results(struct arena *arena, const struct job *job, bool was_cut_short,
                                   const struct map *failed_names)
{
    uint8_t *marks = arena_alloc(arena, job->results.count + 1);
    size_t limit = job_index_limit(job);
    for (size_t i = job->processes.count; i-- > 0;) {
        const struct process_record *process = &job->processes.items[i];
        if (process->is_clean ? !was_cut_short : !process->failed || process->kind != PROCESS_TESTS)
            continue;
        const index_list cases = find_results(arena, job, process, process->cases, limit);
        const index_list failed = find_results(arena, job, process, process->failed, limit);
        size_t last = SIZE_MAX;
        VEC_EACH (at, &failed) {
            const struct result *result = &job->results.items[*at];
            if ((result_verdict(result) == VERDICT_FAILED ||
                 is_victim_of_a_pass(result, failed_names)) &&
                !(marks[*at] & HAS_LATER_FAILURE))
                last = *at;
            marks[*at] |= HAS_LATER_FAILURE;
        }
        for (size_t at = 0; last != SIZE_MAX && at < cases.count && cases.items[at] != last; at++)
            marks[cases.items[at]] |= IS_PREDECESSOR;
        VEC_EACH (at, &cases)
            if (process->is_clean)
                marks[*at] |= IS_VOUCHED_FOR;
    }
    return marks;
}

/* --rerun-failed left it out, since the cases after it failed without it. */
static bool was_held_back(const struct result *result)
{
    return result->status == STATUS_NOT_RUN && result->planned;
}

/* A case that passed may yet have made its process fail at exit. So after a signal, a pass only
 * counts if some process with that case was seen to end well. */
static void add_new(struct arena *scratch, const struct job *job, struct job *next)
{
    bool was_cut_short = !job->finished || job->footer.signal;
    struct map failed = {0};
    struct map lacking = {0};
    VEC_EACH (result, &job->results) {
        if (status_is_failure(result->status) || result->status == STATUS_KNOWN_FAILURE)
            map_intern(scratch, &failed, result->name);
        if (was_held_back(result))
            map_intern(scratch, &lacking, identify_program(scratch, result));
    }
    const uint8_t *marks = mark_results(scratch, job, was_cut_short, &failed);
    for (size_t i = 0; i < job->results.count; i++) {
        struct result result = job->results.items[i];
        bool is_in_doubt = was_cut_short && result.is_case && result.worker > 0 &&
                           !result.vouched && result.status != STATUS_SKIPPED &&
                           !(marks[i] & IS_VOUCHED_FOR);
        is_in_doubt |= is_victim_of_a_pass(&result, &failed);
        is_in_doubt |= result.status == STATUS_FLAKY &&
                       map_get(&lacking, identify_program(scratch, &result)) != NULL;
        if (result_verdict(&result) == VERDICT_PASSED && !is_in_doubt &&
            !(marks[i] & IS_PREDECESSOR))
            continue;
        if (was_held_back(&result))
            result.status = STATUS_PASSED;
        if (result_verdict(&result) == VERDICT_PASSED)
            result.status = is_in_doubt ? STATUS_NOT_RUN : STATUS_PASSED;
        add_open(next, result);
        /* A failure can be another one's predecessor too. */
        if (result.status != STATUS_PASSED && (marks[i] & IS_PREDECESSOR))
            add_open(next,
                     (struct result){result.place, .run = result.run, .program = result.program,
                                     .name = result.name, .is_case = true});
    }
}

/* The failures that are open after the job. `open` may be NULL. */
static struct job *advance(struct arena *arena, const struct job *open, struct job *job)
{
    struct arena scratch = {0};
    struct job *next = job_create(arena);
    open = open ? open : job_create(&scratch);
    job_settle(job);
    carry_over(&scratch, open, job, next);
    size_t old = next->results.count;
    add_new(&scratch, job, next);

    struct job_header header = {
        .started = MAX(job->header.started, open->header.started),
        .sets = job->header.sets,
        .seed = next->results.count > old && job->header.seed ? job->header.seed
                : old > 0                                     ? open->header.seed
                                                              : 0,
        .selection = old > 0 ? open->header.selection : job->header.selection};
    if (next->results.count > old && !str_equal(header.selection, job->header.selection))
        header.selection = MIXED_SELECTIONS;
    job_record(next, &(struct event){EVENT_JOB_STARTED, .header = header});
    job_settle(next);
    arena_free(&scratch);
    return next;
}

static struct job *read_job(struct arena *arena, const char *path, bool only_header,
                            struct error *err)
{
    struct job *job = job_create(arena);
    const struct event_sink sink = job_sink(job);
    job->source = path;
    return (only_header ? journal_read_header : journal_read)(path, &sink, err) ? job : NULL;
}

static bool is_like(struct arena *arena, const struct job *job, const struct job_header *header)
{
    return !job->header.build_failed && job->header.sets.count == header->sets.count &&
           str_equal(key_of(arena, &job->header), key_of(arena, header));
}

static int compare_starts(const void *a, const void *b)
{
    return COMPARE((*(struct job *const *)a)->header.started,
                   (*(struct job *const *)b)->header.started);
}

/* Takes in those of the jobs, known by their headers, that are new. Each is read whole in its turn.
 */
static bool catch_up(struct arena *arena, job_list *headers, struct job **open, struct error *err)
{
    double known = *open ? (*open)->header.started : -1;
    VEC_SORT(headers, compare_starts);
    VEC_EACH (header, headers) {
        if ((*header)->header.started <= known)
            continue;
        struct arena scratch = {0};
        struct job *job = read_job(&scratch, (*header)->source, false, err);
        *open = job ? advance(arena, *open, job) : *open;
        arena_free(&scratch);
        if (!job)
            return false;
    }
    return true;
}

/* Jobs that were killed, or are older than the file, are only in their journals. */
static struct job *read_state(struct arena *arena, const char *directory,
                              const struct job_header *header, job_list *headers)
{
    struct error ignored;
    struct job *open = read_job(arena, path_of(arena, directory, header), false, &ignored);
    const str_list journals = state_journals(arena, directory);
    VEC_EACH (path, &journals) {
        struct job *job = read_job(arena, *path, true, &ignored);
        if (!job || !is_like(arena, job, header))
            continue;
        VEC_PUSH(arena, headers, job);
        if (open && job->header.started <= open->header.started)
            break;
    }
    catch_up(arena, headers, &open, &ignored);
    return open;
}

struct job *failures_open(struct arena *arena, const char *directory,
                          const struct job_header *header)
{
    return read_state(arena, directory, header, &(job_list){0});
}

bool failures_read(struct arena *arena, const char *directory, const str_list *paths,
                   const struct job_header *header, struct failures *out, struct error *err)
{
    job_list headers = {0};
    *out = (struct failures){
        paths->count > 0 ? NULL : read_state(arena, directory, header, &headers), NULL};
    VEC_EACH (path, paths) {
        struct job *job = read_job(arena, *path, true, err);
        if (!job)
            return false;
        if (is_like(arena, job, header))
            VEC_PUSH(arena, &headers, job);
    }
    if (!catch_up(arena, &headers, &out->open, err))
        return false;
    if (headers.count == 0)
        return true;
    out->last = read_job(arena, (*VEC_LAST(&headers))->source, false, err);
    if (out->last)
        job_settle(out->last);
    return out->last != NULL;
}

static void write_event(void *journal, const struct event *event)
{
    journal_write(journal, event);
}

void failures_remember(const char *directory, struct job *job)
{
    if (job->header.build_failed)
        return;
    struct arena arena = {0};
    const struct job *open = advance(&arena, failures_open(&arena, directory, &job->header), job);
    struct error ignored;
    struct journal_writer *journal =
        journal_open(writer_replace(path_of(&arena, directory, &job->header), &ignored));
    if (journal) {
        journal_write(journal, &(struct event){EVENT_JOB_STARTED, .header = open->header});
        job_replay(open, &(struct event_sink){write_event, journal});
        journal_write(journal, &(struct event){.kind = EVENT_JOB_FINISHED});
        journal_close(journal, &ignored);
    }
    arena_free(&arena);
}
