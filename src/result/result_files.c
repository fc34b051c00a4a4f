#include "result/result_files.h"

#include "base/path.h"
#include "import/import.h"
#include "model/job.h"
#include "os/clock.h"
#include "os/fs.h"

struct reader {
    struct run *run;
    struct evidence evidence;
    const char *log;
    struct map read_paths;
    uint32_t programs;
};

struct map results_find_old_files(const struct run *run)
{
    struct arena *arena = run->plan.arena;
    struct map files = {0};
    double newest = 0;
    VEC_EACH (pattern, &run->plan.spec->results) {
        str_list paths = fs_glob(arena, run->plan.pool.workspace->directory, *pattern);
        VEC_EACH (path, &paths) {
            double modified = fs_modified(*path);
            map_put(arena, &files, *path, arena_copy(arena, &modified, sizeof modified));
            newest = modified <= clock_wall() ? MAX(newest, modified) : newest;
        }
    }
    if (clock_wall() - newest < FILE_CLOCK_TICK)
        clock_sleep(FILE_CLOCK_TICK);
    return files;
}

static void report_cases(struct reader *reader, const struct job *job)
{
    struct run *run = reader->run;
    struct arena *arena = run->plan.arena;
    struct program program = {0};
    uint32_t index = 0;
    VEC_EACH (entry, &job->results) {
        struct result result = *entry;
        struct detail detail = *result_detail(entry);
        if (!str_equal(program.name, result.program)) {
            program = (struct program){.position = reader->programs++, .name = result.program};
            index = 0;
        }
        /* This run decides anew what it refuses. */
        result.status = result.refused ? STATUS_FAILED : result.status;
        result.name = result.is_case ? result.name : NULL;
        result.place.index = index++;
        result.started =
            (float)workspace_time(run->plan.pool.workspace, clock_now() - reader->evidence.seconds);
        result.worker = 0;
        detail.reproduce = detail.replay = NULL;
        detail.visibility = reader->evidence.end.kind == END_SUCCESS ? SEEN_BY_JOB : SEEN_BY_STATUS;
        result.detail = &detail;
        detail.log = status_is_failure(result.status) ? reader->log : detail.log;

        result = run_report(run, &program, result);
        if (status_is_failure(result.status) || result.status == STATUS_KNOWN_FAILURE)
            VEC_PUSH(
                arena, &reader->evidence.cases,
                (struct outcome){.name = str_copy(arena, result.name), .status = result.status});
        else
            reader->evidence.reported_cases++;
    }
}

static void read_file(struct reader *reader, const char *path)
{
    const struct event_sink *sink = reader->run->sink;
    struct arena arena = {0};
    struct job *job = job_create(&arena);
    const struct event_sink into_job = job_sink(job);
    struct error err;
    if (!import_read(path, &into_job, &err))
        event_notice(sink, VERDICT_INCOMPLETE, "%s", err.message);
    job_settle(job);
    report_cases(reader, job);
    /* Emptiness is judged for the run as a whole, which may allow it. */
    VEC_EACH (notice, &job->notices)
        if (notice->verdict > VERDICT_EMPTY)
            event_notice(sink, notice->verdict, "%s", notice->message);
    arena_free(&arena);
}

/* Returns why the pattern gave nothing, or NULL. */
static const char *read_pattern(struct reader *reader, const struct map *old_files,
                                const char *pattern)
{
    struct arena *arena = reader->run->plan.arena;
    const char *directory = reader->run->plan.pool.workspace->directory;
    str_list paths = fs_glob(arena, directory, pattern);
    bool has_fresh_file = false;
    VEC_EACH (path, &paths) {
        const double *before = map_get(old_files, *path);
        if (before && *before == fs_modified(*path))
            continue;
        has_fresh_file = true;
        if ((*map_counter(arena, &reader->read_paths, *path))++ == 0)
            read_file(reader, *path);
    }
    if (has_fresh_file)
        return NULL;
    const char *stale = paths.count == 0 ? ""
                                         : str_format(arena, "; %s was there before it started",
                                                      path_inside(paths.items[0], directory));
    return str_format(arena, "the command wrote no file that matches results=\"%s\" in %s%s",
                      pattern, directory, stale);
}

void results_judge(struct run *run, const struct map *old_files, const struct evidence *process,
                   const char *log)
{
    struct arena *arena = run->plan.arena;
    struct reader reader = {.run = run, .evidence = *process, .log = log};
    str_list absences = {0};
    VEC_EACH (pattern, &run->plan.spec->results) {
        const char *absence = read_pattern(&reader, old_files, *pattern);
        if (absence)
            VEC_PUSH(arena, &absences, absence);
    }
    reader.evidence.conclusion = &CONCLUSION_OF_A_TOOL;
    const struct judgement judgement = judge(arena, &reader.evidence);
    size_t own_results = run->own_results;
    run_report_judgement(run, &judgement, log);
    if (run->own_results == own_results && absences.count > 0)
        run_give_up(run, str_join(arena, &absences, "\n"));
    if (judgement.needs_check && run->failures == 0 && process->end.kind != END_SUCCESS)
        run_note_unchecked(run, plan_name(&run->plan), "rtest only reads its `results` files");
}
