#include "command/cmake_prelude.h"

#include "base/buffer.h"
#include "os/path.h"

/* A function keeps each argument as it is, which a macro or a list would not. This part sorts them:
 * _rtest_own has the positions of the first command's words, _rtest_rest is code for all the other
 * arguments, and _rtest_KEY is the value of each option that is given. _rtest_named says whether
 * that command names the program. */
static const char function_start[] =
    "set(_rtest_keys COMMAND WORKING_DIRECTORY TIMEOUT \"(RESULTS?|OUTPUT|ERROR)_VARIABLE\"\n"
    "  INPUT_FILE \"(OUTPUT|ERROR)_(QUIET|STRIP_TRAILING_WHITESPACE)\" COMMAND_ECHO ENCODING\n"
    "  \"ECHO_(OUTPUT|ERROR)_VARIABLE\" COMMAND_ERROR_IS_FATAL \"ENVIRONMENT(_MODIFICATION)?\")\n"
    "string(REPLACE \";\" \"|\" _rtest_keys \"${_rtest_keys}\")\n"
    "function(execute_process)\n"
    "  math(EXPR _rtest_end \"${ARGC} - 1\")\n"
    "  foreach(_rtest_i RANGE ${_rtest_end})\n"
    "    set(_rtest_word \"${ARGV${_rtest_i}}\")\n"
    "    if(_rtest_word MATCHES \"^(OUTPUT|ERROR)_FILE$\")\n"
    "      message(FATAL_ERROR \"rtest cannot follow ${_rtest_word}\")\n"
    "    elseif(_rtest_word MATCHES \"^COMMAND$\" AND NOT DEFINED _rtest_own)\n"
    "      set(_rtest_key \"\")\n"
    "      continue()\n"
    "    elseif(_rtest_word MATCHES \"^(${_rtest_keys})$\")\n"
    "      set(_rtest_key \"${_rtest_word}\")\n"
    "    elseif(NOT _rtest_key)\n"
    "      list(APPEND _rtest_own ${_rtest_i})\n"
    "      string(FIND \"${_rtest_word}\" \"${_rtest_program}\" _rtest_at)\n"
    "      get_filename_component(_rtest_word \"${_rtest_word}\" NAME)\n"
    "      if(_rtest_at GREATER -1 OR _rtest_word STREQUAL _rtest_name)\n"
    "        set(_rtest_named 1)\n"
    "      endif()\n"
    "      continue()\n"
    "    endif()\n"
    "    set(_rtest_${_rtest_key} \"${_rtest_word}\")\n"
    "    string(APPEND _rtest_rest \" \\\"\\${ARGV${_rtest_i}}\\\"\")\n"
    "  endforeach()\n";

/* Hands the command's results to the caller. */
static const char function_end[] = "  foreach(_rtest_i RESULT RESULTS OUTPUT ERROR)\n"
                                   "    set(_rtest_word \"${_rtest_${_rtest_i}_VARIABLE}\")\n"
                                   "    if(DEFINED _rtest_${_rtest_i}_VARIABLE)\n"
                                   "      set(${_rtest_word} \"${${_rtest_word}}\" PARENT_SCOPE)\n"
                                   "    endif()\n"
                                   "  endforeach()\n"
                                   "endfunction()\n";

/* Writes the record, and then feigns the command's output and status. A line of `cmake -E
 * environment` may be part of a value, so it only suggests a name. There is no line at all if the
 * script's variables keep cmake from starting. The first command fails where CMake is too old for
 * `running_body`, so that such a script is left as it is. */
static const char probing_body[] =
    "  cmake_language(EVAL CODE \"set(_rtest_count)\")\n"
    "  list(LENGTH _rtest_own _rtest_count)\n"
    "  set(_rtest_text "
    "\"${_rtest_WORKING_DIRECTORY}${_rtest_mark}${_rtest_count}${_rtest_mark}\")\n"
    "  foreach(_rtest_i IN LISTS _rtest_own)\n"
    "    string(APPEND _rtest_text \"${ARGV${_rtest_i}}${_rtest_mark}\")\n"
    "  endforeach()\n"
    "  if(NOT _rtest_status)\n"
    "    _execute_process(COMMAND \"${CMAKE_COMMAND}\" -E environment OUTPUT_VARIABLE _rtest_all)\n"
    "    if(NOT _rtest_all MATCHES =)\n"
    "      set(_rtest_named 0)\n"
    "    endif()\n"
    "  endif()\n"
    "  string(REGEX MATCHALL \"\\n[A-Za-z_0-9]+=\" _rtest_all \"\\n${_rtest_all}\")\n"
    "  string(REGEX MATCHALL \"[A-Za-z_0-9]+\" _rtest_all \"${_rtest_all}\")\n"
    "  foreach(_rtest_i IN LISTS _rtest_all)\n"
    "    if(DEFINED ENV{${_rtest_i}})\n"
    "      string(APPEND _rtest_text \"${_rtest_i}=$ENV{${_rtest_i}}${_rtest_mark}\")\n"
    "    endif()\n"
    "  endforeach()\n"
    "  if(EXISTS \"${_rtest_record}\" OR NOT _rtest_named OR DEFINED _rtest_COMMAND OR\n"
    "     DEFINED _rtest_ENVIRONMENT OR DEFINED _rtest_ENVIRONMENT_MODIFICATION)\n"
    "    set(_rtest_text \"\")\n"
    "  endif()\n"
    "  file(WRITE \"${_rtest_record}\" \"${_rtest_text}\")\n"
    "  set(_rtest_text \"\")\n"
    "  if(NOT DEFINED _rtest_OUTPUT_QUIET)\n"
    "    set(_rtest_text \"" CMAKE_PRELUDE_OUTPUT "\\n\")\n"
    "  endif()\n"
    "  if(NOT DEFINED _rtest_OUTPUT_VARIABLE OR DEFINED _rtest_ECHO_OUTPUT_VARIABLE)\n"
    "    message(\"${_rtest_text}\")\n"
    "  endif()\n"
    "  if(CMAKE_MAJOR_VERSION GREATER 3 AND NOT DEFINED _rtest_COMMAND_ERROR_IS_FATAL AND\n"
    "     NOT DEFINED _rtest_RESULT_VARIABLE AND NOT DEFINED _rtest_RESULTS_VARIABLE)\n"
    "    set(_rtest_COMMAND_ERROR_IS_FATAL \"${CMAKE_EXECUTE_PROCESS_COMMAND_ERROR_IS_FATAL}\")\n"
    "  endif()\n"
    "  if(_rtest_status AND _rtest_COMMAND_ERROR_IS_FATAL MATCHES \"^(ANY|LAST)$\")\n"
    "    message(FATAL_ERROR \"the command failed\")\n"
    "  endif()\n"
    "  set(\"${_rtest_RESULT_VARIABLE}\" ${_rtest_status})\n"
    "  set(\"${_rtest_RESULTS_VARIABLE}\" ${_rtest_status})\n"
    "  set(\"${_rtest_ERROR_VARIABLE}\" \"\")\n"
    "  set(\"${_rtest_OUTPUT_VARIABLE}\" \"${_rtest_text}\")\n";

/* A script may put something of the moment into its command, such as the GPU that it was given.
 * Then that command is kept, with the words taken out and added that rtest has changed. */
static const char running_body[] =
    "  foreach(_rtest_i IN LISTS _rtest_own)\n"
    "    string(APPEND _rtest_line \"\\n${ARGV${_rtest_i}}\")\n"
    "    string(FIND \"${_rtest_removed}\" \"\\n${ARGV${_rtest_i}}\\n\" _rtest_at)\n"
    "    if(NOT _rtest_named OR _rtest_at EQUAL -1)\n"
    "      string(APPEND _rtest_call \" \\\"\\${ARGV${_rtest_i}}\\\"\")\n"
    "    endif()\n"
    "  endforeach()\n"
    "  if(_rtest_line STREQUAL _rtest_seen)\n"
    "    set(_rtest_call \"${_rtest_wanted}\")\n"
    "  elseif(_rtest_named)\n"
    "    string(APPEND _rtest_call \"${_rtest_added}\")\n"
    "  endif()\n"
    "  cmake_language(EVAL CODE \"_execute_process(COMMAND ${_rtest_call} ${_rtest_rest})\")\n";

static void add_quoted(struct buffer *code, const char *text)
{
    buffer_add(code, " \"");
    for (; *text; text++) {
        buffer_add(code, strchr("\\\"$@\r", *text) ? "\\" : "");
        buffer_add_char(code, (char)(*text == '\r' ? 'r' : *text));
    }
    buffer_add_char(code, '"');
}

static void set(struct buffer *code, const char *name, const char *value)
{
    buffer_printf(code, "set(_rtest_%s", name);
    add_quoted(code, value);
    buffer_add(code, ")\n");
}

/* The policy is for a parser that can read thousands of escapes in one word. */
static struct buffer begin(struct arena *arena)
{
    struct buffer code = buffer_new(arena);
    buffer_add(&code, "cmake_policy(PUSH)\ncmake_policy(SET CMP0053 NEW)\n");
    return code;
}

static const char *finish(struct buffer *code, const char *program, const char *body)
{
    set(code, "program", program);
    set(code, "name", path_base(program));
    buffer_printf(code, "%s%s%scmake_policy(POP)\n", function_start, body, function_end);
    return code->data;
}

const char *cmake_prelude_to_probe(struct arena *arena, const char *program, int status,
                                   const char *record)
{
    struct buffer code = begin(arena);
    set(&code, "status", str_format(arena, "%d", status));
    set(&code, "record", record);
    set(&code, "mark", CMAKE_PRELUDE_SEPARATOR);
    return finish(&code, program, probing_body);
}

const char *cmake_prelude_to_run(struct arena *arena, const char *program, const str_list *seen,
                                 const str_list *wanted)
{
    struct buffer all = buffer_new(arena);
    struct buffer added = buffer_new(arena);
    struct buffer removed = buffer_new(arena);
    VEC_EACH (word, wanted) {
        add_quoted(&all, *word);
        if (!str_list_has(seen, *word))
            add_quoted(&added, *word);
    }
    buffer_add(&removed, "\n");
    VEC_EACH (word, seen)
        if (!str_list_has(wanted, *word))
            buffer_printf(&removed, "%s\n", *word);
    struct buffer code = begin(arena);
    set(&code, "seen", str_concat(arena, "\n", str_join(arena, seen, "\n"), ""));
    set(&code, "wanted", all.data);
    set(&code, "added", added.data);
    set(&code, "removed", removed.data);
    return finish(&code, program, running_body);
}
