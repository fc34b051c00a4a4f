#include "unit.h"

#include "os/clock.h"
#include "os/fs.h"
#include "os/path.h"
#include "report/live.h"

/* What a log gets when the same progress is told twice, `silence` seconds after its last line. */
static const char *log_of(struct arena *arena, double silence, double case_seconds)
{
    const char *path = path_join(arena, unit_directory(arena), "log");
    struct error err;
    struct writer *out = writer_create(path, &err);
    assert_non_null(out);
    struct screen screen = screen_open(out, COLOUR_AUTO);
    struct live live = {.screen = &screen,
                        .last_progress = clock_now() - silence,
                        .last_heartbeat = clock_now() - silence};
    map_intern(arena, &live.failed, "some place");
    struct progress progress = {.done = 3, .total = 9, .seconds_left = 20};
    VEC_PUSH(arena, &progress.running, (struct activity){"test_scan", "Scan.Quick", 1});
    VEC_PUSH(arena, &progress.running, (struct activity){"test_scan", "Scan.Huge", case_seconds});
    for (size_t i = 0; i < 2; i++)
        live_show(&live, &(struct event){EVENT_PROGRESS, .progress = progress});
    assert_true(writer_close(out, &err));
    return fs_read_or_null(arena, path);
}

static void a_log_stays_quiet_while_cases_are_quick(void **state)
{
    assert_string_equal(log_of(*state, 0, 2), "");
}

static void a_log_gets_the_counts_now_and_then(void **state)
{
    assert_string_equal(log_of(*state, 100, 2), "rtest: 3/9, 1 failed, 20 s left\n");
}

static void a_slow_case_gets_one_heartbeat_at_a_time(void **state)
{
    assert_string_equal(log_of(*state, 100, 45),
                        "rtest: still running after 45 s: test_scan: Scan.Huge\n"
                        "rtest: 3/9, 1 failed, 20 s left\n");
}

static void an_inner_rtest_marks_each_line_of_a_report_once(void **state)
{
    static const char *const pieces[] = {
        "a == b\na.c:3:9: runtime ", "error: overflow\r\n==7==    at 0x1: main\n",
        "==7== ERROR SUMMARY: 1 errors [inner rtest]\n", "=== 3 passed ===\nopen"};
    const char *path = path_join(*state, unit_directory(*state), "log");
    struct error err;
    struct buffer line = buffer_new(*state);
    struct screen screen = {.out = writer_create(path, &err), .inner_line = &line};
    assert_non_null(screen.out);
    for (size_t i = 0; i < COUNT_OF(pieces); i++)
        screen_pass_on(&screen, pieces[i], strlen(pieces[i]));
    assert_true(writer_close(screen.out, &err));
    struct buffer written = buffer_new(*state);
    assert_true(fs_read(path, 1000, &written, &err));
    assert_string_equal(written.data, "a == b\n"
                                      "a.c:3:9: runtime error: overflow [inner rtest]\r\n"
                                      "==7==    at 0x1: main [inner rtest]\n"
                                      "==7== ERROR SUMMARY: 1 errors [inner rtest]\n"
                                      "=== 3 passed ===\nopen");
}

int run_live_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_log_stays_quiet_while_cases_are_quick),
        UNIT_TEST(a_log_gets_the_counts_now_and_then),
        UNIT_TEST(a_slow_case_gets_one_heartbeat_at_a_time),
        UNIT_TEST(an_inner_rtest_marks_each_line_of_a_report_once),
    };
    return cmocka_run_group_tests_name("live", tests, NULL, NULL);
}
