/* What the unit tests share. Each file defines one group, and main.c runs them all. */
#ifndef RTEST_TESTS_UNIT_H
#define RTEST_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/str.h"

/* Every test gets a fresh arena as its state. */
#define UNIT_TEST(test) cmocka_unit_test_setup_teardown(test, unit_set_up, unit_tear_down)
int unit_set_up(void **state);
int unit_tear_down(void **state);

/* A seeded generator that gives the same numbers everywhere. Returns a number below `bound`. */
size_t unit_random(uint64_t *seed, size_t bound);
/* Up to `longest` characters of the alphabet. */
char *unit_random_text(struct arena *arena, uint64_t *seed, const char *alphabet, size_t longest);

/* A new directory that goes when the arena is freed. */
const char *unit_directory(struct arena *arena);
/* Each of `files` is a path below `root`, and a content. */
void unit_write_files(struct arena *arena, const char *root, const char *const (*files)[2],
                      size_t count);

/* The groups of posix/ or windows/, of which the build takes one. */
int run_system_tests(void);
int run_freeze_tests(void);
int run_gpu_meter_tests(void);
int run_gpu_rocr_tests(void);
int run_oracle_tests(void);
int run_devices_tests(void);
int run_files_tests(void);
int run_path_tests(void);

int run_cmake_text_tests(void);
int run_complaint_tests(void);
int run_expand_tests(void);
int run_portable_tests(void);
int run_gtest_filter_tests(void);
int run_inquiry_tests(void);
int run_level_tests(void);
int run_idleness_tests(void);
int run_live_tests(void);
int run_batch_size_tests(void);
int run_build_output_tests(void);
int run_glob_tests(void);
int run_gpu_tests(void);
int run_journal_tests(void);
int run_line_regex_tests(void);
int run_partition_tests(void);
int run_shell_tests(void);
int run_smoke_tests(void);
int run_stacks_tests(void);
int run_text_tests(void);
int run_judge_tests(void);
int run_observation_tests(void);
int run_narrow_tests(void);
int run_regex_tests(void);
int run_reuse_tests(void);
int run_listing_gain_tests(void);
int run_timing_tests(void);
int run_trace_tests(void);

#endif
