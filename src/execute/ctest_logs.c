#include "execute/ctest_logs.h"

#include "command/checker.h"
#include "execute/own_files.h"
#include "journal/handover.h"

/* A test that has logs. */
struct logger {
    const struct program *program;
    side_file_list logs;
    bool is_running;
    bool was_seen;
    bool may_have_died; /* ctest failed it, or lets it fail */
    sanitizer_reports reports;
};

typedef VEC(struct logger *) logger_list;

/* The reports in one log, and the tests that were running when it last changed. */
struct finding {
    sanitizer_reports reports;
    logger_list suspects;
};

struct ctest_logs {
    struct task *task;
    bool is_follow_up;
    struct own_files *set_aside; /* or NULL */
    struct log_watch watch;
    struct map loggers; /* by the program's position */
    logger_list all;
    logger_list running;
    struct map users;   /* a log's pattern -> how many tests have it */
    struct map by_path; /* the last finding in each log */
    VEC(struct finding *) findings;
    side_file_list unread; /* the logs of tests whose reports do not count */
    struct map unread_patterns;
};

struct ctest_logs *ctest_logs_create(struct task *task, bool is_follow_up)
{
    struct ctest_logs *self = ARENA_NEW(task->arena, struct ctest_logs);
    *self = (struct ctest_logs){task, is_follow_up, .watch.arena = task->arena};
    return self;
}

static const char *key_of(struct arena *arena, const struct program *program)
{
    return str_format(arena, "%u", program->position);
}

static struct logger *logger_of(const struct ctest_logs *self, const struct program *program)
{
    struct arena scratch = {0};
    struct logger *logger = map_get(&self->loggers, key_of(&scratch, program));
    arena_free(&scratch);
    return logger;
}

/* The next test may empty the log before rtest has read it. Only valgrind can be asked from here to
 * say it in its exit status as well. */
static void guard_shared_log(struct ctest_logs *self, const struct program *program,
                             const struct side_file *log)
{
    struct task *task = self->task;
    if (program->launchers.stack.items[log->launcher].is_valgrind)
        checker_ask_valgrinds(task->arena, &task->launch.env, CHECKER_ASK_FOR_STATUS);
    event_warning(&task->pool->workspace->sink,
                  "several of ctest's tests replace %s, so reports can be lost; put %%p in its "
                  "name, or give rtest -j",
                  log->path);
}

void ctest_logs_expect(struct ctest_logs *self, const struct program *program, bool is_read)
{
    struct arena *arena = self->task->arena;
    if (program->launch.argv.count == 0)
        return;
    if (self->is_follow_up && !program->no_framework)
        self->set_aside = own_files_set_aside(self->task, program);
    const struct side_channels channels =
        side_channels_of(arena, &program->launch, &program->launchers);
    for (size_t i = 0; !program->no_framework && i < channels.questions.count; i++)
        checker_ask_valgrinds(arena, &self->task->launch.env, channels.questions.items[i]);
    VEC_EACH (log, &channels.logs) {
        size_t *users = map_counter(arena, &self->users, log->pattern);
        if (*users == 0)
            log_watch_look(&self->watch, &(side_file_list){log, 1, 1});
        if (!program->no_framework && ++*users == 2 && log->path)
            guard_shared_log(self, program, log);
        if (!is_read && (*map_counter(arena, &self->unread_patterns, log->pattern))++ == 0)
            VEC_PUSH(arena, &self->unread, *log);
    }
    if (channels.logs.count == 0 || !is_read)
        return;
    struct logger *logger = ARENA_NEW(arena, struct logger);
    *logger = (struct logger){program, .logs = channels.logs};
    map_put(arena, &self->loggers, key_of(arena, program), logger);
    VEC_PUSH(arena, &self->all, logger);
}

void ctest_logs_start(struct ctest_logs *self, const struct program *program)
{
    struct logger *logger = logger_of(self, program);
    if (!logger || logger->is_running)
        return;
    logger->is_running = logger->was_seen = true;
    VEC_PUSH(self->task->arena, &self->running, logger);
}

static bool has_log(const struct logger *logger, const struct side_file *log)
{
    VEC_EACH (own, &logger->logs)
        if (str_equal(own->pattern, log->pattern))
            return true;
    return false;
}

static void read_log(struct ctest_logs *self, const struct side_file *log, const char *path)
{
    struct arena *arena = self->task->arena;
    /* A process's own log has only grown since the last look, where a shared one is new. */
    struct finding *finding = log->path ? NULL : map_get(&self->by_path, path);
    if (!finding) {
        finding = ARENA_NEW(arena, struct finding);
        map_put(arena, &self->by_path, path, finding);
        VEC_PUSH(arena, &self->findings, finding);
    }
    *finding = (struct finding){0};
    bool has_cases = false;
    VEC_EACH (logger, &self->running) {
        if (has_log(*logger, log)) {
            VEC_PUSH(arena, &finding->suspects, *logger);
            has_cases |= (*logger)->program->framework != NULL;
        }
    }
    finding->reports = log_watch_read(self->task, path, path, has_cases);
}

void ctest_logs_end(struct ctest_logs *self, const struct program *program, bool has_failed)
{
    struct logger *logger = logger_of(self, program);
    if (!logger)
        return;
    ctest_logs_start(self, program); /* another test's output may have garbled that line */
    logger->may_have_died |= has_failed || ctest_test_replaces_status(program->test);
    VEC_EACH (log, &logger->logs) {
        const str_list paths = log_watch_look(&self->watch, &(side_file_list){log, 1, 1});
        VEC_EACH (path, &paths)
            read_log(self, log, *path);
    }
    logger->is_running = false;
    size_t kept = 0;
    VEC_EACH (other, &self->running)
        if (*other != logger)
            self->running.items[kept++] = *other;
    self->running.count = kept;
}

static void fail_job(const struct ctest_logs *self, const struct finding *finding)
{
    struct arena *arena = self->task->arena;
    const struct sanitizer_report *report = finding->reports.items;
    str_list names = {0};
    VEC_EACH (suspect, &finding->suspects)
        VEC_PUSH(arena, &names, (*suspect)->program->test->name);
    event_notice(&self->task->pool->workspace->sink, VERDICT_FAILED,
                 "a sanitizer reported in %s for one of %s, which share that log; rtest's own -j "
                 "tells which: %s",
                 report->file, str_join(arena, &names, ", "), report->line);
}

/* An inner rtest cannot tell its logs from a neighbour's, so it must have run alone. */
static bool is_claimed(const struct ctest_logs *self, const struct finding *finding)
{
    return finding->suspects.count == 1 &&
           handover_has_log(self->task->handover, finding->reports.items[0].file);
}

/* Progress lines come late, so only what no other test has taken is surely theirs. */
static void claim_unread(struct ctest_logs *self)
{
    const str_list paths = log_watch_look(&self->watch, &self->unread);
    VEC_EACH (path, &paths)
        log_watch_read(self->task, *path, *path, false);
}

/* Of several suspects, one that died and has no report yet is the likely author. */
static void give_to_author(const struct ctest_logs *self, const struct finding *finding)
{
    VEC_EACH (entry, &finding->suspects) {
        struct logger *suspect = *entry;
        if (finding->suspects.count > 1 && (!suspect->may_have_died || suspect->reports.count > 0))
            continue;
        VEC_EACH (report, &finding->reports)
            VEC_PUSH(self->task->arena, &suspect->reports, *report);
        return;
    }
    fail_job(self, finding);
}

void ctest_logs_finish(struct ctest_logs *self)
{
    while (self->running.count > 0)
        ctest_logs_end(self, self->running.items[0]->program, true);
    /* Without progress lines, as under -Q, any of the tests may have run at any time. */
    VEC_EACH (logger, &self->all)
        if (!(*logger)->was_seen)
            ctest_logs_start(self, (*logger)->program);
    while (self->running.count > 0)
        ctest_logs_end(self, self->running.items[0]->program, false);
    VEC_EACH (finding, &self->findings)
        if ((*finding)->reports.count > 0 && !is_claimed(self, *finding))
            give_to_author(self, *finding);
    claim_unread(self);
    if (self->set_aside)
        own_files_hand_over(self->set_aside, NULL);
}

void ctest_logs_add_reports(const struct ctest_logs *self, const struct program *program,
                            struct arena *arena, sanitizer_reports *reports)
{
    const struct logger *logger = logger_of(self, program);
    for (size_t i = 0; logger && i < logger->reports.count; i++)
        VEC_PUSH(arena, reports, logger->reports.items[i]);
}
