#include "ctest/test.h"

#include "format/regex.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"
#include "os/signals.h"

static const double DEFAULT_GRACE_SECONDS = 1;

static bool read_list_property(struct arena *arena, struct ctest_test *test, const char *name,
                               const cJSON *value)
{
    const struct {
        const char *name;
        str_list *list;
    } lists[] = {
        {"ENVIRONMENT", &test->environment},
        {"ENVIRONMENT_MODIFICATION", &test->modifications},
        {"REQUIRED_FILES", &test->required_files},
        {"DEPENDS", &test->depends},
        {"FIXTURES_REQUIRED", &test->fixtures_required},
        {"FIXTURES_SETUP", &test->fixtures_setup},
        {"FIXTURES_CLEANUP", &test->fixtures_cleanup},
        {"RESOURCE_LOCK", &test->locks},
        {"PASS_REGULAR_EXPRESSION", &test->pass_patterns},
        {"FAIL_REGULAR_EXPRESSION", &test->fail_patterns},
        {"SKIP_REGULAR_EXPRESSION", &test->skip_patterns},
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        if (str_equal(name, lists[i].name)) {
            *lists[i].list = json_strings(arena, value);
            return true;
        }
    }
    return false;
}

/* Returns whether the property changes how the test runs. The rest, such as LABELS and a project's
 * own properties, do not. */
static bool read_property(struct arena *arena, struct ctest_test *test, const cJSON *property)
{
    const char *name = str_or(json_string(property, "name"), "");
    if (str_equal(name, "LABELS"))
        test->labels = json_strings(arena, json_get(property, "value"));
    if (str_equal(name, "RESOURCE_GROUPS"))
        test->resources = resource_needs_read(arena, json_get(property, "value"));
    else if (str_equal(name, "GENERATED_RESOURCE_SPEC_FILE"))
        test->generated_spec = json_string(property, "value");
    else if (str_equal(name, "WORKING_DIRECTORY"))
        test->directory = json_string(property, "value");
    else if (str_equal(name, "TIMEOUT"))
        test->timeout = json_number(property, "value");
    else if (str_equal(name, "TIMEOUT_SIGNAL_NAME"))
        test->timeout_signal = signals_number(str_or(json_string(property, "value"), ""));
    else if (str_equal(name, "TIMEOUT_SIGNAL_GRACE_PERIOD"))
        test->timeout_grace = json_number(property, "value");
    else if (str_equal(name, "COST"))
        test->cost = json_number(property, "value");
    else if (str_equal(name, "SKIP_RETURN_CODE"))
        test->skip_code = (int)json_count(property, "value");
    else if (str_equal(name, "PROCESSORS"))
        test->processors = json_count(property, "value");
    else if (str_equal(name, "WILL_FAIL"))
        test->will_fail = json_flag(property, "value");
    else if (str_equal(name, "DISABLED"))
        test->disabled = json_flag(property, "value");
    else if (str_equal(name, "RUN_SERIAL"))
        test->serial = json_flag(property, "value");
    else if (str_starts(name, "TIMEOUT_AFTER_") || str_equal(name, "PROCESSOR_AFFINITY"))
        test->unsupported = name;
    else
        return read_list_property(arena, test, name, json_get(property, "value"));
    return true;
}

struct ctest_test ctest_test_read(struct arena *arena, const cJSON *item)
{
    struct ctest_test test = {
        .name = str_or(json_string(item, "name"), ""),
        .command = json_strings(arena, json_get(item, "command")),
        .timeout = -1,
        .timeout_grace = DEFAULT_GRACE_SECONDS,
        .skip_code = -1,
    };
    struct buffer properties = buffer_new(arena);
    const cJSON *all = json_get(item, "properties");
    const cJSON *property;
    const char *groups = "";
    cJSON_ArrayForEach (property, all) {
        const char *text = read_property(arena, &test, property) ? json_print(arena, property) : "";
        buffer_add(&properties, text);
        groups = str_equal(json_string(property, "name"), "RESOURCE_GROUPS") ? text : groups;
    }
    test.properties = properties.data;
    test.shares = str_format(arena, "%d %zu %s", test.serial, test.processors, groups);
    test.directory = str_or(test.directory, ".");
    test.processors = MAX(test.processors, 1);
    return test;
}

bool ctest_modify_environment(struct arena *arena, str_list *env, const str_list *original,
                              const char *text, struct error *err)
{
    const struct {
        const char *prefix;
        const char *separator;
    } joins[] = {{"string_", ""}, {"path_list_", PATH_LIST_SEPARATOR}, {"cmake_list_", ";"}};
    const char *equals = strchr(text, '=');
    const char *colon = equals ? strchr(equals, ':') : NULL;
    if (!colon)
        return FAIL(err, "ENVIRONMENT_MODIFICATION '%s' is not NAME=operation:value", text);
    const char *name = str_slice(arena, text, (size_t)(equals - text));
    const char *operation = str_slice(arena, equals + 1, (size_t)(colon - equals - 1));
    const char *value = colon + 1;
    const char *old = str_or(env_get(env, name), "");
    bool known = str_equal(operation, "set");
    if (str_equal(operation, "unset") || str_equal(operation, "reset")) {
        value = str_equal(operation, "reset") ? env_get(original, name) : NULL;
        known = true;
    }
    for (size_t i = 0; i < COUNT_OF(joins); i++) {
        const char *side = str_after(operation, joins[i].prefix);
        const char *separator = *old ? joins[i].separator : "";
        if (str_equal(side, "append") || str_equal(side, "prepend")) {
            value = str_equal(side, "append") ? str_concat(arena, old, separator, value)
                                              : str_concat(arena, value, separator, old);
            known = true;
        }
    }
    if (known)
        env_set(arena, env, name, value);
    return known || FAIL(err, "ENVIRONMENT_MODIFICATION has the unknown operation '%s'", operation);
}

bool ctest_test_launch(struct arena *arena, const struct ctest_test *test, const str_list *env,
                       struct launch *out, struct error *err)
{
    *out = (struct launch){.path = test->command.count ? test->command.items[0] : NULL,
                           .argv = test->command,
                           .env = *env,
                           .directory = test->directory};
    if (test->environment.count + test->modifications.count == 0)
        return true;
    out->env = env_copy(arena, env);
    VEC_EACH (assignment, &test->environment)
        env_assign(arena, &out->env, *assignment);
    const str_list original = env_copy(arena, &out->env);
    VEC_EACH (modification, &test->modifications)
        if (!ctest_modify_environment(arena, &out->env, &original, *modification, err))
            return false;
    return true;
}

bool ctest_test_reads_output(const struct ctest_test *test)
{
    return test->pass_patterns.count + test->fail_patterns.count + test->skip_patterns.count > 0;
}

bool ctest_test_replaces_status(const struct ctest_test *test)
{
    return test->will_fail || test->pass_patterns.count > 0;
}

bool ctest_test_can_start(struct arena *arena, const struct ctest_test *test, struct error *err)
{
    if (test->command.count == 0)
        return FAIL(err, CTEST_MISSING_PROGRAM);
    if (!fs_is_directory(test->directory))
        return FAIL(err, "the working directory %s does not exist", test->directory);
    VEC_EACH (file, &test->required_files)
        if (!fs_exists(path_join(arena, test->directory, *file)))
            return FAIL(err, "the required file %s does not exist", *file);
    return true;
}

/* ctest reads output as lines: it takes NUL for LF, drops CRs before that, and ends the last line.
 */
static void normalise(struct buffer *output)
{
    for (size_t i = 0; i < output->length; i++)
        if (output->data[i] == '\0')
            output->data[i] = '\n';
    buffer_drop_returns(output);
    buffer_add(output, output->length > 0 && output->data[output->length - 1] != '\n' ? "\n" : "");
}

/* Sets *found to the first pattern that matches, or NULL. Where ctest takes a bad regex for one
 * that does not match, this fails. */
static bool search(struct arena *arena, const str_list *patterns, const struct buffer *output,
                   const char **found, struct error *err)
{
    *found = NULL;
    VEC_EACH (pattern, patterns) {
        const struct regex *regex = regex_compile(arena, *pattern, REGEX_CMAKE, err);
        if (!regex)
            return false;
        enum regex_answer answer = regex_search(regex, output->data, output->length, NULL);
        if (answer == REGEX_GAVE_UP)
            return FAIL(err, "the regex '%s' ran past its match limit", *pattern);
        if (answer == REGEX_MATCH && !*found)
            *found = *pattern;
    }
    return true;
}

bool ctest_test_fails_on(struct arena *arena, const struct ctest_test *test, const char *text)
{
    struct buffer output = buffer_new(arena);
    const char *found;
    struct error ignored;
    buffer_add(&output, text);
    return !search(arena, &test->fail_patterns, &output, &found, &ignored) || found;
}

struct ctest_verdict ctest_test_judge(struct arena *arena, const struct ctest_test *test,
                                      const struct ending *ending, struct buffer *output)
{
    const char *ended = ending_describe(arena, ending);
    if (ending->death)
        return (struct ctest_verdict){STATUS_CRASHED, ended, CTEST_BY_EXIT};
    normalise(output);
    const char *pass;
    const char *fail;
    const char *skip;
    struct error err;
    if (!search(arena, &test->pass_patterns, output, &pass, &err) ||
        !search(arena, &test->fail_patterns, output, &fail, &err) ||
        !search(arena, &test->skip_patterns, output, &skip, &err))
        return (struct ctest_verdict){STATUS_FAILED, str_copy(arena, err.message),
                                      CTEST_BY_FAIL_REGEX};
    if (ending->code == test->skip_code)
        return (struct ctest_verdict){STATUS_SKIPPED,
                                      str_format(arena, "SKIP_RETURN_CODE=%d", test->skip_code),
                                      CTEST_BY_SKIP_CODE};
    if (skip)
        return (struct ctest_verdict){STATUS_SKIPPED, "SKIP_REGULAR_EXPRESSION_MATCHED",
                                      CTEST_BY_SKIP_REGEX};

    const char *fault = NULL;
    if (fail)
        fault = str_format(arena, "the output matches FAIL_REGULAR_EXPRESSION '%s'", fail);
    else if (test->pass_patterns.count > 0 && !pass)
        fault = "the output matches no PASS_REGULAR_EXPRESSION";
    else if (test->pass_patterns.count == 0 && ending->code != 0)
        fault = ended;
    if (test->will_fail)
        fault = fault ? NULL : "it passed, but WILL_FAIL is set";
    return ctest_test_explain(test,
                              (struct ctest_verdict){fault ? STATUS_FAILED : STATUS_PASSED, fault,
                                                     fail ? CTEST_BY_FAIL_REGEX : CTEST_BY_EXIT});
}

struct ctest_verdict ctest_test_explain(const struct ctest_test *test, struct ctest_verdict verdict)
{
    bool is_by_rules = verdict.status == STATUS_PASSED ||
                       (verdict.status == STATUS_FAILED && verdict.cause != CTEST_NOT_STARTED);
    if (is_by_rules && test->will_fail)
        verdict.cause = CTEST_BY_WILL_FAIL;
    else if (is_by_rules && verdict.cause == CTEST_BY_EXIT && test->pass_patterns.count > 0)
        verdict.cause = CTEST_BY_PASS_REGEX;
    return verdict;
}
