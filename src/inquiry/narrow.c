#include "inquiry/narrow.h"

struct search {
    struct arena *arena;
    const struct narrower *narrower;
    index_list open;   /* with `needed`, they show the effect */
    index_list needed; /* they come after those */
};

static index_list with_needed(const struct search *self, size_t open)
{
    index_list list = index_list_copy(self->arena, &(index_list){self->open.items, open, 0});
    VEC_EACH (item, &self->needed)
        VEC_PUSH(self->arena, &list, *item);
    return list;
}

/* Cuts `open` to its shortest start that will do, so that its last item is needed. */
static bool cut_open(struct search *self)
{
    for (size_t too_few = 0; self->open.count - too_few > 1;) {
        size_t span = self->open.count - too_few;
        size_t count = MIN(MIN(self->narrower->width, NARROW_WIDEST), span - 1);
        size_t lengths[NARROW_WIDEST];
        index_list lists[NARROW_WIDEST];
        bool shows[NARROW_WIDEST];
        for (size_t i = 0; i < count; i++) {
            lengths[i] = too_few + span * (i + 1) / (count + 1);
            lists[i] = with_needed(self, lengths[i]);
        }
        if (!self->narrower->test(self->narrower->context, lists, count, shows))
            return false;
        for (size_t i = 0; i < count && lengths[i] < self->open.count; i++)
            *(shows[i] ? &self->open.count : &too_few) = lengths[i];
    }
    return true;
}

static bool test_one(const struct search *self, index_list list, bool *shows)
{
    return self->narrower->test(self->narrower->context, &list, 1, shows);
}

/* An item can have been needed only to make up for another, which is gone now. */
static bool drop_needless(struct search *self)
{
    for (size_t at = 1; self->needed.count > 1 && at < self->needed.count;) {
        index_list rest = {0};
        bool shows;
        for (size_t i = 0; i < self->needed.count; i++)
            if (i != at)
                VEC_PUSH(self->arena, &rest, self->needed.items[i]);
        if (!test_one(self, rest, &shows))
            return false;
        self->needed = shows ? rest : self->needed;
        at = shows ? 0 : at + 1;
    }
    return true;
}

bool narrow(struct arena *arena, const struct narrower *narrower, index_list *items)
{
    struct search self = {arena, narrower, .open = *items};
    bool ok = true;
    while (ok && self.open.count > 0 && (ok = cut_open(&self))) {
        self.needed = with_needed(
            &(struct search){arena, .open = {VEC_LAST(&self.open), 1, 0}, .needed = self.needed},
            1);
        bool suffices = false;
        if (--self.open.count > 0)
            ok = test_one(&self, self.needed, &suffices);
        self.open.count = suffices ? 0 : self.open.count;
    }
    ok = ok && drop_needless(&self);
    *items = with_needed(&self, self.open.count);
    return ok;
}
