#include "judge/excuse.h"

#include "base/text.h"

enum {
    CITED_FAILURE_LIMIT = 200
};

static bool declares(const struct rule *rule, const char *program, const char *name,
                     const char *type_param)
{
    return rule->kind == RULE_KNOWN_FAILURE &&
           rule_match(rule, program, name, type_param) != GLOB_NONE;
}

static bool message_fits(const struct rule *rule, const char *message)
{
    return !rule->message || regex_search_string(rule->message, str_or(message, "")) == REGEX_MATCH;
}

static bool describes(const struct rule *rule, enum status status, const char *message)
{
    return (rule->statuses & 1U << status) && message_fits(rule, message);
}

bool excuses_declare(const struct excuses *excuses, const char *program, const char *name,
                     const char *type_param)
{
    VEC_EACH (rule, &excuses->rules)
        if (declares(*rule, program, name, type_param))
            return true;
    return false;
}

bool excuses_cover(const struct excuses *excuses, const char *program,
                   const struct outcome *failure)
{
    VEC_EACH (rule, &excuses->rules)
        if (declares(*rule, program, failure->name, failure->type_param) &&
            describes(*rule, failure->status, failure->message))
            return true;
    return false;
}

static const char *cite(struct arena *arena, const struct rule *rule)
{
    return str_format(arena, "the <known-failure> at %s:%d (%s)", rule->source.file,
                      rule->source.line, rule->reason);
}

/* A regex that spans several failures matches none of them alone, and so leaves none out. */
static const char *find_undescribed(const struct excuses *excuses, const struct result *result,
                                    const struct detail *detail)
{
    const char *undescribed = NULL;
    bool any_described = status_is_failure(result->status) && result->status != STATUS_FAILED;
    VEC_EACH (failure, &detail->failures) {
        bool is_described = false;
        VEC_EACH (rule, &excuses->rules)
            is_described |= declares(*rule, result->program, result->name, result->type_param) &&
                            message_fits(*rule, *failure);
        any_described |= is_described;
        undescribed = undescribed || is_described ? undescribed : *failure;
    }
    return any_described ? undescribed : NULL;
}

static const char *excuse(struct arena *arena, const struct excuses *excuses,
                          const struct rule *rule, struct result *result, struct detail *detail)
{
    const char *further = find_undescribed(excuses, result, detail);
    result->status = STATUS_KNOWN_FAILURE;
    detail->reason = rule->reason;
    detail->culprit = NULL;
    if (!further)
        return NULL;
    return str_format(arena, "%s has a further failure, which %s does not describe: %s",
                      result_title(arena, result), cite(arena, rule),
                      text_one_line(arena, further, CITED_FAILURE_LIMIT));
}

const char *excuses_apply(struct arena *arena, const struct excuses *excuses, struct result *result,
                          struct detail *detail)
{
    const struct rule *declared = NULL;
    VEC_EACH (rule, &excuses->rules) {
        if (!declares(*rule, result->program, result->name, result->type_param))
            continue;
        if (describes(*rule, result->status, detail->message))
            return excuse(arena, excuses, *rule, result, detail);
        declared = declared ? declared : *rule;
    }
    if (!declared || result->status == STATUS_SKIPPED || result->status == STATUS_NOT_RUN)
        return NULL;
    detail->reason = declared->reason;
    if (status_is_failure(result->status)) {
        detail->message = str_format(arena, "%s\nThis is not the failure that %s describes.",
                                     str_or(detail->message, ""), cite(arena, declared));
    } else {
        result->status = STATUS_UNEXPECTED_PASS;
        detail->cause = CAUSE_NONE;
        detail->message = str_format(arena, "passed, in spite of %s", cite(arena, declared));
    }
    return NULL;
}

bool excuses_refuse(const struct excuses *excuses, enum status status, const char *message)
{
    if (status == STATUS_FLAKY)
        return excuses->fail_on_flaky;
    return status == STATUS_SKIPPED && excuses->fail_on_skip &&
           regex_search_string(excuses->fail_on_skip, str_or(message, "")) != REGEX_NO_MATCH;
}
