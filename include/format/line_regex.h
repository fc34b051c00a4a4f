/* Finds the first line that matches a regex, trimmed and ignoring case: a failure-regex. */
#ifndef RTEST_FORMAT_LINE_REGEX_H
#define RTEST_FORMAT_LINE_REGEX_H

#include "format/regex.h"

struct line_regex;

struct line_match {
    enum regex_answer answer;
    const char *line; /* inside the searched text, trimmed and not NUL-terminated */
    size_t length;
};

struct line_regex *line_regex_compile(struct arena *arena, const char *pattern, struct error *err);
const char *line_regex_pattern(const struct line_regex *regex);

/* `text` is one or more whole lines. */
struct line_match line_regex_search(const struct line_regex *regex, const char *text,
                                    size_t length);

#endif
