/* Finds code without the plugin that may test the exception flags after a loop. */
#ifndef OFL_FLAG_READERS_H
#define OFL_FLAG_READERS_H

#include <stdbool.h>

/* Whether there is any that may do so at any time. */
bool ofl_plain_code_tests_flags(void);

/* Whether this thread has been called by any. */
bool ofl_plain_caller_tests_flags(void);

#endif
