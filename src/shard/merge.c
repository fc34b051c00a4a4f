#include "shard/merge.h"

#include "os/clock.h"

#include "judge/emptiness.h"

#define EMPTY_ADVICE "pass " ALLOW_EMPTY_OPTION " to the shards"

struct merger {
    struct arena *arena;
    struct job *job;
    struct event_sink sink;
    struct job **by_index; /* the attempt that counts, or NULL */
    size_t count;
    size_t workers; /* of the shards so far, so that each shard's get numbers of their own */
};

static const char *label(const struct merger *merger, const struct job *shard)
{
    return str_format(merger->arena, "shard %zu/%zu%s%s%s", shard->header.shard.index + 1,
                      shard->header.shard.count, shard->source ? " (" : "",
                      str_or(shard->source, ""), shard->source ? ")" : "");
}

/* What one journal does not record is no difference. */
static bool differ(const char *a, const char *b)
{
    return a && b && !str_equal(a, b);
}

/* A retry starts after the attempt before it has ended. Anything else is the same shard twice. */
static void take_attempt(struct merger *merger, struct job *shard)
{
    struct job **slot = &merger->by_index[shard->header.shard.index];
    const struct job *other = *slot;
    bool is_later = !other || shard->header.started > other->header.started;
    *slot = is_later ? shard : *slot;
    if (!other)
        return;
    const struct job *earlier = is_later ? other : shard;
    if ((*slot)->header.started <= earlier->header.started + earlier->footer.seconds / 2) {
        event_notice(&merger->sink, VERDICT_INCOMPLETE,
                     "%s is repeated by %s, which is no later attempt", label(merger, earlier),
                     str_or((*slot)->source, "another"));
        return;
    }
    event_warning(&merger->sink,
                  "%s was retried: this later attempt counts, and the one of %s UTC%s%s, whose "
                  "verdict was %s, does not",
                  label(merger, *slot), clock_format(merger->arena, earlier->header.started),
                  earlier->source ? " in " : "", str_or(earlier->source, ""),
                  verdict_name(job_summary(earlier).verdict));
}

static void check_presence(struct merger *merger)
{
    enum {
        MOST_NAMED = 20
    };
    size_t missing = 0;
    for (size_t i = 0; i < merger->count; i++) {
        const struct job *shard = merger->by_index[i];
        if (!shard && missing++ < MOST_NAMED)
            event_notice(&merger->sink, VERDICT_INCOMPLETE, "shard %zu/%zu is missing", i + 1,
                         merger->count);
        else if (shard && !shard->finished)
            event_notice(&merger->sink, VERDICT_INCOMPLETE, "%s is cut off", label(merger, shard));
        else if (shard && shard->footer.signal)
            event_notice(&merger->sink, VERDICT_INCOMPLETE, "%s was interrupted",
                         label(merger, shard));
    }
    if (missing > MOST_NAMED)
        event_notice(&merger->sink, VERDICT_INCOMPLETE, "%zu shards are missing in all", missing);
}

/* Everything that the shard says about how it divided the job. */
static const char *outline(struct arena *arena, const struct job *shard)
{
    struct buffer text = buffer_new(arena);
    buffer_add(&text, str_join(arena, &shard->header.runs, "\n"));
    VEC_EACH (division, &shard->divisions)
        buffer_printf(&text, "\n%u %s %zu", division->run, division->fingerprint, division->total);
    return text.data;
}

/* Returns a shard that speaks for all, or NULL if they do not add up. */
static const struct job *check_agreement(struct merger *merger)
{
    const struct job *first = NULL;
    size_t owned = 0;
    bool is_provable = true;
    for (size_t i = 0; i < merger->count; i++) {
        const struct job *shard = merger->by_index[i];
        if (!shard || !shard->finished || shard->footer.signal || shard->header.build_failed) {
            is_provable = false;
            continue;
        }
        first = first ? first : shard;
        VEC_EACH (division, &shard->divisions)
            owned += division->own;
        if (differ(first->header.commit, shard->header.commit))
            event_notice(&merger->sink, VERDICT_INCOMPLETE, "%s and %s ran at different commits",
                         label(merger, first), label(merger, shard));
        if (first->divisions.count == shard->divisions.count &&
            str_equal(outline(merger->arena, first), outline(merger->arena, shard)))
            continue;
        is_provable = false;
        event_notice(
            &merger->sink, VERDICT_INCOMPLETE,
            "%s and %s split different selections: their testsets, options, programs or --history "
            "files differ, or a program's cases differ from one process to the next",
            label(merger, first), label(merger, shard));
    }
    if (!is_provable || !first)
        return NULL;
    size_t total = 0;
    VEC_EACH (division, &first->divisions)
        total += division->total;
    if (owned != total)
        event_notice(&merger->sink, VERDICT_INCOMPLETE,
                     "the shards took %zu of %zu cases between them", owned, total);
    return first;
}

static void say_empty(struct merger *merger, const char *what)
{
    event_emit(&merger->sink,
               &(struct event){EVENT_NOTICE, .notice = emptiness_notice(merger->arena, what, NULL,
                                                                        EMPTY_ADVICE)});
}

/* Needs shards that agree, and so have the same divisions. */
static void check_not_empty(struct merger *merger, const struct job *first)
{
    VEC_EACH (notice, &merger->job->notices)
        if (notice->verdict == VERDICT_EMPTY)
            return; /* a shard could tell by itself */
    bool filter_left_none = first->divisions.count > 0;
    for (size_t at = 0; at < first->divisions.count; at++) {
        bool is_empty = true;
        for (size_t i = 0; i < merger->count; i++) {
            const struct division *division = &merger->by_index[i]->divisions.items[at];
            is_empty &= division->is_empty;
            filter_left_none &= division->filter_left_none;
        }
        size_t run = first->divisions.items[at].run;
        if (is_empty)
            say_empty(merger,
                      emptiness_describe_run(merger->arena, run < first->header.runs.count
                                                                ? first->header.runs.items[run]
                                                                : ""));
    }
    if (filter_left_none)
        say_empty(merger, FILTER_LEFT_NONE_MESSAGE);
}

/* Each shard's workers get numbers of their own, and its times count from the first shard's start.
 */
static uint16_t merged_worker(const struct merger *merger, uint16_t worker)
{
    return worker ? (uint16_t)(worker + merger->workers) : 0;
}

static double merged_time(const struct merger *merger, const struct job *shard, double time)
{
    return time + shard->header.started - merger->job->header.started;
}

static struct result merged_result(const struct merger *merger, const struct job *shard,
                                   struct result result)
{
    result.worker = merged_worker(merger, result.worker);
    result.started = (float)merged_time(merger, shard, result.started);
    if (result_detail(&result)->attempts.count == 0)
        return result;
    struct detail *detail = detail_copy(merger->arena, result.detail);
    VEC_EACH (attempt, &detail->attempts) {
        attempt->worker = merged_worker(merger, attempt->worker);
        attempt->started = merged_time(merger, shard, attempt->started);
    }
    result.detail = detail;
    return result;
}

/* Every shard has a result for a run with shard="all", and for a program that cannot be listed. The
 * worst stands, and faults outside cases all do, unless they are the same. */
static void add_results(struct merger *merger, const struct job *shard, struct map *outside)
{
    struct arena *arena = merger->arena;
    VEC_EACH (result, &shard->results) {
        struct result own = merged_result(merger, shard, *result);
        if (own.place.index >= PLACE_OUTSIDE) {
            size_t *seen =
                map_counter(arena, outside,
                            str_format(arena, "%u %u %u %s", own.place.run, own.place.program,
                                       own.status, str_or(result_detail(&own)->message, "")));
            if ((*seen)++ > 0)
                continue;
            own.place.index = PLACE_OUTSIDE + (uint32_t)outside->count;
        }
        own.provisional = false;
        VEC_PUSH(arena, &merger->job->results, own);
    }
    size_t workers = 0;
    VEC_EACH (result, &shard->results)
        workers = MAX(workers, result->worker);
    VEC_EACH (process, &shard->processes) {
        struct process_record own = *process;
        own.worker = merged_worker(merger, own.worker);
        own.started = merged_time(merger, shard, own.started);
        VEC_PUSH(arena, &merger->job->processes, own);
        workers = MAX(workers, process->worker);
    }
    merger->workers += workers;
}

/* job_settle lets the last result of a place stand. */
static int compare_best_first(const void *left, const void *right)
{
    const struct result *a = left;
    const struct result *b = right;
    int order = COMPARE(result_verdict(a), result_verdict(b));
    return order ? order : COMPARE(a->status, b->status);
}

static void add_shard(struct merger *merger, const struct job *shard, struct map *said)
{
    struct job *job = merger->job;
    struct job rest = {.exclusions = shard->exclusions,
                       .executables = shard->executables,
                       .start_costs = shard->start_costs};
    VEC_EACH (notice, &shard->notices)
        if ((*map_counter(merger->arena, said, notice->message))++ == 0)
            VEC_PUSH(merger->arena, &rest.notices, *notice);
    job_replay(&rest, &merger->sink);
    job->footer.seconds = MAX(job->footer.seconds,
                              shard->header.started + shard->footer.seconds - job->header.started);
    /* Shards test one build, so they report the same cache. */
    job->footer.cache = job->footer.cache.is_known ? job->footer.cache : shard->footer.cache;
}

static void start_job(struct merger *merger)
{
    struct job_header *header = &merger->job->header;
    bool is_first = true;
    for (size_t i = 0; i < merger->count; i++) {
        const struct job *shard = merger->by_index[i];
        if (shard && is_first) {
            *header = shard->header;
            header->shard = (struct shard){0};
            header->tags = (tag_list){0};
            VEC_EACH (tag, &shard->header.tags)
                if (!str_equal(tag->key, "shard"))
                    VEC_PUSH(merger->arena, &header->tags, *tag);
            merger->job->source = shard->source;
            is_first = false;
        }
        header->started = shard ? MIN(header->started, shard->header.started) : header->started;
    }
}

static void check_not_all_skipped(struct merger *merger)
{
    struct selection_count count = {0};
    VEC_EACH (result, &merger->job->results)
        selection_count_add(&count, result);
    if (emptiness_of(&count) == ALL_SKIPPED && !merger->job->header.allows_empty)
        event_emit(&merger->sink,
                   &(struct event){EVENT_NOTICE, .notice = emptiness_all_skipped(
                                                     merger->arena, NULL, EMPTY_ADVICE)});
}

struct job *shards_merge(struct arena *arena, struct job *const *shards, size_t shard_count,
                         size_t count)
{
    struct job *job = job_create(arena);
    struct merger merger = {arena, job, job_sink(job), ARENA_ARRAY(arena, struct job *, count),
                            count, 0};
    for (size_t i = 0; i < shard_count; i++) {
        job_settle(shards[i]);
        if (shards[i]->header.shard.count == count)
            take_attempt(&merger, shards[i]);
        else
            event_notice(&merger.sink, VERDICT_INCOMPLETE,
                         "%s does not belong with the shards of %zu", label(&merger, shards[i]),
                         count);
    }
    check_presence(&merger);
    const struct job *spokesman = check_agreement(&merger);
    start_job(&merger);
    struct map outside = {0};
    struct map said = {0};
    for (size_t i = 0; i < count; i++) {
        if (!merger.by_index[i])
            continue;
        add_results(&merger, merger.by_index[i], &outside);
        add_shard(&merger, merger.by_index[i], &said);
    }
    VEC_SORT(&job->results, compare_best_first);
    job->finished = true;
    job->merged_shards = count;
    job_settle(job);
    if (spokesman)
        check_not_empty(&merger, spokesman);
    check_not_all_skipped(&merger);
    return job;
}

static const char *cell_of(struct arena *arena, const struct job *job)
{
    return str_concat(arena, tags_cell(arena, &job->header.tags), "\n",
                      str_join(arena, &job->header.sets, ","));
}

/* What shows that two shards are not of one job, or NULL. */
static const char *find_difference(struct arena *arena, const struct job *a, const struct job *b)
{
    if (differ(a->header.relative_directory, b->header.relative_directory))
        return "test directories";
    if (differ(a->header.commit, b->header.commit))
        return "commits";
    bool is_same =
        !differ(a->header.selection, b->header.selection) &&
        (!a->header.selection || !b->header.selection ||
         str_equal(a->header.narrowed_by, b->header.narrowed_by)) &&
        str_equal(str_join(arena, &a->header.runs, "\n"), str_join(arena, &b->header.runs, "\n"));
    for (size_t i = 0; i < MIN(a->divisions.count, b->divisions.count); i++) {
        const struct division *own = &a->divisions.items[i];
        const struct division *other = &b->divisions.items[i];
        is_same &= !differ(own->selection, other->selection);
        /* Journals of the first release have only the fingerprint. */
        is_same &= (a->header.selection && b->header.selection) ||
                   !differ(own->fingerprint, other->fingerprint);
    }
    return is_same ? NULL : "selections";
}

/* Describes two shards of one number that are not attempts at the same thing, or is NULL. */
static const char *find_conflict(struct arena *arena, const job_list *cell)
{
    struct map by_number = {0};
    VEC_EACH (entry, cell) {
        const struct job *shard = *entry;
        const char *number =
            str_format(arena, "%zu/%zu", shard->header.shard.index + 1, shard->header.shard.count);
        job_groups_add(arena, &by_number, number, *entry);
        const job_list *attempts = map_get(&by_number, number);
        for (struct job **other = attempts->items; *other != shard; other++) {
            const char *difference = find_difference(arena, *other, shard);
            if (difference)
                return str_format(arena,
                                  "%s is no retry of %s, since their %s differ, so both count; "
                                  "a --tag for each job would tell them apart",
                                  str_or(shard->source, number), str_or((*other)->source, number),
                                  difference);
        }
    }
    return NULL;
}

/* Takes out of `rest` the shards that are of one job with its first. */
static job_list take_like_first(struct arena *arena, job_list *rest)
{
    const struct job *first = rest->items[0];
    job_list taken = {0};
    size_t kept = 0;
    VEC_EACH (job, rest) {
        if (!find_difference(arena, first, *job))
            VEC_PUSH(arena, &taken, *job);
        else
            rest->items[kept++] = *job;
    }
    rest->count = kept;
    return taken;
}

/* The shards of a cell are one job, whatever else differs, unless that would drop one of them. */
static void merge_cell(struct arena *arena, job_list cell, job_list *out)
{
    const char *conflict = find_conflict(arena, &cell);
    if (!conflict) {
        VEC_PUSH(arena, out,
                 shards_merge(arena, cell.items, cell.count, cell.items[0]->header.shard.count));
        return;
    }
    while (cell.count > 0) {
        size_t count = cell.items[0]->header.shard.count;
        const job_list shards = take_like_first(arena, &cell);
        VEC_PUSH(arena, out, shards_merge(arena, shards.items, shards.count, count));
    }
    const struct event_sink sink = job_sink(*VEC_LAST(out));
    event_warning(&sink, "%s", conflict);
}

void shards_merge_all(struct arena *arena, job_list *all)
{
    const job_list given = *all;
    struct map cells = {0};
    VEC_EACH (job, &given)
        if ((*job)->header.shard.count > 0)
            job_groups_add(arena, &cells, cell_of(arena, *job), *job);
    *all = (job_list){0};
    VEC_EACH (job, &given) {
        job_list *cell =
            (*job)->header.shard.count > 0 ? map_get(&cells, cell_of(arena, *job)) : NULL;
        if (!cell) {
            VEC_PUSH(arena, all, *job);
        } else if (cell->count > 0) {
            merge_cell(arena, *cell, all);
            cell->count = 0;
        }
    }
}
