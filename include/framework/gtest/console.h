/* Follows what GoogleTest prints. A test can print the same markers, and a listener can hide them,
 * so this slices the output by case and is the authority only where nothing better exists. */
#ifndef RTEST_FRAMEWORK_GTEST_CONSOLE_H
#define RTEST_FRAMEWORK_GTEST_CONSOLE_H

#include "base/excerpt.h"
#include "base/map.h"
#include "framework/framework.h"

/* The start of the usage text, in two parts so that rtest does not recognise itself. */
#define GTEST_USAGE_START "This program contains "
#define GTEST_USAGE_END "tests written using"

struct gtest_console {
    struct arena *arena;
    bool is_in_log;               /* where other programs' text may follow */
    bool keeps_passes;            /* in `closed`; off once something better reports them */
    VEC(struct outcome *) closed; /* in order */
    struct map unpassed;          /* name -> the outcome of a case that failed or skipped */
    struct map types;             /* suite -> its TypeParam */
    struct map skip_sites;        /* "file:line" of skips outside cases */
    str_list failed_suites;

    size_t room;     /* the bytes that the above may still take */
    bool overflowed; /* markers went unrecorded for want of room */

    const char *first_name; /* no case can have forged it */
    struct buffer open_name;
    struct buffer new_suite; /* the one that has been announced, until a case starts or it ends */
    bool in_case;
    struct excerpt slice;   /* since the last marker */
    struct excerpt outside; /* what was printed outside cases */
    size_t started;
    size_t ended;
    uint64_t fingerprint; /* the sum of hash_text(0, name) over the cases that started */

    size_t announced; /* cases, by the opening banners */
    size_t ran;       /* and by the closing ones */
    size_t first_announced;
    size_t round; /* counts up when a run opens after one has closed */
    bool began;
    bool finished; /* a closing banner came outside any case */
    bool saw_closing_banner;
    bool printed_usage;
    bool lost_stream;      /* GoogleTest could not write to its result stream */
    const char *only_case; /* the filter that it echoed, if that is one name */
    bool failed_late;      /* an assertion failed after the end, as in an atexit handler */
};

struct gtest_console gtest_console_new(struct arena *arena);

/* Sets *closed to the outcome of a case that the line ends with a failure or a skip, else NULL. */
struct line_parts gtest_console_read(struct gtest_console *console, const char *line, size_t length,
                                     const struct outcome **closed);

/* Makes room for a case that is known to be real. */
void gtest_console_expect_case(struct gtest_console *console);

const char *gtest_console_type(const struct gtest_console *console, const char *name);

/* These take a message from each "file:line: Failure", or "file(line): error:" of a build by
 * Microsoft's compiler: in the output of a case that has not ended, and outside all cases. */
void gtest_console_add_open_failures(const struct gtest_console *console, struct arena *arena,
                                     struct outcome *outcome);
void gtest_console_add_outside_failures(const struct gtest_console *console, struct arena *arena,
                                        struct outcome *outcome);

/* Takes a message from each "file:line: Skipped" in `output`. */
void gtest_console_add_skips(struct arena *arena, struct outcome *outcome, const char *output);

/* Whether the process that printed this could have written the report. */
bool gtest_console_fits_report(const struct gtest_console *console, const char *path);

/* For logs, as framework/framework.h describes. `console` is that of the running process if it is
 * GoogleTest's, else NULL. */
bool gtest_console_starts_process(const char *line, const struct gtest_console *console);
bool gtest_ends_case(const char *line, const char *name);
struct marker gtest_read_marker(struct arena *arena, const char *line, size_t length);

#endif
