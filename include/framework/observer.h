/* Follows one process of a test program, and tells what its framework reported. */
#ifndef RTEST_FRAMEWORK_OBSERVER_H
#define RTEST_FRAMEWORK_OBSERVER_H

#include "framework/outcome.h"
#include "os/process.h"

enum output_source {
    OUTPUT_LIVE,
    OUTPUT_RECORDED, /* all of one process, read after its end */
    OUTPUT_LOG,      /* the same, but other programs' text may follow it */
};

/* Arguments are valid during the call. */
struct observer_sink {
    void (*tell)(void *context, const struct outcome *outcome);
    /* Takes whole lines that would have been output, had they not gone into rtest's report.
     * `printing_case` is NULL for the framework's own words. */
    void (*print)(void *context, const char *lines, const char *printing_case);
    /* Takes a line that was held for the framework's, and has proved to be the test's own. */
    void (*reclaim)(void *context, const char *line, size_t length);
    void *context;
};

/* What is known of a process beforehand. It is zeroed for one that only a log shows. */
struct expectation {
    const struct launch *launch; /* as the command has it */
    struct catalog *catalog;
    index_list cases;         /* that it is to run; empty if they are unknown */
    bool is_listed;           /* as in struct batch_request */
    bool has_refused_listing; /* likewise */
    bool is_narrowed;         /* rtest has chosen those cases in the command's place */
    bool shares_own_report;   /* another test may have written it since */
    bool keeps_other_report;  /* as `keep_other_report` in struct batch_request */
    const char *report;       /* that it is writing, or NULL */
    const char *scratch;      /* as in struct batch_request; NULL unless rtest has started it */
    bool lacks_port;          /* rtest has started it, and has none to listen on */
};

struct open_case {
    const char *name;
    size_t order;
    double since; /* 0 until whoever follows the process has seen it, and noted the time here */
};

/* Each adapter's own state comes after this. */
struct observer {
    const struct framework *framework;
    enum output_source source;
    struct observer_sink sink;
    struct expectation expected;

    const char *open_case; /* or NULL */
    size_t announced;      /* how many cases it has said that it will run; 0 if it has not */
    size_t started;
    size_t ended;
    size_t activity; /* grows whenever a case is seen to start or end */
    uint32_t seed;   /* of its random numbers, if it has told that */
    bool is_live;    /* it would notice a case starting */

    /* Only for a framework that can run cases side by side: all that are open, oldest first. The
     * follower may make any of them the `open_case`, which is blamed if the process ends. */
    VEC(struct open_case) open_cases;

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
    bool began;           /* it announced a run */
    bool never_began;     /* more than its silence shows that it did not */
    bool completed;       /* and reached its end */
    bool itemised;        /* the outcomes rest on more than lines that a test could print */
    bool failed;          /* by its own account */
    bool printed_usage;   /* in place of running */
    bool is_opaque;       /* nothing shows how its cases fared, so it is judged as a script */
    bool hides_end;       /* nor whether it reached its end */
    bool is_in_doubt;     /* it was not listed, and a listing would make more of its output */
    bool may_be_foreign;  /* only a listing can show that its report is not that of a child */
    bool gave_up;         /* after a failure, as its command asks, and left cases unrun */
    bool explains_status; /* it exits with a failure for a reason that is none of its outcomes' */
    bool is_to_stay_stopped; /* after it gave up, unless that failure is excused */
    bool is_out_of_reach;    /* of what rtest puts into its environment to observe it */
    int empty_status;        /* what it exits with since it found no case to run; else 0 */
    outcome_list outside;    /* failures that belong to no case */
    const char *only_case;   /* the one name that it says it was asked for, or NULL */

    /* Where it stopped, if it did not complete. Any string may be NULL. */
    struct outcome open;    /* the case that never ended, if `name` is set */
    bool open_has_failed;   /* an assertion, before that */
    const char *phase;      /* such as "the set-up of Suite" */
    const char *lost_suite; /* how the names start of the cases that it was setting up */

    bool has_unseen_cases;   /* more cases ran than have an outcome, or may have if it died */
    const char *skip_reason; /* why none ran, if the program said so */
};

#endif
