#include "framework/boost_test/observer.h"

#include "base/bytes.h"
#include "base/excerpt.h"
#include "base/map.h"
#include "base/number.h"
#include "base/text.h"
#include "framework/boost_test/attempt.h"
#include "framework/boost_test/echo.h"
#include "framework/boost_test/listing.h"
#include "framework/recent_output.h"
#include "os/fs.h"

/* The module, or a suite that has been entered. */
struct open_suite {
    const char *name;
    const char *prefix; /* of its cases' names */
    size_t activity;    /* the observer's, when it was entered */
    bool has_failed;    /* in its fixture */
};

struct boost_observer {
    struct observer base;
    struct arena *arena;
    struct arena line_arena;
    struct recent_output recent;

    /* Of the log's file. */
    struct lines lines;
    size_t offset;
    struct boost_echo *echo; /* NULL until a line has come */
    bool has_moved;          /* the program has sent the log to the console instead */

    VEC(struct open_suite) suites;
    size_t round;
    bool has_left_module;

    struct arena case_arena;
    struct boost_attempt *open; /* or NULL */
    const char *open_file;      /* its source */
    struct excerpt open_output;
    size_t inner_units; /* that it has entered, by a run of Boost.Test of its own */

    struct boost_attempt *last_error; /* if the last line was a part of that; else NULL */
    struct map unmarked_by_name;
    VEC(struct boost_attempt *) unmarked; /* the errors that came outside any marked case */

    /* Without labels, the lines of several ranks come as one output. */
    size_t beginnings;
    size_t verdicts;
    bool has_failed_verdict;

    bool has_failed;
    bool has_crashed;
    bool has_failed_helper; /* a case that ran only because an expected one needs it */
    bool lacks_names;       /* of the cases in a suite that did not run */
};

static bool is_on_console(const struct boost_observer *self)
{
    return !self->base.expected.report || self->has_moved;
}

static const char *prefix_of(const struct boost_observer *self)
{
    return self->suites.count > 0 ? VEC_LAST(&self->suites)->prefix : "";
}

static size_t position_of(const struct boost_observer *self, const char *name)
{
    const struct expectation *expected = &self->base.expected;
    return expected->is_listed ? catalog_find(expected->catalog, name) : CATALOG_NONE;
}

static bool is_helper(const struct boost_observer *self, size_t position)
{
    VEC_EACH (index, &self->base.expected.cases)
        if (*index == position)
            return false;
    return self->base.expected.is_narrowed;
}

static void tell(struct boost_observer *self, struct outcome outcome)
{
    size_t position = position_of(self, outcome.name);
    bool has_failed = status_is_failure(outcome.status);
    outcome.position = position == CATALOG_NONE ? 0 : position + 1;
    outcome.round = self->round;
    outcome.output = str_or(outcome.output, "");
    self->has_failed |= has_failed;
    self->has_crashed |= outcome.status == STATUS_CRASHED;
    self->has_failed_helper |= has_failed && is_helper(self, position);
    recent_output_tell(&self->recent, outcome);
}

/* Gives the outcome to each case of a suite that does not run. */
static void tell_for_suite(struct boost_observer *self, const char *prefix, struct outcome outcome)
{
    const struct expectation *expected = &self->base.expected;
    self->lacks_names |= !expected->is_listed;
    VEC_EACH (index, &expected->cases) {
        const struct test_case *test_case = &expected->catalog->cases.items[*index];
        outcome.name = test_case->name;
        if (test_case->choice != CHOICE_LEFT_OUT && str_starts(test_case->name, prefix))
            tell(self, outcome);
    }
}

static struct boost_attempt *unmarked_named(struct boost_observer *self, const char *name,
                                            bool is_case)
{
    struct boost_attempt *attempt = map_get(&self->unmarked_by_name, name);
    if (!attempt) {
        attempt = boost_attempt_create(self->arena, is_case ? name : NULL);
        attempt->outcome.is_untimed = true;
        map_put(self->arena, &self->unmarked_by_name, str_copy(self->arena, name), attempt);
        VEC_PUSH(self->arena, &self->unmarked, attempt);
    }
    return attempt;
}

/* An error gives the name of its case or of its fixture's suite. For some exceptions it gives that
 * of the function which threw. */
static void read_error(struct boost_observer *self, struct boost_line line)
{
    bool is_listed_case = position_of(self, line.name) != CATALOG_NONE;
    bool is_open = self->open && (!is_listed_case || str_equal(line.name, self->base.open_case));
    bool is_case = is_listed_case || (!self->base.expected.is_listed && self->suites.count == 0 &&
                                      !self->has_left_module);
    if (is_open && line.file && str_ends(line.file, self->open_file))
        line.file = self->open_file;
    if (!is_open && !is_case) {
        line.text =
            str_format(&self->line_arena, "outside the cases, in \"%s\": %s", line.name, line.text);
        if (self->suites.count > 0)
            VEC_LAST(&self->suites)->has_failed = true;
    }
    self->last_error = is_open ? self->open : unmarked_named(self, line.name, is_case);
    boost_attempt_read(self->last_error, &line);
}

/* Every unit that a filter leaves out is said to be disabled too. */
static void read_disabled(struct boost_observer *self, const struct boost_line *line)
{
    const struct expectation *expected = &self->base.expected;
    if (expected->is_listed || !expected->launch ||
        boost_value(&self->line_arena, expected->launch, BOOST_RUN_TEST))
        return;
    self->lacks_names |= line->unit == BOOST_SUITE;
    if (line->unit == BOOST_CASE)
        tell(self, (struct outcome){.name = line->name,
                                    .status = STATUS_SKIPPED,
                                    .message = BOOST_DISABLED,
                                    .is_disabled = true});
}

/* A case has shown nothing if it lacked the time, or if it is skipped for a helper's failure. In a
 * retry, such a skip must not pass for a good result. */
static void read_skip(struct boost_observer *self, const struct boost_line *line)
{
    bool is_late = str_starts(line->text, "timeout for the test unit");
    bool is_lost = is_late || (self->has_failed_helper && str_starts(line->text, "dependency "));
    const struct outcome outcome = {.name = line->name,
                                    .status = is_lost ? STATUS_NOT_RUN : STATUS_SKIPPED,
                                    .message = line->text};
    if (str_equal(line->text, "disabled"))
        read_disabled(self, line);
    else if (line->unit == BOOST_CASE)
        tell(self, outcome);
    else
        tell_for_suite(self, str_concat(&self->line_arena, line->name, "/", ""), outcome);
    if (is_late && !self->has_failed)
        boost_attempt_read(unmarked_named(self, "", false),
                           &(struct boost_line){.kind = BOOST_LINE_ERROR,
                                                .text = "a suite ran past its timeout()"});
}

static void enter_case(struct boost_observer *self, const struct boost_line *line)
{
    struct observer *base = &self->base;
    struct arena *arena = &self->case_arena;
    arena_reset(arena);
    self->open = boost_attempt_create(arena, str_concat(arena, prefix_of(self), line->name, ""));
    self->open_file = str_copy(arena, str_or(line->file, ""));
    self->open->outcome.order = ++base->started;
    excerpt_clear(&self->open_output);
    base->open_case = self->open->outcome.name;
    base->activity++;
}

static struct outcome finish_open(struct boost_observer *self)
{
    size_t position = position_of(self, self->base.open_case);
    struct outcome outcome = boost_attempt_finish(
        self->open, boost_expected_failures(self->base.expected.catalog, position));
    outcome.output = excerpt_text(&self->open_output, &self->case_arena);
    return outcome;
}

static void leave_case(struct boost_observer *self, double seconds)
{
    struct outcome outcome = finish_open(self);
    outcome.seconds = seconds;
    self->open = NULL;
    self->base.open_case = NULL;
    self->base.ended++;
    self->base.activity++;
    tell(self, outcome);
}

static void enter(struct boost_observer *self, const struct boost_line *line)
{
    struct observer *base = &self->base;
    bool is_module = line->unit == BOOST_MODULE;
    base->is_live |= !is_module;
    base->shows_cases |= !is_module && is_on_console(self);
    if (line->unit == BOOST_CASE) {
        enter_case(self, line);
        return;
    }
    self->round += is_module && self->has_left_module;
    self->has_left_module &= !is_module;
    const char *prefix = is_module ? "" : str_concat(self->arena, prefix_of(self), line->name, "/");
    VEC_PUSH(self->arena, &self->suites,
             (struct open_suite){.name = str_copy(self->arena, line->name),
                                 .prefix = prefix,
                                 .activity = base->activity});
}

static void leave_suite(struct boost_observer *self, const struct boost_line *line)
{
    self->has_left_module |= line->unit == BOOST_MODULE;
    if (self->suites.count == 0 || !str_equal(VEC_LAST(&self->suites)->name, line->name))
        return;
    const struct open_suite suite = self->suites.items[--self->suites.count];
    if (suite.has_failed && suite.activity == self->base.activity)
        tell_for_suite(self, suite.prefix,
                       (struct outcome){.status = STATUS_NOT_RUN,
                                        .message = "not run, because a fixture's set-up failed"});
}

/* A child that a case forks may return into the framework and finish the run. Its parent's lines
 * then come after the module's end, where only their errors count. */
static void read_marker(struct boost_observer *self, const struct boost_line *line)
{
    bool is_entry = line->kind == BOOST_LINE_ENTER;
    if (self->open && is_entry)
        self->inner_units++;
    else if (self->inner_units > 0)
        self->inner_units -= line->kind == BOOST_LINE_LEAVE;
    else if (self->has_left_module && line->unit != BOOST_MODULE)
        return;
    else if (is_entry)
        enter(self, line);
    else if (line->kind == BOOST_LINE_SKIP)
        read_skip(self, line);
    else if (line->unit != BOOST_CASE)
        leave_suite(self, line);
    else if (self->open)
        leave_case(self, boost_line_seconds(line));
}

static uint32_t seed_of(const struct boost_line *line)
{
    size_t seed = 0;
    number_parse_count(strrchr(line->text, ' ') + 1, &seed);
    return (uint32_t)seed;
}

static bool is_marker(enum boost_line_kind kind)
{
    return kind == BOOST_LINE_ENTER || kind == BOOST_LINE_LEAVE || kind == BOOST_LINE_SKIP;
}

static bool is_verdict(enum boost_line_kind kind)
{
    return kind == BOOST_LINE_PASSED || kind == BOOST_LINE_FAILED;
}

/* Returns whether the line is the framework's. `text` is all of it, with its line break. */
static bool read_log(struct boost_observer *self, const struct boost_line *line, const char *text)
{
    enum boost_line_kind kind = line->kind;
    bool goes_on = self->last_error && (kind == BOOST_LINE_DETAIL || kind == BOOST_LINE_CHECKPOINT);
    self->last_error = goes_on ? self->last_error : NULL;
    if (self->open && !is_marker(kind) && kind != BOOST_LINE_REMARK)
        excerpt_add(&self->open_output, text, strlen(text));
    if (goes_on)
        boost_attempt_read(self->last_error, line);
    else if (is_marker(kind))
        read_marker(self, line);
    else if ((kind == BOOST_LINE_ERROR || kind == BOOST_LINE_FATAL_ERROR) && self->inner_units == 0)
        read_error(self, *line);
    else if (kind == BOOST_LINE_SEED)
        self->base.seed = seed_of(line);
    self->beginnings += kind == BOOST_LINE_BEGIN && !self->open;
    return goes_on || (kind != BOOST_LINE_TEXT && kind != BOOST_LINE_DETAIL);
}

/* Sets *clean to the line without colours, and with a line break. */
static struct boost_line parse(struct arena *arena, const char *text, size_t length,
                               const char **clean)
{
    struct buffer line = buffer_new(arena);
    text_add_clean(&line, text, length);
    buffer_truncate(&line, strcspn(line.data, "\n"));
    *clean = str_concat(arena, line.data, "\n", "");
    return boost_line_read(arena, line.data);
}

static void read_file_line(void *context, const char *text, size_t length)
{
    struct boost_observer *self = context;
    const char *clean;
    arena_reset(&self->line_arena);
    const struct boost_line line = parse(&self->line_arena, text, length, &clean);
    if (!self->echo)
        self->echo = boost_echo_create(self->arena, &self->base);
    boost_echo_line(self->echo, line.kind, clean);
    read_log(self, &line, clean);
}

static void feed(void *lines, const char *bytes, size_t length)
{
    lines_feed(lines, bytes, length);
}

void boost_catch_up(struct observer *observer)
{
    struct boost_observer *self = (struct boost_observer *)observer;
    recent_output_before_look(&self->recent);
    if (observer->expected.report)
        fs_stream_from(observer->expected.report, &self->offset, feed, &self->lines);
    recent_output_after_look(&self->recent);
}

/* The length of what a case printed without a line break, in front of the line that ends it. */
static size_t own_length(const struct boost_observer *self, const struct boost_line *line,
                         const char *text, size_t length)
{
    if (line->kind != BOOST_LINE_LEAVE || !self->open || str_equal(line->file, self->open_file))
        return 0;
    const char *start = *self->open_file ? bytes_find(text, length, self->open_file) : NULL;
    return start ? (size_t)(start - text) : 0;
}

struct line_parts boost_read_line(struct observer *observer, const char *text, size_t length)
{
    struct boost_observer *self = (struct boost_observer *)observer;
    struct arena scratch = {0};
    const char *clean;
    const struct boost_line line = parse(&scratch, text, length, &clean);
    /* Once a case has started, such a line may be that of a program which the case runs. */
    if (!is_on_console(self) && line.kind == BOOST_LINE_ENTER) {
        boost_catch_up(observer);
        self->has_moved = observer->started == 0;
    }
    arena_reset(&self->line_arena);
    size_t own = own_length(self, &line, text, length);
    observer->printing_case = is_on_console(self) ? observer->open_case : NULL;
    if (is_verdict(line.kind)) {
        self->verdicts++;
        self->has_failed_verdict |= line.kind == BOOST_LINE_FAILED;
    } else if (!is_on_console(self) || !read_log(self, &line, clean)) {
        own = length;
    }
    if (own == length && !observer->shows_cases)
        recent_output_add(&self->recent, text, length);
    arena_free(&scratch);
    return (struct line_parts){own, own};
}

struct observer *boost_observe(struct arena *arena)
{
    struct boost_observer *self = ARENA_NEW(arena, struct boost_observer);
    self->arena = arena;
    self->lines = lines_new(arena, read_file_line, self);
    self->open_output = excerpt_new(arena, EXCERPT_HEAD, EXCERPT_TAIL);
    recent_output_init(&self->recent, arena, &self->base);
    arena_adopt(arena, &self->line_arena);
    arena_adopt(arena, &self->case_arena);
    return &self->base;
}

/* A report that passes shows that the cases expected their errors. It may pass despite a fixture's,
 * since it sets all errors against all that are expected, even by cases which did not run. */
static outcome_list conclude_unmarked(struct boost_observer *self)
{
    bool has_passed = self->verdicts > 0 && !self->has_failed_verdict;
    outcome_list outside = {0};
    VEC_EACH (entry, &self->unmarked) {
        const char *name = (*entry)->outcome.name;
        size_t expected = !name        ? 0
                          : has_passed ? SIZE_MAX
                                       : boost_expected_failures(self->base.expected.catalog,
                                                                 position_of(self, name));
        struct outcome outcome = boost_attempt_finish(*entry, expected);
        outcome.order = name ? ++self->base.started : 0;
        self->has_crashed |= outcome.status == STATUS_CRASHED;
        if (name)
            tell(self, outcome);
        else
            VEC_PUSH(self->arena, &outside, outcome);
    }
    return outside;
}

static void locate_death(struct boost_observer *self, struct conclusion *conclusion)
{
    const struct open_suite *suite = self->suites.count > 0 ? VEC_LAST(&self->suites) : NULL;
    conclusion->has_unseen_cases = !suite && !self->open;
    if (self->open) {
        conclusion->open = finish_open(self);
        conclusion->open_has_failed = status_is_failure(conclusion->open.status);
        conclusion->open.reason = NULL;
        conclusion->open.output =
            recent_output_text(&self->recent, self->arena, conclusion->open.output);
    } else if (suite && suite->activity == self->base.activity) {
        self->base.is_live = true;
        conclusion->lost_suite = suite->prefix;
        conclusion->phase = *suite->prefix
                                ? str_concat(self->arena, "the set-up of ", suite->name, "")
                                : "the set-up of a global fixture";
    }
}

/* Whether the command's own options let the console show the end of the run. */
static bool can_see_end(const struct boost_observer *self, const char *report)
{
    const struct launch *launch = self->base.expected.launch;
    return report || !launch || self->base.is_live ||
           boost_outputs_of(self->arena, launch).shows_report;
}

struct conclusion boost_conclude(struct observer *observer, const char *report)
{
    struct boost_observer *self = (struct boost_observer *)observer;
    if (report)
        fs_stream_from(report, &self->offset, feed, &self->lines);
    lines_finish(&self->lines);
    if (self->echo)
        boost_echo_finish(self->echo);
    bool has_all_marks = self->has_left_module;
    bool is_blind = !has_all_marks && !can_see_end(self, observer->expected.report);
    bool completed = has_all_marks || is_blind || self->verdicts >= MAX(self->beginnings, 1);
    if (completed && self->open && self->open->errors > 0)
        leave_case(self, 0);
    struct conclusion conclusion = {.outside = conclude_unmarked(self), .completed = completed};
    recent_output_flush(&self->recent);
    conclusion.began = completed || self->beginnings + self->suites.count + observer->started > 0;
    conclusion.failed = self->has_failed || conclusion.outside.count > 0 ||
                        (self->has_failed_verdict && !has_all_marks);
    conclusion.itemised = true;
    conclusion.is_in_doubt = self->lacks_names;
    if (!completed) {
        locate_death(self, &conclusion);
        return conclusion;
    }
    /* After some signals, Boost.Test gives up and still ends in an orderly way. */
    conclusion.gave_up = self->has_crashed;
    conclusion.has_unseen_cases =
        !has_all_marks && !self->has_crashed && conclusion.outside.count == 0 &&
        (!observer->expected.is_listed || observer->started < observer->expected.cases.count);
    conclusion.hides_end = is_blind;
    conclusion.is_opaque = is_blind || (conclusion.failed && !self->has_failed &&
                                        conclusion.outside.count == 0 && observer->ended == 0);
    observer->shows_cases &= has_all_marks;
    return conclusion;
}
