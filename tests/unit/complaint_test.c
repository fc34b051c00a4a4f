#include "unit.h"

#include "judge/complaint.h"

/* As "WORDS @FILE:LINE", and then the first thread's own frames. */
static const char *spell(struct arena *arena, struct complaint complaint)
{
    struct buffer text = buffer_new(arena);
    buffer_add(&text, str_or(complaint.words, ""));
    if (complaint.file)
        buffer_printf(&text, " @%s:%d", complaint.file, complaint.line);
    if (complaint.stacks && complaint.stacks->threads.count > 0)
        VEC_EACH (frame, &complaint.stacks->threads.items[0].frames)
            if (frame->is_own)
                buffer_printf(&text, ", %s", frame_describe(arena, frame));
    return text.data;
}

struct row {
    const char *output;
    const char *expected;
};

static void an_abort_has_the_runtimes_words(void **state)
{
    static const struct row rows[] = {
        {"dots...p: a.cc:19: int main(int, char**): Assertion `c && \"it's: bad\"' failed.\n",
         "Assertion `c && \"it's: bad\"' failed. @a.cc:19"},
        {"p: a.cc:1: f: Assertion `old' failed.\np: /my src/b.c:2: g: Assertion `new' "
         "failed.\nbye\n",
         "Assertion `new' failed. @/my src/b.c:2"},
        {"/usr/include/c++/12/bits/stl_vector.h:1123: std::vector<_Tp>::reference "
         "std::vector<_Tp>::operator[](size_type) [with _Tp = int]: Assertion 'n < 3' failed.\n",
         "std::vector<>::operator[]: Assertion 'n < 3' failed."},
        {"terminate called after throwing an instance of 'E'\n  what():  at 0x7ffd51549ff8\nmore\n",
         "terminate called after throwing an instance of 'E'\n  what():  at 0x…"},
        {"libc++abi: terminating due to uncaught exception of type E: no disk\n",
         "libc++abi: terminating due to uncaught exception of type E: no disk"},
        {"pure virtual method called\nterminate called without an active exception\n",
         "pure virtual method called\nterminate called without an active exception"},
        {"Error: attempt to subscript with index 3, but \nit holds 0.\n\nObjects involved:\n",
         "Error: attempt to subscript with index 3, but \nit holds 0."},
        {"free(): double free detected in tcache 2\n", "free(): double free detected in tcache 2"},
        {"note: Assertion `x' failed is what it would say\n  what():  nothing\n", ""},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(spell(*state, complaint_of_abort(*state, rows[i].output)),
                            rows[i].expected);
}

static void a_kernels_assert_lacks_its_thread(void **state)
{
    static const struct row rows[] = {
        {"k.cu:7: void scan(int *): block: [3,0,0], thread: [9,0,0] Assertion `n > 0` failed.\n",
         "Assertion `n > 0` failed. @k.cu:7"},
        {"k.hip:8: void scan(int *): Device-side assertion `n' failed.\n",
         "Device-side assertion `n' failed. @k.hip:8"},
        {"child: a.cc:1: f: Assertion `x' failed.\n", ""},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(spell(*state, complaint_of_kernel(*state, rows[i].output)),
                            rows[i].expected);
}

static void a_report_is_at_the_first_own_frame_of_its_first_stack(void **state)
{
    static const struct row rows[] = {
        {"==19==ERROR: AddressSanitizer: heap-use-after-free on address 0x602000000017 at pc "
         "0x7f1\n"
         "WRITE of size 10 at 0x602000000017 thread T0\n"
         "    #0 0x7f1d in __interceptor_memset ../../src/libsanitizer/common.inc:799\n"
         "    #1 0x557c in void db::fill<int>(int, char*) /my src/l.cc:9\n"
         "    #2 0x557d in testing::Test::Run() (/b/p+0x4de1d)\n"
         "    #3 0x557e in main /my src/main.cc:3\n\n"
         "freed by thread T0 here:\n"
         "    #0 0x557c in drop() /my src/l.cc:5\n",
         "ERROR: AddressSanitizer: heap-use-after-free on address 0x… @/my src/l.cc:9, "
         "db::fill<> at /my src/l.cc:9"},
        {"AddressSanitizer:DEADLYSIGNAL\n"
         "==19==ERROR: AddressSanitizer: SEGV on unknown address 0x000000000008 (pc 0x557b4c T0)\n"
         "    #0 0x55e9 in free (/b/p+0xa886b) (BuildId: 4aff)\n"
         "    #1 0x55ea in drop(int) l.cc:9:118\n"
         "    #2 0x55eb in outer() (/b/libdb.so+0x12)\n"
         "    #3 0x55ec  (/b/p+0x13)\n",
         "ERROR: AddressSanitizer: SEGV on unknown address 0x000000000008 @l.cc:9, drop at l.cc:9, "
         "outer in libdb.so"},
        {"WARNING: ThreadSanitizer: data race (pid=19185)\n"
         "  Read of size 4 at 0x556c4b323180 by main thread:\n"
         "    #0 add(int) /s/l.cc:18 (ts+0x26b6)\n"
         "    #1 <null> <null> (libstdc++.so.6+0xd44a2)\n",
         "WARNING: ThreadSanitizer: data race @/s/l.cc:18, add at /s/l.cc:18"},
        {"l.cc:14:24: runtime error: x == 3\n"
         "==19==ERROR: AddressSanitizer: SEGV\n"
         "    #0 0x557b in later /s/l.cc:90\n",
         "l.cc:14:24: runtime error: x == 3 @l.cc:14"},
        {"/usr/include/c++/12/bits/x.h:3:4: runtime error: null\n",
         "/usr/include/c++/12/bits/x.h:3:4: runtime error: null"},
        {"==00:00:01.123 19== Invalid write of size 8\n"
         "==00:00:01.123 19==    at 0x484B: memset (in /usr/libexec/valgrind/vgpreload.so)\n"
         "==00:00:01.123 19==    by 0x10B2: fill(int) (l.cc:9)\n"
         "==00:00:01.123 19==  Address 0x4d70c80 is 0 bytes inside a block\n"
         "==00:00:01.123 19==    at 0x10B3: make() (l.cc:2)\n",
         "Invalid write of size 8 @l.cc:9, fill at l.cc:9"},
        {"========= Invalid __global__ write of size 4 bytes\n"
         "=========     at store(int *)+0x50 in kernel.cu:7\n",
         "Invalid __global__ write of size 4 bytes @kernel.cu:7"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct sanitizer_report report = sanitizer_find_all(*state, rows[i].output).items[0];
        report.text = buffer_new(*state);
        buffer_add(&report.text, rows[i].output);
        assert_string_equal(spell(*state, complaint_of_report(*state, &report)), rows[i].expected);
    }
}

int run_complaint_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(an_abort_has_the_runtimes_words),
        UNIT_TEST(a_kernels_assert_lacks_its_thread),
        UNIT_TEST(a_report_is_at_the_first_own_frame_of_its_first_stack),
    };
    return cmocka_run_group_tests_name("complaint", tests, NULL, NULL);
}
