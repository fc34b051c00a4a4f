#include "cli/overwrite.h"

#include "cli/home.h"
#include "cli/setup.h"
#include "format/xml_stream.h"
#include "import/import.h"
#include "import/text_file.h"
#include "journal/reader.h"
#include "os/fs.h"
#include "os/image.h"
#include "os/path.h"
#include "os/writer.h"
#include "testset/rules.h"

static const enum option_id outputs[] = {OPTION_JSON,  OPTION_JUNIT,   OPTION_MARKDOWN,
                                         OPTION_HTML,  OPTION_RESULTS, OPTION_OUTPUT,
                                         OPTION_EXPORT};

/* The file that the option writes, or NULL. A device or a pipe holds nothing to lose. */
static const char *file_of(const struct arguments *arguments, enum option_id option)
{
    const char *path = argument_value(arguments, option);
    bool writes =
        !str_is_empty(path) && !str_equal(path, "-") &&
        !(option == OPTION_OUTPUT && (str_equal(path, "xml") || arguments->command != FOR_RUN));
    return writes && !str_starts(path, "/dev/std") && !str_starts(path, "/dev/fd/") &&
                   (fs_is_file(path) || !fs_exists(path))
               ? path
               : NULL;
}

static bool refuse(enum option_id option, const char *path, const char *what, struct error *err)
{
    return FAIL(err, "--%s would overwrite %s, which is %s; name another file to write",
                option_table[option].name, path, what);
}

static bool is_among(const char *path, const str_list *inputs)
{
    VEC_EACH (input, inputs)
        if (fs_is_same(path, *input))
            return true;
    return false;
}

/* Of files that need not exist yet. */
static bool is_spelt_among(const char *path, const str_list *others)
{
    VEC_EACH (other, others)
        if (path_starts_alike(path, *other, strlen(path) + 1))
            return true;
    return false;
}

static bool check_inputs(const struct arguments *arguments, enum option_id option, const char *path,
                         struct error *err)
{
    static const enum option_id inputs[] = {
        OPTION_FILE,     OPTION_CASES,       OPTION_DIFF,          OPTION_HISTORY,
        OPTION_BASELINE, OPTION_EXPECT_JOBS, OPTION_SCCACHE_STATS, OPTION_FROM};
    /* A history is read first, so that a job can keep its own up to date. */
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        if (is_among(path, &arguments->values[inputs[i]]) &&
            !((option == OPTION_RESULTS || option == OPTION_EXPORT) && inputs[i] == OPTION_HISTORY))
            return refuse(option, path, "an input", err);
    return (!is_among(path, &arguments->operands) && !is_among(path, &arguments->words)) ||
           refuse(option, path, "an input", err);
}

/* Whether the file and the operands are just what `*.EXTENSION` gives in its directory. */
static bool is_first_of_a_glob(struct arena *arena, const struct arguments *arguments,
                               const char *path)
{
    const char *extension = str_or(strrchr(path_base(path), '.'), "");
    const str_list files =
        fs_glob(arena, path_parent(arena, path), str_concat(arena, "*", extension, ""));
    bool is_glob = files.count > 1 && fs_is_same(files.items[0], path);
    for (size_t i = 1; is_glob && i < files.count; i++)
        is_glob = is_among(files.items[i], &arguments->operands);
    return is_glob;
}

/* `report --junit *.xml` takes the first of the files for the one to write. A report that rtest
 * wrote may also be the last output of this very command. */
static bool holds_results(struct arena *arena, const struct arguments *arguments, const char *path)
{
    /* These may quote a test's output, and so read as a log. */
    bool is_for_results = !str_ends(path, ".md") && !str_ends(path, ".html");
    struct job *job = job_create(arena);
    const struct event_sink sink = job_sink(job);
    struct error ignored;
    return arguments->command == FOR_REPORT && is_for_results &&
           import_read(path, &sink, &ignored) &&
           (job->footer.is_imported || is_first_of_a_glob(arena, arguments, path));
}

static bool is_exported_history(struct arena *arena, const char *path)
{
    struct job *job = job_create(arena);
    const struct event_sink sink = job_sink(job);
    struct error ignored;
    return journal_read_header(path, &sink, &ignored) && job->header.is_history;
}

static bool check_content(struct arena *arena, const struct arguments *arguments,
                          enum option_id option, const char *path, struct error *err)
{
    struct error ignored;
    const char *head = str_or(text_file_head(arena, path, &ignored), "");
    const char *root =
        str_after(str_or(xml_root_tag(arena, head + strspn(head, WHITE_SPACE)), ""), "<testset");
    bool may_replace_journal =
        option == OPTION_RESULTS || (option == OPTION_EXPORT && is_exported_history(arena, path));
    if (!may_replace_journal && strchr(head, '\n') && journal_recognise(head))
        return refuse(option, path, "a journal", err);
    if (root && !str_is_word(*root))
        return refuse(option, path, "a testset", err);
    if (image_open(arena, path) || str_equal(path_base(path), "CTestTestfile.cmake"))
        return refuse(option, path, "part of a build", err);
    return !holds_results(arena, arguments, path) || refuse(option, path, "a file of results", err);
}

/* Of a testset that cannot be read, any file that ends an attribute may be a part. */
static bool is_part_of_testset(struct arena *arena, const char *testset_path, const char *path)
{
    struct error ignored;
    if (!testset_path || !fs_is_file(testset_path))
        return false;
    const struct testset *testset = testset_load(arena, testset_path, &ignored);
    const char *text = testset ? NULL : str_or(fs_read_or_null(arena, testset_path), "");
    if (!testset)
        return fs_is_same(path, testset_path) ||
               strstr(text, str_concat(arena, path_base(path), "\"", "")) ||
               strstr(text, str_concat(arena, path_base(path), "'", ""));
    VEC_EACH (element, &testset->elements) {
        const char *name = rule_is_element(*element) ? xml_attribute(*element, "file") : NULL;
        if (name && fs_is_same(path, rule_file_path(arena, testset, name)))
            return true;
    }
    return fs_is_same(path, testset_path);
}

static bool may_replace(struct arena *arena, const struct arguments *arguments,
                        enum option_id option, const char *path, struct error *err)
{
    const char *testset = home_testset(arena, arguments);
    return check_inputs(arguments, option, path, err) &&
           check_content(arena, arguments, option, path, err) &&
           ((!is_part_of_testset(arena, testset, path) &&
             !is_part_of_testset(arena, argument_value(arguments, OPTION_DIFF), path)) ||
            refuse(option, path, "part of the testset", err));
}

/* A link stays one, and a file that cannot be removed may yet be emptied. */
static void discard(const char *path)
{
    struct error ignored;
    if (!fs_is_link(path))
        fs_remove(path);
    if (fs_exists(path))
        writer_write_file(path, "", &ignored);
}

bool overwrite_clear(struct arena *arena, const struct arguments *arguments, struct error *err)
{
    str_list taken = {0};
    str_list old = {0};
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        const char *path = file_of(arguments, outputs[i]);
        if (!path)
            continue;
        const char *absolute =
            path_join(arena, fs_absolute(arena, path_parent(arena, path)), path_base(path));
        if (is_spelt_among(absolute, &taken) || is_among(path, &taken))
            ok = FAIL(err, "two reports cannot both go to %s", path);
        else if (fs_exists(path) && !may_replace(arena, arguments, outputs[i], path, err))
            ok = false;
        else if (fs_exists(path) && !setup_is_history(arena, arguments, path) &&
                 outputs[i] != OPTION_EXPORT)
            VEC_PUSH(arena, &old, path);
        VEC_PUSH(arena, &taken, absolute);
    }
    VEC_EACH (path, &old)
        discard(*path);
    return ok;
}
