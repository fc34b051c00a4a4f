#include "cli/kept_call.h"

#include "cli/home.h"
#include "cli/setup.h"
#include "journal/call_file.h"
#include "journal/reader.h"
#include "journal/state.h"
#include "os/fs.h"
#include "os/path.h"

static const enum option_id kept_options[] = {
    OPTION_FILE,         OPTION_TEST,      OPTION_EMULATION,     OPTION_NAME,
    OPTION_ARGUMENT,     OPTION_DEBUG,     OPTION_INSTALL_DIR,   OPTION_TEST_DIR,
    OPTION_CI_LABELS,    OPTION_TAG,       OPTION_JOBS,          OPTION_DEVICES,
    OPTION_LAUNCHER,     OPTION_FRAMEWORK, OPTION_CASE_TIMEOUT,  OPTION_LIST_TIMEOUT,
    OPTION_FAIL_ON_SKIP, OPTION_CATEGORY,  OPTION_TIMEOUT_FACTOR};

static void add_sets(struct arena *arena, const struct job_header *header, str_list *words)
{
    VEC_EACH (set, &header->sets)
        VEC_PUSH(arena, words, str_concat(arena, "--test=", *set, ""));
}

static const char *folder_of_state(struct arena *arena, const struct arguments *arguments)
{
    return fs_absolute(arena, path_parent(arena, home_state_directory(arguments)));
}

void kept_call_write(struct arena *arena, const struct arguments *arguments,
                     const struct job_header *header, const char *journal)
{
    struct job_call call = {.directory = arguments->origin,
                            .relative_directory =
                                path_inside(arguments->origin, folder_of_state(arena, arguments))};
    home_repeat(arena, arguments, kept_options, COUNT_OF(kept_options), &call.arguments);
    /* The testset's only set may not stay the only one. */
    if (!project_is_named(arguments))
        add_sets(arena, header, &call.arguments);
    if (arguments->has_words)
        VEC_PUSH(arena, &call.arguments, "--");
    str_list_append(arena, &call.arguments, &arguments->words);
    struct error ignored; /* the header then has to do */
    call_file_write(journal, &call, &ignored);
}

/* The first release kept no arguments, but enough for a testset without variables. */
static str_list arguments_of(struct arena *arena, const struct job_header *header)
{
    str_list words = {0};
    if (!header->testset)
        return words;
    VEC_PUSH(arena, &words, str_concat(arena, "--file=", header->testset, ""));
    if (header->directory)
        VEC_PUSH(arena, &words, str_concat(arena, "--test_dir=", header->directory, ""));
    add_sets(arena, header, &words);
    return words;
}

/* The default state directory moves with its project, so there the relative directory counts. */
static const char *origin_of(struct arena *arena, const struct arguments *today,
                             const struct job *job, const struct job_call *call)
{
    if (!call->directory)
        return fs_working_directory(arena);
    if (argument_given(today, OPTION_STATE_DIR) ||
        !state_holds(arena, home_state_directory(today), fs_absolute(arena, job->source)))
        return call->directory;
    return path_join(arena, folder_of_state(arena, today), str_or(call->relative_directory, "."));
}

bool kept_call_read(struct arena *arena, const struct arguments *today, const struct job *job,
                    struct arguments *out, struct error *err)
{
    const struct job_call call = call_file_read(arena, job->source);
    const str_list words = call.directory ? call.arguments : arguments_of(arena, &job->header);
    if (words.count == 0)
        return FAIL(err, "the last run's journal does not say what it ran; run the tests again");
    if (!arguments_parse(arena, FOR_RUN, &words, out, err))
        return false;
    out->origin = origin_of(arena, today, job, &call);
    out->default_state = home_state_directory(today);
    home_move_paths(arena, out, out->origin, fs_working_directory(arena));
    return true;
}

/* NULL if it cannot be read. */
static struct job *read_header(struct arena *arena, const char *journal)
{
    struct job *job = job_create(arena);
    const struct event_sink sink = job_sink(job);
    struct error ignored;
    job->source = journal;
    return journal_read_header(journal, &sink, &ignored) ? job : NULL;
}

static void take_over(struct arena *arena, struct arguments last, struct arguments *arguments)
{
    /* The open failures of the set's other runs are wanted too. */
    last.values[OPTION_NAME] = (str_list){0};
    if (home_is_build_chosen(arguments))
        last.values[OPTION_DEBUG] = last.values[OPTION_INSTALL_DIR] = last.values[OPTION_TEST_DIR] =
            (str_list){0};
    arguments_repeat(arena, &last, kept_options, COUNT_OF(kept_options), &arguments->inherited);
    if (last.has_words)
        VEC_PUSH(arena, &arguments->inherited, "--");
    str_list_append(arena, &arguments->inherited, &last.words);

    for (size_t i = 0; i < COUNT_OF(kept_options); i++) {
        str_list *values = &last.values[kept_options[i]];
        str_list_append(arena, values, &arguments->values[kept_options[i]]);
        arguments->values[kept_options[i]] = *values;
    }
    arguments->words = last.words;
    arguments->has_words = last.has_words;
    arguments->origin = last.origin;
}

/* With -f, only a run of that testset can be meant. */
static bool fits(struct arena *arena, const struct arguments *last, const struct arguments *today)
{
    const char *file = argument_value(today, OPTION_FILE);
    return !file || (!project_lacks_testset(last) && fs_is_same(file, home_testset(arena, last)));
}

void kept_call_complete_rerun(struct arena *arena, struct arguments *arguments)
{
    if (!argument_given(arguments, OPTION_RERUN_FAILED) || project_is_named(arguments))
        return;
    const str_list journals = setup_journals(arena, arguments);
    VEC_EACH (journal, &journals) {
        const struct job *job = read_header(arena, *journal);
        struct arguments last;
        struct error ignored;
        /* A journal that the user names may come from anywhere, so it gives no command. */
        if (job && argument_given(arguments, OPTION_HISTORY)) {
            if (!job->header.testset)
                continue;
            arguments->values[OPTION_TEST] = job->header.sets;
            add_sets(arena, &job->header, &arguments->inherited);
            return;
        }
        if (job && kept_call_read(arena, arguments, job, &last, &ignored) &&
            fits(arena, &last, arguments)) {
            take_over(arena, last, arguments);
            return;
        }
    }
}
