#include "execute/batch_record.h"

#include "command/build_stamp.h"
#include <string.h>

#include "execute/neighbours.h"
#include "journal/captured.h"
#include "result/nested.h"

/* A console that marks its cases needs no second file. */
void batch_record_keep_output(struct batch_run *self, size_t index, const char *output)
{
    const struct program *program = self->roster->program;
    if (str_is_empty(output) || program->framework->log_signs)
        return;
    struct arena scratch = {0};
    const char *line = captured_format(&scratch, index, output);
    workspace_log(self->roster->plan->pool.workspace, self->arena, &self->captured,
                  str_concat(&scratch, program->name, "-cases", ""), line, strlen(line));
    arena_free(&scratch);
}

/* A failure outside the cases may be that of one which never started, so it takes those in too. */
static struct process_cases *describe_cases(const struct batch_run *self)
{
    struct roster *roster = self->roster;
    const struct trial *trial = &self->trial;
    const struct program *program = roster->program;
    struct process_cases *out = ARENA_NEW(&roster->arena, struct process_cases);
    *out = (struct process_cases){
        trial_cases(&roster->arena, trial, trial->cases.count), trial->asked.ordering,
        .hides_order = program->framework && program->framework->needs_listing &&
                       trial->asked.ordering.kind == ORDER_OWN};
    VEC_EACH (index, &trial->asked.cases)
        if (trial->own.count > 0 && !batch_run_has_seen(self, *index))
            VEC_PUSH(&roster->arena, &out->cases, *index);
    out->is_whole = program->kind != PROGRAM_DISCOVERED &&
                    (trial->asked.is_whole || (out->cases.count == roster->selected &&
                                               roster->dropped == 0 && !program->filter));
    return out;
}

static const struct origin *keep_origin(const struct batch_run *self,
                                        const struct evidence *evidence)
{
    struct arena *arena = &self->roster->arena;
    struct origin origin = {str_copy(arena, self->origin.log), str_copy(arena, self->origin.device),
                            .gpu = self->origin.gpu, .worker = self->origin.worker};
    bool has_failure = trial_find_failed_case(&self->trial);
    VEC_EACH (own, &self->trial.own)
        has_failure |= status_is_failure(own->status);
    if (has_failure)
        origin.process = describe_cases(self);
    if (self->result_files || self->inner_journals.count > 0)
        origin.nested = nested_keep(arena, &self->inner_journals, self->result_files, evidence);
    return arena_copy(arena, &origin, sizeof origin);
}

static void emit(struct batch_run *self)
{
    const struct trial *trial = &self->trial;
    const struct program *program = self->roster->program;
    const struct pool *pool = &self->roster->plan->pool;
    const index_list cases = trial_cases(self->arena, trial, trial->cases.count);
    index_list failed = {0};
    double case_seconds = 0;
    VEC_EACH (sighting, &trial->cases) {
        case_seconds += sighting->seconds;
        if (status_is_failure(sighting->status))
            VEC_PUSH(self->arena, &failed, sighting->index);
    }
    const struct process_record record = {
        .kind = trial->asked.role == ROLE_PROBE ? PROCESS_EXPERIMENT : PROCESS_TESTS,
        .place = {pool->run, program->position, 0},
        .program = program->name,
        .framework = program->framework ? program->framework->name : NULL,
        /* The command of an inner rtest does not name the programs that it runs. */
        .build = self->inner_journals.count > 0
                     ? NULL
                     : build_stamp_of(self->arena, &program->launch, pool->workspace->started),
        .worker = self->origin.worker,
        .started = workspace_time(pool->workspace, trial->started),
        .seconds = trial->seconds,
        .start_up = cases.count > 0 ? trial->cases.items[0].started : 0,
        .case_seconds = cases.count > 0 ? case_seconds : trial->seconds,
        .log = self->own_log,
        .captured = self->captured.path,
        .cases = indices_format(self->arena, &cases),
        .failed = indices_format(self->arena, &failed),
        .ordering = trial->asked.ordering,
        .is_clean = trial_is_clean(trial),
        .is_recheck = trial->asked.role == ROLE_SECOND || trial->asked.role == ROLE_PROOF,
    };
    event_emit(&pool->workspace->sink, &(struct event){EVENT_PROCESS, .process = record});
}

void batch_record_finish(struct batch_run *self, const struct evidence *evidence)
{
    workspace_close_log(self->roster->plan->pool.workspace, &self->captured);
    self->trial.origin = keep_origin(self, evidence);
    emit(self);
    if (self->sink.neighbourhood && self->trial.had_company)
        neighbourhood_add(self->sink.neighbourhood, self->program, &self->trial);
}
