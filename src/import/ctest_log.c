#include "import/ctest_log.h"

#include "base/number.h"
#include "ctest/output.h"

static struct logged_test *find_test(struct ctest_log *log, size_t number)
{
    return map_get(&log->by_number, str_format(&log->scratch, "%zu", number));
}

struct logged_test *ctest_log_start_test(struct ctest_log *log, size_t number, const char *name)
{
    struct arena *arena = &log->arena;
    struct logged_test *test = find_test(log, number);
    const struct recorded_test *earlier = test ? &test->record : NULL;
    bool repeats = earlier && earlier->verdict && str_equal(earlier->name, name);
    bool failed_before =
        repeats && (earlier->failed_before || status_is_failure(earlier->verdict->status));
    if (!repeats) {
        test = ARENA_NEW(arena, struct logged_test);
        VEC_PUSH(arena, &log->tests, test);
        map_put(arena, &log->by_number, str_format(arena, "%zu", number), test);
    }
    *test = (struct logged_test){
        .record = {.name = str_copy(arena, name), .failed_before = failed_before},
        .transcript = transcript_new(arena)};
    return test;
}

void ctest_log_end_test(struct ctest_log *log, struct logged_test *test,
                        struct ctest_verdict verdict, double seconds)
{
    verdict.message = str_copy(&log->arena, verdict.message);
    test->record.verdict = arena_copy(&log->arena, &verdict, sizeof verdict);
    test->record.seconds = seconds;
}

static void read_result(struct ctest_log *log, const struct ctest_line *line)
{
    struct logged_test *test = find_test(log, line->number);
    if (!test || test->record.verdict)
        test = ctest_log_start_test(log, line->number, line->name);
    ctest_log_end_test(log, test, line->verdict, line->seconds);
    log->printing_test = status_is_failure(line->verdict.status) ? test : NULL;
}

void ctest_log_end_run(struct ctest_log *log)
{
    VEC_EACH (test, &log->tests)
        transcript_report_test(&(*test)->transcript, log->importer, &(*test)->record);
    arena_free(&log->arena);
    *log = (struct ctest_log){
        .importer = log->importer, .was_seen = log->was_seen, .scratch = log->scratch};
}

/* `summary` is what follows "N% tests passed", or NULL if the run never got there. */
static void end_run(struct ctest_log *log, const char *summary)
{
    struct importer *importer = log->importer;
    size_t failures = importer->failures;
    const char *total = summary ? strstr(summary, "out of ") : NULL;
    bool stops_early = !total && log->is_running;
    bool lacks_tests = total && number_leading(total + strlen("out of ")) > (int)log->tests.count;
    ctest_log_end_run(log);
    if (stops_early)
        importer_damage(importer, "ctest's output stops before its summary");
    else if (lacks_tests)
        importer_damage(importer, "ctest's summary counts more tests than the log shows");
    if (total && number_leading(summary + strspn(summary, ", ")) > 0 &&
        importer->failures == failures) {
        importer_program(importer, NULL);
        importer_process(
            importer,
            &(struct evidence){.end = {END_FAILURE, 0, "ctest's summary counts failed tests"}});
    }
}

/* -V puts the test's number before each of its lines. */
static bool read_verbose(struct ctest_log *log, const char *line)
{
    const char *rest = str_is_digit(*line) ? str_after(line + strspn(line, DIGITS), ":") : NULL;
    struct logged_test *test =
        rest && str_is_space(*rest) ? find_test(log, (size_t)MAX(number_leading(line), 0)) : NULL;
    if (!test || test->record.verdict || (log->printing_test && !test->is_verbose))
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
        read_result(log, &parsed);
    } else if (parsed.kind == CTEST_LINE_START && (log->is_running || text >= line + 4)) {
        log->printing_test = NULL;
        ctest_log_start_test(log, parsed.number, parsed.name);
    } else if (log->printing_test && ctest_read_rest_of_result(text) >= 0) {
        log->printing_test->record.seconds = ctest_read_rest_of_result(text);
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
