#include "shard/cluster.h"

#include <signal.h>

#include "base/number.h"
#include "base/text.h"
#include "format/shell.h"
#include "journal/reader.h"
#include "os/clock.h"
#include "os/fs.h"
#include "os/signals.h"
#include "os/slurm.h"
#include "os/writer.h"
#include "shard/merge.h"

static const double FIRST_POLL = 0.25;
static const double LONGEST_POLL = 5;
static const double LONGEST_OUTAGE = 900; /* of squeue */
static const double LATE_FILE_WAIT = 3;   /* a network file system can show a file late */
static const double CANCEL_WAIT = 2.5;

enum {
    ATTEMPTS = 2
};

struct cluster {
    struct arena *arena;
    const struct cluster_request *request;
    const struct event_sink *sink;
    struct job **journals; /* by shard: its last attempt's, or NULL */
};

static const char *task_path(const struct cluster *cluster, size_t attempt, const char *task,
                             const char *ending)
{
    return str_format(cluster->arena, "%s/attempt-%zu-shard-%s%s", cluster->request->folder,
                      attempt, task, ending);
}

/* Slurm signals a task's processes one by one, so a test can fail for that, and rtest exit, before
 * rtest's own signal comes. The script stays a moment, and leaves a file if a signal comes. */
static bool write_script(const struct cluster *cluster, size_t attempt, const char *path,
                         struct error *err)
{
    struct arena *arena = cluster->arena;
    struct buffer script = buffer_new(arena);
    buffer_printf(&script,
                  "#!/bin/sh\nunset GITHUB_ACTIONS\ncd %s || exit\nown=%s$SLURM_ARRAY_TASK_ID\n",
                  shell_quote(arena, fs_working_directory(arena)),
                  shell_quote(arena, task_path(cluster, attempt, "", "")));
    buffer_add(&script, "trap ': > \"$own.ended\"' TERM\n");
    buffer_printf(&script,
                  "%s --shard \"$SLURM_ARRAY_TASK_ID/%zu\" --state-dir \"$own\" --results "
                  "\"$own.jsonl\"%s%s\n",
                  shell_join(arena, &cluster->request->command), cluster->request->shards,
                  cluster->request->words.count > 0 ? " " : "",
                  shell_join(arena, &cluster->request->words));
    buffer_add(&script, "code=$?\n[ $code = 0 ] || sleep 1 || : > \"$own.ended\"\nexit $code\n");
    return writer_write_file(path, script.data, err);
}

static void pause_until(const struct cluster *cluster, double deadline, bool ends_on_signal)
{
    event_emit(cluster->sink, &(struct event){.kind = EVENT_IDLE});
    while (clock_now() < deadline && !(ends_on_signal && signals_stop_requested()))
        supervisor_wait(cluster->request->supervisor, deadline);
}

/* The job outlives its submitter unless it is told to go. */
static void cancel(const struct cluster *cluster, const struct slurm_job *job)
{
    struct error err;
    if (!slurm_cancel(job, &err)) {
        event_warning(cluster->sink, "cannot cancel Slurm job %s: %s", job->id, err.message);
        return;
    }
    double deadline = clock_now() + CANCEL_WAIT;
    struct slurm_queue queue;
    while (clock_now() < deadline && slurm_poll(job, &queue, &err) &&
           queue.running + queue.waiting > 0)
        pause_until(cluster, clock_now() + FIRST_POLL, false);
}

static void follow(const struct cluster *cluster, const struct slurm_job *job, size_t tasks)
{
    struct slurm_queue shown = {0};
    double interval = FIRST_POLL;
    double answered = clock_now();
    while (!signals_stop_requested()) {
        struct slurm_queue queue;
        struct error err;
        if (slurm_poll(job, &queue, &err)) {
            answered = clock_now();
            if (queue.running + queue.waiting == 0)
                return;
            if (queue.running != shown.running || queue.waiting != shown.waiting)
                event_status(cluster->sink,
                             "Slurm job %s: %zu of %zu shards over, %zu running, %zu waiting",
                             job->id, tasks - MIN(queue.running + queue.waiting, tasks), tasks,
                             queue.running, queue.waiting);
            shown = queue;
        } else if (clock_now() > answered + LONGEST_OUTAGE) {
            event_warning(cluster->sink, "giving up on Slurm job %s: %s", job->id, err.message);
            break;
        }
        pause_until(cluster, clock_now() + interval, true);
        interval = MIN(interval * 1.2, LONGEST_POLL);
    }
    cancel(cluster, job);
}

/* A task that Slurm ends gets a signal, and still closes its journal. */
static bool is_whole(const struct job *journal)
{
    return journal && journal->finished && !journal->footer.signal;
}

/* Returns the shards that are still lost. */
static str_list collect(const struct cluster *cluster, size_t attempt, const str_list *tasks)
{
    struct arena *arena = cluster->arena;
    str_list lost = {0};
    VEC_EACH (task, tasks) {
        size_t index = (size_t)number_leading(*task) - 1;
        struct job *journal = job_create(arena);
        const struct event_sink sink = job_sink(journal);
        struct error ignored;
        if (journal_read(task_path(cluster, attempt, *task, ".jsonl"), &sink, &ignored) &&
            journal->header.shard.count > 0)
            cluster->journals[index] = journal;
        if (!journal->footer.signal && fs_exists(task_path(cluster, attempt, *task, ".ended")))
            journal->footer.signal = SIGTERM;
        if (!is_whole(cluster->journals[index]))
            VEC_PUSH(arena, &lost, *task);
    }
    return lost;
}

/* In sbatch's patterns a '%' is special. */
static const char *log_pattern(const struct cluster *cluster, size_t attempt)
{
    struct buffer pattern = buffer_new(cluster->arena);
    for (const char *c = task_path(cluster, attempt, "", ""); *c; c++)
        buffer_add_bytes(&pattern, *c == '%' ? "%%" : c, *c == '%' ? 2 : 1);
    buffer_add(&pattern, "%a.log");
    return pattern.data;
}

/* Replaces `tasks` by those that were lost. */
static bool attempt_tasks(const struct cluster *cluster, size_t attempt, str_list *tasks,
                          struct error *err)
{
    struct arena *arena = cluster->arena;
    const struct slurm_array array = {
        .script = str_format(arena, "%s/attempt-%zu.sh", cluster->request->folder, attempt),
        .ids = attempt == 1 ? str_format(arena, "1-%zu", cluster->request->shards)
                            : str_join(arena, tasks, ","),
        .log = log_pattern(cluster, attempt),
        .extra = cluster->request->sbatch_arguments,
    };
    struct slurm_job job;
    if (!write_script(cluster, attempt, array.script, err) ||
        !slurm_submit(arena, cluster->request->supervisor, &array, &job, err))
        return false;
    event_notice(cluster->sink, VERDICT_PASSED,
                 "submitted %zu shard%s as Slurm job %s; their logs are in %s", tasks->count,
                 str_plural(tasks->count), job.id, cluster->request->folder);
    follow(cluster, &job, tasks->count);
    *tasks = collect(cluster, attempt, tasks);
    if (tasks->count > 0 && !signals_stop_requested()) {
        pause_until(cluster, clock_now() + LATE_FILE_WAIT, true);
        *tasks = collect(cluster, attempt, tasks);
    }
    return true;
}

static void report_lost(const struct cluster *cluster, size_t attempt, const str_list *tasks)
{
    struct arena *arena = cluster->arena;
    VEC_EACH (task, tasks) {
        const char *log = fs_read_or_null(arena, task_path(cluster, attempt, *task, ".log"));
        const char *last_words =
            log ? str_format(arena, "its log ends: %s",
                             text_one_line(arena, str_trim(arena, text_last_lines(log, 2)), 300))
                : "it left no log; the nodes must share this directory";
        if (attempt < ATTEMPTS)
            event_warning(cluster->sink, "shard %s/%zu was lost, and is submitted again (%s)",
                          *task, cluster->request->shards, last_words);
        else
            event_notice(cluster->sink, VERDICT_INCOMPLETE, "shard %s/%zu was lost twice (%s)",
                         *task, cluster->request->shards, last_words);
    }
}

static bool has_said(const struct job *job, const char *message)
{
    VEC_EACH (notice, &job->notices)
        if (str_equal(notice->message, message))
            return true;
    return false;
}

/* A task reads the testset and asks git when it starts, which can be hours after the submission. */
static void adopt(struct arena *arena, struct job *merged, const struct cluster_request *request)
{
    const char *planned = str_join(arena, &request->job->header.runs, ", ");
    const char *taken = str_join(arena, &merged->header.runs, ", ");
    if (merged->header.started > 0 && !str_equal(planned, taken))
        event_notice(request->sink,
                     merged->header.runs.count > request->job->header.runs.count
                         ? VERDICT_PASSED
                         : VERDICT_INCOMPLETE,
                     "files changed after the submission, so the shards' runs are '%s', not '%s'",
                     taken, planned);
    size_t kept = 0;
    VEC_EACH (notice, &merged->notices)
        if (!has_said(request->job, notice->message))
            merged->notices.items[kept++] = *notice;
    merged->notices.count = kept;
    job_replay(merged, request->sink);
}

void cluster_run(struct arena *arena, const struct cluster_request *request)
{
    const struct event_sink *sink = request->sink;
    size_t shards = request->shards;
    const struct cluster cluster = {arena, request, sink, ARENA_ARRAY(arena, struct job *, shards)};
    str_list tasks = {0};
    for (size_t i = 1; i <= shards; i++)
        VEC_PUSH(arena, &tasks, str_format(arena, "%zu", i));
    for (size_t attempt = 1; attempt <= ATTEMPTS && tasks.count > 0 && !signals_stop_requested();
         attempt++) {
        struct error err;
        if (!attempt_tasks(&cluster, attempt, &tasks, &err)) {
            event_notice(sink, VERDICT_INCOMPLETE, "cannot submit the Slurm job: %s", err.message);
            break;
        }
        if (!signals_stop_requested())
            report_lost(&cluster, attempt, &tasks);
    }
    size_t found = 0;
    for (size_t i = 0; i < shards; i++)
        if (cluster.journals[i])
            cluster.journals[found++] = cluster.journals[i];
    adopt(arena, shards_merge(arena, cluster.journals, found, shards), request);
}
