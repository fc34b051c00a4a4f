#include "run/ctest_run.h"

#include "base/path.h"
#include "ctest/tree.h"
#include "framework/gtest/gtest.h"
#include "os/env.h"
#include "os/writer.h"
#include "run/ctest_watch.h"
#include "run/scheduler.h"
#include "run/sharding.h"

struct ctest_job {
    struct turn *turn;
    struct ctest_lister lister;
    ctest_test_list tests;
    struct ctest_tree tree;
};

static void fail_run(struct turn *turn, const char *message)
{
    if (turn_stop(turn))
        turn->is_cut_short = true;
    else
        turn_report_run(turn, STATUS_FAILED, (struct detail){.message = message}, 0);
}

static void refuse(struct turn *turn, const struct error *err)
{
    turn->session->refused = true;
    fail_run(turn, err->message);
}

bool ctest_can_delegate(const struct run_options *options, const struct selector *selector,
                        const char *cause, struct error *err)
{
    const char *option = NULL;
    if (options->devices.entries.count > 0)
        option = "--devices";
    else if (options->retries > 0)
        option = "--retries";
    else if (options->case_timeout > 0)
        option = "--case-timeout";
    else if (options->rerun)
        option = "--rerun-failed";
    VEC_EACH (rule, &selector->rules)
        if ((*rule)->kind == RULE_EXCLUDE && ((*rule)->type || (*rule)->program))
            option = "an <exclude> with type or program";
    return !option || FAIL(err, "run '%s' needs real ctest for %s, and so cannot honour %s",
                           selector->run, cause, option);
}

/* What keeps rtest from running the tests itself, or NULL. */
static const char *find_unsupported(struct ctest_job *job)
{
    struct arena *arena = job->turn->arena;
    const struct ctest_command *command = &job->turn->command.ctest;
    if (command->unsupported || job->tree.unsupported)
        return str_or(command->unsupported, job->tree.unsupported);
    VEC_EACH (test, &job->tests) {
        if (test->unsupported)
            return str_format(arena, "the property %s of %s", test->unsupported, test->name);
        if (test->command.count == 0 && test->depends.count > 0)
            return str_format(arena, "%s, whose program another test may build", test->name);
        /* Versions of ctest disagree on which of the two wins. */
        if (test->timeout == 0 && command->timeout > 0)
            return str_format(arena, "--timeout beside the TIMEOUT of 0 of %s", test->name);
    }
    ctest_number_list all;
    struct error ignored;
    if (job->tree.needs_config && ctest_list_numbers(arena, &job->lister, &all, &ignored) &&
        all.count != job->tests.count)
        return "tests that need another -C";
    return NULL;
}

static bool is_selected(struct turn *turn, const struct program *program, bool is_needed)
{
    turn->dropped += program->is_elsewhere;
    if (program->is_elsewhere)
        return false;
    if (program->framework && program->discovered.count == 0)
        return true; /* GTEST_FILTER chooses its cases, or else pass_filter has warned */
    struct catalog catalog = {.arena = turn->arena};
    program_add_known_cases(program, &catalog);
    const struct decision *decision = select_cases(turn->arena, &turn->selector, program, &catalog,
                                                   is_needed || !program->launch.path);
    turn_count_dropped(turn, decision, 1);
    return decision->step == STEP_NONE || decision->step == STEP_DISABLED;
}

/* ctest takes a file of test numbers in place of the command's own selection. */
static bool select_by_number(struct ctest_job *job, const program_list *all,
                             const program_list *kept, struct launch *launch, struct error *err)
{
    struct turn *turn = job->turn;
    struct arena *arena = turn->arena;
    ctest_number_list numbers;
    if (!ctest_list_numbers(arena, &job->lister, &numbers, err))
        return false;
    struct buffer text = buffer_new(arena);
    buffer_add(&text, "0,0,0");
    size_t listed = 0;
    size_t next_kept = 0;
    VEC_EACH (entry, &numbers) {
        bool is_listed =
            listed < all->count && str_equal(entry->name, all->items[listed].test->name);
        bool is_kept =
            is_listed && next_kept < kept->count && kept->items[next_kept].position == listed;
        if (is_kept || !is_listed)
            buffer_printf(&text, ",%zu", entry->number);
        listed += is_listed;
        next_kept += is_kept;
    }
    buffer_add(&text, "\n"); /* ctest drops the file's last byte */
    const char *path = str_format(arena, "%s.tests", session_scratch(turn->session, arena));
    launch->argv.count = 1;
    str_list_append(arena, &launch->argv, &turn->command.ctest.rest);
    VEC_PUSH(arena, &launch->argv, "-I");
    VEC_PUSH(arena, &launch->argv, path);
    return writer_write_file(path, text.data, err);
}

static bool pass_filter(struct turn *turn, struct launch *launch, const program_list *programs,
                        const char *cause, struct error *err)
{
    struct arena *arena = turn->arena;
    const char *own = env_get(&launch->env, GTEST_FILTER_VARIABLE);
    bool exact;
    const char *filter = select_as_filter(arena, &turn->selector,
                                          own ? filter_compile(arena, own) : NULL, NULL, &exact);
    bool narrows = turn->selector.filter || turn_has_rules(turn, RULE_EXCLUDE);
    if (narrows)
        env_set(arena, &launch->env, GTEST_FILTER_VARIABLE, filter);
    if (!exact || command_has_oversized_filter(&(struct command){.launch = *launch}))
        return FAIL(err, "run '%s' needs real ctest for %s, but its selection %s GTEST_FILTER",
                    turn->spec->name, cause,
                    exact ? "is too long for" : "cannot be written as one");
    VEC_EACH (program, programs) {
        if (!narrows || !program->framework || program->discovered.count > 0)
            continue;
        if (program->framework != &gtest_framework || !str_equal(program->request.filter, own))
            event_warning(
                &turn->session->sink,
                "%s does not follow GTEST_FILTER, so under real ctest no exclusion and no "
                "--filter applies to it",
                program->name);
        else /* without a listing, only this says that there were cases to drop */
            turn->dropped += filter_starts_from_all(program->filter);
    }
    return true;
}

static void delegate(struct ctest_job *job, const program_list *all, const char *cause)
{
    struct turn *turn = job->turn;
    struct arena *arena = turn->arena;
    struct launch launch = turn->command.launch;
    launch.argv = env_copy(arena, &launch.argv);
    launch.env = env_copy(arena, &launch.env);
    struct error err;
    if (!ctest_can_delegate(turn->options, &turn->selector, cause, &err) ||
        !pass_filter(turn, &launch, all, cause, &err)) {
        refuse(turn, &err);
        return;
    }
    event_notice(&turn->session->sink, VERDICT_PASSED,
                 "run '%s' goes whole to real ctest, which it needs for %s", turn->spec->name,
                 cause);

    const bool *needed = select_needed_fixtures(arena, &turn->selector, all);
    program_list kept = {0};
    VEC_EACH (program, all)
        if (is_selected(turn, program, needed[program->position]))
            VEC_PUSH(arena, &kept, *program);
    if (kept.count == 0 && all->count > 0)
        return;
    if (kept.count < all->count && !select_by_number(job, all, &kept, &launch, &err)) {
        fail_run(turn, err.message);
        return;
    }
    if (turn->options->jobs) {
        size_t jobs = turn->spec->all_devices ? 1
                                              : MIN(turn->options->jobs,
                                                    turn->spec->jobs ? turn->spec->jobs : SIZE_MAX);
        VEC_PUSH(arena, &launch.argv, "--parallel");
        VEC_PUSH(arena, &launch.argv, str_format(arena, "%zu", jobs));
    }
    ctest_watch(turn, launch, &kept);
}

static void warn_of_ignored_filter(struct turn *turn, const program_list *programs)
{
    size_t count = 0;
    VEC_EACH (program, programs)
        count += program->discovered.count;
    if (count > 0 && env_get(&turn->command.launch.env, GTEST_FILTER_VARIABLE))
        event_warning(
            &turn->session->sink,
            "ctest ignores GTEST_FILTER for the %zu test%s that gtest_discover_tests made; "
            "with -j, rtest applies it",
            count, str_plural(count));
}

static void warn_of_surroundings(struct turn *turn)
{
    const struct ctest_command *command = &turn->command.ctest;
    const char *above =
        turn->spec->element ? ctest_tree_above(turn->arena, command->directory) : NULL;
    if (above)
        event_warning(
            &turn->session->sink,
            "the CTest tree in %s holds more tests than %s; use --test_dir to run them all", above,
            command->directory);
    if (command->strays.count > 0)
        event_warning(&turn->session->sink, "ctest ignores the stray argument%s %s",
                      str_plural(command->strays.count),
                      str_join(turn->arena, &command->strays, " "));
}

bool ctest_needs_real_ctest(struct turn *turn, const struct ctest_lister *lister,
                            const ctest_test_list *tests)
{
    struct ctest_job job = {turn, *lister, *tests,
                            ctest_tree_read(turn->arena, turn->command.ctest.directory)};
    return find_unsupported(&job) != NULL;
}

void ctest_run(struct turn *turn, bool case_mode)
{
    struct arena *arena = turn->arena;
    const struct command *command = &turn->command;
    struct ctest_job job = {
        .turn = turn,
        .lister = {turn->session->supervisor, &command->launch, &command->ctest,
                   session_scratch(turn->session, arena),
                   turn_time_left(turn, turn->options->list_timeout)},
    };
    struct error err;
    warn_of_surroundings(turn);
    if (!ctest_list(arena, &job.lister, &job.tests, &err)) {
        fail_run(turn, str_format(arena, "cannot list ctest's tests: %s", err.message));
        return;
    }
    const char *cause = NULL;
    if (case_mode) {
        job.tree = ctest_tree_read(arena, command->ctest.directory);
        cause = find_unsupported(&job);
    }
    double timeout = command->ctest.timeout > 0 ? command->ctest.timeout : job.tree.default_timeout;
    program_list programs =
        programs_from_ctest(arena, command, &job.tests, timeout, case_mode && !cause);
    sharding_apply(turn, &programs, !cause);
    if (!case_mode) {
        warn_of_ignored_filter(turn, &programs);
        ctest_watch(turn, command->launch, &programs);
    } else if (cause) {
        delegate(&job, &programs, cause);
    } else {
        if (command->ctest.verbose)
            event_notice(&turn->session->sink, VERDICT_PASSED,
                         "in case mode the output that ctest's -V would show is in the logs");
        turn->stops_on_failure = command->ctest.stop_on_failure;
        scheduler_run(turn, &programs, false);
    }
}
