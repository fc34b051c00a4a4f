#include "cli/category_run.h"

#include "base/suggest.h"
#include "cli/home.h"
#include "cli/recorder.h"
#include "cli/setup.h"
#include "cli/therock.h"
#include "ctest/category.h"
#include "ctest/tree.h"
#include "format/shell.h"
#include "journal/state.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/path.h"
#include "os/tool.h"
#include "os/writer.h"
#include "plan/options.h"

#define SPEC_GENERATOR "generate_resource_spec"
#define SPEC_FILE "resources.json"
#define DRAFT_FILE "generated.json"
/* Seconds for a test that has no TIMEOUT, as in TheRock. */
#define DEFAULT_TEST_TIMEOUT "7200"

struct loader {
    struct arena *arena;
    const struct arguments *arguments;
    struct project *project;
    struct supervisor *supervisor;
    double time_limit;
    const char *scratch;
    const char *directory; /* of the tree, as it was given */
    str_list assignments;  /* NAME=VALUE, for the tests */
    ctest_test_list tests;
    struct category_choices choices;
    const char *arch; /* or NULL */
    struct category category;
};

/* NULL if there is none. */
static const char *tree_of(struct arena *arena, const struct arguments *arguments)
{
    const char *given = argument_value(arguments, OPTION_TEST_DIR);
    return given ? given : ctest_tree_find(arena, home_way(arena, arguments));
}

static bool find_tree(struct loader *self, struct error *err)
{
    self->directory = tree_of(self->arena, self->arguments);
    return self->directory ||
           FAIL(err, "there is no CTestTestfile.cmake here or below; name its folder with "
                     "--test_dir");
}

static bool read_assignments(struct loader *self, struct error *err)
{
    const str_list *pairs = &self->arguments->values[OPTION_ARGUMENT];
    for (size_t i = 0; i + 1 < pairs->count; i += 2) {
        const char *assignment = str_concat(self->arena, pairs->items[i], "=", pairs->items[i + 1]);
        if (strchr(pairs->items[i], '=') || !shell_is_assignment(assignment))
            return FAIL(err, "-a sets a variable of the environment here, and '%s' can name none",
                        pairs->items[i]);
        env_assign(self->arena, &self->assignments, assignment);
    }
    return true;
}

static bool find_tool(const struct loader *self, const char *const *argv, struct launch *out,
                      struct error *err)
{
    if (!tool_find(self->arena, argv, out, err))
        return false;
    VEC_EACH (assignment, &self->assignments)
        env_assign(self->arena, &out->env, *assignment);
    return true;
}

static bool list_tests(struct loader *self, struct error *err)
{
    struct arena *arena = self->arena;
    struct launch launch;
    const struct ctest_command command = {.directory = fs_absolute(arena, self->directory)};
    self->scratch = recorder_make_scratch(arena, err);
    const struct ctest_lister lister = {self->supervisor, &launch, &command, self->scratch,
                                        self->time_limit};
    if (!lister.scratch || !find_tool(self, (const char *[]){"ctest", NULL}, &launch, err) ||
        !ctest_list(arena, &lister, &self->tests, err))
        return false;
    self->choices = category_choices_of(arena, &self->tests);
    return self->tests.count > 0 || FAIL(err, "ctest finds no tests in %s", self->directory);
}

static const char *describe_tiers(const struct loader *self)
{
    const str_list *tiers = &self->choices.tiers;
    return tiers->count == 0 ? str_format(self->arena, "no test in %s has a label", self->directory)
                             : str_format(self->arena, "%s has: %s", self->directory,
                                          str_join(self->arena, tiers, ", "));
}

/* A usual tier that the tree lacks is no typing error, but an empty run. */
static bool check_tier(const struct loader *self, struct error *err)
{
    const char *tier = self->category.tier;
    return str_list_has(&self->choices.tiers, tier) || category_is_usual_tier(tier) ||
           FAIL(err, "there is no tier '%s'%s (%s)", tier,
                suggest(self->arena, tier, &self->choices.tiers), describe_tiers(self));
}

static void say(const struct loader *self, bool is_warning, const char *message)
{
    VEC_PUSH(self->arena, &self->project->notices,
             (struct notice){.message = message, .warning = is_warning, .in_summary = !is_warning});
}

static bool detect_arch(struct loader *self, struct error *err)
{
    struct gpu_choice gpus;
    if (!setup_find_gpus(self->arena, self->arguments, self->supervisor, &(struct devices){0},
                         &gpus, err))
        return false;
    const str_list kinds = gpu_choice_archs(self->arena, &gpus);
    const char *doubt = gpu_choice_doubt(self->arena, &gpus);
    if (doubt)
        say(self, true, doubt);
    if (kinds.count > 1)
        return FAIL(err, "the visible GPUs differ (%s); say which with --tag arch=NAME",
                    str_join(self->arena, &kinds, ", "));
    /* The tests without a variant could all pass, while those for the GPU were left out. */
    if (kinds.count == 0 && gpus.hang)
        return FAIL(err, "%s; to run all the same, give --tag arch=NAME", gpus.hang);
    if (kinds.count == 0)
        say(self, true, "no GPU was found, so no GPU's variant applies; --tag arch=NAME sets it");
    self->project->arch = self->arch = kinds.count > 0 ? kinds.items[0] : NULL;
    return true;
}

/* Under Slurm the GPUs are the nodes', and each shard chooses for its own. */
static bool choose_variant(struct loader *self, struct error *err)
{
    VEC_EACH (tag, &self->arguments->values[OPTION_TAG])
        self->arch = str_or(str_after(*tag, "arch="), self->arch);
    if (!self->arch && self->choices.variants.count > 0 &&
        !argument_given(self->arguments, OPTION_SLURM) && !detect_arch(self, err))
        return false;
    self->category.variant = category_variant_for(self->arena, &self->choices,
                                                  category_arch_in(self->arena, self->arch));
    return true;
}

/* Says what the GPU changed. Returns why no test is selected, or NULL. */
static const char *describe_selection(const struct loader *self)
{
    struct arena *arena = self->arena;
    const struct category category = self->category;
    size_t taken = 0;
    size_t disabled = 0;
    VEC_EACH (test, &self->tests) {
        taken += category_takes(category, test);
        disabled += category_takes(category, test) && test->disabled;
    }
    const char *gpu = category.variant ? str_concat(arena, " for ", category.variant, "") : "";
    const str_list lost = category_lost_tests(arena, category, &self->tests);
    if (taken == 0 && lost.count > 0)
        return str_format(arena, "the tree has variants%s, but none in the tier %s", gpu,
                          category.tier);
    if (taken == 0)
        return str_format(arena, "the tier %s has no test%s; %s", category.tier, gpu,
                          describe_tiers(self));
    if (disabled == taken)
        say(self, false,
            str_format(arena, "the tier %s is DISABLED%s, so none of its tests runs", category.tier,
                       gpu));
    else if (category.variant)
        say(self, false, str_format(arena, "the tier %s runs its variants%s", category.tier, gpu));
    if (lost.count > 0)
        say(self, true,
            str_format(arena, "the tier %s has no variant%s of %s%s, which therefore %s not run",
                       category.tier, gpu, lost.items[0],
                       lost.count > 1 ? str_format(arena, " and %zu more", lost.count - 1) : "",
                       lost.count > 1 ? "do" : "does"));
    return NULL;
}

/* The generator needs the HIP runtime. It must see the GPUs that the tests will see, since it
 * writes their numbers. */
static bool prepare_generator(const struct loader *self, struct launch *launch, struct error *err)
{
    struct arena *arena = self->arena;
    therock_reach_runtime(arena, &launch->env);
    struct devices devices = {0};
    if (argument_given(self->arguments, OPTION_DEVICES) &&
        !setup_find_gpus(arena, self->arguments, self->supervisor, &devices,
                         &(struct gpu_choice){0}, err))
        return false;
    devices_assign_all(arena, &devices, &launch->env);
    return true;
}

/* Leaves the spec in DRAFT_FILE, and returns its text. */
static const char *generate_spec(const struct loader *self, const char *generator,
                                 struct error *err)
{
    struct arena *arena = self->arena;
    const char *draft = path_join(arena, self->scratch, DRAFT_FILE);
    struct launch launch;
    struct buffer output = buffer_new(arena);
    if (!find_tool(self, (const char *[]){generator, draft, NULL}, &launch, err) ||
        !prepare_generator(self, &launch, err))
        return NULL;
    launch.directory = path_parent(arena, generator);
    if (!tool_run(self->supervisor, &launch, self->time_limit, &output, err))
        return NULL;
    const char *text = fs_read_or_null(arena, draft);
    if (str_is_empty(text))
        error_write(err, "%s wrote no resource spec", generator);
    return str_is_empty(text) ? NULL : text;
}

/* What the call of ctest names. */
struct paths {
    const char *tree;
    const char *spec; /* or NULL */
};

/* An installed tree may be read-only, or serve other jobs with other GPUs. So the spec goes into a
 * folder of rtest's, and that folder also stands in for a tree in which ctest cannot write. */
static bool make_files(const struct loader *self, const char *tree, bool has_tests,
                       struct paths *paths, struct error *err)
{
    struct arena *arena = self->arena;
    const char *generator = path_join(arena, tree, SPEC_GENERATOR);
    /* The file's name may have an ending. A file that cannot be started is an error, further on. */
    generator = str_or(fs_find_program(arena, generator, NULL, tree), generator);
    const char *spec =
        has_tests && fs_is_file(generator) ? generate_spec(self, generator, err) : "";
    bool is_writable = ctest_tree_is_writable(arena, tree);
    if (!spec || (!*spec && is_writable))
        return spec != NULL;
    struct error ignored;
    const char *folder = state_lasting_folder(arena, home_state_directory(self->arguments),
                                              str_concat(arena, tree, "\n", spec), &ignored);
    folder = folder && fs_is_writable(folder) ? folder : self->scratch;
    paths->tree = is_writable ? paths->tree : folder;
    paths->spec = *spec ? path_join(arena, folder, SPEC_FILE) : NULL;
    return (is_writable ||
            ctest_tree_make_stand_in(arena, tree, folder, &(ctest_timeout_list){0}, err)) &&
           (!paths->spec ||
            writer_copy_file(path_join(arena, self->scratch, DRAFT_FILE), paths->spec, err));
}

static str_list call_of_ctest(const struct loader *self, struct paths paths)
{
    struct arena *arena = self->arena;
    const char *start[] = {"ctest", "--test-dir", paths.tree};
    const char *end[] = {"--output-on-failure", "--parallel", "1", "--timeout",
                         DEFAULT_TEST_TIMEOUT};
    const str_list selection = category_options(arena, self->category);
    str_list words = env_copy(arena, &self->assignments);
    str_list_append(arena, &words, &(str_list){start, COUNT_OF(start), 0});
    str_list_append(arena, &words, &selection);
    str_list_append(arena, &words, &(str_list){end, COUNT_OF(end), 0});
    if (paths.spec)
        ctest_add_option(arena, &words, "--resource-spec-file", paths.spec);
    return words;
}

static bool add_run(const struct loader *self, struct error *err)
{
    struct arena *arena = self->arena;
    const char *tree = fs_absolute(arena, self->directory);
    const char *why_empty = describe_selection(self);
    bool runs_here =
        self->arguments->command == FOR_RUN && !argument_given(self->arguments, OPTION_SLURM);
    struct paths paths = {self->directory, NULL};
    self->project->plain_call = call_of_ctest(self, paths);
    if (runs_here && !make_files(self, tree, !why_empty, &paths, err))
        return false;

    const str_list words = call_of_ctest(self, paths);
    struct run_spec run = run_spec_from_words(arena, &words);
    run.name = path_base(tree);
    run.why_empty = why_empty;
    run.has_generated_spec = paths.spec != NULL;
    run.divides_scripts = true;
    VEC_PUSH(arena, &self->project->runs, run);
    return true;
}

bool category_run_load(struct arena *arena, const struct arguments *arguments, struct project *out,
                       struct error *err)
{
    struct loader self = {arena, arguments, out, .time_limit = DEFAULT_LIST_TIMEOUT,
                          .category.tier = argument_value(arguments, OPTION_CATEGORY)};
    *out = (struct project){.directory = fs_working_directory(arena)};
    VEC_PUSH(arena, &out->sets, self.category.tier);
    double factor = 1;
    if (!argument_duration(arguments, OPTION_LIST_TIMEOUT, &self.time_limit, err) ||
        !argument_factor(arguments, OPTION_TIMEOUT_FACTOR, &factor, err) ||
        !(self.supervisor = supervisor_create(err)))
        return false;
    self.time_limit *= factor;
    bool ok = find_tree(&self, err) && read_assignments(&self, err) && list_tests(&self, err) &&
              check_tier(&self, err) && choose_variant(&self, err) && add_run(&self, err);
    supervisor_destroy(self.supervisor);
    return ok || argument_blame(OPTION_CATEGORY, err);
}

void category_run_sketch(struct arena *arena, const struct arguments *arguments,
                         struct project *out)
{
    const char *tree = str_or(tree_of(arena, arguments), ".");
    const str_list words = {(const char *[]){"ctest", "--test-dir", tree}, 3, 0};
    const str_list lasting = str_list_copy(arena, &words);
    *out = (struct project){.directory = fs_working_directory(arena)};
    VEC_PUSH(arena, &out->sets, argument_value(arguments, OPTION_CATEGORY));
    VEC_PUSH(arena, &out->runs, run_spec_from_words(arena, &lasting));
    VEC_LAST(&out->runs)->name = path_base(fs_absolute(arena, tree));
}
