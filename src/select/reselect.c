#include "select/reselect.h"

#include "command/call.h"
#include "format/regex.h"
#include "os/env.h"
#include "os/path.h"

/* One of ctest's -R, -E, -L and -LE. */
struct criterion {
    const struct regex *regex;
    bool on_labels;
    bool excludes;
};

struct reselection {
    struct arena *arena;
    const struct selector *selector;
    struct launch launch;
    bool in_case_mode;
    bool keeps_ctest_decisions; /* the command selects tests as the saved one did */
    VEC(struct criterion) criteria;
};

static const char *program_of(const struct launch *launch)
{
    return launch->argv.count ? path_base(launch->argv.items[0]) : "";
}

/* The saved run that calls the same program, and is otherwise most like this one. */
static size_t find_source(struct arena *arena, const struct inventory *saved,
                          const struct listed_run *run, const char *program)
{
    size_t best = SIZE_MAX;
    int best_score = 0;
    for (size_t i = 0; i < saved->runs.count; i++) {
        const struct listed_run *other = &saved->runs.items[i];
        const struct launch launch = call_guess(arena, other->command);
        int score =
            1 + str_equal(other->name, run->name) + 2 * str_equal(other->command, run->command);
        if (score > best_score && str_equal(program_of(&launch), program)) {
            best = i;
            best_score = score;
        }
    }
    return best;
}

/* As in ctest, every -L must match, and a later -R or -E replaces an earlier one. */
static bool add_criterion(struct reselection *self, struct criterion criterion, struct error *err)
{
    VEC_EACH (earlier, &self->criteria) {
        if (earlier->on_labels != criterion.on_labels || earlier->excludes != criterion.excludes)
            continue;
        if (!criterion.on_labels)
            *earlier = criterion;
        else if (criterion.excludes)
            return FAIL(err, "a second -LE cannot be tried on saved cases; list them again");
    }
    VEC_PUSH(self->arena, &self->criteria, criterion);
    return true;
}

static bool read_criteria(struct reselection *self, const char *saved_command, struct error *err)
{
    static const char *const flags[] = {"-R",
                                        "-E",
                                        "-L",
                                        "-LE",
                                        "--tests-regex",
                                        "--exclude-regex",
                                        "--label-regex",
                                        "--label-exclude"};
    const struct ctest_command command = ctest_command_read(self->arena, &self->launch);
    const struct launch saved_launch = call_guess(self->arena, saved_command);
    const struct ctest_command saved = ctest_command_read(self->arena, &saved_launch);
    if (!str_equal(str_or(saved.directory, ""), str_or(command.directory, "")))
        return FAIL(err, "the saved cases are those of another --test-dir; list them again");
    const str_list *words = &command.selection;
    self->keeps_ctest_decisions = str_equal(str_join(self->arena, &saved.selection, "\n"),
                                            str_join(self->arena, words, "\n"));
    if (self->keeps_ctest_decisions)
        return true;
    for (size_t i = 0; i + command.strays.count < words->count; i += 2) {
        size_t kind = str_find(flags, COUNT_OF(flags), words->items[i]);
        if (str_equal(words->items[i], "-C") || str_equal(words->items[i], "--build-config"))
            continue;
        if (kind == COUNT_OF(flags) || i + 1 == words->count)
            return FAIL(err, "ctest's %s cannot be tried on saved cases; list them again",
                        words->items[i]);
        struct criterion criterion = {
            regex_compile(self->arena, words->items[i + 1], REGEX_CMAKE, err), kind % 4 >= 2,
            kind % 2 == 1};
        if (!criterion.regex || !add_criterion(self, criterion, err))
            return false;
    }
    return true;
}

static bool ctest_selects(const struct reselection *self, const char *test, const str_list *labels)
{
    const str_list name = {&test, 1, 1};
    VEC_EACH (criterion, &self->criteria) {
        bool matches = false;
        VEC_EACH (text, criterion->on_labels ? labels : &name)
            matches = matches || regex_search_string(criterion->regex, *text) == REGEX_MATCH;
        if (matches == criterion->excludes)
            return false;
    }
    return true;
}

static struct listed_program reselect_program(const struct reselection *self,
                                              struct listed_program listed)
{
    struct arena *arena = self->arena;
    struct program program = listed.likeness;
    if (listed.framework && !listed.tests) {
        program.request = listed.framework->read_request(arena, &self->launch);
    } else if (listed.framework) {
        const char *variable = listed.framework->filter_variable;
        bool is_reached = variable && (!listed.is_discovered || self->in_case_mode);
        program.request.filter =
            str_or(listed.own_filter, is_reached ? env_get(&self->launch.env, variable) : NULL);
        program.request.runs_disabled = listed.runs_disabled;
    }
    program.filter = program.request.filter ? filter_compile(arena, program.request.filter) : NULL;

    struct selection *selection =
        selections_create(arena, self->selector, &(program_list){&program, 1, 1}).items;
    selection->listing.catalog = listed.catalog;
    /* What the program said was about the saved command's filter. A spec is still the same. */
    VEC_EACH (test_case, &listed.catalog.cases)
        if (!listed.framework || !(listed.framework->needs_listing || listed.spec))
            test_case->choice = CHOICE_UNKNOWN;
    selection->listing.is_stand_in = !listed.framework;
    selection->is_needed = listed.is_fixture;
    select_cases(self->selector, selection);
    const struct decision *before = listed.decisions;
    listed.decisions = selection->decisions;
    for (size_t i = 0; listed.tests && i < listed.catalog.cases.count; i++) {
        const char *name = program_test_of(&program, listed.catalog.cases.items[i].name);
        if (self->keeps_ctest_decisions
                ? before[i].step == STEP_CTEST
                : !listed.is_fixture && !ctest_selects(self, name, &listed.labels))
            listed.decisions[i] = (struct decision){.step = STEP_CTEST};
    }
    return listed;
}

static void add_plain(struct inventory *out, size_t position, const struct selector *selector,
                      const char *name)
{
    struct program program = {.name = name};
    struct selection *selection =
        selections_create(out->arena, selector, &(program_list){&program, 1, 1}).items;
    listing_add_known_cases(&selection->listing, &program, true);
    select_cases(selector, selection);
    inventory_add(out, position, selection);
}

bool reselect_run(const struct inventory *saved, size_t position, const struct selector *selector,
                  struct inventory *out, struct error *err)
{
    struct arena *arena = out->arena;
    struct listed_run *run = &out->runs.items[position];
    struct reselection self = {.arena = arena,
                               .selector = selector,
                               .launch = call_guess(arena, run->command),
                               .keeps_ctest_decisions = true};
    self.in_case_mode = select_needs_case_mode(selector, &self.launch.env);
    const char *program = program_of(&self.launch);
    if (shell_parse(arena, run->command).shape == SHELL_BLANK)
        return true;
    if (!*program || shell_is_builtin(program)) {
        add_plain(out, position, selector, run->name);
        return true;
    }
    size_t source = find_source(arena, saved, run, program);
    if (source == SIZE_MAX)
        return FAIL(err, "no saved run calls %s, as run '%s' does", program, run->name);
    run->has_failed = saved->runs.items[source].has_failed;
    if (ctest_is_program(program) && !read_criteria(&self, saved->runs.items[source].command, err))
        return false;
    VEC_EACH (listed, &saved->programs) {
        if (listed->run != source)
            continue;
        if (listed->framework && !listed->tests &&
            !str_equal(listed->spec, listed->framework->read_request(arena, &self.launch).spec))
            return FAIL(err,
                        "only %s itself can apply the selection of run '%s'; list the cases again",
                        program, run->name);
        struct listed_program again =
            listed->framework || listed->tests ? reselect_program(&self, *listed) : *listed;
        again.run = position;
        VEC_PUSH(arena, &out->programs, again);
    }
    return true;
}
