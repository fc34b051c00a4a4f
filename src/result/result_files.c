#include "result/result_files.h"

#include "import/import.h"
#include "model/job.h"
#include "os/clock.h"
#include "os/fs.h"
#include "os/path.h"

struct result_files {
    str_list patterns;
    const char *directory;
    struct map old; /* a path -> when that file had last changed */
    double started; /* by clock_now */

    VEC(const struct job *) jobs; /* one for each file that was read */
    str_list absences;            /* why some patterns gave nothing */
};

struct reporter {
    struct arena *arena;
    struct run *run;
    const struct selection *test; /* NULL for the run's own command */
    const char *log;
    struct evidence evidence;
    struct program program; /* of the last result */
    uint32_t programs;
    uint32_t index;
    bool is_red;
    bool has_unwanted_case;
};

struct result_files *result_files_watch(struct arena *arena, const str_list *patterns,
                                        const char *directory)
{
    struct result_files self = {.patterns = *patterns, .directory = directory};
    double newest = 0;
    VEC_EACH (pattern, patterns) {
        const str_list paths = fs_glob(arena, directory, *pattern);
        VEC_EACH (path, &paths) {
            double modified = fs_modified(*path);
            map_put(arena, &self.old, *path, arena_copy(arena, &modified, sizeof modified));
            newest = modified <= clock_wall() ? MAX(newest, modified) : newest;
        }
    }
    if (clock_wall() - newest < FILE_CLOCK_TICK)
        clock_sleep(FILE_CLOCK_TICK);
    self.started = clock_now();
    return arena_copy(arena, &self, sizeof self);
}

struct result_files *result_files_watch_test(struct arena *arena, const struct program *program)
{
    return program->results.count > 0
               ? result_files_watch(arena, &program->results, program->test->directory)
               : NULL;
}

static const struct job *read_file(struct arena *arena, const char *path)
{
    struct job *job = job_create(arena);
    const struct event_sink sink = job_sink(job);
    struct error err;
    if (!import_read(path, &sink, &err))
        event_notice(&sink, VERDICT_INCOMPLETE, "%s", err.message);
    job_settle(job);
    return job;
}

static const char *describe_absence(struct arena *arena, const char *pattern, const char *directory,
                                    const str_list *old_paths)
{
    const char *stale = old_paths->count == 0
                            ? ""
                            : str_format(arena, "; %s was there before it started",
                                         path_inside(old_paths->items[0], directory));
    return str_format(arena, "the command wrote no file that matches results=\"%s\" in %s%s",
                      pattern, directory, stale);
}

const struct result_files *result_files_read(struct arena *arena,
                                             const struct result_files *watched)
{
    struct result_files self = {.started = watched->started};
    struct map read_paths = {0};
    VEC_EACH (pattern, &watched->patterns) {
        const str_list paths = fs_glob(arena, watched->directory, *pattern);
        bool has_fresh_file = false;
        VEC_EACH (path, &paths) {
            const double *before = map_get(&watched->old, *path);
            if (before && *before == fs_modified(*path))
                continue;
            has_fresh_file = true;
            if ((*map_counter(arena, &read_paths, *path))++ == 0)
                VEC_PUSH(arena, &self.jobs, read_file(arena, *path));
        }
        if (!has_fresh_file)
            VEC_PUSH(arena, &self.absences,
                     describe_absence(arena, *pattern, watched->directory, &paths));
    }
    return arena_copy(arena, &self, sizeof self);
}

void result_files_add_failure(const struct result_files *files, const struct plan *plan,
                              const struct program *program, struct outcome *outcome)
{
    VEC_EACH (job, &files->jobs) {
        VEC_EACH (result, &(*job)->results) {
            const struct outcome failure = {.name = result->is_case ? result->name : NULL,
                                            .status = result->status,
                                            .message = result_detail(result)->message,
                                            .output = result_detail(result)->output};
            if (!status_is_failure(failure.status) || plan_excuses(plan, program, &failure))
                continue;
            outcome->status = STATUS_FAILED;
            outcome->message = failure.message;
            return;
        }
    }
}

/* Whether an entry or --filter names the case, which has run all the same. */
static bool is_unwanted(const struct reporter *self, const struct result *result)
{
    const struct test_case test_case = {.name = result->name, .tags = result->tags};
    return self->test && result->name &&
           select_case(&self->run->plan.selector, self->test, &test_case).pattern;
}

/* The cases of a ctest test get its name as their program, so that they lead back to it. */
static void report_case(struct reporter *self, struct result result, double started)
{
    struct run *run = self->run;
    struct detail detail = *result_detail(&result);
    if (!self->test && !str_equal(self->program.name, result.program)) {
        self->program = (struct program){.position = self->programs++, .name = result.program};
        self->index = 0;
    }
    /* This run decides anew what it refuses. */
    result.status = result.refused ? STATUS_FAILED : result.status;
    result.name = result.is_case ? result.name : NULL;
    result.place.index = self->index++;
    result.started = (float)workspace_time(run->plan.pool.workspace, started);
    result.worker = 0;
    detail.reproduce = detail.replay = NULL;
    detail.visibility = self->evidence.end.kind == END_SUCCESS ? SEEN_BY_JOB : SEEN_BY_STATUS;
    detail.log = status_is_failure(result.status) ? self->log : detail.log;
    result.detail = &detail;
    self->has_unwanted_case |= is_unwanted(self, &result);

    result = run_report(run, &self->program, result);
    self->is_red |= result_verdict(&result) != VERDICT_PASSED;
    if (status_is_failure(result.status) || result.status == STATUS_KNOWN_FAILURE)
        VEC_PUSH(
            self->arena, &self->evidence.cases,
            (struct outcome){.name = str_copy(self->arena, result.name), .status = result.status});
    else
        self->evidence.reported_cases++;
}

static struct judgement report_and_judge(struct reporter *self, const struct result_files *files)
{
    VEC_EACH (job, &files->jobs) {
        VEC_EACH (result, &(*job)->results)
            report_case(self, *result, files->started);
        /* Emptiness is judged for the process as a whole, and may be allowed. */
        VEC_EACH (notice, &(*job)->notices)
            if (notice->verdict > VERDICT_EMPTY)
                event_notice(self->run->sink, notice->verdict, "%s", notice->message);
    }
    self->evidence.conclusion = &CONCLUSION_OF_A_TOOL;
    return judge(self->arena, &self->evidence);
}

static void note_unchecked(const struct reporter *self, const struct judgement *judgement,
                           const char *name)
{
    if (judgement->needs_check && !self->is_red && self->evidence.end.kind != END_SUCCESS)
        run_note_unchecked(self->run, name, "rtest only reads its `results` files");
}

void result_files_judge_run(struct run *run, const struct result_files *files,
                            const struct evidence *process, const char *log)
{
    struct arena *arena = run->plan.arena;
    struct reporter self = {.arena = arena, .run = run, .log = log, .evidence = *process};
    const struct judgement judgement = report_and_judge(&self, files);
    size_t own_results = run->own_results;
    run_report_judgement(run, &judgement, log);
    if (run->own_results == own_results && files->absences.count > 0)
        run_give_up(run, str_join(arena, &files->absences, "\n"));
    self.is_red = run->failures > 0;
    note_unchecked(&self, &judgement, plan_name(&run->plan));
}

/* Why a test that passed has shown too little, or NULL. */
static const char *find_lack(const struct reporter *self, const struct result_files *files)
{
    const struct plan *plan = &self->run->plan;
    if (files->absences.count > 0)
        return str_join(self->arena, &files->absences, "\n");
    bool is_empty = self->evidence.cases.count + self->evidence.reported_cases == 0;
    return is_empty && !plan->spec->allow_empty && !plan->options->allow_empty
               ? "its `results` files hold no case\nIf that is intended, pass " ALLOW_EMPTY_OPTION
                 "."
               : NULL;
}

struct nested_report result_files_judge_test(struct arena *arena, struct run *run,
                                             const struct selection *test,
                                             const struct nested *process, const char *log)
{
    struct reporter self = {.arena = arena,
                            .run = run,
                            .test = test,
                            .log = log,
                            .evidence = process->evidence,
                            .program = *test->program,
                            .index = 1}; /* the process itself has place 0 */
    const struct judgement judgement = report_and_judge(&self, process->files);
    bool has_own_result = judgement.outcomes.count > 0 && !VEC_LAST(&judgement.outcomes)->name;
    const char *lack = has_own_result ? NULL : find_lack(&self, process->files);
    const struct detail detail = {.message = lack};
    if (lack)
        report_case(
            &self, (struct result){.status = STATUS_NOT_RUN, .is_untimed = true, .detail = &detail},
            process->files->started);
    if (self.has_unwanted_case)
        notes_add(&run->totals->notes, NOTE_ONLY_FILES, test->program->name);
    if (!has_own_result)
        note_unchecked(&self, &judgement, test->program->name);
    return (struct nested_report){.judgement = judgement, .is_red = self.is_red};
}
