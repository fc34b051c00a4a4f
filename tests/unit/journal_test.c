#include "unit.h"

#include "journal/reader.h"
#include "model/job.h"
#include "os/fs.h"
#include "os/path.h"
#include "os/writer.h"

/* Written by rtest 0.1.0. Never regenerate it: it stands for the journals that users keep. */
#define SAMPLE "tests/fixtures/journal-v1.jsonl"

static char *sample_text(struct arena *arena)
{
    char *text = fs_read_or_null(arena, SAMPLE);
    assert_non_null(text);
    return text;
}

static struct job *read_job(struct arena *arena, const char *path, struct error *err)
{
    struct job *job = job_create(arena);
    const struct event_sink sink = job_sink(job);
    return journal_read(path, &sink, err) ? job : NULL;
}

static struct job *read_text(struct arena *arena, const char *text, struct error *err)
{
    const char *path = path_join(arena, unit_directory(arena), "journal.jsonl");
    assert_true(writer_write_file(path, text, err));
    return read_job(arena, path, err);
}

static const char *describe(struct arena *arena, struct job *job)
{
    str_list words = {0};
    job_settle(job);
    VEC_EACH (result, &job->results)
        VEC_PUSH(arena, &words,
                 str_format(arena, "%s#%u=%s", result->name, result->occurrence,
                            status_name(result->status)));
    return str_join(arena, &words, " ");
}

static void the_sample_of_version_1_is_read_whole(void **state)
{
    struct error err;
    struct job *job = read_job(*state, SAMPLE, &err);
    assert_non_null(job);
    assert_string_equal(describe(*state, job),
                        "Scan.Passes#0=passed Scan.Skips#0=skipped Scan.Dies#0=crashed "
                        "Scan.Known#0=known_failure Scan.Flaky#0=flaky Typed/0.Fails#0=failed "
                        "tool#0=passed");
    assert_true(job->finished);
    assert_int_equal(job_summary(job).verdict, VERDICT_FAILED);
    assert_string_equal(job->header.sets.items[0], "psdb");
    assert_string_equal(job->exclusions.items[0].reason, "too slow");
    VEC_EACH (notice, &job->notices)
        assert_int_equal(notice->verdict, VERDICT_PASSED);

    const struct result *typed = &job->results.items[5];
    assert_string_equal(typed->program, "test_scan");
    assert_string_equal(typed->type_param, "int");
    assert_string_equal(typed->detail->message, "expected 9");
    assert_true(str_starts(typed->detail->output, "größe\n"));
    assert_int_equal(typed->detail->attempts.count, 2);
}

static void a_cut_at_any_byte_keeps_the_whole_records_and_is_incomplete(void **state)
{
    const char *text = sample_text(*state);
    const char *path = path_join(*state, unit_directory(*state), "cut.jsonl");
    const char *line = text;
    size_t whole_results = 0;
    for (size_t length = 0; text[length]; length++) {
        struct arena scratch = {0};
        struct error err;
        assert_true(writer_write_file(path, str_slice(&scratch, text, length), &err));
        const struct job *job = read_job(&scratch, path, &err);
        assert_non_null(job);
        assert_int_equal(job->results.count, whole_results);
        assert_false(job->finished);
        assert_int_equal(VEC_LAST(&job->notices)->verdict, VERDICT_INCOMPLETE);
        arena_free(&scratch);
        fs_remove(path); /* some file systems flush a file that is overwritten */
        if (text[length] == '\n') {
            whole_results += str_starts(line, "{\"type\":\"result\"");
            line = text + length + 1;
        }
    }
}

static void a_lost_line_is_noticed(void **state)
{
    const str_list lines = str_split(*state, sample_text(*state), "\n");
    for (size_t lost = 1; lost < lines.count; lost++) {
        struct buffer text = buffer_new(*state);
        for (size_t i = 0; i < lines.count; i++)
            if (i != lost)
                buffer_printf(&text, "%s\n", lines.items[i]);
        struct error err;
        const struct job *job = read_text(*state, text.data, &err);
        assert_non_null(job);
        assert_int_equal(VEC_LAST(&job->notices)->verdict, VERDICT_INCOMPLETE);
    }
}

static void other_files_and_later_versions_are_refused(void **state)
{
    struct error err;
    assert_null(read_text(*state, "<testset/>", &err));
    assert_non_null(strstr(err.message, "not an rtest journal"));
    assert_null(read_text(*state, "{\"version\":2,\"type\":\"rtest-journal\"}\n", &err));
    assert_non_null(strstr(err.message, "needs a newer rtest"));
}

static void add(struct job *job, struct place place, const char *name, enum status status,
                bool provisional)
{
    job_record(job, &(struct event){EVENT_RESULT, .result = {.place = place,
                                                             .run = "run",
                                                             .program = "p",
                                                             .name = name,
                                                             .status = (uint8_t)status,
                                                             .provisional = provisional}});
}

static void settling_sorts_replaces_and_numbers(void **state)
{
    struct job *job = job_create(*state);
    add(job, (struct place){1, 0, 0}, "A", STATUS_PASSED, false);
    add(job, (struct place){0, 2, 0}, "A", STATUS_SKIPPED, false);
    add(job, (struct place){0, 0, 1}, "B", STATUS_FAILED, true);
    add(job, (struct place){0, 0, 0}, "A", STATUS_FAILED, true);
    add(job, (struct place){0, 0, 0}, "A", STATUS_FLAKY, false);
    assert_string_equal(describe(*state, job), "A#0=flaky B#0=failed A#1=skipped A#0=passed");

    add(job, (struct place){0, 0, 1}, "B", STATUS_PASSED, false);
    job_settle(job);
    assert_int_equal(job_summary(job).verdict, VERDICT_INCOMPLETE);
    job_record(job, &(struct event){.kind = EVENT_JOB_FINISHED});
    assert_string_equal(describe(*state, job), "A#0=flaky B#0=passed A#1=skipped A#0=passed");
    assert_int_equal(job_summary(job).verdict, VERDICT_PASSED);
}

int run_journal_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(the_sample_of_version_1_is_read_whole),
        UNIT_TEST(a_cut_at_any_byte_keeps_the_whole_records_and_is_incomplete),
        UNIT_TEST(a_lost_line_is_noticed),
        UNIT_TEST(other_files_and_later_versions_are_refused),
        UNIT_TEST(settling_sorts_replaces_and_numbers),
    };
    return cmocka_run_group_tests_name("journal", tests, NULL, NULL);
}
