#include "framework/boost_test/listing.h"

#include "framework/boost_test/options.h"
#include "framework/boost_test/tree.h"
#include "os/fs.h"

enum {
    LISTING_LIMIT = 256 * 1024 * 1024
};

/* What a unit hands down to those inside it. */
struct ancestry {
    const char *prefix;
    const char *tags;
    size_t first_case; /* the position in the catalog */
};

static const char *path_of(struct arena *arena, const struct listing_request *request)
{
    return str_concat(arena, request->scratch, ".dot", "");
}

/* The command's own logs are dropped, since Boost.Test would empty their files. */
bool boost_prepare_listing(struct arena *arena, struct launch *launch,
                           const struct listing_request *request, struct error *err)
{
    (void)err;
    const char *added[] = {"--list_content=DOT",
                           str_concat(arena, "--report_sink=", path_of(arena, request), "")};
    boost_change(arena, launch, BOOST_LOGGING | BOOST_REPORT_SINK | BOOST_QUERY,
                 &(str_list){added, COUNT_OF(added), 0});
    return true;
}

/* Returns an entry for each unit, and one more for the end. */
static struct ancestry *add_cases(struct arena *scratch, struct catalog *catalog,
                                  const boost_tree *tree)
{
    struct ancestry *all = ARENA_ARRAY(scratch, struct ancestry, tree->count + 1);
    index_list *expected_failures = catalog->adapter_index = ARENA_NEW(catalog->arena, index_list);
    all[0] = (struct ancestry){"", "", 0};
    for (size_t at = 1; at < tree->count; at++) {
        const struct boost_unit *unit = &tree->items[at];
        const struct ancestry *parent = &all[unit->parent];
        const char *name =
            str_concat(scratch, parent->prefix, unit->name, unit->is_case ? "" : "/");
        all[at] = (struct ancestry){name, parent->tags, catalog->cases.count};
        VEC_EACH (label, &unit->labels)
            all[at].tags = str_format(scratch, "%s[%s]", all[at].tags, *label);
        if (!unit->is_case)
            continue;
        catalog_add(catalog, (struct test_case){.name = name, .tags = all[at].tags});
        VEC_PUSH(catalog->arena, expected_failures, unit->expected_failures);
    }
    all[tree->count].first_case = catalog->cases.count;
    return all;
}

static struct case_range cases_of(const boost_tree *tree, const struct ancestry *all, size_t unit)
{
    return (struct case_range){all[unit].first_case, all[tree->items[unit].end].first_case};
}

/* Without a filter, a disabled case gets a result that says so. But a program that has no other
 * fails, which only a start of it shows. */
static void mark_choice(struct catalog *catalog, const boost_tree *tree, bool has_filter)
{
    struct test_case *test_case = catalog->cases.items;
    bool reports_disabled = !has_filter && tree->items[0].is_enabled;
    VEC_EACH (unit, tree) {
        if (!unit->is_case)
            continue;
        test_case->choice = unit->is_enabled || reports_disabled ? CHOICE_TAKEN : CHOICE_LEFT_OUT;
        test_case->disabled = reports_disabled && !unit->is_enabled;
        test_case++;
    }
}

static void take_tree(struct arena *scratch, struct catalog *catalog, const boost_tree *tree,
                      const str_list *filters)
{
    const struct ancestry *all = add_cases(scratch, catalog, tree);
    for (size_t at = 0; at < tree->count; at++)
        VEC_EACH (needed, &tree->items[at].needs)
            catalog_add_dependency(catalog, (struct dependency){cases_of(tree, all, at),
                                                                cases_of(tree, all, *needed)});
    boost_tree_filter(scratch, tree, filters);
    mark_choice(catalog, tree, filters->count > 0);
    catalog->narrowing = NARROWING_ARGUMENT;
}

enum listing_step boost_read_listing(const struct launch *launch,
                                     const struct listing_request *request, const char *output,
                                     struct error *err)
{
    (void)output;
    struct arena scratch = {0};
    const char *path = path_of(&scratch, request);
    struct buffer text = buffer_new(&scratch);
    bool is_read = fs_read(path, LISTING_LIMIT, &text, err);
    buffer_drop_returns(&text);
    const boost_tree tree = is_read ? boost_tree_read(&scratch, text.data) : (boost_tree){0};
    const str_list filters = boost_values(&scratch, launch, BOOST_RUN_TEST);
    if (tree.count > 0)
        take_tree(&scratch, request->catalog, &tree, &filters);
    else
        error_write(err, "it holds Boost.Test, but --list_content gave no test tree");
    fs_remove(path);
    arena_free(&scratch);
    return tree.count > 0 ? LISTING_STEP_DONE : LISTING_STEP_NO_LIST;
}

size_t boost_expected_failures(const struct catalog *catalog, size_t position)
{
    const index_list *counts = catalog ? catalog->adapter_index : NULL;
    return counts && position < counts->count ? counts->items[position] : 0;
}
