#include "discover/cases.h"

#include "base/excerpt.h"
#include "judge/gpu_signs.h"
#include "judge/judge.h"
#include "os/clock.h"
#include "os/env.h"
#include "reuse/listings.h"
#include "task/admission.h"
#include "task/loop.h"
#include "task/task.h"

enum {
    OUTPUT_LIMIT = 16 * 1024 * 1024
};

struct lister {
    struct selection *selection;
    struct excerpt output;
    struct key key; /* if it is watched */
};

struct discovery_stage {
    struct pool *pool;
    VEC(struct selection *) waiting;
    size_t first;
    const struct limiter *limiter;
};

bool discover_without_process(struct selection *selection)
{
    const struct program *program = selection->program;
    if (program->framework && !program->fault && !program_is_disabled(program) &&
        !selection->is_dropped_by_name)
        return false;
    listing_add_known_cases(&selection->listing, program, true);
    selection->listing.state = LISTING_DONE;
    return true;
}

static void on_output(struct task *task, const char *bytes, size_t length)
{
    struct lister *lister = task->context;
    excerpt_add(&lister->output, bytes, length);
}

/* `cause` says what was wrong with a process that exited with status 0. */
static void record_fault(struct task *task, const char *output, const char *cause)
{
    const struct lister *lister = task->context;
    const struct ctest_test *test = lister->selection->program->test;
    struct listing *listing = &lister->selection->listing;
    struct arena *arena = task->arena;
    bool exited = task->end.kind == END_SUCCESS || task->end.kind == END_FAILURE;
    struct excerpt shown = excerpt_new(arena, EXCERPT_HEAD, EXCERPT_TAIL);
    excerpt_add(&shown, output, strlen(output));
    struct evidence evidence = {
        .end = task->end, .seconds = task->seconds, .output = excerpt_text(&shown, arena)};
    if (task->end.kind == END_SUCCESS)
        evidence.end = (struct process_end){END_FAILURE, 0, cause};

    /* A program that finds no GPU may leave in a way that its test calls a skip. */
    struct buffer text = buffer_new(arena);
    buffer_add(&text, output);
    const struct ctest_verdict verdict = test && exited
                                             ? ctest_test_judge(arena, test, &task->ending, &text)
                                             : (struct ctest_verdict){0};
    evidence.ctest = verdict.status == STATUS_SKIPPED ? &verdict : NULL;

    struct outcome fault = judge(arena, &evidence).outcomes.items[0];
    bool names_subject =
        task->end.kind == END_SUCCESS || task->end.kind == END_NOT_STARTED || evidence.ctest;
    fault.message =
        str_concat(arena, "cannot list its cases: ", names_subject ? "" : "it ", fault.message);
    if (!names_subject)
        fault.message = judge_cite_output(arena, fault.message, evidence.output);
    if (*output)
        workspace_log(task->pool->workspace, arena, &task->log, task->name, output, strlen(output));
    /* Only a run tells whether it also fails when it is started as the command has it. And an
     * application may do anything with arguments that it does not know. */
    bool may_run =
        exited || task->end.kind == END_CRASH ||
        (lister->selection->program->framework->is_embeddable && task->end.kind != END_NOT_STARTED);
    listing->state = may_run ? LISTING_UNAVAILABLE : LISTING_FAILED;
    listing->catalog = (struct catalog){.arena = &listing->arena, .narrowing = NARROWING_NAMES};
    listing->fault = outcome_copy(&listing->arena, &fault);
    listing->log = str_copy(&listing->arena, task->log.path);
}

static bool lacks_memory(struct task *task, const struct lister *lister, const char *output)
{
    const struct memory_signs signs = memory_signs_create(task->arena, &lister->selection->rules);
    return memory_signs_explain(
        &signs, &(struct outcome){.status = STATUS_FAILED, .output = output}, false);
}

static struct listing_request request_of(struct selection *selection, const char *scratch)
{
    struct listing *listing = &selection->listing;
    return (struct listing_request){
        scratch,
        &listing->catalog,
        &listing->stage,
        .names_its_cases = selection->program->kind == PROGRAM_DISCOVERED,
        .has_unknown_launcher = launchers_have(&selection->program->launchers, LAUNCHER_UNKNOWN),
        .wants_all = listing->wants_all,
        .room = program_room(selection->program)};
}

static void match_tests(struct selection *selection)
{
    struct listing *listing = &selection->listing;
    if (listing->state == LISTING_DONE && selection->program->framework->needs_listing)
        listing_match_discovered(listing, selection->program, listing);
    else
        listing_add_known_cases(listing, selection->program, false);
}

static bool takes_part_in_reuse(const struct workspace *workspace,
                                const struct selection *selection)
{
    return workspace->reuse && !selection->program->forbids_reuse &&
           !selection->listing.has_failed_watched;
}

bool discover_from_store(struct workspace *workspace, struct selection *selection)
{
    const struct program *program = selection->program;
    struct listing *listing = &selection->listing;
    struct arena arena = {0};
    enum listing_step step = LISTING_STEP_AGAIN;
    while (takes_part_in_reuse(workspace, selection) && step == LISTING_STEP_AGAIN) {
        struct listing_request request =
            request_of(selection, workspace_scratch(workspace, &arena));
        const struct key key = listings_key(&arena, workspace->reuse, program, &request);
        struct launch launch = program->launch;
        launch.env = env_copy(&arena, &launch.env);
        struct listing_process process;
        struct error ignored;
        if (!listings_recall(&arena, workspace->reuse, &key, &process) ||
            !program->framework->prepare_listing(&arena, &launch, &request, &ignored) ||
            !listings_restore(&arena, &process, request.scratch))
            break;
        request.has_failed = process.has_failed;
        listing->seconds = process.seconds;
        step =
            program->framework->read_listing(&program->launch, &request, process.output, &ignored);
    }
    arena_free(&arena);
    if (step != LISTING_STEP_DONE)
        return false;
    listing->state = LISTING_DONE;
    match_tests(selection);
    return true;
}

/* Has the adapter read what the process left. If that was a list, it is kept for --reuse. */
static enum listing_step read_listing(struct task *task, const char *output, struct error *err)
{
    const struct lister *lister = task->context;
    const struct program *program = lister->selection->program;
    struct listing_request request = request_of(lister->selection, task->scratch);
    request.has_failed = task->end.kind != END_SUCCESS;
    if (task->end.kind != END_SUCCESS && task->end.kind != END_FAILURE)
        return LISTING_STEP_NO_LIST;
    const struct listing_process process = {
        .output = output, .seconds = task->seconds, .has_failed = request.has_failed};
    const struct entry *entry = task->ending.footprint
                                    ? listings_entry(task->arena, &lister->key, &program->launch,
                                                     task->ending.footprint, task->scratch, process)
                                    : NULL;
    enum listing_step step =
        program->framework->read_listing(&program->launch, &request, output, err);
    if (entry && step != LISTING_STEP_NO_LIST)
        store_add(&task->pool->workspace->reuse->store, &lister->key.shelf, entry);
    return step;
}

static void on_end(struct task *task)
{
    const struct lister *lister = task->context;
    const struct program *program = lister->selection->program;
    struct listing *listing = &lister->selection->listing;
    const char *output = excerpt_text(&lister->output, task->arena);
    struct error err = {""};
    listing->is_running = false;
    listing->seconds = task->seconds;
    task_emit_record(task, PROCESS_LISTING, program->position, NULL);
    if (task->stop > STOP_TASK_LIMIT)
        return;
    if (task->end.kind != END_SUCCESS && task->has_shared_gpu &&
        lacks_memory(task, lister, output)) {
        listing->gpu_memory = GPU_TO_ITSELF;
        return;
    }
    enum listing_step step = read_listing(task, output, &err);
    listing->has_failed_watched |= step == LISTING_STEP_NO_LIST && task->launch.watched;
    if (step == LISTING_STEP_AGAIN || (step == LISTING_STEP_NO_LIST && task->launch.watched))
        return;
    listing->state = LISTING_DONE;
    if (step == LISTING_STEP_NO_LIST)
        record_fault(task, output, err.message);
    match_tests(lister->selection);
}

void discover_start_listing(struct pool *pool, struct selection *selection, struct demand demand,
                            const struct limiter *limiter)
{
    static const struct task_type type = {.output = on_output, .end = on_end};
    const struct program *program = selection->program;
    struct task *task = task_create(pool, &type, program->name, demand, &program->launch);
    const struct listing_request request = request_of(selection, task->scratch);
    struct lister lister = {selection,
                            .output = excerpt_new(task->arena, OUTPUT_LIMIT, EXCERPT_TAIL)};
    const struct reuse *reuse = pool->workspace->reuse;
    if (takes_part_in_reuse(pool->workspace, selection) && !reuse->is_read_only) {
        lister.key = listings_key(task->arena, reuse, program, &request);
        task->launch.watched = reuse_watch_request(task->arena, pool->workspace->scratch);
    }
    task->context = arena_copy(task->arena, &lister, sizeof lister);
    task->launchers = &program->launchers;
    task->bypasses_hip = program->framework->bypasses_hip;
    task->wrapping.skips_checkers = true;
    task->keeps_log = false; /* unless it fails */
    task->activity = "(listing its cases)";
    const struct case_names names = program_names_of(program, NULL);
    const struct limits limits = limits_of(limiter, &names);
    task->limit =
        (struct time_limit){clock_deadline(task->started, limits.list_timeout), limits.list_timeout,
                            .name = limits.given & LIMIT_LIST_TIMEOUT ? "the testset's list-timeout"
                                                                      : "the --list-timeout"};
    struct listing *listing = &selection->listing;
    struct error err;
    listing->is_running = true;
    if (program->framework->prepare_listing(task->arena, &task->launch, &request, &err))
        task_start(task, NULL);
    else
        task_fail(task, err.message);
}

static double fill(void *context)
{
    struct discovery_stage *stage = context;
    struct pool *pool = stage->pool;
    struct selection **waiting = stage->waiting.items;
    for (size_t i = stage->first;
         i < stage->waiting.count && pool->running < pool->workers && !pool_is_stopped(pool); i++) {
        const struct listing *listing = &waiting[i]->listing;
        const struct demand demand = {.test = waiting[i]->program->test,
                                      .gpu_memory = listing->gpu_memory};
        if (listing->state == LISTING_PENDING && !listing->is_running &&
            !admission_obstacle(pool, &demand))
            discover_start_listing(pool, waiting[i], demand, stage->limiter);
        stage->first += i == stage->first && listing->state != LISTING_PENDING;
    }
    return NEVER;
}

static void describe(void *context, struct progress *progress)
{
    (void)context, (void)progress;
}

void discover_cases(struct pool *pool, selection_list *programs, const bool *wanted,
                    const struct limiter *limiter)
{
    struct discovery_stage stage = {.pool = pool, .limiter = limiter};
    for (size_t i = 0; i < programs->count; i++) {
        struct selection *selection = &programs->items[i];
        selection->listing.wants_all |= wanted[i];
        if (wanted[i] && selection->listing.state == LISTING_PENDING &&
            !discover_without_process(selection) &&
            !discover_from_store(pool->workspace, selection))
            VEC_PUSH(pool->arena, &stage.waiting, selection);
    }
    loop_run(pool, &(struct task_source){fill, describe, &stage});
}

/* Discovered tests that real ctest runs are not joined, but those of one command have one list. */
static const char *listing_key(struct arena *arena, const struct program *program)
{
    return str_format(arena, "%s\n%s\n%s", program->launch.directory,
                      str_join(arena, &program->launch.argv, "\n"),
                      str_join(arena, &program->test->environment, "\n"));
}

void discover_cases_of_test(struct pool *pool, struct selection *selection, struct map *sources,
                            double time_limit)
{
    const struct program *program = selection->program;
    struct listing *listing = &selection->listing;
    const char *key =
        program->kind == PROGRAM_DISCOVERED ? listing_key(pool->arena, program) : NULL;
    struct selection *source = key ? map_get(sources, key) : selection;
    if (!source) {
        source = arena_copy(pool->arena, selection, sizeof *selection);
        source->listing.catalog.arena = &source->listing.arena;
        arena_adopt(pool->arena, &source->listing.arena);
        map_put(pool->arena, sources, key, source);
    }
    discover_cases(pool, &(selection_list){source, 1, 1}, &(bool){true},
                   &(struct limiter){.options.list_timeout = time_limit, .factor = 1});
    if (source == selection)
        return;
    listing->state = source->listing.state;
    listing->catalog.dialect = source->listing.catalog.dialect;
    listing->catalog.narrowing = NARROWING_NAMES;
    if (listing->state == LISTING_DONE)
        listing_match_discovered(listing, program, &source->listing);
}
