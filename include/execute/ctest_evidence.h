/* Gathers the evidence about the tests that real ctest ran, and hands it to their batches.
 *
 * ctest's JUnit file is the authority, but it comes only at the end. Its progress lines, which a
 * test can imitate, say what kind of failure it was, and stand in if the file never comes. */
#ifndef RTEST_EXECUTE_CTEST_EVIDENCE_H
#define RTEST_EXECUTE_CTEST_EVIDENCE_H

#include "execute/batch_run.h"
#include "execute/ctest_logs.h"
#include "framework/collector.h"
#include "judge/observation.h"
#include "result/run.h"
#include "task/task.h"

enum watched_state {
    WATCHED_WAITING,
    WATCHED_RUNNING,
    WATCHED_ENDED, /* by a progress line */
    WATCHED_JUDGED,
};

/* What execute/ctest_deadlines.h keeps of a test's latest start. */
struct watched_round {
    double started;
    process_id process; /* 0 until it is needed and found */
    bool is_sampled;
    bool has_overrun;        /* rtest saw it past its limit */
    struct capture *capture; /* or NULL */
    struct dialog_watch dialog;
};

struct watched_test {
    struct workload *program;
    const struct result_files *result_files; /* or NULL */
    struct batch *batch;                     /* NULL until the program has begun */
    enum watched_state state;
    struct watched_test *next_namesake;
    bool has_namesakes;

    /* From the progress lines. */
    struct ctest_verdict verdict;
    double started;
    double seconds;
    uint16_t slot;      /* of ctest's, from 1 */
    bool was_paused;    /* for much of its time, and ctest then timed it out */
    bool was_stopped;   /* by rtest, so that ctest's verdict means nothing */
    bool is_too_late;   /* ctest started it after that */
    bool failed_before; /* under --repeat */
    bool is_searched;   /* its output, for the report of a GPU hang */
    size_t passed_rounds;
    struct watched_round round;
};

/* What the caller does for the tests of a call. */
struct ctest_client {
    struct batch_sink sink;
    struct batch (*begin)(struct workload *program); /* gives what ctest runs of the program */
    void (*end)(struct workload *program, bool was_ignored);
    /* For a test that the listing left out, as it does with one that needs another -C. */
    struct workload *(*add_unlisted)(struct run *run, const char *name, uint32_t position);
};

/* One call of ctest. */
struct ctest_call {
    struct run *run;
    const struct ctest_client *client;
    struct task *task;
    bool is_follow_up; /* it runs one batch, and its other tests are that one's fixtures */
    const char *junit;
    double old_junit;              /* when that file last changed before ctest started */
    struct collector **collectors; /* one for each framework; NULL where it has none */
    struct ctest_logs *logs;
    struct observation *own_output;
    VEC(struct watched_test *) tests;
    struct map by_name;
};

/* Announces a test before ctest starts. */
struct watched_test *ctest_call_add_test(struct ctest_call *call, struct workload *program);

/* Puts new reports out of the way of later tests. Call it whenever a test ends. */
void ctest_call_sweep(const struct ctest_call *call, const struct watched_test *ended);

/* Reports what is known of a test that has just ended, so that the journal has it even if rtest is
 * killed before ctest ends. */
void ctest_call_report_early(struct ctest_call *call, struct watched_test *test);

/* When ctest is over: has every test judged, and ctest itself. */
void ctest_call_conclude(struct ctest_call *call);

#endif
