#include "unit.h"

#include "execute/ctest_children.h"
#include "judge/own_code.h"
#include "task/kernels.h"

static void a_function_is_shortened_to_its_name(void **state)
{
    static const char *const pairs[][2] = {
        {"main", "main"},
        {"db::Table<std::vector<int, std::allocator<int> > >::find(int) const",
         "db::Table<>::find"},
        {"std::pair<int, long> const& db::pick<int>(int (*)(int))", "db::pick<>"},
        {"(anonymous namespace)::parse(char const*)", "parse"},
        {"db::Key::operator<(db::Key const&) const", "db::Key::operator<"},
        {"std::ostream& db::operator<< <int>(std::ostream&, int)", "db::operator<< <>"},
        {"operator new(unsigned long)", "operator new"},
        {"run(int)::{lambda(int)#1}::operator()(int) const", "run::{lambda#1}::operator()"},
        {"db::name[abi:cxx11]() const", "db::name"},
        {"void fit<((3)>(2))>(int)", "fit<>"},
        {"`anonymous namespace'::Table<int,1>::find", "Table<>::find"},
        {"db::Table::`scalar deleting destructor'", "db::Table::`scalar deleting destructor'"},
        {"broken<(", "broken<>"},
        {NULL, "??"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        assert_string_equal(frame_short_function(*state, &(struct frame){.function = pairs[i][0]}),
                            pairs[i][1]);
}

static struct thread_stack thread_of(int id, struct frame *frames, size_t count)
{
    return (struct thread_stack){1, id, {frames, count, count}};
}

static void the_thread_of_the_case_comes_first_and_is_placed_in_own_code(void **state)
{
    struct frame idle[] = {{"poll", .module = "/opt/conda/lib/libc.so.6"}};
    struct frame worker[] = {{"db::flush()", "/src/db.cc", 5, .module = "/opt/rocm/lib/libdb.so"}};
    struct frame running[] = {
        {"futex_wait", "./nptl/futex.h", 1, .module = "/usr/lib/libc.so.6"},
        {"lock", "/opt/gcc/include/c++/12/mutex", 2, .module = "/b/t"},
        {"cudaDeviceSynchronize", .module = "/b/t"},
        {"db::wait()", .module = "/b/libdb.so"},
        {"testing::internal::Invoke()", "/src/gmock.h", 3, .module = "/b/t"},
        {"A_B_Test::TestBody()", "/src/t.cc", 4, .module = "/b/t"},
        {"testing::Test::Run()", "/src/gtest.cc", 6, .module = "/b/t"},
        {"main", "/src/main.cc", 7, .module = "/b/t"},
    };
    struct thread_stack threads[] = {thread_of(1, idle, 1), thread_of(2, worker, 1),
                                     thread_of(3, running, COUNT_OF(running))};
    struct stacks stacks = {.threads = {threads, COUNT_OF(threads), COUNT_OF(threads)}};
    own_code_mark(&stacks);
    own_code_order_threads(*state, &stacks);
    for (size_t i = 0; i < COUNT_OF(running); i++)
        assert_int_equal(running[i].is_own, i == 3 || i == 5);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(stacks.threads.items[i].thread, 3 - i);
    assert_int_equal(stacks_place(&stacks)->line, 4);
}

static void the_runtime_of_windows_is_not_own_code(void **state)
{
    (void)state;
    struct frame frames[] = {
        {"NtDelayExecution", .module = "C:/WINDOWS/SYSTEM32/ntdll.dll"},
        {"wassert", .module = "D:/b/ucrtbased.dll"},
        {"CxxThrowException", .module = "D:/b/VCRUNTIME140.dll"},
        {"hipDeviceSynchronize", .module = "D:/rocm/bin/amdhip64_7.dll"},
        {"_invalid_parameter", "minkernel\\crts\\ucrt\\src\\misc\\invalid_parameter.cpp", 1,
         .module = "D:/b/t.exe"},
        {"_Mtx_lock", "D:/a/_work/1/s/src/vctools/crt/github/stl/src/mutex.cpp", 2,
         .module = "D:/b/t.exe"},
        {"abs", "C:/Program Files/VS/VC/Tools/MSVC/14.44/include/cmath", 3, .module = "D:/b/t.exe"},
        {"printf", "C:/Program Files (x86)/Windows Kits/10/Include/ucrt/stdio.h", 4,
         .module = "D:/b/t.exe"},
        {"pthread_join", .module = "D:/b/t.exe"},
        {"db::wait", "D:/src/windows/wait.cc", 5, .module = "D:/b/msvcp_test.exe"},
    };
    struct thread_stack thread = thread_of(1, frames, COUNT_OF(frames));
    own_code_mark(&(struct stacks){.threads = {&thread, 1, 1}});
    for (size_t i = 0; i < COUNT_OF(frames); i++)
        assert_int_equal(frames[i].is_own, i == COUNT_OF(frames) - 1);
}

static void kernels_are(void **state, const char *output, const char *expected)
{
    struct stacks stacks = {0};
    str_list kernels = {0};
    kernels_read(*state, output, &stacks);
    VEC_EACH (kernel, &stacks.kernels)
        VEC_PUSH(*state, &kernels, frame_describe(*state, kernel));
    assert_string_equal(str_join(*state, &kernels, ", "), expected);
}

static void a_kernel_is_read_from_its_debugger(void **state)
{
    /* From cuda-gdb 13. */
    kernels_are(state,
                "5\t    while (*flag == 0) {}\n"
                "#0  0x00007fe1a77a0070 in wait_for_flag(int volatile*) [clone void spin<int>(int "
                "volatile*)] () at /src/k.cu:5\n"
                "#1  0x00007fe1a77a0030 in spin<int><<<(2,1,1),(64,1,1)>>> () at /src/k.cu:8\n"
                "[Inferior 1 (process 710) detached]\n",
                "spin<> at /src/k.cu:5");
    kernels_are(state,
                "#0  0x00007ff8 in cub::each<Stuck><<<(1,1,1),(256,1,1)>>> () at /src/k.cu:11 in "
                "_ZNK5StuckclERi inlined from agent_for.cuh:75\n",
                "cub::each<> at /src/k.cu:11");
    kernels_are(state, "#0  0x00007fe1 in spin()<<<(1,1,1),(1,1,1)>>> ()\n", "spin");
    kernels_are(state, "#0  0x00007fe1 in pause () from /lib/libc.so.6\n#1  main () at t.c:3\n",
                "");
    /* As rocgdb's manual has it. */
    kernels_are(
        state,
        "Thread 7 (AMDGPU Wave 1:2:1:2 (0,0,0)/1 \"t\"):\n#0  scan (n=...) at /src/s.hip:9\n"
        "Thread 6 (AMDGPU Wave 1:2:1:1 (0,0,0)/0 \"t\"):\n#0  scan (n=...) at /src/s.hip:9\n"
        "Thread 1 (Thread 0x7f (LWP 1) \"t\"):\n#0  main () at /src/s.hip:20\n",
        "scan at /src/s.hip:9");
    assert_string_equal(
        kernels_read(*state, "ptrace: Operation not permitted.\n", &(struct stacks){0}),
        "ptrace: Operation not permitted.");
}

static void a_test_gets_a_child_of_ctest_only_where_none_is_missing(void **state)
{
    (void)state;
    struct member all[] = {
        {1, 0, "ctest", 9}, {12, 1, "scan", 3}, {11, 1, "scan", 3}, {13, 12, "sh", 3}};
    const member_list members = {all, COUNT_OF(all), COUNT_OF(all)};
    struct running_test tests[] = {
        {"/bin/sh", .age = 3}, {"/b/scan", .age = 3}, {"/b/scan", .age = 3}};
    ctest_children_pair(&members, 1, &(running_test_list){tests, 3, 3});
    assert_int_equal(tests[0].process.pid, 0);
    assert_int_equal(tests[1].process.pid, 11);
    assert_int_equal(tests[2].process.pid, 12);

    struct running_test launched[] = {{"env", .age = 3}, {"env", .age = 3}, {"env", .age = 3}};
    ctest_children_pair(&members, 1, &(running_test_list){launched, 3, 3});
    assert_int_equal(launched[0].process.pid, 0);
    ctest_children_pair(&members, 1, &(running_test_list){launched, 2, 2});
    assert_int_equal(launched[1].process.pid, 12);
}

int run_stacks_tests(void)
{
    const struct CMUnitTest tests[] = {
        UNIT_TEST(a_function_is_shortened_to_its_name),
        UNIT_TEST(the_thread_of_the_case_comes_first_and_is_placed_in_own_code),
        UNIT_TEST(a_test_gets_a_child_of_ctest_only_where_none_is_missing),
        UNIT_TEST(the_runtime_of_windows_is_not_own_code),
        UNIT_TEST(a_kernel_is_read_from_its_debugger),
    };
    return cmocka_run_group_tests_name("stacks", tests, NULL, NULL);
}
