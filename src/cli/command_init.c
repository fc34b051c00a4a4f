#include "cli/command.h"

#include "cli/home.h"
#include "cli/outputs.h"
#include "cli/recorder.h"
#include "ctest/cache.h"
#include "ctest/listing.h"
#include "ctest/tree.h"
#include "format/shell.h"
#include "format/xml_writer.h"
#include "os/fs.h"
#include "os/tool.h"
#include "testset/testset.h"

static const double LIST_TIMEOUT = 600;

/* A tree with several configurations has no tests until one is named. `top` may be NULL. */
static str_list call_of_ctest(struct arena *arena, const char *top)
{
    const str_list configurations = top ? cache_configurations(arena, top) : (str_list){0};
    str_list words = {0};
    VEC_PUSH(arena, &words, "ctest");
    if (configurations.count > 0)
        ctest_add_option(
            arena, &words, "-C",
            str_or(cache_value(arena, top, "CMAKE_DEFAULT_BUILD_TYPE"), configurations.items[0]));
    ctest_add_option(arena, &words, "--output-on-failure", NULL);
    return words;
}

static bool read_labels(struct arena *arena, const char *directory, const str_list *ctest,
                        str_list *labels, struct error *err)
{
    struct launch launch;
    const char *scratch = recorder_make_scratch(arena, err);
    if (!scratch || !tool_find(arena, (const char *const[]){"ctest", NULL}, &launch, err))
        return false;
    launch.argv = *ctest;
    launch.directory = fs_absolute(arena, directory);
    const struct ctest_command command = ctest_command_read(arena, &launch);
    const struct ctest_lister lister = {supervisor_create(err), &launch, &command,
                                        str_concat(arena, scratch, "/list", ""), LIST_TIMEOUT};
    ctest_test_list tests = {0};
    if (!lister.supervisor)
        return false;
    bool ok = ctest_list(arena, &lister, &tests, err);
    supervisor_destroy(lister.supervisor);
    struct map seen = {0};
    VEC_EACH (test, &tests)
        VEC_EACH (label, &test->labels)
            if ((*map_counter(arena, &seen, *label))++ == 0)
                VEC_PUSH(arena, labels, *label);
    str_list_sort_natural(labels);
    return ok;
}

static const char *set_for(struct arena *arena, const char *label, const str_list *taken)
{
    char *name = str_copy(arena, label);
    for (char *at = name; (at = strpbrk(at, "," WHITE_SPACE));)
        *at = '_';
    while (str_list_has(taken, name))
        name = str_concat(arena, name, "_", "");
    return name;
}

static void write_set(struct arena *arena, struct xml_writer *xml, const char *name,
                      const char *command)
{
    struct buffer text = buffer_new(arena);
    /* A single brace would start a variable. */
    for (; *command; command++)
        buffer_add_bytes(&text, (const char[]){*command, *command},
                         *command == '{' || *command == '}' ? 2 : 1);
    xml_start(xml, "test");
    xml_write_attribute(xml, "sets", name);
    xml_start(xml, "run");
    xml_write_attribute(xml, "name", name);
    xml_write_text(xml, text.data);
    xml_end(xml);
    xml_end(xml);
}

/* Returns the sets. */
static str_list write_testset(struct arena *arena, struct writer *out, const char *directory,
                              const char *ctest, const str_list *labels)
{
    struct xml_writer *xml = xml_writer_open(out);
    str_list sets = {0};
    xml_start(xml, "testset");
    xml_write_attribute(xml, "directory", directory);
    VEC_PUSH(arena, &sets, "all");
    write_set(arena, xml, "all", ctest);
    VEC_EACH (label, labels) {
        const char *name = set_for(arena, *label, &sets);
        VEC_PUSH(arena, &sets, name);
        write_set(
            arena, xml, name,
            str_concat(arena, ctest, " -L ", shell_quote(arena, ctest_exact_regex(arena, *label))));
    }
    xml_writer_close(xml);
    return sets;
}

static int handle(struct arena *arena, const struct arguments *arguments, struct error *err)
{
    const char *directory = ctest_tree_find(arena, ".");
    const char *above = home_testset(arena, arguments);
    str_list labels = {0};
    if (fs_exists(TESTSET_DEFAULT_FILE) || !directory) {
        error_write(err, fs_exists(TESTSET_DEFAULT_FILE)
                             ? TESTSET_DEFAULT_FILE " exists already, and is left as it is"
                             : "there is no CTestTestfile.cmake in or below this directory; "
                               "configure the project with its tests first, as with `cmake -B "
                               "build`. For a build elsewhere, write " TESTSET_DEFAULT_FILE
                               " yourself:\n"
                               "  <testset directory=\"../build\">"
                               "<test sets=\"all\"><run>ctest</run></test></testset>");
        return EXIT_USAGE;
    }
    const char *top = cache_find_top(arena, fs_absolute(arena, directory));
    const str_list ctest = call_of_ctest(arena, top);
    if (!read_labels(arena, directory, &ctest, &labels, err))
        return exit_code_of(VERDICT_FAILED);
    struct writer *out = writer_replace(TESTSET_DEFAULT_FILE, err);
    const str_list sets =
        out ? write_testset(arena, out, directory, shell_join(arena, &ctest), &labels)
            : (str_list){0};
    if (!out || !writer_close(out, err))
        return EXIT_INCOMPLETE;
    struct screen *screen = outputs_screen(arena, arguments);
    const char *run = sets.count > 1 ? "rtest -t all -j auto" : "rtest -j auto";
    screen_print(screen, COLOUR_NONE,
                 "Wrote " TESTSET_DEFAULT_FILE
                 " for the tests in %s, with the set%s %s.\nRun them with: %s\n",
                 directory, str_plural(sets.count), str_join(arena, &sets, ", "), run);
    if (!str_equal(above, TESTSET_DEFAULT_FILE))
        screen_print(screen, COLOUR_NONE, "In this folder and below, it takes the place of %s.\n",
                     above);
    if (top)
        screen_print(screen, COLOUR_NONE, "To build them first, add --build.\n");
    return EXIT_PASSED;
}

const struct cli_command command_init = {
    .name = "init",
    .bit = FOR_INIT,
    .usage = "[OPTION...]",
    .summary = "Writes an rtest.xml for the ctest tree that it finds",
    .example = "rtest init",
    .handle = handle,
};
