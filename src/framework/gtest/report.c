#include "framework/gtest/report.h"

#include "base/number.h"
#include "format/xml_stream.h"

enum {
    MESSAGE_LIMIT = 4096
};

struct reader {
    struct arena suite_arena;
    struct arena case_arena;
    struct gtest_entry entry;
    bool in_case;
    gtest_entry_handler *handler;
    void *context;
};

static bool has_full_message(const struct outcome *outcome)
{
    return outcome->message && strlen(outcome->message) >= MESSAGE_LIMIT;
}

void gtest_add_message(struct arena *arena, struct outcome *outcome, const char *file, int line,
                       const char *message)
{
    if (!outcome->file && !outcome->message && !str_is_empty(file) && line > 0) {
        outcome->file = str_copy(arena, file);
        outcome->line = line;
    }
    if (has_full_message(outcome))
        return;
    const char *rest = str_after(message, "Failed\n");
    message = rest && rest[strspn(rest, WHITE_SPACE)] ? rest : message;
    message = str_trim(arena, str_format(arena, "%.*s", MESSAGE_LIMIT, message));
    if (*message)
        outcome->message =
            outcome->message ? str_format(arena, "%s\n%s", outcome->message, message) : message;
}

void gtest_add_located_message(struct arena *arena, struct outcome *outcome, const char *text)
{
    size_t length = strcspn(text, "\n");
    char *file = str_slice(arena, text, length);
    char *colon = strrchr(file, ':');
    size_t line = 0;
    if (colon && number_parse_count(colon + 1, &line))
        *colon = '\0';
    if (line > 0 || str_equal(file, "unknown file"))
        text += length + (text[length] != '\0');
    gtest_add_message(arena, outcome, file, (int)MIN(line, INT32_MAX), text);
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
        .suite = suite,
        .disabled = str_equal(status, "notrun"),
    };
    reader->in_case = true;
    if (!status)
        return;
    int year = number_leading(str_or(xml_tag_attribute(tag, arena, "timestamp"), ""));
    reader->entry.never_started = year == 1969 || year == 1970;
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
    } else if (str_equal(name, "testsuite")) {
        arena_reset(&reader->suite_arena);
        reader->entry.suite = xml_tag_attribute(tag, &reader->suite_arena, "name");
    } else if (reader->in_case && (is_failure || str_equal(name, "skipped"))) {
        if (outcome->status != STATUS_FAILED)
            outcome->status = is_failure ? STATUS_FAILED : STATUS_SKIPPED;
        if (!has_full_message(outcome))
            gtest_add_located_message(
                &reader->case_arena, outcome,
                str_or(xml_tag_attribute(tag, &reader->case_arena, "message"), ""));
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
