#include "os/windows/command_line.h"

#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"
#include "os/quoting.h"
#include "os/system_shell.h"
#include "os/windows/system.h"

/* Left to itself, cmd exits with 0 after some of the ways in which a batch file can fail. The caret
 * delays the expansion until the file has run. */
#define PASS_STATUS_ON " & call exit %^errorlevel%"

size_t command_line_length(const char *text)
{
    return (size_t)MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0) - 1;
}

/* Where cmd itself is the program, its words are meant for it, operators too. But a word that
 * starts with '-' is an option of the program that it starts, and may hold a case's name. */
static char *join_words(struct arena *arena, const struct launch *launch)
{
    bool is_batch = quoting_is_batch_file(launch->path);
    struct buffer line = buffer_new(arena);
    for (size_t i = 0; i < launch->argv.count; i++) {
        const char *word = launch->argv.items[i];
        bool is_for_cmd = is_batch || (*word == '-' && quoting_is_cmd(launch->path));
        buffer_add(&line, i > 0 ? " " : "");
        (is_for_cmd ? quoting_add_for_cmd : quoting_add)(
            &line, i > 0 ? word : system_backslashed(arena, is_batch ? launch->path : word));
    }
    return line.data;
}

/* In each of these cases cmd would carry on, and run something else than it was given. */
static bool suits_cmd(struct arena *arena, const struct launch *launch, const char *line,
                      struct error *err)
{
    const char *directory = fs_absolute(arena, launch->directory);
    const str_list own = env_inherited(arena);
    if (strpbrk(line, "\r\n"))
        return FAIL(err, "cmd would drop what follows the line break in its arguments");
    if (str_starts(directory, "//"))
        return FAIL(err, "cmd cannot work in %s, since that has no drive letter", directory);
    VEC_EACH (entry, &launch->env)
        if (command_line_length(*entry) > LONGEST_FOR_CMD && !str_list_has(&own, *entry))
            return FAIL(err, "the variable %.*s has %zu characters, and cmd allows %d",
                        (int)strcspn(*entry, "="), *entry, command_line_length(*entry),
                        LONGEST_FOR_CMD);
    return true;
}

static bool is_windows_timeout(struct arena *arena, const char *path)
{
    return path_is_program(path, "timeout") &&
           fs_is_same(path_parent(arena, path), path_parent(arena, system_shell_path(arena)));
}

bool command_line_make(struct arena *arena, const struct launch *launch, struct command_line *out,
                       struct error *err)
{
    if (is_windows_timeout(arena, launch->path))
        return FAIL(err, "Windows' timeout only waits, and starts no command; use time_max or "
                         "--case-timeout");
    const char *script = quoting_script_of(&launch->argv);
    *out = (struct command_line){launch->path, join_words(arena, launch)};
    if (quoting_is_batch_file(launch->path)) {
        out->program = system_shell_path(arena);
        script = str_concat(arena, out->text, PASS_STATUS_ON, "");
    }
    if (script) {
        const str_list words = quoting_call_cmd(arena, str_concat(arena, "\"", script, "\""));
        out->text = str_join(arena, &words, " ");
    }
    bool is_cmd = quoting_is_cmd(out->program);
    size_t length = command_line_length(out->text);
    size_t limit = is_cmd ? LONGEST_FOR_CMD : LONGEST_LINE;
    if (length > limit)
        return FAIL(err, "its command line has %zu characters, and %s allows %zu", length,
                    is_cmd ? "cmd" : "Windows", limit);
    return !is_cmd || suits_cmd(arena, launch, out->text, err);
}
