#include "result/ledger.h"

#include "os/path.h"
#include "result/reproduction.h"
#include "result/result_files.h"

static const char *culprit_of(const struct ledger *self, const struct finding *finding)
{
    return finding->culprit == CATALOG_NONE ? NULL : roster_name(self->roster, finding->culprit);
}

static const char *explain_arrangement(struct arena *arena, const struct roster *roster,
                                       bool is_joined)
{
    if (!is_joined && !plan_splits(roster->plan))
        return "failed twice in a process that lacked the cases before it, and not in the "
               "command's own order";
    return str_format(arena,
                      "failed twice when rtest %s, and not in the command's own order; <program "
                      "name=\"%s\" split=\"%s\"/> avoids that",
                      is_joined ? "joined tests in one process" : "split its program",
                      path_base(roster->program->launch.argv.items[0]),
                      is_joined ? "process" : "none");
}

/* The victims of one culprit all get the same words, so that reports can count them together. */
static const char *explain_excuse(struct arena *arena, const struct ledger *self,
                                  const struct finding *finding)
{
    const struct outcome *first = finding->earlier.items[0].outcome;
    const char *failure = str_or(first->message, "a failure");
    const char *culprit = culprit_of(self, finding);
    switch (finding->cause) {
    case CAUSE_VICTIM:
        return culprit
                   ? str_format(arena, "failed after %s in the same process, and passed without it",
                                culprit)
                   : "failed after other cases, and passed in a fresh process";
    case CAUSE_MEMORY:
        return str_format(arena,
                          "%s beside other workers, and passed with the GPU to itself. It was: %s",
                          first->status == STATUS_SKIPPED ? "skipped" : "failed",
                          str_or(first->message, "a lack of memory"));
    case CAUSE_CONTENTION:
        return str_format(arena,
                          "failed only beside other processes, with which it may share a file or a "
                          "port. It was: %s",
                          failure);
    case CAUSE_DEVICE:
        return str_format(arena, "failed on %s, which is bad, and passed on another GPU",
                          self->roster->plan->pool.workspace->gpus.of[finding->bad_gpu].name);
    case CAUSE_TRACING:
        return self->roster->passes
                   ? str_concat(arena, RUN_WATCH_EXCUSE, failure, "")
                   : "failed only while rtest traced it to catch a crash; --no-stacks avoids that";
    case CAUSE_JOINING:
    case CAUSE_SPLITTING:
        return str_concat(arena,
                          explain_arrangement(arena, self->roster, finding->cause == CAUSE_JOINING),
                          ". It was: ", failure);
    default:
        return str_format(arena, "passed on attempt %zu, after: %s", finding->earlier.count + 1,
                          str_or(VEC_LAST(&finding->earlier)->outcome->message, "a failure"));
    }
}

static const char *remark_on(struct arena *arena, const struct finding *finding)
{
    if (finding->without)
        return str_format(arena, "This showed when the cases ran again without %s.",
                          finding->without);
    if (finding->was_traced_alone)
        return "The stack is from a rerun of this case alone.";
    return finding->went_away ? "It passed when it was tried again, but did not fail again as it "
                                "had run, so nothing shows that rtest caused it."
                              : NULL;
}

static void describe_tries(struct arena *arena, const struct ledger *self,
                           const struct finding *finding, struct result *result,
                           struct detail *detail)
{
    const struct workspace *workspace = self->roster->plan->pool.workspace;
    VEC_EACH (earlier, &finding->earlier) {
        const struct outcome *outcome = earlier->outcome;
        const struct result tried = outcome_to_result(outcome, NULL, &(struct detail){0});
        VEC_PUSH(arena, &detail->attempts,
                 (struct attempt){outcome->status, tried.seconds, outcome->message, outcome->output,
                                  workspace_time(workspace, outcome->started),
                                  earlier->origin->worker, tried.is_untimed});
    }
    if (!finding->cause || result->status != STATUS_PASSED)
        return;
    const struct failed_try *last = VEC_LAST(&finding->earlier);
    result->status = STATUS_FLAKY;
    detail->cause = finding->cause;
    detail->message = explain_excuse(arena, self, finding);
    detail->file = last->outcome->file;
    detail->line = last->outcome->line;
    detail->stacks = last->outcome->stacks;
    detail->log = last->origin->log;
}

/* Returns whether the results of its inner rtest, or of its files, say all that there is to say of
 * the process. */
static bool report_nested(struct arena *arena, struct ledger *self, const struct origin *origin)
{
    const struct nested_report report =
        origin->nested->files
            ? result_files_judge_test(arena, self->run, self->roster->selection, origin->nested,
                                      origin->log)
            : nested_report(arena, self->run, self->roster->program, origin->nested, origin->log);
    bool says_all = true;
    VEC_EACH (outcome, &report.judgement.outcomes)
        says_all &= outcome->name != NULL;
    self->is_red |= report.is_red;
    self->has_failed |= report.is_red;
    self->has_passed |= !report.is_red;
    self->has_result = self->has_inner_rtest = true;
    return says_all;
}

/* A result for all of the program replaces what was known of its first case provisionally. */
static uint32_t place_of(struct ledger *self, const struct finding *finding)
{
    if (finding->index != CATALOG_NONE)
        return (uint32_t)finding->index;
    size_t count = self->own_places.count;
    size_t *place =
        map_counter(&self->roster->arena, &self->own_places, str_or(finding->key, "\n"));
    if (*place == 0)
        *place = 1 + (finding->key || self->has_first_case ? PLACE_OUTSIDE + count : 0);
    return (uint32_t)(*place - 1);
}

static void emit(struct arena *arena, struct ledger *self, const struct finding *finding)
{
    struct roster *roster = self->roster;
    const struct outcome *outcome = finding->outcome;
    const struct origin *origin = finding->origin;
    size_t index = roster->selection->listing.is_stand_in ? CATALOG_NONE : finding->index;
    struct test_case test_case =
        index == CATALOG_NONE ? (struct test_case){0} : roster->catalog.cases.items[index];
    test_case.type_param = str_or(test_case.type_param, outcome->type_param);

    struct detail detail;
    struct result result = outcome_to_result(outcome, origin ? origin->log : NULL, &detail);
    result.detail = &detail;
    result.place.index = place_of(self, finding);
    result.provisional |= finding->is_provisional;
    /* Behind ctest the cost of a start is unknown, so nothing could be taken off. */
    result.cold = outcome->order == 1 && !plan_is_behind_ctest(roster->plan);
    if (origin) {
        result.device = origin->device;
        result.worker = origin->worker;
        result.vouched = origin->has_passed;
        result.started = (float)workspace_time(roster->plan->pool.workspace, outcome->started);
    }
    detail.culprit = culprit_of(self, finding);
    detail.needs_own_gpu = finding->lacked_memory;
    describe_tries(arena, self, finding, &result, &detail);

    const struct failed_try shown = result.status == STATUS_FLAKY && finding->cause
                                        ? *VEC_LAST(&finding->earlier)
                                        : (struct failed_try){outcome, origin};
    if (status_is_failure(shown.outcome->status) && shown.origin && shown.origin->process &&
        !result.provisional)
        reproduction_add(arena, roster, index, shown.outcome, shown.origin->process, &detail);
    result = run_report_case(self->run, roster->program, index == CATALOG_NONE ? NULL : &test_case,
                             result, remark_on(arena, finding));
    if (result.provisional)
        return;
    /* What is said of a test without cases is ctest's wording, and no reason of its own. */
    if (origin && result.status == STATUS_SKIPPED && !result.planned)
        gpu_skips_add(&self->run->totals->skips, origin->gpu,
                      result.is_case ? detail.message : result.program, result.name);
    self->has_first_case |= finding->index == 0;
    self->is_red |= result_verdict(&result) != VERDICT_PASSED;
    self->has_failed |= self->is_red || status_is_failure(outcome->status);
    self->has_passed |= outcome->status == STATUS_PASSED;
    self->has_skip |= outcome->counts_as_skip;
    self->has_other |= !outcome->counts_as_skip;
    self->has_result |= outcome->status != STATUS_NOT_RUN;
    self->has_started_case |= outcome->order > 0;
    self->run->fixture_results += roster->selection->is_needed;
}

void ledger_report(struct ledger *self, const struct finding *finding)
{
    struct arena scratch = {0};
    const struct origin *origin = finding->origin;
    bool is_nested = finding->index == CATALOG_NONE && origin && origin->nested;
    if (!is_nested || (!finding->is_provisional &&
                       (!report_nested(&scratch, self, origin) || finding->cause ||
                        (origin->nested->has_own_report && finding->outcome->sanitizer_report))))
        emit(&scratch, self, finding);
    arena_free(&scratch);
}

void ledger_report_outcome(struct ledger *self, size_t index, const struct outcome *outcome,
                           const struct origin *origin)
{
    ledger_report(self, &(struct finding){index, str_or(outcome->message, ""), outcome, origin,
                                          .culprit = CATALOG_NONE});
}

void ledger_check_known_test(struct ledger *self)
{
    struct roster *roster = self->roster;
    const struct case_names names = program_names_of(roster->program, NULL);
    const struct rule *rule = excuses_find_for_test(&roster->plan->excuses, &names);
    if (!rule || self->has_failed || !self->has_passed)
        return;
    struct result result = {.place.index = PLACE_OUTSIDE + (uint32_t)self->own_places.count,
                            .is_untimed = true};
    struct detail detail = {0};
    excuses_contradict(&roster->arena, rule, &result, &detail);
    result.detail = &detail;
    run_report(self->run, roster->program, result);
}
