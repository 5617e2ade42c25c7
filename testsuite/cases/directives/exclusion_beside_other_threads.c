/* `atomic` and `critical` also exclude the teams of the program's other threads.
 * flags: -O2 -fopenmp -fplugin-arg-offload-openmp
 * run: OFFLOAD_DEVICE=gpu
 * stderr: may have to exclude another thread
 * report: True
 */
#include <pthread.h>
#include <stdio.h>

static double total;
static long count;

static void *work(void *unused)
{
    for (int round = 0; round < 20; round++) {
#pragma omp parallel for num_threads(2)
        for (int i = 0; i < 2000; i++) {
#pragma omp atomic
            total += i;
#pragma omp critical
            count++;
        }
    }
    return unused;
}

int main(void)
{
    pthread_t threads[2];
    for (int t = 0; t < 2; t++)
        pthread_create(&threads[t], NULL, work, NULL);
    for (int t = 0; t < 2; t++)
        pthread_join(threads[t], NULL);
    printf("%.0f %ld\n", total, count);
}
