#include <offload.h>

OFFLOAD_ARGUMENTS_ONLY __attribute__((access(read_only, 1, 2))) int sum_of(const int *a, int n);
OFFLOAD_ARGUMENTS_ONLY __attribute__((access(read_write, 1, 2))) void negate(int *a, int n);
OFFLOAD_ARGUMENTS_ONLY void copy_with(int *to, const int *from, int n, int (*change)(int));

/* These keep a pointer. */
void watch(const int *cell);
__attribute__((const)) int watched_plus(int more);
__attribute__((pure)) int watched(void);
