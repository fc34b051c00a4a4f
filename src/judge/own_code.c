#include "judge/own_code.h"

#include "framework/framework.h"
#include "os/path.h"

static const char *const system_directories[] = {
    "/bin/",     "/lib/",       "/lib64/",       "/usr/bin/",       "/usr/include/",
    "/usr/lib/", "/usr/lib64/", "/usr/libexec/", "/usr/local/cuda", "[",
};

/* A compiler or a GPU's toolkit can be installed anywhere, and its runtime linked statically. */
static const char *const runtime_libraries[] = {
    "ld-linux", "libc.so",   "libc-",       "libm.so",     "libpthread", "libstdc++",
    "libc++",   "libgcc_s",  "libgomp",     "libomp",      "libasan",    "libtsan",
    "liblsan",  "libubsan",  "libclang_rt", "libcuda.so",  "libcudart",  "libamdhip64",
    "libhsa-",  "libhsakmt", "libmpi.so",   "libopen-pal",
};
static const char *const runtime_sources[] = {"/include/c++/", "/libsanitizer/", "/compiler-rt/",
                                              "libstdc++-v3/", "sysdeps/",       "nptl/",
                                              "vg_replace_"};
static const char *const runtime_functions[] = {"std::", "__", "_start", "libcudart_static_"};
/* Only a function without a line is known by these, since a project may use such names too. */
static const char *const gpu_functions[] = {"cuda"};
static const char *const library_functions[] = {
    "abort",  "raise",        "malloc",         "calloc",          "realloc",          "free",
    "memcpy", "memmove",      "memset",         "memcmp",          "strlen",           "strcpy",
    "strcmp", "operator new", "operator new[]", "operator delete", "operator delete[]"};

static bool starts_with_any(const char *text, const char *const *prefixes, size_t count)
{
    for (size_t i = 0; text && i < count; i++)
        if (str_starts(text, prefixes[i]))
            return true;
    return false;
}

#define STARTS_WITH_ANY(text, prefixes) starts_with_any(text, prefixes, COUNT_OF(prefixes))

static bool is_frameworks(const struct frame *frame)
{
    struct arena scratch = {0};
    const char *function = frame_short_function(&scratch, frame);
    bool is_found = false;
    VEC_EACH (framework, &frameworks)
        is_found |= (*framework)->scope && str_starts(function, (*framework)->scope);
    arena_free(&scratch);
    return is_found;
}

static bool is_runtimes(const struct frame *frame)
{
    struct arena scratch = {0};
    const char *function = frame_short_function(&scratch, frame);
    bool is_found = STARTS_WITH_ANY(function, runtime_functions) ||
                    (!frame->file && STARTS_WITH_ANY(function, gpu_functions)) ||
                    (!frame->file && str_find(library_functions, COUNT_OF(library_functions),
                                              function) < COUNT_OF(library_functions)) ||
                    STARTS_WITH_ANY(frame->file, system_directories) ||
                    STARTS_WITH_ANY(frame->module, system_directories) ||
                    (frame->module && STARTS_WITH_ANY(path_base(frame->module), runtime_libraries));
    for (size_t i = 0; frame->file && i < COUNT_OF(runtime_sources); i++)
        is_found |= strstr(frame->file, runtime_sources[i]) != NULL;
    arena_free(&scratch);
    return is_found;
}

/* What lies outside the framework's outermost frame is `main`, which is the same for all cases. */
static void mark_frames(frame_list *frames)
{
    size_t inside = frames->count;
    for (size_t i = 0; i < frames->count; i++) {
        struct frame *frame = &frames->items[i];
        inside = is_frameworks(frame) ? i : inside;
        frame->is_own = (frame->function || frame->file) && inside != i && !is_runtimes(frame);
    }
    for (size_t i = inside; i < frames->count; i++)
        frames->items[i].is_own = false;
}

void own_code_mark(struct stacks *stacks)
{
    VEC_EACH (thread, &stacks->threads)
        mark_frames(&thread->frames);
    mark_frames(&stacks->kernels);
}

enum rank {
    RANK_RUNS_CASE,
    RANK_IN_OWN_CODE,
    RANK_IN_FRAMEWORK,
    RANK_FOREIGN,
};

static enum rank rank_of(const struct thread_stack *thread)
{
    bool has_own = false;
    bool has_framework = false;
    VEC_EACH (frame, &thread->frames) {
        has_own |= frame->is_own;
        has_framework |= is_frameworks(frame);
    }
    if (has_own)
        return has_framework ? RANK_RUNS_CASE : RANK_IN_OWN_CODE;
    return has_framework ? RANK_IN_FRAMEWORK : RANK_FOREIGN;
}

void own_code_order_threads(struct arena *arena, struct stacks *stacks)
{
    const struct stacks given = *stacks;
    *stacks = (struct stacks){.kernels = given.kernels};
    for (enum rank rank = RANK_RUNS_CASE; rank <= RANK_FOREIGN; rank++)
        VEC_EACH (thread, &given.threads)
            if (rank_of(thread) == rank)
                VEC_PUSH(arena, &stacks->threads, *thread);
}

void own_code_locate(struct outcome *outcome, const struct stacks *stacks)
{
    const struct frame *place = stacks_place(stacks);
    outcome->stacks = stacks ? stacks : outcome->stacks;
    outcome->file = place ? place->file : outcome->file;
    outcome->line = place ? place->line : outcome->line;
}
