/* Reads the lines of doctest's console reporter. */
#include "framework/doctest/observer.h"

#include "base/number.h"
#include "base/source_place.h"
#include "framework/doctest/options.h"

#define RULE "==============================================================================="

/* What it says at the end of a case that has a decorator. */
static const struct {
    const char *start;
    const char *excuse; /* NULL if the case has failed */
} endings[] = {
    {"Allowed to fail so marking it as not failed", DOCTEST_MAY_FAIL},
    {"Failed as expected so marking it as not failed", DOCTEST_SHOULD_FAIL},
    {"Failed exactly ", DOCTEST_EXPECTED_FAILURES},
    {"Should have failed but didn't!", NULL},
    {"Didn't fail exactly ", NULL},
    {"Test case exceeded time limit of ", NULL},
};

static bool read_ending(struct console_tally *console, const char *line)
{
    for (size_t i = 0; console->current && i < COUNT_OF(endings); i++) {
        if (!str_starts(line, endings[i].start))
            continue;
        console->current->reason = console->current == console->crashed ? NULL : endings[i].excuse;
        console->current->status = console->current->reason ? STATUS_KNOWN_FAILURE : STATUS_FAILED;
        if (!endings[i].excuse)
            outcome_add_message(console->arena, console->current, NULL, 0, line);
        return true;
    }
    return false;
}

/* "[doctest] test cases: 3 | 2 passed | 1 failed | 0 skipped" */
static bool read_own_line(struct console_tally *console, const char *line)
{
    const char *text = str_after(line, "[doctest] ");
    const char *counts = text ? str_after(text, "test cases:") : NULL;
    const char *failed = counts ? strstr(counts, "passed |") : NULL;
    if (failed)
        console_tally_count(console, (size_t)number_leading(counts),
                            (size_t)number_leading(failed + strlen("passed |")));
    console->has_begun |= text != NULL;
    return text;
}

/* A document is believed only where real ctest has kept --no-exitcode in force. The exit status is
 * better evidence, since JUnit also counts the failures that may_fail() allows. */
static bool shows_hidden_failure(const struct observer *observer, const char *line)
{
    return observer->source == OUTPUT_RECORDED && observer->expected.launch &&
           (strstr(line, "<failure") || strstr(line, "<error") ||
            strstr(line, "test_case_success=\"false\"")) &&
           doctest_value(&observer->expected.launch->argv, DOCTEST_NO_EXIT_CODE);
}

static bool read_text(struct doctest_observer *self, const char *line)
{
    struct console_tally *console = &self->xml.console;
    const char *failure = str_or(strstr(line, ": ERROR: "), strstr(line, ": FATAL ERROR: "));
    if (str_ends(line, RULE)) {
        self->state = DOCTEST_BEFORE_NAME;
        self->heading_line = 0;
        buffer_truncate(&self->suite, 0);
        return str_equal(line, RULE);
    }
    if (console->current && failure) {
        const char *text = strstr(failure, "ERROR: ") + strlen("ERROR: ");
        console_tally_begin_message(console, line);
        buffer_add(&console->message, text);
        console->current->status = STATUS_FAILED;
        if (str_starts(text, "test case CRASHED: "))
            console_tally_crash(console);
        self->state = DOCTEST_IN_MESSAGE;
        return true;
    }
    if (console->current && strstr(line, ": SUCCESS: ")) {
        self->state = DOCTEST_IN_SUCCESS;
        return true;
    }
    console->has_closed_document |=
        str_equal(line, "</doctest>") || str_equal(line, "</testsuites>");
    console_tally_read_document(console, line);
    console->has_failed_document |= shows_hidden_failure(&self->xml.base, line);
    return read_own_line(console, line) || read_ending(console, line);
}

/* A heading has the case's place, perhaps its description and its suite, and then its name. */
static bool read_heading(struct doctest_observer *self, const char *line)
{
    struct arena *arena = self->xml.arena;
    const char *suite = str_after(line, "TEST SUITE: ");
    const char *name = str_after(line, "TEST CASE:  ");
    if (name || str_starts(line, "  Scenario:")) {
        console_tally_enter(&self->xml.console,
                            str_concat(arena, self->suite.data, str_or(name, line), ""),
                            self->heading_line);
        buffer_truncate(&self->subcase, 0);
        self->state = DOCTEST_AFTER_NAME;
    } else if (suite) {
        buffer_printf(&self->suite, "%s.", suite);
    } else if (str_ends(line, ":") && !str_starts(line, "DESCRIPTION: ")) {
        self->heading_line = (uint32_t)source_place_read(line, strlen(line) - 1).line;
    } else if (!str_starts(line, "DESCRIPTION: ")) {
        self->state = DOCTEST_IN_TEXT;
        return read_text(self, line);
    }
    return true;
}

/* Returns whether the line is doctest's. */
static bool read_line(struct doctest_observer *self, const char *line)
{
    struct console_tally *console = &self->xml.console;
    enum doctest_console_state state = self->state;
    if (state == DOCTEST_IN_TEXT)
        return read_text(self, line);
    if (state == DOCTEST_BEFORE_NAME)
        return read_heading(self, line);
    self->state = *line ? state : DOCTEST_IN_TEXT;
    if (state == DOCTEST_AFTER_NAME && *line) {
        buffer_printf(&self->subcase, "%s%s", self->subcase.length ? " / " : "\nin the section ",
                      line + strspn(line, " "));
    } else if (state == DOCTEST_IN_MESSAGE && *line) {
        buffer_printf(&console->message, "\n%s", line);
    } else if (state == DOCTEST_IN_MESSAGE) {
        buffer_add(&console->message, self->subcase.data);
        console_tally_end_message(console);
    }
    return true;
}

struct line_parts doctest_read_line(struct observer *observer, const char *line, size_t length)
{
    struct doctest_observer *self = (struct doctest_observer *)observer;
    /* While the report is being read, it is the only reporter, and `suite` is its own. */
    bool is_frameworks = !self->xml.tail.has_begun &&
                         read_line(self, xml_observer_clean_line(&self->xml, line, length));
    return xml_observer_take_line(&self->xml, is_frameworks, line, length);
}
