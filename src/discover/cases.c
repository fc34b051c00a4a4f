#include "discover/cases.h"

#include "base/excerpt.h"
#include "judge/judge.h"
#include "os/clock.h"
#include "task/task.h"

enum {
    OUTPUT_LIMIT = 16 * 1024 * 1024
};

struct lister {
    struct selection *selection;
    struct excerpt output;
};

struct discovery_stage {
    struct pool *pool;
    VEC(struct selection *) waiting; /* NULL where one has started */
    size_t first;
    double time_limit;
};

bool discover_without_process(struct selection *selection)
{
    const struct program *program = selection->program;
    if (program->framework && !program->fault && !program_is_disabled(program))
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
    if (*output)
        workspace_log(task->pool->workspace, arena, &task->log, task->name, output, strlen(output));
    listing->state = exited ? LISTING_UNAVAILABLE : LISTING_FAILED;
    listing->catalog = (struct catalog){.arena = &listing->arena};
    listing->fault = outcome_copy(&listing->arena, &fault);
    listing->log = str_copy(&listing->arena, task->log.path);
}

static void on_end(struct task *task)
{
    const struct lister *lister = task->context;
    const struct program *program = lister->selection->program;
    struct listing *listing = &lister->selection->listing;
    const char *output = excerpt_text(&lister->output, task->arena);
    struct error err = {""};
    listing->seconds = task->seconds;
    if (task->stop <= STOP_TASK_LIMIT) {
        listing->state = LISTING_DONE;
        if (task->end.kind != END_SUCCESS ||
            !program->framework->read_listing(task->scratch, output, &listing->catalog, &err))
            record_fault(task, output, err.message);
        listing_add_known_cases(listing, program, false);
    }
}

void discover_start_listing(struct pool *pool, struct selection *selection, double time_limit)
{
    static const struct task_type type = {.output = on_output, .end = on_end};
    const struct program *program = selection->program;
    struct task *task = task_create(pool, &type, program->name, program->test, &program->launch);
    const struct lister lister = {selection, excerpt_new(task->arena, OUTPUT_LIMIT, EXCERPT_TAIL)};
    task->context = arena_copy(task->arena, &lister, sizeof lister);
    task->keeps_log = false; /* unless it fails */
    task->activity = "(listing its cases)";
    task->limit = (struct time_limit){clock_deadline(task->started, time_limit), time_limit,
                                      "the --list-timeout"};
    program->framework->prepare_listing(task->arena, &task->launch, task->scratch);
    task_start(task, NULL);
}

static double fill(void *context)
{
    struct discovery_stage *stage = context;
    struct pool *pool = stage->pool;
    struct selection **waiting = stage->waiting.items;
    for (size_t i = stage->first;
         i < stage->waiting.count && pool_free_worker(pool) < pool->workers; i++) {
        if (waiting[i] && pool_has_room(pool, waiting[i]->program->test)) {
            discover_start_listing(pool, waiting[i], stage->time_limit);
            waiting[i] = NULL;
        }
        stage->first += i == stage->first && !waiting[i];
    }
    return NEVER;
}

static void describe(void *context, struct progress *progress)
{
    (void)context, (void)progress;
}

void discover_cases(struct pool *pool, selection_list *programs, const bool *wanted,
                    double time_limit)
{
    struct discovery_stage stage = {.pool = pool, .time_limit = time_limit};
    VEC_EACH (selection, programs) {
        if (wanted[selection->program->position] && selection->listing.state == LISTING_PENDING &&
            !discover_without_process(selection))
            VEC_PUSH(pool->arena, &stage.waiting, selection);
    }
    pool_run(pool, &(struct task_source){fill, describe, &stage});
}
