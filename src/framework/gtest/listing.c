#include "framework/gtest/listing.h"

#include "format/filter.h"
#include "framework/gtest/flags.h"
#include "framework/gtest/gtest.h"
#include "framework/gtest/report.h"
#include "os/env.h"
#include "os/fs.h"

#include <string.h>

enum stage {
    STAGE_FIRST, /* the command's own cases; or all, where its filter can be applied here instead */
    STAGE_NOTHING, /* by a variable that selects nothing, which a `main` that sets the filter undoes
                    */
    STAGE_OWN,     /* the command's own cases after all */
    STAGE_PROBE,   /* all but one of those, or else that one */
};

enum {
    /* GoogleTest tries each pattern on each case, which can take longer than running them. */
    MOST_CHEAP_PATTERNS = 32
};

struct list {
    struct catalog *catalog;
    size_t registered;
};

/* The cases that a later listing is to leave out, by its argument and by its flag file. */
struct probes {
    const char *by_argument;
    const char *by_file;
};

bool gtest_links_stock_main(const struct image *image)
{
    return image_contains(image, "libgtest", "_main") ||
           image_contains(image, "libgmock", "_main") ||
           (image_imports_main(image) &&
            (image_contains(image, "gtest", "_main") || image_contains(image, "gmock", "_main")));
}

/* Whether nothing but the launch selects the cases. */
static bool selects_as_told(const struct launch *launch, const struct listing_request *request)
{
    if (request->has_unknown_launcher)
        return false;
    struct arena scratch = {0};
    const struct image *image = launch->path ? image_open(&scratch, launch->path) : NULL;
    bool is_stock =
        image && (image_imports_main(image) ? gtest_links_stock_main(image)
                                            : image_contains(image, "Running main() ", "from "));
    arena_free(&scratch);
    return is_stock;
}

static bool has_costly_filter(const struct launch *launch)
{
    struct arena scratch = {0};
    const struct filter filter =
        filter_split(&scratch, str_or(gtest_setting(&scratch, launch, "filter"), ""));
    arena_free(&scratch);
    return filter.positive.count + filter.negative.count > MOST_CHEAP_PATTERNS;
}

static bool has_oversized_filter(const struct launch *launch, const struct listing_request *request)
{
    return framework_has_oversized_filter(&gtest_framework, launch, &request->room);
}

/* Whether the first listing is of all cases, so that rtest applies the command's filter. */
static bool is_filter_replaced(const struct launch *launch, const struct listing_request *request)
{
    return has_costly_filter(launch) || has_oversized_filter(launch, request);
}

bool gtest_can_run_unlisted(const struct launch *launch, struct catalog *catalog)
{
    (void)catalog;
    return !has_costly_filter(launch);
}

/* A flag file is tried only if a batch could need one. */
static struct probes choose_probes(const struct listing_request *request)
{
    const struct catalog *catalog = request->catalog;
    struct probes probes = {0};
    size_t size = 0;
    VEC_EACH (test_case, &catalog->cases) {
        const char *name = test_case->name;
        size += strlen(name) + 1;
        if (probes.by_file || !filter_can_exclude(name) || !room_keeps_letters(name) ||
            str_equal(name, probes.by_argument))
            continue;
        probes.by_file = probes.by_argument ? name : NULL;
        probes.by_argument = str_or(probes.by_argument, name);
    }
    bool needs_file = catalog->narrowing == NARROWING_ANY && size > room_left(&request->room) / 2;
    probes.by_file = needs_file ? probes.by_file : NULL;
    return probes;
}

static bool set_probing_filter(struct arena *arena, struct launch *launch,
                               const struct listing_request *request, struct error *err)
{
    const struct probes probes = choose_probes(request);
    const char *filter = !probes.by_argument ? "*"
                         : request->catalog->narrowing == NARROWING_NAMES
                             ? filter_pattern_for(arena, probes.by_argument)
                             : str_concat(arena, "*-", probes.by_argument, "");
    gtest_set_filter(arena, launch, filter, true);
    return !probes.by_file ||
           gtest_add_filter_file(arena, launch, str_concat(arena, filter, ":", probes.by_file),
                                 request->scratch, err);
}

static bool has_filter_argument(const struct launch *launch)
{
    VEC_EACH (argument, &launch->argv)
        if (gtest_flag_value(*argument, "filter"))
            return true;
    return false;
}

/* In the way in which the command gives its filter, since a `main` may heed only one of them. It
 * may also add its own exclusions to a filter that has nothing else, and will get no later chance
 * if that is too long. */
static void select_all(struct arena *arena, struct launch *launch,
                       const struct listing_request *request)
{
    bool only_excludes = has_oversized_filter(launch, request) &&
                         str_starts(str_or(gtest_setting(arena, launch, "filter"), ""), "-");
    if (has_filter_argument(launch))
        gtest_set_filter(arena, launch, only_excludes ? "-" : "*", true);
    else
        env_set(arena, &launch->env, GTEST_FILTER_VARIABLE, "*");
}

bool gtest_prepare_listing(struct arena *arena, struct launch *launch,
                           const struct listing_request *request, struct error *err)
{
    launch->argv = env_copy(arena, &launch->argv);
    launch->env = env_copy(arena, &launch->env);
    gtest_clear_sharding(arena, launch);
    /* A `main` that drops its arguments would run every case. */
    env_set(arena, &launch->env, "GTEST_REPEAT", "0");
    VEC_PUSH(arena, &launch->argv, GTEST_FLAG_PREFIX "list_tests");
    /* The text listing cannot be told from what main prints around it. */
    gtest_set(arena, launch, "output", str_format(arena, "xml:%s.xml", request->scratch), true);
    enum stage stage = *request->stage;
    if (stage == STAGE_PROBE)
        return set_probing_filter(arena, launch, request, err);
    if (stage == STAGE_FIRST && selects_as_told(launch, request)) {
        gtest_set_filter(arena, launch, "*", true);
    } else if (stage == STAGE_FIRST && is_filter_replaced(launch, request)) {
        select_all(arena, launch, request);
    } else if (stage == STAGE_NOTHING) {
        launch->argv = gtest_without_filter(arena, &launch->argv);
        env_set(arena, &launch->env, GTEST_FILTER_VARIABLE, "rtest selects nothing");
    }
    return true;
}

static bool is_disabled(const char *name)
{
    const char *dot = strchr(name, '.');
    return str_starts(name, "DISABLED_") || strstr(name, "/DISABLED_") ||
           (dot && str_starts(dot + 1, "DISABLED_"));
}

static void add_listed(void *context, const struct gtest_entry *entry)
{
    struct list *list = context;
    list->registered = entry->registered;
    const struct outcome *listed = &entry->outcome;
    if (listed->name)
        catalog_add(list->catalog, (struct test_case){listed->name, listed->type_param,
                                                      .value_param = listed->value_param,
                                                      .disabled = is_disabled(listed->name)});
}

static bool read_list(const struct listing_request *request, const char *output, struct list *into,
                      struct error *err)
{
    const char *path = str_format(into->catalog->arena, "%s.xml", request->scratch);
    bool ok = output && (fs_exists(path) || FAIL(err, "it exited without writing a list")) &&
              gtest_report_read(path, add_listed, into, err);
    fs_remove(path);
    return ok;
}

static size_t count_named(const struct catalog *catalog, const char *name)
{
    size_t count = 0;
    VEC_EACH (test_case, &catalog->cases)
        count += str_equal(test_case->name, name);
    return count;
}

static bool is_probe(const struct probes *probes, const struct test_case *test_case)
{
    return str_equal(test_case->name, probes->by_argument) ||
           str_equal(test_case->name, probes->by_file);
}

/* Adds the cases that the command leaves out, unless `all` lacks one that it runs. */
static bool merge(struct catalog *own, const struct catalog *all, const struct probes *probes)
{
    struct catalog merged = {
        .arena = own->arena, .narrowing = own->narrowing, .has_own_main = true};
    const struct test_case *taken = own->cases.items;
    size_t next = 0;
    VEC_EACH (test_case, &all->cases) {
        size_t match = next;
        while (match < own->cases.count && is_probe(probes, &taken[match]))
            match++;
        bool is_taken = match < own->cases.count && str_equal(test_case->name, taken[match].name);
        for (; is_taken && next <= match; next++)
            VEC_PUSH(merged.arena, &merged.cases, taken[next]);
        if (!is_taken && !is_probe(probes, test_case))
            catalog_add(&merged, (struct test_case){test_case->name, test_case->type_param,
                                                    .value_param = test_case->value_param,
                                                    .disabled = test_case->disabled,
                                                    .choice = CHOICE_LEFT_OUT});
    }
    for (; next < own->cases.count && is_probe(probes, &taken[next]); next++)
        VEC_PUSH(merged.arena, &merged.cases, taken[next]);
    if (next < own->cases.count)
        return false;
    *own = merged;
    return true;
}

/* The catalog's `narrowing` is what this listing has tried. `listed` is NULL if it gave no list. */
static enum listing_step judge_probe(const struct listing_request *request,
                                     const struct catalog *listed)
{
    struct catalog *catalog = request->catalog;
    const struct probes probes = choose_probes(request);
    size_t named = listed ? count_named(listed, probes.by_argument) : 0;
    if (catalog->narrowing == NARROWING_NAMES) {
        catalog->narrowing =
            named > 0 && named == listed->cases.count ? NARROWING_NAMES : NARROWING_NONE;
        return LISTING_STEP_DONE;
    }
    if (!listed || named > 0) {
        catalog->narrowing = !listed && probes.by_file ? NARROWING_ARGUMENT : NARROWING_NAMES;
        return LISTING_STEP_AGAIN;
    }
    if (count_named(listed, probes.by_file) > 0)
        catalog->narrowing = NARROWING_ARGUMENT;
    if (!merge(catalog, listed, &probes))
        catalog->narrowing = NARROWING_PATTERNS;
    return LISTING_STEP_DONE;
}

static void mark_as_taken(struct catalog *catalog)
{
    VEC_EACH (test_case, &catalog->cases)
        test_case->choice = CHOICE_TAKEN;
}

/* For a `main` that does something with the filter. One that is too long for an argument may not
 * reach it, and so is left to rtest. */
static enum listing_step look_closer(const struct launch *launch,
                                     const struct listing_request *request)
{
    struct catalog *catalog = request->catalog;
    if (has_oversized_filter(launch, request)) {
        *request->stage = STAGE_PROBE;
        return LISTING_STEP_AGAIN;
    }
    bool has_own_cases = *request->stage == STAGE_OWN || !has_costly_filter(launch);
    if (has_own_cases)
        mark_as_taken(catalog);
    else
        *catalog = (struct catalog){.arena = catalog->arena};
    *request->stage = has_own_cases ? STAGE_PROBE : STAGE_OWN;
    return LISTING_STEP_AGAIN;
}

static enum listing_step read_trial(const struct launch *launch,
                                    const struct listing_request *request, const char *output,
                                    struct error *err)
{
    struct arena scratch = {0};
    struct catalog listed = {.arena = &scratch};
    bool has_list = read_list(request, output, &(struct list){.catalog = &listed}, err);
    enum listing_step step = LISTING_STEP_DONE;
    if (*request->stage == STAGE_PROBE)
        step = judge_probe(request, has_list ? &listed : NULL);
    else if (!has_list || listed.cases.count > 0)
        step = look_closer(launch, request);
    arena_free(&scratch);
    return step;
}

enum listing_step gtest_read_listing(const struct launch *launch,
                                     const struct listing_request *request, const char *output,
                                     struct error *err)
{
    struct list list = {.catalog = request->catalog};
    output = request->has_failed ? NULL : output;
    if (*request->stage == STAGE_NOTHING || *request->stage == STAGE_PROBE)
        return read_trial(launch, request, output, err);
    if (!read_list(request, output, &list, err))
        return LISTING_STEP_NO_LIST;
    if (selects_as_told(launch, request))
        return LISTING_STEP_DONE;
    list.catalog->has_own_main = true;
    if (*request->stage == STAGE_OWN || list.registered == 0 ||
        list.catalog->cases.count < list.registered)
        return look_closer(launch, request);
    bool is_replaced = is_filter_replaced(launch, request);
    if (!is_replaced)
        mark_as_taken(list.catalog);
    /* A lone case either runs or gets no process, so what `main` does with a filter is no matter.
     */
    if (list.registered == 1 && !is_replaced)
        return LISTING_STEP_DONE;
    /* The first batch can show whether its filter gets through. But only another listing shows
     * whether `main` looks at an argument that this one has replaced. */
    if (!request->wants_all && !request->has_unknown_launcher &&
        !(is_replaced && has_filter_argument(launch))) {
        list.catalog->narrowing = NARROWING_ARGUMENT;
        list.catalog->may_ignore_filter = true;
        return LISTING_STEP_DONE;
    }
    *request->stage = STAGE_NOTHING;
    return LISTING_STEP_AGAIN;
}
