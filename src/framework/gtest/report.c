#include "framework/gtest/report.h"

#include "base/number.h"
#include "base/source_place.h"
#include "base/text.h"
#include "format/json.h"
#include "format/xml_stream.h"

struct reader {
    struct arena suite_arena;
    struct arena case_arena;
    struct gtest_entry entry;
    bool in_case;
    gtest_entry_handler *handler;
    void *context;
};

void gtest_add_message(struct arena *arena, struct outcome *outcome, const char *file, int line,
                       const char *message)
{
    const char *rest = str_after(message, "Failed\n");
    outcome_add_message(arena, outcome, file, line,
                        rest && rest[strspn(rest, WHITE_SPACE)] ? rest : message);
}

void gtest_add_located_message(struct arena *arena, struct outcome *outcome, const char *text)
{
    size_t length = strcspn(text, "\n");
    struct arena scratch = {0};
    const struct source_place place = source_place_read(text, length);
    const char *file = str_slice(&scratch, text, place.line > 0 ? place.file_length : length);
    if (place.line > 0 || str_equal(file, GTEST_NO_PLACE))
        text += length + (text[length] != '\0');
    gtest_add_message(arena, outcome, file, place.line, text);
    arena_free(&scratch);
}

bool gtest_is_caught_crash(const struct outcome *outcome)
{
    VEC_EACH (failure, &outcome->failures)
        if (str_starts(*failure, "SEH exception with code "))
            return true;
    return false;
}

/* The date of a case that never started, in any time zone. */
static bool is_epoch(const char *timestamp)
{
    int year = number_leading(str_or(timestamp, ""));
    return year == 1969 || year == 1970;
}

/* A parameter can print as kilobytes, and a program can have a million. */
static const char *brief_value(struct arena *arena, const char *value)
{
    const size_t limit = 100;
    return value ? text_one_line(arena, value, limit) : NULL;
}

static void start_case(struct reader *reader, const struct xml_tag *tag)
{
    struct arena *arena = &reader->case_arena;
    arena_reset(arena);
    const char *name = xml_tag_attribute(tag, arena, "name");
    const char *status = xml_tag_attribute(tag, arena, "status");
    const char *suite = str_or(reader->entry.suite, "");
    reader->entry = (struct gtest_entry){
        .outcome.name = str_is_empty(name) ? NULL : str_concat(arena, suite, ".", name),
        .outcome.type_param = xml_tag_attribute(tag, arena, "type_param"),
        .outcome.value_param = brief_value(arena, xml_tag_attribute(tag, arena, "value_param")),
        .suite = suite,
        .registered = reader->entry.registered,
        .disabled = str_equal(status, "notrun"),
        .is_only_listed = !status,
    };
    reader->in_case = true;
    if (!status)
        return;
    reader->entry.never_started = is_epoch(xml_tag_attribute(tag, arena, "timestamp"));
    reader->entry.outcome.seconds = number_leading_seconds(xml_tag_attribute(tag, arena, "time"));
    if (reader->entry.disabled || str_equal(xml_tag_attribute(tag, arena, "result"), "skipped"))
        reader->entry.outcome.status = STATUS_SKIPPED;
}

static void on_start(void *context, const char *name, const struct xml_tag *tag)
{
    struct reader *reader = context;
    struct outcome *outcome = &reader->entry.outcome;
    bool is_failure = str_equal(name, "failure");
    if (str_equal(name, "testcase")) {
        start_case(reader, tag);
    } else if (str_equal(name, "testsuites")) {
        number_parse_count(str_or(xml_tag_attribute(tag, &reader->suite_arena, "tests"), ""),
                           &reader->entry.registered);
    } else if (str_equal(name, "testsuite")) {
        arena_reset(&reader->suite_arena);
        reader->entry.suite = xml_tag_attribute(tag, &reader->suite_arena, "name");
    } else if (reader->in_case && str_equal(name, "property")) {
        struct arena *arena = &reader->case_arena;
        VEC_PUSH(arena, &outcome->properties,
                 (struct tag){str_or(xml_tag_attribute(tag, arena, "name"), ""),
                              str_or(xml_tag_attribute(tag, arena, "value"), "")});
    } else if (reader->in_case && (is_failure || str_equal(name, "skipped"))) {
        if (outcome->status != STATUS_FAILED)
            outcome->status = is_failure ? STATUS_FAILED : STATUS_SKIPPED;
        struct arena scratch = {0};
        gtest_add_located_message(&reader->case_arena, outcome,
                                  str_or(xml_tag_attribute(tag, &scratch, "message"), ""));
        arena_free(&scratch);
    }
}

static void on_end(void *context, const char *name)
{
    struct reader *reader = context;
    if (!reader->in_case || !str_equal(name, "testcase"))
        return;
    reader->in_case = false;
    reader->handler(reader->context, &reader->entry);
}

bool gtest_report_read(const char *path, gtest_entry_handler *handler, void *context,
                       struct error *err)
{
    static const struct xml_handlers handlers = {.start = on_start, .end = on_end};
    struct reader reader = {.handler = handler, .context = context};
    bool ok = xml_stream_read(path, &handlers, &reader, err);
    arena_free(&reader.suite_arena);
    arena_free(&reader.case_arena);
    return ok;
}

static void add_json_messages(struct arena *arena, struct outcome *outcome, const cJSON *parts,
                              const char *key)
{
    const cJSON *part;
    cJSON_ArrayForEach (part, parts)
        gtest_add_located_message(arena, outcome, str_or(json_string(part, key), ""));
}

static struct gtest_entry read_json_case(struct arena *arena, const cJSON *item)
{
    const char *name = json_string(item, "name");
    const char *status = json_string(item, "status");
    const char *suite = str_or(json_string(item, "classname"), "");
    struct gtest_entry entry = {
        .outcome = {.name = str_is_empty(name) ? NULL : str_concat(arena, suite, ".", name),
                    .type_param = json_string(item, "type_param"),
                    .value_param = brief_value(arena, json_string(item, "value_param")),
                    .seconds = number_leading_seconds(json_string(item, "time"))},
        .suite = *suite ? suite : GTEST_ENVIRONMENT_SUITE,
        .disabled = str_equal(status, "NOTRUN"),
        .never_started = is_epoch(json_string(item, "timestamp")),
        .is_only_listed = !str_equal(status, "RUN") && !str_equal(status, "NOTRUN"),
    };
    if (cJSON_GetArraySize(json_get(item, "failures")) > 0)
        entry.outcome.status = STATUS_FAILED;
    else if (entry.disabled || json_get(item, "skipped") ||
             str_equal(json_string(item, "result"), "SKIPPED"))
        entry.outcome.status = STATUS_SKIPPED;
    add_json_messages(arena, &entry.outcome, json_get(item, "failures"), "failure");
    add_json_messages(arena, &entry.outcome, json_get(item, "skipped"), "message");
    return entry;
}

bool gtest_report_read_json(const char *path, gtest_entry_handler *handler, void *context,
                            struct error *err)
{
    struct arena arena = {0};
    const cJSON *root = json_read_file(&arena, path, err);
    const cJSON *suites = json_get(root, "testsuites");
    const cJSON *suite;
    const cJSON *item;
    bool has_failure = false;
    cJSON_ArrayForEach (suite, suites) {
        const cJSON *cases = json_get(suite, "testsuite");
        cJSON_ArrayForEach (item, cases) {
            const struct gtest_entry entry = read_json_case(&arena, item);
            has_failure |= entry.outcome.status == STATUS_FAILED;
            handler(context, &entry);
        }
    }
    bool ok = root && (json_number(root, "failures") == 0 || has_failure ||
                       FAIL(err, "%s: it counts failures, but holds none", path));
    arena_free(&arena);
    return ok;
}

bool gtest_recognises_report(const char *head)
{
    if (*head == '{')
        return strstr(head, "\"testsuites\"") || strstr(head, "\"AllTests\"");
    struct arena scratch = {0};
    const char *root = str_or(xml_root_tag(&scratch, head), "");
    bool is_listing = !strstr(root, "failures") && !strstr(root, "time");
    bool is_report = str_starts(root, "<testsuites") && strstr(root, "AllTests") &&
                     (is_listing || strstr(root, "disabled"));
    arena_free(&scratch);
    return is_report;
}
