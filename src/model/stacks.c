#include "model/stacks.h"

static frame_list copy_frames(struct arena *arena, const frame_list *frames)
{
    frame_list copy = {0};
    VEC_EACH (frame, frames)
        VEC_PUSH(arena, &copy,
                 (struct frame){str_copy(arena, frame->function), str_copy(arena, frame->file),
                                frame->line, frame->is_own, str_copy(arena, frame->module)});
    return copy;
}

const struct stacks *stacks_copy(struct arena *arena, const struct stacks *stacks)
{
    if (!stacks)
        return NULL;
    struct stacks *copy = ARENA_NEW(arena, struct stacks);
    VEC_EACH (thread, &stacks->threads)
        VEC_PUSH(arena, &copy->threads,
                 (struct thread_stack){thread->process, thread->thread,
                                       copy_frames(arena, &thread->frames)});
    copy->kernels = copy_frames(arena, &stacks->kernels);
    return copy;
}

const struct frame *stacks_place(const struct stacks *stacks)
{
    if (!stacks || stacks->threads.count == 0)
        return NULL;
    VEC_EACH (frame, &stacks->threads.items[0].frames)
        if (frame->is_own && frame->file && frame->line > 0)
            return frame;
    return NULL;
}

static void add_frames(struct arena *arena, cJSON *array, const frame_list *frames)
{
    VEC_EACH (frame, frames) {
        cJSON *item = json_add_object(arena, array, NULL);
        json_add_string(arena, item, "function", frame->function);
        json_add_string(arena, item, "file", frame->file);
        if (frame->line > 0)
            json_add_number(arena, item, "line", frame->line);
        json_add_string(arena, item, "module", frame->module);
        json_add_flag(arena, item, "own", frame->is_own);
    }
}

void stacks_to_json(struct arena *arena, cJSON *object, const struct stacks *stacks)
{
    if (!stacks)
        return;
    cJSON *threads = stacks->threads.count > 0 ? json_add_array(arena, object, "threads") : NULL;
    VEC_EACH (thread, &stacks->threads) {
        cJSON *item = json_add_object(arena, threads, NULL);
        json_add_number(arena, item, "process", thread->process);
        json_add_number(arena, item, "thread", thread->thread);
        add_frames(arena, json_add_array(arena, item, "frames"), &thread->frames);
    }
    if (stacks->kernels.count > 0)
        add_frames(arena, json_add_array(arena, object, "kernels"), &stacks->kernels);
}

static frame_list read_frames(struct arena *arena, const cJSON *array)
{
    frame_list frames = {0};
    const cJSON *item;
    cJSON_ArrayForEach (item, array)
        VEC_PUSH(arena, &frames,
                 (struct frame){json_string(item, "function"), json_string(item, "file"),
                                (int)json_count(item, "line"), json_flag(item, "own"),
                                json_string(item, "module")});
    return frames;
}

struct stacks *stacks_from_json(struct arena *arena, const cJSON *object)
{
    struct stacks stacks = {.kernels = read_frames(arena, json_get(object, "kernels"))};
    const cJSON *threads = json_get(object, "threads");
    const cJSON *item;
    cJSON_ArrayForEach (item, threads)
        VEC_PUSH(arena, &stacks.threads,
                 (struct thread_stack){(int)json_count(item, "process"),
                                       (int)json_count(item, "thread"),
                                       read_frames(arena, json_get(item, "frames"))});
    bool is_empty = stacks.threads.count + stacks.kernels.count == 0;
    return is_empty ? NULL : arena_copy(arena, &stacks, sizeof stacks);
}
