#include "select/rerun.h"

#include "base/buffer.h"

enum mark {
    IN_ORDER = 1,
    HAS_WANTED_PART = 2,
    WANTED_WHOLE = 4,
    ACCOUNTED_FOR = 8,
};

struct rerun {
    struct arena *arena;
    const struct job *job;
    struct map marks; /* "run", "run\nprogram" or "run\nprogram\nname" -> enum mark bits */
    struct buffer key;
    bool cut_short;  /* so a case without a result may never have been reached */
    bool has_faults; /* so a run without results may be why it was not green */
};

static const char *key_of(struct rerun *rerun, const char *run, const char *program,
                          const char *name)
{
    const char *parts[] = {run, program, name};
    buffer_truncate(&rerun->key, 0);
    for (size_t i = 0; i < COUNT_OF(parts) && parts[i]; i++) {
        buffer_add(&rerun->key, parts[i]);
        buffer_add_char(&rerun->key, '\n');
    }
    return rerun->key.data;
}

static size_t marks_of(struct rerun *rerun, const char *run, const char *program, const char *name)
{
    const size_t *marks = map_get(&rerun->marks, key_of(rerun, run, program, name));
    return marks ? *marks : 0;
}

static void mark(struct rerun *rerun, const char *run, const char *program, const char *name,
                 enum mark bit)
{
    *map_counter(rerun->arena, &rerun->marks, key_of(rerun, run, program, name)) |= bit;
}

struct rerun *rerun_create(struct arena *arena, const struct job *job)
{
    struct rerun *rerun = ARENA_NEW(arena, struct rerun);
    *rerun = (struct rerun){
        .arena = arena, .job = job, .key = buffer_new(arena), .cut_short = !job->finished};
    VEC_EACH (notice, &job->notices)
        rerun->has_faults |= notice->verdict != VERDICT_PASSED;
    VEC_EACH (result, &job->results) {
        if (result_verdict(result) == VERDICT_PASSED) {
            bool is_needed = rerun->cut_short;
            mark(rerun, result->run, is_needed ? result->program : NULL, result->name, IN_ORDER);
            continue;
        }
        const char *program = result->place.program < PLACE_OUTSIDE ? result->program : NULL;
        mark(rerun, result->run, NULL, NULL, HAS_WANTED_PART);
        mark(rerun, result->run, program, NULL, HAS_WANTED_PART);
        mark(rerun, result->run, program, result_is_case(result) ? result->name : NULL,
             WANTED_WHOLE);
    }
    return rerun;
}

bool rerun_wants(struct rerun *rerun, const char *run, const char *program, const char *name)
{
    size_t of_run = marks_of(rerun, run, NULL, NULL);
    size_t own = marks_of(rerun, run, program, name);
    if ((of_run | marks_of(rerun, run, program, NULL)) & WANTED_WHOLE)
        return true;
    if (own & (WANTED_WHOLE | HAS_WANTED_PART))
        return true;
    return rerun->cut_short ? !(name && (own & IN_ORDER)) : rerun->has_faults && of_run == 0;
}

static void account_for(struct rerun *rerun, const char *run, const char *program, const char *name)
{
    size_t *marks = map_get(&rerun->marks, key_of(rerun, run, program, name));
    if (marks)
        *marks |= ACCOUNTED_FOR;
}

void rerun_account_for(struct rerun *rerun, const char *run, const char *program, const char *name)
{
    account_for(rerun, run, program, NULL);
    account_for(rerun, run, program, name);
}

str_list rerun_missing(struct arena *arena, struct rerun *rerun, const char *run, size_t position)
{
    const str_list *runs = &rerun->job->header.runs;
    bool is_in_place = position < runs->count && str_equal(runs->items[position], run);
    str_list missing = {0};
    VEC_EACH (result, &rerun->job->results) {
        /* Another run may have the same name, and its turn is yet to come. */
        bool is_due =
            str_equal(result->run, run) && (!is_in_place || result->place.run <= position);
        if (is_due && result_verdict(result) != VERDICT_PASSED &&
            result->place.program < PLACE_OUTSIDE &&
            !(marks_of(rerun, run, result->program, result_is_case(result) ? result->name : NULL) &
              ACCOUNTED_FOR))
            VEC_PUSH(arena, &missing, result_title(arena, result));
    }
    return missing;
}

uint64_t rerun_fingerprint(const struct rerun *rerun)
{
    uint64_t hash = rerun->cut_short;
    VEC_EACH (result, &rerun->job->results)
        if (result_verdict(result) != VERDICT_PASSED)
            hash = hash_text(hash_text(hash, result->program), result->name);
    return hash;
}
