#include "report/tally.h"

struct tally_row *tally_add(struct tally *tally, const char *key, size_t count, const void *item)
{
    struct tally_row *row = map_get(&tally->by_key, key);
    if (!row) {
        row = ARENA_NEW(tally->arena, struct tally_row);
        *row = (struct tally_row){.key = key, .first = item, .order = tally->rows.count};
        map_put(tally->arena, &tally->by_key, key, row);
        VEC_PUSH(tally->arena, &tally->rows, row);
    }
    row->count += count;
    return row;
}

static int compare_rows(const void *left, const void *right)
{
    const struct tally_row *a = *(const struct tally_row *const *)left;
    const struct tally_row *b = *(const struct tally_row *const *)right;
    return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->order, b->order);
}

void tally_sort(struct tally *tally)
{
    VEC_SORT(&tally->rows, compare_rows);
}
