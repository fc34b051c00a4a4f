#include "framework/boost_test/options.h"

#include "framework/console_tally.h"
#include "os/env.h"
#include "os/path.h"

/* What follows it is for the program's own use. */
#define END_OF_OPTIONS "--"

/* A long option may be cut short, as long as no other starts in that way. */
static const struct {
    enum boost_option option;
    const char *name;
    const char *shortest;
    const char *letter;
    const char *variable;
} options[] = {
    {BOOST_RUN_TEST, "run_test", "ru", "-t", BOOST_FILTER_VARIABLE},
    {BOOST_RANDOM, "random", "ra", NULL, "BOOST_TEST_RANDOM"},
    {BOOST_CATCH_SIGNALS, "catch_system_errors", "ca", "-s", "BOOST_TEST_CATCH_SYSTEM_ERRORS"},
    {BOOST_CATCH_SIGNALS, "no_catch_system_errors", "no_ca", NULL, NULL},
    {BOOST_QUERY, "list_content", "list_c", NULL, "BOOST_TEST_LIST_CONTENT"},
    {BOOST_QUERY, "list_labels", "list_l", NULL, NULL},
    {BOOST_QUERY, "help", "h", "-?", NULL},
    {BOOST_QUERY, "version", "v", NULL, NULL},
    {BOOST_LOGGER, "logger", "logg", NULL, "BOOST_TEST_LOGGER"},
    {BOOST_LOG_LEVEL, "log_level", "log_l", "-l", "BOOST_TEST_LOG_LEVEL"},
    {BOOST_LOG_FORMAT, "log_format", "log_f", "-f", "BOOST_TEST_LOG_FORMAT"},
    {BOOST_LOG_SINK, "log_sink", "log_s", "-k", "BOOST_TEST_LOG_SINK"},
    {BOOST_OUTPUT_FORMAT, "output_format", "o", "-o", "BOOST_TEST_OUTPUT_FORMAT"},
    {BOOST_REPORT_LEVEL, "report_level", "report_l", "-r", "BOOST_TEST_REPORT_LEVEL"},
    {BOOST_REPORT_SINK, "report_sink", "report_s", "-e", "BOOST_TEST_REPORT_SINK"},
};

/* One option in a command, or one other word, for which `option` is 0. */
struct mention {
    unsigned option;
    const char *value;
    size_t words;
};

static bool is_long_form(const char *word, size_t row)
{
    const char *name = str_after(word, "--");
    return name && str_starts(name, options[row].shortest) &&
           strncmp(name, options[row].name, strcspn(name, "=")) == 0;
}

static struct mention read_mention(const str_list *argv, size_t at)
{
    const char *word = argv->items[at];
    const char *next = at + 1 < argv->count ? argv->items[at + 1] : "-";
    for (size_t i = 0; at > 0 && i < COUNT_OF(options); i++) {
        if (is_long_form(word, i))
            return (struct mention){options[i].option, str_or(strchr(word, '='), "=") + 1, 1};
        if (str_equal(word, options[i].letter))
            return (struct mention){options[i].option, *next == '-' ? "" : next,
                                    *next == '-' ? 1 : 2};
    }
    return (struct mention){.words = 1};
}

static size_t count_own_words(const str_list *argv)
{
    return str_find(argv->items, argv->count, END_OF_OPTIONS);
}

str_list boost_values(struct arena *arena, const struct launch *launch, enum boost_option option)
{
    str_list values = {0};
    for (size_t at = 0, end = count_own_words(&launch->argv); at < end;) {
        const struct mention mention = read_mention(&launch->argv, at);
        if (mention.option == option)
            VEC_PUSH(arena, &values, mention.value);
        at += mention.words;
    }
    for (size_t i = 0; values.count == 0 && i < COUNT_OF(options); i++)
        if (options[i].option == option && options[i].variable &&
            env_get(&launch->env, options[i].variable))
            VEC_PUSH(arena, &values, env_get(&launch->env, options[i].variable));
    return values;
}

const char *boost_value(struct arena *arena, const struct launch *launch, enum boost_option option)
{
    const str_list values = boost_values(arena, launch, option);
    return values.count > 0 ? *VEC_LAST(&values) : NULL;
}

static enum boost_level level_named(const char *name)
{
    static const struct {
        const char *name;
        enum boost_level level;
    } levels[] = {{"all", BOOST_SUCCESSES},
                  {"success", BOOST_SUCCESSES},
                  {"test_suite", BOOST_UNITS},
                  {"unit_scope", BOOST_UNITS},
                  {"message", BOOST_MESSAGES},
                  {"warning", BOOST_WARNINGS},
                  {"error", BOOST_ERRORS},
                  {"", BOOST_ERRORS},
                  {"cpp_exception", BOOST_FATAL_ERRORS},
                  {"system_error", BOOST_FATAL_ERRORS},
                  {"fatal_error", BOOST_FATAL_ERRORS},
                  {"nothing", BOOST_NOTHING}};
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        if (str_equal(name, levels[i].name))
            return levels[i].level;
    return BOOST_NO_LEVEL;
}

static bool is_console(const char *sink)
{
    return str_is_empty(sink) || str_equal(sink, "stdout") || str_equal(sink, "stderr");
}

/* `logger` is FORMAT,LEVEL,SINK, of which the last two may be empty or missing. */
static void add_logger(struct arena *arena, struct boost_outputs *outputs, const char *logger)
{
    const char *level = str_or(strchr(logger, ','), ",") + 1;
    const char *sink = str_or(strchr(level, ','), ",") + 1;
    if (path_is_null_device(sink))
        return;
    if (str_starts(logger, "HRF") || str_starts(logger, "CLF")) {
        outputs->level = level_named(str_slice(arena, level, strcspn(level, ",")));
        outputs->log_file = is_console(sink) ? NULL : sink;
        return;
    }
    /* Without a sink, JUnit goes to a file that is named after the module. */
    bool is_file = *sink ? !is_console(sink) : str_starts(logger, "JUNIT");
    VEC_PUSH(arena, is_file ? &outputs->file_logs : &outputs->console_logs, logger);
}

/* A colon that a slash or a backslash follows is a drive's, as in "HRF,all,C:/log". */
str_list boost_split_loggers(struct arena *arena, const char *text)
{
    const str_list parts = str_split(arena, text, ":");
    str_list loggers = {0};
    VEC_EACH (part, &parts) {
        if (loggers.count > 0 && strchr("/\\", **part))
            *VEC_LAST(&loggers) = str_concat(arena, *VEC_LAST(&loggers), ":", *part);
        else
            VEC_PUSH(arena, &loggers, *part);
    }
    return loggers;
}

/* --logger overrides the older options, which describe one log. */
static str_list loggers_of(struct arena *arena, const struct launch *launch)
{
    const str_list values = boost_values(arena, launch, BOOST_LOGGER);
    str_list loggers = boost_split_loggers(arena, str_join(arena, &values, ":"));
    const char *format = str_or(boost_value(arena, launch, BOOST_OUTPUT_FORMAT),
                                boost_value(arena, launch, BOOST_LOG_FORMAT));
    if (loggers.count == 0)
        VEC_PUSH(arena, &loggers,
                 str_format(arena, "%s,%s,%s", str_or(format, "HRF"),
                            str_or(boost_value(arena, launch, BOOST_LOG_LEVEL), ""),
                            str_or(boost_value(arena, launch, BOOST_LOG_SINK), "stdout")));
    return loggers;
}

struct boost_outputs boost_outputs_of(struct arena *arena, const struct launch *launch)
{
    const char *sink = boost_value(arena, launch, BOOST_REPORT_SINK);
    struct boost_outputs outputs = {
        .level = BOOST_NOTHING,
        .report_file = is_console(sink) || path_is_null_device(sink) ? NULL : sink,
        .shows_report =
            is_console(sink) && !str_equal(boost_value(arena, launch, BOOST_REPORT_LEVEL), "no")};
    const str_list loggers = loggers_of(arena, launch);
    VEC_EACH (logger, &loggers)
        add_logger(arena, &outputs, *logger);
    return outputs;
}

str_list boost_rewrite(struct arena *arena, const str_list *words, const str_list *values,
                       unsigned dropped, const str_list *added)
{
    str_list kept = {0};
    size_t end = count_own_words(values);
    for (size_t at = 0; at < end;) {
        const struct mention mention = read_mention(values, at);
        if (!(mention.option & dropped))
            str_list_append(arena, &kept, &(str_list){words->items + at, mention.words, 0});
        at += mention.words;
    }
    str_list_append(arena, &kept, added);
    str_list_append(arena, &kept, &(str_list){words->items + end, words->count - end, 0});
    return kept;
}

void boost_change(struct arena *arena, struct launch *launch, unsigned dropped,
                  const str_list *added)
{
    launch->argv = boost_rewrite(arena, &launch->argv, &launch->argv, dropped, added);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if ((options[i].option & dropped) && options[i].variable)
            env_set(arena, &launch->env, options[i].variable, NULL);
}
