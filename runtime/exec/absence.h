/* What happens when there turns out to be no GPU to use. */
#ifndef OFL_ABSENCE_H
#define OFL_ABSENCE_H

#include <stdbool.h>

/* Stops the program if OFFLOAD_DEVICE is gpu.  Otherwise says that regions run on the CPU, once for
 * each cause.  ofl_device_error holds the cause. */
void ofl_do_without_gpu(void);

/* Gives this thread a space.  If it cannot have one, does without. */
bool ofl_want_gpu(void);

#endif
