#include "judge/explanation.h"

#include "base/text.h"
#include "judge/complaint.h"

static void locate(struct outcome *outcome, const struct complaint *complaint)
{
    bool moves = complaint->file && complaint->line != outcome->line;
    outcome->stacks = complaint->stacks || moves ? complaint->stacks : outcome->stacks;
    outcome->file = complaint->file ? complaint->file : outcome->file;
    outcome->line = complaint->file ? complaint->line : outcome->line;
}

static void put_first(struct arena *arena, struct outcome *outcome, const char *words)
{
    outcome->message = outcome->message ? str_concat(arena, words, "\n", outcome->message) : words;
}

void explanation_cite_report(struct arena *arena, struct outcome *outcome, const char *lead,
                             const struct sanitizer_report *report)
{
    const struct complaint complaint = complaint_of_report(arena, report);
    const char *text = text_clean(arena, report->text.data);
    const char *output = str_or(outcome->output, "");
    put_first(arena, outcome, str_concat(arena, lead, ": ", complaint.words));
    locate(outcome, &complaint);
    outcome->sanitizer_report = str_concat(arena, report->line, "\n", complaint.words);
    /* It may have gone to a log, or into the part of a long output that is left out. */
    if (report->file || !strstr(output, str_slice(arena, text, strcspn(text, "\n"))))
        outcome->output = str_concat(arena, output, text, "");
}

/* The first line of the message says how the process ended, and the complaint then says why. */
static void explain_end(struct arena *arena, struct outcome *outcome, struct complaint complaint)
{
    const char *message = str_or(outcome->message, "");
    size_t first = strcspn(message, "\n");
    if (!complaint.words)
        return;
    /* A failure that cites it has caught it from a child, as a death test does. */
    VEC_EACH (failure, &outcome->failures)
        if (strstr(*failure, complaint.words))
            return;
    locate(outcome, &complaint);
    if (!strstr(message, complaint.words))
        outcome->message = str_format(arena, "%.*s%s%s%s", (int)first, message, first ? "\n" : "",
                                      complaint.words, message + first);
}

static bool may_have_aborted(const struct process_end *end)
{
    return end->kind != END_CRASH || end->status == 0 || death_is_abort(end->status);
}

/* Whether nothing but the way that the process ended is known of the failure. */
static bool is_bare_end(const struct evidence *evidence, const struct outcome *outcome)
{
    return outcome->status == STATUS_CRASHED ||
           (outcome->status == STATUS_FAILED && evidence->end.kind != END_SUCCESS &&
            !outcome->file && outcome->failures.count == 0 && !outcome->sanitizer_report);
}

/* What a case printed does not explain a failure of its program. A crash whose own output cannot be
 * told from the rest has at least printed the end of it. */
static const char *output_of(const struct evidence *evidence, const struct outcome *outcome)
{
    if (!outcome->name)
        return str_or(evidence->output_outside_cases, outcome->output);
    bool is_last =
        outcome->status == STATUS_CRASHED && evidence->framework && !evidence->shows_cases;
    return str_or(outcome->output, is_last ? evidence->output : NULL);
}

void explanation_add(struct arena *arena, const struct evidence *evidence, struct outcome *outcome)
{
    const char *output = output_of(evidence, outcome);
    if (!status_is_failure(outcome->status) || !output)
        return;
    if (is_bare_end(evidence, outcome)) {
        /* Of several reports, only the last can have ended the process. */
        const sanitizer_reports reports = sanitizer_find_all(arena, output);
        if (reports.count > 0)
            explain_end(arena, outcome, complaint_of_report(arena, VEC_LAST(&reports)));
        explain_end(arena, outcome,
                    may_have_aborted(&evidence->end) ? complaint_of_abort(arena, output)
                                                     : complaint_of_kernel(arena, output));
    } else {
        const struct complaint complaint = complaint_of_kernel(arena, output);
        if (complaint.words)
            put_first(arena, outcome, complaint.words);
        locate(outcome, &complaint);
    }
    if (outcome->output)
        outcome->output = sanitizer_drop_shadow(arena, outcome->output);
}
