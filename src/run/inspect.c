#include "run/inspect.h"

#include "run/ctest_run.h"
#include "run/scheduler.h"
#include "run/sharding.h"

void inspect_plain(struct turn *turn)
{
    const struct inspector *inspector = turn->options->inspector;
    struct program program = {.name = turn->command.name};
    struct catalog catalog = {.arena = turn->arena};
    program_add_known_cases(&program, &catalog);
    inspector->inspect(inspector->context, turn->position, &program, &catalog,
                       &(struct decision){0});
}

static struct ctest_lister lister_for(struct turn *turn, const struct ctest_command *command)
{
    return (struct ctest_lister){turn->session->supervisor, &turn->command.launch, command,
                                 session_scratch(turn->session, turn->arena),
                                 turn->options->list_timeout};
}

static bool list_tests(struct turn *turn, const struct ctest_command *command, ctest_test_list *out)
{
    const struct ctest_lister lister = lister_for(turn, command);
    struct error err;
    if (ctest_list(turn->arena, &lister, out, &err))
        return true;
    turn_report_run(turn, STATUS_FAILED,
                    (struct detail){.message = str_format(
                                        turn->arena, "cannot list ctest's tests: %s", err.message)},
                    0);
    return false;
}

/* A test is often left out because it is broken, so failing to list it is no error. */
static void soften(void *context, const struct event *event)
{
    const struct event_sink *sink = context;
    if (event->kind == EVENT_RESULT)
        event_warning(sink, "%s, which ctest's selection leaves out: %s", event->result.program,
                      result_detail(&event->result)->message);
    else
        event_emit(sink, event);
}

static void inspect_deselected(struct turn *turn, const ctest_test_list *selected)
{
    struct arena *arena = turn->arena;
    struct ctest_command everything = {.directory = turn->command.ctest.directory};
    if (turn->command.ctest.config) {
        VEC_PUSH(arena, &everything.selection, "-C");
        VEC_PUSH(arena, &everything.selection, turn->command.ctest.config);
    }
    ctest_test_list all;
    if (turn->command.ctest.selection.count == everything.selection.count ||
        !list_tests(turn, &everything, &all))
        return;
    ctest_test_list others = {0};
    size_t next = 0;
    VEC_EACH (test, &all) {
        if (next < selected->count && str_equal(test->name, selected->items[next].name))
            next++;
        else
            VEC_PUSH(arena, &others, *test);
    }
    program_list programs = programs_from_ctest(arena, &turn->command, &others, 0, true);
    VEC_EACH (program, &programs)
        program->is_deselected = true;

    struct event_sink sink = turn->session->sink;
    turn->session->sink = (struct event_sink){soften, &sink};
    scheduler_run(turn, &programs, false);
    turn->session->sink = sink;
}

void inspect_ctest(struct turn *turn, bool case_mode)
{
    ctest_test_list tests;
    if (!list_tests(turn, &turn->command.ctest, &tests))
        return;
    const struct ctest_lister lister = lister_for(turn, &turn->command.ctest);
    bool shards_by_test = turn_is_sharded(turn) && ctest_needs_real_ctest(turn, &lister, &tests);
    program_list programs =
        programs_from_ctest(turn->arena, &turn->command, &tests, 0, !shards_by_test);
    sharding_apply(turn, &programs, !shards_by_test);
    /* As written, a discovered test's own filter overrides GTEST_FILTER. */
    VEC_EACH (program, &programs)
        if (!case_mode && program->discovered.count > 0)
            program->filter = NULL;
    scheduler_run(turn, &programs, false);
    if (turn->options->inspector->wants_deselected)
        inspect_deselected(turn, &tests);
}
