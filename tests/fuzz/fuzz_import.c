/* Input: a log or a report of any kind that `rtest report` reads. */
#include "harness.h"

#include "ctest/output.h"
#include "import/import.h"

static void read_ctest_line(void *arena, const char *text, size_t length)
{
    const struct ctest_line line = ctest_read_line(arena, arena_copy(arena, text, length), length);
    REQUIRE(line.kind == CTEST_LINE_OTHER || line.name);
}

static void start_test(void *context, const char *name)
{
    (void)context;
    REQUIRE(name);
}

static void read_output(void *arena, const char *text, size_t length)
{
    arena_copy(arena, text, length);
}

static void end_test(void *context, struct ctest_verdict verdict, double seconds)
{
    (void)context;
    REQUIRE(status_name(verdict.status) && seconds >= 0);
}

void fuzz_one(struct arena *arena, struct buffer input)
{
    static const struct ctest_junit_handlers handlers = {start_test, read_output, end_test};
    struct error err;
    const char *path = fuzz_file("input", input);
    struct lines lines = lines_new(arena, read_ctest_line, arena);
    lines_feed(&lines, input.data, input.length);
    lines_finish(&lines);
    ctest_read_junit(arena, path, &handlers, arena, &err);

    struct job *job = job_create(arena);
    const struct event_sink sink = job_sink(job);
    job->source = path;
    if (!import_read(path, &sink, &err)) {
        REQUIRE(job->results.count == 0 && str_starts(err.message, path));
        return;
    }
    VEC_EACH (result, &job->results)
        REQUIRE(result->run && result->program && result->name && result->seconds >= 0);
    struct report report = {0};
    VEC_PUSH(arena, &report.jobs, job);
    report_update(&report);
    fuzz_check_reports(arena, &report);
}
