/* ctest's resources: what a test's RESOURCE_GROUPS ask for, what a resource spec offers, and the
 * variables that tell a test what it got. */
#ifndef RTEST_CTEST_RESOURCES_H
#define RTEST_CTEST_RESOURCES_H

#include "base/error.h"
#include "format/json.h"

/* Slots of one type, all from one resource. */
struct resource_need {
    size_t group;
    const char *type;
    size_t slots;
};

typedef VEC(struct resource_need) resource_needs;

struct resource {
    const char *type;
    const char *id;
    size_t slots;
    size_t taken;
    bool states_slots; /* so the one slot is no mere default */
    bool is_withheld;  /* so it counts as having no slot */
    size_t layers;     /* how many tests may hold each slot at once; 1 as in ctest */
};

struct resource_spec {
    const char *path; /* NULL while there is none, and then any test has all that it needs */
    VEC(struct resource) resources;
};

/* From the property as ctest lists it. The result borrows from it. */
resource_needs resource_needs_read(struct arena *arena, const cJSON *groups);

bool resource_spec_read(struct arena *arena, const char *path, struct resource_spec *out,
                        struct error *err);

/* Whether the needs could be met now, and whether they could with nothing taken. */
bool resources_are_free(const struct resource_spec *spec, const resource_needs *needs);
bool resources_suffice(const struct resource_spec *spec, const resource_needs *needs);

/* Takes free resources and sets ctest's variables in `env`. Returns the position of each need's
 * resource, for resources_release; nothing if there is no spec. */
index_list resources_take(struct arena *arena, struct resource_spec *spec,
                          const resource_needs *needs, str_list *env);
void resources_release(struct resource_spec *spec, const resource_needs *needs,
                       const index_list *taken);

#endif
