#include "judge/reported.h"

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
    const char *earlier =
        has_failed && outcome->message ? str_concat(arena, outcome->message, "\n", "") : "";
    outcome->message = str_concat(arena, earlier, "a sanitizer reported: ", report->line);
    outcome->status = has_failed ? outcome->status : STATUS_FAILED;
    outcome->sanitizer_report = report->line;
    outcome->output = str_or(outcome->output, report->text.data);
}

void reported_fail_cases(struct arena *arena, const struct evidence *evidence,
                         outcome_list *outcomes)
{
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
    if (evidence->sanitizer_reports.count > 0 && !expects_reports(evidence) &&
        whole->status != STATUS_NOT_RUN)
        fail(arena, whole, evidence->sanitizer_reports.items);
}

/* A summary only repeats the reports before it. */
const char *reported_outside_cases(const struct evidence *evidence)
{
    VEC_EACH (report, &evidence->sanitizer_reports)
        if (!report->printing_case &&
            (!report->is_summary || report == evidence->sanitizer_reports.items))
            return expects_reports(evidence) ? NULL : report->line;
    return NULL;
}
