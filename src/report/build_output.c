#include "report/build_output.h"

#include "base/text.h"

enum {
    MOST_LINES = 5,
    LINE_LIMIT = 300,
};

struct build_output {
    struct arena *arena;
    struct screen *screen;
    bool folds_progress;
    struct lines lines;
    str_list errors;
    bool has_more_errors;
    struct buffer last[MOST_LINES]; /* a ring */
    size_t count;                   /* of the lines that went into it */
};

/* Ninja's "[3/10] ..." and the "[ 30%] ..." of CMake's Makefiles. */
static bool is_progress(const char *line)
{
    size_t length = *line == '[' ? strspn(line + 1, DIGITS " /%") : 0;
    return length > 1 && line[1 + length] == ']';
}

/* Of a compiler, a linker or CMake. make's own "Error 1" only repeats that something failed. This
 * chooses what to quote; the exit status alone says whether the build failed. */
static bool is_error(const char *line)
{
    static const char *const marks[] = {"error: ", "undefined reference to ",
                                        "multiple definition of ", "No rule to make target ",
                                        "CMake Error"};
    /* Microsoft's tools put a code first, as in "a.cpp(3): error C2065: ", and MSBuild indents. */
    for (const char *at = line; (at = strstr(at, " error ")); at++) {
        const char *code = at + strlen(" error ");
        size_t letters = strspn(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
        size_t digits = strspn(code + letters, DIGITS);
        if (letters > 0 && digits > 0 && strchr(": ", code[letters + digits]))
            return true;
    }
    /* Compilers quote the source, which may hold these words too, behind an indent. */
    for (size_t i = 0; i < COUNT_OF(marks) && *line != ' '; i++)
        if (strstr(line, marks[i]))
            return true;
    return false;
}

static void remember(struct build_output *self, const char *line)
{
    struct buffer *slot = &self->last[self->count++ % MOST_LINES];
    buffer_truncate(slot, 0);
    buffer_add(slot, line);
    /* An error in a header comes once for each file that includes it. */
    if (!is_error(line) || str_list_has(&self->errors, line))
        return;
    if (self->errors.count < MOST_LINES)
        VEC_PUSH(self->arena, &self->errors, str_copy(self->arena, line));
    else
        self->has_more_errors = true;
}

static void take_line(void *context, const char *text, size_t length)
{
    struct build_output *self = context;
    struct arena scratch = {0};
    struct buffer clean = buffer_new(&scratch);
    text_add_clean(&clean, text, length);
    buffer_truncate(&clean, strcspn(clean.data, "\n"));
    if (self->folds_progress && is_progress(clean.data))
        screen_set_status(self->screen, clean.data);
    else
        screen_pass_on(self->screen, text, length);
    if (clean.length > 0 && !is_progress(clean.data))
        remember(self, clean.data);
    arena_free(&scratch);
}

struct build_output *build_output_create(struct arena *arena, struct screen *screen,
                                         bool is_verbose)
{
    struct build_output *self = ARENA_NEW(arena, struct build_output);
    *self = (struct build_output){.arena = arena,
                                  .screen = screen,
                                  .folds_progress = screen->columns > 0 && !is_verbose,
                                  .lines = lines_new(arena, take_line, self)};
    for (size_t i = 0; i < MOST_LINES; i++)
        self->last[i] = buffer_new(arena);
    return self;
}

void build_output_read(void *output, const char *bytes, size_t length)
{
    struct build_output *self = output;
    lines_feed(&self->lines, bytes, length);
    screen_flush(self->screen);
}

const char *build_output_finish(struct build_output *output)
{
    lines_finish(&output->lines);
    screen_start_line(output->screen);
    str_list lines = output->errors;
    for (size_t i = output->count - MIN(output->count, MOST_LINES);
         output->errors.count == 0 && i < output->count; i++)
        VEC_PUSH(output->arena, &lines, output->last[i % MOST_LINES].data);
    struct buffer text = buffer_new(output->arena);
    VEC_EACH (line, &lines)
        buffer_printf(&text, "\n  %s", text_one_line(output->arena, *line, LINE_LIMIT));
    buffer_add(&text, output->has_more_errors ? "\n  and more errors" : "");
    return text.data;
}
