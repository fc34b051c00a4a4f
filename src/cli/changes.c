#include "cli/changes.h"

#include "os/fs.h"
#include "os/git.h"
#include "os/path.h"
#include "testset/projects.h"

/* The testset or one of its exclusion files, if it is among the changed files. */
static const char *changed_definition(struct arena *arena, const struct project *project,
                                      const char *directory, const str_list *files)
{
    str_list own = {0};
    VEC_PUSH(arena, &own, fs_absolute(arena, project->testset->path));
    VEC_EACH (element, &project->testset->elements)
        if (rule_is_element(*element) && xml_attribute(*element, "file"))
            VEC_PUSH(
                arena, &own,
                fs_absolute(arena, path_join(arena, directory, xml_attribute(*element, "file"))));
    VEC_EACH (file, files)
        if (str_list_has(&own, fs_absolute(arena, path_join(arena, directory, *file))))
            return *file;
    return NULL;
}

static bool is_affected(const struct project *project, const struct run_spec *run)
{
    VEC_EACH (change, &project->changes)
        if (str_equal(change->name, run->project))
            return change->is_affected;
    return true;
}

static void drop_unaffected(struct arena *arena, const char *ref, struct project *project)
{
    run_list kept = {0};
    str_list dropped = {0};
    str_list changed = {0};
    str_list affected = {0};
    VEC_EACH (run, &project->runs) {
        if (is_affected(project, run))
            VEC_PUSH(arena, &kept, *run);
        else
            VEC_PUSH(arena, &dropped, run->name);
    }
    VEC_EACH (change, &project->changes) {
        if (change->is_changed)
            VEC_PUSH(arena, &changed, change->name);
        if (change->is_affected)
            VEC_PUSH(arena, &affected, change->name);
    }
    project->runs = kept;
    project->unaffected_runs = dropped.count;
    project->changes_note = str_format(
        arena, "projects changed since %s: %s; affected: %s; runs left out as unaffected: %s", ref,
        changed.count ? str_join(arena, &changed, ", ") : "none",
        affected.count ? str_join(arena, &affected, ", ") : "none",
        dropped.count ? str_join(arena, &dropped, ", ") : "none");
}

bool changes_apply(struct arena *arena, const char *ref, struct project *project, struct error *err)
{
    const struct testset *testset = project->testset;
    struct project_map map;
    if (!projects_read(arena, testset, &map, err))
        return false;
    VEC_EACH (run, &project->runs)
        if (run->project && !projects_check_name(arena, &map, run->project, err))
            return testset_blame(testset, run->element->line, err);

    const char *directory = fs_absolute(arena, path_parent(arena, testset->path));
    struct supervisor *supervisor = supervisor_create(err);
    str_list files;
    bool ok = supervisor && git_changed_files(arena, supervisor, directory, ref, &files, err);
    if (supervisor)
        supervisor_destroy(supervisor);
    if (!ok)
        return argument_blame(OPTION_CHANGED_SINCE, err);

    const char *definition = changed_definition(arena, project, directory, &files);
    const char *unowned;
    project->changes = projects_affected(arena, &map, &files, definition != NULL, &unowned);
    drop_unaffected(arena, ref, project);
    if (definition || unowned)
        project->changes_note =
            str_format(arena, "everything runs, because %s has changed since %s, and %s",
                       str_or(definition, unowned), ref,
                       definition ? "it defines the sets" : "no project owns it");
    return true;
}
