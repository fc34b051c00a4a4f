#include "testset/projects.h"

#include "base/suggest.h"
#include "format/glob.h"
#include "os/path.h"

static size_t position_of(const struct project_map *map, const char *name)
{
    size_t at = 0;
    while (at < map->projects.count && !str_equal(map->projects.items[at].name, name))
        at++;
    return at;
}

bool projects_check_name(struct arena *arena, const struct project_map *map, const char *name,
                         struct error *err)
{
    str_list names = {0};
    VEC_EACH (project, &map->projects)
        VEC_PUSH(arena, &names, project->name);
    return str_list_has(&names, name) ||
           FAIL(err, "there is no <project> named '%s'%s", name, suggest(arena, name, &names));
}

/* Each path stands for itself and for whatever lies below it. */
static void add_paths(struct arena *arena, str_list *patterns, const char *text)
{
    str_list paths = str_split(arena, text, WHITE_SPACE);
    VEC_EACH (written, &paths) {
        const char *path = path_join(arena, ".", *written);
        VEC_PUSH(arena, patterns, path);
        VEC_PUSH(arena, patterns, str_equal(path, ".") ? "*" : str_concat(arena, path, "/*", ""));
    }
}

bool projects_read(struct arena *arena, const struct testset *testset, struct project_map *out,
                   struct error *err)
{
    *out = (struct project_map){0};
    VEC_EACH (entry, &testset->elements) {
        const struct xml_element *element = *entry;
        if (str_equal(element->name, "ignore-changes"))
            add_paths(arena, &out->ignored, element->text);
        if (!str_equal(element->name, "project"))
            continue;
        struct project_spec project = {
            .name = xml_attribute(element, "name"),
            .needs = str_split(arena, xml_attribute(element, "needs"), WHITE_SPACE ","),
            .line = element->line};
        if (str_is_empty(project.name) || position_of(out, project.name) < out->projects.count)
            return FAIL(err, "%s:%d: a <project> needs a name of its own", testset->path,
                        element->line);
        add_paths(arena, &project.paths, xml_attribute(element, "paths"));
        VEC_PUSH(arena, &out->projects, project);
    }
    VEC_EACH (project, &out->projects)
        VEC_EACH (name, &project->needs)
            if (!projects_check_name(arena, out, *name, err))
                return testset_blame(testset, project->line, err);
    return true;
}

/* Only a pattern that leaves the testset's directory itself takes a file outside it. */
static bool any_takes(const str_list *patterns, const char *file)
{
    VEC_EACH (pattern, patterns)
        if (glob_match(*pattern, file) && str_starts(*pattern, "../") == str_starts(file, "../"))
            return true;
    return false;
}

project_change_list projects_affected(struct arena *arena, const struct project_map *map,
                                      const str_list *files, bool everything, const char **unowned)
{
    project_change_list changes = {0};
    VEC_EACH (project, &map->projects)
        VEC_PUSH(arena, &changes, (struct project_change){.name = project->name});
    *unowned = NULL;
    VEC_EACH (file, files) {
        bool is_owned = false;
        for (size_t i = 0; i < changes.count; i++)
            if (any_takes(&map->projects.items[i].paths, *file))
                changes.items[i].is_changed = is_owned = true;
        if (!is_owned && !any_takes(&map->ignored, *file))
            *unowned = str_or(*unowned, *file);
    }
    for (bool spreads = true; spreads;) {
        spreads = false;
        for (size_t i = 0; i < changes.count; i++) {
            bool is_affected = changes.items[i].is_changed || everything || *unowned;
            VEC_EACH (name, &map->projects.items[i].needs)
                is_affected |= changes.items[position_of(map, *name)].is_affected;
            spreads |= is_affected && !changes.items[i].is_affected;
            changes.items[i].is_affected = is_affected;
        }
    }
    return changes;
}
