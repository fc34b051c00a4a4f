#include "command/recognise.h"

#include "command/cmake_replay.h"
#include "command/known_launchers.h"
#include "format/shell.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"
#include "os/system_shell.h"

enum {
    DEEPEST = 16 /* a script may call itself */
};

static const char *find_program(struct arena *arena, const struct launch *launch, const char *word)
{
    return fs_find_program(arena, word, env_get(&launch->env, "PATH"), launch->directory);
}

static const struct framework *cached_framework(struct recogniser *self, const char *path)
{
    const struct framework **known = path ? map_get(&self->frameworks, path) : NULL;
    if (path && !known) {
        known = ARENA_NEW(self->arena, const struct framework *);
        *known = framework_of(path);
        map_put(self->arena, &self->frameworks, path, (void *)known);
    }
    return known ? *known : NULL;
}

static void enter(struct arena *arena, struct recognition *found, const struct launcher *launcher)
{
    struct launch *launch = &found->launch;
    size_t rest = launch->argv.count - launcher->words.count;
    launchers_push(arena, &found->launchers, launcher, launch);
    launch->argv = launcher->kind == LAUNCHER_SCRIPT
                       ? launcher->command
                       : (str_list){launch->argv.items + launcher->words.count, rest, rest};
    launch->path = find_program(arena, launch, launch->argv.items[0]);
}

static struct launcher first_words(const struct launch *launch, size_t count)
{
    return (struct launcher){.words = {launch->argv.items, count, count}};
}

/* The one test program among the script's values, or NULL. */
static const char *find_script_program(struct recogniser *self, const struct launch *launch,
                                       const char *test)
{
    const str_list values = cmake_script_values(self->arena, &launch->argv);
    const char *program = NULL;
    VEC_EACH (value, &values) {
        const struct rule *rule = rules_find_framework(self->rules, NULL, *value);
        if (!rule && !cached_framework(self, find_program(self->arena, launch, *value)))
            continue;
        rule = rules_find_framework(self->rules, test, *value);
        if (program || (rule && !rule->framework))
            return NULL;
        program = *value;
    }
    return program;
}

/* CMake puts a test launcher or an emulator in front of a test, and leaves no mark of that. It
 * shows in the cache, or by the arguments of a discovered test after it. */
static size_t count_emulator_words(struct recogniser *self, const struct launch *launch)
{
    const str_list *argv = &launch->argv;
    VEC_EACH (emulator, &self->emulators) {
        const str_list words = str_split(self->arena, *emulator, ";");
        if (words.count > 0 && words.count < argv->count &&
            path_is_program(words.items[0], argv->items[0]) &&
            str_list_equal(&(str_list){words.items + 1, words.count - 1, 0},
                           &(str_list){argv->items + 1, words.count - 1, 0}))
            return words.count;
    }
    VEC_EACH (framework, &frameworks) {
        const struct discovery *discovery = (*framework)->discovery;
        size_t program = discovery && discovery->find_program ? discovery->find_program(argv) : 0;
        if (program > 0 && *framework == cached_framework(self, find_program(self->arena, launch,
                                                                             argv->items[program])))
            return program;
    }
    return 0;
}

/* As in `python3 driver.py`, where the script is a declared wrapper. */
static bool starts_with_interpreter(const struct recogniser *self, const struct launch *launch)
{
    const char *name = path_program_name(self->arena, launch->argv.items[0]);
    if (launch->argv.count < 2 || !(shell_is_posix(name) || str_starts(name, "python") ||
                                    str_equal(name, "perl") || str_equal(name, "ruby")))
        return false;
    const struct rule *rule = rules_find_framework(self->rules, NULL, launch->argv.items[1]);
    return rule && rule->framework;
}

/* Returns whether the launch starts with a launcher. */
static bool read_launcher(struct recogniser *self, struct recognition *found, const char *test,
                          struct launcher *out)
{
    const struct launch *launch = &found->launch;
    if (cmake_script_name(&launch->argv)) {
        const char *program =
            self->run->has_no_framework ? NULL : find_script_program(self, launch, test);
        found->is_other_script |= program != NULL;
        return program && self->prober.supervisor &&
               cmake_script_probe(self->arena, &self->prober, launch, program, out);
    }
    /* It takes a POSIX shell to give each rank a report of its own. */
    if (known_launcher_read(self->arena, launch, out))
        return out->kind != LAUNCHER_RANKS || shell_is_posix(SYSTEM_SHELL);
    *out = first_words(launch, starts_with_interpreter(self, launch) ? 1
                               : test ? count_emulator_words(self, launch)
                                      : 0);
    out->kind = LAUNCHER_UNKNOWN;
    return out->words.count > 0;
}

/* Returns whether the program is the last that the words start. */
static bool settle_framework(struct recogniser *self, struct recognition *found, const char *test)
{
    const struct launch *launch = &found->launch;
    const struct rule *rule = rules_find_framework(self->rules, test, launch->argv.items[0]);
    const struct framework *called = launch->path ? framework_of_call(&launch->argv) : NULL;
    const struct framework *own = called ? called : cached_framework(self, launch->path);
    found->no_framework = rule && !rule->framework ? rule : NULL;
    found->framework = found->no_framework || self->run->has_no_framework ? NULL
                       : rule                                             ? rule->framework
                       : own                                              ? own
                                                                          : self->run->framework;
    found->is_declared = found->framework && found->framework != own;
    rule = rules_find_framework(self->rules, NULL, launch->argv.items[0]);
    return own || rule || found->no_framework;
}

/* The programs of the tests that call a script just as this one does; NULL if it calls none. */
static str_list *siblings_of(struct recogniser *self, const struct launch *launch, const char *test,
                             const char **program)
{
    *program = cmake_script_name(&launch->argv) ? find_script_program(self, launch, test) : NULL;
    if (!*program)
        return NULL;
    const char *key = cmake_replay_key(self->arena, &launch->argv, *program);
    if (!map_get(&self->siblings, key))
        map_put(self->arena, &self->siblings, key, ARENA_NEW(self->arena, str_list));
    return map_get(&self->siblings, key);
}

void recognise_expect(struct recogniser *self, const struct launch *launch, const char *test)
{
    const char *program;
    str_list *siblings = siblings_of(self, launch, test, &program);
    if (siblings)
        str_list_add_once(self->arena, siblings, program);
}

struct recognition recognise(struct recogniser *self, const struct launch *launch, const char *test)
{
    struct recognition found = {.launch = *launch};
    struct launcher launcher;
    if (launch->argv.count == 0)
        return found;
    const char *program;
    const str_list *siblings = siblings_of(self, launch, test, &program);
    self->prober.siblings = siblings ? *siblings : (str_list){0};
    while (!settle_framework(self, &found, test) && found.launch.path &&
           found.launchers.stack.count < DEEPEST && read_launcher(self, &found, test, &launcher))
        enter(self->arena, &found, &launcher);
    /* An interpreter's script need not be executable. */
    if (found.is_declared && !found.launch.path && found.launchers.stack.count > 0)
        found.launch.path =
            path_join(self->arena, found.launch.directory, found.launch.argv.items[0]);
    bool is_in_script = launchers_have(&found.launchers, LAUNCHER_SCRIPT);
    if (!found.launch.path || (!found.framework && is_in_script))
        return (struct recognition){*launch, .no_framework = found.no_framework,
                                    .is_other_script = found.is_other_script};
    found.is_other_script &= !found.framework;
    return found;
}

void recognise_add_launcher(const struct recogniser *self, struct recognition *found)
{
    struct arena *arena = self->arena;
    const struct launch program = found->launch;
    if (self->run->launcher.count == 0 || !program.path)
        return;
    struct launch *launch = &found->launch;
    launch->argv = env_copy(arena, &self->run->launcher);
    VEC_PUSH(arena, &launch->argv, program.path);
    while (launch->argv.count > 1) {
        struct launcher launcher;
        if (!known_launcher_read(arena, launch, &launcher)) {
            launcher = first_words(launch, launch->argv.count - 1);
            launcher.kind = LAUNCHER_UNKNOWN;
        }
        enter(arena, found, &launcher);
    }
    launch->path = program.path;
    launch->argv = env_copy(arena, &launch->argv);
    str_list_append(arena, &launch->argv,
                    &(str_list){program.argv.items + 1, program.argv.count - 1, 0});
}
