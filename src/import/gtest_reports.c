#include "import/readers.h"

#include "base/map.h"
#include "base/number.h"
#include "format/json.h"
#include "framework/gtest/report.h"

struct entries {
    struct importer *importer;
    outcome_list unstarted; /* with the suite in place of a message */
    struct map skip_reasons;
    bool failed_outside;
};

static void take_nameless(struct entries *entries, const struct gtest_entry *entry)
{
    struct arena *arena = entries->importer->arena;
    struct outcome outcome = entry->outcome;
    if (outcome.status == STATUS_SKIPPED)
        map_put(arena, &entries->skip_reasons, str_copy(arena, entry->suite),
                str_copy(arena, str_or(outcome.message, "skipped by its set-up")));
    if (outcome.status != STATUS_FAILED)
        return;
    outcome.message =
        str_format(arena, "a set-up or tear-down failed: %s", str_or(outcome.message, ""));
    entries->failed_outside = true;
    importer_outcome(entries->importer, &outcome);
}

static void take_entry(void *context, const struct gtest_entry *entry)
{
    struct entries *entries = context;
    struct arena *arena = entries->importer->arena;
    struct outcome outcome = entry->outcome;
    if (!outcome.name) {
        take_nameless(entries, entry);
    } else if (entry->never_started && !entry->disabled && outcome.status != STATUS_FAILED) {
        VEC_PUSH(arena, &entries->unstarted,
                 (struct outcome){.name = str_copy(arena, outcome.name),
                                  .type_param = str_copy(arena, outcome.type_param),
                                  .message = str_copy(arena, entry->suite)});
    } else {
        outcome.message = entry->disabled ? DISABLED_REASON : outcome.message;
        importer_outcome(entries->importer, &outcome);
    }
}

/* A failed set-up and a skipping one leave the same cases behind, and older versions omit both. */
static void take_unstarted(struct entries *entries)
{
    VEC_EACH (outcome, &entries->unstarted) {
        const char *reason = str_or(map_get(&entries->skip_reasons, outcome->message),
                                    map_get(&entries->skip_reasons, "NonTestSuiteFailure"));
        bool is_skip = reason && !entries->failed_outside;
        outcome->status = is_skip ? STATUS_SKIPPED : STATUS_NOT_RUN;
        outcome->message = is_skip ? reason : "it never started, as when a set-up fails";
        importer_outcome(entries->importer, outcome);
    }
}

static void ignore(void *context, const struct event *event)
{
    (void)context, (void)event;
}

/* Scripts add to these reports what GoogleTest never writes, such as an <error> for a crash. */
static bool passes_as_junit(const struct importer *importer, const char *path, struct error *err)
{
    const struct event_sink nowhere = {.handle = ignore};
    struct importer second = importer_new(importer->arena, importer->path, &nowhere);
    return import_junit(&second, path, err) &&
           (second.failures == 0 ||
            FAIL(err, "%s: it holds a failure in a form that is not GoogleTest's", importer->path));
}

bool import_gtest_xml(struct importer *importer, const char *path, struct error *err)
{
    struct entries entries = {.importer = importer};
    bool ok = gtest_report_read(path, take_entry, &entries, err);
    take_unstarted(&entries);
    return ok && (importer->failures > 0 || passes_as_junit(importer, path, err));
}

static void add_messages(struct arena *arena, struct outcome *outcome, const cJSON *parts,
                         const char *key)
{
    const cJSON *part;
    cJSON_ArrayForEach (part, parts)
        gtest_add_located_message(arena, outcome, str_or(json_string(part, key), ""));
}

/* Fails for an item of a listing. */
static bool read_case(struct arena *arena, struct entries *entries, const cJSON *item)
{
    const char *name = json_string(item, "name");
    const char *status = json_string(item, "status");
    const char *suite = str_or(json_string(item, "classname"), "");
    if (!str_equal(status, "RUN") && !str_equal(status, "NOTRUN"))
        return false;
    int year = number_leading(str_or(json_string(item, "timestamp"), ""));
    struct gtest_entry entry = {
        .outcome = {.name = str_is_empty(name) ? NULL : str_concat(arena, suite, ".", name),
                    .type_param = json_string(item, "type_param"),
                    .seconds = number_leading_seconds(json_string(item, "time"))},
        .suite = *suite ? suite : "NonTestSuiteFailure",
        .disabled = str_equal(status, "NOTRUN"),
        .never_started = year == 1969 || year == 1970,
    };
    if (cJSON_GetArraySize(json_get(item, "failures")) > 0)
        entry.outcome.status = STATUS_FAILED;
    else if (entry.disabled || json_get(item, "skipped") ||
             str_equal(json_string(item, "result"), "SKIPPED"))
        entry.outcome.status = STATUS_SKIPPED;
    add_messages(arena, &entry.outcome, json_get(item, "failures"), "failure");
    add_messages(arena, &entry.outcome, json_get(item, "skipped"), "message");
    take_entry(entries, &entry);
    return true;
}

bool import_gtest_json(struct importer *importer, const char *path, struct error *err)
{
    const cJSON *root = json_read_file(importer->arena, path, err);
    const cJSON *suites = json_get(root, "testsuites");
    struct entries entries = {.importer = importer};
    const cJSON *suite;
    const cJSON *item;
    cJSON_ArrayForEach (suite, suites) {
        const cJSON *cases = json_get(suite, "testsuite");
        cJSON_ArrayForEach (item, cases)
            if (!read_case(importer->arena, &entries, item))
                return FAIL(err, "%s: it lists cases without their results", importer->path);
    }
    take_unstarted(&entries);
    return root && (json_number(root, "failures") == 0 || importer->failures > 0 ||
                    FAIL(err, "%s: it counts failures, but holds none", importer->path));
}
