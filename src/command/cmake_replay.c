#include "command/cmake_replay.h"

#include "base/number.h"
#include "os/env.h"
#include "os/tool.h"
#include "os/writer.h"

#define ALIKE "rtest: alike "

/* Each turn has a scope of its own. The first %s shows the environment, and the second is the
 * script. */
#define DRIVER                                                                                     \
    "function(execute_process)\n"                                                                  \
    "  set_property(GLOBAL APPEND_STRING PROPERTY _rtest_calls \"${ARGV}%s\\n\")\n"                \
    "  if(\";${ARGV}\" MATCHES \";RESULTS?_VARIABLE;([^;]+)\")\n"                                  \
    "    set(${CMAKE_MATCH_1} 0 PARENT_SCOPE)\n"                                                   \
    "  endif()\n"                                                                                  \
    "endfunction()\n"                                                                              \
    "get_filename_component(CMAKE_SCRIPT_MODE_FILE [==[%s]==] ABSOLUTE)\n"                         \
    "function(_rtest_include)\n"                                                                   \
    "  include(\"${CMAKE_SCRIPT_MODE_FILE}\")\n"                                                   \
    "endfunction()\n"                                                                              \
    "function(_rtest_turn _rtest_number _rtest_program)\n"                                         \
    "  set_property(GLOBAL PROPERTY _rtest_calls \"\")\n"                                          \
    "  _rtest_include()\n"                                                                         \
    "  get_property(_rtest_calls GLOBAL PROPERTY _rtest_calls)\n"                                  \
    "  string(REPLACE \"${_rtest_program}\" \"\\n\" _rtest_calls \"${_rtest_calls}\")\n"           \
    "  if(NOT DEFINED _rtest_first)\n"                                                             \
    "    set(_rtest_first \"${_rtest_calls}\" PARENT_SCOPE)\n"                                     \
    "  elseif(_rtest_calls STREQUAL _rtest_first)\n"                                               \
    "    message(\"" ALIKE "${_rtest_number}\")\n"                                                 \
    "  endif()\n"                                                                                  \
    "endfunction()\n"

static const char *replace(struct arena *arena, const char *word, const char *program,
                           const char *other)
{
    struct buffer out = buffer_new(arena);
    for (const char *at; (at = strstr(word, program)); word = at + strlen(program))
        buffer_printf(&out, "%.*s%s", (int)(at - word), word, other);
    buffer_add(&out, word);
    return out.data;
}

str_list cmake_replay_words(struct arena *arena, const str_list *words, const char *program,
                            const char *other)
{
    str_list out = {0};
    VEC_EACH (word, words)
        VEC_PUSH(arena, &out, replace(arena, *word, program, other));
    return out;
}

const char *cmake_replay_key(struct arena *arena, const str_list *argv, const char *program)
{
    const str_list words = cmake_replay_words(arena, argv, program, "\r");
    return str_join(arena, &words, "\n");
}

/* What a script puts into the environment would last into the next turn, so this finds the names of
 * those variables. Returns false if one is computed, or if the script uses anything else that turns
 * would share. */
static bool find_shared_variables(struct arena *arena, const char *text, str_list *names)
{
    const char *bare = text;
    for (const char *space = WHITE_SPACE "\""; *space; space++)
        bare = replace(arena, bare, str_slice(arena, space, 1), "");
    const char *lower = str_lower(arena, bare);
    for (const char *at = lower; (at = strstr(at, "set(env{")); at++) {
        const char *name = bare + (at - lower) + strlen("set(env{");
        size_t length = 0;
        while (str_is_word(name[length]))
            length++;
        if (name[length] != '}')
            return false;
        str_list_add_once(arena, names, str_slice(arena, name, length));
    }
    return !strstr(text, "CACHE") && !strstr(text, "CMAKE_ARGV");
}

/* Sets each variable that names the program, from "-DNAME[:TYPE]=VALUE" in one word or two. */
static void add_turn(struct buffer *driver, const str_list *argv, const char *program,
                     const char *other, size_t number)
{
    for (size_t i = 1; i < argv->count; i++) {
        const char *word = argv->items[i];
        const char *setting = str_equal(argv->items[i - 1], "-D") ? word : str_after(word, "-D");
        const char *equals = setting ? strchr(setting, '=') : NULL;
        if (equals && strstr(equals, program))
            buffer_printf(driver, "set([==[%.*s]==] [==[%s]==])\n", (int)strcspn(setting, ":="),
                          setting, replace(driver->arena, equals + 1, program, other));
    }
    buffer_printf(driver, "_rtest_turn(%zu [==[%s]==])\n", number, other);
}

str_list cmake_replay(struct arena *arena, struct script_prober *prober, struct launch launch,
                      size_t script, const char *text, const char *program)
{
    const str_list *siblings = &prober->siblings;
    const char *name = cmake_script_name(&launch.argv);
    const char *path = str_format(arena, "%s-replay-%zu.cmake", prober->scratch, ++prober->probes);
    size_t own = str_find(siblings->items, siblings->count, program);
    str_list alike = {0};
    str_list variables = {0};
    if (own + 1 >= siblings->count || !find_shared_variables(arena, text, &variables))
        return alike;

    struct buffer shown = buffer_new(arena);
    struct buffer reset = buffer_new(arena);
    VEC_EACH (variable, &variables) {
        const char *value = env_get(&launch.env, *variable);
        buffer_printf(&shown, " $ENV{%s}", *variable);
        if (value)
            buffer_printf(&reset, "set(ENV{%s} [==[%s]==])\n", *variable, value);
        else
            buffer_printf(&reset, "unset(ENV{%s})\n", *variable);
    }
    struct buffer driver = buffer_new(arena);
    buffer_printf(&driver, DRIVER, shown.data, name);
    for (size_t i = own; i < siblings->count; i++) {
        buffer_add(&driver, reset.data);
        add_turn(&driver, &launch.argv, program, siblings->items[i], i);
    }
    const char *word = launch.argv.items[script];
    launch.argv = env_copy(arena, &launch.argv);
    launch.argv.items[script] = str_format(arena, "%.*s%s", (int)(name - word), word, path);
    launch.inherit_stdin = false;

    /* A script that stops at one program leaves the later ones to be probed. */
    struct buffer output = buffer_new(arena);
    struct error ignored;
    if (writer_write_file(path, driver.data, &ignored))
        tool_run(prober->supervisor, &launch, prober->time_limit, &output, &ignored);
    for (const char *at = output.data; (at = strstr(at, ALIKE)); at++) {
        size_t number = (size_t)number_leading(at + strlen(ALIKE));
        if (number < siblings->count)
            VEC_PUSH(arena, &alike, siblings->items[number]);
    }
    return alike;
}
