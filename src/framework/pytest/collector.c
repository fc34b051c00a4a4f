#include "framework/pytest/collector.h"

#include "framework/pytest/call.h"
#include "framework/pytest/plugin.h"
#include "framework/pytest/report.h"
#include "os/env.h"
#include "os/fs.h"

struct collector {
    struct arena *arena;
    struct launch *ctest;
    str_list own_env; /* ctest's, before the plugin was added */
    const char *table;
    VEC(const struct launch *) tests;
};

static struct collector *open_collector(struct arena *arena, struct launch *ctest,
                                        const char *scratch)
{
    const struct collector self = {.arena = arena,
                                   .ctest = ctest,
                                   .own_env = env_copy(arena, &ctest->env),
                                   .table = str_concat(arena, scratch, ".pytests", "")};
    return arena_copy(arena, &self, sizeof self);
}

static bool reaches(const struct launch *ctest, const struct launch *launch)
{
    return str_equal(env_get(&ctest->env, "PYTHONPATH"), env_get(&launch->env, "PYTHONPATH")) &&
           pytest_plugin_is_found(launch);
}

/* Each round of ctest's --repeat adds ".N" to it, from 1. */
static const char *reports_of(const struct collector *self, size_t test)
{
    return str_format(self->arena, "%s-%zu", self->table, test);
}

static const char *describe_test(const struct collector *self, const struct launch *launch)
{
    struct arena *arena = self->arena;
    const str_list arguments = pytest_call_arguments(arena, &launch->argv);
    const str_list changes = env_changes(arena, &self->own_env, &launch->env);
    cJSON *json = json_add_object(arena, NULL, NULL);
    json_add_string(arena, json, "report", reports_of(self, self->tests.count));
    json_add_string(arena, json, "directory", launch->directory);
    json_add_strings(arena, json, "arguments", &arguments);
    cJSON *variables = json_add_object(arena, json, "variables");
    VEC_EACH (change, &changes) {
        const char *name = str_slice(arena, *change, strcspn(*change, "="));
        json_add_string(arena, variables, name, env_get(&launch->env, name));
    }
    return json_print(arena, json);
}

/* A tree without pytest keeps its environment. If a file cannot be written, the test has no report,
 * and a note says that its cases went unseen. */
static void expect(struct collector *self, const struct launch *launch)
{
    struct error ignored;
    struct writer *table = writer_append(self->table, &ignored);
    if (!table)
        return;
    writer_printf(table, "%s\n", describe_test(self, launch));
    if (writer_close(table, &ignored) && self->tests.count == 0)
        pytest_plugin_offer(self->arena, &self->ctest->env, self->table, &ignored);
    VEC_PUSH(self->arena, &self->tests, launch);
}

static void note_end(void *has_ended, const char *line, size_t length)
{
    struct arena scratch = {0};
    *(bool *)has_ended |= pytest_record_is(pytest_record_parse(&scratch, line, length), "end");
    arena_free(&scratch);
}

static bool reaches_end(struct arena *arena, const char *report)
{
    bool has_ended = false;
    struct lines lines = lines_new(arena, note_end, &has_ended);
    pytest_report_read(report, &(size_t){0}, &lines);
    return has_ended;
}

static struct collected collect(struct collector *self, const struct finished_test *test)
{
    size_t position = 0;
    while (position < self->tests.count && self->tests.items[position] != test->launch)
        position++;
    const char *last = NULL;
    size_t whole_rounds = 0; /* before the last */
    for (size_t round = 1;; round++) {
        const char *report = str_format(self->arena, "%s.%zu", reports_of(self, position), round);
        if (!fs_exists(report))
            break;
        whole_rounds += last && reaches_end(self->arena, last);
        last = report;
    }
    return (struct collected){.report = last,
                              .report_was_due = last != NULL,
                              .never_begins = true,
                              .lacks_a_round = last && whole_rounds + 1 < test->passed_rounds};
}

const struct collector_type pytest_collector = {
    .open = open_collector, .reaches = reaches, .expect = expect, .collect = collect};
