#include "run/batch_run.h"

#include "format/filter.h"
#include "run/arrangement.h"
#include "run/batch_record.h"
#include "run/batch_request.h"
#include "run/nested.h"
#include "run/queue.h"
#include "run/recovery.h"
#include "run/resume.h"
#include "run/starvation.h"

static const double NOTICEABLE_CONTENTION = 1.2;

struct batch_run *batch_run_begin(struct arena *arena, struct program_run *program,
                                  struct batch batch)
{
    struct batch_run *self = ARENA_NEW(arena, struct batch_run);
    *self = (struct batch_run){.arena = arena,
                               .program = program,
                               .batch = batch,
                               .ordering = batch_request_ordering(program, &batch),
                               .serial = ++program->processes,
                               .known_cases = program->records.count};
    VEC_EACH (index, &batch.cases)
        program->records.items[*index].asked_of = self->serial;
    return self;
}

static void add_to_tally(struct gpu_tally *tally, size_t memory, size_t contenders)
{
    tally->peak = MAX(tally->peak, memory);
    tally->samples++;
    tally->shares += 1 / (double)MAX(contenders, 1);
}

void batch_run_measure(struct batch_run *self, const char *name, size_t memory, size_t contenders)
{
    add_to_tally(&self->gpu, memory, contenders);
    if (!name)
        return;
    if (!map_get(&self->gpu_by_case, name))
        map_put(self->arena, &self->gpu_by_case, str_copy(self->arena, name),
                ARENA_NEW(self->arena, struct gpu_tally));
    add_to_tally(map_get(&self->gpu_by_case, name), memory, contenders);
}

/* `tally` may be NULL. */
static void apply_tally(const struct gpu_tally *tally, struct outcome *outcome)
{
    if (!tally || tally->peak == 0)
        return;
    double contention = (double)tally->samples / tally->shares;
    outcome->gpu_memory = (uint32_t)tally->peak;
    outcome->contention = contention >= NOTICEABLE_CONTENTION ? (float)contention : 0;
}

static bool has_failed_for_good(const struct case_record *record)
{
    return record->state == CASE_DONE && status_is_failure(record->status);
}

/* Several cases may have one name. Each outcome goes to the next of them, but a pass must not go to
 * the one that is being tried again while another has passed before. */
static size_t find_case(const struct batch_run *self, const struct outcome *outcome)
{
    struct program_run *program = self->program;
    if (outcome->position > 0)
        return outcome->position - 1;
    size_t last = CATALOG_NONE;
    size_t first_untold = CATALOG_NONE;
    for (size_t at = catalog_find(&program->catalog, outcome->name); at != CATALOG_NONE;
         at = catalog_next_twin(&program->catalog, at)) {
        const struct case_record *record = &program->records.items[at];
        bool is_untold = record->told_by != self->serial || record->told_in != outcome->round;
        bool fits = record->state != CASE_DONE ||
                    status_is_failure(record->status) == status_is_failure(outcome->status);
        if (is_untold && fits)
            return at;
        first_untold = is_untold ? MIN(first_untold, at) : first_untold;
        last = at;
    }
    if (first_untold != CATALOG_NONE)
        return first_untold;
    return self->batch.kind == BATCH_WHOLE && outcome->round == 0 ? CATALOG_NONE : last;
}

/* Whether any filter that selects another case may have to select this one too. */
static bool is_inseparable(struct catalog *catalog, size_t index)
{
    return catalog_has_twin(catalog, index) ||
           !filter_can_exclude(catalog->cases.items[index].name);
}

/* Whether the outcome of a case that the process was not asked to run is to count. */
static bool accept_unrequested(struct batch_run *self, const struct outcome *outcome, size_t *index)
{
    struct program_run *program = self->program;
    bool is_whole = self->batch.kind == BATCH_WHOLE;
    if (*index == CATALOG_NONE) {
        if (!is_whole && outcome->order == 0)
            return false;
        self->ran_unrequested = true;
        *index = program_run_add_case(program, outcome_case(outcome));
    } else if (!is_whole) {
        enum case_state state = program->records.items[*index].state;
        bool comes_along = is_inseparable(&program->catalog, *index);
        self->ran_unrequested |= outcome->order > 0 && !comes_along;
        if (!status_is_failure(outcome->status) || state == CASE_CLAIMED ||
            (comes_along && state != CASE_UNWANTED))
            return false;
    }
    struct case_record *record = &program->records.items[*index];
    if (record->state == CASE_WAITING)
        queue_remove(program, *index);
    record->state = record->state == CASE_DONE ? CASE_DONE : CASE_CLAIMED;
    record->asked_of = self->serial;
    return true;
}

/* Adds what rtest measured. Where the framework has no start, that is right after the case before.
 */
static struct outcome with_measurements(struct batch_run *self, const struct outcome *outcome)
{
    struct outcome timed = *outcome;
    apply_tally(map_get(&self->gpu_by_case, outcome->name), &timed);
    timed.started = MAX(outcome->started > 0 ? outcome->started : self->clock, self->started);
    self->clock = MAX(self->clock, timed.started + (outcome->provisional ? 0 : timed.seconds));
    return timed;
}

/* So that the journal has the failure even if rtest is killed. */
static void announce(struct batch_run *self, size_t index, struct outcome outcome)
{
    struct program_run *program = self->program;
    struct run *run = program->run;
    outcome.type_param = str_or(program->catalog.cases.items[index].type_param, outcome.type_param);
    program_run_report_case(program, index, &outcome, &self->origin);
    if (!self->has_announced_failure && run->plan.options->retries == 0 &&
        !run_excuses(run, program->program, &outcome) && !starvation_shows(self, &outcome))
        run_fail_fast(run);
    self->has_announced_failure = true;
}

static void take_failure(struct batch_run *self, size_t index, struct outcome outcome)
{
    struct program_run *program = self->program;
    struct case_record *record = &program->records.items[index];
    struct batch_failure failure = {.index = index, .order = outcome.order};
    record->failed_in = self->serial;
    failure.is_held = !has_failed_for_good(record) && self->batch.kind != BATCH_CONFIRM;
    failure.is_of_new_kind =
        record->failures && !str_equal(record->failures->last.message, outcome.message);
    outcome.type_param = str_or(program->catalog.cases.items[index].type_param, outcome.type_param);
    failure.is_starved = failure.is_held && starvation_shows(self, &outcome);
    VEC_PUSH(self->arena, &self->failures, failure);
    if (!failure.is_held)
        return;
    if (self->batch.kind == BATCH_CHECK && record->state == CASE_DONE)
        outcome.message =
            str_format(self->arena, "%s\nIt failed when the cases ran again without %s.",
                       str_or(outcome.message, ""), self->batch.excused);
    program_run_hold_failure(program, index, &outcome, &self->origin);
    if (failure.is_starved)
        starvation_mark(self, index);
}

static void take_success(struct batch_run *self, size_t index, const struct outcome *outcome)
{
    struct program_run *program = self->program;
    const struct case_record *record = &program->records.items[index];
    struct failed_attempts *failures = record->failures;
    bool passed = outcome->status == STATUS_PASSED;
    bool is_suspect = failures && failures->suspected_culprit;
    bool is_undone_by_skip = is_suspect || attempts_only_starved(failures);
    if (record->state == CASE_DONE) {
        /* A framework's own fail-fast skips what follows a failure. */
        if (self->batch.kind == BATCH_CHECK && record->status == STATUS_SKIPPED && passed &&
            !program->is_red)
            program_run_report_case(program, index, outcome, &self->origin);
    } else if (starvation_shows(self, outcome)) {
        program_run_hold_failure(program, index, outcome, &self->origin);
        starvation_mark(self, index);
    } else if (failures && !passed && (!is_undone_by_skip || outcome->status == STATUS_NOT_RUN)) {
        program_run_report_failure(program, index);
    } else if (is_suspect && self->batch.kind == BATCH_CHECK) {
        const struct outcome copy = outcome_copy(&program->arena, outcome);
        failures->unconfirmed = arena_copy(&program->arena, &copy, sizeof copy);
    } else {
        self->cleared += failures != NULL;
        program_run_report_case(program, index, outcome, outcome->order ? &self->origin : NULL);
    }
}

static void take_case(struct batch_run *self, const struct outcome *outcome)
{
    struct program_run *program = self->program;
    const struct framework *framework = program->program->framework;
    size_t index = find_case(self, outcome);
    bool counts =
        (index != CATALOG_NONE && program->records.items[index].asked_of == self->serial) ||
        accept_unrequested(self, outcome, &index);
    if (index == CATALOG_NONE)
        return;
    struct case_record *record = &program->records.items[index];
    const struct outcome timed = with_measurements(self, outcome);
    if (outcome->provisional) {
        if (counts && record->state == CASE_CLAIMED)
            announce(self, index, timed);
        return;
    }
    bool is_disabled = outcome->message && str_equal(outcome->message, framework->disabled_reason);
    if (counts && record->told_by != self->serial && !is_disabled)
        batch_record_add_case(self, index, outcome);
    record->told_by = self->serial;
    record->told_in = (uint32_t)outcome->round;
    if (!counts || record->failed_in == self->serial)
        return;
    if (status_is_failure(outcome->status))
        take_failure(self, index, timed);
    else if (self->batch.kind != BATCH_CONFIRM)
        take_success(self, index, &timed);
}

bool batch_run_report_early(void *context, const struct outcome *outcome)
{
    struct batch_run *self = context;
    const struct program_run *program = self->program;
    if (outcome->only_annotates) {
        size_t index = catalog_find(&self->program->catalog, outcome->name);
        const struct place place = {program->run->position, program->program->position,
                                    (uint32_t)index};
        if (index != CATALOG_NONE && program->records.items[index].told_by == self->serial &&
            (outcome->properties.count > 0 || !program->catalog.cases.items[index].value_param))
            event_emit(program->run->sink,
                       &(struct event){EVENT_PROPERTIES, .annotation = {place, outcome->properties,
                                                                        outcome->value_param}});
        return true;
    }
    /* A pass of a declared case is a failure, which a later round could take back. */
    const struct test_case test_case = outcome_case(outcome);
    bool is_final =
        outcome->provisional || !run_declares(program->run, program->program, &test_case);
    /* The set-up that cost the case may have starved. */
    is_final &= outcome->status != STATUS_NOT_RUN;
    /* The judge needs a failure that the test expects, to account for what its case printed. */
    is_final &= outcome->status != STATUS_KNOWN_FAILURE;
    /* What fails after a discovered test's case is that case's failure. */
    is_final &= outcome->provisional || program->program->kind != PROGRAM_DISCOVERED ||
                self->batch.cases.count > 1;
    if (!is_final || program_is_judged_whole(program->program) ||
        self->batch.kind == BATCH_CONFIRM || batch_is_experiment(&self->batch) ||
        resume_may_be_skipped(self) || (!outcome->provisional && starvation_shows(self, outcome)))
        return false;
    take_case(self, outcome);
    return true;
}

/* Starved cases come last. They may yet be excused, so no other failure is taken for their victim.
 */
static int compare_failures(const void *left, const void *right)
{
    const struct batch_failure *a = left;
    const struct batch_failure *b = right;
    return a->is_starved != b->is_starved ? COMPARE(a->is_starved, b->is_starved)
                                          : COMPARE(a->order, b->order);
}

static void settle_failures(struct batch_run *self)
{
    struct program_run *program = self->program;
    VEC_SORT(&self->failures, compare_failures);
    VEC_EACH (failure, &self->failures)
        if (failure->is_held && self->origin.process)
            program->records.items[failure->index].failures->process = self->origin.process->cases;
}

static void add_request(const struct batch_run *self, struct evidence *evidence)
{
    const struct program_run *program = self->program;
    const index_list *cases = &self->batch.cases;
    evidence->asked = program->program->framework ? cases->count : 0;
    if (evidence->asked == 1)
        evidence->only_case = program->catalog.cases.items[cases->items[0]].name;
    evidence->is_one_case_test =
        evidence->asked == 1 &&
        program_names_of(program->program, &program->catalog.cases.items[cases->items[0]])
            .is_whole_test;
    evidence->has_commentary = launchers_have(&program->program->launchers, LAUNCHER_SCRIPT) ||
                               launchers_have(&program->program->launchers, LAUNCHER_RANKS);
    evidence->may_lack_its_case = program->program->is_made_from_sources;
}

/* A ctest test of one case loses nothing by having one result, as long as its end shows. */
static void note_opacity(struct batch_run *self, const struct evidence *evidence)
{
    struct program_run *program = self->program;
    const struct conclusion *conclusion = evidence->conclusion;
    if (!conclusion || !conclusion->is_opaque ||
        (evidence->is_one_case_test && !conclusion->hides_end) || program->was_opaque)
        return;
    program->was_opaque = true;
    notes_add(&program->run->runner->notes,
              conclusion->hides_end            ? NOTE_UNSEEN_END
              : program_run_is_listed(program) ? NOTE_OWN_REPORTER
                                               : NOTE_NO_LIST,
              program->program->name);
}

static enum reach conclude(struct batch_run *self, struct evidence evidence)
{
    struct program_run *program = self->program;
    add_request(self, &evidence);
    self->ordering.seed = evidence.seed > 0 ? evidence.seed : self->ordering.seed;
    starvation_drop_matches(self, &evidence);
    struct judgement judgement = judge(self->arena, &evidence);
    note_opacity(self, &evidence);
    if (batch_is_experiment(&self->batch)) {
        const struct trial_sink *trial = self->batch.trial;
        if (trial)
            trial->conclude(trial->context, &judgement, &evidence);
        else
            arrangement_conclude(self, &judgement, evidence.seconds);
        return judgement.reach;
    }
    if (resume_may_be_skipped(self) && evidence.ctest && evidence.ctest->status == STATUS_SKIPPED) {
        resume_in_halves(self);
        return judgement.reach;
    }
    if (self->inner_journals.count > 0)
        self->origin.nested = nested_keep(&program->arena, &self->inner_journals, &evidence);
    self->output_outside_cases =
        judgement.reach == REACH_WHOLE ? evidence.output : evidence.output_outside_cases;
    bool is_starved = starvation_takes_batch(self, &judgement);
    self->is_bisected = !is_starved && resume_bisects(self, &judgement);
    outcome_list own = {0};
    VEC_EACH (outcome, &judgement.outcomes)
        if (status_is_failure(outcome->status) && !self->origin.process)
            self->origin.process = ARENA_NEW(&program->arena, struct process_cases);
    for (size_t i = 0; i + self->is_bisected < judgement.outcomes.count; i++) {
        struct outcome *outcome = &judgement.outcomes.items[i];
        if (!outcome->name) {
            outcome->started = self->started + evidence.seconds - outcome->seconds;
            apply_tally(judgement.reach == REACH_WHOLE ? &self->gpu : NULL, outcome);
            VEC_PUSH(self->arena, &own, *outcome);
        } else if (!is_starved || outcome->status != STATUS_NOT_RUN) {
            take_case(self, outcome);
        }
    }
    if (self->origin.process)
        batch_record_describe(self, own.count > 0, self->origin.process);
    settle_failures(self);
    run_report_regex_failure(program->run, judgement.regex_failure, self->origin.log);
    if (is_starved) {
        starvation_rerun_batch(self, &own);
        return REACH_DIED;
    }
    if (!recovery_review(self, &judgement, &own, evidence.seconds))
        resume_unreached(self, &judgement, &evidence);
    return judgement.reach;
}

enum reach batch_run_conclude(struct batch_run *self, struct evidence evidence)
{
    enum reach reach = conclude(self, evidence);
    batch_record_emit(self, evidence.seconds);
    return reach;
}
