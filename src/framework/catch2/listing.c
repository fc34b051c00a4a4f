#include "framework/catch2/listing.h"

#include "base/number.h"
#include "format/xml_stream.h"
#include "framework/catch2/options.h"
#include "framework/catch2/text_listing.h"
#include "os/fs.h"

enum stage {
    STAGE_ALL,
    STAGE_OWN,
};

struct xml_reader {
    struct catalog *found;
    struct buffer text;
    struct test_case current;
};

bool catch2_is_version_2(const struct image *image)
{
    return image && image_contains(image, "list all/matching test cases", " names only");
}

static const char *report_path(struct arena *arena, const struct listing_request *request)
{
    return str_concat(arena, request->scratch, ".xml", "");
}

bool catch2_prepare_listing(struct arena *arena, struct launch *launch,
                            const struct listing_request *request, struct error *err)
{
    (void)err;
    struct catalog *catalog = request->catalog;
    const struct catch2_arguments arguments = catch2_parse(arena, &launch->argv);
    bool lists_all = *request->stage == STAGE_ALL;
    if (catalog->dialect == CATCH2_UNKNOWN_VERSION)
        catalog->dialect = catch2_is_version_2(image_open(arena, launch->path)) ? CATCH2_VERSION_2
                                                                                : CATCH2_VERSION_3;
    str_list argv = catch2_without(arena, &arguments,
                                   CATCH2_REPORTING | CATCH2_APPEARANCE |
                                       (lists_all ? CATCH2_SELECTION | CATCH2_ORDER : 0U));
    VEC_PUSH(arena, &argv, "--list-tests");
    if (lists_all)
        VEC_PUSH(arena, &argv, "*");
    if (lists_all || !(arguments.roles & CATCH2_ORDER))
        VEC_PUSH(arena, &argv, "--order=decl");
    if (catalog->dialect == CATCH2_VERSION_2) {
        VEC_PUSH(arena, &argv, "--list-test-names-only");
        VEC_PUSH(arena, &argv, "--verbosity=high");
        VEC_PUSH(arena, &argv, "--use-colour=no"); /* mpirun gives its ranks a terminal */
    } else {
        VEC_PUSH(arena, &argv, "--reporter=xml");
        VEC_PUSH(arena, &argv, str_concat(arena, "--out=", report_path(arena, request), ""));
    }
    launch->argv = argv;
    return true;
}

static void on_start(void *context, const char *name, const struct xml_tag *tag)
{
    (void)name, (void)tag;
    buffer_truncate(&((struct xml_reader *)context)->text, 0);
}

static void on_text(void *context, const char *text, size_t length)
{
    buffer_add_bytes(&((struct xml_reader *)context)->text, text, length);
}

static void on_end(void *context, const char *name)
{
    struct xml_reader *reader = context;
    struct arena *arena = reader->found->arena;
    if (str_equal(name, "Name"))
        reader->current = (struct test_case){.name = str_copy(arena, reader->text.data)};
    else if (str_equal(name, "Tags"))
        reader->current.tags = str_copy(arena, reader->text.data);
    else if (str_equal(name, "Line"))
        reader->current.line = (uint32_t)number_leading(reader->text.data);
    else if (str_equal(name, "TestCase") && reader->current.name)
        catalog_add(reader->found, reader->current);
}

static bool read_xml(const char *path, struct catalog *found, struct error *err)
{
    static const struct xml_handlers handlers = {on_start, on_text, on_end};
    struct xml_reader reader = {found, .text = buffer_new(found->arena)};
    struct error ignored;
    bool ok = xml_stream_read(path, &handlers, &reader, &ignored);
    fs_remove(path);
    return ok || FAIL(err, "--list-tests wrote no list");
}

/* Which of them run is up to the command, and to a `main` that has a spec of its own for when the
 * command gives none. */
static enum listing_step take_all(const struct listing_request *request,
                                  const struct catalog *found, unsigned roles)
{
    bool takes_all = request->names_its_cases && !(roles & (CATCH2_SELECTION | CATCH2_UNSURE));
    VEC_EACH (test_case, &found->cases) {
        test_case->choice = takes_all ? CHOICE_TAKEN : CHOICE_LEFT_OUT;
        catalog_add(request->catalog, *test_case);
    }
    /* If that word is a spec, it has narrowed this listing too. */
    request->catalog->narrowing = roles & CATCH2_UNSURE ? NARROWING_NAMES : NARROWING_ANY;
    *request->stage = STAGE_OWN;
    return takes_all ? LISTING_STEP_DONE : LISTING_STEP_AGAIN;
}

enum listing_step catch2_read_listing(const struct launch *launch,
                                      const struct listing_request *request, const char *output,
                                      struct error *err)
{
    struct catalog *catalog = request->catalog;
    struct arena scratch = {0};
    struct catalog found = {.arena = &scratch};
    bool is_version_2 = catalog->dialect == CATCH2_VERSION_2;
    enum listing_step step = LISTING_STEP_NO_LIST;
    if (is_version_2 ? catch2_read_text_listing(output, &found, err)
                     : read_xml(report_path(&scratch, request), &found, err)) {
        step = LISTING_STEP_DONE;
        if (*request->stage == STAGE_ALL)
            step = take_all(request, &found, catch2_parse(&scratch, &launch->argv).roles);
        else
            catalog_mark_taken(catalog, &found);
    } else if (!is_version_2 && strstr(output, CATCH2_MATCHING_HEADING)) {
        /* A wrapper or a shared library hid the version. */
        catalog->dialect = CATCH2_VERSION_2;
        step = LISTING_STEP_AGAIN;
    }
    arena_free(&scratch);
    return step;
}
