#include "judge/emptiness.h"

#define ADVICE_START "; if that is intended, "

void selection_count_add(struct selection_count *count, const struct result *result)
{
    if (result->status != STATUS_SKIPPED || result->refused)
        count->executed++;
    else if (result->planned)
        count->left_out++;
    else
        count->self_skipped++;
}

enum emptiness emptiness_of(const struct selection_count *count)
{
    if (count->executed > 0)
        return NOT_EMPTY;
    return count->self_skipped > 0 ? ALL_SKIPPED
           : count->left_out > 0   ? NOT_EMPTY
                                   : NOTHING_SELECTED;
}

struct notice emptiness_notice(struct arena *arena, const char *what, const char *allowance,
                               const char *advice)
{
    if (allowance)
        return (struct notice){.message =
                                   str_format(arena, "%s, which %s accepts", what, allowance),
                               .in_summary = true};
    return (struct notice){.message = str_concat(arena, what, ADVICE_START, advice),
                           .verdict = VERDICT_EMPTY};
}

char *emptiness_describe_run(struct arena *arena, const char *name)
{
    return str_format(arena, "run '%s' selected no tests", name);
}

void emptiness_accept(struct arena *arena, struct notice *notice)
{
    if (notice->verdict != VERDICT_EMPTY)
        return;
    const char *advice = strstr(notice->message, ADVICE_START);
    const char *what = advice
                           ? str_slice(arena, notice->message, (size_t)(advice - notice->message))
                           : notice->message;
    *notice = emptiness_notice(arena, what, ALLOW_EMPTY_OPTION, NULL);
}
