#include "cli/outputs.h"

#include "os/host.h"
#include "report/github.h"
#include "report/html.h"
#include "report/json_report.h"
#include "report/junit.h"
#include "report/markdown_report.h"

/* JSON is last, so that its verdict says if another file could not be written. */
static const struct {
    enum option_id option;
    void (*write)(struct writer *out, const struct report *report);
} formats[] = {
    {OPTION_HTML, html_write},
    {OPTION_JUNIT, junit_write},
    {OPTION_MARKDOWN, markdown_report_write},
    {OPTION_JSON, json_report_write},
};

bool outputs_is_standard(const char *path)
{
    return str_equal(path, "-") || str_equal(path, "") || str_equal(path, "/dev/stdout");
}

static void close_screen(void *screen)
{
    screen_close(screen);
}

static struct screen *open_screen(struct arena *arena, struct writer *out,
                                  enum colour_choice choice)
{
    struct screen *screen = ARENA_NEW(arena, struct screen);
    *screen = screen_open(out, choice);
    screen->token = github_is_present() ? host_random_token(arena) : NULL;
    arena_defer(arena, close_screen, screen);
    return screen;
}

struct screen *outputs_error_screen(struct arena *arena)
{
    return open_screen(arena, writer_stderr(), COLOUR_AUTO);
}

struct screen *outputs_screen(struct arena *arena, const struct arguments *arguments,
                              struct error *err)
{
    static const char *const choices[] = {
        [COLOUR_AUTO] = "auto", [COLOUR_ALWAYS] = "always", [COLOUR_NEVER] = "never"};
    size_t choice = COLOUR_AUTO;
    if (!argument_choice(arguments, OPTION_COLOR, choices, COUNT_OF(choices), &choice, err))
        return NULL;
    str_list taken = {0};
    VEC_PUSH(arena, &taken, argument_value(arguments, OPTION_RESULTS));
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *path = argument_value(arguments, formats[i].option);
        path = outputs_is_standard(path) ? "standard output" : path;
        if (path && !str_equal(path, "/dev/null") && str_list_has(&taken, path)) {
            error_write(err, "two reports cannot both go to %s", path);
            return NULL;
        }
        VEC_PUSH(arena, &taken, path);
    }
    return open_screen(arena,
                       str_list_has(&taken, "standard output") ? writer_stderr() : writer_stdout(),
                       (enum colour_choice)choice);
}

struct writer *outputs_open(const char *path, struct error *err)
{
    return outputs_is_standard(path) ? writer_stdout() : writer_replace(path, err);
}

void outputs_add_notice(struct arena *arena, struct report *report, enum verdict verdict,
                        const char *message)
{
    VEC_PUSH(arena, &report->notices,
             (struct notice){.message = str_copy(arena, message), .verdict = verdict});
    report->summary.verdict = MAX(report->summary.verdict, verdict);
}

void outputs_write(struct arena *arena, const struct arguments *arguments, struct report *report)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *path = argument_value(arguments, formats[i].option);
        if (!path)
            continue;
        struct error err;
        struct writer *out = outputs_open(path, &err);
        if (out)
            formats[i].write(out, report);
        if (!out || !writer_close(out, &err))
            outputs_add_notice(arena, report, VERDICT_INCOMPLETE, err.message);
    }
}
