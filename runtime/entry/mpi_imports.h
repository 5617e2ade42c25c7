/* What code without guards may do with MPI, as far as the symbols that it imports tell. */
#ifndef OFL_MPI_IMPORTS_H
#define OFL_MPI_IMPORTS_H

#include <stdbool.h>

/* Whether any loaded object, other than MPI's own, can expose memory in a window. */
bool ofl_any_code_makes_windows(void);

/* Whether one can free a request.  That which holds the address does not count. */
bool ofl_other_code_frees_requests(const void *own);

#endif
