#include "command/side_files.h"

#include "command/checker.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/instrumentation.h"
#include "os/path.h"

/* A name with the % sequences replaced whose text is known, and with this for each of the others.
 */
#define UNKNOWN_PART "\x01"

/* `*at` points behind a '%', and is moved to the end of the sequence. */
static const char *expand_sequence(struct arena *arena, const char **at, const str_list *env)
{
    const char *variable = str_after(*at, "q{");
    const char *end = variable ? strchr(variable, '}') : NULL;
    if (end) {
        *at = end;
        return str_or(env_get(env, str_slice(arena, variable, (size_t)(end - variable))),
                      UNKNOWN_PART);
    }
    return **at == '%' ? "%" : **at == 't' ? str_or(env_get(env, "TMPDIR"), "") : UNKNOWN_PART;
}

static const char *expand(struct arena *arena, const char *name, const struct launch *launch)
{
    struct buffer text = buffer_new(arena);
    for (const char *at = name; *at; at++) {
        if (*at == '%' && at[1]) {
            at++;
            buffer_add(&text, expand_sequence(arena, &at, &launch->env));
        } else {
            buffer_add_char(&text, *at);
        }
    }
    return path_join(arena, launch->directory, text.data);
}

static void set_name(struct arena *arena, struct side_file *file, const char *name,
                     const struct launch *launch)
{
    const char *path = str_concat(arena, expand(arena, name, launch),
                                  file->kind == SIDE_SANITIZER_LOG ? "." UNKNOWN_PART : "", "");
    char *pattern = fs_glob_literal(arena, path);
    for (char *c = pattern; (c = strchr(c, *UNKNOWN_PART));)
        *c = '*';
    file->name = name;
    file->pattern = pattern;
    file->path = strstr(path, UNKNOWN_PART) ? NULL : path;
}

static void add(struct arena *arena, side_file_list *files, struct side_file file,
                const struct launch *launch)
{
    set_name(arena, &file, file.name, launch);
    VEC_PUSH(arena, files, file);
}

side_file_list side_files_logs(struct arena *arena, const struct launch *launch,
                               const struct launchers *launchers)
{
    side_file_list files = {0};
    const sanitizer_log_list logs = instrumentation_logs(arena, &launch->env);
    VEC_EACH (log, &logs)
        add(arena, &files,
            (struct side_file){SIDE_SANITIZER_LOG, log->path, .variable = log->variable}, launch);
    for (size_t i = 0; i < launchers->stack.count; i++) {
        const struct launcher *launcher = &launchers->stack.items[i];
        const char *log =
            launcher->kind == LAUNCHER_CHECKER ? checker_log(arena, launcher, launch) : NULL;
        if (log)
            add(arena, &files, (struct side_file){SIDE_CHECKER_LOG, log, .launcher = i}, launch);
    }
    return files;
}

/* With %p each process has its own file, and with %m or %Nm they merge their counts. */
static bool keeps_profiles_apart(const char *name)
{
    for (const char *at = name; (at = strchr(at, '%')); at++)
        if (at[1] == 'p' || at[1 + strspn(at + 1, DIGITS)] == 'm')
            return true;
    return false;
}

void side_files_add_profile(struct arena *arena, side_file_list *files, const struct launch *launch,
                            bool is_wrapper)
{
    const char *name = instrumentation_profile(arena, launch, is_wrapper);
    if (name && !keeps_profiles_apart(name) && !fs_is_special(expand(arena, name, launch)))
        add(arena, files, (struct side_file){SIDE_PROFILE, .name = name}, launch);
}

struct side_channels side_channels_of(struct arena *arena, const struct launch *launch,
                                      const struct launchers *launchers)
{
    struct side_channels channels = {.logs = side_files_logs(arena, launch, launchers)};
    VEC_EACH (launcher, &launchers->stack) {
        const char *question =
            launcher->is_valgrind ? checker_question(arena, launcher, launch) : NULL;
        if (question)
            VEC_PUSH(arena, &channels.questions, question);
    }
    return channels;
}

void side_file_rename(struct arena *arena, struct side_file *file, const char *suffix,
                      struct launch *launch, struct launchers *launchers)
{
    const char *name = str_concat(arena, file->name, suffix, "");
    /* A test may change its directory before the file is opened. */
    if (file->kind != SIDE_CHECKER_LOG && *name != '%' && !strchr(launch->directory, '%'))
        name = path_join(arena, launch->directory, name);
    set_name(arena, file, name, launch);
    if (file->kind == SIDE_SANITIZER_LOG)
        instrumentation_set_log(arena, &launch->env, file->variable, name);
    else if (file->kind == SIDE_CHECKER_LOG)
        checker_set_log(arena, &launchers->stack.items[file->launcher], name);
    else
        env_set(arena, &launch->env, PROFILE_VARIABLE, name);
}

str_list side_file_find(struct arena *arena, const struct side_file *file)
{
    return fs_glob(arena, "/", file->pattern);
}
