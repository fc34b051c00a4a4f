#include "framework/doctest/selection.h"

#include "base/buffer.h"
#include "base/map.h"
#include "framework/spelling.h"
#include "os/env.h"

struct index {
    size_t count;
    bool *has_exact_name;
};

struct name_list {
    struct buffer option;
    size_t count;
    bool is_exact;
};

static const char *own_name(const struct test_case *test_case)
{
    return test_case->name + test_case->suite;
}

static const struct index *index_of(struct catalog *catalog)
{
    struct index *index = catalog->adapter_index;
    size_t count = catalog->cases.count;
    if (index && index->count == count)
        return index;
    index = catalog->adapter_index = ARENA_NEW(catalog->arena, struct index);
    *index = (struct index){count, ARENA_ARRAY(catalog->arena, bool, count)};
    struct arena scratch = {0};
    struct map bearers = {0};
    VEC_EACH (test_case, &catalog->cases)
        ++*map_counter(&scratch, &bearers, str_lower(&scratch, own_name(test_case)));
    for (size_t i = 0; i < count; i++) {
        const char *name = own_name(&catalog->cases.items[i]);
        index->has_exact_name[i] = *name && !strpbrk(name, "*?") && room_keeps_letters(name) &&
                                   !name[spelling_plain_length(name)] &&
                                   *map_counter(&scratch, &bearers, str_lower(&scratch, name)) == 1;
    }
    arena_free(&scratch);
    return index;
}

const char *doctest_pattern_for(struct arena *arena, const char *name)
{
    struct buffer pattern = buffer_new(arena);
    for (size_t mark; *name; name += MAX(mark, 1)) {
        mark = spelling_mark_length(name);
        if (mark > 0 || *name == '*' || !room_keeps_letters((char[]){*name, '\0'}))
            buffer_add(&pattern, mark > 0 ? "*" : "?");
        else
            buffer_printf(&pattern, "%s%c", *name == ',' || *name == '\\' ? "\\" : "", *name);
    }
    return pattern.length > 0 ? pattern.data : "*";
}

/* Of the cases from `first` to `last` whose wanted[i] equals `takes`. */
static struct name_list list_names(struct arena *arena, const struct batch_request *request,
                                   const size_t range[2], bool takes)
{
    struct catalog *catalog = request->catalog;
    const bool *wanted = request->wanted;
    size_t longest = room_left(&request->room);
    const struct index *index = index_of(catalog);
    struct name_list list = {buffer_new(arena), .is_exact = true};
    buffer_add(&list.option, takes ? "--dt-test-case=" : "--dt-test-case-exclude=");
    for (size_t i = range[0]; i <= range[1] && list.option.length <= longest; i++) {
        if (wanted[i] != takes || catalog->cases.items[i].is_absent)
            continue;
        buffer_add(&list.option, list.count++ > 0 ? "," : "");
        buffer_add(&list.option, doctest_pattern_for(arena, own_name(&catalog->cases.items[i])));
        list.is_exact &= index->has_exact_name[i];
    }
    list.is_exact &= room_holds(&request->room, list.option.data);
    return list;
}

struct doctest_selection doctest_select(struct arena *arena, const struct batch_request *request)
{
    struct catalog *catalog = request->catalog;
    const bool *wanted = request->wanted;
    struct doctest_selection selection = {0};
    size_t range[2] = {SIZE_MAX, 0};
    size_t count = 0;
    for (size_t i = 0; i < catalog->cases.count; i++) {
        count += wanted[i];
        range[0] = wanted[i] ? MIN(range[0], i) : range[0];
        range[1] = wanted[i] ? i : range[1];
    }
    if (count == 0) {
        VEC_PUSH(arena, &selection.options, "--dt-test-case-exclude=*");
        return selection;
    }
    const struct name_list holes = list_names(arena, request, range, false);
    const struct name_list names = list_names(arena, request, range, true);
    bool is_whole =
        catalog->narrowing < NARROWING_NAMES && request->ordering.kind != ORDER_SHUFFLED;
    selection.is_range = is_whole && holes.is_exact && (holes.count < count || !names.is_exact);
    /* Of a part of the cases, or of shuffled ones, nothing better than their names can be said. */
    selection.is_exact = selection.is_range || names.is_exact ||
                         (!is_whole && room_holds(&request->room, names.option.data));
    VEC_PUSH(arena, &selection.options, "--dt-no-skip");
    if (!selection.is_range) {
        VEC_PUSH(arena, &selection.options, names.option.data);
        return selection;
    }
    /* A range counts only the cases that the filters leave. */
    VEC_PUSH(arena, &selection.options, str_format(arena, "--dt-first=%zu", range[0] + 1));
    VEC_PUSH(arena, &selection.options, str_format(arena, "--dt-last=%zu", range[0] + count));
    if (holes.count > 0)
        VEC_PUSH(arena, &selection.options, holes.option.data);
    return selection;
}
