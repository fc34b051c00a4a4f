#include "judge/own_code.h"

#include <ctype.h>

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
/* Windows ignores case in these, so they are in lower case. Microsoft builds its runtime in folders
 * that have "vctools" or "minkernel" in their paths. */
static const char *const windows_folders[] = {"/windows/system32/", "/windows/syswow64/",
                                              "/windows/winsxs/"};
static const char *const windows_libraries[] = {
    "ucrtbase", "vcruntime", "msvcp",    "msvcr",     "concrt", "vcomp",    "libwinpthread",
    "libiomp",  "clang_rt.", "amdhip64", "amd_comgr", "nvcuda", "cudart64", "msmpi",
};
static const char *const windows_sources[] = {
    "/vc/tools/msvc/",
    "/windows kits/",
    "/vctools/",
    "minkernel/",
    "/mingw-w64-crt/",
    "/mingw-w64-libraries/",
    "-w64-mingw32/include/",
    "/mingw-w64/include/",
};
static const char *const runtime_functions[] = {
    "std::", "__", "_start", "libcudart_static_", "mainCRTStartup", "_Unwind_"};
/* Only a function without a line is known by these, since a project may use such names too. */
static const char *const library_prefixes[] = {"cuda", "pthread_", "_pthread_"};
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

static bool has_any(const char *text, const char *const *parts, size_t count)
{
    for (size_t i = 0; text && i < count; i++)
        if (strstr(text, parts[i]))
            return true;
    return false;
}

#define HAS_ANY(text, parts) has_any(text, parts, COUNT_OF(parts))

static const char *fold_path(struct arena *arena, const char *path)
{
    char *folded = str_copy(arena, str_or(path, ""));
    for (char *at = folded; *at; at++)
        *at = *at == '\\' ? '/' : (char)tolower((unsigned char)*at);
    return folded;
}

static bool is_windows_runtimes(struct arena *arena, const struct frame *frame)
{
    const char *module = fold_path(arena, frame->module);
    return HAS_ANY(module, windows_folders) ||
           (str_ends(module, ".dll") && STARTS_WITH_ANY(path_base(module), windows_libraries)) ||
           HAS_ANY(fold_path(arena, frame->file), windows_sources);
}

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
    bool is_found =
        STARTS_WITH_ANY(function, runtime_functions) ||
        (!frame->file && STARTS_WITH_ANY(function, library_prefixes)) ||
        (!frame->file && str_find(library_functions, COUNT_OF(library_functions), function) <
                             COUNT_OF(library_functions)) ||
        STARTS_WITH_ANY(frame->file, system_directories) ||
        STARTS_WITH_ANY(frame->module, system_directories) ||
        (frame->module && STARTS_WITH_ANY(path_base(frame->module), runtime_libraries)) ||
        HAS_ANY(frame->file, runtime_sources) || is_windows_runtimes(&scratch, frame);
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
