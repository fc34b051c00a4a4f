#include "run/scheduler.h"

#include "os/clock.h"
#include "os/host.h"
#include "os/writer.h"
#include "run/batch.h"
#include "run/dispatch.h"
#include "run/listing.h"
#include "run/queue.h"
#include "run/whole.h"

static const double PROGRESS_INTERVAL = 0.1;

enum {
    DESCRIPTORS_RESERVED = 12,
    DESCRIPTORS_PER_TASK = 5,
};

static size_t count_workers(const struct turn *turn)
{
    const struct run_options *options = turn->options;
    size_t workers = options->jobs ? options->jobs : MAX(turn->command.ctest.parallel, 1);
    if (turn->spec->jobs)
        workers = MIN(workers, turn->spec->jobs);
    if (turn->spec->all_devices)
        return 1;
    size_t limit = MAX(host_descriptor_limit(), DESCRIPTORS_RESERVED + DESCRIPTORS_PER_TASK);
    size_t possible = (limit - DESCRIPTORS_RESERVED) / DESCRIPTORS_PER_TASK;
    if (possible < workers)
        event_warning(&turn->session->sink,
                      "the limit on open files (ulimit -n) allows %zu worker%s, not %zu", possible,
                      str_plural(possible), workers);
    return MIN(workers, possible);
}

static enum split split_of(const struct crew *crew, const struct program *program)
{
    const struct turn *turn = crew->turn;
    enum split asked = turn_split(turn);
    const struct ctest_test *test = program->test;
    if (program_is_judged_whole(program) || program->request.writes_other_report)
        return SPLIT_NONE;
    if (asked == SPLIT_PROCESS || (program->discovered.count > 0 && !turn->options->jobs))
        return SPLIT_PROCESS;
    /* Batches that cannot overlap would only add starts. */
    bool can_overlap =
        !test || (!test->serial && test->locks.count == 0 && test->processors * 2 <= crew->workers);
    return crew->splits && can_overlap ? asked : SPLIT_NONE;
}

static void add_units(struct crew *crew, const program_list *programs, bool as_written)
{
    struct turn *turn = crew->turn;
    const bool *needed = select_needed_fixtures(turn->arena, &turn->selector, programs);
    crew->units.items = ARENA_ARRAY(turn->arena, struct unit, programs->count);
    VEC_EACH (program, programs) {
        struct unit *unit = &crew->units.items[crew->units.count++];
        unit_init(unit, turn, program);
        unit->as_written = as_written;
        unit->split = as_written ? SPLIT_NONE : split_of(crew, program);
        unit->is_needed = needed[program->position];
    }
    VEC_EACH (program, programs)
        VEC_EACH (other, &program->after)
            crew->units.items[*other].is_awaited = true;
}

/* Why the unit must not start, or NULL. */
static const char *find_obstacle(const struct crew *crew, const struct unit *unit)
{
    const struct program *program = unit->program;
    struct error err;
    VEC_EACH (set_up, &program->set_ups)
        if (crew->units.items[*set_up].failed)
            return str_format(unit->arena, "not run, because its fixture's set-up %s failed",
                              crew->units.items[*set_up].program->name);
    bool must_check = program->test && (!crew->turn->options->inspector || !program->launch.path);
    if (!program->fault && must_check && !ctest_test_can_start(unit->arena, program->test, &err))
        return str_copy(unit->arena, err.message);
    return program->fault;
}

static void begin(struct crew *crew, struct unit *unit)
{
    const struct program *program = unit->program;
    const struct selector *selector = &crew->turn->selector;
    bool is_disabled = program->test && program->test->disabled;
    const char *obstacle = is_disabled ? NULL : find_obstacle(crew, unit);
    if (program->is_elsewhere ||
        (selector->rerun && !unit->is_needed &&
         !rerun_wants(selector->rerun, selector->run, program->name, NULL))) {
        crew->turn->dropped++;
        unit->state = UNIT_READY;
    } else if (obstacle) {
        unit_settle(unit, STATUS_FAILED, obstacle);
    } else if (program->listing) {
        unit->catalog = program->listing->catalog;
        unit_select(unit);
    } else if (is_disabled || !program->framework) {
        program_add_known_cases(program, &unit->catalog);
        unit_select(unit);
    } else if (unit->as_written) {
        VEC_PUSH(unit->arena, &unit->groups, (struct group){.kind = GROUP_BLIND});
        unit->state = UNIT_READY;
    } else {
        unit->state = UNIT_UNLISTED;
    }
}

static bool may_begin(const struct crew *crew, const struct unit *unit)
{
    VEC_EACH (other, &unit->program->after)
        if (crew->units.items[*other].state != UNIT_DONE)
            return false;
    return true;
}

/* The listed cases are not the ones that its next process will have. */
static void run_whole_instead(struct unit *unit)
{
    for (size_t i = 0; i < unit->records.count; i++) {
        if (unit->records.items[i].state != CASE_WAITING)
            continue;
        queue_remove(unit, i);
        unit->records.items[i].state = CASE_UNWANTED;
        unit->selected--;
    }
    if (!unit->ran_blind)
        VEC_PUSH(unit->arena, &unit->groups, (struct group){.kind = GROUP_BLIND});
}

/* Takes the steps that need no process. */
static void advance_units(struct crew *crew)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = crew->first_open; i < crew->units.count; i++) {
            struct unit *unit = &crew->units.items[i];
            if (unit->state == UNIT_NEW && may_begin(crew, unit))
                begin(crew, unit);
            if (unit->state != UNIT_READY || unit->running > 0 || unit->groups.count > 0)
                continue;
            if (unit->is_unstable)
                run_whole_instead(unit);
            if (unit->waiting + unit->groups.count > 0)
                continue;
            unit_finish(unit, "no process was left to run it");
            changed |= unit->is_awaited;
        }
    }
    while (crew->first_open < crew->units.count &&
           crew->units.items[crew->first_open].state == UNIT_DONE)
        crew->first_open++;
}

static void start_task(struct crew *crew, struct unit *unit, size_t worker, double now)
{
    struct task *task = task_create(unit, worker);
    task->crowd = &crew->crowd;
    if (unit->state == UNIT_UNLISTED) {
        listing_start(task);
    } else {
        struct group group = dispatch_take(crew, unit, now, &task->expected_seconds);
        task->cases = group.cases.count;
        (program_is_judged_whole(unit->program) ? whole_start : batch_start)(task, group);
    }
    unit->running++;
    crew->tasks[worker] = task;
}

/* Returns when to look again. */
static double fill_workers(struct crew *crew)
{
    double wake = NEVER;
    for (size_t worker = 0; worker < crew->workers; worker++) {
        if (crew->tasks[worker])
            continue;
        double now = clock_now();
        struct unit *unit = dispatch_choose(crew, now, &wake);
        if (!unit)
            break;
        start_task(crew, unit, worker, now);
        wake = crew->tasks[worker]->over ? now : wake;
    }
    return wake;
}

/* Returns whether any was over. */
static bool release_tasks(struct crew *crew)
{
    bool any = false;
    for (size_t worker = 0; worker < crew->workers; worker++) {
        struct task *task = crew->tasks[worker];
        if (!task || !task->over)
            continue;
        task->unit->running--;
        arena_destroy(task->arena);
        crew->tasks[worker] = NULL;
        any = true;
    }
    return any;
}

/* Returns the nearest of their deadlines, and counts them in *running. */
static double tick_tasks(struct crew *crew, size_t *running)
{
    double wake = NEVER;
    double now = clock_now();
    *running = 0;
    for (size_t worker = 0; worker < crew->workers; worker++) {
        struct task *task = crew->tasks[worker];
        *running += task != NULL;
        if (!task || task->over)
            continue;
        double deadline = task->type->tick(task, now);
        enum stop stop = turn_stop(crew->turn);
        if (stop || now >= deadline)
            task_stop(task, stop ? stop : STOP_OWN_LIMIT);
        wake = task->stop ? wake : MIN(wake, MIN(deadline, crew->turn->deadline));
    }
    return wake;
}

static void emit_progress(const struct crew *crew, double now)
{
    struct arena scratch = {0};
    struct progress progress = {.seconds_left = dispatch_seconds_left(crew, now)};
    VEC_EACH (unit, &crew->units) {
        progress.done += unit->finished;
        progress.total += unit->selected;
    }
    for (size_t worker = 0; worker < crew->workers; worker++) {
        const struct task *task = crew->tasks[worker];
        if (task)
            VEC_PUSH(&scratch, &progress.running,
                     (struct activity){task->unit->program->name, task->activity,
                                       now - task->activity_since});
    }
    event_emit(&crew->turn->session->sink, &(struct event){EVENT_PROGRESS, .progress = progress});
    arena_free(&scratch);
}

static void work(struct crew *crew, bool shows_progress)
{
    struct turn *turn = crew->turn;
    double next_progress = shows_progress ? clock_now() + PROGRESS_INTERVAL : NEVER;
    for (bool has_news = true;; has_news = release_tasks(crew)) {
        size_t running;
        tick_tasks(crew, &running);
        if (has_news && !turn_stop(turn))
            advance_units(crew);
        double wake =
            crew->first_open < crew->units.count && !turn_stop(turn) ? fill_workers(crew) : NEVER;
        double deadline = tick_tasks(crew, &running);
        if (running == 0)
            return;
        if (clock_now() >= next_progress) {
            emit_progress(crew, clock_now());
            next_progress = clock_now() + PROGRESS_INTERVAL;
        }
        session_wait(turn->session, MIN(MIN(wake, deadline), next_progress));
    }
}

/* A file that the command asks its programs to write is put together from their results. */
static void deliver_reports(const struct crew *crew)
{
    struct turn *turn = crew->turn;
    const struct event_sink *sink = &turn->session->sink;
    VEC(struct report_request) requests = {0};
    if (turn->command.ctest.junit)
        VEC_PUSH(turn->arena, &requests,
                 (struct report_request){.path = turn->command.ctest.junit, .run = turn->position});
    VEC_EACH (unit, &crew->units) {
        const char *path = unit->program->request.report;
        struct error err;
        if (unit->own_report && !writer_copy_file(unit->own_report, path, &err))
            event_notice(sink, VERDICT_INCOMPLETE, "%s", err.message);
        if (!path || unit->own_report)
            continue;
        size_t at = 0;
        while (at < requests.count && !str_equal(requests.items[at].path, path))
            at++;
        if (at == requests.count)
            VEC_PUSH(turn->arena, &requests,
                     (struct report_request){.path = path, .run = turn->position});
        VEC_PUSH(turn->arena, &requests.items[at].programs, unit->program->position);
    }
    VEC_EACH (request, &requests)
        event_emit(sink, &(struct event){EVENT_REPORT_WANTED, .report = *request});
}

void scheduler_run(struct turn *turn, const program_list *programs, bool as_written)
{
    struct crew crew = {.turn = turn, .workers = count_workers(turn)};
    crew.splits = turn->options->jobs > 0 && crew.workers > 1;
    crew.tasks = ARENA_ARRAY(turn->arena, struct task *, crew.workers);
    add_units(&crew, programs, as_written);
    work(&crew, !as_written);

    VEC_EACH (unit, &crew.units) {
        if (unit->state == UNIT_DONE)
            continue;
        turn->is_cut_short = true;
        if (!turn_stop(turn))
            unit_settle(unit, STATUS_FAILED, "its DEPENDS or fixtures form a cycle");
        unit_finish(unit, turn_stop_reason(turn, turn->arena));
    }
    if (!turn->options->inspector)
        deliver_reports(&crew);
}
