#include "reuse/key.h"

#include "format/glob.h"
#include "os/env.h"
#include "os/fs.h"

/* What differs between two jobs that are otherwise the same. docs/reuse.md states the list. A
 * variable that can tell a test which shard it is must never be here. */
/* clang-format off */
static const char *const left_out[] = {
    "_", "OLDPWD", "SHLVL", "HOSTNAME", "SSH_*", "STY", "TMUX", "TMUX_PANE", "WINDOWID", "XDG_SESSION_ID",
    "INVOCATION_ID", "JOURNAL_STREAM", "SYSTEMD_EXEC_PID",

    "ACTIONS_*", "GITHUB_ACTION", "GITHUB_ACTOR*", "GITHUB_BASE_REF", "GITHUB_ENV", "GITHUB_EVENT_*",
    "GITHUB_HEAD_REF", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_REF*", "GITHUB_RUN_*", "GITHUB_SHA",
    "GITHUB_STATE", "GITHUB_STEP_SUMMARY", "GITHUB_TRIGGERING_ACTOR", "GITHUB_WORKFLOW*", "RUNNER_NAME",
    "RUNNER_TRACKING_ID",

    "CI_COMMIT_*", "CI_CONCURRENT_*", "CI_JOB_ID", "CI_JOB_STARTED_AT", "CI_JOB_TOKEN", "CI_JOB_URL",
    "CI_MERGE_REQUEST_*", "CI_OPEN_MERGE_REQUESTS", "CI_PIPELINE_*", "CI_*_PASSWORD", "CI_REPOSITORY_URL",
    "CI_RUNNER_*", "GITLAB_USER_*",

    "BRANCH_NAME", "BUILD_DISPLAY_NAME", "BUILD_ID", "BUILD_NUMBER", "BUILD_TAG", "BUILD_URL",
    "EXECUTOR_NUMBER", "GIT_BRANCH", "GIT_*COMMIT", "JENKINS_*_COOKIE", "NODE_NAME", "RUN_*DISPLAY_URL",

    "BUILDKITE_AGENT_*", "BUILDKITE_BRANCH", "BUILDKITE_BUILD_*", "BUILDKITE_COMMIT", "BUILDKITE_ENV_*FILE",
    "BUILDKITE_JOB_ID", "BUILDKITE_MESSAGE", "BUILDKITE_PULL_REQUEST*", "BUILDKITE_STEP_ID",

    "CIRCLE_BRANCH", "CIRCLE_*BUILD_*", "CIRCLE_OIDC_*", "CIRCLE_PIPELINE_ID", "CIRCLE_PULL_REQUEST*",
    "CIRCLE_SHA1", "CIRCLE_USERNAME", "CIRCLE_WORKFLOW_*",

    "SLURM_ARRAY_JOB_ID", "SLURM_JOBID", "SLURM_JOB_ID", "SLURM_JOB_*_TIME", "SLURM_*NODELIST",
    "SLURM_TASK_PID", "SLURM_TOPOLOGY_*", "SLURMD_NODENAME",
};
/* clang-format on */

/* What the command or the test sets itself always counts. rtest's own variables are only for an
 * rtest inside, whose passes are not kept here. */
static bool is_left_out(const struct reuse *reuse, const char *name, const char *variable)
{
    static const char *const own[] = {"RTEST_CALLS", "RTEST_PARENT", "RTEST_PROCESS",
                                      "RTEST_SHARDED"};
    if (str_find(own, COUNT_OF(own), name) < COUNT_OF(own))
        return true;
    for (size_t i = 0; i < COUNT_OF(left_out); i++)
        if (*left_out[i] == *name && glob_match(left_out[i], name))
            return str_list_has(&reuse->inherited, variable);
    return false;
}

void key_add(struct arena *arena, struct key *key, const char *label, struct digest digest)
{
    VEC_PUSH(arena, &key->facets, (struct facet){label, digest});
    digest_add_text(&key->digest, label);
    digest_add_text(&key->digest, digest.hex);
}

static void add_variables(struct arena *arena, struct key *key, const struct reuse *reuse,
                          const char *prefix, str_list env)
{
    env = env_copy(arena, &env);
    str_list_sort(&env);
    VEC_EACH (variable, &env) {
        const char *name = str_slice(arena, *variable, strcspn(*variable, "="));
        if (!is_left_out(reuse, name, *variable))
            key_add(arena, key, str_concat(arena, prefix, name, ""), digest_of_text(*variable));
    }
}

/* rtest itself looks a launcher up in PATH, which the watch does not see. */
static struct digest describe_command(struct arena *arena, const struct program *program)
{
    const struct launch *outer = &program->launchers.outer;
    struct digest command = digest_of_text(program->launch.path);
    digest_add_list(&command, &program->launch.argv);
    digest_add_text(&command, program->framework ? program->framework->key : NULL);
    digest_add_text(&command, outer->directory);
    VEC_EACH (launcher, &program->launchers.stack) {
        digest_add_list(&command, &launcher->words);
        digest_add_text(&command, fs_find_program(arena, launcher->words.items[0],
                                                  env_get(&outer->env, "PATH"), outer->directory));
    }
    return command;
}

struct key key_of_program(struct arena *arena, const struct reuse *reuse,
                          const struct program *program, const char *purpose)
{
    const struct launch *launch = &program->launch;
    struct key key = {.shelf = digest_of_text(purpose)};
    digest_add_text(&key.shelf, program->name);
    digest_add_text(&key.shelf, launch->directory);

    /* The process's inputs have the file too. Here it saves reading the entries of other builds. */
    const char *path = fs_absolute(arena, str_or(launch->path, "/"));
    struct digest file;
    fingerprint(path, ASPECT_CODE, reuse_caches, &file);
    key_add(arena, &key, path, file);
    key_add(arena, &key, "its command", describe_command(arena, program));
    key_add(arena, &key, "its directory", digest_of_text(fs_absolute(arena, launch->directory)));
    VEC_EACH (facet, &reuse->machine)
        key_add(arena, &key, facet->label, facet->digest);
    add_variables(arena, &key, reuse, "the variable ", launch->env);
    if (program->launchers.stack.count > 0)
        add_variables(arena, &key, reuse, "its launcher's variable ",
                      env_changes(arena, &launch->env, &program->launchers.outer.env));
    key_add(arena, &key, "a property of its ctest test",
            digest_of_text(program->test ? program->test->properties : NULL));
    return key;
}

struct entry key_entry(const struct key *key)
{
    return (struct entry){.key = key->digest, .facets = key->facets};
}

/* The label of the first facet of `list` that `other` lacks, or NULL. */
static const char *find_lacking(const facet_list *list, const facet_list *other)
{
    VEC_EACH (facet, list) {
        bool is_there = false;
        VEC_EACH (candidate, other)
            is_there |= facet_may_equal(facet, candidate);
        if (!is_there)
            return facet->label;
    }
    return NULL;
}

const char *key_find_change(const struct key *key, const struct entry *entry)
{
    return str_or(find_lacking(&key->facets, &entry->facets),
                  find_lacking(&entry->facets, &key->facets));
}
