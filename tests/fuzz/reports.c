#include "harness.h"

#include <libxml/parser.h>
#include <stdio.h>

#include "base/text.h"
#include "os/fs.h"
#include "report/html.h"
#include "report/json_report.h"
#include "report/junit.h"
#include "report/markdown_report.h"
#include "report/summary.h"

enum {
    GITHUB_COMMENT_LIMIT = 65536
};

static void summary_write(struct writer *out, const struct report *report)
{
    struct screen screen = screen_open(out, COLOUR_NEVER);
    summary_print(&screen, report, &(struct summary_style){.is_verbose = false});
    screen_flush(&screen);
}

static struct buffer written(struct arena *arena, const struct report *report,
                             void (*format)(struct writer *, const struct report *))
{
    struct error err;
    const char *path = fuzz_path(arena, "report");
    struct writer *out = writer_create(path, &err);
    REQUIRE(out);
    format(out, report);
    struct buffer text = buffer_new(arena);
    REQUIRE(writer_close(out, &err) && fs_read(path, SIZE_MAX / 2, &text, &err));
    remove(path);
    REQUIRE(strlen(text.data) == text.length);
    return text;
}

static bool is_clean(struct buffer text)
{
    return str_equal(text_clean(text.arena, text.data), text.data);
}

static size_t count_of(const char *text, const char *piece)
{
    size_t count = 0;
    for (; (text = strstr(text, piece)); text++)
        count++;
    return count;
}

static void check_junit(struct buffer text, enum verdict verdict)
{
    xmlDoc *document = xmlReadMemory(text.data, (int)text.length, NULL, NULL, XML_PARSE_NONET);
    REQUIRE(document);
    xmlFreeDoc(document);
    bool is_red = strstr(text.data, "<failure") || strstr(text.data, "<error");
    REQUIRE(is_red == (verdict != VERDICT_PASSED));
}

void fuzz_check_reports(struct arena *arena, const struct report *report)
{
    enum verdict verdict = report->summary.verdict;
    check_junit(written(arena, report, junit_write), verdict);

    struct buffer json = written(arena, report, json_report_write);
    const cJSON *root = json_parse(arena, json.data, json.length, NULL);
    REQUIRE(is_clean(json) && str_equal(json_string(root, "verdict"), verdict_name(verdict)));

    struct buffer markdown = written(arena, report, markdown_report_write);
    REQUIRE(is_clean(markdown) && markdown.length <= GITHUB_COMMENT_LIMIT);
    REQUIRE(is_clean(written(arena, report, summary_write)));

    /* No text of a test's may end the script that holds it. */
    struct buffer html = written(arena, report, html_write);
    REQUIRE(count_of(html.data, "</script") == count_of((const char *)html_page, "</script"));
}
