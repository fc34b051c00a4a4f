#include "ctest/output.h"

#include <stdlib.h>

#include "base/bytes.h"
#include "base/lines.h"
#include "base/number.h"
#include "base/text.h"
#include "format/xml_stream.h"
#include "os/exception_code.h"
#include "os/fs.h"

#define EXCEPTION_CODE "Exit code 0x"

enum {
    LONGEST_LINE = 16 * 1024
};

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " ");
}

/* "12: name" */
static const char *read_number(const char *text, struct ctest_line *line)
{
    size_t digits = strspn(text, DIGITS);
    line->number = (size_t)MAX(number_leading(text), 0);
    return digits > 0 ? str_after(text + digits, ": ") : NULL;
}

bool ctest_line_is_relayed(const char *text, size_t length)
{
    size_t digits = 0;
    while (digits < length && str_is_digit(text[digits]))
        digits++;
    return digits > 0 && digits < length && text[digits] == ':';
}

struct ctest_verdict ctest_verdict_with_reason(enum status status, const char *reason)
{
    const char *text = str_or(reason, "");
    /* Older versions give this reason also for a test that then crashed or timed out. */
    if (str_starts(text, "Skip regular expression found"))
        return status == STATUS_PASSED
                   ? (struct ctest_verdict){STATUS_SKIPPED, reason, CTEST_BY_SKIP_REGEX}
                   : (struct ctest_verdict){status, NULL, CTEST_BY_EXIT};
    enum ctest_cause cause = str_starts(text, "Error regular expression")      ? CTEST_BY_FAIL_REGEX
                             : str_starts(text, "Required regular expression") ? CTEST_BY_PASS_REGEX
                                                                               : CTEST_BY_EXIT;
    return (struct ctest_verdict){status, *text && status != STATUS_PASSED ? text : NULL, cause};
}

struct ctest_verdict ctest_verdict_not_started(struct arena *arena, const char *reason)
{
    return (struct ctest_verdict){STATUS_FAILED,
                                  str_concat(arena, "ctest could not run it: ", reason, ""),
                                  CTEST_NOT_STARTED};
}

static struct ctest_verdict crash_verdict(struct arena *arena, const char *kind)
{
    const char *code = str_after(kind, EXCEPTION_CODE);
    return (struct ctest_verdict){
        STATUS_CRASHED,
        code ? str_concat(arena, "died of exception ",
                          exception_code_describe(arena, (uint32_t)strtoull(code, NULL, 16)), "")
             : str_format(arena, "crashed (%s)", str_trim(arena, kind)),
        CTEST_BY_EXIT};
}

static struct ctest_verdict read_verdict(struct arena *arena, const char *word)
{
    if (str_starts(word, "Skipped"))
        return (struct ctest_verdict){STATUS_SKIPPED, "skipped by a ctest property", CTEST_BY_EXIT};
    if (str_starts(word, "Not Run (Disabled)"))
        return (struct ctest_verdict){STATUS_SKIPPED, CTEST_DISABLED_REASON, CTEST_DISABLED};
    if (str_starts(word, "Timeout"))
        return (struct ctest_verdict){STATUS_TIMEOUT, "ran past ctest's time limit", CTEST_BY_EXIT};
    if (str_starts(word, "Exception:"))
        return crash_verdict(arena, word + strlen("Exception:"));
    if (str_starts(word, "Not Run"))
        return (struct ctest_verdict){STATUS_FAILED, "ctest could not run it", CTEST_NOT_STARTED};
    return ctest_verdict_with_reason(STATUS_FAILED,
                                     str_trim(arena, str_or(str_after(word, "Failed"), word)));
}

/* "name ......   Passed    0.01 sec", or "***Failed" and the like, whose reason may go on. */
static bool read_result(struct arena *arena, char *rest, struct ctest_line *line)
{
    const char *time =
        str_ends(rest, " sec") ? bytes_find_last(rest, strlen(rest) - strlen(" sec"), ' ') : NULL;
    if (time) {
        line->seconds = number_leading_seconds(time);
        rest[time - rest] = '\0';
    }
    const char *stars = strstr(rest, "***");
    const char *mark = stars ? bytes_find_last(rest, (size_t)(stars - rest), '.') : NULL;
    const char *passed = strstr(rest, ".   Passed");
    /* ctest.exe breaks the line after the code of an exception that it has no name for. */
    const char *code = mark || passed ? NULL : str_find_last(rest, "." EXCEPTION_CODE);
    if (!mark && !passed && !code)
        return false;
    if (code)
        line->verdict = crash_verdict(arena, code + 1);
    if (mark)
        /* For some signals, their name stands between the dots and the stars. */
        line->verdict = read_verdict(arena, str_format(arena, "%s %.*s", stars + strlen("***"),
                                                       (int)(stars - mark - 1), mark + 1));
    const char *end = str_or(mark, str_or(passed, code));
    while (end > rest && end[-1] == '.')
        end--;
    line->name = str_trim(arena, str_slice(arena, rest, (size_t)(end - rest)));
    return true;
}

struct ctest_line ctest_read_line(struct arena *arena, const char *text, size_t length)
{
    struct ctest_line line = {0};
    size_t head = MIN(length, 48);
    if (length > LONGEST_LINE ||
        !(bytes_find(text, head, "Start ") || bytes_find(text, head, " Test ")))
        return line;
    const char *at = str_trim(arena, text_clean(arena, str_slice(arena, text, length)));
    const char *rest = str_after(at, "Start ");
    if (rest && (line.name = read_number(skip_spaces(rest), &line))) {
        line.kind = CTEST_LINE_START;
        return line;
    }
    const char *slash = at + strspn(at, DIGITS);
    if (slash > at && *slash == '/') {
        line.total = (size_t)MAX(number_leading(slash + 1), 0);
        at = skip_spaces(slash + 1 + strspn(slash + 1, DIGITS));
    }
    rest = str_after(at, "Test ");
    rest = rest ? str_after(skip_spaces(rest), "#") : NULL;
    rest = rest ? read_number(rest, &line) : NULL;
    if (rest && read_result(arena, str_copy(arena, rest), &line))
        line.kind = CTEST_LINE_RESULT;
    return line;
}

double ctest_read_rest_of_result(const char *text)
{
    const char *time = str_after(text, "***Exception: ");
    return time && str_is_digit(*skip_spaces(time)) ? number_leading_seconds(time) : -1;
}

struct ctest_line ctest_read_failed_line(struct arena *arena, const char *text)
{
    const char *at = str_trim(arena, text);
    const char *name = str_after(at + strspn(at, DIGITS), " - ");
    const char *open = name ? bytes_find_last(name, strlen(name), '(') : NULL;
    if (!open)
        return (struct ctest_line){0};
    return (struct ctest_line){
        CTEST_LINE_RESULT, (size_t)MAX(number_leading(at), 0),
        str_trim(arena, str_slice(arena, name, (size_t)(open - name))),
        .verdict =
            ctest_junit_verdict(arena, "fail", str_slice(arena, open + 1, strcspn(open + 1, ")")))};
}

struct ctest_verdict ctest_junit_verdict(struct arena *arena, const char *status,
                                         const char *message)
{
    message = str_is_empty(message) || str_equal(message, "Failed") ? NULL : message;
    if (str_equal(status, "run"))
        return (struct ctest_verdict){STATUS_PASSED, NULL, CTEST_BY_EXIT};
    if (str_equal(status, "disabled"))
        return (struct ctest_verdict){STATUS_SKIPPED, CTEST_DISABLED_REASON, CTEST_DISABLED};
    /* Tests that could not be run look like skips too. */
    if (str_equal(status, "notrun") && message && str_starts(message, "SKIP_"))
        return (struct ctest_verdict){STATUS_SKIPPED, message,
                                      str_starts(message, "SKIP_REGULAR") ? CTEST_BY_SKIP_REGEX
                                                                          : CTEST_BY_SKIP_CODE};
    if (str_equal(status, "notrun"))
        return ctest_verdict_not_started(arena, str_or(message, ""));
    if (str_equal(message, "Timeout"))
        return read_verdict(arena, message);
    bool crashed =
        str_equal(message, "SEGFAULT") || str_equal(message, "ILLEGAL") ||
        str_equal(message, "NUMERICAL") ||
        (message && (str_starts(message, "Subprocess") || str_starts(message, EXCEPTION_CODE)));
    return crashed ? crash_verdict(arena, message)
                   : ctest_verdict_with_reason(STATUS_FAILED, message);
}

struct junit_reader {
    struct arena *arena;
    const struct ctest_junit_handlers *handlers;
    void *context;
    const char *status; /* NULL outside a test */
    const char *message;
    double seconds;
    bool in_output;
    struct lines lines;
};

static void on_start(void *context, const char *name, const struct xml_tag *tag)
{
    struct junit_reader *reader = context;
    struct arena *arena = reader->arena;
    if (str_equal(name, "testcase")) {
        reader->status = str_or(xml_tag_attribute(tag, arena, "status"), "");
        reader->seconds = number_leading_seconds(xml_tag_attribute(tag, arena, "time"));
        reader->message = NULL;
        reader->handlers->start(reader->context, str_or(xml_tag_attribute(tag, arena, "name"), ""));
    } else if (str_equal(name, "failure") || str_equal(name, "skipped")) {
        reader->message = xml_tag_attribute(tag, arena, "message");
    }
    reader->in_output = reader->status && str_equal(name, "system-out");
}

/* Gives colour codes their escape character back, which XML cannot hold. */
static void pass_lines_on(void *context, const char *text, size_t length)
{
    static const char escape[] = "[NON-XML-CHAR-0x1B]";
    const struct junit_reader *reader = context;
    const char *end = text + length;
    for (const char *at; (at = bytes_find(text, (size_t)(end - text), escape));
         text = at + strlen(escape)) {
        reader->handlers->output(reader->context, text, (size_t)(at - text));
        reader->handlers->output(reader->context, "\033", 1);
    }
    reader->handlers->output(reader->context, text, (size_t)(end - text));
}

static void on_text(void *context, const char *text, size_t length)
{
    struct junit_reader *reader = context;
    if (reader->in_output)
        lines_feed(&reader->lines, text, length);
}

static void on_end(void *context, const char *name)
{
    struct junit_reader *reader = context;
    lines_finish(&reader->lines);
    reader->in_output = false;
    if (!reader->status || !str_equal(name, "testcase"))
        return;
    reader->handlers->end(reader->context,
                          ctest_junit_verdict(reader->arena, reader->status, reader->message),
                          reader->seconds);
    reader->status = NULL;
}

bool ctest_read_junit(struct arena *arena, const char *path,
                      const struct ctest_junit_handlers *handlers, void *context, struct error *err)
{
    static const struct xml_handlers xml = {on_start, on_text, on_end};
    struct junit_reader reader = {.arena = arena, .handlers = handlers, .context = context};
    reader.lines = lines_new(arena, pass_lines_on, &reader);
    reader.lines.in_blocks = true;
    return xml_stream_read(path, &xml, &reader, err);
}

/* ctest only gives the log its real name at its end. */
struct map ctest_logged_outputs(struct arena *arena, const char *directory, double started)
{
    const str_list paths = fs_glob(arena, directory, "Testing/Temporary/LastTest.log*");
    struct map outputs = {0};
    char *at = NULL;
    double newest = started - FILE_CLOCK_TICK;
    VEC_EACH (path, &paths) {
        at = fs_modified(*path) >= newest ? fs_read_or_null(arena, *path) : at;
        newest = MAX(newest, fs_modified(*path));
    }
    for (char *name; at && (name = strstr(at, " Testing: "));) {
        char *rule = strstr(name, "\nOutput:\n---");
        char *output = rule ? strchr(rule + strlen("\nOutput:\n"), '\n') : NULL;
        at = output ? strstr(output, "<end of output>\n") : NULL;
        if (!at)
            break;
        *at++ = '\0';
        name += strlen(" Testing: ");
        const char *key = str_slice(arena, name, strcspn(name, "\n"));
        if (!map_get(&outputs, key))
            map_put(arena, &outputs, key, ARENA_NEW(arena, str_list));
        VEC_PUSH(arena, (str_list *)map_get(&outputs, key), output + 1);
    }
    return outputs;
}
