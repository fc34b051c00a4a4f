#include "diagnose/examine.h"

#include <math.h>

#include "base/buffer.h"
#include "diagnose/gpu_fault.h"
#include "diagnose/tries.h"
#include "execute/group.h"
#include "os/clock.h"
#include "report/causes.h"
#include "result/reproduction_loop.h"

/* How likely the command for an intermittent failure is to miss it. */
static const double CHANCE_TO_MISS = 1e-4;

enum {
    FEWEST_COMMAND_TRIES = 10,
    CONTENTION_COMMAND_TRIES = 20,
};

/* A case that ran beside the failure, as the journal has it. */
struct bystander {
    const struct process_record *process;
    const struct result *result; /* NULL for all of its process */
};

typedef VEC(struct bystander) bystander_list;

static struct moment moment_of_failure(const struct result *result)
{
    const attempt_list *attempts = &result_detail(result)->attempts;
    const struct attempt first = attempts->count > 0 ? attempts->items[0]
                                                     : (struct attempt){.seconds = result->seconds,
                                                                        .started = result->started};
    return (struct moment){NULL, first.started, first.started + first.seconds};
}

static bystander_list find_bystanders(const struct subject *subject)
{
    const struct process_record *own = subject->first_process;
    const struct moment moment = moment_of_failure(subject->result);
    bystander_list found = {0};
    VEC_EACH (process, &subject->job->processes) {
        if (!own || process->kind != PROCESS_TESTS || process->worker == own->worker ||
            process->place.run != own->place.run ||
            process->started >= own->started + own->seconds ||
            process->started + process->seconds <= own->started ||
            !neighbours_overlap(moment, process->started, process->seconds))
            continue;
        const result_list cases = lookup_cases_of(subject->arena, subject->job, process);
        size_t before = found.count;
        /* A case that ran again has the times of its last attempt. */
        VEC_EACH (result, &cases)
            if (*result != subject->result &&
                (result_detail(*result)->attempts.count > 0 ||
                 neighbours_overlap(moment, (*result)->started, (*result)->seconds)))
                VEC_PUSH(subject->arena, &found, (struct bystander){process, *result});
        if (found.count == before && process->place.program != own->place.program)
            VEC_PUSH(subject->arena, &found, (struct bystander){process, NULL});
    }
    return found;
}

/* This sets up their fixtures, so it waits until they are needed. Without any, the target runs
 * beside itself, as it does in place of one that is gone. */
static neighbour_list find_neighbours(struct subject *subject, const bystander_list *bystanders)
{
    const struct neighbour itself = {&subject->target.program->workload, subject->target.index,
                                     NULL, 0};
    neighbour_list found = {0};
    VEC_EACH (bystander, bystanders) {
        struct program_run *program = subject_program(subject, bystander->process);
        size_t index = program && bystander->result && subject_can_choose(program)
                           ? subject_find_case(program, bystander->result)
                           : CATALOG_NONE;
        VEC_PUSH(subject->arena, &found,
                 program ? (struct neighbour){&program->workload, index, bystander->process, 0}
                         : itself);
    }
    if (found.count == 0)
        VEC_PUSH(subject->arena, &found, itself);
    return found;
}

static struct referral referral_of(struct subject *subject)
{
    const struct result *result = subject->result;
    struct program_run *program = subject->target.program;
    bool is_case = subject->target.index != CATALOG_NONE;
    struct referral referral = {subject->target.index,
                                .has_failed = result_verdict(result) == VERDICT_FAILED ||
                                              result->status == STATUS_FLAKY,
                                .can_choose = program && subject_can_choose(program),
                                .before = subject_predecessors(subject),
                                .ordering = subject_ordering(subject),
                                .has_workers = program && subject->run.plan.pool.workers > 1,
                                .width = program ? subject->jobs : 1,
                                .seconds = subject->deadline - clock_now()};
    if (!referral.can_choose)
        return referral;
    const struct framework *framework = program->roster.program->framework;
    referral.can_run_nothing = !is_case && framework->can_run_nothing;

    /* Where a seed does not order the cases, it may still decide what they draw. */
    const struct ordering own = referral.ordering;
    bool was_listed = framework->needs_listing ? own.kind == ORDER_LISTED : own.seed == 0;
    size_t tried = was_listed ? referral.before.count : 0;
    referral.listed_ordering =
        (struct ordering){ORDER_LISTED, framework->needs_listing ? own.seed : 0};
    for (size_t i = 0; i < COUNT_OF(referral.listed) && is_case; i++) {
        const index_list listed = subject_listed_before(subject, i == 0);
        referral.listed[i] = listed.count > tried ? listed : (index_list){0};
        tried = MAX(tried, listed.count);
    }
    return referral;
}

static const char *command_beside(struct subject *subject, const struct diagnosis *diagnosis,
                                  const neighbour_list *neighbours, const char *own)
{
    const entrant_list others = group_of_neighbours(
        subject->arena, neighbours, &(struct experiment){.neighbours = diagnosis->with});
    str_list commands = {0};
    VEC_EACH (other, &others)
        VEC_PUSH(subject->arena, &commands,
                 tries_command(subject, program_run_of(other->program), &other->batch.asked,
                               &(struct outcome){0}));
    return reproduction_loop_beside(subject->arena, own, &commands, CONTENTION_COMMAND_TRIES);
}

static void describe(struct subject *subject, const neighbour_list *neighbours,
                     struct explanation *out)
{
    const struct diagnosis *diagnosis = &out->diagnosis;
    bool is_contention = diagnosis->kind == DIAGNOSIS_CONTENTION && neighbours->count > 0;
    VEC_EACH (item, &diagnosis->with) {
        const struct neighbour other =
            is_contention ? neighbours->items[*item]
                          : (struct neighbour){&subject->target.program->workload, *item, NULL, 0};
        const struct roster *roster = other.program->roster;
        str_list_add_once(subject->arena, &out->with,
                          other.index == CATALOG_NONE
                              ? roster->program->name
                              : str_copy(subject->arena, roster_name(roster, other.index)));
    }
    out->reproduce = tries_command(subject, subject->target.program, &diagnosis->shown->asked,
                                   diagnosis->shown->own.items[0].outcome);
    const struct outcome *last = diagnosis->shown->own.items[0].outcome;
    if (diagnosis->failures == 0 && last->status == STATUS_SKIPPED)
        out->skip = str_or(last->message, "skipped without a reason");
    if (is_contention)
        out->reproduce = command_beside(subject, diagnosis, neighbours, out->reproduce);
    if (diagnosis->kind == DIAGNOSIS_INTERMITTENT)
        out->reproduce =
            reproduction_loop(subject->arena, out->reproduce,
                              (size_t)fmax(ceil(log(CHANCE_TO_MISS) / log(1 - diagnosis->rate)),
                                           FEWEST_COMMAND_TRIES));
    if (diagnosis->failing)
        out->sanitizer = gpu_fault_examine(subject, diagnosis->failing);
}

/* Of the tries that ended as `failing` did, one with stacks. Where tracing could have changed what
 * a try shows, one more is made only for them. */
static const struct outcome *choose_failure(struct subject *subject, const struct lab *lab,
                                            const struct trial *failing)
{
    const struct outcome *last = failing->own.items[0].outcome;
    struct program_run *program = subject->target.program;
    if (last->stacks)
        return last;
    VEC_EACH (trial, &lab->trials) {
        const struct outcome *own = (*trial)->own.count > 0 ? (*trial)->own.items[0].outcome : NULL;
        if (own && own->stacks && own->status == last->status)
            return own;
    }
    if (last->status != STATUS_CRASHED || !program || subject->workspace.omits_stacks ||
        (roster_bears_tracing(&program->roster) && !last->was_caught) ||
        program_is_checked(program->roster.program))
        return last;
    struct experiment experiment = trial_again(failing, ROLE_PROBE);
    experiment.is_traced = true;
    experiment.lets_crash = last->was_caught;
    const struct outcome *traced = tries_run_one(subject, subject->target, experiment);
    return traced && traced->stacks && traced->status == last->status ? traced : last;
}

const char *examine_place_of(struct arena *arena, const struct outcome *failure)
{
    struct detail detail;
    if (!failure)
        return NULL;
    const struct result result = outcome_to_result(failure, NULL, &detail);
    return cause_is_a_place(arena, &result) ? cause_signature(arena, &result) : NULL;
}

const char *examine_place_alone(struct subject *subject)
{
    const struct target target = subject->target;
    if (target.index == CATALOG_NONE || !subject_can_choose(target.program))
        return NULL;
    const struct experiment alone = {{&subject->target.index, 1, 1},
                                     .ordering = subject_ordering(subject),
                                     .role = ROLE_PROBE,
                                     .is_traced = true};
    const struct outcome *failure = tries_run_one(subject, target, alone);
    subject->has_stacks = false;
    return examine_place_of(subject->arena, failure);
}

struct explanation examine(struct subject *subject)
{
    struct explanation out = {subject->result, subject->workspace.directory,
                              .fixture = subject->failed_fixture};
    const bystander_list bystanders = find_bystanders(subject);
    struct referral referral = referral_of(subject);
    struct lab lab = {.arena = subject->arena};
    struct arena scratch = {0};
    neighbour_list neighbours = {0};
    referral.neighbours = bystanders.count;
    for (;; arena_reset(&scratch)) {
        out.diagnosis = diagnose(&scratch, &lab, &referral);
        if (!lab.is_blocked)
            break;
        if (neighbours.count == 0 && (*VEC_LAST(&lab.trials))->asked.company == COMPANY_NEIGHBOURS)
            neighbours = find_neighbours(subject, &bystanders);
        tries_run(subject, subject->target, &lab, &neighbours);
    }
    if (out.diagnosis.runs > 0)
        describe(subject, &neighbours, &out);
    if (out.diagnosis.runs > 0 && out.diagnosis.failing)
        out.failure = choose_failure(subject, &lab, out.diagnosis.failing);
    out.diagnosis.with = (index_list){0};
    arena_free(&scratch);
    return out;
}
