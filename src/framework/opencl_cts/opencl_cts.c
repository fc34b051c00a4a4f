#include "framework/opencl_cts/opencl_cts.h"

#include "base/number.h"
#include "format/filter.h"
#include "format/glob.h"
#include "format/shell.h"
#include "framework/opencl_cts/conclude.h"
#include "framework/opencl_cts/console.h"
#include "os/env.h"
#include "os/writer.h"

/* In two parts, so that rtest does not recognise itself. */
#define VARIABLE_START "CL_CONFORMANCE_"
#define VARIABLE_END "RESULTS_FILENAME"

/* The one test of test_conversions. That program's arguments name conversions, whatever its -list
 * prints. Given this name, it tests nothing and passes. */
#define CONVERSIONS "conversions"

/* PROGRAM [OPTION...] [NAME...] [pidN] [idN] [DEVICE_TYPE] [ELEMENT_COUNT] [randomize] */
struct arguments {
    str_list head; /* up to the program, and the options */
    str_list names;
    const char *platform;
    const char *device;
    str_list tail;
};

static bool recognises(const struct image *image)
{
    return image_contains(image, VARIABLE_START, VARIABLE_END);
}

static bool holds_text(const char *program, const char *first, const char *second)
{
    struct arena scratch = {0};
    const struct image *image = image_open(&scratch, program);
    bool holds = image && image_contains(image, first, second);
    arena_free(&scratch);
    return holds;
}

static const char *results_variable(struct arena *arena)
{
    return str_concat(arena, VARIABLE_START, VARIABLE_END, "");
}

/* Each suite has options of its own, and the same letter is a mere switch in another. */
static bool takes_value(const str_list *words, size_t at)
{
    static const char *const options[] = {"--compilation-mode",       "--compilation-cache-mode",
                                          "--compilation-cache-path", "--compilation-program",
                                          "--num-worker-threads",     "--spirv-validator",
                                          "--num-threadpool-threads", "-kernelName"};
    static const char *const counted[] = {"-t", "-n", "-b", "-x"};
    const char *option = words->items[at];
    return str_find(options, COUNT_OF(options), option) < COUNT_OF(options) ||
           (str_find(counted, COUNT_OF(counted), option) < COUNT_OF(counted) &&
            str_is_digit(*words->items[at + 1]));
}

/* "all" is one since July 2025. Before, it named all the tests. */
static bool is_device_type(const char *word, const char *program)
{
    static const char *const types[] = {"gpu", "cpu", "accelerator", "custom"};
    if (str_equal(word, "all"))
        return !program || holds_text(program, "Requesting any ", "device");
    return str_find(types, COUNT_OF(types), word) < COUNT_OF(types) ||
           str_starts(word, "CL_DEVICE_TYPE_");
}

static const char *last(const str_list *words)
{
    return words->items && words->count > 0 ? *VEC_LAST(words) : "";
}

/* The harness takes the options out, and then reads from the end. `program` is a path, or NULL. */
static struct arguments parse(struct arena *arena, const str_list *words, const char *program)
{
    struct arguments arguments = {0};
    str_list *names = &arguments.names;
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        bool is_head = i == 0 || *word == '-' || takes_value(words, i - 1);
        VEC_PUSH(arena, is_head ? &arguments.head : names, word);
    }
    if (!names->items)
        return arguments;
    size_t end = names->count;
    names->count -= str_equal(last(names), "randomize");
    names->count -= number_parse_count(last(names), &(size_t){0});
    names->count -= is_device_type(last(names), program);
    for (size_t i = names->count; i < end; i++)
        VEC_PUSH(arena, &arguments.tail, names->items[i]);
    if (str_starts(last(names), "id") && strlen(last(names)) > strlen("id"))
        arguments.device = names->items[--names->count];
    if (str_starts(last(names), "pid"))
        arguments.platform = names->items[--names->count];
    return arguments;
}

static const char *index_word(struct arena *arena, const char *prefix, const char *value)
{
    return str_format(arena, "%s%d", prefix, number_leading(str_or(value, "0")));
}

/* A last name such as "idiv" would be read as an index, unless both indices follow it. */
static str_list assemble(struct arena *arena, struct arguments arguments, const str_list *env)
{
    const char *name = last(&arguments.names);
    if (str_starts(name, "id") || str_starts(name, "pid") || is_device_type(name, NULL) ||
        str_equal(name, "randomize") || number_parse_count(name, &(size_t){0})) {
        arguments.platform =
            str_or(arguments.platform, index_word(arena, "pid", env_get(env, "CL_PLATFORM_INDEX")));
        arguments.device =
            str_or(arguments.device, index_word(arena, "id", env_get(env, "CL_DEVICE_INDEX")));
    }
    str_list words = arguments.head;
    str_list_append(arena, &words, &arguments.names);
    if (arguments.platform)
        VEC_PUSH(arena, &words, arguments.platform);
    if (arguments.device)
        VEC_PUSH(arena, &words, arguments.device);
    str_list_append(arena, &words, &arguments.tail);
    return words;
}

static const char *pattern_for(struct arena *arena, const char *name)
{
    if (str_equal(name, "all"))
        return "*";
    if (!str_ends(name, "*"))
        return filter_pattern_for(arena, name);
    return str_concat(arena, filter_pattern_for(arena, str_slice(arena, name, strlen(name) - 1)),
                      "*", "");
}

static str_list patterns_for(struct arena *arena, const str_list *names)
{
    str_list patterns = {0};
    VEC_EACH (name, names)
        VEC_PUSH(arena, &patterns, pattern_for(arena, *name));
    return patterns;
}

static struct request read_request(struct arena *arena, const struct launch *launch)
{
    struct arguments arguments = parse(arena, &launch->argv, launch->path);
    str_list patterns = patterns_for(arena, &arguments.names);
    const str_list *head = &arguments.head;
    return (struct request){
        .filter = patterns.count > 0 ? str_join(arena, &patterns, ":") : NULL,
        .writes_other_report = !str_is_empty(env_get(&launch->env, results_variable(arena))),
        .runs_no_tests = str_list_has(head, "-list") || str_list_has(head, "--list") ||
                         str_list_has(head, "-h") || str_list_has(head, "--help"),
    };
}

/* Before August 2025, a suite with a parser of its own may ignore -list. With no such platform, it
 * cannot run its tests instead. */
static bool prepare_listing(struct arena *arena, struct launch *launch,
                            const struct listing_request *request, struct error *err)
{
    (void)request, (void)err;
    str_list argv = {0};
    VEC_PUSH(arena, &argv, launch->argv.items[0]);
    VEC_PUSH(arena, &argv, "-list");
    launch->argv = argv;
    launch->env = env_copy(arena, &launch->env);
    env_set(arena, &launch->env, "CL_PLATFORM_INDEX", "1000000");
    env_set(arena, &launch->env, results_variable(arena), NULL);
    return true;
}

/* Older versions print their usage first, whose lines are indented too but have several words. */
static bool read_names(const char *output, struct catalog *catalog, struct error *err)
{
    struct arena *arena = catalog->arena;
    const char *heading = strstr(output, "Test names:");
    bool has_usage = !heading && strstr(output, "Usage:");
    str_list lines = str_split(arena, str_or(heading, output), "\n");
    size_t count = 0;
    VEC_EACH (line, &lines) {
        const char *name = str_trim(arena, *line);
        if (**line != '\t' || !*name || (has_usage && strpbrk(name, " \t")))
            continue;
        count++;
        if (catalog_find(catalog, name) == CATALOG_NONE)
            catalog_add(catalog, (struct test_case){.name = name});
    }
    return count > 0 || FAIL(err, "-list printed no names");
}

static bool selects_any(struct arena *arena, const char *name, const struct catalog *catalog)
{
    const char *pattern = pattern_for(arena, name);
    VEC_EACH (test_case, &catalog->cases)
        if (glob_match(pattern, test_case->name))
            return true;
    return false;
}

static bool names_any_test(struct arena *arena, const str_list *words,
                           const struct catalog *catalog)
{
    VEC_EACH (word, words)
        if (selects_any(arena, *word, catalog))
            return true;
    return false;
}

static enum listing_step read_listing(const struct launch *launch,
                                      const struct listing_request *request, const char *output,
                                      struct error *err)
{
    struct catalog *catalog = request->catalog;
    struct arena *arena = catalog->arena;
    bool is_conversions =
        launch->path && holds_text(launch->path, "destFormat<_sat>", "<_round>_sourceFormat");
    catalog->narrowing = NARROWING_ARGUMENT;
    if (is_conversions) {
        catalog_add(catalog, (struct test_case){.name = CONVERSIONS});
        catalog->narrowing = NARROWING_NONE;
    } else if (request->has_failed || !read_names(output, catalog, err)) {
        return LISTING_STEP_NO_LIST;
    }
    /* Words that name no test are the suite's own, and then it runs all. */
    const struct arguments arguments = parse(arena, &launch->argv, launch->path);
    bool runs_all = is_conversions || !names_any_test(arena, &arguments.names, catalog);
    VEC_EACH (test_case, &catalog->cases)
        test_case->choice = runs_all ? CHOICE_TAKEN : CHOICE_UNKNOWN;
    return LISTING_STEP_DONE;
}

/* A word that names no test stays: it is the suite's own, or a mistake for the harness to refuse.
 */
static bool choose(struct arena *arena, struct arguments *arguments,
                   const struct batch_request *request, struct error *err)
{
    const struct catalog *catalog = request->catalog;
    const struct filter *filter = request->wanted ? NULL : filter_compile(arena, request->filter);
    VEC_EACH (name, &arguments->names)
        if (request->is_listed && !selects_any(arena, *name, catalog))
            VEC_PUSH(arena, &arguments->head, *name);
    arguments->names = (str_list){0};
    for (size_t i = 0; i < catalog->cases.count; i++) {
        const char *name = catalog->cases.items[i].name;
        if (request->wanted ? request->wanted[i] : filter_accepts(filter, name, NULL))
            VEC_PUSH(arena, &arguments->names, name);
    }
    return arguments->names.count > 0 || FAIL(err, "the selection holds none of its tests");
}

static bool prepare_batch(struct arena *arena, struct launch *launch,
                          const struct batch_request *request, const char **report,
                          struct error *err)
{
    struct arguments arguments = parse(arena, &launch->argv, launch->path);
    str_list selection = patterns_for(arena, &arguments.names);
    /* Only a listing can turn a filter into names. */
    bool is_conversions = request->catalog->cases.count > 0 &&
                          str_equal(request->catalog->cases.items[0].name, CONVERSIONS);
    if (!is_conversions && (request->wanted || (request->filter && request->is_listed))) {
        if (!choose(arena, &arguments, request, err))
            return false;
        selection = arguments.names;
        launch->argv = assemble(arena, arguments, &launch->env);
    }
    *report = str_format(arena, "%s.json", request->scratch);
    launch->env = env_copy(arena, &launch->env);
    if (!request->keep_other_report)
        env_set(arena, &launch->env, results_variable(arena), *report);
    return writer_write_file(str_concat(arena, *report, CTS_SELECTION_SUFFIX, ""),
                             selection.count > 0 ? str_join(arena, &selection, "\n") : "*", err);
}

/* Each test is a word of its own. */
static bool can_select(struct arena *arena, const struct batch_request *request)
{
    (void)arena;
    struct room room = request->room;
    for (size_t i = 0; request->wanted && i < request->catalog->cases.count; i++)
        if (request->wanted[i])
            room_add_word(&room, request->catalog->cases.items[i].name);
    return room_left(&room) > 0;
}

static void narrow_command(struct arena *arena, str_list *words, const struct case_choice *choice)
{
    const struct batch_request *several = choice->several;
    str_list names = {0};
    if (choice->only)
        VEC_PUSH(arena, &names, shell_quote(arena, choice->only->name));
    for (size_t i = 0; several && i < several->catalog->cases.count; i++)
        if (several->wanted[i])
            VEC_PUSH(arena, &names, shell_quote(arena, several->catalog->cases.items[i].name));
    if (names.count == 0 || str_equal(names.items[0], CONVERSIONS))
        return;
    struct arguments arguments = parse(arena, words, NULL);
    arguments.names = names;
    *words = assemble(arena, arguments, &(str_list){0});
}

const struct framework opencl_cts_framework = {
    .name = "OpenCL-CTS",
    .key = "opencl-cts",
    .recognises = recognises,
    .failure_status = 1,
    .bypasses_hip = true,
    .read_request = read_request,
    .prepare_listing = prepare_listing,
    .read_listing = read_listing,
    .prepare_batch = prepare_batch,
    .can_select = can_select,
    .observe = cts_observe,
    .read_line = cts_read_line,
    .conclude = cts_conclude,
    .narrow_command = narrow_command,
    .log_signs = (const char *const[]){"Initializing random seed", "Random seed: ", NULL},
    .starts_process = cts_starts_process,
};
