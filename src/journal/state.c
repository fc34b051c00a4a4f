#include "journal/state.h"

#include "base/map.h"
#include "format/glob.h"
#include "journal/reader.h"
#include "os/clock.h"
#include "os/fs.h"
#include "os/host.h"
#include "os/path.h"
#include "os/writer.h"

#define JOURNAL_NAME "journal.jsonl"
#define UNRECORDED_NAME "runs/unrecorded"
#define FOLDER_PATTERN                                                                             \
    "2???"                                                                                         \
    "-??"                                                                                          \
    "-??T??_??_??.??????Z-*" /* in parts, to avoid trigraphs */

enum {
    JOBS_KEPT = 10
};

/* Newest first. Only names of rtest's own making, since old ones get removed. */
static str_list job_folders(struct arena *arena, const char *directory)
{
    const char *parent = path_join(arena, directory, "runs");
    str_list names = fs_list(arena, parent);
    str_list folders = {0};
    for (size_t i = names.count; i-- > 0;)
        if (glob_match(FOLDER_PATTERN, names.items[i]))
            VEC_PUSH(arena, &folders, path_join(arena, parent, names.items[i]));
    return folders;
}

static void note_failed_build(void *build_failed, const struct event *event)
{
    *(bool *)build_failed |= event->kind == EVENT_JOB_STARTED && event->header.build_failed;
}

static bool is_of_failed_build(const char *journal)
{
    bool build_failed = false;
    struct error ignored;
    journal_read_header(journal, &(struct event_sink){note_failed_build, &build_failed}, &ignored);
    return build_failed;
}

/* A job whose build failed has no times and no logs, so it pushes out no job that has. It stays
 * for as long as it is among the last jobs of any kind. */
static void prune(struct arena *arena, const char *directory, const char *own, bool build_failed)
{
    str_list folders = job_folders(arena, directory);
    size_t runs = 0;
    for (size_t i = 0; i < folders.count; i++) {
        const char *folder = folders.items[i];
        const char *journal = path_join(arena, folder, JOURNAL_NAME);
        bool is_run = str_equal(folder, own) ? !build_failed : !is_of_failed_build(journal);
        bool is_kept = (is_run ? runs++ : i) < JOBS_KEPT;
        const char *waste = is_kept ? path_join(arena, folder, STATE_SCRATCH_NAME) : folder;
        if (fs_exists(waste) && !fs_is_held(journal))
            fs_remove(waste);
    }
}

static bool make_directory(struct arena *arena, const char *directory, struct error *err)
{
    /* In a directory that holds other things, ignoring everything would hide them from git. */
    bool is_ours = fs_list(arena, directory).count == 0;
    if (!fs_make_directories(path_join(arena, directory, "runs"), err))
        return false;
    const char *ignore = path_join(arena, directory, is_ours ? ".gitignore" : "runs/.gitignore");
    return fs_exists(ignore) || writer_write_file(ignore, "*\n", err);
}

const char *state_lasting_folder(struct arena *arena, const char *directory, const char *key,
                                 struct error *err)
{
    if (!make_directory(arena, directory, err))
        return NULL;
    const char *folder = str_format(arena, "%s/runs/kept-%s", fs_absolute(arena, directory),
                                    hash_format(arena, hash_text(0, key)));
    return fs_make_directories(folder, err) ? folder : NULL;
}

bool state_open(struct arena *arena, const char *directory, bool build_failed, struct state *out,
                struct error *err)
{
    if (!make_directory(arena, directory, err))
        return false;
    directory = fs_absolute(arena, directory);
    double now = clock_wall();
    const char *folder = str_format(arena, "%s/runs/%s.%06dZ-%ld", directory,
                                    path_safe_name(arena, clock_format(arena, now)),
                                    (int)((now - floor(now)) * 1e6), host_process_id());
    *out = (struct state){folder, path_join(arena, folder, JOURNAL_NAME)};
    if (!writer_write_file(out->journal, "", err))
        return false;
    fs_hold(arena, out->journal);
    fs_remove(path_join(arena, directory, UNRECORDED_NAME));
    prune(arena, directory, folder, build_failed);
    return true;
}

str_list state_journals(struct arena *arena, const char *directory)
{
    str_list folders = job_folders(arena, directory);
    str_list journals = {0};
    VEC_EACH (folder, &folders) {
        const char *journal = path_join(arena, *folder, JOURNAL_NAME);
        if (fs_is_file(journal) && !fs_is_held(journal))
            VEC_PUSH(arena, &journals, journal);
    }
    return journals;
}

void state_note_unrecorded(struct arena *arena, const char *directory)
{
    struct error ignored; /* state_last_journal distrusts a directory that cannot be written */
    if (job_folders(arena, directory).count > 0)
        writer_write_file(path_join(arena, directory, UNRECORDED_NAME), "", &ignored);
}

const char *state_last_journal(struct arena *arena, const char *directory, struct error *err)
{
    const str_list folders = job_folders(arena, directory);
    const str_list journals = state_journals(arena, directory);
    const char *runs = path_join(arena, directory, "runs");
    if (folders.count == 0 || journals.count == 0)
        error_write(err, "there is no earlier run in %s; name the files to report on", directory);
    else if (fs_exists(path_join(arena, directory, UNRECORDED_NAME)) ||
             !fs_exists(path_join(arena, folders.items[0], JOURNAL_NAME)))
        error_write(err, "the last run left no journal; for the one before, name %s",
                    journals.items[0]);
    else if (!fs_is_writable(runs) || fs_free_space(runs) == 0)
        error_write(
            err,
            "%s cannot be written, so the last run may have left no journal; for the newest "
            "there, name %s",
            runs, journals.items[0]);
    else
        return journals.items[0];
    return NULL;
}

bool state_holds(struct arena *arena, const char *directory, const char *path)
{
    return path_is_inside(path, path_join(arena, fs_absolute(arena, directory), "runs"));
}
