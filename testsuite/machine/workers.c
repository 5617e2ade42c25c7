/* Runs a region on the CPU, and prints the fewest CPUs that one of the runtime's threads may use.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static double values[1 << 18];

int main(void)
{
#pragma offload device(cpu)
    for (int i = 0; i < 1 << 18; i++)
        values[i] += i;
    int fewest = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *entry; tasks && (entry = readdir(tasks));) {
        pid_t task = (pid_t)strtol(entry->d_name, NULL, 10);
        cpu_set_t cpus;
        if (task && task != getpid() && sched_getaffinity(task, sizeof cpus, &cpus) == 0 &&
            (!fewest || CPU_COUNT(&cpus) < fewest))
            fewest = CPU_COUNT(&cpus);
    }
    printf("workers have %d CPUs\n", fewest);
    fflush(stdout);
    return 0;
}
