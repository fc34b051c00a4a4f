#include "framework/gtest/flags.h"

#include <ctype.h>

#include "base/number.h"
#include "base/path.h"
#include "os/env.h"
#include "os/fs.h"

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
    char *variable = str_concat(arena, "GTEST_", name, "");
    for (char *c = variable; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    return variable;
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

static void read_shard(struct arena *arena, const struct launch *launch, struct request *request)
{
    const char *index = env_get(&launch->env, "GTEST_SHARD_INDEX");
    const char *total = env_get(&launch->env, "GTEST_TOTAL_SHARDS");
    if (!index || !total || !number_parse_count(index, &request->shard_index) ||
        !number_parse_count(total, &request->shard_total) ||
        request->shard_index >= request->shard_total)
        request->shard_total = 0;
    if (request->shard_total > 1) {
        VEC_PUSH(arena, &request->variables, "GTEST_TOTAL_SHARDS");
        VEC_PUSH(arena, &request->variables, "GTEST_SHARD_INDEX");
    }
}

struct request gtest_read_request(struct arena *arena, const struct launch *launch)
{
    const char *output = gtest_output_setting(arena, launch);
    struct request request = {
        .runs_disabled = gtest_setting_is_on(arena, launch, "also_run_disabled_tests"),
        .report = output ? xml_report_path(arena, launch, output) : NULL,
        .writes_other_report = output && str_starts(output, "json"),
    };
    VEC_EACH (argument, &launch->argv)
        request.runs_no_tests |= is_on(gtest_flag_value(*argument, "list_tests")) ||
                                 str_equal(*argument, "--help") || str_equal(*argument, "-h");
    read_filter(arena, launch, &request);
    read_shard(arena, launch, &request);
    return request;
}
