#include "judge/complaint.h"

#include "base/number.h"
#include "base/source_place.h"
#include "base/text.h"
#include "judge/own_code.h"
#include "judge/printed_stack.h"

enum {
    LINE_LIMIT = 300,
    MOST_LINES = 3,
    FIXED_DIGITS = 4, /* an address that is no longer lies near null, and is the same in each run */
};

static const char *without_addresses(struct arena *arena, const char *text)
{
    struct buffer out = buffer_new(arena);
    for (const char *at; (at = strstr(text, "0x"));) {
        const char *number = at + 2 + strspn(at + 2, "0");
        size_t digits = strspn(number, DIGITS "abcdefABCDEF");
        buffer_add_bytes(&out, text,
                         (size_t)((digits > FIXED_DIGITS ? at : number + digits) - text));
        buffer_add(&out, digits > FIXED_DIGITS ? "0x…" : "");
        text = number + digits;
    }
    buffer_add(&out, text);
    return text_one_line(arena, out.data, LINE_LIMIT);
}

/* The text before the first `mark`, or all of it. */
static const char *before(struct arena *arena, const char *text, const char *mark)
{
    const char *end = strstr(text, mark);
    return end ? str_slice(arena, text, (size_t)(end - text)) : text;
}

/* Takes the frame's place if it is the first in the project's code. */
static void offer_place(struct complaint *complaint, struct frame frame)
{
    own_code_mark(&(struct stacks){.kernels = {&frame, 1, 1}});
    if (!complaint->file && frame.is_own && frame.file) {
        complaint->file = frame.file;
        complaint->line = frame.line;
    }
}

/* Without "==PID==", "==TIME PID==" or compute-sanitizer's row of signs. */
static const char *without_prefix(const char *line)
{
    const char *at = strstr(line, "==");
    size_t length = at ? strspn(at, "=:. " DIGITS) : 0;
    while (length > 0 && at[length - 1] != '=')
        length--;
    return length > strlen("===") ? at + length + strspn(at + length, " ") : line;
}

struct complaint complaint_of_report(struct arena *arena, const struct sanitizer_report *report)
{
    static const char *const registers[] = {" at pc ", " (pc ", " (pid="};
    const char *head = report->line;
    const str_list text = str_split(arena, text_clean(arena, report->text.data), "\n");
    str_list details = {0};
    for (size_t i = 1; i < text.count; i++) {
        if (!sanitizer_opens_report(text.items[i]))
            VEC_PUSH(arena, &details, text.items[i]);
        else if (str_ends(head, ":DEADLYSIGNAL")) /* which only announces the report */
            head = text.items[i];
        else
            break;
    }
    const char *words = without_prefix(head);
    for (size_t i = 0; i < COUNT_OF(registers); i++)
        words = before(arena, words, registers[i]);

    struct complaint complaint = {.words = without_addresses(arena, words),
                                  .stacks = printed_stack_read(arena, &details)};
    const struct frame *place = stacks_place(complaint.stacks);
    struct frame named = {0};
    if (place)
        offer_place(&complaint, *place);
    else if (complaint.stacks && complaint.stacks->kernels.count > 0)
        offer_place(&complaint, complaint.stacks->kernels.items[0]);
    else if (printed_stack_read_place(arena, before(arena, head, SANITIZER_UNDEFINED), &named))
        offer_place(&complaint, named);
    return complaint;
}

/* A failed assert, as in "PROGRAM: FILE:LINE: FUNCTION: Assertion `x' failed." Only glibc names the
 * program. CUDA names the block and the thread after the function. */
struct assertion {
    const char *words;
    struct frame frame;
    bool is_on_gpu;
};

/* "Assertion failed: x > 0, file FILE, line LINE", from the C runtimes of Windows. */
static bool read_windows_assertion(struct arena *arena, const char *line, struct assertion *out)
{
    const char *words = strstr(line, "Assertion failed: ");
    const char *file = words ? str_find_last(words, ", file ") : NULL;
    const char *number = file ? str_find_last(file, ", line ") : NULL;
    if (!number)
        return false;
    *out = (struct assertion){.words = str_slice(arena, words, (size_t)(file - words))};
    file += strlen(", file ");
    out->frame.file = source_place_file(arena, before(arena, file, number));
    out->frame.line = number_leading(number + strlen(", line "));
    return true;
}

static bool read_assertion(struct arena *arena, const char *line, struct assertion *out)
{
    static const char *const leads[] = {": Assertion `", ": Assertion '", "] Assertion `",
                                        ": Device-side assertion `"};
    const char *lead = NULL;
    for (size_t i = 0; !lead && i < COUNT_OF(leads); i++)
        lead = strstr(line, leads[i]);
    if (!lead || !strstr(lead, " failed"))
        return false;
    *out = (struct assertion){.words = lead + 2, .is_on_gpu = *lead == ']' || lead[2] == 'D'};
    const char *rest = before(arena, str_slice(arena, line, (size_t)(lead - line)), ": block: [");
    while (rest && !out->frame.file) {
        const char *field = before(arena, rest, ": ");
        printed_stack_read_place(arena, field, &out->frame);
        rest = str_after(rest + strlen(field), ": ");
    }
    out->frame.function = rest;
    return out->frame.file != NULL;
}

/* An assert in the standard library has no place to show, so its function is named. */
static struct complaint complaint_of_assertion(struct arena *arena, struct assertion assertion)
{
    struct complaint complaint = {.words = without_addresses(arena, assertion.words)};
    offer_place(&complaint, assertion.frame);
    if (!complaint.file && assertion.frame.function)
        complaint.words =
            str_concat(arena, frame_short_function(arena, &assertion.frame), ": ", complaint.words);
    return complaint;
}

/* The part of the line with which a runtime says why it aborts, or NULL. */
static const char *find_reason(const char *line)
{
    static const char *const anywhere[] = {
        "terminate called ",          "terminating with uncaught ", "terminating due to uncaught ",
        "pure virtual method called", "*** stack smashing ",        "*** buffer overflow "};
    static const char *const at_start[] = {
        "free(): ",           "malloc(): ",         "realloc(): ",
        "munmap_chunk(): ",   "double free or ",    "corrupted size vs. ",
        "Assertion failed: ", "Error: attempt to ", "libc++abi: "};
    for (size_t i = 0; i < COUNT_OF(at_start); i++)
        if (str_starts(line, at_start[i]))
            return line;
    for (size_t i = 0; i < COUNT_OF(anywhere); i++)
        if (strstr(line, anywhere[i]))
            return strstr(line, anywhere[i]);
    return NULL;
}

/* libstdc++ puts what() on a line of its own, and leaves a space where it breaks a sentence. */
static bool continues(const char *previous, const char *line)
{
    return str_starts(line, "  what():") || str_ends(previous, " ");
}

struct complaint complaint_of_abort(struct arena *arena, const char *output)
{
    const str_list lines = str_split(arena, output, "\n");
    struct complaint last = {0};
    size_t length = 0; /* in lines, of a complaint that the line before belongs to */
    VEC_EACH (line, &lines) {
        struct assertion assertion;
        const char *reason = length > 0 && continues(line[-1], *line) ? *line : find_reason(*line);
        if (read_assertion(arena, *line, &assertion) ||
            read_windows_assertion(arena, *line, &assertion))
            last = complaint_of_assertion(arena, assertion);
        else if (reason && length == 0)
            last = (struct complaint){.words = without_addresses(arena, reason)};
        else if (reason && length < MOST_LINES)
            last.words = str_concat(arena, last.words, "\n", without_addresses(arena, reason));
        length = reason ? length + 1 : 0;
    }
    return last;
}

struct complaint complaint_of_kernel(struct arena *arena, const char *output)
{
    const str_list lines =
        strstr(output, "ssertion `") ? str_split(arena, output, "\n") : (str_list){0};
    struct assertion assertion;
    VEC_EACH (line, &lines)
        if (read_assertion(arena, *line, &assertion) && assertion.is_on_gpu)
            return complaint_of_assertion(arena, assertion);
    return (struct complaint){0};
}
