/* Input: a shell command. Its lines also serve as words to quote, and all of it as a CMake script.
 */
#include "harness.h"

#include "command/call.h"
#include "command/cmake_script.h"
#include "command/cmake_text.h"
#include "command/known_launchers.h"
#include "ctest/command.h"
#include "framework/gtest/gtest.h"
#include "framework/opencl_cts/opencl_cts.h"

static void check_round_trip(struct arena *arena, const str_list *words)
{
    const struct shell_command command = shell_parse(arena, shell_join(arena, words));
    REQUIRE(command.shape == SHELL_SIMPLE && command.words.count == words->count);
    for (size_t i = 0; i < words->count; i++) {
        const struct shell_word *word = &command.words.items[i];
        REQUIRE(str_equal(word->value, words->items[i]) && !word->expands && !word->substitutes);
    }
}

/* Reproducing a case puts the words of a command together again as they were written. */
static void check_sources(struct arena *arena, const struct shell_command *command)
{
    str_list sources = {0};
    VEC_EACH (word, &command->words)
        VEC_PUSH(arena, &sources, word->source);
    const struct shell_command again = shell_parse(arena, str_join(arena, &sources, " "));
    REQUIRE(again.shape == SHELL_SIMPLE && again.words.count == sources.count);
    for (size_t i = 0; i < sources.count; i++)
        REQUIRE(str_equal(again.words.items[i].value, command->words.items[i].value));
}

static void check_launch(struct arena *arena, struct launch launch)
{
    launch.path = launch.argv.items[0];
    launch.directory = fuzz_path(arena, "build");
    const struct ctest_command ctest = ctest_command_read(arena, &launch);
    REQUIRE(ctest.parallel >= 1 && ctest.timeout >= 0);
    REQUIRE(*ctest.directory == '/' && (!ctest.junit || *ctest.junit == '/'));

    const struct request request = gtest_framework.read_request(arena, &launch);
    REQUIRE(request.shard_total == 0 || request.shard_index < request.shard_total);
    struct launcher launcher;
    REQUIRE(!known_launcher_read(arena, &launch, &launcher) ||
            launcher.words.count < launch.argv.count);
    cmake_script_values(arena, &launch.argv);
    opencl_cts_framework.read_request(arena, &launch);
    gtest_framework.discovery->read_test(arena, launch.path, &launch.argv,
                                         &(struct discovered_test){0});
}

void fuzz_one(struct arena *arena, struct buffer input)
{
    str_list words = {0};
    VEC_PUSH(arena, &words, "program");
    VEC_PUSH(arena, &words, input.data);
    const str_list lines = str_split(arena, input.data, "\n");
    str_list_append(arena, &words, &lines);
    check_round_trip(arena, &words);

    cmake_text_is_harmless(arena, input.data);
    const shell_call_list calls = shell_alternatives(arena, input.data);
    VEC_EACH (call, &calls)
        REQUIRE(call->count > 0);
    const struct shell_command command = shell_parse(arena, input.data);
    if (command.shape == SHELL_SIMPLE) {
        check_sources(arena, &command);
        words = call_words(arena, &command);
        const struct call call = call_parse(arena, &words);
        REQUIRE(call.program <= words.count);
        call_environment(arena, &call, &(str_list){0});
    }
    const struct launch launch = call_guess(arena, input.data);
    REQUIRE(launch.argv.count == 0 || command.shape == SHELL_SIMPLE);
    if (launch.argv.count > 0)
        check_launch(arena, launch);
}
