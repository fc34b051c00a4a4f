#include "import/ctest_log.h"

#include "base/number.h"
#include "ctest/output.h"
#include "import/transcript.h"

struct logged_test {
    const char *name;
    struct transcript transcript;
    struct ctest_verdict verdict;
    double seconds;
    bool is_over;
    bool is_verbose;
    bool failed_before; /* under --repeat */
};

static struct logged_test *find_test(struct ctest_log *log, size_t number)
{
    return map_get(&log->by_number, str_format(&log->scratch, "%zu", number));
}

static struct logged_test *start_test(struct ctest_log *log, const struct ctest_line *line)
{
    struct arena *arena = &log->arena;
    struct logged_test *test = find_test(log, line->number);
    bool repeats = test && test->is_over && str_equal(test->name, line->name);
    bool failed_before =
        repeats && (test->failed_before || status_is_failure(test->verdict.status));
    if (!repeats) {
        test = ARENA_NEW(arena, struct logged_test);
        VEC_PUSH(arena, &log->tests, test);
        map_put(arena, &log->by_number, str_format(arena, "%zu", line->number), test);
    }
    *test = (struct logged_test){.name = str_copy(arena, line->name),
                                 .transcript = transcript_new(arena),
                                 .verdict = {STATUS_CRASHED, "the log stops", false},
                                 .failed_before = failed_before};
    return test;
}

static void end_test(struct ctest_log *log, const struct ctest_line *line)
{
    struct logged_test *test = find_test(log, line->number);
    if (!test || test->is_over)
        test = start_test(log, line);
    test->is_over = true;
    test->verdict = line->verdict;
    test->verdict.message = str_copy(&log->arena, line->verdict.message);
    test->seconds = line->seconds;
    log->printing_test = status_is_failure(test->verdict.status) ? test : NULL;
}

static void report_test(struct importer *importer, struct logged_test *test)
{
    importer_program(importer, test->name);
    if (test->failed_before && test->verdict.status == STATUS_PASSED) {
        test->verdict = (struct ctest_verdict){STATUS_FLAKY,
                                               "failed, then passed under ctest's --repeat", false};
        if (test->transcript.processes.count > 0)
            importer_outcome(importer, &(struct outcome){.status = STATUS_FLAKY,
                                                         .message = test->verdict.message});
    }
    transcript_report_test(&test->transcript, importer, test->verdict, test->seconds);
}

/* `summary` is what follows "N% tests passed", or NULL if the run never got there. */
static void end_run(struct ctest_log *log, const char *summary)
{
    struct importer *importer = log->importer;
    size_t failures = importer->failures;
    VEC_EACH (test, &log->tests)
        report_test(importer, *test);
    const char *total = summary ? strstr(summary, "out of ") : NULL;
    if (!total && log->is_running)
        importer_damage(importer, "ctest's output stops before its summary");
    else if (total && number_leading(total + strlen("out of ")) > (int)log->tests.count)
        importer_damage(importer, "ctest's summary counts more tests than the log shows");
    if (total && number_leading(summary + strspn(summary, ", ")) > 0 &&
        importer->failures == failures) {
        importer_program(importer, NULL);
        importer_outcome(importer,
                         &(struct outcome){.status = STATUS_FAILED,
                                           .message = "ctest's summary counts failed tests"});
    }
    arena_free(&log->arena);
    *log = (struct ctest_log){
        .importer = importer, .was_seen = log->was_seen, .scratch = log->scratch};
}

/* -V puts the test's number before each of its lines. */
static bool read_verbose(struct ctest_log *log, const char *line)
{
    const char *rest = str_is_digit(*line) ? str_after(line + strspn(line, DIGITS), ":") : NULL;
    struct logged_test *test =
        rest && str_is_space(*rest) ? find_test(log, (size_t)MAX(number_leading(line), 0)) : NULL;
    if (!test || test->is_over || (log->printing_test && !test->is_verbose))
        return false;
    test->is_verbose = true;
    transcript_read(&test->transcript, rest + (*rest == ' '));
    return true;
}

static bool read_frame(struct ctest_log *log, const char *line)
{
    const char *summary =
        str_is_digit(*line) ? str_after(line + strspn(line, DIGITS), "% tests passed") : NULL;
    bool found_none = str_starts(line, "No tests were found!!!");
    bool starts = str_starts(line, "Test project ");
    if (!summary && !found_none && !starts)
        return false;
    log->is_running &= !found_none || log->tests.count > 0;
    end_run(log, summary);
    log->is_running = starts;
    log->was_seen = true;
    return true;
}

bool ctest_log_read(struct ctest_log *log, const char *line)
{
    const char *text = line + strspn(line, " \t");
    arena_reset(&log->scratch);
    if (read_verbose(log, text) || read_frame(log, text))
        return true;
    if (log->tests.count == 0 && str_starts(text, "Total Tests: "))
        log->is_running = false; /* it was ctest -N */
    struct ctest_line parsed = ctest_read_line(&log->scratch, line, strlen(line));
    if (parsed.kind == CTEST_LINE_RESULT) {
        end_test(log, &parsed);
    } else if (parsed.kind == CTEST_LINE_START && (log->is_running || text >= line + 4)) {
        log->printing_test = NULL;
        start_test(log, &parsed);
    } else {
        if (log->printing_test &&
            !log->printing_test->is_verbose) /* else it is shown a second time */
            transcript_read(&log->printing_test->transcript, line);
        return log->printing_test != NULL;
    }
    log->is_running = log->was_seen = true;
    return true;
}

void ctest_log_finish(struct ctest_log *log)
{
    end_run(log, NULL);
    arena_free(&log->scratch);
}
