#include "task/kernels.h"

#include "base/number.h"
#include "judge/own_code.h"
#include "os/path.h"
#include "os/tool.h"

#define LAUNCH_MARK "<<<"

enum {
    MOST_KERNELS = 16
};

static const struct debugger {
    const char *runtime; /* the start of its library's name */
    const char *programs[2];
    const char *question;
} debuggers[] = {
    /* It starts with a thread of the GPU in focus, if there is one. */
    {"libcuda.so", {"cuda-gdb", "/usr/local/cuda/bin/cuda-gdb"}, "backtrace"},
    /* Each wave is a thread, and they come first. */
    {"libhsa-runtime", {"rocgdb", "/opt/rocm/bin/rocgdb"}, "thread apply all -c backtrace 32"},
};

static bool is_in(const struct thread_stack *thread, const struct debugger *debugger)
{
    VEC_EACH (frame, &thread->frames)
        if (frame->module && str_starts(path_base(frame->module), debugger->runtime))
            return true;
    return false;
}

static bool prepare(struct arena *arena, const struct debugger *debugger, int process,
                    struct launch *out)
{
    struct error ignored;
    bool is_found = false;
    for (size_t i = 0; i < COUNT_OF(debugger->programs) && !is_found; i++) {
        const char *const words[] = {debugger->programs[i],
                                     "-nx",
                                     "-batch",
                                     "-iex=set debuginfod enabled off",
                                     "-iex=set print frame-arguments none",
                                     "-iex=set filename-display absolute",
                                     str_format(arena, "-pid=%d", process),
                                     str_concat(arena, "-ex=", debugger->question, ""),
                                     NULL};
        is_found = tool_find(arena, words, out, &ignored);
    }
    return is_found;
}

bool kernels_prepare(struct arena *arena, const struct stacks *stacks, struct launch *out)
{
    for (size_t i = 0; stacks && i < COUNT_OF(debuggers); i++)
        VEC_EACH (thread, &stacks->threads)
            if (is_in(thread, &debuggers[i]))
                return prepare(arena, &debuggers[i], thread->process, out);
    return false;
}

/* "#1  0x7f3c in scan<int><<<(2,1,1),(64,1,1)>>> (n=...) at /src/scan.cu:12" */
static struct frame read_frame(struct arena *arena, const char *line)
{
    line += strspn(line, "#" DIGITS);
    line += strspn(line, " ");
    const char *after_address = str_starts(line, "0x") ? strstr(line, " in ") : NULL;
    line = after_address ? after_address + strlen(" in ") : line;
    const char *place = str_find_last(line, ") at ");
    const char *call = place ? str_slice(arena, line, (size_t)(place - line)) : line;
    const char *end = str_or(str_find_last(call, LAUNCH_MARK), str_find_last(call, " ("));
    struct frame frame = {.function = end ? str_slice(arena, call, (size_t)(end - call)) : call};
    /* "in F inlined from FILE:LINE" may follow. */
    const char *colon = place ? str_find_line_colon(place) : NULL;
    if (colon) {
        place += strlen(") at ");
        frame.file = str_slice(arena, place, (size_t)(colon - place));
        frame.line = number_leading(colon + 1);
    }
    return frame;
}

/* A kernel is named by its outermost frame, and placed by the innermost of the project's own. */
static void add_kernel(struct arena *arena, frame_list frames, frame_list *kernels)
{
    struct stacks one = {0};
    VEC_PUSH(arena, &one.threads, (struct thread_stack){.frames = frames});
    own_code_mark(&one);
    const struct frame *place = stacks_place(&one);
    struct frame kernel = place ? *place : *VEC_LAST(&frames);
    kernel.function = VEC_LAST(&frames)->function;
    VEC_EACH (other, kernels)
        if (str_equal(other->function, kernel.function) && other->line == kernel.line)
            return;
    if (kernels->count < MOST_KERNELS)
        VEC_PUSH(arena, kernels, kernel);
}

const char *kernels_read(struct arena *arena, const char *output, struct stacks *stacks)
{
    str_list lines = str_split(arena, output, "\n");
    VEC_PUSH(arena, &lines, "");
    const char *refusal = NULL;
    frame_list frames = {0};
    bool is_on_gpu = false;
    VEC_EACH (line, &lines) {
        if (**line == '#') {
            VEC_PUSH(arena, &frames, read_frame(arena, *line));
            is_on_gpu |= strstr(*line, LAUNCH_MARK) != NULL;
            continue;
        }
        if (is_on_gpu && frames.count > 0)
            add_kernel(arena, frames, &stacks->kernels);
        frames = (frame_list){0};
        is_on_gpu = str_starts(*line, "Thread ") && strstr(*line, "AMDGPU Wave");
        refusal = str_starts(*line, "ptrace: ") ? *line : refusal;
    }
    return refusal;
}
