#include "execute/batch_run.h"

#include "execute/batch_record.h"
#include "format/filter.h"
#include "os/clock.h"
#include "result/nested.h"
#include "result/result_files.h"

static const double NOTICEABLE_CONTENTION = 1.2;

static uint8_t *mark_of(struct batch_run *self, size_t index)
{
    while (self->marks.count <= index)
        VEC_PUSH(self->arena, &self->marks, 0);
    return &self->marks.items[index];
}

struct batch_run *batch_run_begin(struct arena *arena, struct workload *program, struct batch batch,
                                  struct batch_sink sink)
{
    struct batch_run *self = ARENA_NEW(arena, struct batch_run);
    size_t count = program->roster->catalog.cases.count;
    *self = (struct batch_run){arena,
                               program,
                               program->roster,
                               batch,
                               sink,
                               .trial.asked = batch.asked,
                               .known_cases = count,
                               .marks = {arena_alloc(arena, count), count, count}};
    program->roster->processes++;
    VEC_EACH (index, &batch.asked.cases)
        *mark_of(self, *index) = MARK_ASKED;
    return self;
}

bool batch_run_joins_tests(const struct batch_run *self)
{
    const struct experiment *asked = &self->batch.asked;
    const struct program *program = self->roster->program;
    return program->kind == PROGRAM_DISCOVERED &&
           (asked->is_whole ? program->discovered.count : asked->cases.count) > 1;
}

struct time_limit batch_run_ctests_limit(const struct batch_run *self, double start)
{
    const struct program *program = self->roster->program;
    const struct ctest_test *test = program->test;
    return (struct time_limit){clock_deadline(start, program->timeout), program->timeout,
                               "ctest's time limit", test ? test->timeout_signal : 0,
                               test ? test->timeout_grace : 0};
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

/* Where the framework gives a case no start, that is right after the case before. A failure comes
 * a second time when its process is over, and keeps the start that it got at first. */
static void add_measurements(struct batch_run *self, struct outcome *outcome)
{
    const double *first = map_get(&self->provisional_starts, outcome->name);
    apply_tally(map_get(&self->gpu_by_case, outcome->name), outcome);
    if (outcome->started <= 0)
        outcome->started = first ? *first : self->clock;
    outcome->started = MAX(outcome->started, self->trial.started);
    self->clock = MAX(self->clock, outcome->started + outcome->seconds);
    if (outcome->provisional && !first)
        map_put(self->arena, &self->provisional_starts, str_copy(self->arena, outcome->name),
                arena_copy(self->arena, &outcome->started, sizeof outcome->started));
}

/* Cases of one name always run together, so the Nth to start is the Nth in the catalog. An outcome
 * belongs to the first that has not started in this round, or that started at the same point. */
static size_t find_twin(struct batch_run *self, const struct outcome *outcome, size_t index)
{
    struct catalog *catalog = &self->roster->catalog;
    const struct start start = {(uint32_t)outcome->round + 1, (uint32_t)outcome->order};
    for (size_t next; index != CATALOG_NONE; index = next) {
        while (self->starts.count <= index)
            VEC_PUSH(self->arena, &self->starts, (struct start){0});
        struct start *known = &self->starts.items[index];
        next = catalog_next_twin(catalog, index);
        if (known->round != start.round ||
            (known->order == start.order && (start.order > 0 || next == CATALOG_NONE)) ||
            (next == CATALOG_NONE && (outcome->round > 0 || !self->batch.asked.is_whole))) {
            *known = start;
            break;
        }
    }
    return index;
}

/* Adds the case to the catalog if it is new there. CATALOG_NONE if the outcome is to be ignored. */
static size_t find_case(struct batch_run *self, const struct outcome *outcome)
{
    struct catalog *catalog = &self->roster->catalog;
    bool is_whole = self->batch.asked.is_whole;
    size_t index =
        outcome->position > 0 ? outcome->position - 1 : catalog_find(catalog, outcome->name);
    bool may_have_twin = outcome->position == 0 && !outcome->supersedes;
    if (may_have_twin && index != CATALOG_NONE && (is_whole || catalog_has_twin(catalog, index)))
        index = find_twin(self, outcome, index);
    if (index == CATALOG_NONE && !is_whole && outcome->order == 0)
        return CATALOG_NONE;
    if (index == CATALOG_NONE)
        index = find_twin(self, outcome, catalog_add(catalog, outcome_case(outcome)));

    /* A filter that selects one case may have to select another too, and a case brings along
     * those that it needs. */
    if (!is_whole && outcome->order > 0 && !(*mark_of(self, index) & MARK_ASKED))
        self->ran_unrequested |= !catalog_has_twin(catalog, index) &&
                                 !catalog->cases.items[index].is_tied &&
                                 filter_can_exclude(outcome->name);
    return index;
}

struct sighting batch_run_sight(const struct batch_run *self, size_t index,
                                const struct outcome *outcome, const struct evidence *evidence)
{
    const struct roster *roster = self->roster;
    struct sighting sighting = {index,
                                outcome,
                                (uint32_t)MIN(outcome->order, UINT32_MAX),
                                (float)(outcome->started - self->trial.started),
                                (float)outcome->seconds,
                                .status = (uint8_t)outcome->status};
    if (status_is_failure(outcome->status)) {
        struct outcome named = *outcome;
        if (index != CATALOG_NONE)
            named.type_param =
                str_or(roster->catalog.cases.items[index].type_param, named.type_param);
        sighting.is_known = plan_excuses(roster->plan, roster->program, &named);
        sighting.has_gpu_fault = gpu_fault_shows(outcome);
        sighting.has_gpu_hang = gpu_hang_shows(outcome);
    }
    sighting.lacks_memory =
        !sighting.is_known && self->has_shared_gpu &&
        (evidence ? evidence_lacks_memory(evidence, outcome)
                  : memory_signs_explain(&roster->plan->memory_signs, outcome, false));
    return sighting;
}

/* A case has one sighting. If it runs in several rounds, that is its first failure. */
static void add_sighting(struct batch_run *self, struct sighting sighting,
                         const struct outcome *outcome)
{
    sighting_list *cases = &self->trial.cases;
    if (!batch_run_has_seen(self, sighting.index)) {
        *mark_of(self, sighting.index) |= MARK_SEEN;
        if (sighting.order == 0 && cases->count > 0)
            sighting.order = VEC_LAST(cases)->order;
        VEC_PUSH(self->arena, cases, sighting);
        batch_record_keep_output(self, sighting.index, outcome->output);
        return;
    }
    if (!status_is_failure(sighting.status) && !outcome->supersedes)
        return;
    struct sighting *earlier = VEC_LAST(cases);
    while (earlier->index != sighting.index)
        earlier--;
    sighting.order = earlier->order;
    if (!status_is_failure(earlier->status) || outcome->supersedes)
        *earlier = sighting;
}

static void annotate(struct batch_run *self, const struct outcome *outcome)
{
    struct roster *roster = self->roster;
    const struct pool *pool = &roster->plan->pool;
    size_t index = catalog_find(&roster->catalog, outcome->name);
    const struct place place = {pool->run, roster->program->position, (uint32_t)index};
    if (batch_run_has_seen(self, index) &&
        (outcome->properties.count > 0 || !roster->catalog.cases.items[index].value_param))
        event_emit(&pool->workspace->sink,
                   &(struct event){EVENT_PROPERTIES, .annotation = {place, outcome->properties,
                                                                    outcome->value_param}});
}

/* Whether ctest's properties could skip the process for the sake of one of its tests. */
static bool may_be_skipped(const struct batch_run *self)
{
    const struct program *program = self->roster->program;
    return program->kind == PROGRAM_DISCOVERED && self->batch.asked.cases.count > 1 &&
           (program->test->skip_code >= 0 || program->test->skip_patterns.count > 0);
}

/* Whether the judge may yet have something to say about a case that did not fail. */
static bool must_wait(const struct batch_run *self, const struct outcome *outcome)
{
    const struct roster *roster = self->roster;
    const struct test_case test_case = outcome_case(outcome);
    /* What fails after a discovered test's one case is that case's failure. */
    bool is_only_case =
        roster->program->kind == PROGRAM_DISCOVERED && self->batch.asked.cases.count <= 1;
    /* A pass of a declared case is a failure, which a later round could take back. */
    return is_only_case || (outcome->counts_as_skip && roster->program->fails_by_skipping) ||
           (outcome->status != STATUS_PASSED && outcome->status != STATUS_SKIPPED) ||
           plan_declares(roster->plan, roster->program, &test_case);
}

bool batch_run_report_early(void *context, const struct outcome *outcome)
{
    struct batch_run *self = context;
    bool is_taken = self->sink.take_early && !self->batch.trial;
    if (outcome->only_annotates && is_taken)
        annotate(self, outcome);
    if (outcome->only_annotates || !is_taken || may_be_skipped(self) ||
        program_is_judged_whole(self->roster->program))
        return false;

    size_t index = find_case(self, outcome);
    if (index == CATALOG_NONE || (!outcome->provisional && must_wait(self, outcome)))
        return false;
    struct outcome timed = *outcome;
    add_measurements(self, &timed);
    struct sighting sighting = batch_run_sight(self, index, &timed, NULL);
    bool is_repeat =
        batch_run_has_seen(self, index) && !outcome->provisional && !outcome->supersedes;
    if (is_repeat || (sighting.lacks_memory && !outcome->provisional) ||
        !self->sink.take_early(self, index, &timed))
        return is_repeat;
    sighting.outcome = NULL;
    if (!outcome->provisional && !outcome->is_disabled)
        add_sighting(self, sighting, outcome);
    return true;
}

static void add_request(const struct batch_run *self, struct evidence *evidence)
{
    const struct roster *roster = self->roster;
    const struct program *program = roster->program;
    const index_list *cases = &self->batch.asked.cases;
    evidence->asked = program->framework ? cases->count : 0;
    if (evidence->asked == 1) {
        const struct test_case *only = &roster->catalog.cases.items[cases->items[0]];
        evidence->only_case = only->name;
        evidence->is_one_case_test = program_names_of(program, only).is_whole_test;
    }
    evidence->has_commentary = launchers_have(&program->launchers, LAUNCHER_SCRIPT) ||
                               launchers_have(&program->launchers, LAUNCHER_RANKS);
    evidence->may_lack_its_case = program->is_made_from_sources;
    evidence->fails_by_skipping = program->fails_by_skipping;
    evidence->has_test_per_case = program->kind == PROGRAM_DISCOVERED;
    evidence->memory_signs = self->has_shared_gpu ? &roster->plan->memory_signs : NULL;
}

/* For ctest a skip comes before a FAIL_REGULAR_EXPRESSION, which its reason may well match. */
static void let_skip_win(const struct batch_run *self, struct evidence *evidence)
{
    static const struct ctest_verdict unmatched = {STATUS_PASSED, NULL, CTEST_BY_EXIT};
    const struct outcome *only = evidence->cases.count == 1 ? evidence->cases.items : NULL;
    if (self->roster->program->skips_with_its_case && evidence->is_one_case_test && only &&
        (only->status == STATUS_SKIPPED || only->counts_as_skip) &&
        evidence->end.kind == END_SUCCESS && evidence->ctest &&
        evidence->ctest->cause == CTEST_BY_FAIL_REGEX)
        evidence->ctest = &unmatched;
}

/* A pass is reported before the case's output has been read. */
static void find_early_returns(struct batch_run *self, const struct evidence *evidence)
{
    VEC_EACH (sighting, &self->trial.cases) {
        const struct outcome outcome = {roster_name(self->roster, sighting->index),
                                        .status = sighting->status, .seconds = sighting->seconds,
                                        .started = self->trial.started + sighting->started};
        sighting->lacks_memory = evidence_lacks_memory(evidence, &outcome);
        if (sighting->lacks_memory)
            sighting->outcome = arena_copy(self->arena, &outcome, sizeof outcome);
    }
}

static void add_outcome(struct batch_run *self, struct outcome *outcome,
                        const struct evidence *evidence)
{
    if (!outcome->name) {
        outcome->started = self->trial.started + evidence->seconds - outcome->seconds;
        /* Otherwise a retry of the whole test could excuse it. */
        if (status_is_failure(outcome->status) && !outcome->sanitizer_report)
            outcome->sanitizer_report = nested_find_sanitizer_report(
                self->arena, &self->inner_journals, &evidence->inner_reports);
        apply_tally(self->trial.reach == REACH_WHOLE ? &self->gpu : NULL, outcome);
        VEC_PUSH(self->arena, &self->trial.own,
                 batch_run_sight(self, CATALOG_NONE, outcome, evidence));
        return;
    }
    size_t index = find_case(self, outcome);
    if (index == CATALOG_NONE)
        return;
    add_measurements(self, outcome);
    if (!outcome->is_disabled)
        add_sighting(self, batch_run_sight(self, index, outcome, evidence), outcome);
    else if (self->sink.take_early && !self->batch.trial)
        self->sink.take_early(self, index, outcome);
}

static int compare_outcomes(const void *a, const void *b)
{
    return COMPARE(((const struct outcome *)a)->order, ((const struct outcome *)b)->order);
}

static int compare_orders(const void *left, const void *right)
{
    const struct sighting *a = left;
    const struct sighting *b = right;
    return a->order != b->order ? COMPARE(a->order, b->order) : COMPARE(a->index, b->index);
}

/* ctest's time limit is for a test's whole process: the start, the one case and the exit. Joined
 * tests share the start and the exit, and any of them may be what made those slow. So if a case and
 * the time outside the cases together pass the limit, only smaller batches can tell. */
static bool may_hide_timeout(const struct batch_run *self, const struct evidence *evidence,
                             enum reach reach)
{
    double limit = self->roster->program->timeout;
    if (limit == 0 || self->roster->program->kind != PROGRAM_DISCOVERED ||
        self->batch.asked.cases.count < 2 || reach == REACH_UNSEEN || reach == REACH_STOPPED)
        return false;
    double outside = evidence->seconds;
    double longest = 0;
    VEC_EACH (sighting, &self->trial.cases) {
        outside -= sighting->seconds;
        longest = MAX(longest, sighting->seconds);
    }
    VEC_EACH (outcome, &evidence->cases) {
        outside -= outcome->seconds;
        longest = MAX(longest, outcome->seconds);
    }
    if (evidence->conclusion && evidence->conclusion->open.name)
        outside -= evidence->open_seconds;
    return outside + longest > limit;
}

/* Of such a process, a failure still counts, since it might not come back. */
static bool is_left_to_halves(const struct outcome *outcome)
{
    return outcome->status == STATUS_TIMEOUT ||
           (!outcome->name && !status_is_failure(outcome->status));
}

/* A test that hides the failure in its `results` behind status 0 has failed all the same, for
 * retries and for whatever else examines a failure. */
static void read_result_files(struct batch_run *self, const outcome_list *outcomes)
{
    struct roster *roster = self->roster;
    self->result_files = self->result_files && self->inner_journals.count == 0
                             ? result_files_read(&roster->arena, self->result_files)
                             : NULL;
    VEC_EACH (outcome, outcomes)
        if (self->result_files && !outcome->name && outcome->status == STATUS_PASSED)
            result_files_add_failure(self->result_files, roster->plan, roster->program, outcome);
}

void batch_run_conclude(struct batch_run *self, struct evidence evidence)
{
    struct trial *trial = &self->trial;
    add_request(self, &evidence);
    let_skip_win(self, &evidence);
    evidence_name_missing_library(self->arena, &evidence, &self->roster->program->launch);
    const struct judgement judgement = judge(self->arena, &evidence);
    trial->asked.ordering.seed = evidence.seed > 0 ? evidence.seed : trial->asked.ordering.seed;
    trial->reach = judgement.reach;
    trial->reason = judgement.reason;
    trial->seconds = evidence.seconds;
    trial->is_over = true;
    trial->is_to_stay_stopped = evidence.conclusion && evidence.conclusion->is_to_stay_stopped;
    /* A launcher turns its program's signal into a status. */
    trial->has_crashed =
        self->has_fault_signal ||
        (evidence.end.kind == END_FAILURE && !program_is_started_directly(self->roster->program));
    bool is_skipped =
        may_be_skipped(self) && evidence.ctest && evidence.ctest->status == STATUS_SKIPPED;
    trial->is_void = is_skipped || may_hide_timeout(self, &evidence, judgement.reach);
    if (evidence.printed_memory_sign.count > 0)
        find_early_returns(self, &evidence);
    outcome_list outcomes = judgement.outcomes;
    read_result_files(self, &outcomes);
    if (self->roster->catalog.has_twins)
        VEC_SORT(&outcomes, compare_outcomes);
    VEC_EACH (outcome, &outcomes)
        if (!is_skipped && !(trial->is_void && is_left_to_halves(outcome)) &&
            !(trial->was_interrupted && outcome->status == STATUS_NOT_RUN))
            add_outcome(self, outcome, &evidence);
    VEC_SORT(&trial->cases, compare_orders);

    batch_record_finish(self, &evidence);
    if (self->sink.take)
        self->sink.take(self, &evidence, &judgement);
}

void batch_run_refuse(struct workload *program, struct batch batch, struct batch_sink sink,
                      const char *reason)
{
    struct arena scratch = {0};
    struct batch_run self = {&scratch,
                             program,
                             program->roster,
                             batch,
                             sink,
                             .trial = {batch.asked, .is_over = true, .is_refused = true,
                                       .reach = REACH_STOPPED, .reason = reason}};
    sink.take(&self, &(struct evidence){0}, &(struct judgement){.reach = REACH_STOPPED});
    arena_free(&scratch);
}
