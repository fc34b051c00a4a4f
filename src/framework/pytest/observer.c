#include "framework/pytest/observer.h"

#include "base/bytes.h"
#include "framework/pytest/report.h"
#include "framework/pytest/traceback.h"
#include "os/fs.h"

enum {
    NO_TESTS_STATUS = 5
};

struct pytest_observer {
    struct observer base;
    struct arena *arena;
    struct arena record_arena;
    struct lines records;
    size_t offset; /* in the report */

    bool has_plugin;
    bool has_collected;
    struct conclusion conclusion;
    struct pytest_traceback at_crash;  /* from the console */
    struct pytest_traceback at_signal; /* from the report */

    bool shows_session; /* the console has pytest's heading */
    bool shows_totals;  /* and its last line */
    bool shows_stop;    /* or its banner for a session that ends early */
};

static void update_open_case(struct observer *base)
{
    base->open_case = base->open_cases.count > 0 ? base->open_cases.items[0].name : NULL;
    base->activity++;
}

static void start_case(struct pytest_observer *self, const char *name)
{
    VEC_PUSH(
        self->arena, &self->base.open_cases,
        (struct open_case){.name = str_copy(self->arena, name), .order = ++self->base.started});
    update_open_case(&self->base);
}

/* Returns the order of its start, or 0 if it had none. */
static size_t close_case(struct pytest_observer *self, const char *name)
{
    size_t order = 0;
    size_t kept = 0;
    VEC_EACH (open, &self->base.open_cases) {
        if (order == 0 && str_equal(open->name, name))
            order = open->order;
        else
            self->base.open_cases.items[kept++] = *open;
    }
    self->base.open_cases.count = kept;
    self->base.ended += order > 0;
    update_open_case(&self->base);
    return order;
}

static void tell_result(struct pytest_observer *self, const cJSON *record, const char *name)
{
    struct arena *arena = &self->record_arena;
    const struct observer_sink *sink = &self->base.sink;
    struct outcome outcome = {
        .name = name,
        .status = STATUS_FAILED,
        .seconds = MAX(json_number(record, "seconds"), 0),
        .reason = json_string(record, "reason"),
        .output = json_string(record, "output"),
        .order = close_case(self, name),
        .properties = tags_from_json_strings(arena, json_get(record, "properties")),
    };
    status_parse(str_or(json_string(record, "status"), ""), &outcome.status);
    outcome.is_unprinted = !status_is_failure(outcome.status);
    const cJSON *remarks = json_get(record, "remarks");
    const cJSON *remark;
    cJSON_ArrayForEach (remark, remarks)
        outcome_add_message(arena, &outcome, json_string(remark, "file"),
                            (int)json_count(remark, "line"),
                            str_or(json_string(remark, "message"), ""));
    /* The first telling shows a failure at once. The second is judged when the process is over. */
    outcome.provisional = status_is_failure(outcome.status);
    self->conclusion.failed |= outcome.provisional;
    if (outcome.provisional)
        sink->tell(sink->context, &outcome);
    outcome.provisional = false;
    sink->tell(sink->context, &outcome);
}

static void end_session(struct pytest_observer *self, const cJSON *record)
{
    struct conclusion *conclusion = &self->conclusion;
    const char *failure = json_string(record, "failure");
    conclusion->completed = true;
    conclusion->gave_up = conclusion->is_to_stay_stopped = json_flag(record, "gave_up");
    conclusion->empty_status = json_flag(record, "is_empty") ? NO_TESTS_STATUS : 0;
    conclusion->failed |= failure != NULL;
    if (failure)
        VEC_PUSH(
            self->arena, &conclusion->outside,
            (struct outcome){.status = STATUS_FAILED, .message = str_copy(self->arena, failure)});
}

static void read_record(void *context, const char *line, size_t length)
{
    struct pytest_observer *self = context;
    arena_reset(&self->record_arena);
    const cJSON *record = pytest_record_parse(&self->record_arena, line, length);
    if (!record) {
        pytest_traceback_read(&self->at_signal, line, length);
        return;
    }
    /* The process has lived on, so any stacks were those of a child. */
    self->at_signal = (struct pytest_traceback){.arena = self->arena};
    self->has_plugin = self->base.is_live = true;
    const char *name = json_string(record, "name");
    if (name && pytest_record_is(record, "start")) {
        start_case(self, name);
    } else if (name && pytest_record_is(record, "result")) {
        tell_result(self, record, name);
    } else if (pytest_record_is(record, "session")) {
        self->conclusion.began = true;
        self->conclusion.completed = false; /* a wrapper may start several */
        if (self->base.expected.catalog)
            pytest_session_keep(self->base.expected.catalog, record);
    } else if (pytest_record_is(record, "seed")) {
        double seed = json_number(record, "value");
        self->base.seed = seed > 0 && seed <= UINT32_MAX ? (uint32_t)seed : 0;
    } else if (pytest_record_is(record, "collected")) {
        self->has_collected = true;
        self->base.announced = json_count(record, "count");
    } else if (pytest_record_is(record, "refused")) {
        self->conclusion.began = self->base.started > 0;
    } else if (pytest_record_is(record, "end")) {
        end_session(self, record);
    }
}

struct observer *pytest_observe(struct arena *arena)
{
    struct pytest_observer *self = ARENA_NEW(arena, struct pytest_observer);
    self->arena = self->at_crash.arena = self->at_signal.arena = arena;
    self->records = lines_new(arena, read_record, self);
    arena_adopt(arena, &self->record_arena);
    return &self->base;
}

/* The last line reads "==== 1 failed, 2 passed in 0.03s ====", with colours anywhere in it. */
struct line_parts pytest_read_line(struct observer *observer, const char *line, size_t length)
{
    struct pytest_observer *self = (struct pytest_observer *)observer;
    pytest_traceback_read(&self->at_crash, line, length);
    if (!self->has_plugin) {
        bool is_heading = bytes_find(line, length, "= test session starts =");
        bool has_time = bytes_find(line, length, "s =") || bytes_find(line, length, ") =") ||
                        bytes_find(line, length, "s\x1b") || bytes_find(line, length, ")\x1b");
        self->shows_session |= is_heading;
        self->shows_totals =
            !is_heading && (self->shows_totals || (has_time && bytes_find(line, length, "= ") &&
                                                   bytes_find(line, length, " in ")));
        self->shows_stop |= bytes_find(line, length, "! _pytest.outcomes.Exit: ") != NULL;
    }
    return (struct line_parts){length, length};
}

void pytest_catch_up(struct observer *observer)
{
    struct pytest_observer *self = (struct pytest_observer *)observer;
    if (observer->expected.report)
        fs_feed_lines(observer->expected.report, &self->offset, &self->records);
}

static struct conclusion conclude_from_console(const struct pytest_observer *self)
{
    bool has_left = self->shows_session && (!self->shows_totals || self->shows_stop);
    return (struct conclusion){.began = has_left,
                               .completed = self->shows_totals && !has_left,
                               .is_opaque = !has_left,
                               .is_out_of_reach = true,
                               .has_unseen_cases = true};
}

static struct outcome describe_open_case(const struct pytest_observer *self)
{
    const struct stacks *stacks =
        self->at_signal.stacks.threads.count > 0 ? &self->at_signal.stacks : &self->at_crash.stacks;
    const struct frame *place = stacks_place(stacks);
    const struct open_case *blamed = self->base.open_cases.items;
    VEC_EACH (open, &self->base.open_cases)
        blamed = open->name == self->base.open_case ? open : blamed;
    return (struct outcome){.name = blamed->name,
                            .order = blamed->order,
                            .stacks = stacks->threads.count > 0 ? stacks : NULL,
                            .file = place ? place->file : NULL,
                            .line = place ? place->line : 0};
}

struct conclusion pytest_conclude(struct observer *observer, const char *report)
{
    struct pytest_observer *self = (struct pytest_observer *)observer;
    if (report)
        fs_feed_lines(report, &self->offset, &self->records);
    if (!self->has_plugin)
        return conclude_from_console(self);
    struct conclusion conclusion = self->conclusion;
    conclusion.itemised = true;
    if (self->base.open_cases.count > 0) {
        conclusion.completed = false;
        conclusion.open = describe_open_case(self);
    } else if (conclusion.began && !self->has_collected) {
        conclusion.phase = "the collection of its cases";
    }
    return conclusion;
}
