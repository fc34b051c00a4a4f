/* The codes that a process leaves when it crashes on Windows. They are known on every system, since
 * logs travel. */
#ifndef RTEST_OS_EXCEPTION_CODE_H
#define RTEST_OS_EXCEPTION_CODE_H

#include <stdint.h>

#include "base/str.h"

bool exception_code_is_known(uint32_t code);
/* Whether a program dies so by a fault of its own. */
bool exception_code_is_fault(uint32_t code);
/* "0xC0000005 (access violation)", or just the number. */
const char *exception_code_describe(struct arena *arena, uint32_t code);

#endif
