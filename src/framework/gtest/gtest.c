#include "framework/gtest/gtest.h"

#include <ctype.h>

#include "base/number.h"
#include "base/path.h"
#include "format/filter.h"
#include "format/glob.h"
#include "format/shell.h"
#include "framework/gtest/filter.h"
#include "framework/gtest/observer.h"
#include "framework/gtest/report.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/writer.h"

static bool recognises(const struct image *image)
{
    return image_contains(image, "This program contains ", "tests written using") ||
           image_contains(image, "_ZN7testing8Unit", "Test3RunEv") ||
           image_contains(image, "libgtest", "_main") || image_contains(image, "libgmock", "_main");
}

/* The value of "--gtest_NAME=value"; "1" for a bare flag; NULL for another argument. */
static const char *flag_value(const char *argument, const char *name)
{
    const char *rest = str_after(argument, "--gtest_");
    rest = rest ? str_after(rest, name) : NULL;
    if (!rest || (*rest && *rest != '='))
        return NULL;
    return *rest ? rest + 1 : "1";
}

/* The arguments, with flag files read in. */
static str_list all_arguments(struct arena *arena, const struct launch *launch)
{
    str_list all = {0};
    for (size_t i = 1; i < launch->argv.count; i++) {
        const char *file = flag_value(launch->argv.items[i], "flagfile");
        const char *text =
            file ? fs_read_or_null(arena, path_join(arena, launch->directory, file)) : NULL;
        str_list lines = str_split(arena, text, "\n");
        VEC_PUSH(arena, &all, launch->argv.items[i]);
        str_list_append(arena, &all, &lines);
    }
    return all;
}

/* The last flag wins, and GTEST_<NAME> is the default. */
static const char *setting(struct arena *arena, const struct launch *launch, const char *name)
{
    char *variable = str_format(arena, "GTEST_%s", name);
    for (char *c = variable; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    const char *value = env_get(&launch->env, variable);
    str_list arguments = all_arguments(arena, launch);
    VEC_EACH (argument, &arguments)
        value = str_or(flag_value(*argument, name), value);
    return value;
}

static bool is_on(const char *value)
{
    return value && *value != '0' && *value != 'f' && *value != 'F';
}

const char *gtest_output_setting(struct arena *arena, const struct launch *launch)
{
    const char *output = setting(arena, launch, "output");
    const char *bazel = env_get(&launch->env, "XML_OUTPUT_FILE");
    if (!output && bazel)
        output = str_format(arena, "xml:%s", bazel);
    return str_is_empty(output) ? NULL : output;
}

static const char *xml_report_path(struct arena *arena, const struct launch *launch,
                                   const char *output)
{
    const char *name = str_equal(output, "xml") ? "test_detail.xml" : str_after(output, "xml:");
    if (!name)
        return NULL;
    const char *path = path_join(arena, launch->directory, name);
    if (*name && !str_ends(name, "/"))
        return path;
    const char *stem = path_join(arena, path, path_base(launch->argv.items[0]));
    path = str_format(arena, "%s.xml", stem);
    for (int number = 1; fs_exists(path); number++)
        path = str_format(arena, "%s_%d.xml", stem, number);
    return path;
}

static struct request read_request(struct arena *arena, const struct launch *launch)
{
    const char *output = gtest_output_setting(arena, launch);
    struct request request = {
        .filter =
            str_or(setting(arena, launch, "filter"), env_get(&launch->env, "TESTBRIDGE_TEST_ONLY")),
        .runs_disabled = is_on(setting(arena, launch, "also_run_disabled_tests")),
        .report = output ? xml_report_path(arena, launch, output) : NULL,
        .writes_other_report = output && str_starts(output, "json"),
    };
    VEC_EACH (argument, &launch->argv)
        request.runs_no_tests |= is_on(flag_value(*argument, "list_tests")) ||
                                 str_equal(*argument, "--help") || str_equal(*argument, "-h");
    const char *index = env_get(&launch->env, "GTEST_SHARD_INDEX");
    const char *total = env_get(&launch->env, "GTEST_TOTAL_SHARDS");
    if (!index || !total || !number_parse_count(index, &request.shard_index) ||
        !number_parse_count(total, &request.shard_total) ||
        request.shard_index >= request.shard_total)
        request.shard_total = 0;
    return request;
}

void gtest_clear_sharding(struct arena *arena, str_list *env)
{
    env_set(arena, env, "GTEST_SHARD_INDEX", NULL);
    env_set(arena, env, "GTEST_TOTAL_SHARDS", NULL);
}

void gtest_clear_environment(struct arena *arena, str_list *env)
{
    static const char *const variables[] = {GTEST_FILTER_VARIABLE, "TESTBRIDGE_TEST_ONLY",
                                            "GTEST_OUTPUT", "XML_OUTPUT_FILE"};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        env_set(arena, env, variables[i], NULL);
    gtest_clear_sharding(arena, env);
}

/* Gives the launch lists of its own, without any filter. */
static void remove_filter(struct arena *arena, struct launch *launch)
{
    str_list argv = {0};
    VEC_EACH (argument, &launch->argv)
        if (!flag_value(*argument, "filter"))
            VEC_PUSH(arena, &argv, *argument);
    launch->argv = argv;
    launch->env = env_copy(arena, &launch->env);
    env_set(arena, &launch->env, GTEST_FILTER_VARIABLE, NULL);
}

static void prepare_listing(struct arena *arena, struct launch *launch, const char *scratch)
{
    remove_filter(arena, launch);
    gtest_clear_environment(arena, &launch->env);
    /* The text listing cannot be told from what main prints around it. */
    VEC_PUSH(arena, &launch->argv, "--gtest_list_tests");
    VEC_PUSH(arena, &launch->argv, GTEST_FILTER_FLAG "*");
    VEC_PUSH(arena, &launch->argv, str_format(arena, "--gtest_output=xml:%s.xml", scratch));
}

bool gtest_name_is_disabled(const char *name)
{
    const char *dot = strchr(name, '.');
    return str_starts(name, "DISABLED_") || strstr(name, "/DISABLED_") ||
           (dot && str_starts(dot + 1, "DISABLED_"));
}

static void add_listed(void *catalog, const struct gtest_entry *entry)
{
    const struct outcome *listed = &entry->outcome;
    if (listed->name)
        catalog_add(catalog, (struct test_case){listed->name, listed->type_param,
                                                gtest_name_is_disabled(listed->name)});
}

static bool read_listing(const char *scratch, const char *output, struct catalog *catalog,
                         struct error *err)
{
    (void)output;
    const char *path = str_format(catalog->arena, "%s.xml", scratch);
    if (!fs_exists(path))
        return FAIL(err, "it exited without writing a list");
    bool ok = gtest_report_read(path, add_listed, catalog, err);
    fs_remove(path);
    return ok;
}

/* Builds with Abseil have no flag file, so one is used only where an argument will not do. */
static bool add_filter(struct arena *arena, struct launch *launch, const char *filter,
                       const char *scratch, struct error *err)
{
    char *flag = str_format(arena, GTEST_FILTER_FLAG "%s", filter);
    if (strlen(flag) <= ENV_STRING_LIMIT) {
        VEC_PUSH(arena, &launch->argv, flag);
        return true;
    }
    /* A pattern that holds a line break matches nothing, and neither does one with this byte. */
    for (char *c = flag; (c = strchr(c, '\n'));)
        *c = '\1';
    const char *path = str_format(arena, "%s.flags", scratch);
    VEC_PUSH(arena, &launch->argv, str_format(arena, "--gtest_flagfile=%s", path));
    return writer_write_file(path, flag, err);
}

static bool has_oversized_filter(const struct launch *launch)
{
    const char *variable = env_get(&launch->env, GTEST_FILTER_VARIABLE);
    bool oversized = variable && strlen(variable) + sizeof GTEST_FILTER_VARIABLE > ENV_STRING_LIMIT;
    VEC_EACH (argument, &launch->argv)
        oversized = oversized || strlen(*argument) > ENV_STRING_LIMIT;
    return oversized;
}

static bool prepare_batch(struct arena *arena, struct launch *launch,
                          const struct batch_request *request, const char **report,
                          struct error *err)
{
    const char *filter = request->filter;
    if (request->wanted)
        filter = gtest_short_filter(arena, request->catalog, request->wanted);
    bool chosen_by_rtest = filter != NULL;
    if (!filter && has_oversized_filter(launch))
        filter = setting(arena, launch, "filter");

    launch->argv = env_copy(arena, &launch->argv);
    if (filter) {
        remove_filter(arena, launch);
        if (!add_filter(arena, launch, filter, request->scratch, err))
            return false;
    }
    if (chosen_by_rtest) {
        gtest_clear_sharding(arena, &launch->env);
        /* It would show the cases after a failure as skipped. */
        if (setting(arena, launch, "fail_fast") ||
            env_get(&launch->env, "TESTBRIDGE_TEST_RUNNER_FAIL_FAST"))
            VEC_PUSH(arena, &launch->argv, "--gtest_fail_fast=0");
    }
    /* Writing the report takes five times as long as an instant case. It is needed only to tell a
     * skip from a failure, which the console does too, unless something hides its markers. */
    bool can_do_without =
        request->is_bulk && request->port && !is_on(setting(arena, launch, "brief")) &&
        !setting(arena, launch, "listener") && !gtest_output_setting(arena, launch);
    *report = request->keep_other_report || can_do_without
                  ? NULL
                  : str_format(arena, "%s.xml", request->scratch);
    if (*report)
        VEC_PUSH(arena, &launch->argv, str_format(arena, "--gtest_output=xml:%s", *report));
    if (request->port)
        VEC_PUSH(arena, &launch->argv,
                 str_format(arena, "--gtest_stream_result_to=127.0.0.1:%u", request->port));
    return true;
}

static void narrow_command(struct arena *arena, str_list *words, const char *name)
{
    str_list kept = {0};
    VEC_EACH (word, words)
        if (!strstr(*word, GTEST_FILTER_FLAG) && !strstr(*word, "--gtest_output"))
            VEC_PUSH(arena, &kept, *word);
    const char *flag = str_format(arena, GTEST_FILTER_FLAG "%s", filter_pattern_for(arena, name));
    VEC_PUSH(arena, &kept, shell_quote(arena, flag));
    *words = kept;
}

const char *gtest_discovered_case(struct arena *arena, const str_list *argv, str_list *rest)
{
    const char *name = NULL;
    size_t filters = 0;
    *rest = (str_list){0};
    VEC_EACH (argument, argv) {
        const char *filter = flag_value(*argument, "filter");
        filters += filter != NULL;
        name = str_or(filter, name);
        if (!filter)
            VEC_PUSH(arena, rest, *argument);
    }
    bool is_one_case = filters == 1 && strchr(name, '.') && !strpbrk(name, "*?:-");
    return is_one_case && str_list_has(argv, "--gtest_also_run_disabled_tests") ? name : NULL;
}

const struct framework gtest_framework = {
    .name = "GoogleTest",
    .recognises = recognises,
    .read_request = read_request,
    .prepare_listing = prepare_listing,
    .read_listing = read_listing,
    .prepare_batch = prepare_batch,
    .wants_port = true,
    .observe = gtest_observe,
    .read_line = gtest_observe_line,
    .read_report = gtest_observe_stream,
    .catch_up = gtest_catch_up,
    .conclude = gtest_conclude,
    .narrow_command = narrow_command,
};
