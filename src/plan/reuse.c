#include "plan/reuse.h"

#include "os/fs.h"
#include "os/host.h"

/* Why a program runs whatever its inputs are. */
struct reuse_refusal {
    const char *reason; /* NULL if it need not */
    bool is_expected;   /* the user has asked for it, or it is in the nature of the test */
};

static struct reuse_refusal find_refusal(const struct plan *plan, const struct program *program)
{
    const struct ctest_test *test = program->test;
    bool is_plain = plan->command.kind == COMMAND_PLAIN;
    if (program->forbids_reuse)
        return (struct reuse_refusal){"its <program> has reuse=\"false\"", true};
    if (plan->spec->every_shard ||
        (test && (test->fixtures_setup.count > 0 || test->generated_spec)))
        return (struct reuse_refusal){"it sets up for other tests", true};
    if (test && test->fixtures_cleanup.count > 0)
        return (struct reuse_refusal){"it cleans up after other tests", true};
    if (program->takes_options)
        return (struct reuse_refusal){"it is an rtest, which gets --reuse itself", true};
    if (plan_is_behind_ctest(plan))
        return (struct reuse_refusal){"real ctest has to start it", false};
    if (program->results.count > 0 || (is_plain && plan->spec->results.count > 0))
        return (struct reuse_refusal){"its results are in files that it has to write", false};
    if (is_plain && host_has_input())
        return (struct reuse_refusal){"it could read rtest's standard input; add </dev/null",
                                      false};
    return (struct reuse_refusal){NULL, false};
}

static enum company_rule company_of(const struct selection *selection, enum split split)
{
    const struct program *program = selection->program;
    if (split == SPLIT_PROCESS)
        return RUNS_ALONE;
    if (program->kind == PROGRAM_DISCOVERED)
        return RUNS_IN_BATCHES;
    if (!program->framework || program->split == SPLIT_NONE || !program_can_split(program))
        return RUNS_WHOLE;
    return split == SPLIT_NONE && !selection->is_divided ? RUNS_TOGETHER : RUNS_IN_BATCHES;
}

/* A clean-up comes after its tests only so as not to disturb them. */
static bool is_needed(struct plan *plan, const struct program *program)
{
    if (!plan->needed) {
        plan->needed = ARENA_ARRAY(plan->arena, bool, plan->programs.count);
        VEC_EACH (other, &plan->programs)
            VEC_EACH (position, &other->program->after)
                plan->needed[*position] |= other->program->test->fixtures_cleanup.count == 0;
    }
    return plan->needed[program->position];
}

/* The key is for all the program's cases, so it has every entry that could limit the time of one.
 */
static struct digest describe_limits(struct arena *arena, const struct plan *plan,
                                     const struct program *program)
{
    double factor = plan->limiter.factor;
    struct digest limits = digest_of_text(str_format(arena, "%g %g %g", program->timeout,
                                                     plan_limits(plan, program, NULL).case_timeout,
                                                     plan->spec->time_max * factor));
    VEC_EACH (entry, &plan->limiter.entries.rules) {
        const struct rule *rule = *entry;
        if (!(rule->limits.given & LIMIT_CASE_TIMEOUT))
            continue;
        digest_add_text(&limits, str_format(arena, "%g", rule->limits.case_timeout * factor));
        digest_add_list(&limits, &rule->patterns);
        digest_add_text(&limits, rule->program);
        digest_add_text(&limits, rule->type);
        digest_add_text(&limits, rule->tag);
    }
    return limits;
}

static struct digest describe_rules(const struct plan *plan, const struct program *program)
{
    const struct failure_regex regex = plan_failure_regex_for(plan, program);
    const int choices[] = {regex.is_default, (int)program->split, program->no_framework != NULL,
                           plan->spec->has_no_framework, plan->spec->all_devices};
    struct digest rules = digest_of_text(regex.regex ? line_regex_pattern(regex.regex) : NULL);
    digest_add(&rules, choices, sizeof choices);
    /* A long command is put into a file of rtest's own. */
    digest_add_text(&rules, plan->command.kind == COMMAND_PLAIN ? plan->spec->command : NULL);
    return rules;
}

static struct digest describe_resources(struct arena *arena, const struct plan *plan,
                                        const struct program *program)
{
    struct digest resources = {""};
    if (program->test && program->test->resources.count > 0 && plan->pool.resources.path)
        fingerprint(fs_absolute(arena, plan->pool.resources.path), ASPECT_CONTENT, reuse_caches,
                    &resources);
    digest_add_list(&resources, &plan->options->devices.entries);
    return resources;
}

struct passes *plan_open_passes(struct arena *arena, struct plan *plan, struct selection *selection,
                                enum split split)
{
    const struct program *program = selection->program;
    struct reuse *reuse = plan->pool.workspace->reuse;
    if (!reuse || find_refusal(plan, program).reason)
        return NULL;
    struct reuse_subject subject = {
        .reuse = reuse,
        .selection = selection,
        .excuses = &plan->excuses,
        .run = plan->spec->name,
        .key = key_of_program(arena, reuse, program, "passes"),
        .company = company_of(selection, split),
        .runs_all = plan->command.kind == COMMAND_PLAIN ||
                    (!plan_selects_by_listing(plan, program) && !selection->is_divided),
        .is_needed = is_needed(plan, program)};
    key_add(arena, &subject.key, "a time limit", describe_limits(arena, plan, program));
    key_add(arena, &subject.key, "how the testset has it run or judged",
            describe_rules(plan, program));
    key_add(arena, &subject.key, "--devices or the resource spec",
            describe_resources(arena, plan, program));
    return passes_open(arena, &subject);
}

struct outcome plan_reused_pass(double time)
{
    return (struct outcome){.status = STATUS_PASSED, .reused = time, .is_untimed = true};
}

void plan_keep_passes(struct notes *notes, const struct plan *plan, const struct program *program,
                      struct passes *passes, bool is_red, bool is_whole)
{
    if (!plan->pool.workspace->reuse)
        return;
    if (passes ? passes_keep(passes, is_red, is_whole) != NULL
               : !find_refusal(plan, program).is_expected)
        notes_add(notes, NOTE_NOT_KEPT,
                  plan->command.kind == COMMAND_PLAIN ? plan_name(plan) : program->name);
}

const struct reuse_answer *plan_explain_reuse(struct arena *arena, struct plan *plan,
                                              struct selection *selection)
{
    const struct catalog *catalog = &selection->listing.catalog;
    struct reuse_answer *answers =
        ARENA_ARRAY(arena, struct reuse_answer, catalog->cases.count + 1);
    struct passes *passes =
        plan_open_passes(arena, plan, selection, plan_split_of(plan, selection->program, false));
    double whole = passes ? passes_find_whole(passes, &(kept_case_list){0}) : 0;
    const double *times = passes ? passes_find_cases(passes) : NULL;
    for (size_t i = 0; i < catalog->cases.count; i++) {
        if (selection->decisions[i].step != STEP_NONE)
            continue;
        answers[i].time = whole > 0 || !times ? whole : times[i];
        if (answers[i].time == 0)
            answers[i].obstacle = passes ? passes_explain(passes, &catalog->cases.items[i])
                                         : find_refusal(plan, selection->program).reason;
    }
    return answers;
}
