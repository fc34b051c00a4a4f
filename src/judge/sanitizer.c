#include "judge/sanitizer.h"

#include "base/bytes.h"
#include "base/number.h"
#include "base/text.h"

#include <string.h>

#define CUDA_PREFIX "========= "

enum {
    CITED_LINE_LIMIT = 300,
    TEXT_LIMIT = 24 * 1024, /* a frame of a template may take thousands */
    MOST_REPORTS = 100000,
    MOST_REPORTS_IN_A_LOG = 2000,
};

/* The lines of compute-sanitizer, or of valgrind about one process. Both have a great many kinds of
 * error, and gain more with each release. So an error is known by its shape, which is a heading
 * with indented details, and the checker's own count has the last word where it prints one. */
struct checker_output {
    struct buffer heading; /* the line that details would belong to; empty if there is none */
    bool has_banner;       /* compute-sanitizer has named itself, and so will sum up */
    bool is_over;          /* what valgrind still says of this process does not count */
};

/* The line at hand. */
struct line {
    const char *text; /* clean, and without its line break */
    const char *printing_case;
};

bool sanitizer_may_report(const char *lines, size_t length)
{
    return bytes_find(lines, length, "== ") || bytes_find(lines, length, "Sanitizer") ||
           bytes_find(lines, length, "runtime error: "); /* a colour may stand before it */
}

static bool holds_any(const char *text, const char *const *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(text, parts[i]))
            return true;
    return false;
}

/* What follows the name of one of LLVM's and GCC's sanitizers, or "". A program's own classes may
 * have names such as HtmlSanitizer. */
static const char *after_sanitizer_name(const char *line)
{
    static const char *const tools[] = {
        "AddressSanitizer",  "HWAddressSanitizer", "LeakSanitizer",
        "MemorySanitizer",   "ThreadSanitizer",    "UndefinedBehaviorSanitizer",
        "RealtimeSanitizer", "TypeSanitizer",      "NumericalStabilitySanitizer"};
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        const char *at = strstr(line, tools[i]);
        if (at && (at == line || !str_is_word(at[-1])))
            return at + strlen(tools[i]);
    }
    return "";
}

/* UBSan puts a place first: "FILE:LINE:COLUMN", "(MODULE+0xOFFSET)" or "<unknown>". */
static bool opens_undefined_behaviour(const char *line)
{
    const char *end = strstr(line, SANITIZER_UNDEFINED);
    const char *number = end;
    while (number && number > line && str_is_digit(number[-1]))
        number--;
    return end && ((number < end && number > line && number[-1] == ':') ||
                   bytes_find(line, (size_t)(end - line), "+0x") ||
                   strstr(line, "<unknown>" SANITIZER_UNDEFINED));
}

static bool opens_llvm_report(const char *line)
{
    static const char *const levels[] = {"ERROR: ", "WARNING: ", "SUMMARY: "};
    const char *rest = after_sanitizer_name(line);
    for (size_t i = 0; str_starts(rest, ": ") && i < COUNT_OF(levels); i++)
        if (bytes_find(line, (size_t)(rest - line), levels[i]))
            return true;
    return str_starts(rest, ":DEADLYSIGNAL") || str_starts(rest, " has encountered a fatal error");
}

bool sanitizer_opens_report(const char *line)
{
    return opens_undefined_behaviour(line) || opens_llvm_report(line);
}

/* What follows "==PID== " or "==TIME PID== ", or NULL. */
static const char *after_valgrind_prefix(const char *line, int *process)
{
    for (const char *at = line; (at = strstr(at, "==")); at++) {
        const char *id = at + 2;
        size_t stamp = strspn(id, DIGITS ":.");
        id += stamp > 0 && id[stamp] == ' ' ? stamp + 1 : 0;
        size_t digits = strspn(id, DIGITS);
        const char *rest = digits > 0 ? str_after(id + digits, "== ") : NULL;
        if (rest) {
            *process = number_leading(id);
            return rest;
        }
    }
    return NULL;
}

/* A test's own heading, as in "========= Invalid input =========", has no such prefix. */
static const char *after_cuda_prefix(const char *line)
{
    const char *at = strstr(line, CUDA_PREFIX);
    return at && (at == line || at[-1] != '=') && !str_ends(line, "===") ? at + strlen(CUDA_PREFIX)
                                                                         : NULL;
}

/* The number of errors that the line sums up, or -1. racecheck fails a program for any hazard, also
 * for one that it calls a warning. */
static int count_in_summary(const char *line)
{
    static const char *const leads[] = {"== ERROR SUMMARY: ", "== RACECHECK SUMMARY: "};
    for (size_t i = 0; i < COUNT_OF(leads); i++) {
        const char *lead = strstr(line, leads[i]);
        if (lead && str_is_digit(lead[strlen(leads[i])]))
            return number_leading(lead + strlen(leads[i]));
    }
    const char *warnings = str_after(after_sanitizer_name(line), ": reported ");
    return warnings ? number_leading(warnings) : -1;
}

/* The report that further lines of this case continue, or NULL. */
static struct sanitizer_report *open_report(const struct sanitizer_reader *self, struct line line)
{
    struct sanitizer_report *last = self->reports.count > 0 ? VEC_LAST(&self->reports) : NULL;
    return last && str_equal(last->printing_case, line.printing_case) ? last : NULL;
}

/* `heading` is the earlier line that opens the report, or NULL if this one does. Returns NULL if
 * the report is not kept. It takes the place of a doubtful one. */
static struct sanitizer_report *add_report(struct sanitizer_reader *self, struct line line,
                                           const char *heading, const struct checker_output *source)
{
    struct arena *arena = self->arena;
    bool takes_more = self->file && !strstr(line.text, "SUMMARY: ");
    if (open_report(self, line) && open_report(self, line)->is_doubtful)
        self->reports.count--;
    if ((open_report(self, line) && !takes_more) ||
        self->reports.count >= (self->file ? MOST_REPORTS_IN_A_LOG : MOST_REPORTS))
        return NULL;
    struct sanitizer_report report = {
        .line = text_one_line(arena, str_trim(arena, str_or(heading, line.text)), CITED_LINE_LIMIT),
        .printing_case = str_copy(arena, line.printing_case),
        .file = self->file,
        .text = buffer_new(arena),
        .is_summary = count_in_summary(line.text) > 0,
        .source = source};
    if (heading)
        buffer_printf(&report.text, "%s\n", heading);
    VEC_PUSH(arena, &self->reports, report);
    return VEC_LAST(&self->reports);
}

/* A summary inside a case is that of a child, which has inherited its parent's count. */
static void add_summary(struct sanitizer_reader *self, struct line line,
                        const struct checker_output *source)
{
    if (count_in_summary(line.text) > 0 && !line.printing_case)
        add_report(self, line, NULL, source);
}

static void retract(struct sanitizer_reader *self, const struct checker_output *source,
                    bool only_doubtful)
{
    size_t kept = 0;
    VEC_EACH (report, &self->reports)
        if (report->source != source || (only_doubtful && !report->is_doubtful))
            self->reports.items[kept++] = *report;
    self->reports.count = kept;
}

/* `is_new` says that a process starts here, whose id an earlier one may have had. */
static struct checker_output *source_named(struct sanitizer_reader *self, const char *name,
                                           bool is_new)
{
    struct checker_output *source = is_new ? NULL : map_get(&self->sources, name);
    if (!source) {
        source = ARENA_NEW(self->arena, struct checker_output);
        source->heading = buffer_new(self->arena);
        map_put(self->arena, &self->sources, str_copy(self->arena, name), source);
    }
    return source;
}

static void set_heading(struct checker_output *source, const char *line)
{
    buffer_truncate(&source->heading, 0);
    buffer_add(&source->heading, line);
}

/* valgrind shows a stack for these too. Where its options make one an error, its summary tells. */
static bool is_valgrind_error(const char *heading, struct line line)
{
    static const char *const others[] = {
        "== Process terminating", "== Warning: ",         "== Open ",
        " was created",           " are still reachable", " are indirectly lost"};
    /* Inside a case, leaks are those of a forked child, which frees nothing. */
    return *heading && !holds_any(heading, others, COUNT_OF(others)) &&
           !(line.printing_case && strstr(heading, " in loss record "));
}

/* A process that dies inside a case, while the program goes on, is a death test's child. */
static void excuse_death(struct sanitizer_reader *self, struct checker_output *source,
                         struct line line)
{
    source->is_over = true;
    if (self->file)
        retract(self, source, false);
    else if (open_report(self, line) && open_report(self, line)->source == source)
        self->reports.count--;
}

static void read_valgrind(struct sanitizer_reader *self, struct checker_output *source,
                          struct line line, const char *said)
{
    static const char *const second_lines[] = {"Locks held", "Observed (incorrect) order"};
    const char *heading = source->heading.data;
    int errors = count_in_summary(line.text);
    if (errors >= 0) {
        source->is_over = true; /* it may go on to repeat the errors */
        if (errors == 0)
            retract(self, source, false);
        add_summary(self, line, source);
    } else if (str_starts(said, "Process terminating with default action") &&
               (line.printing_case || self->has_cases)) {
        excuse_death(self, source, line);
    } else if (str_starts(said, "   at 0x")) {
        if (is_valgrind_error(heading, line))
            add_report(self, line, heading, source);
        set_heading(source, "");
    } else if (!*said && !strstr(heading, ": lock order ")) { /* whose stack follows a gap */
        set_heading(source, "");
    } else if (*said && *said != ' ' && !holds_any(said, second_lines, COUNT_OF(second_lines))) {
        set_heading(source, line.text);
    }
}

/* A doubtful report stands only if there are errors, and no surer report accounts for them. The
 * sure ones always stand, since they may be those of another rank. */
static void settle_doubts(struct sanitizer_reader *self, const struct checker_output *source,
                          int errors)
{
    bool are_needed = errors > 0;
    VEC_EACH (report, &self->reports)
        are_needed &= report->source != source || report->is_doubtful;
    VEC_EACH (report, &self->reports)
        report->is_doubtful &= !are_needed;
    retract(self, source, true);
}

/* A heading without details may be a test's own, so it counts only where a summary is coming that
 * can take it back. Whether a warning counts depends on the tool, and the summary tells that too.
 */
static void read_cuda(struct sanitizer_reader *self, struct checker_output *source,
                      struct line line, const char *said)
{
    static const char *const remarks[] = {"COMPUTE-SANITIZER", " SUMMARY: ", "Target application",
                                          "process didn't terminate"};
    static const char *const warnings[] = {"= Warning", "= Info"};
    const char *heading = source->heading.data;
    int errors = count_in_summary(line.text);
    if (errors >= 0)
        settle_doubts(self, source, errors);
    add_summary(self, line, source);
    source->has_banner = errors < 0 && (source->has_banner || str_equal(said, remarks[0]));
    if (holds_any(said, remarks, COUNT_OF(remarks))) {
        set_heading(source, "");
    } else if (*said && !str_starts(said, "  ")) {
        struct sanitizer_report *report =
            source->has_banner ? add_report(self, line, NULL, source) : NULL;
        if (report)
            report->is_doubtful = true;
        set_heading(source, line.text);
    } else if (*heading) {
        struct sanitizer_report *report = add_report(self, line, heading, source);
        if (report)
            report->is_doubtful = holds_any(heading, warnings, COUNT_OF(warnings));
        set_heading(source, "");
    }
}

static const char *clean_line(struct arena *arena, const char *bytes, size_t length)
{
    const char *text = text_clean(arena, str_slice(arena, bytes, length));
    return str_slice(arena, text, strcspn(text, "\n"));
}

static void read_line(struct sanitizer_reader *self, struct arena *scratch, struct line line)
{
    int process = 0;
    const char *by_valgrind = after_valgrind_prefix(line.text, &process);
    const char *by_cuda = after_cuda_prefix(line.text);
    if (sanitizer_opens_report(line.text)) {
        add_report(self, line, NULL, NULL);
    } else if (by_valgrind) {
        struct checker_output *source = source_named(self, str_format(scratch, "%d", process),
                                                     str_starts(by_valgrind, "Command: "));
        if (!source->is_over)
            read_valgrind(self, source, line, by_valgrind);
    } else if (by_cuda) {
        read_cuda(self, source_named(self, "", false), line, by_cuda);
    } else {
        add_summary(self, line, NULL);
    }
}

void sanitizer_read(struct sanitizer_reader *reader, const char *line, size_t length,
                    const char *printing_case)
{
    struct line current = {.printing_case = printing_case};
    if (reader->inner && sanitizer_has_inner_mark(line, length))
        reader = reader->inner;
    if (sanitizer_may_report(line, length)) {
        struct arena scratch = {0};
        current.text = clean_line(&scratch, line, length);
        read_line(reader, &scratch, current);
        arena_free(&scratch);
    }
    struct sanitizer_report *report = open_report(reader, current);
    if (report && report->text.length + length <= TEXT_LIMIT)
        buffer_add_bytes(&report->text, line, length);
}

bool sanitizer_has_inner_mark(const char *line, size_t length)
{
    return bytes_find(line, length, SANITIZER_INNER_MARK) ||
           bytes_find(line, length, "\"sanitizer_report\":\"");
}

bool sanitizer_needs_inner_mark(const char *line, size_t length)
{
    if (!sanitizer_may_report(line, length) || sanitizer_has_inner_mark(line, length))
        return false;
    struct arena scratch = {0};
    const char *text = text_clean(&scratch, str_slice(&scratch, line, length));
    bool is_part = sanitizer_opens_report(text) || after_valgrind_prefix(text, &(int){0}) ||
                   after_cuda_prefix(text) || count_in_summary(text) >= 0;
    arena_free(&scratch);
    return is_part;
}

/* With its line break, if it has one. */
static size_t line_length(const char *text)
{
    size_t length = strcspn(text, "\n");
    return length + (text[length] != '\0');
}

sanitizer_reports sanitizer_find_all(struct arena *arena, const char *output)
{
    struct sanitizer_reader reader = {.arena = arena, .file = ""};
    if (sanitizer_may_report(output, strlen(output)))
        for (const char *line = output; *line; line += line_length(line))
            sanitizer_read(&reader, line, line_length(line), NULL);
    return reader.reports;
}

const char *sanitizer_drop_shadow(struct arena *arena, const char *output)
{
    for (const char *start; (start = strstr(output, "Shadow bytes around the buggy address:"));) {
        const char *end = start;
        while (str_starts(end, "Shadow byte") || str_starts(end, "  ") || str_starts(end, "=>"))
            end += line_length(end);
        output = str_format(arena, "%.*s%s", (int)(start - output), output, end);
    }
    return output;
}

bool sanitizer_is_remark(const char *line, size_t length)
{
    struct arena scratch = {0};
    const char *text = clean_line(&scratch, line, length);
    int errors = count_in_summary(text);
    bool is_remark = errors == 0 || (errors < 0 && after_valgrind_prefix(text, &(int){0}) &&
                                     !opens_llvm_report(text));
    arena_free(&scratch);
    return is_remark;
}
