#include "ctest/command.h"

#include "base/number.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/host.h"
#include "os/path.h"
#include <string.h>

enum role {
    SELECTS,
    SELECTS_BY_FILE,
    SELECTS_FIXTURES,
    SELECTS_BY_STATE,
    PRESET,
    PRESETS_FILE,
    FOR_TESTS,
    ONLY_DISPLAYS,
    NEEDS_CTEST,
    WRITES_RECORDS,
    NEEDS_CTEST_TO_LIST,
    RUNS_NO_TESTS,
    CONFIG,
    JUNIT,
    PARALLEL,
    REPEAT,
    RESOURCE_SPEC,
    STOP_ON_FAILURE,
    TEST_DIR,
    TIMEOUT,
    VERBOSE,
};

static const struct option {
    const char *short_name;
    const char *long_name;
    bool has_value;
    enum role role;
} options[] = {
    {"-R", "--tests-regex", true, SELECTS},
    {"-E", "--exclude-regex", true, SELECTS},
    {"-L", "--label-regex", true, SELECTS},
    {"-LE", "--label-exclude", true, SELECTS},
    {"-U", "--union", false, SELECTS},
    {"-I", "--tests-information", true, SELECTS_BY_FILE},
    {NULL, "--tests-from-file", true, SELECTS_BY_FILE},
    {NULL, "--exclude-from-file", true, SELECTS_BY_FILE},
    {"-FA", "--fixture-exclude-any", true, SELECTS_FIXTURES},
    {"-FS", "--fixture-exclude-setup", true, SELECTS_FIXTURES},
    {"-FC", "--fixture-exclude-cleanup", true, SELECTS_FIXTURES},
    {NULL, "--rerun-failed", false, SELECTS_BY_STATE},
    {"-C", "--build-config", true, CONFIG},
    {NULL, "--output-junit", true, JUNIT},
    {"-j", "--parallel", false, PARALLEL},
    {NULL, "--repeat", true, REPEAT},
    {NULL, "--repeat-until-fail", true, REPEAT},
    {NULL, "--stop-on-failure", false, STOP_ON_FAILURE},
    {NULL, "--test-dir", true, TEST_DIR},
    {NULL, "--build-dir", true, TEST_DIR},
    {NULL, "--timeout", true, TIMEOUT},
    {"-V", "--verbose", false, VERBOSE},
    {"-VV", "--extra-verbose", false, VERBOSE},
    {"-Q", "--quiet", false, ONLY_DISPLAYS},
    {NULL, "--output-on-failure", false, ONLY_DISPLAYS},
    {NULL, "--progress", false, ONLY_DISPLAYS},
    {NULL, "--max-width", true, ONLY_DISPLAYS},
    {NULL, "--no-label-summary", false, ONLY_DISPLAYS},
    {NULL, "--no-subproject-summary", false, ONLY_DISPLAYS},
    {NULL, "--no-compress-output", false, ONLY_DISPLAYS},
    {NULL, "--no-tests", false, ONLY_DISPLAYS},
    {NULL, "--force-new-ctest-process", false, ONLY_DISPLAYS},
    {NULL, "--test-output-size-passed", true, ONLY_DISPLAYS},
    {NULL, "--test-output-size-failed", true, ONLY_DISPLAYS},
    {NULL, "--test-output-truncation", true, ONLY_DISPLAYS},
    {"-O", "--output-log", true, WRITES_RECORDS},
    {"-T", "--test-action", true, WRITES_RECORDS},
    {"-M", "--test-model", true, WRITES_RECORDS},
    {"-D", "--dashboard", true, WRITES_RECORDS},
    {"-A", "--add-notes", true, NEEDS_CTEST},
    {"-F", NULL, false, NEEDS_CTEST},
    {NULL, "--group", true, NEEDS_CTEST},
    {NULL, "--overwrite", true, NEEDS_CTEST},
    {NULL, "--debug", false, NEEDS_CTEST},
    {NULL, "--resource-spec-file", true, RESOURCE_SPEC},
    {NULL, "--schedule-random", false, NEEDS_CTEST},
    {NULL, "--schedule-random-seed", true, NEEDS_CTEST},
    {NULL, "--stop-time", true, NEEDS_CTEST},
    {NULL, "--test-load", true, NEEDS_CTEST},
    {NULL, "--test-timeout", true, NEEDS_CTEST},
    {NULL, "--interactive-debug-mode", true, NEEDS_CTEST},
    {NULL, "--preset", true, PRESET},
    {NULL, "--presets-file", true, PRESETS_FILE},
    {NULL, "--", false, FOR_TESTS},
    {"-N", "--show-only", false, RUNS_NO_TESTS},
    {"-S", "--script", true, RUNS_NO_TESTS},
    {"-SP", "--script-new-process", true, RUNS_NO_TESTS},
    {"-h", "--help", false, RUNS_NO_TESTS},
    {NULL, "--version", false, RUNS_NO_TESTS},
    {NULL, "--build-and-test", false, RUNS_NO_TESTS},
    {NULL, "--list-presets", false, RUNS_NO_TESTS},
    {NULL, "--print-labels", false, RUNS_NO_TESTS},
};

struct argument {
    const struct option *option; /* NULL if it is unknown */
    const char *value;
    str_list words;
};

bool ctest_is_program(const char *path)
{
    return path_is_program(path, "ctest") || path_is_program(path, "ctest3");
}

bool ctest_is_cmake(const char *path)
{
    return path_is_program(path, "cmake") || path_is_program(path, "cmake3");
}

static struct argument next_argument(struct arena *arena, const str_list *argv, size_t *at)
{
    const char *word = argv->items[(*at)++];
    const char *name = str_slice(arena, word, strcspn(word, "="));
    struct argument argument = {.value = word[strlen(name)] ? word + strlen(name) + 1 : NULL};
    VEC_PUSH(arena, &argument.words, word);
    if (str_starts(word, "-j") && str_is_digit(word[2])) {
        name = "-j";
        argument.value = word + 2;
    }
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (str_equal(name, options[i].short_name) || str_equal(name, options[i].long_name))
            argument.option = &options[i];
    const char *next = *at < argv->count ? argv->items[*at] : NULL;
    if (argument.option && !argument.value && next &&
        (argument.option->has_value || (argument.option->role == PARALLEL && str_is_digit(*next)) ||
         (str_equal(argument.option->short_name, "-U") && *next != '-'))) {
        argument.value = next;
        VEC_PUSH(arena, &argument.words, next);
        ++*at;
    }
    while (argument.option && argument.option->role == FOR_TESTS && *at < argv->count)
        VEC_PUSH(arena, &argument.words, argv->items[(*at)++]);
    if (argument.option && argument.option->has_value && !argument.value)
        argument.option = NULL;
    return argument;
}

/* Without a number, or with 0, ctest chooses. */
static size_t parallel_level(const char *text)
{
    size_t level = 0;
    return text && number_parse_count(text, &level) && level > 0 ? level : host_cpu_count();
}

/* "START,END,STRIDE" */
static bool has_stride(const char *range)
{
    const char *end = strchr(range, ',');
    const char *stride = end ? strchr(end + 1, ',') : NULL;
    return stride && number_leading(stride + 1) > 1;
}

static void apply(struct arena *arena, struct ctest_command *command, const struct launch *launch,
                  const struct argument *argument)
{
    const char *value = str_or(argument->value, "");
    enum role role = argument->option ? argument->option->role : NEEDS_CTEST_TO_LIST;
    bool supported = role != NEEDS_CTEST && role != WRITES_RECORDS && role != NEEDS_CTEST_TO_LIST &&
                     role != SELECTS_BY_STATE && role != REPEAT &&
                     (role != TIMEOUT || number_parse_decimal(value, &command->timeout));
    if (!supported && !command->unsupported)
        command->unsupported = argument->words.items[0];
    command->lists_in_place |=
        role == NEEDS_CTEST_TO_LIST || role == SELECTS_BY_STATE || role == PRESET;
    if (role == SELECTS_BY_FILE && has_stride(value))
        command->stride = value;
    command->runs_no_tests |= role == RUNS_NO_TESTS;
    command->writes_records |= role == WRITES_RECORDS;
    command->repeats |= role == REPEAT;
    command->stop_on_failure |= role == STOP_ON_FAILURE;
    command->verbose |= role == VERBOSE;
    if (role == CONFIG)
        command->config = value;
    else if (role == PRESET)
        command->preset = value;
    else if (role == PRESETS_FILE)
        command->presets_file = value;
    else if (role == RESOURCE_SPEC)
        command->resource_spec = value;
    else if (role == JUNIT)
        command->junit = value;
    else if (role == PARALLEL)
        command->parallel = parallel_level(argument->value);
    else if (role == TEST_DIR)
        command->directory = path_join(arena, launch->directory, value);
}

/* The listing runs in another directory, so a file's name must be absolute. */
static void add_selection(struct arena *arena, struct ctest_command *command,
                          const struct argument *argument)
{
    const char *file = path_join(arena, command->directory, str_or(argument->value, ""));
    if (argument->option->role == SELECTS_BY_FILE && fs_is_file(file)) {
        VEC_PUSH(arena, &command->selection, argument->option->long_name);
        VEC_PUSH(arena, &command->selection, file);
    } else {
        str_list_append(arena, &command->selection, &argument->words);
    }
}

struct ctest_command ctest_command_read(struct arena *arena, const struct launch *launch)
{
    const char *level = env_get(&launch->env, "CTEST_PARALLEL_LEVEL");
    struct ctest_command command = {.directory = launch->directory,
                                    .parallel = level ? parallel_level(level) : 1};
    VEC(struct argument) arguments = {0};
    for (size_t at = 1; at < launch->argv.count;) {
        struct argument argument = next_argument(arena, &launch->argv, &at);
        if (argument.words.items[0][0] == '-')
            apply(arena, &command, launch, &argument);
        else
            VEC_PUSH(arena, &command.strays, argument.words.items[0]);
        VEC_PUSH(arena, &arguments, argument);
    }
    VEC_EACH (argument, &arguments) {
        enum role role = argument->option ? argument->option->role : NEEDS_CTEST;
        if (role <= FOR_TESTS || role == CONFIG)
            add_selection(arena, &command, argument);
        if ((role >= FOR_TESTS && role != JUNIT) || role == SELECTS_FIXTURES)
            str_list_append(arena, &command.rest, &argument->words);
    }
    /* Some versions refuse stray words, and the listing should fail as the command would. */
    VEC_EACH (stray, &command.strays)
        ctest_add_option(arena, &command.selection, *stray, NULL);
    if (command.junit)
        command.junit = path_join(arena, command.directory, command.junit);
    return command;
}

void ctest_add_option(struct arena *arena, str_list *argv, const char *name, const char *value)
{
    size_t end = str_find(argv->items, argv->count, "--");
    str_list all = {0};
    str_list_append(arena, &all, &(str_list){argv->items, end, 0});
    VEC_PUSH(arena, &all, name);
    if (value)
        VEC_PUSH(arena, &all, value);
    for (size_t i = end; i < argv->count; i++)
        VEC_PUSH(arena, &all, argv->items[i]);
    *argv = all;
}

const char *ctest_exact_regex(struct arena *arena, const char *name)
{
    struct buffer regex = buffer_new(arena);
    buffer_add_char(&regex, '^');
    for (; *name; name++) {
        buffer_add(&regex, strchr("^$.[]*+?()|\\", *name) ? "\\" : "");
        buffer_add_char(&regex, *name);
    }
    buffer_add_char(&regex, '$');
    return regex.data;
}
