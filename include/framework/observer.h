/* Follows one process of a test program, and tells what its framework reported. */
#ifndef RTEST_FRAMEWORK_OBSERVER_H
#define RTEST_FRAMEWORK_OBSERVER_H

#include "framework/outcome.h"

enum output_source {
    OUTPUT_LIVE,
    OUTPUT_RECORDED, /* all of one process, read after its end */
    OUTPUT_LOG,      /* the same, but other programs' text may follow it */
};

/* Each adapter's own state comes after this. */
struct observer {
    const struct framework *framework;
    enum output_source source;
    void (*tell)(void *context, const struct outcome *outcome); /* valid during the call */
    void *context;

    const char *open_case; /* or NULL */
    size_t started;
    size_t ended;
    size_t activity; /* grows whenever a case is seen to start or end */
    bool is_live;    /* it would notice a case starting */

    const char *printing_case; /* the case that printed the last line, if that shows */
    bool shows_cases;          /* the output has shown where a case starts */
    bool shows_end;            /* the output has shown the end of the last case */
};

/* Who wrote which part of a line of output. */
struct line_parts {
    size_t own;   /* the length of the test's own text, which comes first */
    size_t names; /* from here on, the framework only repeats the names of cases */
};

/* What the framework had reported when the process was over. */
struct conclusion {
    bool began;            /* it announced a run */
    bool completed;        /* and reached its end */
    bool itemised;         /* the outcomes rest on more than lines that a test could print */
    bool failed;           /* by its own account */
    bool printed_usage;    /* in place of running */
    outcome_list outside;  /* failures that belong to no case */
    const char *only_case; /* the one name that it says it was asked for, or NULL */

    /* Where it stopped, if it did not complete. Any string may be NULL. */
    struct outcome open;    /* the case that never ended, if `name` is set */
    const char *phase;      /* such as "the set-up of Suite" */
    const char *lost_suite; /* how the names start of the cases that it was setting up */

    /* Only where it is not itemised. */
    bool has_unseen_cases;   /* more cases ran than have an outcome */
    const char *skip_reason; /* why none ran, if the program said so */
};

#endif
