/* Turns a command line into the options of a job. */
#ifndef RTEST_CLI_SETUP_H
#define RTEST_CLI_SETUP_H

#include "cli/project.h"
#include "plan/options.h"

struct setup {
    struct supervisor *supervisor;
    struct run_options options;
    size_t slurm_shards;       /* 0 to run here */
    str_list warnings;         /* to emit once the job has started */
    const char *reuse_refusal; /* why --reuse has no effect, or NULL */
};

/* Looks for GPUs only if something needs them. The supervisor lives until the arena is freed. */
bool setup_read(struct arena *arena, const struct arguments *arguments,
                const struct project *project, struct setup *out, struct error *err);

/* Whether --history names the file, or its folder. */
bool setup_is_history(struct arena *arena, const struct arguments *arguments, const char *path);

/* The files of --history, with those in its folders; newest first. */
str_list setup_named_journals(struct arena *arena, const struct arguments *arguments);
/* Those, or else those of the state directory; newest first. */
str_list setup_journals(struct arena *arena, const struct arguments *arguments);

/* Adds those journals. With `sets`, it reads the
 * state directory only as far back as the last job that ran them all. */
bool setup_fill_history(struct arena *arena, const struct arguments *arguments,
                        const str_list *sets, struct history *history, str_list *warnings,
                        struct error *err);
/* The same for a new history without names. NULL on failure. */
struct history *setup_history(struct arena *arena, const struct arguments *arguments,
                              const str_list *sets, str_list *warnings, struct error *err);

/* Looks for the GPUs that the tests will get, with --devices if that is given. */
bool setup_find_gpus(struct arena *arena, const struct arguments *arguments,
                     struct supervisor *supervisor, struct devices *devices, struct gpu_choice *out,
                     struct error *err);

/* As in struct workspace. It looks for the GPU only where history has peaks to pack it by. */
double setup_gpu_memory(struct arena *arena, const struct setup *setup,
                        const struct event_sink *sink);

#endif
