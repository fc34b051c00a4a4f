#include "framework/pytest/listing.h"

#include "framework/pytest/plugin.h"
#include "framework/pytest/report.h"

struct reader {
    struct arena record_arena;
    struct catalog *catalog;
    bool has_plugin;
    bool is_complete;
};

bool pytest_prepare_listing(struct arena *arena, struct launch *launch,
                            const struct listing_request *request, struct error *err)
{
    const struct pytest_orders orders = {.scratch = request->scratch,
                                         .dialect = request->catalog->dialect,
                                         .lists = true,
                                         .wants_all = request->wants_all,
                                         .is_part = true};
    return pytest_plugin_load(arena, launch, &orders, err);
}

static void read_record(void *context, const char *line, size_t length)
{
    struct reader *self = context;
    struct catalog *catalog = self->catalog;
    arena_reset(&self->record_arena);
    const cJSON *record = pytest_record_parse(&self->record_arena, line, length);
    if (!record)
        return;
    self->has_plugin = true;
    self->is_complete = pytest_record_is(record, "end");
    if (pytest_record_is(record, "session")) {
        pytest_session_keep(catalog, record);
        catalog->has_own_workers = json_flag(record, "has_workers");
        catalog->writes_other_report = json_flag(record, "writes_report");
    } else if (pytest_record_is(record, "case") && json_string(record, "name")) {
        catalog_add(catalog,
                    (struct test_case){.name = json_string(record, "name"),
                                       .tags = json_string(record, "tags"),
                                       .choice = json_flag(record, "taken") ? CHOICE_TAKEN
                                                                            : CHOICE_LEFT_OUT});
    }
}

enum listing_step pytest_read_listing(const struct launch *launch,
                                      const struct listing_request *request, const char *output,
                                      struct error *err)
{
    (void)launch, (void)output;
    struct arena scratch = {0};
    struct reader self = {.catalog = request->catalog};
    struct lines lines = lines_new(&scratch, read_record, &self);
    pytest_report_read(pytest_plugin_report(&scratch, request->scratch), &(size_t){0}, &lines);
    arena_free(&self.record_arena);
    arena_free(&scratch);
    if (self.is_complete && !request->has_failed)
        return LISTING_STEP_DONE;
    /* Naming a plugin that Python cannot find stops pytest, so that is only the second try. */
    if (!self.has_plugin && !request->has_failed && (*request->stage)++ == 0) {
        request->catalog->dialect = PYTEST_NEEDS_PLUGINS_NAMED;
        return LISTING_STEP_AGAIN;
    }
    error_write(err, "%s",
                self.has_plugin ? "pytest ended before it had collected them"
                                : "rtest's plugin did not reach pytest");
    return LISTING_STEP_NO_LIST;
}
