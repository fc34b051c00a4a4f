#include "shard/partition.h"

#include <string.h>

enum {
    BLOCKS_PER_SHARD = 8,
    /* Bounds the time for placing large pieces, each of which looks at every shard. */
    MOST_PLACEMENT_STEPS = 50 * 1000 * 1000,
};

#define UNPLACED UINT32_MAX

struct partition partition_new(struct arena *arena, size_t count)
{
    return (struct partition){.count = count, .loads = ARENA_ARRAY(arena, uint64_t, count)};
}

void partition_deal(struct partition *partition, piece_list *pieces)
{
    for (size_t first = 0, end; first < pieces->count; first = end) {
        for (end = first;
             end < pieces->count && pieces->items[end].program == pieces->items[first].program;)
            end++;
        size_t blocks = MIN(end - first, BLOCKS_PER_SHARD * partition->count);
        size_t rounds = blocks / partition->count;
        size_t size = end - first;
        size_t at = first;
        for (size_t block = 0; block < blocks; block++) {
            size_t turn = block % partition->count;
            size_t round = block / partition->count;
            size_t share = size / partition->count + (turn < size % partition->count);
            size_t length =
                size == blocks ? 1 : share * (round + 1) / rounds - share * round / rounds;
            for (; length > 0; length--)
                pieces->items[at++].shard = (uint32_t)((partition->next + turn) % partition->count);
        }
        partition->next = (partition->next + size) % partition->count;
    }
}

/* One way to divide: the large pieces placed one by one, and the rest poured in order. */
struct trial {
    const piece_list *pieces;
    size_t count;
    uint32_t *shards;         /* by piece */
    uint64_t *loads;          /* by shard, with the large pieces */
    uint64_t *poured;         /* by shard, with the rest too */
    VEC(uint32_t) * programs; /* by shard: those that its large pieces start */
};

static uint64_t start_in(const struct trial *trial, size_t shard, const struct piece *piece)
{
    VEC_EACH (program, &trial->programs[shard])
        if (*program == piece->program)
            return 0;
    return piece->start;
}

static void place_large(struct arena *arena, struct trial *trial, const struct piece *piece)
{
    size_t best = 0;
    uint64_t best_load = UINT64_MAX;
    for (size_t shard = 0; shard < trial->count; shard++) {
        uint64_t load = trial->loads[shard];
        load += load < best_load && piece->start ? start_in(trial, shard, piece) : 0;
        if (load < best_load) {
            best = shard;
            best_load = load;
        }
    }
    if (best_load > trial->loads[best])
        VEC_PUSH(arena, &trial->programs[best], piece->program);
    trial->loads[best] = best_load + piece->cost;
    trial->shards[piece - trial->pieces->items] = (uint32_t)best;
}

/* Fills one shard after another up to `level`. Says whether everything fits. */
static bool pour(struct trial *trial, uint64_t level, bool keep)
{
    size_t shard = 0;
    uint32_t started = UNPLACED;
    memcpy(trial->poured, trial->loads, trial->count * sizeof *trial->loads);
    for (size_t i = 0; i < trial->pieces->count; i++) {
        const struct piece *piece = &trial->pieces->items[i];
        if (trial->shards[i] != UNPLACED)
            continue;
        uint64_t cost;
        for (;; started = UNPLACED) {
            cost = piece->cost + (started == piece->program ? 0 : start_in(trial, shard, piece));
            if (trial->poured[shard] + cost <= level)
                break;
            if (++shard == trial->count)
                return false;
        }
        trial->poured[shard] += cost;
        started = piece->program;
        if (keep)
            trial->shards[i] = (uint32_t)shard;
    }
    return true;
}

/* Returns the longest load. The level that fits is mostly just above the mean, so the search starts
 * there. */
static uint64_t pour_evenly(struct trial *trial, uint64_t mean)
{
    uint64_t too_low = mean;
    uint64_t fits = mean + mean / 1024 + 1;
    while (!pour(trial, fits, false)) {
        too_low = fits;
        fits += (fits - mean) * 3;
    }
    while (fits - too_low > 1 + fits / 1024) {
        uint64_t level = too_low + (fits - too_low) / 2;
        if (pour(trial, level, false))
            fits = level;
        else
            too_low = level;
    }
    pour(trial, fits, true);
    uint64_t longest = 0;
    for (size_t shard = 0; shard < trial->count; shard++)
        longest = MAX(longest, trial->poured[shard]);
    return longest;
}

static int compare_largest_first(const void *left, const void *right)
{
    const struct piece *a = *(const struct piece *const *)left;
    const struct piece *b = *(const struct piece *const *)right;
    return a->cost != b->cost ? COMPARE(b->cost, a->cost) : COMPARE(a, b);
}

static struct trial try_threshold(struct arena *arena, const struct partition *partition,
                                  const piece_list *pieces, uint64_t threshold)
{
    size_t count = partition->count;
    struct trial trial = {pieces,
                          count,
                          ARENA_ARRAY(arena, uint32_t, pieces->count),
                          arena_copy(arena, partition->loads, count * sizeof *partition->loads),
                          ARENA_ARRAY(arena, uint64_t, count),
                          arena_alloc(arena, count * sizeof *trial.programs)};
    VEC(const struct piece *) large = {0};
    for (size_t i = 0; i < pieces->count; i++) {
        trial.shards[i] = UNPLACED;
        if (pieces->items[i].cost > threshold)
            VEC_PUSH(arena, &large, &pieces->items[i]);
    }
    VEC_SORT(&large, compare_largest_first);
    for (size_t i = 0; i < MIN(large.count, MOST_PLACEMENT_STEPS / count); i++)
        place_large(arena, &trial, large.items[i]);
    return trial;
}

/* Pouring starts the fewest processes, and placing balances best; which wins depends on the sizes.
 */
void partition_balance(struct partition *partition, piece_list *pieces)
{
    static const uint64_t fractions[] = {0, 8, 64};
    struct arena scratch = {0};
    uint64_t work = 0;
    VEC_EACH (piece, pieces)
        work += piece->cost;
    uint64_t mean = work / partition->count;
    struct trial best = {0};
    uint64_t shortest = UINT64_MAX;
    for (size_t i = 0; i < COUNT_OF(fractions); i++) {
        uint64_t threshold = fractions[i] ? mean / fractions[i] : UINT64_MAX;
        struct trial trial = try_threshold(&scratch, partition, pieces, threshold);
        uint64_t longest = pour_evenly(&trial, mean);
        if (i == 0 || longest < shortest) {
            best = trial;
            shortest = longest;
        }
    }
    for (size_t i = 0; i < pieces->count; i++)
        pieces->items[i].shard = best.shards[i];
    memcpy(partition->loads, best.poured, partition->count * sizeof *best.poured);
    arena_free(&scratch);
}
