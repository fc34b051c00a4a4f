/* Input: what a test program says, and its report file. A line that starts with a digit and '>'
 * arrives on that connection of the result stream; any other on the console. */
#include "harness.h"

#include "base/lines.h"
#include "framework/gtest/gtest.h"
#include "framework/opencl_cts/opencl_cts.h"

struct process {
    const struct framework *framework;
    struct observer *observer;
    struct arena *arena;
};

/* Copies the strings, so that the sanitizer sees one that dangles. */
static void touch(struct arena *arena, const struct outcome *outcome)
{
    const char *strings[] = {outcome->name, outcome->type_param, outcome->message, outcome->file,
                             outcome->output};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        str_copy(arena, strings[i]);
}

static void tell(void *arena, const struct outcome *outcome)
{
    REQUIRE(outcome->name && outcome->seconds >= 0);
    REQUIRE(outcome->status == STATUS_PASSED || outcome->status == STATUS_FAILED ||
            outcome->status == STATUS_SKIPPED || outcome->status == STATUS_NOT_RUN);
    touch(arena, outcome);
}

static void deliver(void *context, const char *line, size_t length)
{
    const struct process *process = context;
    const struct framework *framework = process->framework;
    line = arena_copy(process->arena, line, length); /* nothing may read past its end */
    if (framework->wants_port && length > 2 && str_is_digit(line[0]) && line[1] == '>') {
        framework->read_report(process->observer, (size_t)(line[0] - '0'), line + 2, length - 2);
        framework->catch_up(process->observer);
    } else {
        REQUIRE(framework->read_line(process->observer, line, length) <= length);
    }
    str_copy(process->arena, process->observer->open_case);
    str_copy(process->arena, process->observer->printing_case);
}

static void follow(struct arena *arena, const struct framework *framework, struct buffer output,
                   const char *report)
{
    struct process process = {framework, framework->observe(arena), arena};
    process.observer->tell = tell;
    process.observer->context = arena;
    struct lines lines = lines_new(arena, deliver, &process);
    lines_feed(&lines, output.data, output.length);
    lines_finish(&lines);
    const struct conclusion conclusion = framework->conclude(process.observer, report);
    touch(arena, &conclusion.open);
    VEC_EACH (outcome, &conclusion.outside)
        touch(arena, outcome);
    str_copy(arena, conclusion.phase);
    str_copy(arena, conclusion.lost_suite);
    str_copy(arena, conclusion.skip_reason);
}

void fuzz_one(struct arena *arena, struct buffer input)
{
    const struct buffer output = fuzz_take(&input);
    const char *report = input.length > 0 ? fuzz_file("report", input) : NULL;
    follow(arena, &gtest_framework, output, report);
    follow(arena, &opencl_cts_framework, output, report);
}
