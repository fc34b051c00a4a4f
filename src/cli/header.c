#include "cli/header.h"

#include "os/clock.h"
#include "os/env.h"
#include "os/fs.h"
#include "os/git.h"
#include "os/path.h"

/* The directory that a job's paths start from, which may differ between machines. */
static const char *base_directory(struct arena *arena, const struct project *project)
{
    return project->testset ? fs_absolute(arena, path_parent(arena, project->testset->path))
                            : project->directory;
}

static uint64_t hash_without(uint64_t hash, struct arena *arena, const char *text, const char *base)
{
    for (const char *found; base[1] && (found = strstr(text, base)); text = found + strlen(base))
        hash = hash_text(hash, str_slice(arena, text, (size_t)(found - text)));
    return hash_text(hash, text);
}

static uint64_t hash_inherited_filters(uint64_t hash, struct arena *arena, bool is_shard)
{
    str_list env = env_inherited(arena);
    if (is_shard)
        frameworks_clear_sharding(arena, &env);
    const str_list names = frameworks_narrowing_variables(arena, &env);
    VEC_EACH (name, &names)
        hash = hash_text(hash_text(hash, *name), env_get(&env, *name));
    return hash;
}

static const char *hash_selection(struct arena *arena, const struct arguments *arguments,
                                  const struct project *project,
                                  const struct conditions *conditions,
                                  const struct job_header *header)
{
    const char *base = base_directory(arena, project);
    uint64_t hash = hash_text(0, project->testset ? path_base(project->testset->path) : "");
    hash = hash_text(hash, str_or(header->relative_directory, ""));
    const str_list *lists[] = {&project->sets, &arguments->values[OPTION_ARGUMENT]};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        VEC_EACH (word, lists[i])
            hash = hash_without(hash, arena, *word, base);
    VEC_EACH (run, &project->runs) {
        const str_list *words = project->plain_call.count > 0 ? &project->plain_call : &run->words;
        for (size_t i = 0; !project->testset && i < words->count; i++)
            hash = hash_without(hash, arena, words->items[i], base);
        const rule_list rules = rules_for_run(arena, &project->rules, run, conditions);
        hash = header->shard.count > 0 && run->element ? hash_text(hash, run->element->text) : hash;
        /* An exclusion that holds only in some jobs must not make a failure seem gone. */
        VEC_EACH (rule, &rules)
            if ((*rule)->kind == RULE_EXCLUDE && (*rule)->when.count > 0)
                hash = hash_text(hash, str_join(arena, &(*rule)->patterns, ":"));
    }
    return hash_format(arena, hash_inherited_filters(hash, arena, header->shard.count > 0));
}

/* Without a testset, only a checkout shows that two directories on different machines are one. */
static const char *relative_directory(struct arena *arena, const struct project *project)
{
    if (!project->directory)
        return NULL;
    const char *root = str_slice(arena, project->directory, path_root_length(project->directory));
    const char *base = project->testset ? base_directory(arena, project)
                                        : str_or(git_checkout_of(arena, project->directory), root);
    return path_between(arena, base, project->directory);
}

struct job_header header_describe(struct arena *arena, const struct arguments *arguments,
                                  const struct project *project, const struct setup *setup)
{
    const struct run_options *options = &setup->options;
    struct job_header header = {
        .started = clock_wall(),
        .tags = options->conditions.tags,
        .sets = project->sets,
        .testset = project->testset ? project->testset->path : NULL,
        .directory = project->directory,
        .relative_directory = relative_directory(arena, project),
        .commit = options->divider
                      ? git_commit(arena, setup->supervisor, base_directory(arena, project))
                      : NULL,
        .seed = options->seed,
        .narrowed_by = options->filter  ? NARROWED_BY_FILTER
                       : options->rerun ? NARROWED_BY_RERUN
                                        : NULL,
        .partial = options->filter || options->rerun || options->divider ||
                   project->unaffected_runs > 0 || argument_given(arguments, OPTION_NAME),
        .allows_empty = options->allow_empty,
        .fail_on_skip = argument_value(arguments, OPTION_FAIL_ON_SKIP),
        .shard = options->divider ? options->divider->shard : (struct shard){0},
        .projects = project->changes,
    };
    bool all_allow_empty = true;
    VEC_EACH (run, &project->runs) {
        VEC_PUSH(arena, &header.runs, run->name);
        all_allow_empty &= run->allow_empty;
    }
    header.allows_empty |= all_allow_empty;
    header.selection = hash_selection(arena, arguments, project, &options->conditions, &header);
    return header;
}
