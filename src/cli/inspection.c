#include "cli/inspection.h"

#include "cli/outputs.h"
#include "cli/recorder.h"
#include "plan/inspect.h"
#include "report/live.h"
#include "select/inventory_json.h"
#include "select/reselect.h"

struct collector {
    struct inspection *inspection;
    struct inventory *inventory;
};

static void fail_run(void *context, size_t run, const char *program, const char *message)
{
    const struct collector *collector = context;
    struct inspection *inspection = collector->inspection;
    collector->inventory->runs.items[run].has_failed = inspection->has_failed = true;
    if (!inspection->is_quiet)
        screen_print(inspection->screen, COLOUR_NONE, "rtest: %s: %s\n", program, message);
}

static void on_event(void *context, const struct event *event)
{
    const struct inspection *inspection = context;
    if (event->kind == EVENT_NOTICE &&
        (event->notice.in_summary || event->notice.verdict != VERDICT_PASSED))
        screen_print(inspection->screen, COLOUR_NONE, "rtest: %s: %s\n",
                     notice_kind(&event->notice), event->notice.message);
    else if ((event->kind == EVENT_NOTICE && !inspection->is_quiet) || event->kind == EVENT_IDLE)
        live_show(&(struct live){.screen = inspection->screen}, event);
}

bool inspection_open(struct inspection *inspection, struct arena *arena,
                     const struct arguments *arguments, struct error *err)
{
    const char *cases = argument_value(arguments, OPTION_CASES);
    inspection->arena = arena;
    inspection->arguments = arguments;
    inspection->screen = outputs_error_screen(arena, arguments);
    if (cases && argument_given(arguments, OPTION_SHARD))
        return FAIL(err, "--shard needs the build, and cannot go with --cases");
    if (!setup_read(arena, arguments, &inspection->project, &inspection->setup, err))
        return false;
    VEC_EACH (warning, &inspection->setup.warnings)
        screen_print(inspection->screen, COLOUR_NONE, "rtest: warning: %s\n", *warning);
    VEC_EACH (notice, &inspection->project.notices)
        screen_print(inspection->screen, COLOUR_NONE, "rtest: %s: %s\n", notice_kind(notice),
                     notice->message);
    return !cases || (inspection->saved = inventory_read_json(arena, cases, err));
}

static void reselect(struct collector *collector, const struct run_options *options,
                     const run_list *runs)
{
    struct inspection *inspection = collector->inspection;
    for (size_t i = 0; i < runs->count; i++) {
        const struct selector selector = plan_selector(inspection->arena, options, &runs->items[i]);
        struct error err;
        if (!reselect_run(inspection->saved, i, &selector, collector->inventory, &err))
            fail_run(collector, i,
                     str_or(argument_value(inspection->arguments, OPTION_CASES), "the listing"),
                     err.message);
        else if (collector->inventory->runs.items[i].has_failed)
            fail_run(collector, i, runs->items[i].name,
                     "its cases could not all be listed when they were saved");
    }
}

struct inventory *inspection_list(struct inspection *inspection, const run_list *runs,
                                  const rule_list *rules, struct error *err)
{
    struct collector collector = {inspection, inventory_create(inspection->arena, runs)};
    struct run_options options = inspection->setup.options;
    options.rules = *rules;
    if (inspection->saved) {
        reselect(&collector, &options, runs);
        return collector.inventory;
    }
    if (!inspection->project.directory) {
        error_write(err, "%s Without a build, --cases takes a saved listing.",
                    inspection->project.no_directory);
        return NULL;
    }
    struct workspace workspace = {.supervisor = inspection->setup.supervisor,
                                  .sink = {on_event, inspection},
                                  .devices = &options.devices,
                                  .reuse = options.reuse,
                                  .directory = inspection->project.directory,
                                  .scratch = recorder_make_scratch(inspection->arena, err)};
    if (!workspace.scratch)
        return NULL;
    inspect_runs(&(struct inspector){&options, &workspace, collector.inventory,
                                     inspection->wants_deselected, inspection->wants_notes,
                                     fail_run, &collector},
                 runs);
    return collector.inventory;
}

int inspection_finish(const struct inspection *inspection, struct writer *out, struct error *err)
{
    bool is_written = out && writer_close(out, err);
    return exit_code_of(inspection->has_failed ? VERDICT_FAILED
                        : is_written           ? VERDICT_PASSED
                                               : VERDICT_INCOMPLETE);
}
