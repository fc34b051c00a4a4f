#include "import/last_test_log.h"

#include "base/number.h"
#include "ctest/output.h"

/* "3/12 Testing: name" */
static bool read_heading(struct last_test_log *log, const char *line)
{
    const char *total = str_is_digit(*line) ? str_after(line + strspn(line, DIGITS), "/") : NULL;
    const char *name = total ? str_after(total + strspn(total, DIGITS), " Testing: ") : NULL;
    if (!name)
        return false;
    log->test = ctest_log_start_test(log->ctest, (size_t)MAX(number_leading(line), 0),
                                     str_trim(&log->ctest->scratch, name));
    log->part = LAST_TEST_HEADING;
    return true;
}

static void read_between(struct last_test_log *log, const char *line)
{
    if (str_starts(line, "End testing: ")) {
        ctest_log_end_run(log->ctest);
        *log = (struct last_test_log){.ctest = log->ctest};
    } else if (!read_heading(log, line) && !strchr("\"-\n", *line)) {
        log->complaint = str_trim(&log->ctest->arena, line);
    }
}

/* The log says "Test Passed." also of a test that ctest did not start. */
static void end_test(struct last_test_log *log, const char *reason)
{
    struct ctest_verdict verdict = ctest_verdict_with_reason(log->status, reason);
    bool is_idle = verdict.status == STATUS_PASSED && log->test->transcript.output.total == 0;
    if (is_idle && log->complaint)
        verdict = ctest_verdict_not_started(&log->ctest->scratch, log->complaint);
    else if (is_idle && !log->has_command)
        verdict = (struct ctest_verdict){STATUS_SKIPPED, CTEST_DISABLED_REASON, CTEST_DISABLED};
    ctest_log_end_test(log->ctest, log->test, verdict, log->seconds);
    *log = (struct last_test_log){.ctest = log->ctest, .part = LAST_TEST_BETWEEN};
}

static void read_footing(struct last_test_log *log, const char *line)
{
    const char *time = str_after(line, "Test time =");
    bool failed = str_starts(line, "Test Fail");
    if (time)
        log->seconds = number_leading_seconds(time);
    if (!failed && !str_starts(line, "Test Pass"))
        return;
    log->status = failed ? STATUS_FAILED : STATUS_PASSED;
    if (str_ends(line, " Reason:\n"))
        log->part = LAST_TEST_REASON;
    else
        end_test(log, NULL);
}

bool last_test_log_read(struct last_test_log *log, const char *line)
{
    arena_reset(&log->ctest->scratch);
    switch (log->part) {
    case LAST_TEST_ABSENT:
        if (!str_starts(line, "Start testing: "))
            return false;
        log->part = LAST_TEST_BETWEEN;
        log->ctest->was_seen = true;
        break;
    case LAST_TEST_BETWEEN:
        read_between(log, line);
        break;
    case LAST_TEST_HEADING:
        log->has_command |= str_starts(line, "Command: ") && !str_equal(line, "Command: \"\"\n");
        log->part = str_equal(line, "Output:\n") ? LAST_TEST_OUTPUT_RULE : log->part;
        break;
    case LAST_TEST_OUTPUT_RULE:
        log->part = LAST_TEST_OUTPUT;
        break;
    case LAST_TEST_OUTPUT:
        if (str_equal(line, "<end of output>\n"))
            log->part = LAST_TEST_FOOTING;
        else
            transcript_read(&log->test->transcript, line);
        break;
    case LAST_TEST_FOOTING:
        read_footing(log, line);
        break;
    case LAST_TEST_REASON:
        end_test(log, str_trim(&log->ctest->scratch, line));
        break;
    }
    return true;
}

void last_test_log_finish(struct last_test_log *log)
{
    if (log->part == LAST_TEST_ABSENT)
        return;
    ctest_log_end_run(log->ctest);
    importer_damage(log->ctest->importer, "ctest's log stops before its end");
}
