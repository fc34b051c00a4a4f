#include "cli/help.h"

static void print_options(struct writer *out, struct arena *arena, enum command_bit command)
{
    const char *heading = NULL;
    for (const struct option *option = option_table; option < option_table + OPTION_COUNT;
         option++) {
        heading = str_or(option->heading, heading);
        if (!(option->commands & command))
            continue;
        if (heading)
            writer_printf(out, "\n%s:\n", heading);
        heading = NULL;
        const char *value = str_concat(
            arena,
            option->arity == ARITY_ATTACHED   ? "[="
            : option->arity == ARITY_OPTIONAL ? " ["
                                              : " ",
            str_or(option->placeholder, ""),
            option->arity == ARITY_ATTACHED || option->arity == ARITY_OPTIONAL ? "]" : "");
        writer_printf(out, "  %s %-22s %s\n",
                      option->letter ? str_format(arena, "-%c,", option->letter) : "   ",
                      str_format(arena, "--%s%s", option->name, value), option->help);
    }
}

void help_command(struct writer *out, const struct cli_command *command)
{
    struct arena arena = {0};
    str_list forms = str_split(&arena, command->usage, "\n");
    for (size_t i = 0; i < forms.count; i++)
        writer_printf(out, "%s rtest %s %s\n", i ? "      " : "Usage:", command->name,
                      forms.items[i]);
    writer_printf(out, "\n%s.\n", command->summary);
    print_options(out, &arena, command->bit);
    writer_printf(out, "\nExample:\n  %s\n", command->example);
    arena_free(&arena);
}

void help_overview(struct writer *out, const struct cli_command *const *commands, size_t count)
{
    struct arena arena = {0};
    writer_add(out, "Usage: rtest [COMMAND] [OPTION...]\n"
                    "       rtest --version\n\n"
                    "Runs the test suites that an rtest.xml describes.\n\n"
                    "Commands (run is the default):\n");
    for (size_t i = 0; i < count; i++)
        writer_printf(out, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    print_options(out, &arena, commands[0]->bit);
    writer_printf(out,
                  "\nExample:\n  %s\n\nThese are the options of run. See also `rtest COMMAND "
                  "--help`, rtest(1) and\nrtest.xml(5).\n",
                  commands[0]->example);
    arena_free(&arena);
}
