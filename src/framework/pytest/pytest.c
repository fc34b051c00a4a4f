#include "framework/pytest/pytest.h"

#include "format/shell.h"
#include "framework/pytest/call.h"
#include "framework/pytest/collector.h"
#include "framework/pytest/listing.h"
#include "framework/pytest/observer.h"
#include "framework/pytest/plugin.h"
#include "framework/pytest/report.h"
#include "os/fs.h"
#include "os/path.h"

static bool recognises_call(const str_list *argv)
{
    struct arena scratch = {0};
    bool is_call = pytest_call_read(&scratch, argv).arguments > 0;
    arena_free(&scratch);
    return is_call;
}

/* "dir/file.py::Class::function[parameters]" */
static struct name_parts split_name(const struct test_case *test_case)
{
    const char *name = test_case->name;
    const char *last = strstr(name, "::");
    if (!last)
        return (struct name_parts){.parameter = strlen(name)};
    const char *parameter = last + strcspn(last, "[");
    for (const char *next; (next = strstr(last + 1, "::")) && next < parameter;)
        last = next;
    return (struct name_parts){.suite = (size_t)(last - name) + strlen("::"),
                               .parameter = (size_t)(parameter - name)};
}

static struct request read_request(struct arena *arena, const struct launch *launch)
{
    static const char *const queries[] = {"-h",
                                          "--help",
                                          "-V",
                                          "--version",
                                          "--co",
                                          "--collect-only",
                                          "--collectonly",
                                          "--markers",
                                          "--fixtures",
                                          "--funcargs",
                                          "--fixtures-per-test",
                                          "--setup-only",
                                          "--setuponly",
                                          "--setup-plan",
                                          "--setupplan",
                                          "--cache-show"};
    const str_list arguments = pytest_call_arguments(arena, &launch->argv);
    /* Any argument may select cases, and so may a configuration file. */
    struct request request = {.spec = arguments.count > 0 ? shell_join(arena, &arguments)
                                                          : "pytest's configuration"};
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        request.runs_no_tests |= str_list_has(&arguments, queries[i]);
    return request;
}

static str_list wanted_names(struct arena *arena, const struct batch_request *request)
{
    str_list names = {0};
    for (size_t i = 0; request->wanted && i < request->catalog->cases.count; i++)
        if (request->wanted[i])
            VEC_PUSH(arena, &names, request->catalog->cases.items[i].name);
    return names;
}

static bool prepare_batch(struct arena *arena, struct launch *launch,
                          const struct batch_request *request, const char **report,
                          struct error *err)
{
    const str_list names = wanted_names(arena, request);
    const struct pytest_orders orders = {.scratch = request->scratch,
                                         .dialect = request->catalog->dialect,
                                         .is_part = request->wanted && !request->keep_other_report,
                                         .may_resume = !request->shows_output,
                                         .cases = request->wanted ? &names : NULL,
                                         .filter = request->filter,
                                         .seed = request->ordering.seed > 0 ? request->ordering.seed
                                                                            : request->common_seed};
    *report = pytest_plugin_report(arena, request->scratch);
    return pytest_plugin_load(arena, launch, &orders, err);
}

/* The arguments that name these cases. There are none if a case lies outside pytest's rootdir,
 * since its name then does not say where its file is. */
static str_list addresses_of(struct arena *arena, const struct pytest_session *session,
                             const str_list *names)
{
    str_list addresses = {0};
    VEC_EACH (name, names) {
        const char *inside = str_or(strstr(*name, "::"), "");
        const char *file = str_slice(arena, *name, strlen(*name) - strlen(inside));
        if (!*file || !fs_exists(path_join(arena, session->root, file)))
            return (str_list){0};
        const char *address =
            str_concat(arena, path_join(arena, session->way_to_root, file), inside, "");
        VEC_PUSH(arena, &addresses, shell_quote(arena, address));
    }
    return addresses;
}

/* The same word may also be the value of an option, as in `--cov src src`. */
static void drop_target(const str_list *values, size_t first, const char *target, bool *is_dropped)
{
    size_t found = 0;
    for (size_t i = first; i < values->count; i++)
        if (!is_dropped[i] && str_equal(values->items[i], target) &&
            (found == 0 || *values->items[found - 1] == '-'))
            found = i;
    is_dropped[found] = found > 0;
}

static void narrow_command(struct arena *arena, str_list *words, const struct case_choice *choice)
{
    const struct pytest_session *session = choice->catalog ? choice->catalog->adapter_index : NULL;
    if (!session)
        return;
    str_list names = choice->several ? wanted_names(arena, choice->several) : (str_list){0};
    if (choice->only)
        VEC_PUSH(arena, &names, choice->only->name);
    const str_list addresses = addresses_of(arena, session, &names);
    const str_list values = shell_values(arena, words);
    size_t first = MAX(pytest_call_read(arena, &values).arguments, 1);
    bool *is_dropped = ARENA_ARRAY(arena, bool, words->count);
    for (size_t i = 0; addresses.count > 0 && i < session->targets.count; i++)
        drop_target(&values, first, session->targets.items[i], is_dropped);

    /* A debugger can start neither pytest's script, nor one that stands in for Python. */
    str_list kept = {0};
    is_dropped[0] = choice->is_for_debugger;
    if (choice->is_for_debugger)
        VEC_PUSH(arena, &kept, shell_quote(arena, session->interpreter));
    if (choice->is_for_debugger && first == 1)
        VEC_PUSH(arena, &kept, shell_quote(arena, session->script));
    for (size_t i = 0; i < words->count; i++)
        if (!is_dropped[i])
            VEC_PUSH(arena, &kept, words->items[i]);
    if (choice->is_for_debugger && session->has_workers)
        VEC_PUSH(arena, &kept, "-n0");
    if (choice->ordering.seed > 0)
        VEC_PUSH(arena, &kept, str_format(arena, "--randomly-seed=%u", choice->ordering.seed));
    str_list_append(arena, &kept, &addresses);
    *words = kept;
}

/* Its cache, and the folders of `tmp_path`, which are new in each process. The last failures are no
 * such file, since --last-failed selects by them. */
static bool is_own_file(const char *path)
{
    return (strstr(path, "/.pytest_cache") && !str_ends(path, "/lastfailed")) ||
           strstr(path, "/pytest-cache-files-") || strstr(path, "/pytest-of-");
}

const struct framework pytest_framework = {
    .name = "pytest",
    .key = "pytest",
    .recognises_call = recognises_call,
    .can_run_nothing = true,
    .split_name = split_name,
    .debugger_flags = (const char *const[]){"--pdb", NULL},
    .is_own_file = is_own_file,
    .read_request = read_request,
    .narrow_command = narrow_command,
    .prepare_listing = pytest_prepare_listing,
    .read_listing = pytest_read_listing,
    .prepare_batch = prepare_batch,
    .observe = pytest_observe,
    .read_line = pytest_read_line,
    .catch_up = pytest_catch_up,
    .conclude = pytest_conclude,
    .collector = &pytest_collector,
};
