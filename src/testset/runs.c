#include "testset/runs.h"

#include "base/number.h"
#include "base/suggest.h"
#include "format/shell.h"
#include "os/path.h"
#include "testset/expand.h"

bool split_parse(const char *text, enum split *out, struct error *err)
{
    static const char *const names[] = {"case", "suite", "none", "process"};
    size_t index = str_find(names, COUNT_OF(names), text);
    if (index == COUNT_OF(names))
        return FAIL(err, "split is '%s', not case, suite, none or process", text);
    *out = (enum split)index;
    return true;
}

bool framework_parse(const char *text, const struct framework **out, struct error *err)
{
    struct arena scratch = {0};
    str_list keys = {0};
    *out = NULL;
    VEC_EACH (framework, &frameworks) {
        *out = str_equal(text, (*framework)->key) ? *framework : *out;
        VEC_PUSH(&scratch, &keys, (*framework)->key);
    }
    bool ok = *out || str_equal(text, "none") ||
              FAIL(err, "framework is '%s', not %s or none", text, str_join(&scratch, &keys, ", "));
    arena_free(&scratch);
    return ok;
}

bool launcher_parse(struct arena *arena, const char *text, str_list *words, struct error *err)
{
    const struct shell_command command = shell_parse(arena, text);
    if (command.shape == SHELL_COMPOUND || command.directory.source)
        return FAIL(err, "launcher is '%s', not a program and its arguments", text);
    VEC_EACH (word, &command.words) {
        if (word->expands && strpbrk(word->value, "$`"))
            return FAIL(err, "launcher has '%s', but no shell expands it", word->source);
        if (word == command.words.items && shell_is_assignment(word->source))
            VEC_PUSH(arena, words, "env");
        VEC_PUSH(arena, words, word->value);
    }
    return true;
}

/* Two of ROCm's scripts define variables for the test directory. Commands start there, so "." can
 * stand in for a path that would need quotes. */
static variable_list visible_variables(struct arena *arena, const struct testset *testset,
                                       const variable_list *arguments, const char *directory)
{
    const char *place = directory && shell_quote(arena, directory) == directory ? directory : ".";
    variable_list all = {0};
    VEC_PUSH(arena, &all, (struct variable){.name = "%IDIR%", .value = place});
    VEC_PUSH(arena, &all,
             (struct variable){.name = "EXE_DIR",
                               .value = directory ? str_format(arena, "%s/", place) : ""});
    VEC_EACH (variable, &testset->variables)
        VEC_PUSH(arena, &all, *variable);
    VEC_EACH (variable, arguments)
        VEC_PUSH(arena, &all, *variable);
    return all;
}

bool switch_parse(const struct xml_element *element, const char *name, const char *on,
                  const char *off, bool *out, struct error *err)
{
    const char *text = xml_attribute(element, name);
    *out = str_equal(text, on);
    return !text || *out || str_equal(text, off) ||
           FAIL(err, "%s is '%s', not '%s' or '%s'", name, text, on, off);
}

static bool read_attributes(struct arena *arena, const struct xml_element *element,
                            struct run_spec *run, struct error *err)
{
    const char *time_max = str_trim(arena, str_or(xml_attribute(element, "time_max"), ""));
    const char *vram_min = str_trim(arena, str_or(xml_attribute(element, "vram_min"), ""));
    const char *jobs = xml_attribute(element, "jobs");
    const char *split = xml_attribute(element, "split");
    const char *shell = xml_attribute(element, "shell");
    const char *framework = xml_attribute(element, "framework");
    if (*time_max && !number_parse_duration(time_max, &run->time_max))
        return FAIL(err, "time_max is '%s', not a duration such as 90, 1.5s or 5m", time_max);
    if (*vram_min && !number_parse_decimal(vram_min, &run->vram_min))
        return FAIL(err, "vram_min is '%s', not a number of GiB", vram_min);
    if (jobs && (!number_parse_count(jobs, &run->jobs) || run->jobs == 0))
        return FAIL(err, "jobs is '%s', not a number from 1 up", jobs);
    run->shell = shell ? str_trim(arena, shell) : NULL;
    if (str_equal(run->shell, ""))
        return FAIL(err, "shell is empty");
    run->results = str_split(arena, xml_attribute(element, "results"), WHITE_SPACE);
    run->has_no_framework = str_equal(framework, "none");
    run->project = xml_attribute(element, "project");
    return (!split || split_parse(split, &run->split, err)) &&
           (!framework || framework_parse(framework, &run->framework, err)) &&
           switch_parse(element, "allow-empty", "true", "false", &run->allow_empty, err) &&
           switch_parse(element, "devices", "all", "one", &run->all_devices, err) &&
           switch_parse(element, "shard", "all", "one", &run->every_shard, err);
}

static bool read_failure_regex(struct arena *arena, const struct testset *testset,
                               struct run_spec *run, struct error *err)
{
    const struct xml_element *owner =
        xml_attribute(run->element, "failure-regex") ? run->element : testset->root;
    const char *pattern = xml_attribute(owner, "failure-regex");
    run->failure_regex_is_default = !pattern;
    if (str_equal(pattern, ""))
        return true;
    run->failure_regex = line_regex_compile(arena, str_or(pattern, DEFAULT_FAILURE_REGEX), err);
    return run->failure_regex ||
           FAIL_CONTEXT(err, "%s:%d: failure-regex", testset->path, owner->line);
}

static const char *name_of(struct arena *arena, const struct xml_element *element)
{
    const char *name = xml_attribute(element, "name");
    return str_is_empty(name) ? str_format(arena, "line %d", element->line) : name;
}

bool run_spec_read(struct arena *arena, const struct testset *testset,
                   const struct xml_element *element, const variable_list *arguments,
                   const char *directory, struct run_spec *out, struct error *err)
{
    *out = (struct run_spec){
        .name = name_of(arena, element),
        .element = element,
        .file = testset->path,
        .uses_shell = true,
    };
    variable_list variables = visible_variables(arena, testset, arguments, directory);
    struct expansion expansion;
    bool expanded = expand_variables(arena, element->text, &variables, &expansion, err);
    out->variables = expansion.used;
    out->has_unknown_variable = expansion.has_unknown_variable;
    if (!expanded)
        return testset_blame(testset, element->line + (int)expansion.lines_before_fault, err);
    out->command = str_trim(arena, expansion.text);
    if (!*out->command)
        return FAIL(err, "%s:%d: run '%s' has no command", testset->path, element->line, out->name);
    const char *launcher = str_or(xml_attribute(element, "launcher"), "");
    if (!read_attributes(arena, element, out, err) ||
        !expand_variables(arena, launcher, &variables, &expansion, err) ||
        !launcher_parse(arena, expansion.text, &out->launcher, err)) {
        out->has_unknown_variable = expansion.has_unknown_variable;
        return testset_blame(testset, element->line, err);
    }
    const struct xml_element *block = testset_block_of(element);
    if (block && !switch_parse(block, "overlap", "true", "false", &out->overlaps, err))
        return testset_blame(testset, block->line, err);
    out->never_overlaps = block && xml_attribute(block, "overlap") && !out->overlaps;
    VEC_EACH (variable, &expansion.used)
        VEC_PUSH(arena, &out->variables, *variable);
    return read_failure_regex(arena, testset, out, err);
}

struct run_spec run_spec_from_words(struct arena *arena, const str_list *words)
{
    const char *program = words->items[0];
    for (size_t i = 1;
         i < words->count && (shell_is_assignment(program) || str_equal(program, "env")); i++)
        program = words->items[i];
    return (struct run_spec){.name = path_program_name(arena, program),
                             .command = shell_join(arena, words),
                             .words = *words};
}

static bool add_set(struct arena *arena, const struct testset *testset, const char *name,
                    str_list *sets, struct error *err)
{
    if (!str_list_has(&testset->sets, name))
        return FAIL(err, "%s:%d: there is no set '%s'%s (the sets are: %s)", testset->path,
                    testset->root->line, name, suggest(arena, name, &testset->sets),
                    testset->sets.count ? str_join(arena, &testset->sets, ", ") : "none");
    str_list_add_once(arena, sets, name);
    return true;
}

bool runs_resolve_sets(struct arena *arena, const struct testset *testset,
                       const struct run_choice *choice, str_list *out, struct error *err)
{
    *out = (str_list){0};
    VEC_EACH (set, &choice->sets)
        if (!add_set(arena, testset, *set, out, err))
            return false;
    VEC_EACH (emulation, &choice->emulations) {
        const char *prefixed = str_format(arena, "emulation_%s", *emulation);
        if (!add_set(arena, testset, str_list_has(&testset->sets, prefixed) ? prefixed : *emulation,
                     out, err))
            return false;
    }
    return true;
}

static str_list chosen_sets_of(struct arena *arena, const struct xml_element *block,
                               const str_list *chosen)
{
    str_list own = testset_sets_of(arena, block);
    str_list common = {0};
    VEC_EACH (set, &own)
        if (str_list_has(chosen, *set))
            VEC_PUSH(arena, &common, *set);
    return common;
}

bool runs_choose(struct arena *arena, const struct testset *testset,
                 const struct run_choice *choice, const char *directory, run_list *out,
                 struct error *err)
{
    static const char *const block_order[] = {"test", "emulation"};
    str_list sets;
    if (!runs_resolve_sets(arena, testset, choice, &sets, err))
        return false;
    *out = (run_list){0};
    str_list names = {0};
    element_list elements = testset_find(arena, testset, "run");
    for (size_t i = 0; i < COUNT_OF(block_order); i++) {
        VEC_EACH (element, &elements) {
            const struct xml_element *block = testset_block_of(*element);
            str_list common = chosen_sets_of(arena, block, &sets);
            if (common.count == 0 || !str_equal(block->name, block_order[i]))
                continue;
            /* A run without a name can be chosen by the one that its results have. */
            const char *name = name_of(arena, *element);
            if (!str_list_has(&choice->names, name))
                name = str_or(xml_attribute(*element, "name"), "");
            VEC_PUSH(arena, &names, name);
            if (choice->names.count > 0 && !str_list_has(&choice->names, name))
                continue;
            struct run_spec run;
            if (!run_spec_read(arena, testset, *element, &choice->arguments, directory, &run, err))
                return false;
            run.sets = common;
            VEC_PUSH(arena, out, run);
        }
    }
    VEC_EACH (name, &choice->names)
        if (!str_list_has(&names, *name))
            return FAIL(err, "%s:%d: %s has no run '%s'%s (its runs are: %s)", testset->path,
                        testset->root->line, str_join(arena, &sets, ", "), *name,
                        suggest(arena, *name, &names), str_join(arena, &names, ", "));
    return true;
}

static int line_within(int first_line, const char *text, const char *position)
{
    for (; text < position; text++)
        first_line += *text == '\n';
    return first_line;
}

/* With `whole`, only where it is not part of a longer word or pattern. */
static const char *find_piece(const char *text, const char *piece, bool whole)
{
    static const char borders[] = WHITE_SPACE ":-='\"";
    const char *at = strstr(text, piece);
    while (at && whole && *piece &&
           !((at == text || strchr(borders, at[-1])) && strchr(borders, at[strlen(piece)])))
        at = strstr(at + 1, piece);
    return at;
}

int run_spec_line_of(const struct run_spec *run, const char *piece)
{
    if (!run->element)
        return 0;
    for (int whole = 1; whole >= 0; whole--) {
        const char *found = find_piece(run->element->text, piece, whole);
        if (found)
            return line_within(run->element->line, run->element->text, found);
        VEC_EACH (variable, &run->variables)
            if (variable->line > 0 && (found = find_piece(variable->value, piece, whole)))
                return line_within(variable->line, variable->in_the_body ? variable->value : found,
                                   found);
    }
    return run->element->line;
}

size_t run_spec_workers(const struct run_spec *run, size_t workers)
{
    return run->all_devices ? 1 : run->jobs ? MIN(workers, run->jobs) : workers;
}
