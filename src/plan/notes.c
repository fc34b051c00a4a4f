#include "plan/notes.h"

#include "base/number.h"
#include "base/text.h"
#include "command/call.h"
#include "command/rtest_call.h"
#include "format/shell.h"
#include "os/env.h"
#include "os/fs.h"
#include "plan/test_results.h"

#define DELEGATION "goes whole to real ctest, which it needs for "

static const double NOTICEABLE_SECONDS = 1;

enum {
    CITED_VALUE_LIMIT = 120
};

/* What stands before and after the names of the programs. */
static const char *const wordings[NOTE_KINDS][2] = {
    [NOTE_EXIT_STATUS] =
        {"no cases are seen in",
         "so only the exit status and the regexes count; for cases, call the test "
         "program directly, declare a wrapper with <program framework=...>, or "
         "name its JUnit file in `results`, on the <run> or, for a ctest test, on a <program>"},
    [NOTE_OTHER_SCRIPT] = {"no cases are sought in",
                           "since its CMake script is no launcher, so the script's verdict stands; "
                           "a launcher only sets "
                           "variables, prints, starts its program once with the output shown, and "
                           "fails exactly when the program does"},
    [NOTE_NO_FRAMEWORK] =
        {"no cases are sought in",
         "so only the exit status and the regexes count, as framework=\"none\" asks"},
    [NOTE_JUDGED_WHOLE] = {"cannot split",
                           "since ctest's WILL_FAIL and PASS_REGULAR_EXPRESSION judge a "
                           "whole process; to split such a test, make several of it"},
    [NOTE_SCRIPT] = {"cannot split",
                     "since -j and --split work only on the cases of a test program or of ctest"},
    [NOTE_OTHER_REPORT] = {"cannot split",
                           "since its own report cannot be put together from batches, "
                           "as only GoogleTest's XML can; use --junit or --json instead"},
    [NOTE_CHECKS_SPEC] = {"cannot split",
                          "since it is to fail if a part of its selection matches nothing, which "
                          "no batch would show; remove that warning from its command"},
    [NOTE_OWN_FILTER] = {"cannot choose the cases of",
                         "which is run whole, without exclusions or --filter; have `main` keep the "
                         "filter that it is given"},
    [NOTE_OWN_REPORTER] = {"no cases are seen in", "whose output does not show them, so it has one "
                                                   "result; with -j, and with --junit in place "
                                                   "of a reporter of its own, each case has one"},
    [NOTE_UNNAMED_PASSES] = {"ctest does not show which cases pass in",
                             "so they are one result; with -j1, each has its own"},
    [NOTE_UNSEEN_END] = {"no cases are seen in",
                         "and neither would an early exit be, since its reporter shows no end, or "
                         "another test writes "
                         "the same file; use --junit in place of that reporter"},
    [NOTE_UNSEEN_RANKS] = {"a rank that exits 0 before its first case goes unseen in",
                           "since real ctest starts it; with -j1, rtest does and sees every rank"},
    [NOTE_NO_LIST] = {"no cases are seen in",
                      "which holds a test framework but lists none, so it is judged as a script; "
                      "have `main` pass its arguments on, or say <program framework=\"none\">"},
    [NOTE_NO_SHUFFLE] =
        {"cannot shuffle the cases of",
         "since its framework has no seeded order; --split process shuffles them anyway"},
    [NOTE_NESTED] = {"cannot choose the cases of",
                     "since an rtest of its own runs them; put --filter in that one's command, and "
                     "<exclude> in its testset"},
    [NOTE_CLASHED] =
        {"ran one process at a time of",
         "whose cases clashed in an earlier run; --history /dev/null finds out afresh"},
    [NOTE_OUTLASTED] =
        {"ctest's TIMEOUT held only for each batch of",
         "whose cases took longer than that in all; split=\"none\" applies it to the whole test"},
    [NOTE_DIVIDED] = {"other shards have some cases of",
                      "so a case that failed may lack one that it needs; if it passes without "
                      "--shard, set split=\"none\" or \"suite\" on its <program>"},
    [NOTE_UNEXAMINED] = {"had no time to see whether rtest caused a failure of",
                         "so it stands; run it without -j to know"},
    [NOTE_UNTRACED] = {"no stack of the crash in",
                       "since only real ctest can start it again, with its fixtures or resources; "
                       "with rtest's -j1 it has one"},
    [NOTE_FEW_STACKS] = {"no stack of a crash in",
                         "since a rerun did not show it, or there was no time for one; `rtest "
                         "diagnose` and --repeat catch a crash when it happens"},
    [NOTE_UNLISTED] =
        {"cannot list the cases of",
         "which then ran in one process, with only those exclusions that a filter can "
         "express; have `main` accept its framework's flags"},
    [NOTE_ONLY_FILES] = {"cannot choose the cases of",
                         "which only its `results` show; use <known-failure> instead"},
    [NOTE_UNREAD_FILES] = {"the `results` of a <program> are not read for",
                           "since it is no ctest test, has cases already, is judged whole, or "
                           "shares the files behind real ctest"},
    [NOTE_HIDDEN_PASSES] = {"the log does not show which cases pass in", "so they are one result"},
};

void notes_add(struct notes *notes, enum note_kind kind, const char *program)
{
    VEC_PUSH(notes->arena, &notes->programs[kind], str_copy(notes->arena, program));
}

bool notes_remove(struct notes *notes, enum note_kind kind, const char *program)
{
    str_list *names = &notes->programs[kind];
    size_t at = str_find(names->items, names->count, program);
    if (at == names->count)
        return false;
    names->items[at] = names->items[--names->count];
    return true;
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

const char *notes_name_of(const struct plan *plan, const struct program *program)
{
    return program->kind == PROGRAM_COMMAND ? str_format(plan->arena, "run '%s'", plan->spec->name)
                                            : program->name;
}

static void read_framework(struct notes *notes, const struct plan *plan,
                           const struct program *program)
{
    bool gives_cases = program->kind == PROGRAM_COMMAND && plan->spec->results.count > 0;
    bool is_rtest =
        rtest_call_options(&program->launch) > 0 && plan_takes_inner_results(plan, program);
    if (program->results.count > 0)
        return;
    if (test_results_entry(plan, program))
        notes_add(notes, NOTE_UNREAD_FILES, program->name);
    if (program->no_framework)
        notes_add(notes, NOTE_NO_FRAMEWORK,
                  str_format(plan->arena, "%s (%s)", program->name, program->no_framework->reason));
    else if (plan->spec->has_no_framework)
        notes_add(notes, NOTE_NO_FRAMEWORK, program->name);
    else if (program->is_other_script)
        notes_add(notes, NOTE_OTHER_SCRIPT, notes_name_of(plan, program));
    else if (is_rtest && selector_narrows(&plan->selector))
        notes_add(notes, NOTE_NESTED, program->name);
    else if (!program->framework && !gives_cases && !is_rtest && program->serves.count == 0 &&
             !(program->test && program->test->generated_spec))
        notes_add(notes, NOTE_EXIT_STATUS, notes_name_of(plan, program));
    else if (program->framework && plan_is_behind_ctest(plan) &&
             launchers_have(&program->launchers, LAUNCHER_RANKS))
        notes_add(notes, NOTE_UNSEEN_RANKS, program->name);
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
        notes_add(notes, NOTE_SCRIPT, notes_name_of(plan, program));
    else if (program->framework && program_is_judged_whole(program))
        notes_add(notes, NOTE_JUDGED_WHOLE, program->name);
    else if (program->request.writes_other_report)
        notes_add(notes, NOTE_OTHER_REPORT, program->name);
    else if (program->request.checks_spec)
        notes_add(notes, NOTE_CHECKS_SPEC, program->name);
}

static bool runs_tests(const struct command *command, const struct program *program)
{
    if (program->kind == PROGRAM_COMMAND)
        return program->framework || (!command->missing && !command->calls_test_tool);
    return !program_is_disabled(program) && !program_is_missing(program);
}

static void warn_of_what_cannot_apply(const struct plan *plan)
{
    const struct run_options *options = plan->options;
    struct arena *arena = plan->arena;
    str_list ignored = {0};
    VEC_EACH (rule, &plan->selector.rules)
        if ((*rule)->kind == RULE_EXCLUDE ||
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
                 {options->retries > 0, "--retries"},
                 {options->seed > 0, "--shuffle"},
                 {options->case_timeout > 0, "--case-timeout"}};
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
        for (size_t i = 0; program->framework && i < MAX(program->discovered.count, 1); i++) {
            const struct test_case test_case = {
                .name = program->discovered.count ? program->discovered.items[i].case_name : NULL};
            const struct case_names names = program_names_of(program, &test_case);
            size_t at = rule_find_test_glob(rule, &names);
            if (at == GLOB_NONE || str_equal(rule->patterns.items[at], "*"))
                continue;
            event_warning(&plan->pool.workspace->sink,
                          "%s:%d: %s matches the name of the ctest test %s, but a glob takes cases "
                          "only by their own names; for the whole test, write its exact name or "
                          "program=\"%s\", and to mean just cases, add program=\"*\"",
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
        if (runs_tests(command, program)) {
            read_framework(notes, plan, program);
            read_split(notes, plan, program);
        }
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
            plan->spec->name,
            command->kind == COMMAND_CTEST ? "; for one of ctest's tests, put it on a <program>"
                                           : "");
    if (plan->mode == MODE_DELEGATED)
        event_note(sink, "run '%s' " DELEGATION "%s%s", plan->spec->name, plan->need_for_ctest,
                   plan_workers(plan) > 1 && plan->options->jobs
                       ? "; without that, -j could split its programs"
                       : "");
}

void notes_emit(const struct notes *notes, const struct event_sink *sink)
{
    struct arena scratch = {0};
    if (notes->variables.count > 0)
        event_note(sink, "the environment narrows the selection: %s",
                   str_join(&scratch, &notes->variables, " "));
    if (notes->level.seconds >= NOTICEABLE_SECONDS)
        event_note(sink,
                   "held to about %.0f of the %zu workers for %s, since the GPU had no time to "
                   "spare and more would only slow each other",
                   notes->level.worker_seconds / notes->level.seconds, notes->level.workers,
                   number_format_duration(&scratch, notes->level.seconds));
    for (size_t kind = 0; kind < NOTE_KINDS; kind++) {
        size_t count = notes->programs[kind].count;
        if (count > 0)
            event_note(sink, "%s %s%s, %s", wordings[kind][0], notes->programs[kind].items[0],
                       count > 1 ? str_format(&scratch, " and %zu more", count - 1) : "",
                       wordings[kind][1]);
    }
    arena_free(&scratch);
}

const char *notes_guess(struct arena *arena, const struct run_spec *run, const rule_list *rules,
                        const char *directory)
{
    const struct selector selector = {.rules = rules_for_run(arena, rules, run, NULL)};
    const struct launch launch = call_guess(arena, run->command);
    const char *word = launch.argv.count > 0 ? launch.argv.items[0] : NULL;
    if (word && ctest_is_program(word)) {
        const char *need = ctest_command_read(arena, &launch).unsupported;
        return need && !strchr(need, '$') && select_needs_case_mode(&selector, NULL)
                   ? str_concat(arena, "it " DELEGATION, need, "")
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
    enum note_kind kind = is_asked ? NOTE_NO_FRAMEWORK : NOTE_EXIT_STATUS;
    return (is_script || is_asked) && run->results.count == 0
               ? str_format(arena, "%s it, %s", wordings[kind][0], wordings[kind][1])
               : NULL;
}
