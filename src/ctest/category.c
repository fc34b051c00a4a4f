#include "ctest/category.h"

#include "base/map.h"

#define VARIANT_MARK "ex_gpu"
#define VARIANT_PREFIX VARIANT_MARK "_"
#define ARCH_PREFIX "gfx"

static const char *const exclusion_suffixes[] = {"_exclude", "_therock_ci_exclude"};

struct category_choices category_choices_of(struct arena *arena, const ctest_test_list *tests)
{
    struct category_choices choices = {0};
    struct map seen = {0};
    VEC_EACH (test, tests) {
        VEC_EACH (label, &test->labels) {
            if ((*map_counter(arena, &seen, *label))++ > 0)
                continue;
            if (str_starts(*label, VARIANT_PREFIX ARCH_PREFIX))
                VEC_PUSH(arena, &choices.variants, str_after(*label, VARIANT_PREFIX));
            else if (!str_starts(*label, VARIANT_MARK) && !str_ends(*label, exclusion_suffixes[0]))
                VEC_PUSH(arena, &choices.tiers, *label);
        }
    }
    str_list_sort(&choices.tiers);
    str_list_sort(&choices.variants);
    return choices;
}

bool category_is_usual_tier(const char *label)
{
    static const char *const tiers[] = {"quick", "standard", "comprehensive", "full"};
    return str_find(tiers, COUNT_OF(tiers), str_or(str_after(label, "ffm-"), label)) <
           COUNT_OF(tiers);
}

const char *category_arch_in(struct arena *arena, const char *text)
{
    const char *start = strstr(str_or(text, ""), ARCH_PREFIX);
    size_t length = 0;
    while (start && str_is_word(start[length]) && start[length] != '_')
        length++;
    return length > strlen(ARCH_PREFIX) ? str_slice(arena, start, length) : NULL;
}

const char *category_variant_for(struct arena *arena, const struct category_choices *choices,
                                 const char *arch)
{
    if (!arch || str_list_has(&choices->variants, arch))
        return arch;
    for (size_t kept = strlen(arch) - 1; kept >= strlen("gfx11"); kept--) {
        const char *family = str_format(arena, "%.*sX", (int)kept, arch);
        if (str_list_has(&choices->variants, family))
            return family;
    }
    return NULL;
}

str_list category_options(struct arena *arena, struct category category)
{
    str_list options = {0};
    str_list unwanted = {0};
    VEC_PUSH(arena, &options, "-L");
    VEC_PUSH(arena, &options, ctest_exact_regex(arena, category.tier));
    if (category.variant) {
        VEC_PUSH(arena, &options, "-L");
        VEC_PUSH(arena, &options,
                 ctest_exact_regex(arena, str_concat(arena, VARIANT_PREFIX, category.variant, "")));
    } else {
        VEC_PUSH(arena, &unwanted, "^" VARIANT_MARK);
    }
    for (size_t i = 0; i < COUNT_OF(exclusion_suffixes); i++)
        VEC_PUSH(
            arena, &unwanted,
            ctest_exact_regex(arena, str_concat(arena, category.tier, exclusion_suffixes[i], "")));
    /* Several -LE would drop only a test that matches them all. */
    VEC_PUSH(arena, &options, "-LE");
    VEC_PUSH(arena, &options, str_join(arena, &unwanted, "|"));
    return options;
}

bool category_takes(struct category category, const struct ctest_test *test)
{
    bool is_variant = false;
    bool is_for_gpu = false;
    VEC_EACH (label, &test->labels) {
        const char *suffix = str_after(*label, category.tier);
        if (str_find(exclusion_suffixes, COUNT_OF(exclusion_suffixes), suffix) <
            COUNT_OF(exclusion_suffixes))
            return false;
        is_variant |= str_starts(*label, VARIANT_MARK);
        is_for_gpu |= str_equal(str_after(*label, VARIANT_PREFIX), category.variant);
    }
    return str_list_has(&test->labels, category.tier) &&
           (category.variant ? is_for_gpu : !is_variant);
}

/* A variant has its test's name, with _ARCH put in. */
str_list category_lost_tests(struct arena *arena, struct category category,
                             const ctest_test_list *tests)
{
    str_list lost = {0};
    struct map kept = {0};
    if (!category.variant)
        return lost;
    const char *part = str_concat(arena, "_", category.variant, "");
    VEC_EACH (test, tests) {
        const char *at = category_takes(category, test) ? strstr(test->name, part) : NULL;
        if (at)
            map_intern(
                arena, &kept,
                str_format(arena, "%.*s%s", (int)(at - test->name), test->name, at + strlen(part)));
    }
    VEC_EACH (test, tests)
        if (category_takes((struct category){category.tier, NULL}, test) && !test->disabled &&
            !map_get(&kept, test->name))
            VEC_PUSH(arena, &lost, test->name);
    return lost;
}
