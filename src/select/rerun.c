#include "select/rerun.h"

#include "base/buffer.h"
#include "journal/failures.h"

enum mark {
    IN_ORDER = 1,
    HAS_WANTED_PART = 2,
    WANTED_WHOLE = 4,
    ACCOUNTED_FOR = 8,
    KEEPS_ORDER = 16,
    IS_PREDECESSOR = 32,
};

struct rerun {
    struct arena *arena;
    const struct job *failures;
    struct map marks;   /* "run", "run\nprogram" or "run\nprogram\nname" -> enum mark bits */
    struct map seeds;   /* "run\nprogram" -> that of its latest failure */
    struct map builds;  /* likewise -> its stamp in the last job */
    struct map open;    /* as `marks` -> its latest entry that is no predecessor */
    struct buffer *key; /* scratch space */
    bool cut_short;     /* so a case without a result may never have been reached */
    bool has_faults;    /* so a run without results may be why it was not green */
};

static const char *key_of(const struct rerun *rerun, const char *run, const char *program,
                          const char *name)
{
    const char *parts[] = {run, program, name};
    buffer_truncate(rerun->key, 0);
    for (size_t i = 0; i < COUNT_OF(parts) && parts[i]; i++) {
        buffer_add(rerun->key, parts[i]);
        buffer_add_char(rerun->key, '\n');
    }
    return rerun->key->data;
}

static size_t marks_of(const struct rerun *rerun, const char *run, const char *program,
                       const char *name)
{
    const size_t *marks = map_get(&rerun->marks, key_of(rerun, run, program, name));
    return marks ? *marks : 0;
}

/* The marks of a failure that stands for the cases inside it, as that of a file does which could
 * not be imported. Their names go on from its own with "/" or "::". NULL if there is none. */
static size_t *marks_of_holder(const struct rerun *rerun, const char *run, const char *program,
                               const char *name)
{
    if (!program || !name)
        return NULL;
    size_t start = strlen(key_of(rerun, run, program, name)) - strlen(name) - strlen("\n");
    for (size_t length = strlen(name); length > 0; length--) {
        if (name[length] != '/' && !str_starts(name + length, "::"))
            continue;
        buffer_truncate(rerun->key, start + length);
        buffer_add_char(rerun->key, '\n');
        if (map_get(&rerun->open, rerun->key->data))
            return map_get(&rerun->marks, rerun->key->data);
    }
    return NULL;
}

static void mark(struct rerun *rerun, const char *run, const char *program, const char *name,
                 enum mark bit)
{
    *map_counter(rerun->arena, &rerun->marks, key_of(rerun, run, program, name)) |= bit;
}

/* If a job is empty because of its options, the runs without results are not at fault. */
static bool is_emptied_by_options(const struct job *job)
{
    const char *option = job->header.narrowed_by;
    return str_equal(option, NARROWED_BY_FILTER) || (option && job->results.count == 0);
}

static void read_last_job(struct rerun *rerun, const struct job *last)
{
    rerun->cut_short = !last->finished;
    VEC_EACH (notice, &last->notices)
        rerun->has_faults |= notice->verdict != VERDICT_PASSED &&
                             !(notice->verdict == VERDICT_EMPTY && is_emptied_by_options(last));
    VEC_EACH (process, &last->processes)
        if (process->build && process->place.run < last->header.runs.count)
            map_put(
                rerun->arena, &rerun->builds,
                str_copy(rerun->arena, key_of(rerun, last->header.runs.items[process->place.run],
                                              process->program, NULL)),
                (void *)process->build);
    VEC_EACH (result, &last->results)
        if (result_verdict(result) == VERDICT_PASSED)
            mark(rerun, result->run, rerun->cut_short ? result->program : NULL, result->name,
                 IN_ORDER);
}

struct rerun *rerun_create(struct arena *arena, const struct job *failures, const struct job *last)
{
    struct rerun *rerun = ARENA_NEW(arena, struct rerun);
    const struct buffer key = buffer_new(arena);
    *rerun = (struct rerun){
        .arena = arena, .failures = failures, .key = arena_copy(arena, &key, sizeof key)};
    if (last)
        read_last_job(rerun, last);
    VEC_EACH (result, &failures->results) {
        const char *program = result->place.program < PLACE_OUTSIDE ? result->program : NULL;
        mark(rerun, result->run, NULL, NULL, HAS_WANTED_PART);
        mark(rerun, result->run, program, NULL, HAS_WANTED_PART);
        if (result_detail(result)->seed > 0)
            *map_counter(arena, &rerun->seeds, key_of(rerun, result->run, program, NULL)) =
                result_detail(result)->seed;
        const char *name = result->is_case ? result->name : NULL;
        if (failures_is_predecessor(result)) {
            mark(rerun, result->run, program, NULL, KEEPS_ORDER);
            mark(rerun, result->run, program, name, IS_PREDECESSOR);
        } else {
            map_put(arena, &rerun->open, str_copy(arena, key_of(rerun, result->run, program, name)),
                    (void *)result);
        }
        mark(rerun, result->run, program, name, WANTED_WHOLE);
    }
    return rerun;
}

bool rerun_wants(const struct rerun *rerun, const char *run, const char *program, const char *name)
{
    size_t of_run = marks_of(rerun, run, NULL, NULL);
    size_t own = marks_of(rerun, run, program, name);
    if ((of_run | marks_of(rerun, run, program, NULL)) & WANTED_WHOLE)
        return true;
    if ((own & (WANTED_WHOLE | HAS_WANTED_PART)) || marks_of_holder(rerun, run, program, name))
        return true;
    return rerun->cut_short ? !(name && (own & IN_ORDER)) : rerun->has_faults && of_run == 0;
}

bool rerun_has_failures(const struct rerun *rerun, const char *run, const char *program)
{
    return marks_of(rerun, run, program, NULL) & HAS_WANTED_PART;
}

bool rerun_keeps_order(const struct rerun *rerun, const char *run, const char *program)
{
    return marks_of(rerun, run, program, NULL) & KEEPS_ORDER;
}

const struct result *rerun_failure(const struct rerun *rerun, const char *run, const char *program,
                                   const char *name)
{
    return map_get(&rerun->open, key_of(rerun, run, program, name));
}

bool rerun_is_only_predecessor(const struct rerun *rerun, const char *run, const char *program,
                               const char *name)
{
    return (marks_of(rerun, run, program, name) & IS_PREDECESSOR) &&
           !rerun_failure(rerun, run, program, name) && !rerun_failure(rerun, run, program, NULL) &&
           !rerun_failure(rerun, run, NULL, NULL);
}

const char *rerun_build(const struct rerun *rerun, const char *run, const char *program)
{
    return map_get(&rerun->builds, key_of(rerun, run, program, NULL));
}

uint32_t rerun_seed(const struct rerun *rerun, const char *run, const char *program)
{
    const size_t *seed = map_get(&rerun->seeds, key_of(rerun, run, program, NULL));
    return seed ? (uint32_t)*seed : 0;
}

void rerun_account_for(struct rerun *rerun, const char *run, const char *program, const char *name)
{
    size_t *marks = map_get(&rerun->marks, key_of(rerun, run, program, name));
    marks = marks ? marks : marks_of_holder(rerun, run, program, name);
    if (marks)
        *marks |= ACCOUNTED_FOR;
}

str_list rerun_missing(struct arena *arena, const struct rerun *rerun, const str_list *runs)
{
    str_list missing = {0};
    VEC_EACH (result, &rerun->failures->results) {
        size_t marks =
            marks_of(rerun, result->run, NULL, NULL) |
            marks_of(rerun, result->run, result->program, result->is_case ? result->name : NULL);
        if (str_list_has(runs, result->run) && result->place.program < PLACE_OUTSIDE &&
            !(marks & ACCOUNTED_FOR) && !failures_is_predecessor(result))
            VEC_PUSH(arena, &missing, result_title(arena, result));
    }
    return missing;
}

uint64_t rerun_fingerprint(const struct rerun *rerun)
{
    uint64_t hash = rerun->cut_short;
    VEC_EACH (result, &rerun->failures->results)
        hash = hash_text(hash_text(hash, result->program), result->name);
    return hash;
}
