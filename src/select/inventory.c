#include "select/inventory.h"

#include "command/call.h"
#include "format/pattern_quote.h"
#include "os/path.h"

struct inventory *inventory_create(struct arena *arena, const run_list *runs)
{
    struct inventory *inventory = ARENA_NEW(arena, struct inventory);
    inventory->arena = arena;
    VEC_EACH (run, runs)
        VEC_PUSH(arena, &inventory->runs,
                 (struct listed_run){.name = run->name, .command = run->command});
    return inventory;
}

static const char *own_filter_of(struct arena *arena, const struct program *program)
{
    struct launch alone;
    struct error ignored;
    ctest_test_launch(arena, program->test, &(str_list){0}, &alone, &ignored);
    VEC_EACH (launcher, &program->launchers.stack)
        launchers_push(arena, &(struct launchers){0}, launcher, &alone);
    alone.argv = program->launch.argv;
    return str_copy(arena, program->framework->read_request(arena, &alone).filter);
}

static void add_ctest_facts(struct arena *arena, struct listed_program *listed,
                            const struct program *program)
{
    size_t count = listed->catalog.cases.count;
    struct map names = {0};
    listed->tests = ARENA_ARRAY(arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        listed->tests[i] = map_intern(
            arena, &names, program_test_of(program, listed->catalog.cases.items[i].name));
    listed->labels = str_list_copy(arena, &program->test->labels);
    listed->own_filter = program->framework ? own_filter_of(arena, program) : NULL;
    listed->is_discovered = program->kind == PROGRAM_DISCOVERED;
    listed->is_fixture = program->serves.count > 0;
    listed->is_disabled = program->test->disabled;
    listed->slots = program->test->serial || program->test->locks.count > 0
                        ? SIZE_MAX
                        : program->test->processors;
}

void inventory_make_likeness(struct arena *arena, struct listed_program *listed)
{
    const struct ctest_test test = {.name = listed->name, .disabled = listed->is_disabled};
    struct program *program = &listed->likeness;
    *program =
        (struct program){.kind = listed->tests ? PROGRAM_TEST : PROGRAM_COMMAND,
                         .name = listed->name,
                         .framework = listed->framework,
                         .launch.path = listed->executable,
                         .test = listed->tests ? arena_copy(arena, &test, sizeof test) : NULL};
    if (!listed->is_discovered || !listed->tests)
        return;
    program->kind = PROGRAM_DISCOVERED;
    program->tests_by_case = ARENA_NEW(arena, struct tests_by_case);
    for (size_t i = 0; i < listed->catalog.cases.count; i++) {
        /* A discovered test that the command leaves out is known only by its case's name. */
        const char *name = listed->catalog.cases.items[i].name;
        const struct discovered entry = {name, .test_name = str_or(listed->tests[i], name)};
        map_put(arena, &program->tests_by_case->map, name, arena_copy(arena, &entry, sizeof entry));
    }
}

void inventory_add(struct inventory *inventory, size_t run, const struct selection *selection)
{
    const struct program *program = selection->program;
    const struct catalog *catalog = &selection->listing.catalog;
    struct arena *arena = inventory->arena;
    struct listed_program listed = {
        .run = run,
        .position = program->position + (program->is_deselected ? PLACE_OUTSIDE : 0),
        .name = str_copy(arena, program->name),
        .executable = str_copy(
            arena, program->test
                       ? path_program_name(arena, str_or(program->launch.path, program->name))
                       : program->name),
        .path = str_copy(arena, program->launch.path),
        .framework = program->framework,
        .catalog.arena = arena,
        .decisions = arena_copy(arena, selection->decisions,
                                catalog->cases.count * sizeof *selection->decisions),
        .spec = str_copy(arena, program->request.spec),
        .split = program->split,
        .takes_all = filter_starts_from_all(program->filter),
        .runs_disabled = program->request.runs_disabled,
    };
    struct map patterns = {0};
    VEC_EACH (test_case, &catalog->cases) {
        struct decision *decision = &listed.decisions[catalog_add(&listed.catalog, *test_case)];
        decision->pattern = map_intern(arena, &patterns, decision->pattern);
    }
    if (program->test)
        add_ctest_facts(arena, &listed, program);
    inventory_make_likeness(arena, &listed);
    VEC_PUSH(arena, &inventory->programs, listed);
}

void inventory_add_tests(struct inventory *inventory, size_t run, const ctest_test_list *tests)
{
    struct arena *arena = inventory->arena;
    VEC_EACH (test, tests)
        VEC_PUSH(arena, &inventory->runs.items[run].tests,
                 (struct ctest_test){.name = str_copy(arena, test->name),
                                     .labels = str_list_copy(arena, &test->labels),
                                     .disabled = test->disabled});
}

static int compare_programs(const void *left, const void *right)
{
    const struct listed_program *a = left;
    const struct listed_program *b = right;
    return a->run != b->run ? COMPARE(a->run, b->run) : COMPARE(a->position, b->position);
}

/* Discovered tests of one executable with different properties are different programs, and each
 * lists all the executable's cases. A case stays only where a test runs it, or else in the first.
 */
static void drop_repeated_listings(struct inventory *inventory)
{
    struct arena scratch = {0};
    struct map claimed = {0};
    for (int pass = 0; pass < 2; pass++) {
        VEC_EACH (program, &inventory->programs) {
            size_t kept = 0;
            for (size_t i = 0; program->is_discovered && i < program->catalog.cases.count; i++) {
                struct test_case *cases = program->catalog.cases.items;
                size_t *claims = map_counter(
                    &scratch, &claimed,
                    str_format(&scratch, "%zu %s %s", program->run, program->name, cases[i].name));
                bool stays = pass == 0 || program->tests[i] || *claims == 0;
                *claims += pass == 1 || program->tests[i];
                cases[kept] = cases[i];
                program->tests[kept] = program->tests[i];
                program->decisions[kept] = program->decisions[i];
                kept += stays;
            }
            if (program->is_discovered)
                program->catalog = (struct catalog){
                    .arena = inventory->arena,
                    .cases = {program->catalog.cases.items, kept, program->catalog.cases.capacity}};
        }
    }
    arena_free(&scratch);
}

void inventory_finish(struct inventory *inventory)
{
    VEC_SORT(&inventory->programs, compare_programs);
    drop_repeated_listings(inventory);
}

bool decision_runs(const struct decision *decision)
{
    return decision->step == STEP_NONE;
}

const char *step_name(struct arena *arena, const struct framework *framework, enum step step)
{
    static const char *const names[] = {
        [STEP_NONE] = "runs",          [STEP_SET] = "set",         [STEP_CTEST] = "ctest",
        [STEP_FILTER] = "filter",      [STEP_EXCLUDE] = "exclude", [STEP_OPTION] = "filter-option",
        [STEP_RERUN] = "rerun-failed", [STEP_SHARD] = "shard",     [STEP_DISABLED] = "disabled",
    };
    return step == STEP_OWN_SHARD ? str_concat(arena, framework->key, "-shard", "") : names[step];
}

static const char *explain_ctest(struct arena *arena, const struct run_spec *run, const char *test,
                                 int *line)
{
    const struct launch launch = call_guess(arena, run->command);
    const str_list selection = ctest_command_read(arena, &launch).selection;
    *line = run_spec_line_of(run, selection.count ? *VEC_LAST(&selection) : "ctest");
    if (!test)
        return "no ctest test that the command selects runs it";
    return str_format(arena, "ctest's selection (%s) leaves out the test %s",
                      shell_join(arena, &selection), test);
}

static const char *explain_filter(struct arena *arena, const char *whose, const char *pattern)
{
    return pattern ? str_format(arena, "%s excludes it by the pattern %s", whose, pattern)
                   : str_format(arena, "no pattern of %s selects it", whose);
}

struct explanation inventory_explain(struct arena *arena, const struct testset *testset,
                                     const struct run_spec *run,
                                     const struct listed_program *program, size_t index)
{
    static const char *const fixed[] = {
        [STEP_RERUN] = "it did not fail last time (--rerun-failed)",
        [STEP_SHARD] = "it is in another shard",
    };
    const struct decision *decision = &program->decisions[index];
    struct explanation why = {
        .source = {testset ? testset->path : NULL, run_spec_line_of(run, "")}};
    switch (decision->step) {
    case STEP_NONE:
        why.text = str_format(arena, "run '%s' selects it", run->name);
        break;
    case STEP_SET:
        why.text = str_format(arena, "its program is called only by run '%s' of %s", run->name,
                              str_join(arena, &run->sets, ", "));
        break;
    case STEP_CTEST:
        why.text = explain_ctest(arena, run, program->tests ? program->tests[index] : NULL,
                                 &why.source.line);
        break;
    case STEP_FILTER:
        if (program->framework->needs_listing || program->spec) {
            why.text =
                program->spec
                    ? str_format(arena, "the command's selection (%s) leaves it out", program->spec)
                    : "it is hidden, or its program's own `main` leaves it out";
            break;
        }
        if (!decision->pattern && program->catalog.cases.items[index].choice == CHOICE_LEFT_OUT &&
            program->takes_all)
            return (struct explanation){.text = "its program's own `main` leaves it out"};
        why.text = explain_filter(
            arena, program->own_filter ? "the ctest test's own filter" : "the command's filter",
            decision->pattern);
        why.source.line = run_spec_line_of(
            run, str_or(decision->pattern, str_or(program->framework->filter_flag, "")));
        why.source.file = program->own_filter ? NULL : why.source.file;
        break;
    case STEP_EXCLUDE:
        why.text = str_format(
            arena, "<exclude> has the pattern %s%s: %s", pattern_quote(arena, decision->pattern),
            decision->rule->tag ? str_concat(arena, " for the tag ", decision->rule->tag, "") : "",
            decision->rule->reason);
        why.source = decision->rule->pattern_sources.items[decision->position];
        break;
    case STEP_OWN_SHARD:
        return (struct explanation){.text = str_format(arena, "%s leaves it to another shard",
                                                       program->framework->shard_variables[0])};
    case STEP_OPTION:
        return (struct explanation){
            .text = explain_filter(arena, "--filter", pattern_quote(arena, decision->pattern))};
    case STEP_DISABLED:
        return (struct explanation){
            .text = program->is_disabled
                        ? "its test has ctest's DISABLED property"
                        : str_concat(arena, "it has ", program->framework->disabled_reason, "")};
    default:
        return (struct explanation){.text = fixed[decision->step]};
    }
    return why;
}
