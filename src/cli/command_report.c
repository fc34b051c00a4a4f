#include "cli/command.h"

#include "cli/home.h"
#include "cli/outputs.h"
#include "cli/setup.h"
#include "import/import.h"
#include "journal/state.h"
#include "judge/emptiness.h"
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
        if (import_read(*path, &sink, &err) &&
            (!job->header.is_history ||
             FAIL(&err, "%s:1: it holds only times for --history, and no results", *path)))
            VEC_PUSH(arena, &report->jobs, job);
        else
            outputs_add_notice(arena, report, VERDICT_INCOMPLETE, err.message);
    }
    shards_merge_all(arena, &report->jobs);
}

/* Other tools write a file for each program, so their tests are judged together, as a job's are. */
static void judge_emptiness(struct arena *arena, struct report *report, bool allows_empty)
{
    struct selection_count imported = {0};
    VEC_EACH (job, &report->jobs) {
        job_settle(*job);
        for (size_t i = 0; (*job)->footer.is_imported && i < (*job)->results.count; i++)
            selection_count_add(&imported, &(*job)->results.items[i]);
        for (size_t i = 0; allows_empty && i < (*job)->notices.count; i++)
            emptiness_accept(arena, &(*job)->notices.items[i]);
    }
    if (emptiness_of(&imported) == ALL_SKIPPED)
        VEC_PUSH(arena, &report->notices,
                 emptiness_all_skipped(arena, allows_empty ? ALLOW_EMPTY_OPTION : NULL,
                                       "pass " ALLOW_EMPTY_OPTION));
}

static bool expect_jobs(struct arena *arena, const char *path, struct report *report,
                        struct error *err)
{
    const cJSON *expected = json_read_file_as_written(arena, path, err);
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
    VEC_EACH (job, &earlier->jobs) {
        VEC_EACH (notice, &(*job)->notices)
            if (notice->is_damage)
                outputs_add_notice(arena, report, notice->verdict,
                                   str_concat(arena, "--baseline: ", notice->message, ""));
        if ((*job)->source && !(*job)->finished)
            outputs_add_notice(
                arena, report, VERDICT_INCOMPLETE,
                str_concat(arena, "--baseline: ", (*job)->source, ": the journal is cut off"));
    }
    report->baseline = earlier->jobs.count ? baseline_compare(arena, report, earlier) : NULL;
}

static int handle(struct arena *arena, const struct arguments *arguments, struct error *err)
{
    struct screen *screen = outputs_screen(arena, arguments);
    str_list paths = arguments->operands;
    str_list_append(arena, &paths, &arguments->words);
    if (paths.count == 0)
        VEC_PUSH(arena, &paths, state_last_journal(arena, home_state_directory(arguments), err));
    if (!paths.items[0])
        return EXIT_USAGE;

    struct report report = {0};
    read_jobs(arena, &paths, &report);
    const char *expected = argument_value(arguments, OPTION_EXPECT_JOBS);
    if (expected && !expect_jobs(arena, expected, &report, err))
        return EXIT_USAGE;
    judge_emptiness(arena, &report, argument_given(arguments, OPTION_ALLOW_EMPTY));
    report_update(&report);
    compare_with(arena, &arguments->values[OPTION_BASELINE], &report);
    outputs_write(arena, arguments, &report);
    github_publish(screen, &report);
    summary_print(screen, &report,
                  &(struct summary_style){.is_verbose = argument_given(arguments, OPTION_VERBOSE)});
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
