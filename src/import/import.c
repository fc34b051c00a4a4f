#include "import/import.h"

#include "base/path.h"
#include "import/readers.h"
#include "import/text_file.h"
#include "journal/reader.h"
#include "os/fs.h"
#include "os/writer.h"

/* The first element's start tag, or NULL if the text does not start as XML does. */
static const char *root_tag(struct arena *arena, const char *text)
{
    while (text && *(text += strspn(text, WHITE_SPACE)) == '<') {
        if (text[1] != '?' && text[1] != '!')
            return str_slice(arena, text, strcspn(text, ">"));
        text = str_starts(text, "<!--") ? strstr(text, "-->") : text;
        text = text ? strchr(text, '>') : NULL;
        text = text ? text + 1 : NULL;
    }
    return NULL;
}

static import_reader *choose_reader(struct arena *arena, const char *head)
{
    const char *root = root_tag(arena, head);
    if (root && str_starts(root, "<testsuites") && strstr(root, "AllTests") &&
        strstr(root, "disabled"))
        return import_gtest_xml;
    if (root ? str_starts(root, "<testsuite") || str_starts(head, "<?xml") : str_starts(head, "<?"))
        return import_junit;
    if (*head == '{' && (strstr(head, "\"testsuites\"") || strstr(head, "\"AllTests\"")))
        return import_gtest_json;
    return import_log;
}

/* `path` has the content of the file that the intake names. */
static bool read_file(struct intake *intake, const char *path, struct error *err)
{
    const char *head = text_file_head(intake->arena, path, err);
    if (!head)
        return false;
    if (journal_recognise(head))
        return journal_read(path, intake->sink, err);
    head += strspn(head, WHITE_SPACE);
    if (!*head)
        return FAIL(err, "%s: the file is empty", intake->path);
    bool is_whole = choose_reader(intake->arena, head)(intake, path, err);
    if (!is_whole && !intake->has_started)
        return false;
    if (!is_whole)
        intake_notice(intake, VERDICT_INCOMPLETE, err->message);
    intake_finish(intake);
    return true;
}

/* A pipe can be read only once, and its kind has to be told first. */
static bool read_pipe(struct intake *intake, struct error *err)
{
    const char *directory = fs_make_temporary(intake->arena, err);
    if (!directory)
        return FAIL_CONTEXT(err, "%s", intake->path);
    const char *copy = path_join(intake->arena, directory, path_base(intake->path));
    bool ok = writer_copy_file(intake->path, copy, err) && read_file(intake, copy, err);
    fs_remove(directory);
    return ok;
}

bool import_read(const char *path, const struct event_sink *sink, struct error *err)
{
    struct arena arena = {0};
    struct intake intake = intake_new(&arena, path, sink);
    bool is_pipe = fs_exists(path) && !fs_is_file(path) && !fs_is_directory(path);
    bool ok = is_pipe ? read_pipe(&intake, err) : read_file(&intake, path, err);
    arena_free(&arena);
    return ok;
}
