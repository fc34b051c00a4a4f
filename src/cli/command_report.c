#include "cli/command.h"

#include "cli/outputs.h"
#include "cli/setup.h"
#include "import/import.h"
#include "journal/state.h"
#include "report/baseline.h"
#include "report/github.h"
#include "report/matrix.h"
#include "report/summary.h"
#include "shard/merge.h"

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
    shards_merge_all(arena, &report->jobs);
}

static bool expect_jobs(struct arena *arena, const char *path, struct report *report,
                        struct error *err)
{
    const cJSON *expected = json_read_file(arena, path, err);
    return expected &&
           (matrix_add_missing(arena, report, expected, err) || FAIL_CONTEXT(err, "%s:1", path));
}

/* The baseline's own faults are no part of this verdict, but a damaged file is. */
static void compare_with(struct arena *arena, const str_list *paths, struct report *report)
{
    struct report *earlier = ARENA_NEW(arena, struct report);
    read_jobs(arena, paths, earlier);
    report_update(earlier);
    VEC_EACH (notice, &earlier->notices)
        outputs_add_notice(arena, report, notice->verdict,
                           str_concat(arena, "--baseline: ", notice->message, ""));
    VEC_EACH (job, &earlier->jobs)
        VEC_EACH (notice, &(*job)->notices)
            if ((*job)->source &&
                str_starts(notice->message, str_concat(arena, (*job)->source, ":", "")))
                outputs_add_notice(arena, report, MIN(notice->verdict, VERDICT_INCOMPLETE),
                                   str_concat(arena, "--baseline: ", notice->message, ""));
    report->baseline = earlier->jobs.count ? baseline_compare(arena, report, earlier) : NULL;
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
    const char *expected = argument_value(arguments, OPTION_EXPECT_JOBS);
    if (expected && !expect_jobs(arena, expected, &report, err))
        return EXIT_USAGE;
    report_update(&report);
    compare_with(arena, &arguments->values[OPTION_BASELINE], &report);
    outputs_write(arena, arguments, &report);
    github_publish(screen, &report);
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
