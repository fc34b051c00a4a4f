#include "job/idle_tests.h"

#include "os/env.h"

static bool has_cases(const struct program *program)
{
    return program->framework && program->test;
}

static bool is_idle(const struct run *run, const struct program_run *self)
{
    return has_cases(self->roster.program) &&
           self->roster.selected + self->roster.dropped + self->ledger.own_places.count == 0 &&
           select_may_run(&run->plan.selector, self->roster.selection);
}

static const char *selection_of(const struct program *program)
{
    return has_cases(program) ? str_or(program->request.filter, program->request.spec) : NULL;
}

static bool has_runs_filter(const struct run *run, const struct program *program)
{
    const char *variable = program->framework->filter_variable;
    return variable && env_get(&run->plan.command.launch.env, variable);
}

static bool may_be_empty(const struct run *run, const struct program *program, struct map *users)
{
    const struct plan *plan = &run->plan;
    const char *selection = selection_of(program);
    return !selection || *map_counter(plan->arena, users, selection) > 1 ||
           has_runs_filter(run, program) || program->request.may_run_nothing ||
           program->request.sharding || plan->spec->allow_empty || plan->options->allow_empty;
}

/* A filter is not at fault for selecting cases that their source turns off. Those get their results
 * here. Where only the program can apply the filter, any such case may be among them. */
static bool selects_disabled_cases(struct run *run, struct selection *selection)
{
    const struct framework *framework = selection->program->framework;
    const struct outcome skip = {.status = STATUS_SKIPPED, .message = framework->disabled_reason};
    bool has_any = false;
    selection_free_cases(selection);
    selection->listing.state = LISTING_PENDING;
    plan_list_cases(&run->plan, &(selection_list){selection, 1, 1});
    for (size_t i = 0; selection->decisions && i < selection->listing.catalog.cases.count; i++) {
        const struct test_case *test_case = &selection->listing.catalog.cases.items[i];
        bool is_selected = selection->decisions[i].step == STEP_DISABLED;
        has_any |= is_selected || (test_case->disabled && framework->needs_listing);
        if (!is_selected)
            continue;
        struct detail detail;
        struct result result = outcome_to_result(&skip, NULL, &detail);
        result.place.index = (uint32_t)i;
        run_report_case(run, selection->program, test_case, result, NULL);
    }
    return has_any;
}

static void report_not_run(struct run *run, const struct program *program)
{
    const struct outcome outcome = {
        .status = STATUS_NOT_RUN,
        .message = str_format(run->plan.arena,
                              "its own filter selects no case: %s\n"
                              "If that is intended, pass " ALLOW_EMPTY_OPTION ".",
                              selection_of(program))};
    struct detail detail;
    run_report(run, program, outcome_to_result(&outcome, NULL, &detail));
}

void idle_tests_report(struct run *run, const program_run_list *programs)
{
    struct map users = {0};
    const char *first = NULL;
    size_t idle = 0;
    size_t tests = 0;
    bool is_expected = true;
    if (run->results == 0) /* the run is empty, and says so */
        return;
    VEC_EACH (self, programs)
        if (selection_of(self->roster.program))
            ++*map_counter(run->plan.arena, &users, selection_of(self->roster.program));
    VEC_EACH (self, programs) {
        const struct program *program = self->roster.program;
        tests += has_cases(program);
        if (!is_idle(run, self))
            continue;
        if (!may_be_empty(run, program, &users) &&
            !selects_disabled_cases(run, self->roster.selection)) {
            report_not_run(run, program);
            continue;
        }
        idle++;
        first = str_or(first, program->name);
        is_expected &= has_runs_filter(run, program);
    }
    if (idle > 0 && (idle == tests || !is_expected))
        event_warning(run->sink, "%zu of ctest's tests passed without running any case, such as %s",
                      idle, first);
}
