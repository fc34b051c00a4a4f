#include "cli/command.h"

#include "cli/cluster.h"
#include "cli/outputs.h"
#include "cli/recorder.h"
#include "cli/setup.h"
#include "import/sccache.h"
#include "os/clock.h"
#include "os/slurm.h"
#include "report/github.h"
#include "report/summary.h"
#include "run/runner.h"

static struct job_header make_header(struct arena *arena, const struct arguments *arguments,
                                     const struct project *project,
                                     const struct run_options *options)
{
    struct job_header header = {
        .started = clock_wall(),
        .tags = options->conditions.tags,
        .sets = project->sets,
        .testset = project->testset ? project->testset->path : NULL,
        .directory = project->directory,
        .partial = options->filter || options->rerun || options->divider ||
                   project->unaffected_runs > 0 || argument_given(arguments, OPTION_NAME),
        .allows_empty = options->allow_empty,
        .shard = options->divider ? options->divider->shard : (struct shard){0},
        .projects = project->changes,
    };
    bool all_allow_empty = true;
    VEC_EACH (run, &project->runs) {
        VEC_PUSH(arena, &header.runs, run->name);
        all_allow_empty &= run->allow_empty;
    }
    header.allows_empty |= all_allow_empty;
    return header;
}

/* Returns whether a run refused the options. */
static bool run_locally(const struct project *project, const struct setup *setup,
                        const struct recorder *recorder, double started)
{
    struct session session = {
        .options = &setup->options,
        .supervisor = setup->supervisor,
        .sink = recorder->sink,
        .directory = project->directory,
        .logs = recorder->logs,
        .scratch = recorder->scratch,
        .started = started,
    };
    runner_run(&session, &project->runs);
    size_t strays = supervisor_end_strays(setup->supervisor);
    if (strays > 0)
        event_notice(&recorder->sink, VERDICT_PASSED,
                     "ended %zu process%s that the tests left running", strays,
                     strays == 1 ? "" : "es");
    return session.refused;
}

static enum verdict conclude(struct arena *arena, const struct arguments *arguments,
                             struct job *job, struct screen *screen)
{
    struct report report = {0};
    struct error err;
    VEC_PUSH(arena, &report.jobs, job);
    report_update(&report);
    screen_flush(screen);
    if (screen->copy && !logfile_is_whole(screen->copy, &err))
        outputs_add_notice(arena, &report, VERDICT_INCOMPLETE, err.message);
    outputs_write(arena, arguments, &report);
    if (report.summary.verdict != VERDICT_PASSED && job->header.testset) {
        screen_start_line(screen);
        screen_print(screen, COLOUR_NONE, "FAILED xml test suite!\n"); /* rtest.py's words */
    }
    github_publish(screen, &report);
    summary_print(screen, &report);
    if (screen->copy)
        logfile_close(screen->copy, &err);
    screen->copy = NULL;
    return report.summary.verdict;
}

static bool prepare(struct arena *arena, const struct arguments *arguments, struct project *project,
                    struct setup *setup, struct error *err)
{
    if (!project_load(arena, arguments, project, err) ||
        !setup_read(arena, arguments, project, setup, err) ||
        !runner_check(&setup->options, &project->runs, err))
        return false;
    if (argument_given(arguments, OPTION_SLURM))
        return argument_count(arguments, OPTION_SLURM, 1, MOST_SHARDS, &setup->slurm_shards, err) &&
               (slurm_is_installed(arena, err) || argument_blame(OPTION_SLURM, err));
    if (argument_given(arguments, OPTION_SBATCH))
        return FAIL(err, "--sbatch needs --slurm");
    if (!setup->options.history &&
        (setup->options.jobs > 0 || argument_given(arguments, OPTION_HISTORY)))
        return (setup->options.history =
                    setup_history(arena, arguments, &project->sets, &setup->warnings, err)) != NULL;
    return true;
}

static int handle(struct arena *arena, const struct arguments *arguments, struct error *err)
{
    double started = clock_now();
    struct screen *screen = outputs_screen(arena, arguments, err);
    struct project project;
    struct setup setup;
    if (!screen || !prepare(arena, arguments, &project, &setup, err))
        return EXIT_USAGE;

    const struct job_header header = make_header(arena, arguments, &project, &setup.options);
    struct recorder recorder;
    if (!recorder_start(&recorder, arena, arguments, screen, &header, err))
        return EXIT_INCOMPLETE;
    VEC_EACH (warning, &setup.warnings)
        event_warning(&recorder.sink, "%s", *warning);
    if (project.changes_note)
        event_notice(&recorder.sink, VERDICT_PASSED, "%s", project.changes_note);
    bool needs_directory = project.runs.count > 0 || project.unaffected_runs == 0;
    if (!project.directory && needs_directory) {
        screen_print(screen, COLOUR_NONE, "ERROR: %s\n",
                     project.no_directory); /* rtest.py's words */
        event_notice(&recorder.sink, VERDICT_FAILED, "%s", project.no_directory);
    }
    bool refused = false;
    if (setup.slurm_shards > 0 && project.directory && project.runs.count > 0)
        cluster_run(arena, arguments, setup.slurm_shards, setup.supervisor, &recorder);
    else
        refused = run_locally(&project, &setup, &recorder, started);
    if (argument_given(arguments, OPTION_FAIL_TEST))
        event_notice(&recorder.sink, VERDICT_FAILED, "--fail_test asks for a failure");
    struct job_footer footer = {.seconds = clock_now() - started};
    const char *statistics = argument_value(arguments, OPTION_SCCACHE_STATS);
    struct error unreadable;
    if (statistics && !sccache_read(statistics, &footer.cache, &unreadable))
        event_warning(&recorder.sink, "--sccache-stats: %s", unreadable.message);
    recorder_finish(&recorder, footer);
    enum verdict verdict = conclude(arena, arguments, recorder.job, screen);
    return refused ? EXIT_USAGE : exit_code_of(verdict);
}

const struct cli_command command_run = {
    .name = "run",
    .bit = FOR_RUN,
    .usage = "-t SET [OPTION...]\n[OPTION...] -- COMMAND...",
    .summary = "Runs a set of ./rtest.xml, or one command",
    .example = "rtest -t smoke -j8 --junit report.xml",
    .handle = handle,
};
