#include "cli/command.h"

#include "base/text.h"
#include "cli/build.h"
#include "cli/header.h"
#include "cli/home.h"
#include "cli/outputs.h"
#include "cli/recorder.h"
#include "cli/reuse.h"
#include "cli/setup.h"
#include "format/shell.h"
#include "import/sccache.h"
#include "job/rounds.h"
#include "journal/failures.h"
#include "journal/state.h"
#include "os/clock.h"
#include "os/host.h"
#include "os/path.h"
#include "os/slurm.h"
#include "report/github.h"
#include "report/summary.h"
#include "reuse/reuse.h"
#include "shard/cluster.h"
#include "task/gpu_roll.h"

enum {
    CITED_OPTIONS_LIMIT = 300
};

/* Returns whether a run refused the options. */
static bool run_locally(const struct arguments *arguments, const struct project *project,
                        const struct setup *setup, const struct recorder *recorder, double started)
{
    struct runner runner = {
        .arena = recorder->arena,
        .options = &setup->options,
        .workspace = {.supervisor = setup->supervisor,
                      .handover = arguments->handover,
                      .omits_stacks = setup->options.omits_stacks,
                      .on_timeout = setup->options.on_timeout,
                      .reuse = setup->options.reuse,
                      .sink = recorder->sink,
                      .devices = &setup->options.devices,
                      .directory = project->directory,
                      .gpu_memory = setup_gpu_memory(recorder->arena, setup, &recorder->sink),
                      .logs = recorder->logs,
                      .scratch = recorder->scratch,
                      .started = started,
                      .stop_reason =
                          recorder->job->header.build_failed ? "it was not built" : NULL},
    };
    gpu_roll_begin(&runner.workspace);
    bool repeats = repetition_is_asked(&setup->options.repetition) && !runner.workspace.stop_reason;
    (repeats ? rounds_run : runner_run)(&runner, &project->runs);
    if (setup->options.reuse)
        reuse_close(setup->options.reuse, &recorder->sink);
    size_t strays = supervisor_end_strays(setup->supervisor);
    if (strays > 0)
        event_notice(&recorder->sink, VERDICT_PASSED,
                     "ended %zu process%s that the tests left running", strays,
                     strays == 1 ? "" : "es");
    return runner.totals.has_refused;
}

static void run_on_cluster(const struct arguments *arguments, const struct setup *setup,
                           const struct recorder *recorder)
{
    static const enum option_id passed_on[] = {
        OPTION_TEST,          OPTION_EMULATION,
        OPTION_NAME,          OPTION_FILE,
        OPTION_ARGUMENT,      OPTION_DEBUG,
        OPTION_INSTALL_DIR,   OPTION_TEST_DIR,
        OPTION_CI_LABELS,     OPTION_TAG,
        OPTION_FILTER,        OPTION_RERUN_FAILED,
        OPTION_CHANGED_SINCE, OPTION_JOBS,
        OPTION_DEVICES,       OPTION_SPLIT,
        OPTION_RETRIES,       OPTION_CASE_TIMEOUT,
        OPTION_LIST_TIMEOUT,  OPTION_HISTORY,
        OPTION_FAIL_FAST,     OPTION_FAIL_ON_FLAKY,
        OPTION_FAIL_ON_SKIP,  OPTION_ALLOW_EMPTY,
        OPTION_LAUNCHER,      OPTION_FRAMEWORK,
        OPTION_OVERLAP_RUNS,  OPTION_REPEAT,
        OPTION_UNTIL_FAIL,    OPTION_CATEGORY,
        OPTION_ON_TIMEOUT,    OPTION_NO_STACKS,
        OPTION_MAX_FAIL,      OPTION_TIMEOUT_FACTOR,
    };
    struct arena *arena = recorder->arena;
    if (!recorder->logs) {
        event_notice(&recorder->sink, VERDICT_INCOMPLETE,
                     "--slurm needs a --state-dir that it can write and that the nodes share");
        return;
    }
    struct cluster_request request = {.shards = setup->slurm_shards,
                                      .sbatch_arguments = &arguments->values[OPTION_SBATCH],
                                      .folder = path_join(arena, recorder->logs, "slurm"),
                                      .supervisor = setup->supervisor,
                                      .sink = &recorder->sink,
                                      .job = recorder->job};
    VEC_PUSH(arena, &request.command, str_or(host_own_program(arena), "rtest"));
    VEC_PUSH(arena, &request.command, "run");
    arguments_repeat(arena, arguments, passed_on, COUNT_OF(passed_on), &request.command);
    reuse_repeat_options(arena, arguments, &request.command);
    if (setup->options.seed > 0)
        VEC_PUSH(arena, &request.command, str_format(arena, "--shuffle=%u", setup->options.seed));
    if (arguments->has_words)
        VEC_PUSH(arena, &request.words, "--");
    str_list_append(arena, &request.words, &arguments->words);
    cluster_run(arena, &request);
}

/* A call of rtest that works on this job, or NULL if the job left nothing to work from. */
static const char *follow_up(const struct arguments *arguments, const struct setup *setup,
                             const struct recorder *recorder, const char *command)
{
    struct arena *arena = recorder->arena;
    str_list words = {0};
    arguments_repeat(arena, arguments, &(enum option_id){OPTION_STATE_DIR}, 1, &words);
    return recorder->logs ? shell_for_user(arena, str_format(arena, "%s %s%s%s",
                                                             setup->options.invocation.program,
                                                             command, words.count > 0 ? " " : "",
                                                             shell_join(arena, &words)))
                          : NULL;
}

static enum verdict conclude(const struct arguments *arguments, const struct setup *setup,
                             const struct recorder *recorder)
{
    struct arena *arena = recorder->arena;
    struct screen *screen = recorder->live.screen;
    struct report report = {0};
    struct error err;
    VEC_PUSH(arena, &report.jobs, recorder->job);
    report_update(&report);
    screen_flush(screen);
    if (screen->copy && !logfile_is_whole(screen->copy, &err))
        outputs_add_notice(arena, &report, VERDICT_INCOMPLETE, err.message);
    outputs_write(arena, arguments, &report);
    if (report.summary.verdict != VERDICT_PASSED && recorder->live.has_banners) {
        screen_start_line(screen);
        screen_print(screen, COLOUR_NONE, "FAILED xml test suite!\n"); /* rtest.py's words */
    }
    if (!arguments->handover) /* the outer rtest publishes these results with its own */
        github_publish(screen, &report);
    summary_print(screen, &report,
                  &(struct summary_style){
                      .is_verbose = argument_given(arguments, OPTION_VERBOSE),
                      .verbose_command = follow_up(arguments, setup, recorder, "report -v"),
                      .diagnosis = follow_up(arguments, setup, recorder, "diagnose"),
                      .warnings_in_sight = live_warnings_in_sight(&recorder->live)});
    if (screen->copy)
        logfile_close(screen->copy, &err);
    screen->copy = NULL;
    return report.summary.verdict;
}

static bool prepare(struct arena *arena, const struct arguments *arguments, enum build_state state,
                    struct project *project, struct setup *setup, struct error *err)
{
    if (!project_load_when(arena, arguments, state, project, err) ||
        !setup_read(arena, arguments, project, setup, err) ||
        !runner_check(&setup->options, &project->runs, err))
        return false;
    if (argument_given(arguments, OPTION_SLURM))
        return argument_count(arguments, OPTION_SLURM, 1, MOST_SHARDS, &setup->slurm_shards, err) &&
               (slurm_is_installed(arena, err) || argument_blame(OPTION_SLURM, err));
    if (argument_given(arguments, OPTION_SBATCH))
        return FAIL(err, "--sbatch needs --slurm");
    if (argument_given(arguments, OPTION_HISTORY) && setup->options.jobs == 0 &&
        !setup->options.divider && !setup->options.rerun)
        VEC_PUSH(arena, &setup->warnings,
                 "--history has no effect without -j, --devices, shards or --rerun-failed");
    if (!setup->options.history &&
        (setup->options.jobs > 0 || argument_given(arguments, OPTION_HISTORY)))
        return (setup->options.history =
                    setup_history(arena, arguments, &project->sets, &setup->warnings, err)) != NULL;
    return true;
}

static void announce(const struct arguments *arguments, const struct project *project,
                     const struct setup *setup, const struct recorder *recorder)
{
    static const enum option_id narrowing[] = {OPTION_NAME, OPTION_FILTER, OPTION_RERUN_FAILED};
    struct arena *arena = recorder->arena;
    str_list words = {0};
    arguments_repeat(arena, arguments, narrowing, COUNT_OF(narrowing), &words);
    if (arguments->inherited.count > 0)
        event_status(
            &recorder->sink, "as in the last run: %s",
            text_one_line(arena, shell_join(arena, &arguments->inherited), CITED_OPTIONS_LIMIT));
    VEC_EACH (warning, &setup->warnings)
        event_warning(&recorder->sink, "%s", *warning);
    /* Under Slurm, each shard says what it chose. */
    for (size_t i = 0; i < project->notices.count && setup->slurm_shards == 0; i++)
        event_emit(&recorder->sink,
                   &(struct event){EVENT_NOTICE, .notice = project->notices.items[i]});
    if (setup->options.seed > 0)
        event_note(&recorder->sink, "the order is random; --shuffle=%u gives it again",
                   setup->options.seed);
    if (setup->reuse_refusal)
        event_note(&recorder->sink, "everything runs in spite of --reuse: %s",
                   setup->reuse_refusal);
    if (project->changes_note)
        event_notice(&recorder->sink, VERDICT_PASSED, "%s", project->changes_note);
    if (words.count > 0)
        event_note(&recorder->sink, "options narrow the selection: %s",
                   text_one_line(arena, str_join(arena, &words, " "), CITED_OPTIONS_LIMIT));
}

/* The options are read before the build, so that a typing error does not cost its time. They are
 * read again after it, since it may have made the test directory, or changed the testset. */
static bool build_and_prepare(struct arena *arena, const struct arguments *arguments,
                              struct screen *screen, struct project *project, struct setup *setup,
                              const struct notice **build_failure, double *started,
                              struct error *err)
{
    if (argument_given(arguments, OPTION_BUILD)) {
        if (!prepare(arena, arguments, BEFORE_BUILD, project, setup, err))
            return false;
        /* If rtest is killed now, the run before must not pass for the last one. */
        state_note_unrecorded(arena, home_state_directory(arguments));
        struct error reported_later;
        outputs_start_copy(arguments, screen, &reported_later);
        *build_failure = build_run(arena, arguments, project, setup, screen);
    }
    *started = clock_now();
    return *build_failure || prepare(arena, arguments, AFTER_BUILD, project, setup, err);
}

static int handle(struct arena *arena, const struct arguments *arguments, struct error *err)
{
    struct screen *screen = outputs_screen(arena, arguments);
    struct project project;
    struct setup setup;
    const struct notice *build_failure = NULL;
    double started;
    if (!build_and_prepare(arena, arguments, screen, &project, &setup, &build_failure, &started,
                           err))
        return EXIT_USAGE;

    struct job_header header = header_describe(arena, arguments, &project, &setup);
    if (build_failure)
        header.build_failed = header.partial = true;
    struct recorder recorder;
    if (!recorder_start(&recorder, arena, arguments, screen, &header, err))
        return EXIT_INCOMPLETE;
    announce(arguments, &project, &setup, &recorder);
    bool needs_directory = project.runs.count > 0 || project.unaffected_runs == 0;
    if (build_failure) {
        event_emit(&recorder.sink, &(struct event){EVENT_NOTICE, .notice = *build_failure});
    } else if (!project.directory && needs_directory) {
        screen_print(screen, COLOUR_NONE, "ERROR: %s\n",
                     project.no_directory); /* rtest.py's words */
        event_notice(&recorder.sink, VERDICT_FAILED, "%s", project.no_directory);
    }
    bool refused = false;
    if (setup.slurm_shards > 0 && project.directory && project.runs.count > 0 && !build_failure)
        run_on_cluster(arguments, &setup, &recorder);
    else
        refused = run_locally(arguments, &project, &setup, &recorder, started);
    if (argument_given(arguments, OPTION_FAIL_TEST))
        event_notice(&recorder.sink, VERDICT_FAILED, "--fail_test asks for a failure");
    struct job_footer footer = {.seconds = clock_now() - started};
    const char *statistics = argument_value(arguments, OPTION_SCCACHE_STATS);
    struct error unreadable;
    if (statistics && !sccache_read(statistics, &footer.cache, &unreadable))
        event_warning(&recorder.sink, "--sccache-stats: %s", unreadable.message);
    recorder_finish(&recorder, footer);
    if (recorder.logs)
        failures_remember(home_state_directory(arguments), recorder.job);
    enum verdict verdict = conclude(arguments, &setup, &recorder);
    return refused ? EXIT_USAGE : exit_code_of(verdict);
}

const struct cli_command command_run = {
    .name = "run",
    .bit = FOR_RUN,
    .usage = "[-t SET] [OPTION...]\n--category TIER [OPTION...]\n[OPTION...] -- COMMAND...",
    .summary = "Runs a set of the nearest rtest.xml, or one command",
    .example = "rtest -t smoke -j8 --junit report.xml",
    .handle = handle,
};
