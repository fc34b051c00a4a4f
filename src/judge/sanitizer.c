#include "judge/sanitizer.h"

#include "base/bytes.h"
#include "base/number.h"
#include "base/text.h"

#include <string.h>

#define UNDEFINED_BEHAVIOUR ": runtime error: "
#define COMPUTE_SANITIZER "========= "

enum {
    CITED_LINE_LIMIT = 300,
    TEXT_LIMIT = 8192,
    MOST_REPORTS = 100000,
};

bool sanitizer_may_report(const char *lines, size_t length)
{
    return bytes_find(lines, length, "== ") || bytes_find(lines, length, "Sanitizer") ||
           bytes_find(lines, length, "runtime error: "); /* a colour may stand before it */
}

static bool starts_with_any(const char *text, const char *const *starts, size_t count)
{
    for (size_t i = 0; text && i < count; i++)
        if (str_starts(text, starts[i]))
            return true;
    return false;
}

/* What follows "==PID== ", or NULL. */
static const char *after_valgrind_prefix(const char *line, int *process)
{
    for (const char *at = line; (at = strstr(at, "==")); at++) {
        size_t digits = strspn(at + 2, DIGITS);
        const char *rest = digits > 0 ? str_after(at + 2 + digits, "== ") : NULL;
        if (rest) {
            *process = number_leading(at + 2);
            return rest;
        }
    }
    return NULL;
}

static bool opens_valgrind_report(const char *text, bool is_in_case)
{
    static const char *const openings[] = {"Invalid ",
                                           "Conditional jump or move",
                                           "Use of uninitialised",
                                           "Syscall param ",
                                           "Mismatched ",
                                           "Source and destination overlap",
                                           "Argument '",
                                           "Jump to the invalid address",
                                           "Uninitialised byte",
                                           "Unaddressable byte",
                                           "Possible data race",
                                           "Conflicting "};
    /* Inside a case, leaks are those of a forked child, which frees nothing. */
    return starts_with_any(text, openings, COUNT_OF(openings)) ||
           (text && !is_in_case && strstr(text, "are definitely lost in loss record"));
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
    const char *end = strstr(line, UNDEFINED_BEHAVIOUR);
    const char *number = end;
    while (number && number > line && str_is_digit(number[-1]))
        number--;
    return end && ((number < end && number > line && number[-1] == ':') ||
                   bytes_find(line, (size_t)(end - line), "+0x") ||
                   strstr(line, "<unknown>" UNDEFINED_BEHAVIOUR));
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

/* A test's own heading, as in "========= Invalid input =========", is none. */
static bool opens_cuda_report(const char *line)
{
    static const char *const cuda[] = {"Invalid ",
                                       "Uninitialized ",
                                       "Program hit ",
                                       "Leaked ",
                                       "Error: Race ",
                                       "ERROR: Race ",
                                       "Error: Potential ",
                                       "Barrier error",
                                       "Warpsync error",
                                       "Malloc/Free error",
                                       "Use-after-free",
                                       "Use-before-alloc",
                                       "Out-of-range ",
                                       "Misaligned ",
                                       "Illegal ",
                                       "Stack overflow",
                                       "Host API memory access error"};
    const char *prefix = strstr(line, COMPUTE_SANITIZER);
    return prefix && !str_ends(line, "===") &&
           starts_with_any(prefix + strlen(COMPUTE_SANITIZER), cuda, COUNT_OF(cuda));
}

/* The number of errors that the line sums up, or -1. */
static int count_in_summary(const char *line)
{
    static const char *const leads[] = {"== ERROR SUMMARY: ", " hazards displayed (",
                                        " hazard displayed ("};
    for (size_t i = 0; i < COUNT_OF(leads); i++) {
        const char *lead = strstr(line, leads[i]);
        if (lead && str_is_digit(lead[strlen(leads[i])]))
            return number_leading(lead + strlen(leads[i]));
    }
    const char *warnings = str_after(after_sanitizer_name(line), ": reported ");
    return warnings ? number_leading(warnings) : -1;
}

/* Two things take a report of valgrind's back. A process that dies inside a case and is not the
 * program is a death test's child. And its options can say that a kind of leak is no error. */
static bool retracts(const char *text, int errors, const char *printing_case)
{
    return printing_case ? text && str_starts(text, "Process terminating with default action")
                         : errors == 0;
}

void sanitizer_read(struct arena *arena, sanitizer_reports *reports, const char *line,
                    size_t length, const char *printing_case)
{
    struct sanitizer_report *last = reports->count > 0 ? VEC_LAST(reports) : NULL;
    bool has_one = last && str_equal(last->printing_case, printing_case);
    if (has_one && last->text.length + length <= TEXT_LIMIT)
        buffer_add_bytes(&last->text, line, length);
    if (!sanitizer_may_report(line, length) || reports->count >= MOST_REPORTS)
        return;
    struct arena scratch = {0};
    const char *text = str_trim(&scratch, text_clean(&scratch, str_slice(&scratch, line, length)));
    struct sanitizer_report report = {0};
    const char *valgrinds = after_valgrind_prefix(text, &report.process);
    int errors = count_in_summary(text);
    report.is_summary = errors > 0 && !printing_case;
    if (has_one && last->process != 0 && last->process == report.process &&
        retracts(valgrinds, errors, printing_case)) {
        reports->count--;
    } else if (!has_one && (report.is_summary || opens_undefined_behaviour(text) ||
                            opens_valgrind_report(valgrinds, printing_case) ||
                            opens_llvm_report(text) || opens_cuda_report(text))) {
        report.line = text_one_line(arena, str_copy(arena, text), CITED_LINE_LIMIT);
        report.printing_case = str_copy(arena, printing_case);
        report.text = buffer_new(arena);
        buffer_add_bytes(&report.text, line, length);
        VEC_PUSH(arena, reports, report);
    }
    arena_free(&scratch);
}
