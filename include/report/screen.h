/* Where rtest talks to a person: a terminal or a CI log. Only this file knows which. */
#ifndef RTEST_REPORT_SCREEN_H
#define RTEST_REPORT_SCREEN_H

#include "os/logfile.h"
#include "os/writer.h"

enum colour {
    COLOUR_NONE,
    COLOUR_BOLD,
    COLOUR_RED,
    COLOUR_GREEN,
    COLOUR_YELLOW,
};

enum colour_choice {
    COLOUR_AUTO,
    COLOUR_ALWAYS,
    COLOUR_NEVER,
};

struct screen {
    struct writer *out;
    struct logfile *copy; /* also gets everything, without colour and status line; may be NULL */
    size_t columns;       /* 0 unless it is a terminal */
    size_t lines;         /* that it has printed */
    bool has_colour;
    bool is_mid_line;
    bool has_status;
    /* In GitHub Actions any line could be a workflow command, so commands are switched off around
     * all text. This token switches them on again; it is NULL elsewhere. */
    const char *token;
    bool commands_are_off;
    /* Inside another rtest: the line so far, which may need SANITIZER_INNER_MARK. Else NULL. */
    struct buffer *inner_line;
};

struct screen screen_open(struct writer *out, enum colour_choice choice);

/* rtest's own text. Control characters in it, which could only come from a test, are replaced. */
void screen_print(struct screen *screen, enum colour colour, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Lines of text, each behind `indent`, and at most `limit` of them. */
void screen_print_indented(struct screen *screen, const char *indent, const char *text,
                           size_t limit);
/* A test's output, as it is, apart from SANITIZER_INNER_MARK. */
void screen_pass_on(struct screen *screen, const char *bytes, size_t length);

/* Whether someone who looks at the end of the output still sees what came just before `lines` had
 * this value. */
bool screen_still_shows(const struct screen *screen, size_t line);

/* Ends a line that a test left open. */
void screen_start_line(struct screen *screen);
/* On a terminal, a last line that the next output replaces. */
void screen_set_status(struct screen *screen, const char *text);
/* A workflow command, which must be escaped already. Does nothing without a token. */
void screen_command(struct screen *screen, const char *line);
void screen_flush(struct screen *screen);
void screen_close(struct screen *screen);

#endif
