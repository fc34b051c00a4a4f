#include "cli/command.h"

#include "cli/foreign_job.h"
#include "cli/home.h"
#include "cli/outputs.h"
#include "cli/past_job.h"
#include "diagnose/examine.h"
#include "journal/reader.h"
#include "journal/state.h"
#include "os/clock.h"
#include "os/signals.h"
#include "report/causes.h"

static const double DEFAULT_BUDGET = 600;

enum {
    /* However many wait, a case gets at least this part of the time that is left. */
    MOST_SHARES = 4,
};

/* Results that one examination stands for. */
struct group {
    const struct result *example;
    str_list others;  /* their titles */
    bool is_by_cause; /* and not one case that was asked for */
};

typedef VEC(struct group *) group_list;

struct findings {
    VEC(struct explanation) all;
    size_t answered; /* groups, some of which turned out to have the cause of another */
    size_t unopened; /* groups whose case could not be started here */
};

static bool read_last_job(struct arena *arena, const struct arguments *arguments,
                          struct found_cases *out, struct error *err)
{
    const char *directory = home_state_directory(arguments);
    if (state_journals(arena, directory).count == 0)
        return FAIL(err, "there is no earlier run in %s; run the tests first", directory);
    const char *path = state_last_journal(arena, directory, err);
    *out = (struct found_cases){.job = job_create(arena)};
    const struct event_sink sink = job_sink(out->job);
    if (!path || !journal_read(path, &sink, err))
        return false;
    out->job->source = path;
    job_settle(out->job);
    out->results = lookup_matches(arena, out->job, &(str_list){0}, false);
    return true;
}

static bool find_cases(struct arena *arena, const struct arguments *arguments,
                       struct found_cases *out, struct error *err)
{
    if (argument_given(arguments, OPTION_FROM))
        return foreign_job_read(arena, arguments, out, err);
    if (arguments->has_words)
        return FAIL(err, "-- COMMAND needs --from; a run that is kept here has its own command");
    return (arguments->operands.count > 0 ? past_job_find : read_last_job)(arena, arguments, out,
                                                                           err);
}

static struct group *add_group(struct arena *arena, group_list *groups,
                               const struct result *example)
{
    struct group *group = ARENA_NEW(arena, struct group);
    group->example = example;
    VEC_PUSH(arena, groups, group);
    return group;
}

static void group_by_cause(struct arena *arena, const result_list *failures, group_list *groups)
{
    struct map by_cause = {0};
    VEC_EACH (result, failures) {
        const char *cause = cause_signature(arena, *result);
        struct group *group = map_get(&by_cause, cause);
        if (group) {
            VEC_PUSH(arena, &group->others, result_title(arena, *result));
        } else {
            map_put(arena, &by_cause, cause, group = add_group(arena, groups, *result));
            group->is_by_cause = true;
        }
    }
}

/* A name stands for its case, whatever became of it. A pattern stands for the failures among its
 * cases, if there are any. */
static group_list choose_cases(struct arena *arena, const str_list *patterns,
                               const result_list *found)
{
    group_list groups = {0};
    result_list others = {0};
    VEC_EACH (result, found) {
        if (str_list_has(patterns, (*result)->name) ||
            str_list_has(patterns, result_title(arena, *result)))
            add_group(arena, &groups, *result);
        else
            VEC_PUSH(arena, &others, *result);
    }
    const result_list failures = past_job_failures(arena, &others);
    group_by_cause(arena, &failures, &groups);
    for (size_t i = 0; i < others.count && failures.count == 0 && patterns->count > 0; i++)
        add_group(arena, &groups, others.items[i]);
    return groups;
}

/* The finding for the place at which the case crashed or hung, if that has been examined. Where the
 * job took no stack, one try shows the place. */
static struct explanation *find_same_place(struct subject *subject, struct findings *findings)
{
    const struct result *result = subject->result;
    if (result->status != STATUS_CRASHED && result->status != STATUS_TIMEOUT)
        return NULL;
    const char *place =
        cause_is_a_place(subject->arena, result) ? cause_signature(subject->arena, result) : NULL;
    VEC_EACH (earlier, &findings->all) {
        const char *examined = earlier->diagnosis.kind == DIAGNOSIS_ALWAYS && !earlier->fixture
                                   ? examine_place_of(subject->arena, earlier->failure)
                                   : NULL;
        if (examined && !place)
            place = str_or(examine_place_alone(subject), "");
        if (examined && str_equal(examined, place))
            return earlier;
    }
    return NULL;
}

static void examine_group(struct subject *subject, const struct group *group,
                          struct findings *findings)
{
    struct arena *arena = subject->arena;
    struct explanation *same = group->is_by_cause ? find_same_place(subject, findings) : NULL;
    if (same) {
        VEC_PUSH(arena, &same->others, result_title(arena, group->example));
    } else {
        const struct explanation found = examine(subject);
        if (found.diagnosis.runs == 0)
            return;
        VEC_PUSH(arena, &findings->all, found);
        same = VEC_LAST(&findings->all);
    }
    str_list_append(arena, &same->others, &group->others);
    findings->answered++;
}

static void diagnose_one(struct past_job *past, const struct result *result,
                         const struct group *group, double deadline, struct findings *findings)
{
    struct subject *subject = ARENA_NEW(past->arena, struct subject);
    struct error err;
    *subject = past_job_subject(past, past->arena, result, deadline);
    if (subject_open(subject, &err)) {
        examine_group(subject, group, findings);
    } else if (!subject->run.plan.pool.stop) {
        event_status(&subject->workspace.sink, "%s", err.message);
        findings->unopened++;
    }
    subject_close(subject);
}

/* A case that an inner rtest ran is examined in that one's job. */
static bool diagnose_all(struct arena *arena, const struct arguments *arguments,
                         struct screen *screen, const struct job *job, const group_list *groups,
                         double budget, struct findings *findings, struct error *err)
{
    struct map inner_jobs = {0};
    struct past_job *past = NULL;
    double end = clock_deadline(clock_now(), budget);
    for (size_t i = 0; i < groups->count && clock_now() < end && !signals_stop_requested(); i++) {
        struct located_result located = {job, groups->items[i]->example};
        if (!lookup_inner(arena, &inner_jobs, &located, err))
            return false;
        if (!past || past->job != located.job) {
            past = ARENA_NEW(arena, struct past_job);
            if (!past_job_open(past, arena, arguments, located.job, screen, err))
                return false;
        }
        double share = (end - clock_now()) / (double)MIN(groups->count - i, MOST_SHARES);
        diagnose_one(past, located.result, groups->items[i], clock_now() + share, findings);
    }
    return true;
}

static bool write_json(struct arena *arena, const char *path, const struct findings *findings,
                       struct error *err)
{
    cJSON *root = json_add_object(arena, NULL, NULL);
    cJSON *array = json_add_array(arena, root, "findings");
    VEC_EACH (explanation, &findings->all)
        explanation_to_json(arena, json_add_object(arena, array, NULL), explanation);
    struct writer *out = outputs_open(path, err);
    if (out)
        json_write(out, arena, root);
    return out && writer_close(out, err);
}

/* A job can be red without a failed test, and one that was cut off may have had more. */
static void print_what_is_left_out(struct screen *screen, const struct job *job, bool is_foreign,
                                   const group_list *groups)
{
    VEC_EACH (notice, &job->notices)
        if ((is_foreign || job->header.build_failed) && notice->verdict != VERDICT_PASSED)
            screen_print(screen, COLOUR_NONE, "rtest: %s\n", notice->message);
    if (groups->count == 0)
        screen_print(screen, COLOUR_NONE,
                     "rtest: no test of %s failed; name a CASE to examine one anyway\n",
                     is_foreign ? job->source : "the last run");
}

static int handle(struct arena *arena, const struct arguments *arguments, struct error *err)
{
    struct screen *screen = outputs_screen(arena, arguments);
    const char *json = argument_value(arguments, OPTION_JSON);
    double budget = DEFAULT_BUDGET;
    struct found_cases found;
    struct findings findings = {0};
    if (!argument_duration(arguments, OPTION_BUDGET, &budget, err) ||
        !foreign_job_check(arguments, err) || !find_cases(arena, arguments, &found, err))
        return EXIT_USAGE;
    const group_list groups = choose_cases(arena, &arguments->operands, &found.results);
    print_what_is_left_out(screen, found.job, argument_given(arguments, OPTION_FROM), &groups);
    if (!diagnose_all(arena, arguments, screen, found.job, &groups,
                      budget > 0 ? budget : DEFAULT_BUDGET, &findings, err))
        return EXIT_USAGE;
    size_t left = groups.count - findings.answered;
    bool is_whole = left == 0;
    VEC_EACH (explanation, &findings.all) {
        explanation_print(arena, screen, explanation);
        is_whole &= !explanation->diagnosis.is_cut_short || explanation->with.count == 0;
        is_whole &= !explanation->skip;
    }
    screen_start_line(screen);
    screen_flush(screen);
    if (json && !write_json(arena, json, &findings, err))
        return EXIT_INCOMPLETE;
    if (left > 0)
        error_write(err, "%zu of %zu cases %s no finding%s", left, groups.count,
                    left == 1 ? "has" : "have",
                    signals_stop_requested() || left == findings.unopened
                        ? ""
                        : "; if time ran out, give a larger --budget");
    return exit_code_of(is_whole ? VERDICT_PASSED : VERDICT_INCOMPLETE);
}

const struct cli_command command_diagnose = {
    .name = "diagnose",
    .bit = FOR_DIAGNOSE,
    .usage = "[OPTION...] [CASE...]\n--from JOURNAL [OPTION...] [CASE...] [-- COMMAND...]",
    .summary = "Experiments on the last run's failures, and says what kind each is",
    .example = "rtest diagnose -j4 --budget 5m 'Scan.InPlace'",
    .takes_operands = true,
    .handle = handle,
};
