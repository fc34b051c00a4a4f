#include "task/level.h"

#include "base/arena.h"

/* One measurement covers about a fifth of a second, which one large allocation can fill. */
static const double LASTING_SECONDS = 0.4;
static const double FALL_SECONDS = 1;
/* Longer, since a new process needs some time to show what it adds. */
static const double RISE_SECONDS = 2;

void level_update(struct level *level, bool is_saturated, size_t contenders, size_t workers,
                  double now)
{
    size_t limit = level->limit;
    level->calm = is_saturated ? level->calm : now;
    if (now >= level->calm + LASTING_SECONDS) {
        level->saturated = now;
        if (limit == 0 || (limit > contenders && limit > LOWEST_LEVEL))
            limit = contenders;
        else if (now >= level->changed + FALL_SECONDS && contenders <= limit)
            limit -= limit / 4;
        limit = MAX(limit, LOWEST_LEVEL);
    } else if (limit > 0 && now >= MAX(level->changed, level->saturated) + RISE_SECONDS) {
        limit = limit + limit / 2 < workers ? limit + limit / 2 : 0;
    }
    level->changed = limit != level->limit ? now : level->changed;
    level->limit = limit;
}

void level_start_low(struct level *level, double now)
{
    level->limit = LOWEST_LEVEL;
    level->changed = now;
}
