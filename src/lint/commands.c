#include "lint/lint.h"

#include "command/call.h"
#include "command/cmd_script.h"
#include "command/command.h"
#include "format/shell.h"
#include "os/system_shell.h"

/* What ctest prints when all is well. */
static const char ctest_success[] =
    "Test project /build\n"
    "    Start 1: name\n"
    "1/1 Test #1: name .............................   Passed    0.01 sec\n"
    "\n"
    "100% tests passed, 0 tests failed out of 1\n"
    "Total Test time (real) =   0.01 sec\n";

static const char *passing_output(const char *command)
{
    VEC_EACH (framework, &frameworks)
        if ((*framework)->flag_prefix && strstr(command, (*framework)->flag_prefix))
            return str_or((*framework)->passing_output, "\n");
    return "\n";
}

static void check_failure_regex(struct linter *linter, const struct run_spec *run, bool is_ctest)
{
    const char *success = is_ctest ? ctest_success : passing_output(run->command);
    if (!run->failure_regex || run->failure_regex_is_default)
        return;
    const struct line_match match = line_regex_search(run->failure_regex, success, strlen(success));
    const struct xml_element *owner =
        xml_attribute(run->element, "failure-regex") ? run->element : linter->testset->root;
    if (match.answer == REGEX_MATCH)
        findings_add(&linter->findings, SEVERITY_ERROR, "failure-regex",
                     lint_source(linter, owner->line),
                     "failure-regex '%s' matches a line that a passing run prints: '%.*s'",
                     line_regex_pattern(run->failure_regex), (int)match.length, match.line);
}

/* The command with its quoted text and its comments blanked out. */
static char *bare_syntax(struct arena *arena, const char *command)
{
    char *bare = str_copy(arena, command);
    char closer = '\0';
    for (size_t i = 0; command[i]; i++) {
        char c = command[i];
        bool starts_comment = c == '#' && (i == 0 || str_is_space(command[i - 1]));
        if (c == '\\' && closer != '\'' && closer != '\n' && command[i + 1]) {
            bare[i] = bare[i + 1] = '_';
            i++;
        } else if (closer && c != closer) {
            bare[i] = '_';
        } else if (closer) {
            closer = '\0';
        } else if (c == '\'' || c == '"' || starts_comment) {
            closer = (char)(starts_comment ? '\n' : c);
        }
    }
    return bare;
}

static bool starts_a_command(const char *text, const char *at, size_t length)
{
    const char *before = at;
    while (before > text && (before[-1] == ' ' || before[-1] == '\t'))
        before--;
    const char *word = before;
    while (word > text && str_is_word(word[-1]))
        word--;
    bool follows_keyword = before < at && (str_starts(word, "if ") || str_starts(word, "then ") ||
                                           str_starts(word, "while ") || str_starts(word, "do ") ||
                                           str_starts(word, "else ") || str_starts(word, "elif "));
    return (before == text || strchr(";&|(\n!", before[-1]) || follows_keyword) &&
           (!at[length] || strchr(" \t\n;", at[length]));
}

static void check_bash_syntax(struct linter *linter, const struct run_spec *run)
{
    static const char *const constructs[] = {"[[",      "pushd", "popd", "source",     "function",
                                             "declare", "shopt", "<(",   "<<<",        "&>",
                                             "|&",      "=(",    "$'",   "-o pipefail"};
    enum {
        COMMAND_WORDS = 7
    };
    const char *bare = bare_syntax(linter->findings.arena, run->command);
    bool goes_to_sh = str_equal(str_or(run->shell, SYSTEM_SHELL), "/bin/sh");
    for (size_t i = 0; goes_to_sh && i < COUNT_OF(constructs); i++) {
        const char *at = strstr(bare, constructs[i]);
        while (at && i < COMMAND_WORDS && !starts_a_command(bare, at, strlen(constructs[i])))
            at = strstr(at + 1, constructs[i]);
        if (at)
            findings_add(
                &linter->findings, SEVERITY_WARNING, "bash-syntax",
                lint_source(linter, run_spec_line_of(run, constructs[i])),
                "'%s' is bash, but the command goes to /bin/sh; put shell=\"bash\" on the run",
                constructs[i]);
    }
}

/* Scripts for Windows have %NAME%, which only cmd expands. */
static void check_system(struct linter *linter, const struct run_spec *run, const char *directory)
{
    struct arena *arena = linter->findings.arena;
    const char *fault = command_find_fault(arena, run, directory);
    if (fault)
        findings_add(&linter->findings, SEVERITY_ERROR, "invalid-run",
                     lint_source(linter, run->element->line), "%s", fault);
    if (fault || !run->uses_shell || run->shell || shell_is_posix(SYSTEM_SHELL))
        return;
    const struct launch call = call_guess(arena, run->command);
    if (call.argv.count == 0 || cmd_script_has_builtin(call.argv.items[0]))
        return;
    for (const char *at = run->command; (at = strchr(at, '%')); at++) {
        size_t length = strspn(at + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS);
        const char *name = str_slice(arena, at + 1, length);
        if (length > 1 && at[length + 1] == '%')
            findings_add(&linter->findings, SEVERITY_WARNING, "cmd-syntax",
                         lint_source(linter, run_spec_line_of(run, name)),
                         "%%%s%% reaches the program as it is; write $%s for the variable", name,
                         name);
    }
}

void lint_commands(struct linter *linter, const char *directory)
{
    struct arena *arena = linter->findings.arena;
    VEC_EACH (entry, &linter->runs) {
        const struct run_spec *run = &entry->spec;
        const struct launch launch = call_guess(arena, run->command);
        bool is_ctest = launch.argv.count > 0 && ctest_is_program(launch.argv.items[0]);
        check_failure_regex(linter, run, is_ctest);
        check_bash_syntax(linter, run);
        check_system(linter, run, directory);
        const struct ctest_command ctest = ctest_command_read(arena, &launch);
        /* After an option that is not known here, a word may be its value. */
        if (!is_ctest || ctest.lists_in_place || ctest.runs_no_tests)
            continue;
        VEC_EACH (word, &ctest.strays)
            if (!strpbrk(*word, "$`"))
                findings_add(&linter->findings, SEVERITY_WARNING, "stray-argument",
                             lint_source(linter, run_spec_line_of(run, *word)),
                             "ctest does not use the argument '%s': an option takes one value, so "
                             "join regexes with '|'",
                             *word);
    }
}
