#include "cli/command.h"

#include "base/path.h"
#include "cli/outputs.h"
#include "cli/past_job.h"
#include "diagnose/examine.h"
#include "journal/reader.h"
#include "journal/state.h"
#include "os/clock.h"
#include "os/fs.h"
#include "os/signals.h"
#include "report/causes.h"

static const double DEFAULT_BUDGET = 600;

enum {
    /* However many wait, a case gets at least this part of the time that is left. */
    MOST_SHARES = 4,
    MOST_MESSAGE_LINES = 4,
};

typedef VEC(struct explanation) explanation_list;

static bool read_last_job(struct arena *arena, const struct arguments *arguments,
                          struct found_cases *out, struct error *err)
{
    const char *directory = setup_state_directory(arguments);
    if (state_journals(arena, directory).count == 0)
        return FAIL(err, "there is no earlier run in %s; run the tests first", directory);
    const char *path = state_last_journal(arena, directory, err);
    *out = (struct found_cases){.job = job_create(arena)};
    const struct event_sink sink = job_sink(out->job);
    if (!path || !journal_read(path, &sink, err))
        return false;
    out->job->source = path;
    job_settle(out->job);
    VEC_EACH (result, &out->job->results)
        VEC_PUSH(arena, &out->results, result);
    return true;
}

static result_list first_of_each_cause(struct arena *arena, const result_list *failures)
{
    struct map seen = {0};
    result_list firsts = {0};
    VEC_EACH (result, failures)
        if ((*map_counter(arena, &seen, cause_signature(arena, *result)))++ == 0)
            VEC_PUSH(arena, &firsts, *result);
    return firsts;
}

/* A name stands for its case, whatever became of it. A pattern stands for the failures among its
 * cases, if there are any. */
static result_list choose_cases(struct arena *arena, const str_list *patterns,
                                const result_list *found)
{
    result_list named = {0};
    result_list others = {0};
    VEC_EACH (result, found) {
        bool is_named = str_list_has(patterns, (*result)->name) ||
                        str_list_has(patterns, result_title(arena, *result));
        VEC_PUSH(arena, is_named ? &named : &others, *result);
    }
    const result_list failures = past_job_failures(arena, &others);
    const result_list rest =
        failures.count > 0 || patterns->count == 0 ? first_of_each_cause(arena, &failures) : others;
    VEC_EACH (result, &rest)
        VEC_PUSH(arena, &named, *result);
    return named;
}

static void diagnose_one(struct past_job *past, const struct result *result, double deadline,
                         explanation_list *all)
{
    struct subject *subject = ARENA_NEW(past->arena, struct subject);
    struct error err;
    *subject = past_job_subject(past, past->arena, result, deadline);
    const struct explanation found =
        subject_open(subject, &err) ? examine(subject) : (struct explanation){0};
    if (found.diagnosis.runs > 0)
        VEC_PUSH(past->arena, all, found);
    else if (!found.result && !subject->run.plan.pool.stop)
        event_status(&subject->workspace.sink, "%s", err.message);
    subject_close(subject);
}

/* A case that an inner rtest ran is examined in that one's job. */
static bool diagnose_all(struct arena *arena, const struct arguments *arguments,
                         struct screen *screen, const struct found_cases *chosen, double budget,
                         explanation_list *all, struct error *err)
{
    const char *start = fs_working_directory(arena);
    const result_list *cases = &chosen->results;
    struct map inner_jobs = {0};
    struct past_job *past = NULL;
    double end = clock_deadline(clock_now(), budget);
    for (size_t i = 0; i < cases->count && clock_now() < end && !signals_stop_requested(); i++) {
        struct located_result located = {chosen->job, cases->items[i]};
        if (!lookup_inner(arena, &inner_jobs, &located, err))
            return false;
        if (!past || past->job != located.job) {
            past = ARENA_NEW(arena, struct past_job);
            if (!fs_change_directory(start, err) ||
                !past_job_open(past, arena, arguments, located.job, screen, err))
                return false;
        }
        double share = (end - clock_now()) / (double)MIN(cases->count - i, MOST_SHARES);
        diagnose_one(past, located.result, clock_now() + share, all);
    }
    return true;
}

static void print_explanation(struct arena *arena, struct screen *screen,
                              const struct explanation *found)
{
    screen_start_line(screen);
    screen_print(screen, COLOUR_NONE, "\n");
    screen_print_indented(screen, "  | ", str_or(found->message, ""), MOST_MESSAGE_LINES);
    if (found->sanitizer)
        screen_print(screen, COLOUR_NONE, "compute-sanitizer's first error:\n");
    screen_print_indented(screen, "  | ", str_or(found->sanitizer, ""), SIZE_MAX);
    screen_print(screen, COLOUR_BOLD, "%s\n", explanation_describe(arena, found));
    screen_print(screen, COLOUR_NONE, "  %s\n", str_or(found->reproduce, ""));
}

static bool write_json(struct arena *arena, const char *path, const explanation_list *all,
                       struct error *err)
{
    cJSON *root = json_add_object(arena, NULL, NULL);
    cJSON *findings = json_add_array(arena, root, "findings");
    VEC_EACH (explanation, all)
        explanation_to_json(arena, json_add_object(arena, findings, NULL), explanation);
    struct writer *out = outputs_open(path, err);
    if (out)
        json_write(out, arena, root);
    return out && writer_close(out, err);
}

static int handle(struct arena *arena, const struct arguments *arguments, struct error *err)
{
    struct screen *screen = outputs_screen(arena, arguments);
    const char *json = argument_value(arguments, OPTION_JSON);
    double budget = DEFAULT_BUDGET;
    struct found_cases found;
    explanation_list all = {0};
    if (json && !outputs_is_standard(json))
        json = path_join(arena, fs_working_directory(arena), json);
    bool is_named = arguments->operands.count > 0 || arguments->has_words;
    if (!argument_duration(arguments, OPTION_BUDGET, &budget, err) ||
        !(is_named ? past_job_find : read_last_job)(arena, arguments, &found, err))
        return EXIT_USAGE;
    const result_list cases = choose_cases(arena, &arguments->operands, &found.results);
    if (cases.count == 0)
        screen_print(screen, COLOUR_NONE,
                     "rtest: no test of the last run failed; name a CASE to examine one anyway\n");
    if (!diagnose_all(arena, arguments, screen, &(struct found_cases){found.job, cases},
                      budget > 0 ? budget : DEFAULT_BUDGET, &all, err))
        return EXIT_USAGE;
    bool is_whole = all.count == cases.count;
    VEC_EACH (explanation, &all) {
        print_explanation(arena, screen, explanation);
        is_whole &= !explanation->diagnosis.is_cut_short || explanation->with.count == 0;
    }
    screen_start_line(screen);
    screen_flush(screen);
    if (json && !write_json(arena, json, &all, err))
        return EXIT_INCOMPLETE;
    if (all.count < cases.count)
        error_write(err, "%zu of %zu cases %s no finding%s", cases.count - all.count, cases.count,
                    cases.count - all.count == 1 ? "has" : "have",
                    signals_stop_requested() ? "" : "; if time ran out, give a larger --budget");
    return exit_code_of(is_whole ? VERDICT_PASSED : VERDICT_INCOMPLETE);
}

const struct cli_command command_diagnose = {
    .name = "diagnose",
    .bit = FOR_DIAGNOSE,
    .usage = "[OPTION...] [CASE...]",
    .summary = "Experiments on the last run's failures, and says what kind each is",
    .example = "rtest diagnose -j4 --budget 5m 'Scan.InPlace'",
    .takes_operands = true,
    .handle = handle,
};
