#include "run/batch_record.h"

#include "journal/captured.h"

/* A console that marks its cases needs no second file. */
static void keep_captured(struct batch_run *self, size_t index, const char *output)
{
    const struct program *program = self->program->program;
    if (str_is_empty(output) || program->framework->log_signs)
        return;
    struct arena scratch = {0};
    const char *line = captured_format(&scratch, index, output);
    workspace_log(&self->program->run->runner->workspace, self->arena, &self->captured,
                  str_concat(&scratch, program->name, "-cases", ""), line, strlen(line));
    arena_free(&scratch);
}

void batch_record_add_case(struct batch_run *self, size_t index, const struct outcome *outcome)
{
    size_t before = self->sequence.count > 0 ? VEC_LAST(&self->sequence)->order : 0;
    VEC_PUSH(self->arena, &self->told, index);
    VEC_PUSH(self->arena, &self->sequence,
             (struct told_case){index, outcome->order > 0 ? outcome->order : before});
    self->case_seconds += outcome->seconds;
    if (outcome->started > 0 &&
        (self->first_started == 0 || outcome->started < self->first_started))
        self->first_started = outcome->started;
    keep_captured(self, index, outcome->output);
}

static int compare_told(const void *left, const void *right)
{
    const struct told_case *a = left;
    const struct told_case *b = right;
    return a->order != b->order ? COMPARE(a->order, b->order) : COMPARE(a->index, b->index);
}

static index_list in_order(struct arena *arena, struct batch_run *self)
{
    index_list cases = {0};
    VEC_SORT(&self->sequence, compare_told);
    VEC_EACH (told, &self->sequence)
        VEC_PUSH(arena, &cases, told->index);
    return cases;
}

void batch_record_describe(struct batch_run *self, bool with_unreached, struct process_cases *out)
{
    struct program_run *program = self->program;
    const struct framework *framework = program->program->framework;
    *out = (struct process_cases){.cases = in_order(&program->arena, self),
                                  .ordering = self->ordering,
                                  .hides_order = framework && framework->needs_listing &&
                                                 self->ordering.kind == ORDER_OWN};
    VEC_EACH (index, &self->batch.cases)
        if (with_unreached && program->records.items[*index].told_by != self->serial)
            VEC_PUSH(&program->arena, &out->cases, *index);
    out->is_whole =
        program->program->kind != PROGRAM_DISCOVERED &&
        (self->batch.kind == BATCH_WHOLE || (out->cases.count == program->selected &&
                                             program->dropped == 0 && !program->program->filter));
}

void batch_record_emit(struct batch_run *self, double seconds)
{
    const struct run *run = self->program->run;
    const struct program *program = self->program->program;
    struct workspace *workspace = &run->runner->workspace;
    const index_list cases = in_order(self->arena, self);
    index_list failed = {0};
    VEC_EACH (failure, &self->failures)
        VEC_PUSH(self->arena, &failed, failure->index);
    workspace_close_log(workspace, &self->captured);
    const struct process_record record = {
        .kind = batch_is_experiment(&self->batch) ? PROCESS_EXPERIMENT : PROCESS_TESTS,
        .place = {run->position, program->position, 0},
        .program = program->name,
        .framework = program->framework ? program->framework->name : NULL,
        .worker = self->origin.worker,
        .started = workspace_time(workspace, self->started),
        .seconds = seconds,
        .start_up = MAX(self->first_started - self->started, 0),
        .case_seconds = cases.count > 0 ? self->case_seconds : seconds,
        .log = self->own_log,
        .captured = self->captured.path,
        .cases = indices_format(self->arena, &cases),
        .ordering = self->ordering,
        .failed = indices_format(self->arena, &failed),
    };
    event_emit(run->sink, &(struct event){EVENT_PROCESS, .process = record});
}
