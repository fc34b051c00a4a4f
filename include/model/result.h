/* What became of one case. */
#ifndef RTEST_MODEL_RESULT_H
#define RTEST_MODEL_RESULT_H

#include <stdint.h>

#include "base/str.h"
#include "model/stacks.h"
#include "model/tags.h"

enum status {
    STATUS_PASSED,
    STATUS_FAILED,
    STATUS_CRASHED,
    STATUS_TIMEOUT,
    STATUS_SKIPPED,
    STATUS_FLAKY,
    STATUS_KNOWN_FAILURE,
    STATUS_UNEXPECTED_PASS,
    STATUS_NOT_RUN,
};
enum {
    STATUS_COUNT = STATUS_NOT_RUN + 1
};

/* From best to worst, so that verdicts combine with MAX. */
enum verdict {
    VERDICT_PASSED,
    VERDICT_EMPTY,
    VERDICT_INCOMPLETE,
    VERDICT_FAILED,
};

/* Why a case that failed and then passed is excused. */
enum flaky_cause {
    CAUSE_NONE,   /* it is not flaky, or the file that it came from does not say */
    CAUSE_RETRY,  /* it passed when it was tried again */
    CAUSE_VICTIM, /* it fails only after its culprit, in the same process */
    CAUSE_JOINING,
    CAUSE_SPLITTING,
    CAUSE_MEMORY,
    CAUSE_CONTENTION,
    CAUSE_DEVICE, /* its GPU was bad */
    CAUSE_TRACING,
};
enum {
    CAUSE_COUNT = CAUSE_TRACING + 1
};

/* What it takes to see a failure again, since a failing program may well exit with status 0. */
enum visibility {
    SEEN_BY_STATUS,
    SEEN_BY_CTEST, /* through the test's properties */
    SEEN_BY_RTEST, /* in the program's reports and output */
    SEEN_BY_JOB,   /* only with the job's testset and options */
};

/* One failed try at a case. */
struct attempt {
    enum status status;
    double seconds;
    const char *message;
    const char *output;
    double started;  /* as in struct result */
    uint16_t worker; /* likewise */
    bool is_untimed; /* likewise */
};

typedef VEC(struct attempt) attempt_list;

/* What few results have. Any string may be NULL. */
struct detail {
    const char *message;
    str_list failures;            /* the messages that `message` joins; not stored */
    const char *sanitizer_report; /* the head of one, as printed and then as cited */
    const char *file;             /* where the failure or the skip stands in the test's source */
    int line;
    const struct stacks *stacks; /* or NULL */
    const char *output;
    const char *log;
    const char *inner_journal;  /* of the rtest that handed it up, or NULL */
    const char *reproduce;      /* a shell command that runs it alone */
    const char *replay;         /* and one that runs it after the same cases */
    enum visibility visibility; /* not stored */
    uint32_t rounds;            /* under --repeat; else 0 */
    uint32_t failed_rounds;
    const char *reason;  /* of the <known-failure> that applies, or the test's own */
    const char *culprit; /* the case whose failure came first in the same process */
    enum flaky_cause cause;
    uint32_t seed;       /* of the random numbers of the process in which it failed; 0 if unknown */
    uint32_t gpu_memory; /* the peak of its process while it ran, in MiB; 0 if unknown */
    float
        contention;  /* how many processes shared its GPU while that was saturated; 0 if none did */
    bool is_foreign; /* it never started, or its process failed outside it */
    bool needs_own_gpu;    /* it lacked memory beside other workers, now or in an earlier job */
    tag_list properties;   /* that the case recorded */
    attempt_list attempts; /* before the last one, which the result itself describes */
};

/* Where a result stands in its job. A later result with the same place replaces an earlier one. */
struct place {
    uint32_t run;
    uint32_t program; /* within the run */
    uint32_t index;   /* within the program */
};

enum {
    /* Results that belong to no case, or to no program, count from here and so sort last. */
    PLACE_OUTSIDE = 1 << 30
};

struct result {
    struct place place;
    uint32_t occurrence; /* among results of its run with the same program and name; from 0 */
    const char *run;
    const char *program;
    const char *name; /* equals `program` if the result belongs to no case */
    const char *type_param;
    const char *value_param;
    const char *tags; /* as in model/case_tags.h */
    const char *device;
    const struct detail *detail; /* may be NULL; read it through result_detail */
    double seconds;
    uint32_t reused;      /* when the pass was that it stands for, since 1970; 0 if it ran */
    float started;        /* seconds into the job */
    uint16_t worker;      /* from 1; 0 if it ran on none */
    uint8_t status;       /* enum status */
    bool is_case : 1;     /* a case may have the name of its program */
    bool refused : 1;     /* a skip or a flaky pass that an option turns into a failure */
    bool planned : 1;     /* skipped on purpose, not by the test itself */
    bool quarantined : 1; /* an intermittent <known-failure> takes it */
    bool is_untimed : 1;  /* nothing measured `seconds`: it is 0, and no reader may use it */
    bool cold : 1;        /* first in its process, so its time may include a GPU's start-up */
    bool vouched : 1;     /* its process had ended well, although the journal may lack its record */
    bool provisional : 1; /* stands only if the job ends before another replaces it */
};

const char *status_name(enum status status);
bool status_parse(const char *name, enum status *out);
/* Failed, crashed or timed out. */
bool status_is_failure(enum status status);

/* NULL for CAUSE_NONE, and the reverse. */
const char *flaky_cause_name(enum flaky_cause cause);
enum flaky_cause flaky_cause_named(const char *name);

const char *verdict_name(enum verdict verdict);
bool verdict_parse(const char *name, enum verdict *out);

/* Never NULL. */
const struct detail *result_detail(const struct result *result);
enum verdict result_verdict(const struct result *result);
/* "program: name", or just the program. */
const char *result_title(struct arena *arena, const struct result *result);

/* Whether a passing result would lose nothing without it. */
bool detail_is_empty(const struct detail *detail);
struct detail *detail_copy(struct arena *arena, const struct detail *detail);

#endif
