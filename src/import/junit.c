#include "import/readers.h"

#include "base/number.h"
#include "base/source_place.h"
#include "base/text.h"
#include "format/xml_stream.h"
#include "import/junit_case.h"

/* A <testsuites> or <testsuite> that is open, with what it claims and what it was seen to hold. */
struct suite {
    const char *name;
    size_t claimed_cases;
    bool claims_failures;
    size_t cases_before;
    size_t failures_before;
    size_t first_silent; /* of the reader's silent failures, the first that it holds */
    struct excerpt output;
};

struct reader {
    struct importer *importer;
    VEC(struct suite) suites;
    size_t depth;
    const char *refusal;
    const char *miscount;
    bool may_count_more;                  /* than it has cases */
    VEC(struct result *) silent_failures; /* those without output of their own */
    size_t cases;
    size_t failures; /* cases with a <failure> or an <error>, or that count as failed */

    struct arena case_arena;
    struct junit_case test;
    size_t case_depth; /* 0 outside a case */
    struct junit_part *part;
    size_t part_depth;
    bool in_output;
    struct lines output;
    struct buffer line;
};

static size_t count_attribute(const struct xml_tag *tag, struct arena *arena, const char *name)
{
    return (size_t)MAX(number_leading(str_or(xml_tag_attribute(tag, arena, name), "")), 0);
}

static void start_suite(struct reader *reader, const struct xml_tag *tag, bool is_group)
{
    struct arena *arena = reader->importer->arena;
    const char *name = xml_tag_attribute(tag, arena, "name");
    /* pytest counts subtests. Catch2 and doctest count assertions, and give no total. */
    reader->may_count_more |= str_equal(name, is_group ? "pytest tests" : "pytest") ||
                              (is_group && !xml_tag_attribute(tag, arena, "tests"));
    VEC_PUSH(arena, &reader->suites,
             (struct suite){
                 .name = is_group ? NULL : name,
                 .claimed_cases = count_attribute(tag, arena, "tests"),
                 .claims_failures = count_attribute(tag, arena, "failures") > 0 ||
                                    count_attribute(tag, arena, "errors") > 0,
                 .cases_before = reader->cases,
                 .failures_before = reader->failures,
                 .first_silent = reader->silent_failures.count,
                 .output = excerpt_new(arena, EXCERPT_HEAD, EXCERPT_TAIL),
             });
}

/* A suite's output follows its cases, so their results are emitted again, which replaces them. */
static void add_suite_output(struct reader *reader, const struct suite *suite)
{
    struct arena *arena = reader->importer->arena;
    const char *output = str_trim(arena, excerpt_text(&suite->output, arena));
    if (!*output)
        return;
    for (size_t i = suite->first_silent; i < reader->silent_failures.count; i++) {
        struct result result = *reader->silent_failures.items[i];
        struct detail detail = *result.detail;
        detail.output = str_concat(arena, str_or(detail.output, ""), output, "\n");
        result.detail = &detail;
        event_emit(reader->importer->sink, &(struct event){EVENT_RESULT, .result = result});
    }
    reader->silent_failures.count = suite->first_silent;
}

static void end_suite(struct reader *reader)
{
    const struct suite *suite = &reader->suites.items[--reader->suites.count];
    size_t cases = reader->cases - suite->cases_before;
    bool may_count_more = cases > 0 && reader->may_count_more;
    add_suite_output(reader, suite);
    if (suite->claims_failures && reader->failures == suite->failures_before)
        reader->miscount = "a suite counts failures, but holds none";
    else if (suite->claimed_cases > cases && !may_count_more && !reader->miscount)
        reader->miscount =
            str_format(reader->importer->arena, "a suite counts %zu tests, but holds %zu",
                       suite->claimed_cases, cases);
}

static void read_output_line(void *context, const char *bytes, size_t length)
{
    struct reader *reader = context;
    buffer_truncate(&reader->line, 0);
    text_add_clean(&reader->line, bytes, length);
    if (!str_ends(reader->line.data, "\n"))
        buffer_add_char(&reader->line, '\n');
    transcript_read(&reader->test.transcript, reader->line.data);
}

/* A NULL tag makes a case for a failure that stands directly in a suite. */
static void start_case(struct reader *reader, const struct xml_tag *tag)
{
    struct arena *arena = &reader->case_arena;
    struct junit_case *test = &reader->test;
    arena_reset(arena);
    *test = (struct junit_case){.arena = arena,
                                .suite = VEC_LAST(&reader->suites)->name,
                                .transcript = transcript_new(arena)};
    reader->case_depth = reader->depth;
    if (!tag)
        return;
    reader->cases++;
    test->classname = xml_tag_attribute(tag, arena, "classname");
    test->name = xml_tag_attribute(tag, arena, "name");
    test->status = xml_tag_attribute(tag, arena, "status");
    test->result = xml_tag_attribute(tag, arena, "result");
    test->file = source_place_file(arena, xml_tag_attribute(tag, arena, "file"));
    test->line = (int)count_attribute(tag, arena, "line");
    test->time = xml_tag_attribute(tag, arena, "time");
}

static void end_case(struct reader *reader)
{
    size_t failures = reader->importer->failures;
    lines_finish(&reader->output);
    struct result *silent = junit_case_report(&reader->test, reader->importer);
    if (silent)
        VEC_PUSH(reader->importer->arena, &reader->silent_failures, silent);
    reader->failures += reader->importer->failures > failures;
    reader->case_depth = 0;
}

static void start_part(struct reader *reader, const char *name, const struct xml_tag *tag)
{
    struct arena *arena = &reader->case_arena;
    struct junit_part *part = ARENA_NEW(arena, struct junit_part);
    *part = (struct junit_part){.element = str_copy(arena, name),
                                .type = xml_tag_attribute(tag, arena, "type"),
                                .message = xml_tag_attribute(tag, arena, "message"),
                                .text = excerpt_new(arena, EXCERPT_HEAD, EXCERPT_TAIL),
                                .output = excerpt_new(arena, EXCERPT_HEAD, EXCERPT_TAIL)};
    VEC_PUSH(arena, &reader->test.parts, part);
    reader->part = part;
    reader->part_depth = reader->depth;
}

static bool is_suite(const char *name)
{
    return str_equal(name, "testsuite") || str_equal(name, "testsuites");
}

static void on_start(void *context, const char *name, const struct xml_tag *tag)
{
    struct reader *reader = context;
    bool is_failure = str_equal(name, "failure") || str_equal(name, "error");
    if (++reader->depth == 1 && !is_suite(name))
        reader->refusal =
            str_format(reader->importer->arena, "XML, but not JUnit: its root is <%s>", name);
    if (reader->refusal)
        return;
    reader->failures += is_failure;
    if (reader->depth == 1)
        reader->importer->is_from_rtest =
            str_equal(xml_tag_attribute(tag, reader->importer->arena, "name"), "rtest");
    reader->in_output = str_starts(name, "system-");
    if (!reader->case_depth && is_suite(name))
        start_suite(reader, tag, str_equal(name, "testsuites"));
    else if (!reader->case_depth && (is_failure || str_equal(name, "testcase")))
        start_case(reader, is_failure ? NULL : tag);
    /* As for a <stackTrace> that follows the failure's own text. */
    if (reader->part && !reader->in_output && reader->part->text.total > 0)
        excerpt_add(&reader->part->text, "\n", 1);
    if (reader->case_depth && !reader->part && junit_element_is_part(name))
        start_part(reader, name, tag);
}

static void on_text(void *context, const char *text, size_t length)
{
    struct reader *reader = context;
    if (reader->part)
        excerpt_add(reader->in_output ? &reader->part->output : &reader->part->text, text, length);
    else if (reader->case_depth && reader->in_output)
        lines_feed(&reader->output, text, length);
    else if (reader->in_output && reader->suites.count > 0)
        excerpt_add(&VEC_LAST(&reader->suites)->output, text, length);
}

static void on_end(void *context, const char *name)
{
    struct reader *reader = context;
    reader->in_output = false;
    if (reader->depth == reader->part_depth)
        reader->part = NULL;
    if (reader->depth == reader->case_depth)
        end_case(reader);
    else if (!reader->refusal && !reader->case_depth && is_suite(name))
        end_suite(reader);
    reader->depth--;
}

bool import_junit(struct importer *importer, const char *path, struct error *err)
{
    static const struct xml_handlers handlers = {on_start, on_text, on_end};
    struct reader reader = {.importer = importer, .line = buffer_new(importer->arena)};
    reader.output = lines_new(importer->arena, read_output_line, &reader);
    bool ok = xml_stream_read(path, &handlers, &reader, err);
    arena_free(&reader.case_arena);
    const char *fault = str_or(reader.refusal, ok ? reader.miscount : NULL);
    return fault ? FAIL(err, "%s: %s", importer->path, fault) : ok;
}
