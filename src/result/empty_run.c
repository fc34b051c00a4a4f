#include "result/empty_run.h"

#include "base/suggest.h"
#include "select/hint.h"

/* For a selection by name or by label that ctest found no test for. */
static const char *hint_for_ctest(struct plan *plan)
{
    struct arena *arena = plan->arena;
    const str_list *selection = &plan->command.ctest.selection;
    ctest_test_list others;
    struct error ignored;
    if (!discover_deselected_tests(arena, &plan->suite, &others, &ignored) || others.count == 0)
        return NULL;
    str_list names = {0};
    VEC_EACH (test, &others) {
        VEC_PUSH(arena, &names, test->name);
        VEC_EACH (label, &test->labels)
            str_list_add_once(arena, &names, *label);
    }
    return str_format(arena, "ctest has no test for '%s'%s", str_join(arena, selection, " "),
                      suggest(arena, *VEC_LAST(selection), &names));
}

static const char *find_hint(struct plan *plan)
{
    if (plan->spec->why_empty)
        return plan->spec->why_empty;
    if (plan->command.kind == COMMAND_CTEST && plan->suite.tests.count == 0)
        return hint_for_ctest(plan);
    bool has_filter = false;
    VEC_EACH (selection, &plan->programs)
        has_filter |= selection->program->filter || selection->program->request.spec;
    if (has_filter)
        plan_list_cases(plan, &plan->programs);
    return hint_for_filter(plan->arena, &plan->selector, &plan->programs, STEP_FILTER);
}

static void report_emptiness(struct run *run)
{
    struct plan *plan = &run->plan;
    const struct run_spec *spec = plan->spec;
    const char *allowance = spec->allow_empty            ? "allow-empty"
                            : plan->options->allow_empty ? ALLOW_EMPTY_OPTION
                                                         : NULL;
    const char *what = emptiness_describe_run(plan->arena, spec->name);
    const char *hint = allowance ? NULL : find_hint(plan);
    const struct notice notice = emptiness_notice(
        plan->arena, hint ? str_format(plan->arena, "%s (%s)", what, hint) : what, allowance,
        spec->element ? "pass " ALLOW_EMPTY_OPTION " or put allow-empty=\"true\" on the run"
                      : "pass " ALLOW_EMPTY_OPTION);
    event_emit(run->sink, &(struct event){EVENT_NOTICE, .notice = notice});
}

static bool selects_nothing(const struct run *run, size_t dropped)
{
    struct selection_count count = run->count;
    count.left_out += dropped;
    return emptiness_of(&count) == NOTHING_SELECTED;
}

static void emit_division(const struct run *run)
{
    const struct plan *plan = &run->plan;
    bool allows_empty = plan->options->allow_empty;
    struct division division = plan->division;
    division.run = run->position;
    if (run->inner_divisions)
        division.fingerprint =
            hash_format(plan->arena, hash_text(run->inner_divisions, division.fingerprint));
    division.is_empty = !allows_empty && !plan->spec->allow_empty &&
                        selects_nothing(run, run->dropped - run->elsewhere);
    division.filter_left_none =
        !allows_empty && plan->options->filter && run->results == run->fixture_results;
    event_emit(run->sink, &(struct event){EVENT_DIVISION, .division = division});
}

void empty_run_check(struct run *run)
{
    struct totals *totals = run->totals;
    const struct plan *plan = &run->plan;
    totals->selected += run->results - (run->dropped > 0 ? run->fixture_results : 0) +
                        plan->division.total - plan->division.own;
    if (totals->selected == 0 && !totals->filter_hint)
        totals->filter_hint =
            str_copy(totals->notes.arena,
                     hint_for_filter(plan->arena, &plan->selector, &plan->programs, STEP_OPTION));
    if (selects_nothing(run, run->dropped))
        report_emptiness(run);
    if (plan->division.fingerprint)
        emit_division(run);
}
