#include "framework/pytest/traceback.h"

#include "base/bytes.h"
#include "base/number.h"

#define FRAME_START "  File \""
#define LINE_START "\", line "

static bool starts(const char *line, size_t length, const char *prefix)
{
    return bytes_find(line, MIN(length, strlen(prefix)), prefix);
}

static bool is_own(const char *file)
{
    static const char *const libraries[] = {"/site-packages/", "/dist-packages/", "/lib/python",
                                            "/lib64/python",   "/lib/pypy",       "/bin/py"};
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (strstr(file, libraries[i]))
            return false;
    return *file != '<';
}

/* `  File "FILE", line 4 in FUNCTION` */
static void add_frame(struct pytest_traceback *self, const char *line, size_t length)
{
    struct arena *arena = self->arena;
    const char *text = str_after(str_slice(arena, line, length), FRAME_START);
    const char *number = str_find_last(text, LINE_START);
    const char *function = number ? strstr(number, " in ") : NULL;
    if (!function)
        return;
    const char *file = str_slice(arena, text, (size_t)(number - text));
    VEC_PUSH(arena, &self->stacks.threads.items[self->thread - 1].frames,
             (struct frame){.function = str_trim(arena, function + strlen(" in ")),
                            .file = file,
                            .line = number_leading(number + strlen(LINE_START)),
                            .is_own = is_own(file)});
}

static void add_thread(struct pytest_traceback *self, bool is_current)
{
    if (self->thread == 0)
        self->stacks = (struct stacks){0};
    VEC_PUSH(self->arena, &self->stacks.threads, (struct thread_stack){0});
    self->thread = is_current ? 1 : self->stacks.threads.count;
    if (!is_current)
        return;
    *VEC_LAST(&self->stacks.threads) = self->stacks.threads.items[0];
    self->stacks.threads.items[0] = (struct thread_stack){0};
}

void pytest_traceback_read(struct pytest_traceback *self, const char *line, size_t length)
{
    bool is_current = starts(line, length, "Current thread 0x") ||
                      starts(line, length, "Stack (most recent call first)");
    if (is_current || starts(line, length, "Thread 0x"))
        add_thread(self, is_current);
    else if (self->thread > 0 && starts(line, length, FRAME_START))
        add_frame(self, line, length);
    else if (length > 0 && !str_is_space(*line))
        self->thread = 0;
}
