#include "report/markdown_report.h"

#include "base/text.h"
#include "format/markdown.h"
#include "judge/sanitizer.h"
#include "report/baseline.h"
#include "report/causes.h"
#include "report/hungriest.h"
#include "report/nowhere.h"
#include "report/pattern.h"
#include "report/reasons.h"
#include "report/rollup.h"
#include "report/trace.h"

enum {
    COMMENT_LIMIT = 65000, /* in bytes, of GitHub's 65,536 characters */
    LINE_LIMIT = 200,
    TAGS_LIMIT = 400,
    /* So that what ran nowhere takes no room from the failures. */
    UNRUN_GROUPS = 10,
    UNRUN_CASES = 5,
};

/* How much to say. Green detail goes first, and the names of failing tests last. */
static const struct level {
    enum brevity brevity;
    size_t causes;
    size_t tests;   /* of a cause */
    size_t jobs;    /* of a test */
    size_t rows;    /* of any other list */
    size_t message; /* bytes */
} levels[] = {
    {BREVITY_NONE, 30, 20, 20, 20, 1500},       {BREVITY_GREEN_PROJECTS, 30, 20, 20, 20, 1500},
    {BREVITY_GREEN_AXES, 30, 20, 20, 20, 1500}, {BREVITY_GREEN_VALUES, 30, 20, 20, 20, 1500},
    {BREVITY_ALL_GREEN, 30, 20, 20, 20, 1500},  {BREVITY_ALL_GREEN, 30, 10, 4, 10, 600},
    {BREVITY_ALL_GREEN, 10, 5, 2, 5, 300},      {BREVITY_ALL_AXES, 10, 5, 2, 5, 300},
    {BREVITY_PROJECTS, 10, 5, 2, 5, 300},       {BREVITY_PROJECTS, 3, 2, 1, 1, 200},
    {BREVITY_PROJECTS, 1, 1, 1, 0, 200},
};

struct page {
    const struct report *report;
    struct matrix matrix;
    cause_list causes;
    cause_list stopped;
    const struct reasons *reasons;
    struct nowhere nowhere;
    result_refs hungriest;
    notice_list notices;
    const char *pattern;
    const char **job_names;
    const struct level *level;
    struct buffer out;
};

/* Of a list with `count` items, says how many were not shown. */
static void add_rest(struct page *page, const char *indent, size_t count, size_t shown)
{
    if (count > shown)
        buffer_printf(&page->out, "%s- and %zu more\n", indent, count - shown);
}

static const char *tags_code(struct page *page, const char *tags)
{
    return markdown_code(page->out.arena, tags, TAGS_LIMIT);
}

static void add_heading(struct page *page)
{
    const struct report *report = page->report;
    struct buffer *out = &page->out;
    bool passed = report->summary.verdict == VERDICT_PASSED;
    buffer_printf(out, "## %s rtest: %s\n\n", passed ? "✅" : "❌",
                  verdict_name(report->summary.verdict));
    if (page->pattern)
        buffer_printf(out, "**%s.**\n\n",
                      markdown_text(out->arena, page->pattern, 2 * (size_t)TAGS_LIMIT));
    buffer_printf(out, "%zu test%s", report->summary.total, str_plural(report->summary.total));
    if (report->jobs.count > 1)
        buffer_printf(out, " in %zu jobs", report->jobs.count);
    buffer_printf(out, ": %s.\n\n", report_counts(out->arena, &report->summary));
}

static void add_notices(struct page *page, bool deciding)
{
    size_t count = 0;
    VEC_EACH (notice, &page->notices) {
        if ((notice->verdict != VERDICT_PASSED) != deciding || count++ >= 2 * page->level->rows)
            continue;
        const char *kind = notice_kind(notice);
        buffer_printf(&page->out, "- **%s**: %s\n", kind,
                      markdown_text(page->out.arena, notice->message, TAGS_LIMIT));
    }
    add_rest(page, "", count, 2 * page->level->rows);
    buffer_add(&page->out, count ? "\n" : "");
}

static const char *head_of(const struct page *page, const char *text)
{
    size_t limit = page->level->message;
    return strlen(text) > limit ? str_format(page->out.arena, "%.*s…", (int)limit, text) : text;
}

/* Output tells most at its end, but a sanitizer's report does so at its head. */
static const char *excerpt_of(const struct page *page, const char *output)
{
    struct arena *arena = page->out.arena;
    size_t length = strlen(output);
    size_t limit = page->level->message;
    if (length <= limit)
        return output;
    const sanitizer_reports reports = sanitizer_find_all(arena, output);
    const char *head = reports.count > 0 ? reports.items[0].text.data : "";
    const char *start = *head ? strstr(output, str_slice(arena, head, strcspn(head, "\n"))) : NULL;
    start = start && start < output + length - limit ? start : output + length - limit;
    return str_concat(arena, start > output ? "…" : "", head_of(page, start), "");
}

static bool have_same_jobs(const struct failing_test *a, const struct failing_test *b)
{
    return a->jobs.count == b->jobs.count &&
           memcmp(a->jobs.items, b->jobs.items, a->jobs.count * sizeof(size_t)) == 0;
}

static void add_jobs(struct page *page, const struct failing_test *test,
                     const struct failing_test *previous)
{
    struct buffer *out = &page->out;
    size_t count = test->jobs.count;
    if (page->report->jobs.count == 1) {
        buffer_add(out, "\n");
    } else if (count == page->report->jobs.count) {
        buffer_printf(out, " in all %zu jobs\n", count);
    } else if (previous && have_same_jobs(test, previous)) {
        buffer_printf(out, " in the same job%s\n", str_plural(count));
    } else {
        buffer_printf(out, " in %zu job%s\n", count, str_plural(count));
        for (size_t at = 0; at < MIN(count, page->level->jobs); at++)
            buffer_printf(out, "  - %s\n", tags_code(page, page->job_names[test->jobs.items[at]]));
        add_rest(page, "  ", count, page->level->jobs);
    }
}

static void add_tests(struct page *page, const struct cause *cause)
{
    struct buffer *out = &page->out;
    for (size_t i = 0; i < MIN(cause->tests.count, page->level->tests); i++) {
        const struct failing_test *test = cause->tests.items[i];
        buffer_printf(out, "- %s", markdown_code(out->arena, test->title, LINE_LIMIT));
        if (test->type_param)
            buffer_printf(out, " for %s", markdown_code(out->arena, test->type_param, LINE_LIMIT));
        add_jobs(page, test, i > 0 ? cause->tests.items[i - 1] : NULL);
    }
    add_rest(page, "", cause->tests.count, page->level->tests);
}

static const char *what_happened(const struct result *result)
{
    if (result->status == STATUS_UNEXPECTED_PASS)
        return "passed unexpectedly";
    if (result->status == STATUS_NOT_RUN)
        return "stopped";
    if (!result->refused)
        return report_status_word(result->status);
    return result->status == STATUS_FLAKY ? "flaked under --fail-on-flaky"
                                          : "skipped under --fail-on-skip";
}

static const char *standing_of(const struct report *report, const struct cause *cause)
{
    if (cause->is_new)
        return "";
    for (size_t i = 0; i < report->jobs.count; i++)
        if (cause->in_job[i] && !baseline_lacks(report->baseline, report->jobs.items[i]))
            return ", as in the baseline";
    return ", without a baseline";
}

static void add_cause(struct page *page, const struct cause *cause)
{
    struct buffer *out = &page->out;
    const struct detail *detail = result_detail(cause->example);
    const struct job *job = cause_first_job(page->report, cause);
    buffer_printf(out, "**%zu test%s %s", cause->tests.count, str_plural(cause->tests.count),
                  what_happened(cause->example));
    if (detail->attempts.count > 0)
        buffer_printf(out, " in %zu attempts", detail->attempts.count + 1);
    buffer_printf(out, "%s**", standing_of(page->report, cause));
    if (detail->file)
        buffer_printf(
            out, " at %s",
            markdown_code(out->arena, trace_place(out->arena, job, cause->example), LINE_LIMIT));
    if (cause->pattern && page->causes.count > 1)
        buffer_printf(out, ", exactly in the jobs with %s", tags_code(page, cause->pattern));
    buffer_add(out, "\n");
    const char *trace = head_of(page, trace_describe(out->arena, job, cause->example));
    markdown_add_block(out, "",
                       str_concat(out->arena,
                                  head_of(page, str_or(detail->message, "(no message)")),
                                  *trace ? "\n" : "", trace));
    add_tests(page, cause);
    if (page->level->message == levels[0].message && (detail->output || detail->reproduce)) {
        buffer_printf(out, "\n<details><summary>%s%s</summary>\n",
                      !detail->output     ? "How to reproduce"
                      : detail->reproduce ? "Output, and how to reproduce"
                                          : "Output",
                      cause->results > 1 ? " (the first failure)" : "");
        if (detail->output)
            markdown_add_block(out, "", excerpt_of(page, detail->output));
        if (detail->reproduce) {
            buffer_add(out, "\nFrom the top of the checkout:\n");
            markdown_add_block(out, "", head_of(page, detail->reproduce));
        }
        buffer_add(out, "</details>\n");
    }
    buffer_add(out, "\n");
}

static void add_causes(struct page *page, const char *title, const cause_list *causes)
{
    if (causes->count > 0)
        buffer_printf(&page->out, "### %s\n\n", title);
    for (size_t i = 0; i < MIN(causes->count, page->level->causes); i++)
        add_cause(page, causes->items[i]);
    if (causes->count > page->level->causes)
        buffer_printf(&page->out, "And %zu more causes; the HTML report has them all.\n\n",
                      causes->count - page->level->causes);
}

static void add_baseline(struct page *page)
{
    struct buffer *out = &page->out;
    for (enum change_kind kind = 0; page->report->baseline && kind < CHANGE_KIND_COUNT; kind++) {
        const change_list *changes = &page->report->baseline->changes[kind];
        if (changes->count == 0 && kind != CHANGE_NEW_FAILURE)
            continue;
        buffer_printf(out, "### %s: %zu\n\n", change_kind_title(kind), changes->count);
        for (size_t i = 0; i < MIN(changes->count, page->level->rows); i++)
            buffer_printf(out, "- %s\n",
                          tags_code(page, change_describe(out->arena, page->report, kind,
                                                          &changes->items[i])));
        add_rest(page, "", changes->count, page->level->rows);
        buffer_add(out, "\n");
    }
}

static void add_nowhere(struct page *page)
{
    struct buffer *out = &page->out;
    const struct nowhere *nowhere = &page->nowhere;
    size_t groups = MIN(page->level->rows, UNRUN_GROUPS);
    size_t cases = MIN(page->level->jobs, UNRUN_CASES);
    size_t left = nowhere->cases.count;
    if (left == 0)
        return;
    buffer_printf(out,
                  "### Ran nowhere: %zu\n\nEvery job that knows these tests skipped or excluded "
                  "them.%s%s\n\n",
                  left, nowhere->caveat ? " " : "", str_or(nowhere->caveat, ""));
    for (size_t i = 0; i < MIN(nowhere->groups.count, groups); i++) {
        const struct unrun_group *group = &nowhere->groups.items[i];
        buffer_printf(out, "- %zu × %s\n", group->cases.count,
                      markdown_text(out->arena, group->reasons, TAGS_LIMIT));
        for (size_t at = 0; at < MIN(group->cases.count, cases); at++)
            buffer_printf(out, "  - %s\n",
                          markdown_code(out->arena,
                                        nowhere_title(out->arena, group->cases.items[at]),
                                        LINE_LIMIT));
        add_rest(page, "  ", group->cases.count, cases);
        left -= group->cases.count;
    }
    if (left > 0)
        buffer_printf(out, "- %zu × other reasons; the HTML and JSON reports have them all\n",
                      left);
    buffer_add(out, "\n");
}

static void add_reasons(struct page *page, const struct reasons *reasons)
{
    struct buffer *out = &page->out;
    const struct tally *tally = &reasons->tally;
    size_t total = 0;
    VEC_EACH (row, &tally->rows)
        total += (*row)->count;
    if (total == 0)
        return;
    buffer_printf(out, "<details><summary>%s: %zu</summary>\n\n", reasons->title, total);
    for (size_t i = 0; i < MIN(tally->rows.count, page->level->rows); i++) {
        const struct tally_row *row = tally->rows.items[i];
        buffer_printf(out, "- %zu × %s", row->count,
                      markdown_text(out->arena, row->key, LINE_LIMIT));
        if (row->first)
            buffer_printf(
                out, " (%s%s)", row->count > 1 ? "such as " : "",
                markdown_code(out->arena, result_title(out->arena, row->first), LINE_LIMIT));
        buffer_add(out, "\n");
    }
    add_rest(page, "", tally->rows.count, page->level->rows);
    buffer_add(out, "\n</details>\n\n");
}

static void add_hungriest(struct page *page)
{
    struct buffer *out = &page->out;
    size_t count = MIN(page->hungriest.count, page->level->rows);
    if (count == 0)
        return;
    buffer_add(out, "<details><summary>" HUNGRIEST_TITLE "</summary>\n\n");
    for (size_t i = 0; i < count; i++) {
        const struct result *result = page->hungriest.items[i];
        buffer_printf(out, "- %s: %s\n", hungriest_amount(out->arena, result),
                      markdown_code(out->arena, result_title(out->arena, result), LINE_LIMIT));
    }
    buffer_add(out, "\n</details>\n\n");
}

static void compose(struct page *page)
{
    add_heading(page);
    add_notices(page, true);
    add_baseline(page);
    add_causes(page, "Failures, by cause", &page->causes);
    add_causes(page, STOPPED_TITLE, &page->stopped);
    add_nowhere(page);
    for (size_t i = 0; i < REASON_KINDS; i++)
        add_reasons(page, &page->reasons[i]);
    add_hungriest(page);
    add_notices(page, false);
    rollup_write(&page->out, page->report, &page->matrix, page->level->brevity);
    if (page->level > levels)
        buffer_add(&page->out, "\nSome detail is left out, to fit a comment.\n");
}

void markdown_report_write(struct writer *out, const struct report *report)
{
    struct arena arena = {0};
    struct arena draft = {0};
    struct page page = {
        .report = report,
        .matrix = matrix_build(&arena, report),
        .causes = causes_find(&arena, report),
        .stopped = causes_find_stopped(&arena, report),
        .reasons = reasons_count(&arena, report),
        .nowhere = nowhere_find(&arena, report),
        .hungriest = hungriest_find(&arena, report),
        .notices = report_notices(&arena, report),
        .pattern = pattern_describe(&arena, report),
        .job_names = ARENA_ARRAY(&arena, const char *, report->jobs.count),
    };
    for (size_t i = 0; i < report->jobs.count; i++)
        page.job_names[i] = report_job_name(&arena, report, report->jobs.items[i]);
    /* The last level's lists are so short that it fits, whatever they hold. */
    for (size_t i = 0; i == 0 || (i < COUNT_OF(levels) && page.out.length > COMMENT_LIMIT); i++) {
        arena_free(&draft);
        page.level = &levels[i];
        page.out = buffer_new(&draft);
        compose(&page);
    }
    writer_add(out, page.out.data);
    arena_free(&draft);
    arena_free(&arena);
}
