#include "report/html_stacks.h"

#include "base/buffer.h"

struct encoder {
    struct html_stacks *known;
    struct arena *arena; /* of the block */
    cJSON *block;
    struct arena *scratch;
    struct buffer frame_key;
    struct buffer stack_key;
};

/* Threads with the same stack. */
struct crowd {
    const struct thread_stack *first;
    size_t stack;
    size_t threads;
    size_t processes;
};

static cJSON *table_of(struct encoder *self, const char *name)
{
    cJSON *table = cJSON_GetObjectItemCaseSensitive(self->block, name);
    return table ? table : json_add_array(self->arena, self->block, name);
}

static size_t number_frame(struct encoder *self, const struct frame *frame)
{
    struct arena *arena = self->arena;
    buffer_truncate(&self->frame_key, 0);
    buffer_printf(&self->frame_key, "%d %d %s\n%s\n%s", frame->is_own, frame->line,
                  str_or(frame->function, ""), str_or(frame->file, ""), str_or(frame->module, ""));
    size_t *number = map_counter(self->known->arena, &self->known->frames, self->frame_key.data);
    if (*number == 0) {
        *number = self->known->frames.count;
        cJSON *item = json_add_object(arena, table_of(self, "frames"), NULL);
        json_add_string(arena, item, "name", frame_short_function(arena, frame));
        json_add_string(arena, item, "function", frame->function);
        json_add_string(arena, item, "file", frame->file);
        json_add_number(arena, item, "line", frame->line);
        json_add_string(arena, item, "module", frame->module);
        json_add_flag(arena, item, "own", frame->is_own);
    }
    return *number - 1;
}

static size_t number_stack(struct encoder *self, const frame_list *frames)
{
    buffer_truncate(&self->stack_key, 0);
    buffer_add(&self->stack_key, "frames");
    VEC_EACH (frame, frames)
        buffer_printf(&self->stack_key, " %zu", number_frame(self, frame));
    size_t *number = map_counter(self->known->arena, &self->known->stacks, self->stack_key.data);
    if (*number == 0) {
        *number = self->known->stacks.count;
        cJSON *item = json_add_array(self->arena, table_of(self, "stacks"), NULL);
        VEC_EACH (frame, frames)
            json_add_count(self->arena, item, NULL, number_frame(self, frame));
    }
    return *number - 1;
}

/* The first thread is the one that matters, so it joins no others. */
static void add_threads(struct encoder *self, cJSON *rows, const struct stacks *stacks)
{
    struct arena *scratch = self->scratch;
    VEC(struct crowd *) crowds = {0};
    struct map by_stack = {0};
    struct map members = {0};
    VEC_EACH (thread, &stacks->threads) {
        size_t stack = number_stack(self, &thread->frames);
        const char *key = crowds.count == 0 ? "first" : str_format(scratch, "%zu", stack);
        struct crowd *crowd = map_get(&by_stack, key);
        if (!crowd) {
            crowd = ARENA_NEW(scratch, struct crowd);
            *crowd = (struct crowd){.first = thread, .stack = stack};
            map_put(scratch, &by_stack, key, crowd);
            VEC_PUSH(scratch, &crowds, crowd);
        }
        const char *member = str_format(scratch, "%s %d", key, thread->process);
        crowd->threads++;
        crowd->processes += (*map_counter(scratch, &members, member))++ == 0;
    }
    VEC_EACH (each, &crowds) {
        const struct crowd *crowd = *each;
        cJSON *row = json_add_array(self->arena, rows, NULL);
        json_add_count(self->arena, row, NULL, crowd->stack);
        json_add_count(self->arena, row, NULL, crowd->threads);
        json_add_count(self->arena, row, NULL, crowd->processes);
        json_add_number(self->arena, row, NULL, crowd->first->thread);
        json_add_number(self->arena, row, NULL, crowd->first->process);
    }
}

void html_stacks_add(struct html_stacks *known, struct arena *arena, cJSON *block, cJSON *detail,
                     const struct stacks *stacks)
{
    if (!stacks)
        return;
    struct arena scratch = {0};
    struct encoder self = {
        known, arena, block, &scratch, buffer_new(&scratch), buffer_new(&scratch)};
    add_threads(&self, json_add_array(arena, detail, "threads"), stacks);
    json_add_count(arena, detail, "kernels", number_stack(&self, &stacks->kernels));
    arena_free(&scratch);
}
