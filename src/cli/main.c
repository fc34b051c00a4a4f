#include "base/suggest.h"
#include "cli/help.h"
#include "cli/home.h"
#include "cli/kept_call.h"
#include "cli/outputs.h"
#include "cli/overwrite.h"
#include "cli/setup.h"
#include "cli/therock.h"
#include "journal/handover.h"
#include "journal/state.h"
#include "os/fs.h"
#include "os/host.h"
#include "os/path.h"
#include "os/signals.h"
#include "report/screen.h"
#include "shard/detect.h"
#include "task/capture.h"

static const struct cli_command *const commands[] = {
    &command_run,  &command_plan,    &command_list,   &command_explain,  &command_lint,
    &command_tidy, &command_smoke,   &command_report, &command_diagnose, &command_debug,
    &command_log,  &command_history, &command_init};

int exit_code_of(enum verdict verdict)
{
    static const int codes[] = {[VERDICT_PASSED] = EXIT_PASSED,
                                [VERDICT_EMPTY] = EXIT_EMPTY,
                                [VERDICT_INCOMPLETE] = EXIT_INCOMPLETE,
                                [VERDICT_FAILED] = EXIT_FAILED};
    return signals_stop_requested() ? EXIT_SIGNAL_BASE + signals_stop_requested() : codes[verdict];
}

static const struct cli_command *find_command(struct arena *arena, const char *name,
                                              struct error *err)
{
    str_list names = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (str_equal(name, commands[i]->name))
            return commands[i];
        VEC_PUSH(arena, &names, commands[i]->name);
    }
    const char *hint = suggest(arena, name, &names);
    error_write(err, "unknown command '%s'%s", name, *hint ? hint : "; see rtest --help");
    return NULL;
}

static int print_help(const struct cli_command *command, struct error *err)
{
    struct writer *out = writer_stdout();
    if (command)
        help_command(out, command);
    else
        help_overview(out, commands, COUNT_OF(commands));
    return writer_close(out, err) ? EXIT_PASSED : EXIT_INCOMPLETE;
}

static int print_version(struct error *err)
{
    struct writer *out = writer_stdout();
    writer_add(out, "rtest " RTEST_VERSION "\n");
    return writer_close(out, err) ? EXIT_PASSED : EXIT_INCOMPLETE;
}

/* In the outer rtest's state directory, an inner job would be taken for the last run. */
static void notice_outer_rtest(struct arena *arena, struct arguments *arguments)
{
    const char *state = home_state_directory(arguments);
    arguments->handover = handover_take_folder(arena);
    if (arguments->handover && state_holds(arena, state, arguments->handover))
        VEC_PUSH(arena, &arguments->values[OPTION_STATE_DIR], path_join(arena, state, "nested"));
}

/* A command that names its own part, or makes its own shards, keeps to that. */
static void take_outer_shard(struct arena *arena, struct arguments *arguments)
{
    const char *part = shard_take_handed_down(arena);
    if (part && arguments->command == FOR_RUN && !argument_given(arguments, OPTION_SLURM) &&
        !argument_given(arguments, OPTION_RERUN_FAILED) &&
        str_equal(str_or(argument_value(arguments, OPTION_SHARD), "auto"), "auto"))
        VEC_PUSH(arena, &arguments->values[OPTION_SHARD], part);
}

/* Windows' shells leave a pattern to the program. One that matches nothing stays, and is then a
 * file that is missing. */
static void expand_patterns(struct arena *arena, str_list *files)
{
    const str_list given = *files;
    *files = (str_list){0};
    VEC_EACH (file, &given) {
        const str_list found =
            strpbrk(*file, "*?") && !fs_exists(*file) ? fs_glob(arena, ".", *file) : (str_list){0};
        str_list_append(arena, files, found.count > 0 ? &found : &(str_list){file, 1, 1});
    }
}

static int perform(struct arena *arena, const struct cli_command *command, bool is_named,
                   const str_list *argv, struct arguments *arguments, struct error *err)
{
    bool is_parsed = arguments_parse(arena, command->bit, argv, arguments, err);
    if (command == &command_report) {
        expand_patterns(arena, &arguments->operands);
        expand_patterns(arena, &arguments->words);
    }
    home_find(arena, arguments);
    notice_outer_rtest(arena, arguments);
    kept_call_complete_rerun(arena, arguments);
    take_outer_shard(arena, arguments);
    if (is_parsed && argument_given(arguments, OPTION_HELP))
        return print_help(is_named ? command : NULL, err);
    struct error later;
    if (!overwrite_clear(arena, arguments, is_parsed ? err : &later) || !is_parsed)
        return EXIT_USAGE;
    if (arguments->operands.count > 0 && !command->takes_operands) {
        error_write(err, "unexpected argument '%s'; see rtest %s --help",
                    arguments->operands.items[0], command->name);
        return EXIT_USAGE;
    }
    if (command == &command_run && !handover_enter(arena, argv, err))
        return EXIT_USAGE;
    if (!therock_expand(arena, arguments, err) || !outputs_check(arguments, err))
        return EXIT_USAGE;
    return command->handle(arena, arguments, err);
}

static int dispatch(struct arena *arena, str_list argv, struct error *err)
{
    const char *first = argv.count ? argv.items[0] : "-";
    if (str_equal(first, "--version"))
        return print_version(err);
    bool is_named = *first != '-';
    const struct cli_command *command = is_named ? find_command(arena, first, err) : &command_run;
    if (!command)
        return EXIT_USAGE;
    if (is_named)
        argv = (str_list){argv.items + 1, argv.count - 1, 0};
    struct arguments arguments;
    int code = perform(arena, command, is_named, &argv, &arguments, err);
    /* A run has a message of this kind only if it never began. */
    if (command == &command_run && code != EXIT_PASSED && *err->message)
        state_note_unrecorded(arena, home_state_directory(&arguments));
    return code;
}

/* A message that starts "file:line:" stands alone, so that editors can jump to it. */
static void print_error(const char *message)
{
    const char *colon = strchr(message + path_root_length(message), ':');
    size_t digits = colon ? strspn(colon + 1, DIGITS) : 0;
    bool is_located = digits > 0 && colon[1 + digits] == ':';
    struct screen screen = screen_open(writer_stderr(), COLOUR_NEVER);
    struct error ignored;
    screen_print(&screen, COLOUR_NONE, "%s%s\n", is_located ? "" : "rtest: ", message);
    writer_close(screen.out, &ignored);
}

int main(int argc, char **argv)
{
    struct arena arena = {0};
    struct error err = {""};
    const str_list words = host_begin(&arena, argc, argv);
    int code =
        capture_serve_as_reader(&arena, &words) ? EXIT_PASSED : dispatch(&arena, words, &err);
    if (code != EXIT_PASSED && *err.message)
        print_error(err.message);
    arena_free(&arena);
    return code;
}
