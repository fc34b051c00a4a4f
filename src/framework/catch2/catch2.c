#include "framework/catch2/catch2.h"

#include "format/shell.h"
#include "framework/catch2/listing.h"
#include "framework/catch2/observer.h"
#include "framework/catch2/options.h"
#include "framework/catch2/spec.h"
#include "os/env.h"
#include "os/path.h"
#include "os/writer.h"

enum {
    ALL_SKIPPED_STATUS = 4
};

static bool recognises(const struct image *image)
{
    return catch2_version_of(image) != CATCH2_UNKNOWN_VERSION ||
           image_contains(image, "_ZN5Catch7Auto", "RegC1E") ||
           image_contains(image, "_ZN5Catch7Session", "C1Ev") ||
           image_contains(image, "??0AutoReg", "@Catch@@") ||
           image_contains(image, "??0Session", "@Catch@@");
}

/* In a type, two words stand side by side only if one of them is of these. */
static bool may_be_a_type(const char *text)
{
    static const char *const keywords[] = {"signed ", "long ", "short ", "const ", "volatile "};
    const char *blank = strchr(text, ' ');
    while (blank && !(blank > text && str_is_word(blank[-1]) && str_is_word(blank[1])))
        blank = strchr(blank + 1, ' ');
    for (size_t i = 0; blank && i < COUNT_OF(keywords); i++)
        if (strstr(text, keywords[i]))
            return true;
    return !blank && *text;
}

/* The TEMPLATE_ macros put the type after the name, as in "sorts - unsigned int". People write
 * names such as "parser - rejects a tab" too, and each of those is a test of its own. */
static struct name_parts split_name(const struct test_case *test_case)
{
    const char *name = test_case->name;
    const char *dash = str_find_last(name, " - ");
    struct name_parts parts = {.parameter = strlen(name)};
    if (dash && dash > name && may_be_a_type(dash + strlen(" - "))) {
        parts.type_index = (size_t)(dash - name);
        parts.type_end = parts.parameter;
    }
    return parts;
}

/* The versions have different names for this warning. */
static bool warns_of_unmatched_spec(const struct catch2_arguments *arguments)
{
    VEC_EACH (argument, &arguments->list)
        if (argument->role == CATCH2_OTHER && (str_equal(argument->value, "UnmatchedTestSpec") ||
                                               str_equal(argument->value, "NoTests")))
            return true;
    return false;
}

/* Each process then draws an order of its own before it takes its part, so the parts overlap and
 * leave cases out. Recent versions shuffle unless they are told not to. */
static bool draws_its_shard(const struct catch2_arguments *arguments)
{
    bool may_shuffle = true;
    VEC_EACH (argument, &arguments->list)
        if (argument->role == CATCH2_ORDER)
            may_shuffle = str_starts(argument->value, "r");
    return may_shuffle && (arguments->roles & CATCH2_SHARD) && !(arguments->roles & CATCH2_SEED);
}

static struct request read_request(struct arena *arena, const struct launch *launch)
{
    const struct catch2_arguments arguments = catch2_parse(arena, &launch->argv);
    const struct catch2_reporters reporters = catch2_reporters(arena, &arguments);
    const char *file = reporters.any_file;
    const str_list selection = catch2_words_of(arena, &arguments, CATCH2_SELECTION);
    return (struct request){
        .spec = selection.count > 0 ? str_join(arena, &selection, " ") : NULL,
        .writes_other_report = file,
        .other_report = xml_observer_own_path(arena, launch, file),
        .needs_other_report = reporters.its_file,
        .may_run_nothing = arguments.roles & (CATCH2_ALLOW_NONE | CATCH2_SHARD),
        .hides_failures = reporters.kind == REPORTER_OTHER || draws_its_shard(&arguments),
        .runs_no_tests = arguments.roles & CATCH2_QUERY,
        .checks_spec = (arguments.roles & (CATCH2_SPEC | CATCH2_SPEC_FILE)) &&
                       warns_of_unmatched_spec(&arguments),
        .all_skipped_status = arguments.roles & CATCH2_ALLOW_NONE ? 0 : ALL_SKIPPED_STATUS};
}

/* Version 2 has one reporter, so the command's own leaves no room for rtest's. A document that the
 * user is to see stays, since it shows the run's end too. */
static bool can_add_reporter(struct arena *arena, const struct catch2_arguments *arguments,
                             const struct batch_request *request)
{
    bool keeps_own =
        request->keep_other_report ||
        (request->shows_output && catch2_reporters(arena, arguments).kind == REPORTER_DOCUMENT);
    return !request->has_refused_listing && !request->keep_console &&
           (request->catalog->dialect == CATCH2_VERSION_3 || !keeps_own);
}

/* The versions spell their options differently, and a wrapper or a library may hide which it is. */
static bool can_run_unlisted(const struct launch *launch, struct catalog *catalog)
{
    struct arena scratch = {0};
    const struct catch2_arguments arguments = catch2_parse(&scratch, &launch->argv);
    catalog->dialect = catch2_version_of(image_open(&scratch, launch->path));
    bool keeps_random_shard = draws_its_shard(&arguments) && (arguments.roles & CATCH2_ORDER);
    arena_free(&scratch);
    return (catalog->dialect == CATCH2_VERSION_3 && !keeps_random_shard) ||
           (catalog->dialect == CATCH2_VERSION_2 && !(arguments.roles & CATCH2_REPORTING));
}

static void add_reporter(struct arena *arena, str_list *argv, const struct batch_request *request,
                         const char *report)
{
    unsigned roles = catch2_parse(arena, argv).roles;
    if (!(roles & CATCH2_DURATIONS))
        VEC_PUSH(arena, argv, "--durations=yes");
    if (request->catalog->dialect == CATCH2_VERSION_2) {
        VEC_PUSH(arena, argv, "--reporter=xml");
        VEC_PUSH(arena, argv, str_concat(arena, "--out=", report, ""));
        return;
    }
    /* Otherwise a batch whose cases all skip would fail. */
    if (!request->keeps_status && !(roles & CATCH2_ALLOW_NONE))
        VEC_PUSH(arena, argv, "--allow-running-no-tests");
    if (!(roles & CATCH2_REPORTER))
        VEC_PUSH(arena, argv, "--reporter=console");
    VEC_PUSH(arena, argv, str_concat(arena, "--reporter=xml::out=", report, ""));
}

/* A program that refused to list may refuse any option, but it has been given a name before. */
static bool add_spec(struct arena *arena, str_list *argv, const struct batch_request *request,
                     struct error *err)
{
    const char *path = str_concat(arena, request->scratch, ".spec", "");
    const str_list lines = catch2_spec_for(arena, request->catalog, request->wanted);
    if (lines.count == 0) {
        VEC_PUSH(arena, argv, "~*");
        if (request->catalog->dialect == CATCH2_VERSION_3)
            VEC_PUSH(arena, argv, "--allow-running-no-tests");
        return true;
    }
    VEC_PUSH(arena, argv,
             request->is_listed ? str_concat(arena, "--input-file=", path, "")
                                : str_join(arena, &lines, ","));
    return !request->is_listed || writer_write_file(path, str_join(arena, &lines, "\n"), err);
}

/* The command's own options that add_ordering overrides. */
static unsigned overridden_by(struct ordering ordering)
{
    return (ordering.kind == ORDER_SHUFFLED ? CATCH2_ORDER : 0U) |
           (ordering.seed > 0 ? CATCH2_SEED : 0U);
}

static void add_ordering(struct arena *arena, str_list *words, unsigned roles,
                         struct ordering ordering)
{
    if (ordering.kind == ORDER_SHUFFLED)
        VEC_PUSH(arena, words, "--order=rand");
    else if (ordering.kind == ORDER_LISTED && !(roles & CATCH2_ORDER))
        VEC_PUSH(arena, words, "--order=decl");
    if (ordering.seed > 0)
        VEC_PUSH(arena, words, str_format(arena, "--rng-seed=%u", ordering.seed));
}

/* Catch2 joins a further spec only to the last part of a list. So a list that follows an option of
 * the program's own has to go, if it is a spec and not that option's value. */
static void find_spec_lists(struct arena *arena, struct catch2_arguments *arguments,
                            struct catalog *catalog)
{
    VEC_EACH (argument, &arguments->list) {
        const str_list parts =
            str_split(arena, argument->role == CATCH2_UNSURE ? argument->value : "", ",");
        for (size_t i = 0; parts.count > 1 && i < parts.count; i++)
            if (strpbrk(parts.items[i], "[*") ||
                catalog_find(catalog, str_trim(arena, parts.items[i])) != CATALOG_NONE)
                argument->role = CATCH2_SPEC;
    }
}

static bool prepare_batch(struct arena *arena, struct launch *launch,
                          const struct batch_request *request, const char **report,
                          struct error *err)
{
    struct catch2_arguments arguments = catch2_parse(arena, &launch->argv);
    find_spec_lists(arena, &arguments, request->catalog);
    /* What a shard holds depends on the order, which may be drawn anew in each process. */
    bool chooses = request->wanted && ((arguments.roles & CATCH2_SHARD) ||
                                       !catalog_takes_just(request->catalog, request->wanted));
    bool reports = can_add_reporter(arena, &arguments, request);
    bool keeps_reporters = !reports || request->keep_other_report ||
                           (request->shows_output && request->catalog->dialect == CATCH2_VERSION_3);
    struct ordering ordering =
        request->has_refused_listing ? (struct ordering){ORDER_OWN, 0} : request->ordering;
    if (ordering.seed == 0 && request->catalog->dialect == CATCH2_VERSION_3 &&
        !request->has_refused_listing && !(arguments.roles & CATCH2_SEED))
        ordering.seed = request->common_seed;
    str_list argv = catch2_without(arena, &arguments,
                                   overridden_by(ordering) | (chooses ? CATCH2_SELECTION : 0U) |
                                       (keeps_reporters ? 0U : CATCH2_REPORTING));
    add_ordering(arena, &argv, arguments.roles, ordering);
    if (chooses && !add_spec(arena, &argv, request, err))
        return false;
    *report = reports ? str_concat(arena, request->scratch, ".xml", "") : NULL;
    if (reports)
        add_reporter(arena, &argv, request, *report);
    launch->argv = argv;
    return true;
}

static const char *spec_for(struct arena *arena, const struct case_choice *choice)
{
    if (!choice->several)
        return choice->only ? catch2_spec_for_name(arena, choice->only->name) : NULL;
    const str_list lines =
        catch2_spec_for(arena, choice->several->catalog, choice->several->wanted);
    const char *spec = str_join(arena, &lines, ",");
    return room_holds(&choice->several->room, spec) ? spec : NULL;
}

/* Only a program that has listed its cases is given their names in a file. */
static bool can_select(struct arena *arena, const struct batch_request *request)
{
    return request->is_listed || spec_for(arena, &(struct case_choice){.several = request});
}

static void narrow_command(struct arena *arena, str_list *words, const struct case_choice *choice)
{
    const str_list values = shell_values(arena, words);
    const char *spec = spec_for(arena, choice);
    const struct ordering ordering = {choice->only ? ORDER_OWN : choice->ordering.kind,
                                      choice->ordering.seed};
    struct catch2_arguments arguments = catch2_parse(arena, &values);
    arguments.words = words;
    const str_list kept =
        catch2_without(arena, &arguments,
                       overridden_by(ordering) | (spec ? CATCH2_SELECTION | CATCH2_REPORTING : 0U));
    str_list narrowed = {0};
    VEC_PUSH(arena, &narrowed, kept.items[0]);
    if (spec)
        VEC_PUSH(arena, &narrowed, shell_quote(arena, spec));
    str_list_append(arena, &narrowed, &(str_list){kept.items + 1, kept.count - 1, 0});
    add_ordering(arena, &narrowed, arguments.roles, ordering);
    *words = narrowed;
}

/* The name that a spec spells, or NULL if it has a tag, a list or a wildcard. */
static const char *name_in_spec(struct arena *arena, const char *spec)
{
    struct buffer name = buffer_new(arena);
    for (; *spec; spec++) {
        if (*spec == '[' || *spec == ',')
            return NULL;
        spec += *spec == '\\' && spec[1] && strchr("\\,[]\"~", spec[1]);
        buffer_add_char(&name, *spec);
    }
    const char *trimmed = str_trim(arena, name.data);
    return !*trimmed || *trimmed == '*' || str_ends(trimmed, "*") ? NULL : name.data;
}

/* Discovery does not escape all that a spec could take for an operator. Where it has failed to, the
 * test's own name shows what it means. */
static bool read_discovered_test(struct arena *arena, const char *name, const str_list *argv,
                                 struct discovered_test *out)
{
    const struct catch2_arguments arguments = catch2_parse(arena, argv);
    const str_list selection = catch2_words_of(arena, &arguments, CATCH2_SELECTION);
    if (selection.count != 1 || !(arguments.roles & CATCH2_SPEC) ||
        (arguments.roles & CATCH2_QUERY))
        return false;
    const char *spec = selection.items[0];
    out->pattern = name_in_spec(arena, spec);
    out->rest = catch2_without(arena, &arguments, CATCH2_SPEC);
    bool has_operator = *spec == '~' || *spec == '"' || str_starts(spec, "exclude:");
    return out->pattern && (!has_operator || strstr(name, out->pattern));
}

static const struct discovery DISCOVERY = {"catch_discover_tests", .skip_code = ALL_SKIPPED_STATUS,
                                           .read_test = read_discovered_test};

const struct framework catch2_framework = {
    .name = "Catch2",
    .key = "catch2",
    .scope = "Catch::",
    .recognises = recognises,
    .split_name = split_name,
    .needs_listing = true,
    .can_run_unlisted = can_run_unlisted,
    .can_shuffle = true,
    .can_run_nothing = true,
    .debugger_flags = (const char *const[]){"--break", NULL},
    .read_request = read_request,
    .narrow_command = narrow_command,
    .prepare_listing = catch2_prepare_listing,
    .read_listing = catch2_read_listing,
    .prepare_batch = prepare_batch,
    .can_select = can_select,
    .observe = catch2_observe,
    .read_line = catch2_read_line,
    .catch_up = xml_observer_catch_up,
    .conclude = catch2_conclude,
    .discovery = &DISCOVERY,
};
