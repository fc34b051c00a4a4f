#include "framework/boost_test/boost_test.h"

#include "base/buffer.h"
#include "format/shell.h"
#include "framework/boost_test/listing.h"
#include "framework/boost_test/observer.h"
#include "framework/boost_test/options.h"
#include "os/env.h"
#include "os/path.h"

/* For --random, this seed means one that is drawn anew in each process. */
#define DRAWN_SEED "1"
#define NAMING_SETTING "BOOST_TEST_LOG_LEVEL=test_suite"

static bool recognises(const struct image *image)
{
    return image_contains(image, "BOOST_TEST_", "SAVE_PATTERN") ||
           image_contains(image, "_ZN5boost9unit_test", "14unit_test_main") ||
           image_contains(image, "?unit_test_main", "@unit_test@boost@@");
}

/* The outermost suite counts, since its fixture is shared by all that is inside it. The samples of
 * a data case are named "case/_0". */
static struct name_parts split_name(const struct test_case *test_case)
{
    const char *name = test_case->name;
    const char *first = strchr(name, '/');
    const char *sample = str_find_last(name, "/_");
    bool has_sample = sample && sample[2] && !sample[2 + strspn(sample + 2, DIGITS)];
    size_t suite = first ? (size_t)(first - name) + 1 : 0;
    return has_sample ? (struct name_parts){.suite = suite, .parameter = (size_t)(sample - name)}
                      : name_parts_with_final_type(name, suite);
}

static struct request read_request(struct arena *arena, const struct launch *launch)
{
    const str_list filters = boost_values(arena, launch, BOOST_RUN_TEST);
    const struct boost_outputs outputs = boost_outputs_of(arena, launch);
    bool shows_errors = !outputs.log_file && outputs.level <= BOOST_ERRORS;
    struct request request = {
        .spec = filters.count > 0
                    ? str_concat(arena, "--run_test=", str_join(arena, &filters, ":"), "")
                    : NULL,
        .writes_other_report =
            outputs.log_file || outputs.report_file || outputs.file_logs.count > 0,
        .hides_failures = !shows_errors || (!outputs.shows_report && outputs.level > BOOST_UNITS),
        .runs_no_tests =
            boost_value(arena, launch, BOOST_QUERY) || outputs.level == BOOST_NO_LEVEL};
    if (filters.count > 0 && filters.items[0] == env_get(&launch->env, BOOST_FILTER_VARIABLE))
        VEC_PUSH(arena, &request.variables, BOOST_FILTER_VARIABLE);
    return request;
}

/* Where the unit ends that the first `length` bytes of a case's name stand for; or 0, unless that
 * case is its first and all are wanted. */
static size_t end_of_wanted_suite(const struct batch_request *request, size_t first, size_t length)
{
    const struct test_case *cases = request->catalog->cases.items;
    const char *name = cases[first].name;
    if (first > 0 && strncmp(cases[first - 1].name, name, length) == 0)
        return 0;
    size_t end = first;
    for (; end < request->catalog->cases.count && strncmp(cases[end].name, name, length) == 0;
         end++)
        if (!request->wanted[end])
            return 0;
    return end;
}

/* The path of the largest unit that starts with this case and is wanted whole. Moves *position past
 * it. Boost.Test would ignore a suite's name once a dependency has brought in one of its cases. */
static const char *take_unit(struct arena *arena, const struct batch_request *request,
                             size_t *position)
{
    const char *name = request->catalog->cases.items[*position].name;
    bool may_name_suites = request->is_listed && request->catalog->dependencies.count == 0 &&
                           request->catalog->narrowing <= NARROWING_ARGUMENT;
    for (const char *slash = name; may_name_suites && (slash = strchr(slash, '/')); slash++) {
        size_t end = end_of_wanted_suite(request, *position, (size_t)(slash - name) + 1);
        if (end > 0) {
            *position = end;
            return str_slice(arena, name, (size_t)(slash - name));
        }
    }
    ++*position;
    return name;
}

/* As in "--run_test=suite/a,b:other:!barred". Boost.Test keeps these marks out of names. */
static const char *option_for_wanted(struct arena *arena, const struct batch_request *request)
{
    const struct catalog *catalog = request->catalog;
    struct buffer option = buffer_new(arena);
    const char *suite = NULL;
    buffer_add(&option, "--run_test=");
    for (size_t at = 0; at < catalog->cases.count;) {
        if (!request->wanted[at]) {
            at++;
            continue;
        }
        const char *path = take_unit(arena, request, &at);
        const char *leaf = path_base(path);
        const char *own_suite = str_slice(arena, path, (size_t)(leaf - path));
        if (str_equal(suite, own_suite))
            buffer_printf(&option, ",%s", leaf);
        else
            buffer_printf(&option, "%s%s", suite ? ":" : "", path);
        suite = own_suite;
    }
    for (size_t at = 0; at < catalog->cases.count; at++)
        if (catalog->cases.items[at].is_barred && !request->wanted[at])
            buffer_printf(&option, ":!%s", catalog->cases.items[at].name);
    return option.data;
}

static bool chooses(const struct batch_request *request)
{
    return request->wanted && !catalog_takes_just(request->catalog, request->wanted);
}

static bool can_select(struct arena *arena, const struct batch_request *request)
{
    return !chooses(request) || room_holds(&request->room, option_for_wanted(arena, request));
}

/* Only a listing shows which errors a case expects. */
static bool can_run_unlisted(const struct launch *launch, struct catalog *catalog)
{
    (void)launch, (void)catalog;
    return false;
}

/* The options that replace some of a command's own. */
struct change {
    unsigned dropped;
    str_list added;
};

static void replace(struct arena *arena, struct change *change, unsigned dropped, const char *added)
{
    change->dropped |= dropped;
    VEC_PUSH(arena, &change->added, added);
}

static void set_seed(struct arena *arena, struct change *change, uint32_t seed)
{
    const char *value = str_format(arena, "%u", seed);
    if (seed > 0)
        replace(arena, change, BOOST_RANDOM,
                str_concat(arena, "--random=", value, str_equal(value, DRAWN_SEED) ? "0" : ""));
}

static void add_logs(struct arena *arena, struct change *change, const str_list *loggers)
{
    VEC_EACH (logger, loggers)
        replace(arena, change, BOOST_LOGGING, str_concat(arena, "--logger=", *logger, ""));
}

/* Returns the file of rtest's log, or NULL if --logger cannot spell that and it goes to the
 * console. A signal is left to end the process, which gives a stack and spares the later cases. But
 * Boost.Test has to live on to write the command's own files. */
static const char *add_own_log(struct arena *arena, struct change *change,
                               const struct launch *launch, const struct batch_request *request)
{
    const struct boost_outputs outputs = boost_outputs_of(arena, launch);
    bool can_spell =
        !strchr(request->scratch, ',') && boost_split_loggers(arena, request->scratch).count == 1;
    const char *path = !can_spell ? NULL : str_concat(arena, request->scratch, ".log", "");
    add_logs(arena, change, &outputs.console_logs);
    if (request->keep_other_report)
        add_logs(arena, change, &outputs.file_logs);
    else if (outputs.report_file)
        change->dropped |= BOOST_REPORT_SINK;
    if (!request->keep_other_report && !boost_value(arena, launch, BOOST_CATCH_SIGNALS))
        replace(arena, change, 0, "--catch_system_errors=no");
    replace(arena, change, BOOST_LOGGING,
            str_format(arena, "--logger=HRF,%s,%s",
                       outputs.level == BOOST_SUCCESSES ? "all" : "test_suite",
                       str_or(path, "stdout")));
    return path;
}

static bool prepare_batch(struct arena *arena, struct launch *launch,
                          const struct batch_request *request, const char **report,
                          struct error *err)
{
    (void)err;
    struct change change = {0};
    const char *random = boost_value(arena, launch, BOOST_RANDOM);
    bool draws_seed = request->is_listed && random && (!*random || str_equal(random, DRAWN_SEED));
    if (chooses(request))
        replace(arena, &change, BOOST_RUN_TEST, option_for_wanted(arena, request));
    set_seed(arena, &change,
             request->ordering.seed == 0 && draws_seed ? request->common_seed
                                                       : request->ordering.seed);
    *report = request->has_refused_listing || request->keep_console
                  ? NULL
                  : add_own_log(arena, &change, launch, request);
    boost_change(arena, launch, change.dropped, &change.added);
    /* A script that passes no argument on still passes its environment. */
    if (request->has_refused_listing && !request->keep_console &&
        !boost_value(arena, launch, BOOST_LOG_LEVEL))
        env_assign(arena, &launch->env, NAMING_SETTING);
    return true;
}

static void narrow_command(struct arena *arena, str_list *words, const struct case_choice *choice)
{
    const unsigned dropped = BOOST_RUN_TEST | BOOST_LOGGING | BOOST_REPORT_SINK;
    struct change change = {0};
    if (choice->only)
        replace(arena, &change, dropped, str_concat(arena, "--run_test=", choice->only->name, ""));
    else if (choice->several)
        replace(arena, &change, dropped, option_for_wanted(arena, choice->several));
    set_seed(arena, &change, choice->ordering.seed);
    VEC_EACH (word, &change.added)
        *word = shell_quote(arena, *word);
    const str_list values = shell_values(arena, words);
    *words = boost_rewrite(arena, words, &values, change.dropped, &change.added);
}

const struct framework boost_test_framework = {
    .name = "Boost.Test",
    .key = "boost-test",
    .scope = "boost::unit_test::",
    .recognises = recognises,
    .needs_listing = true,
    .can_run_unlisted = can_run_unlisted,
    .can_shuffle = true,
    .split_name = split_name,
    .disabled_reason = BOOST_DISABLED,
    .other_variables = (const char *const[]){BOOST_FILTER_VARIABLE, NULL},
    .passing_output = "Running 1 test case...\n\n*** No errors detected\n",
    .naming_setting = NAMING_SETTING,
    .read_request = read_request,
    .narrow_command = narrow_command,
    .prepare_listing = boost_prepare_listing,
    .read_listing = boost_read_listing,
    .prepare_batch = prepare_batch,
    .can_select = can_select,
    .observe = boost_observe,
    .read_line = boost_read_line,
    .catch_up = boost_catch_up,
    .conclude = boost_conclude,
};
