#include "cli/setup.h"

#include "base/number.h"
#include "cli/home.h"
#include "cli/reuse.h"
#include "command/portable.h"
#include "format/shell.h"
#include "journal/failures.h"
#include "journal/state.h"
#include "lint/lint.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/host.h"
#include "shard/detect.h"

/* The driver keeps a little of a GPU's memory. */
static const double USABLE_MEMORY = 0.98;

enum {
    MIB_PER_GIB = 1024,
    MOST_WORKERS = 4096,
    MOST_FAILURES = 1000000000,
};

str_list setup_named_journals(struct arena *arena, const struct arguments *arguments)
{
    str_list paths = {0};
    VEC_EACH (path, &arguments->values[OPTION_HISTORY]) {
        str_list files =
            fs_is_directory(*path) ? fs_glob(arena, *path, "*.jsonl") : (str_list){path, 1, 1};
        str_list_sort(&files);
        /* Names with a date or a counter then come newest first. */
        while (files.count > 0)
            VEC_PUSH(arena, &paths, files.items[--files.count]);
    }
    return paths;
}

bool setup_is_history(struct arena *arena, const struct arguments *arguments, const char *path)
{
    const str_list journals = setup_named_journals(arena, arguments);
    VEC_EACH (journal, &journals)
        if (fs_is_same(path, *journal))
            return true;
    return false;
}

str_list setup_journals(struct arena *arena, const struct arguments *arguments)
{
    return argument_given(arguments, OPTION_HISTORY)
               ? setup_named_journals(arena, arguments)
               : state_journals(arena, home_state_directory(arguments));
}

bool setup_fill_history(struct arena *arena, const struct arguments *arguments,
                        const str_list *sets, struct history *history, str_list *warnings,
                        struct error *err)
{
    bool are_named = argument_given(arguments, OPTION_HISTORY);
    const str_list paths = setup_journals(arena, arguments);
    VEC_EACH (path, &paths) {
        const char *damage;
        if (!are_named && sets && history_covers(history, sets))
            break;
        bool ok = history_add(history, *path, &damage, err);
        if (!ok && are_named)
            return argument_blame(OPTION_HISTORY, err);
        if (!ok || damage)
            VEC_PUSH(arena, warnings, ok ? damage : str_format(arena, "ignoring %s", err->message));
    }
    return true;
}

struct history *setup_history(struct arena *arena, const struct arguments *arguments,
                              const str_list *sets, str_list *warnings, struct error *err)
{
    struct history *history = history_create(arena, false);
    return setup_fill_history(arena, arguments, sets, history, warnings, err) ? history : NULL;
}

static bool read_rerun(struct arena *arena, const struct arguments *arguments,
                       const struct project *project, struct run_options *options,
                       struct error *err)
{
    if (!argument_given(arguments, OPTION_RERUN_FAILED))
        return true;
    const struct job_header header = project_header(arena, project);
    struct failures failures;
    const str_list named = setup_named_journals(arena, arguments);
    if (named.count == 0 && argument_given(arguments, OPTION_HISTORY))
        return FAIL(err, "--rerun-failed: --history names no journal");
    if (!failures_read(arena, home_state_directory(arguments), &named, &header, &failures, err))
        return argument_blame(OPTION_RERUN_FAILED, err);
    if (failures.open) {
        options->rerun = rerun_create(arena, failures.open, failures.last);
        /* Failures under --shuffle get the same order again. */
        options->seed = options->seed > 0 ? options->seed : failures.open->header.seed;
        return true;
    }
    return FAIL(err, "--rerun-failed: there is no earlier run of %s in %s",
                project->sets.count > 0 ? str_join(arena, &project->sets, ", ") : "this command",
                argument_given(arguments, OPTION_HISTORY) ? "the --history files"
                                                          : home_state_directory(arguments));
}

static bool read_tags(struct arena *arena, const struct arguments *arguments,
                      const struct project *project, struct conditions *conditions,
                      struct error *err)
{
    tags_set(arena, &conditions->tags, "os", host_system(arena));
    if (project->arch)
        tags_set(arena, &conditions->tags, "arch", project->arch);
    VEC_EACH (text, &arguments->values[OPTION_TAG]) {
        struct tag tag;
        if (!tag_parse(arena, *text, &tag, err))
            return argument_blame(OPTION_TAG, err);
        tags_set(arena, &conditions->tags, tag.key, tag.value);
    }
    const char *labels = argument_value(arguments, OPTION_CI_LABELS);
    str_list pieces =
        str_split(arena, str_is_empty(labels) ? env_own("GITHUB_PR_LABELS") : labels, ";\"'");
    VEC_EACH (piece, &pieces)
        VEC_PUSH(arena, &conditions->labels, str_trim(arena, *piece));
    return true;
}

/* The first rule whose other conditions hold and that tests `arch`, or NULL. */
static const struct rule *rule_needing_arch(struct arena *arena, const struct project *project,
                                            const struct conditions *conditions)
{
    if (tags_get(&conditions->tags, "arch"))
        return NULL;
    VEC_EACH (run, &project->runs) {
        rule_list rules = rules_for_run(arena, &project->rules, run, NULL);
        VEC_EACH (rule, &rules) {
            bool others_hold = true;
            VEC_EACH (term, &(*rule)->when)
                others_hold &= str_equal(term->key, "arch") || rule_term_holds(term, conditions);
            if (others_hold && tags_get(&(*rule)->when, "arch"))
                return *rule;
        }
    }
    return NULL;
}

static bool settle_arch(struct arena *arena, const struct rule *rule, struct setup *setup,
                        struct error *err)
{
    const str_list kinds = gpu_choice_archs(arena, &setup->options.gpus);
    tag_list *tags = &setup->options.conditions.tags;
    if (kinds.count == 1 && !tags_get(tags, "arch"))
        tags_set(arena, tags, "arch", kinds.items[0]);
    if (rule && kinds.count == 0)
        VEC_PUSH(arena, &setup->warnings,
                 str_format(
                     arena, "%s, so entries that test arch do not apply; --tag arch=NAME sets it",
                     setup->options.gpus.hang ? "the driver did not answer" : "no GPU was found"));
    return !rule || kinds.count <= 1 ||
           FAIL(err,
                "%s:%d: this entry needs arch, but the visible GPUs differ (%s); say which with "
                "--tag arch=NAME",
                rule->source.file, rule->source.line, str_join(arena, &kinds, ", "));
}

double setup_gpu_memory(struct arena *arena, const struct setup *setup,
                        const struct event_sink *sink)
{
    const struct run_options *options = &setup->options;
    if (options->jobs < 2 || !history_has_memory(options->history))
        return 0;
    double vram = options->gpus.smallest.vram;
    if (vram == 0 && !options->gpus.hang) {
        const struct gpu_inventory inventory = gpu_detect(arena, setup->supervisor);
        if (inventory.hang)
            event_warning(sink, "%s", inventory.hang);
        vram = gpu_choice_make(arena, &inventory, &options->devices).smallest.vram;
    }
    return vram * MIB_PER_GIB * USABLE_MEMORY;
}

bool setup_find_gpus(struct arena *arena, const struct arguments *arguments,
                     struct supervisor *supervisor, struct devices *devices, struct gpu_choice *out,
                     struct error *err)
{
    const char *request = argument_value(arguments, OPTION_DEVICES);
    const struct gpu_inventory inventory = gpu_detect(arena, supervisor);
    const str_list env = env_inherited(arena);
    if (request && !devices_resolve(arena, request, &inventory, &env, devices, err))
        return argument_blame(OPTION_DEVICES, err);
    *out = gpu_choice_make(arena, &inventory, devices);
    return true;
}

static bool read_gpus(struct arena *arena, const struct arguments *arguments,
                      const struct project *project, struct setup *setup, struct error *err)
{
    struct run_options *options = &setup->options;
    const char *devices = argument_value(arguments, OPTION_DEVICES);
    const struct rule *rule = rule_needing_arch(arena, project, &options->conditions);
    bool needs_vram = false;
    VEC_EACH (run, &project->runs)
        needs_vram |= run->vram_min > 0;
    if (!devices && !rule && !needs_vram)
        return true;

    if (!setup_find_gpus(arena, arguments, setup->supervisor, &options->devices, &options->gpus,
                         err))
        return false;
    if (options->gpus.hang)
        VEC_PUSH(arena, &setup->warnings, options->gpus.hang);
    const char *doubt = devices || rule ? gpu_choice_doubt(arena, &options->gpus) : NULL;
    if (doubt)
        VEC_PUSH(arena, &setup->warnings, doubt);
    VEC_EACH (run, &project->runs) {
        const char *warning = gpu_choice_vram_warning(arena, &options->gpus, run->vram_min);
        if (warning)
            str_list_add_once(arena, &setup->warnings, warning);
    }
    return settle_arch(arena, rule, setup, err);
}

static bool read_limits(struct arena *arena, const struct arguments *arguments,
                        struct run_options *options, struct error *err)
{
    const char *split = argument_value(arguments, OPTION_SPLIT);
    const char *skip = argument_value(arguments, OPTION_FAIL_ON_SKIP);
    if (str_equal(argument_value(arguments, OPTION_JOBS), "auto"))
        options->jobs = host_cpu_count();
    else if (!argument_count(arguments, OPTION_JOBS, 1, MOST_WORKERS, &options->jobs, err))
        return false;
    enum split *chosen = split ? ARENA_NEW(arena, enum split) : NULL;
    options->split = chosen;
    if (split && !split_parse(split, chosen, err))
        return argument_blame(OPTION_SPLIT, err);
    if (skip && !(options->fail_on_skip = regex_compile(arena, skip, REGEX_CASELESS, err)))
        return argument_blame(OPTION_FAIL_ON_SKIP, err);
    if (!argument_count(arguments, OPTION_MAX_FAIL, 1, MOST_FAILURES, &options->max_failures, err))
        return false;
    if (argument_given(arguments, OPTION_FAIL_FAST))
        options->max_failures = 1;
    return argument_count(arguments, OPTION_RETRIES, 0, MOST_RETRIES, &options->limits.retries,
                          err) &&
           argument_duration(arguments, OPTION_CASE_TIMEOUT, &options->limits.case_timeout, err) &&
           argument_duration(arguments, OPTION_LIST_TIMEOUT, &options->limits.list_timeout, err) &&
           argument_factor(arguments, OPTION_TIMEOUT_FACTOR, &options->timeout_factor, err);
}

static bool read_repetition(const struct arguments *arguments, struct repetition *out,
                            struct error *err)
{
    const char *text = argument_value(arguments, OPTION_REPEAT);
    out->until_failure = argument_given(arguments, OPTION_UNTIL_FAIL);
    if (!text || (number_parse_count(text, &out->rounds) && out->rounds > 0))
        return true;
    bool has_unit = *text && !strchr(DIGITS ".", text[strlen(text) - 1]);
    return (has_unit && number_parse_duration(text, &out->seconds) && out->seconds > 0) ||
           FAIL(err, "--repeat: '%s' is neither a number of rounds nor a time such as 10m", text);
}

static bool read_seed(struct arena *arena, const struct arguments *arguments, uint32_t *out,
                      struct error *err)
{
    const char *text = argument_value(arguments, OPTION_SHUFFLE);
    size_t seed = text ? hash_text(0, host_random_token(arena)) % LARGEST_SEED + 1 : 0;
    bool ok = str_is_empty(text) ||
              argument_count(arguments, OPTION_SHUFFLE, 1, LARGEST_SEED, &seed, err);
    *out = (uint32_t)seed;
    return ok;
}

/* The split must be the same on every machine, so it reads no local state. */
static bool read_shard(struct arena *arena, const struct arguments *arguments,
                       struct run_options *options, struct error *err)
{
    const char *text = argument_value(arguments, OPTION_SHARD);
    bool has_history = argument_given(arguments, OPTION_HISTORY);
    if (text && argument_given(arguments, OPTION_SLURM))
        return FAIL(err, "--slurm makes its own shards, and cannot go with --shard");
    if ((text || argument_given(arguments, OPTION_SLURM)) &&
        argument_given(arguments, OPTION_RERUN_FAILED) && !has_history)
        return FAIL(
            err,
            "shards must agree on what --rerun-failed selects, so name the journal with --history");
    if (!text)
        return true;
    const str_list env = env_inherited(arena);
    struct divider *divider = options->divider = ARENA_NEW(arena, struct divider);
    if (!shard_parse(text, &env, &divider->shard, err))
        return argument_blame(OPTION_SHARD, err);
    divider->partition = partition_new(arena, divider->shard.count);
    if (has_history)
        options->history = divider->history =
            setup_history(arena, arguments, NULL, &(str_list){0}, err);
    return !has_history || divider->history;
}

/* Just its name, where that finds it. */
static const char *own_program(struct arena *arena)
{
    const char *own = host_own_program(arena);
    const char *found = fs_find_program(arena, "rtest", env_own("PATH"), "/");
    return !own || (found && fs_is_same(own, found)) ? "rtest" : shell_quote(arena, own);
}

static struct invocation describe_invocation(struct arena *arena, const struct arguments *arguments)
{
    static const enum option_id ids[] = {
        OPTION_FILE,         OPTION_TEST,        OPTION_EMULATION,     OPTION_ARGUMENT,
        OPTION_DEBUG,        OPTION_INSTALL_DIR, OPTION_TEST_DIR,      OPTION_CI_LABELS,
        OPTION_TAG,          OPTION_LAUNCHER,    OPTION_FRAMEWORK,     OPTION_CASE_TIMEOUT,
        OPTION_FAIL_ON_SKIP, OPTION_CATEGORY,    OPTION_TIMEOUT_FACTOR};
    str_list words = {0};
    home_repeat(arena, arguments, ids, COUNT_OF(ids), &words);
    /* An outer rtest fits the commands of an inner one to its own checkout. */
    const struct checkout checkout =
        arguments->handover ? (struct checkout){0} : checkout_find(arena);
    return (struct invocation){arguments->origin,         own_program(arena),
                               shell_join(arena, &words), argument_value(arguments, OPTION_FILTER),
                               arguments->has_words,      checkout};
}

static str_list options_for_inner_rtest(struct arena *arena, const struct arguments *arguments)
{
    static const enum option_id ids[] = {
        OPTION_JOBS,         OPTION_DEVICES,      OPTION_SPLIT,         OPTION_RETRIES,
        OPTION_CASE_TIMEOUT, OPTION_LIST_TIMEOUT, OPTION_ALLOW_EMPTY,   OPTION_TAG,
        OPTION_ON_TIMEOUT,   OPTION_NO_STACKS,    OPTION_TIMEOUT_FACTOR};
    str_list words = {0};
    arguments_repeat(arena, arguments, ids, COUNT_OF(ids), &words);
    reuse_repeat_options(arena, arguments, &words);
    return words;
}

static void destroy_supervisor(void *supervisor)
{
    supervisor_destroy(supervisor);
}

static void warn_of_idle_options(struct arena *arena, const struct arguments *arguments,
                                 struct setup *setup)
{
    const struct run_options *options = &setup->options;
    bool is_sharded = options->divider || argument_given(arguments, OPTION_SLURM);
    if (options->overlaps_runs && options->jobs < 2 && !argument_given(arguments, OPTION_SLURM))
        VEC_PUSH(arena, &setup->warnings,
                 "--overlap-runs has no effect without several workers, as -j gives");
    if (options->split && *options->split != SPLIT_PROCESS && options->jobs == 0 && !is_sharded)
        VEC_PUSH(arena, &setup->warnings,
                 str_format(arena, "--split %s has no effect without -j, --devices or shards",
                            argument_value(arguments, OPTION_SPLIT)));
}

/* Someone who has just built here would take the other tree's verdict for this one's. */
static void warn_of_other_tree(struct arena *arena, const struct arguments *arguments,
                               const struct project *project, struct setup *setup)
{
    const char *own =
        project->testset ? home_other_tree(arena, arguments, project->directory) : NULL;
    if (own)
        VEC_PUSH(arena, &setup->warnings,
                 str_format(arena,
                            "you are in the build tree %s, but the tests are those of %s; "
                            "--test_dir chooses others",
                            own, project->directory));
}

bool setup_read(struct arena *arena, const struct arguments *arguments,
                const struct project *project, struct setup *out, struct error *err)
{
    static const enum option_id case_mode[] = {
        OPTION_JOBS,         OPTION_DEVICES, OPTION_RETRIES,    OPTION_CASE_TIMEOUT,
        OPTION_RERUN_FAILED, OPTION_FILTER,  OPTION_SHARD,      OPTION_REPEAT,
        OPTION_UNTIL_FAIL,   OPTION_SHUFFLE, OPTION_ON_TIMEOUT, OPTION_REUSE};
    const char *filter = argument_value(arguments, OPTION_FILTER);
    struct run_options *options = &out->options;
    *out = (struct setup){
        .options = {
            .limits.list_timeout = DEFAULT_LIST_TIMEOUT,
            .timeout_factor = 1,
            .wants_properties = argument_given(arguments, OPTION_JUNIT),
            .overlaps_runs = argument_given(arguments, OPTION_OVERLAP_RUNS),
            .is_verbose = argument_given(arguments, OPTION_VERBOSE),
            .omits_stacks = argument_given(arguments, OPTION_NO_STACKS),
            .on_timeout = argument_value(arguments, OPTION_ON_TIMEOUT),
            .fail_on_flaky = argument_given(arguments, OPTION_FAIL_ON_FLAKY),
            .allow_empty = argument_given(arguments, OPTION_ALLOW_EMPTY),
            .filter = filter ? filter_compile_option(arena, filter, &(str_list){0}) : NULL,
            .rules = project->rules,
            .unaffected_runs = project->unaffected_runs,
            .invocation = describe_invocation(arena, arguments),
            .for_inner_rtest = options_for_inner_rtest(arena, arguments),
        }};
    for (size_t i = 0; i < COUNT_OF(case_mode); i++)
        options->wants_case_mode |= argument_given(arguments, case_mode[i]);
    if (filter && !options->filter)
        return FAIL(err, "--filter has a quoted pattern that does not end with its closing quote");
    if (options->on_timeout && !portable_check(arena, options->on_timeout, err))
        return argument_blame(OPTION_ON_TIMEOUT, err);
    if (!read_limits(arena, arguments, options, err) ||
        !read_repetition(arguments, &options->repetition, err) ||
        !read_seed(arena, arguments, &options->seed, err) ||
        !read_tags(arena, arguments, project, &options->conditions, err) ||
        !read_shard(arena, arguments, options, err) ||
        !read_rerun(arena, arguments, project, options, err) ||
        !(out->supervisor = supervisor_create(err)))
        return false;
    arena_defer(arena, destroy_supervisor, out->supervisor);
    /* Under Slurm the GPUs are the nodes', and each shard looks for its own. */
    if (!argument_given(arguments, OPTION_SLURM) && !read_gpus(arena, arguments, project, out, err))
        return false;
    if (options->jobs == 0)
        options->jobs = options->devices.entries.count;
    warn_of_idle_options(arena, arguments, out);
    warn_of_other_tree(arena, arguments, project, out);
    if (project->testset)
        lint_chosen(arena, project->testset, &project->runs, &project->rules, &options->conditions,
                    &out->warnings);
    if (!reuse_read_options(arena, arguments, project, out, err))
        return false;
    VEC_EACH (rule, &project->rules)
        if (rule_has_expired(*rule))
            VEC_PUSH(arena, &out->warnings,
                     str_format(arena, "%s:%d: this <%s> expired on %s, but still applies (%s)",
                                (*rule)->source.file, (*rule)->source.line,
                                rule_element_name(*rule), (*rule)->until, (*rule)->reason));
    return true;
}
