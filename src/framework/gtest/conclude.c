#include "framework/gtest/observer.h"

#include "framework/gtest/flags.h"
#include "framework/gtest/mark.h"
#include "framework/gtest/report.h"
#include "framework/gtest/state.h"
#include "os/fs.h"

#define SET_UP_FAILED "not run, because its set-up failed"

struct concluder {
    struct gtest_state *state;
    struct arena *arena;
    struct conclusion conclusion;
    struct map unpassed;     /* name -> the its first unresolved case of the last round */
    outcome_list unstarted;  /* cases that the report lists although they never started */
    const char *skip_reason; /* of a skip outside cases */
    size_t told;
    bool is_only_listed;
    bool has_caught_crash;
};

static void tell(struct concluder *self, struct outcome outcome)
{
    const struct outcome *seen = map_get(&self->state->console.unpassed, outcome.name);
    if (outcome.status == STATUS_FAILED) {
        self->conclusion.failed = true;
        outcome.output = seen ? seen->output : NULL;
        outcome.value_param = str_or(seen ? seen->value_param : NULL, outcome.value_param);
        outcome.message = str_or(outcome.message, "failed without a message");
        if (gtest_is_caught_crash(&outcome)) {
            outcome.status = STATUS_CRASHED;
            self->has_caught_crash = outcome.was_caught = true;
        } else if (self->has_caught_crash && self->state->base.source == OUTPUT_LIVE) {
            /* The crash may be its cause, so it gets a new process, as after any other crash. */
            self->conclusion.gave_up = true;
            return;
        }
    }
    self->state->base.sink.tell(self->state->base.sink.context, &outcome);
}

/* GoogleTest shows the cases that a failed set-up cost as skipped, with no reason. */
static void tell_skip(struct concluder *self, struct outcome outcome, bool set_up_failed,
                      const char *fallback)
{
    if (!set_up_failed || outcome.message) {
        gtest_tell_skip(self->state, outcome, fallback);
        return;
    }
    tell(self, (struct outcome){.name = outcome.name,
                                .type_param = outcome.type_param,
                                .status = STATUS_NOT_RUN,
                                .message = SET_UP_FAILED,
                                .round = outcome.round});
}

static void add_outside(struct concluder *self, const char *what, const struct outcome *cause)
{
    struct arena *arena = self->arena;
    VEC_PUSH(
        arena, &self->conclusion.outside,
        (struct outcome){
            .status = STATUS_FAILED,
            .message = cause->message ? str_format(arena, "%s: %s", what, cause->message) : what,
            .file = str_copy(arena, cause->file),
            .line = cause->line,
        });
    self->conclusion.failed = true;
}

static const char *describe_phase(struct arena *arena, const char *suite, bool is_set_up)
{
    if (!suite)
        return is_set_up ? "the global environment's set-up" : "the global environment's tear-down";
    return str_format(arena, "the %s of %s", is_set_up ? "set-up" : "tear-down", suite);
}

static void keep_unstarted(struct concluder *self, const struct outcome *outcome)
{
    VEC_PUSH(self->arena, &self->unstarted,
             (struct outcome){.name = str_copy(self->arena, outcome->name),
                              .type_param = str_copy(self->arena, outcome->type_param)});
}

static void tell_disabled(struct concluder *self, struct outcome outcome)
{
    outcome.is_disabled = true;
    gtest_tell_skip(self->state, outcome, GTEST_DISABLED_REASON);
}

static void check_against_stream(void *context, const struct gtest_entry *entry)
{
    struct concluder *self = context;
    const struct gtest_state *state = self->state;
    struct outcome outcome = entry->outcome;
    if (!outcome.name)
        return;
    struct gtest_unpassed *item = map_get(&self->unpassed, outcome.name);
    if (entry->disabled) {
        tell_disabled(self, outcome);
    } else if (state->base.started == 0 && !state->has_second_stream) {
        keep_unstarted(self, &outcome);
    } else if (item && outcome.status != STATUS_PASSED) {
        item->outcome.status = outcome.status;
        item->outcome.properties = tags_copy(self->arena, &outcome.properties);
        item->outcome.value_param = str_copy(self->arena, outcome.value_param);
        item->resolved = true;
        map_put(self->arena, &self->unpassed, item->outcome.name, item->next_twin);
    } else if (outcome.status == STATUS_FAILED) {
        /* The stream said that it passed, so the stream was not the program's. */
        outcome.round = state->round + 1;
        tell(self, outcome);
    } else if (outcome.properties.count > 0 || outcome.value_param) {
        outcome.only_annotates = true;
        tell(self, outcome);
    }
}

static bool read_report(const char *path, gtest_entry_handler *handler, struct concluder *self)
{
    struct error ignored;
    return path && fs_exists(path) && gtest_report_read(path, handler, self, &ignored);
}

static bool is_failure(const struct concluder *self, const struct gtest_phase *phase)
{
    const struct gtest_state *state = self->state;
    const struct outcome *part = &phase->outcome;
    const char *site = str_format(self->arena, "%s:%d", str_or(part->file, ""), part->line);
    bool console_says_skip = map_get(&state->console.skip_sites, site) &&
                             !str_list_has(&state->console.failed_suites, phase->suite);
    bool program_passed = state->program_ended && state->program_passed;
    return !phase->is_harmless && !console_says_skip && !(program_passed && phase->is_set_up);
}

/* Returns whether the environment's set-up failed. */
static bool add_failed_phases(struct concluder *self)
{
    bool environment_failed = false;
    VEC_EACH (entry, &self->state->phases) {
        const struct gtest_phase *phase = *entry;
        bool is_environment_set_up = !phase->suite && phase->is_set_up;
        if (is_failure(self, phase)) {
            const char *where = describe_phase(self->arena, phase->suite, phase->is_set_up);
            add_outside(self, str_format(self->arena, "%s failed", where), &phase->outcome);
            environment_failed = environment_failed || is_environment_set_up;
        } else if (is_environment_set_up) {
            self->skip_reason = phase->outcome.message;
        }
    }
    return environment_failed;
}

static void tell_unstarted(struct concluder *self, bool set_up_failed)
{
    VEC_EACH (outcome, &self->unstarted)
        tell_skip(self, *outcome, set_up_failed,
                  str_or(self->skip_reason, "skipped by its set-up"));
}

static void note_open_case(struct concluder *self, struct outcome open)
{
    const struct gtest_console *console = &self->state->console;
    open.output = excerpt_text(&console->slice, self->arena);
    struct outcome printed = open;
    printed.message = NULL;
    printed.failures = (str_list){0};
    gtest_console_add_open_failures(console, self->arena, &printed);
    self->conclusion.open = open.message ? open : printed;
    self->conclusion.open.was_caught = gtest_is_caught_crash(&self->conclusion.open);
    self->conclusion.open_has_failed = printed.message != NULL;
}

static void conclude_from_stream(struct concluder *self, const char *report)
{
    struct gtest_state *state = self->state;
    struct conclusion *conclusion = &self->conclusion;
    for (size_t i = state->unpassed.count; i-- > 0;) {
        struct gtest_unpassed *item = state->unpassed.items[i];
        if (item->outcome.round != state->round)
            break; /* the report holds only the last round */
        item->next_twin = map_get(&self->unpassed, item->outcome.name);
        map_put(self->arena, &self->unpassed, item->outcome.name, item);
    }
    /* Before the program's end, a report is that of a program which one of its cases started. */
    bool has_report = state->program_ended && read_report(report, check_against_stream, self);
    bool environment_failed = add_failed_phases(self);
    VEC_EACH (entry, &state->unpassed) {
        const struct gtest_unpassed *item = *entry;
        const struct outcome *seen = map_get(&state->console.unpassed, item->outcome.name);
        enum status status = item->resolved || !seen ? item->outcome.status : seen->status;
        if (status == STATUS_FAILED)
            tell(self, item->outcome);
        else
            tell_skip(self, item->outcome,
                      environment_failed || (item->set_up && is_failure(self, item->set_up)),
                      item->set_up ? item->set_up->outcome.message : self->skip_reason);
    }
    tell_unstarted(self, !state->program_passed);

    /* Anyone can connect to the port, so the stream alone does not prove the end. */
    bool corroborated = has_report || !report || state->console.saw_closing_banner;
    conclusion->began = conclusion->itemised = true;
    conclusion->completed = state->program_ended && corroborated;
    conclusion->failed = conclusion->failed || (state->program_ended && !state->program_passed);
    if (state->base.open_case) {
        note_open_case(self, state->current);
    } else if (state->suite.length > 0) {
        bool in_set_up = !state->suite_has_started_cases;
        conclusion->phase = describe_phase(self->arena, state->suite.data, in_set_up);
        conclusion->lost_suite =
            in_set_up ? str_format(self->arena, "%s.", state->suite.data) : NULL;
    } else if (!state->program_ended) {
        conclusion->phase = describe_phase(self->arena, NULL, state->base.started == 0);
    }
}

/* The console of rtest's own process is one program's, so a second run there repeats the first. */
static size_t round_of(const struct concluder *self, size_t on_console)
{
    return self->state->round + (self->state->base.expected.lacks_port ? on_console : 0);
}

static void take_from_report(void *context, const struct gtest_entry *entry)
{
    struct concluder *self = context;
    struct outcome outcome = entry->outcome;
    outcome.round = round_of(self, self->state->console.round);
    if (entry->is_only_listed) {
        self->is_only_listed = true;
    } else if (!outcome.name && outcome.status == STATUS_FAILED) {
        add_outside(
            self,
            str_equal(entry->suite, GTEST_ENVIRONMENT_SUITE)
                ? "the global environment failed"
                : str_format(self->arena, "the set-up or tear-down of %s failed", entry->suite),
            &outcome);
    } else if (!outcome.name) {
        self->skip_reason = str_or(self->skip_reason, str_copy(self->arena, outcome.message));
    } else if (entry->disabled) {
        tell_disabled(self, outcome);
    } else if (entry->never_started && outcome.status != STATUS_FAILED) {
        keep_unstarted(self, &outcome);
    } else if (outcome.status == STATUS_SKIPPED) {
        gtest_tell_skip(self->state, outcome, NULL);
    } else {
        outcome.order = ++self->told;
        tell(self, outcome);
    }
}

static void take_rounds_before(struct concluder *self, size_t end)
{
    const struct gtest_console *console = &self->state->console;
    VEC_EACH (entry, &console->closed) {
        struct outcome outcome = **entry;
        const char *suite = str_slice(self->arena, outcome.name, strcspn(outcome.name, "."));
        outcome.round = round_of(self, outcome.round);
        if (outcome.round >= end)
            break;
        if (outcome.status == STATUS_SKIPPED)
            tell_skip(self, outcome, str_list_has(&console->failed_suites, suite),
                      self->skip_reason);
        else
            tell(self, outcome);
    }
}

static void take_from_console(struct concluder *self)
{
    const struct gtest_console *console = &self->state->console;
    take_rounds_before(self, SIZE_MAX);
    if (console->overflowed)
        add_outside(self, "it left no report, and printed more markers than rtest can keep",
                    &(struct outcome){0});
    if (console->in_case)
        note_open_case(self, (struct outcome){.name = console->open_name.data,
                                              .order = console->ended + 1,
                                              .round = round_of(self, console->round)});
    /* Only an earlier start shows that no listener hides the one that should have come here. */
    if (self->state->base.expected.lacks_port && console->new_suite.length > 0 &&
        console->started > 0) {
        self->conclusion.phase = describe_phase(self->arena, console->new_suite.data, true);
        self->conclusion.lost_suite = str_format(self->arena, "%s.", console->new_suite.data);
    }
}

/* Failures outside cases that only the console shows. */
static void add_console_failures(struct concluder *self)
{
    const struct gtest_console *console = &self->state->console;
    struct outcome cause = {0};
    gtest_console_add_outside_failures(console, self->arena, &cause);
    if (self->conclusion.outside.count > 0)
        return;
    VEC_EACH (suite, &console->failed_suites)
        add_outside(self, str_format(self->arena, "the set-up or tear-down of %s failed", *suite),
                    &cause);
    if (console->failed_late)
        add_outside(self, "an assertion failed after the last case", &cause);
    /* Where a listener hides the starts of cases, their failures seem to be outside too. */
    if (cause.message && !self->conclusion.failed && !self->conclusion.itemised &&
        console->ended <= console->started)
        add_outside(self, "an assertion failed outside any case", &cause);
}

static void conclude_without_stream(struct concluder *self, const char *report)
{
    const struct gtest_console *console = &self->state->console;
    struct conclusion *conclusion = &self->conclusion;
    struct outcome skip = {0};
    gtest_console_add_skips(self->arena, &skip, excerpt_text(&console->outside, self->arena));
    self->skip_reason = skip.message;

    const struct expectation *expected = &self->state->base.expected;
    enum gtest_mark mark =
        expected->lacks_port ? gtest_mark_read(self->arena, expected->scratch) : GTEST_MARK_ABSENT;
    /* After an early end, a report is that of an earlier round, or of a program that a case ran. */
    bool is_stale = expected->lacks_port && report && fs_exists(report) &&
                    ((mark == GTEST_MARK_RUNNING && !console->finished) ||
                     !gtest_console_fits_report(console, report));
    conclusion->itemised = !is_stale && read_report(report, take_from_report, self);
    conclusion->may_be_foreign = expected->lacks_port && conclusion->itemised && !console->began;
    if (!conclusion->itemised && self->told == 0)
        take_from_console(self);
    else /* the report holds only the last round */
        take_rounds_before(self, round_of(self, console->round));
    add_console_failures(self);
    tell_unstarted(self, conclusion->outside.count > 0);

    bool adds_up = console->started == 0 || console->ended >= console->announced;
    conclusion->began = console->began || console->finished ||
                        console->started + console->ended > 0 || conclusion->itemised ||
                        mark == GTEST_MARK_RUNNING;
    conclusion->never_began = mark == GTEST_MARK_UNTOUCHED;
    conclusion->completed =
        conclusion->itemised || (console->finished && !console->in_case && adds_up &&
                                 mark != GTEST_MARK_RUNNING && !is_stale);
    if (conclusion->completed && !conclusion->itemised && console->ended == 0)
        conclusion->skip_reason = self->skip_reason;
    conclusion->has_unseen_cases = !conclusion->itemised && console->ended < console->ran;
}

/* A case may close the stream's descriptor and open a file in its place. And where two connections
 * claim to be the program, only a report could tell which to believe. A forked child that returns
 * into GoogleTest shares the stream, but the report is its parent's, which is written last. */
static bool stream_is_unsound(const struct gtest_state *state, const char *report)
{
    bool has_report = report && fs_exists(report);
    if (state->has_forked && has_report)
        return true;
    if (state->has_second_stream)
        return state->program_ended && !has_report;
    return !state->program_ended && has_report && state->console.finished;
}

struct conclusion gtest_conclude(struct observer *base, const char *report)
{
    struct gtest_state *state = (struct gtest_state *)base;
    struct concluder self = {.state = state, .arena = state->arena};
    gtest_catch_up(base);
    if (state->has_stream && stream_is_unsound(state, report)) {
        state->has_stream = false;
        state->round++; /* so that what the stream has told is not taken for other cases */
    }
    if (state->has_stream)
        conclude_from_stream(&self, report);
    else
        conclude_without_stream(&self, report);
    self.conclusion.printed_usage = state->console.printed_usage;
    self.conclusion.only_case = state->console.only_case;
    return self.conclusion;
}

bool gtest_conclude_report(struct observer *base, const char *path, const char *head,
                           struct conclusion *out, struct error *err)
{
    struct gtest_state *state = (struct gtest_state *)base;
    struct concluder self = {.state = state, .arena = state->arena};
    bool ok = (*head == '{' ? gtest_report_read_json : gtest_report_read)(path, take_from_report,
                                                                          &self, err);
    /* A failed set-up and a skipping one leave the same cases behind, and older versions record
     * neither. */
    tell_unstarted(&self, !self.skip_reason || self.conclusion.outside.count > 0);
    *out = self.conclusion;
    out->began = out->completed = out->itemised = true;
    return ok &&
           (!self.is_only_listed || FAIL(err, "%s: it lists cases without their results", path));
}
