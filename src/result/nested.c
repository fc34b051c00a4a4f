#include "result/nested.h"

#include "command/rtest_call.h"
#include "journal/reader.h"
#include "model/job.h"
#include "os/clock.h"

struct inner_result {
    struct result result;
    const struct job *job;
};

struct reporter {
    struct arena *arena;
    struct run *run;
    const struct program *program;
    const char *log;
    bool retries; /* the script is written so */
    struct evidence evidence;
    VEC(struct inner_result) results;
    struct map failed;    /* by identify -> 1 + the position in `results` */
    struct map positions; /* an inner program's name -> 1 + its position */
    struct nested_report report;
};

const struct nested *nested_keep(struct arena *arena, const str_list *journals,
                                 const struct result_files *files, const struct evidence *evidence)
{
    struct ctest_verdict *verdict =
        evidence->ctest ? arena_copy(arena, evidence->ctest, sizeof *verdict) : NULL;
    struct nested nested = {str_list_copy(arena, journals),
                            {.end = evidence->end, .ctest = verdict},
                            files,
                            evidence->sanitizer_reports.count > 0};
    if (verdict)
        verdict->message = str_copy(arena, verdict->message);
    nested.evidence.end.description = str_copy(arena, evidence->end.description);
    return arena_copy(arena, &nested, sizeof nested);
}

static const char *identify(struct arena *arena, const struct job *job, const struct result *result)
{
    return str_format(arena, "%s %s\n%s\n%s\n%s\n%u", str_or(job->header.selection, ""),
                      tags_format(arena, &job->header.tags), result->run, result->program,
                      result->name, result->occurrence);
}

static struct result as_retried(struct arena *arena, struct result result,
                                const struct result *earlier)
{
    struct detail *detail = detail_copy(arena, result_detail(earlier));
    detail->cause = CAUSE_RETRY;
    detail->message = str_format(arena, "passed when rtest was called again, after: %s",
                                 str_or(detail->message, "a failure"));
    result.status = STATUS_FLAKY;
    result.detail = detail;
    return result;
}

/* Calls that merely have the same cases, as on two GPUs, are no retries of each other. */
static void add_result(struct reporter *self, const struct job *job, const struct result *result)
{
    struct arena *arena = self->arena;
    bool has_failed = result_verdict(result) != VERDICT_PASSED;
    bool is_retry = self->retries || str_equal(job->header.narrowed_by, NARROWED_BY_RERUN);
    bool may_be_retried = self->evidence.end.kind == END_SUCCESS &&
                          result->status != STATUS_SKIPPED &&
                          (has_failed || (is_retry && self->failed.count > 0));
    size_t *earlier =
        may_be_retried ? map_counter(arena, &self->failed, identify(arena, job, result)) : NULL;
    struct inner_result *entry =
        earlier && *earlier > 0 ? &self->results.items[*earlier - 1] : NULL;
    /* No retry excuses a sanitizer's report. */
    if (entry && is_retry && !result_detail(&entry->result)->sanitizer_report) {
        *entry = (struct inner_result){
            result->status == STATUS_PASSED ? as_retried(arena, *result, &entry->result) : *result,
            job};
    } else {
        VEC_PUSH(arena, &self->results, (struct inner_result){*result, job});
    }
    if (earlier)
        *earlier = !has_failed ? 0 : *earlier > 0 ? *earlier : self->results.count;
}

/* What accounts for a failing exit status of the inner rtest. */
static void add_reason_to_fail(struct reporter *self, enum verdict verdict)
{
    bool is_red = verdict != VERDICT_PASSED;
    self->report.is_red |= is_red;
    VEC_PUSH(self->arena, &self->evidence.cases,
             (struct outcome){.name = "", .status = is_red ? STATUS_FAILED : STATUS_KNOWN_FAILURE});
}

/* Whether all tests skipped is a question about the whole job, so the outer one answers it. A
 * script's failing status may have other causes too. */
static bool fails_only_by_skips(const struct reporter *self, const struct notice *notice)
{
    const struct evidence *evidence = &self->evidence;
    return notice->verdict == VERDICT_EMPTY && notice->all_skipped &&
           rtest_call_options(&self->program->launch) > 0 && evidence->end.kind == END_FAILURE &&
           !(evidence->ctest && evidence->ctest->cause == CTEST_BY_FAIL_REGEX);
}

static void pass_notices_on(struct reporter *self, const struct job *job)
{
    VEC_EACH (entry, &job->notices) {
        struct notice notice = *entry;
        if (fails_only_by_skips(self, &notice)) {
            self->evidence.end.kind = END_SUCCESS;
            self->evidence.ctest = NULL;
            continue;
        }
        notice.message = str_concat(self->arena, self->program->name, ": ", notice.message);
        event_emit(self->run->sink, &(struct event){EVENT_NOTICE, .notice = notice});
        if (notice.verdict != VERDICT_PASSED)
            add_reason_to_fail(self, notice.verdict);
    }
}

/* For telling which cases ran in no job. */
static void pass_names_on(const struct reporter *self, const struct job *job)
{
    struct job names = {.exclusions = job->exclusions};
    struct map seen = {0};
    VEC_EACH (executable, &job->executables)
        VEC_PUSH(self->arena, &names.executables, *executable);
    VEC_EACH (result, &job->results)
        if (self->program->test && result->is_case &&
            (*map_counter(self->arena, &seen, result->program))++ == 0)
            VEC_PUSH(self->arena, &names.executables,
                     (struct executable){self->program->name, result->program});
    job_replay(&names, self->run->sink);
}

/* The shards of this job must prove for the inner one too that they divided the same cases. */
static void account_for_shard(struct reporter *self, const struct job *job)
{
    struct run *run = self->run;
    const struct shard shard = job->header.shard;
    bool is_empty = job->divisions.count > 0;
    VEC_EACH (division, &job->divisions) {
        is_empty &= division->is_empty;
        if (self->program->takes_shard)
            run->inner_divisions += hash_text(self->program->position, division->fingerprint);
    }
    run->dropped += job->results.count == 0;
    run->elsewhere += job->results.count == 0 && is_empty && self->program->takes_shard;
    if (shard.count > 1 && !self->program->takes_shard)
        event_note(run->sink, "the rtest in %s ran only part %zu/%zu", self->program->name,
                   shard.index + 1, shard.count);
}

static const struct job *read_job(struct arena *arena, const char *path)
{
    struct job *job = job_create(arena);
    const struct event_sink sink = job_sink(job);
    struct error err;
    if (!journal_read(path, &sink, &err))
        event_notice(&sink, VERDICT_INCOMPLETE, "%s", err.message);
    job_settle(job);
    return job;
}

const char *nested_find_sanitizer_report(struct arena *arena, const str_list *journals,
                                         const sanitizer_reports *printed)
{
    VEC_EACH (path, journals) {
        const struct job *job = read_job(arena, *path);
        VEC_EACH (result, &job->results)
            if (result_verdict(result) != VERDICT_PASSED && result_detail(result)->sanitizer_report)
                return result_detail(result)->sanitizer_report;
        if ((!job->finished || job->footer.signal) && printed->count > 0)
            return printed->items[0].line;
    }
    return NULL;
}

static void read_journal(struct reporter *self, const char *path)
{
    const struct job *job = read_job(self->arena, path);
    VEC_EACH (result, &job->results)
        add_result(self, job, result);
    pass_notices_on(self, job);
    pass_names_on(self, job);
    account_for_shard(self, job);
}

static struct program program_for(struct reporter *self, const struct result *result)
{
    if (self->program->test)
        return *self->program;
    size_t *position = map_counter(self->arena, &self->positions, result->program);
    *position = *position > 0 ? *position : self->positions.count;
    return (struct program){.position = self->program->position + (uint32_t)*position,
                            .name = result->program};
}

static const char *fit_to_checkout(const struct reporter *self, const char *command)
{
    const struct checkout *checkout = &self->run->plan.options->invocation.checkout;
    return command ? checkout_command(self->arena, checkout, NULL, command) : NULL;
}

static void report_result(struct reporter *self, const struct inner_result *entry)
{
    const struct job_header *header = &entry->job->header;
    const struct program program = program_for(self, &entry->result);
    struct result result = entry->result;
    struct detail detail = *result_detail(&result);
    bool was_red = result_verdict(&result) != VERDICT_PASSED;
    double began = clock_now() - (clock_wall() - header->started);
    map_put(self->arena, &self->report.names, result.name, self);
    result.name = result.is_case || program.test ? result.name : NULL;
    result.status = result.refused ? STATUS_FAILED : result.status;
    /* The process itself has place 0, and no two shards may use the same. */
    result.place.index =
        (uint32_t)(1 + (size_t)(entry - self->results.items) * MAX(header->shard.count, 1) +
                   header->shard.index);
    result.started = (float)workspace_time(self->run->plan.pool.workspace, began + result.started);
    result.worker = 0;
    result.provisional = result.cold = false;
    detail.log = was_red ? str_or(detail.log, self->log) : detail.log;
    detail.reproduce = fit_to_checkout(self, detail.reproduce);
    detail.replay = fit_to_checkout(self, detail.replay);
    detail.inner_journal = header->own_journal;
    result.detail = &detail;

    result = run_report(self->run, &program, result);
    if (was_red)
        add_reason_to_fail(self, result_verdict(&result));
}

struct nested_report nested_report(struct arena *arena, struct run *run,
                                   const struct program *program, const struct nested *nested,
                                   const char *log)
{
    struct reporter self = {arena,
                            run,
                            program,
                            log,
                            plan_intent_of(&run->plan, program) == INTENT_RETRIES,
                            .evidence = nested->evidence};
    VEC_EACH (path, &nested->journals)
        read_journal(&self, *path);
    VEC_EACH (entry, &self.results)
        report_result(&self, entry);

    self.evidence.conclusion = &CONCLUSION_OF_A_TOOL;
    self.evidence.reported_cases = self.results.count;
    self.report.judgement = judge(arena, &self.evidence);
    if (self.report.judgement.needs_check && !self.report.is_red)
        run_note_unchecked(run, program->name, "they ran under an rtest of their own");
    return self.report;
}
