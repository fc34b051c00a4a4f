#include "os/gpu_nvidia.h"

#include <stdlib.h>

#include "base/number.h"
#include "os/env.h"

static const double MIB_PER_GIB = 1024;

/* A field without a value, such as "[N/A]" or "[Insufficient Permissions]", counts as unknown. */
static gpu_list parse_table(struct arena *arena, const char *table)
{
    gpu_list cards = {0};
    const str_list lines = str_split(arena, table, "\r\n");
    VEC_EACH (line, &lines) {
        const str_list fields = str_split(arena, *line, ",");
        if (fields.count < 3 || fields.count > 4 || !str_is_digit(**line))
            continue;
        const char *uuid = str_trim(arena, fields.items[1]);
        const char *capability = str_trim(arena, fields.items[2]);
        const char *dot = strchr(capability, '.');
        struct gpu card = {.uuid = str_starts(uuid, "GPU-") ? uuid : NULL,
                           .vram = strtod(*VEC_LAST(&fields), NULL) / MIB_PER_GIB};
        if (fields.count == 4 && dot)
            card.arch = str_format(arena, "sm_%d%s", number_leading(capability), dot + 1);
        VEC_PUSH(arena, &cards, card);
    }
    return cards;
}

/* A profile is "3g.40gb", "1c.3g.40gb" or "1g.10gb+me". Its size is rounded up a little. */
static struct gpu make_instance(struct arena *arena, const struct gpu *card, const char *profile,
                                const char *uuid)
{
    const char *size = strstr(profile, "g.");
    return (struct gpu){.name = str_format(arena, "MIG %s of %s", profile, card->name),
                        .arch = card->arch,
                        .uuid = uuid,
                        .vram = size ? number_leading(size + strlen("g.")) : 0};
}

/* "GPU 0: NAME (UUID: GPU-...)", and below it any "  MIG 1g.10gb  Device  0: (UUID: MIG-...)". */
static void parse_listing(struct arena *arena, const char *listing, struct nvidia *nvidia)
{
    static const char marker[] = " (UUID: ";
    const str_list lines = str_split(arena, listing, "\r\n");
    struct gpu *card = NULL;
    VEC_EACH (line, &lines) {
        const char *end = strstr(*line, marker);
        if (!end)
            continue;
        const char *uuid =
            str_slice(arena, end + strlen(marker), strcspn(end + strlen(marker), ")"));
        const char *head = str_trim(arena, str_slice(arena, *line, (size_t)(end - *line)));
        const char *profile = str_after(head, "MIG ");
        if (profile && card) {
            profile = str_slice(arena, profile, strcspn(profile, " "));
            VEC_PUSH(arena, &nvidia->instances, make_instance(arena, card, profile, uuid));
            VEC_PUSH(arena, &nvidia->parents, card->uuid);
        } else if (!profile && (card = (struct gpu *)gpu_plain_syntax.find(&nvidia->cards, uuid))) {
            card->name = str_trim(arena, strchr(head, ':') ? strchr(head, ':') + 1 : head);
        }
    }
}

struct nvidia nvidia_parse(struct arena *arena, const char *table, const char *listing)
{
    struct nvidia nvidia = {.cards = parse_table(arena, table)};
    parse_listing(arena, listing, &nvidia);
    return nvidia;
}

bool nvidia_needs_order(const struct nvidia *nvidia, const str_list *env)
{
    const char *value = env_get(env, CUDA_VARIABLE);
    if (str_equal(env_get(env, "CUDA_DEVICE_ORDER"), "PCI_BUS_ID") ||
        (value && !str_is_digit(value[strspn(value, " ")])))
        return false;
    const struct gpu *first = nvidia->cards.items;
    VEC_EACH (card, &nvidia->cards)
        if (!str_equal(card->name, first->name) || !str_equal(card->arch, first->arch) ||
            card->vram != first->vram)
            return true;
    return false;
}

bool nvidia_take_order(struct arena *arena, struct nvidia *nvidia, const str_list *uuids)
{
    const gpu_list cards =
        gpu_restrict(arena, &gpu_plain_syntax, &nvidia->cards, str_join(arena, uuids, ","));
    /* Under MIG the driver shows only the instance that a process gets. */
    if (cards.count == 0 || cards.count < uuids->count || nvidia->instances.count > 0)
        return false;
    nvidia->cards = cards;
    return true;
}

static bool seems_faster(const struct gpu *a, const struct gpu *b)
{
    int order = str_compare_natural(str_or(a->arch, ""), str_or(b->arch, ""));
    return order > 0 || (order == 0 && a->vram > b->vram);
}

/* By insertion, so that equals stay in the order of the bus. */
void nvidia_guess_order(struct nvidia *nvidia)
{
    struct gpu *cards = nvidia->cards.items;
    for (size_t next = 1; next < nvidia->cards.count; next++) {
        const struct gpu card = cards[next];
        size_t at = next;
        for (; at > 0 && seems_faster(&card, &cards[at - 1]); at--)
            cards[at] = cards[at - 1];
        cards[at] = card;
    }
}

/* A card that MIG has cut up stands for its first instance. */
static const struct gpu *usable_part(const struct nvidia *nvidia, const struct gpu *card)
{
    size_t first = str_find(nvidia->parents.items, nvidia->parents.count, card->uuid);
    return first < nvidia->instances.count ? &nvidia->instances.items[first] : card;
}

/* nvidia-smi may not list an instance, or not under this id. It is still a part of some card. */
static struct gpu unlisted_instance(const struct nvidia *nvidia, const char *entry)
{
    struct gpu instance = {.uuid = entry, .arch = nvidia->cards.items[0].arch};
    VEC_EACH (card, &nvidia->cards)
        if (!str_equal(card->arch, instance.arch))
            instance.arch = NULL;
    return instance;
}

gpu_list nvidia_visible(struct arena *arena, const struct nvidia *nvidia, const char *value)
{
    gpu_list visible = {0};
    if (!value) {
        /* CUDA prefers an instance to any whole card. */
        VEC_EACH (instance, &nvidia->instances)
            VEC_PUSH(arena, &visible, *instance);
        VEC_EACH (card, &nvidia->cards)
            if (usable_part(nvidia, card) == card)
                VEC_PUSH(arena, &visible, *card);
    }
    const str_list entries = gpu_plain_syntax.entries(arena, value);
    for (size_t i = 0; nvidia->cards.count > 0 && i < entries.count; i++) {
        const char *entry = entries.items[i];
        bool is_instance = str_starts(entry, "MIG-");
        const struct gpu *gpu =
            gpu_plain_syntax.find(is_instance ? &nvidia->instances : &nvidia->cards, entry);
        if (!gpu && !is_instance)
            break;
        VEC_PUSH(arena, &visible,
                 gpu ? *usable_part(nvidia, gpu) : unlisted_instance(nvidia, entry));
    }
    return visible;
}
