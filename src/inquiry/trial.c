#include "inquiry/trial.h"

#include <stdlib.h>

static sighting_list copy_sightings(struct arena *arena, const sighting_list *sightings)
{
    size_t count = sightings->count;
    sighting_list copy = {ARENA_ARRAY(arena, struct sighting, count), count, count};
    for (size_t i = 0; i < count; i++) {
        copy.items[i] = sightings->items[i];
        if (!copy.items[i].outcome)
            continue;
        const struct outcome outcome = outcome_copy(arena, copy.items[i].outcome);
        copy.items[i].outcome = arena_copy(arena, &outcome, sizeof outcome);
    }
    return copy;
}

static int compare_indices(const void *a, const void *b)
{
    return COMPARE((*(const struct sighting *const *)a)->index,
                   (*(const struct sighting *const *)b)->index);
}

struct trial trial_copy(struct arena *arena, const struct trial *trial)
{
    struct trial copy = *trial;
    copy.asked.cases = index_list_copy(arena, &trial->asked.cases);
    copy.cases = copy_sightings(arena, &trial->cases);
    copy.own = copy_sightings(arena, &trial->own);
    copy.reason = str_copy(arena, trial->reason);
    copy.by_index = ARENA_ARRAY(arena, const struct sighting *, copy.cases.count);
    for (size_t i = 0; i < copy.cases.count; i++)
        copy.by_index[i] = &copy.cases.items[i];
    vec_sort((void *)copy.by_index, copy.cases.count, sizeof *copy.by_index, compare_indices);
    return copy;
}

const struct sighting *trial_find(const struct trial *trial, size_t index)
{
    const struct sighting *wanted = &(struct sighting){.index = index};
    const struct sighting **found =
        trial->cases.count == 0
            ? NULL
            : (const struct sighting **)bsearch((void *)&wanted, (void *)trial->by_index,
                                                trial->cases.count, sizeof *found, compare_indices);
    return found ? *found : NULL;
}

const struct sighting *trial_find_failed_case(const struct trial *trial)
{
    VEC_EACH (sighting, &trial->cases)
        if (status_is_failure(sighting->status))
            return sighting;
    return NULL;
}

const struct sighting *trial_find_pass(const struct trial *trial)
{
    const struct sighting *pass = NULL;
    VEC_EACH (own, &trial->own)
        pass = own->status == STATUS_PASSED ? own : pass;
    VEC_EACH (sighting, &trial->cases)
        pass = sighting->status == STATUS_PASSED ? sighting : pass;
    return pass;
}

index_list trial_cases(struct arena *arena, const struct trial *trial, size_t count)
{
    index_list cases = {0};
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(arena, &cases, trial->cases.items[i].index);
    return cases;
}

struct experiment trial_with_cases(const struct trial *trial, index_list cases, enum role role)
{
    return (struct experiment){cases, .ordering = trial->asked.ordering, .role = role};
}

struct experiment trial_again(const struct trial *trial, enum role role)
{
    struct experiment again = trial_with_cases(trial, trial->asked.cases, role);
    again.is_whole = trial->asked.is_whole;
    again.is_own_order = trial->asked.is_own_order;
    return again;
}

bool trial_is_complete(const struct trial *trial)
{
    return trial->is_over && !trial->is_void && !trial->was_interrupted &&
           (trial->reach == REACH_END || trial->reach == REACH_WHOLE ||
            trial->reach == REACH_OPTED_OUT);
}

bool trial_hides_passes(const struct trial *trial)
{
    return trial->reach == REACH_WHOLE && trial->own.count > 0 && trial_find_failed_case(trial);
}

/* A known failure outside the cases is the very status that nothing else could explain. */
bool trial_is_clean(const struct trial *trial)
{
    return trial_is_complete(trial) && !trial_find_failed_case(trial) &&
           !sightings_have_bad(&trial->own);
}

bool sighting_is_bad(const struct sighting *sighting)
{
    return sighting && status_is_failure(sighting->status) && !sighting->is_known;
}

bool sighting_hangs(const struct sighting *sighting)
{
    return sighting->status == STATUS_TIMEOUT || sighting->has_gpu_hang;
}

bool sightings_have_bad(const sighting_list *sightings)
{
    VEC_EACH (sighting, sightings)
        if (sighting_is_bad(sighting))
            return true;
    return false;
}
