#include "framework/gtest/stream.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/number.h"

/* Decodes the value after `key`, which only `file` and `message` need. */
static const char *field(struct arena *arena, const char *fields, const char *key)
{
    const char *start = strstr(fields, key);
    if (!start)
        return "";
    start += strlen(key);
    char *value = str_slice(arena, start, strcspn(start, "&"));
    char *out = value;
    for (const char *in = value; *in; in++) {
        if (*in == '%' && isxdigit((unsigned char)in[1]) && isxdigit((unsigned char)in[2])) {
            *out++ = (char)strtol((const char[]){in[1], in[2], '\0'}, NULL, 16);
            in += 2;
        } else {
            *out++ = *in;
        }
    }
    *out = '\0';
    return value;
}

struct gtest_event gtest_stream_parse(struct arena *arena, const char *line, size_t length)
{
    static const char *const prefixes[] = {
        [GTEST_PROGRAM_START] = "event=TestProgramStart",
        [GTEST_ITERATION_START] = "event=TestIterationStart&",
        [GTEST_SUITE_START] = "event=TestCaseStart&name=",
        [GTEST_CASE_START] = "event=TestStart&name=",
        [GTEST_PART] = "event=TestPartResult&",
        [GTEST_CASE_END] = "event=TestEnd&",
        [GTEST_SUITE_END] = "event=TestCaseEnd&",
        [GTEST_PROGRAM_END] = "event=TestProgramEnd&",
    };
    struct gtest_event event = {.name = "", .file = "", .message = ""};
    const char *text = str_slice(arena, line, length - (length > 0 && line[length - 1] == '\n'));
    for (size_t kind = GTEST_PROGRAM_START; kind < COUNT_OF(prefixes); kind++) {
        const char *rest = str_after(text, prefixes[kind]);
        if (!rest)
            continue;
        event.kind = (enum gtest_event_kind)kind;
        event.name = rest;
        event.passed = str_starts(rest, "passed=1");
        if (kind == GTEST_CASE_END)
            event.seconds = MAX(number_leading(field(arena, rest, "&elapsed_time=")), 0) / 1000.0;
        if (kind == GTEST_PART) {
            event.file = field(arena, rest, "file=");
            event.line = number_leading(field(arena, rest, "&line="));
            event.message = field(arena, rest, "&message=");
        }
        break;
    }
    return event;
}
