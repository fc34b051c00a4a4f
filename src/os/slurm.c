#include "os/slurm.h"

#include <signal.h>

#include "os/clock.h"
#include "os/env.h"
#include "os/signals.h"
#include "os/tool.h"

static const double TIME_LIMIT = 120;
static const double CANCEL_TIME_LIMIT = 3;
static const double SIGNAL_WAIT = 1;

bool slurm_has_ended(const struct ending *ending)
{
    if (!env_own("SLURM_JOB_ID") || (!ending->death && ending->code == 0))
        return false;
    bool is_by_signal =
        ending_shell_status(ending) == ending_shell_status(&(struct ending){.death = SIGTERM});
    double deadline = clock_now() + (is_by_signal ? SIGNAL_WAIT : 0);
    while (!signals_stop_requested() && clock_now() < deadline)
        clock_sleep(SIGNAL_WAIT / 100);
    return signals_stop_requested() == SIGTERM;
}

bool slurm_is_installed(struct arena *arena, struct error *err)
{
    static const char *const programs[] = {"sbatch", "squeue", "scancel"};
    struct launch launch;
    if (SLURM_LACK)
        return FAIL(err, "%s", SLURM_LACK);
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        if (!tool_find(arena, (const char *[]){programs[i], NULL}, &launch, err))
            return false;
    return true;
}

/* The id is a line "ID" or "ID;CLUSTER", among whatever a site's plugins print. */
static bool read_id(struct arena *arena, const char *output, struct slurm_job *out)
{
    str_list lines = str_split(arena, output, "\r\n");
    VEC_EACH (line, &lines) {
        size_t digits = strspn(*line, DIGITS);
        if (digits > 0 && (!(*line)[digits] || (*line)[digits] == ';')) {
            out->id = str_slice(arena, *line, digits);
            out->cluster = (*line)[digits] ? *line + digits + 1 : NULL;
        }
    }
    return out->id != NULL;
}

/* The word without a request to wait for the job, or NULL if nothing else is left of it. */
static const char *without_wait(struct arena *arena, const char *word)
{
    static const char flags[] = "HhOQsVvW"; /* the short options that take no value */
    if (str_starts(word, "--wa") && str_starts("--wait", word))
        return NULL;
    if (word[0] != '-' || !word[1])
        return word;
    struct buffer kept = buffer_new(arena);
    size_t end = 1 + strspn(word + 1, flags);
    for (size_t i = 0; word[i]; i++)
        if (i >= end || word[i] != 'W')
            buffer_add_bytes(&kept, word + i, 1);
    return kept.length > 1 ? kept.data : NULL;
}

/* rtest does the waiting. While sbatch did, rtest could neither follow the job nor cancel it. */
static void add_extra(struct arena *arena, const str_list *extra, struct launch *launch)
{
    env_set(arena, &launch->env, "SBATCH_WAIT", NULL);
    VEC_EACH (word, extra) {
        const char *kept = without_wait(arena, *word);
        if (kept)
            VEC_PUSH(arena, &launch->argv, kept);
    }
}

bool slurm_submit(struct arena *arena, struct supervisor *supervisor,
                  const struct slurm_array *array, struct slurm_job *out, struct error *err)
{
    struct launch launch;
    struct buffer output = buffer_new(arena);
    if (!tool_find(arena,
                   (const char *[]){"sbatch", "--job-name=rtest",
                                    str_concat(arena, "--output=", array->log, ""), NULL},
                   &launch, err))
        return false;
    /* A requeued task would run again over its own files. */
    const char *fixed[] = {"--parsable", "--no-requeue",
                           str_concat(arena, "--array=", array->ids, ""), array->script};
    add_extra(arena, array->extra, &launch);
    str_list_append(arena, &launch.argv, &(str_list){fixed, COUNT_OF(fixed), 0});
    launch.outlasts_signals = true; /* without its answer, the job could not be cancelled */
    *out = (struct slurm_job){.supervisor = supervisor};
    bool has_ended_well = tool_run(supervisor, &launch, TIME_LIMIT, &output, err);
    /* A job that has an id exists, however sbatch ended, and must not be left to itself. */
    return read_id(arena, output.data, out) ||
           (has_ended_well && FAIL(err, "sbatch printed no job id: %s", output.data));
}

/* A user's defaults, such as SQUEUE_STATES or SCANCEL_PARTITION, could hide the job's tasks. */
static str_list without_defaults(struct arena *arena, const str_list *env)
{
    str_list kept = {0};
    VEC_EACH (variable, env)
        if (!str_starts(*variable, "SQUEUE_") && !str_starts(*variable, "SCANCEL_"))
            VEC_PUSH(arena, &kept, *variable);
    return kept;
}

static bool ask(const struct slurm_job *job, const char *const *argv, double time_limit,
                struct buffer *output, struct error *err)
{
    struct launch launch;
    if (!tool_find(output->arena, argv, &launch, err))
        return false;
    launch.env = without_defaults(output->arena, &launch.env);
    if (job->cluster)
        VEC_PUSH(output->arena, &launch.argv,
                 str_concat(output->arena, "--clusters=", job->cluster, ""));
    return tool_run(job->supervisor, &launch, time_limit, output, err);
}

bool slurm_poll(const struct slurm_job *job, struct slurm_queue *out, struct error *err)
{
    struct arena scratch = {0};
    struct buffer output = buffer_new(&scratch);
    bool ok = ask(job,
                  (const char *[]){"squeue", "--noheader", "--array", "--format=task %T", "--jobs",
                                   job->id, NULL},
                  TIME_LIMIT, &output, err);
    ok = ok || strstr(output.data, "Invalid job id"); /* it has been purged */
    str_list lines = str_split(&scratch, output.data, "\n");
    *out = (struct slurm_queue){0};
    VEC_EACH (line, &lines) {
        out->waiting += str_equal(*line, "task PENDING");
        out->running += str_starts(*line, "task ") && !str_equal(*line, "task PENDING");
    }
    arena_free(&scratch);
    return ok;
}

bool slurm_cancel(const struct slurm_job *job, struct error *err)
{
    struct arena scratch = {0};
    struct buffer output = buffer_new(&scratch);
    bool ok = ask(job, (const char *[]){"scancel", job->id, NULL}, CANCEL_TIME_LIMIT, &output, err);
    arena_free(&scratch);
    return ok;
}
