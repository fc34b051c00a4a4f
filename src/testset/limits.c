#include "testset/limits.h"

#include "base/number.h"

static void take_entry(struct limits *limits, const struct limits *entry)
{
    if (entry->given & LIMIT_CASE_TIMEOUT)
        limits->case_timeout = entry->case_timeout;
    if (entry->given & LIMIT_LIST_TIMEOUT)
        limits->list_timeout = entry->list_timeout;
    if (entry->given & LIMIT_RETRIES)
        limits->retries = entry->retries;
    limits->given |= entry->given;
}

struct limits limits_of(const struct limiter *limiter, const struct case_names *names)
{
    struct limits limits = limiter->options;
    if (names) {
        /* Only a pattern that takes every case matches the empty name. */
        struct case_names named = *names;
        named.name = str_or(named.name, "");
        const struct rule *rule;
        for (size_t cursor = 0; (rule = rule_index_next(&limiter->entries, &named, &cursor));)
            take_entry(&limits, &rule->limits);
    }
    limits.case_timeout *= limiter->factor;
    limits.list_timeout *= limiter->factor;
    return limits;
}

static const char *describe_time(struct arena *arena, const char *name, double seconds)
{
    return seconds > 0 ? str_concat(arena, name, " ", number_format_duration(arena, seconds))
                       : str_concat(arena, "no ", name, "");
}

const char *limits_describe(struct arena *arena, const struct limits *limits)
{
    str_list parts = {0};
    if (limits->given & LIMIT_CASE_TIMEOUT)
        VEC_PUSH(arena, &parts, describe_time(arena, "case-timeout", limits->case_timeout));
    if (limits->given & LIMIT_LIST_TIMEOUT)
        VEC_PUSH(arena, &parts, describe_time(arena, "list-timeout", limits->list_timeout));
    if (limits->given & LIMIT_RETRIES)
        VEC_PUSH(arena, &parts, str_format(arena, "retries %zu", limits->retries));
    return str_join(arena, &parts, ", ");
}
