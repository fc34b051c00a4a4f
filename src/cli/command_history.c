#include "cli/command.h"

#include "cli/home.h"
#include "cli/outputs.h"
#include "cli/setup.h"
#include "journal/export.h"
#include "report/trends.h"

static int export_times(struct arena *arena, const struct arguments *arguments, const char *path,
                        struct error *err)
{
    if (arguments->operands.count > 0 || argument_given(arguments, OPTION_JSON)) {
        error_write(err, "--export writes the times of all cases, and takes no CASE and no --json");
        return EXIT_USAGE;
    }
    str_list warnings = {0};
    struct history *history = history_create(arena, true);
    if (!setup_fill_history(arena, arguments, NULL, history, &warnings, err))
        return EXIT_USAGE;
    if (history_is_empty(history)) {
        error_write(err, "there are no times to export in %s; run some tests first",
                    argument_given(arguments, OPTION_HISTORY) ? "the --history files"
                                                              : home_state_directory(arguments));
        return EXIT_EMPTY;
    }
    struct screen *screen = outputs_error_screen(arena, arguments);
    VEC_EACH (warning, &warnings)
        screen_print(screen, COLOUR_NONE, "rtest: warning: %s\n", *warning);
    struct writer *out = outputs_open(path, err);
    return out && export_history(history, out, err) ? EXIT_PASSED : EXIT_INCOMPLETE;
}

static bool read_trends(struct trends *trends, const struct arguments *arguments, struct error *err)
{
    const str_list paths = setup_journals(trends->arena, arguments);
    VEC_EACH (path, &paths)
        if (!trends_add(trends, *path, err) && argument_given(arguments, OPTION_HISTORY))
            return argument_blame(OPTION_HISTORY, err);
    return true;
}

static int handle(struct arena *arena, const struct arguments *arguments, struct error *err)
{
    const char *json = argument_value(arguments, OPTION_JSON);
    if (argument_given(arguments, OPTION_EXPORT))
        return export_times(arena, arguments, argument_value(arguments, OPTION_EXPORT), err);
    struct trends trends = {0};
    for (int pass = 0; pass < 2 && trends.cases.count == 0; pass++) {
        trends = (struct trends){arena, &arguments->operands, .by_substring = pass == 1};
        if (!read_trends(&trends, arguments, err))
            return EXIT_USAGE;
    }
    if (trends.cases.count == 0) {
        error_write(err,
                    trends.jobs > 0 && arguments->operands.count > 0
                        ? "no case of those runs matches %s"
                        : "there are no results yet; run some tests first%s",
                    trends.jobs > 0 ? str_join(arena, &arguments->operands, " or ") : "");
        return EXIT_EMPTY;
    }
    if (!json) {
        trends_print(outputs_screen(arena, arguments), &trends);
        return EXIT_PASSED;
    }
    struct writer *out = outputs_open(json, err);
    if (out)
        json_write(out, arena, trends_to_json(&trends));
    return out && writer_close(out, err) ? EXIT_PASSED : EXIT_INCOMPLETE;
}

const struct cli_command command_history = {
    .name = "history",
    .bit = FOR_HISTORY,
    .usage = "[OPTION...] [CASE...]\n--export FILE [OPTION...]",
    .summary = "Shows outcomes and times over the kept runs, or exports the times",
    .example = "rtest history 'Scan.*'",
    .takes_operands = true,
    .handle = handle,
};
