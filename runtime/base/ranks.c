/* Reads the launcher's environment variables, which are there before MPI has started. */
#include "base/ranks.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/range.h"

/* Open MPI's mpirun, MPICH's mpiexec and Slurm's srun.  The last is also set in a batch script
 * that runs one of the others.  Its count is a list such as "4(x2),3", whose first is largest. */
static const struct {
    const char *rank, *count;
} launchers[] = {
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
    {"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    {"SLURM_LOCALID", "SLURM_STEP_TASKS_PER_NODE"},
};

struct place {
    int rank, count;
};

_Atomic bool ofl_has_mpi;

/* A reference, unlike dlsym, has the linker export the functions of a static library too. */
__attribute__((weak, visibility("default"))) int MPI_Init(int *argc, char ***argv);
__attribute__((weak, visibility("default"))) int PMPI_Init(int *argc, char ***argv);
__attribute__((weak, visibility("default"))) int PMPI_Init_thread(int *argc, char ***argv,
                                                                  int wanted, int *given);

__attribute__((constructor(101))) static void look_for_mpi(void)
{
    ofl_has_mpi = MPI_Init || PMPI_Init || PMPI_Init_thread;
}

static int read_number(const char *name, int least)
{
    const char *text = getenv(name);
    char *end;
    long number = strtol(text, &end, 10);
    if (end == text || number < least || number > INT_MAX)
        ofl_die("%s is '%.200s', but must be a whole number from %d", name, text, least);
    return (int)number;
}

static bool is_set(const char *name)
{
    const char *text = getenv(name);
    return text && *text;
}

static struct place find_place(void)
{
    for (size_t k = 0; k < sizeof launchers / sizeof *launchers; k++)
        if (is_set(launchers[k].rank) && is_set(launchers[k].count))
            return (struct place){read_number(launchers[k].rank, 0),
                                  read_number(launchers[k].count, 1)};
    return (struct place){0, 1};
}

int ofl_local_rank(void)
{
    return find_place().rank;
}

/* The launcher may have bound the rank to a core, to a socket that other ranks share, or not at
 * all.  Its own mask tells what all of them have together. */
int ofl_share_of_cpus(int allowed, int quota)
{
    cpu_set_t launcher;
    uint64_t together = allowed;
    if (sched_getaffinity(getppid(), sizeof launcher, &launcher) == 0)
        together = ofl_max(together, CPU_COUNT(&launcher));
    return (int)ofl_min(allowed, ofl_max(1, ofl_min(together, quota) / find_place().count));
}
