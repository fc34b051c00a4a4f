#include "report/github.h"

#include "base/text.h"
#include "os/env.h"
#include "report/causes.h"
#include "report/markdown_report.h"
#include "report/trace.h"

enum {
    MOST_ANNOTATIONS = 10, /* of one level that a step shows */
    MESSAGE_LIMIT = 3000,
    TITLE_LIMIT = 200,
};

bool github_is_present(void)
{
    return str_equal(env_own("GITHUB_ACTIONS"), "true");
}

static const char *escape(struct arena *arena, const char *text, bool is_property)
{
    struct buffer out = buffer_new(arena);
    for (text = text_clean(arena, text); *text; text++) {
        bool starts_old_command = *text == '[' && str_ends(out.data, "##");
        if (strchr(is_property ? "%\r\n:," : "%\r\n", *text))
            buffer_printf(&out, "%%%02X", *text);
        else
            buffer_printf(&out, "%s%c", starts_old_command ? " " : "", *text);
    }
    return out.data;
}

void github_start_group(struct screen *screen, const char *title)
{
    struct arena scratch = {0};
    screen_command(screen, str_concat(&scratch, "::group::", escape(&scratch, title, false), ""));
    arena_free(&scratch);
}

void github_end_group(struct screen *screen)
{
    screen_command(screen, "::endgroup::");
}

static void annotate(struct screen *screen, struct arena *arena, const char *level,
                     const char *title, const struct job *job, const struct result *result)
{
    const struct detail *detail = result_detail(result);
    const char *message = str_format(arena, "%.*s", MESSAGE_LIMIT, str_or(detail->message, title));
    struct buffer line = buffer_new(arena);
    buffer_printf(&line, "::%s ", level);
    if (job && detail->file)
        buffer_printf(&line, "file=%s,line=%d,",
                      escape(arena, trace_path(arena, job, detail->file), true),
                      MAX(detail->line, 1));
    buffer_printf(&line, "title=%s::%s",
                  escape(arena, text_one_line(arena, title, TITLE_LIMIT), true),
                  escape(arena, trace_append(arena, job, result, message), false));
    screen_command(screen, line.data);
}

/* One for each cause, so that a thousand failures of one assertion leave room for the others. */
static void annotate_report(struct screen *screen, struct arena *arena, const struct report *report)
{
    size_t errors = 0;
    size_t warnings = 0;
    const notice_list notices = report_notices(arena, report);
    cause_list causes = causes_find(arena, report);
    const cause_list stopped = causes_find_stopped(arena, report);
    VEC_EACH (cause, &stopped)
        VEC_PUSH(arena, &causes, *cause);
    VEC_EACH (cause, &causes) {
        size_t others = (*cause)->tests.count - 1;
        const char *title = (*cause)->tests.items[0]->title;
        if (errors++ < MOST_ANNOTATIONS)
            annotate(screen, arena, "error",
                     others ? str_format(arena, "%s and %zu more", title, others) : title,
                     cause_first_job(report, *cause), (*cause)->example);
    }
    VEC_EACH (notice, &notices) {
        const struct detail detail = {.message = notice->message};
        bool decides = notice->verdict != VERDICT_PASSED;
        if (decides ? errors++ < MOST_ANNOTATIONS
                    : notice->warning && warnings++ < MOST_ANNOTATIONS)
            annotate(screen, arena, decides ? "error" : "warning", "rtest", NULL,
                     &(struct result){.detail = &detail});
    }
    VEC_EACH (job, &report->jobs)
        VEC_EACH (result, &(*job)->results)
            if (result->status == STATUS_FLAKY && !result->refused &&
                result_detail(result)->cause != CAUSE_VICTIM && warnings++ < MOST_ANNOTATIONS)
                annotate(screen, arena, "warning", result_title(arena, result), *job, result);
}

void github_publish(struct screen *screen, const struct report *report)
{
    if (!github_is_present())
        return;
    struct arena arena = {0};
    annotate_report(screen, &arena, report);
    arena_free(&arena);

    const char *path = env_own("GITHUB_STEP_SUMMARY");
    struct error err;
    struct writer *out = path ? writer_append(path, &err) : NULL;
    if (out) {
        writer_add(out, "\n");
        markdown_report_write(out, report);
    }
    if (path && (!out || !writer_close(out, &err)))
        screen_print(screen, COLOUR_NONE, "rtest: warning: no step summary: %s\n", err.message);
}
