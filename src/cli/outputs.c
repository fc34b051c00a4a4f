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
    const char *(*size_warning)(struct arena *arena, size_t bytes); /* or NULL */
} formats[] = {
    {OPTION_HTML, html_write, NULL},
    {OPTION_JUNIT, junit_write, junit_size_warning},
    {OPTION_MARKDOWN, markdown_report_write, NULL},
    {OPTION_JSON, json_report_write, NULL},
};

bool outputs_is_standard(const char *path)
{
    return str_equal(path, "-") || str_equal(path, "") || str_equal(path, "/dev/stdout");
}

static void close_screen(void *context)
{
    struct screen *screen = context;
    struct error ignored; /* a job that began has closed its copy, and reported on it */
    screen_close(screen);
    if (screen->copy)
        logfile_close(screen->copy, &ignored);
}

static bool read_colour(const struct arguments *arguments, size_t *choice, struct error *err)
{
    static const char *const choices[] = {
        [COLOUR_AUTO] = "auto", [COLOUR_ALWAYS] = "always", [COLOUR_NEVER] = "never"};
    return argument_choice(arguments, OPTION_COLOR, choices, COUNT_OF(choices), choice, err);
}

static size_t count_reports_on_stdout(const struct arguments *arguments)
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        count += outputs_is_standard(argument_value(arguments, formats[i].option));
    return count;
}

bool outputs_check(const struct arguments *arguments, struct error *err)
{
    static const enum option_id files[] = {OPTION_RESULTS, OPTION_OUTPUT, OPTION_STATE_DIR};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (str_equal(argument_value(arguments, files[i]), "-"))
            return FAIL(err, "--%s cannot write to standard output; name a %s",
                        option_table[files[i]].name, option_table[files[i]].placeholder);
    if (count_reports_on_stdout(arguments) > 1)
        return FAIL(err, "two reports cannot both go to standard output");
    return read_colour(arguments, &(size_t){0}, err);
}

static struct screen *open_screen(struct arena *arena, struct writer *out,
                                  const struct arguments *arguments)
{
    size_t choice = COLOUR_AUTO;
    struct error checked_before;
    read_colour(arguments, &choice, &checked_before);
    struct screen *screen = ARENA_NEW(arena, struct screen);
    *screen = screen_open(out, (enum colour_choice)choice);
    screen->token = github_is_present() ? host_random_token(arena) : NULL;
    if (arguments->handover) {
        screen->inner_line = ARENA_NEW(arena, struct buffer);
        *screen->inner_line = buffer_new(arena);
    }
    arena_defer(arena, close_screen, screen);
    return screen;
}

struct screen *outputs_error_screen(struct arena *arena, const struct arguments *arguments)
{
    return open_screen(arena, writer_stderr(), arguments);
}

struct screen *outputs_screen(struct arena *arena, const struct arguments *arguments)
{
    return open_screen(arena,
                       count_reports_on_stdout(arguments) > 0 ? writer_stderr() : writer_stdout(),
                       arguments);
}

bool outputs_start_copy(const struct arguments *arguments, struct screen *screen, struct error *err)
{
    const char *path = argument_value(arguments, OPTION_OUTPUT);
    return screen->copy || !path || str_equal(path, "xml") ||
           (screen->copy = logfile_create(path, err));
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
        const char *warning = out && formats[i].size_warning
                                  ? formats[i].size_warning(arena, writer_size(out))
                                  : NULL;
        if (warning)
            VEC_PUSH(arena, &report->notices, (struct notice){warning, .warning = true});
        if (!out || !writer_close(out, &err))
            outputs_add_notice(arena, report, VERDICT_INCOMPLETE, err.message);
    }
}
