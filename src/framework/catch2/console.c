/* Reads the lines of Catch2's console reporter. */
#include "framework/catch2/observer.h"

#include <stdlib.h>

#include "base/bytes.h"
#include "base/number.h"
#include "framework/catch2/options.h"

enum {
    RULE_LENGTH = 79,
    SECTION_INDENT = 2,
    LONGEST_HEADING = 16 * 1024,
};

/* Output without a line break may stand before a rule. */
static bool ends_with_rule(const char *line, char c)
{
    size_t length = strlen(line);
    size_t count = 0;
    while (count < length && line[length - count - 1] == c)
        count++;
    /* That may end in the same character, and version 3 rounds the coloured parts of the last rule.
     */
    return count >= RULE_LENGTH;
}

/* A heading has the case's name and then those of its sections, each of them wrapped. Where no
 * expected case tells them apart, a section shows by its indentation. */
static char *find_end_of_name(struct expected_cases *cases, char *heading)
{
    for (char *end = heading + strlen(heading); end > heading; end--) {
        if (*end != '\n')
            continue;
        *end = '\0';
        size_t place = expected_cases_find(cases, heading, 0);
        *end = '\n';
        if (place != CATALOG_NONE)
            return end;
    }
    char *end = strchr(heading, '\n');
    while (end[1] && strspn(end + 1, " ") != SECTION_INDENT)
        end = strchr(end + 1, '\n');
    return end;
}

static void enter_case(struct catch2_observer *self)
{
    struct xml_observer *xml = &self->xml;
    char *end = find_end_of_name(&xml->cases, self->heading.data);
    *end = '\0';
    str_list lines = str_split(xml->arena, self->heading.data, "\n");
    VEC_EACH (line, &lines)
        *line = str_trim(xml->arena, *line);
    xml->console.has_wrapped_name |= lines.count > 1;
    console_tally_enter(&xml->console, str_join(xml->arena, &lines, " "), 0);
    buffer_truncate(&self->section, 0);
    for (const char *line = end + 1; *line; line += strcspn(line, "\n") + 1) {
        line += strspn(line, " ");
        buffer_printf(&self->section, "%s%.*s", self->section.length ? " / " : "\nin the section ",
                      (int)strcspn(line, "\n"), line);
    }
}

/* Where "0.002 s: NAME" starts, which may follow output without a line break; or `length`. */
static size_t find_duration(const char *line, size_t length)
{
    const char *unit = bytes_find(line, length, " s: ");
    const char *start = unit;
    while (start && start > line &&
           (str_is_digit(start[-1]) || (start[-1] == '.' && unit - start == 3)))
        start--;
    return start && unit - start >= 5 && unit[-4] == '.' ? (size_t)(start - line) : length;
}

static void give_back(struct catch2_observer *self, struct buffer *lines)
{
    const struct observer_sink *sink = &self->xml.base.sink;
    for (const char *line = lines->data; *line; line += strcspn(line, "\n") + 1) {
        size_t own = find_duration(line, strcspn(line, "\n") + 1);
        xml_observer_take_line(&self->xml, own == 0, line, own);
        sink->reclaim(sink->context, line, own);
    }
    buffer_truncate(lines, 0);
}

static void end_heading(struct catch2_observer *self)
{
    give_back(self, &self->heading);
    give_back(self, &self->place);
    self->state = CATCH2_IN_TEXT;
}

static bool is_assertion(const char *line)
{
    return str_ends(line, ": FAILED:") || str_ends(line, ": SKIPPED:") ||
           str_ends(line, ": PASSED:") || str_ends(line, ": FAILED - but was ok:");
}

/* A heading is a rule, names, a rule, a place and a row of dots. A case can print rules too, so
 * only the dots show that it was one. Returns whether the line may be part of it. */
static bool read_heading(struct catch2_observer *self, const char *line)
{
    if (ends_with_rule(line, '.') && self->heading.length > 0) {
        enter_case(self);
        buffer_truncate(&self->heading, 0);
        buffer_truncate(&self->place, 0);
        self->state = CATCH2_IN_TEXT;
    } else if (ends_with_rule(line, '-')) {
        give_back(self, &self->heading);
        buffer_add(&self->heading, self->place.data);
        buffer_truncate(&self->place, 0);
        return !line[strspn(line, "-")];
    } else if (*line && !ends_with_rule(line, '=') && !is_assertion(line) &&
               self->place.length < LONGEST_HEADING) {
        buffer_printf(&self->place, "%s\n", line);
    } else {
        end_heading(self);
        return false;
    }
    return true;
}

/* Indented lines are the wrapped parts of one text. */
static bool read_message(struct catch2_observer *self, const char *line)
{
    struct console_tally *console = &self->xml.console;
    bool is_indented = *line == ' ';
    if (!*line) {
        if (console->current->status != STATUS_SKIPPED)
            buffer_add(&console->message, self->section.data);
        console_tally_end_message(console);
        self->state = CATCH2_IN_TEXT;
    } else if (str_equal(line, "due to a fatal error condition:")) {
        console_tally_crash(console);
    } else if (is_indented && self->continues_indented) {
        buffer_printf(&console->message, " %s", line + strspn(line, " "));
    } else if (!str_starts(line, "explicitly with message") &&
               !strstr(line, "{Unknown expression")) {
        buffer_printf(&console->message, "\n%s", line);
    }
    self->continues_indented = is_indented;
    return true;
}

static bool read_assertion(struct catch2_observer *self, const char *line)
{
    struct console_tally *console = &self->xml.console;
    struct outcome *current = console->current;
    bool has_failed = str_ends(line, ": FAILED:");
    bool is_skip = str_ends(line, ": SKIPPED:");
    if (!current || !is_assertion(line))
        return false;
    self->state = CATCH2_IN_OTHER_ASSERTION;
    if (!has_failed && !(is_skip && current->status == STATUS_PASSED))
        return true;
    if (has_failed && current->status == STATUS_SKIPPED)
        current->message = current->file = NULL;
    current->reason = has_failed ? catch2_expected_failure(current->tags) : NULL;
    current->status = is_skip           ? STATUS_SKIPPED
                      : current->reason ? STATUS_KNOWN_FAILURE
                                        : STATUS_FAILED;
    current->counts_as_skip = is_skip;
    console_tally_begin_message(console, line);
    self->state = CATCH2_IN_MESSAGE;
    self->continues_indented = false;
    return true;
}

/* The number before `label` among the fields of "test cases: 3 | 1 passed | 2 failed". */
static size_t read_count(const char *line, const char *label)
{
    for (const char *field = line; (field = strchr(field, '|')); field++) {
        const char *number = field + 1 + strspn(field + 1, " ");
        const char *rest = str_after(number + strspn(number, DIGITS), label);
        if (rest && strchr("|", rest[strspn(rest, " ")]))
            return (size_t)number_leading(number);
    }
    return 0;
}

/* The report tells which sections passed. Here only the totals of a single case can. */
static void pass_partly_skipped(struct catch2_observer *self)
{
    const struct console_tally *console = &self->xml.console;
    struct outcome *only =
        console->total == 1 && console->outcomes.count == 1 ? console->outcomes.items[0] : NULL;
    if (only && only->status == STATUS_SKIPPED && self->section.length > 0) {
        only->status = STATUS_PASSED;
        only->message = only->file = NULL;
    }
}

static bool read_summary(struct catch2_observer *self, const char *line)
{
    struct console_tally *console = &self->xml.console;
    const char *counts = str_after(line, "test cases: ");
    const char *passed = str_starts(line, "All tests passed (") ? strstr(line, " in ") : NULL;
    const char *number = counts   ? counts + strspn(counts, " ")
                         : passed ? passed + strlen(" in ")
                                  : "";
    size_t total = (size_t)number_leading(number);
    if (!counts && !passed && !str_equal(line, "No tests ran")) {
        self->state = CATCH2_IN_TEXT;
        if (str_starts(line, "assertions: ") && read_count(line, " passed") > 0)
            pass_partly_skipped(self);
        return str_starts(line, "assertions: ");
    }
    console_tally_count(console, self->has_run_others ? 0 : total, read_count(line, " failed"));
    console->tolerated = read_count(line, " failed as expected");
    console->tolerance = "Catch2's [!mayfail] or [!shouldfail]";
    console->explains_status = total > 0 && read_count(line, " skipped") == total;
    return true;
}

/* Of the reporters that are no console. */
static bool closes_document(const char *line)
{
    static const char *const closings[] = {"</Catch>",
                                           "</Catch2TestRun>",
                                           "</testsuites>",
                                           "</testExecutions>",
                                           "##teamcity[testSuiteFinished ",
                                           "test cases: ",
                                           "All tests passed (",
                                           "No tests ran"};
    for (size_t i = 0; i < COUNT_OF(closings); i++)
        if (strstr(line, closings[i]))
            return true;
    return str_starts(line, "1..") || ((strstr(line, "Passed ") || strstr(line, "Failed ")) &&
                                       strstr(line, " test case") && strstr(line, "assertion"));
}

/* Discovery leaves a '~' at the start of a name as it is, so that test runs all the other cases. */
static bool negates_its_case(const struct catch2_observer *self, const char *filters)
{
    const struct xml_observer *xml = &self->xml;
    return filters[*filters == '"'] == '~' && xml->base.expected.cases.count == 1 &&
           *expected_cases_outcome(&xml->cases, 0).name == '~';
}

static bool read_text(struct catch2_observer *self, const char *line)
{
    struct console_tally *console = &self->xml.console;
    const char *filters = str_after(line, "Filters: ");
    const char *seed = str_after(line, "Randomness seeded to: ");
    if (ends_with_rule(line, '-') || ends_with_rule(line, '=')) {
        self->state = str_ends(line, "-") ? CATCH2_IN_HEADING : CATCH2_IN_SUMMARY;
        return !line[strspn(line, "-=")];
    }
    if (seed && self->xml.base.seed == 0)
        self->xml.base.seed = (uint32_t)strtoul(seed, NULL, 10);
    if (filters || seed) {
        self->has_run_others |= filters && negates_its_case(self, filters);
        console->has_begun = true;
        return true;
    }
    console->has_closed_document |= closes_document(line);
    console_tally_read_document(console, line);
    return read_assertion(self, line) || ends_with_rule(line, '~') ||
           str_ends(line, " host application.") || str_equal(line, "Run with -? for options") ||
           str_starts(line, "No test cases matched '");
}

/* Returns whether the line is Catch2's. */
static bool read_line(struct catch2_observer *self, const char *line)
{
    switch (self->state) {
    case CATCH2_IN_HEADING:
        return read_heading(self, line) || read_text(self, line);
    case CATCH2_IN_MESSAGE:
        return read_message(self, line);
    case CATCH2_IN_OTHER_ASSERTION:
        self->state = *line ? self->state : CATCH2_IN_TEXT;
        return true;
    case CATCH2_IN_SUMMARY:
        return read_summary(self, line) || read_text(self, line);
    default:
        return read_text(self, line);
    }
}

struct line_parts catch2_read_line(struct observer *observer, const char *line, size_t length)
{
    struct catch2_observer *self = (struct catch2_observer *)observer;
    struct xml_observer *xml = &self->xml;
    if (xml->has_no_console)
        return xml_observer_take_line(xml, false, line, length);
    bool is_frameworks = read_line(self, xml_observer_clean_line(xml, line, length));
    size_t own = is_frameworks ? 0 : find_duration(line, length);
    return xml_observer_take_line(xml, own == 0, line, own);
}

struct conclusion catch2_conclude(struct observer *observer, const char *report)
{
    struct xml_observer *xml = (struct xml_observer *)observer;
    const struct launch *launch = observer->expected.launch;
    const struct catch2_arguments arguments =
        catch2_parse(xml->arena, launch ? &launch->argv : &(str_list){0});
    const struct catch2_reporters reporters = catch2_reporters(xml->arena, &arguments);
    end_heading((struct catch2_observer *)observer);
    return xml_observer_conclude(xml, report, reporters.kind, reporters.its_file);
}
