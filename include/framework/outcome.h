/* One attempt at one case, as a framework or the judge tells it. */
#ifndef RTEST_FRAMEWORK_OUTCOME_H
#define RTEST_FRAMEWORK_OUTCOME_H

#include "framework/catalog.h"
#include "model/result.h"

/* Any string may be NULL. */
struct outcome {
    const char *name; /* NULL if it is about the program and none of its cases */
    const char *type_param;
    const char *value_param;
    const char *tags;
    uint16_t suite;  /* as in struct test_case */
    size_t position; /* 1 + that of its case in the catalog, if the observer knows it; else 0 */
    enum status status;
    bool was_caught; /* it had a fault that its framework caught */
    double seconds;
    double started; /* by clock_now; 0 if unknown */
    double reused;  /* as in struct result */
    const char *message;
    str_list failures;            /* the message of each distinct failure in the case */
    const char *sanitizer_report; /* as in struct detail */
    const char *reason;           /* why the test itself expects this failure */
    enum visibility visibility;
    enum flaky_cause cause; /* of a flaky one, where that is no retry */
    const char *file;
    int line;
    const struct stacks *stacks; /* or NULL */
    const char *output;
    size_t order; /* of its start in the process, from 1; 0 if it never started */
    size_t round; /* counts up when the process runs its cases again */
    tag_list properties;
    uint32_t gpu_memory; /* as in struct detail */
    float contention;    /* likewise */
    bool is_foreign;     /* as in struct detail */
    bool only_annotates; /* it adds `properties` and `value_param` to a pass told before */
    bool is_untimed;     /* nothing measured its `seconds` */
    bool planned;        /* skipped on purpose, not by the test itself */
    bool is_disabled;    /* skipped since its source turns it off, so it never started */
    bool counts_as_skip; /* for its framework's exit status, although a part may have passed */
    bool is_unprinted;   /* its `output` was captured, and is not among the process's */
    bool supersedes;     /* what was told of the case before came from a forked child */
    bool provisional;    /* a failure that is not sure yet, and will be told again */
};

typedef VEC(struct outcome) outcome_list;

struct outcome outcome_copy(struct arena *arena, const struct outcome *outcome);

/* Adds the message of a failure or a skip, up to a limit. The first gives the location. */
void outcome_add_message(struct arena *arena, struct outcome *outcome, const char *file, int line,
                         const char *message);

/* What it says of its case. */
struct test_case outcome_case(const struct outcome *outcome);

/* The result refers to `detail`, which this fills. `log` may be NULL. */
struct result outcome_to_result(const struct outcome *outcome, const char *log,
                                struct detail *detail);

#endif
