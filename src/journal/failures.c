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

static void add_open(struct job *open, struct result result)
{
    result.place =
        (struct place){.program = result.place.program < PLACE_OUTSIDE ? 0 : PLACE_OUTSIDE,
                       .index = (uint32_t)open->results.count};
    result.detail = NULL;
    result.provisional = false;
    job_record(open, &(struct event){EVENT_RESULT, .result = result});
}

enum news {
    NO_NEWS,
    SKIPPED_ITSELF, /* which shows nothing */
    SUPERSEDED,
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
            *item = MAX(*item, shows_nothing ? SKIPPED_ITSELF : SUPERSEDED);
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

/* The failures that are open after the job. `open` may be NULL. */
static struct job *advance(struct arena *arena, const struct job *open, struct job *job)
{
    struct arena scratch = {0};
    struct job *next = job_create(arena);
    open = open ? open : job_create(&scratch);
    job_settle(job);
    const struct map news = gather_news(&scratch, open, job);
    struct buffer key = buffer_new(&scratch);
    VEC_EACH (failure, &open->results) {
        size_t item = *(const size_t *)map_get(&news, identify(&key, failure));
        if (item == SKIPPED_ITSELF || (item == NO_NEWS && !would_have_run(job, open, failure)))
            add_open(next, *failure);
    }
    size_t old = next->results.count;
    VEC_EACH (result, &job->results)
        if (result_verdict(result) != VERDICT_PASSED)
            add_open(next, *result);

    struct job_header header = {.started = MAX(job->header.started, open->header.started),
                                .sets = job->header.sets,
                                .selection =
                                    old > 0 ? open->header.selection : job->header.selection};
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
    return job->header.sets.count == header->sets.count &&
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
    struct arena arena = {0};
    const struct job *open =
        advance(&arena, read_state(&arena, directory, &job->header, &(job_list){0}), job);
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
