#include "framework/pytest/plugin.h"

#include "format/filter.h"
#include "framework/pytest/call.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"

#define MODULE "rtest_plugin"
#define PACKAGE "rtest-" RTEST_VERSION ".dist-info/"

/* Python runs this in the place of `-m pytest` or of pytest's script. It takes the plugin's folder
 * and that script from its arguments. The first entry of the path becomes what Python makes it. */
static const char STARTER[] =
    "import os, runpy, sys\n"
    "sys.path.append(sys.argv.pop(1))\n"
    "script = sys.argv.pop(1)\n"
    "if sys.path[0] == '':\n"
    "    sys.path[0] = os.path.dirname(os.path.realpath(script)) if script else os.getcwd()\n"
    "if script:\n"
    "    runpy.run_path(script, run_name='__main__')\n"
    "else:\n"
    "    runpy.run_module('pytest', run_name='__main__', alter_sys=True)\n";

enum {
    SCRIPT_LIMIT = 64 * 1024
};

static void append_to(struct arena *arena, str_list *env, const char *name, const char *separator,
                      const char *addition)
{
    const char *old = env_get(env, name);
    env_set(arena, env, name,
            str_is_empty(old) ? addition : str_concat(arena, old, separator, addition));
}

/* All processes of a job share the folder beside `file`. Returns it, or NULL. */
static const char *install(struct arena *arena, const char *file, str_list *env, struct error *err)
{
    const char *home = path_join(arena, path_parent(arena, file), "pytest");
    const char *const files[][2] = {
        {PACKAGE "METADATA", "Metadata-Version: 2.1\nName: rtest\nVersion: " RTEST_VERSION "\n"},
        {PACKAGE "entry_points.txt", "[pytest11]\n" MODULE " = " MODULE "\n"},
        {MODULE ".py", (const char *)pytest_plugin_source},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = path_join(arena, home, files[i][0]);
        if (!fs_exists(path) && !writer_write_file(path, files[i][1], err))
            return NULL;
    }
    append_to(arena, env, "PYTHONPATH", PATH_LIST_SEPARATOR, home);
    return home;
}

/* The call as the system makes it, with the interpreter that a script's first line names. */
static struct pytest_call read_call(struct arena *arena, const struct launch *launch)
{
    struct pytest_call call = pytest_call_read(arena, &launch->argv);
    struct buffer text = buffer_new(arena);
    struct error ignored; /* it is then no script */
    if (call.arguments != 1 || !fs_read(launch->path, SCRIPT_LIMIT, &text, &ignored) ||
        !str_starts(text.data, "#!"))
        return call;
    const char *line = text.data + strlen("#!");
    str_list words = str_split(arena, str_slice(arena, line, strcspn(line, "\n")), WHITE_SPACE);
    VEC_PUSH(arena, &words, launch->path);
    call = pytest_call_read(arena, &words);
    call.arguments = 1;
    return call;
}

static bool seeks_plugins(const struct launch *launch)
{
    return str_is_empty(env_get(&launch->env, "PYTEST_DISABLE_PLUGIN_AUTOLOAD")) &&
           !str_list_has(&launch->argv, "--disable-plugin-autoload");
}

bool pytest_plugin_is_found(const struct launch *launch)
{
    struct arena scratch = {0};
    bool is_found = seeks_plugins(launch) && !read_call(&scratch, launch).ignores_environment;
    arena_free(&scratch);
    return is_found;
}

static void use_starter(struct arena *arena, struct launch *launch, const struct pytest_call *call,
                        const char *home)
{
    const char *starter[] = {"-c", STARTER, home, str_or(call->script, "")};
    const str_list arguments = pytest_call_arguments(arena, &launch->argv);
    launch->argv = env_copy(arena, &call->python);
    str_list_append(arena, &launch->argv, &(str_list){starter, COUNT_OF(starter), 0});
    str_list_append(arena, &launch->argv, &arguments);
    if (call->arguments == 1)
        launch->path = launch->argv.items[0];
}

static const char *format_orders(struct arena *arena, const struct pytest_orders *orders)
{
    cJSON *json = json_add_object(arena, NULL, NULL);
    json_add_bool(arena, json, "lists", orders->lists);
    json_add_flag(arena, json, "wants_all", orders->wants_all);
    json_add_flag(arena, json, "is_part", orders->is_part);
    json_add_flag(arena, json, "may_resume", orders->may_resume);
    if (orders->seed > 0)
        json_add_count(arena, json, "seed", orders->seed);
    if (orders->cases)
        json_add_strings(arena, json, "cases", orders->cases);
    const struct filter *filter =
        orders->filter ? filter_compile_option(arena, orders->filter, &(str_list){0}) : NULL;
    if (filter) {
        json_add_strings(arena, json, "positive", &filter->positive);
        json_add_strings(arena, json, "negative", &filter->negative);
    }
    return json_print(arena, json);
}

const char *pytest_plugin_report(struct arena *arena, const char *scratch)
{
    return str_concat(arena, scratch, ".report", "");
}

bool pytest_plugin_load(struct arena *arena, struct launch *launch,
                        const struct pytest_orders *orders, struct error *err)
{
    const char *path = str_concat(arena, orders->scratch, ".orders", "");
    launch->env = env_copy(arena, &launch->env);
    const char *home = install(arena, path, &launch->env, err);
    if (!home || !writer_write_file(path, format_orders(arena, orders), err))
        return false;
    env_set(arena, &launch->env, "RTEST_PYTEST_ORDERS", path);
    env_set(arena, &launch->env, "RTEST_PYTEST_REPORT",
            pytest_plugin_report(arena, orders->scratch));
    /* A listing must run no case even if the plugin does not reach it. */
    if (orders->lists)
        append_to(arena, &launch->env, "PYTEST_ADDOPTS", " ", "--collect-only");
    if (orders->dialect == PYTEST_NEEDS_PLUGINS_NAMED || !seeks_plugins(launch))
        append_to(arena, &launch->env, "PYTEST_PLUGINS", ",", MODULE);
    const struct pytest_call call = read_call(arena, launch);
    if (call.ignores_environment)
        use_starter(arena, launch, &call, home);
    return true;
}

bool pytest_plugin_offer(struct arena *arena, str_list *env, const char *table, struct error *err)
{
    env_set(arena, env, "RTEST_PYTEST_TESTS", table);
    return install(arena, table, env, err);
}
