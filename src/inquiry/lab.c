#include "inquiry/lab.h"

enum {
    KEY_LENGTH = 11 /* characters of 6 bits, for a hash of 64 */
};

void lab_begin(struct lab *lab)
{
    lab->awaited.count = 0;
    lab->is_blocked = lab->met_refusal = lab->met_budget = false;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15U + 1;
    hash = (hash ^ hash >> 29) * 0xd6e8feb86659fd93U;
    return hash ^ hash >> 32;
}

/* The ordering decides the order, so the list's own does not matter. */
static uint64_t hash_set(const index_list *items)
{
    uint64_t sum = 0;
    VEC_EACH (item, items)
        sum += mix(1, *item);
    return sum;
}

/* A probe's failures are not examined, so a probe cannot serve as a proof. */
static void write_key(const struct experiment *experiment, char key[KEY_LENGTH + 1])
{
    const uint64_t parts[] = {hash_set(&experiment->cases),
                              hash_set(&experiment->neighbours),
                              experiment->is_whole,
                              experiment->ordering.kind,
                              experiment->ordering.seed,
                              experiment->company,
                              (uintptr_t)experiment->moment.origin,
                              experiment->attempt,
                              experiment->gpu,
                              experiment->is_borrowed,
                              experiment->lender,
                              experiment->is_traced,
                              experiment->lets_crash,
                              experiment->role == ROLE_PROBE};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = mix(hash, parts[i]);
    for (size_t i = 0; i < KEY_LENGTH; i++, hash >>= 6)
        key[i] = (char)('0' + (hash & 63));
    key[KEY_LENGTH] = '\0';
}

const struct trial *lab_ask(struct lab *lab, struct experiment experiment)
{
    static const struct trial unasked = {.reach = REACH_STOPPED};
    char key[KEY_LENGTH + 1];
    if (lab->is_blocked)
        return &unasked;
    write_key(&experiment, key);
    struct trial *trial = map_get(&lab->by_experiment, key);
    if (!trial) {
        trial = ARENA_NEW(lab->arena, struct trial);
        *trial = (struct trial){experiment, .reach = REACH_STOPPED};
        trial->asked.cases = index_list_copy(lab->arena, &experiment.cases);
        trial->asked.neighbours = index_list_copy(lab->arena, &experiment.neighbours);
        trial->asked.purpose = str_copy(lab->arena, experiment.purpose);
        map_put(lab->arena, &lab->by_experiment, str_copy(lab->arena, key), trial);
        VEC_PUSH(lab->arena, &lab->trials, trial);
        lab->open++;
        if (lab->closed)
            lab_refuse(lab, trial, lab->closed);
    }
    if (!trial->is_over)
        VEC_PUSH(lab->arena, &lab->awaited, trial);
    return trial;
}

const struct trial *lab_read(struct lab *lab, const struct trial *trial)
{
    lab->is_blocked |= !trial->is_over;
    lab->met_refusal |= trial->is_refused;
    lab->met_budget |= trial->is_unaffordable;
    return trial;
}

const struct trial *lab_run(struct lab *lab, struct experiment experiment)
{
    return lab_read(lab, lab_ask(lab, experiment));
}

struct trial *lab_take(struct lab *lab)
{
    return lab->closed || lab->taken == lab->trials.count ? NULL : lab->trials.items[lab->taken++];
}

void lab_record(struct lab *lab, struct trial *trial, const struct trial *seen)
{
    struct trial complete = *seen;
    complete.asked = trial->asked;
    complete.is_over = true;
    *trial = trial_copy(lab->arena, &complete);
    lab->open--;
}

void lab_refuse(struct lab *lab, struct trial *trial, const char *reason)
{
    lab_record(lab, trial,
               &(struct trial){.is_refused = true, .reach = REACH_STOPPED, .reason = reason});
}

void lab_close(struct lab *lab, const char *reason)
{
    lab->closed = str_copy(lab->arena, reason);
    VEC_EACH (trial, &lab->trials)
        if (!(*trial)->is_over)
            lab_refuse(lab, *trial, reason);
}
