#include "framework/gtest/console.h"

#include "base/bytes.h"
#include "base/number.h"
#include "base/source_place.h"
#include "base/text.h"
#include "framework/gtest/filter.h"
#include "framework/gtest/report.h"
#include "os/image.h"

#define SUITE_FAILURE ": SetUpTestSuite or TearDownTestSuite"
#define FILTER_NOTE "Note: Google Test filter = "
#define STREAM_WARNING "stream_result_to: failed to stream to "
#define MARK_WARNING "Failed to remove premature exit filepath "
#define FAILURE_LABEL ": Failure\n"
#define MSVC_FAILURE_LABEL ": error: "
#define SKIP_LABEL ": Skipped\n"
#define TYPE_NOTE ", where TypeParam = "
#define VALUE_NOTE " GetParam() = "

enum marker_kind {
    MARKER_RUN,
    MARKER_OK,
    MARKER_FAILED,
    MARKER_SKIPPED,
    MARKER_BANNER,
    MARKER_SECTION,
    MARKER_PASSED,
    MARKER_DISABLED,
    MARKER_NONE,
};

static const char *const marker_texts[MARKER_NONE] = {
    "[ RUN      ]", "[       OK ]", "[  FAILED  ]", "[  SKIPPED ]",
    "[==========]", "[----------]", "[  PASSED  ]", "[ DISABLED ]",
};

enum {
    MARKER_LENGTH = 12,
    LONGEST_MARKER_LINE = 8192,
    /* A test can print markers without end. */
    FIRST_ROOM = 64 * 1024 * 1024,
    ROOM_PER_CASE = 4 * (EXCERPT_HEAD + EXCERPT_TAIL),
    RECORD_OVERHEAD = 128,
};

struct gtest_console gtest_console_new(struct arena *arena)
{
    return (struct gtest_console){.arena = arena,
                                  .keeps_passes = true,
                                  .room = FIRST_ROOM,
                                  .open_name = buffer_new(arena),
                                  .new_suite = buffer_new(arena),
                                  .slice = excerpt_new(arena, EXCERPT_HEAD, EXCERPT_TAIL),
                                  .outside = excerpt_new(arena, EXCERPT_HEAD, EXCERPT_TAIL)};
}

void gtest_console_expect_case(struct gtest_console *console)
{
    console->room += MIN(ROOM_PER_CASE, SIZE_MAX - console->room);
}

static bool take_room(struct gtest_console *console, size_t text_length)
{
    size_t size = text_length + RECORD_OVERHEAD;
    bool fits = size <= console->room;
    console->room -= fits ? size : 0;
    console->overflowed |= !fits;
    return fits;
}

/* The last one counts, since GoogleTest's own follows any output that lacks a line break. */
static enum marker_kind find_marker(const char *line, size_t length, size_t *offset)
{
    enum marker_kind found = MARKER_NONE;
    const char *end = line + length;
    for (const char *at = line; (at = memchr(at, '[', (size_t)(end - at))); at++) {
        bool fits = end - at >= MARKER_LENGTH && at[MARKER_LENGTH - 1] == ']';
        for (size_t i = 0; fits && i < MARKER_NONE; i++) {
            if (memcmp(at, marker_texts[i], MARKER_LENGTH) == 0) {
                found = (enum marker_kind)i;
                *offset = (size_t)(at - line);
                break;
            }
        }
    }
    return found;
}

/* Copies what follows a marker, without colour codes and outer space. */
static void copy_rest(char rest[LONGEST_MARKER_LINE], const char *text, size_t length)
{
    static const char mangled_reset[] = "[NON-XML-CHAR-0x1B][m"; /* as ctest's JUnit has it */
    size_t size = 0;
    for (size_t at = 0; at < length && size < LONGEST_MARKER_LINE - 1; at++) {
        size_t skip = text[at] == '\033' ? text_escape_length(text + at, length - at) : 0;
        if (text[at] == '[' && length - at >= strlen(mangled_reset) &&
            memcmp(text + at, mangled_reset, strlen(mangled_reset)) == 0)
            skip = strlen(mangled_reset);
        if (skip > 0)
            at += skip - 1;
        else if (size > 0 || text[at] != ' ')
            rest[size++] = text[at];
    }
    while (size > 0 && str_is_space(rest[size - 1]))
        size--;
    rest[size] = '\0';
}

/* Cuts " (12 ms)" and ", where ..." off a closing line, and returns the seconds or -1. */
static double cut_to_name(char *rest)
{
    double seconds = -1;
    char *time = str_ends(rest, " ms)") ? strrchr(rest, '(') : NULL;
    if (time && time > rest) {
        seconds = number_leading(time + 1) / 1000.0;
        time[-1] = '\0';
    }
    char *where = strstr(rest, ", where ");
    if (where)
        *where = '\0';
    return seconds;
}

static const char *line_start(const char *text, const char *at)
{
    const char *before = bytes_find_last(text, (size_t)(at - text), '\n');
    return before ? before + 1 : text;
}

/* Microsoft's label is a compiler's too, so it counts only after a place in Microsoft's form. */
static const char *find_label(const char *text, const char *label)
{
    for (const char *found = text; (found = strstr(found, label)); found++) {
        const char *site = line_start(text, found);
        size_t length = (size_t)(found - site);
        if (!str_equal(label, MSVC_FAILURE_LABEL) ||
            str_starts(site, GTEST_NO_PLACE MSVC_FAILURE_LABEL) ||
            (source_place_read(site, length).line > 0 && found[-1] == ')'))
            return found;
    }
    return NULL;
}

static void add_messages(struct arena *arena, struct outcome *outcome, const char *output,
                         const char *label)
{
    for (const char *found = find_label(output, label), *next; found; found = next) {
        const char *site = line_start(output, found);
        const char *text = found + strlen(label);
        next = find_label(text, label);
        const char *end = next ? line_start(text, next) : text + strlen(text);
        gtest_add_located_message(
            arena, outcome,
            str_format(arena, "%.*s\n%.*s", (int)(found - site), site, (int)(end - text), text));
    }
}

static void add_failures(struct arena *arena, struct outcome *outcome, const char *output,
                         bool may_be_msvc)
{
    add_messages(arena, outcome, output,
                 may_be_msvc && !strstr(output, FAILURE_LABEL) ? MSVC_FAILURE_LABEL
                                                               : FAILURE_LABEL);
}

void gtest_console_add_open_failures(const struct gtest_console *console, struct arena *arena,
                                     struct outcome *outcome)
{
    add_failures(arena, outcome, outcome->output, IMAGE_MAY_BE_MSVC || console->is_in_log);
}

/* CUDA's compilers and Boost.Test print errors in Microsoft's form on every system. In a log, such
 * an error may follow the program's end. */
static bool is_msvc_label_a_failure(const struct gtest_console *console)
{
    return IMAGE_MAY_BE_MSVC && !console->is_in_log;
}

void gtest_console_add_outside_failures(const struct gtest_console *console, struct arena *arena,
                                        struct outcome *outcome)
{
    add_failures(arena, outcome, excerpt_text(&console->outside, arena),
                 is_msvc_label_a_failure(console));
}

void gtest_console_add_skips(struct arena *arena, struct outcome *outcome, const char *output)
{
    add_messages(arena, outcome, output, SKIP_LABEL);
}

const char *gtest_console_type(const struct gtest_console *console, const char *name)
{
    char suite[LONGEST_MARKER_LINE];
    size_t length = strcspn(name, ".");
    if (console->types.count == 0 || length >= sizeof suite)
        return NULL;
    memcpy(suite, name, length);
    suite[length] = '\0';
    return map_get(&console->types, suite);
}

static const struct outcome *close_case(struct gtest_console *console, enum marker_kind marker,
                                        const char *name, const char *value_note, double seconds)
{
    struct arena *arena = console->arena;
    console->ended++;
    console->in_case = false;
    if (marker == MARKER_OK && !console->keeps_passes)
        return NULL;
    /* A message is cut from the output, by way of a few copies. */
    size_t output =
        marker == MARKER_OK ? 0 : MIN(console->slice.total, EXCERPT_HEAD + EXCERPT_TAIL);
    if (!take_room(console, strlen(name) + strlen(str_or(value_note, "")) + 4 * output))
        return NULL;
    struct outcome *outcome = ARENA_NEW(arena, struct outcome);
    *outcome = (struct outcome){.name = str_copy(arena, name),
                                .type_param = gtest_console_type(console, name),
                                .seconds = MAX(seconds, 0),
                                .is_untimed = seconds < 0,
                                .order = console->ended,
                                .round = console->round};
    VEC_PUSH(arena, &console->closed, outcome);
    if (marker == MARKER_OK)
        return NULL;
    outcome->status = marker == MARKER_FAILED ? STATUS_FAILED : STATUS_SKIPPED;
    outcome->value_param = value_note ? str_copy(arena, value_note + strlen(VALUE_NOTE)) : NULL;
    outcome->output = excerpt_text(&console->slice, arena);
    if (marker == MARKER_FAILED)
        add_failures(arena, outcome, outcome->output, true);
    else
        gtest_console_add_skips(arena, outcome, outcome->output);
    const struct outcome *earlier = map_get(&console->unpassed, name);
    if (!earlier || earlier->status != STATUS_FAILED)
        map_put(arena, &console->unpassed, outcome->name, outcome);
    return outcome;
}

/* Outside a case, a closing marker ends one whose start was hidden, or is part of the summary. */
static const struct outcome *read_lone_closer(struct gtest_console *console,
                                              enum marker_kind marker, char *rest)
{
    if (marker == MARKER_FAILED && str_ends(rest, SUITE_FAILURE)) {
        if (take_room(console, strlen(rest)))
            VEC_PUSH(console->arena, &console->failed_suites,
                     str_slice(console->arena, rest, strlen(rest) - strlen(SUITE_FAILURE)));
        return NULL;
    }
    const char *value_note = strstr(rest, VALUE_NOTE);
    double seconds = cut_to_name(rest);
    const struct outcome *known = map_get(&console->unpassed, rest);
    bool is_count = str_is_digit(*rest) && strstr(rest, " test");
    bool is_repeated = known && (known->status == STATUS_FAILED || marker == MARKER_SKIPPED);
    if (is_count || !strchr(rest, '.') || (is_repeated && seconds < 0))
        return NULL;
    return close_case(console, marker, rest, value_note, seconds);
}

static void read_section(struct gtest_console *console, char *rest)
{
    char *from = strstr(rest, " from ");
    char *note = from ? strstr(from, TYPE_NOTE) : NULL;
    buffer_truncate(&console->new_suite, 0);
    if (from && !str_ends(rest, " total)"))
        buffer_add_bytes(&console->new_suite, from + strlen(" from "),
                         strcspn(from + strlen(" from "), ","));
    if (!note || !take_room(console, strlen(from)))
        return;
    *note = '\0';
    map_put(console->arena, &console->types, str_copy(console->arena, from + strlen(" from ")),
            str_copy(console->arena, note + strlen(TYPE_NOTE)));
}

static const struct outcome *read_marker_outside(struct gtest_console *console,
                                                 enum marker_kind marker, char *rest)
{
    if (marker == MARKER_RUN) {
        buffer_truncate(&console->open_name, 0);
        buffer_add(&console->open_name, rest);
        buffer_truncate(&console->new_suite, 0);
        console->in_case = true;
        if (console->started++ == 0)
            console->first_name = str_copy(console->arena, rest);
        /* After the end, a parent runs again what its forked child has run. */
        console->fingerprint += console->finished ? 0 : hash_text(0, rest);
    } else if (marker == MARKER_BANNER && str_starts(rest, "Running ")) {
        console->announced += (size_t)MAX(number_leading(rest + strlen("Running ")), 0);
        console->first_announced = console->began ? console->first_announced : console->announced;
        console->round += console->finished;
        console->began = true;
        console->finished = false;
    } else if (marker == MARKER_BANNER && strstr(rest, " ran.")) {
        console->ran += (size_t)MAX(number_leading(rest), 0);
        console->finished = true;
    } else if (marker == MARKER_SECTION) {
        read_section(console, rest);
    } else if (marker <= MARKER_SKIPPED) {
        return read_lone_closer(console, marker, rest);
    }
    return NULL;
}

static bool line_ends(const char *line, size_t length, const char *suffix)
{
    size_t size = strlen(suffix);
    return length >= size && memcmp(line + length - size, suffix, size) == 0;
}

static bool is_usage(const char *line, size_t length)
{
    const char *rest = bytes_find(line, length, GTEST_USAGE_START);
    rest = rest ? rest + strlen(GTEST_USAGE_START) : NULL;
    return rest && bytes_find(rest, (size_t)(line + length - rest), GTEST_USAGE_END) == rest;
}

/* Returns whether it is the line that echoes the filter. */
static bool read_filter_note(struct gtest_console *console, const char *line, size_t length)
{
    const char *note = bytes_find(line, MIN(length, sizeof FILTER_NOTE + 16), FILTER_NOTE);
    if (!note)
        return false;
    char filter[LONGEST_MARKER_LINE];
    note += strlen(FILTER_NOTE);
    copy_rest(filter, note, (size_t)(line + length - note));
    if (!console->only_case && gtest_filter_is_one_name(filter))
        console->only_case = str_copy(console->arena, filter);
    return true;
}

static bool is_closing_count(const struct gtest_console *console, const char *line, size_t length)
{
    return console->finished &&
           (bytes_find(line, length, " FAILED TEST") || bytes_find(line, length, " DISABLED TEST"));
}

static bool is_failure(const struct gtest_console *console, const char *line, size_t length)
{
    const char *label =
        is_msvc_label_a_failure(console) ? bytes_find(line, length, ")" MSVC_FAILURE_LABEL) : NULL;
    return line_ends(line, length, FAILURE_LABEL) ||
           (label && source_place_read(line, (size_t)(label - line) + 1).line > 0);
}

static void read_text(struct gtest_console *console, const char *line, size_t length)
{
    excerpt_add(&console->slice, line, length);
    if (console->in_case)
        return;
    excerpt_add(&console->outside, line, length);
    console->failed_late |= console->finished && is_failure(console, line, length);
    if (line_ends(line, length, SKIP_LABEL) && take_room(console, length)) {
        char *site = str_slice(console->arena, line, length - strlen(SKIP_LABEL));
        map_put(console->arena, &console->skip_sites, site, site);
    }
}

static struct line_parts read_unmarked(struct gtest_console *console, const char *line,
                                       size_t length)
{
    if (!console->began && !console->in_case && read_filter_note(console, line, length))
        return (struct line_parts){0, 0};
    if (!console->in_case && is_closing_count(console, line, length))
        return (struct line_parts){0, length};
    console->printed_usage |= !console->began && is_usage(line, length);
    /* A case has closed the stream's descriptor, so the console must record the rest. */
    if (*line == '[' && bytes_find(line, length, STREAM_WARNING)) {
        console->lost_stream = console->keeps_passes = true;
        return (struct line_parts){0, 0};
    }
    /* A program that a case has started has removed the file that rtest asked for. */
    if (*line == '[' && bytes_find(line, length, MARK_WARNING))
        return (struct line_parts){0, 0};
    read_text(console, line, length);
    return (struct line_parts){length, length};
}

/* The length of the text before a marker, without the marker's colour. */
static size_t before_colour(const char *line, size_t offset)
{
    static const char *const escapes[] = {"\033", "[NON-XML-CHAR-0x1B]"};
    size_t size = strlen("[0;31m");
    bool has_colour = offset >= size && memcmp(line + offset - size, "[0;3", strlen("[0;3")) == 0;
    for (size_t i = 0; has_colour && i < COUNT_OF(escapes); i++)
        if (line_ends(line, offset - size, escapes[i]))
            return offset - size - strlen(escapes[i]);
    return offset;
}

/* Banners and counts, such as "2 tests, listed below:", name no case. */
static bool names_cases(enum marker_kind marker, const char *rest)
{
    bool is_count = str_is_digit(*rest) && strstr(rest, " test") && !strstr(rest, " from ");
    return marker != MARKER_BANNER && !is_count;
}

struct line_parts gtest_console_read(struct gtest_console *console, const char *line, size_t length,
                                     const struct outcome **closed)
{
    *closed = NULL;
    size_t offset = 0;
    enum marker_kind marker = find_marker(line, length, &offset);
    if (marker == MARKER_NONE)
        return read_unmarked(console, line, length);
    char rest[LONGEST_MARKER_LINE];
    copy_rest(rest, line + offset + MARKER_LENGTH, length - offset - MARKER_LENGTH);
    const struct line_parts parts = {before_colour(line, offset),
                                     names_cases(marker, rest) ? offset + MARKER_LENGTH : length};
    console->saw_closing_banner |= marker == MARKER_BANNER && strstr(rest, " ran.");
    if (console->in_case) {
        const char *value_note = strstr(rest, VALUE_NOTE);
        double seconds = cut_to_name(rest);
        bool closes = marker >= MARKER_OK && marker <= MARKER_SKIPPED &&
                      str_equal(rest, console->open_name.data);
        read_text(console, line, closes ? parts.own : length);
        if (!closes)
            return (struct line_parts){length, length};
        *closed = close_case(console, marker, rest, value_note, seconds);
    } else {
        read_text(console, line, parts.own);
        *closed = read_marker_outside(console, marker, rest);
    }
    excerpt_clear(&console->slice);
    return parts;
}

struct case_count {
    const char *first_name;
    bool has_first;
    size_t cases;
};

static void count_case(void *context, const struct gtest_entry *entry)
{
    struct case_count *count = context;
    count->has_first |= str_equal(entry->outcome.name, count->first_name);
    count->cases += entry->outcome.name && !entry->disabled;
}

/* A case that seems to stay open either printed markers, or ended the process after it ran its own
 * program again. The output from before the first case tells which process wrote the report. */
bool gtest_console_fits_report(const struct gtest_console *console, const char *path)
{
    struct case_count count = {.first_name = console->first_name};
    struct error ignored;
    /* Where a listener hides the cases, only a banner without its closing one shows that. */
    if (console->started == 0 && console->finished && console->ran < console->announced)
        return gtest_report_read(path, count_case, &count, &ignored) &&
               count.cases == console->first_announced;
    return !console->in_case || console->finished ||
           (gtest_report_read(path, count_case, &count, &ignored) && count.has_first &&
            count.cases == console->announced);
}

bool gtest_ends_case(const char *line, const char *name)
{
    for (enum marker_kind marker = MARKER_OK; marker <= MARKER_SKIPPED; marker++) {
        const char *found = strstr(line, marker_texts[marker]);
        const char *rest = found ? str_after(found + MARKER_LENGTH, " ") : NULL;
        const char *after = rest && name ? str_after(rest, name) : NULL;
        if (rest && strstr(rest, " ms)"))
            return !name || (after && (*after == ' ' || *after == ','));
    }
    return false;
}

bool gtest_console_starts_process(const char *line, const struct gtest_console *console)
{
    const char *banner = strstr(line, marker_texts[MARKER_BANNER]);
    if (console && !console->began && !console->printed_usage &&
        console->started + console->ended == 0)
        return false; /* only the filter was echoed so far */
    if (banner && str_starts(banner + MARKER_LENGTH, " Running "))
        return true;
    return !console && (strstr(line, FILTER_NOTE) || is_usage(line, strlen(line)) ||
                        strstr(line, "[ RUN      ] ") || gtest_ends_case(line, NULL) ||
                        (banner && strstr(banner, " ran.")));
}

struct marker gtest_read_marker(struct arena *arena, const char *line, size_t length)
{
    size_t offset = 0;
    enum marker_kind kind = find_marker(line, length, &offset);
    char rest[LONGEST_MARKER_LINE];
    if (kind == MARKER_NONE)
        return (struct marker){0};
    copy_rest(rest, line + offset + MARKER_LENGTH, length - offset - MARKER_LENGTH);
    struct marker marker = {.opens_run = kind == MARKER_BANNER && str_starts(rest, "Running "),
                            .closes_run = kind == MARKER_BANNER && strstr(rest, " ran.")};
    bool is_timed = cut_to_name(rest) >= 0;
    bool ends_case =
        kind >= MARKER_OK && kind <= MARKER_SKIPPED && strchr(rest, '.') && names_cases(kind, rest);
    marker.ended_case = ends_case ? str_copy(arena, rest) : NULL;
    marker.may_be_summary = ends_case && !is_timed;
    marker.step = marker.closes_run
                      ? "closed"
                      : str_concat(arena, ends_case ? "ended" : marker_texts[kind], rest, "");
    return marker;
}
