#include "judge/evidence.h"

#include "judge/own_code.h"

const struct conclusion CONCLUSION_OF_A_TOOL = {.began = true, .completed = true, .itemised = true};

/* Where the output does not show its cases, any that passed may be the one that printed the sign.
 */
bool evidence_lacks_memory(const struct evidence *evidence, const struct outcome *outcome)
{
    if (!evidence->memory_signs)
        return false;
    struct outcome own = *outcome;
    bool may_own_it = !own.name || (!evidence->shows_cases && !status_is_failure(own.status));
    own.output = own.name || !evidence->shows_cases ? own.output : evidence->output_outside_cases;
    return memory_signs_explain(evidence->memory_signs, &own,
                                (own.name && map_get(&evidence->printed_memory_sign, own.name)) ||
                                    (may_own_it && map_get(&evidence->printed_memory_sign, "")));
}

void evidence_name_missing_library(struct arena *arena, struct evidence *evidence,
                                   const struct launch *launch)
{
    const char *name = evidence->end.kind == END_CRASH && str_is_empty(evidence->output)
                           ? image_missing_library(arena, launch)
                           : NULL;
    if (name)
        evidence->end.description =
            str_concat(arena, evidence->end.description, ", since it lacks ", name);
}

struct process_end process_end_of(struct arena *arena, const struct ending *ending)
{
    enum end_kind kind = ending->death ? END_CRASH : ending->code ? END_FAILURE : END_SUCCESS;
    return (struct process_end){kind, ending->death ? ending->death : ending->code,
                                ending_describe(arena, ending)};
}

struct process_end process_end_by_ctest(const struct ctest_verdict *verdict)
{
    if (verdict->cause == CTEST_NOT_STARTED)
        return (struct process_end){END_NOT_STARTED, 0, verdict->message};
    switch (verdict->status) {
    case STATUS_CRASHED:
        return (struct process_end){END_CRASH, 0, verdict->message};
    case STATUS_TIMEOUT:
        return (struct process_end){END_TIMEOUT, 0, verdict->message};
    case STATUS_FAILED:
        return (struct process_end){END_FAILURE, 0, "exited with a failure status"};
    default:
        return (struct process_end){END_SUCCESS, 0, "exited early"};
    }
}

/* Either may be NULL. */
static const struct stacks *join_stacks(struct arena *arena, const struct stacks *first,
                                        const struct stacks *second)
{
    if (!first || !second)
        return first ? first : second;
    struct stacks both = {.kernels = second->kernels};
    VEC_EACH (thread, &first->threads)
        VEC_PUSH(arena, &both.threads, *thread);
    VEC_EACH (thread, &second->threads)
        VEC_PUSH(arena, &both.threads, *thread);
    return arena_copy(arena, &both, sizeof both);
}

void evidence_add_last_moment(struct arena *arena, const struct evidence *evidence,
                              outcome_list *outcomes)
{
    const struct last_moment *moment = &evidence->last_moment;
    enum status status = evidence->end.kind == END_CANCELLED ? STATUS_NOT_RUN
                         : evidence->end.kind == END_TIMEOUT ? STATUS_TIMEOUT
                                                             : STATUS_CRASHED;
    struct outcome *last = NULL;
    VEC_EACH (outcome, outcomes)
        last = outcome->status == status ? outcome : last;
    if (!last)
        return;
    /* An interpreter's own stacks say more than those of its executable, which come after them. */
    const struct stacks *told = evidence->conclusion ? evidence->conclusion->open.stacks : NULL;
    own_code_locate(last, join_stacks(arena, told, moment->stacks));
    /* A process may flush as it dies. */
    if (!str_is_empty(moment->output) && !strstr(str_or(last->output, ""), moment->output))
        last->output = str_concat(arena, str_or(last->output, ""), moment->output, "");
}
