/* Between the runtime and code that is built with -fplugin-arg-offload-openmp.  It is internal.
 * plugin/directives/openmp.cc shows where the calls stand. */
#ifndef OFFLOAD_OPENMP_ABI_H
#define OFFLOAD_OPENMP_ABI_H

#include "offload_abi.h"

/* The program's own libgomp, with which the runtime is not linked. */
struct offload_openmp {
    int (*get_level)(void);
    int (*get_thread_num)(void);
    int (*get_num_threads)(void);
    int (*get_initial_device)(void);
    void (*parallel_start)(void (*run)(void *), void *argument, unsigned threads);
    void (*parallel_end)(void);
};

struct offload_gate {
    const struct offload_openmp *openmp;
    /* Of a serial copy: the regions that would run in order, with no team to take over. */
    struct offload_region *const *regions;
    int32_t region_count;
    int16_t has_spanning_regions; /* each of which does the work of many worksharing loops */
    int16_t offers;               /* of a team or a loop: the team may hand it to one thread */
    uint64_t resume_at, interval; /* the runtime's, */
    void *construct;              /* and so is this */
};

/* What a thread does about a worksharing loop. */
enum offload_role { OFFLOAD_ROLE_SHARE, OFFLOAD_ROLE_TAKE, OFFLOAD_ROLE_SKIP };

#ifndef __cplusplus

/* Whether to run the serial copy.  The second follows either form, if that is more than a single
 * loop. */
int offload_v2_run_alone(struct offload_gate *gate);
void offload_v2_end_construct(struct offload_gate *gate);

/* Around a parallel construct, and first in its body.  The others take what the first returns. */
uint64_t offload_v2_open_team(struct offload_gate *gate);
void offload_v2_join_team(uint64_t generation);
void offload_v2_close_team(uint64_t generation);

/* Every thread of the team calls the first.  If one gets OFFLOAD_ROLE_TAKE, the others wait until
 * it has called the second, with OFFLOAD_ROLE_SKIP if it has run the loop. */
int offload_v2_offer_loop(struct offload_gate *gate);
void offload_v2_end_offer(int role);

/* After offload_v2_run has returned 0: whether the team is to run the loop, and not this thread. */
int offload_v2_declines(void);

int offload_v2_has_team(const struct offload_openmp *openmp);
int offload_v2_initial_device(const struct offload_openmp *openmp);
int offload_v2_team_size(const struct offload_openmp *openmp); /* of one that started now */

#endif
#endif
