#include "diagnose/subject.h"

#include "diagnose/tries.h"
#include "discover/cases.h"
#include "model/case_tags.h"
#include "os/clock.h"

/* Without a limit of the job's, one case that hangs in a new order would take the whole budget. */
static const double LIMIT_FACTOR = 10;
static const double SHORTEST_LIMIT = 30;

static const double CLEAN_UP_SECONDS = 60;

/* Options such as --changed-since may have moved the run. One without a name is called after its
 * line, which an edit moves too, so there the position counts. A lone command stands for any run.
 */
static const struct run_spec *find_run(const struct subject *self)
{
    const str_list *names = &self->job->header.runs;
    const run_list *runs = self->runs;
    size_t position = self->result->place.run;
    if (runs->count == 1 && !runs->items[0].element)
        return runs->items;
    if (runs->count == names->count && position < runs->count &&
        str_is_empty(xml_attribute(runs->items[position].element, "name")))
        return &runs->items[position];
    size_t namesakes = 0;
    for (size_t i = 0; i < MIN(names->count, position); i++)
        namesakes += str_equal(names->items[i], self->result->run);
    VEC_EACH (spec, runs)
        if (str_equal(spec->name, self->result->run) && namesakes-- == 0)
            return spec;
    return NULL;
}

static struct run_options options_for_trials(const struct subject *self)
{
    struct run_options options = *self->job_options;
    double longest = 0;
    options.jobs = MAX(options.jobs, self->jobs);
    VEC_EACH (process, &self->job->processes)
        options.jobs = MAX(options.jobs, process->worker);
    VEC_EACH (result, &self->job->results)
        longest = MAX(longest, result->seconds);
    if (options.limits.case_timeout == 0)
        options.limits.case_timeout = self->result->status == STATUS_TIMEOUT
                                          ? MAX(longest, 1)
                                          : MAX(LIMIT_FACTOR * longest, SHORTEST_LIMIT);
    options.wants_case_mode = true;
    return options;
}

static bool run_fixture(struct subject *self, struct program_run *fixture)
{
    struct plan *plan = &self->run.plan;
    const char *generated = fixture->roster.program->test->generated_spec;
    struct error err;
    self->is_set_up[fixture->roster.program->position] = true;
    fixture->ledger.has_failed =
        tries_run_one(self, (struct target){fixture, CATALOG_NONE},
                      (struct experiment){.is_whole = true, .role = ROLE_PROBE}) ||
        (generated && !resource_spec_read(plan->arena, generated, &plan->pool.resources, &err));
    return !fixture->ledger.has_failed;
}

/* Returns the set-up that failed, or NULL. */
/* NOLINTNEXTLINE(misc-no-recursion): each level is another fixture */
static struct program_run *set_up(struct subject *self, const struct program *program)
{
    VEC_EACH (position, &program->set_ups) {
        struct program_run *fixture = &self->programs.items[*position];
        if (fixture->ledger.has_failed)
            return fixture;
        if (self->is_set_up[*position])
            continue;
        self->is_set_up[*position] = true;
        struct program_run *failed = set_up(self, fixture->roster.program);
        if (failed || !run_fixture(self, fixture))
            return failed ? failed : fixture;
    }
    return NULL;
}

static void list_cases(struct subject *self, struct program_run *program)
{
    struct plan *plan = &self->run.plan;
    struct selection *selection = program->roster.selection;
    bool *wanted = ARENA_ARRAY(self->arena, bool, plan->programs.count);
    if (program->workload.stage == PROGRAM_ACTIVE)
        return;
    wanted[program->roster.program->position] = true;
    discover_cases(&plan->pool, &plan->programs, wanted, &plan->limiter);
    program->workload.stage = PROGRAM_ACTIVE;
    program->workload.timing.listing = selection->listing.seconds;
    program->roster.catalog = selection->listing.catalog;
    select_cases(&plan->selector, selection);
}

bool subject_can_choose(const struct program_run *program)
{
    return program->roster.program->framework && roster_is_listed(&program->roster) &&
           !program->roster.selection->listing.is_stand_in &&
           catalog_is_divisible(&program->roster.catalog) &&
           !program_is_judged_whole(program->roster.program);
}

size_t subject_find_case(struct program_run *program, const struct result *result)
{
    size_t index = catalog_find(&program->roster.catalog, result->name);
    for (size_t i = 0; i < result->occurrence && index != CATALOG_NONE &&
                       catalog_next_twin(&program->roster.catalog, index) != CATALOG_NONE;
         i++)
        index = catalog_next_twin(&program->roster.catalog, index);
    return index;
}

/* A program that ran as a ctest test may now be called directly, by the name of its file. */
static bool is_called(const struct subject *self, const struct program *program, const char *name)
{
    VEC_EACH (executable, &self->job->executables)
        if (program->kind == PROGRAM_COMMAND && str_equal(executable->program, name) &&
            str_equal(executable->name, program->name))
            return true;
    return str_equal(program->name, name);
}

/* Joined tests of one executable have one name for each set of properties. `name` may be NULL. */
static struct program_run *find_program(const struct subject *self, const char *program_name,
                                        uint32_t position, const char *name)
{
    struct program_run *best = NULL;
    int best_fit = -1;
    VEC_EACH (candidate, &self->programs) {
        const struct program *program = candidate->roster.program;
        int fit = 2 * (name && program->kind == PROGRAM_DISCOVERED &&
                       program_find_discovered(program, name)) +
                  (program->position == position);
        if (is_called(self, program, program_name) && fit > best_fit) {
            best = candidate;
            best_fit = fit;
        }
    }
    return best;
}

struct program_run *subject_program(struct subject *self, const struct process_record *process)
{
    const result_list cases = lookup_cases_of(self->arena, self->job, process);
    struct program_run *program = find_program(self, process->program, process->place.program,
                                               cases.count > 0 ? cases.items[0]->name : NULL);
    if (!program || set_up(self, program->roster.program))
        return NULL;
    list_cases(self, program);
    return program;
}

static bool find_target(struct subject *self, struct error *err)
{
    const struct result *result = self->result;
    struct program_run *program = find_program(self, result->program, result->place.program,
                                               result->is_case ? result->name : NULL);
    if (!program)
        return FAIL(err, "in this build, run '%s' has no program %s", self->run.plan.spec->name,
                    result->program);
    if (result->is_case && program_is_missing(program->roster.program))
        return FAIL(err, "the program of %s is not built", result->program);
    struct program_run *failed = set_up(self, program->roster.program);
    self->target = (struct target){failed ? failed : program, CATALOG_NONE};
    if (failed) {
        self->process = self->first_process = NULL;
        self->failed_fixture = failed->roster.program->name;
        return true;
    }
    list_cases(self, program);
    if (!result->is_case || !roster_is_listed(&program->roster) ||
        program->roster.selection->listing.is_stand_in)
        return true;
    self->target.index = subject_find_case(program, result);
    return self->target.index != CATALOG_NONE ||
           FAIL(err, "in this build, %s has no case %s", result->program, result->name);
}

bool subject_open(struct subject *self, struct error *err)
{
    const struct run_spec *spec = find_run(self);
    const process_list processes = lookup_processes(self->arena, self->job, self->result);
    self->target = (struct target){NULL, CATALOG_NONE};
    if (!spec)
        return FAIL(err, "the testset has no run '%s' in the chosen sets", self->result->run);
    self->process = processes.count > 0 ? *VEC_LAST(&processes) : NULL;
    self->first_process = processes.count > 0 ? processes.items[0] : NULL;
    self->options = options_for_trials(self);
    self->totals.notes.arena = self->arena;
    run_init(&self->run, self->arena, &self->options, &self->workspace, &self->totals, spec,
             self->result->place.run);
    struct plan *plan = &self->run.plan;
    plan->pool.deadline = self->deadline;
    if (!plan_read_command(plan, err))
        return false;
    if (self->result->is_case && plan->command.missing)
        return FAIL(err, "%s", command_describe_missing(self->arena, spec, &plan->command));
    if (self->result->place.program == PLACE_OUTSIDE ||
        (plan->command.kind != COMMAND_CTEST && plan->command.kind != COMMAND_PROGRAM))
        return true;
    /* What only real ctest can do is left out, and the test is started all the same. */
    plan->mode = MODE_CASES;
    pool_set_workers(&plan->pool, plan_workers(plan));
    plan_find_programs(plan, true);
    self->programs = lifecycle_create_all(&self->run);
    self->is_set_up = ARENA_ARRAY(self->arena, bool, self->programs.count);
    return find_target(self, err);
}

static bool cleans_up_after_any(const struct subject *self, const struct program *program)
{
    if (!program->test || program->test->fixtures_cleanup.count == 0)
        return false;
    VEC_EACH (user, &program->serves)
        if (self->is_set_up[*user] || self->programs.items[*user].workload.stage == PROGRAM_ACTIVE)
            return true;
    return false;
}

void subject_close(struct subject *self)
{
    struct pool *pool = &self->run.plan.pool;
    pool->stop = pool->stop == STOP_TIME_MAX ? STOP_NONE : pool->stop;
    pool->deadline = clock_now() + CLEAN_UP_SECONDS;
    VEC_EACH (program, &self->programs)
        if (!self->is_set_up[program->roster.program->position] &&
            program != self->target.program && cleans_up_after_any(self, program->roster.program))
            run_fixture(self, program);
    VEC_EACH (program, &self->programs)
        arena_free(&program->roster.arena);
}

index_list subject_predecessors(struct subject *self)
{
    struct program_run *program = self->target.program;
    index_list before = {0};
    if (!program || !subject_can_choose(program))
        return before;
    if (!self->process)
        return self->target.index == CATALOG_NONE ? before : subject_listed_before(self, true);
    const result_list cases = lookup_cases_of(self->arena, self->job, self->process);
    /* Where the order did not show, any of the others may have come first. */
    bool shows_order = self->process->ordering.kind != ORDER_OWN ||
                       !program->roster.program->framework->needs_listing;
    VEC_EACH (result, &cases) {
        size_t index = subject_find_case(program, *result);
        if (*result == self->result && shows_order)
            break;
        if (index != CATALOG_NONE && *result != self->result)
            VEC_PUSH(self->arena, &before, index);
    }
    return before;
}

/* Such a case would end the process again before the target, and each costs a try to find out. */
static bool *find_deadly(struct subject *self)
{
    struct program_run *program = self->target.program;
    bool *is_deadly = ARENA_ARRAY(self->arena, bool, program->roster.catalog.cases.count + 1);
    VEC_EACH (result, &self->job->results) {
        if (!result->is_case || result->place.run != self->result->place.run ||
            !str_equal(result->program, self->result->program) ||
            (result->status != STATUS_CRASHED && result->status != STATUS_TIMEOUT))
            continue;
        size_t index = subject_find_case(program, result);
        if (index != CATALOG_NONE)
            is_deadly[index] = true;
    }
    return is_deadly;
}

index_list subject_listed_before(struct subject *self, bool only_selected)
{
    const struct program_run *program = self->target.program;
    const struct selection *selection = program->roster.selection;
    const bool *is_deadly = find_deadly(self);
    index_list before = {0};
    for (size_t i = 0; i < self->target.index && subject_can_choose(program); i++) {
        const struct test_case *test_case = &program->roster.catalog.cases.items[i];
        bool is_selected = selection->decisions[i].step == STEP_NONE;
        bool could_be =
            !test_case->disabled && !case_tags_match(test_case->tags, ".") &&
            select_case(&self->run.plan.selector, selection, test_case).step == STEP_NONE;
        if (!test_case->is_absent && !is_deadly[i] && (is_selected || (could_be && !only_selected)))
            VEC_PUSH(self->arena, &before, i);
    }
    return before;
}

struct ordering subject_ordering(const struct subject *self)
{
    return self->process ? self->process->ordering : (struct ordering){ORDER_LISTED, 0};
}
