#include "judge/emptiness.h"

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
    advice = str_concat(arena, "; if that is intended, ", advice, "");
    return (struct notice){.message = str_concat(arena, what, advice, ""),
                           .verdict = VERDICT_EMPTY,
                           .advice_length = strlen(advice)};
}

struct notice emptiness_all_skipped(struct arena *arena, const char *allowance, const char *advice)
{
    struct notice notice = emptiness_notice(arena, "every test skipped itself", allowance, advice);
    notice.all_skipped = true;
    return notice;
}

char *emptiness_describe_run(struct arena *arena, const char *name)
{
    return str_format(arena, "run '%s' selected no tests", name);
}

void emptiness_accept(struct arena *arena, struct notice *notice)
{
    if (notice->verdict != VERDICT_EMPTY)
        return;
    size_t length = strlen(notice->message);
    const char *what =
        str_slice(arena, notice->message, length - MIN(notice->advice_length, length));
    *notice = emptiness_notice(arena, what, ALLOW_EMPTY_OPTION, NULL);
}
