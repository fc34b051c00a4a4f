#include "framework/boost_test/line.h"

#include "base/number.h"

/* What may follow "FILE(LINE): ". A name comes next, if the row says what ends it. */
static const struct {
    const char *start;
    const char *name_end;
    enum boost_line_kind kind;
    enum boost_unit_kind unit;
} entries[] = {
    {"Entering test case \"", "\"", BOOST_LINE_ENTER, BOOST_CASE},
    {"Leaving test case \"", "\"", BOOST_LINE_LEAVE, BOOST_CASE},
    {"Test case \"", "\" is skipped because ", BOOST_LINE_SKIP, BOOST_CASE},
    {"Entering test suite \"", "\"", BOOST_LINE_ENTER, BOOST_SUITE},
    {"Leaving test suite \"", "\"", BOOST_LINE_LEAVE, BOOST_SUITE},
    {"Test suite \"", "\" is skipped because ", BOOST_LINE_SKIP, BOOST_SUITE},
    {"Entering test module \"", "\"", BOOST_LINE_ENTER, BOOST_MODULE},
    {"Leaving test module \"", "\"", BOOST_LINE_LEAVE, BOOST_MODULE},
    {"error: in \"", "\": ", BOOST_LINE_ERROR, BOOST_CASE},
    {"fatal error: in \"", "\": ", BOOST_LINE_FATAL_ERROR, BOOST_CASE},
    {"warning: in \"", "\": ", BOOST_LINE_WARNING, BOOST_CASE},
    {"info: ", NULL, BOOST_LINE_SUCCESS, BOOST_CASE},
    {"last checkpoint", NULL, BOOST_LINE_CHECKPOINT, BOOST_CASE},
};

/* Lines without a place, by how they start and end. */
static const struct {
    const char *start;
    const char *end;
    enum boost_line_kind kind;
} others[] = {
    {"Running ", " test case...", BOOST_LINE_BEGIN},
    {"Running ", " test cases...", BOOST_LINE_BEGIN},
    {"Test cases order is shuffled using seed: ", "", BOOST_LINE_SEED},
    {"Test case ", " did not check any assertions", BOOST_LINE_REMARK},
    {"Test case ", " has fewer failures than expected", BOOST_LINE_REMARK},
    {"Including test ", "", BOOST_LINE_REMARK},
    {"Test is aborted", "", BOOST_LINE_REMARK},
    {"*** No errors detected", "", BOOST_LINE_PASSED},
    {"*** The test ", "; see standard output for details", BOOST_LINE_FAILED},
    {"*** Errors were detected in the test ", "", BOOST_LINE_FAILED},
    {"Test module \"", "\" has passed", BOOST_LINE_PASSED},
    {"Test module \"", "\" has passed with:", BOOST_LINE_PASSED},
    {"Test module \"", " with:", BOOST_LINE_FAILED},
    {"Failure occurred in a following context:", "", BOOST_LINE_DETAIL},
    {"Mismatch at position ", "", BOOST_LINE_DETAIL},
    {"Collections size mismatch: ", "", BOOST_LINE_DETAIL},
    {"Bitwise comparison failed", "", BOOST_LINE_DETAIL},
    {"Failure at position ", "", BOOST_LINE_DETAIL},
    {"Operands ", "", BOOST_LINE_DETAIL},
    {"  ", "", BOOST_LINE_DETAIL},
};

/* A unit's name may hold a quote, but the time after it cannot. */
static bool read_entry(struct arena *arena, const char *text, struct boost_line *line)
{
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        const char *rest = str_after(text, entries[i].start);
        const char *mark = entries[i].name_end;
        const char *end = !rest || !mark ? rest : mark[1] ? strstr(rest, mark) : strrchr(rest, '"');
        if (!end)
            continue;
        *line = (struct boost_line){.kind = entries[i].kind,
                                    .unit = entries[i].unit,
                                    .name = str_slice(arena, rest, (size_t)(end - rest)),
                                    .text = end + strlen(str_or(mark, ""))};
        return true;
    }
    return false;
}

static bool read_placed_entry(struct arena *arena, const char *text, struct boost_line *line)
{
    for (const char *end = text; (end = strstr(end, "): ")); end++) {
        const char *digits = end;
        while (digits > text && str_is_digit(digits[-1]))
            digits--;
        if (digits == end || digits == text || digits[-1] != '(' ||
            !read_entry(arena, end + strlen("): "), line))
            continue;
        line->file = str_slice(arena, text, (size_t)(digits - 1 - text));
        line->number = number_leading(digits);
        return true;
    }
    return false;
}

/* "*** 2 failures are detected in the test module", or the first element of the report as XML. */
static enum boost_line_kind read_verdict(const char *text)
{
    const char *count = str_after(text, "*** ");
    const char *xml = strstr(text, "<TestResult><TestSuite ");
    const char *result = xml ? strstr(xml, " result=\"") : NULL;
    if (result)
        return str_starts(result, " result=\"passed\"") ? BOOST_LINE_PASSED : BOOST_LINE_FAILED;
    return count && str_is_digit(*count) && strstr(count, " in the test module \"")
               ? BOOST_LINE_FAILED
               : BOOST_LINE_TEXT;
}

struct boost_line boost_line_read(struct arena *arena, const char *line)
{
    struct boost_line read = {.kind = read_verdict(line), .text = line};
    /* The module has no place. */
    const char *module =
        str_or(strstr(line, "Entering test module \""), strstr(line, "Leaving test module \""));
    if (read.kind != BOOST_LINE_TEXT || read_placed_entry(arena, line, &read) ||
        (module && read_entry(arena, module, &read)))
        return read;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (str_starts(line, others[i].start) && str_ends(line, others[i].end))
            return (struct boost_line){.kind = others[i].kind, .text = line};
    return read;
}

double boost_line_seconds(const struct boost_line *line)
{
    double count = number_leading_seconds(str_after(line->text, "; testing time: "));
    return count / (str_ends(line->text, "ms") ? 1e3 : 1e6);
}
