#include "framework/doctest/listing.h"

#include "base/number.h"
#include "format/xml_stream.h"
#include "framework/doctest/options.h"
#include "os/fs.h"

enum stage {
    STAGE_ALL,
    STAGE_OWN,
};

static const char *report_path(struct arena *arena, const struct listing_request *request)
{
    return str_concat(arena, request->scratch, ".xml", "");
}

bool doctest_prepare_listing(struct arena *arena, struct launch *launch,
                             const struct listing_request *request, struct error *err)
{
    (void)err;
    bool lists_all = *request->stage == STAGE_ALL;
    launch->argv =
        doctest_without(arena, &launch->argv,
                        DOCTEST_REPORTING | (lists_all ? DOCTEST_SELECTION | DOCTEST_ORDER : 0U));
    if (lists_all)
        VEC_PUSH(arena, &launch->argv, "--dt-no-skip");
    VEC_PUSH(arena, &launch->argv, "--dt-list-test-cases");
    VEC_PUSH(arena, &launch->argv, "--dt-reporters=xml");
    VEC_PUSH(arena, &launch->argv, str_concat(arena, "--dt-out=", report_path(arena, request), ""));
    return true;
}

/* Only a listing gives a case its suite as an attribute. A run's report does not. */
static void on_start(void *context, const char *name, const struct xml_tag *tag)
{
    struct catalog *found = context;
    struct arena *arena = found->arena;
    const char *skipped = xml_tag_attribute(tag, arena, "skipped");
    if (!str_equal(name, "TestCase") || !skipped)
        return;
    const char *suite = str_or(xml_tag_attribute(tag, arena, "testsuite"), "");
    const char *prefix = str_concat(arena, suite, *suite ? "." : "", "");
    catalog_add(
        found,
        (struct test_case){
            .name =
                str_concat(arena, prefix, str_or(xml_tag_attribute(tag, arena, "name"), ""), ""),
            .line = (uint32_t)number_leading(str_or(xml_tag_attribute(tag, arena, "line"), "")),
            .suite = (uint16_t)strlen(prefix),
            .disabled = str_equal(skipped, "true")});
}

/* Whether a case with skip() runs is up to the command, and to what its `main` adds to that. */
static enum listing_step take_all(const struct listing_request *request,
                                  const struct catalog *found, bool has_selection)
{
    bool takes_all = !has_selection;
    VEC_EACH (test_case, &found->cases)
        takes_all &= !test_case->disabled;
    VEC_EACH (test_case, &found->cases) {
        test_case->choice = takes_all ? CHOICE_TAKEN : CHOICE_LEFT_OUT;
        catalog_add(request->catalog, *test_case);
    }
    request->catalog->narrowing = NARROWING_ARGUMENT;
    *request->stage = STAGE_OWN;
    return takes_all ? LISTING_STEP_DONE : LISTING_STEP_AGAIN;
}

/* Where nothing but skip() keeps a case from running, it gets a result that says so. */
static void take_own(struct catalog *catalog, const struct catalog *found, bool has_selection)
{
    catalog_mark_taken(catalog, found);
    VEC_EACH (test_case, &catalog->cases)
        if (test_case->disabled && !has_selection)
            test_case->choice = CHOICE_TAKEN;
}

enum listing_step doctest_read_listing(const struct launch *launch,
                                       const struct listing_request *request, const char *output,
                                       struct error *err)
{
    static const struct xml_handlers handlers = {.start = on_start};
    (void)output;
    struct arena scratch = {0};
    struct catalog found = {.arena = &scratch};
    const char *path = report_path(&scratch, request);
    bool has_selection = doctest_value(&launch->argv, DOCTEST_NAMES | DOCTEST_FILTER);
    bool is_first = *request->stage == STAGE_ALL;
    enum listing_step step = LISTING_STEP_DONE;
    if (!xml_stream_read(path, &handlers, &found, err) || (is_first && found.cases.count == 0)) {
        error_write(err, "it holds doctest, but --dt-list-test-cases gave no case");
        step = LISTING_STEP_NO_LIST;
    } else if (is_first) {
        step = take_all(request, &found, has_selection);
    } else {
        take_own(request->catalog, &found, has_selection);
    }
    fs_remove(path);
    arena_free(&scratch);
    return step;
}
