#include "framework/catch2/listing.h"

#include "base/number.h"
#include "format/xml_stream.h"
#include "framework/catch2/options.h"
#include "framework/catch2/text_listing.h"
#include "os/fs.h"

enum stage {
    STAGE_FIRST,  /* the command's own cases, unless each process names its cases */
    STAGE_OTHERS, /* all of them */
};

enum {
    /* Catch2 tries each name of a spec on each case. Beyond this many, that costs more than the
     * listing which lets a prefix stand for several names. */
    MOST_NAMED_CASES = 500
};

struct xml_reader {
    struct catalog *found;
    struct buffer text;
    struct test_case current;
};

enum catch2_version catch2_version_of(const struct image *image)
{
    if (!image)
        return CATCH2_UNKNOWN_VERSION;
    if (image_contains(image, "list all/matching test cases", " names only"))
        return CATCH2_VERSION_2;
    return image_contains(image, "Catch2 test ", "executable") ||
                   image_contains(image, "libCatch2", ".so") ||
                   image_contains(image, "libCatch2d", ".so") ||
                   image_contains(image, "Catch2", ".dll") ||
                   image_contains(image, "Catch2d", ".dll")
               ? CATCH2_VERSION_3
               : CATCH2_UNKNOWN_VERSION;
}

static bool lists_all_cases(const struct listing_request *request, unsigned roles)
{
    return *request->stage == STAGE_OTHERS ||
           (request->names_its_cases && !(roles & (CATCH2_SELECTION | CATCH2_UNSURE)));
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
    bool lists_all = lists_all_cases(request, arguments.roles);
    if (catalog->dialect == CATCH2_UNKNOWN_VERSION)
        catalog->dialect = catch2_version_of(image_open(arena, launch->path)) == CATCH2_VERSION_2
                               ? CATCH2_VERSION_2
                               : CATCH2_VERSION_3;
    str_list argv = catch2_without(arena, &arguments,
                                   CATCH2_REPORTING | CATCH2_APPEARANCE |
                                       (lists_all ? CATCH2_SELECTION | CATCH2_ORDER : 0U));
    VEC_PUSH(arena, &argv, "--list-tests");
    if (lists_all)
        VEC_PUSH(arena, &argv, "*");
    if (lists_all || !(arguments.roles & CATCH2_ORDER))
        VEC_PUSH(arena, &argv, "--order=decl");
    /* Shards add up to the whole only if all of them shuffle alike. */
    if ((arguments.roles & CATCH2_SHARD) && !(arguments.roles & CATCH2_SEED))
        VEC_PUSH(arena, &argv, "--rng-seed=1");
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

/* Which cases run is up to the command, and to a `main` that has a spec of its own for when the
 * command gives none. So only the first listing says that. */
static enum listing_step take(const struct listing_request *request, const struct catalog *found,
                              unsigned roles)
{
    struct catalog *catalog = request->catalog;
    const struct catalog own = *catalog;
    bool is_first = *request->stage == STAGE_FIRST;
    bool has_all = lists_all_cases(request, roles);
    /* If that word is a spec, it has narrowed the second listing too. */
    bool knows_all = has_all && !(roles & CATCH2_UNSURE);
    *catalog = (struct catalog){.arena = own.arena,
                                .narrowing = knows_all ? NARROWING_ANY : NARROWING_NAMES,
                                .dialect = own.dialect};
    VEC_EACH (test_case, &found->cases) {
        test_case->choice = is_first ? CHOICE_TAKEN : CHOICE_LEFT_OUT;
        catalog_add(catalog, *test_case);
    }
    catalog_mark_taken(catalog, &own);
    *request->stage = STAGE_OTHERS;
    bool needs_all =
        request->wants_all || request->names_its_cases || found->cases.count > MOST_NAMED_CASES;
    return !has_all && needs_all ? LISTING_STEP_AGAIN : LISTING_STEP_DONE;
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
        step = take(request, &found, catch2_parse(&scratch, &launch->argv).roles);
    } else if (!is_version_2 && catch2_find_text_listing(output)) {
        /* A wrapper or a shared library hid the version. */
        catalog->dialect = CATCH2_VERSION_2;
        step = LISTING_STEP_AGAIN;
    }
    arena_free(&scratch);
    return step;
}
