#include "execute/ctest_watch.h"

#include "ctest/output.h"
#include "execute/ctest_deadlines.h"
#include "framework/rank_labels.h"
#include "journal/handover.h"
#include "judge/gpu_signs.h"
#include "os/clock.h"
#include "os/fs.h"
#include "os/path.h"
#include "task/gpu_roll.h"
#include "task/loop.h"

#define OUTPUT_SIZE "16777216"

/* A timeout does not count if the test lost more than this share of its time to a pause of rtest's.
 */
static const double PAUSED_SHARE = 0.1;

struct watch {
    struct ctest_call call;
    struct ctest_deadlines deadlines;
    struct lines lines;
    double paused;   /* clock_paused at the start */
    size_t foreseen; /* failed tests that count towards --max-fail */
    struct map by_number;
    VEC(struct watched_test *) slots; /* the test that each of ctest's slots now runs, or NULL */
};

static void start_test(struct watch *watch, const struct ctest_line *line, const char *number)
{
    struct arena *arena = watch->call.task->arena;
    struct watched_test *repeated = map_get(&watch->by_number, number);
    if (repeated)
        ctest_logs_start(watch->call.logs, repeated->program->roster->program);
    if (repeated && watch->call.run->plan.command.ctest.repeats)
        ctest_deadlines_start(&watch->deadlines, repeated);
    struct watched_test *test = map_get(&watch->call.by_name, line->name);
    while (test && test->state != WATCHED_WAITING)
        test = test->next_namesake;
    if (!test || map_get(&watch->by_number, number))
        return;
    test->is_too_late = watch->call.task->stop;
    if (test->is_too_late)
        return;
    map_put(arena, &watch->by_number, str_copy(arena, number), test);
    size_t slot = 0;
    while (slot < watch->slots.count && watch->slots.items[slot])
        slot++;
    if (slot == watch->slots.count)
        VEC_PUSH(arena, &watch->slots, NULL);
    watch->slots.items[slot] = test;
    test->slot = (uint16_t)(slot + 1);
    test->state = WATCHED_RUNNING;
    test->started = clock_now();
    ctest_deadlines_start(&watch->deadlines, test);
    ctest_logs_start(watch->call.logs, test->program->roster->program);
}

static void tell_gpu(const struct ctest_call *call, const struct watched_test *test, bool says_hang)
{
    struct workspace *workspace = call->task->pool->workspace;
    gpu_health_see(&workspace->gpus, GPU_UNPLACED,
                   (struct gpu_event){test->verdict.status, says_hang, !says_hang, test->started,
                                      test->started + test->seconds});
    gpu_roll_announce(workspace);
}

/* ctest's log has the output of the tests that have ended. It is read only after a timeout. */
static void find_gpu_hangs(const struct ctest_call *call)
{
    struct arena scratch = {0};
    const struct map outputs =
        ctest_logged_outputs(&scratch, plan_ctests_home(&call->run->plan),
                             clock_wall() - (clock_now() - call->task->started));
    VEC_EACH (entry, &call->tests) {
        struct watched_test *test = *entry;
        const str_list *rounds = test->state == WATCHED_ENDED &&
                                         status_is_failure(test->verdict.status) &&
                                         !test->is_searched
                                     ? map_get(&outputs, test->program->roster->program->test->name)
                                     : NULL;
        test->is_searched |= rounds != NULL;
        if (rounds && gpu_hang_shows(&(struct outcome){.output = *VEC_LAST(rounds)}))
            tell_gpu(call, test, true);
    }
    arena_free(&scratch);
}

/* ctest can stop itself only at the first failure. For a later one rtest stops it, and counts each
 * failed test as one, since its cases show only when ctest is over. */
static void count_failure(struct watch *watch, const struct watched_test *test)
{
    struct run *run = watch->call.run;
    if (watch->call.is_follow_up || run->plan.command.ctest.repeats || test->was_paused ||
        !status_is_failure(test->verdict.status) || plan_failures_left_inside(&run->plan) < 2)
        return;
    watch->foreseen++;
    run_foresee_failure(run);
}

static void end_test(struct watch *watch, const struct ctest_line *line, const char *number)
{
    struct watched_test *test = map_get(&watch->by_number, number);
    if (!test || (test->state == WATCHED_ENDED && !watch->call.run->plan.command.ctest.repeats))
        return;
    double noticeable = line->seconds * PAUSED_SHARE;
    test->was_paused = line->verdict.status == STATUS_TIMEOUT &&
                       clock_paused() - watch->paused > noticeable &&
                       line->seconds - (clock_now() - test->started) > noticeable;
    ctest_deadlines_end(&watch->deadlines, test);
    test->failed_before |= test->state == WATCHED_ENDED && status_is_failure(test->verdict.status);
    test->state = WATCHED_ENDED;
    test->passed_rounds += line->verdict.status == STATUS_PASSED;
    test->verdict = line->verdict;
    test->verdict.message = str_copy(watch->call.task->arena, line->verdict.message);
    test->seconds = line->seconds;
    ctest_logs_end(watch->call.logs, test->program->roster->program,
                   status_is_failure(test->verdict.status));
    test->was_stopped =
        watch->call.task->stop && line->verdict.status != STATUS_PASSED && !test->round.has_overrun;
    if (watch->slots.items[test->slot - 1] == test)
        watch->slots.items[test->slot - 1] = NULL;
    ctest_call_sweep(&watch->call, test);
    if (!watch->call.is_follow_up)
        ctest_call_report_early(&watch->call, test);
    if (test->verdict.status == STATUS_TIMEOUT)
        find_gpu_hangs(&watch->call);
    if (!test->was_stopped && !test->was_paused)
        tell_gpu(&watch->call, test, false);
    count_failure(watch, test);
    bool is_idle = true;
    VEC_EACH (slot, &watch->slots)
        is_idle &= !*slot;
    if (is_idle && watch->call.task->stop_at != NEVER)
        watch->call.task->stop_at = 0;
}

static bool is_made_verbose(const struct run *run)
{
    return run->plan.options->is_verbose && !run->plan.command.ctest.verbose;
}

static void read_line(void *context, const char *text, size_t length)
{
    struct arena scratch = {0};
    const struct watch *watch = context;
    const struct ctest_line line = ctest_read_line(&scratch, text, length);
    /* What only -v brings out must not change the verdict. */
    if (is_made_verbose(watch->call.run) && !ctest_line_is_relayed(text, length))
        observation_read(watch->call.own_output, text, length);
    if (line.kind != CTEST_LINE_OTHER)
        (line.kind == CTEST_LINE_START ? start_test : end_test)(
            context, &line, str_format(&scratch, "%zu", line.number));
    arena_free(&scratch);
}

static void on_output(struct task *task, const char *bytes, size_t length)
{
    struct watch *watch = task->context;
    if (!is_made_verbose(watch->call.run))
        observation_read(watch->call.own_output, bytes, length);
    lines_feed(&watch->lines, bytes, length);
}

static void follow(struct task *task, double now)
{
    struct watch *watch = task->context;
    (void)now;
    task->follow_at = ctest_deadlines_follow(&watch->deadlines);
}

static void capture(struct task *task, enum occasion occasion)
{
    struct watch *watch = task->context;
    ctest_deadlines_capture_all(&watch->deadlines, occasion);
}

static void dialogs(struct task *task)
{
    struct watch *watch = task->context;
    ctest_deadlines_watch_dialogs(&watch->deadlines);
}

static void on_end(struct task *task)
{
    struct watch *watch = task->context;
    lines_finish(&watch->lines);
    task->pool->workspace->foreseen_failures -= watch->foreseen;
    ctest_logs_finish(watch->call.logs);
    ctest_call_conclude(&watch->call);
}

/* They come first, so that the command's own win. Where output is cut, its end matters most: it
 * shows that a program finished. */
static void add_arguments(const struct ctest_call *call, str_list *argv)
{
    const char *ours[] = {"--test-output-size-passed",
                          OUTPUT_SIZE,
                          "--test-output-size-failed",
                          OUTPUT_SIZE,
                          "--test-output-truncation",
                          "head",
                          "--output-junit",
                          call->junit};
    struct arena *arena = call->task->arena;
    str_list all = {0};
    VEC_PUSH(arena, &all, argv->items[0]);
    str_list_append(arena, &all, &(str_list){ours, COUNT_OF(ours), COUNT_OF(ours)});
    if (plan_failures_left_inside(&call->run->plan) == 1)
        VEC_PUSH(arena, &all, "--stop-on-failure");
    if (is_made_verbose(call->run))
        VEC_PUSH(arena, &all, "--verbose");
    str_list_append(arena, &all, &(str_list){argv->items + 1, argv->count - 1, 0});
    *argv = all;
}

/* The labels would reach all tests, and change what a regex or a script sees. */
static bool can_label_ranks(const struct plan *plan)
{
    bool has_ranks = false;
    VEC_EACH (selection, &plan->programs) {
        const struct program *program = selection->program;
        bool has_own = launchers_have(&program->launchers, LAUNCHER_RANKS);
        if (!program->framework || (has_own && ctest_test_reads_output(program->test)))
            return false;
        has_ranks |= has_own;
    }
    return has_ranks;
}

static struct ctest_call *create_call(struct run *run, const struct ctest_client *client,
                                      const char *name, const struct launch *launch,
                                      bool is_follow_up)
{
    static const struct task_type type = {.output = on_output,
                                          .follow = follow,
                                          .end = on_end,
                                          .capture = capture,
                                          .dialogs = dialogs};
    struct task *task = task_create(&run->plan.pool, &type, name, (struct demand){0}, launch);
    struct arena *arena = task->arena;
    const char *junit = str_or(is_follow_up ? NULL : run->plan.command.ctest.junit,
                               str_format(arena, "%s.xml", task->scratch));
    /* ctest's summary of a known failure would match. Then each test's output is scanned instead.
     */
    const struct failure_regex regex = run->plan.excuses.known.rules.count > 0 || is_follow_up
                                           ? (struct failure_regex){0}
                                           : plan_failure_regex(&run->plan);
    struct watch *watch = task->context = ARENA_NEW(arena, struct watch);
    *watch = (struct watch){
        .call = {.run = run,
                 .client = client,
                 .task = task,
                 .is_follow_up = is_follow_up,
                 .junit = junit,
                 .old_junit = fs_modified(junit),
                 .collectors = ARENA_ARRAY(arena, struct collector *, frameworks.count),
                 .logs = ctest_logs_create(task, is_follow_up),
                 .own_output = observation_create(arena, NULL, OUTPUT_LIVE, regex)},
        .deadlines = {.task = task},
        .lines = lines_new(arena, read_line, watch),
        .paused = clock_paused(),
    };
    task->launchers = &run->plan.command.launchers;
    /* ctest keeps what a test prints to itself until that has ended. */
    task->stops_last = path_base(launch->argv.items[0]);
    task->handover = handover_offer(arena, task->scratch, true, &task->launch.env);
    add_arguments(&watch->call, &task->launch.argv);
    if (can_label_ranks(&run->plan))
        rank_labels_ask(arena, &task->launch.env);
    for (size_t i = 0; i < frameworks.count; i++)
        if (frameworks.items[i]->collector)
            watch->call.collectors[i] =
                frameworks.items[i]->collector->open(arena, &task->launch, task->scratch);
    return &watch->call;
}

void ctest_watch_run(struct run *run, const struct ctest_client *client, struct launch launch,
                     const workload_list *programs)
{
    struct ctest_call *call = create_call(run, client, run->plan.spec->name, &launch, false);
    VEC_EACH (program, programs)
        ctest_call_add_test(call, *program);
    loop_run_as_written(call->task);
}

struct task *ctest_watch_start_batch(struct run *run, const struct ctest_client *client,
                                     struct launch launch, struct workload *program,
                                     struct batch batch)
{
    struct ctest_call *call =
        create_call(run, client, program->roster->program->name, &launch, true);
    ctest_call_add_test(call, program)->batch = arena_copy(call->task->arena, &batch, sizeof batch);
    task_start(call->task, NULL);
    return call->task;
}
