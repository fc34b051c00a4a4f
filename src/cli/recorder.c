#include "cli/recorder.h"

#include "cli/home.h"
#include "cli/kept_call.h"
#include "cli/outputs.h"
#include "cli/setup.h"
#include "journal/handover.h"
#include "journal/state.h"
#include "os/fs.h"
#include "os/path.h"
#include "os/signals.h"
#include "report/junit.h"

/* Test programs abort if they cannot write their reports, so those avoid a disk this full. */
static const double SCRATCH_ROOM = 256.0 * 1024 * 1024;

static void write_wanted_report(struct recorder *recorder, const struct report_request *request)
{
    struct error err;
    struct writer *out = writer_replace(request->path, &err);
    if (out)
        junit_write_part(out, recorder->job, request);
    if (!out || !writer_close(out, &err))
        event_notice(&recorder->sink, VERDICT_INCOMPLETE, "%s", err.message);
}

static void handle(void *context, const struct event *event)
{
    struct recorder *recorder = context;
    if (recorder->own_journal)
        journal_write(recorder->own_journal, event);
    if (recorder->users_journal)
        journal_write(recorder->users_journal, event);
    if (recorder->outer_journal)
        journal_write(recorder->outer_journal, event);
    job_record(recorder->job, event);
    live_show(&recorder->live, event);
    if (event->kind == EVENT_REPORT_WANTED)
        write_wanted_report(recorder, &event->report);
}

static void remove_tree(void *path)
{
    fs_remove(path);
}

const char *recorder_make_scratch(struct arena *arena, struct error *err)
{
    char *path = fs_make_temporary(arena, err);
    if (path)
        arena_defer(arena, remove_tree, path);
    return path;
}

static bool open_state(struct recorder *recorder, const struct arguments *arguments,
                       const struct job_header *header, struct error *err)
{
    const char *directory = home_state_directory(arguments);
    struct arena *arena = recorder->arena;
    struct state state;
    if (!state_open(arena, directory, header->build_failed, &state, err) ||
        !(recorder->own_journal = journal_open(writer_append(state.journal, err))))
        return false;
    recorder->logs = state.folder;
    recorder->own_path = fs_absolute(arena, state.journal);
    char *scratch = path_join(arena, state.folder, STATE_SCRATCH_NAME);
    struct error ignored;
    kept_call_write(arena, arguments, header, state.journal);
    if (fs_free_space(state.folder) >= SCRATCH_ROOM && fs_make_directories(scratch, &ignored)) {
        recorder->scratch = fs_name_for_programs(arena, scratch);
        arena_defer(arena, remove_tree, scratch);
    }
    return true;
}

/* At the start, in case the job is killed, and at the end, since ctest cuts the start off long
 * output. */
static void print_handover_line(const struct recorder *recorder)
{
    struct error ignored;
    if (!recorder->handover_line)
        return;
    screen_flush(recorder->live.screen);
    struct writer *out = writer_stderr();
    writer_add(out, recorder->handover_line);
    writer_close(out, &ignored);
}

/* Without this journal the outer rtest goes by the exit status, and says so. */
static void open_outer_journal(struct recorder *recorder, const char *folder,
                               struct job_header header)
{
    struct error ignored;
    const char *path = handover_new_journal(recorder->arena, folder);
    recorder->outer_journal = journal_open(writer_create(path, &ignored));
    header.own_journal = recorder->own_path;
    if (recorder->outer_journal)
        journal_write(recorder->outer_journal,
                      &(struct event){EVENT_JOB_STARTED, .header = header});
    recorder->handover_line = handover_line(recorder->arena, path);
    print_handover_line(recorder);
}

bool recorder_start(struct recorder *recorder, struct arena *arena,
                    const struct arguments *arguments, struct screen *screen,
                    const struct job_header *header, struct error *err)
{
    *recorder = (struct recorder){
        .arena = arena,
        .sink = {handle, recorder},
        .job = job_create(arena),
        .live = live_new(arena, screen, argument_given(arguments, OPTION_VERBOSE))};
    /* Every call of rtest.py named a set. */
    recorder->live.has_banners =
        arguments->inherited.count == 0 &&
        (argument_given(arguments, OPTION_TEST) || argument_given(arguments, OPTION_EMULATION));
    struct error no_state = {""};
    struct error no_results = {""};
    struct error no_log = {""};
    const char *results = argument_value(arguments, OPTION_RESULTS);
    if (!open_state(recorder, arguments, header, &no_state))
        state_note_unrecorded(arena, home_state_directory(arguments));
    if (!recorder->scratch && !(recorder->scratch = recorder_make_scratch(arena, err)))
        return false;
    bool keeps_history =
        results && header->build_failed && setup_is_history(arena, arguments, results);
    if (results && !keeps_history)
        recorder->users_journal = journal_open(writer_create(results, &no_results));
    outputs_start_copy(arguments, screen, &no_log);

    event_emit(&recorder->sink, &(struct event){EVENT_JOB_STARTED, .header = *header});
    if (arguments->handover)
        open_outer_journal(recorder, arguments->handover, *header);
    if (*no_state.message)
        event_warning(&recorder->sink, "keeping no journal and no logs: %s", no_state.message);
    if (keeps_history)
        event_note(&recorder->sink, "%s keeps the last run, since it is also the --history",
                   results);
    if (*no_results.message)
        event_notice(&recorder->sink, VERDICT_INCOMPLETE, "%s", no_results.message);
    if (*no_log.message)
        event_notice(&recorder->sink, VERDICT_INCOMPLETE, "%s", no_log.message);
    return true;
}

static bool close_journal(struct journal_writer **journal, struct error *err)
{
    struct journal_writer *open = *journal;
    *journal = NULL;
    return !open || journal_close(open, err);
}

void recorder_finish(struct recorder *recorder, struct job_footer footer)
{
    struct arena *arena = recorder->arena;
    int number = signals_stop_requested();
    if (number)
        event_notice(&recorder->sink, VERDICT_INCOMPLETE, "interrupted by %s",
                     signals_describe(arena, number));
    footer.signal = number;
    const struct event end = {EVENT_JOB_FINISHED, .footer = footer};
    struct error err;
    /* The user's journal is closed first, so that the other can record its failure. */
    if (recorder->users_journal)
        journal_write(recorder->users_journal, &end);
    if (!close_journal(&recorder->users_journal, &err))
        event_notice(&recorder->sink, VERDICT_INCOMPLETE, "%s", err.message);
    event_emit(&recorder->sink, &end);
    if (!close_journal(&recorder->own_journal, &err))
        event_warning(&recorder->sink, "the journal is incomplete: %s", err.message);
    close_journal(&recorder->outer_journal, &err); /* its reader notices a cut */
    print_handover_line(recorder);
}
