#include "os/instrumentation.h"

#include "os/env.h"
#include "os/image.h"

#define SEPARATORS " ,:\t\r\n"
#define DEFAULT_PROFILE "default.profraw"

/* The last setting counts. A value that holds a separator is in quotes. */
static const char *find_log_path(struct arena *arena, const char *options)
{
    const char *path = NULL;
    for (const char *at = options; *(at += strspn(at, SEPARATORS));) {
        bool is_wanted = str_starts(at, "log_path=");
        at += strcspn(at, "=" SEPARATORS);
        at += *at == '=';
        bool is_quoted = *at == '"' || *at == '\'';
        const char *ends = is_quoted ? (*at == '"' ? "\"" : "'") : SEPARATORS;
        at += is_quoted;
        size_t length = strcspn(at, ends);
        path = is_wanted ? str_slice(arena, at, length) : path;
        at += length + (at[length] != '\0');
    }
    return path;
}

sanitizer_log_list instrumentation_logs(struct arena *arena, const str_list *env)
{
    static const char *const variables[] = {"ASAN_OPTIONS",  "HWASAN_OPTIONS", "LSAN_OPTIONS",
                                            "MSAN_OPTIONS",  "TSAN_OPTIONS",   "UBSAN_OPTIONS",
                                            "RTSAN_OPTIONS", "TYSAN_OPTIONS",  "NSAN_OPTIONS"};
    sanitizer_log_list logs = {0};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *path = find_log_path(arena, str_or(env_get(env, variables[i]), ""));
        if (!str_is_empty(path) && !str_equal(path, "stderr") && !str_equal(path, "stdout"))
            VEC_PUSH(arena, &logs, (struct sanitizer_log){variables[i], path});
    }
    return logs;
}

void instrumentation_set_log(struct arena *arena, str_list *env, const char *variable,
                             const char *path)
{
    const char *quote = !strpbrk(path, SEPARATORS) ? "" : strchr(path, '"') ? "'" : "\"";
    env_set(arena, env, variable,
            str_format(arena, "%s:log_path=%s%s%s", env_get(env, variable), quote, path, quote));
}

/* The compiler may have been given a name for it. */
static const char *profile_of_image(const struct image *image)
{
    if (!image || !image_has_section(image, "__llvm_prf_cnts"))
        return NULL;
    const char *name = image_string_named(image, "__llvm_profile_filename");
    return *name ? name : DEFAULT_PROFILE;
}

const char *instrumentation_profile(struct arena *arena, const struct launch *launch,
                                    bool is_wrapper)
{
    const char *name = env_get(&launch->env, PROFILE_VARIABLE);
    if (!str_is_empty(name))
        return name;
    struct arena scratch = {0};
    const struct image *image = launch->path ? image_open(&scratch, launch->path) : NULL;
    name = profile_of_image(image);
    const str_list libraries = image && !name ? image_libraries(&scratch, image) : (str_list){0};
    for (size_t i = 0; !name && i < libraries.count; i++)
        name = profile_of_image(image_open(&scratch, libraries.items[i]));
    name = str_copy(arena, name);
    arena_free(&scratch);
    return !name && is_wrapper ? DEFAULT_PROFILE : name;
}

void instrumentation_leave_no_files(struct arena *arena, str_list *env, const char *scratch)
{
    const sanitizer_log_list logs = instrumentation_logs(arena, env);
    *env = env_copy(arena, env);
    VEC_EACH (log, &logs)
        instrumentation_set_log(arena, env, log->variable, "stderr");
    env_set(arena, env, PROFILE_VARIABLE, str_concat(arena, scratch, ".profraw", ""));
    env_set(arena, env, "GCOV_PREFIX", str_concat(arena, scratch, ".gcov", ""));
}

bool instrumentation_is_traceable(const struct launch *launch)
{
    struct arena scratch = {0};
    const struct image *image = launch->path ? image_open(&scratch, launch->path) : NULL;
    bool is_traceable = image && !strstr(str_or(env_get(&launch->env, "LD_PRELOAD"), ""), "san") &&
                        !image_contains(image, "libasan", ".so") &&
                        !image_contains(image, "liblsan", ".so") &&
                        !image_contains(image, "__asan", "_init") &&
                        !image_contains(image, "Leak", "Sanitizer has encountered");
    arena_free(&scratch);
    return is_traceable;
}
