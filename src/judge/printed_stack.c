#include "judge/printed_stack.h"

#include "base/source_place.h"
#include "judge/own_code.h"

#define HEX_DIGITS DIGITS "abcdefABCDEF"

enum {
    MOST_FRAMES = 128
};

/* Ends `text` at the last `mark`, and returns what followed that; or NULL if there is none. */
static char *cut_at_last(char *text, const char *mark)
{
    const char *last = str_find_last(text, mark);
    if (!last)
        return NULL;
    char *cut = text + (last - text);
    *cut = '\0';
    return cut + strlen(mark);
}

bool printed_stack_read_place(struct arena *arena, const char *text, struct frame *frame)
{
    const struct source_place place = source_place_read(text, strlen(text));
    if (place.line <= 0)
        return false;
    frame->file = source_place_file(arena, str_slice(arena, text, place.file_length));
    frame->line = place.line;
    return true;
}

/* The space before an absolute path of either system, or NULL. */
static char *find_absolute_path(char *text)
{
    for (char *gap = text; (gap = strchr(gap, ' ')); gap++)
        if (gap[1] == '/' || (gap[1] && (str_starts(gap + 2, ":\\") || str_starts(gap + 2, ":/"))))
            return gap;
    return NULL;
}

/* The folder "Program Files (x86)" has the same bracket as the one that opens the module. */
static char *cut_module(char *text)
{
    char *absolute = strstr(text, ":\\");
    if (!absolute || absolute - text < 3 || !str_starts(absolute - 3, " ("))
        return cut_at_last(text, " (");
    absolute[-3] = '\0';
    return absolute - 1;
}

static const char *skip_address(const char *text)
{
    return str_starts(text, "0x") ? text + 2 + strspn(text + 2, HEX_DIGITS) : text;
}

static const char *known_name(struct arena *arena, const char *text)
{
    const char *name = str_trim(arena, text);
    return !*name || str_starts(name, "<null>") || str_equal(name, "???") ? NULL : name;
}

/* "#1 0x55 in FUNCTION FILE:LINE (MODULE+0x26) (BuildId: 4a)". Any part but the first may lack. */
static bool read_sanitizers(struct arena *arena, const char *line, struct frame *frame)
{
    const char *mark = strstr(line, "  #");
    size_t digits = mark ? strspn(mark + strlen("  #"), DIGITS) : 0;
    const char *rest = digits > 0 ? str_after(mark + strlen("  #") + digits, " ") : NULL;
    if (!rest)
        return false;
    rest = skip_address(rest);
    char *text = str_concat(arena, " ", str_or(str_after(rest, " in "), rest), "");
    cut_at_last(text, " (BuildId: ");
    if (str_ends(text, ")") && cut_at_last(text, "+0x"))
        frame->module = source_place_file(arena, cut_module(text));
    cut_at_last(text, " (<unknown module>)");
    /* Both a function and a path may have spaces, so only an absolute path can. */
    char *absolute = find_absolute_path(text);
    char *gap = absolute ? absolute : strrchr(text, ' ');
    if (gap && (printed_stack_read_place(arena, gap + 1, frame) || absolute ||
                str_equal(gap + 1, "<null>")))
        *gap = '\0';
    frame->function = known_name(arena, text);
    return true;
}

/* "==7==    by 0x10: FUNCTION (FILE:LINE)", or "(in MODULE)" at the end. */
static bool read_valgrinds(struct arena *arena, const char *line, struct frame *frame)
{
    const char *mark = str_or(strstr(line, "==    at 0x"), strstr(line, "==    by 0x"));
    const char *rest = mark ? str_after(skip_address(strstr(mark, "0x")), ": ") : NULL;
    if (!rest)
        return false;
    char *text = str_copy(arena, rest);
    char *place = str_ends(text, ")") ? cut_at_last(text, " (") : NULL;
    if (place && cut_at_last(place, ")") && !printed_stack_read_place(arena, place, frame))
        frame->module = str_after(place, "in ");
    frame->function = known_name(arena, text);
    return true;
}

/* "=========     at KERNEL+0x50 in FILE:LINE", which has no place without -lineinfo. */
static bool read_kernels(struct arena *arena, const char *line, struct frame *frame)
{
    static const char lead[] = "=========     at ";
    const char *mark = strstr(line, lead);
    char *text = mark ? str_copy(arena, mark + strlen(lead)) : NULL;
    const char *offset = text ? cut_at_last(text, "+0x") : NULL;
    if (!offset)
        return false;
    frame->function = text;
    printed_stack_read_place(
        arena, str_or(str_after(offset + strspn(offset, HEX_DIGITS), " in "), ""), frame);
    return true;
}

const struct stacks *printed_stack_read(struct arena *arena, const str_list *lines)
{
    struct stacks stacks = {0};
    frame_list frames = {0};
    VEC_EACH (line, lines) {
        struct frame frame = {0};
        if (read_sanitizers(arena, *line, &frame) || read_valgrinds(arena, *line, &frame))
            VEC_PUSH(arena, &frames, frame);
        else if (frames.count > 0)
            break;
        else if (read_kernels(arena, *line, &frame))
            VEC_PUSH(arena, &stacks.kernels, frame);
        if (frames.count == MOST_FRAMES || stacks.kernels.count > 0)
            break;
    }
    if (frames.count > 0)
        VEC_PUSH(arena, &stacks.threads, (struct thread_stack){.frames = frames});
    own_code_mark(&stacks);
    return frames.count + stacks.kernels.count > 0 ? arena_copy(arena, &stacks, sizeof stacks)
                                                   : NULL;
}
