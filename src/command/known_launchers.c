#include "command/known_launchers.h"

#include "ctest/command.h"
#include "ctest/test.h"
#include "format/glob.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"

#include <string.h>

/* Lists are separated by spaces. These tools have hundreds of options, so a word is taken for the
 * command when it is the first executable; `valued` only has the options whose value could be one.
 */
static const struct syntax {
    const char *names; /* globs */
    enum launcher_kind kind;
    bool is_mpirun;
    bool is_valgrind;
    const char *valued;
    const char *two_valued;
    const char *setting;   /* options whose value is NAME=VALUE */
    const char *pair;      /* options that take that too, or NAME and VALUE as two words */
    const char *exports;   /* options whose value lists all that the command gets */
    const char *emptying;  /* options with which the command inherits no variables */
    const char *directory; /* options whose value is the command's directory */
    const char *refused;   /* words with which it starts no command, or several */
    const char *option_for_parts;
} syntaxes[] = {
    {"timeout", LAUNCHER_TIMEOUT, .valued = "-s --signal"},
    {"nice stdbuf numactl", .kind = LAUNCHER_PLAIN},
    {"taskset", .refused = "-p --pid"},
    {"qemu-*", .setting = "-E"},
    {"valgrind valgrind.bin", LAUNCHER_CHECKER, .is_valgrind = true},
    /* It fails a process that makes no CUDA call, as a batch of host-only cases would be. */
    {"compute-sanitizer", LAUNCHER_CHECKER, .valued = "--log-file --save --prefix --suppressions",
     .option_for_parts = "--require-cuda-init=no"},
    {"mpirun mpiexec mpirun.* mpiexec.* orterun prterun", LAUNCHER_RANKS,
     .valued =
         "-H -host --host -hosts -f -hostfile --hostfile -launcher -bind-to --bind-to "
         "-map-by --map-by -rank-by --rank-by -rankfile --rankfile -machinefile --machinefile "
         "-launcher-exec -bootstrap -bootstrap-exec -membind",
     .two_valued = "-mca --mca -gmca --gmca --prtemca --pmixmca", .setting = "-x",
     .pair = "-genv --genv -env --env", .emptying = "-genvnone --genvnone -envnone --envnone",
     .directory = "-wd --wd -wdir --wdir", .refused = ": --app -configfile", .is_mpirun = true},
    {"srun", LAUNCHER_RANKS,
     .valued = "-J --job-name -p --partition -A --account -q --qos -w --nodelist -C --constraint "
               "--prolog --epilog --task-prolog --task-epilog",
     .exports = "--export", .directory = "-D --chdir", .refused = ": --multi-prog"},
};

static bool is_among(struct arena *arena, const char *list, const char *word)
{
    const str_list patterns = str_split(arena, list, " ");
    VEC_EACH (pattern, &patterns)
        if (glob_match(*pattern, word))
            return true;
    return false;
}

static bool is_command(struct arena *arena, const char *word, const struct launch *launch,
                       const struct launcher *launcher)
{
    return !is_among(arena, "yes true false", word) &&
           fs_find_program(arena, word, env_get(&launch->env, "PATH"),
                           str_or(launcher->directory, launch->directory));
}

/* Slurm's list has ALL or NONE, names to pass on, and NAME=VALUE. Beside ALL, a variable that is
 * set already keeps its value. */
static void read_exports(struct arena *arena, const char *list, const str_list *env,
                         struct launcher *out)
{
    const str_list items = str_split(arena, list, ",");
    out->starts_empty = !is_among(arena, "all all,* *,all *,all,*", str_lower(arena, list));
    VEC_EACH (item, &items) {
        const char *name = str_slice(arena, *item, strcspn(*item, "="));
        const char *inherited = env_get(env, name);
        if (strchr(*item, '=') && (out->starts_empty || !inherited))
            VEC_PUSH(arena, &out->settings, *item);
        else if (inherited)
            VEC_PUSH(arena, &out->settings, str_concat(arena, name, "=", inherited));
    }
}

static const char *word_at(const str_list *argv, size_t at)
{
    return at < argv->count ? argv->items[at] : "";
}

/* Returns the number of words that the option at `at` takes up. Its value may be the next word,
 * follow a '=', or follow a one-letter option directly. */
static size_t read_option(struct arena *arena, const struct syntax *syntax,
                          const struct launch *launch, size_t at, struct launcher *out)
{
    const char *word = launch->argv.items[at];
    const char *name = str_slice(arena, word, strcspn(word, "="));
    const char *letter = str_slice(arena, word, MIN(strlen(word), 2));
    if (!syntax->is_mpirun && is_among(arena, syntax->directory, letter))
        name = letter;
    const char *rest = word + strlen(name);
    const char *value = *rest ? rest + (*rest == '=') : word_at(&launch->argv, at + 1);
    size_t words = *rest ? 1 : 2;
    if (is_among(arena, syntax->pair, name) && !strchr(value, '=')) {
        VEC_PUSH(arena, &out->settings,
                 str_concat(arena, value, "=", word_at(&launch->argv, at + words)));
        words++;
    } else if (is_among(arena, syntax->pair, name) || is_among(arena, syntax->setting, name)) {
        if (strchr(value, '='))
            VEC_PUSH(arena, &out->settings, value);
    } else if (is_among(arena, syntax->exports, name)) {
        read_exports(arena, value, &launch->env, out);
    } else if (is_among(arena, syntax->directory, name)) {
        out->directory = path_join(arena, launch->directory, value);
    } else if (is_among(arena, syntax->two_valued, name)) {
        words++;
    } else if (!is_among(arena, syntax->valued, name)) {
        out->starts_empty |= is_among(arena, syntax->emptying, name);
        words = 1;
    }
    return words;
}

/* Each of the following functions returns the position of the command, or one past the end. */
static size_t read_options(struct arena *arena, const struct syntax *syntax,
                           const struct launch *launch, struct launcher *out)
{
    const str_list *argv = &launch->argv;
    out->kind = syntax->kind;
    out->is_mpirun = syntax->is_mpirun;
    out->is_valgrind = syntax->is_valgrind;
    out->option_for_parts = syntax->option_for_parts;
    VEC_EACH (word, argv)
        if (is_among(arena, syntax->refused, *word))
            return argv->count;
    size_t at = 1;
    while (at < argv->count) {
        const char *word = argv->items[at];
        if (*word != '-' && is_command(arena, word, launch, out))
            break;
        /* An option may not be given twice. */
        if (out->option_for_parts &&
            strncmp(word, out->option_for_parts, strcspn(out->option_for_parts, "=")) == 0)
            out->option_for_parts = NULL;
        at += read_option(arena, syntax, launch, at, out);
    }
    return at;
}

static size_t read_env(struct arena *arena, const struct launch *launch, struct launcher *out)
{
    const str_list *argv = &launch->argv;
    size_t at = 1;
    for (; at < argv->count; at++) {
        const char *word = argv->items[at];
        const char *next = at + 1 < argv->count ? argv->items[at + 1] : "";
        bool has_value = is_among(arena, "-u --unset -C --chdir", word);
        const char *value = has_value ? next : str_or(strchr(word, '='), word + 1) + 1;
        if (is_among(arena, "- -i --ignore-environment", word))
            out->starts_empty = true;
        else if (is_among(arena, "-u* --unset --unset=*", word))
            VEC_PUSH(arena, &out->settings, value);
        else if (is_among(arena, "-C* --chdir --chdir=*", word))
            out->directory = path_join(arena, launch->directory, value);
        else if (*word == '-' && !str_equal(word, "--"))
            return argv->count;
        else if (strchr(word, '='))
            VEC_PUSH(arena, &out->settings, word);
        else if (*word != '-')
            break;
        at += has_value;
    }
    return at;
}

/* cmake -E env [--unset=NAME] [--modify NAME=operation:value] [NAME=VALUE] [--] COMMAND */
static size_t read_cmake_env(struct arena *arena, const struct launch *launch, struct launcher *out)
{
    const str_list *argv = &launch->argv;
    str_list env = env_copy(arena, &launch->env);
    struct error ignored;
    size_t at = 3;
    for (; at < argv->count && !str_equal(argv->items[at - 1], "--"); at++) {
        const char *word = argv->items[at];
        const char *setting = str_or(str_after(word, "--unset="), word);
        if (str_equal(word, "--modify") && at + 1 < argv->count) {
            const char *change = argv->items[++at];
            if (!ctest_modify_environment(arena, &env, &launch->env, change, &ignored))
                return argv->count;
            const char *name = str_slice(arena, change, strcspn(change, "="));
            setting =
                env_get(&env, name) ? str_concat(arena, name, "=", env_get(&env, name)) : name;
        } else if (str_equal(word, "--")) {
            continue;
        } else if (!strchr(word, '=')) {
            break;
        }
        env_assign(arena, &env, setting);
        VEC_PUSH(arena, &out->settings, setting);
    }
    return at;
}

static size_t read_cmake(struct arena *arena, const struct launch *launch, struct launcher *out)
{
    const str_list *argv = &launch->argv;
    if (argv->count < 4 || !str_equal(argv->items[1], "-E"))
        return argv->count;
    if (str_equal(argv->items[2], "env"))
        return read_cmake_env(arena, launch, out);
    out->directory = path_join(arena, launch->directory, argv->items[3]);
    return str_equal(argv->items[2], "chdir") ? 4 : argv->count;
}

static size_t read_any(struct arena *arena, const struct launch *launch, struct launcher *out)
{
    const char *name = path_program_name(arena, launch->argv.items[0]);
    if (str_equal(name, "env"))
        return read_env(arena, launch, out);
    if (ctest_is_cmake(name))
        return read_cmake(arena, launch, out);
    for (size_t i = 0; i < COUNT_OF(syntaxes); i++)
        if (is_among(arena, syntaxes[i].names, name))
            return read_options(arena, &syntaxes[i], launch, out);
    return launch->argv.count;
}

bool known_launcher_read(struct arena *arena, const struct launch *launch, struct launcher *out)
{
    *out = (struct launcher){0};
    size_t command = launch->argv.count > 1 ? read_any(arena, launch, out) : launch->argv.count;
    out->words = (str_list){launch->argv.items, command, command};
    return command < launch->argv.count;
}
