#include "select/inventory_json.h"
#include "format/pattern_quote.h"
#include "model/case_tags.h"

enum {
    LISTING_VERSION = 1
};

struct case_reference {
    size_t program;
    size_t index;
};

struct section {
    const struct inventory *inventory;
    const struct testset *testset;
    const run_list *runs;
    VEC(struct case_reference) cases;
};

cJSON *inventory_case_to_json(struct arena *arena, cJSON *parent, const struct testset *testset,
                              const struct run_spec *run, const struct listed_program *program,
                              size_t index)
{
    const struct test_case *test_case = &program->catalog.cases.items[index];
    const struct decision *decision = &program->decisions[index];
    cJSON *item = json_add_object(arena, parent, NULL);
    json_add_string(arena, item, "run", run->name);
    json_add_string(arena, item, "program", program->name);
    json_add_string(arena, item, "name", test_case->name);
    json_add_string(arena, item, "type_param", test_case->type_param);
    json_add_string(arena, item, "value_param", test_case->value_param);
    case_tags_to_json(arena, item, test_case->tags);
    json_add_bool(arena, item, "selected", decision_runs(decision));
    if (program->reuse && program->reuse[index].time > 0)
        json_add_count(arena, item, "reused", (size_t)program->reuse[index].time);
    json_add_string(arena, item, "not_reused",
                    program->reuse ? program->reuse[index].obstacle : NULL);
    if (decision_runs(decision))
        return item;
    const struct explanation why = inventory_explain(arena, testset, run, program, index);
    json_add_string(arena, item, "step", step_name(arena, program->framework, decision->step));
    json_add_string(arena, item, "pattern",
                    decision->step == STEP_FILTER ? decision->pattern
                                                  : pattern_quote(arena, decision->pattern));
    json_add_string(arena, item, "reason", decision->rule ? decision->rule->reason : why.text);
    json_add_string(arena, item, "file", why.source.file);
    if (why.source.file)
        json_add_number(arena, item, "line", why.source.line);
    return item;
}

static cJSON *make_case(const void *context, struct arena *arena, size_t position)
{
    const struct section *section = context;
    const struct case_reference reference = section->cases.items[position];
    const struct listed_program *program = &section->inventory->programs.items[reference.program];
    cJSON *item =
        inventory_case_to_json(arena, NULL, section->testset, &section->runs->items[program->run],
                               program, reference.index);
    json_add_count(arena, item, "program_index", reference.program);
    json_add_flag(arena, item, "disabled", program->catalog.cases.items[reference.index].disabled);
    json_add_string(arena, item, "test", program->tests ? program->tests[reference.index] : NULL);
    return item;
}

static void add_program(struct arena *arena, cJSON *programs, const struct listed_program *program)
{
    cJSON *item = json_add_object(arena, programs, NULL);
    json_add_count(arena, item, "run_index", program->run);
    json_add_string(arena, item, "name", program->name);
    json_add_string(arena, item, "executable", program->executable);
    json_add_string(arena, item, "framework", program->framework ? program->framework->name : NULL);
    json_add_flag(arena, item, "ctest", program->tests != NULL);
    if (program->labels.count > 0)
        json_add_strings(arena, item, "labels", &program->labels);
    json_add_string(arena, item, "own_filter", program->own_filter);
    json_add_string(arena, item, "spec", program->spec);
    json_add_flag(arena, item, "discovered", program->is_discovered);
    json_add_flag(arena, item, "fixture", program->is_fixture);
    json_add_flag(arena, item, "disabled", program->is_disabled);
    json_add_flag(arena, item, "runs_disabled", program->runs_disabled);
}

void inventory_write_json(struct writer *out, const struct inventory *inventory,
                          const struct testset *testset, const run_list *runs, bool excluded)
{
    struct arena arena = {0};
    struct section section = {inventory, testset, runs, {0}};
    cJSON *root = json_add_object(&arena, NULL, NULL);
    json_add_count(&arena, root, "version", LISTING_VERSION);
    json_add_bool(&arena, root, "has_excluded", excluded);
    cJSON *run_items = json_add_array(&arena, root, "runs");
    VEC_EACH (run, &inventory->runs) {
        cJSON *item = json_add_object(&arena, run_items, NULL);
        json_add_string(&arena, item, "name", run->name);
        json_add_string(&arena, item, "command", run->command);
        json_add_flag(&arena, item, "failed", run->has_failed);
    }
    cJSON *programs = json_add_array(&arena, root, "programs");
    for (size_t at = 0; at < inventory->programs.count; at++) {
        const struct listed_program *program = &inventory->programs.items[at];
        add_program(&arena, programs, program);
        for (size_t i = 0; i < program->catalog.cases.count; i++)
            if (excluded || decision_runs(&program->decisions[i]))
                VEC_PUSH(&arena, &section.cases, (struct case_reference){at, i});
    }
    json_write_with_array(out, root, "cases", section.cases.count, make_case, &section);
    arena_free(&arena);
}

/* SIZE_MAX if it is absent or no number, which must not pass for the first. */
static size_t read_index(const cJSON *item, const char *key)
{
    return cJSON_IsNumber(json_get(item, key)) ? json_count(item, key) : SIZE_MAX;
}

static bool read_programs(struct inventory *inventory, const cJSON *root)
{
    struct arena *arena = inventory->arena;
    const cJSON *programs = json_get(root, "programs");
    const cJSON *cases = json_get(root, "cases");
    size_t count = (size_t)cJSON_GetArraySize(programs);
    size_t *sizes = ARENA_ARRAY(arena, size_t, count + 1);
    const cJSON *item;
    cJSON_ArrayForEach (item, cases)
        sizes[MIN(read_index(item, "program_index"), count)]++;
    cJSON_ArrayForEach (item, programs) {
        size_t size = sizes[inventory->programs.count];
        struct listed_program program = {
            .run = read_index(item, "run_index"),
            .position = (uint32_t)inventory->programs.count,
            .name = json_string(item, "name"),
            .executable = str_or(json_string(item, "executable"), ""),
            .framework = framework_named(json_string(item, "framework")),
            .catalog.arena = arena,
            .decisions = ARENA_ARRAY(arena, struct decision, size),
            .tests = json_flag(item, "ctest") ? ARENA_ARRAY(arena, const char *, size) : NULL,
            .labels = json_strings(arena, json_get(item, "labels")),
            .own_filter = json_string(item, "own_filter"),
            .spec = json_string(item, "spec"),
            .is_discovered = json_flag(item, "discovered"),
            .is_fixture = json_flag(item, "fixture"),
            .is_disabled = json_flag(item, "disabled"),
            .runs_disabled = json_flag(item, "runs_disabled"),
        };
        if (!program.name || program.run >= inventory->runs.count)
            return false;
        VEC_PUSH(arena, &inventory->programs, program);
    }
    return cJSON_IsArray(programs) && cJSON_IsArray(cases) && sizes[count] == 0;
}

static bool read_content(struct inventory *inventory, const cJSON *root)
{
    const cJSON *runs = json_get(root, "runs");
    const cJSON *cases = json_get(root, "cases");
    const cJSON *item;
    cJSON_ArrayForEach (item, runs)
        VEC_PUSH(inventory->arena, &inventory->runs,
                 (struct listed_run){.name = str_or(json_string(item, "name"), ""),
                                     .command = str_or(json_string(item, "command"), ""),
                                     .has_failed = json_flag(item, "failed")});
    if (!read_programs(inventory, root))
        return false;
    cJSON_ArrayForEach (item, cases) {
        struct listed_program *program =
            &inventory->programs.items[json_count(item, "program_index")];
        bool is_left_out =
            str_equal(json_string(item, "step"), step_name(inventory->arena, NULL, STEP_FILTER));
        const struct test_case test_case = {.name = json_string(item, "name"),
                                            .type_param = json_string(item, "type_param"),
                                            .value_param = json_string(item, "value_param"),
                                            .tags = case_tags_from_json(inventory->arena, item),
                                            .disabled = json_flag(item, "disabled") &&
                                                        program->framework &&
                                                        program->framework->disabled_reason,
                                            .choice = is_left_out ? CHOICE_LEFT_OUT : CHOICE_TAKEN};
        if (!test_case.name)
            return false;
        size_t index = catalog_add(&program->catalog, test_case);
        if (str_equal(json_string(item, "step"), step_name(inventory->arena, NULL, STEP_CTEST)))
            program->decisions[index].step = STEP_CTEST;
        if (program->tests)
            program->tests[index] = json_string(item, "test");
    }
    VEC_EACH (program, &inventory->programs)
        inventory_make_likeness(inventory->arena, program);
    return true;
}

struct inventory *inventory_read_json(struct arena *arena, const char *path, struct error *err)
{
    const cJSON *root = json_read_file(arena, path, err);
    struct inventory *inventory = inventory_create(arena, &(run_list){0});
    if (!root)
        return NULL;
    if (json_count(root, "version") > LISTING_VERSION)
        error_write(err, "%s:1: this listing needs a newer rtest", path);
    else if (!json_flag(root, "has_excluded"))
        error_write(err, "%s:1: not the output of `rtest list --excluded --json`", path);
    else if (!read_content(inventory, root))
        error_write(err, "%s:1: the listing is damaged", path);
    else
        return inventory;
    return NULL;
}
