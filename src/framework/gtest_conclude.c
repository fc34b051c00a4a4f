#include "framework/gtest_observer.h"

#include "framework/gtest_report.h"
#include "framework/gtest_witness.h"
#include "os/fs.h"

#define SET_UP_FAILED "not run, because its set-up failed"

struct judge {
    struct gtest_witness *witness;
    struct arena *arena;
    struct conclusion conclusion;
    struct map doubts;       /* name -> the first unresolved doubt of the last round */
    outcome_list unstarted;  /* cases that the report lists although they never started */
    const char *skip_reason; /* of a skip outside cases */
    size_t told;
};

static void tell(struct judge *judge, struct outcome outcome)
{
    const struct outcome *seen = map_get(&judge->witness->console.troubled, outcome.name);
    if (outcome.status == STATUS_FAILED) {
        judge->conclusion.failed = true;
        outcome.output = seen ? seen->output : NULL;
        outcome.message = str_or(outcome.message, "failed without a message");
    }
    judge->witness->base.tell(judge->witness->base.context, &outcome);
}

/* GoogleTest shows the cases that a failed set-up cost as skipped, with no reason. */
static void tell_skip(struct judge *judge, struct outcome outcome, bool set_up_failed,
                      const char *fallback)
{
    if (!set_up_failed || outcome.message) {
        gtest_tell_skip(judge->witness, outcome, fallback);
        return;
    }
    tell(judge, (struct outcome){.name = outcome.name,
                                 .type_param = outcome.type_param,
                                 .status = STATUS_NOT_RUN,
                                 .message = SET_UP_FAILED,
                                 .round = outcome.round});
}

static void add_outside(struct judge *judge, const char *what, const struct outcome *cause)
{
    struct arena *arena = judge->arena;
    VEC_PUSH(
        arena, &judge->conclusion.outside,
        (struct outcome){
            .status = STATUS_FAILED,
            .message = cause->message ? str_format(arena, "%s: %s", what, cause->message) : what,
            .file = str_copy(arena, cause->file),
            .line = cause->line,
        });
    judge->conclusion.failed = true;
}

static const char *describe_phase(struct arena *arena, const char *suite, bool is_set_up)
{
    if (!suite)
        return is_set_up ? "the global environment's set-up" : "the global environment's tear-down";
    return str_format(arena, "the %s of %s", is_set_up ? "set-up" : "tear-down", suite);
}

static void keep_unstarted(struct judge *judge, const struct outcome *outcome)
{
    VEC_PUSH(judge->arena, &judge->unstarted,
             (struct outcome){.name = str_copy(judge->arena, outcome->name),
                              .type_param = str_copy(judge->arena, outcome->type_param)});
}

static void tell_disabled(struct judge *judge, const struct outcome *outcome)
{
    gtest_tell_skip(judge->witness, *outcome, DISABLED_REASON);
}

static void check_against_stream(void *context, const struct gtest_entry *entry)
{
    struct judge *judge = context;
    const struct gtest_witness *witness = judge->witness;
    struct outcome outcome = entry->outcome;
    if (!outcome.name)
        return;
    struct gtest_doubt *doubt = map_get(&judge->doubts, outcome.name);
    if (entry->disabled) {
        tell_disabled(judge, &outcome);
    } else if (witness->base.started == 0 && !witness->has_rival) {
        keep_unstarted(judge, &outcome);
    } else if (doubt && outcome.status != STATUS_PASSED) {
        doubt->outcome.status = outcome.status;
        doubt->resolved = true;
        map_put(judge->arena, &judge->doubts, doubt->outcome.name, doubt->next_twin);
    } else if (outcome.status == STATUS_FAILED) {
        /* The stream said that it passed, so the stream was not the program's. */
        outcome.round = witness->round + 1;
        tell(judge, outcome);
    }
}

static bool read_report(const char *path, gtest_entry_handler *handler, struct judge *judge)
{
    struct error ignored;
    return path && fs_exists(path) && gtest_report_read(path, handler, judge, &ignored);
}

static bool is_failure(const struct judge *judge, const struct gtest_aside *aside)
{
    const struct gtest_witness *witness = judge->witness;
    const struct outcome *part = &aside->outcome;
    const char *site = str_format(judge->arena, "%s:%d", str_or(part->file, ""), part->line);
    bool console_says_skip = map_get(&witness->console.skip_sites, site) &&
                             !str_list_has(&witness->console.failed_suites, aside->suite);
    bool program_passed = witness->program_ended && witness->program_passed;
    return !aside->is_harmless && !console_says_skip && !(program_passed && aside->is_set_up);
}

/* Returns whether the environment's set-up failed. */
static bool judge_asides(struct judge *judge)
{
    bool environment_failed = false;
    VEC_EACH (entry, &judge->witness->asides) {
        const struct gtest_aside *aside = *entry;
        bool is_environment_set_up = !aside->suite && aside->is_set_up;
        if (is_failure(judge, aside)) {
            const char *phase = describe_phase(judge->arena, aside->suite, aside->is_set_up);
            add_outside(judge, str_format(judge->arena, "%s failed", phase), &aside->outcome);
            environment_failed = environment_failed || is_environment_set_up;
        } else if (is_environment_set_up) {
            judge->skip_reason = aside->outcome.message;
        }
    }
    return environment_failed;
}

static void tell_unstarted(struct judge *judge, bool set_up_failed)
{
    VEC_EACH (outcome, &judge->unstarted)
        tell_skip(judge, *outcome, set_up_failed,
                  str_or(judge->skip_reason, "skipped by its set-up"));
}

static void note_open_case(struct judge *judge, struct outcome open)
{
    const struct gtest_console *console = &judge->witness->console;
    open.output = excerpt_text(&console->slice, judge->arena);
    if (!open.message)
        gtest_console_message(judge->arena, &open, open.output, "Failure");
    judge->conclusion.open = open;
}

static void conclude_from_stream(struct judge *judge, const char *report)
{
    struct gtest_witness *witness = judge->witness;
    struct conclusion *conclusion = &judge->conclusion;
    for (size_t i = witness->doubts.count; i-- > 0;) {
        struct gtest_doubt *doubt = witness->doubts.items[i];
        if (doubt->outcome.round != witness->round)
            break; /* the report holds only the last round */
        doubt->next_twin = map_get(&judge->doubts, doubt->outcome.name);
        map_put(judge->arena, &judge->doubts, doubt->outcome.name, doubt);
    }
    bool has_report = read_report(report, check_against_stream, judge);
    bool environment_failed = judge_asides(judge);
    VEC_EACH (entry, &witness->doubts) {
        const struct gtest_doubt *doubt = *entry;
        const struct outcome *seen = map_get(&witness->console.troubled, doubt->outcome.name);
        enum status status = doubt->resolved || !seen ? doubt->outcome.status : seen->status;
        if (status == STATUS_FAILED)
            tell(judge, doubt->outcome);
        else
            tell_skip(judge, doubt->outcome,
                      environment_failed || (doubt->set_up && is_failure(judge, doubt->set_up)),
                      doubt->set_up ? doubt->set_up->outcome.message : judge->skip_reason);
    }
    tell_unstarted(judge, !witness->program_passed);
    if (witness->repeats_itself)
        add_outside(judge, "a forked child returned into GoogleTest and ran on",
                    &(struct outcome){0});

    /* Anyone can connect to the port, so the stream alone does not prove the end. */
    bool corroborated =
        has_report || (!witness->has_rival && (!report || witness->console.saw_closing_banner));
    conclusion->began = conclusion->itemised = true;
    conclusion->completed = witness->program_ended && corroborated;
    conclusion->failed = conclusion->failed || (witness->program_ended && !witness->program_passed);
    if (witness->base.open_case) {
        note_open_case(judge, witness->current);
    } else if (witness->suite.length > 0) {
        bool in_set_up = !witness->suite_has_started_cases;
        conclusion->phase = describe_phase(judge->arena, witness->suite.data, in_set_up);
        conclusion->lost_suite =
            in_set_up ? str_format(judge->arena, "%s.", witness->suite.data) : NULL;
    } else if (!witness->program_ended) {
        conclusion->phase = describe_phase(judge->arena, NULL, witness->base.started == 0);
    }
}

static void take_from_report(void *context, const struct gtest_entry *entry)
{
    struct judge *judge = context;
    struct outcome outcome = entry->outcome;
    if (!outcome.name && outcome.status == STATUS_FAILED) {
        add_outside(
            judge,
            str_equal(entry->suite, "NonTestSuiteFailure")
                ? "the global environment failed"
                : str_format(judge->arena, "the set-up or tear-down of %s failed", entry->suite),
            &outcome);
    } else if (!outcome.name) {
        judge->skip_reason = str_or(judge->skip_reason, str_copy(judge->arena, outcome.message));
    } else if (entry->disabled) {
        tell_disabled(judge, &outcome);
    } else if (entry->never_started && outcome.status != STATUS_FAILED) {
        keep_unstarted(judge, &outcome);
    } else if (outcome.status == STATUS_SKIPPED) {
        gtest_tell_skip(judge->witness, outcome, NULL);
    } else {
        outcome.order = ++judge->told;
        tell(judge, outcome);
    }
}

static void take_from_console(struct judge *judge)
{
    const struct gtest_console *console = &judge->witness->console;
    VEC_EACH (entry, &console->closed) {
        const struct outcome *outcome = *entry;
        const char *suite = str_slice(judge->arena, outcome->name, strcspn(outcome->name, "."));
        if (outcome->status == STATUS_SKIPPED)
            tell_skip(judge, *outcome, str_list_has(&console->failed_suites, suite),
                      judge->skip_reason);
        else
            tell(judge, *outcome);
    }
    if (console->overflowed)
        add_outside(judge, "it left no report, and printed more markers than rtest can keep",
                    &(struct outcome){0});
    if (console->in_case)
        note_open_case(
            judge, (struct outcome){.name = console->open_name.data, .order = console->ended + 1});
}

/* Failures outside cases that only the console shows. */
static void add_console_failures(struct judge *judge, const char *outside)
{
    const struct gtest_console *console = &judge->witness->console;
    struct outcome cause = {0};
    gtest_console_message(judge->arena, &cause, outside, "Failure");
    if (judge->conclusion.outside.count > 0)
        return;
    VEC_EACH (suite, &console->failed_suites)
        add_outside(judge, str_format(judge->arena, "the set-up or tear-down of %s failed", *suite),
                    &cause);
    if (console->failed_late)
        add_outside(judge, "an assertion failed after the last case", &cause);
    /* Where a listener hides the starts of cases, their failures seem to be outside too. */
    if (cause.message && !judge->conclusion.failed && !judge->conclusion.itemised &&
        console->ended == console->started)
        add_outside(judge, "an assertion failed outside any case", &cause);
}

static void conclude_without_stream(struct judge *judge, const char *report)
{
    const struct gtest_console *console = &judge->witness->console;
    struct conclusion *conclusion = &judge->conclusion;
    const char *outside = excerpt_text(&console->outside, judge->arena);
    struct outcome skip = {0};
    gtest_console_message(judge->arena, &skip, outside, "Skipped");
    judge->skip_reason = skip.message;

    conclusion->itemised = read_report(report, take_from_report, judge);
    if (!conclusion->itemised && judge->told == 0)
        take_from_console(judge);
    add_console_failures(judge, outside);
    tell_unstarted(judge, conclusion->outside.count > 0);

    bool adds_up = console->started == 0 || console->ended >= console->announced;
    conclusion->began = console->began || console->started > 0 || conclusion->itemised;
    conclusion->completed =
        conclusion->itemised || (console->finished && !console->in_case && adds_up);
    if (conclusion->completed && !conclusion->itemised && console->ended == 0)
        conclusion->skip_reason = judge->skip_reason;
    conclusion->has_unseen_cases = !conclusion->itemised && console->ended < console->ran;
}

struct conclusion gtest_conclude(struct observer *base, const char *report)
{
    struct gtest_witness *witness = (struct gtest_witness *)base;
    struct judge judge = {.witness = witness, .arena = witness->arena};
    gtest_catch_up(base);
    if (witness->has_stream)
        conclude_from_stream(&judge, report);
    else
        conclude_without_stream(&judge, report);
    return judge.conclusion;
}
