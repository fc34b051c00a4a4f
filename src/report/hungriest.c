#include "report/hungriest.h"

enum {
    MOST_RESULTS = 5,
    MIB_PER_GIB = 1024,
};

static uint32_t memory_of(const struct result *result)
{
    return result_detail(result)->gpu_memory;
}

static int compare_memory(const void *left, const void *right)
{
    const struct result *a = *(const struct result *const *)left;
    const struct result *b = *(const struct result *const *)right;
    return memory_of(a) != memory_of(b) ? COMPARE(memory_of(b), memory_of(a))
                                        : strcmp(a->name, b->name);
}

result_refs hungriest_find(struct arena *arena, const struct report *report)
{
    result_refs all = {0};
    VEC_EACH (job, &report->jobs)
        VEC_EACH (result, &(*job)->results)
            if (memory_of(result) >= MIB_PER_GIB)
                VEC_PUSH(arena, &all, result);
    VEC_SORT(&all, compare_memory);
    result_refs chosen = {0};
    str_list titles = {0};
    for (size_t i = 0; i < all.count && chosen.count < MOST_RESULTS; i++) {
        str_list_add_once(arena, &titles, result_title(arena, all.items[i]));
        if (titles.count > chosen.count)
            VEC_PUSH(arena, &chosen, all.items[i]);
    }
    return chosen;
}

const char *hungriest_amount(struct arena *arena, const struct result *result)
{
    return str_format(arena, "%.1f GiB", (double)memory_of(result) / MIB_PER_GIB);
}
