/* A rank's place on its node, as launchers tell it. */
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/ranks.h"
#include "unit.h"

START_TEST(has_the_node_to_itself_without_a_launcher)
{
    clearenv();
    setenv("SLURM_LOCALID", "3", 1); /* a batch script's own, with no step under way */
    ck_assert_int_eq(ofl_local_rank(), 0);
    ck_assert_int_eq(ofl_share_of_cpus(1000, INT_MAX), 1000);
    ck_assert_int_eq(ofl_share_of_cpus(1000, 3), 3);
}
END_TEST

START_TEST(shares_unbound_cores)
{
    clearenv();
    setenv("SLURM_LOCALID", "3", 1);
    setenv("SLURM_STEP_TASKS_PER_NODE", "4(x2),3", 1);
    ck_assert_int_eq(ofl_local_rank(), 3);
    ck_assert_int_eq(ofl_share_of_cpus(1024, INT_MAX), 256);
    ck_assert_int_eq(ofl_share_of_cpus(1024, 9), 2);
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", "1", 1);
    setenv("OMPI_COMM_WORLD_LOCAL_SIZE", "5000", 1);
    ck_assert_int_eq(ofl_local_rank(), 1);
    ck_assert_int_eq(ofl_share_of_cpus(1024, INT_MAX), 1);
}
END_TEST

START_TEST(keeps_the_cores_that_it_was_bound_to)
{
    cpu_set_t launcher;
    ck_assert_int_eq(sched_getaffinity(getppid(), sizeof launcher, &launcher), 0);
    int half = (CPU_COUNT(&launcher) + 1) / 2, bound = half > 1 ? half - 1 : 1;
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", "1", 1);
    setenv("OMPI_COMM_WORLD_LOCAL_SIZE", "2", 1);
    ck_assert_int_eq(ofl_share_of_cpus(bound, INT_MAX), bound);
}
END_TEST

UNIT_TESTS(has_the_node_to_itself_without_a_launcher, shares_unbound_cores,
           keeps_the_cores_that_it_was_bound_to)
