#include "framework/gtest/gtest.h"

#include "base/bytes.h"
#include "format/filter.h"
#include "format/shell.h"
#include "framework/gtest/collector.h"
#include "framework/gtest/filter.h"
#include "framework/gtest/flags.h"
#include "framework/gtest/observer.h"
#include "framework/gtest/report.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/writer.h"

static bool recognises(const struct image *image)
{
    return image_contains(image, GTEST_USAGE_START, GTEST_USAGE_END) ||
           image_contains(image, "_ZN7testing8Unit", "Test3RunEv") ||
           image_contains(image, "libgtest", "_main") || image_contains(image, "libgmock", "_main");
}

/* "Prefix/Suite/TYPE.Case/PARAMETER". A custom name for a type shows only by the case having one.
 */
static struct name_parts split_name(const struct test_case *test_case)
{
    const char *name = test_case->name;
    size_t dot = strcspn(name, ".");
    struct name_parts parts = {.suite = name[dot] ? dot + 1 : 0,
                               .parameter = dot + strcspn(name + dot, "/")};
    const char *slash = bytes_find_last(name, dot, '/');
    if (slash && (test_case->type_param || slash + 1 + strspn(slash + 1, DIGITS) == name + dot)) {
        parts.type_index = (size_t)(slash - name);
        parts.type_end = dot;
    }
    return parts;
}

static str_list without_filter(struct arena *arena, const str_list *argv)
{
    str_list rest = {0};
    VEC_EACH (argument, argv)
        if (!gtest_flag_value(*argument, "filter"))
            VEC_PUSH(arena, &rest, *argument);
    return rest;
}

static void prepare_listing(struct arena *arena, struct launch *launch, const char *scratch)
{
    launch->argv = without_filter(arena, &launch->argv);
    launch->env = env_copy(arena, &launch->env);
    frameworks_clear_settings(arena, &launch->env);
    /* A `main` that drops its arguments would run every case. */
    env_set(arena, &launch->env, GTEST_FILTER_VARIABLE, "-*");
    /* The text listing cannot be told from what main prints around it. */
    VEC_PUSH(arena, &launch->argv, GTEST_FLAG_PREFIX "list_tests");
    gtest_set(arena, launch, "filter", "*", true);
    gtest_set(arena, launch, "output", str_format(arena, "xml:%s.xml", scratch), true);
}

static bool is_disabled(const char *name)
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
                                                is_disabled(listed->name)});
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

/* Without a whole listing, a wildcard could take in cases that the catalog lacks. */
static const char *filter_for(struct arena *arena, const struct batch_request *request)
{
    if (request->is_listed)
        return gtest_short_filter(arena, request->catalog, request->wanted);
    str_list names = {0};
    for (size_t i = 0; i < request->catalog->cases.count; i++)
        if (request->wanted[i])
            VEC_PUSH(arena, &names,
                     filter_pattern_for(arena, request->catalog->cases.items[i].name));
    return filter_format(arena, &names, &(str_list){0});
}

static bool fits_an_argument(const char *filter)
{
    return strlen(GTEST_FILTER_FLAG) + strlen(filter) <= ENV_STRING_LIMIT;
}

/* Builds with Abseil have no flag file, so one is used only where an argument will not do. */
static bool set_filter(struct arena *arena, struct launch *launch, const char *filter,
                       const struct batch_request *request, struct error *err)
{
    bool by_flag = request->is_listed;
    VEC_EACH (argument, &launch->argv)
        by_flag |= str_starts(*argument, GTEST_FLAG_PREFIX);
    launch->argv = without_filter(arena, &launch->argv);
    env_set(arena, &launch->env, GTEST_FILTER_VARIABLE, NULL);
    if (fits_an_argument(filter)) {
        gtest_set(arena, launch, "filter", filter, by_flag);
        return true;
    }
    char *flag = str_concat(arena, GTEST_FILTER_FLAG, filter, "");
    /* A pattern that holds a line break matches nothing, and neither does one with this byte. */
    for (char *c = flag; (c = strchr(c, '\n'));)
        *c = '\1';
    const char *path = str_format(arena, "%s.flags", request->scratch);
    gtest_set(arena, launch, "flagfile", path, true);
    return writer_write_file(path, flag, err);
}

static bool has_oversized_filter(const struct launch *launch)
{
    bool oversized = frameworks_oversized_filter(&launch->env);
    VEC_EACH (argument, &launch->argv)
        oversized = oversized || strlen(*argument) > ENV_STRING_LIMIT;
    return oversized;
}

/* Writing the report takes five times as long as an instant case. It is needed only to tell a skip
 * from a failure, which the console does too, unless something hides its markers. */
static bool needs_report(struct arena *arena, const struct launch *launch,
                         const struct batch_request *request)
{
    return !request->is_bulk || !request->port || gtest_setting_is_on(arena, launch, "brief") ||
           gtest_setting(arena, launch, "listener") || gtest_output_setting(arena, launch);
}

/* Flags are better than variables, which the programs that a case starts would inherit. But only a
 * listing shows that a program's `main` accepts them. */
static bool prepare_batch(struct arena *arena, struct launch *launch,
                          const struct batch_request *request, const char **report,
                          struct error *err)
{
    bool by_flag = request->is_listed;
    const char *filter = request->wanted ? filter_for(arena, request) : request->filter;
    launch->argv = env_copy(arena, &launch->argv);
    launch->env = env_copy(arena, &launch->env);
    if (filter) {
        frameworks_clear_sharding(arena, &launch->env);
        /* It would show the cases after a failure as skipped. */
        if (gtest_setting(arena, launch, "fail_fast") ||
            env_get(&launch->env, "TESTBRIDGE_TEST_RUNNER_FAIL_FAST"))
            gtest_set(arena, launch, "fail_fast", "0", by_flag);
    } else if (has_oversized_filter(launch)) {
        filter = gtest_setting(arena, launch, "filter");
    }
    *report = NULL;
    if (!request->keep_other_report && needs_report(arena, launch, request)) {
        *report = str_format(arena, "%s.xml", request->scratch);
        gtest_set(arena, launch, "output", str_concat(arena, "xml:", *report, ""), by_flag);
    }
    if (request->port)
        gtest_set(arena, launch, "stream_result_to",
                  str_format(arena, "127.0.0.1:%u", request->port), by_flag);
    return !filter || set_filter(arena, launch, filter, request, err);
}

static void narrow_command(struct arena *arena, str_list *words, const char *name)
{
    str_list kept = {0};
    VEC_EACH (word, words)
        if (!strstr(*word, GTEST_FILTER_FLAG) && !strstr(*word, GTEST_FLAG_PREFIX "output"))
            VEC_PUSH(arena, &kept, *word);
    const char *flag = str_concat(arena, GTEST_FILTER_FLAG, filter_pattern_for(arena, name), "");
    VEC_PUSH(arena, &kept, shell_quote(arena, flag));
    *words = kept;
}

static const char *read_discovered_case(struct arena *arena, const str_list *argv, str_list *rest)
{
    const char *name = NULL;
    VEC_EACH (argument, argv)
        name = str_or(gtest_flag_value(*argument, "filter"), name);
    *rest = without_filter(arena, argv);
    bool is_one_case = name && rest->count + 1 == argv->count && gtest_filter_is_one_name(name);
    return is_one_case && str_list_has(argv, GTEST_FLAG_PREFIX "also_run_disabled_tests") ? name
                                                                                          : NULL;
}

const struct framework gtest_framework = {
    .name = "GoogleTest",
    .key = "gtest",
    .recognises = recognises,
    .failure_status = 1,
    .split_name = split_name,
    .disabled_reason = GTEST_DISABLED_REASON,
    .flag_prefix = GTEST_FLAG_PREFIX,
    .filter_flag = GTEST_FILTER_FLAG,
    .filter_variable = GTEST_FILTER_VARIABLE,
    .shard_variables = (const char *const[]){"GTEST_SHARD_INDEX", "GTEST_TOTAL_SHARDS", NULL},
    .other_variables = (const char *const[]){GTEST_FILTER_VARIABLE, "TESTBRIDGE_TEST_ONLY",
                                             "GTEST_OUTPUT", "XML_OUTPUT_FILE", NULL},
    .passing_output = "[==========] Running 1 test from 1 test suite.\n"
                      "[ RUN      ] Suite.Case\n"
                      "[       OK ] Suite.Case (0 ms)\n"
                      "\n"
                      "[==========] 1 test from 1 test suite ran. (0 ms total)\n"
                      "[  PASSED  ] 1 test.\n",
    .read_request = gtest_read_request,
    .narrow_command = narrow_command,
    .prepare_listing = prepare_listing,
    .read_listing = read_listing,
    .prepare_batch = prepare_batch,
    .can_run_nothing = true,
    .filter_for = filter_for,
    .observe = gtest_observe,
    .read_line = gtest_observe_line,
    .read_port = gtest_observe_stream,
    .catch_up = gtest_catch_up,
    .conclude = gtest_conclude,
    .discovery =
        &(const struct discovery){"gtest_discover_tests", "\\[  SKIPPED \\]", read_discovered_case},
    .collector = &gtest_collector,
    .starts_process = gtest_starts_process,
    .ends_case = gtest_ends_case,
    .recognises_report = gtest_recognises_report,
    .conclude_report = gtest_conclude_report,
};
