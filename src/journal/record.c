#include "journal/record.h"

#include "model/packed_names.h"
#include "model/result_json.h"

static void encode_header(struct arena *arena, cJSON *record, const struct event *event)
{
    const struct job_header *header = &event->header;
    json_add_number(arena, record, "started", header->started);
    tags_to_json(arena, record, "tags", &header->tags);
    json_add_strings(arena, record, "sets", &header->sets);
    json_add_strings(arena, record, "runs", &header->runs);
    json_add_string(arena, record, "testset", header->testset);
    json_add_string(arena, record, "directory", header->directory);
    json_add_string(arena, record, "own_journal", header->own_journal);
    json_add_string(arena, record, "selection", header->selection);
    json_add_string(arena, record, "relative_directory", header->relative_directory);
    json_add_string(arena, record, "commit", header->commit);
    json_add_string(arena, record, "narrowed_by", header->narrowed_by);
    if (header->seed > 0)
        json_add_count(arena, record, "seed", header->seed);
    json_add_flag(arena, record, "partial", header->partial);
    json_add_flag(arena, record, "allows_empty", header->allows_empty);
    json_add_string(arena, record, "fail_on_skip", header->fail_on_skip);
    json_add_flag(arena, record, "build_failed", header->build_failed);
    json_add_flag(arena, record, "history", header->is_history);
    if (header->shard.count > 0) {
        json_add_count(arena, record, "shard", header->shard.index + 1);
        json_add_count(arena, record, "shards", header->shard.count);
    }
    cJSON *projects = header->projects.count ? json_add_array(arena, record, "projects") : NULL;
    VEC_EACH (project, &header->projects) {
        cJSON *item = json_add_object(arena, projects, NULL);
        json_add_string(arena, item, "name", project->name);
        json_add_bool(arena, item, "changed", project->is_changed);
        json_add_bool(arena, item, "affected", project->is_affected);
    }
}

static bool decode_header(struct arena *arena, cJSON *record, struct event *event)
{
    event->header = (struct job_header){
        .started = json_number(record, "started"),
        .tags = tags_from_json(arena, json_get(record, "tags")),
        .sets = json_strings(arena, json_get(record, "sets")),
        .runs = json_strings(arena, json_get(record, "runs")),
        .testset = json_string(record, "testset"),
        .directory = json_string(record, "directory"),
        .own_journal = json_string(record, "own_journal"),
        .selection = json_string(record, "selection"),
        .relative_directory = json_string(record, "relative_directory"),
        .commit = json_string(record, "commit"),
        .narrowed_by = json_string(record, "narrowed_by"),
        .seed = json_count(record, "seed"),
        .partial = json_flag(record, "partial"),
        .allows_empty = json_flag(record, "allows_empty"),
        .fail_on_skip = json_string(record, "fail_on_skip"),
        .build_failed = json_flag(record, "build_failed"),
        .is_history = json_flag(record, "history"),
        .shard = {MAX(json_count(record, "shard"), 1) - 1, json_count(record, "shards")},
    };
    const cJSON *projects = json_get(record, "projects");
    const cJSON *item;
    cJSON_ArrayForEach (item, projects)
        VEC_PUSH(arena, &event->header.projects,
                 (struct project_change){str_or(json_string(item, "name"), ""),
                                         json_flag(item, "changed"), json_flag(item, "affected")});
    const struct shard *shard = &event->header.shard;
    return shard->count <= MOST_SHARDS && shard->index < MAX(shard->count, 1);
}

static void encode_run(struct arena *arena, cJSON *record, const struct event *event)
{
    json_add_count(arena, record, "run_index", event->run.position);
    json_add_string(arena, record, "run", event->run.name);
    json_add_string(arena, record, "ending", event->run.ending);
}

static bool decode_run(struct arena *arena, cJSON *record, struct event *event)
{
    (void)arena;
    event->run = (struct run_event){.position = json_count(record, "run_index"),
                                    .name = json_string(record, "run"),
                                    .ending = json_string(record, "ending")};
    return event->run.name != NULL;
}

static void encode_result(struct arena *arena, cJSON *record, const struct event *event)
{
    const struct result *result = &event->result;
    json_add_count(arena, record, "program_index", result->place.program);
    json_add_count(arena, record, "index", result->place.index);
    json_add_flag(arena, record, "cold", result->cold);
    json_add_flag(arena, record, "vouched", result->vouched);
    json_add_flag(arena, record, "provisional", result->provisional);
    result_to_json(arena, record, result);
}

static bool decode_result(struct arena *arena, cJSON *record, struct event *event)
{
    struct result *result = &event->result;
    unsigned program = json_as_count(json_take(record, "program_index"));
    const cJSON *index = json_take(record, "index");
    bool whole = result_from_json(arena, record, result) && index;
    result->place.program = program;
    result->place.index = json_as_count(index);
    result->cold = json_flag(record, "cold");
    result->vouched = json_flag(record, "vouched");
    result->provisional = json_flag(record, "provisional");
    return whole;
}

static void encode_properties(struct arena *arena, cJSON *record, const struct event *event)
{
    const struct annotation *annotation = &event->annotation;
    json_add_count(arena, record, "run_index", annotation->place.run);
    json_add_count(arena, record, "program_index", annotation->place.program);
    json_add_count(arena, record, "index", annotation->place.index);
    tags_to_json(arena, record, "properties", &annotation->properties);
    json_add_string(arena, record, "value_param", annotation->value_param);
}

static bool decode_properties(struct arena *arena, cJSON *record, struct event *event)
{
    event->annotation =
        (struct annotation){{json_count(record, "run_index"), json_count(record, "program_index"),
                             json_count(record, "index")},
                            tags_from_json_strings(arena, json_get(record, "properties")),
                            json_string(record, "value_param")};
    return json_get(record, "index") != NULL;
}

static void encode_notice(struct arena *arena, cJSON *record, const struct event *event)
{
    json_add_string(arena, record, "verdict", verdict_name(event->notice.verdict));
    json_add_flag(arena, record, "warning", event->notice.warning);
    json_add_flag(arena, record, "in_summary", event->notice.in_summary);
    json_add_flag(arena, record, "all_skipped", event->notice.all_skipped);
    if (event->notice.advice_length > 0)
        json_add_count(arena, record, "advice_length", event->notice.advice_length);
    json_add_string(arena, record, "message", event->notice.message);
    json_add_string(arena, record, "details", event->notice.details);
}

static bool decode_notice(struct arena *arena, cJSON *record, struct event *event)
{
    (void)arena;
    event->notice = (struct notice){.message = json_string(record, "message"),
                                    .details = json_string(record, "details"),
                                    .warning = json_flag(record, "warning"),
                                    .in_summary = json_flag(record, "in_summary"),
                                    .all_skipped = json_flag(record, "all_skipped"),
                                    .advice_length = json_count(record, "advice_length")};
    return verdict_parse(json_string(record, "verdict"), &event->notice.verdict) &&
           event->notice.message;
}

static void encode_excluded(struct arena *arena, cJSON *record, const struct event *event)
{
    json_add_string(arena, record, "reason", event->excluded.reason);
    json_add_count(arena, record, "cases", event->excluded.cases);
    json_add_string(arena, record, "program", event->excluded.program);
    json_add_flag(arena, record, "whole", event->excluded.is_whole);
    if (event->excluded.names.count > 0)
        json_add_strings(arena, record, "names", &event->excluded.names);
}

static bool decode_excluded(struct arena *arena, cJSON *record, struct event *event)
{
    event->excluded = (struct exclusion){
        json_string(record, "reason"), json_count(record, "cases"), json_string(record, "program"),
        json_strings(arena, json_get(record, "names")), json_flag(record, "whole")};
    return event->excluded.reason != NULL;
}

static void encode_executable(struct arena *arena, cJSON *record, const struct event *event)
{
    json_add_string(arena, record, "program", event->executable.program);
    json_add_string(arena, record, "name", event->executable.name);
}

static bool decode_executable(struct arena *arena, cJSON *record, struct event *event)
{
    (void)arena;
    event->executable =
        (struct executable){json_string(record, "program"), json_string(record, "name")};
    return event->executable.program && event->executable.name;
}

static void encode_start_cost(struct arena *arena, cJSON *record, const struct event *event)
{
    const struct start_cost *cost = &event->start_cost;
    json_add_string(arena, record, "program", cost->program);
    json_add_number(arena, record, "total", cost->total);
    json_add_number(arena, record, "warm_up", cost->warm_up);
    json_add_number(arena, record, "queue", cost->queue);
    json_add_count(arena, record, "processes", cost->processes);
    json_add_flag(arena, record, "clashes", cost->clashes);
}

static bool decode_start_cost(struct arena *arena, cJSON *record, struct event *event)
{
    (void)arena;
    event->start_cost =
        (struct start_cost){json_string(record, "program"),  json_number(record, "total"),
                            json_number(record, "warm_up"),  json_number(record, "queue"),
                            json_count(record, "processes"), json_flag(record, "clashes")};
    return event->start_cost.program != NULL;
}

/* A case is one string, and has only the part of its name that the one before it lacks. */
static void encode_times(struct arena *arena, cJSON *record, const struct event *event)
{
    json_add_string(arena, record, "program", event->times.program);
    cJSON *cases = json_add_array(arena, record, "cases");
    const char *previous = "";
    VEC_EACH (entry, &event->times.cases) {
        const struct case_history *known = &entry->known;
        size_t shared = packed_names_shared(previous, entry->name);
        const char *flags =
            str_format(arena, "%s%s%s%s", known->failed ? "f" : "", known->needs_own_gpu ? "g" : "",
                       known->was_contended ? "c" : "", known->was_skipped ? "s" : "");
        json_add_string(arena, cases, NULL,
                        str_format(arena, "%zu %.0f %u%s %s", shared, known->seconds * 1e3,
                                   (unsigned)known->gpu_memory, flags, entry->name + shared));
        previous = entry->name;
    }
}

/* NULL unless the text starts with a number of at most 12 digits. */
static const char *read_digits(const char *text, uint64_t *value)
{
    const char *at = text;
    for (*value = 0; at && str_is_digit(*at) && at < text + 12; at++)
        *value = *value * 10 + (uint64_t)(*at - '0');
    return at == text ? NULL : at;
}

static bool decode_case_time(struct arena *arena, const char *text, const char *previous,
                             struct named_history *out)
{
    uint64_t shared;
    uint64_t milliseconds;
    uint64_t memory;
    text = read_digits(text, &shared);
    text = read_digits(text && *text == ' ' ? text + 1 : NULL, &milliseconds);
    text = read_digits(text && *text == ' ' ? text + 1 : NULL, &memory);
    const char *rest = text ? strchr(text, ' ') : NULL;
    if (!rest || shared > strlen(previous))
        return false;
    size_t flags = (size_t)(rest - text);
    size_t length = strlen(++rest);
    char *name = arena_alloc(arena, shared + length + 1);
    memcpy(name, previous, shared);
    memcpy(name + shared, rest, length + 1);
    *out = (struct named_history){name,
                                  {.seconds = (float)milliseconds / 1000,
                                   .gpu_memory = memory & CASE_HISTORY_MOST_MEMORY,
                                   .needs_own_gpu = memchr(text, 'g', flags),
                                   .was_skipped = memchr(text, 's', flags),
                                   .was_contended = memchr(text, 'c', flags),
                                   .failed = memchr(text, 'f', flags)}};
    return true;
}

static bool decode_times(struct arena *arena, cJSON *record, struct event *event)
{
    struct program_times *times = &event->times;
    *times = (struct program_times){.program = json_string(record, "program")};
    const cJSON *cases = json_get(record, "cases");
    const cJSON *item;
    struct named_history entry = {.name = ""};
    cJSON_ArrayForEach (item, cases) {
        if (!decode_case_time(arena, cJSON_GetStringValue(item), entry.name, &entry))
            return false;
        VEC_PUSH(arena, &times->cases, entry);
    }
    return times->program != NULL;
}

static void encode_division(struct arena *arena, cJSON *record, const struct event *event)
{
    json_add_count(arena, record, "run_index", event->division.run);
    json_add_string(arena, record, "fingerprint", event->division.fingerprint);
    json_add_string(arena, record, "selection", event->division.selection);
    json_add_count(arena, record, "total", event->division.total);
    json_add_count(arena, record, "own", event->division.own);
    json_add_count(arena, record, "empty", event->division.is_empty);
    json_add_count(arena, record, "filter_left_none", event->division.filter_left_none);
}

static bool decode_division(struct arena *arena, cJSON *record, struct event *event)
{
    (void)arena;
    event->division = (struct division){
        .run = json_count(record, "run_index"),
        .fingerprint = json_string(record, "fingerprint"),
        .selection = json_string(record, "selection"),
        .total = json_count(record, "total"),
        .own = json_count(record, "own"),
        .is_empty = json_count(record, "empty") > 0,
        .filter_left_none = json_count(record, "filter_left_none") > 0,
    };
    return event->division.fingerprint != NULL;
}

static void encode_process(struct arena *arena, cJSON *record, const struct event *event)
{
    process_record_to_json(arena, record, &event->process);
}

static bool decode_process(struct arena *arena, cJSON *record, struct event *event)
{
    (void)arena;
    return process_record_from_json(record, &event->process);
}

static void encode_footer(struct arena *arena, cJSON *record, const struct event *event)
{
    json_add_number(arena, record, "seconds", event->footer.seconds);
    if (event->footer.signal)
        json_add_number(arena, record, "signal", event->footer.signal);
    if (event->footer.cache.is_known) {
        json_add_count(arena, record, "cache_hits", event->footer.cache.hits);
        json_add_count(arena, record, "cache_requests", event->footer.cache.requests);
    }
}

static bool decode_footer(struct arena *arena, cJSON *record, struct event *event)
{
    (void)arena;
    event->footer = (struct job_footer){json_number(record, "seconds"),
                                        (int)json_count(record, "signal"),
                                        {json_get(record, "cache_requests") != NULL,
                                         json_count(record, "cache_hits"),
                                         json_count(record, "cache_requests")},
                                        false};
    return true;
}

static const struct {
    const char *type;
    void (*encode)(struct arena *, cJSON *, const struct event *);
    bool (*decode)(struct arena *, cJSON *, struct event *);
} codecs[] = {
    [EVENT_JOB_STARTED] = {"rtest-journal", encode_header, decode_header},
    [EVENT_RUN_STARTED] = {"run", encode_run, decode_run},
    [EVENT_RESULT] = {"result", encode_result, decode_result},
    [EVENT_PROPERTIES] = {"properties", encode_properties, decode_properties},
    [EVENT_NOTICE] = {"notice", encode_notice, decode_notice},
    [EVENT_EXCLUDED] = {"excluded", encode_excluded, decode_excluded},
    [EVENT_EXECUTABLE] = {"executable", encode_executable, decode_executable},
    [EVENT_START_COST] = {"start-cost", encode_start_cost, decode_start_cost},
    [EVENT_TIMES] = {"times", encode_times, decode_times},
    [EVENT_DIVISION] = {"division", encode_division, decode_division},
    [EVENT_PROCESS] = {"process", encode_process, decode_process},
    [EVENT_RUN_FINISHED] = {"run-end", encode_run, decode_run},
    [EVENT_JOB_FINISHED] = {"end", encode_footer, decode_footer},
};

char *record_encode(struct arena *arena, const struct event *event, size_t records_before)
{
    if (event->kind >= COUNT_OF(codecs))
        return NULL;
    cJSON *record = json_add_object(arena, NULL, NULL);
    if (event->kind == EVENT_JOB_STARTED)
        json_add_count(arena, record, "version", JOURNAL_VERSION);
    json_add_string(arena, record, "type", codecs[event->kind].type);
    codecs[event->kind].encode(arena, record, event);
    if (event->kind == EVENT_JOB_FINISHED)
        json_add_count(arena, record, "records", records_before);
    return json_print(arena, record);
}

enum record_reading record_decode(struct arena *arena, cJSON *record, struct event *out)
{
    const char *type = cJSON_GetStringValue(json_take(record, "type"));
    for (size_t kind = 0; kind < COUNT_OF(codecs); kind++) {
        if (str_equal(type, codecs[kind].type)) {
            out->kind = (enum event_kind)kind;
            return codecs[kind].decode(arena, record, out) ? RECORD_EVENT : RECORD_DAMAGED;
        }
    }
    return type ? RECORD_UNKNOWN : RECORD_DAMAGED;
}
