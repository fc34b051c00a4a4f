#include "command/cmake_script.h"

#include "base/number.h"
#include "command/cmake_prelude.h"
#include "command/cmake_replay.h"
#include "command/cmake_text.h"
#include "ctest/command.h"
#include "format/shell.h"
#include "framework/framework.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"
#include "os/tool.h"
#include "os/writer.h"

#include <stdint.h>
#include <string.h>

enum {
    RECORD_LIMIT = 16 * 1024 * 1024,
    MOST_STATUSES = 8,
};

/* A probe that is kept for the tests that differ from it only in an argument of the program. */
struct sighting {
    struct launch launch;
    struct launcher launcher;
    bool is_launcher;
};

/* The position of the word that holds the script's name, or 0. */
static size_t find_script(const str_list *argv, const char **name)
{
    for (size_t i = 1; i < argv->count && ctest_is_cmake(argv->items[0]); i++) {
        const char *rest = str_after(argv->items[i], "-P");
        if (str_equal(argv->items[i], "-E"))
            break;
        if (rest && (*rest || i + 1 < argv->count)) {
            *name = *rest ? rest + (*rest == '=') : argv->items[i + 1];
            return *rest ? i : i + 1;
        }
    }
    return 0;
}

const char *cmake_script_name(const str_list *argv)
{
    const char *name = NULL;
    find_script(argv, &name);
    return name;
}

str_list cmake_script_values(struct arena *arena, const str_list *argv)
{
    str_list values = {0};
    for (size_t i = 1; i < argv->count; i++) {
        const str_list items = str_split(arena, argv->items[i], ";");
        VEC_EACH (item, &items) {
            const char *value = *item;
            for (const char *equals; (equals = strchr(value, '=')); value = equals + 1)
                continue;
            if (*value && *value != '-')
                str_list_add_once(arena, &values, value);
        }
    }
    return values;
}

/* Sets `words` to a call that runs the code of `prelude`, and then the script. */
static bool intercept(struct arena *arena, const struct launcher *launcher, const char *scratch,
                      const char *prelude, str_list *words, struct error *err)
{
    const char *script = NULL;
    size_t position = find_script(&launcher->words, &script);
    const char *path = str_concat(arena, scratch, ".cmake", "");
    const char *word = launcher->words.items[position];
    *words = env_copy(arena, &launcher->words);
    words->items[position] = str_format(arena, "%.*s%s", (int)(script - word), word, path);

    struct buffer text = buffer_new(arena);
    buffer_add(&text, prelude);
    buffer_printf(&text, "get_filename_component(CMAKE_SCRIPT_MODE_FILE [==[%s]==] ABSOLUTE)\n",
                  script);
    buffer_printf(&text, "set(CMAKE_ARGV%zu [==[%s]==])\n", position, word);
    buffer_add(&text, "include(\"${CMAKE_SCRIPT_MODE_FILE}\")\n");
    return writer_write_file(path, text.data, err);
}

/* Runs the script with a stand-in for its command, which exits with `status`. Returns whether the
 * script succeeds. `record` gets the stand-in's directory, words and environment, if it started
 * once, was the script's only command, and its output came through. No command really runs. */
static bool run_with_stand_in(struct arena *arena, struct script_prober *prober,
                              struct launch launch, const struct launcher *launcher, int status,
                              str_list *record)
{
    const char *scratch = str_format(arena, "%s-probe-%zu", prober->scratch, ++prober->probes);
    const char *prelude = cmake_prelude_to_probe(arena, launcher->program, status, scratch);
    struct buffer output = buffer_new(arena);
    struct buffer text = buffer_new(arena);
    struct error ignored;
    launch.inherit_stdin = false;
    bool succeeds = intercept(arena, launcher, scratch, prelude, &launch.argv, &ignored) &&
                    tool_run(prober->supervisor, &launch, prober->time_limit, &output, &ignored);
    *record = (str_list){0};
    if ((status == 0 && !strstr(output.data, CMAKE_PRELUDE_OUTPUT)) ||
        !fs_read(scratch, RECORD_LIMIT, &text, &ignored))
        return succeeds;
    struct buffer field = buffer_new(arena);
    for (const char *at = text.data; *at; at++) {
        if (*at == *CMAKE_PRELUDE_SEPARATOR) {
            VEC_PUSH(arena, record, str_copy(arena, field.data));
            buffer_truncate(&field, 0);
        } else if (!str_starts(at, "\r\n")) { /* as cmake.exe ends a line */
            buffer_add_char(&field, *at);
        }
    }
    return succeeds;
}

/* The record has only the variables whose names are plain words. */
static bool read_record(struct arena *arena, const struct launch *launch, const str_list *record,
                        struct launcher *out)
{
    size_t count = record->count > 2 ? (size_t)number_leading(record->items[1]) : 0;
    if (count == 0 || count > record->count - 2)
        return false;
    out->directory = path_join(arena, launch->directory, record->items[0]);
    out->command = (str_list){record->items + 2, count, count};
    const str_list env = {record->items + 2 + count, record->count - 2 - count, 0};
    const str_list changes = env_changes(arena, &launch->env, &env);
    VEC_EACH (change, &changes)
        if (shell_is_assignment(str_concat(arena, *change, "=", "")))
            VEC_PUSH(arena, &out->settings, *change);
    return fs_is_directory(out->directory);
}

/* NULL if it cannot be read, or if cmake is to run a second script, as another -P or a -C asks. */
static const char *read_script(struct arena *arena, const struct launch *launch)
{
    size_t scripts = 0;
    VEC_EACH (word, &launch->argv)
        scripts += str_starts(*word, "-P") || str_starts(*word, "-C");
    return scripts == 1 ? fs_read_or_null(arena, path_join(arena, launch->directory,
                                                           cmake_script_name(&launch->argv)))
                        : NULL;
}

/* 1, and the numbers that the script or its variables may compare a status with. */
static index_list find_statuses(struct arena *arena, const struct launch *launch)
{
    const char *text = str_concat(arena, str_join(arena, &launch->argv, " "), " ",
                                  str_or(read_script(arena, launch), ""));
    const str_list words = str_split(arena, text, WHITE_SPACE "()\"=;|^$");
    bool is_taken[UINT8_MAX + 1] = {true, true};
    index_list statuses = {0};
    VEC_PUSH(arena, &statuses, 1);
    VEC_EACH (word, &words) {
        size_t status;
        if (number_parse_count(*word, &status) && status <= UINT8_MAX && !is_taken[status] &&
            statuses.count < MOST_STATUSES) {
            is_taken[status] = true;
            VEC_PUSH(arena, &statuses, status);
        }
    }
    return statuses;
}

/* Tests that differ only in their programs share the answer. */
static bool passes_failure_on(struct arena *arena, struct script_prober *prober,
                              const struct launch *launch, const struct launcher *launcher)
{
    const char *key = cmake_replay_key(arena, &launch->argv, launcher->program);
    bool *known = map_get(&prober->failure_checks, key);
    if (!known) {
        const index_list statuses = find_statuses(arena, launch);
        str_list record;
        known = ARENA_NEW(arena, bool);
        *known = true;
        VEC_EACH (status, &statuses)
            *known = *known &&
                     !run_with_stand_in(arena, prober, *launch, launcher, (int)*status, &record) &&
                     record.count > 0;
        map_put(arena, &prober->failure_checks, key, known);
    }
    return *known;
}

static bool is_frameworks_option(const char *word)
{
    VEC_EACH (framework, &frameworks)
        if ((*framework)->flag_prefix && str_starts(word, (*framework)->flag_prefix))
            return true;
    return false;
}

/* Puts a variable's new value into the one option of the framework's that ends with its old one.
 * The script might act on any other variable. */
static bool replace_value(struct arena *arena, str_list *command, const char *old_word,
                          const char *new_word)
{
    size_t name = strcspn(old_word, "=") + 1;
    if (name >= strlen(old_word) || strncmp(old_word, new_word, name) != 0 || !new_word[name] ||
        strchr(new_word, ';'))
        return false;
    size_t found = 0;
    VEC_EACH (word, command) {
        if (!str_ends(*word, old_word + name) || !is_frameworks_option(*word))
            continue;
        found++;
        *word = str_format(arena, "%.*s%s", (int)(strlen(*word) - strlen(old_word + name)), *word,
                           new_word + name);
    }
    return found == 1;
}

static bool has_same_place(const struct sighting *seen, const struct launch *launch)
{
    return str_equal(seen->launch.directory, launch->directory) &&
           str_list_equal(&seen->launch.env, &launch->env);
}

/* Discovery makes thousands of tests of one program, and a probe for each would cost more than
 * running them. */
static bool derive(struct arena *arena, const struct sighting *seen, const struct launch *launch,
                   struct launcher *out)
{
    const str_list *words = &seen->launch.argv;
    if (!seen->is_launcher || words->count != launch->argv.count || !has_same_place(seen, launch))
        return false;
    struct launcher derived = seen->launcher;
    derived.words = launch->argv;
    derived.command = env_copy(arena, &derived.command);
    for (size_t i = 0; i < words->count; i++)
        if (!str_equal(words->items[i], launch->argv.items[i]) &&
            !replace_value(arena, &derived.command, words->items[i], launch->argv.items[i]))
            return false;
    *out = derived;
    return true;
}

static void note_alike(struct arena *arena, struct script_prober *prober, struct sighting *seen,
                       const char *text)
{
    const char *name = NULL;
    const char *program = seen->launcher.program;
    size_t position = find_script(&seen->launch.argv, &name);
    const str_list alike = cmake_replay(arena, prober, seen->launch, position, name, text, program);
    VEC_EACH (other, &alike) {
        const str_list words = cmake_replay_words(arena, &seen->launch.argv, program, *other);
        map_put(arena, &prober->alike, str_join(arena, &words, "\n"), seen);
    }
}

static struct sighting *find_sighting(struct arena *arena, struct script_prober *prober,
                                      const struct launch *launch, const char *program)
{
    const struct sighting *alike = map_get(&prober->alike, str_join(arena, &launch->argv, "\n"));
    struct sighting *seen = ARENA_NEW(arena, struct sighting);
    struct launcher *launcher = &seen->launcher;
    if (alike && has_same_place(alike, launch)) {
        *seen = (struct sighting){*launch, alike->launcher, true};
        launcher->words = launch->argv;
        launcher->command =
            cmake_replay_words(arena, &launcher->command, launcher->program, program);
        launcher->settings =
            cmake_replay_words(arena, &launcher->settings, launcher->program, program);
        launcher->program = program;
        return seen;
    }
    str_list record;
    const char *text = read_script(arena, launch);
    *seen =
        (struct sighting){*launch, .launcher = {LAUNCHER_SCRIPT, launch->argv, .program = program}};
    seen->is_launcher = text && cmake_text_is_harmless(arena, text) &&
                        run_with_stand_in(arena, prober, *launch, launcher, 0, &record) &&
                        read_record(arena, launch, &record, launcher) &&
                        passes_failure_on(arena, prober, launch, launcher);
    if (seen->is_launcher && !alike && !strstr(launcher->directory, program))
        note_alike(arena, prober, seen, text);
    return seen;
}

bool cmake_script_probe(struct arena *arena, struct script_prober *prober,
                        const struct launch *launch, const char *program, struct launcher *out)
{
    const char *key = str_concat(arena, cmake_script_name(&launch->argv), "\n", program);
    const struct sighting *latest = map_get(&prober->latest, key);
    if (latest && derive(arena, latest, launch, out))
        return true;
    struct sighting *seen = find_sighting(arena, prober, launch, program);
    map_put(arena, &prober->latest, key, seen);
    *out = seen->launcher;
    return seen->is_launcher;
}

bool cmake_script_wrap(struct arena *arena, const struct launcher *launcher, const char *scratch,
                       str_list *words, struct error *err)
{
    const char *prelude = cmake_prelude_to_run(arena, launcher->program, &launcher->command, words);
    return intercept(arena, launcher, scratch, prelude, words, err);
}
