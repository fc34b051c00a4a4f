#include "import/junit_case.h"

#include "base/number.h"
#include "base/source_place.h"
#include "ctest/output.h"

static bool is_attempt(const char *element)
{
    return str_starts(element, "flaky") || str_starts(element, "rerun");
}

static bool is_failure(const char *element)
{
    return str_equal(element, "failure") || str_equal(element, "error");
}

bool junit_element_is_part(const char *element)
{
    return is_failure(element) || str_equal(element, "skipped") || is_attempt(element);
}

/* doctest writes an assertion that only warns as a failure too. */
static bool is_warning(const struct junit_part *part)
{
    return part->type && (str_equal(part->type, "WARN") || str_starts(part->type, "WARN_"));
}

static const struct junit_part *find_part(const struct junit_case *test, const char *element)
{
    VEC_EACH (part, &test->parts)
        if (str_equal((*part)->element, element) && !is_warning(*part))
            return *part;
    return NULL;
}

/* rtest writes its status as the type. It never turns a failure into a pass. */
static enum status failure_status(const struct junit_part *part)
{
    enum status status = STATUS_FAILED;
    bool is_own = part->type && status_parse(part->type, &status);
    return is_own && status != STATUS_PASSED && status != STATUS_KNOWN_FAILURE ? status
                                                                               : STATUS_FAILED;
}

/* Takes the place from a line that is "file:line" and then `rest`. */
static bool read_location(struct arena *arena, struct detail *detail, const char *line,
                          const char *rest)
{
    char *file = str_slice(arena, line, strcspn(line, "\n"));
    for (char *colon = file; (colon = strchr(colon, ':')); colon++) {
        const char *after = colon + 1 + strspn(colon + 1, DIGITS);
        if (colon == file || after == colon + 1 || (*rest ? !str_starts(after, rest) : *after))
            continue;
        *colon = '\0';
        detail->file = source_place_file(arena, file);
        detail->line = number_leading(colon + 1);
        return true;
    }
    return false;
}

static void describe_failure(const struct junit_case *test, const struct junit_part *part,
                             struct detail *detail)
{
    struct arena *arena = test->arena;
    const char *text = str_trim(arena, excerpt_text(&part->text, arena));
    const char *message = str_is_empty(part->message) ? NULL : part->message;
    if (*text && (!message || (part->type && status_parse(part->type, &(enum status){0})))) {
        /* rtest's attribute is only the start of the text, which has the place first. */
        const char *newline = strchr(text, '\n');
        bool has_place = newline &&
                         !(message && strncmp(message, text, strcspn(text, "\n")) == 0) &&
                         read_location(arena, detail, text, "");
        detail->message = has_place ? newline + 1 : text;
        return;
    }
    detail->message = str_or(message, "failed without a message");
    if (!*text)
        return;
    /* pytest ends a traceback with "file:line: AssertionError". */
    const char *last_line = strrchr(text, '\n');
    if (last_line && !strchr(" \t", last_line[1]))
        read_location(arena, detail, last_line + 1, ": ");
    detail->output = str_concat(arena, text, "\n", str_or(detail->output, ""));
}

static enum status describe_skip(const struct junit_case *test, const struct junit_part *part,
                                 struct detail *detail)
{
    struct arena *arena = test->arena;
    const char *text = str_trim(arena, excerpt_text(&part->text, arena));
    text = str_is_empty(part->message) ? text : part->message;
    detail->message = *text ? text : "skipped without a reason";
    if (!str_equal(part->type, "known_failure") && !str_equal(part->type, "pytest.xfail"))
        return STATUS_SKIPPED;
    const char *reason = str_after(text, "known failure (");
    const char *end = reason ? strstr(reason, "): ") : NULL;
    detail->reason = end ? str_slice(arena, reason, (size_t)(end - reason)) : detail->message;
    detail->message = end ? end + strlen("): ") : detail->message;
    return STATUS_KNOWN_FAILURE;
}

/* Returns whether one of the attempts belongs to a case that never passed. */
static bool add_attempts(const struct junit_case *test, struct detail *detail)
{
    bool never_passed = false;
    VEC_EACH (entry, &test->parts) {
        const struct junit_part *part = *entry;
        if (!is_attempt(part->element))
            continue;
        const char *trace = str_trim(test->arena, excerpt_text(&part->text, test->arena));
        const char *output = excerpt_text(&part->output, test->arena);
        VEC_PUSH(test->arena, &detail->attempts,
                 (struct attempt){.status = failure_status(part),
                                  .message = *trace ? trace : part->message,
                                  .output = *output ? output : NULL,
                                  .is_untimed = true});
        never_passed |= !str_is_empty(str_after(part->element, "rerun"));
    }
    return never_passed;
}

/* For tools that say it in an attribute alone. A word that is unknown is no pass. */
static enum status read_word(struct arena *arena, const char *word, struct detail *detail)
{
    static const char *const words[] = {" run completed pass passed ok success successful ",
                                        " skip skipped disabled suppressed ignored pending ",
                                        " fail failed failure error errored "};
    static const enum status statuses[] = {STATUS_PASSED, STATUS_SKIPPED, STATUS_FAILED,
                                           STATUS_NOT_RUN};
    size_t kind = 0;
    while (!str_is_empty(word) && kind < COUNT_OF(words) &&
           !strstr(words[kind], str_concat(arena, " ", str_lower(arena, word), " ")))
        kind++;
    if (kind > 0)
        detail->message = str_format(arena, "its status is \"%s\"", word);
    return statuses[kind];
}

/* Catch2 marks the failure of a [!mayfail] or [!shouldfail] case as skipped too. A skip for another
 * reason does not undo a failure. */
static bool tolerates_failure(const struct junit_part *skip)
{
    return skip && skip->message && strstr(skip->message, "!mayfail");
}

static void add_failure_messages(const struct junit_case *test, struct detail *detail)
{
    VEC_EACH (part, &test->parts)
        if (is_failure((*part)->element) && (*part)->message)
            VEC_PUSH(test->arena, &detail->failures, (*part)->message);
    if (detail->failures.count > 1)
        detail->message = str_join(test->arena, &detail->failures, "\n");
}

static enum status read_status(const struct junit_case *test, struct detail *detail,
                               bool *is_refused)
{
    const struct junit_part *failure = find_part(test, "failure");
    const struct junit_part *skip = find_part(test, "skipped");
    bool never_passed = add_attempts(test, detail);
    failure = failure ? failure : find_part(test, "error");
    if (failure) {
        describe_failure(test, failure, detail);
        add_failure_messages(test, detail);
        if (tolerates_failure(skip)) {
            detail->reason = skip->message;
            return STATUS_KNOWN_FAILURE;
        }
        enum status status = failure_status(failure);
        *is_refused = status == STATUS_SKIPPED || status == STATUS_FLAKY;
        return status;
    }
    if (skip)
        return describe_skip(test, skip, detail);
    if (detail->attempts.count > 0) {
        detail->message = str_or(detail->attempts.items[0].message, "failed without a message");
        return never_passed ? STATUS_FAILED : STATUS_FLAKY;
    }
    enum status status = read_word(test->arena, test->result, detail);
    return status == STATUS_PASSED ? read_word(test->arena, test->status, detail) : status;
}

static bool is_from_ctest(const struct junit_case *test)
{
    static const char *const statuses[] = {"run", "fail", "notrun", "disabled"};
    return str_equal(test->classname, test->name) && !test->result && !find_part(test, "error") &&
           str_find(statuses, COUNT_OF(statuses), test->status) < COUNT_OF(statuses);
}

static void report_ctest_test(struct junit_case *test, struct importer *importer)
{
    const struct junit_part *failure = find_part(test, "failure");
    const struct junit_part *part = failure ? failure : find_part(test, "skipped");
    const struct ctest_verdict verdict = ctest_junit_verdict(
        test->arena, failure ? "fail" : test->status, part ? part->message : NULL);
    transcript_report_test(
        &test->transcript, importer,
        &(struct recorded_test){test->name, &verdict, number_leading_seconds(test->time), false});
}

static const char *full_name(const struct junit_case *test)
{
    bool adds_class = !str_is_empty(test->classname) && !str_is_empty(test->name) &&
                      !str_equal(test->classname, test->suite) &&
                      !str_equal(test->classname, test->name);
    return adds_class ? str_concat(test->arena, test->classname, ".", test->name) : test->name;
}

struct result *junit_case_report(struct junit_case *test, struct importer *importer)
{
    if (is_from_ctest(test) && test->name) {
        report_ctest_test(test, importer);
        return NULL;
    }
    const char *output = excerpt_text(&test->transcript.output, test->arena);
    struct detail detail = {
        .file = test->file, .line = test->line, .output = *output ? output : NULL};
    bool is_refused = false;
    enum status status = read_status(test, &detail, &is_refused);
    enum verdict verdict = VERDICT_PASSED;
    /* rtest writes what spoils a job without being a result as a case that is named for it. */
    if (str_equal(test->suite, "rtest") && test->name && verdict_parse(test->name, &verdict) &&
        verdict != VERDICT_PASSED && status != STATUS_PASSED) {
        importer_notice(importer, (struct notice){str_or(detail.message, ""), .verdict = verdict});
        return NULL;
    }
    detail.cause = status == STATUS_FLAKY ? CAUSE_RETRY : CAUSE_NONE;
    importer_program(importer, test->suite);
    struct result result =
        importer_result(importer, (struct result){
                                      .name = full_name(test),
                                      .status = (uint8_t)status,
                                      .refused = is_refused,
                                      .seconds = number_leading_seconds(test->time),
                                      .is_untimed = str_is_empty(test->time),
                                      .detail = status == STATUS_PASSED ? NULL : &detail,
                                  });
    if (!status_is_failure(status) || *output)
        return NULL;
    result.name = str_copy(importer->arena, result.name);
    result.detail = detail_copy(importer->arena, &detail);
    return arena_copy(importer->arena, &result, sizeof result);
}
