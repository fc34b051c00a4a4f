#include "framework/gtest/flags.h"

#include "base/number.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"
#include "os/writer.h"
#include <string.h>

const char *gtest_flag_value(const char *argument, const char *name)
{
    const char *rest = str_after(argument, GTEST_FLAG_PREFIX);
    rest = rest ? str_after(rest, name) : NULL;
    if (!rest || (*rest && *rest != '='))
        return NULL;
    return *rest ? rest + 1 : "1";
}

static const char *last_flag(struct arena *arena, const struct launch *launch, const char *name)
{
    const char *value = NULL;
    for (size_t i = 1; i < launch->argv.count; i++) {
        const char *file = gtest_flag_value(launch->argv.items[i], "flagfile");
        const char *text =
            file ? fs_read_or_null(arena, path_join(arena, launch->directory, file)) : NULL;
        const str_list lines = str_split(arena, text, "\n");
        value = str_or(gtest_flag_value(launch->argv.items[i], name), value);
        VEC_EACH (line, &lines)
            value = str_or(gtest_flag_value(*line, name), value);
    }
    return value;
}

static const char *variable_of(struct arena *arena, const char *name)
{
    return str_concat(arena, "GTEST_", str_upper(arena, name), "");
}

const char *gtest_setting(struct arena *arena, const struct launch *launch, const char *name)
{
    return str_or(last_flag(arena, launch, name), env_get(&launch->env, variable_of(arena, name)));
}

static bool is_on(const char *value)
{
    return value && *value != '0' && *value != 'f' && *value != 'F';
}

bool gtest_setting_is_on(struct arena *arena, const struct launch *launch, const char *name)
{
    return is_on(gtest_setting(arena, launch, name));
}

const char *gtest_output_setting(struct arena *arena, const struct launch *launch)
{
    const char *output = gtest_setting(arena, launch, "output");
    const char *bazel = env_get(&launch->env, "XML_OUTPUT_FILE");
    if (!output && bazel)
        output = str_format(arena, "xml:%s", bazel);
    return str_is_empty(output) ? NULL : output;
}

void gtest_set(struct arena *arena, struct launch *launch, const char *name, const char *value,
               bool by_flag)
{
    if (by_flag || last_flag(arena, launch, name))
        VEC_PUSH(arena, &launch->argv, str_format(arena, GTEST_FLAG_PREFIX "%s=%s", name, value));
    else
        env_set(arena, &launch->env, variable_of(arena, name), value);
}

str_list gtest_without_filter(struct arena *arena, const str_list *argv)
{
    str_list rest = {0};
    VEC_EACH (argument, argv)
        if (!gtest_flag_value(*argument, "filter"))
            VEC_PUSH(arena, &rest, *argument);
    return rest;
}

bool gtest_filter_fits(struct arena *arena, const char *filter, const struct room *room)
{
    return room_keeps_letters(filter) &&
           room_holds(room, str_concat(arena, GTEST_FILTER_FLAG, filter, ""));
}

bool gtest_add_filter_file(struct arena *arena, struct launch *launch, const char *filter,
                           const char *scratch, struct error *err)
{
    char *flag = str_concat(arena, GTEST_FILTER_FLAG, filter, "");
    /* A pattern that holds a line break matches nothing, and neither does one with this byte. */
    for (char *c = flag; (c = strchr(c, '\n'));)
        *c = '\1';
    const char *path = str_format(arena, "%s.flags", scratch);
    gtest_set(arena, launch, "flagfile", path, true);
    return writer_write_file(path, flag, err);
}

void gtest_set_filter(struct arena *arena, struct launch *launch, const char *filter, bool by_flag)
{
    VEC_EACH (argument, &launch->argv)
        by_flag |= str_starts(*argument, GTEST_FLAG_PREFIX);
    launch->argv = gtest_without_filter(arena, &launch->argv);
    env_set(arena, &launch->env, GTEST_FILTER_VARIABLE, NULL);
    gtest_set(arena, launch, "filter", filter, by_flag);
}

/* A `main` may set a filter of its own if it finds none among its arguments. */
bool gtest_set_filter_file(struct arena *arena, struct launch *launch, const char *filter,
                           const char *scratch, struct error *err)
{
    gtest_set_filter(arena, launch, "*", true);
    return gtest_add_filter_file(arena, launch, filter, scratch, err);
}

static const char *xml_report_path(struct arena *arena, const struct launch *launch,
                                   const char *output)
{
    const char *name = str_equal(output, "xml") ? "test_detail.xml" : str_after(output, "xml:");
    if (!name)
        return NULL;
    const char *path = path_join(arena, launch->directory, name);
    if (*path_base(name))
        return path;
    const char *stem = path_join(arena, path, path_program_name(arena, launch->argv.items[0]));
    path = str_format(arena, "%s.xml", stem);
    for (int number = 1; fs_exists(path); number++)
        path = str_format(arena, "%s_%d.xml", stem, number);
    return path;
}

static void read_filter(struct arena *arena, const struct launch *launch, struct request *request)
{
    static const char *const variables[] = {GTEST_FILTER_VARIABLE, "TESTBRIDGE_TEST_ONLY"};
    request->filter = last_flag(arena, launch, "filter");
    for (size_t i = 0; i < COUNT_OF(variables) && !request->filter; i++) {
        request->filter = env_get(&launch->env, variables[i]);
        if (request->filter && !str_equal(request->filter, "*"))
            VEC_PUSH(arena, &request->variables, variables[i]);
    }
}

/* The flags are those of GoogleTest 1.18. */
static void read_shard(struct arena *arena, const struct launch *launch, struct request *request)
{
    const char *index = gtest_setting(arena, launch, "shard_index");
    const char *total = gtest_setting(arena, launch, "total_shards");
    if (!index || !total || !number_parse_count(index, &request->shard_index) ||
        !number_parse_count(total, &request->shard_total) ||
        request->shard_index >= request->shard_total)
        request->shard_total = 0;
    if (request->shard_total < 2)
        return;
    bool by_flag = last_flag(arena, launch, "total_shards");
    request->sharding = str_concat(
        arena, by_flag ? GTEST_FLAG_PREFIX "total_shards=" : "GTEST_TOTAL_SHARDS=", total, "");
    if (!by_flag)
        VEC_PUSH(arena, &request->variables, "GTEST_TOTAL_SHARDS");
    if (!last_flag(arena, launch, "shard_index"))
        VEC_PUSH(arena, &request->variables, "GTEST_SHARD_INDEX");
}

void gtest_clear_sharding(struct arena *arena, struct launch *launch)
{
    frameworks_clear_sharding(arena, &launch->env);
    if (last_flag(arena, launch, "shard_index") || last_flag(arena, launch, "total_shards")) {
        gtest_set(arena, launch, "shard_index", "-1", true);
        gtest_set(arena, launch, "total_shards", "-1", true);
    }
}

size_t gtest_suite_length(const char *name)
{
    const char *dot = strchr(name, '.');
    return dot ? (size_t)(dot - name) + 1 : 0;
}

struct request gtest_read_request(struct arena *arena, const struct launch *launch)
{
    const char *output = gtest_output_setting(arena, launch);
    struct request request = {
        .runs_disabled = gtest_setting_is_on(arena, launch, "also_run_disabled_tests"),
        .report = output ? xml_report_path(arena, launch, output) : NULL,
        .suite_length = gtest_suite_length,
        .writes_other_report = output && str_starts(output, "json"),
    };
    VEC_EACH (argument, &launch->argv)
        request.runs_no_tests |= is_on(gtest_flag_value(*argument, "list_tests")) ||
                                 str_equal(*argument, "--help") || str_equal(*argument, "-h");
    read_filter(arena, launch, &request);
    request.hides_failures = !room_keeps_letters(str_or(request.filter, ""));
    read_shard(arena, launch, &request);
    return request;
}
