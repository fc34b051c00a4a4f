#include "cli/command.h"

#include "cli/outputs.h"
#include "cli/setup.h"
#include "journal/export.h"

static int handle(struct arena *arena, const struct arguments *arguments, struct error *err)
{
    const char *path = argument_value(arguments, OPTION_EXPORT);
    if (!path) {
        error_write(err, "history needs --export FILE");
        return EXIT_USAGE;
    }
    str_list warnings = {0};
    struct history *history = history_create(arena, true);
    if (!setup_fill_history(arena, arguments, NULL, history, &warnings, err))
        return EXIT_USAGE;
    if (history_is_empty(history)) {
        error_write(err, "there are no times to export in %s; run some tests first",
                    argument_given(arguments, OPTION_HISTORY) ? "the --history files"
                                                              : setup_state_directory(arguments));
        return EXIT_EMPTY;
    }
    struct screen *screen = outputs_error_screen(arena, arguments);
    VEC_EACH (warning, &warnings)
        screen_print(screen, COLOUR_NONE, "rtest: warning: %s\n", *warning);
    struct writer *out = outputs_open(path, err);
    return out && export_history(history, out, err) ? EXIT_PASSED : EXIT_INCOMPLETE;
}

const struct cli_command command_history = {
    .name = "history",
    .bit = FOR_HISTORY,
    .usage = "--export FILE [OPTION...]",
    .summary = "Exports the times of the kept runs, for a CI cache",
    .example = "rtest history --export times.jsonl",
    .handle = handle,
};
