#include "ctest/preset.h"

#include "base/buffer.h"
#include "base/map.h"
#include "format/json.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/host.h"
#include "os/path.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_STEPS = 10000, /* of includes, inheritance and macros, any of which may form a cycle */
    DEEPEST = 64,
    OWN_FILE_DIR_VERSION = 12,
};

struct preset {
    const cJSON *object;
    const char *directory; /* of its file */
    size_t version;        /* of that file's format */
};

/* A preset, and then those that it inherits from, the strongest first. */
typedef VEC(struct preset) lineage;

struct reader {
    struct arena *arena;
    const struct launch *launch;
    struct map presets[2]; /* for configuring and for testing; name -> struct preset */
    const char *generator;
    size_t steps;
    bool has_failed;
};

/* What macros are expanded for. */
struct scope {
    const char *name;
    const char *directory; /* of the file that defines the preset of that name */
    lineage environments;  /* the presets whose variables hold */
};

static const struct field {
    const char *section;
    const char *key;
    const char *option;
    const char *value; /* with which the field means the option; NULL if it is the option's value */
} fields[] = {
    {"output", "verbosity", "--verbose", "verbose"},
    {"output", "verbosity", "--extra-verbose", "extra"},
    {"output", "debug", "--debug", "true"},
    {"output", "outputOnFailure", "--output-on-failure", "true"},
    {"output", "quiet", "--quiet", "true"},
    {"output", "outputLogFile", "--output-log", NULL},
    {"output", "outputJUnitFile", "--output-junit", NULL},
    {"execution", "stopOnFailure", "--stop-on-failure", "true"},
    {"execution", "enableFailover", "-F", "true"},
    {"execution", "jobs", "--parallel", NULL},
    {"execution", "resourceSpecFile", "--resource-spec-file", NULL},
    {"execution", "testLoad", "--test-load", NULL},
    {"execution", "scheduleRandom", "--schedule-random", "true"},
    {"execution", "timeout", "--timeout", NULL},
    {NULL, "configuration", "--build-config", NULL},
};

static const struct preset *find_holder(const lineage *presets, const char *section,
                                        const char *key)
{
    VEC_EACH (preset, presets)
        if (json_get(section ? json_get(preset->object, section) : preset->object, key))
            return preset;
    return NULL;
}

static const cJSON *find_field(const lineage *presets, const char *section, const char *key)
{
    const struct preset *holder = find_holder(presets, section, key);
    return holder ? json_get(section ? json_get(holder->object, section) : holder->object, key)
                  : NULL;
}

/* What ${fileDir} means in a field that `holder` sets. It used to follow the preset in use, as the
 * other macros do. In a variable it still does, whatever the version: CMake 4.4's manual says
 * otherwise, but its ctest does that. */
static const char *file_dir(const struct scope *scope, const struct preset *holder)
{
    return holder->version >= OWN_FILE_DIR_VERSION ? holder->directory : scope->directory;
}

/* NULL for a macro that is not known here. */
static const char *plain_macro(const struct reader *self, const struct scope *scope,
                               const char *directory, const char *name)
{
    const char *source = self->launch->directory;
    char *system = str_copy(self->arena, host_system(self->arena));
    system[0] = (char)toupper((unsigned char)system[0]);
    const char *const macros[][2] = {{"sourceDir", source},
                                     {"sourceParentDir", path_parent(self->arena, source)},
                                     {"sourceDirName", path_base(source)},
                                     {"presetName", scope->name},
                                     {"generator", self->generator},
                                     {"hostSystemName", system},
                                     {"fileDir", directory},
                                     {"dollar", "$"},
                                     {"pathListSep", PATH_LIST_SEPARATOR}};
    for (size_t i = 0; i < COUNT_OF(macros); i++)
        if (str_equal(name, macros[i][0]))
            return macros[i][1];
    return NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST */
static const char *expand(struct reader *self, const struct scope *scope, const char *directory,
                          const char *text, size_t depth)
{
    struct buffer out = buffer_new(self->arena);
    self->has_failed |= depth > DEEPEST || ++self->steps > MOST_STEPS;
    while (*text && !self->has_failed) {
        const char *open =
            *text == '$' ? text + 1 + strspn(text + 1, "abcdefghijklmnopqrstuvwxyz") : text;
        const char *close = *text == '$' && *open == '{' ? strchr(open, '}') : NULL;
        if (!close) {
            buffer_add_char(&out, *text++);
            continue;
        }
        const char *name = str_slice(self->arena, open + 1, (size_t)(close - open - 1));
        const struct preset *holder = str_starts(text, "$env{")
                                          ? find_holder(&scope->environments, "environment", name)
                                          : NULL;
        const char *own =
            holder ? json_string(json_get(holder->object, "environment"), name) : NULL;
        const char *value = own ? expand(self, scope, scope->directory, own, depth + 1)
                            : str_starts(text, "$env{") || str_starts(text, "$penv{")
                                ? str_or(env_get(&self->launch->env, name), "")
                            : open == text + 1 ? plain_macro(self, scope, directory, name)
                                               : NULL;
        self->has_failed |= !value;
        buffer_add(&out, str_or(value, ""));
        text = close + 1;
    }
    return out.data;
}

/* A field as text, or NULL. */
static const char *read_field(struct reader *self, const struct scope *scope,
                              const lineage *presets, const char *section, const char *key)
{
    const cJSON *value = find_field(presets, section, key);
    if (!cJSON_IsString(value))
        return value ? json_print(self->arena, value) : NULL;
    return expand(self, scope, file_dir(scope, find_holder(presets, section, key)),
                  value->valuestring, 0);
}

static void read_files(struct reader *self, str_list paths)
{
    static const char *const kinds[] = {"configurePresets", "testPresets"};
    struct arena *arena = self->arena;
    struct error ignored; /* ctest's listing reports it */
    for (size_t i = 0; i < paths.count && i < MOST_STEPS; i++) {
        const cJSON *root = json_read_file(arena, paths.items[i], &ignored);
        const char *directory = path_parent(arena, paths.items[i]);
        size_t version = json_count(root, "version");
        const str_list includes = json_strings(arena, json_get(root, "include"));
        VEC_EACH (name, &includes)
            str_list_add_once(arena, &paths,
                              fs_absolute(arena, path_join(arena, directory,
                                                           expand(self, &(struct scope){0},
                                                                  directory, *name, 0))));
        for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
            const cJSON *all = json_get(root, kinds[kind]);
            const cJSON *item;
            cJSON_ArrayForEach (item, all)
                map_put(arena, &self->presets[kind], str_or(json_string(item, "name"), ""),
                        arena_copy(arena, &(struct preset){item, directory, version},
                                   sizeof(struct preset)));
        }
    }
}

static lineage find_lineage(struct reader *self, bool is_for_tests, const char *name)
{
    lineage found = {0};
    str_list pending = {0};
    VEC_PUSH(self->arena, &pending, str_or(name, ""));
    while (pending.count > 0 && !self->has_failed) {
        const struct preset *preset =
            map_get(&self->presets[is_for_tests], pending.items[--pending.count]);
        self->has_failed |= !preset || ++self->steps > MOST_STEPS;
        const str_list parents =
            json_strings(self->arena, json_get(preset ? preset->object : NULL, "inherits"));
        for (size_t i = parents.count; i-- > 0;)
            VEC_PUSH(self->arena, &pending, parents.items[i]);
        if (preset)
            VEC_PUSH(self->arena, &found, *preset);
    }
    return found;
}

static struct scope find_scope(struct reader *self, bool is_for_tests, const char *name)
{
    const lineage presets = find_lineage(self, is_for_tests, name);
    return (struct scope){name, presets.count > 0 ? presets.items[0].directory : NULL, presets};
}

/* A null value leaves the variable as ctest inherited it. */
static str_list read_environment(struct reader *self, const struct scope *scope)
{
    str_list env = env_copy(self->arena, &self->launch->env);
    VEC_EACH (preset, &scope->environments) {
        const cJSON *variables = json_get(preset->object, "environment");
        const cJSON *variable;
        cJSON_ArrayForEach (variable, variables)
            if (cJSON_IsString(variable) && variable->string &&
                find_holder(&scope->environments, "environment", variable->string) == preset)
                env_set(self->arena, &env, variable->string,
                        expand(self, scope, scope->directory, variable->valuestring, 0));
    }
    return env;
}

static void add_options(struct reader *self, const struct scope *scope, const lineage *presets,
                        str_list *argv)
{
    static const char *const fixtures[][2] = {{"any", "-FA"}, {"setup", "-FS"}, {"cleanup", "-FC"}};
    struct arena *arena = self->arena;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const char *value = read_field(self, scope, presets, fields[i].section, fields[i].key);
        if (value && (!fields[i].value || str_equal(value, fields[i].value)))
            ctest_add_option(arena, argv, fields[i].option,
                             fields[i].value || !*value ? NULL : value);
    }
    const cJSON *repeat = find_field(presets, "execution", "repeat");
    if (repeat)
        ctest_add_option(arena, argv, "--repeat",
                         str_format(arena, "%s:%u", str_or(json_string(repeat, "mode"), ""),
                                    json_count(repeat, "count")));
    const struct preset *holder = NULL;
    VEC_EACH (preset, presets)
        holder =
            !holder && json_get(json_get(json_get(preset->object, "filter"), "exclude"), "fixtures")
                ? preset
                : holder;
    for (size_t i = 0; holder && i < COUNT_OF(fixtures); i++) {
        const char *regex = json_string(
            json_get(json_get(json_get(holder->object, "filter"), "exclude"), "fixtures"),
            fixtures[i][0]);
        if (regex)
            ctest_add_option(arena, argv, fixtures[i][1],
                             expand(self, scope, file_dir(scope, holder), regex, 0));
    }
    self->has_failed |= find_field(presets, NULL, "overwriteConfigurationFile") ||
                        find_field(presets, "execution", "showOnly");
}

static struct scope find_configure_scope(struct reader *self, const lineage *tests)
{
    const struct scope scope =
        find_scope(self, false, cJSON_GetStringValue(find_field(tests, NULL, "configurePreset")));
    self->generator =
        str_or(cJSON_GetStringValue(find_field(&scope.environments, NULL, "generator")), "");
    return scope;
}

/* The launch without a preset that does the same, but for the preset's selection. */
static struct launch translate(struct reader *self, const struct ctest_command *command)
{
    struct arena *arena = self->arena;
    const lineage tests = find_lineage(self, true, command->preset);
    const struct scope configure = find_configure_scope(self, &tests);
    const lineage configures = configure.environments;
    struct scope scope = find_scope(self, true, command->preset);
    if (!cJSON_IsFalse(find_field(&tests, NULL, "inheritConfigureEnvironment")))
        VEC_EACH (preset, &configures)
            VEC_PUSH(arena, &scope.environments, *preset);
    const char *directory = read_field(self, &configure, &configures, NULL, "binaryDir");

    struct launch launch = *self->launch;
    launch.env = read_environment(self, &scope);
    launch.argv = (str_list){launch.argv.items, 1, 1};
    ctest_add_option(arena, &launch.argv, "--test-dir",
                     path_join(arena, launch.directory, str_or(directory, ".")));
    add_options(self, &scope, &tests, &launch.argv);
    str_list_append(arena, &launch.argv, &command->rest);
    if (command->junit)
        ctest_add_option(arena, &launch.argv, "--output-junit",
                         path_inside(command->junit, command->directory));
    const str_list passed_on =
        json_strings(arena, find_field(&tests, "execution", "testPassthroughArguments"));
    if (passed_on.count > 0 && !str_list_has(&launch.argv, "--"))
        VEC_PUSH(arena, &launch.argv, "--");
    str_list_append(arena, &launch.argv, &passed_on);
    return launch;
}

static struct reader open_reader(struct arena *arena, const struct launch *launch,
                                 const struct ctest_command *command)
{
    struct reader self = {.arena = arena, .launch = launch};
    str_list paths = {0};
    VEC_PUSH(
        arena, &paths,
        path_join(arena, launch->directory, str_or(command->presets_file, "CMakePresets.json")));
    if (!command->presets_file)
        VEC_PUSH(arena, &paths, path_join(arena, launch->directory, "CMakeUserPresets.json"));
    read_files(&self, paths);
    return self;
}

str_list ctest_preset_build_environment(struct arena *arena, const struct launch *launch,
                                        const struct ctest_command *command)
{
    struct reader self = open_reader(arena, launch, command);
    const lineage tests = find_lineage(&self, true, command->preset);
    const struct scope configure = find_configure_scope(&self, &tests);
    const str_list env = read_environment(&self, &configure);
    return self.has_failed ? launch->env : env;
}

void ctest_preset_apply(struct arena *arena, struct launch *launch, struct ctest_command *command)
{
    struct reader self = open_reader(arena, launch, command);
    const struct launch translated = translate(&self, command);
    if (self.has_failed) {
        command->unsupported = "--preset";
        ctest_add_option(arena, &command->rest, "--preset", command->preset);
        command->preset = NULL;
        return;
    }
    const struct ctest_command written = *command;
    *launch = translated;
    *command = ctest_command_read(arena, launch);
    command->preset = written.preset;
    command->selection = written.selection;
    command->stride = written.stride;
    command->unsupported = str_or(written.unsupported, command->unsupported);
    command->lists_in_place = true;
}
