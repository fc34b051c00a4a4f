#include "report/screen.h"

#include "base/text.h"
#include "judge/sanitizer.h"
#include "os/env.h"

#define CLEAR_LINE "\r\033[K"

enum {
    LONGEST_LINE = 2000,
    LONGEST_MARKED_LINE = 64 * 1024,
    LINES_IN_SIGHT = 20, /* of a small terminal */
};

struct screen screen_open(struct writer *out, enum colour_choice choice)
{
    size_t columns = writer_columns(out);
    bool automatic = columns > 0 && !env_own("NO_COLOR");
    return (struct screen){.out = out,
                           .columns = columns,
                           .has_colour =
                               choice == COLOUR_AUTO ? automatic : choice == COLOUR_ALWAYS};
}

static void clear_status(struct screen *screen)
{
    if (screen->has_status)
        writer_add(screen->out, CLEAR_LINE);
    screen->has_status = false;
}

static void make_way(struct screen *screen)
{
    clear_status(screen);
    if (screen->token && !screen->commands_are_off)
        writer_printf(screen->out, "::stop-commands::%s\n", screen->token);
    screen->commands_are_off = screen->token != NULL;
}

/* Holds nothing back, since a test that hangs may never end its line. */
static void write_with_marks(struct screen *screen, const char *bytes, size_t length)
{
    struct buffer *line = screen->inner_line;
    for (const char *end = bytes + length, *next; bytes < end; bytes = next) {
        const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));
        const char *text_end = newline ? newline - (newline > bytes && newline[-1] == '\r') : end;
        size_t size = (size_t)(text_end - bytes);
        next = newline ? newline + 1 : end;
        writer_add_bytes(screen->out, bytes, size);
        buffer_add_bytes(line, bytes, MIN(size, LONGEST_MARKED_LINE - line->length));
        if (!newline)
            return;
        if (sanitizer_needs_inner_mark(line->data, line->length))
            writer_add(screen->out, SANITIZER_INNER_MARK);
        writer_add_bytes(screen->out, text_end, (size_t)(next - text_end));
        buffer_truncate(line, 0);
    }
}

void screen_pass_on(struct screen *screen, const char *bytes, size_t length)
{
    if (length == 0)
        return;
    make_way(screen);
    if (screen->inner_line)
        write_with_marks(screen, bytes, length);
    else
        writer_add_bytes(screen->out, bytes, length);
    if (screen->copy)
        logfile_add(screen->copy, bytes, length);
    for (const char *at = bytes; (at = memchr(at, '\n', (size_t)(bytes + length - at))); at++)
        screen->lines++;
    screen->is_mid_line = bytes[length - 1] != '\n';
}

void screen_print(struct screen *screen, enum colour colour, const char *format, ...)
{
    static const char *const codes[] = {"", "\033[1m", "\033[1;31m", "\033[1;32m", "\033[1;33m"};
    struct arena scratch = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_clean(&scratch, str_vformat(&scratch, format, arguments));
    va_end(arguments);
    bool is_coloured = screen->has_colour && colour != COLOUR_NONE;
    make_way(screen);
    writer_add(screen->out, is_coloured ? codes[colour] : "");
    screen_pass_on(screen, text, strlen(text));
    writer_add(screen->out, is_coloured ? "\033[m" : "");
    arena_free(&scratch);
}

void screen_print_indented(struct screen *screen, const char *indent, const char *text,
                           size_t limit)
{
    for (size_t count = 0; *text; count++) {
        size_t length = strcspn(text, "\n");
        if (count == limit) {
            screen_print(screen, COLOUR_NONE, "%s…\n", indent);
            break;
        }
        screen_print(screen, COLOUR_NONE, "%s%.*s%s\n", length ? indent : "",
                     (int)MIN(length, LONGEST_LINE), text, length > LONGEST_LINE ? "…" : "");
        text += length + (text[length] != '\0');
    }
}

bool screen_still_shows(const struct screen *screen, size_t line)
{
    /* GitHub folds a run's output away. */
    return !screen->token && screen->lines - line < LINES_IN_SIGHT;
}

void screen_start_line(struct screen *screen)
{
    clear_status(screen);
    if (screen->is_mid_line)
        screen_pass_on(screen, "\n", 1);
}

void screen_set_status(struct screen *screen, const char *text)
{
    struct arena scratch = {0};
    screen_start_line(screen);
    screen->columns = writer_columns(screen->out); /* the window may have changed */
    writer_add(screen->out, text_one_line(&scratch, text, MAX(screen->columns, 3) - 2));
    screen->has_status = true;
    arena_free(&scratch);
}

static void switch_commands_on(struct screen *screen)
{
    screen_start_line(screen);
    if (screen->commands_are_off)
        writer_printf(screen->out, "::%s::\n", screen->token);
    screen->commands_are_off = false;
}

void screen_command(struct screen *screen, const char *line)
{
    if (!screen->token)
        return;
    switch_commands_on(screen);
    writer_printf(screen->out, "%s\n", line);
}

void screen_close(struct screen *screen)
{
    struct error ignored;
    switch_commands_on(screen);
    writer_close(screen->out, &ignored);
}

void screen_flush(struct screen *screen)
{
    writer_flush(screen->out);
    if (screen->copy)
        logfile_flush(screen->copy);
}
