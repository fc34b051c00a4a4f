#include "model/result_json.h"
#include "model/case_tags.h"

static void add_detail(struct arena *arena, cJSON *object, const struct detail *detail)
{
    json_add_string(arena, object, "message", detail->message);
    json_add_string(arena, object, "sanitizer_report", detail->sanitizer_report);
    json_add_flag(arena, object, "outside", detail->is_foreign);
    json_add_string(arena, object, "file", detail->file);
    if (detail->line > 0)
        json_add_number(arena, object, "line", detail->line);
    stacks_to_json(arena, object, detail->stacks);
    json_add_string(arena, object, "reason", detail->reason);
    json_add_string(arena, object, "culprit", detail->culprit);
    json_add_string(arena, object, "cause", flaky_cause_name(detail->cause));
    json_add_string(arena, object, "log", detail->log);
    json_add_string(arena, object, "inner_journal", detail->inner_journal);
    json_add_string(arena, object, "reproduce", detail->reproduce);
    json_add_string(arena, object, "replay", detail->replay);
    if (detail->rounds > 0) {
        json_add_count(arena, object, "rounds", detail->rounds);
        json_add_count(arena, object, "failed_rounds", detail->failed_rounds);
    }
    json_add_string(arena, object, "output", detail->output);
    if (detail->seed > 0)
        json_add_count(arena, object, "seed", detail->seed);
    if (detail->gpu_memory > 0)
        json_add_count(arena, object, "gpu_memory", detail->gpu_memory);
    if (detail->contention > 0)
        json_add_number(arena, object, "contention", detail->contention);
    json_add_flag(arena, object, "needs_own_gpu", detail->needs_own_gpu);
    if (detail->properties.count > 0)
        tags_to_json(arena, object, "properties", &detail->properties);
    cJSON *attempts = detail->attempts.count ? json_add_array(arena, object, "attempts") : NULL;
    VEC_EACH (attempt, &detail->attempts) {
        cJSON *item = json_add_object(arena, attempts, NULL);
        json_add_string(arena, item, "status", status_name(attempt->status));
        if (!attempt->is_untimed)
            json_add_number(arena, item, "seconds", attempt->seconds);
        json_add_string(arena, item, "message", attempt->message);
        json_add_string(arena, item, "output", attempt->output);
        if (attempt->worker) {
            json_add_count(arena, item, "worker", attempt->worker);
            json_add_number(arena, item, "started", attempt->started);
        }
    }
}

void result_to_json(struct arena *arena, cJSON *object, const struct result *result)
{
    json_add_string(arena, object, "run", result->run);
    json_add_string(arena, object, "program", result->program);
    json_add_string(arena, object, "name", result->name);
    json_add_string(arena, object, "status", status_name(result->status));
    if (!result->is_untimed)
        json_add_number(arena, object, "seconds", result->seconds);
    if (result->reused > 0)
        json_add_count(arena, object, "reused", result->reused);
    json_add_count(arena, object, "run_index", result->place.run);
    if (result->worker) {
        json_add_count(arena, object, "worker", result->worker);
        json_add_number(arena, object, "started", result->started);
    }
    json_add_string(arena, object, "type_param", result->type_param);
    json_add_string(arena, object, "value_param", result->value_param);
    case_tags_to_json(arena, object, result->tags);
    json_add_string(arena, object, "device", result->device);
    json_add_flag(arena, object, "case",
                  result->is_case && str_equal(result->name, result->program));
    json_add_flag(arena, object, "refused", result->refused);
    json_add_flag(arena, object, "planned", result->planned);
    json_add_flag(arena, object, "quarantined", result->quarantined);
    if (result->detail)
        add_detail(arena, object, result->detail);
}

static const struct detail *read_detail(struct arena *arena, const cJSON *object,
                                        enum status status)
{
    struct detail detail = {
        .message = json_string(object, "message"),
        .sanitizer_report = json_string(object, "sanitizer_report"),
        .is_foreign = json_flag(object, "outside"),
        .file = json_string(object, "file"),
        .reason = json_string(object, "reason"),
        .output = json_string(object, "output"),
        .inner_journal = json_string(object, "inner_journal"),
        .rounds = json_count(object, "rounds"),
        .failed_rounds = json_count(object, "failed_rounds"),
        .seed = (uint32_t)MIN(MAX(json_number(object, "seed"), 0), UINT32_MAX),
        .gpu_memory = json_count(object, "gpu_memory"),
        .contention = (float)json_number(object, "contention"),
        .needs_own_gpu = json_flag(object, "needs_own_gpu"),
        .properties = tags_from_json_strings(arena, json_get(object, "properties")),
    };
    const cJSON *attempts = json_get(object, "attempts");
    if (detail_is_empty(&detail) && !detail.file && !detail.output && !attempts)
        return NULL;
    detail.line = (int)json_count(object, "line");
    detail.stacks = stacks_from_json(arena, object);
    detail.culprit = json_string(object, "culprit");
    detail.cause = flaky_cause_named(json_string(object, "cause"));
    /* A journal without causes had only these two. */
    if (status == STATUS_FLAKY && !json_get(object, "cause"))
        detail.cause = detail.culprit ? CAUSE_VICTIM : CAUSE_RETRY;
    detail.log = json_string(object, "log");
    detail.reproduce = json_string(object, "reproduce");
    detail.replay = json_string(object, "replay");
    const cJSON *item;
    cJSON_ArrayForEach (item, attempts) {
        struct attempt attempt = {STATUS_FAILED,
                                  json_number(item, "seconds"),
                                  json_string(item, "message"),
                                  json_string(item, "output"),
                                  json_number(item, "started"),
                                  (uint16_t)json_count(item, "worker"),
                                  !json_get(item, "seconds")};
        status_parse(json_string(item, "status"), &attempt.status);
        VEC_PUSH(arena, &detail.attempts, attempt);
    }
    return arena_copy(arena, &detail, sizeof detail);
}

bool result_from_json(struct arena *arena, cJSON *object, struct result *out)
{
    enum status status = STATUS_NOT_RUN;
    *out = (struct result){0};
    out->run = cJSON_GetStringValue(json_take(object, "run"));
    out->program = cJSON_GetStringValue(json_take(object, "program"));
    out->name = cJSON_GetStringValue(json_take(object, "name"));
    bool known = status_parse(cJSON_GetStringValue(json_take(object, "status")), &status);
    const cJSON *measured = json_take(object, "seconds");
    double seconds = json_as_number(measured);
    out->is_untimed = !measured;
    out->status = (uint8_t)status;
    out->seconds = MAX(seconds, 0);
    out->place.run = json_as_count(json_take(object, "run_index"));
    out->worker = (uint16_t)json_as_count(json_take(object, "worker"));
    out->started = (float)json_as_number(json_take(object, "started"));
    if (status == STATUS_PASSED)
        out->reused = (uint32_t)MIN(MAX(json_number(object, "reused"), 0), UINT32_MAX);
    out->type_param = json_string(object, "type_param");
    out->value_param = json_string(object, "value_param");
    out->tags = case_tags_from_json(arena, object);
    out->device = json_string(object, "device");
    out->quarantined = json_flag(object, "quarantined");
    out->is_case = !str_equal(out->name, out->program) || json_flag(object, "case");
    if (status != STATUS_PASSED || json_get(object, "properties") ||
        json_get(object, "gpu_memory") || json_get(object, "needs_own_gpu") ||
        json_get(object, "rounds") || json_get(object, "inner_journal")) {
        out->detail = read_detail(arena, object, status);
        out->refused = json_flag(object, "refused");
        out->planned = json_flag(object, "planned");
    }
    return known && out->run && out->program && out->name;
}
