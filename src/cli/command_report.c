#include "cli/command.h"

#include "cli/outputs.h"
#include "cli/setup.h"
#include "import/import.h"
#include "journal/state.h"
#include "report/summary.h"

static void read_jobs(struct arena *arena, const str_list *paths, struct report *report)
{
    VEC_EACH (path, paths) {
        struct job *job = job_create(arena);
        const struct event_sink sink = job_sink(job);
        struct error err;
        job->source = *path;
        if (import_read(*path, &sink, &err))
            VEC_PUSH(arena, &report->jobs, job);
        else
            outputs_add_notice(arena, report, VERDICT_INCOMPLETE, err.message);
    }
}

static int handle(struct arena *arena, const struct arguments *arguments, struct error *err)
{
    struct screen *screen = outputs_screen(arena, arguments, err);
    if (!screen)
        return EXIT_USAGE;
    str_list paths = arguments->operands;
    str_list_append(arena, &paths, &arguments->words);
    if (paths.count == 0) {
        paths = state_journals(arena, setup_state_directory(arguments));
        paths.count = MIN(paths.count, 1);
    }
    if (paths.count == 0) {
        error_write(err, "there is no earlier run in %s; name the files to report on",
                    setup_state_directory(arguments));
        return EXIT_USAGE;
    }
    struct report report = {0};
    read_jobs(arena, &paths, &report);
    report_update(&report);
    outputs_write(arena, arguments, &report);
    summary_print(screen, &report);
    return exit_code_of(report.summary.verdict);
}

const struct cli_command command_report = {
    .name = "report",
    .bit = FOR_REPORT,
    .usage = "[OPTION...] [FILE...]",
    .summary = "Merges results into reports; without a file, the last run's",
    .example = "rtest report results/*.jsonl --markdown comment.md --html report.html",
    .takes_operands = true,
    .handle = handle,
};
