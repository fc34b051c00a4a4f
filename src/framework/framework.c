#include "framework/framework.h"

#include "framework/boost_test/boost_test.h"
#include "framework/catch2/catch2.h"
#include "framework/doctest/doctest.h"
#include "framework/gtest/gtest.h"
#include "framework/opencl_cts/opencl_cts.h"
#include "framework/pytest/pytest.h"
#include "os/env.h"

static const struct framework *const adapters[] = {&gtest_framework,      &catch2_framework,
                                                   &doctest_framework,    &boost_test_framework,
                                                   &opencl_cts_framework, &pytest_framework};
const framework_list frameworks = {adapters, COUNT_OF(adapters), COUNT_OF(adapters)};

const struct framework *framework_named(const char *name)
{
    VEC_EACH (framework, &frameworks)
        if (str_equal(name, (*framework)->name))
            return *framework;
    return NULL;
}

static const struct framework *framework_in(const struct image *image)
{
    VEC_EACH (framework, &frameworks)
        if (image && (*framework)->recognises && (*framework)->recognises(image))
            return *framework;
    return NULL;
}

const struct framework *framework_of(const char *path)
{
    struct arena scratch = {0};
    const struct image *image = image_open(&scratch, path);
    const struct framework *found = framework_in(image);
    const str_list libraries = image && !found && image_imports_main(image)
                                   ? image_libraries(&scratch, image)
                                   : (str_list){0};
    VEC_EACH (library, &libraries)
        found = found ? found : framework_in(image_open(&scratch, *library));
    arena_free(&scratch);
    return found;
}

const struct framework *framework_of_call(const str_list *argv)
{
    VEC_EACH (framework, &frameworks)
        if ((*framework)->recognises_call && (*framework)->recognises_call(argv))
            return *framework;
    return NULL;
}

struct observer *framework_observe(struct arena *arena, const struct framework *framework,
                                   enum output_source source, struct observer_sink sink)
{
    struct observer *observer = framework->observe(arena);
    observer->framework = framework;
    observer->source = source;
    observer->sink = sink;
    return observer;
}

struct name_parts name_parts_with_final_type(const char *name, size_t suite)
{
    size_t length = strlen(name);
    size_t depth = 0;
    for (size_t at = str_ends(name, ">") ? length : 0; at-- > suite + 1;) {
        depth += name[at] == '>';
        if (name[at] == '<' && --depth == 0)
            return (struct name_parts){suite, at, length, length};
    }
    return (struct name_parts){.suite = suite, .parameter = length};
}

struct name_parts framework_split_name(const struct framework *framework,
                                       const struct test_case *test_case)
{
    if (framework && framework->split_name)
        return framework->split_name(test_case);
    return (struct name_parts){.parameter = strlen(test_case->name)};
}

bool framework_same_suite(const struct framework *framework, const struct test_case *a,
                          const struct test_case *b)
{
    size_t length = framework_split_name(framework, a).suite;
    return length > 0 && strncmp(a->name, b->name, length) == 0;
}

static void clear(struct arena *arena, str_list *env, const char *const *variables)
{
    for (; variables && *variables; variables++)
        env_set(arena, env, *variables, NULL);
}

void frameworks_clear_sharding(struct arena *arena, str_list *env)
{
    VEC_EACH (framework, &frameworks)
        clear(arena, env, (*framework)->shard_variables);
}

void frameworks_clear_settings(struct arena *arena, str_list *env)
{
    frameworks_clear_sharding(arena, env);
    VEC_EACH (framework, &frameworks)
        clear(arena, env, (*framework)->other_variables);
}

str_list frameworks_narrowing_variables(struct arena *arena, const str_list *env)
{
    const struct launch launch = {
        .argv = {&(const char *){"program"}, 1, 1}, .env = *env, .directory = "."};
    str_list names = {0};
    VEC_EACH (framework, &frameworks) {
        if (!(*framework)->filter_variable)
            continue;
        const struct request request = (*framework)->read_request(arena, &launch);
        str_list_append(arena, &names, &request.variables);
    }
    return names;
}

const char *frameworks_oversized_filter(const str_list *env)
{
    VEC_EACH (framework, &frameworks) {
        const char *name = (*framework)->filter_variable;
        if (name && !env_fits(name, str_or(env_get(env, name), "")))
            return name;
    }
    return NULL;
}

bool framework_has_oversized_filter(const struct framework *framework, const struct launch *launch,
                                    const struct room *room)
{
    const char *name = framework->filter_variable;
    const char *value = name ? env_get(&launch->env, name) : NULL;
    bool is_oversized =
        value && !(env_fits(name, value) && room_holds(room, value) && room_keeps_letters(value));
    VEC_EACH (word, &launch->argv)
        is_oversized |= framework->filter_flag && str_starts(*word, framework->filter_flag) &&
                        !(room_holds(room, *word) && room_keeps_letters(*word));
    return is_oversized;
}
