#include "cli/survey.h"

#include "cli/outputs.h"
#include "cli/recorder.h"
#include "os/clock.h"
#include "plan/inventory_json.h"
#include "plan/reselect.h"
#include "report/live.h"
#include "run/runner.h"

struct collector {
    struct survey *survey;
    struct inventory *inventory;
};

static void fail_run(const struct collector *collector, size_t run, const char *program,
                     const char *message)
{
    struct survey *survey = collector->survey;
    collector->inventory->runs.items[run].has_failed = survey->has_failed = true;
    if (!survey->is_quiet)
        screen_print(survey->screen, COLOUR_NONE, "rtest: %s: %s\n", program, message);
}

static void on_event(void *context, const struct event *event)
{
    const struct collector *collector = context;
    struct survey *survey = collector->survey;
    if (event->kind == EVENT_RESULT && result_verdict(&event->result) != VERDICT_PASSED)
        fail_run(collector, event->result.place.run, event->result.program,
                 result_detail(&event->result)->message);
    else if ((event->kind == EVENT_NOTICE && !survey->is_quiet) || event->kind == EVENT_IDLE)
        live_show(&(struct live){.screen = survey->screen}, event);
}

static void on_program(void *context, size_t run, const struct program *program,
                       const struct catalog *catalog, const struct decision *decisions)
{
    const struct collector *collector = context;
    inventory_add(collector->inventory, run, program, catalog, decisions);
}

bool survey_open(struct survey *survey, struct arena *arena, const struct arguments *arguments,
                 struct error *err)
{
    const char *cases = argument_value(arguments, OPTION_CASES);
    survey->arena = arena;
    survey->arguments = arguments;
    survey->screen = outputs_error_screen(arena);
    if (cases && argument_given(arguments, OPTION_SHARD))
        return FAIL(err, "--shard needs the build, and cannot go with --cases");
    if (!setup_read(arena, arguments, &survey->project, &survey->setup, err))
        return false;
    VEC_EACH (warning, &survey->setup.warnings)
        screen_print(survey->screen, COLOUR_NONE, "rtest: warning: %s\n", *warning);
    return !cases || (survey->saved = inventory_read_json(arena, cases, err));
}

static void reselect(const struct collector *collector, const struct run_options *options,
                     const run_list *runs)
{
    struct survey *survey = collector->survey;
    for (size_t i = 0; i < runs->count; i++) {
        const struct selector selector = runner_selector(survey->arena, options, &runs->items[i]);
        struct error err;
        if (!reselect_run(survey->saved, i, &selector,
                          options->wants_case_mode || selector.rules.count > 0,
                          collector->inventory, &err))
            fail_run(collector, i,
                     str_or(argument_value(survey->arguments, OPTION_CASES), "the listing"),
                     err.message);
        else if (collector->inventory->runs.items[i].has_failed)
            fail_run(collector, i, runs->items[i].name,
                     "its cases could not all be listed when they were saved");
    }
}

struct inventory *survey_list(struct survey *survey, const run_list *runs, const rule_list *rules,
                              struct error *err)
{
    struct collector collector = {survey, inventory_create(survey->arena, runs)};
    const struct inspector inspector = {on_program, &collector, survey->wants_deselected};
    struct run_options options = survey->setup.options;
    options.rules = *rules;
    options.inspector = &inspector;
    if (survey->saved) {
        reselect(&collector, &options, runs);
        return collector.inventory;
    }
    if (!survey->project.directory) {
        error_write(err, "%s Without a build, --cases takes a saved listing.",
                    survey->project.no_directory);
        return NULL;
    }
    struct session session = {.options = &options,
                              .supervisor = survey->setup.supervisor,
                              .sink = {on_event, &collector},
                              .directory = survey->project.directory,
                              .scratch = recorder_make_scratch(survey->arena, err),
                              .started = clock_now()};
    if (!session.scratch)
        return NULL;
    runner_run(&session, runs);
    inventory_finish(collector.inventory);
    return collector.inventory;
}

int survey_finish(const struct survey *survey, struct writer *out, struct error *err)
{
    bool is_written = out && writer_close(out, err);
    return exit_code_of(survey->has_failed ? VERDICT_FAILED
                        : is_written       ? VERDICT_PASSED
                                           : VERDICT_INCOMPLETE);
}
