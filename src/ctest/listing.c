#include "ctest/listing.h"

#include "base/number.h"
#include "framework/framework.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/instrumentation.h"
#include "os/path.h"
#include "os/tool.h"
#include "os/writer.h"

/* A listing overwrites the tree's LastTest.log and may run its hooks, so it is made from a
 * directory that only points at the tree. */
static bool move_to_scratch(struct arena *arena, const struct ctest_lister *lister,
                            struct launch *launch, struct error *err)
{
    struct buffer text = buffer_new(arena);
    buffer_add(&text, "subdirs(\"");
    for (const char *c = lister->command->directory; *c; c++) {
        buffer_add(&text, strchr("\\\"$", *c) ? "\\" : "");
        buffer_add_char(&text, *c);
    }
    buffer_add(&text, "\")\n");
    launch->directory = lister->scratch;
    launch->argv.count = 1;
    str_list_append(arena, &launch->argv, &lister->command->selection);
    return writer_write_file(path_join(arena, lister->scratch, "CTestTestfile.cmake"), text.data,
                             err);
}

static const char *show_only(struct arena *arena, const struct ctest_lister *lister,
                             const char *flag, struct error *err)
{
    struct launch launch = *lister->launch;
    launch.argv = env_copy(arena, &launch.argv);
    launch.env = env_copy(arena, &launch.env);
    launch.inherit_stdin = false;
    /* Discovery at test time would keep a filtered list for later runs. */
    frameworks_clear_settings(arena, &launch.env);
    instrumentation_leave_no_files(arena, &launch.env, lister->scratch);
    if (!fs_is_directory(lister->command->directory)) {
        error_write(err, "the directory %s does not exist", lister->command->directory);
        return NULL;
    }
    if (!lister->command->lists_in_place && !move_to_scratch(arena, lister, &launch, err))
        return NULL;
    ctest_add_option(arena, &launch.argv, flag, NULL);

    struct buffer output = buffer_new(arena);
    buffer_add(&output, "\n");
    if (!tool_run(lister->supervisor, &launch, lister->time_limit, &output, err))
        return NULL;
    buffer_drop_returns(&output);
    const char *complaint = strstr(output.data, "\nRegularExpression::compile");
    if (!complaint)
        return output.data;
    error_write(err, "ctest cannot compile a regex: %.*s", (int)strcspn(complaint + 1, "\n"),
                complaint + 1);
    return NULL;
}

bool ctest_list(struct arena *arena, const struct ctest_lister *lister, ctest_test_list *out,
                struct error *err)
{
    *out = (ctest_test_list){0};
    const char *output = show_only(arena, lister, "--show-only=json-v1", err);
    if (!output)
        return false;
    /* Test files and hooks may print around the JSON. */
    const char *start = strstr(output, "\n{\n");
    const char *end = start ? strstr(start, "\n}") : NULL;
    const cJSON *root = end ? json_parse(arena, start, (size_t)(end - start) + 2, NULL) : NULL;
    const cJSON *tests = json_get(root, "tests");
    if (!cJSON_IsArray(tests))
        return FAIL(err, "ctest --show-only=json-v1 gave no list: %.500s", str_trim(arena, output));
    const cJSON *item;
    cJSON_ArrayForEach (item, tests)
        VEC_PUSH(arena, out, ctest_test_read(arena, item));
    return true;
}

bool ctest_list_numbers(struct arena *arena, const struct ctest_lister *lister,
                        ctest_number_list *out, struct error *err)
{
    *out = (ctest_number_list){0};
    const char *output = show_only(arena, lister, "-N", err);
    str_list lines = str_split(arena, output, "\n");
    VEC_EACH (line, &lines) {
        const char *rest = str_after(*line, "  Test ");
        rest = rest ? str_after(rest + strspn(rest, " "), "#") : NULL;
        const char *name = rest ? strstr(rest, ": ") : NULL;
        if (!name)
            continue;
        size_t length =
            strlen(name + 2) - (str_ends(name, " (Disabled)") ? strlen(" (Disabled)") : 0);
        VEC_PUSH(arena, out,
                 (struct ctest_number){(size_t)number_leading(rest),
                                       str_slice(arena, name + 2, length)});
    }
    return output != NULL;
}

bool ctest_write_numbers(struct arena *arena, const struct ctest_lister *lister,
                         const ctest_test_list *tests, const bool *kept, bool keeps_hidden,
                         const char *path, struct error *err)
{
    ctest_number_list numbers;
    if (!ctest_list_numbers(arena, lister, &numbers, err))
        return false;
    struct buffer text = buffer_new(arena);
    buffer_add(&text, "0,0,0");
    size_t listed = 0;
    VEC_EACH (entry, &numbers) {
        bool is_listed = listed < tests->count && str_equal(entry->name, tests->items[listed].name);
        if (is_listed ? kept[listed] : keeps_hidden)
            buffer_printf(&text, ",%zu", entry->number);
        listed += is_listed;
    }
    buffer_add(&text, "\n"); /* ctest drops the file's last byte */
    return writer_write_file(path, text.data, err);
}
