/* ROCm's test categories, as the labels of a generated ctest tree show them.
 *
 * A tier is a label. A test that leaves out what some GPU cannot run is a variant, and has the
 * label ex_gpu_ARCH besides. Where a tree has variants for a GPU, that GPU runs nothing else. */
#ifndef RTEST_CTEST_CATEGORY_H
#define RTEST_CTEST_CATEGORY_H

#include "ctest/listing.h"

struct category {
    const char *tier;
    const char *variant; /* such as "gfx115X"; NULL for the tests that are no variants */
};

/* What the labels of a tree offer. Both lists are sorted. */
struct category_choices {
    str_list tiers; /* any label that is not about a GPU or an exclusion */
    str_list variants;
};

struct category_choices category_choices_of(struct arena *arena, const ctest_test_list *tests);

/* Whether it is one of the eight tiers that TheRock's CI runs. */
bool category_is_usual_tier(const char *label);

/* The first AMD architecture in a text such as "gfx94X-dcgpu", or NULL. `text` may be NULL. */
const char *category_arch_in(struct arena *arena, const char *text);

/* The most specific variant for the GPU: gfx1151, gfx115X, gfx11X. NULL if none fits, or for NULL.
 */
const char *category_variant_for(struct arena *arena, const struct category_choices *choices,
                                 const char *arch);

/* ctest's options that select the category, and whether they select a test. */
str_list category_options(struct arena *arena, struct category category);
bool category_takes(struct category category, const struct ctest_test *test);

/* The names of the tier's tests that the GPU loses, because they have no variant for it. */
str_list category_lost_tests(struct arena *arena, struct category category,
                             const ctest_test_list *tests);

#endif
