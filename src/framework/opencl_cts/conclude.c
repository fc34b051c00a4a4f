#include "framework/opencl_cts/conclude.h"

#include "format/glob.h"
#include "format/json.h"
#include "framework/opencl_cts/console.h"
#include "os/fs.h"

#define REJECTED "the suite skipped all its tests while initializing"

/* Only "results" is parsed: the harness does not escape the strings before it. */
static const cJSON *read_results(struct arena *arena, const char *report)
{
    const char *text = report ? fs_read_or_null(arena, report) : NULL;
    const char *results = text ? strstr(text, "\"results\":") : NULL;
    if (!results)
        return NULL;
    text = str_concat(arena, "{", results, "");
    const cJSON *verdicts = json_get(json_parse(arena, text, strlen(text), NULL), "results");
    return cJSON_IsObject(verdicts) ? verdicts : NULL;
}

static void tell_rejected(struct cts_console *console, const cJSON *results, str_list selection)
{
    struct arena *arena = console->arena;
    str_list names = {0};
    VEC_EACH (pattern, &selection) {
        const cJSON *entry;
        if (!results && glob_is_literal(*pattern))
            VEC_PUSH(arena, &names, *pattern);
        cJSON_ArrayForEach (entry, results)
            if (glob_match(*pattern, entry->string))
                VEC_PUSH(arena, &names, entry->string);
    }
    if (names.count == 0)
        VEC_PUSH(arena, &names, "initialization");
    VEC_EACH (name, &names)
        console->base.sink.tell(
            console->base.sink.context,
            &(struct outcome){.name = *name, .status = STATUS_SKIPPED, .message = REJECTED});
}

static void tell_from_results(struct cts_console *console, const cJSON *results)
{
    const cJSON *entry;
    cJSON_ArrayForEach (entry, results) {
        enum status status = str_equal(entry->valuestring, "pass")   ? STATUS_PASSED
                             : str_equal(entry->valuestring, "skip") ? STATUS_SKIPPED
                                                                     : STATUS_FAILED;
        struct cts_test unseen = {
            .outcome = {.name = entry->string, .order = console->base.started + 1}};
        struct cts_test *test = map_get(&console->tests, entry->string);
        test = test ? test : &unseen;
        if (test->is_told && (status != STATUS_FAILED || test->outcome.status == status))
            continue;
        if (test == console->current && status == STATUS_FAILED)
            cts_describe_current(console);
        else if (test->outcome.status != status)
            test->outcome.message = status == STATUS_SKIPPED ? "skipped without a reason" : NULL;
        test->outcome.status = status;
        cts_tell(console, test);
    }
}

static void tell_from_console(struct cts_console *console)
{
    struct cts_test *open = console->base.open_case ? console->current : NULL;
    size_t first = open ? console->nested_before_current : console->nested.count;
    if (open) {
        /* Without an error, what stays open around whole tests may be a suite's "Preparing...". */
        bool is_doubtful = first < console->nested.count && console->printed.errors.length == 0;
        cts_describe_current(console);
        open->outcome.status = is_doubtful ? STATUS_NOT_RUN : STATUS_FAILED;
        if (console->printed.errors.length == 0)
            open->outcome.message = "it ended without a verdict";
        cts_tell(console, open);
    }
    size_t accounted = console->counted;
    for (size_t i = first; i < console->nested.count; i++)
        accounted += console->nested.items[i]->outcome.status != STATUS_SKIPPED;
    for (size_t i = console->summary.count > accounted ? 0 : first; i < console->nested.count; i++)
        cts_tell(console, console->nested.items[i]);
}

static str_list take_selection(struct arena *arena, const char *report)
{
    if (!report)
        return (str_list){0};
    const char *path = str_concat(arena, report, CTS_SELECTION_SUFFIX, "");
    str_list selection = str_split(arena, fs_read_or_null(arena, path), "\n");
    fs_remove(path);
    return selection;
}

struct conclusion cts_conclude(struct observer *base, const char *report)
{
    struct cts_console *console = (struct cts_console *)base;
    struct arena *arena = console->arena;
    const cJSON *results = read_results(arena, report);
    str_list selection = take_selection(arena, report);
    struct conclusion conclusion = {.began = console->began,
                                    .completed = console->summary.is_present || results};
    if (console->current && !base->open_case)
        cts_tell(console, console->current);

    if (!conclusion.completed && base->open_case) {
        cts_describe_current(console);
        conclusion.open = console->current->outcome;
    } else if (!conclusion.completed) {
        conclusion.phase = console->current ? NULL : "its start-up";
    } else if (console->rejection == STATUS_FAILED) {
        const char *message = str_concat(arena, "the suite failed while initializing\n",
                                         console->printed.errors.data, "");
        VEC_PUSH(arena, &conclusion.outside,
                 (struct outcome){.status = STATUS_FAILED, .message = str_trim(arena, message)});
    } else if (console->rejection == STATUS_SKIPPED) {
        tell_rejected(console, results, selection);
    } else if (results) {
        tell_from_results(console, results);
    } else {
        tell_from_console(console);
    }
    conclusion.failed = console->any_failed || console->summary.failed;
    conclusion.has_unseen_cases = !results && console->rejection == STATUS_PASSED &&
                                  console->summary.count > console->counted;
    /* The summary vouches for the lines above it, if they add up to its count. */
    conclusion.itemised = conclusion.completed && !conclusion.has_unseen_cases;
    if (!results && console->summary.failed && !console->any_failed && !conclusion.outside.count)
        VEC_PUSH(arena, &conclusion.outside,
                 (struct outcome){.status = STATUS_FAILED,
                                  .message = "its summary says FAILED, but no test does"});
    return conclusion;
}
