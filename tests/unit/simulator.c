#include "simulator.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

static const double START_SECONDS = 0.001;

enum {
    FIRST_GPU = 1,
    SECOND_GPU,
};

struct world {
    struct arena *arena;
    const struct play *play;
    bool has_run[MOST_CASES];
    bool has_flipped[MOST_CASES]; /* a case in quarantine has run an odd number of times */
    struct played *played;
    struct gpu_health *gpus;
    size_t turn; /* of the GPUs */
};

/* The state of one process. */
struct process {
    size_t gpu;
    bool has_neighbour; /* of its own program */
    bool shares_gpu;
    bool is_traced;
    bool is_marked;
    bool has_known_mark;
    bool is_poisoned;
    bool has_faulted;
    bool leaks;
    bool crashes_at_exit;
};

static const struct outcome PASS = {.status = STATUS_PASSED, .order = 1};
static const struct outcome FAILURE = {.status = STATUS_FAILED, .message = "no", .order = 1};
static const struct outcome CLASH = {.status = STATUS_FAILED, .message = "in use", .order = 1};
static const struct outcome CRASH = {.status = STATUS_CRASHED, .message = "died", .order = 1};
static const struct outcome KNOWN = {.status = STATUS_FAILED, .message = "known", .order = 1};
static const struct outcome KNOWN_CRASH = {
    .status = STATUS_CRASHED, .message = "known", .order = 1};
static const struct outcome LEAK = {.status = STATUS_FAILED, .message = "status 1", .order = 1};

static bool is_known_kind(enum kind kind)
{
    return kind >= KNOWN_FAILS;
}

static const struct outcome *behave(struct process *process, enum kind kind, bool has_run)
{
    process->is_poisoned = kind == POISONS || kind == KNOWN_POISONS;
    process->has_faulted = kind == FAULTS;
    process->is_marked |= kind == MARKS || kind == KNOWN_MARKS;
    process->has_known_mark |= kind == KNOWN_MARKS;
    process->leaks |= kind == LEAKS;
    process->crashes_at_exit |= kind == KNOWN_BREAKS_EXIT;
    if (is_known_kind(kind))
        return kind == KNOWN_CRASHES ? &KNOWN_CRASH : &KNOWN;
    if (kind == CRASHES || (kind == CLASHES && process->has_neighbour))
        return kind == CRASHES ? &CRASH : &CLASH;
    bool fails = kind == FAILS || kind == POISONS || (kind == FAILS_ONCE && !has_run) ||
                 (kind == HATES_MARK && process->is_marked) ||
                 (kind == HATES_GPU && process->gpu == SECOND_GPU) ||
                 (kind == HATES_TRACER && process->is_traced) ||
                 (kind == NEEDS_MARK && !process->is_marked) ||
                 (kind == LACKS_MEMORY && process->shares_gpu) ||
                 (kind == RETURNS_EARLY && !process->shares_gpu);
    return fails ? &FAILURE : &PASS;
}

static bool is_on_bad_gpu(const struct world *world, const struct process *process)
{
    return world->play->machine >= BAD_GPU_FAILS && process->gpu == SECOND_GPU;
}

static struct sighting run_case(struct world *world, struct process *process, size_t index)
{
    enum kind kind = world->play->kinds[index];
    struct sighting seen = {index, &FAILURE, .seconds = (float)world->play->case_seconds,
                            .has_gpu_fault = process->has_faulted};
    if (is_on_bad_gpu(world, process)) {
        seen.outcome = world->play->machine == BAD_GPU_CRASHES ? &CRASH : &FAILURE;
    } else if (!process->is_poisoned && !process->has_faulted) {
        seen.outcome = behave(process, kind, world->has_run[index]);
        /* The first case fails at its first try, the second at its second, and so on. */
        if (kind == KNOWN_FLAKES && world->has_flipped[index] == (index % 2 == 0))
            seen.outcome = &PASS;
        world->has_flipped[index] = !world->has_flipped[index];
        seen.is_known = is_known_kind(kind) && seen.outcome != &PASS;
        seen.lacks_memory = process->shares_gpu && (kind == LACKS_MEMORY || kind == RETURNS_EARLY);
        world->has_run[index] = true;
    }
    /* Once the GPU has faulted, a case fails at its first call. */
    seen.seconds = seen.has_gpu_fault ? 0 : seen.seconds;
    seen.status = (uint8_t)seen.outcome->status;
    return seen;
}

/* As the judge would see it: a failed case explains the exit status, and a test of one case
 * answers for its whole process. */
static void add_exit(struct world *world, struct trial *trial, const struct process *process)
{
    bool has_failure = false;
    VEC_EACH (sighting, &trial->cases)
        has_failure |= status_is_failure(sighting->status);
    if (process->crashes_at_exit && trial->reach == REACH_END) {
        VEC_PUSH(world->arena, &trial->own,
                 (struct sighting){CATALOG_NONE, &CRASH, .status = STATUS_CRASHED});
        world->played->has_crashed_at_exit |= trial->asked.role == ROLE_FIRST;
        return;
    }
    if (has_failure || !(process->leaks || world->play->always_leaks))
        return;
    struct sighting leak = {CATALOG_NONE, &LEAK, .status = STATUS_FAILED};
    if (world->play->arrangement == ARRANGEMENT_JOINED && trial->cases.count == 1) {
        leak.index = trial->cases.items[0].index;
        trial->cases.items[0] = leak;
    } else {
        VEC_PUSH(world->arena, &trial->own, leak);
    }
}

static struct trial run_process(struct world *world, struct experiment asked,
                                struct process process)
{
    /* Tracing holds up only a program that has threads or signals, which such a case stands for. */
    for (size_t i = 0; i < world->play->count; i++)
        process.is_traced |=
            world->play->kinds[i] == HATES_TRACER && (asked.role == ROLE_FIRST || asked.is_traced);
    struct trial trial = {asked,
                          .was_held = process.is_traced,
                          .reach = REACH_END,
                          .reason = "its process ended before it",
                          .seconds = START_SECONDS,
                          .had_company = process.shares_gpu,
                          .gpu = process.gpu};
    bool is_asked[MOST_CASES];
    memset(is_asked, 0, world->play->count);
    VEC_EACH (index, &asked.cases)
        is_asked[*index] = true;
    for (size_t i = 0; i < world->play->count && trial.reach == REACH_END; i++) {
        if (!is_asked[i])
            continue;
        bool had_run = world->has_run[i];
        const struct sighting seen = run_case(world, &process, i);
        world->played->has_flaked |= world->play->kinds[i] == FAILS_ONCE && !had_run &&
                                     world->has_run[i] && asked.role != ROLE_PROBE &&
                                     play_retries_of(world->play, i) == 0;
        VEC_PUSH(world->arena, &trial.cases, seen);
        world->played->cases[i].met_order |=
            asked.role != ROLE_PROBE && seen.status != STATUS_PASSED && !process.is_poisoned &&
            !process.has_known_mark && !is_on_bad_gpu(world, &process) &&
            (seen.has_gpu_fault || world->play->kinds[i] == HATES_MARK ||
             world->play->kinds[i] == NEEDS_MARK);
        trial.seconds += seen.seconds;
        trial.reach = seen.status == STATUS_CRASHED ? REACH_DIED : REACH_END;
    }
    add_exit(world, &trial, &process);
    world->played->processes++;
    world->played->case_runs += trial.cases.count;
    world->played->seconds += trial.seconds;
    return trial;
}

static struct process surroundings(const struct play *play, enum company company)
{
    bool may_meet = play->is_crowded && company <= COMPANY_OTHER_PROGRAMS;
    return (struct process){.has_neighbour = company == COMPANY_NEIGHBOURS ||
                                             (may_meet && company == COMPANY_ANY),
                            .shares_gpu = company == COMPANY_NEIGHBOURS || may_meet};
}

static struct process place(struct world *world, struct process process, size_t wanted)
{
    if (world->play->machine == ONE_GPU)
        return process;
    process.gpu = wanted ? wanted : SECOND_GPU - world->turn++ % 2;
    if (world->gpus->of[process.gpu].retirement)
        process.gpu = FIRST_GPU + SECOND_GPU - process.gpu;
    return process;
}

static void take_finding(struct played *played, const struct finding *finding)
{
    enum status status = finding->outcome->status;
    bool is_known = str_equal(finding->outcome->message, "known");
    if (finding->is_provisional)
        return;
    played->is_red |= status != STATUS_PASSED && !is_known;
    if (finding->index == CATALOG_NONE)
        return;
    struct case_report *report = &played->cases[finding->index];
    *report = (struct case_report){report->results + 1, status,          is_known, finding->cause,
                                   report->met_order,   finding->culprit};
}

typedef VEC(index_list) batch_queue;

static batch_queue make_batches(struct arena *arena, const struct play *play)
{
    batch_queue batches = {0};
    for (size_t i = 0; i < play->count; i++) {
        while (batches.count <= play->batch_of[i])
            VEC_PUSH(arena, &batches, (index_list){0});
        VEC_PUSH(arena, &batches.items[play->batch_of[i]], i);
    }
    return batches;
}

void play_against_inquiry(struct arena *arena, const struct play *play, struct played *out)
{
    const struct policy policy = {
        play->retries,   play->arrangement,    .can_run_nothing = true,      .seeks_victims = true,
        .resumes = true, .resumes_late = true, .is_urgent = play->fails_fast};
    struct budget budget = {0};
    static struct gpu_health gpus = {
        .of = {[FIRST_GPU].name = "first", [SECOND_GPU].name = "second"}};
    gpus.of[FIRST_GPU].retirement = gpus.of[SECOND_GPU].retirement = GPU_IN_USE;
    struct inquiry *inquiry = inquiry_create(arena, &policy, &budget, &gpus);
    struct world world = {arena, play, .played = out, .gpus = &gpus};
    batch_queue batches = make_batches(arena, play);
    const struct process first = {.has_neighbour = batches.count > 1,
                                  .shares_gpu = batches.count > 1};
    memset(out->cases, 0, play->count * sizeof *out->cases);
    out->processes = out->case_runs = 0;
    out->seconds = 0;
    out->is_red = out->has_flaked = out->has_crashed_at_exit = false;
    for (size_t i = 0; i < play->count; i++)
        inquiry_add_case(
            inquiry, i, "case", play->arrangement == ARRANGEMENT_JOINED ? CATALOG_NONE : i - 1,
            (struct case_policy){(uint16_t)play_retries_of(play, i), is_known_kind(play->kinds[i]),
                                 play->kinds[i] == KNOWN_FLAKES});

    bool is_stopped = false;
    struct trial seen;
    for (size_t next = 0;;) {
        const struct inquiry_step step =
            inquiry_next(inquiry, next < batches.count, !play->is_busy || next >= batches.count);
        if (step.action == INQUIRY_REPORT) {
            take_finding(out, &step.finding);
        } else if (step.action == INQUIRY_RESUME) {
            const index_list cases = index_list_copy(arena, &step.cases);
            VEC_PUSH(arena, &batches, cases);
        } else if (!is_stopped &&
                   (step.action == INQUIRY_DONE || (play->fails_fast && out->is_red))) {
            out->summary = inquiry_summarise(inquiry);
            inquiry_stop(inquiry, "stopped");
            is_stopped = true;
        } else if (step.action == INQUIRY_DONE) {
            out->has_retired[0] = gpus.of[FIRST_GPU].retirement != GPU_IN_USE;
            out->has_retired[1] = gpus.of[SECOND_GPU].retirement != GPU_IN_USE;
            return;
        } else if (step.action == INQUIRY_WAIT) {
            /* Nothing is running, so the inquiry would wait for ever. */
            if (next >= batches.count)
                abort();
            seen = run_process(&world, (struct experiment){.cases = batches.items[next++]},
                               place(&world, first, 0));
            inquiry_observe(inquiry, NULL, &seen);
        } else if (inquiry_admit(inquiry, step.trial)) {
            const struct experiment asked = step.trial->asked;
            seen = run_process(&world, asked,
                               place(&world, surroundings(play, asked.company), asked.gpu));
            inquiry_observe(inquiry, step.trial, &seen);
        }
    }
}

bool play_by_hand(struct arena *arena, const struct play *play, bool *passes)
{
    static struct played unused;
    struct world world = {arena, play, .played = &unused};
    index_list cases = {0};
    bool all_pass = !play->always_leaks;
    bool has_faulted = false;
    for (size_t i = 0; i < play->count; i++) {
        world.has_run[i] = true;
        passes[i] = false;
        if (!is_known_kind(play->kinds[i]))
            VEC_PUSH(arena, &cases, i);
        /* After a fault, a known failure is not the one that its entry describes. */
        all_pass &= !has_faulted || play->arrangement == ARRANGEMENT_JOINED;
        has_faulted |= play->kinds[i] == FAULTS;
    }
    size_t size = play->arrangement == ARRANGEMENT_JOINED ? 1 : cases.count;
    for (size_t first = 0; first < cases.count; first += size) {
        const struct trial trial = run_process(
            &world,
            (struct experiment){.cases = {cases.items + first, size, 0}, .role = ROLE_SECOND},
            (struct process){0});
        VEC_EACH (sighting, &trial.cases)
            passes[sighting->index] = sighting->status == STATUS_PASSED;
        all_pass &= !sightings_have_bad(&trial.cases) && !sightings_have_bad(&trial.own);
    }
    return all_pass;
}

struct play play_spelled(const char *letters)
{
    struct play play = {.count = strlen(letters), .arrangement = ARRANGEMENT_KEPT};
    for (size_t i = 0; i < play.count; i++)
        play.kinds[i] = (enum kind)(strchr(KIND_LETTERS, letters[i]) - KIND_LETTERS);
    return play;
}

size_t play_retries_of(const struct play *play, size_t index)
{
    return play->retries_every_other && index % 2 == 1 ? 0 : play->retries;
}

const char *play_describe(struct arena *arena, const struct play *play)
{
    static const char *const arrangements[] = {"shuffled", "kept", "split", "joined"};
    static const char *const machines[] = {"one GPU", "two GPUs", "a GPU that fails cases",
                                           "a GPU that crashes cases"};
    struct buffer text = buffer_new(arena);
    for (size_t i = 0; i < play->count; i++)
        buffer_printf(&text, "%c%zu ", KIND_LETTERS[play->kinds[i]], play->batch_of[i]);
    buffer_printf(&text, "%s, %s, %zu retries%s%s%s%s%s", machines[play->machine],
                  arrangements[play->arrangement], play->retries,
                  play->retries_every_other ? " for every other case" : "",
                  play->is_crowded ? ", crowded" : "", play->is_busy ? ", busy" : "",
                  play->fails_fast ? ", fail-fast" : "",
                  play->always_leaks ? ", always leaks" : "");
    return text.data;
}
