#include "import/readers.h"

#include "base/map.h"
#include "base/number.h"
#include "format/json.h"
#include "framework/gtest_report.h"
#include "import/text_file.h"

enum {
    CASE_DEPTH = 5 /* {"testsuites": [{"testsuite": [{ */
};

struct entries {
    struct intake *intake;
    outcome_list unstarted; /* with the suite in place of a message */
    struct map skip_reasons;
    bool failed_outside;
};

static void take_nameless(struct entries *entries, const struct gtest_entry *entry)
{
    struct arena *arena = entries->intake->arena;
    struct outcome outcome = entry->outcome;
    if (outcome.status == STATUS_SKIPPED)
        map_put(arena, &entries->skip_reasons, str_copy(arena, entry->suite),
                str_copy(arena, str_or(outcome.message, "skipped by its set-up")));
    if (outcome.status != STATUS_FAILED)
        return;
    outcome.message =
        str_format(arena, "a set-up or tear-down failed: %s", str_or(outcome.message, ""));
    entries->failed_outside = true;
    intake_outcome(entries->intake, &outcome);
}

static void take_entry(void *context, const struct gtest_entry *entry)
{
    struct entries *entries = context;
    struct arena *arena = entries->intake->arena;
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
        intake_outcome(entries->intake, &outcome);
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
        intake_outcome(entries->intake, outcome);
    }
}

static void ignore(void *context, const struct event *event)
{
    (void)context, (void)event;
}

/* Scripts add to these reports what GoogleTest never writes, such as an <error> for a crash. */
static bool passes_as_junit(const struct intake *intake, const char *path, struct error *err)
{
    const struct event_sink nowhere = {.handle = ignore};
    struct intake second = intake_new(intake->arena, intake->path, &nowhere);
    return import_junit(&second, path, err) &&
           (second.failures == 0 ||
            FAIL(err, "%s: it holds a failure in a form that is not GoogleTest's", intake->path));
}

bool import_gtest_xml(struct intake *intake, const char *path, struct error *err)
{
    struct entries entries = {.intake = intake};
    bool ok = gtest_report_read(path, take_entry, &entries, err);
    take_unstarted(&entries);
    return ok && (intake->failures > 0 || passes_as_junit(intake, path, err));
}

/* Cuts the cases out of the JSON as it passes, so that only one is parsed at a time. */
struct splitter {
    struct entries entries;
    struct arena scratch;
    struct buffer frame; /* the document, with a 0 for each case */
    struct buffer item;
    int depth;
    bool in_string;
    bool is_escaped;
    const char *fault;
};

static void add_messages(struct arena *arena, struct outcome *outcome, const cJSON *parts,
                         const char *key)
{
    const cJSON *part;
    cJSON_ArrayForEach (part, parts)
        gtest_add_located_message(arena, outcome, str_or(json_string(part, key), ""));
}

static void read_case(struct splitter *splitter)
{
    struct arena *arena = &splitter->scratch;
    arena_reset(arena);
    const cJSON *item = json_parse(arena, splitter->item.data, splitter->item.length, NULL);
    const char *name = json_string(item, "name");
    const char *status = json_string(item, "status");
    const char *suite = str_or(json_string(item, "classname"), "");
    if (!str_equal(status, "RUN") && !str_equal(status, "NOTRUN")) {
        splitter->fault = item ? "it lists cases without their results" : "a case is damaged";
        return;
    }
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
    take_entry(&splitter->entries, &entry);
}

static void split(void *context, const char *bytes, size_t length)
{
    struct splitter *splitter = context;
    for (size_t i = 0; i < length; i++) {
        char c = bytes[i];
        bool is_syntax = !splitter->in_string;
        splitter->in_string ^= c == '"' && !splitter->is_escaped;
        splitter->is_escaped = c == '\\' && !splitter->is_escaped;
        splitter->depth += is_syntax && (c == '{' || c == '[') && splitter->depth < INT16_MAX;
        buffer_add_char(splitter->depth >= CASE_DEPTH ? &splitter->item : &splitter->frame, c);
        if (!is_syntax || (c != '}' && c != ']') || splitter->depth == 0 ||
            splitter->depth-- != CASE_DEPTH)
            continue;
        read_case(splitter);
        buffer_truncate(&splitter->item, 0);
        buffer_add_char(&splitter->frame, '0');
    }
}

bool import_gtest_json(struct intake *intake, const char *path, struct error *err)
{
    struct arena *arena = intake->arena;
    struct splitter splitter = {
        .entries.intake = intake, .frame = buffer_new(arena), .item = buffer_new(arena)};
    bool ok = text_file_stream(path, split, &splitter, err);
    arena_free(&splitter.scratch);
    take_unstarted(&splitter.entries);
    const cJSON *frame = json_parse(arena, splitter.frame.data, splitter.frame.length, NULL);
    if (!frame || splitter.item.length > 0)
        splitter.fault = "the JSON is cut short or malformed";
    else if (json_number(frame, "failures") > 0 && intake->failures == 0)
        splitter.fault = "it counts failures, but holds none";
    return ok && (!splitter.fault || FAIL(err, "%s: %s", intake->path, splitter.fault));
}
