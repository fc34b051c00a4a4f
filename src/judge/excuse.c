#include "judge/excuse.h"

#include "base/text.h"

enum {
    CITED_FAILURE_LIMIT = 200
};

/* Visits the entries that take the case. */
#define EACH_ENTRY(rule, excuses, names)                                                           \
    for (size_t cursor = 0; ((rule) = rule_index_next(&(excuses)->known, (names), &cursor));)

/* Whether an entry that takes the case means this very case, and not just something in its test. */
static bool declares(const struct rule *rule, const struct case_names *names)
{
    return names->is_whole_test || rule_match_own_name(rule, names) != GLOB_NONE;
}

static bool message_fits(const struct rule *rule, const char *message)
{
    return !rule->message || regex_search_string(rule->message, str_or(message, "")) == REGEX_MATCH;
}

static bool a_line_fits(const struct regex *regex, const char *text)
{
    for (size_t length; *text; text += length + (text[length] != '\0')) {
        length = strcspn(text, "\n");
        if (regex_search(regex, text, length, NULL) == REGEX_MATCH)
            return true;
    }
    return false;
}

/* An entry has to name whatever is no ordinary failure of the case itself. Its `status` names a
 * crash or a timeout, and its `message` a sanitizer's report or a failure outside the case. */
static bool describes(const struct rule *rule, enum status status, const struct detail *failure)
{
    if (!(rule->statuses & 1U << status))
        return false;
    if (!rule->message)
        return !failure->sanitizer_report && !(failure->is_foreign && status == STATUS_FAILED);
    return failure->sanitizer_report ? a_line_fits(rule->message, failure->sanitizer_report)
                                     : message_fits(rule, failure->message);
}

bool excuses_declare(const struct excuses *excuses, const struct case_names *names)
{
    const struct rule *rule;
    EACH_ENTRY (rule, excuses, names)
        if (declares(rule, names))
            return true;
    return false;
}

bool excuses_let_pass(const struct excuses *excuses, const struct case_names *names)
{
    const struct rule *rule;
    EACH_ENTRY (rule, excuses, names)
        if (rule->is_intermittent && declares(rule, names))
            return true;
    return false;
}

bool excuses_quarantine(const struct excuses *excuses, const struct case_names *names)
{
    const struct rule *rule;
    EACH_ENTRY (rule, excuses, names)
        if (rule->is_intermittent)
            return true;
    return false;
}

const struct rule *excuses_find_for_test(const struct excuses *excuses,
                                         const struct case_names *names)
{
    const struct rule *rule;
    EACH_ENTRY (rule, excuses, names)
        if (!rule->is_intermittent && !declares(rule, names))
            return rule;
    return NULL;
}

bool excuses_cover(const struct excuses *excuses, const struct case_names *names,
                   const struct outcome *failure)
{
    struct detail detail;
    const struct rule *rule;
    outcome_to_result(failure, NULL, &detail);
    EACH_ENTRY (rule, excuses, names)
        if (describes(rule, failure->status, &detail))
            return true;
    return false;
}

static const char *cite(struct arena *arena, const struct rule *rule)
{
    return str_format(arena, "the <known-failure> at %s:%d (%s)", rule->source.file,
                      rule->source.line, rule->reason);
}

/* A regex that spans several failures matches none of them alone, and so leaves none out. */
static const char *find_undescribed(const struct excuses *excuses, const struct case_names *names,
                                    const struct result *result, const struct detail *detail)
{
    const char *undescribed = NULL;
    bool any_described = status_is_failure(result->status) && result->status != STATUS_FAILED;
    VEC_EACH (failure, &detail->failures) {
        bool is_described = false;
        const struct rule *rule;
        EACH_ENTRY (rule, excuses, names)
            is_described |= message_fits(rule, *failure);
        any_described |= is_described;
        undescribed = undescribed || is_described ? undescribed : *failure;
    }
    return any_described ? undescribed : NULL;
}

static const char *excuse(struct arena *arena, const struct excuses *excuses,
                          const struct case_names *names, const struct rule *rule,
                          struct result *result, struct detail *detail)
{
    const char *further = find_undescribed(excuses, names, result, detail);
    result->status = STATUS_KNOWN_FAILURE;
    detail->reason = rule->reason;
    detail->culprit = NULL;
    if (!further)
        return NULL;
    return str_format(arena, "%s has a further failure, which %s does not describe: %s",
                      result_title(arena, result), cite(arena, rule),
                      text_one_line(arena, further, CITED_FAILURE_LIMIT));
}

void excuses_contradict(struct arena *arena, const struct rule *rule, struct result *result,
                        struct detail *detail)
{
    result->status = STATUS_UNEXPECTED_PASS;
    detail->reason = rule->reason;
    detail->cause = CAUSE_NONE;
    detail->message = str_format(arena, "passed, in spite of %s", cite(arena, rule));
}

const char *excuses_apply(struct arena *arena, const struct excuses *excuses,
                          const struct case_names *names, struct result *result,
                          struct detail *detail)
{
    bool has_failed = status_is_failure(result->status);
    const struct rule *declared = NULL;
    const struct rule *rule;
    result->quarantined = result->quarantined || excuses_quarantine(excuses, names);
    EACH_ENTRY (rule, excuses, names) {
        if (!has_failed && !declares(rule, names))
            continue;
        if (describes(rule, result->status, detail))
            return excuse(arena, excuses, names, rule, result, detail);
        declared = declared ? declared : rule;
    }
    if (declared && has_failed) {
        detail->reason = declared->reason;
        detail->message = str_format(arena, "%s\nThis is not the failure that %s describes.",
                                     str_or(detail->message, ""), cite(arena, declared));
    } else if (declared && (result->status == STATUS_PASSED || result->status == STATUS_FLAKY) &&
               !excuses_let_pass(excuses, names)) {
        excuses_contradict(arena, declared, result, detail);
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
