#include "cli/command.h"

#include "cli/outputs.h"
#include "cli/project.h"
#include "format/glob.h"
#include "format/glob_reduce.h"
#include "format/pattern_quote.h"
#include "select/written.h"

enum tidy_format {
    FORMAT_LINES,
    FORMAT_GTEST,
};

struct tidied {
    const struct run_spec *run;
    str_list positive;
    str_list negative;
    size_t conditional_rules;
    const struct run_spec *unfiltered; /* a run of the set that excludes nothing */
};

static bool tidy_run(struct arena *arena, const struct project *project, const struct run_spec *run,
                     struct tidied *out, struct error *err)
{
    const rule_list rules = rules_for_run(arena, &project->rules, run, NULL);
    const struct written_selection written =
        written_selection_of(arena, project->testset, run, &rules);
    *out = (struct tidied){run, glob_minimal(arena, &written.positive.texts),
                           glob_minimal(arena, &written.negative.texts), written.conditional_rules,
                           NULL};
    if (written.filters.count == 0 || **VEC_LAST(&written.filters) == '-')
        VEC_PUSH(arena, &out->positive, "*");
    return !written.depends_on_shell ||
           FAIL(err, "%s:%d: the filter of run '%s' depends on the shell's variables",
                project->testset->path, run->element->line, run->name);
}

static const char *render(struct arena *arena, const struct tidied *tidied, size_t format)
{
    if (format == FORMAT_LINES) {
        struct buffer lines = buffer_new(arena);
        VEC_EACH (pattern, &tidied->negative)
            buffer_printf(&lines, "%s\n", pattern_quote(arena, *pattern));
        return lines.data;
    }
    const char *filter = filter_format(arena, &tidied->positive, &tidied->negative);
    return str_concat(arena, str_starts(filter, "*-") ? filter + 1 : filter, "\n", "");
}

/* One output has to stand for every run that selects at all. */
static bool tidy_set(struct arena *arena, const struct project *project, size_t format,
                     struct tidied *out, struct error *err)
{
    *out = (struct tidied){0};
    VEC_PUSH(arena, &out->positive, "*");
    const struct run_spec *unfiltered = NULL;
    VEC_EACH (run, &project->runs) {
        struct tidied own;
        if (!tidy_run(arena, project, run, &own, err))
            return false;
        if (own.negative.count + own.conditional_rules == 0 && str_list_has(&own.positive, "*")) {
            unfiltered = run;
            continue;
        }
        if (out->run && !str_equal(render(arena, out, format), render(arena, &own, format)))
            return FAIL(err,
                        "%s:%d: the runs '%s' and '%s' select differently; choose one with --name",
                        project->testset->path, run->element->line, out->run->name, run->name);
        *out = own;
    }
    out->unfiltered = unfiltered;
    VEC_EACH (pattern, &out->negative)
        if (format == FORMAT_GTEST ? strpbrk(*pattern, ":" GLOB_PLAIN_WILDCARDS)
                                   : strpbrk(*pattern, "\r\n"))
            return FAIL(err, "%s:%d: %s cannot hold the pattern %s; mend it, or use --format %s",
                        project->testset->path, run_spec_line_of(out->run, *pattern),
                        format == FORMAT_GTEST ? "a filter" : "an exclusion file",
                        pattern_quote(arena, *pattern), format == FORMAT_GTEST ? "lines" : "gtest");
    return true;
}

static int handle(struct arena *arena, const struct arguments *arguments, struct error *err)
{
    static const char *const formats[] = {[FORMAT_LINES] = "lines", [FORMAT_GTEST] = "gtest"};
    size_t format = FORMAT_LINES;
    struct project project;
    struct tidied tidied;
    if (!argument_choice(arguments, OPTION_FORMAT, formats, COUNT_OF(formats), &format, err) ||
        !project_open(arena, arguments, NULL, &project, err) ||
        !project_choose(arena, arguments, &project, err) ||
        !tidy_set(arena, &project, format, &tidied, err))
        return EXIT_USAGE;
    struct screen *screen = outputs_error_screen(arena, arguments);
    if (format == FORMAT_LINES && !str_list_has(&tidied.positive, "*"))
        screen_print(screen, COLOUR_NONE,
                     "rtest: these are only the exclusions; the command must keep the filter %s\n",
                     filter_format(arena, &tidied.positive, &(str_list){0}));
    if (format == FORMAT_LINES && tidied.unfiltered && tidied.negative.count > 0)
        screen_print(screen, COLOUR_NONE,
                     "rtest: run '%s' has none of these exclusions, but an <exclude> for the set "
                     "applies to it too; narrow the entry with program=\"...\"\n",
                     tidied.unfiltered->name);
    if (tidied.conditional_rules > 0)
        screen_print(
            screen, COLOUR_NONE,
            "rtest: <exclude> entries with when, program, type or tag are left out; keep them "
            "as they are\n");
    struct writer *out = writer_stdout();
    writer_add(out, render(arena, &tidied, format));
    return writer_close(out, err) ? EXIT_PASSED : EXIT_INCOMPLETE;
}

const struct cli_command command_tidy = {
    .name = "tidy",
    .bit = FOR_TIDY,
    .usage = "[-t SET] [OPTION...]",
    .summary = "Prints a set's exclusions, sorted and without needless ones",
    .example = "rtest tidy -t smoke > smoke.skip",
    .handle = handle,
};
