#include "import/import.h"

#include "format/xml_stream.h"
#include "import/readers.h"
#include "import/text_file.h"
#include "journal/reader.h"
#include "os/fs.h"
#include "os/path.h"
#include "os/writer.h"

static bool read_by_kind(struct importer *importer, const char *path, const char *head,
                         struct error *err)
{
    VEC_EACH (framework, &frameworks)
        if ((*framework)->recognises_report && (*framework)->recognises_report(head))
            return import_report(importer, *framework, path, head, err);
    const char *root = xml_root_tag(importer->arena, head);
    if (root ? str_starts(root, "<testsuite") || str_starts(head, "<?xml") : str_starts(head, "<?"))
        return import_junit(importer, path, err);
    return import_log(importer, path, err);
}

/* `path` has the content of the file that the importer names. */
static bool read_file(struct importer *importer, const char *path, struct error *err)
{
    const char *head = text_file_head(importer->arena, path, err);
    if (!head)
        return false;
    if (journal_recognise(head))
        return journal_read(path, importer->sink, err);
    head += strspn(head, WHITE_SPACE);
    if (!*head)
        return FAIL(err, "%s: the file is empty", importer->path);
    bool is_whole = read_by_kind(importer, path, head, err);
    if (!is_whole && !importer->has_started)
        return false;
    if (!is_whole)
        importer_notice(importer,
                        (struct notice){err->message, VERDICT_INCOMPLETE, .is_damage = true});
    importer_finish(importer);
    return true;
}

/* A pipe can be read only once, and its kind has to be told first. */
static bool read_pipe(struct importer *importer, struct error *err)
{
    const char *directory = fs_make_temporary(importer->arena, err);
    if (!directory)
        return FAIL_CONTEXT(err, "%s", importer->path);
    const char *copy = path_join(importer->arena, directory, path_base(importer->path));
    bool ok = writer_copy_file(importer->path, copy, err) && read_file(importer, copy, err);
    fs_remove(directory);
    return ok;
}

bool import_read(const char *path, const struct event_sink *sink, struct error *err)
{
    struct arena arena = {0};
    struct importer importer = importer_new(&arena, path, sink);
    bool is_pipe = fs_exists(path) && !fs_is_file(path) && !fs_is_directory(path);
    bool ok = is_pipe ? read_pipe(&importer, err) : read_file(&importer, path, err);
    arena_free(&arena);
    return ok;
}
