#include "cli/reuse.h"

#include "cli/home.h"
#include "journal/failures.h"
#include "os/fs.h"
#include "os/path.h"
#include "reuse/reuse.h"

static const char *folder_of(struct arena *arena, const struct arguments *arguments)
{
    const char *given = argument_value(arguments, OPTION_REUSE);
    return path_join(arena, fs_working_directory(arena),
                     str_is_empty(given)
                         ? path_join(arena, home_state_directory(arguments), REUSE_DEFAULT_FOLDER)
                         : given);
}

static void note_failures(struct arena *arena, const struct arguments *arguments,
                          const struct project *project, struct reuse *reuse)
{
    struct arena scratch = {0};
    const struct job_header header = project_header(&scratch, project);
    const struct job *open = failures_open(&scratch, home_state_directory(arguments), &header);
    if (open)
        reuse_note_failures(arena, reuse, open);
    arena_free(&scratch);
}

bool reuse_read_options(struct arena *arena, const struct arguments *arguments,
                        const struct project *project, struct setup *setup, struct error *err)
{
    struct run_options *options = &setup->options;
    struct store store = {.lifetime = REUSE_DEFAULT_SECONDS, .most_bytes = STORE_DEFAULT_BYTES};
    if (!argument_duration(arguments, OPTION_REUSE_FOR, &store.lifetime, err))
        return false;
    if (!argument_given(arguments, OPTION_REUSE))
        return !argument_given(arguments, OPTION_REUSE_FOR) ||
               FAIL(err, "--reuse-for needs --reuse");
    /* Under Slurm the machines are the nodes. */
    if (argument_given(arguments, OPTION_SLURM))
        return true;
    store.folder = folder_of(arena, arguments);
    struct error refusal;
    if (repetition_is_asked(&options->repetition) || options->seed > 0)
        error_write(&refusal,
                    "repeating and shuffling are there to find what a pass does not show");
    else
        options->reuse = reuse_open(arena, setup->supervisor, store,
                                    tags_get(&options->conditions.tags, "arch"), &refusal);
    if (!options->reuse) {
        setup->reuse_refusal = str_copy(arena, refusal.message);
        return arguments->command == FOR_RUN ||
               FAIL(err, "--reuse would have no effect: %s", refusal.message);
    }
    options->reuse->is_read_only = arguments->command != FOR_RUN;
    note_failures(arena, arguments, project, options->reuse);
    return true;
}

void reuse_repeat_options(struct arena *arena, const struct arguments *arguments, str_list *words)
{
    if (argument_given(arguments, OPTION_REUSE))
        VEC_PUSH(arena, words, str_concat(arena, "--reuse=", folder_of(arena, arguments), ""));
    arguments_repeat(arena, arguments, &(enum option_id){OPTION_REUSE_FOR}, 1, words);
}
