/* What rtest needs from a test framework. Other code never asks which framework it has. */
#ifndef RTEST_FRAMEWORK_FRAMEWORK_H
#define RTEST_FRAMEWORK_FRAMEWORK_H

#include "framework/catalog.h"
#include "model/result.h"
#include "os/image.h"
#include "os/process.h"

#define DISABLED_REASON "DISABLED_"

/* What a program's own arguments and environment ask of it. */
struct request {
    const char *filter; /* in GoogleTest's syntax, whatever the framework; NULL for all cases */
    bool runs_disabled;
    size_t shard_index; /* the framework's own round-robin sharding, if shard_total > 0 */
    size_t shard_total;
    const char *report;       /* the absolute path of an XML report that it would write, or NULL */
    bool writes_other_report; /* one that rtest cannot put together from batches */
    bool runs_no_tests;       /* it only prints help or a list */
};

/* How to run one process of a program. */
struct batch_request {
    const char *scratch; /* a prefix for the names of its files */
    unsigned port;       /* where rtest listens for a live report; 0 for nowhere */
    /* Run exactly the cases with wanted[i]; else those of `filter`; else the command's own. */
    struct catalog *catalog;
    const bool *wanted;
    const char *filter;
    bool keep_other_report;
    bool is_bulk; /* so many instant cases that observing them is most of the cost */
};

/* One attempt at one case. Strings other than `name` may be NULL. */
struct outcome {
    const char *name;
    const char *type_param;
    enum status status; /* passed, failed, skipped or not run */
    double seconds;
    const char *message;
    const char *file;
    int line;
    const char *output;
    size_t order;     /* of its start in the process, from 1; 0 if it never started */
    size_t round;     /* counts up when the process runs its cases again */
    bool provisional; /* an early word of a failure, which is told again when it is sure */
};

typedef VEC(struct outcome) outcome_list;

/* What is known of a process when it is over. */
struct conclusion {
    bool began;          /* the framework announced a run */
    bool completed;      /* and reached its end */
    bool itemised;       /* the outcomes rest on more than console lines that a test could print */
    bool failed;         /* by the framework's own account */
    struct outcome open; /* the case that never ended, if `name` is set */
    const char *phase;   /* where it was otherwise, such as "the set-up of Suite"; or NULL */
    const char *lost_suite; /* "Suite." if it died setting that up */
    outcome_list outside;   /* failures that belong to no case, without names */
    /* Only where it is not itemised: */
    bool has_unseen_cases;   /* more cases ran than have an outcome */
    const char *skip_reason; /* why none ran, if the program said so */
};

/* Follows one process. The framework's own state comes after this. */
struct observer {
    void (*tell)(void *context, const struct outcome *outcome); /* valid during the call */
    void *context;
    const char *open_case; /* or NULL */
    size_t started;
    size_t ended;
    const char *printing_case; /* the case that the console's last line came from, if that shows */
    bool shows_cases;          /* the console has shown where a case starts */
    bool is_live;              /* it would notice a case starting */
};

struct framework {
    const char *name;
    bool (*recognises)(const struct image *image);
    struct request (*read_request)(struct arena *arena, const struct launch *launch);

    /* Changes the launch so that it lists all cases, whatever it selected. */
    void (*prepare_listing)(struct arena *arena, struct launch *launch, const char *scratch);
    bool (*read_listing)(const char *scratch, const char *output, struct catalog *catalog,
                         struct error *err);

    /* Changes the launch. Sets *report to the file that the process should write, or NULL. */
    bool (*prepare_batch)(struct arena *arena, struct launch *launch,
                          const struct batch_request *request, const char **report,
                          struct error *err);
    bool wants_port;

    struct observer *(*observe)(struct arena *arena);
    /* Takes a line of output, and returns how much of it is the test's own, not the framework's. */
    size_t (*read_line)(struct observer *observer, const char *line, size_t length);
    /* Takes bytes from the port, and later acts on them. Both are NULL without `wants_port`. */
    void (*read_report)(struct observer *observer, size_t connection, const char *bytes,
                        size_t length);
    void (*catch_up)(struct observer *observer);
    /* Tells the outcomes that are left. `report` may be NULL, or a file that is not there. */
    struct conclusion (*conclude)(struct observer *observer, const char *report);

    /* Changes the words of a shell command so that it runs only the named case. */
    void (*narrow_command)(struct arena *arena, str_list *words, const char *name);
};

/* The framework of an executable, or NULL. It is never run to find out. */
const struct framework *framework_of(const char *path);
/* NULL for an unknown name, or for NULL. */
const struct framework *framework_named(const char *name);

#endif
