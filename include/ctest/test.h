/* One test of a CTest tree, and what its properties mean. */
#ifndef RTEST_CTEST_TEST_H
#define RTEST_CTEST_TEST_H

#include "ctest/resources.h"
#include "format/json.h"
#include "model/result.h"
#include "os/process.h"

#define CTEST_MISSING_PROGRAM "ctest cannot find the test's program"
#define CTEST_TIMEOUT_REASON "ran past ctest's time limit"
#define CTEST_DISABLED_REASON "ctest's DISABLED property"

struct ctest_test {
    const char *name;
    str_list command; /* empty if ctest did not find the program */
    const char *directory;
    const char *properties;  /* those that rtest acts on, as text that is equal if they are */
    const char *shares;      /* the same, of the slots and resources that it takes */
    const char *unsupported; /* a property that only real ctest can honour, or NULL */

    str_list environment;
    str_list modifications;
    str_list required_files;
    str_list depends;
    str_list fixtures_required;
    str_list fixtures_setup;
    str_list fixtures_cleanup;
    str_list labels;
    str_list locks;
    str_list pass_patterns;
    str_list fail_patterns;
    str_list skip_patterns;
    double timeout;       /* negative if it has none of its own */
    int timeout_signal;   /* that it gets at its time limit, or 0 */
    double timeout_grace; /* the seconds that it then has to end by itself */
    double cost;
    int skip_code; /* negative for none */
    size_t processors;
    resource_needs resources;
    const char *generated_spec; /* the resource spec that it writes, or NULL */
    bool will_fail;
    bool disabled;
    bool serial;
};

/* Reads an item of --show-only=json-v1. The test borrows from it. */
struct ctest_test ctest_test_read(struct arena *arena, const cJSON *item);

/* Applies one "NAME=operation:value". `original` is the environment that `reset` returns to. */
bool ctest_modify_environment(struct arena *arena, str_list *env, const str_list *original,
                              const char *text, struct error *err);

/* The test as ctest would start it from its own environment `env`. Fails on a modification that
 * ctest would refuse, but fills *out all the same. */
bool ctest_test_launch(struct arena *arena, const struct ctest_test *test, const str_list *env,
                       struct launch *out, struct error *err);

/* Whether it may pass although its program fails. */
bool ctest_test_replaces_status(const struct ctest_test *test);

/* Whether a regex looks at its output. */
bool ctest_test_reads_output(const struct ctest_test *test);

/* Fails where ctest would say "Not Run". */
bool ctest_test_can_start(struct arena *arena, const struct ctest_test *test, struct error *err);

/* What decided ctest's verdict. */
enum ctest_cause {
    CTEST_BY_EXIT, /* how the process ended; or the cause is unknown */
    CTEST_BY_PASS_REGEX,
    CTEST_BY_FAIL_REGEX,
    CTEST_BY_SKIP_REGEX,
    CTEST_BY_SKIP_CODE,
    CTEST_BY_WILL_FAIL,
    CTEST_DISABLED,
    CTEST_NOT_STARTED,
};

/* What ctest makes of a test. */
struct ctest_verdict {
    enum status status; /* passed, failed, crashed, timeout or skipped */
    const char *message;
    enum ctest_cause cause;
};

/* Adds the cause that the test's properties imply, where real ctest does not print it. */
struct ctest_verdict ctest_test_explain(const struct ctest_test *test,
                                        struct ctest_verdict verdict);

/* Whether a FAIL_REGULAR_EXPRESSION matches this part of its output. */
bool ctest_test_fails_on(struct arena *arena, const struct ctest_test *test, const char *text);

/* `output` is all of it, and is changed; it matters only if ctest_test_reads_output. */
struct ctest_verdict ctest_test_judge(struct arena *arena, const struct ctest_test *test,
                                      const struct ending *ending, struct buffer *output);

#endif
