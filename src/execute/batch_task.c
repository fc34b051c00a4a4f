#include "execute/batch_task.h"

#include "execute/neighbours.h"
#include "execute/own_files.h"
#include "format/filter.h"
#include "framework/rank_labels.h"
#include "journal/handover.h"
#include "judge/observation.h"
#include "os/clock.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"
#include "os/writer.h"
#include "plan/batch_request.h"
#include "plan/test_results.h"
#include "result/result_files.h"
#include "reuse/reuse.h"
#include "schedule/packing.h"
#include "task/admission.h"
#include "task/task.h"

/* Seconds added to a limit per case while no case is open, since a program's start-up is none. */
static const double SET_UP_ALLOWANCE = 5;

/* Seconds between looks at a report that is being written. They grow while a case lasts. */
static const double SHORTEST_POLL = 0.005;
static const double LONGEST_POLL = 0.1;

enum {
    /* MiB. A process shows with less while its context is still being made. */
    CONTEXT_MEMORY = 64,
    /* A regex property has to see the whole output at once. */
    JUDGED_OUTPUT_LIMIT = 256 * 1024 * 1024
};

struct batch_task {
    struct workload *program;
    const struct framework *framework; /* that observes it */
    struct batch_run *batch_run;
    struct observation *observation;
    struct process_timing timing;
    const char *report;    /* that the process should write, or NULL */
    const char *temporary; /* a directory of its own, or NULL */
    struct own_files *own_files;
    bool has_port;
    bool has_connected;
    size_t seen_activity;
    struct limits loosest; /* of its cases, for the time in which none is seen to be open */
    struct buffer output;  /* for ctest's regex properties */
    bool output_overflowed;
    const struct evidence *at_limit; /* if it was let run on after that; else NULL */
};

static bool is_timed(const struct batch_task *self)
{
    const struct batch_run *run = self->batch_run;
    return run->batch.asked.role == ROLE_FIRST && !run->batch.is_untimed && run->sink.start_ups &&
           !program_is_judged_whole(run->roster->program);
}

/* Where the command runs its tests side by side itself, rtest is not to blame for what they share.
 */
static void note_sharing(const struct task *task)
{
    const struct batch_task *self = task->context;
    self->batch_run->has_shared_gpu =
        task->has_shared_gpu && plan_splits(self->program->roster->plan);
}

static void keep_for_ctests_regexes(struct task *task, const char *bytes, size_t length)
{
    struct batch_task *self = task->context;
    self->batch_run->origin.log = self->batch_run->own_log = task->log.path;
    if (!task->demand.test || !ctest_test_reads_output(task->demand.test))
        return;
    self->output_overflowed |= self->output.length + length > JUDGED_OUTPUT_LIMIT;
    if (!self->output_overflowed)
        buffer_add_bytes(&self->output, bytes, length);
}

static void on_output(struct task *task, const char *bytes, size_t length)
{
    struct batch_task *self = task->context;
    note_sharing(task);
    keep_for_ctests_regexes(task, bytes, length);
    if (!self->at_limit)
        observation_read(self->observation, bytes, length);
}

static void on_diverted_output(void *task, const char *bytes, size_t length)
{
    task_record_output(task, bytes, length);
    keep_for_ctests_regexes(task, bytes, length);
}

static void on_port(struct task *task, size_t connection, const char *bytes, size_t length)
{
    struct batch_task *self = task->context;
    if (self->at_limit)
        return;
    self->has_connected = true;
    note_sharing(task);
    self->program->roster->program->framework->read_port(self->observation->observer, connection,
                                                         bytes, length);
}

/* A measurement that began before the open case may show what the one before it held. */
static void on_gpu(struct task *task, const struct gpu_use *use)
{
    struct batch_task *self = task->context;
    self->program->timing.uses_gpu = true;
    task->demand.spares_gpu = false;
    if (self->timing.had_context == 0 && use->memory >= CONTEXT_MEMORY)
        self->timing.had_context = use->time;
    batch_run_measure(self->batch_run, use->time >= task->activity_since ? task->activity : NULL,
                      use->memory, admission_count_contenders(task));
}

/* A program that has not been listed, or has no cases, goes by the limits for all of it. */
static struct limits find_loosest_limits(const struct roster *roster,
                                         const struct experiment *asked)
{
    struct limits loosest = plan_limits(roster->plan, roster->program, NULL);
    if (roster->plan->limiter.entries.rules.count == 0 || !roster->program->framework)
        return loosest;
    VEC_EACH (index, &asked->cases) {
        const struct limits own =
            plan_limits(roster->plan, roster->program, &roster->catalog.cases.items[*index]);
        if (own.case_timeout == 0)
            return own;
        if (index == asked->cases.items || own.case_timeout > loosest.case_timeout)
            loosest = own;
    }
    return loosest;
}

/* Only the listing knows the type and the tags by which an entry may take the case. */
static struct limits find_limits_of(struct roster *roster, const char *name)
{
    size_t index = roster->plan->limiter.entries.rules.count > 0
                       ? catalog_find(&roster->catalog, name)
                       : CATALOG_NONE;
    const struct test_case unlisted = {.name = name};
    return plan_limits(roster->plan, roster->program,
                       index == CATALOG_NONE ? &unlisted : &roster->catalog.cases.items[index]);
}

/* ctest's TIMEOUT is a limit for the process, but for each case where tests are joined. */
static void update_limit(struct task *task)
{
    struct batch_task *self = task->context;
    const struct program *program = self->program->roster->program;
    const struct observer *observer = self->observation->observer;
    const struct time_limit none = {.deadline = NEVER};
    const struct time_limit ctests = batch_run_ctests_limit(self->batch_run, task->started);
    bool is_joined = batch_run_joins_tests(self->batch_run);
    const struct limits own = observer && observer->open_case
                                  ? find_limits_of(self->program->roster, observer->open_case)
                                  : self->loosest;
    struct time_limit limit = is_joined ? ctests : none;
    const struct time_limit of_process = is_joined ? none : ctests;
    if (own.case_timeout > 0 && (limit.seconds == 0 || own.case_timeout < limit.seconds))
        limit = (struct time_limit){.seconds = own.case_timeout,
                                    .name = own.given & LIMIT_CASE_TIMEOUT
                                                ? "the testset's case-timeout"
                                                : "the --case-timeout"};

    limit.deadline = clock_deadline(task->activity_since, limit.seconds);
    /* ctest allows no more for a start or an exit than for a case. */
    if (observer && !observer->open_case && limit.name != ctests.name)
        limit.deadline += SET_UP_ALLOWANCE * self->program->roster->plan->limiter.factor +
                          timing_start_up(&self->program->timing);
    if (observer && !observer->is_live && !self->has_connected) /* the cases cannot be seen */
        limit.deadline += limit.seconds * (double)self->batch_run->batch.asked.cases.count;
    double bound = self->batch_run->batch.asked.time_limit;
    if (clock_deadline(task->started, bound) < limit.deadline)
        limit = (struct time_limit){task->started + bound, bound, .name = "the limit for a rerun"};
    if (!task->stop)
        self->batch_run->trial.hit_limit =
            program->kind != PROGRAM_DISCOVERED && of_process.deadline < limit.deadline;
    task->limit = of_process.deadline < limit.deadline ? of_process : limit;
}

/* Of cases that run side by side, the task is limited by the one whose time is up first. If the
 * process as a whole runs out of time before any, the oldest is to blame. */
static void choose_open_case(struct task *task, double now)
{
    struct batch_task *self = task->context;
    struct observer *observer = self->observation->observer;
    double earliest =
        MIN(task->pool->deadline, batch_run_ctests_limit(self->batch_run, task->started).deadline);
    VEC_EACH (open, &observer->open_cases) {
        open->since = open->since > 0 ? open->since : now;
        double deadline = clock_deadline(
            open->since, find_limits_of(self->program->roster, open->name).case_timeout);
        if (open == observer->open_cases.items || deadline < earliest) {
            observer->open_case = open->name;
            task->activity_since = open->since;
        }
        earliest = MIN(earliest, deadline);
    }
}

static void follow(struct task *task, double now)
{
    struct batch_task *self = task->context;
    struct observer *observer = self->observation->observer;
    self->batch_run->origin.device = task->device;
    self->batch_run->trial.gpu = self->batch_run->origin.gpu = task->gpu;
    note_sharing(task);
    if (observer && !self->at_limit) {
        if (observer->framework->catch_up)
            observer->framework->catch_up(observer);
        task->activity_since =
            observer->activity == self->seen_activity ? task->activity_since : now;
        self->seen_activity = observer->activity;
        choose_open_case(task, now);
        task->activity = observer->open_case;
        task->cases_ended = observer->ended;
        if (observer->announced > 0 &&
            observer->announced <= self->batch_run->batch.asked.cases.count)
            self->program->roster->catalog.may_ignore_filter = false;
        if (observer->framework->catch_up && !observer->framework->read_port)
            task->follow_at =
                now + MIN(MAX((now - task->activity_since) / 4, SHORTEST_POLL), LONGEST_POLL);
        if (is_timed(self))
            timing_follow(&self->program->timing, &self->timing, self->batch_run->sink.start_ups,
                          observer->started, observer->ended, now);
    }
    update_limit(task);
}

/* Only a crash is wanted of a rerun for its stacks. */
static void capture(struct task *task, enum occasion occasion)
{
    const struct batch_task *self = task->context;
    if (self->batch_run->batch.asked.time_limit == 0)
        task_capture_all(task, occasion);
}

/* What it does from here on does not count. Otherwise the case that overran could still pass, and
 * the next one would be blamed. */
static void overrun(void *context)
{
    struct task *task = context;
    struct batch_task *self = task->context;
    if (self->at_limit)
        return;
    const struct evidence evidence = observation_conclude(self->observation, NULL);
    self->at_limit = arena_copy(task->arena, &evidence, sizeof evidence);
}

static struct ctest_verdict judge_as_ctest(struct task *task)
{
    struct batch_task *self = task->context;
    if (self->output_overflowed)
        return (struct ctest_verdict){
            STATUS_FAILED,
            "printed more than the 256 MiB that its regex properties can be matched against",
            CTEST_BY_FAIL_REGEX};
    if (launchers_have(task->launchers, LAUNCHER_RANKS))
        rank_labels_remove(&self->output);
    return ctest_test_judge(task->arena, task->demand.test, &task->ending, &self->output);
}

/* A report of one process that ran as written is the very file that the command asked for. */
static void hand_over_report(struct batch_task *self)
{
    const struct roster *roster = self->program->roster;
    const char *wanted = roster->program->request.report;
    struct error err;
    if (!wanted || roster->plan->mode != MODE_AS_WRITTEN || roster->processes > 1 ||
        !fs_exists(self->report))
        return;
    self->program->roster->has_written_report = true;
    if (!writer_copy_file(self->report, wanted, &err))
        event_notice(&roster->plan->pool.workspace->sink, VERDICT_INCOMPLETE, "%s", err.message);
}

static void on_end(struct task *task)
{
    struct batch_task *self = task->context;
    struct workload *program = self->program;
    const struct framework *framework = self->framework;
    struct evidence evidence =
        self->at_limit ? *self->at_limit : observation_conclude(self->observation, self->report);
    const struct ctest_verdict verdict =
        task->demand.test ? judge_as_ctest(task) : (struct ctest_verdict){0};
    evidence.end = task->end;
    evidence.ctest = task->demand.test ? &verdict : NULL;
    evidence.fails_outside_cases = verdict.cause == CTEST_BY_FAIL_REGEX && evidence.shows_cases &&
                                   ctest_test_fails_on(task->arena, task->demand.test,
                                                       str_or(evidence.output_outside_cases, ""));
    evidence.seconds = task->seconds;
    evidence.open_seconds = MAX(task->started + task->seconds - task->activity_since, 0);
    evidence.last_moment = task_last_moment(task);
    /* A program that could list its cases can start, so its silence says nothing. */
    if (framework && framework->read_port)
        evidence.hides_start =
            !self->has_connected && (!(self->has_port || evidence.conclusion->never_began) ||
                                     roster_is_listed(program->roster));
    else if (framework && framework->needs_listing)
        evidence.hides_start = !self->report && roster_is_listed(program->roster);
    self->batch_run->trial.hit_limit =
        task->stop == STOP_NONE ? task->end.kind == END_TIMEOUT
                                : self->batch_run->trial.hit_limit && task->stop == STOP_TASK_LIMIT;

    if (task->handover)
        self->batch_run->inner_journals = handover_journals(task->arena, task->handover);
    own_files_hand_over(self->own_files, &evidence.sanitizer_reports);
    self->batch_run->trial.was_interrupted = task->stop == STOP_INTERRUPTED;
    self->batch_run->footprint = task->ending.footprint;
    if (task->ending.footprint && task->ending.footprint->has_changed_input)
        self->batch_run->trial.was_watched = false;
    self->batch_run->trial.was_held = task->ending.was_held;
    self->batch_run->has_fault_signal = ending_may_be_fault(&task->ending);
    batch_run_conclude(self->batch_run, evidence);
    if (is_timed(self))
        timing_finish(&program->timing, &self->timing, self->batch_run->trial.cases.count,
                      clock_now());
    if (self->report && self->batch_run->trial.reach == REACH_END)
        hand_over_report(self);
    if (self->report)
        fs_remove(self->report);
    if (self->temporary)
        fs_remove(self->temporary);
}

/* A process runs its cases in listing order. */
static double first_estimate(const struct workload *program, const struct batch *batch)
{
    size_t first = CATALOG_NONE;
    VEC_EACH (index, &batch->asked.cases)
        first = MIN(first, *index);
    return first < program->cases.count ? program->cases.items[first].estimate : -1;
}

/* Only rtest can apply such a filter, and it cannot to a script's cases. */
static void drop_oversized_filter(struct task *task)
{
    const char *variable = frameworks_oversized_filter(&task->launch.env);
    if (!variable)
        return;
    env_set(task->arena, &task->launch.env, variable, NULL);
    event_warning(&task->pool->workspace->sink,
                  "%s runs without %s, which is too long for the environment", task->name,
                  variable);
}

/* Only a first run can give a pass that is kept, and the reruns are there to be believed. */
static void watch_inputs(struct task *task, unsigned port)
{
    const struct batch_task *self = task->context;
    struct batch_run *run = self->batch_run;
    if (!run->roster->passes || run->batch.trial || run->batch.asked.role != ROLE_FIRST)
        return;
    struct watch_request *request =
        reuse_watch_request(task->arena, task->pool->workspace->scratch);
    request->port = port;
    if (self->temporary)
        VEC_PUSH(task->arena, &request->own_folders, self->temporary);
    task->launch.watched = request;
    run->trial.was_watched = true;
}

static void start_process(struct task *task, struct batch_request *request)
{
    struct batch_task *self = task->context;
    const struct framework *framework = self->framework;
    struct listener listener = {0};
    struct error err;
    self->has_port = framework && framework->read_port && loopback_listen(&listener);
    request->scratch = task->scratch;
    request->port = self->has_port ? listener.port : 0;
    if (framework &&
        !framework->prepare_batch(task->arena, &task->launch, request, &self->report, &err)) {
        if (self->has_port)
            loopback_close(&listener);
        task_fail(task, err.message);
        return;
    }
    if (framework) {
        struct expectation *expected = &self->observation->observer->expected;
        *expected = batch_request_expect(self->program->roster, &self->batch_run->batch.asked);
        expected->is_narrowed =
            request->wanted && !catalog_takes_just(request->catalog, request->wanted);
        expected->keeps_other_report = request->keep_other_report;
        expected->report = self->report;
        expected->scratch = task->scratch;
        expected->lacks_port = !self->has_port;
    }
    task->wrapping.report = self->report;
    task->wrapping.is_part = request->wanted || request->filter;
    if (request->keep_other_report)
        test_results_clear_own_report(self->program->roster->program, request->is_listed);
    drop_oversized_filter(task);
    watch_inputs(task, request->port);
    task_start(task, self->has_port ? &listener : NULL);
}

/* Cases that could use one fixed name while they ran in turn would now meet there. */
static void give_own_temporary_directory(struct task *task, const struct batch *batch)
{
    struct batch_task *self = task->context;
    const struct workload *program = self->program;
    const char *variable = self->framework ? self->framework->temporary_variable : NULL;
    if (!variable || !plan_splits(program->roster->plan) || program->split == SPLIT_NONE ||
        (batch->asked.is_own_order && program->roster->program->kind != PROGRAM_DISCOVERED))
        return;
    const char *given = env_get(&task->launch.env, variable);
    const char *path = str_concat(task->arena, task->scratch, "-tmp", "");
    struct error ignored; /* the program then has the directory that it would have had */
    if (!str_is_empty(given))
        path = path_join(
            task->arena, path_join(task->arena, task->launch.directory, given),
            path_safe_name(
                task->arena,
                path_inside(path, path_parent(task->arena, task->pool->workspace->scratch))));
    if (!fs_make_directories(path, &ignored))
        return;
    self->temporary = path;
    env_set(task->arena, &task->launch.env, variable, path);
}

static void meet_neighbours(const struct task *task)
{
    const struct batch_task *self = task->context;
    for (size_t worker = 0; worker < task->pool->workers; worker++) {
        const struct task *other = task->pool->tasks[worker];
        if (!other || other == task || other->type != task->type)
            continue;
        struct batch_run *a = self->batch_run;
        struct batch_run *b = ((const struct batch_task *)other->context)->batch_run;
        a->trial.had_company |= neighbours_may_meet(a->roster, b->roster);
        b->trial.had_company |= neighbours_may_meet(b->roster, a->roster);
    }
}

static struct observation *observe(struct task *task)
{
    const struct batch_task *self = task->context;
    const struct plan *plan = self->program->roster->plan;
    const struct program *spec = self->program->roster->program;
    struct observation *observation = observation_create(task->arena, self->framework, OUTPUT_LIVE,
                                                         plan_failure_regex_for(plan, spec));
    observation->seeks_reports = plan_believes_output(plan, spec);
    if (task->handover)
        observation_set_inner_reports_apart(observation);
    observation->memory_signs = plan_splits(plan) ? &plan->memory_signs : NULL;
    observation->report_early = batch_run_report_early;
    observation->context = self->batch_run;
    observation->diverted = (struct output_sink){on_diverted_output, task};
    return observation;
}

/* Under --repeat, a crash may be too rare for a rerun to show it. */
static bool is_to_trace(struct roster *roster, const struct experiment *asked)
{
    const struct plan *plan = roster->plan;
    return !plan->pool.workspace->omits_stacks &&
           (asked->is_traced ||
            (asked->role == ROLE_FIRST && repetition_is_asked(&plan->options->repetition) &&
             roster_bears_tracing(roster)));
}

struct task *batch_task_start(struct workload *program, struct batch batch, struct batch_sink sink)
{
    static const struct task_type type = {.output = on_output,
                                          .port = on_port,
                                          .follow = follow,
                                          .end = on_end,
                                          .gpu = on_gpu,
                                          .capture = capture,
                                          .overrun = overrun};
    struct plan *plan = program->roster->plan;
    const struct program *spec = program->roster->program;
    struct task *task = task_create(&plan->pool, &type, spec->name,
                                    packing_demand_of(program, &batch), &spec->launch);
    struct arena *arena = task->arena;
    struct batch_request request = batch_request_for(arena, program->roster, &batch.asked);
    request.is_bulk = !plan->options->wants_properties &&
                      timing_is_bulk(&program->timing, batch.asked.cases.count);
    request.is_traced = is_to_trace(program->roster, &batch.asked);
    request.lets_crash = batch.asked.lets_crash;
    task->launch.traced = request.is_traced ? spec->launch.path : NULL;
    struct batch_task *self = task->context = ARENA_NEW(arena, struct batch_task);
    *self = (struct batch_task){.program = program,
                                .framework = program_observer(arena, spec),
                                .batch_run = batch_run_begin(arena, program, batch, sink),
                                .loosest = find_loosest_limits(program->roster, &batch.asked),
                                .output = buffer_new(arena)};
    if (plan_takes_inner_results(plan, spec))
        task->handover = handover_offer(arena, task->scratch, false, &task->launch.env);
    self->observation = observe(task);
    self->batch_run->trial.started = task->started;
    self->batch_run->origin.worker = (uint16_t)(task->worker + 1);
    meet_neighbours(task);

    self->own_files = own_files_assign(task, spec, plan_believes_output(plan, spec));
    self->batch_run->result_files = result_files_watch_test(arena, spec);
    task->deals_out_devices = spec->takes_options;
    task->bypasses_hip = self->framework && self->framework->bypasses_hip;
    task->launch.inherit_stdin = plan->mode == MODE_AS_WRITTEN && spec->kind == PROGRAM_COMMAND;
    task->passes_output_on =
        (task->launch.inherit_stdin || plan->options->is_verbose) && !batch.asked.is_traced;
    task->labels_output = task->passes_output_on && plan->pool.workers > 1;
    if (is_timed(self)) {
        self->timing = timing_launch(&program->timing, task->started);
        self->timing.cases = batch.asked.cases.count;
        self->timing.first_expected = first_estimate(program, &batch);
    }
    give_own_temporary_directory(task, &batch);
    start_process(task, &request);
    return task;
}
