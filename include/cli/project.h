/* The testset and the runs that a command line chooses. */
#ifndef RTEST_CLI_PROJECT_H
#define RTEST_CLI_PROJECT_H

#include "cli/arguments.h"
#include "model/event.h"
#include "testset/rules.h"

struct project {
    const struct testset *testset; /* NULL for `-- COMMAND` and --category */
    struct run_choice choice;
    str_list sets;
    run_list runs;
    rule_list rules;
    const char *directory;    /* absolute; NULL if none was found */
    const char *no_directory; /* then, where it was sought */

    /* With --category. */
    const char *arch; /* of the GPU that was found, or NULL */
    VEC(struct notice) notices;
    str_list plain_call; /* the run's words without rtest's own files, which differ between jobs */

    /* With --changed-since. */
    project_change_list changes;
    const char *changes_note;
    size_t unaffected_runs;
};

/* Reads only the testset and the choice. `path` is NULL for the one that the options name. */
bool project_open(struct arena *arena, const struct arguments *arguments, const char *path,
                  struct project *out, struct error *err);

/* Fills in the rest. Without -t and -e it takes the only set, and fails if there are several. */
bool project_choose(struct arena *arena, const struct arguments *arguments, struct project *project,
                    struct error *err);

/* Sets `directory` or `no_directory`, for these runs. */
void project_find_directory(struct arena *arena, const struct arguments *arguments,
                            struct project *project, const run_list *runs);

/* Whether the options name a command or a category, in place of a testset. */
static inline bool project_lacks_testset(const struct arguments *arguments)
{
    return arguments->has_words || argument_given(arguments, OPTION_CATEGORY);
}

/* Whether they name that, or a set. */
static inline bool project_is_named(const struct arguments *arguments)
{
    return project_lacks_testset(arguments) || argument_given(arguments, OPTION_TEST) ||
           argument_given(arguments, OPTION_EMULATION);
}

/* project_open and project_choose, or the one run of `-- COMMAND` or --category. */
bool project_load(struct arena *arena, const struct arguments *arguments, struct project *out,
                  struct error *err);

enum build_state {
    BEFORE_BUILD, /* so the tree's programs may be old or missing, and none is started */
    AFTER_BUILD,
};

/* The same, for a call that may have yet to build. */
bool project_load_when(struct arena *arena, const struct arguments *arguments,
                       enum build_state state, struct project *out, struct error *err);

/* A header with only its sets and runs, by which the earlier jobs of the same kind are found. */
static inline struct job_header project_header(struct arena *arena, const struct project *project)
{
    struct job_header header = {.sets = project->sets};
    VEC_EACH (run, &project->runs)
        VEC_PUSH(arena, &header.runs, run->name);
    return header;
}

bool project_has_choice(const struct project *project);

#endif
