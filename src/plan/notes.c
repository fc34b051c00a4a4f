#include "plan/notes.h"

#include "base/number.h"
#include "base/text.h"
#include "command/call.h"
#include "command/rtest_call.h"
#include "format/shell.h"
#include "os/env.h"
#include "os/fs.h"
#include "plan/test_results.h"
#include "shard/scripts.h"

#define DELEGATION "goes whole to real ctest, which it needs for "

static const double NOTICEABLE_SECONDS = 1;

enum {
    CITED_VALUE_LIMIT = 120
};

#define WITHOUT_CASES "so only status, regexes and sanitizers count"

/* A note reads "WHAT PROGRAMS, REST". It has to fit a wide terminal's line, so the rest is one
 * consequence or reason and one way out. Anything more belongs in the advice, for -v. */
static const struct {
    const char *what;
    const char *rest;
    const char *advice; /* or NULL */
    bool is_warning;
    bool offers_case_mode; /* which a run that needs real ctest cannot have */
} wordings[NOTE_KINDS] = {
    [NOTE_EXIT_STATUS] =
        {.what = "no cases are seen in",
         .rest = WITHOUT_CASES "; set <program> results or framework",
         .advice = "These go into a testset, which `rtest init` writes.\n"
                   "If the test writes JUnit: <program name=\"TEST\" results=\"FILE\"/>\n"
                   "If it passes its arguments on to a test program: <program name=\"SCRIPT\" "
                   "framework=\"NAME\"/>"},
    [NOTE_PLAIN_COMMAND] =
        {.what = "no cases are seen in",
         .rest = WITHOUT_CASES "; call the test program directly, or set results",
         .advice = "If the command writes JUnit: <run results=\"FILE\">\n"
                   "If it is a script that passes its arguments on to a test program: <program "
                   "name=\"SCRIPT\" framework=\"NAME\"/>, or --framework NAME before --"},
    [NOTE_OTHER_SCRIPT] =
        {.what = "no cases are sought in",
         .rest = "whose CMake script gives the verdict; for cases, have it only start the program",
         .advice = "rtest sees through a CMake script that only sets variables, prints, starts its "
                   "program once with the output shown, and fails exactly when the program does."},
    [NOTE_NO_FRAMEWORK] =
        {.what = "no cases are sought in",
         .rest = "so only the exit status and regexes count, as framework=\"none\" asks"},
    [NOTE_JUDGED_WHOLE] =
        {.what = "cannot split",
         .rest =
             "since WILL_FAIL or PASS_REGULAR_EXPRESSION judges it whole; make it several tests"},
    [NOTE_SCRIPT] = {.what = "cannot split",
                     .rest = "since rtest sees no cases in it; call the test program or ctest "
                             "directly"},
    [NOTE_OTHER_REPORT] = {.what = "cannot split",
                           .rest = "since it writes a report of its own; use --junit or --json "
                                   "instead",
                           .advice = "Only GoogleTest's XML can be put together from batches."},
    [NOTE_CHECKS_SPEC] = {.what = "cannot split",
                          .rest = "since it is to fail on a pattern that matches nothing; drop "
                                  "that warning option"},
    [NOTE_OWN_WORKERS] = {.what = "did not split", .rest = "since it starts workers of its own"},
    [NOTE_OUT_OF_REACH] = {.what = "no cases are seen in",
                           .rest = "which rtest's plugin did not reach; use -j1, and have any "
                                   "wrapper keep PYTHONPATH"},
    [NOTE_OWN_FILTER] = {.what = "cannot choose the cases of",
                         .rest = "so no exclusion or --filter applies; have `main` keep the filter "
                                 "it is given"},
    [NOTE_UNSTABLE] = {.what = "cannot choose the cases of",
                       .rest = "which change or ignore the filter, so it ran whole; if they are "
                               "random, fix the seed",
                       .is_warning = true},
    [NOTE_UNFILTERED] = {.what = "no exclusion or --filter applies to",
                         .rest = "since real ctest starts it; name the whole test instead",
                         .advice =
                             "Behind real ctest, rtest can choose cases only by a variable of the "
                             "environment, which these tests do not follow.",
                         .is_warning = true},
    [NOTE_OWN_REPORTER] = {.what = "no cases are seen in",
                           .rest = "whose output hides them; use -j, and --junit in place of its "
                                   "own reporter"},
    [NOTE_UNNAMED_PASSES] = {.what = "ctest does not show which cases pass in",
                             .rest = "so they are one result; with -j1, each has its own",
                             .offers_case_mode = true},
    [NOTE_HIDDEN_PASSES] =
        {.what = "the log does not show which cases pass in",
         .rest = "so they are one result",
         .advice = "Its code changes its framework's log, or its command sends that to a file."},
    [NOTE_ONLY_FILES] =
        {.what = "cannot leave out cases of",
         .rest = "which only its `results` show; use <known-failure>, or name the whole test"},
    [NOTE_UNREAD_FILES] =
        {.what = "the `results` of a <program> are not read for",
         .rest = "so no case comes from them; -v says when they are",
         .advice =
             "They are read for a ctest test in which rtest sees no cases; a script takes them on "
             "its <run>.\n"
             "The test must have no WILL_FAIL, PASS_REGULAR_EXPRESSION or <known-failure> for all "
             "of it.\n"
             "Where real ctest is needed, no other test may have a pattern for the same files."},
    [NOTE_UNSEEN_END] =
        {.what = "cannot see the end of",
         .rest = "whose reporter hides it; use --junit in its place, or set framework=\"none\"",
         .advice = "That reporter prints no end, or its file is missing or is another test's too.\n"
                   "To go by the exit status alone: <program name=\"TEST\" framework=\"none\"/>"},
    [NOTE_UNSEEN_RANKS] = {.what = "a rank that exits 0 before its first case goes unseen in",
                           .rest = "behind real ctest; -j1 sees every rank",
                           .offers_case_mode = true},
    [NOTE_NO_LIST] = {.what = "no cases are seen in",
                      .rest = "whose framework lists none; have `main` pass its arguments on, or "
                              "set framework=\"none\""},
    [NOTE_NO_SHUFFLE] = {.what = "cannot shuffle the cases of",
                         .rest = "whose framework has no seeded order; --split process can"},
    [NOTE_NESTED] = {.what = "cannot choose the cases of",
                     .rest = "since an rtest of its own runs them; give that one the --filter or "
                             "<exclude>"},
    [NOTE_INNER_LIMITS] = {.what = "the patterns of <limits> do not reach the cases of",
                           .rest = "which an rtest of its own runs; put them in its testset"},
    [NOTE_UNSCALED] = {.what = "--timeout-factor does not reach a limit that is set inside",
                       .rest = "such as that of `timeout`; change it there"},
    [NOTE_CLASHED] = {.what = "ran one process at a time of",
                      .rest = "whose cases clashed in an earlier run; --history /dev/null tries "
                              "afresh"},
    [NOTE_OUTLASTED] = {.what = "ctest's TIMEOUT held only for each batch of",
                        .rest = "which took longer in all; split=\"none\" applies it whole"},
    [NOTE_DIVIDED] = {.what = "other shards have some cases of",
                      .rest =
                          "which a failed case may need; if so, set split=\"none\" or \"suite\"",
                      .advice = "It does need them if it passes without --shard."},
    [NOTE_EVERY_SHARD] = {.what = "every shard starts",
                          .rest = "where only GoogleTest or an inner rtest can divide the cases"},
    [NOTE_ONE_SHARD] = {.what = "cannot divide",
                        .rest = "so one shard runs it all; have ctest start the test program "
                                "itself"},
    [NOTE_NOT_KEPT] = {.what = "--reuse cannot keep the passes of",
                       .rest = "so they will run again; `rtest explain --reuse` says why"},
    [NOTE_UNEXAMINED] = {.what = "had no time to see whether rtest caused a failure of",
                         .rest = "so it stands; run it without -j to know"},
    [NOTE_UNTRACED] = {.what = "no stack of the crash in",
                       .rest = "whose fixtures or resources need real ctest; with -j1 it has one",
                       .offers_case_mode = true},
    [NOTE_FEW_STACKS] = {.what = "no stack of a crash in",
                         .rest = "since no rerun showed it in time; try `rtest diagnose` or "
                                 "--repeat"},
    [NOTE_UNLISTED] = {.what = "cannot list the cases of",
                       .rest = "so it ran whole and may ignore exclusions; have `main` accept its "
                               "framework's flags",
                       .advice = "It got only the exclusions that a filter can express."},
};

void notes_add(struct notes *notes, enum note_kind kind, const char *program)
{
    VEC_PUSH(notes->arena, &notes->programs[kind], str_copy(notes->arena, program));
}

void notes_check_ways_out(struct notes *notes, struct plan *plan)
{
    bool is_offered = false;
    for (size_t kind = 0; kind < NOTE_KINDS; kind++)
        is_offered |= wordings[kind].offers_case_mode && notes->programs[kind].count > 0;
    if (is_offered && !notes->need_for_ctest)
        notes->need_for_ctest = str_copy(notes->arena, plan_find_need_for_ctest(plan));
}

void notes_add_level(struct notes *notes, size_t usable, size_t workers, double seconds)
{
    notes->level.seconds += seconds;
    notes->level.worker_seconds += (double)usable * seconds;
    notes->level.workers = MAX(notes->level.workers, workers);
}

static void add_inherited(struct notes *notes, const struct launch *launch, const str_list *names)
{
    VEC_EACH (name, names) {
        const char *value = env_own(*name);
        struct arena scratch = {0};
        const char *text = str_concat(
            &scratch, *name, "=", text_one_line(&scratch, str_or(value, ""), CITED_VALUE_LIMIT));
        if (str_equal(str_or(value, ""), env_get(&launch->env, *name)) &&
            !str_list_has(&notes->variables, text))
            VEC_PUSH(notes->arena, &notes->variables, str_copy(notes->arena, text));
        arena_free(&scratch);
    }
}

static void read_variables(struct notes *notes, const struct plan *plan,
                           const struct program *program)
{
    if (program->framework) {
        if (program->filter || program->request.spec || program->request.shard_total > 1)
            add_inherited(notes, &program->launch, &program->request.variables);
        return;
    }
    /* A script may start a program of any framework. */
    const str_list names = frameworks_narrowing_variables(plan->arena, &plan->command.launch.env);
    add_inherited(notes, &plan->command.launch, &names);
}

static const char *name_of(const struct plan *plan, const struct program *program)
{
    return program->kind == PROGRAM_COMMAND ? str_format(plan->arena, "run '%s'", plan->spec->name)
                                            : program->name;
}

static void read_framework(struct notes *notes, const struct plan *plan,
                           const struct program *program, bool has_inner_rtest)
{
    bool gives_cases = program->kind == PROGRAM_COMMAND && plan->spec->results.count > 0;
    bool calls_rtest =
        rtest_call_options(&program->launch) > 0 && plan_takes_inner_results(plan, program);
    bool is_rtest = calls_rtest || (has_inner_rtest && !program->framework);
    if (program->results.count > 0)
        return;
    if (!program->framework && test_results_entry(plan, program))
        notes_add(notes, NOTE_UNREAD_FILES, program->name);
    else if (program->no_framework)
        notes_add(notes, NOTE_NO_FRAMEWORK,
                  str_format(plan->arena, "%s (%s)", program->name, program->no_framework->reason));
    else if (plan->spec->has_no_framework)
        notes_add(notes, NOTE_NO_FRAMEWORK, program->name);
    else if (program->is_other_script)
        notes_add(notes, NOTE_OTHER_SCRIPT, name_of(plan, program));
    else if (is_rtest && (calls_rtest || program->test) && selector_narrows(&plan->selector))
        notes_add(notes, NOTE_NESTED, program->name);
    else if (!program->framework && !gives_cases && !is_rtest && program->serves.count == 0 &&
             !(program->test && program->test->generated_spec))
        notes_add(notes, program->test ? NOTE_EXIT_STATUS : NOTE_PLAIN_COMMAND,
                  name_of(plan, program));
    else if (program->framework && plan_is_behind_ctest(plan) &&
             launchers_have(&program->launchers, LAUNCHER_RANKS))
        notes_add(notes, NOTE_UNSEEN_RANKS, program->name);
}

/* Behind real ctest, only the environment can carry a selection to a program. */
static void read_selection(struct notes *notes, const struct plan *plan,
                           const struct program *program)
{
    if (plan->mode == MODE_DELEGATED && selector_narrows(&plan->selector) && program->framework &&
        program->kind != PROGRAM_DISCOVERED &&
        !program_follows_environment(program, &plan->command))
        notes_add(notes, NOTE_UNFILTERED, program->name);
    if (plan_divides_scripts(plan) && scripts_include(program))
        notes_add(notes, program->takes_shard ? NOTE_EVERY_SHARD : NOTE_ONE_SHARD, program->name);
}

static void read_split(struct notes *notes, const struct plan *plan, const struct program *program)
{
    if (plan->options->seed > 0 && program->framework && !program->framework->can_shuffle &&
        program->split != SPLIT_PROCESS)
        notes_add(notes, NOTE_NO_SHUFFLE, program->name);
    bool is_asked =
        program->split == SPLIT_PROCESS ||
        (plan->options->jobs > 1 && plan_workers(plan) > 1 && program->split != SPLIT_NONE);
    if (!is_asked || plan->mode == MODE_DELEGATED || program->kind == PROGRAM_DISCOVERED)
        return;
    if (program->kind == PROGRAM_COMMAND && !program->framework)
        notes_add(notes, NOTE_SCRIPT, name_of(plan, program));
    else if (program->framework && program_is_judged_whole(program))
        notes_add(notes, NOTE_JUDGED_WHOLE, program->name);
    else if (program->request.writes_other_report)
        notes_add(notes, NOTE_OTHER_REPORT, program->name);
    else if (program->request.checks_spec)
        notes_add(notes, NOTE_CHECKS_SPEC, program->name);
}

static void read_limits(struct notes *notes, const struct plan *plan, const struct program *program)
{
    if (plan->limiter.factor != 1 && (plan->command.kind == COMMAND_PLAIN ||
                                      launchers_have(&program->launchers, LAUNCHER_TIMEOUT)))
        notes_add(notes, NOTE_UNSCALED, name_of(plan, program));
    if (!program->takes_options)
        return;
    const struct case_names names = program_names_of(program, NULL);
    bool misses_cases = false;
    VEC_EACH (rule, &plan->limiter.entries.rules)
        misses_cases |= rule_reaches(*rule, &names) && rule_match(*rule, &names) == GLOB_NONE;
    if (misses_cases)
        notes_add(notes, NOTE_INNER_LIMITS, program->name);
}

/* What a note on a run that real ctest gets has to add. */
static const char *lost_limits(const rule_list *rules)
{
    VEC_EACH (rule, rules)
        if (rule_limits_cases(*rule))
            return ", so its <limits> do not apply";
    return "";
}

static bool runs_tests(const struct command *command, const struct program *program)
{
    if (program->kind == PROGRAM_COMMAND)
        return program->framework || (!command->missing && !command->calls_test_tool);
    return !program_is_disabled(program) && !program_is_missing(program);
}

void notes_read_program(struct notes *notes, const struct plan *plan, const struct program *program,
                        bool has_inner_rtest)
{
    read_limits(notes, plan, program);
    if (!runs_tests(&plan->command, program))
        return;
    read_framework(notes, plan, program, has_inner_rtest);
    read_selection(notes, plan, program);
    read_split(notes, plan, program);
}

static void warn_of_what_cannot_apply(const struct plan *plan)
{
    const struct run_options *options = plan->options;
    struct arena *arena = plan->arena;
    str_list ignored = {0};
    VEC_EACH (rule, &plan->selector.rules)
        if ((*rule)->kind == RULE_EXCLUDE || rule_limits_cases(*rule) ||
            ((*rule)->kind == RULE_KNOWN_FAILURE && plan->spec->results.count == 0 &&
             plan->spec->has_no_framework))
            VEC_PUSH(arena, &ignored,
                     str_format(arena, "the <%s> at %s:%d", rule_element_name(*rule),
                                (*rule)->source.file, (*rule)->source.line));
    const struct {
        bool is_given;
        const char *name;
    } given[] = {{options->filter, "--filter"},
                 {plan->spec->launcher.count > 0 && plan->command.launchers.stack.count == 0,
                  "the launcher"},
                 {plan->spec->framework, "the framework"},
                 {options->limits.retries > 0, "--retries"},
                 {options->seed > 0, "--shuffle"},
                 {options->limits.case_timeout > 0, "--case-timeout"}};
    for (size_t i = 0; i < COUNT_OF(given); i++)
        if (given[i].is_given)
            VEC_PUSH(arena, &ignored, given[i].name);
    if (ignored.count > 0)
        event_warning(&plan->pool.workspace->sink,
                      "run '%s' is no call of ctest or of a test program, so %s cannot apply to it",
                      plan->spec->name, str_join(arena, &ignored, ", "));
}

/* The names of a discovered test's case are known here, and those of other tests' cases are not. */
static void warn_of_test_glob(const struct plan *plan, const struct rule *rule)
{
    VEC_EACH (selection, &plan->programs) {
        const struct program *program = selection->program;
        if (!select_may_run(&plan->selector, selection) || selection->is_dropped_by_name)
            continue;
        for (size_t i = 0; program->framework && i < MAX(program->discovered.count, 1); i++) {
            const struct test_case test_case = {
                .name = program->discovered.count ? program->discovered.items[i].case_name : NULL};
            const struct case_names names = program_names_of(program, &test_case);
            size_t at = rule_find_test_glob(rule, &names);
            if (at == GLOB_NONE || str_equal(rule->patterns.items[at], "*"))
                continue;
            event_warning(&plan->pool.workspace->sink,
                          "%s:%d: %s matches the name of the ctest test %s, but a glob takes only "
                          "cases; write program=\"%s\" for tests, or add program=\"*\"",
                          rule->pattern_sources.items[at].file,
                          rule->pattern_sources.items[at].line, rule->patterns.items[at],
                          names.test, rule->patterns.items[at]);
            return;
        }
    }
}

void notes_read_plan(struct notes *notes, const struct plan *plan)
{
    const struct command *command = &plan->command;
    const struct event_sink *sink = &plan->pool.workspace->sink;
    bool has_read_scripts = false;
    VEC_EACH (selection, &plan->programs) {
        const struct program *program = selection->program;
        if (!select_may_run(&plan->selector, selection))
            continue;
        if (program->framework || !has_read_scripts)
            read_variables(notes, plan, program);
        has_read_scripts |= !program->framework;
        if (command->kind == COMMAND_PLAIN && !command->missing)
            warn_of_what_cannot_apply(plan);
    }
    VEC_EACH (rule, &plan->selector.rules)
        if (rule_has_patterns(*rule))
            warn_of_test_glob(plan, *rule);
    if (plan->spec->results.count > 0 && command->kind != COMMAND_PLAIN)
        event_warning(
            sink, "run '%s' gives its own results, so its results attribute is not read%s",
            plan->spec->name, command->kind == COMMAND_CTEST ? "; put it on a <program>" : "");
    if (plan->mode == MODE_DELEGATED)
        event_note(sink, "run '%s' " DELEGATION "%s%s%s", plan->spec->name, plan->need_for_ctest,
                   lost_limits(&plan->selector.rules),
                   plan_workers(plan) > 1 && plan->options->jobs
                       ? "; without that, -j could split its programs"
                       : "");
}

/* For at least one program. The names are sorted, since programs end in no certain order. */
static struct notice word_note(struct arena *arena, const struct notes *notes, size_t kind)
{
    const char *need = wordings[kind].offers_case_mode ? notes->need_for_ctest : NULL;
    str_list names = str_list_copy(arena, &notes->programs[kind]);
    str_list_sort_natural(&names);
    size_t distinct = 1;
    for (size_t i = 1; i < names.count; i++)
        if (!str_equal(names.items[i], names.items[distinct - 1]))
            names.items[distinct++] = names.items[i];
    names.count = distinct;
    str_list details = {0};
    if (wordings[kind].advice)
        VEC_PUSH(arena, &details, wordings[kind].advice);
    if (names.count > 1)
        VEC_PUSH(arena, &details,
                 str_concat(arena, "These are: ", str_join(arena, &names, ", "), ""));
    return (struct notice){
        .message = str_format(
            arena, "%s %s%s, %s%s", wordings[kind].what, names.items[0],
            names.count > 1 ? str_format(arena, " and %zu more", names.count - 1) : "",
            wordings[kind].rest, need ? str_concat(arena, ", once rid of ", need, "") : ""),
        .details = details.count > 0 ? str_join(arena, &details, "\n") : NULL,
        .warning = wordings[kind].is_warning,
        .in_summary = true};
}

void notes_emit(const struct notes *notes, const struct event_sink *sink)
{
    struct arena scratch = {0};
    if (notes->variables.count > 0)
        event_note(sink, "the environment narrows the selection: %s",
                   str_join(&scratch, &notes->variables, " "));
    for (size_t kind = 0; kind < NOTE_KINDS; kind++)
        if (notes->programs[kind].count > 0)
            event_emit(sink,
                       &(struct event){EVENT_NOTICE, .notice = word_note(&scratch, notes, kind)});
    arena_free(&scratch);
}

void notes_emit_idleness(const struct notes *notes, double job_seconds,
                         const struct event_sink *sink)
{
    struct arena scratch = {0};
    const char *cause = idleness_describe(&scratch, &notes->idleness, job_seconds);
    if (cause)
        event_note(sink, "%s", cause);
    if (notes->level.seconds >= NOTICEABLE_SECONDS)
        event_note(
            sink,
            "held to about %.0f of the %zu workers for %s, since the GPU had no time to spare",
            notes->level.worker_seconds / notes->level.seconds, notes->level.workers,
            number_format_duration(&scratch, notes->level.seconds));
    arena_free(&scratch);
}

const char *notes_guess(struct arena *arena, const struct run_spec *run, const rule_list *rules,
                        const char *directory)
{
    const struct selector selector = {.rules = rules_for_run(arena, rules, run, NULL)};
    const struct launch launch = call_guess(arena, run->command);
    const char *word = launch.argv.count > 0 ? launch.argv.items[0] : NULL;
    const char *fault = command_find_fault(arena, run, directory);
    if (fault)
        return fault;
    if (word && ctest_is_program(word)) {
        const char *need = ctest_command_read(arena, &launch).unsupported;
        return need && !strchr(need, '$') && select_needs_case_mode(&selector, NULL)
                   ? str_concat(arena, "it " DELEGATION, need, lost_limits(&selector.rules))
                   : NULL;
    }
    struct recogniser recogniser = {arena, run, .rules = &selector.rules};
    struct command command;
    struct error ignored;
    const struct shell_command parsed = shell_parse(arena, run->command);
    bool is_known = directory && command_recognise(&recogniser, directory, &command, &ignored) &&
                    !command.missing && !command.is_other_script;
    VEC_EACH (part, &parsed.words)
        is_known &= !part->expands;
    bool is_script = parsed.shape == SHELL_COMPOUND ||
                     (is_known && command.kind == COMMAND_PLAIN && !command.calls_test_tool &&
                      !shell_is_builtin(str_or(word, "")));
    const struct rule *rule = word ? rules_find_framework(&selector.rules, NULL, word) : NULL;
    bool is_asked =
        run->has_no_framework || (rule && !rule->framework) || (is_known && command.no_framework);
    enum note_kind kind = is_asked ? NOTE_NO_FRAMEWORK : NOTE_PLAIN_COMMAND;
    return (is_script || is_asked) && run->results.count == 0
               ? str_format(arena, "%s it, %s", wordings[kind].what, wordings[kind].rest)
               : NULL;
}
