/* <project> and <ignore-changes>: which runs a change can affect. */
#ifndef RTEST_TESTSET_PROJECTS_H
#define RTEST_TESTSET_PROJECTS_H

#include "model/event.h"
#include "testset/testset.h"

struct project_spec {
    const char *name;
    str_list paths;
    str_list needs;
    int line;
};

struct project_map {
    VEC(struct project_spec) projects;
    str_list ignored;
};

/* Also checks that every `needs` names a project. */
bool projects_read(struct arena *arena, const struct testset *testset, struct project_map *out,
                   struct error *err);

/* Fails, with the near matches, unless there is such a project. */
bool projects_check_name(struct arena *arena, const struct project_map *map, const char *name,
                         struct error *err);

/* One entry for each project. `files` are relative to the testset's directory. Sets *unowned to a
 * file that no project owns and that is not ignored, or to NULL; with one, or with `everything`,
 * all projects are affected. */
project_change_list projects_affected(struct arena *arena, const struct project_map *map,
                                      const str_list *files, bool everything, const char **unowned);

#endif
