#include "model/process_record.h"

#include <stdlib.h>

#include "base/buffer.h"

static const char *const kind_names[] = {"tests", "listing", "experiment"};
static const char *const order_names[] = {NULL, "own", "shuffled"};

void process_record_to_json(struct arena *arena, cJSON *object, const struct process_record *record)
{
    json_add_string(arena, object, "kind", kind_names[record->kind]);
    json_add_count(arena, object, "run_index", record->place.run);
    json_add_count(arena, object, "program_index", record->place.program);
    json_add_string(arena, object, "program", record->program);
    json_add_string(arena, object, "framework", record->framework);
    json_add_string(arena, object, "build", record->build);
    json_add_count(arena, object, "worker", record->worker);
    json_add_number(arena, object, "started", record->started);
    json_add_number(arena, object, "seconds", record->seconds);
    json_add_number(arena, object, "start_up", record->start_up);
    json_add_number(arena, object, "case_seconds", record->case_seconds);
    json_add_string(arena, object, "log", record->log);
    json_add_string(arena, object, "captured", record->captured);
    json_add_string(arena, object, "cases", record->cases);
    json_add_string(arena, object, "failed", record->failed);
    json_add_flag(arena, object, "clean", record->is_clean);
    json_add_flag(arena, object, "recheck", record->is_recheck);
    json_add_string(arena, object, "order", order_names[record->ordering.kind]);
    if (record->ordering.seed > 0)
        json_add_count(arena, object, "seed", record->ordering.seed);
}

bool process_record_from_json(const cJSON *object, struct process_record *out)
{
    size_t kind = str_find(kind_names, COUNT_OF(kind_names), json_string(object, "kind"));
    size_t order = str_find(order_names, COUNT_OF(order_names), json_string(object, "order"));
    double seed = json_number(object, "seed");
    *out = (struct process_record){
        .kind = (enum process_kind)MIN(kind, PROCESS_EXPERIMENT),
        .place = {json_count(object, "run_index"), json_count(object, "program_index"), 0},
        .program = json_string(object, "program"),
        .framework = json_string(object, "framework"),
        .build = json_string(object, "build"),
        .worker = (uint16_t)json_count(object, "worker"),
        .started = json_number(object, "started"),
        .seconds = json_number(object, "seconds"),
        .start_up = json_number(object, "start_up"),
        .case_seconds = json_number(object, "case_seconds"),
        .log = json_string(object, "log"),
        .captured = json_string(object, "captured"),
        .cases = json_string(object, "cases"),
        .failed = json_string(object, "failed"),
        .is_clean = json_flag(object, "clean"),
        .is_recheck = json_flag(object, "recheck"),
        .ordering = {order < COUNT_OF(order_names) ? (enum order_kind)order : ORDER_OWN,
                     seed > 0 && seed <= UINT32_MAX ? (uint32_t)seed : 0},
    };
    return out->program != NULL;
}

struct process_record process_record_copy(struct arena *arena, const struct process_record *record)
{
    struct process_record copy = *record;
    const char **texts[] = {&copy.program, &copy.framework, &copy.log,  &copy.captured,
                            &copy.cases,   &copy.failed,    &copy.build};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = str_copy(arena, *texts[i]);
    return copy;
}

const char *indices_format(struct arena *arena, const index_list *indices)
{
    struct buffer text = buffer_new(arena);
    for (size_t first = 0, last; first < indices->count; first = last + 1) {
        for (last = first; last + 1 < indices->count; last++)
            if (indices->items[last + 1] != indices->items[last] + 1)
                break;
        buffer_printf(&text, "%s%zu", first > 0 ? "," : "", indices->items[first]);
        if (last > first)
            buffer_printf(&text, "-%zu", indices->items[last]);
    }
    return text.length > 0 ? text.data : NULL;
}

index_list indices_parse(struct arena *arena, const char *text, size_t limit)
{
    index_list indices = {0};
    for (char *end; text && str_is_digit(*text); text = *end == ',' ? end + 1 : NULL) {
        size_t first = strtoul(text, &end, 10);
        size_t last = *end == '-' && str_is_digit(end[1]) ? strtoul(end + 1, &end, 10) : first;
        for (size_t index = first; index <= last && index < limit && indices.count < limit; index++)
            VEC_PUSH(arena, &indices, index);
    }
    return indices;
}
