#include "cli/therock.h"

#include "ctest/category.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/gpu_amd.h"
#include "os/image.h"
#include "os/path.h"

/* The components whose tests are not in <bin>/<component>. */
static const struct {
    const char *component;
    const char *tier; /* NULL for all */
    const char *directory;
} places[] = {
    {"hipblasltprovider", NULL, "hipblaslt_plugin"},
    {"hipdnn-integration-tests", NULL, "hipdnn_integration_tests_ctest"},
    {"hipdnn-samples", NULL, "hipdnn_samples"},
    {"hipkernelprovider", NULL, "hip_kernel_provider"},
    {"hiprand", NULL, "hipRAND"},
    {"miopen", NULL, "MIOpen"},
    {"miopen_plugin", NULL, "miopen_legacy_plugin"},
    {"miopenprovider", NULL, "miopen_plugin"},
    {"rocprofiler-compute", NULL, "../libexec/rocprofiler-compute"},
    {"rocprofiler-systems", NULL, "../share/rocprofiler-systems/tests"},
    {"rocrand", NULL, "rocRAND"},
    {"rocwmma", "quick", "rocwmma/regression"},
};

/* What some components' tests need in their environment. Each path is relative to ROCM_PATH. It
 * goes in front of a search path, and replaces any other value. */
static const struct {
    const char *component;
    const char *variable;
    const char *paths;
} settings[] = {
    {"rocprofiler-compute", "PATH", "bin"},
    {"rocprofiler-compute", IMAGE_LIBRARY_VARIABLE, "lib"},
    {"rocprofiler-systems", "PATH", "bin"},
    {"rocprofiler-systems", IMAGE_LIBRARY_VARIABLE,
     "lib/rocprofiler-systems share/rocprofiler-systems/examples/lib"},
    {"rocprofiler-systems", "ROCPROFSYS_INSTALL_DIR", "."},
    {"rocprofiler-systems", "OPAL_PREFIX", "."},
    {"rocprofiler-systems", "PRTE_PREFIX", "."},
    {"rocprofiler-systems", "PMIX_PREFIX", "."},
    {"rocroller", IMAGE_LIBRARY_VARIABLE,
     "core/clr/dist/lib core/clr/dist/lib/llvm/lib math-libs/BLAS/rocRoller/dist/lib "
     "math-libs/BLAS/rocRoller/dist/lib/host-math/lib"},
    {"rocshmem", IMAGE_LIBRARY_VARIABLE, "lib lib/rocm_sysdeps/lib"},
};

static const char *directory_of(const char *component, const char *tier)
{
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (str_equal(component, places[i].component) &&
            str_equal(tier, str_or(places[i].tier, tier)))
            return places[i].directory;
    return component;
}

/* Of an option's values the last one wins. */
static void put_first(struct arena *arena, struct arguments *arguments, enum option_id id,
                      const char *value)
{
    str_list values = {0};
    VEC_PUSH(arena, &values, value);
    str_list_append(arena, &values, &arguments->values[id]);
    arguments->values[id] = values;
}

static void set_variable(struct arena *arena, struct arguments *arguments, const char *name,
                         const char *value)
{
    put_first(arena, arguments, OPTION_ARGUMENT, value);
    put_first(arena, arguments, OPTION_ARGUMENT, name);
}

static void prepend(struct arena *arena, str_list *env, const char *variable, const char *folders)
{
    const char *rest = env_get(env, variable);
    env_set(arena, env, variable,
            str_is_empty(rest) ? folders : str_concat(arena, folders, PATH_LIST_SEPARATOR, rest));
}

void therock_reach_runtime(struct arena *arena, str_list *env)
{
    const char *rocm = env_get(env, "ROCM_PATH");
    if (str_is_empty(rocm))
        return;
    prepend(arena, env, IMAGE_LIBRARY_VARIABLE, path_join(arena, rocm, "lib"));
    prepend(arena, env, "PATH", path_join(arena, rocm, "bin"));
}

static bool lists_folder(struct arena *arena, const char *search_path, const char *folder)
{
    const str_list entries = str_split(arena, search_path, PATH_LIST_SEPARATOR);
    VEC_EACH (entry, &entries)
        if (path_is_absolute(*entry) && fs_is_same(*entry, folder))
            return true;
    return false;
}

static void set_variables(struct arena *arena, struct arguments *arguments, const char *bin,
                          const char *component)
{
    const char *rocm = path_parent(arena, bin);
    str_list env = env_inherited(arena);
    str_list names = {0};
    if (GPU_AMD_BIN_VARIABLE && !lists_folder(arena, env_own(GPU_AMD_BIN_VARIABLE), bin)) {
        prepend(arena, &env, GPU_AMD_BIN_VARIABLE, bin);
        VEC_PUSH(arena, &names, GPU_AMD_BIN_VARIABLE);
    }
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        if (!str_equal(component, settings[i].component))
            continue;
        const char *variable = settings[i].variable;
        str_list paths = str_split(arena, settings[i].paths, " ");
        VEC_EACH (path, &paths)
            *path = str_equal(*path, ".") ? rocm : path_join(arena, rocm, *path);
        if (!str_ends(variable, "PATH"))
            env_set(arena, &env, variable, NULL);
        prepend(arena, &env, variable, str_join(arena, &paths, PATH_LIST_SEPARATOR));
        str_list_add_once(arena, &names, variable);
    }
    VEC_EACH (name, &names)
        set_variable(arena, arguments, *name, env_get(&env, *name));
    set_variable(arena, arguments, "ROCM_PATH", rocm);
}

bool therock_expand(struct arena *arena, struct arguments *arguments, struct error *err)
{
    if (arguments->values[OPTION_CATEGORY].count > 1)
        return FAIL(err, "--category can be given only once; run each tier as a job of its own");
    if (!str_equal(argument_value(arguments, OPTION_CATEGORY), "auto"))
        return true;
    const char *bin = env_own("THEROCK_BIN_DIR");
    const char *component = env_own("TEST_COMPONENT");
    const char *families = env_own("AMDGPU_FAMILIES");
    const char *tier = str_lower(arena, str_or(env_own("TEST_TYPE"), "quick"));
    bool has_directory = argument_given(arguments, OPTION_TEST_DIR);
    if (!has_directory && (!bin || !component))
        return FAIL(err, "--category auto needs %s, or else --test_dir",
                    bin ? "TEST_COMPONENT" : "THEROCK_BIN_DIR and TEST_COMPONENT");

    arguments->values[OPTION_CATEGORY] = (str_list){0};
    put_first(arena, arguments, OPTION_CATEGORY, tier);
    if (!has_directory)
        put_first(arena, arguments, OPTION_TEST_DIR,
                  path_join(arena, bin, directory_of(component, tier)));
    if (families)
        put_first(
            arena, arguments, OPTION_TAG,
            str_concat(arena, "arch=", str_or(category_arch_in(arena, families), families), ""));
    if (component)
        put_first(arena, arguments, OPTION_TAG, str_concat(arena, "component=", component, ""));
    if (bin)
        set_variables(arena, arguments, fs_absolute(arena, bin), component);
    bool can_shard = (option_table[OPTION_SHARD].commands & arguments->command) &&
                     !argument_given(arguments, OPTION_SLURM);
    if (can_shard && !str_equal(str_or(env_own("TOTAL_SHARDS"), "1"), "1"))
        put_first(arena, arguments, OPTION_SHARD, "auto");
    return true;
}
