#include "cli/foreign_job.h"

#include "cli/project.h"
#include "journal/reader.h"
#include "os/fs.h"

bool foreign_job_check(const struct arguments *arguments, struct error *err)
{
    static const enum option_id ids[] = {
        OPTION_TEST,     OPTION_EMULATION,   OPTION_CATEGORY,    OPTION_FILE,      OPTION_ARGUMENT,
        OPTION_DEBUG,    OPTION_INSTALL_DIR, OPTION_TEST_DIR,    OPTION_CI_LABELS, OPTION_TAG,
        OPTION_LAUNCHER, OPTION_FRAMEWORK,   OPTION_FAIL_ON_SKIP};
    size_t journals = arguments->values[OPTION_FROM].count;
    for (size_t i = 0; i < COUNT_OF(ids) && journals == 0; i++)
        if (argument_given(arguments, ids[i]))
            return FAIL(err, "--%s needs --from; a run that is kept here has its own options",
                        option_table[ids[i]].name);
    return journals < 2 || FAIL(err, "--from can be given only once; diagnose each job by itself");
}

/* Nothing may lead to a file or a command of the other machine's. */
static void forget_surroundings(struct arena *arena, struct job *job)
{
    VEC_EACH (result, &job->results) {
        if (!result->detail)
            continue;
        struct detail *detail = arena_copy(arena, result->detail, sizeof *detail);
        detail->inner_journal = detail->reproduce = detail->replay = NULL;
        result->detail = detail;
    }
}

static bool read_job(struct arena *arena, const char *path, struct job *job, struct error *err)
{
    const struct event_sink sink = job_sink(job);
    if (fs_is_directory(path))
        return FAIL(err, "%s is a directory; name the journal of one job", path);
    if (!journal_read(path, &sink, err))
        return FAIL_CONTEXT(err, "this takes the file that `rtest --results FILE` writes");
    if (job->header.is_history)
        return FAIL(err, "%s is an export of times, and has no results", path);
    job->source = path;
    job_settle(job);
    forget_surroundings(arena, job);
    return job->finished || job->results.count > 0 ||
           FAIL(err, "%s ends before its first result", path);
}

bool foreign_job_read(struct arena *arena, const struct arguments *arguments,
                      struct found_cases *out, struct error *err)
{
    const char *path = argument_value(arguments, OPTION_FROM);
    const str_list *patterns = &arguments->operands;
    *out = (struct found_cases){.job = job_create(arena)};
    if (!read_job(arena, path, out->job, err))
        return argument_blame(OPTION_FROM, err);
    out->results = lookup_matches(arena, out->job, patterns, false);
    if (out->results.count == 0)
        out->results = lookup_matches(arena, out->job, patterns, true);
    return out->results.count > 0 || patterns->count == 0 ||
           FAIL(err, "%s has no case that matches %s", path, str_join(arena, patterns, " or "));
}

bool foreign_job_arguments(struct arena *arena, const struct arguments *arguments,
                           const struct job *job, struct arguments *out, struct error *err)
{
    *out = *arguments;
    out->command = FOR_RUN;
    if (project_is_named(arguments))
        return true;
    out->values[OPTION_TEST] = str_list_copy(arena, &job->header.sets);
    return job->header.sets.count > 0 ||
           FAIL(err,
                "%s is not of a testset's run, and rtest takes no command from a journal; say how "
                "the tests run here, with -- COMMAND, --category or -t",
                job->source);
}
