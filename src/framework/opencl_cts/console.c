#include "framework/opencl_cts/console.h"

#include "base/number.h"
#include "base/text.h"
#include "framework/opencl_cts/opencl_cts.h"
#include "os/clock.h"

#define FINISH_FAILED "clFinish failed: "

enum {
    ERRORS_LIMIT = 2048,
    LONGEST_NAME = 256,
    MOST_NAMES = 100000,
    SUMMARY_SIZE = 64,
};

struct closing {
    const char *text; /* what follows the name */
    bool goes_on;
    enum status status;
};

static const struct closing closings[] = {
    {" passed", false, STATUS_PASSED},
    {" FAILED", false, STATUS_FAILED},
    {" test not supported", false, STATUS_SKIPPED},
    {" test currently not implemented", false, STATUS_SKIPPED},
    {" tests is not supported in offline compiler execution path!", false, STATUS_SKIPPED},
    {" skipped (requires at least ", true, STATUS_SKIPPED},
};

struct observer *cts_observe(struct arena *arena)
{
    struct cts_console *console = ARENA_NEW(arena, struct cts_console);
    *console = (struct cts_console){
        .base.is_live = true,
        .arena = arena,
        .line = buffer_new(arena),
        .printed = {.output = excerpt_new(arena, EXCERPT_HEAD, EXCERPT_TAIL),
                    .errors = buffer_new(arena),
                    .step = buffer_new(arena)},
    };
    return &console->base;
}

static bool is_opening(const char *line)
{
    const char *seed = str_after(line + strspn(line, " \t"), "Random seed: ");
    return strstr(line, "Initializing random seed to 0.") ||
           (seed && str_is_digit(*seed) && seed[strspn(seed, DIGITS)] == '.');
}

/* `line` has no line break. */
static struct cts_summary read_summary(const char *line)
{
    line += strspn(line, " \t");
    struct cts_summary summary = {.failed = str_starts(line, "FAILED ")};
    const char *rest = str_after(line, "PASSED ");
    rest = str_or(rest, str_or(str_after(line, "FAILED "), str_after(line, "SKIPPED ")));
    const char *count =
        rest && str_is_digit(*rest) ? str_after(rest + strspn(rest, DIGITS), " of ") : NULL;
    summary.count = count ? (size_t)MAX(number_leading(count), 0) : 0;
    summary.is_present =
        count ? str_equal(count + strspn(count, DIGITS), " tests.") : str_equal(rest, "test.");
    return summary;
}

void cts_tell(struct cts_console *console, struct cts_test *test)
{
    enum status status = test->outcome.status;
    console->counted += !test->is_told && status != STATUS_SKIPPED;
    console->any_failed |= status == STATUS_FAILED;
    test->outcome.round += test->is_told;
    test->is_told = true;
    if (status == STATUS_FAILED)
        test->outcome.message = str_or(test->outcome.message, "failed without a message");
    console->base.sink.tell(console->base.sink.context, &test->outcome);
}

/* "ERROR: message! (CODE from FILE:LINE)" */
static void locate(struct arena *arena, struct outcome *outcome, const char *errors)
{
    for (const char *at = errors; !outcome->file && (at = strstr(at, " from ")); at++) {
        char *site = str_slice(arena, at, strcspn(at, "\n"));
        char *colon = strrchr(site, ':');
        if (!colon || !str_is_digit(colon[1]) || !str_ends(colon, ")"))
            continue;
        *colon = '\0';
        outcome->file = site + strlen(" from ");
        outcome->line = number_leading(colon + 1);
    }
}

void cts_describe_current(struct cts_console *console)
{
    struct arena *arena = console->arena;
    const struct cts_test_output *printed = &console->printed;
    struct outcome *outcome = &console->current->outcome;
    const char *step = str_or(printed->failed_step, printed->step.data);
    struct buffer message = buffer_new(arena);
    if (*step)
        buffer_printf(&message, "in step %s; ", step);
    if (*step || printed->passed_steps > 0)
        buffer_printf(&message, "%zu of %zu steps passed\n", printed->passed_steps, printed->steps);
    buffer_add(&message, printed->errors.data);
    outcome->message = message.length > 0 ? str_trim(arena, message.data) : NULL;
    outcome->output = excerpt_text(&printed->output, arena);
    locate(arena, outcome, printed->errors.data);
}

static struct cts_test *add_test(struct cts_console *console, const char *name)
{
    struct cts_test *test = ARENA_NEW(console->arena, struct cts_test);
    *test = (struct cts_test){
        .outcome = {.name = str_copy(console->arena, name), .order = console->base.started + 1},
        .opened = clock_now()};
    map_put(console->arena, &console->tests, test->outcome.name, test);
    return test;
}

static void open_test(struct cts_console *console, const char *name)
{
    struct cts_test_output *printed = &console->printed;
    if (console->current)
        cts_tell(console, console->current);
    console->current = add_test(console, name);
    console->nested_before_current = console->nested.count;
    console->began = console->base.shows_cases = true;
    console->base.open_case = console->current->outcome.name;
    console->base.started++;
    excerpt_clear(&printed->output);
    buffer_truncate(&printed->errors, 0);
    buffer_truncate(&printed->step, 0);
    printed->failed_step = NULL;
    printed->steps = printed->passed_steps = 0;
}

static void close_test(struct cts_console *console, struct cts_test *test, enum status status,
                       const char *reason)
{
    bool was_closed = test->is_closed;
    if (was_closed && (status != STATUS_FAILED || test->outcome.status == STATUS_FAILED))
        return;
    test->is_closed = true;
    test->outcome.status = status;
    /* The harness prints no times. */
    test->outcome.is_untimed = console->base.source != OUTPUT_LIVE;
    test->outcome.seconds = test->outcome.is_untimed ? 0 : clock_now() - test->opened;
    test->outcome.message = status == STATUS_SKIPPED ? str_copy(console->arena, reason) : NULL;
    if (test == console->current) {
        console->base.open_case = NULL;
        console->base.ended += !was_closed;
        if (status == STATUS_FAILED)
            cts_describe_current(console);
    } else if (test->is_told) {
        cts_tell(console, test);
    } else if (!was_closed) {
        VEC_PUSH(console->arena, &console->nested, test);
    }
}

/* The test whose name ends `text`. The test's own output may run into the name. */
static struct cts_test *find_named(const struct cts_console *console, const char *text)
{
    const char *word = text + strlen(text);
    while (word > text && !str_is_space(word[-1]))
        word--;
    struct cts_test *test = map_get(&console->tests, word);
    if (!test && console->current && str_ends(text, console->current->outcome.name))
        return console->current;
    return test;
}

static bool read_closing(struct cts_console *console, char *line)
{
    for (size_t i = 0; i < COUNT_OF(closings); i++) {
        const char *text = closings[i].text;
        char *end = closings[i].goes_on    ? strstr(line, text)
                    : str_ends(line, text) ? line + strlen(line) - strlen(text)
                                           : NULL;
        if (!end)
            continue;
        *end = '\0';
        struct cts_test *test = find_named(console, line);
        *end = ' ';
        if (test)
            close_test(console, test, closings[i].status, end + 1);
        return test != NULL;
    }
    return false;
}

static void read_dots(struct cts_console *console, char *line)
{
    line[strlen(line) - strlen("...")] = '\0';
    bool could_be_test = str_is_word(*line) && !strpbrk(line, " \t") && strlen(line) < LONGEST_NAME;
    if (!console->base.open_case) {
        if (could_be_test && !console->summary.is_present)
            open_test(console, line);
        return;
    }
    buffer_truncate(&console->printed.step, 0);
    buffer_printf(&console->printed.step, "%.*s", LONGEST_NAME, line);
    console->printed.steps++;
    if (could_be_test && console->tests.count < MOST_NAMES && !map_get(&console->tests, line))
        add_test(console, line);
}

static void note_error(struct cts_console *console, const char *line)
{
    struct cts_test_output *printed = &console->printed;
    if (printed->errors.length == 0 && printed->step.length > 0)
        printed->failed_step = str_copy(console->arena, printed->step.data);
    if (printed->errors.length < ERRORS_LIMIT)
        buffer_printf(&printed->errors, "%.*s\n", ERRORS_LIMIT, line);
}

/* Steps pair by position, since they may close under another name. */
static void read_test_output(struct cts_console *console, const char *line)
{
    struct cts_test_output *printed = &console->printed;
    if (str_ends(line, "... passed")) {
        printed->steps += printed->step.length == 0;
        printed->passed_steps++;
        buffer_truncate(&printed->step, 0);
    } else if (strstr(line, "ERROR") || strstr(line, "FAILED")) {
        note_error(console, line);
    }
    /* The harness gives up on the test, and prints no closing line. */
    if (console->current && console->base.open_case &&
        strstr(line, "ERROR: Unable to create testing "))
        close_test(console, console->current, STATUS_FAILED, NULL);
}

/* Returns what follows the message, which some versions print without a line break. */
static char *read_finish_failure(struct cts_console *console, char *line)
{
    char *code = line + strlen(FINISH_FAILED);
    size_t digits = strspn(code, "-" DIGITS);
    char *rest = code + (digits > 0 ? digits : strlen(code));
    note_error(console, str_slice(console->arena, line, (size_t)(rest - line)));
    close_test(console, console->current, STATUS_FAILED, NULL);
    return rest;
}

/* Returns whether the line is the harness's own. */
static bool interpret(struct cts_console *console, char *line)
{
    if (console->current && !console->base.open_case && str_starts(line, FINISH_FAILED))
        line = read_finish_failure(console, line);
    struct cts_summary summary = read_summary(line);
    if (summary.is_present) {
        summary.failed |= console->summary.failed;
        console->summary = summary;
        return true;
    }
    if (read_closing(console, line)) {
        console->summary.is_present = false; /* so a test printed it */
        return true;
    }
    if (!console->current && str_ends(line, " while initialization"))
        console->rejection = str_starts(line, "Test skipped") ? STATUS_SKIPPED : STATUS_FAILED;
    else if (str_ends(line, "..."))
        read_dots(console, line);
    else if (str_ends(line, " sub-test.") || str_ends(line, " sub-tests."))
        return true;
    else
        read_test_output(console, line);
    return false;
}

struct line_parts cts_read_line(struct observer *base, const char *line, size_t length)
{
    struct cts_console *console = (struct cts_console *)base;
    struct buffer *clean = &console->line;
    if (base->source == OUTPUT_LOG && base->shows_end)
        return (struct line_parts){length, length};
    buffer_truncate(clean, 0);
    text_add_clean(clean, line, length);
    while (clean->length > 0 && str_is_space(clean->data[clean->length - 1]))
        buffer_truncate(clean, clean->length - 1);
    /* A progress display ends with a CR, which is a line break by now. */
    char *text = strrchr(clean->data, '\n');
    text = text ? text : clean->data;
    text += strspn(text, WHITE_SPACE);

    size_t started = base->started;
    size_t ended = base->ended;
    base->printing_case = base->open_case;
    console->began |= is_opening(text);
    excerpt_add(&console->printed.output, line, length);
    bool is_harness = interpret(console, text) || base->started > started;
    bool names_test = base->started + base->ended > started + ended;
    base->activity += names_test;
    base->shows_end = console->summary.is_present;
    return (struct line_parts){is_harness ? 0 : length, names_test ? 0 : length};
}

bool cts_starts_process(const char *line, const struct observer *running)
{
    /* "Random seed:" could be any program's, so after it the choice of a device tells. */
    if (is_opening(line) && strstr(line, "Initializing"))
        return true;
    bool has_just_started =
        running && running->framework == &opencl_cts_framework && running->started == 0;
    if (!has_just_started && strstr(line, " for platform index "))
        return true;
    if (running || strstr(line, "Compute Device Name = "))
        return !running;
    char text[SUMMARY_SIZE];
    line += strspn(line, " \t");
    size_t length = MIN(strcspn(line, "\n"), sizeof text - 1);
    while (length > 0 && str_is_space(line[length - 1]))
        length--;
    memcpy(text, line, length);
    text[length] = '\0';
    return read_summary(text).is_present;
}
