#include "plan/inspect.h"

#include "plan/notes.h"
#include "plan/reuse.h"

/* Why the program's cases are unknown, or NULL. */
static const char *find_fault(const struct plan *plan, const struct selection *selection)
{
    const struct program *program = selection->program;
    const struct listing *listing = &selection->listing;
    if (program->fault && !program_is_disabled(program))
        return program->fault;
    if (listing->state == LISTING_PENDING)
        return program_is_missing(program) ? CTEST_MISSING_PROGRAM : plan->pool.stop_reason;
    return listing->fault.status == STATUS_SKIPPED ? NULL : listing->fault.message;
}

static void add_program(struct inventory *inventory, struct plan *plan, size_t run,
                        struct selection *selection)
{
    inventory_add(inventory, run, selection);
    if (plan->pool.workspace->reuse && !selection->program->is_deselected)
        VEC_LAST(&inventory->programs)->reuse =
            plan_explain_reuse(inventory->arena, plan, selection);
}

static void add_programs(const struct inspector *inspector, struct plan *plan, size_t run,
                         selection_list *programs)
{
    plan_list_cases(plan, programs);
    VEC_EACH (selection, programs) {
        const struct program *program = selection->program;
        if (!select_may_run(&plan->selector, selection))
            continue;
        const char *fault = find_fault(plan, selection);
        inspector->inventory->runs.items[run].lacks_deselected |= fault && program->is_deselected;
        if (!fault && selection->listing.state == LISTING_DONE)
            add_program(inspector->inventory, plan, run, selection);
        else if (fault && program->is_deselected) /* which it often is because it is broken */
            event_warning(&inspector->workspace->sink, "%s, which ctest's selection leaves out: %s",
                          program->name, fault);
        else if (fault)
            inspector->fail(inspector->context, run, program->name, fault);
    }
}

static bool add_deselected(const struct inspector *inspector, struct plan *plan, size_t run,
                           struct error *err)
{
    ctest_test_list tests;
    if (!discover_deselected_tests(plan->arena, &plan->suite, &tests, err))
        return false;
    struct inventory *inventory = inspector->inventory;
    inventory->runs.items[run].tree = str_copy(inventory->arena, plan->command.ctest.directory);
    inventory_add_tests(inventory, run, &plan->suite.tests);
    inventory_add_tests(inventory, run, &tests);
    program_list programs = plan_ctest_programs(plan, &tests, true);
    VEC_EACH (program, &programs)
        program->is_deselected = true;
    selection_list selections = selections_create(plan->arena, &plan->selector, &programs);
    add_programs(inspector, plan, run, &selections);
    return true;
}

static void read_notes(struct notes *notes, const struct plan *plan)
{
    notes_read_plan(notes, plan);
    VEC_EACH (selection, &plan->programs)
        if (select_may_run(&plan->selector, selection))
            notes_read_program(notes, plan, selection->program, false);
}

static bool inspect_run(const struct inspector *inspector, struct plan *plan, size_t run,
                        struct notes *notes, struct error *err)
{
    const struct command *command = &plan->command;
    if (!plan_read_command(plan, err))
        return false;
    if (command->kind == COMMAND_BLANK)
        return true;
    if (command->missing)
        return FAIL(err, "%s", command_describe_missing(plan->arena, plan->spec, command));
    /* Shards of a delegated run hold whole tests, so there each stays a program of its own. */
    plan_find_programs(plan, !plan_is_sharded(plan) || plan->mode != MODE_DELEGATED);
    if (inspector->wants_notes && command->kind == COMMAND_CTEST)
        read_notes(notes, plan);
    add_programs(inspector, plan, run, &plan->programs);
    return !inspector->wants_deselected || command->kind != COMMAND_CTEST ||
           add_deselected(inspector, plan, run, err);
}

void inspect_runs(const struct inspector *inspector, const run_list *runs)
{
    struct arena arena = {0};
    struct notes notes = {.arena = &arena};
    for (size_t run = 0; run < runs->count; run++) {
        const struct run_spec *spec = &runs->items[run];
        if (!plan_is_wanted(inspector->options, spec))
            continue;
        if (plan_lacks_vram(inspector->options, spec)) {
            event_note(&inspector->workspace->sink, "run '%s' is left out: %s", spec->name,
                       gpu_choice_skip_reason(&arena, &inspector->options->gpus, spec->vram_min));
            continue;
        }
        struct arena scratch = {0};
        struct plan plan;
        struct error err;
        plan_init(&plan, &scratch, inspector->options, inspector->workspace, spec, 0);
        if (pool_is_stopped(&plan.pool))
            inspector->fail(inspector->context, run, spec->name, plan.pool.stop_reason);
        else if (!inspect_run(inspector, &plan, run, &notes, &err))
            inspector->fail(inspector->context, run, plan_name(&plan), err.message);
        arena_free(&scratch);
    }
    notes_emit(&notes, &inspector->workspace->sink);
    inventory_finish(inspector->inventory);
    arena_free(&arena);
}
