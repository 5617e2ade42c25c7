/* Decides where a run happens. */
#ifndef OFL_PLACE_H
#define OFL_PLACE_H

#include "run/run.h"

/* Returns OFFLOAD_GPU, with the run's space entered, or OFFLOAD_CPU. */
enum offload_device ofl_place(struct ofl_run *run);

/* Gives this thread a space, if there is a usable GPU.  With `demanded`, having none is an error.
 */
bool ofl_want_gpu(bool demanded);

#endif
