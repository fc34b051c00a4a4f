#include "framework/gtest/gtest.h"

#include "base/bytes.h"
#include "format/filter.h"
#include "format/glob.h"
#include "format/shell.h"
#include "framework/gtest/collector.h"
#include "framework/gtest/filter.h"
#include "framework/gtest/flags.h"
#include "framework/gtest/listing.h"
#include "framework/gtest/mark.h"
#include "framework/gtest/observer.h"
#include "framework/gtest/report.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/writer.h"

#define RUN_DISABLED_FLAG GTEST_FLAG_PREFIX "also_run_disabled_tests"

/* A function's name is spelt as gcc does, and then as Microsoft's compiler does. */
static bool recognises(const struct image *image)
{
    return image_contains(image, GTEST_USAGE_START, GTEST_USAGE_END) ||
           image_contains(image, "_ZN7testing8Unit", "Test3RunEv") ||
           image_contains(image, "?Run@UnitTest", "@testing@@") ||
           /* It has cases, so a library of its own runs them. */
           image_contains(image, "_ZN7testing4Test", "C2Ev") ||
           image_contains(image, "??0Test", "@testing@@") || gtest_links_stock_main(image);
}

/* "Prefix/Suite/TYPE.Case/PARAMETER". A custom name for a type shows only by the case having one.
 */
static struct name_parts split_name(const struct test_case *test_case)
{
    const char *name = test_case->name;
    size_t dot = strcspn(name, ".");
    struct name_parts parts = {.suite = gtest_suite_length(name),
                               .parameter = dot + strcspn(name + dot, "/")};
    const char *slash = bytes_find_last(name, dot, '/');
    if (slash && (test_case->type_param || slash + 1 + strspn(slash + 1, DIGITS) == name + dot)) {
        parts.type_index = (size_t)(slash - name);
        parts.type_end = dot;
    }
    return parts;
}

/* Without a whole listing, a wildcard could take in cases that the catalog lacks. */
static const char *filter_for(struct arena *arena, const struct batch_request *request)
{
    if (request->is_listed && request->catalog->narrowing <= NARROWING_ARGUMENT) {
        const char *filter = (request->is_brief ? gtest_brief_filter : gtest_short_filter)(
            arena, request->catalog, request->wanted);
        /* What a `main` appends must be a negative pattern of its own, and so add no case. */
        return request->catalog->has_own_main
                   ? str_concat(arena, filter, strchr(filter, '-') ? ":" : "-", "")
                   : filter;
    }
    str_list names = {0};
    for (size_t i = 0; i < request->catalog->cases.count; i++)
        if (request->wanted[i])
            VEC_PUSH(arena, &names,
                     filter_pattern_for(arena, request->catalog->cases.items[i].name));
    return filter_format(arena, &names, &(str_list){0});
}

static bool can_select(struct arena *arena, const struct batch_request *request)
{
    return request->catalog->narrowing == NARROWING_ANY ||
           gtest_filter_fits(arena, filter_for(arena, request), &request->room);
}

/* Writing the report takes five times as long as an instant case. It is needed only to tell a skip
 * from a failure, which the console does too, unless something hides its markers. */
static bool needs_report(struct arena *arena, const struct launch *launch,
                         const struct batch_request *request)
{
    return !request->is_bulk || !request->port || gtest_setting_is_on(arena, launch, "brief") ||
           gtest_setting(arena, launch, "listener") || gtest_output_setting(arena, launch);
}

/* Only the console can then show which case is running, so its markers are asked for. ROCm's
 * libraries have a listener that hides them. They stay hidden only from ctest's regexes. */
static bool prepare_without_stream(struct arena *arena, struct launch *launch,
                                   const struct batch_request *request, struct error *err)
{
    if (!request->keep_console)
        env_set(arena, &launch->env, "GTEST_LISTENER", "PASS_LINE_IN_LOG");
    if (!request->keep_console && gtest_setting_is_on(arena, launch, "brief"))
        gtest_set(arena, launch, "brief", "0", false);
    return env_get(&launch->env, GTEST_MARK_VARIABLE) ||
           gtest_mark_place(arena, launch, request->scratch, err);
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
    /* It would show the cases after a failure as skipped. */
    if (!request->shows_output && (gtest_setting(arena, launch, "fail_fast") ||
                                   env_get(&launch->env, "TESTBRIDGE_TEST_RUNNER_FAIL_FAST")))
        gtest_set(arena, launch, "fail_fast", "0", by_flag);
    if (filter)
        gtest_clear_sharding(arena, launch);
    else if (framework_has_oversized_filter(&gtest_framework, launch, &request->room))
        filter = gtest_setting(arena, launch, "filter");
    if (request->ordering.seed > 0) {
        gtest_set(arena, launch, "shuffle", "1", by_flag);
        gtest_set(arena, launch, "random_seed", str_format(arena, "%u", request->ordering.seed),
                  by_flag);
    }
    *report = NULL;
    if (!request->keep_other_report && needs_report(arena, launch, request)) {
        *report = str_format(arena, "%s.xml", request->scratch);
        gtest_set(arena, launch, "output", str_concat(arena, "xml:", *report, ""), by_flag);
    }
    if (request->port)
        gtest_set(arena, launch, "stream_result_to",
                  str_format(arena, "127.0.0.1:%u", request->port), by_flag);
    else if (!prepare_without_stream(arena, launch, request, err))
        return false;
    if (filter && !gtest_filter_fits(arena, filter, &request->room))
        return gtest_set_filter_file(arena, launch, filter, request->scratch, err);
    if (filter)
        gtest_set_filter(arena, launch, filter, by_flag);
    return true;
}

static void narrow_command(struct arena *arena, str_list *words, const struct case_choice *choice)
{
    const char *filter = choice->only      ? filter_pattern_for(arena, choice->only->name)
                         : choice->several ? filter_for(arena, choice->several)
                                           : NULL;
    filter = choice->several && !gtest_filter_fits(arena, filter, &choice->several->room) ? NULL
                                                                                          : filter;
    str_list kept = {0};
    VEC_EACH (word, words) {
        bool selects = strstr(*word, GTEST_FILTER_FLAG) ||
                       strstr(*word, GTEST_FLAG_PREFIX "shard_index") ||
                       strstr(*word, GTEST_FLAG_PREFIX "total_shards");
        if (!filter || !(selects || strstr(*word, GTEST_FLAG_PREFIX "output")))
            VEC_PUSH(arena, &kept, *word);
    }
    if (filter)
        VEC_PUSH(arena, &kept,
                 shell_quote(arena, str_concat(arena, GTEST_FILTER_FLAG, filter, "")));
    if (choice->ordering.seed > 0) {
        VEC_PUSH(arena, &kept, GTEST_FLAG_PREFIX "shuffle");
        VEC_PUSH(arena, &kept,
                 str_format(arena, GTEST_FLAG_PREFIX "random_seed=%u", choice->ordering.seed));
    }
    *words = kept;
}

/* gtest_add_tests names a test after its filter, with a prefix and a suffix. For a parameterised
 * or typed case, that filter has a '*' in the place of each part that varies. */
static bool read_discovered_test(struct arena *arena, const char *name, const str_list *argv,
                                 struct discovered_test *out)
{
    const char *filter = NULL;
    VEC_EACH (argument, argv)
        filter = str_or(gtest_flag_value(*argument, "filter"), filter);
    *out = (struct discovered_test){filter, .rest = gtest_without_filter(arena, argv),
                                    .is_from_sources = !str_list_has(argv, RUN_DISABLED_FLAG)};
    if (!filter || out->rest.count + 1 != argv->count)
        return false;
    if (!out->is_from_sources)
        return gtest_filter_is_one_name(filter);
    out->is_glob = !glob_is_literal(filter);
    bool is_its_glob =
        (str_starts(filter, "*/") && str_ends(filter, "/*")) || strstr(filter, "/*.");
    return strstr(name, filter) && !strpbrk(filter, ":-") &&
           (gtest_filter_is_one_name(filter) || is_its_glob);
}

static size_t find_discovered_program(const str_list *argv)
{
    for (size_t i = 1; i + 1 < argv->count; i++)
        if (gtest_flag_value(argv->items[i], "filter") &&
            str_equal(argv->items[i + 1], RUN_DISABLED_FLAG))
            return i - 1;
    return 0;
}

static bool starts_process(const char *line, const struct observer *running)
{
    bool is_own = running && running->framework == &gtest_framework;
    return gtest_console_starts_process(line, is_own ? gtest_console_of(running) : NULL);
}

const struct framework gtest_framework = {
    .name = "GoogleTest",
    .key = "gtest",
    .scope = "testing::",
    .recognises = recognises,
    .failure_status = 1,
    .split_name = split_name,
    .disabled_reason = GTEST_DISABLED_REASON,
    .debugger_flags = (const char *const[]){GTEST_FLAG_PREFIX "break_on_failure",
                                            GTEST_FLAG_PREFIX "catch_exceptions=0", NULL},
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
    .can_run_unlisted = gtest_can_run_unlisted,
    .prepare_listing = gtest_prepare_listing,
    .read_listing = gtest_read_listing,
    .prepare_batch = prepare_batch,
    .can_select = can_select,
    .temporary_variable = "TEST_TMPDIR",
    .start_variable = "GTEST_SHARD_STATUS_FILE",
    .can_shuffle = true,
    .can_run_nothing = true,
    .filter_for = filter_for,
    .observe = gtest_observe,
    .read_line = gtest_observe_line,
    .read_port = gtest_observe_stream,
    .catch_up = gtest_catch_up,
    .conclude = gtest_conclude,
    .discovery = &(const struct discovery){"gtest_discover_tests", "\\[  SKIPPED \\]",
                                           .read_test = read_discovered_test,
                                           .find_program = find_discovered_program},
    .collector = &gtest_collector,
    .starts_process = starts_process,
    .read_marker = gtest_read_marker,
    .log_signs = (const char *const[]){"[==========]", "[  FAILED  ]", NULL},
    .ends_case = gtest_ends_case,
    .recognises_report = gtest_recognises_report,
    .conclude_report = gtest_conclude_report,
};
