#include "journal/history.h"

#include "base/map.h"
#include "journal/reader.h"

/* Cases are kept by the hash of their names alone, since there may be millions. A collision costs a
 * wrong estimate. */
struct slot {
    uint64_t key; /* 0 marks a free slot */
    struct case_history known;
};

static const float NO_TIME = -1; /* of a case that is only known to have failed */

/* Over all journals. A process of tests counts only if it ended well. */
struct process_sums {
    double quickest_listing; /* 0 if there was none */
    size_t count;
    size_t cases;
    double outside; /* their seconds outside their cases */
    double least_outside;
};

struct program_history {
    const char *name;
    struct start_cost cost; /* `program` is NULL if no journal has one */
    double seconds;
    double longest;
    size_t cases;
    double whole_seconds; /* of a result that stood for all of it */
    struct process_sums processes;
    struct case_history hungriest;
    str_list names; /* of its cases, if they are kept */
};

struct cold_case {
    uint64_t key;
    struct program_history *program;
    double seconds;
};

struct history {
    struct arena *arena;
    struct slot *slots;
    size_t count;
    size_t timed; /* slots that have a time */
    size_t capacity;
    struct map programs;
    VEC(struct cold_case) cold; /* of the journal being read */
    const char *whole_sets;     /* of the journal being read; NULL if it timed only a part */
    str_list covered;
    double lead_in; /* 0 if unknown */
    bool has_memory;
    bool keeps_names;
    str_list program_names;
    const char *damage; /* of the journal being read */
};

struct history *history_create(struct arena *arena, bool keeps_names)
{
    struct history *history = ARENA_NEW(arena, struct history);
    history->arena = arena;
    history->keeps_names = keeps_names;
    return history;
}

static uint64_t case_key(const char *program, const char *name)
{
    return hash_text(hash_text(0, program), name) | 1;
}

static struct slot *find_slot(const struct history *history, uint64_t key)
{
    for (size_t at = (size_t)(key >> 1);; at++) {
        struct slot *slot = &history->slots[at & (history->capacity - 1)];
        if (slot->key == 0 || slot->key == key)
            return slot;
    }
}

static void make_room(struct history *history)
{
    if (history->count * 4 < history->capacity * 3)
        return;
    const struct history old = *history;
    history->capacity = MAX(old.capacity * 2, 1024);
    history->slots = ARENA_ARRAY(history->arena, struct slot, history->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *find_slot(history, old.slots[i].key) = old.slots[i];
}

static struct program_history *program_named(struct history *history, const char *name)
{
    struct program_history *program = map_get(&history->programs, name);
    if (!program) {
        program = ARENA_NEW(history->arena, struct program_history);
        program->name = str_copy(history->arena, name);
        map_put(history->arena, &history->programs, program->name, program);
        VEC_PUSH(history->arena, &history->program_names, program->name);
    }
    return program;
}

static void count_case(struct program_history *program, double seconds)
{
    program->seconds += seconds;
    program->longest = MAX(program->longest, seconds);
    program->cases++;
}

static void learn_case(struct history *history, struct program_history *program, const char *name,
                       struct case_history known, bool is_cold)
{
    uint64_t key = case_key(program->name, name);
    make_room(history);
    struct slot *slot = find_slot(history, key);
    known.failed = slot->known.failed = known.failed || slot->known.failed;
    if (slot->key != 0 && slot->known.seconds != NO_TIME)
        return;
    history->count += slot->key == 0;
    history->timed++;
    *slot = (struct slot){key, known};
    if (history->keeps_names)
        VEC_PUSH(history->arena, &program->names, str_copy(history->arena, name));
    history->has_memory |= known.gpu_memory > 0 || known.needs_own_gpu;
    program->hungriest.needs_own_gpu |= known.needs_own_gpu && known.gpu_memory == 0;
    if (known.gpu_memory > program->hungriest.gpu_memory)
        program->hungriest.gpu_memory = known.gpu_memory;
    if (str_equal(name, program->name))
        program->whole_seconds = known.seconds;
    else if (is_cold)
        VEC_PUSH(history->arena, &history->cold, (struct cold_case){key, program, known.seconds});
    else
        count_case(program, known.seconds);
}

/* An older journal may have the time that this one lacks. */
static void learn_untimed(struct history *history, const struct result *result, bool has_failed)
{
    if (result->status == STATUS_PASSED || (has_failed && result->is_case))
        history->whole_sets = NULL;
    if (!has_failed)
        return;
    uint64_t key = case_key(result->program, result->name);
    make_room(history);
    struct slot *slot = find_slot(history, key);
    if (slot->key == 0) {
        *slot = (struct slot){key, {.seconds = NO_TIME}};
        history->count++;
    }
    slot->known.failed = true;
}

static void learn_result(struct history *history, const struct result *result)
{
    const struct detail *detail = result_detail(result);
    if (result->provisional || result->status == STATUS_NOT_RUN || result->planned)
        return;
    const struct case_history known = {
        .seconds = (float)(result->seconds / MAX(detail->contention, 1)),
        .gpu_memory = detail->gpu_memory & CASE_HISTORY_MOST_MEMORY,
        .needs_own_gpu = detail->needs_own_gpu,
        .was_skipped = result->status == STATUS_SKIPPED,
        .was_contended = detail->contention > 0,
        .failed =
            status_is_failure(result->status) ||
            (result->status == STATUS_FLAKY && detail->cause <= CAUSE_RETRY && !detail->culprit)};
    if (result->is_untimed) {
        learn_untimed(history, result, known.failed);
        return;
    }
    struct program_history *program = program_named(history, result->program);
    program->processes.cases += result->is_case;
    learn_case(history, program, result->name, known, result->cold);
}

static void learn_process(struct history *history, const struct process_record *process)
{
    if (process->started > 0 && (history->lead_in == 0 || process->started < history->lead_in))
        history->lead_in = process->started;
    if (!process->program || (process->kind != PROCESS_LISTING && !process->is_clean))
        return;
    struct process_sums *sums = &program_named(history, process->program)->processes;
    double outside = MAX(process->seconds - process->case_seconds, 0);
    if (process->kind == PROCESS_LISTING) {
        if (sums->quickest_listing == 0 || outside < sums->quickest_listing)
            sums->quickest_listing = outside;
        return;
    }
    sums->least_outside = sums->count++ == 0 ? outside : MIN(sums->least_outside, outside);
    sums->outside += outside;
}

static void learn_times(struct history *history, const struct program_times *times)
{
    struct program_history *program = program_named(history, times->program);
    VEC_EACH (entry, &times->cases)
        learn_case(history, program, entry->name, entry->known, false);
}

/* A process's first case also paid for the warm-up, and for waiting on other processes' warm-ups.
 * Where that could explain its whole time, it counts as an average case. */
static void discount_cold_cases(struct history *history)
{
    VEC_EACH (cold, &history->cold) {
        struct program_history *program = cold->program;
        const struct start_cost *cost = &program->cost;
        double mean = program->cases ? program->seconds / (double)program->cases : 0;
        double seconds = MAX(cold->seconds - cost->warm_up, 0);
        double queueing = cost->queue * (double)(MAX(cost->processes, 1) - 1);
        if (program->cases > 0 && seconds > mean &&
            seconds <= mean + MIN(queueing, cost->warm_up * 16))
            seconds = mean;
        find_slot(history, cold->key)->known.seconds = (float)seconds;
        count_case(program, seconds);
    }
    history->cold.count = 0;
}

static void learn(void *context, const struct event *event)
{
    struct history *history = context;
    if (event->kind == EVENT_RESULT) {
        learn_result(history, &event->result);
    } else if (event->kind == EVENT_PROCESS) {
        learn_process(history, &event->process);
    } else if (event->kind == EVENT_TIMES) {
        learn_times(history, &event->times);
    } else if (event->kind == EVENT_START_COST) {
        struct start_cost *cost = &program_named(history, event->start_cost.program)->cost;
        if (!cost->program) {
            *cost = event->start_cost;
            cost->program = str_copy(history->arena, cost->program);
        }
    } else if (event->kind == EVENT_NOTICE && event->notice.is_damage) {
        history->damage = str_copy(history->arena, event->notice.message);
    } else if (event->kind == EVENT_JOB_STARTED) {
        history->whole_sets =
            event->header.partial ? NULL : str_join(history->arena, &event->header.sets, ",");
    } else if (event->kind == EVENT_JOB_FINISHED && history->whole_sets && !event->footer.signal) {
        VEC_PUSH(history->arena, &history->covered, history->whole_sets);
    }
}

bool history_add(struct history *history, const char *path, const char **damage, struct error *err)
{
    history->damage = NULL;
    bool ok = journal_read(path, &(struct event_sink){learn, history}, err);
    discount_cold_cases(history);
    *damage = history->damage;
    return ok;
}

bool history_covers(const struct history *history, const str_list *sets)
{
    return str_list_has(&history->covered, str_join(history->arena, sets, ","));
}

const struct case_history *history_case(const struct history *history, const char *program,
                                        const char *name)
{
    if (history_is_empty(history))
        return NULL;
    const struct slot *slot = find_slot(history, case_key(program, name));
    return slot->key && slot->known.seconds != NO_TIME ? &slot->known : NULL;
}

const struct start_cost *history_start_cost(const struct history *history, const char *program)
{
    const struct program_history *known = history ? map_get(&history->programs, program) : NULL;
    return known && known->cost.program ? &known->cost : NULL;
}

struct overhead history_overhead(const struct history *history, const char *program)
{
    const struct program_history *known = history ? map_get(&history->programs, program) : NULL;
    if (!known)
        return (struct overhead){0};
    const struct process_sums *sums = &known->processes;
    /* Behind real ctest no start is watched, and only the time outside the cases shows it. */
    double start = known->cost.program ? known->cost.total : sums->least_outside;
    double bare_start = MAX(start - known->cost.warm_up, 0);
    double rest = MAX(sums->outside - bare_start * (double)sums->count, 0);
    return (struct overhead){sums->quickest_listing > 0 ? sums->quickest_listing : bare_start,
                             start, sums->cases > 0 ? rest / (double)sums->cases : 0};
}

double history_lead_in(const struct history *history)
{
    return history ? history->lead_in : 0;
}

double history_program_seconds(const struct history *history, const char *program)
{
    const struct program_history *known = history ? map_get(&history->programs, program) : NULL;
    if (!known)
        return 0;
    return known->cases > 0 ? known->seconds : known->whole_seconds;
}

size_t history_case_count(const struct history *history, const char *program)
{
    const struct program_history *known = history ? map_get(&history->programs, program) : NULL;
    return known ? known->cases : 0;
}

double history_longest_case(const struct history *history, const char *program)
{
    const struct program_history *known = history ? map_get(&history->programs, program) : NULL;
    return known ? known->longest : 0;
}

struct case_history history_hungriest(const struct history *history, const char *program)
{
    const struct program_history *known = history ? map_get(&history->programs, program) : NULL;
    return known ? known->hungriest : (struct case_history){0};
}

bool history_has_memory(const struct history *history)
{
    return history && history->has_memory;
}

bool history_is_empty(const struct history *history)
{
    return !history || history->timed == 0;
}

str_list history_programs(const struct history *history)
{
    return history->program_names;
}

str_list history_names(const struct history *history, const char *program)
{
    return ((const struct program_history *)map_get(&history->programs, program))->names;
}
