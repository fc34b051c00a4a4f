#include "run/results.h"

#include "base/path.h"
#include "import/import.h"
#include "model/job.h"
#include "os/clock.h"
#include "os/fs.h"

enum {
    FAILURE_STATUS = 1,  /* what a test tool exits with when cases failed, and nothing else did */
    SHELL_STATUSES = 126 /* from here on, the shell tells of a signal or a missing program */
};

/* File times move in ticks, so a file that is written twice within one seems unchanged. */
static const double FILE_CLOCK_TICK = 0.02;

struct harvest {
    struct turn *turn;
    const struct foreground *process;
    struct map taken; /* paths */
    uint32_t programs;
    bool has_failed_case;
};

struct map results_survey(const struct turn *turn)
{
    struct map survey = {0};
    double newest = 0;
    VEC_EACH (pattern, &turn->spec->results) {
        str_list paths = fs_glob(turn->arena, turn->session->directory, *pattern);
        VEC_EACH (path, &paths) {
            double modified = fs_modified(*path);
            map_put(turn->arena, &survey, *path,
                    arena_copy(turn->arena, &modified, sizeof modified));
            newest = modified <= clock_wall() ? MAX(newest, modified) : newest;
        }
    }
    if (clock_wall() - newest < FILE_CLOCK_TICK)
        clock_sleep(FILE_CLOCK_TICK);
    return survey;
}

static void report_cases(struct harvest *harvest, const struct job *job)
{
    struct turn *turn = harvest->turn;
    struct program program = {0};
    uint32_t index = 0;
    VEC_EACH (entry, &job->results) {
        struct result result = *entry;
        struct detail detail = *result_detail(entry);
        if (!str_equal(program.name, result.program)) {
            program = (struct program){.position = harvest->programs++, .name = result.program};
            index = 0;
        }
        /* turn_report decides anew what this run refuses. */
        result.status = result.refused ? STATUS_FAILED : result.status;
        result.place.index = index++;
        result.started = (float)(clock_now() - harvest->process->seconds - turn->session->started);
        result.worker = 0;
        result.detail = &detail;
        if (status_is_failure(result.status)) {
            harvest->has_failed_case = true;
            detail.log = harvest->process->capture.log_path;
        }
        turn_report(turn, &program, result);
    }
}

static void read_file(struct harvest *harvest, const char *path)
{
    const struct event_sink *sink = &harvest->turn->session->sink;
    struct arena arena = {0};
    struct job *job = job_create(&arena);
    const struct event_sink into_job = job_sink(job);
    struct error err;
    if (!import_read(path, &into_job, &err))
        event_notice(sink, VERDICT_INCOMPLETE, "%s", err.message);
    job_settle(job);
    report_cases(harvest, job);
    /* Emptiness is judged for the run as a whole, which may allow it. */
    VEC_EACH (notice, &job->notices)
        if (notice->verdict > VERDICT_EMPTY)
            event_notice(sink, notice->verdict, "%s", notice->message);
    arena_free(&arena);
}

/* Returns why the pattern gave nothing, or NULL. */
static const char *read_pattern(struct harvest *harvest, const struct map *survey,
                                const char *pattern)
{
    struct arena *arena = harvest->turn->arena;
    const char *directory = harvest->turn->session->directory;
    str_list paths = fs_glob(arena, directory, pattern);
    bool has_fresh_file = false;
    VEC_EACH (path, &paths) {
        const double *before = map_get(survey, *path);
        if (before && *before == fs_modified(*path))
            continue;
        has_fresh_file = true;
        if ((*map_counter(arena, &harvest->taken, *path))++ == 0)
            read_file(harvest, *path);
    }
    if (has_fresh_file)
        return NULL;
    const char *stale = paths.count == 0 ? ""
                                         : str_format(arena, "; %s was there before it started",
                                                      path_inside(paths.items[0], directory));
    return str_format(arena, "the command wrote no file that matches results=\"%s\" in %s%s",
                      pattern, directory, stale);
}

bool results_collect(struct turn *turn, const struct map *survey, const struct foreground *process)
{
    if (turn->spec->results.count == 0)
        return false;
    struct harvest harvest = {.turn = turn, .process = process};
    const struct ending *ending = &process->ending;
    str_list absences = {0};
    VEC_EACH (pattern, &turn->spec->results) {
        const char *absence = read_pattern(&harvest, survey, *pattern);
        if (absence)
            VEC_PUSH(turn->arena, &absences, absence);
    }
    /* Any status will do beside a failure that counts. An excused one must not hide more. */
    bool is_explained =
        harvest.has_failed_case && !ending->signal &&
        (turn->failures > 0 ? ending->code < SHELL_STATUSES : ending->code == FAILURE_STATUS);
    bool says_all = !process->stop && (ending_is_clean(ending) || is_explained);
    if (says_all && absences.count > 0)
        turn_report_run(turn, STATUS_NOT_RUN,
                        (struct detail){.message = str_join(turn->arena, &absences, "\n"),
                                        .log = process->capture.log_path},
                        0);
    return says_all;
}
