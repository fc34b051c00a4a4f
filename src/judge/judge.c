#include "judge/judge.h"

#include "base/map.h"
#include "base/source_place.h"
#include "base/text.h"
#include "judge/explanation.h"
#include "judge/reported.h"

enum {
    TOOL_FAILURE_STATUS = 1, /* what test tools exit with when cases failed, and nothing else did */
    SHELL_STATUSES = 126,    /* from here on, a shell tells of a signal or a missing program */
    CITED_LINE_LIMIT = 300,
    CITED_LINES = 3, /* an exception that nothing catches takes two */
};

struct judge {
    struct arena *arena;
    const struct evidence *evidence;
    const struct conclusion *conclusion;
    struct judgement judgement;
};

static bool is_decided_by(const struct evidence *evidence, enum ctest_cause cause)
{
    return evidence->ctest && evidence->ctest->cause == cause;
}

static void add(struct judge *self, struct outcome outcome)
{
    VEC_PUSH(self->arena, &self->judgement.outcomes, outcome);
}

static void add_for_program(struct judge *self, enum status status, const char *message)
{
    add(self,
        (struct outcome){.status = status, .message = message, .output = self->evidence->output});
}

/* One outcome for the whole process. */
static void add_whole(struct judge *self, enum status status, const char *message)
{
    const struct evidence *evidence = self->evidence;
    add(self, (struct outcome){.name = evidence->is_one_case_test ? evidence->only_case : NULL,
                               .status = status,
                               .seconds = evidence->seconds,
                               .is_untimed = evidence->seconds == 0 && !evidence->ctest,
                               .message = message,
                               .output = evidence->output,
                               .planned = is_decided_by(evidence, CTEST_DISABLED)});
}

static bool has_status(const outcome_list *outcomes, enum status status)
{
    VEC_EACH (outcome, outcomes)
        if (outcome->status == status)
            return true;
    return false;
}

static bool has_failure(const outcome_list *outcomes)
{
    VEC_EACH (outcome, outcomes)
        if (status_is_failure(outcome->status))
            return true;
    return false;
}

/* A test of one case may run no case, or only others. */
static bool missed_its_case(const struct judge *self)
{
    const struct evidence *evidence = self->evidence;
    VEC_EACH (outcome, &evidence->cases)
        if (str_equal(outcome->name, evidence->only_case))
            return false;
    return evidence->is_one_case_test && evidence->reported_cases == 0 &&
           !self->conclusion->has_unseen_cases && !self->conclusion->skip_reason;
}

/* A ctest property replaces the exit status, but not a crash, a time limit or a cancellation. */
static bool exited(const struct evidence *evidence)
{
    return evidence->end.kind == END_SUCCESS || evidence->end.kind == END_FAILURE;
}

static enum status status_of_end(const struct evidence *evidence)
{
    static const enum status statuses[] = {
        [END_UNKNOWN] = STATUS_CRASHED,    [END_SUCCESS] = STATUS_PASSED,
        [END_FAILURE] = STATUS_FAILED,     [END_CRASH] = STATUS_CRASHED,
        [END_TIMEOUT] = STATUS_TIMEOUT,    [END_CANCELLED] = STATUS_NOT_RUN,
        [END_NOT_STARTED] = STATUS_FAILED,
    };
    return evidence->ctest && exited(evidence) ? evidence->ctest->status
                                               : statuses[evidence->end.kind];
}

static const char *message_of_end(const struct evidence *evidence)
{
    const char *by_ctest = evidence->ctest && exited(evidence) ? evidence->ctest->message : NULL;
    if (by_ctest || status_of_end(evidence) == STATUS_PASSED)
        return by_ctest;
    return str_or(evidence->end.description, "the output stops");
}

/* The start of a sentence about how the process ended. */
static const char *describe_end(const struct judge *self)
{
    const struct process_end *end = &self->evidence->end;
    if (exited(self->evidence) || end->kind == END_CRASH)
        return str_concat(self->arena, "the process ", end->description, "");
    return str_or(end->description, "the output stops");
}

const char *judge_cite_output(struct arena *arena, const char *message, const char *output)
{
    const char *last = text_last_lines(str_trim(arena, str_or(output, "")), CITED_LINES);
    const str_list lines = str_split(arena, last, "\n");
    VEC_EACH (line, &lines)
        message = str_concat(arena, message, "\n", text_one_line(arena, *line, CITED_LINE_LIMIT));
    return message;
}

/* A test that was made from the sources may name a case that the build left out. */
static void add_absent_case(struct judge *self)
{
    bool is_fault = !self->evidence->may_lack_its_case;
    add_whole(self, is_fault ? STATUS_NOT_RUN : STATUS_SKIPPED,
              is_fault ? self->judgement.reason : JUDGE_ABSENT_REASON);
}

static bool ctest_overrules(const struct evidence *evidence)
{
    const struct ctest_verdict *verdict = evidence->ctest;
    const struct conclusion *conclusion = evidence->conclusion;
    if (!verdict || !exited(evidence))
        return false;
    if (verdict->cause == CTEST_BY_WILL_FAIL || verdict->cause == CTEST_DISABLED)
        return true;
    /* A skip hides no failure: a count of failures may equal the skip code, and a failed set-up
     * prints skips. Nor does one case's own skip, which a regex may have matched, skip the others.
     */
    if (verdict->status == STATUS_SKIPPED)
        return !conclusion->failed && !conclusion->explains_status &&
               !has_failure(&evidence->cases) &&
               (verdict->cause == CTEST_BY_SKIP_CODE || !evidence->has_skipped_case);
    if (verdict->status != STATUS_PASSED || verdict->cause != CTEST_BY_PASS_REGEX)
        return false;
    return conclusion->completed ? conclusion->failed
                                 : !conclusion->began && !evidence->output_is_cut;
}

/* Where a property gives the verdict, the test's author has said what shows a pass. */
static bool may_have_left_early(const struct evidence *evidence)
{
    return evidence->conclusion && evidence->conclusion->hides_end &&
           !is_decided_by(evidence, CTEST_BY_WILL_FAIL) &&
           !is_decided_by(evidence, CTEST_BY_PASS_REGEX);
}

/* For a script, and where the author of a ctest test has said what its verdict is. */
static void judge_whole(struct judge *self)
{
    const struct evidence *evidence = self->evidence;
    enum status status = status_of_end(evidence);
    const char *message = message_of_end(evidence);
    const struct conclusion *conclusion = self->conclusion;
    bool is_stale = conclusion && conclusion->completed && missed_its_case(self);
    bool is_unaccounted = status_is_failure(status) && conclusion && conclusion->is_opaque &&
                          !conclusion->failed && !conclusion->hides_end;
    if (is_stale && status == STATUS_PASSED)
        add_absent_case(self);
    else if (status == STATUS_PASSED && conclusion && conclusion->is_opaque && conclusion->failed &&
             !ctest_overrules(evidence))
        add_whole(self, STATUS_FAILED, "it reported a failure, although it exited with status 0");
    else if (status == STATUS_PASSED && may_have_left_early(evidence))
        add_whole(self, STATUS_NOT_RUN,
                  "it exited with status 0, but nothing shows that it ran all its cases");
    else if (is_unaccounted)
        add_whole(self, status, judge_cite_output(self->arena, message, evidence->output));
    else
        add_whole(self, status, message);
    reported_fail_whole(self->arena, evidence, VEC_LAST(&self->judgement.outcomes));
    /* ctest would have failed some of the joined tests, and nothing shows which. */
    bool has_owner = evidence->has_test_per_case && evidence->asked > 1 &&
                     has_failure(&self->judgement.outcomes);
    self->judgement.reach = has_owner ? REACH_UNSEEN : REACH_WHOLE;
}

/* Another tool's files do not show whether it had reached its end. */
static bool is_stopped_tool(const struct evidence *evidence)
{
    return !evidence->framework && !exited(evidence) && evidence->end.kind != END_UNKNOWN;
}

/* Whether the cases that failed account for the exit status. */
static bool failures_explain_exit(const struct judge *self)
{
    const struct evidence *evidence = self->evidence;
    const outcome_list *outcomes = &self->judgement.outcomes;
    int status = evidence->end.status;
    if (!exited(evidence))
        return false;
    /* Another tool may have any status for a failure. Only an excused one could hide something. */
    if (!evidence->framework)
        return has_failure(outcomes)
                   ? status < SHELL_STATUSES
                   : has_status(outcomes, STATUS_KNOWN_FAILURE) && status == TOOL_FAILURE_STATUS;
    /* A sanitizer has a status of its own for what it has reported. */
    if (evidence->sanitizer_reports.count > 0)
        return has_failure(outcomes) && status < SHELL_STATUSES;
    /* That is an empty run, which the job judges. But what ctest fails, rtest fails. */
    if (status > 0 && status == self->conclusion->empty_status && !evidence->ctest)
        return true;
    int usual = evidence->framework->failure_status;
    return (has_failure(outcomes) || self->conclusion->explains_status) &&
           (status == 0 || usual == 0 || status == usual);
}

static void judge_exit(struct judge *self)
{
    const struct evidence *evidence = self->evidence;
    struct arena *arena = self->arena;
    enum status status = status_of_end(evidence);
    bool is_by_regex = exited(evidence) && (is_decided_by(evidence, CTEST_BY_FAIL_REGEX) ||
                                            is_decided_by(evidence, CTEST_BY_PASS_REGEX));
    /* A failed case accounts only for the matches in its own output. */
    bool has_other_match = !has_failure(&self->judgement.outcomes) ||
                           (evidence->fails_outside_cases && !evidence->has_commentary);
    bool is_unexplained = evidence->end.kind != END_UNKNOWN && status_is_failure(status) &&
                          (!failures_explain_exit(self) || (is_by_regex && has_other_match));
    const struct sanitizer_report *report = reported_outside_cases(evidence);
    if (report) {
        add_for_program(self, is_unexplained ? status : STATUS_FAILED, NULL);
        explanation_cite_report(arena, VEC_LAST(&self->judgement.outcomes),
                                "a sanitizer reported outside its cases", report);
    } else if (is_unexplained && (is_by_regex || !evidence->framework)) {
        add_for_program(self, status, message_of_end(evidence));
    } else if (is_unexplained) {
        add_for_program(self, status,
                        str_concat(arena, describe_end(self),
                                   self->conclusion->empty_status
                                       ? ", since it found no case to run"
                                       : " after its last case had ended",
                                   ""));
    } else if (self->conclusion->failed && !has_failure(&self->judgement.outcomes)) {
        add_for_program(self, STATUS_FAILED, "it reported a failure outside its cases");
    }
}

static void pass_unseen_cases(struct judge *self)
{
    add_whole(self, STATUS_PASSED, NULL);
    if (self->judgement.reach == REACH_END)
        self->judgement.reach = REACH_WHOLE;
}

/* Stands for the cases that a brief or cut output does not show. */
static void judge_unseen_cases(struct judge *self)
{
    const struct evidence *evidence = self->evidence;
    const struct conclusion *conclusion = self->conclusion;
    if (conclusion->skip_reason)
        add_whole(self, STATUS_SKIPPED, conclusion->skip_reason);
    else if (conclusion->has_unseen_cases && evidence->shows_cases && !evidence->output_is_cut)
        add_for_program(self, STATUS_NOT_RUN,
                        "its summary counts more cases than its output shows");
    else if (conclusion->has_unseen_cases)
        pass_unseen_cases(self);
    else if (missed_its_case(self))
        add_absent_case(self);
}

static void sum_up_passes(struct judge *self)
{
    outcome_list *outcomes = &self->judgement.outcomes;
    if (outcomes->count == 0 || has_failure(outcomes) || has_status(outcomes, STATUS_NOT_RUN))
        return;
    bool passed = has_status(outcomes, STATUS_PASSED);
    const char *reason = outcomes->items[0].message;
    outcomes->count = 0;
    add_whole(self, passed ? STATUS_PASSED : STATUS_SKIPPED, passed ? NULL : reason);
    self->judgement.reach = REACH_WHOLE;
}

/* ctest's test is the one case, so what fails around a case that passed is that case's failure. */
static void blame_only_case(struct judge *self)
{
    outcome_list *outcomes = &self->judgement.outcomes;
    size_t rounds = 0; /* its command may repeat it */
    while (rounds < outcomes->count && outcomes->items[rounds].name &&
           str_equal(outcomes->items[rounds].name, outcomes->items[0].name))
        rounds++;
    if (rounds == 0 || rounds == outcomes->count || outcomes->items[rounds].name)
        return;
    struct outcome *only = &outcomes->items[rounds - 1];
    const struct outcome *outside = &outcomes->items[rounds];
    if ((only->status != STATUS_PASSED && only->status != STATUS_SKIPPED) ||
        !status_is_failure(outside->status))
        return;
    only->status = outside->status;
    only->message = outside->message;
    only->output = outside->output;
    only->file = outside->file;
    only->line = outside->line;
    only->stacks = outside->stacks;
    only->sanitizer_report = outside->sanitizer_report;
    only->is_foreign = true;
    /* A second failure keeps its own result, so that no excuse for the first covers it. */
    outcomes->count--;
    for (size_t i = rounds; i < outcomes->count; i++)
        outcomes->items[i] = outcomes->items[i + 1];
}

/* A framework may exit with a failure when all its cases skip, and ctest then fails the test. A
 * batch does not show that status, so a discovered test is failed here for its one case. Any other
 * test fails only if every batch has skipped, which the ledger knows from `counts_as_skip`. */
static void judge_skips(struct judge *self)
{
    const struct evidence *evidence = self->evidence;
    bool may_fail = evidence->fails_by_skipping && status_of_end(evidence) != STATUS_SKIPPED;
    VEC_EACH (outcome, &self->judgement.outcomes) {
        outcome->counts_as_skip &= may_fail;
        if (!outcome->counts_as_skip || !evidence->has_test_per_case)
            continue;
        outcome->status = STATUS_FAILED;
        outcome->message = str_concat(self->arena, "it skipped, " JUDGE_SKIP_FAILS,
                                      outcome->message ? "\n" : "", str_or(outcome->message, ""));
    }
}

/* Both would have the program's name. */
static void drop_pass_of_failed_program(struct judge *self)
{
    outcome_list *outcomes = &self->judgement.outcomes;
    if (outcomes->count < 2)
        return;
    struct outcome *last = VEC_LAST(outcomes);
    struct outcome *before = last - 1;
    if (last->name || before->name || before->status != STATUS_PASSED ||
        !status_is_failure(last->status))
        return;
    last->seconds = before->seconds;
    *before = *last;
    outcomes->count--;
}

static void judge_completed(struct judge *self)
{
    self->judgement.reach = self->conclusion->gave_up ? REACH_DIED : REACH_END;
    /* Then nobody saw whether it would have failed at exit. */
    if (self->evidence->end.kind == END_CANCELLED)
        self->judgement.reach = REACH_STOPPED;
    judge_unseen_cases(self);
    reported_fail_cases(self->arena, self->evidence, &self->judgement.outcomes);
    judge_exit(self);
    if (self->evidence->is_one_case_test)
        blame_only_case(self);
    drop_pass_of_failed_program(self);
    if (self->evidence->sums_up_passes && !self->conclusion->itemised)
        sum_up_passes(self);
}

static void judge_never_began(struct judge *self)
{
    struct arena *arena = self->arena;
    const char *output = str_trim(arena, str_or(self->evidence->output, ""));
    const char *last_line = text_one_line(arena, text_last_lines(output, 1), CITED_LINE_LIMIT);
    struct judgement *judgement = &self->judgement;
    judgement->reach = REACH_OPTED_OUT;
    judgement->reason =
        str_format(arena, "it exited with status 0 before %s started%s%s",
                   self->evidence->framework->name, *last_line ? ": " : "", last_line);
    if (status_is_failure(status_of_end(self->evidence)))
        add_whole(self, STATUS_FAILED,
                  str_concat(arena, message_of_end(self->evidence), "\n", judgement->reason));
    else if (self->evidence->asked == 0 || self->evidence->is_one_case_test)
        add_whole(self, STATUS_SKIPPED, judgement->reason);
}

static void blame_case(struct judge *self, struct outcome open, enum status status)
{
    struct arena *arena = self->arena;
    const char *message = describe_end(self);
    if (status == STATUS_CRASHED)
        message = str_concat(arena, message, " in the middle of this case", "");
    open.status = status;
    open.message = open.message ? str_concat(arena, message, "\n", open.message) : message;
    add(self, open);
}

static void judge_death_outside_cases(struct judge *self, enum status status)
{
    const struct evidence *evidence = self->evidence;
    const struct conclusion *conclusion = self->conclusion;
    struct arena *arena = self->arena;
    const char *when = conclusion->phase   ? str_concat(arena, "in ", conclusion->phase, "")
                       : conclusion->began ? "before its last case was over"
                                           : "before it was seen to run any case";
    const char *message = str_concat(arena, describe_end(self), " ", when);
    if (!conclusion->began) {
        message = judge_cite_output(arena, message, evidence->output);
        status = evidence->end.kind == END_FAILURE ? STATUS_FAILED : status;
    }
    if (evidence->is_one_case_test && self->judgement.outcomes.count == 0) {
        add_whole(self, status, message);
        VEC_LAST(&self->judgement.outcomes)->is_foreign = true;
    } else {
        add_for_program(self, status, message);
    }
    if (evidence->is_one_case_test)
        blame_only_case(self);
}

static void judge_death(struct judge *self)
{
    const struct evidence *evidence = self->evidence;
    const struct conclusion *conclusion = self->conclusion;
    bool may_have_begun = conclusion->began || evidence->hides_start;
    bool is_unseen = evidence->hides_cases && may_have_begun && evidence->asked > 0;
    enum status status = evidence->end.kind == END_TIMEOUT ? STATUS_TIMEOUT : STATUS_CRASHED;
    self->judgement.reach = REACH_DIED;
    self->judgement.reason = conclusion->has_unseen_cases
                                 ? "its process died, and does not show which cases it had run"
                                 : "its process ended before it";
    if (conclusion->open.name) {
        blame_case(self, conclusion->open, status);
        VEC_LAST(&self->judgement.outcomes)->seconds = evidence->open_seconds;
        if (!evidence->shows_cases)
            reported_fail_whole(self->arena, evidence, VEC_LAST(&self->judgement.outcomes));
    } else if (is_unseen && evidence->only_case &&
               (conclusion->began || !evidence->is_one_case_test)) {
        blame_case(self,
                   (struct outcome){.name = evidence->only_case,
                                    .seconds = evidence->seconds,
                                    .output = evidence->output,
                                    .order = SIZE_MAX},
                   status);
    } else if (evidence->end.kind == END_UNKNOWN) {
        add_for_program(self, STATUS_NOT_RUN,
                        "its output stops before its last case, or lacks some");
    } else {
        judge_death_outside_cases(self, status);
        self->judgement.reach =
            is_unseen && !evidence->is_one_case_test ? REACH_UNSEEN : REACH_DIED;
    }
}

/* Nothing shows whether it reached its end, so only ctest's verdict and the failures count. */
static void judge_cut_output(struct judge *self)
{
    const struct evidence *evidence = self->evidence;
    const struct outcome *open = &self->conclusion->open;
    enum status status = status_of_end(evidence);
    if (open->name && open->message) {
        add(self, *open);
        VEC_LAST(&self->judgement.outcomes)->status = STATUS_FAILED;
    }
    self->judgement.reach = REACH_WHOLE;
    if (status == STATUS_PASSED)
        add_whole(self, STATUS_NOT_RUN,
                  "ctest passed it, but kept too little of its output to show that it reached its "
                  "end, and it has no report of its own; raise ctest's limit on a test's output");
    else if (status != STATUS_SKIPPED || !has_failure(&self->judgement.outcomes))
        add_whole(self, status, message_of_end(evidence));
}

static void judge_unfinished(struct judge *self)
{
    const struct evidence *evidence = self->evidence;
    const struct conclusion *conclusion = self->conclusion;
    bool left_at_once = !conclusion->began && evidence->end.kind == END_SUCCESS;
    if (evidence->end.kind == END_CANCELLED) {
        self->judgement.reach = REACH_STOPPED;
        self->judgement.reason = evidence->end.description;
        if (conclusion->open.name)
            blame_case(self, conclusion->open,
                       conclusion->open_has_failed ? STATUS_FAILED : STATUS_NOT_RUN);
    } else if (left_at_once && conclusion->printed_usage) {
        self->judgement.reach = REACH_STOPPED;
        self->judgement.reason = "its program printed its usage text instead";
        add_for_program(
            self, STATUS_FAILED,
            str_format(self->arena,
                       "it printed %s's usage text and ran no case; is a flag mistyped?",
                       evidence->framework->name));
    } else if (evidence->output_is_cut && !evidence->report_was_due) {
        judge_cut_output(self);
    } else if (left_at_once && !evidence->hides_start) {
        judge_never_began(self);
    } else {
        judge_death(self);
    }
}

static void judge_cases(struct judge *self)
{
    const struct evidence *evidence = self->evidence;
    const struct conclusion *conclusion = self->conclusion;
    VEC_EACH (outcome, &evidence->cases)
        add(self, *outcome);
    VEC_EACH (outcome, &conclusion->outside) {
        add(self, *outcome);
        VEC_LAST(&self->judgement.outcomes)->output = evidence->output;
    }
    judge_skips(self);
    /* A case can print what looks like a good end. */
    if (conclusion->completed && (conclusion->itemised || !evidence->report_was_due))
        judge_completed(self);
    else if (evidence->is_garbled)
        self->judgement.reach = REACH_DIED;
    else
        judge_unfinished(self);
    if (self->judgement.reach == REACH_DIED ||
        (evidence->end.kind == END_CANCELLED && !conclusion->completed))
        reported_fail_cases(self->arena, self->evidence, &self->judgement.outcomes);
}

#define REPEAT_MESSAGE "failed, then passed under ctest's --repeat"

/* The last round may not name a case that passed. */
static void mark_as_flaky(struct judge *self, const struct outcome *failure)
{
    outcome_list *outcomes = &self->judgement.outcomes;
    size_t at = 0;
    while (at < outcomes->count && !str_equal(outcomes->items[at].name, failure->name))
        at++;
    if (at == outcomes->count)
        add(self, *failure);
    else if (outcomes->items[at].status != STATUS_PASSED &&
             outcomes->items[at].status != STATUS_SKIPPED)
        return;
    struct outcome *outcome = &outcomes->items[at];
    outcome->status = STATUS_FLAKY;
    outcome->message = str_concat(self->arena, REPEAT_MESSAGE,
                                  ". It was: ", str_or(failure->message, "a failure"));
    outcome->file = failure->file;
    outcome->line = failure->line;
    outcome->stacks = failure->stacks;
}

/* Under ctest's --repeat, the rest of the evidence is that of the last round. */
static void judge_earlier_rounds(struct judge *self)
{
    const struct evidence *evidence = self->evidence;
    outcome_list *outcomes = &self->judgement.outcomes;
    if (status_of_end(evidence) != STATUS_PASSED ||
        (!evidence->lacks_a_round && !evidence->failed_before))
        return;
    VEC_EACH (failure, &evidence->earlier_failures)
        mark_as_flaky(self, failure);
    if (evidence->earlier_failures.count > 0 && !evidence->lacks_a_round)
        return;
    if (outcomes->count != 1 || outcomes->items[0].status != STATUS_PASSED)
        add(self, (struct outcome){0});
    struct outcome *outcome = VEC_LAST(outcomes);
    outcome->status = evidence->lacks_a_round ? STATUS_CRASHED : STATUS_FLAKY;
    outcome->message =
        evidence->lacks_a_round ? "exited early in one round of ctest's --repeat" : REPEAT_MESSAGE;
}

static bool has_failed_case(const outcome_list *outcomes)
{
    VEC_EACH (outcome, outcomes)
        if (outcome->name && status_is_failure(outcome->status))
            return true;
    return false;
}

/* A failure accounts for its own case's output and for the framework's summary. It also accounts
 * for lines that cannot be traced, since the check of the other cases would show those again. */
static const struct regex_match *find_unexplained_match(const struct judge *self)
{
    struct map failed_cases = {0};
    bool program_failed = false;
    bool is_checked = has_failed_case(&self->judgement.outcomes);
    VEC_EACH (outcome, &self->judgement.outcomes) {
        bool has_failed = status_is_failure(outcome->status);
        if ((has_failed || outcome->reason) && outcome->name)
            map_intern(self->arena, &failed_cases, outcome->name);
        program_failed |= has_failed && !outcome->name;
    }
    VEC_EACH (match, &self->evidence->matches) {
        bool is_explained =
            match->printing_case
                ? map_get(&failed_cases, match->printing_case) != NULL
                : program_failed ||
                      (is_checked && (match->is_frameworks || !self->evidence->shows_cases ||
                                      self->evidence->has_commentary));
        /* A case that lacked memory runs again, and what it prints then is what counts. */
        if (!is_explained && !(match->printing_case && self->evidence->memory_signs &&
                               map_get(&self->evidence->printed_memory_sign, match->printing_case)))
            return match;
    }
    return NULL;
}

static void judge_matches(struct judge *self)
{
    const struct evidence *evidence = self->evidence;
    struct judgement *judgement = &self->judgement;
    if (evidence->matches.count == 0)
        return;
    /* A script's match is part of its one result. */
    if ((!evidence->conclusion || evidence->conclusion->is_opaque) && !evidence->ctest) {
        struct outcome *whole = judgement->outcomes.items;
        const char *match = evidence->matches.items[0].description;
        if (whole->status == STATUS_PASSED)
            whole->status = STATUS_FAILED;
        if (exited(evidence) || evidence->end.kind == END_CRASH)
            whole->message =
                whole->message ? str_concat(self->arena, whole->message, "\n", match) : match;
        return;
    }
    const struct regex_match *match = find_unexplained_match(self);
    if (match)
        judgement->regex_failure = match->printing_case
                                       ? str_format(self->arena, "%s\nIt was printed by %s.",
                                                    match->description, match->printing_case)
                                       : match->description;
}

static enum visibility visibility_of(const struct evidence *evidence, const struct outcome *outcome)
{
    const struct ctest_verdict *ctest = evidence->ctest;
    if (ctest && ctest->cause != CTEST_BY_EXIT && status_is_failure(ctest->status))
        return SEEN_BY_CTEST;
    bool passes = evidence->end.kind == END_SUCCESS || (ctest && !status_is_failure(ctest->status));
    return passes || outcome->sanitizer_report ? SEEN_BY_RTEST : SEEN_BY_STATUS;
}

struct judgement judge(struct arena *arena, const struct evidence *evidence)
{
    struct judge self = {
        arena, evidence, evidence->conclusion, {.reason = "its program ended without running it"}};
    if (evidence->end.kind == END_NOT_STARTED) {
        add_whole(&self, STATUS_FAILED, evidence->end.description);
        VEC_LAST(&self.judgement.outcomes)->is_foreign = true;
        self.judgement.reach = evidence->framework ? REACH_STOPPED : REACH_WHOLE;
        self.judgement.reason = "its program could not be started";
    } else if (!evidence->conclusion || evidence->conclusion->is_opaque ||
               ctest_overrules(evidence) || is_stopped_tool(evidence)) {
        judge_whole(&self);
    } else {
        judge_cases(&self);
        self.judgement.needs_check = has_failed_case(&self.judgement.outcomes) ||
                                     has_status(&self.judgement.outcomes, STATUS_KNOWN_FAILURE);
    }
    judge_earlier_rounds(&self);
    judge_matches(&self);
    VEC_EACH (outcome, &self.judgement.outcomes) {
        outcome->visibility = visibility_of(evidence, outcome);
        outcome->file = source_place_file(arena, outcome->file);
        explanation_add(arena, evidence, outcome);
    }
    /* The stacks that rtest took itself replace any that were printed. */
    evidence_add_last_moment(arena, evidence, &self.judgement.outcomes);
    return self.judgement;
}
