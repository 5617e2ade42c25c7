/* Under OMP_PLACES or OMP_PROC_BIND, libgomp's constructor binds the main thread to one place.  The
 * order of constructors follows the link order, but the loader relocates every object before it
 * runs any.  So the mask is read by the resolver of an indirect function. */
#include "base/affinity.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/message.h"

enum { MOST_CPUS = 8192 }; /* that Linux can be built for */

static cpu_set_t mask[MOST_CPUS / CPU_SETSIZE];
static bool openmp_binds;

static cpu_set_t *give_mask(void)
{
    return mask;
}

/* Neither the C library nor a sanitizer is ready yet. */
static __attribute__((used, no_sanitize("address", "thread", "undefined"),
                      no_instrument_function)) __typeof__(give_mask) *
read_mask(void)
{
    long result = SYS_sched_getaffinity;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(0L), "S"(sizeof mask), "d"(mask)
                     : "rcx", "r11", "memory");
    return give_mask;
}

static cpu_set_t *mask_at_load(void) __attribute__((ifunc("read_mask")));

static void add_places_of(void *libgomp, cpu_set_t *cpus)
{
    int (*count_places)(void), (*count_cpus)(int place);
    void (*list_cpus)(int place, int *cpus);
    *(void **)&count_places = dlsym(libgomp, "omp_get_num_places");
    *(void **)&count_cpus = dlsym(libgomp, "omp_get_place_num_procs");
    *(void **)&list_cpus = dlsym(libgomp, "omp_get_place_proc_ids");
    for (int place = count_places && count_cpus && list_cpus ? count_places() : 0; place--;) {
        int count = count_cpus(place), *list = ofl_allocate(count, sizeof *list);
        list_cpus(place, list);
        for (int k = 0; k < count; k++)
            CPU_SET_S(list[k], sizeof mask, cpus);
        free(list);
    }
}

/* If dlopen loads the runtime after libgomp, as in Python, only the places tell of the old mask. */
static void add_openmp_places(cpu_set_t *cpus)
{
    void *libgomp = dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (libgomp) {
        add_places_of(libgomp, cpus);
        dlclose(libgomp);
    }
    dlerror(); /* the program must not find our error there */
}

static void complete_mask(void)
{
    cpu_set_t *cpus = mask_at_load();
    if (!CPU_COUNT_S(sizeof mask, cpus)) /* a sandbox has refused the call */
        for (long cpu = sysconf(_SC_NPROCESSORS_ONLN); cpu-- > 0;)
            CPU_SET_S(cpu, sizeof mask, cpus);
    openmp_binds = getenv("OMP_PLACES") || getenv("OMP_PROC_BIND") || getenv("GOMP_CPU_AFFINITY") ||
                   getenv("KMP_AFFINITY");
    if (openmp_binds)
        add_openmp_places(cpus);
}

static const cpu_set_t *own_cpus(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, complete_mask);
    return mask;
}

/* Now, since a later dlopen could wait for a thread that is waiting for ours. */
__attribute__((constructor(101))) static void settle_mask(void)
{
    own_cpus();
}

int ofl_count_cpus(void)
{
    return CPU_COUNT_S(sizeof mask, own_cpus());
}

/* Any other binding is the program's own wish, which its threads and ours inherit. */
int ofl_create_unbound(pthread_t *thread, pthread_attr_t *attributes, void *(*run)(void *),
                       void *argument)
{
    const cpu_set_t *cpus = own_cpus();
    if (openmp_binds && pthread_attr_setaffinity_np(attributes, sizeof mask, cpus) == 0) {
        if (pthread_create(thread, attributes, run, argument) == 0)
            return 0;
        pthread_attr_setaffinity_np(attributes, 0, cpus); /* the process may have lost them all */
    }
    return pthread_create(thread, attributes, run, argument);
}
