#include "os/git.h"

#include "os/fs.h"
#include "os/path.h"
#include "os/tool.h"

static const double TIME_LIMIT = 600;

struct git {
    struct arena *arena;
    struct supervisor *supervisor;
    const char *directory;
    struct buffer output;
};

static bool ask(struct git *git, const char *const *argv, struct error *err)
{
    struct launch launch;
    git->output = buffer_new(git->arena);
    if (!tool_find(git->arena, argv, &launch, err))
        return false;
    launch.directory = git->directory;
    launch.discard_stderr = true; /* a warning would look like a file's name */
    if (tool_run(git->supervisor, &launch, TIME_LIMIT, &git->output, err))
        return true;
    /* Once more, for git's own words. */
    launch.discard_stderr = false;
    tool_run(git->supervisor, &launch, TIME_LIMIT, &git->output, err);
    return false;
}

static const char *ask_line(struct git *git, const char *const *argv, struct error *err)
{
    return ask(git, argv, err)
               ? str_slice(git->arena, git->output.data, strcspn(git->output.data, "\n"))
               : NULL;
}

static const char *find_merge_base(struct git *git, const char *ref, struct error *err)
{
    struct arena *arena = git->arena;
    const char *commit =
        *ref == '-' ? NULL
                    : ask_line(git,
                               (const char *[]){"git", "rev-parse", "--verify",
                                                str_concat(arena, ref, "^{commit}", ""), NULL},
                               err);
    const char *branch = str_or(str_after(ref, "origin/"), ref);
    if (!commit) {
        error_write(err,
                    "this clone has no commit '%s'; fetch it, as with `git fetch origin "
                    "%s:refs/remotes/origin/%s`, and name it origin/%s",
                    ref, branch, branch, branch);
        return NULL;
    }
    const char *base =
        ask_line(git, (const char *[]){"git", "merge-base", commit, "HEAD", NULL}, err);
    if (base)
        return base;
    if (str_equal(ask_line(git,
                           (const char *[]){"git", "rev-parse", "--is-shallow-repository", NULL},
                           err),
                  "true"))
        error_write(err,
                    "this clone is too shallow to hold the merge base with '%s'; run `git fetch "
                    "--unshallow`, or in GitHub Actions check out with fetch-depth: 0",
                    ref);
    else
        error_write(
            err,
            "HEAD and '%s' have no commit in common; fetch the branch that this one started from",
            ref);
    return NULL;
}

bool git_changed_files(struct arena *arena, struct supervisor *supervisor, const char *directory,
                       const char *ref, str_list *out, struct error *err)
{
    struct git git = {.arena = arena, .supervisor = supervisor, .directory = directory};
    const char *prefix =
        ask_line(&git, (const char *[]){"git", "rev-parse", "--show-prefix", NULL}, err);
    const char *base = prefix ? find_merge_base(&git, ref, err) : NULL;
    /* git has no --no-relative before 2.28, but every version accepts a setting. */
    const char *const *questions[] = {
        (const char *[]){"git", "-c", "diff.relative=false", "diff", "--name-only", "--no-renames",
                         "--ignore-submodules=none", "-z", base, "--", NULL},
        (const char *[]){"git", "-c", "diff.relative=false", "diff", "--name-only", "--no-renames",
                         "--ignore-submodules=none", "-z", "--cached", base, "--", NULL},
        (const char *[]){"git", "ls-files", "--others", "--exclude-standard", "--full-name", "-z",
                         "--", ":/", NULL},
    };
    *out = (str_list){0};
    for (size_t i = 0; base && i < COUNT_OF(questions); i++) {
        if (!ask(&git, questions[i], err))
            return false;
        for (size_t at = 0; at < git.output.length; at += strlen(git.output.data + at) + 1)
            VEC_PUSH(arena, out, path_from(arena, prefix, git.output.data + at));
    }
    return base != NULL;
}

const char *git_commit(struct arena *arena, struct supervisor *supervisor, const char *directory)
{
    struct git git = {.arena = arena, .supervisor = supervisor, .directory = directory};
    struct error ignored;
    return ask_line(&git, (const char *const[]){"git", "rev-parse", "--verify", "HEAD", NULL},
                    &ignored);
}

const char *git_checkout_of(struct arena *arena, const char *directory)
{
    for (; path_is_absolute(directory); directory = path_parent(arena, directory)) {
        if (fs_exists(path_join(arena, directory, ".git")))
            return directory;
        if (path_is_root(directory))
            break;
    }
    return NULL;
}
