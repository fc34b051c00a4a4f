/* Boost.Test's options. Each has a variable too, which counts unless the option is given. */
#ifndef RTEST_FRAMEWORK_BOOST_TEST_OPTIONS_H
#define RTEST_FRAMEWORK_BOOST_TEST_OPTIONS_H

#include "os/process.h"

#define BOOST_FILTER_VARIABLE "BOOST_TEST_RUN_FILTERS"

/* They are bits, so that several can be dropped at once. */
enum boost_option {
    BOOST_RUN_TEST = 1 << 0,
    BOOST_RANDOM = 1 << 1,
    BOOST_CATCH_SIGNALS = 1 << 2,
    BOOST_QUERY = 1 << 3, /* any that prints something in place of running */
    BOOST_LOGGER = 1 << 4,
    BOOST_LOG_LEVEL = 1 << 5,
    BOOST_LOG_FORMAT = 1 << 6,
    BOOST_LOG_SINK = 1 << 7,
    BOOST_OUTPUT_FORMAT = 1 << 8,
    BOOST_REPORT_LEVEL = 1 << 9,
    BOOST_REPORT_SINK = 1 << 10,

    BOOST_LOGGING = BOOST_LOGGER | BOOST_LOG_LEVEL | BOOST_LOG_FORMAT | BOOST_LOG_SINK,
};

/* From the level that shows the most. Each shows what the later ones do. */
enum boost_level {
    BOOST_SUCCESSES,
    BOOST_UNITS,
    BOOST_MESSAGES,
    BOOST_WARNINGS,
    BOOST_ERRORS,
    BOOST_FATAL_ERRORS,
    BOOST_NOTHING,
    BOOST_NO_LEVEL, /* a name that Boost.Test refuses */
};

/* What a command asks to be written. Boost.Test writes a log as it runs, in any of three formats,
 * and at its end a report, which by default is one line. */
struct boost_outputs {
    enum boost_level level;  /* of the log that is plain text; BOOST_NOTHING if there is none */
    const char *log_file;    /* where that goes; NULL for the console */
    str_list console_logs;   /* those in the other formats, as values of --logger */
    str_list file_logs;      /* likewise */
    const char *report_file; /* or NULL */
    bool shows_report;       /* on the console */
};

/* The values of an option, of which one without a value is "". */
str_list boost_values(struct arena *arena, const struct launch *launch, enum boost_option option);
/* The last of them, or NULL. */
const char *boost_value(struct arena *arena, const struct launch *launch, enum boost_option option);

struct boost_outputs boost_outputs_of(struct arena *arena, const struct launch *launch);

/* `words` without the `dropped` options, and with others after the rest of Boost.Test's. `values`
 * is what the words mean, which differs if they are quoted for a shell. */
str_list boost_rewrite(struct arena *arena, const str_list *words, const str_list *values,
                       unsigned dropped, const str_list *added);
/* The same for a launch, which also loses the variables of those options. */
void boost_change(struct arena *arena, struct launch *launch, unsigned dropped,
                  const str_list *added);

/* The loggers in a value of --logger. */
str_list boost_split_loggers(struct arena *arena, const char *text);

#endif
