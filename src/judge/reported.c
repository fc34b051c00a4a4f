#include "judge/reported.h"

#include "judge/explanation.h"

#include <stdint.h>

/* A test that may pass although its program fails can be one that expects a report. */
static bool expects_reports(const struct evidence *evidence)
{
    return evidence->ctest && (evidence->ctest->cause == CTEST_BY_PASS_REGEX ||
                               evidence->ctest->cause == CTEST_BY_WILL_FAIL);
}

static void fail(struct arena *arena, struct outcome *outcome,
                 const struct sanitizer_report *report)
{
    bool has_failed = status_is_failure(outcome->status);
    outcome->message = has_failed ? outcome->message : NULL;
    outcome->status = has_failed ? outcome->status : STATUS_FAILED;
    explanation_cite_report(arena, outcome,
                            str_concat(arena, "a sanitizer reported", report->file ? " in " : "",
                                       str_or(report->file, "")),
                            report);
}

/* A log does not show which case was running. But a sanitizer ends a process right after a report,
 * so the last one goes with the crash if there is one. Otherwise the first fails the program. */
static void fail_for_logs(struct arena *arena, const struct evidence *evidence,
                          outcome_list *outcomes)
{
    const struct sanitizer_report *first = NULL;
    const struct sanitizer_report *last = NULL;
    VEC_EACH (report, &evidence->sanitizer_reports) {
        last = report->file ? report : last;
        first = first ? first : last;
    }
    if (!first || expects_reports(evidence))
        return;
    struct outcome *end = outcomes->count > 0 ? VEC_LAST(outcomes) : NULL;
    if (end && status_is_failure(end->status) && !evidence->conclusion->completed) {
        fail(arena, end, last);
        return;
    }
    VEC_PUSH(arena, outcomes, (struct outcome){0});
    fail(arena, VEC_LAST(outcomes), first);
}

void reported_fail_cases(struct arena *arena, const struct evidence *evidence,
                         outcome_list *outcomes)
{
    fail_for_logs(arena, evidence, outcomes);
    VEC_EACH (report, &evidence->sanitizer_reports) {
        const char *name = report->printing_case;
        if (!name || expects_reports(evidence))
            continue;
        size_t at = 0;
        while (at < outcomes->count && !str_equal(outcomes->items[at].name, name))
            at++;
        /* Its pass came before its output did, and this replaces it, as a later round would. */
        if (at == outcomes->count)
            VEC_PUSH(arena, outcomes,
                     (struct outcome){.name = name, .order = SIZE_MAX, .round = UINT32_MAX});
        if (!outcomes->items[at].sanitizer_report)
            fail(arena, &outcomes->items[at], report);
    }
}

void reported_fail_whole(struct arena *arena, const struct evidence *evidence,
                         struct outcome *whole)
{
    if (evidence->sanitizer_reports.count > 0 && !expects_reports(evidence))
        fail(arena, whole, evidence->sanitizer_reports.items);
}

/* A summary only repeats the reports before it. */
const struct sanitizer_report *reported_outside_cases(const struct evidence *evidence)
{
    VEC_EACH (report, &evidence->sanitizer_reports)
        if (!report->printing_case && !report->file &&
            (!report->is_summary || report == evidence->sanitizer_reports.items))
            return expects_reports(evidence) ? NULL : report;
    return NULL;
}
