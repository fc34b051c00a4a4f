/* Makes outcomes of a console that names only the cases which do not pass, and then counts all.
 * That is all there is behind real ctest. No case is taken to have passed: a listing cannot say
 * which cases ran, since their order and their shard may be drawn anew in each process. It only
 * gives the spelling and the tags of those that the console names. */
#ifndef RTEST_FRAMEWORK_CONSOLE_TALLY_H
#define RTEST_FRAMEWORK_CONSOLE_TALLY_H

#include "base/buffer.h"
#include "framework/expected_cases.h"

/* What the command's own reporter writes. */
enum reporter_kind {
    REPORTER_CONSOLE,
    REPORTER_DOCUMENT, /* such as XML, whose last line shows that the run reached its end */
    REPORTER_OTHER,    /* nothing that shows the run's end */
};

/* The adapter fills it in as it reads lines. */
struct console_tally {
    struct arena *arena;
    struct expected_cases *cases;
    struct map shown; /* a case's place, or else its name -> its outcome */
    VEC(struct outcome *) outcomes;
    struct outcome *current; /* of the case that the last heading named, or NULL */
    bool has_stranger;       /* one of them is no expected case */
    bool has_wrapped_name;   /* in which a space may have been lost or gained */
    struct outcome *crashed;
    bool has_counted_crash;

    /* The message that is being read. */
    struct buffer message;
    const char *file;
    int line;

    bool has_begun;
    bool has_closed_document;
    bool has_failed_document;
    bool has_case_in_document;
    bool has_totals;
    size_t total;
    size_t failed;
    size_t tolerated;      /* cases that failed, as their source allows */
    const char *tolerance; /* the reason for those, where their tags are unknown */
    bool explains_status;  /* as in struct conclusion */
};

/* Makes that case the current one. `line` is 0 if it is unknown. */
void console_tally_enter(struct console_tally *self, const char *name, uint32_t line);

/* Starts a message of the current case. `place` begins with "FILE:LINE". */
void console_tally_begin_message(struct console_tally *self, const char *line);
void console_tally_end_message(struct console_tally *self);

/* For a line that may be part of the command's own XML. */
void console_tally_read_document(struct console_tally *self, const char *line);

void console_tally_crash(struct console_tally *self);
void console_tally_count(struct console_tally *self, size_t total, size_t failed);

struct conclusion console_tally_conclude(struct console_tally *self, struct observer *observer,
                                         enum reporter_kind reporter);

#endif
