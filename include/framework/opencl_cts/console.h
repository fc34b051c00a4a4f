/* Follows what the OpenCL-CTS harness prints.
 *
 * `NAME...` opens a test, but inside a test it opens a step. It also opens the next test after one
 * that got no closing line, and a parallel one under --num-worker-threads. So what opens and closes
 * inside another test is set aside, and only the end of the process shows what it was. */
#ifndef RTEST_FRAMEWORK_OPENCL_CTS_CONSOLE_H
#define RTEST_FRAMEWORK_OPENCL_CTS_CONSOLE_H

#include "base/excerpt.h"
#include "base/map.h"
#include "framework/framework.h"

struct cts_summary {
    bool is_present;
    bool failed;
    size_t count; /* of tests that passed or failed; 0 stands for 1 too */
};

struct cts_test {
    struct outcome outcome;
    double opened;
    bool is_closed;
    bool is_told;
};

/* What the current test has printed. */
struct cts_test_output {
    struct excerpt output;
    struct buffer errors;
    struct buffer step; /* the open one */
    const char *failed_step;
    size_t steps;
    size_t passed_steps;
};

struct cts_console {
    struct observer base;
    struct arena *arena;
    struct buffer line;
    struct cts_test *current; /* stays after it closes, since clFinish may yet fail it */
    struct cts_test_output printed;
    struct map tests;              /* name -> the latest test of that name, told or not */
    VEC(struct cts_test *) nested; /* closed, in order */
    size_t nested_before_current;
    size_t counted; /* told tests that the summary should count */
    bool began;
    bool any_failed;
    enum status rejection; /* skipped or failed if the suite refused the device, else passed */
    struct cts_summary summary;
};

struct observer *cts_observe(struct arena *arena);
struct line_parts cts_read_line(struct observer *base, const char *line, size_t length);
/* For logs, as framework/framework.h describes. */
bool cts_starts_process(const char *line, const struct observer *running);

void cts_tell(struct cts_console *console, struct cts_test *test);
/* Gives the current test's outcome what it printed: the step, the errors and the output. */
void cts_describe_current(struct cts_console *console);

#endif
